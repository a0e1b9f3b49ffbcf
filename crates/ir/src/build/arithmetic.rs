//! Arithmetic, comparisons and conversions.

use std::ops::BitOr;

use super::{FloatCmp, FunctionBuilder, IntCmp, Type, Value};
use crate::{self as ir, Error, Flags, Intrinsic, Op};

/// Freedoms from IEEE 754 that float operations may take. Join them with `|`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FastMath(Flags);

impl FastMath {
    /// None. This is the default.
    pub const NONE: Self = Self(Flags::empty());
    /// An operand or result that is NaN makes the result poison.
    pub const NO_NANS: Self = Self(Flags::NNAN);
    /// An operand or result that is infinite makes the result poison.
    pub const NO_INFINITIES: Self = Self(Flags::NINF);
    /// The sign of a zero does not matter.
    pub const NO_SIGNED_ZEROS: Self = Self(Flags::NSZ);
    /// A division may become a multiplication by the reciprocal.
    pub const RECIPROCAL: Self = Self(Flags::ARCP);
    /// A multiplication and an addition may be fused.
    pub const CONTRACT: Self = Self(Flags::CONTRACT);
    /// Division, square roots and other functions may be approximated.
    pub const APPROXIMATE: Self = Self(Flags::AFN);
    /// Operations may be regrouped.
    pub const REASSOCIATE: Self = Self(Flags::REASSOC);
    /// All of the above, which is LLVM's `fast`.
    pub const FAST: Self = Self(Flags::FAST);
    /// A quotient or a square root may be off by 1 ulp.
    pub const WITHIN_1_ULP: Self = Self(Flags::ULP_1);
    /// A quotient or a square root may be off by 2.5 ulp, as in OpenCL.
    pub const WITHIN_2_5_ULP: Self = Self(Flags::ULP_1.union(Flags::ULP_2_5));
}

impl BitOr for FastMath {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Something that a front end knows about an integer operation. If it is untrue, the result is poison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Promise {
    /// An `add`, `sub`, `mul` or `shl` does not overflow as a signed operation.
    NoSignedWrap,
    /// An `add`, `sub`, `mul` or `shl` does not overflow as an unsigned operation.
    NoUnsignedWrap,
    /// A division or a right shift loses no bits.
    Exact,
    /// The operands of an `or` have no set bit in common.
    Disjoint,
}

/// Methods whose result has the type of their first operand.
macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident($($operand:ident),*) = $op:expr;)*) => {$(
        $(#[$doc])*
        pub fn $name(&mut self, $($operand: Value),*) -> Value {
            self.like_first(stringify!($name), $op, [$($operand),*])
        }
    )*};
}

/// Methods that convert a value to a given type.
macro_rules! conversions {
    ($($(#[$doc:meta])* $name:ident = $op:expr;)*) => {$(
        $(#[$doc])*
        pub fn $name(&mut self, value: Value, to: Type) -> Value {
            self.make(stringify!($name), |f| f.convert($op, f.value(value)?, f.ty(to)?))
        }
    )*};
}

/// Methods that give a wrapped result and whether it overflowed.
macro_rules! overflowing {
    ($($(#[$doc:meta])* $name:ident = $intrinsic:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name(&mut self, a: Value, b: Value) -> (Value, Value) {
            self.overflowing(stringify!($name), Intrinsic::$intrinsic, [a, b])
        }
    )*};
}

/// Integers. The operands of an operation have one type, which is that of its result.
impl FunctionBuilder<'_> {
    operations! {
        /// `a + b`, wrapping.
        add(a, b) = Op::Add;
        /// `a - b`, wrapping.
        sub(a, b) = Op::Sub;
        /// `a * b`, wrapping.
        mul(a, b) = Op::Mul;
        /// Unsigned `a / b`. `b` must not be zero.
        udiv(a, b) = Op::UDiv;
        /// Signed `a / b`, rounded towards zero. `b` must not be zero, and the quotient must fit.
        sdiv(a, b) = Op::SDiv;
        /// The remainder of [`udiv`](Self::udiv).
        urem(a, b) = Op::URem;
        /// The remainder of [`sdiv`](Self::sdiv), which has the sign of `a`.
        srem(a, b) = Op::SRem;
        /// `a << amount`. It is poison unless `amount` is less than the width.
        shl(a, amount) = Op::Shl;
        /// Unsigned `a >> amount`. It is poison unless `amount` is less than the width.
        lshr(a, amount) = Op::LShr;
        /// Signed `a >> amount`. It is poison unless `amount` is less than the width.
        ashr(a, amount) = Op::AShr;
        /// `a & b`.
        and(a, b) = Op::And;
        /// `a | b`.
        or(a, b) = Op::Or;
        /// `a ^ b`.
        xor(a, b) = Op::Xor;
        /// The signed minimum.
        smin(a, b) = Op::Intrinsic(Intrinsic::SMin);
        /// The signed maximum.
        smax(a, b) = Op::Intrinsic(Intrinsic::SMax);
        /// The unsigned minimum.
        umin(a, b) = Op::Intrinsic(Intrinsic::UMin);
        /// The unsigned maximum.
        umax(a, b) = Op::Intrinsic(Intrinsic::UMax);
        /// Signed `a + b`, clamped to the type's range.
        sadd_sat(a, b) = Op::Intrinsic(Intrinsic::SAddSat);
        /// Unsigned `a + b`, clamped to the type's range.
        uadd_sat(a, b) = Op::Intrinsic(Intrinsic::UAddSat);
        /// Signed `a - b`, clamped to the type's range.
        ssub_sat(a, b) = Op::Intrinsic(Intrinsic::SSubSat);
        /// Unsigned `a - b`, clamped to the type's range.
        usub_sat(a, b) = Op::Intrinsic(Intrinsic::USubSat);
        /// The number of set bits.
        count_ones(a) = Op::Intrinsic(Intrinsic::Ctpop);
        /// `a` with its bytes in reverse order.
        swap_bytes(a) = Op::Intrinsic(Intrinsic::Bswap);
        /// `a` with its bits in reverse order.
        reverse_bits(a) = Op::Intrinsic(Intrinsic::BitReverse);
        /// The upper half of `high:low` shifted left by `amount` modulo the width.
        funnel_shl(high, low, amount) = Op::Intrinsic(Intrinsic::Fshl);
        /// The lower half of `high:low` shifted right by `amount` modulo the width.
        funnel_shr(high, low, amount) = Op::Intrinsic(Intrinsic::Fshr);
    }

    overflowing! {
        /// `a + b`, and whether it overflowed as a signed operation.
        sadd_overflow = SAddWithOverflow;
        /// `a + b`, and whether it overflowed as an unsigned operation.
        uadd_overflow = UAddWithOverflow;
        /// `a - b`, and whether it overflowed as a signed operation.
        ssub_overflow = SSubWithOverflow;
        /// `a - b`, and whether it overflowed as an unsigned operation.
        usub_overflow = USubWithOverflow;
        /// `a * b`, and whether it overflowed as a signed operation.
        smul_overflow = SMulWithOverflow;
        /// `a * b`, and whether it overflowed as an unsigned operation.
        umul_overflow = UMulWithOverflow;
    }

    /// `-a`, wrapping.
    pub fn neg(&mut self, a: Value) -> Value {
        self.make("neg", |f| {
            let a = f.value(a)?;
            let zero = f.function.const_zero(f.function.ty(a));
            f.emit(Op::Sub, f.function.ty(a), &[zero, a])
        })
    }

    /// `a` with every bit flipped.
    pub fn not(&mut self, a: Value) -> Value {
        self.make("not", |f| {
            let a = f.value(a)?;
            let ty = f.require(a, ir::Type::is_int, "an integer")?;
            let ones = f.function.const_signed(ty, -1);
            f.emit(Op::Xor, ty, &[a, ones])
        })
    }

    /// The magnitude of the signed `a`, wrapping.
    pub fn abs(&mut self, a: Value) -> Value {
        self.never_poison("abs", Intrinsic::Abs, a)
    }

    /// The number of zeros above the highest set bit, which is the width if there is none.
    pub fn leading_zeros(&mut self, a: Value) -> Value {
        self.never_poison("leading_zeros", Intrinsic::Ctlz, a)
    }

    /// The number of zeros below the lowest set bit, which is the width if there is none.
    pub fn trailing_zeros(&mut self, a: Value) -> Value {
        self.never_poison("trailing_zeros", Intrinsic::Cttz, a)
    }

    /// Makes `promise` about the operation that gave `value`, which may lead to better code.
    pub fn promise(&mut self, value: Value, promise: Promise) {
        self.record("promise", |f| {
            let value = f.value(value)?;
            let op = f.function.op(value);
            // A `trunc` may give its operand back, whose own operation would get the promise.
            let wraps = matches!(op, Op::Add | Op::Sub | Op::Mul | Op::Shl);
            let rounds = matches!(op, Op::UDiv | Op::SDiv | Op::LShr | Op::AShr);
            f.function.inst_mut(value).flags |= match promise {
                Promise::Disjoint if op == Op::Or => Flags::DISJOINT,
                Promise::NoSignedWrap if wraps => Flags::NSW,
                Promise::NoUnsignedWrap if wraps => Flags::NUW,
                Promise::Exact if rounds => Flags::EXACT,
                _ => return Err(Error::invalid(format!("`{promise:?}` does not apply to this value"))),
            };
            Ok(())
        });
    }

    pub(super) fn like_first<const N: usize>(&mut self, name: &str, op: Op, operands: [Value; N]) -> Value {
        self.make(name, |f| {
            let operands = f.values(operands)?;
            f.emit(op, f.function.ty(operands[0]), &operands)
        })
    }

    /// An intrinsic whose flag says whether its one awkward operand gives poison.
    fn never_poison(&mut self, name: &str, intrinsic: Intrinsic, a: Value) -> Value {
        let no = self.const_bool(false);
        self.like_first(name, Op::Intrinsic(intrinsic), [a, no])
    }

    fn overflowing(&mut self, name: &str, intrinsic: Intrinsic, operands: [Value; 2]) -> (Value, Value) {
        self.make_pair(name, |f| {
            let operands = f.values(operands)?;
            let ty = f.function.ty(operands[0]);
            f.emit_pair(
                Op::Intrinsic(intrinsic),
                [ty, ty.with_element(ir::Type::I1)],
                Flags::empty(),
                &operands,
            )
        })
    }
}

/// Floats. The operands of an operation have one type, which is that of its result.
impl FunctionBuilder<'_> {
    /// Grants `freedoms` to the float operations that are built from now on, and returns those that held.
    pub fn set_fast_math(&mut self, freedoms: FastMath) -> FastMath {
        FastMath(std::mem::replace(&mut self.fast_math, freedoms.0))
    }

    operations! {
        /// `a + b`.
        fadd(a, b) = Op::FAdd;
        /// `a - b`.
        fsub(a, b) = Op::FSub;
        /// `a * b`.
        fmul(a, b) = Op::FMul;
        /// `a / b`.
        fdiv(a, b) = Op::FDiv;
        /// The remainder of `a / b` rounded towards zero, as C's `fmod` gives.
        frem(a, b) = Op::FRem;
        /// `-a`.
        fneg(a) = Op::FNeg;
        /// The magnitude of `a`.
        fabs(a) = Op::Intrinsic(Intrinsic::FAbs);
        /// The magnitude of `a` with the sign of `sign`.
        copysign(a, sign) = Op::Intrinsic(Intrinsic::CopySign);
        /// The smaller operand, or the other if one is NaN.
        fmin(a, b) = Op::Intrinsic(Intrinsic::MinNum);
        /// The larger operand, or the other if one is NaN.
        fmax(a, b) = Op::Intrinsic(Intrinsic::MaxNum);
        /// The smaller operand, or NaN if either is. -0 is less than +0.
        fminimum(a, b) = Op::Intrinsic(Intrinsic::Minimum);
        /// The larger operand, or NaN if either is. -0 is less than +0.
        fmaximum(a, b) = Op::Intrinsic(Intrinsic::Maximum);
        /// `a * b + c`, rounded once.
        fma(a, b, c) = Op::Intrinsic(Intrinsic::Fma);
        /// `a * b + c`, rounded once or twice, whichever is faster.
        fmuladd(a, b, c) = Op::Intrinsic(Intrinsic::FMulAdd);
        /// `a` rounded down to a whole number.
        floor(a) = Op::Intrinsic(Intrinsic::Floor);
        /// `a` rounded up to a whole number.
        ceil(a) = Op::Intrinsic(Intrinsic::Ceil);
        /// `a` rounded towards zero to a whole number.
        ftrunc(a) = Op::Intrinsic(Intrinsic::Trunc);
        /// The nearest whole number, with ties away from zero.
        round(a) = Op::Intrinsic(Intrinsic::Round);
        /// The nearest whole number, with ties to the even one.
        round_ties_even(a) = Op::Intrinsic(Intrinsic::RoundEven);
        /// The square root.
        sqrt(a) = Op::Intrinsic(Intrinsic::Sqrt);
        /// 2 to the power `a`.
        exp2(a) = Op::Intrinsic(Intrinsic::Exp2);
        /// The logarithm to base 2.
        log2(a) = Op::Intrinsic(Intrinsic::Log2);
        /// e to the power `a`.
        exp(a) = Op::Intrinsic(Intrinsic::Exp);
        /// The natural logarithm.
        ln(a) = Op::Intrinsic(Intrinsic::Log);
        /// `a` times 2 to the power of the integer `exponent`.
        ldexp(a, exponent) = Op::Intrinsic(Intrinsic::Ldexp);
        /// `a` as arithmetic would give it: quiet if it is NaN, and flushed if denormals are.
        canonicalize(a) = Op::Intrinsic(Intrinsic::Canonicalize);
        /// The hardware's approximation of `1 / a`.
        approx_recip(a) = Op::Intrinsic(Intrinsic::AmdgcnRcp);
        /// The hardware's approximation of `1 / sqrt(a)`.
        approx_rsqrt(a) = Op::Intrinsic(Intrinsic::AmdgcnRsq);
        /// The hardware's approximation of the sine of `turns` times 2π. Keep `turns` within ±256.
        approx_sin_turns(turns) = Op::Intrinsic(Intrinsic::AmdgcnSin);
        /// The hardware's approximation of the cosine of `turns` times 2π. Keep `turns` within ±256.
        approx_cos_turns(turns) = Op::Intrinsic(Intrinsic::AmdgcnCos);
    }

    /// The fraction and the `i32` exponent of `a`, as C's `frexp` gives.
    pub fn frexp(&mut self, a: Value) -> (Value, Value) {
        self.make_pair("frexp", |f| {
            let a = f.value(a)?;
            let ty = f.function.ty(a);
            f.emit_pair(
                Op::Intrinsic(Intrinsic::Frexp),
                [ty, ty.with_element(ir::Type::I32)],
                Flags::empty(),
                &[a],
            )
        })
    }
}

/// Comparisons and conversions. A conversion to the type that a value has gives the value itself.
impl FunctionBuilder<'_> {
    /// Compares two integers or pointers, and gives an `i1` for each lane.
    pub fn icmp(&mut self, comparison: IntCmp, a: Value, b: Value) -> Value {
        self.compare("icmp", Op::ICmp(comparison), [a, b])
    }

    /// Compares two floats, and gives an `i1` for each lane.
    pub fn fcmp(&mut self, comparison: FloatCmp, a: Value, b: Value) -> Value {
        self.compare("fcmp", Op::FCmp(comparison), [a, b])
    }

    /// `if_true` where `condition` holds, and `if_false` elsewhere.
    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.make("select", |f| {
            let operands = f.values([condition, if_true, if_false])?;
            f.emit(Op::Select, f.function.ty(operands[1]), &operands)
        })
    }

    operations! {
        /// `a`, or some fixed value if `a` is poison.
        freeze(a) = Op::Freeze;
    }

    conversions! {
        /// The low bits of an integer.
        trunc = Op::Trunc;
        /// An integer widened with zeros.
        zext = Op::ZExt;
        /// An integer widened with its sign.
        sext = Op::SExt;
        /// A float rounded to a narrower type.
        fptrunc = Op::FpTrunc;
        /// A float in a wider type.
        fpext = Op::FpExt;
        /// A float rounded towards zero to an unsigned integer. It is poison if that does not fit.
        fptoui = Op::FpToUi;
        /// A float rounded towards zero to a signed integer. It is poison if that does not fit.
        fptosi = Op::FpToSi;
        /// The float nearest to an unsigned integer.
        uitofp = Op::UiToFp;
        /// The float nearest to a signed integer.
        sitofp = Op::SiToFp;
        /// The bits of a pointer.
        ptrtoint = Op::PtrToInt;
        /// The pointer with these bits.
        inttoptr = Op::IntToPtr;
        /// The same bits in another type of the same width.
        bitcast = Op::Bitcast;
        /// A pointer to the same place, in another address space.
        addrspacecast = Op::AddrSpaceCast;
    }

    fn compare(&mut self, name: &str, op: Op, operands: [Value; 2]) -> Value {
        self.make(name, |f| {
            let operands = f.values(operands)?;
            f.emit(op, f.function.ty(operands[0]).with_element(ir::Type::I1), &operands)
        })
    }

    pub(super) fn convert(&mut self, op: Op, value: ir::Value, to: ir::Type) -> ir::Result<ir::Value> {
        let may_keep = match op {
            Op::Trunc | Op::ZExt | Op::SExt => to.is_int(),
            Op::FpTrunc | Op::FpExt => to.is_float(),
            Op::AddrSpaceCast => to.is_pointer(),
            _ => op == Op::Bitcast,
        };
        if may_keep && self.function.ty(value) == to { Ok(value) } else { self.emit(op, to, &[value]) }
    }
}
