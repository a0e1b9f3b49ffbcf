//! Turns a loop that tests at the top into a guard and a loop that tests at the bottom.
//!
//! The header is copied into the preheader, and the original becomes the end of the loop. Before that, each
//! use of one of the header's values is sent through a phi in the successor that dominates the use, so that
//! the copy has only to add an entry to the phis of the two successors.

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;
use smallvec::SmallVec;
use wavelift_flow::{Loop, refill};
use wavelift_ir::{Block, Flags, Function, Op, Value};

use super::neighbors;
use crate::analysis::{Flow, homes};
use crate::edit::Body;
use crate::structure::canonicalize_loops;

/// The most instructions, phis apart, that are worth copying.
const LARGEST_HEADER: usize = 12;

/// A use of a header's value outside the header.
struct Use {
    inst: Value,
    operand: usize,
    /// Which of the header's successors dominates it.
    side: usize,
}

#[derive(Default)]
pub(crate) struct Rotator {
    homes: Vec<Block>,
    /// Whether each block is the header of a loop to rotate.
    chosen: Vec<bool>,
    uses: Vec<Use>,
    /// What stands for each of a header's values in its two successors.
    versions: Vec<[PackedOption<Value>; 2]>,
    /// What stands for each of a header's values in the preheader.
    copies: Vec<PackedOption<Value>>,
}

fn is_worth_rotating(function: &Function, flow: &Flow, each: Loop) -> bool {
    let header = flow.loops.header(each);
    let exits = |block| function.successors(block).iter().any(|&target| !flow.loops.contains(each, target));
    let code = &function.insts(header)[function.phis(header).len()..];
    let may_copy =
        |&inst: &Value| !function.is_convergent(inst) && !matches!(function.op(inst), Op::Alloca { .. });
    exits(header)
        && !flow.cfg.predecessors(header).iter().any(|&from| flow.loops.contains(each, from) && exits(from))
        && code.len() <= LARGEST_HEADER
        && code.iter().all(may_copy)
}

impl Rotator {
    pub fn run(&mut self, body: &mut Body) {
        // Most loops that do not test at the top show that before they are made canonical.
        body.flow.need_loops(&body.function);
        if !body.flow.loops.loops().any(|each| is_worth_rotating(&body.function, &body.flow, each)) {
            return;
        }
        canonicalize_loops(body);
        let Body { function, flow, .. } = body;
        flow.need_loops(function);
        refill(&mut self.chosen, function.block_count(), false);
        for each in flow.loops.loops() {
            self.chosen[flow.loops.header(each).index()] = is_worth_rotating(function, flow, each);
        }
        self.find_uses(function, flow);
        refill(&mut self.versions, function.value_count(), [None.into(); 2]);
        while let Some(Use { inst, operand, side }) = self.uses.pop() {
            let value = function.operand(inst, operand);
            if self.chosen[self.homes[value.index()].index()] {
                let version = self.version_for(function, inst, operand, side);
                function.set_operand(inst, operand, version);
            }
        }
        refill(&mut self.copies, function.value_count(), None.into());
        for each in flow.loops.loops() {
            if self.chosen[flow.loops.header(each).index()] {
                self.copy_header(function, flow.loops.header(each), neighbors(flow, each).0);
            }
        }
        flow.invalidate();
    }

    /// Gives up on a loop if both successors of its header lead to a use, which would need more phis.
    fn find_uses(&mut self, function: &Function, flow: &Flow) {
        homes(function, &mut self.homes);
        for block in function.blocks() {
            for &inst in function.insts(block) {
                for (operand, value) in function.operands(inst).iter().enumerate() {
                    let header = self.homes[value.index()];
                    if !self.chosen[header.index()] {
                        continue;
                    }
                    let at = if function.op(inst) == Op::Phi {
                        function.incoming_block(inst, operand)
                    } else {
                        block
                    };
                    let covers = |&side: &Block| {
                        flow.cfg.predecessors(side).len() == 1 && flow.dominators.dominates(side, at)
                    };
                    match function.successors(header).iter().position(covers) {
                        Some(side) => self.uses.push(Use { inst, operand, side }),
                        None => self.chosen[header.index()] = at == header,
                    }
                }
            }
        }
    }

    /// What stands for an operand of `inst` that its header's successor `side` dominates.
    fn version_for(&mut self, function: &mut Function, inst: Value, operand: usize, side: usize) -> Value {
        let value = function.operand(inst, operand);
        let is_counter = |counter: Value| {
            function.op(counter) == Op::Phi
                && self.homes.get(counter.index()) == Some(&self.homes[value.index()])
        };
        match (function.op(inst), function.op(value), function.operands(value)) {
            // A phi of a counter's next value would be a second counter. The sum is made again on the edge
            // instead, where it can take the counter's register.
            (Op::Phi, Op::Add, &[counter, step]) if is_counter(counter) && function.is_constant(step) => {
                let operands = [self.phi_for(function, counter, side), step];
                let sum = function.create(Op::Add, function.ty(value), function.flags(value), &operands);
                let insts = function.insts_mut(function.incoming_block(inst, operand));
                insts.insert(insts.len() - 1, sum);
                sum
            }
            _ => self.phi_for(function, value, side),
        }
    }

    /// The phi of `value` in the successor `side` of its header.
    fn phi_for(&mut self, function: &mut Function, value: Value, side: usize) -> Value {
        self.versions[value.index()][side].expand().unwrap_or_else(|| {
            let header = self.homes[value.index()];
            let phi = function.create(Op::Phi, function.ty(value), Flags::empty(), &[]);
            function.add_incoming(phi, header, value);
            function.insts_mut(function.successors(header)[side]).insert(0, phi);
            self.versions[value.index()][side] = phi.into();
            phi
        })
    }

    fn copy_header(&mut self, function: &mut Function, header: Block, preheader: Block) {
        function.insts_mut(preheader).pop();
        for position in 0..function.insts(header).len() {
            let inst = function.insts(header)[position];
            let record = *function.inst(inst);
            self.copies[inst.index()] = if record.op == Op::Phi {
                let first = function.incoming_from(inst, preheader);
                function.retain_incoming(inst, |from, _| from != preheader);
                first.into()
            } else {
                let operands: SmallVec<[Value; 4]> =
                    function.operands(inst).iter().map(|&it| self.copy_of(it)).collect();
                let copy = function.append(preheader, record.op, record.ty, record.flags, &operands);
                function.set_position(copy, function.position_of(inst));
                copy.into()
            };
        }
        let targets = [0, 1].map(|side| function.successors(header)[side]);
        function.set_successors(preheader, &targets);
        for target in targets {
            for position in 0..function.phis(target).len() {
                let phi = function.insts(target)[position];
                if let Some(value) = function.incoming_from(phi, header) {
                    function.add_incoming(phi, preheader, self.copy_of(value));
                }
            }
        }
    }

    fn copy_of(&self, value: Value) -> Value {
        self.copies[value.index()].expand().unwrap_or(value)
    }
}
