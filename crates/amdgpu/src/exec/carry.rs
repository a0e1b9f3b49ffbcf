//! Carries a scalar or a lane mask along the wave's graph, in SSA form, past the blocks that change it.

use cranelift_entity::{EntityRef, SecondaryMap};
use wavelift_isa::Opcode as Isa;
use wavelift_mir::{Bank, Block, Function, Graph, Inst, LoopRanges, Machine, Opcode, Operand, RegData};

use crate::machine::{Amdgpu, target_opcode};

/// What a block does to the carried value as it ends.
#[derive(Clone, Copy)]
pub(super) enum Update {
    /// Overwrites it.
    Replace(Operand),
    /// Overwrites the bits of the active lanes.
    Blend(Operand),
    /// Adds the active lanes.
    AddAll,
    /// Adds the active lanes whose bit in this mask is as given.
    AddWhere(Operand, bool),
}

/// What is carried.
pub(super) struct Cargo<'a> {
    pub like: RegData,
    /// Its value before any update.
    pub initial: Operand,
    /// In layout order, at most one for a block.
    pub updates: &'a [(Block, Update)],
    /// The last block that reads it.
    pub until: Block,
}

#[derive(Default)]
pub(super) struct Carrier {
    values: SecondaryMap<Block, Option<Operand>>,
    loop_phis: Vec<(Inst, Block)>,
    incoming: Vec<Operand>,
}

impl Carrier {
    /// The value at the end of a block between the first update and `until` of the latest cargo.
    pub fn value_after(&self, block: Block) -> Operand {
        self.values[block].filter(|&value| value != Operand::Undef).unwrap_or(Operand::imm(0))
    }

    pub fn carry(&mut self, function: &mut Function, machine: &Amdgpu, loops: &LoopRanges, cargo: &Cargo) {
        let first = cargo.updates.first().map_or(cargo.until, |&(block, _)| block);
        let start = loops.left_before(first, cargo.until).map_or(first, |range| range.header);
        let mut updates = cargo.updates;
        for block in (start.index()..=cargo.until.index()).map(Block::new) {
            let next_update = updates.first().map(|&(at, _)| at);
            let mut value = self.join(function, cargo, start, block, next_update);
            if next_update == Some(block) {
                value = Tail::new(function, machine, block).apply(value, updates[0].1);
                updates = &updates[1..];
            }
            self.values[block] = Some(value);
        }
        while let Some((phi, latch)) = self.loop_phis.pop() {
            let uses = function.uses_mut(phi);
            if let Some(at) = uses.iter().position(|&operand| operand == Operand::Block(latch)) {
                uses[at - 1] = self.value_after(latch);
            }
        }
    }

    /// The value on entry to `block`, through a new phi if its predecessors disagree.
    fn join(
        &mut self,
        function: &mut Function,
        cargo: &Cargo,
        start: Block,
        block: Block,
        next_update: Option<Block>,
    ) -> Operand {
        self.incoming.clear();
        let mut changing_latch = None;
        for &pred in function.preds(Graph::Wave, block) {
            if pred < block {
                let value = self.values[pred].filter(|_| pred >= start).unwrap_or(cargo.initial);
                self.incoming.extend([value, pred.into()]);
            } else if pred < cargo.until && next_update.is_some_and(|at| at <= pred) {
                changing_latch = Some(pred);
                self.incoming.extend([Operand::Undef, pred.into()]);
            }
        }
        let first = self.incoming.first().copied().unwrap_or(cargo.initial);
        if changing_latch.is_none() && self.incoming.iter().step_by(2).all(|&value| value == first) {
            return first;
        }
        if cargo.like.bank == Bank::Mask {
            // Masks are combined as whole words, so even the bits that nobody needs are given a value.
            for value in self.incoming.iter_mut().filter(|value| **value == Operand::Undef) {
                *value = Operand::imm(0);
            }
        }
        let result = function.add_reg(cargo.like.bank, cargo.like.size);
        function.regs[result.vreg] = cargo.like;
        let phi = function.add_inst(Opcode::Phi, &[result.into()], &self.incoming);
        function.blocks[block].insts.insert(0, phi);
        self.loop_phis.extend(changing_latch.map(|latch| (phi, latch)));
        result.into()
    }
}

/// Appends mask arithmetic to a block, ahead of its branch and of the comparison that feeds it.
pub(super) struct Tail<'a> {
    function: &'a mut Function,
    machine: &'a Amdgpu,
    block: Block,
    at: usize,
}

impl<'a> Tail<'a> {
    pub fn new(function: &'a mut Function, machine: &'a Amdgpu, block: Block) -> Self {
        let insts = &function.blocks[block].insts;
        let mut at = insts.len() - 1;
        if function[insts[at]].opcode == Opcode::BranchFlag {
            let writes_flag = |&inst: &Inst| matches!(function[inst].opcode, Opcode::Target(op) if machine.constraints(op).writes_flag);
            at = insts.iter().rposition(writes_flag).unwrap_or(at);
        }
        Tail { function, machine, block, at }
    }

    /// A copy of the active lanes.
    pub fn active_lanes(&mut self) -> Operand {
        self.emit(Opcode::Copy, &[self.machine.exec()])
    }

    fn apply(&mut self, old: Operand, update: Update) -> Operand {
        let (exec, ops) = (self.machine.exec(), self.machine.mask_ops());
        let zero = Operand::imm(0);
        let added = match update {
            Update::Replace(value) => return value,
            Update::Blend(Operand::Undef) => return old,
            Update::Blend(value) if old == Operand::Undef => return value,
            Update::Blend(value) if value == zero => return self.combine(ops.and_not, old, exec),
            Update::Blend(Operand::Imm(_)) | Update::AddAll if old == zero => return self.active_lanes(),
            Update::Blend(Operand::Imm(_)) | Update::AddAll => exec,
            Update::Blend(value) => {
                let kept = self.combine(ops.and_not, old, exec);
                return self.apply(kept, Update::AddWhere(value, true));
            }
            Update::AddWhere(mask, set) => self.combine(if set { ops.and } else { ops.and_not }, exec, mask),
        };
        if old == zero { added } else { self.combine(ops.or, old, added) }
    }

    /// `left op right`. Only `and_not` ever has a constant zero on the left.
    fn combine(&mut self, op: Isa, left: Operand, right: Operand) -> Operand {
        if left == Operand::imm(0) {
            return left;
        }
        self.emit(target_opcode(op), &[left, right])
    }

    fn emit(&mut self, opcode: Opcode, uses: &[Operand]) -> Operand {
        let result = self.function.add_reg(Bank::Mask, self.machine.mask_size()).into();
        let inst = self.function.add_inst(opcode, &[result], uses);
        self.function.blocks[self.block].insts.insert(self.at, inst);
        self.at += 1;
        result
    }
}
