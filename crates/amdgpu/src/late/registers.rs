//! Sets of physical registers, and the registers that an instruction touches.

use wavelift_flow::set_bits;
use wavelift_isa::{Inst, Operand, Reg};

const WORDS: usize = Reg::COUNT / 64;

/// A set of registers of any file.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct RegSet([u64; WORDS]);

impl RegSet {
    #[inline]
    pub(super) fn insert(&mut self, reg: Reg) {
        if !reg.is_null() {
            reg.indexes().for_each(|index| self.0[index / 64] |= 1 << (index % 64));
        }
    }

    /// Whether it may hold any of `reg`. It says so of every run that reaches the last bit of a word.
    #[inline]
    pub(super) fn may_hold(&self, reg: Reg) -> bool {
        let (word, bit) = (usize::from(reg.index() / 64), u32::from(reg.index() % 64));
        let is_clear = |word: &u64| ((word | 1 << 63) >> bit).trailing_zeros() >= reg.dwords().into();
        !self.0.get(word).is_some_and(is_clear)
    }

    pub(super) fn remove(&mut self, reg: Reg) {
        reg.indexes().for_each(|index| self.0[index / 64] &= !(1 << (index % 64)));
    }

    pub(super) fn intersects(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).any(|(a, b)| a & b != 0)
    }

    pub(super) fn extend(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(a, b)| *a |= b);
    }

    /// Visits the indexes in ascending order, and drops those that `keep` refuses.
    pub(super) fn retain(&mut self, mut keep: impl FnMut(usize) -> bool) {
        for (number, word) in self.0.iter_mut().enumerate() {
            for bit in set_bits(*word) {
                if !keep(number * 64 + bit) {
                    *word &= !(1 << bit);
                }
            }
        }
    }
}

/// A set of scalar registers, from s0 to EXEC, with a bit for each index.
pub(super) type Scalars = u128;

/// The part of `reg` that lies between s0 and EXEC.
#[inline]
pub(super) const fn scalars(reg: Reg) -> Scalars {
    if reg.index() > Reg::EXEC_HI.index() || reg.is_null() {
        0
    } else {
        ((1 << reg.dwords()) - 1) << reg.index()
    }
}

/// The registers among `operands`.
#[inline]
pub(super) fn regs(operands: &[Operand]) -> impl Iterator<Item = Reg> + Clone {
    operands.iter().filter_map(|operand| operand.reg())
}

/// The scalar registers among `operands`.
#[inline]
pub(super) fn scalars_of(operands: &[Operand]) -> Scalars {
    regs(operands).fold(0, |set, reg| set | scalars(reg))
}

/// The value of the 16-bit field that is an instruction's last operand.
pub(super) fn immediate(inst: &Inst) -> u16 {
    inst.uses().last().and_then(|operand| operand.imm()).unwrap_or(0) as u16
}
