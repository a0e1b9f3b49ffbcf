//! Floating-point formats, rounding and the MODE register.
//!
//! Every format is widened to `f64`, which holds it exactly, NaN payloads included. Sums that `f64`
//! cannot hold are rounded to odd, so that the one rounding to a narrower format is correct.

use crate::value::low_mask;

const QUIET: u64 = 1 << 51;

/// How a format spends its highest exponent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Specials {
    /// On infinities and NaNs.
    Ieee,
    /// On numbers, except for all ones, which is NaN.
    TopIsNan,
    /// On numbers; the pattern of negative zero is NaN.
    NegativeZeroIsNan,
    /// On numbers alone.
    None,
}

/// A binary floating-point format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Format {
    exponent_bits: u8,
    fraction_bits: u8,
    specials: Specials,
}

/// A rounding direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rounding {
    NearestEven,
    Up,
    Down,
    TowardZero,
}

impl Format {
    pub const F16: Self = Self::new(5, 10, Specials::Ieee);
    pub const BF16: Self = Self::new(8, 7, Specials::Ieee);
    pub const F32: Self = Self::new(8, 23, Specials::Ieee);
    pub const F64: Self = Self::new(11, 52, Specials::Ieee);
    pub const FP8: Self = Self::new(4, 3, Specials::TopIsNan);
    pub const BF8: Self = Self::new(5, 2, Specials::Ieee);
    pub const FP8_FNUZ: Self = Self::new(4, 3, Specials::NegativeZeroIsNan);
    pub const BF8_FNUZ: Self = Self::new(5, 2, Specials::NegativeZeroIsNan);
    pub const FP6: Self = Self::new(2, 3, Specials::None);
    pub const BF6: Self = Self::new(3, 2, Specials::None);
    pub const FP4: Self = Self::new(2, 1, Specials::None);

    const fn new(exponent_bits: u8, fraction_bits: u8, specials: Specials) -> Self {
        Self { exponent_bits, fraction_bits, specials }
    }

    pub fn width(self) -> u32 {
        u32::from(1 + self.exponent_bits + self.fraction_bits)
    }

    pub fn fraction_bits(self) -> u32 {
        self.fraction_bits.into()
    }

    pub fn sign_bit(self) -> u64 {
        1 << (self.width() - 1)
    }

    pub fn bias(self) -> i32 {
        (1 << (self.exponent_bits - 1)) - i32::from(self.specials != Specials::NegativeZeroIsNan)
    }

    fn exponent_mask(self) -> u64 {
        low_mask(self.exponent_bits.into()) << self.fraction_bits
    }

    /// The encoding of the largest finite number.
    fn largest(self) -> u64 {
        match self.specials {
            Specials::Ieee => self.exponent_mask() - 1,
            Specials::TopIsNan => self.sign_bit() - 2,
            Specials::NegativeZeroIsNan | Specials::None => self.sign_bit() - 1,
        }
    }

    pub fn is_denormal(self, value: f64) -> bool {
        value != 0.0 && value.abs() < power_of_two(1 - self.bias())
    }

    /// The exponent field that `value` has in this format.
    pub fn biased_exponent(self, value: f64) -> i32 {
        ((self.encode(value) & self.exponent_mask()) >> self.fraction_bits) as i32
    }

    /// Turns a denormal into a zero of the same sign.
    pub fn flush(self, bits: u64) -> u64 {
        if bits & self.exponent_mask() == 0 { bits & self.sign_bit() } else { bits }
    }

    #[inline]
    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Self::F64 => f64::from_bits(bits),
            Self::F32 if !f32::from_bits(bits as u32).is_nan() => f32::from_bits(bits as u32).into(),
            _ => self.decode_fields(bits),
        }
    }

    fn decode_fields(self, bits: u64) -> f64 {
        let sign = u64::from(bits & self.sign_bit() != 0) << 63;
        let magnitude = bits & (self.sign_bit() - 1);
        let fraction = bits & low_mask(self.fraction_bits());
        let unsigned = match self.specials {
            Specials::Ieee if magnitude > self.largest() => {
                f64::INFINITY.to_bits() | fraction << (52 - self.fraction_bits)
            }
            Specials::TopIsNan if magnitude > self.largest() => f64::NAN.to_bits(),
            Specials::NegativeZeroIsNan if sign != 0 && magnitude == 0 => f64::NAN.to_bits(),
            _ => {
                let exponent = (magnitude >> self.fraction_bits) as i32;
                let significand = fraction | u64::from(exponent != 0) << self.fraction_bits;
                let unit = power_of_two(exponent.max(1) - self.bias() - i32::from(self.fraction_bits));
                (significand as f64 * unit).to_bits()
            }
        };
        f64::from_bits(sign | unsigned)
    }

    /// Rounds to nearest.
    pub fn encode(self, value: f64) -> u64 {
        self.round(value, Rounding::NearestEven, false)
    }

    /// Rounds in the given direction. With `saturate`, no finite number overflows.
    #[inline]
    pub fn round(self, value: f64, rounding: Rounding, saturate: bool) -> u64 {
        match self {
            Self::F64 => value.to_bits(),
            Self::F32 if rounding == Rounding::NearestEven && !value.is_nan() => {
                (value as f32).to_bits().into()
            }
            _ => self.round_fields(value, rounding, saturate),
        }
    }

    fn round_fields(self, value: f64, rounding: Rounding, saturate: bool) -> u64 {
        let sign = if value.is_sign_negative() { self.sign_bit() } else { 0 };
        let beyond = match self.specials {
            Specials::Ieee | Specials::TopIsNan => sign | (self.largest() + 1),
            Specials::NegativeZeroIsNan => self.sign_bit(),
            Specials::None => sign | self.largest(),
        };
        if value.is_nan() && self.specials == Specials::Ieee {
            let payload = (value.to_bits() & low_mask(52)) >> (52 - self.fraction_bits);
            return beyond | payload.max(1);
        }
        if !value.is_finite() {
            return beyond;
        }
        let exponent = (Self::F64.biased_exponent(value) - 1023).max(1 - self.bias());
        let units = value.abs() * power_of_two(i32::from(self.fraction_bits) - exponent);
        let away = rounding == if sign == 0 { Rounding::Up } else { Rounding::Down };
        let units = match rounding {
            Rounding::NearestEven => units.round_ties_even(),
            _ if away => units.ceil(),
            _ => units.floor(),
        };
        // The leading one adds itself to the exponent field, as does a carry out of the fraction.
        let magnitude = (((exponent + self.bias() - 1) as u64) << self.fraction_bits) + units as u64;
        if magnitude > self.largest() {
            let overflows = !saturate && (away || rounding == Rounding::NearestEven);
            if overflows { beyond } else { sign | self.largest() }
        } else if magnitude == 0 && self.specials == Specials::NegativeZeroIsNan {
            0
        } else {
            sign | magnitude
        }
    }

    /// `a + b`, ready for rounding to this format.
    pub fn add(self, a: f64, b: f64) -> f64 {
        let sum = a + b;
        if self == Self::F64 || !sum.is_finite() {
            return sum;
        }
        let from_b = sum - a;
        let error = (a - (sum - from_b)) + (b - from_b);
        if error == 0.0 || sum.to_bits() & 1 == 1 {
            sum
        } else if error > 0.0 {
            sum.next_up()
        } else {
            sum.next_down()
        }
    }

    /// `a * b + c` with no rounding in between, ready for rounding to this format.
    pub fn fma(self, a: f64, b: f64, c: f64) -> f64 {
        if self == Self::F64 { a.mul_add(b, c) } else { self.add(a * b, c) }
    }

    /// The nearest number of this format.
    pub fn nearest(self, value: f64) -> f64 {
        self.decode(self.encode(value))
    }
}

/// `2^exponent`, for an exponent of a normal `f64`.
pub(crate) fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// Splits a finite, non-zero number into a mantissa of magnitude in [0.5, 1) and an exponent.
pub(crate) fn frexp(value: f64) -> (f64, i32) {
    let boost = if value.is_normal() { 0 } else { 64 };
    let normal = value * power_of_two(boost);
    let mantissa = f64::from_bits(normal.to_bits() & !Format::F64.exponent_mask() | 1022 << 52);
    (mantissa, Format::F64.biased_exponent(normal) - 1022 - boost)
}

/// `value * 2^exponent`, rounded once.
pub(crate) fn ldexp(value: f64, exponent: i64) -> f64 {
    if value == 0.0 || !value.is_finite() {
        return quiet(value);
    }
    let (mantissa, own) = frexp(value);
    let total = (exponent + i64::from(own)).clamp(-1200, 1200) as i32;
    mantissa * power_of_two(total / 2) * power_of_two(total - total / 2)
}

pub(crate) fn is_signalling(value: f64) -> bool {
    value.is_nan() && value.to_bits() & QUIET == 0
}

pub(crate) fn quiet(value: f64) -> f64 {
    if value.is_nan() { f64::from_bits(value.to_bits() | QUIET) } else { value }
}

/// The floating-point bits of the MODE register.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mode(pub u32);

impl Mode {
    pub const DX10_CLAMP: u32 = 1 << 8;
    pub const IEEE: u32 = 1 << 9;
    pub const FP16_OVERFLOW: u32 = 1 << 23;
    /// The mode of operations that ignore the register: round to nearest and keep denormals.
    pub const EXACT: Self = Self(0xf0);

    #[inline]
    pub fn has(self, bit: u32) -> bool {
        self.0 & bit != 0
    }

    /// `f16` and `f64` share the upper half of each four-bit field.
    #[inline]
    fn setting(self, field: u32, format: Format) -> u32 {
        self.0 >> (field + if format == Format::F32 { 0 } else { 2 }) & 3
    }

    #[inline]
    pub fn rounding(self, format: Format) -> Rounding {
        [Rounding::NearestEven, Rounding::Up, Rounding::Down, Rounding::TowardZero]
            [self.setting(0, format) as usize]
    }

    /// The same mode with every denormal flushed.
    pub fn flushing(self) -> Self {
        Self(self.0 & !0xf0)
    }

    #[inline]
    pub fn keeps_denormal_results(self, format: Format) -> bool {
        self.setting(4, format) & 2 != 0
    }

    /// The number that an operand stands for.
    #[inline]
    pub fn read(self, format: Format, bits: u64) -> f64 {
        format.decode(if self.setting(4, format) & 1 == 0 { format.flush(bits) } else { bits })
    }

    /// The bits of a result.
    #[inline]
    pub fn write(self, format: Format, value: f64) -> u64 {
        let saturate = self.has(Self::FP16_OVERFLOW) && format.width() <= 16;
        let bits = format.round(value, self.rounding(format), saturate);
        if self.keeps_denormal_results(format) { bits } else { format.flush(bits) }
    }
}

#[cfg(test)]
mod tests {
    use half::{bf16, f16};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn every_narrow_number_survives_a_round_trip() {
        let formats =
            [Format::F16, Format::BF16, Format::FP8, Format::BF8, Format::FP8_FNUZ, Format::BF8_FNUZ];
        for format in formats.into_iter().chain([Format::FP6, Format::BF6, Format::FP4]) {
            for bits in 0..1 << format.width() {
                assert_eq!(format.encode(format.decode(bits)), bits, "{format:?}");
            }
        }
    }

    #[test]
    fn the_small_formats_have_their_published_limits() {
        let limits = [
            (Format::FP8, 448.0),
            (Format::BF8, 57344.0),
            (Format::FP8_FNUZ, 240.0),
            (Format::BF8_FNUZ, 57344.0),
            (Format::FP6, 7.5),
            (Format::BF6, 28.0),
            (Format::FP4, 6.0),
        ];
        for (format, limit) in limits {
            assert_eq!(format.decode(format.round(1e9, Rounding::NearestEven, true)), limit);
        }
    }

    #[test]
    fn directed_rounding_sees_a_tiny_addend() {
        let sum = Format::F32.add(1.0, 1e-30);
        assert_eq!(Format::F32.round(sum, Rounding::Up, false), 0x3f80_0001);
        assert_eq!(Format::F32.round(sum, Rounding::Down, false), 0x3f80_0000);
        assert_eq!(Format::F32.round(-sum, Rounding::Down, false), 0xbf80_0001);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 4000, ..Default::default() })]

        #[test]
        fn rounding_agrees_with_the_host(a: f32, b: f32, c: f32, small in -70000f32..70000.0) {
            let fused = Format::F32.fma(a.into(), b.into(), c.into());
            prop_assert_eq!(Format::F32.encode(fused), a.mul_add(b, c).to_bits().into());
            let by_fields = Format::F32.round_fields(fused, Rounding::NearestEven, false);
            prop_assert_eq!(by_fields, Format::F32.encode(fused));
            for x in [a, small, small * 1e-9] {
                prop_assert_eq!(Format::F16.encode(x.into()), f16::from_f32(x).to_bits().into());
                prop_assert_eq!(Format::BF16.encode(x.into()), bf16::from_f32(x).to_bits().into());
            }
        }
    }
}
