//! The helpers of exact division and of range reduction.
//!
//! A division scales its operands so that no step of the refinement meets a denormal, undoes that in its
//! last multiply-add, and then sets the special cases right.

use super::{Inputs, Operation, float};
use crate::float::{Format, Mode, ldexp, power_of_two, quiet};

/// The first 1201 bits of the fraction of 2/π.
#[rustfmt::skip]
const TWO_OVER_PI: [u64; 19] = [
    0xa2f9_836e_4e44_1529, 0xfc27_57d1_f534_ddc0, 0xdb62_9599_3c43_9041, 0xfe51_63ab_debb_c561,
    0xb724_6e3a_424d_d2e0, 0x0649_2eea_09d1_921c, 0xfe1d_eb1c_b129_a73e, 0xe882_35f5_2ebb_4484,
    0xe99c_7026_b45f_7e41, 0x3991_d639_8353_39f4, 0x9c84_5f8b_bdf9_283b, 0x1ff8_97ff_de05_980f,
    0xef2f_118b_5a0a_6d1f, 0x6d36_7ecf_27cb_09b7, 0x4f46_3f66_9e5f_ea2d, 0x7527_bac7_ebe5_f17b,
    0x3d07_39f7_8a52_92ea, 0x6bfb_5fb1_1f8d_5d08, 0x5603_3046_fc7b_0000,
];

pub(super) fn find(stem: &str) -> Option<Operation> {
    Some(match stem {
        "DIV_SCALE" => float(scaled).flagging(|v, _| {
            let (denominator, numerator) = scaling(v);
            denominator != numerator
        }),
        "DIV_FMAS" => float(unscaled),
        "DIV_FIXUP" | "DIV_FIXUP_LEGACY" => float(fixed_up),
        "TRIG_PREOP" => float(segment_of_two_over_pi),
        _ => return None,
    })
}

/// The power of two by which operands are scaled.
fn step(format: Format) -> i64 {
    if format == Format::F64 { 128 } else { 64 }
}

/// The powers of two for the denominator and for the numerator.
fn scaling(v: &Inputs<'_>) -> (i64, i64) {
    let (format, denominator, numerator) = (v.format(), v.y(), v.z());
    let (step, smallest_normal) = (step(format), power_of_two(1 - format.bias()));
    let gap = format.biased_exponent(numerator) - format.biased_exponent(denominator);
    let huge_denominator = denominator.abs() > smallest_normal.recip();
    let tiny_quotient = (numerator / denominator).abs() < smallest_normal;
    let tiny_numerator = format.biased_exponent(numerator) <= if format == Format::F64 { 53 } else { 23 };
    match () {
        () if gap >= (format.bias() + 1) * 3 / 4 => (step, 0),
        () if format.is_denormal(denominator) => (step, step),
        () if huge_denominator && tiny_quotient => (-step, 0),
        () if huge_denominator => (-step, -step),
        () if tiny_quotient => (0, step),
        () if tiny_numerator => (step, step),
        () => (0, 0),
    }
}

fn scaled(v: &Inputs<'_>) -> f64 {
    if v.y() == 0.0 || v.z() == 0.0 {
        return f64::NAN;
    }
    let (denominator, numerator) = scaling(v);
    ldexp(v.x(), if v.x() == v.y() { denominator } else { numerator })
}

fn unscaled(v: &Inputs<'_>) -> f64 {
    let format = v.format();
    let [a, b, c] = [0, 1, 2].map(|index| v.real(index, Mode::EXACT));
    let sum = format.fma(a, b, c);
    if !v.flag {
        return sum;
    }
    let exponent = if c.abs() >= 2.0 { step(format) } else { -step(format) };
    let result = ldexp(sum, exponent);
    // An `f64` that becomes denormal is rounded a second time. What the first rounding lost breaks a tie.
    let (dropped, lost) = (sum - ldexp(result, -exponent), a.mul_add(b, c - sum));
    let tie = exponent < 0 && dropped.abs() == ldexp(1.0, -1075 - exponent);
    if !tie || lost == 0.0 || (lost < 0.0) != (dropped < 0.0) {
        result
    } else if lost > 0.0 {
        result.next_up()
    } else {
        result.next_down()
    }
}

fn fixed_up(v: &Inputs<'_>) -> f64 {
    let (format, quotient, denominator, numerator) = (v.format(), v.x(), v.y(), v.z());
    if numerator.is_nan() || denominator.is_nan() {
        return quiet(if numerator.is_nan() { numerator } else { denominator });
    }
    let special = |value: f64| value == 0.0 || value.is_infinite();
    let gap = format.biased_exponent(numerator) - format.biased_exponent(denominator);
    let magnitude = match () {
        () if special(numerator) && numerator.abs() == denominator.abs() => return -f64::NAN,
        () if special(numerator) || special(denominator) => numerator / denominator,
        () if gap < -format.bias() - format.fraction_bits() as i32 - 1 => 0.0,
        // The refinement of a quotient that overflows ends in a NaN.
        () if quotient.is_nan() => f64::INFINITY,
        () => quotient,
    };
    magnitude.copysign(numerator.signum() * denominator.signum())
}

/// 53 bits of 2/π, chosen so that their product with a large argument keeps its fraction.
fn segment_of_two_over_pi(v: &Inputs<'_>) -> f64 {
    let exponent = i64::from(Format::F64.biased_exponent(v.x()));
    let skipped = (v.bits[1] & 31) as i64 * 53 + (exponent - 1077).max(0);
    let word = |index: i64| u128::from(TWO_OVER_PI.get(index as usize).copied().unwrap_or(0));
    let segment = (word(skipped / 64) << 64 | word(skipped / 64 + 1)) << (skipped % 64) >> (128 - 53);
    ldexp(segment as f64, -53 - skipped + if exponent >= 1968 { 128 } else { 0 })
}
