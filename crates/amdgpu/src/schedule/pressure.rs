//! Counts of registers in the two files that scheduling watches.

use std::ops::{Add, AddAssign, Sub, SubAssign};

/// Dwords of scalar and of vector registers.
pub(super) type Pressure = [i16; 2];

/// A change of pressure. It is one number, in which a VGPR counts 2^16, so that sums take one instruction.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Change(i32);

impl Change {
    pub const NONE: Self = Self(0);
    pub const SCALAR: Self = Self(1);
    pub const VECTOR: Self = Self(1 << 16);

    pub fn scalars(self) -> i16 {
        self.0 as i16
    }

    pub fn vectors(self) -> i16 {
        (self.0.wrapping_add(1 << 15) >> 16) as i16
    }

    pub fn by_file(self) -> Pressure {
        [self.scalars(), self.vectors()]
    }

    pub fn times(self, count: impl Into<i32>) -> Self {
        Self(self.0.wrapping_mul(count.into()))
    }

    /// Whether it adds to neither file.
    pub fn is_free(self) -> bool {
        self.0.wrapping_neg() as u32 & 0x8000_8000 == 0
    }
}

impl Add for Change {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }
}

impl Sub for Change {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.wrapping_sub(other.0))
    }
}

impl AddAssign for Change {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Change {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_files_stay_apart_whatever_their_signs() {
        let counts = [-30_000i16, -1, 0, 1, 30_000];
        for (scalars, vectors) in counts.into_iter().flat_map(|a| counts.map(|b| (a, b))) {
            let change = Change::SCALAR.times(scalars) + Change::VECTOR.times(vectors);
            assert_eq!(change.by_file(), [scalars, vectors]);
            assert_eq!(change.is_free(), scalars <= 0 && vectors <= 0);
        }
    }
}
