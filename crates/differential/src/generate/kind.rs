//! The types of generated values.

use wavelift::Type;

use super::dice::Dice;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scalar {
    Int(u32),
    F16,
    BF16,
    F32,
    F64,
}

/// A scalar or a vector type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Kind {
    pub scalar: Scalar,
    /// One for a scalar.
    pub lanes: u32,
}

impl Kind {
    pub const BOOL: Self = Self::int(1);
    pub const I32: Self = Self::int(32);
    /// The bytes of the largest type.
    pub const MOST_BYTES: u32 = 64;

    pub const fn int(bits: u32) -> Self {
        Self { scalar: Scalar::Int(bits), lanes: 1 }
    }

    pub fn any(dice: &mut Dice) -> Self {
        let scalar = Self::any_scalar(dice);
        let lanes = dice.weigh(&[(24, 1), (4, 2), (1, 3), (2, 4), (1, 5), (1, 8)]);
        scalar.with_lanes(lanes.min(8 * Self::MOST_BYTES / scalar.bits().next_power_of_two()))
    }

    pub fn any_scalar(dice: &mut Dice) -> Self {
        use Scalar::*;
        let (odd, wide) = (2 + dice.below(62), 65 + dice.below(63));
        let integers = [(5, 1), (4, 8), (5, 16), (30, 32), (10, 64), (3, odd), (1, wide), (1, 128)];
        let integer = Int(dice.weigh(&integers));
        Self { scalar: dice.weigh(&[(60, integer), (6, F16), (2, BF16), (16, F32), (6, F64)]), lanes: 1 }
    }

    pub fn with_lanes(self, lanes: u32) -> Self {
        Self { lanes, ..self }
    }

    /// Integers of this many bits, in as many lanes.
    pub fn with_int(self, bits: u32) -> Self {
        Self { scalar: Scalar::Int(bits), ..self }
    }

    /// The integers that hold the same bits.
    pub fn as_int(self) -> Self {
        self.with_int(self.bits())
    }

    /// The width of a lane.
    pub fn bits(self) -> u32 {
        match self.scalar {
            Scalar::Int(bits) => bits,
            Scalar::F16 | Scalar::BF16 => 16,
            Scalar::F32 => 32,
            Scalar::F64 => 64,
        }
    }

    /// The stored digits of a float.
    pub fn fraction_bits(self) -> Option<u32> {
        match self.scalar {
            Scalar::Int(_) => None,
            Scalar::F16 => Some(10),
            Scalar::BF16 => Some(7),
            Scalar::F32 => Some(23),
            Scalar::F64 => Some(52),
        }
    }

    pub fn is_float(self) -> bool {
        self.fraction_bits().is_some()
    }

    /// The nearest type whose every bit has a place in memory.
    pub fn in_memory(self) -> Self {
        if self.is_float() { self } else { self.with_int(self.bits().next_multiple_of(8)) }
    }

    pub fn bytes(self) -> u32 {
        self.in_memory().bits() / 8 * self.lanes
    }

    pub fn ty(self) -> Type {
        let scalar = match self.scalar {
            Scalar::Int(bits) => Type::int(bits),
            Scalar::F16 => Type::F16,
            Scalar::BF16 => Type::BF16,
            Scalar::F32 => Type::F32,
            Scalar::F64 => Type::F64,
        };
        if self.lanes == 1 { scalar } else { scalar.vector(self.lanes) }
    }

    /// The bits of one lane.
    pub fn edgy_bits(self, dice: &mut Dice) -> u128 {
        match self.fraction_bits() {
            Some(fraction_bits) => dice.edgy_float(self.bits(), fraction_bits),
            None => dice.edgy_integer(self.bits()),
        }
    }
}
