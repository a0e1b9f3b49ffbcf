//! Sinking: an instruction that only one later block reads moves there, so that other paths do not run it.

use wavelift_mir::{Block, Function, Inst, Opcode, Operand};

use super::pressure::dwords;
use super::{CodeMotion, is_move, vregs};
use crate::machine::Amdgpu;

/// The blocks that read a register.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Readers {
    #[default]
    None,
    One(Block),
    Many,
    /// A convergent instruction, which may look at lanes that are not active where it is.
    Convergent,
}

impl Readers {
    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::None, only) | (only, Self::None) => only,
            (Self::Convergent, _) | (_, Self::Convergent) => Self::Convergent,
            _ if self == other => self,
            _ => Self::Many,
        }
    }
}

impl CodeMotion {
    /// Moves instructions to the one block that reads them, where that needs no more registers.
    pub fn sink(&mut self, function: &mut Function, machine: &Amdgpu) {
        if !self.is_on {
            return;
        }
        self.readers.clear();
        self.readers.resize(function.regs.len());
        self.moved.clear();
        for &phi in function.blocks.keys().flat_map(|block| function.phis(block)) {
            function.incoming(phi).for_each(|(pred, value)| self.note_reads(&[value], Readers::One(pred)));
        }
        // Readers come first, so a whole chain sinks in one walk.
        for block in function.blocks.keys().rev() {
            let (mut insts, first_moved) =
                (std::mem::take(&mut function.blocks[block].insts), self.moved.len());
            for &inst in insts.iter().rev().filter(|&&inst| function[inst].opcode != Opcode::Phi) {
                let readers =
                    vregs(function.defs(inst)).fold(Readers::None, |all, it| all.join(self.readers[it]));
                let reader = match readers {
                    Readers::One(later) if later != block && self.may_sink(function, inst, block, later) => {
                        self.moved.push((later, inst));
                        readers
                    }
                    Readers::Convergent if is_move(function[inst].opcode) => readers,
                    _ if !self.movable[inst] && function.is_convergent(machine, inst) => Readers::Convergent,
                    _ => Readers::One(block),
                };
                self.note_reads(function.uses(inst), reader);
            }
            let mut leaving = self.moved[first_moved..].iter().rev().peekable();
            insts.retain(|inst| leaving.next_if(|(_, moved)| moved == inst).is_none());
            function.blocks[block].insts = insts;
        }
        self.moved.reverse();
        self.moved.sort_by_key(|&(block, _)| block);
        for arrivals in self.moved.chunk_by(|a, b| a.0 == b.0) {
            let (block, phis) = (arrivals[0].0, function.phis(arrivals[0].0).len());
            function.blocks[block].insts.splice(phis..phis, arrivals.iter().map(|&(_, inst)| inst));
        }
    }

    fn note_reads(&mut self, operands: &[Operand], reader: Readers) {
        vregs(operands).for_each(|vreg| self.readers[vreg] = self.readers[vreg].join(reader));
    }

    /// The operands that come to live longer must be no larger than the results, which live less long.
    fn may_sink(&mut self, function: &Function, inst: Inst, from: Block, to: Block) -> bool {
        if !self.movable[inst] || self.loops.innermost(from) != self.loops.innermost(to) {
            return false;
        }
        let (lives, operands) = (&mut self.pressure.lives, || vregs(function.uses(inst)));
        let gained = dwords(function, operands().filter(|&vreg| lives[vreg].end < (to, 0)));
        let freed = dwords(function, vregs(function.defs(inst)));
        let fits = (0..2).all(|file| gained[file] <= freed[file]);
        if fits {
            operands().for_each(|vreg| lives[vreg].end = lives[vreg].end.max((to, 0)));
        }
        fits
    }
}
