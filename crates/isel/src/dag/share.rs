//! Finds the node that already computes what a new one would.

use wavelift_mir::{Function, Inst, Opcode, Operand};

use super::graph::{EdgeKind, Graph, Node, Order};

/// A hash table of the nodes of one block, with open addressing.
#[derive(Default)]
pub(super) struct Twins {
    /// Each node after its hash.
    slots: Vec<Option<(u32, Node)>>,
}

/// The result of a look-up.
pub(super) enum Lookup<'a> {
    Found(Node),
    /// Where the new node goes, and its hash.
    Vacant(&'a mut Option<(u32, Node)>, u32),
    /// The instruction is one of a kind.
    Unique,
}

impl Twins {
    /// Empties the table, which will stay under half full with this many nodes.
    pub fn reset(&mut self, nodes: usize) {
        self.slots.clear();
        self.slots.resize((2 * nodes).next_power_of_two(), None);
    }

    /// Looks for a node like `inst`. Two reads are alike only if they follow the same write.
    pub fn find(&mut self, function: &Function, graph: &Graph, inst: Inst, order: Order) -> Lookup<'_> {
        let (opcode, uses) = (function[inst].opcode, function.uses(inst));
        let is_operation = matches!(opcode, Opcode::Generic(..) | Opcode::Intrinsic(_) | Opcode::Collect);
        if !is_operation || order == Order::Write || function.defs(inst).len() != 1 {
            return Lookup::Unique;
        }
        let write = graph.last_write().filter(|_| order == Order::Read);
        let key = match uses {
            [a, b, rest @ ..] if commutes(opcode) => {
                opcode.hash_with(&[*a]) + opcode.hash_with(&[*b]) + opcode.hash_with(rest)
            }
            _ => opcode.hash_with(uses) + write.map_or(0, |write| opcode.hash_with(&[write.as_u32().into()])),
        };
        let mask = self.slots.len() - 1;
        let mut slot = key & mask;
        while let Some((hash, node)) = self.slots[slot] {
            if hash == key as u32
                && are_alike(function, graph.nodes[node].inst, inst)
                && graph.source(node, EdgeKind::Chain) == write
            {
                return Lookup::Found(node);
            }
            slot = (slot + 1) & mask;
        }
        Lookup::Vacant(&mut self.slots[slot], key as u32)
    }
}

fn commutes(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::Generic(op, _) if op.is_commutative())
}

fn are_alike(function: &Function, a: Inst, b: Inst) -> bool {
    let facts = |inst: Inst| {
        let modifiers = function[inst].modifiers;
        (modifiers.bits, modifiers.offset, function.memory(modifiers))
    };
    let same_operands = || match (function.uses(a), function.uses(b)) {
        ([w, x, rest @ ..], [y, z, others @ ..]) if commutes(function[a].opcode) && (w, x) == (z, y) => {
            rest == others
        }
        (these, those) => these == those,
    };
    function[a].opcode == function[b].opcode
        && same_operands()
        && facts(a) == facts(b)
        && can_stand_in(function, function.defs(a)[0], function.defs(b)[0])
}

/// Whether the readers of `result` could read `other`. Their units were chosen by its bank and divergence.
pub(super) fn can_stand_in(function: &Function, other: Operand, result: Operand) -> bool {
    let kind = |operand: Operand| {
        operand
            .as_reg()
            .map(|reg| (function.regs[reg.vreg].bank, function.regs[reg.vreg].divergent, reg.size))
    };
    kind(other) == kind(result)
}
