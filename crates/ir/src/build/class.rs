//! The kinds of floating-point value.

use std::ops::{BitAnd, BitOr};

use super::{FunctionBuilder, Value};
use crate::{self as ir, Intrinsic};

/// A set of kinds of float, for [`FunctionBuilder::is_class`]. Join sets with `|` and narrow them with `&`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FloatClass(u16);

impl FloatClass {
    /// Signalling NaN.
    pub const SIGNALING_NAN: Self = Self(0b00_0000_0001);
    /// Quiet NaN.
    pub const QUIET_NAN: Self = Self(0b00_0000_0010);
    /// Any NaN.
    pub const NAN: Self = Self(0b00_0000_0011);
    /// Either infinity.
    pub const INFINITE: Self = Self(0b10_0000_0100);
    /// A normal number of either sign.
    pub const NORMAL: Self = Self(0b01_0000_1000);
    /// A denormal number of either sign.
    pub const DENORMAL: Self = Self(0b00_1001_0000);
    /// Either zero.
    pub const ZERO: Self = Self(0b00_0110_0000);
    /// Anything but NaN and the infinities.
    pub const FINITE: Self = Self(0b01_1111_1000);
    /// From -0 down to minus infinity.
    pub const NEGATIVE: Self = Self(0b00_0011_1100);
    /// From +0 up to infinity.
    pub const POSITIVE: Self = Self(0b11_1100_0000);
}

impl BitOr for FloatClass {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for FloatClass {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

/// Classes of floats.
impl FunctionBuilder<'_> {
    /// Whether the float `a` is in `class`, as an `i1` for each lane.
    pub fn is_class(&mut self, a: Value, class: FloatClass) -> Value {
        self.make("is_class", |f| {
            let (a, mask) = (f.value(a)?, f.immediate(class.0.into()));
            f.intrinsic(Intrinsic::IsFpClass, f.function.ty(a).with_element(ir::Type::I1), &[a, mask])
        })
    }
}
