//! Floating-point arithmetic on bit patterns, whatever the host is.
//!
//! A NaN result is left to the hardware, which chooses its payload. So is anything that involves a denormal
//! in a function that may flush them.

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Round, Status};
use wavelift_ir::{Attributes, Denormals, Intrinsic, Op, Type, TypeKind};

use super::{mask, sign_extend};

/// Calls the generic `$function` with the format of the float type `$ty`.
macro_rules! with_format {
    ($ty:expr, $function:ident($($argument:expr),*)) => {
        match $ty.kind() {
            TypeKind::F16 => $function::<Half>($($argument),*),
            TypeKind::BF16 => $function::<BFloat>($($argument),*),
            TypeKind::F32 => $function::<Single>($($argument),*),
            _ => $function::<Double>($($argument),*),
        }
    };
}

fn decode<F: Float>(bits: u64) -> F {
    F::from_bits(bits.into())
}

fn encode<F: Float>(value: F) -> Option<u64> {
    (!value.is_nan()).then(|| value.to_bits() as u64)
}

fn is_denormal<F: Float>(bits: u64) -> bool {
    decode::<F>(bits).is_denormal()
}

/// Exact, since a quad holds every value of the other formats.
fn widen<F: Float + FloatConvert<Quad>>(bits: u64) -> Quad {
    decode::<F>(bits).convert(&mut false).value
}

fn round<F: Float>(value: Quad) -> Option<u64>
where
    Quad: FloatConvert<F>,
{
    encode::<F>(value.convert(&mut false).value)
}

fn arithmetic<F: Float>(op: Op, inputs: [u64; 3]) -> Option<u64> {
    let [a, b, c] = inputs.map(decode::<F>);
    let integral = |round| a.round_to_integral(round).value;
    encode(match op {
        Op::FCmp(predicate) => return Some(predicate.holds(a.partial_cmp(&b)).into()),
        Op::FAdd => (a + b).value,
        Op::FSub => (a - b).value,
        Op::FMul => (a * b).value,
        Op::FDiv => (a / b).value,
        Op::FRem => a.c_fmod(b).value,
        Op::FNeg => -a,
        Op::Intrinsic(Intrinsic::FAbs) => a.abs(),
        Op::Intrinsic(Intrinsic::CopySign) => a.copy_sign(b),
        Op::Intrinsic(Intrinsic::Fma | Intrinsic::FMulAdd) => a.mul_add(b, c).value,
        Op::Intrinsic(Intrinsic::Floor) => integral(Round::TowardNegative),
        Op::Intrinsic(Intrinsic::Ceil) => integral(Round::TowardPositive),
        Op::Intrinsic(Intrinsic::Trunc) => integral(Round::TowardZero),
        Op::Intrinsic(Intrinsic::Round) => integral(Round::NearestTiesToAway),
        Op::Intrinsic(Intrinsic::Rint | Intrinsic::NearbyInt | Intrinsic::RoundEven) => {
            integral(Round::NearestTiesToEven)
        }
        Op::Intrinsic(Intrinsic::MinNum | Intrinsic::Minimum | Intrinsic::MinimumNum) => a.minimum(b),
        Op::Intrinsic(Intrinsic::MaxNum | Intrinsic::Maximum | Intrinsic::MaximumNum) => a.maximum(b),
        _ => return None,
    })
}

/// The result of `op` on scalars of type `from`, as a scalar of type `to`.
pub(super) fn evaluate(
    attributes: &Attributes,
    op: Op,
    from: Type,
    to: Type,
    inputs: [u64; 3],
) -> Option<u64> {
    let may_flush = |ty: Type, bits: u64| {
        // The hardware works on `bfloat` as `float`.
        let is_single = matches!(ty.kind(), TypeKind::F32 | TypeKind::BF16);
        let mode = if is_single { attributes.denormals_f32 } else { attributes.denormals };
        ty.is_float() && mode != Denormals::default() && with_format!(ty, is_denormal(bits))
    };
    if inputs.iter().any(|&input| may_flush(from, input)) || to.bits() > 64 {
        return None;
    }
    let (first, width) = (inputs[0], to.bits() as usize);
    let wide = || with_format!(from, widen(first));
    let in_range = |status: Status| !status.contains(Status::INVALID_OP);
    let result = match op {
        Op::FpExt | Op::FpTrunc => with_format!(to, round(wide()))?,
        Op::UiToFp => with_format!(to, round(Quad::from_u128(first.into()).value))?,
        Op::SiToFp => with_format!(to, round(Quad::from_i128(sign_extend(first, from.bits()).into()).value))?,
        Op::FpToUi => Some(wide().to_u128(width)).filter(|it| in_range(it.status))?.value as u64,
        Op::FpToSi => Some(wide().to_i128(width)).filter(|it| in_range(it.status))?.value as u64,
        _ => with_format!(from, arithmetic(op, inputs))?,
    };
    (!may_flush(to, result)).then_some(result & mask(to.bits()))
}

/// Whether the float with these `bits` is exactly `value`, which is a zero or a one of either sign.
pub(crate) fn is_exactly(ty: Type, bits: u64, value: f32) -> bool {
    let one = match ty.kind() {
        TypeKind::F16 => 0x3c00,
        TypeKind::BF16 => 0x3f80,
        TypeKind::F32 => 1f32.to_bits().into(),
        _ => 1f64.to_bits(),
    };
    let sign = u64::from(value.is_sign_negative()) << (ty.element_bits() - 1);
    bits == sign | if value == 0.0 { 0 } else { one }
}

/// The reciprocal of a float, if both are normal, and whether it is exact.
pub(crate) fn reciprocal(ty: Type, bits: u64) -> Option<(u64, bool)> {
    fn of<F: Float>(bits: u64) -> Option<(u64, bool)> {
        let (value, one) = (decode::<F>(bits), F::from_u128(1).value);
        let result = Some(one / value).filter(|result| value.is_normal() && result.value.is_normal())?;
        Some((encode(result.value)?, result.status == Status::OK))
    }
    with_format!(ty, of(bits))
}
