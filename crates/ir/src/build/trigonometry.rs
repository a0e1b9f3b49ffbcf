//! The tangent, and the inverse and hyperbolic functions, composed from simpler operations.
//!
//! Each reduces its argument until a few terms of a Taylor series are exact, or until a formula in `exp` or `ln`
//! no longer cancels. There are no branches, so vectors work too.

use std::cell::RefCell;
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, LN_2, PI, SQRT_2};

use super::FloatCmp::{Oeq, Ogt, Olt, Uno};
use super::formula::Real;
use super::{FunctionBuilder, Type, Value};
use crate::{self as ir, Flags};

/// The tangent of π/8, up to which [`arc_series`] is exact.
const ARC_LIMIT: f64 = SQRT_2 - 1.0;

macro_rules! functions {
    ($($(#[$doc:meta])* $name:ident($($operand:ident),*);)*) => {$(
        $(#[$doc])*
        pub fn $name(&mut self, $($operand: Value),*) -> Value {
            self.compose(stringify!($name), [$($operand),*], |[$($operand),*]| $name($($operand),*).value)
        }
    )*};
}

/// More functions of floats. Angles are in radians.
///
/// All but the tangent are within 4 ulp for `f32` and `f64` and 1 ulp for `f16`, where the hardware's exponential
/// and logarithm round correctly, and treat zeros, infinities and NaN as C does. With
/// [`FastMath::APPROXIMATE`](super::FastMath::APPROXIMATE) they inherit the errors of the approximate division,
/// square root, `exp` and `ln`, and [`atan2`](Self::atan2) needs operands between 2^-126 and 2^126, or zero.
impl FunctionBuilder<'_> {
    functions! {
        /// The tangent, as the quotient of [`sin`](Self::sin) and [`cos`](Self::cos).
        tan(a);
        /// The angle from -π/2 to π/2 whose sine is `a`.
        asin(a);
        /// The angle from 0 to π whose cosine is `a`.
        acos(a);
        /// The angle from -π/2 to π/2 whose tangent is `a`.
        atan(a);
        /// The angle from -π to π of the point (`x`, `y`).
        atan2(y, x);
        /// The hyperbolic sine.
        sinh(a);
        /// The hyperbolic cosine.
        cosh(a);
        /// The hyperbolic tangent.
        tanh(a);
        /// The inverse of [`sinh`](Self::sinh).
        asinh(a);
        /// The inverse of [`cosh`](Self::cosh) that is not negative.
        acosh(a);
        /// The inverse of [`tanh`](Self::tanh).
        atanh(a);
    }

    /// Builds `formula` in at least single precision, with no freedom that would undo its special cases.
    fn compose<const N: usize>(
        &mut self,
        name: &str,
        operands: [Value; N],
        formula: impl FnOnce([Real; N]) -> Value,
    ) -> Value {
        self.record(name, |f| {
            let operands = f.values(operands)?;
            let ty = f.require(operands[0], ir::Type::is_float, "a float")?;
            operands.iter().try_for_each(|&operand| f.same_type(operand, ty))?;
            f.open_block()
        });
        let given = self.type_of(operands[0]);
        let ty = if given.element() == Type::F64 { given } else { given.with_element(Type::F32) };
        let freedoms = self.fast_math;
        self.fast_math &= Flags::AFN;
        let operands = operands.map(|operand| self.fpext(operand, ty));
        let builder = RefCell::new(&mut *self);
        let result = formula(operands.map(|value| Real { value, ty, builder: &builder }));
        self.fast_math = freedoms;
        self.fptrunc(result, given)
    }
}

fn is_double(x: Real) -> bool {
    x.ty.element() == Type::F64
}

/// `x` times 1 + c(1) x² + c(2) x⁴ and so on, up to `c(last)`.
fn odd_series(x: Real, last: i32, c: impl Fn(i32) -> f64) -> Real {
    let square = x * x;
    let tail = (1..last).rev().fold(x.constant(c(last)), |tail, n| tail.mul_add(square, c(n)));
    (tail * square).mul_add(x, x)
}

/// `atan` for a `sign` of -1, and `atanh` for 1, up to [`ARC_LIMIT`].
fn arc_series(x: Real, sign: f64) -> Real {
    odd_series(x, if is_double(x) { 19 } else { 8 }, |n| sign.powi(n) / f64::from(2 * n + 1))
}

/// `sinh` up to 1.
fn sinh_series(x: Real) -> Real {
    odd_series(x, if is_double(x) { 8 } else { 5 }, |n| 1.0 / (2..=2 * n + 1).map(f64::from).product::<f64>())
}

fn tan(x: Real) -> Real {
    x.sin() / x.cos()
}

/// The angle of the point (`x`, `y`), neither of which is negative.
fn first_quadrant<'a>(y: Real<'a>, x: Real<'a>) -> Real<'a> {
    let is_steep = y.is(Ogt, x);
    let (short, long) = (y.unless(is_steep, x), x.unless(is_steep, y));
    // Two zeros have the angle 0, and two infinities π/4.
    let slope = (short / long).unless(short.is(Oeq, long), 1.0).unless(short.is(Oeq, 0.0), 0.0);
    let is_turned = slope.is(Ogt, ARC_LIMIT);
    let rest = arc_series(slope.unless(is_turned, (slope - 1.0) / (slope + 1.0)), -1.0);
    let angle = rest.unless(is_turned, rest + FRAC_PI_4);
    angle.unless(is_steep, FRAC_PI_2 - angle).unless(y.is(Uno, x), f64::NAN)
}

fn atan2<'a>(y: Real<'a>, x: Real<'a>) -> Real<'a> {
    let angle = first_quadrant(y.abs(), x.abs());
    let is_left = x.constant(1.0).copysign(x).is(Olt, 0.0);
    angle.unless(is_left, PI - angle).copysign(y)
}

fn atan(x: Real) -> Real {
    first_quadrant(x.abs(), x.constant(1.0)).copysign(x)
}

/// The cosine that goes with the sine `x`. The factors are exact where the result is small.
fn other_leg(x: Real) -> Real {
    ((1.0 - x) * (1.0 + x)).sqrt()
}

fn asin(x: Real) -> Real {
    first_quadrant(x.abs(), other_leg(x)).copysign(x)
}

fn acos(x: Real) -> Real {
    let angle = first_quadrant(other_leg(x), x.abs());
    angle.unless(x.is(Olt, 0.0), PI - angle)
}

/// Halves of e^|x| and e^-|x|. The first is finite for a little longer than e^|x| is.
fn half_powers(x: Real) -> (Real, Real) {
    let size = x.abs();
    let is_large = size.is(Ogt, 80.0);
    let power = size.unless(is_large, size * 0.5).exp();
    (power * x.constant(0.5).unless(is_large, power * 0.5), 0.5 / power)
}

fn sinh(x: Real) -> Real {
    let (size, (rising, falling)) = (x.abs(), half_powers(x));
    (rising - falling).unless(size.is(Olt, 1.0), sinh_series(size)).copysign(x)
}

fn cosh(x: Real) -> Real {
    let (rising, falling) = half_powers(x);
    rising + falling
}

fn tanh(x: Real) -> Real {
    let size = x.abs();
    let (sinh, far) = (sinh_series(size), 1.0 - 2.0 / ((size + size).exp() + 1.0));
    far.unless(size.is(Olt, 0.75), sinh / sinh.mul_add(sinh, 1.0).sqrt()).copysign(x)
}

/// ln(1 + `excess`), or ln 2`x` where `x` is so large that `excess` is `2x - 1` but may have overflowed.
fn area<'a>(x: Real<'a>, excess: Real<'a>) -> Real<'a> {
    let is_huge = x.is(Ogt, 2f64.powi(28));
    let far = (excess + 1.0).unless(is_huge, x).ln();
    let near = arc_series(excess / (excess + 2.0), 1.0);
    // Tiny numbers must not be halved on the way.
    let near = (near + near).unless(excess.is(Olt, 2f64.powi(-60)), excess);
    far.unless(excess.is(Olt, SQRT_2), near).unless(is_huge, far + LN_2)
}

fn asinh(x: Real) -> Real {
    let (size, square) = (x.abs(), x * x);
    area(size, size + square / ((square + 1.0).sqrt() + 1.0)).copysign(x)
}

fn acosh(x: Real) -> Real {
    let above = x - 1.0;
    area(x, above + (above * (x + 1.0)).sqrt()).unless(x.is(Olt, 1.0), f64::NAN)
}

fn atanh(x: Real) -> Real {
    let size = x.abs();
    let far = ((1.0 + size) / (1.0 - size)).ln() * 0.5;
    // An approximate quotient of huge numbers is zero.
    let far = far.unless(size.is(Ogt, 1.0), f64::NAN);
    far.unless(size.is(Olt, ARC_LIMIT), arc_series(size, 1.0)).copysign(x)
}
