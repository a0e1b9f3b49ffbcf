//! Exponentials and logarithms of doubles, for which the hardware has no approximation, by their series.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LN_10, LOG2_10, LOG2_E, LOG10_2, LOG10_E};

use wavelift_mir::{Op, Operand, Ty};

use super::{Builder, class, fma, number, residual, scale_if, select};

const TY: Ty = Ty::F64;

/// What depends on the base.
struct Base {
    /// The logarithm of 2, as the nearest double and the rest.
    of_two: [f64; 2],
    /// The logarithm of e.
    of_e: f64,
    /// The base's binary logarithm.
    binary: f64,
    /// Its natural logarithm.
    natural: f64,
}

impl Base {
    fn of(op: Op) -> Self {
        let (of_two, of_e, binary, natural) = match op {
            Op::Exp2 | Op::Log2 => ([1.0, 0.0], LOG2_E, 1.0, LN_2),
            Op::Exp | Op::Log => ([LN_2, 2.319_046_813_846_299_6e-17], 1.0, LOG2_E, 1.0),
            _ => ([LOG10_2, -2.803_728_127_785_170_4e-18], LOG10_E, LOG2_10, LN_10),
        };
        Base { of_two, of_e, binary, natural }
    }
}

fn times(b: &mut Builder, x: Operand, factor: f64) -> Operand {
    if factor == 1.0 { x } else { b.op(Op::FMul, TY, [x, number(TY, factor)]) }
}

/// The polynomial in `x` with these coefficients, the constant one first.
fn polynomial(b: &mut Builder, x: Operand, coefficients: &[f64]) -> Operand {
    let terms = coefficients.iter().rev().map(|&coefficient| number(TY, coefficient));
    terms.reduce(|higher, term| fma(b, TY, higher, x, term)).unwrap_or(x)
}

/// Whole powers of two are taken out, which leaves a power of e below 0.35, and 14 terms of its series.
pub(super) fn exponential(b: &mut Builder, op: Op, x: Operand) -> Operand {
    let base = Base::of(op);
    let exponent = times(b, x, base.binary);
    let whole = b.op(Op::RoundEven, TY, [exponent]);
    let rest = base.of_two.into_iter().fold(x, |rest, part| residual(b, TY, whole, number(TY, part), rest));
    let rest = times(b, rest, base.natural);
    let inverse_factorials: [f64; 14] = std::array::from_fn(|n| 1.0 / (1..=n as u64).product::<u64>() as f64);
    let parts = [polynomial(b, rest, &inverse_factorials), b.op(Op::ToS32, TY, [whole])];
    let power = b.op(Op::Ldexp, TY, parts);
    let limits = [(Op::FOlt, -1076.0, 0.0), (Op::FOgt, 1025.0, f64::INFINITY)];
    limits.into_iter().fold(power, |power, (past, bound, limit)| {
        let is_past = b.op(past, TY, [exponent, number(TY, bound)]);
        select(b, TY, is_past, number(TY, limit), power)
    })
}

/// With the mantissa `1 + f` between the roots of a half and of two, and `s = f / (2 + f)`, its logarithm is
/// `2s + 2s³/3 + 2s⁵/5...`. Writing `2s` as `f - sf` makes the leading term exact.
pub(super) fn logarithm(b: &mut Builder, op: Op, x: Operand) -> Operand {
    let base = Base::of(op);
    let (mantissa, exponent) = (b.op(Op::RawMantissa, TY, [x]), b.op(Op::RawExponent, TY, [x]));
    let is_low = b.op(Op::FOlt, TY, [mantissa, number(TY, FRAC_1_SQRT_2)]);
    let (mantissa, borrow) = (scale_if(b, TY, is_low, mantissa, 1), b.bool_to_int(is_low, true));
    let exponent = b.op(Op::Add, Ty::I32, [exponent, borrow]);
    let whole = b.op(Op::FromS32, TY, [exponent]);

    let [offset, sum] = [-1.0, 1.0].map(|one| b.op(Op::FAdd, TY, [mantissa, number(TY, one)]));
    let ratio = b.op(Op::FDiv, TY, [offset, sum]);
    let square = b.op(Op::FMul, TY, [ratio, ratio]);
    let series = polynomial(b, square, &std::array::from_fn::<_, 10, _>(|n| 2.0 / (2 * n + 3) as f64));
    let shortfall = residual(b, TY, square, series, offset);
    let natural = residual(b, TY, ratio, shortfall, offset);
    let small = times(b, natural, base.of_e);
    let result = base.of_two.into_iter().rfold(small, |sum, part| fma(b, TY, whole, number(TY, part), sum));

    // Of infinity, a NaN and a negative number, the logarithm is the same as the square root.
    let is_ordinary = b.op(Op::Class, TY, [x, class::POSITIVE_FINITE.into()]);
    let is_zero = b.op(Op::FOeq, TY, [x, number(TY, 0.0)]);
    let root = b.op(Op::RawSqrt, TY, [x]);
    let result = select(b, TY, is_ordinary, result, root);
    select(b, TY, is_zero, number(TY, f64::NEG_INFINITY), result)
}
