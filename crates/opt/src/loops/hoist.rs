//! Moves the instructions that give the same result in every iteration out of their loops.

use cranelift_entity::EntityRef;
use wavelift_flow::{Loop, refill};
use wavelift_ir::{Block, Flags, Function, MemoryEffect, Module, Op, Value, visit_at_least_once};

use super::neighbors;
use crate::analysis::{Aliases, Flow, Footprint, homes};
use crate::edit::Body;

#[derive(Default)]
pub(crate) struct Hoister {
    homes: Vec<Block>,
    /// Whether each instruction is an invariant offset that stayed behind. A user that moves gets a copy.
    deferred: Vec<bool>,
    /// How often each value is used, up to 255. Few functions need it, so it is empty until one does.
    uses: Vec<u8>,
    aliases: Aliases,
    /// The loops around the block at hand, from the outside in.
    nest: Vec<Loop>,
    scratch: Vec<Value>,
}

impl Hoister {
    pub fn run(&mut self, body: &mut Body, module: &Module) {
        let Body { function, flow, .. } = body;
        flow.need_loops(function);
        if flow.loops.loops().len() == 0 {
            return;
        }
        let headers = flow.loops.loops().map(|each| flow.loops.header(each));
        if headers
            .flat_map(|header| function.insts(header))
            .any(|&inst| matches!(function.op(inst), Op::Load(_)))
        {
            self.aliases.compute(module, function, flow);
        }
        self.uses.clear();
        homes(function, &mut self.homes);
        refill(&mut self.deferred, function.value_count(), false);
        self.nest.clear();
        for &block in flow.cfg.rpo() {
            let Some(inner) = flow.loops.innermost(block) else { continue };
            self.enter(flow, block);
            self.scratch.clear();
            self.scratch.append(function.insts_mut(block));
            for position in 0..self.scratch.len() {
                let inst = self.scratch[position];
                // Most instructions vary even in the innermost loop.
                let mut varies = false;
                visit_at_least_once(function.operands(inst), |it| {
                    varies |= flow.loops.contains(inner, self.homes[it.index()])
                });
                match (!varies).then(|| self.outermost_invariant(function, flow, block, inst)).flatten() {
                    Some(left) => self.hoist(function, block, inst, neighbors(flow, left).0),
                    None => {
                        if matches!(function.op(inst), Op::Add) {
                            self.regroup_sum(function, flow, block, position);
                        }
                        function.insts_mut(block).push(inst);
                    }
                }
            }
        }
    }

    fn enter(&mut self, flow: &Flow, block: Block) {
        while self.nest.pop_if(|inner| !flow.loops.contains(*inner, block)).is_some() {}
        let (kept, known) = (self.nest.len(), self.nest.last().copied());
        self.nest.extend(flow.loops.around(block).take_while(|&outer| Some(outer) != known));
        self.nest[kept..].reverse();
    }

    /// The instructions of the block at hand from `position` on are out of it, and count too.
    fn count_uses(&mut self, function: &Function, position: usize) {
        refill(&mut self.uses, function.value_count(), 0);
        let uses = &mut self.uses[..];
        for insts in function.blocks().map(|block| function.insts(block)).chain([&self.scratch[position..]]) {
            for operand in insts.iter().flat_map(|&inst| function.operands(inst)) {
                uses[operand.index()] = uses[operand.index()].saturating_add(1);
            }
        }
    }

    /// Turns `(x + a) + b` at `position` into `x + (a + b)` if that takes an addition out of the loop.
    fn regroup_sum(
        &mut self,
        function: &mut Function,
        flow: &Flow,
        block: Block,
        position: usize,
    ) -> Option<()> {
        let inst = self.scratch[position];
        let inner = flow.loops.innermost(block)?;
        let varies = |value: Value| flow.loops.contains(inner, self.homes[value.index()]);
        let split = |sum: Value| match (function.op(sum), function.operands(sum)) {
            (Op::Add, &[x, y]) if varies(x) != varies(y) => Some(if varies(x) { (x, y) } else { (y, x) }),
            _ => None,
        };
        let (partial, b) = split(inst)?;
        let (x, a) = split(partial)?;
        if self.uses.is_empty() {
            self.count_uses(function, position);
        }
        self.uses.get(partial.index()).filter(|&&uses| uses == 1)?;
        let fixed = function.create(Op::Add, function.ty(inst), Flags::empty(), &[a, b]);
        self.homes.resize(function.value_count(), Block::ENTRY);
        self.deferred.resize(function.value_count(), false);
        let left = self.outermost_invariant(function, flow, block, fixed)?;
        self.hoist(function, block, fixed, neighbors(flow, left).0);
        function.replace(inst, Op::Add, Flags::empty(), &[x, fixed]);
        Some(())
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
            let is_stable = |&inner: &Loop| {
                let written = self.aliases.written_in(inner);
                written != Footprint::EVERYTHING && !written.overlaps(self.aliases.read_by(function, inst))
            };
            return flow.loops.headed_by(block).filter(is_invariant).filter(is_stable);
        }
        let may_move = function.is_speculatable(inst) && !function.is_convergent(inst);
        self.nest.get(self.nest.partition_point(|outer| !(may_move && is_invariant(outer)))).copied()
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
