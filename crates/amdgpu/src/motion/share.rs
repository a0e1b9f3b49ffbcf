//! Common subexpressions: an instruction goes if an equal one dominates it.

use cranelift_entity::EntityRef;
use wavelift_flow::refill;
use wavelift_mir::{Block, Function, Graph, Inst, Operand, VReg};

use super::pressure::{Place, dwords};
use super::{CodeMotion, vregs};

/// The latest instruction with some hash.
#[derive(Clone, Copy)]
pub(super) struct Twin {
    hash: u32,
    inst: Inst,
    home: Block,
}

fn are_alike(function: &Function, a: Inst, b: Inst) -> bool {
    let kind = |def: &Operand| def.as_reg().map(|reg| function.regs[reg.vreg]);
    (function[a].opcode, function[a].modifiers) == (function[b].opcode, function[b].modifiers)
        && function.uses(a) == function.uses(b)
        && function.defs(a).iter().map(kind).eq(function.defs(b).iter().map(kind))
}

impl CodeMotion {
    /// Removes the instructions whose results are already there.
    pub fn share(&mut self, function: &mut Function) {
        if !self.is_on {
            return;
        }
        self.dominators.compute_in_order(function.blocks.len(), |block| function.preds(Graph::Lane, block));
        self.stand_ins.clear();
        self.stale_until = None;
        // A collision only loses a chance to share. No hash has all its bits set.
        let none = Twin { hash: u32::MAX, inst: Inst::from_u32(0), home: function.entry() };
        refill(&mut self.twins, (2 * function.regs.len()).next_power_of_two(), none);
        function.blocks.keys().for_each(|block| self.share_in(function, block));
        for block in function.blocks.keys().filter(|_| self.stale_until.is_some()) {
            for at in 0..function.phis(block).len() {
                self.use_stand_ins(function, function.blocks[block].insts[at]);
            }
        }
    }

    #[inline(never)]
    fn share_in(&mut self, function: &mut Function, block: Block) {
        let (mut insts, first) =
            (std::mem::take(&mut function.blocks[block].insts), self.pressure.first_in(block));
        let mut kept = 0;
        for at in 0..insts.len() {
            let (inst, place) = (insts[at], first.advanced(at));
            if Some(place) <= self.stale_until {
                self.use_stand_ins(function, inst);
            }
            if !(self.is_worth_keeping(function, inst) && self.replace_by_twin(function, inst, place)) {
                (insts[kept], kept) = (inst, kept + 1);
            }
        }
        insts.truncate(kept);
        function.blocks[block].insts = insts;
    }

    fn use_stand_ins(&self, function: &mut Function, inst: Inst) {
        for operand in function.uses_mut(inst) {
            if let Operand::Reg(reg) = operand {
                reg.vreg = self.stand_ins[reg.vreg.index()];
            }
        }
    }

    /// Says whether `inst` has a twin, which its readers are then to read.
    #[inline]
    fn replace_by_twin(&mut self, function: &Function, inst: Inst, place: Place) -> bool {
        let hash = function[inst].opcode.hash_with(function.uses(inst));
        let slot = hash & (self.twins.len() - 1);
        let twin = self.twins[slot];
        let is_replaced = twin.hash == hash as u32 && self.replace_by(function, inst, place, twin);
        if !is_replaced {
            self.twins[slot] = Twin { hash: hash as u32, inst, home: place.block() };
        }
        is_replaced
    }

    #[inline(never)]
    fn replace_by(&mut self, function: &Function, inst: Inst, place: Place, twin: Twin) -> bool {
        let Twin { inst: twin, home, .. } = twin;
        if !are_alike(function, twin, inst) || !self.reaches(home, place.block()) {
            return false;
        }
        let (results, until) =
            (|| vregs(function.defs(twin)), self.pressure.needed_until(&self.loops, home, place));
        let ends = results().map(|vreg| self.pressure.lives[vreg].end).min().unwrap_or(until);
        if ends < until && !self.pressure.reserve(ends.block(), until.block(), dwords(function, results())) {
            return false;
        }
        if self.stand_ins.is_empty() {
            self.stand_ins.extend((0..function.regs.len() as u32).map(VReg::from_u32));
        }
        for (kept, dropped) in results().zip(vregs(function.defs(inst))) {
            let lives = &mut self.pressure.lives;
            lives[kept].end = lives[kept].end.max(until).max(lives[dropped].end);
            self.stand_ins[dropped.index()] = kept;
            self.stale_until = self.stale_until.max(Some(lives[dropped].end));
        }
        true
    }

    /// Whether what is defined in `home` may be read in `block`.
    fn reaches(&self, home: Block, block: Block) -> bool {
        self.dominators.dominates(home, block)
            && self.loops.innermost(home).is_none_or(|range| block <= range.latch)
    }
}
