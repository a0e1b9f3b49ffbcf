//! Reads an operation's name, which says what it does and to which types: `V_MAD_U64_U32`.

use smallvec::SmallVec;
use wavelift_isa::{Features, Opcode, Target};

use crate::float::Format;
use crate::value::{low_mask, sign_extend};

/// How bits are read as a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Number {
    Int { width: u32, signed: bool },
    Float(Format),
}

impl Number {
    pub const fn unsigned(width: u32) -> Self {
        Self::Int { width, signed: false }
    }

    pub fn parse(word: &str, target: &Target) -> Option<Self> {
        let fnuz = target.has(Features::FP8_FNUZ);
        Some(Self::Float(match word {
            "F16" => Format::F16,
            "BF16" => Format::BF16,
            "F32" => Format::F32,
            "F64" => Format::F64,
            "FP8" if fnuz => Format::FP8_FNUZ,
            "BF8" if fnuz => Format::BF8_FNUZ,
            "FP8" => Format::FP8,
            "BF8" => Format::BF8,
            _ => {
                let (prefix, width) = word.split_at(word.find(|c: char| c.is_ascii_digit())?);
                let width = width.parse().ok().filter(|_| matches!(prefix, "B" | "I" | "U" | "IU"))?;
                return Some(Self::Int { width, signed: prefix == "I" });
            }
        }))
    }

    #[inline]
    pub fn width(self) -> u32 {
        match self {
            Self::Int { width, .. } => width,
            Self::Float(format) => format.width(),
        }
    }

    #[inline]
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Int { signed: true, .. })
    }

    #[inline]
    pub fn format(self) -> Option<Format> {
        if let Self::Float(format) = self { Some(format) } else { None }
    }

    /// The same, except that an integer is signed if `signed` holds.
    pub fn signed_if(self, signed: bool) -> Self {
        match self {
            Self::Int { width, .. } if signed => Self::Int { width, signed },
            _ => self,
        }
    }

    /// The integer in the low bits.
    #[inline]
    pub fn int(self, bits: u64) -> i128 {
        let width = self.width();
        if self.is_signed() { sign_extend(bits, width).into() } else { (bits & low_mask(width)).into() }
    }

    /// The number in the low bits, denormal or not.
    pub fn real(self, bits: u64) -> f64 {
        self.format()
            .map_or_else(|| self.int(bits) as f64, |format| format.decode(bits & low_mask(format.width())))
    }

    /// The nearest integer that fits.
    #[inline]
    pub fn saturate(self, value: i128) -> i128 {
        let top = 1 << (self.width() - u32::from(self.is_signed()));
        value.clamp(if self.is_signed() { -top } else { 0 }, top - 1)
    }
}

/// A name, taken apart.
pub(crate) struct Name {
    /// The words between the unit and the types: `MAD`.
    pub stem: String,
    /// The types, the result's first.
    pub types: SmallVec<[Number; 3]>,
}

impl Name {
    pub fn of(opcode: Opcode, target: &Target) -> Self {
        let mut words = Vec::new();
        let mut types = SmallVec::new();
        for word in opcode.name().split('_').skip(1) {
            match Number::parse(word, target) {
                Some(number) => types.push(number),
                None => words.push(word),
            }
        }
        Self { stem: words.join("_"), types }
    }

    pub fn result(&self) -> Number {
        self.types.first().copied().unwrap_or(Number::unsigned(32))
    }

    /// The type that the name gives to a source. The third is an addend, and so like the result.
    pub fn source(&self, index: usize) -> Number {
        let named = [self.types.get(1), self.types.last()];
        named.get(index).copied().flatten().copied().unwrap_or(self.result())
    }
}
