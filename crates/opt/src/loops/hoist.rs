//! Moves the instructions that give the same result in every iteration out of their loops.

use cranelift_entity::EntityRef;
use wavelift_flow::{Loop, refill};
use wavelift_ir::{Block, Function, MemoryEffect, Op, Value};

use super::neighbors;
use crate::analysis::{Aliases, Flow, Footprint, homes};
use crate::edit::Body;

#[derive(Default)]
pub(crate) struct Hoister {
    homes: Vec<Block>,
    /// Whether each instruction is an invariant offset that stayed behind. A user that moves gets a copy.
    deferred: Vec<bool>,
    aliases: Aliases,
    scratch: Vec<Value>,
}

impl Hoister {
    pub fn run(&mut self, body: &mut Body) {
        let Body { function, flow, .. } = body;
        flow.need_loops(function);
        if flow.loops.loops().len() == 0 {
            return;
        }
        self.aliases.compute(function, flow);
        homes(function, &mut self.homes);
        refill(&mut self.deferred, function.value_count(), false);
        for &block in flow.cfg.rpo().iter().filter(|&&block| flow.loops.innermost(block).is_some()) {
            self.scratch.clear();
            std::mem::swap(&mut self.scratch, function.insts_mut(block));
            for position in 0..self.scratch.len() {
                let inst = self.scratch[position];
                match self.outermost_invariant(function, flow, block, inst) {
                    Some(left) => self.hoist(function, block, inst, neighbors(flow, left).0),
                    None => function.insts_mut(block).push(inst),
                }
            }
        }
    }

    /// The largest loop that `inst` can leave.
    fn outermost_invariant(
        &self,
        function: &Function,
        flow: &Flow,
        block: Block,
        inst: Value,
    ) -> Option<Loop> {
        let is_invariant = |&outer: &Loop| {
            !function
                .operands(inst)
                .iter()
                .any(|operand| flow.loops.contains(outer, self.homes[operand.index()]))
        };
        if matches!(function.op(inst), Op::Load(_)) && function.memory_effect(inst) == MemoryEffect::Read {
            // A load in the header runs whenever the loop is entered, so its address is valid, unless
            // something such as a trap comes first.
            let read = self.aliases.read_by(function, inst);
            let is_stable = |&inner: &Loop| {
                let written = self.aliases.written_in(inner);
                written != Footprint::EVERYTHING && !written.overlaps(read)
            };
            return flow.loops.headed_by(block).filter(is_invariant).filter(is_stable);
        }
        let may_move = function.is_speculatable(inst) && !function.is_convergent(inst);
        flow.loops.around(block).take_while(|outer| may_move && is_invariant(outer)).last()
    }

    fn hoist(&mut self, function: &mut Function, block: Block, inst: Value, preheader: Block) {
        self.homes[inst.index()] = preheader;
        // A constant offset is free as part of an access, and would take registers outside the loop.
        let is_offset = function.op(inst) == Op::PtrAdd && function.is_constant(function.operand(inst, 1));
        if is_offset && !self.deferred[function.operand(inst, 0).index()] {
            self.deferred[inst.index()] = true;
            return function.insts_mut(block).push(inst);
        }
        let terminator = function.insts_mut(preheader).pop();
        for index in 0..function.operands(inst).len() {
            let operand = function.operand(inst, index);
            if self.deferred[operand.index()] {
                let (record, parts) =
                    (*function.inst(operand), [0, 1].map(|part| function.operand(operand, part)));
                let copy = function.append(preheader, record.op, record.ty, record.flags, &parts);
                function.set_operand(inst, index, copy);
            }
        }
        function.insts_mut(preheader).extend([inst].into_iter().chain(terminator));
    }
}
