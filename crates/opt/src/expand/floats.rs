//! Scalar float operations that need a loop or a wide integer.

use wavelift_ir::{Flags, FloatCmp, IntCmp, Intrinsic, Op, Type, Value};

use super::wide::{apply_sign, count_zeros, largest, sign_mask};
use crate::edit::Cursor;

/// How many bits of a quotient one step finds. The hardware's reciprocal is good to about 22.
const QUOTIENT_BITS: u64 = 18;

/// The classes of `is.fpclass`.
const FINITE: u64 = 0x1f8;

/// `x` in the float type `ty`.
fn convert(cursor: &mut Cursor, x: Value, ty: Type) -> Value {
    match cursor.function.ty(x).bits() {
        bits if bits == ty.bits() => x,
        bits => cursor.emit(if bits < ty.bits() { Op::FpExt } else { Op::FpTrunc }, ty, &[x]),
    }
}

/// A 16-bit float as a single, and any other as it is.
fn at_least_single(cursor: &mut Cursor, x: Value) -> Value {
    if cursor.function.ty(x).bits() == 16 { convert(cursor, x, Type::F32) } else { x }
}

/// A single or a double.
fn number(cursor: &mut Cursor, ty: Type, value: f64) -> Value {
    let bits = if ty == Type::F64 { value.to_bits() } else { (value as f32).to_bits().into() };
    cursor.function.const_float(ty, bits)
}

fn compare(cursor: &mut Cursor, predicate: FloatCmp, x: Value, y: Value) -> Value {
    cursor.emit(Op::FCmp(predicate), Type::I1, &[x, y])
}

fn exponent(cursor: &mut Cursor, x: Value) -> Value {
    cursor.emit(Op::Intrinsic(Intrinsic::FrexpExp), Type::I32, &[x])
}

/// `x - quotient * y`, rounded once.
fn what_is_left(cursor: &mut Cursor, x: Value, y: Value, quotient: Value) -> Value {
    let negated = cursor.emit(Op::FNeg, cursor.function.ty(quotient), &[quotient]);
    cursor.call(Intrinsic::Fma, &[negated, y, x])
}

pub(super) fn remainder(cursor: &mut Cursor, flags: Flags, x: Value, y: Value) -> Value {
    let ty = cursor.function.ty(x);
    let [x, y] = [x, y].map(|value| at_least_single(cursor, value));
    let result = if flags.contains(Flags::AFN) {
        let quotient = cursor.emit_with(Op::FDiv, cursor.function.ty(x), flags, &[x, y]);
        let whole = cursor.call(Intrinsic::Trunc, &[quotient]);
        what_is_left(cursor, x, y, whole)
    } else {
        exact_remainder(cursor, x, y)
    };
    convert(cursor, result, ty)
}

/// Long division of the mantissas. Each step leaves a remainder of either sign below the divisor, which is exact.
fn exact_remainder(cursor: &mut Cursor, x: Value, y: Value) -> Value {
    let ty = cursor.function.ty(x);
    let sizes = [x, y].map(|value| cursor.call(Intrinsic::FAbs, &[value]));
    let [dividend, divisor] = sizes.map(|size| cursor.call(Intrinsic::FrexpMant, &[size]));
    let exponents = sizes.map(|size| exponent(cursor, size));
    let gap = cursor.binary(Op::Sub, exponents[0], exponents[1]);
    let reciprocal = cursor.call(Intrinsic::AmdgcnRcp, &[divisor]);
    let [left, _] = cursor.repeat([dividend, gap], |cursor, [left, gap]| {
        let most = cursor.function.const_int(Type::I32, QUOTIENT_BITS);
        let step = cursor.call(Intrinsic::SMin, &[gap, most]);
        let scaled = cursor.call(Intrinsic::Ldexp, &[left, step]);
        let quotient = cursor.binary(Op::FMul, scaled, reciprocal);
        let quotient = cursor.call(Intrinsic::RoundEven, &[quotient]);
        let next = [what_is_left(cursor, scaled, divisor, quotient), cursor.binary(Op::Sub, gap, step)];
        (next, cursor.compare(IntCmp::Sgt, gap, most))
    });
    let zero = cursor.function.const_zero(ty);
    let (overshot, restored) =
        (compare(cursor, FloatCmp::Olt, left, zero), cursor.binary(Op::FAdd, left, divisor));
    let left = cursor.select(overshot, restored, left);
    let size = cursor.call(Intrinsic::Ldexp, &[left, exponents[1]]);
    let result = cursor.call(Intrinsic::CopySign, &[size, x]);

    let is_smaller = compare(cursor, FloatCmp::Olt, sizes[0], sizes[1]);
    let result = cursor.select(is_smaller, x, result);
    let classes = cursor.function.const_int(Type::I32, FINITE);
    let is_finite = cursor.emit(Op::Intrinsic(Intrinsic::IsFpClass), Type::I1, &[x, classes]);
    let divides = compare(cursor, FloatCmp::One, y, zero);
    let (is_defined, nan) = (cursor.binary(Op::And, is_finite, divides), number(cursor, ty, f64::NAN));
    cursor.select(is_defined, result, nan)
}

/// By repeated squaring, with no loop if the exponent is known.
pub(super) fn integer_power(cursor: &mut Cursor, x: Value, exponent: Value) -> Value {
    let result = cursor.function.ty(x);
    let mut square = at_least_single(cursor, x);
    let one = number(cursor, cursor.function.ty(square), 1.0);
    let power = if let Some(exponent) = cursor.function.as_signed(exponent) {
        let mut product = None;
        for bit in 0..u64::BITS - exponent.unsigned_abs().leading_zeros() {
            if exponent.unsigned_abs() >> bit & 1 == 1 {
                product = Some(product.map_or(square, |product| cursor.binary(Op::FMul, product, square)));
            }
            square = cursor.binary(Op::FMul, square, square);
        }
        let product = product.unwrap_or(one);
        if exponent < 0 { cursor.binary(Op::FDiv, one, product) } else { product }
    } else {
        let sign = sign_mask(cursor, exponent);
        let start = [one, square, apply_sign(cursor, exponent, sign)];
        let [product, ..] = cursor.repeat(start, |cursor, [product, square, bits]| {
            let (is_odd, larger) = (cursor.resize(bits, Type::I1), cursor.binary(Op::FMul, product, square));
            let rest = cursor.binary_const(Op::LShr, bits, 1);
            let next =
                [cursor.select(is_odd, larger, product), cursor.binary(Op::FMul, square, square), rest];
            (next, cursor.compare_const(IntCmp::Ne, rest, 0))
        });
        let (is_negative, inverse) = (cursor.resize(sign, Type::I1), cursor.binary(Op::FDiv, one, product));
        cursor.select(is_negative, inverse, product)
    };
    convert(cursor, power, result)
}

/// Converts the top 64 significant bits, with the lowest of them standing for all that follow.
pub(super) fn from_wide(cursor: &mut Cursor, x: Value, ty: Type, signed: bool) -> Value {
    let int = cursor.function.ty(x);
    let sign = if signed { sign_mask(cursor, x) } else { cursor.function.const_zero(int) };
    let magnitude = apply_sign(cursor, x, sign);
    let [leading, trailing] =
        [Intrinsic::Ctlz, Intrinsic::Cttz].map(|end| count_zeros(cursor, end, magnitude));
    let spare = cursor.function.const_int(Type::I32, (int.bits() - 64).into());
    let dropped = cursor.call(Intrinsic::USubSat, &[spare, leading]);
    let (shift, is_inexact) = (cursor.resize(dropped, int), cursor.compare(IntCmp::Ult, trailing, dropped));
    let top = cursor.binary(Op::LShr, magnitude, shift);
    let [top, sticky] = [top, is_inexact].map(|value| cursor.resize(value, Type::I64));
    let top = cursor.binary(Op::Or, top, sticky);
    let rounded = cursor.emit(Op::UiToFp, ty, &[top]);
    let size = cursor.call(Intrinsic::Ldexp, &[rounded, dropped]);
    let (is_negative, negated) = (cursor.resize(sign, Type::I1), cursor.emit(Op::FNeg, ty, &[size]));
    cursor.select(is_negative, negated, size)
}

/// Converts the top 64 bits, which are all that a float can have set.
pub(super) fn to_wide(cursor: &mut Cursor, x: Value, ty: Type, signed: bool) -> Value {
    let x = at_least_single(cursor, x);
    let (size, zero) = (cursor.call(Intrinsic::FAbs, &[x]), cursor.function.const_zero(Type::I32));
    let excess = exponent(cursor, size);
    let excess = cursor.binary_const(Op::Sub, excess, 64);
    let excess = cursor.call(Intrinsic::SMax, &[excess, zero]);
    let down = cursor.binary(Op::Sub, zero, excess);
    let scaled = cursor.call(Intrinsic::Ldexp, &[size, down]);
    let top = cursor.emit(Op::FpToUi, Type::I64, &[scaled]);
    let [top, shift] = [top, excess].map(|value| cursor.resize(value, ty));
    let magnitude = cursor.binary(Op::Shl, top, shift);
    if !signed {
        return magnitude;
    }
    let is_negative = compare(cursor, FloatCmp::One, x, size);
    let sign = cursor.emit(Op::SExt, ty, &[is_negative]);
    apply_sign(cursor, magnitude, sign)
}

pub(super) fn to_saturated(cursor: &mut Cursor, x: Value, ty: Type, signed: bool) -> Value {
    let x = at_least_single(cursor, x);
    let float = cursor.function.ty(x);
    let plain = match ty.bits() {
        65.. => to_wide(cursor, x, ty, signed),
        _ => cursor.emit(if signed { Op::FpToSi } else { Op::FpToUi }, ty, &[x]),
    };
    // A power of two that is too large for the float becomes infinity, which is then the right bound.
    let beyond = f64::from_bits(u64::from(1023 + (ty.bits() - u32::from(signed)).min(1024)) << 52);
    let (most, zero) = (largest(cursor, ty, signed), cursor.function.const_zero(ty));
    let (lowest, least) = if signed { (-beyond, cursor.not(most)) } else { (0.0, zero) };
    let limits = [(FloatCmp::Oge, beyond, most), (FloatCmp::Ole, lowest, least), (FloatCmp::Uno, 0.0, zero)];
    limits.into_iter().fold(plain, |result, (predicate, bound, limit)| {
        let bound = number(cursor, float, bound);
        let is_past = compare(cursor, predicate, x, bound);
        cursor.select(is_past, limit, result)
    })
}
