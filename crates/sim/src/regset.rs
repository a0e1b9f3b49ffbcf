//! Sets of registers.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use wavelift_isa::{Operand, Reg};

use crate::value::set_bits;

const WORDS: usize = Reg::COUNT / 64;

/// A set of single registers, by [`Reg::index`]. NULL and the read-only sources are never members.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RegSet([u64; WORDS]);

impl RegSet {
    pub const EMPTY: Self = Self([0; WORDS]);
    pub const ALL: Self = Self::range(0, Reg::COUNT as u16);
    pub const SCALARS: Self = Self::range(0, Reg::FIRST_VGPR);
    /// The numbered SGPRs, VCC and the trap temporaries.
    pub const SGPRS: Self = Self::range(0, Reg::M0.index());
    pub const NUMBERED_SGPRS: Self = Self::range(0, Reg::VCC.index());
    pub const VGPRS: Self = Self::range(Reg::FIRST_VGPR, Reg::FIRST_AGPR);
    pub const AGPRS: Self = Self::range(Reg::FIRST_AGPR, Reg::COUNT as u16);
    pub const VECTORS: Self = Self::range(Reg::FIRST_VGPR, Reg::COUNT as u16);
    pub const VCC: Self = Self::of(Reg::VCC);
    pub const EXEC: Self = Self::of(Reg::EXEC);
    pub const M0: Self = Self::of(Reg::M0);

    const fn range(mut start: u16, end: u16) -> Self {
        let mut words = [0; WORDS];
        while start < end && (start as usize) < Reg::COUNT {
            words[start as usize / 64] |= 1 << (start % 64);
            start += 1;
        }
        Self(words)
    }

    pub const fn of(reg: Reg) -> Self {
        if reg.is_null() || reg.is_read_only() {
            return Self::EMPTY;
        }
        Self::range(reg.index(), reg.index() + reg.dwords() as u16)
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        !(*self & *other).is_empty()
    }

    /// This set if `condition` holds, and otherwise the empty one.
    #[inline]
    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::EMPTY }
    }

    /// Adds the other register of every even-aligned pair.
    pub fn whole_pairs(self) -> Self {
        const EVEN: u64 = u64::MAX / 3;
        Self(self.0.map(|word| ((word | word >> 1) & EVEN) * 3))
    }

    pub fn iter(self) -> impl Iterator<Item = Reg> {
        (0..WORDS).flat_map(move |word| {
            set_bits(self.0[word]).map(move |bit| Reg::new((64 * word + bit) as u16, 1))
        })
    }

    /// The register with the highest index.
    pub fn last(self) -> Option<Reg> {
        let word = self.0.iter().rposition(|&word| word != 0)?;
        Some(Reg::new((64 * word as u32 + self.0[word].ilog2()) as u16, 1))
    }

    #[inline]
    fn zip(self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        Self(std::array::from_fn(|word| combine(self.0[word], other.0[word])))
    }
}

impl From<Operand> for RegSet {
    fn from(operand: Operand) -> Self {
        match operand {
            Operand::Scattered(address) => address.regs().fold(Self::EMPTY, |set, reg| set | Self::of(reg)),
            _ => operand.reg().map_or(Self::EMPTY, Self::of),
        }
    }
}

impl BitOr for RegSet {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        self.zip(other, |a, b| a | b)
    }
}

impl BitOrAssign for RegSet {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl BitAnd for RegSet {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        self.zip(other, |a, b| a & b)
    }
}

impl Sub for RegSet {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self.zip(other, |a, b| a & !b)
    }
}
