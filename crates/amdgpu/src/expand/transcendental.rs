//! Exponentials, logarithms, powers, sines and cosines of singles, from the hardware's approximations.

use std::f64::consts::{LN_2, LOG2_10, LOG2_E, LOG10_2, TAU};

use wavelift_ir::Flags;
use wavelift_isa::Features;
use wavelift_mir::{Op, Operand, Ty};

use super::{Builder, ZERO, class, fma, number, power_of_two, scale_if, select};

const TY: Ty = Ty::F32;

/// The single nearest to `constant`, and the single nearest to the rest.
fn split(constant: f64) -> [Operand; 2] {
    [constant, constant - f64::from(constant as f32)].map(|part| number(TY, part))
}

/// `x * constant - near`, where `near` is close to that product, with the constant at twice the precision.
fn excess(b: &mut Builder, x: Operand, constant: f64, near: Operand) -> Operand {
    let negated = b.op(Op::FNeg, TY, [near]);
    split(constant).into_iter().fold(negated, |sum, part| fma(b, TY, x, part, sum))
}

pub(super) fn exponential(b: &mut Builder, op: Op, flags: Flags, x: Operand) -> Operand {
    if op == Op::Exp2 {
        return binary_exponential(b, x);
    }
    let scale = if op == Op::Exp { LOG2_E } else { LOG2_10 };
    let exponent = b.op(Op::FMul, TY, [x, number(TY, scale)]);
    if flags.contains(Flags::AFN) {
        return binary_exponential(b, exponent);
    }
    let whole = b.op(Op::RoundEven, TY, [exponent]);
    let fraction = excess(b, x, scale, whole);
    let parts = [b.op(Op::RawExp2, TY, [fraction]), b.op(Op::ToS32, TY, [whole])];
    let power = b.op(Op::Ldexp, TY, parts);
    let limits = [(Op::FOlt, -151.0, 0.0), (Op::FOgt, 129.0, f64::INFINITY)];
    limits.into_iter().fold(power, |power, (past, bound, limit)| {
        let is_past = b.op(past, TY, [exponent, number(TY, bound)]);
        select(b, TY, is_past, number(TY, limit), power)
    })
}

fn binary_exponential(b: &mut Builder, x: Operand) -> Operand {
    if b.flushes_denormals() {
        return b.op(Op::RawExp2, TY, [x]);
    }
    let is_tiny = b.op(Op::FOlt, TY, [x, number(TY, -126.0)]);
    let lift = select(b, TY, is_tiny, number(TY, 64.0), ZERO);
    let lifted = b.op(Op::FAdd, TY, [x, lift]);
    let power = b.op(Op::RawExp2, TY, [lifted]);
    scale_if(b, TY, is_tiny, power, -64)
}

pub(super) fn logarithm(b: &mut Builder, op: Op, flags: Flags, x: Operand) -> Operand {
    let binary = binary_logarithm(b, x);
    if op == Op::Log2 {
        return binary;
    }
    let scale = if op == Op::Log { LN_2 } else { LOG10_2 };
    let product = b.op(Op::FMul, TY, [binary, number(TY, scale)]);
    if flags.contains(Flags::AFN) {
        return product;
    }
    let lost = excess(b, binary, scale, product);
    let corrected = b.op(Op::FAdd, TY, [product, lost]);
    let is_special = b.op(Op::Class, TY, [binary, (class::NAN | class::INFINITE).into()]);
    select(b, TY, is_special, binary, corrected)
}

fn binary_logarithm(b: &mut Builder, x: Operand) -> Operand {
    if b.flushes_denormals() {
        return b.op(Op::RawLog2, TY, [x]);
    }
    let is_tiny = b.op(Op::FOlt, TY, [x, power_of_two(TY, -126)]);
    let lifted = scale_if(b, TY, is_tiny, x, 32);
    let (logarithm, lift) = (b.op(Op::RawLog2, TY, [lifted]), select(b, TY, is_tiny, number(TY, 32.0), ZERO));
    b.op(Op::FSub, TY, [logarithm, lift])
}

/// The legacy product makes `pow(1, y)` and `pow(x, 0)` one, even for infinities and NaNs.
pub(super) fn power(b: &mut Builder, x: Operand, y: Operand) -> Operand {
    let has_no_sign =
        b.args_of::<1>(x, Op::FAbs, TY).is_some() || x.as_imm().is_some_and(|bits| bits >> 31 == 0);
    let base = if has_no_sign { x } else { b.op(Op::FAbs, TY, [x]) };
    let logarithm = binary_logarithm(b, base);
    let exponent = b.op(Op::MulLegacy, TY, [y, logarithm]);
    let magnitude = binary_exponential(b, exponent);
    if has_no_sign {
        return magnitude;
    }
    let (size, half) = (b.op(Op::FAbs, TY, [y]), number(TY, 0.5));
    let halved = b.op(Op::FMul, TY, [size, half]);
    let parity = b.op(Op::RawFract, TY, [halved]);
    let is_odd = b.op(Op::FOeq, TY, [parity, half]);
    let sign = select(b, TY, is_odd, x, ZERO);
    let power = b.op(Op::CopySign, TY, [magnitude, sign]);

    let whole = b.op(Op::Trunc, TY, [y]);
    // A class test would see a denormal that the arithmetic takes for zero.
    let base = if b.keeps_denormals() { x } else { b.op(Op::Canonicalize, TY, [x]) };
    let causes = [b.op(Op::FUne, TY, [y, whole]), b.op(Op::Class, TY, [base, class::NEGATIVE_FINITE.into()])];
    let is_complex = b.op(Op::And, Ty::Bool, causes);
    select(b, TY, is_complex, number(TY, f64::NAN), power)
}

/// The hardware takes whole turns, and before gfx9 no more than 256 of them.
pub(super) fn sine_or_cosine(b: &mut Builder, op: Op, flags: Flags, x: Operand) -> Operand {
    let per_radian = number(TY, TAU.recip());
    let turns = if flags.contains(Flags::AFN) {
        let turns = b.op(Op::FMul, TY, [x, per_radian]);
        if b.target.has(Features::BEFORE_GFX9) { b.op(Op::RawFract, TY, [turns]) } else { turns }
    } else {
        // Adding zero makes this +0 for either zero, so that the difference keeps the sign of `x`.
        let turns = fma(b, TY, x, per_radian, ZERO);
        let whole = b.op(Op::RoundEven, TY, [turns]);
        excess(b, x, TAU.recip(), whole)
    };
    b.op(if op == Op::Sin { Op::RawSin } else { Op::RawCos }, TY, [turns])
}
