//! Conversion of literals to the narrower float types.

use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert};

use crate::{Type, TypeKind};

/// The bits of the value of the float type `ty` that is nearest to `value`, and whether it is exact.
///
/// A NaN keeps its sign and the top of its payload, and so stays signalling if it was.
#[inline]
pub fn round_float(ty: Type, value: f64) -> (u64, bool) {
    let single = value as f32;
    match ty.kind() {
        TypeKind::F16 => narrow::<Half>(value),
        TypeKind::BF16 => narrow::<BFloat>(value),
        // No mode of the host's can change an exact conversion of a normal number or of zero.
        TypeKind::F32 if (single.is_normal() && f64::from(single) == value) || value.to_bits() << 1 == 0 => {
            (single.to_bits().into(), true)
        }
        TypeKind::F32 => narrow::<Single>(value),
        _ => (value.to_bits(), true),
    }
}

/// The bits of the value of `ty` that is nearest to a decimal number, unless that overflows or vanishes.
///
/// Going through an `f64` would round twice.
pub fn decimal_float(ty: Type, text: &str) -> Option<u64> {
    fn nearest<T: Float>(text: &str) -> Option<u64> {
        let value: T = text.parse().ok()?;
        value.is_finite_non_zero().then(|| value.to_bits() as u64)
    }
    match ty.kind() {
        TypeKind::F16 => nearest::<Half>(text),
        TypeKind::BF16 => nearest::<BFloat>(text),
        TypeKind::F32 => nearest::<Single>(text),
        _ => nearest::<Double>(text),
    }
}

#[inline(never)]
fn narrow<T: Float>(value: f64) -> (u64, bool)
where
    Double: FloatConvert<T>,
{
    let bits = value.to_bits();
    if value.is_nan() {
        let dropped = Double::PRECISION - T::PRECISION;
        let payload = bits & ((1 << (Double::PRECISION - 1)) - 1);
        let kept = payload >> dropped;
        let infinity = if value.is_sign_negative() { -T::INFINITY } else { T::INFINITY };
        let fraction = if kept == 0 { 1 << (T::PRECISION - 2) } else { kept };
        return (infinity.to_bits() as u64 | fraction, kept << dropped == payload);
    }
    let mut inexact = false;
    let narrowed: T = Double::from_bits(bits.into()).convert(&mut inexact).value;
    (narrowed.to_bits() as u64, !inexact)
}
