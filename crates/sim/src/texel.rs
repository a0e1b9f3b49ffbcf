//! The formats of texels and of buffer elements: their numbers on each generation, and their conversions.

use wavelift_isa::{Features, Generation, Target};

use crate::error::{Checked, FaultKind};
use crate::float::Format;
use crate::value::{Value, low_mask, sign_extend};

/// How the bits of a channel are read, with its number before gfx10.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Numeric {
    Unorm = 0,
    Snorm = 1,
    Uscaled = 2,
    Sscaled = 3,
    Uint = 4,
    Sint = 5,
    Float = 7,
}

/// A format whose channels are all alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Texel {
    pub channels: u32,
    pub bits: u32,
    pub numeric: Numeric,
}

/// Channels and their bits; the data format before gfx10; the first format on gfx10, and the first after it.
const LAYOUTS: [(u32, u32, u32, [u32; 2]); 10] = [
    (1, 8, 1, [1, 1]),
    (1, 16, 2, [7, 7]),
    (2, 8, 3, [14, 14]),
    (1, 32, 4, [20, 20]),
    (2, 16, 5, [23, 23]),
    (4, 8, 10, [56, 42]),
    (2, 32, 11, [62, 48]),
    (4, 16, 12, [65, 51]),
    (3, 32, 13, [72, 58]),
    (4, 32, 14, [75, 61]),
];

/// The selects that leave the channels in their order.
pub(crate) const IDENTITY: u32 = 0o7654;

/// Every format that is modelled, with its number. Before gfx10 that is the data format, and above its four
/// bits the numeric one.
fn formats(target: &Target) -> impl Iterator<Item = (Texel, u32)> {
    use Numeric::*;
    const NUMERICS: &[Numeric] = &[Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Float];
    let generation = target.generation();
    LAYOUTS.into_iter().flat_map(move |(channels, bits, data, firsts)| {
        let numerics = match bits {
            8 => &NUMERICS[..6],
            16 => NUMERICS,
            _ => &NUMERICS[4..],
        };
        (0..).zip(numerics).map(move |(nth, &numeric)| {
            let number = match generation {
                Generation::Gfx10 => firsts[0] + nth,
                Generation::Gfx11 | Generation::Gfx12 => firsts[1] + nth,
                _ => data | (numeric as u32) << 4,
            };
            (Texel { channels, bits, numeric }, number)
        })
    })
}

/// `convert` of the low 32 bits of `value`, if they are all defined.
pub(crate) fn converted(value: Value, convert: impl FnOnce(u64) -> u64) -> Value {
    value.field(0, 32).defined().map_or(Value::UNDEFINED, |bits| Value::known(convert(bits)))
}

impl Texel {
    pub fn from_number(number: u32, target: &Target) -> Checked<Self> {
        if number == 0 || number & 15 == 0 && target.has(Features::BEFORE_GFX10) {
            return Err(FaultKind::BadAddress.because("the format is the invalid one"));
        }
        let found = formats(target).find(|format| format.1 == number).map(|format| format.0);
        found.ok_or_else(|| FaultKind::Unsupported.because(format!("format {number} is not modelled")))
    }

    pub fn number(self, target: &Target) -> u32 {
        formats(target).find(|format| format.0 == self).map_or(0, |format| format.1)
    }

    pub fn bytes(self) -> u32 {
        self.channels * self.bits / 8
    }

    /// Whether registers hold its channels as integers.
    pub fn is_integer(self) -> bool {
        matches!(self.numeric, Numeric::Uint | Numeric::Sint)
    }

    /// The integers that a channel can hold, and the one that stands for 1.0.
    fn range(self) -> (f64, f64, f64) {
        let signed = matches!(self.numeric, Numeric::Snorm | Numeric::Sscaled | Numeric::Sint);
        let top = low_mask(self.bits - u32::from(signed)) as f64;
        match self.numeric {
            Numeric::Unorm => (0.0, top, top),
            Numeric::Snorm => (-top, top, top),
            _ => (if signed { -top - 1.0 } else { 0.0 }, top, 1.0),
        }
    }

    /// A channel in memory as 32 bits in a register.
    fn widen(self, bits: u64) -> u64 {
        let (least, _, one) = self.range();
        let integer = if least < 0.0 { sign_extend(bits, self.bits) } else { bits as i64 };
        match self.numeric {
            Numeric::Float if self.bits == 16 => Format::F32.encode(Format::F16.decode(bits)),
            Numeric::Float | Numeric::Uint | Numeric::Sint => integer as u64 & low_mask(32),
            _ => Format::F32.encode((integer as f64).max(least) / one),
        }
    }

    /// The reverse of [`Self::widen`], which clamps.
    pub fn narrow(self, channel: Value) -> Value {
        let (least, most, one) = self.range();
        converted(channel, |bits| {
            let number = match self.numeric {
                _ if self.bits == 32 => return bits,
                Numeric::Float => return Format::F16.encode(Format::F32.decode(bits)),
                Numeric::Uint => bits as f64,
                Numeric::Sint => sign_extend(bits, 32) as f64,
                _ => (Format::F32.decode(bits) * one).round_ties_even(),
            };
            number.clamp(least, most) as i64 as u64 & low_mask(self.bits)
        })
    }

    /// The four channels that `selects` picks, where `read` gives the bytes at an offset in the texel.
    pub fn read(self, selects: u32, read: impl Fn(u32, u32) -> Value) -> [Value; 4] {
        let one = Value::known(if self.is_integer() { 1 } else { 1f32.to_bits().into() });
        let length = self.bits / 8;
        [0, 3, 6, 9].map(|at| match selects >> at & 7 {
            select @ 4.. if select - 4 < self.channels => {
                converted(read((select - 4) * length, length).field(0, self.bits), |bits| self.widen(bits))
            }
            1 | 7 => one,
            _ => Value::ZERO,
        })
    }

    /// Checks that a store of the channels in `mask` fills the texel, in order.
    pub fn check_store(self, mask: u8, selects: u32) -> Checked {
        let is_whole = u64::from(mask) & low_mask(self.channels) == low_mask(self.channels);
        if is_whole && u64::from(selects ^ IDENTITY) & low_mask(3 * self.channels) == 0 {
            return Ok(());
        }
        Err(FaultKind::Unsupported.because("a store that leaves out or reorders channels is not modelled"))
    }
}
