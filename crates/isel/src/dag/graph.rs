//! The graph of one block.

use std::ops::Range;

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use wavelift_flow::refill_map;
use wavelift_ir::Properties;
use wavelift_mir::{Function, Inst, Machine, Op, Opcode, Operand, VReg};

use crate::usage::has_effects;

/// An instruction in the graph. Every edge leads from a lower number to a higher one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Node(u32);
entity_impl!(Node, "n");

/// What orders a node besides its operands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    /// A phi, or a copy of one of the function's inputs. It stays at the start of its block.
    First,
    /// Nothing. The active lanes do not change within a block, so convergent operations are free too.
    Free,
    /// It reads memory, and may move anywhere between the writes around it.
    Read,
    /// It writes memory, has another effect, or ends the block.
    Write,
}

impl Order {
    /// The order of an instruction that has yet to be covered.
    pub fn of(function: &Function, inst: Inst) -> Self {
        match function[inst].opcode {
            Opcode::Phi => Order::First,
            Opcode::Copy if function.uses(inst) == [Operand::Undef] => Order::First,
            Opcode::Generic(Op::ToFlag, _) | Opcode::Token(..) => Order::Free,
            _ if has_effects(function, inst) => Order::Write,
            Opcode::Generic(op, _) if op.is_memory() => Order::Read,
            Opcode::Intrinsic(intrinsic) if intrinsic.has(Properties::READS) => Order::Read,
            Opcode::Target(_) if function.memory(function[inst].modifiers).is_some() => Order::Read,
            _ => Order::Free,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum EdgeKind {
    /// The later node reads a result of the earlier one. There is an edge for each operand.
    Value,
    /// The later node's effect must follow that of the earlier one.
    Chain,
    /// The later node reads the condition flag that the earlier one writes. Those two, and any that stand
    /// between them, move as one.
    Glue,
    /// The later node is controlled by the token that the earlier one defines. This glue keeps them in order, and
    /// lets others come between.
    Token,
}

/// What a node waits for.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub kind: EdgeKind,
    pub from: Node,
}

pub(super) struct NodeData {
    pub inst: Inst,
    pub order: Order,
    /// The writer of the condition flag that it reads.
    pub glue: Option<Node>,
    edges: Range<u32>,
}

#[derive(Default)]
pub(super) struct Graph {
    pub nodes: PrimaryMap<Node, NodeData>,
    edges: Vec<Edge>,
    /// Each with the number of its graph, since entries from earlier graphs stay.
    producers: SecondaryMap<VReg, (u32, u32)>,
    number: u32,
    /// By number. Entries from earlier graphs are told apart by looking at the node that they name.
    token_nodes: Vec<Option<Node>>,
    last_write: Option<Node>,
    reads_since_write: Vec<Node>,
    last_flag_writer: Option<Node>,
}

impl Graph {
    pub fn begin_function(&mut self, function: &Function) {
        refill_map(&mut self.producers, function.regs.len() + function.regs.len() / 4);
        self.number = 0;
    }

    pub fn clear(&mut self) {
        self.number += 1;
        self.nodes.clear();
        self.edges.clear();
        self.reads_since_write.clear();
        (self.last_write, self.last_flag_writer) = (None, None);
    }

    #[inline]
    pub fn edges(&self, node: Node) -> &[Edge] {
        let Range { start, end } = self.nodes[node].edges;
        &self.edges[start as usize..end as usize]
    }

    /// The source of a node's first edge of one kind.
    pub fn source(&self, node: Node, kind: EdgeKind) -> Option<Node> {
        self.edges(node).iter().find(|edge| edge.kind == kind).map(|edge| edge.from)
    }

    /// The write that a new read would follow.
    pub fn last_write(&self) -> Option<Node> {
        self.last_write
    }

    /// Adds the next instruction of the block with only its chain, which is all that covering looks at.
    #[inline]
    pub fn add_chained(&mut self, inst: Inst, order: Order) -> Node {
        let start = self.edges.len() as u32;
        self.chain(self.nodes.next_key(), order);
        self.nodes.push(NodeData { inst, order, glue: None, edges: start..self.edges.len() as u32 })
    }

    /// Adds the next instruction of the block, with its edges.
    pub fn add(&mut self, function: &Function, machine: &dyn Machine, inst: Inst, order: Order) -> Node {
        let (node, start) = (self.nodes.next_key(), self.edges.len() as u32);
        let (defs, uses) = function.defs_and_uses(inst);
        // A phi reads its operands at the ends of other blocks.
        if order != Order::First {
            for reg in uses.iter().filter_map(|operand| operand.as_reg()) {
                let (graph, from) = self.producers[reg.vreg];
                if graph == self.number {
                    self.edges.push(Edge { kind: EdgeKind::Value, from: Node(from) });
                }
            }
        }
        self.chain(node, order);
        self.glue_token(function, inst, node);

        let (opcode, constraints) = (function[inst].opcode, function.constraints(machine, inst));
        let glue =
            self.last_flag_writer.filter(|_| constraints.reads_flag || matches!(opcode, Opcode::BranchFlag));
        if let Some(from) = glue {
            self.edges.push(Edge { kind: EdgeKind::Glue, from });
        }
        if constraints.writes_flag || matches!(opcode, Opcode::Generic(Op::ToFlag, _)) {
            self.last_flag_writer = Some(node);
        }
        for reg in defs.iter().filter_map(|def| def.as_reg()) {
            self.producers[reg.vreg] = (self.number, node.0);
        }
        self.nodes.push(NodeData { inst, order, glue, edges: start..self.edges.len() as u32 })
    }

    fn glue_token(&mut self, function: &Function, inst: Inst, node: Node) {
        if let Some(token) = function[inst].token {
            let defines = |from: &Node| {
                let opcode = self.nodes.get(*from).map(|data| function[data.inst].opcode);
                matches!(opcode, Some(Opcode::Token(_, defined)) if defined == token)
            };
            let from = self.token_nodes.get(usize::from(token.0.get())).copied().flatten().filter(defines);
            self.edges.extend(from.map(|from| Edge { kind: EdgeKind::Token, from }));
        }
        if let Opcode::Token(_, token) = function[inst].opcode {
            let number = usize::from(token.0.get());
            self.token_nodes.resize(self.token_nodes.len().max(number + 1), None);
            self.token_nodes[number] = Some(node);
        }
    }

    #[inline]
    fn chain(&mut self, node: Node, order: Order) {
        let edge = |from| Edge { kind: EdgeKind::Chain, from };
        match order {
            Order::First | Order::Free => {}
            Order::Read => {
                self.edges.extend(self.last_write.map(edge));
                self.reads_since_write.push(node);
            }
            Order::Write => {
                let previous = self.last_write.replace(node).filter(|_| self.reads_since_write.is_empty());
                self.edges.extend(self.reads_since_write.drain(..).chain(previous).map(edge));
            }
        }
    }
}
