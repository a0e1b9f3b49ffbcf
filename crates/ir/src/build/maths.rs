//! Powers, sines and the other functions beyond arithmetic, and operations that saturate.

use super::{FunctionBuilder, Type, Value};
use crate::{self as ir, Error, Intrinsic, Op, Result, Shape};

/// Methods that call an intrinsic whose result has a fixed type, or else that of the first operand.
macro_rules! intrinsics {
    ($($(#[$doc:meta])* $name:ident($($operand:ident),*) = $intrinsic:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name(&mut self, $($operand: Value),*) -> Value {
            self.make(stringify!($name), |f| f.apply(Intrinsic::$intrinsic, &f.values([$($operand),*])?))
        }
    )*};
}
pub(super) use intrinsics;

/// Functions of floats. Sines, cosines and `pow` do not take `f64`.
impl FunctionBuilder<'_> {
    intrinsics! {
        /// The sine of an angle in radians.
        sin(a) = Sin;
        /// The cosine of an angle in radians.
        cos(a) = Cos;
        /// 10 to the power `a`.
        exp10(a) = Exp10;
        /// The logarithm to base 10.
        log10(a) = Log10;
        /// `a` to the power `b`, with the special cases of C's `pow`. It is shorter if `a` is an
        /// [`fabs`](Self::fabs).
        pow(a, b) = Pow;
        /// `a` to the power of the scalar integer `exponent`, by multiplication.
        powi(a, exponent) = Powi;
        /// The smaller operand, or the other if one is a NaN of either kind. -0 is less than +0.
        fminimum_num(a, b) = MinimumNum;
        /// The larger operand, or the other if one is a NaN of either kind. -0 is less than +0.
        fmaximum_num(a, b) = MaximumNum;
    }

    /// A float rounded towards zero and clamped to the range of a signed integer. NaN gives 0.
    pub fn fptosi_sat(&mut self, value: Value, to: Type) -> Value {
        self.make("fptosi_sat", |f| {
            f.convert(Op::Intrinsic(Intrinsic::FpToSiSat), f.value(value)?, f.ty(to)?)
        })
    }

    /// A float rounded towards zero and clamped to the range of an unsigned integer. NaN gives 0.
    pub fn fptoui_sat(&mut self, value: Value, to: Type) -> Value {
        self.make("fptoui_sat", |f| {
            f.convert(Op::Intrinsic(Intrinsic::FpToUiSat), f.value(value)?, f.ty(to)?)
        })
    }

    intrinsics! {
        /// Signed `a << amount`, clamped to the type's range. It is poison unless `amount` is less than the width.
        sshl_sat(a, amount) = SShlSat;
        /// Unsigned `a << amount`, clamped to the type's range. It is poison unless `amount` is less than the width.
        ushl_sat(a, amount) = UShlSat;
        /// `pointer` without the bits that are clear in `mask`, an integer as wide as its offsets.
        mask_pointer(pointer, mask) = PtrMask;
    }

    /// Calls an intrinsic whose result has a fixed type, or else that of the first argument.
    pub(super) fn apply(&mut self, intrinsic: Intrinsic, arguments: &[ir::Value]) -> Result<ir::Value> {
        let ty = match (intrinsic.info().result, arguments) {
            (Shape::Is(ty), _) => ty,
            (Shape::Bool, &[first, ..]) => self.function.ty(first).with_element(ir::Type::I1),
            (_, &[first, ..]) => self.function.ty(first),
            _ => return Err(Error::internal("the type of the result is not known")),
        };
        self.intrinsic(intrinsic, ty, arguments)
    }
}
