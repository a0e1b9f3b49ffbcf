//! Operations on one float, for those whose result the IR fixes to the last bit.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert, Round, Status};
use wavelift_ir::{Intrinsic, Op, Type, TypeKind};

use super::element::{Element, ones, signed};

/// Calls a generic function with the format of a float type.
macro_rules! in_format {
    ($ty:expr, $function:ident($($argument:expr),*)) => {
        match $ty.kind() {
            TypeKind::F16 => $function::<Half>($($argument),*),
            TypeKind::BF16 => $function::<BFloat>($($argument),*),
            TypeKind::F32 => $function::<Single>($($argument),*),
            _ => $function::<Double>($($argument),*),
        }
    };
}

fn number<F: Float>(element: Element) -> F {
    element.bits().map_or(F::NAN, F::from_bits)
}

fn result<F: Float>(value: F) -> Element {
    if value.is_nan() { Element::AnyNan } else { Element::Bits(value.to_bits()) }
}

fn widen<F: Float + FloatConvert<Double>>(element: Element) -> Double {
    number::<F>(element).convert(&mut false).value
}

fn narrow<F: Float>(value: Double) -> Element
where
    Double: FloatConvert<F>,
{
    result::<F>(value.convert(&mut false).value)
}

fn from_integer<F: Float>(value: u128, bits: u32, is_signed: bool) -> Element {
    result(if is_signed { F::from_i128(signed(value, bits)) } else { F::from_u128(value) }.value)
}

/// How two floats that are not poison compare.
pub(super) fn order(ty: Type, a: Element, b: Element) -> Option<Ordering> {
    in_format!(ty, widen(a)).partial_cmp(&in_format!(ty, widen(b)))
}

/// A conversion to or from a float, of a value that is not poison.
pub(super) fn convert(op: Op, from: Type, to: Type, value: Element) -> Element {
    let bits = to.element_bits();
    let wide = || in_format!(from, widen(value));
    let integer = |status: Status, value: u128| (!status.contains(Status::INVALID_OP)).then_some(value);
    match (op, value) {
        (Op::UiToFp | Op::SiToFp, Element::Bits(value)) => {
            in_format!(to, from_integer(value, from.element_bits(), op == Op::SiToFp))
        }
        (Op::FpToUi, _) => {
            let outcome = wide().to_u128(bits as usize);
            integer(outcome.status, outcome.value).into()
        }
        (Op::FpToSi, _) => {
            let outcome = wide().to_i128(bits as usize);
            integer(outcome.status, outcome.value as u128 & ones(bits)).into()
        }
        _ => in_format!(to, narrow(wide())),
    }
}

/// The result of `op` on operands that are not poison, if it is a float operation that is modelled.
pub(super) fn arithmetic(op: Op, ty: Type, operands: [Element; 3]) -> Option<Element> {
    let sign = 1 << (ty.element_bits() - 1);
    let [a, b, _] = operands;
    let with_bits = |change: &dyn Fn(u128) -> u128| a.bits().map_or(a, |bits| Element::Bits(change(bits)));
    Some(match op {
        Op::FNeg => with_bits(&|bits| bits ^ sign),
        Op::Intrinsic(Intrinsic::FAbs) => with_bits(&|bits| bits & !sign),
        Op::Intrinsic(Intrinsic::CopySign) => {
            b.bits().map_or(Element::Poison, |source| with_bits(&|bits| bits & !sign | source & sign))
        }
        // A double has more than twice the digits of the other formats, so the second rounding is harmless.
        Op::Intrinsic(Intrinsic::Sqrt) => {
            let root = f64::from_bits(in_format!(ty, widen(a)).to_bits() as u64).sqrt();
            in_format!(ty, narrow(Double::from_bits(root.to_bits().into())))
        }
        _ => return in_format!(ty, rounded(op, operands)),
    })
}

fn rounded<F: Float>(op: Op, operands: [Element; 3]) -> Option<Element> {
    let [a, b, c] = operands.map(number::<F>);
    let integral = |round| a.round_to_integral(round).value;
    let a_is_less = a < b || a == b && a.is_negative();
    let (less, greater) = if a_is_less { (a, b) } else { (b, a) };
    let has_nan = a.is_nan() || b.is_nan();
    Some(result(match op {
        Op::FAdd => (a + b).value,
        Op::FSub => (a - b).value,
        Op::FMul => (a * b).value,
        Op::FDiv => (a / b).value,
        Op::FRem => a.c_fmod(b).value,
        Op::Intrinsic(intrinsic) => match intrinsic {
            Intrinsic::Fma => a.mul_add(b, c).value,
            Intrinsic::Floor => integral(Round::TowardNegative),
            Intrinsic::Ceil => integral(Round::TowardPositive),
            Intrinsic::Trunc => integral(Round::TowardZero),
            Intrinsic::Round => integral(Round::NearestTiesToAway),
            Intrinsic::Rint | Intrinsic::NearbyInt | Intrinsic::RoundEven => {
                integral(Round::NearestTiesToEven)
            }
            Intrinsic::Ldexp => a.scalbn(operands[1].bits()? as i32),
            Intrinsic::Canonicalize => a,
            Intrinsic::MinNum | Intrinsic::MaxNum if a.is_signaling() || b.is_signaling() => {
                return Some(Element::Poison);
            }
            Intrinsic::MinNum | Intrinsic::MaxNum if has_nan => [a, b][usize::from(a.is_nan())],
            Intrinsic::Minimum | Intrinsic::Maximum if has_nan => F::NAN,
            Intrinsic::MinNum | Intrinsic::Minimum => less,
            Intrinsic::MaxNum | Intrinsic::Maximum => greater,
            _ => return None,
        },
        _ => return None,
    }))
}
