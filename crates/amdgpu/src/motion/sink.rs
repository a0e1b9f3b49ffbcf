//! Sinking: an instruction that only one later block reads moves there, so that other paths do not run it.

use cranelift_entity::EntityRef;
use wavelift_flow::refill;
use wavelift_mir::{Block, Function, Inst, Operand};

use super::pressure::{Place, dwords};
use super::{CodeMotion, is_move, vregs};
use crate::machine::Amdgpu;

/// The first and the last of the blocks that read a register.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Readers([u32; 2]);

impl Default for Readers {
    fn default() -> Self {
        Self([u32::MAX, 0])
    }
}

impl Readers {
    /// A convergent instruction, which may look at lanes that are not active where it is.
    const CONVERGENT: Self = Self([0, u32::MAX]);

    fn one(block: Block) -> Self {
        Self([block.as_u32(); 2])
    }

    fn only(self) -> Option<Block> {
        (self.0[0] == self.0[1]).then(|| Block::from_u32(self.0[0]))
    }

    fn join(self, other: Self) -> Self {
        Self([self.0[0].min(other.0[0]), self.0[1].max(other.0[1])])
    }
}

impl CodeMotion {
    /// Moves instructions to the one block that reads them, where that pays for its registers.
    pub fn sink(&mut self, function: &mut Function, machine: &Amdgpu) {
        if !self.is_on {
            return;
        }
        refill(&mut self.readers, function.regs.len(), Readers::default());
        self.moved.clear();
        for &phi in function.blocks.keys().flat_map(|block| function.phis(block)) {
            function.incoming(phi).for_each(|(pred, value)| self.note_reads(&[value], Readers::one(pred)));
        }
        // Readers come first, so a whole chain sinks in one walk.
        for block in function.blocks.keys().rev() {
            let (mut insts, first_moved) =
                (std::mem::take(&mut function.blocks[block].insts), self.moved.len());
            let phis = insts.iter().take_while(|&&inst| function[inst].is_phi()).count();
            self.choose_leavers(function, machine, block, &insts[phis..]);
            let mut leaving = self.moved[first_moved..].iter().rev().peekable();
            if leaving.peek().is_some() {
                insts.retain(|inst| leaving.next_if(|(_, moved)| moved == inst).is_none());
            }
            function.blocks[block].insts = insts;
        }
        self.moved.reverse();
        self.moved.sort_by_key(|&(block, _)| block);
        for arrivals in self.moved.chunk_by(|a, b| a.0 == b.0) {
            let (block, phis) = (arrivals[0].0, function.phis(arrivals[0].0).len());
            function.blocks[block].insts.splice(phis..phis, arrivals.iter().map(|&(_, inst)| inst));
        }
    }

    #[inline(never)]
    fn choose_leavers(&mut self, function: &Function, machine: &Amdgpu, block: Block, insts: &[Inst]) {
        let here = Readers::one(block);
        for &inst in insts.iter().rev() {
            let (defs, uses) = function.defs_and_uses(inst);
            let readers = match defs {
                [Operand::Reg(only)] => self.readers[only.vreg.index()],
                _ => vregs(defs).fold(Readers::default(), |all, it| all.join(self.readers[it.index()])),
            };
            let reader = if !self.movable[inst.index()] {
                let is_passed_on = readers == Readers::CONVERGENT && is_move(function[inst].opcode);
                if is_passed_on || function.is_convergent(machine, inst) { Readers::CONVERGENT } else { here }
            } else if readers == here {
                here
            } else {
                self.try_sink(function, inst, block, readers)
            };
            self.note_reads(uses, reader);
        }
    }

    /// Says where the operands of a movable instruction are read.
    #[inline(never)]
    fn try_sink(&mut self, function: &Function, inst: Inst, block: Block, readers: Readers) -> Readers {
        match readers.only() {
            Some(later) if self.may_sink(function, inst, block, later) => {
                self.moved.push((later, inst));
                readers
            }
            _ if readers == Readers::CONVERGENT && is_move(function[inst].opcode) => readers,
            _ => Readers::one(block),
        }
    }

    #[inline]
    fn note_reads(&mut self, operands: &[Operand], reader: Readers) {
        let readers = &mut self.readers[..];
        vregs(operands).for_each(|vreg| readers[vreg.index()] = readers[vreg.index()].join(reader));
    }

    /// The operands that come to live longer must be no larger than the results, which live less long. Spare
    /// registers go to an instruction that would hold its block up for a load.
    fn may_sink(&mut self, function: &Function, inst: Inst, from: Block, to: Block) -> bool {
        if self.loops.innermost(from) != self.loops.innermost(to) {
            return false;
        }
        let (lives, operands) = (&self.pressure.lives, || vregs(function.uses(inst)));
        let gained = dwords(function, operands().filter(|&vreg| lives[vreg].end.block() < to));
        let freed = dwords(function, vregs(function.defs(inst)));
        let excess = [0, 1].map(|file| (gained[file] - freed[file]).max(0));
        let awaits_load = || operands().any(|vreg| lives[vreg].is_loaded && lives[vreg].home == from);
        let fits = excess == [0; 2] || awaits_load() && self.pressure.reserve(from, to, excess);
        if fits {
            let lives = &mut self.pressure.lives;
            operands().for_each(|vreg| lives[vreg].end = lives[vreg].end.max(Place::start_of(to)));
        }
        fits
    }
}
