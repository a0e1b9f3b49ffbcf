//! Floating-point operations and conversions.

use std::f64::consts::TAU;

use super::{Inputs, Operation, division, float, int};
use crate::float::{Format, Mode, Rounding, frexp, is_signalling, ldexp, power_of_two, quiet};
use crate::name::Number;
use crate::value::low_mask;

pub(super) fn find(stem: &str) -> Option<Operation> {
    let tables = [arithmetic, selection, transcendental, conversion, division::find];
    tables.into_iter().find_map(|table| table(stem))
}

fn arithmetic(stem: &str) -> Option<Operation> {
    Some(float(match stem {
        "ADD" => |v| sum(v, v.x(), v.y()),
        "SUB" => |v| sum(v, v.x(), -v.y()),
        "SUBREV" => |v| sum(v, v.y(), -v.x()),
        "MUL" => |v| v.x() * v.y(),
        "MUL_DX9_ZERO" => |v| legacy_product(v.x(), v.y()),
        "FMA" | "FMAC" | "FMAAK" | "FMAMK" | "FMA_LEGACY" | "FMA_MIX" => fused,
        "FMA_MIXLO" | "FMA_MIXHI" => |v| Format::F32.nearest(fused(v)),
        "FMA_DX9_ZERO" | "FMAC_DX9_ZERO" => |v| if v.x() == 0.0 || v.y() == 0.0 { v.z() } else { fused(v) },
        "MAD" | "MAC" | "MADAK" | "MADMK" => |v| unfused(v, v.format(), v.x() * v.y()),
        "MAD_MIX" | "MAD_MIXLO" | "MAD_MIXHI" => |v| unfused(v, Format::F32, v.x() * v.y()),
        // In `f16` the word marks an old encoding, and in `f32` the rule that zero times anything is zero.
        "MAD_LEGACY" | "MAC_LEGACY" => |v| match v.format() {
            Format::F32 => unfused(v, Format::F32, legacy_product(v.x(), v.y())),
            format => unfused(v, format, v.x() * v.y()),
        },
        "MULLIT" => |v| {
            let usable = v.y() > f32::MIN.into() && v.z() > 0.0;
            if usable { legacy_product(v.x(), v.y()) } else { f32::MIN.into() }
        },
        "DOT2" | "DOT2C" | "DOT2ACC" | "DOT4" => |v| v.dot_product() + v.z(),
        "LDEXP" => |v| ldexp(v.x(), v.b() as i64),
        "FREXP_MANT" => |v| if v.x() != 0.0 && v.x().is_finite() { frexp(v.x()).0 } else { v.x() },
        "FREXP_EXP" => |v| if v.x() != 0.0 && v.x().is_finite() { frexp(v.x()).1.into() } else { 0.0 },
        "FLOOR" => |v| quiet(v.x().floor()),
        "CEIL" => |v| quiet(v.x().ceil()),
        "TRUNC" => |v| quiet(v.x().trunc()),
        "RNDNE" => |v| quiet(v.x().round_ties_even()),
        "FRACT" => |v| {
            let below_one = v.format().decode(v.format().encode(1.0) - 1);
            minimum(v.x() - v.x().floor(), below_one)
        },
        _ => return None,
    }))
}

fn selection(stem: &str) -> Option<Operation> {
    Some(float(match stem {
        "MIN" => |v| min(v, v.x(), v.y()),
        "MAX" => |v| max(v, v.x(), v.y()),
        "MIN3" => |v| min(v, min(v, v.x(), v.y()), v.z()),
        "MAX3" => |v| max(v, max(v, v.x(), v.y()), v.z()),
        "MINMAX" => |v| max(v, min(v, v.x(), v.y()), v.z()),
        "MAXMIN" => |v| min(v, max(v, v.x(), v.y()), v.z()),
        "MED3" => |v| match [v.x(), v.y(), v.z()] {
            [x, y, z] if x.is_nan() || y.is_nan() || z.is_nan() => min(v, min(v, x, y), z),
            [x, y, z] => maximum(minimum(x, y), minimum(maximum(x, y), z)),
        },
        "MINIMUM" => |v| minimum(v.x(), v.y()),
        "MAXIMUM" => |v| maximum(v.x(), v.y()),
        "MINIMUM3" => |v| minimum(minimum(v.x(), v.y()), v.z()),
        "MAXIMUM3" => |v| maximum(maximum(v.x(), v.y()), v.z()),
        "MINIMUMMAXIMUM" => |v| maximum(minimum(v.x(), v.y()), v.z()),
        "MAXIMUMMINIMUM" => |v| minimum(maximum(v.x(), v.y()), v.z()),
        "MIN_LEGACY" => |v| if v.x() < v.y() { v.x() } else { v.y() },
        "MAX_LEGACY" => |v| if v.x() > v.y() { v.x() } else { v.y() },
        "CUBEID" => |v| cube(v)[0],
        "CUBESC" => |v| cube(v)[1],
        "CUBETC" => |v| cube(v)[2],
        "CUBEMA" => |v| cube(v)[3],
        _ => return None,
    }))
}

fn transcendental(stem: &str) -> Option<Operation> {
    Some(float(match stem {
        "RCP" | "RCP_IFLAG" => |v| estimate(v, f64::recip),
        "RSQ" => |v| estimate(v, reciprocal_root),
        "SQRT" => |v| estimate(v, f64::sqrt),
        "EXP" | "EXP_LEGACY" => |v| estimate(v, f64::exp2),
        "LOG" | "LOG_LEGACY" => |v| estimate(v, f64::log2),
        "RCP_CLAMP" => |v| finite(v, estimate(v, f64::recip)),
        "RSQ_CLAMP" => |v| finite(v, estimate(v, reciprocal_root)),
        "LOG_CLAMP" => |v| finite(v, estimate(v, f64::log2)),
        "RCP_LEGACY" => |v| zero_for_infinity(estimate(v, f64::recip)),
        "RSQ_LEGACY" => |v| zero_for_infinity(estimate(v, reciprocal_root)),
        "SIN" => |v| if v.x() == 0.0 { v.x() } else { sine_of_turns(v.x()) },
        "COS" => |v| sine_of_turns(v.x() % 1.0 + 0.25),
        _ => return None,
    }))
}

fn conversion(stem: &str) -> Option<Operation> {
    Some(match stem {
        "CVT" | "CVT_PK" | "CVT_HI" => float(|v| quiet(v.x())),
        "PACK" => float(|v| v.x()),
        "CVT_UBYTE0" => float(|v| f64::from(v.bits[0] as u8)),
        "CVT_UBYTE1" => float(|v| f64::from((v.bits[0] >> 8) as u8)),
        "CVT_UBYTE2" => float(|v| f64::from((v.bits[0] >> 16) as u8)),
        "CVT_UBYTE3" => float(|v| f64::from((v.bits[0] >> 24) as u8)),
        "CVT_NEAREST" => float(|v| (v.x() + 0.5).floor()),
        "CVT_FLOOR" => float(|v| v.x().floor()),
        "CVT_OFF" => float(|v| v.x() / 16.0),
        "CVT_PK_RTZ" => {
            float(|v| Format::F16.decode(Format::F16.round(quiet(v.x()), Rounding::TowardZero, false)))
        }
        "CVT_NORM" | "CVT_PK_NORM" => {
            float(|v| (v.x().clamp(-1.0, 1.0) * v.op.result.saturate(i128::MAX) as f64).round_ties_even())
        }
        "CVT_PK_BYTE" => int(|v| {
            let (byte, at) =
                (Number::unsigned(8).saturate(v.x().round_ties_even() as i128), 8 * (v.bits[1] & 3));
            i128::from(v.bits[2] & !(0xff << at)) | byte << at
        }),
        "CVT_SR" => float(stochastic),
        _ => return None,
    })
}

/// The format in which sums are formed. A mixed-precision operation's first source may be narrower.
fn working_format(v: &Inputs<'_>) -> Format {
    if v.format() == Format::F64 { Format::F64 } else { Format::F32 }
}

fn sum(v: &Inputs<'_>, a: f64, b: f64) -> f64 {
    // An exact zero is negative when rounding down.
    let down = v.mode.rounding(v.format()) == Rounding::Down;
    if down { -working_format(v).add(-a, -b) } else { working_format(v).add(a, b) }
}

fn fused(v: &Inputs<'_>) -> f64 {
    if v.format() == Format::F64 { v.x().mul_add(v.y(), v.z()) } else { sum(v, v.x() * v.y(), v.z()) }
}

/// Rounds the product before the sum, and flushes denormals whatever the mode.
fn unfused(v: &Inputs<'_>, format: Format, product: f64) -> f64 {
    let mode = v.mode.flushing();
    let rounded = |value| format.decode(mode.write(format, value));
    let vanishes = format.is_denormal(v.x()) || format.is_denormal(v.y());
    rounded(sum(v, rounded(if vanishes { product * 0.0 } else { product }), rounded(v.z())))
}

fn legacy_product(a: f64, b: f64) -> f64 {
    if a == 0.0 || b == 0.0 { 0.0 } else { a * b }
}

/// The lesser, with -0 below +0, or NaN if either is.
fn minimum(a: f64, b: f64) -> f64 {
    quiet(if a.is_nan() || !b.is_nan() && a.total_cmp(&b).is_le() { a } else { b })
}

fn maximum(a: f64, b: f64) -> f64 {
    -minimum(-a, -b)
}

/// The lesser, ignoring a NaN.
pub(crate) fn min_number(a: f64, b: f64) -> f64 {
    match (a.is_nan(), b.is_nan()) {
        (true, false) => b,
        (false, true) => a,
        _ => minimum(a, b),
    }
}

/// The greater, ignoring a NaN.
pub(crate) fn max_number(a: f64, b: f64) -> f64 {
    -min_number(-a, -b)
}

/// In IEEE mode a signalling NaN is not ignored.
fn min(v: &Inputs<'_>, a: f64, b: f64) -> f64 {
    let signals = v.mode.has(Mode::IEEE) && (is_signalling(a) || is_signalling(b));
    if signals { minimum(a, b) } else { min_number(a, b) }
}

fn max(v: &Inputs<'_>, a: f64, b: f64) -> f64 {
    -min(v, -a, -b)
}

/// The face of a cube map, the two coordinates on it, and twice the major axis.
fn cube(v: &Inputs<'_>) -> [f64; 4] {
    let (x, y, z) = (v.x(), v.y(), v.z());
    let side = |major: f64| if major < 0.0 { (1.0, -1.0) } else { (0.0, 1.0) };
    if z.abs() >= x.abs() && z.abs() >= y.abs() {
        [4.0 + side(z).0, side(z).1 * x, -y, 2.0 * z]
    } else if y.abs() >= x.abs() {
        [2.0 + side(y).0, x, side(y).1 * z, 2.0 * y]
    } else {
        [side(x).0, -side(x).1 * z, -y, 2.0 * x]
    }
}

/// What the transcendental unit makes of `function`: in `f32` it knows no denormals, and in `f64` it gives
/// only a first guess, as precise as an `f32`.
fn estimate(v: &Inputs<'_>, function: fn(f64) -> f64) -> f64 {
    match v.format() {
        Format::F32 => {
            let flushing = v.mode.flushing();
            Format::F32.decode(flushing.write(Format::F32, function(v.real(0, flushing))))
        }
        Format::F64 => match function(v.x()) {
            exact if exact.is_normal() => ldexp(Format::F32.nearest(frexp(exact).0), frexp(exact).1.into()),
            exact => exact,
        },
        _ => function(v.x()),
    }
}

fn reciprocal_root(value: f64) -> f64 {
    value.sqrt().recip()
}

fn finite(v: &Inputs<'_>, value: f64) -> f64 {
    let largest = if v.format() == Format::F64 { f64::MAX } else { f32::MAX.into() };
    value.clamp(-largest, largest)
}

fn zero_for_infinity(value: f64) -> f64 {
    if value.is_infinite() { 0f64.copysign(value) } else { value }
}

fn sine_of_turns(turns: f64) -> f64 {
    if turns % 0.5 == 0.0 { 0.0 } else { (turns % 1.0 * TAU).sin() }
}

/// Adds random bits below the last place of an 8-bit result, then cuts them off.
fn stochastic(v: &Inputs<'_>) -> f64 {
    let Some(format) = v.op.result.format().filter(|_| v.x().is_finite() && v.x() != 0.0) else {
        return v.x();
    };
    let dropped = Format::F32.fraction_bits() - format.fraction_bits();
    let last_place =
        power_of_two((frexp(v.x()).1 - 1).max(1 - format.bias()) - format.fraction_bits() as i32);
    let noise = (v.bits[1] >> (32 - dropped) & low_mask(dropped)) as f64 * power_of_two(-(dropped as i32));
    ((v.x().abs() / last_place + noise).floor() * last_place).copysign(v.x())
}
