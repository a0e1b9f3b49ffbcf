//! Common subexpressions: an instruction goes if an equal one dominates it.

use cranelift_entity::EntityRef;
use wavelift_flow::refill;
use wavelift_mir::{Block, Function, Graph, Inst, Operand};

use super::pressure::{Place, dwords, needed_until};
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
        // A collision only loses a chance to share. No hash has all its bits set.
        let none = Twin { hash: u32::MAX, inst: Inst::from_u32(0), home: function.entry() };
        refill(&mut self.twins, (2 * function.regs.len()).next_power_of_two(), none);
        for block in function.blocks.keys() {
            let (mut insts, mut places) = (std::mem::take(&mut function.blocks[block].insts), 0..);
            insts.retain(|&inst| {
                let place = (block, places.next().unwrap_or_default());
                self.use_stand_ins(function, inst);
                !(self.is_worth_keeping(function, inst) && self.replace_by_twin(function, inst, place))
            });
            function.blocks[block].insts = insts;
        }
        for block in function.blocks.keys() {
            for at in 0..function.phis(block).len() {
                self.use_stand_ins(function, function.blocks[block].insts[at]);
            }
        }
    }

    fn use_stand_ins(&self, function: &mut Function, inst: Inst) {
        if self.stand_ins.is_empty() {
            return;
        }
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
            self.twins[slot] = Twin { hash: hash as u32, inst, home: place.0 };
        }
        is_replaced
    }

    fn replace_by(&mut self, function: &Function, inst: Inst, place: Place, twin: Twin) -> bool {
        let Twin { inst: twin, home, .. } = twin;
        if !are_alike(function, twin, inst) || !self.reaches(home, place.0) {
            return false;
        }
        let (results, until) = (|| vregs(function.defs(twin)), needed_until(&self.loops, home, place));
        let ends = results().map(|vreg| self.pressure.lives[vreg].end).min().unwrap_or(until);
        if ends < until && !self.pressure.reserve(ends.0, until.0, dwords(function, results())) {
            return false;
        }
        if self.stand_ins.is_empty() {
            self.stand_ins.extend(function.regs.keys());
        }
        for (kept, dropped) in results().zip(vregs(function.defs(inst))) {
            let lives = &mut self.pressure.lives;
            lives[kept].end = lives[kept].end.max(until).max(lives[dropped].end);
            self.stand_ins[dropped.index()] = kept;
        }
        true
    }

    /// Whether what is defined in `home` may be read in `block`.
    fn reaches(&self, home: Block, block: Block) -> bool {
        self.dominators.dominates(home, block)
            && self.loops.innermost(home).is_none_or(|range| block <= range.latch)
    }
}
