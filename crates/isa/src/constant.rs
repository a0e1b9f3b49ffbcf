//! Value types of operands, and which constants each can take inline or as a literal.

use crate::{Features, Target};

/// How an instruction reads or writes an operand. For a matrix operand it is the type of one register or
/// pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// A 16-bit integer.
    B16,
    /// An IEEE half.
    F16,
    /// A bfloat16.
    Bf16,
    /// A 32-bit integer, or any number of untyped dwords.
    B32,
    /// An IEEE single.
    F32,
    /// An unsigned or untyped 64-bit integer: a literal is zero-extended.
    B64,
    /// A signed 64-bit integer: a literal is sign-extended.
    I64,
    /// An IEEE double: a literal is its high half.
    F64,
    /// Two 16-bit integers. A constant is the whole dword, before `op_sel` picks from it.
    V2B16,
    /// Two halves. An inline float fills the low half only.
    V2F16,
    /// Two bfloat16s. An inline float fills the low half only.
    V2Bf16,
    /// Two singles, or two dwords. A constant is the low dword.
    V2F32,
}

/// The source code of the integer 0; 1 to 64 and then -1 to -16 follow it.
const ZERO_CODE: u8 = 128;
/// The source code of 0.5; -0.5, ±1, ±2, ±4 and 1/2π follow it.
const FIRST_FLOAT_CODE: u8 = 240;

const HALVES: [u64; 9] = [0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000, 0xc000, 0x4400, 0xc400, 0x3118];
const BFLOATS: [u64; 9] = [0x3f00, 0xbf00, 0x3f80, 0xbf80, 0x4000, 0xc000, 0x4080, 0xc080, 0x3e22];
#[rustfmt::skip]
const SINGLES: [u64; 9] = [
    0x3f00_0000, 0xbf00_0000, 0x3f80_0000, 0xbf80_0000, 0x4000_0000, 0xc000_0000, 0x4080_0000, 0xc080_0000,
    0x3e22_f983,
];
#[rustfmt::skip]
const DOUBLES: [u64; 9] = [
    0x3fe0 << 48, 0xbfe0 << 48, 0x3ff0 << 48, 0xbff0 << 48, 0x4000 << 48, 0xc000 << 48,
    0x4010 << 48, 0xc010 << 48, 0x3fc4_5f30_6dc9_c882,
];

impl Type {
    /// The number of registers that one value fills.
    pub const fn dwords(self) -> u8 {
        if matches!(self, Self::B64 | Self::I64 | Self::F64 | Self::V2F32) { 2 } else { 1 }
    }

    /// Whether a value fills half a register.
    pub const fn is_16_bit(self) -> bool {
        matches!(self, Self::B16 | Self::F16 | Self::Bf16)
    }

    /// Whether the value is a float or a pair of them.
    pub const fn is_float(self) -> bool {
        !matches!(self, Self::B16 | Self::B32 | Self::B64 | Self::I64 | Self::V2B16)
    }

    /// The width of a constant of this type.
    pub const fn constant_bits(self) -> u32 {
        match self {
            Self::B16 | Self::F16 | Self::Bf16 => 16,
            Self::B64 | Self::I64 | Self::F64 => 64,
            _ => 32,
        }
    }

    /// `bits` cut to the width of a constant.
    pub const fn truncate(self, bits: u64) -> u64 {
        bits & u64::MAX >> (64 - self.constant_bits())
    }

    /// `bits` read as a signed integer of the width of a constant.
    pub const fn sign_extend(self, bits: u64) -> i64 {
        let spare = 64 - self.constant_bits();
        (bits << spare) as i64 >> spare
    }

    fn inline_floats(self, target: &Target) -> &'static [u64] {
        let all = match self {
            Self::F16 | Self::V2F16 => &HALVES,
            Self::Bf16 | Self::V2Bf16 => &BFLOATS,
            Self::B64 | Self::I64 | Self::F64 => &DOUBLES,
            Self::B16 | Self::B32 | Self::F32 | Self::V2B16 | Self::V2F32 => &SINGLES,
        };
        if target.has(Features::GFX8_PLUS) { all } else { &all[..8] }
    }

    /// The source code that stands for `bits`, if there is one.
    #[inline]
    pub(crate) fn inline_code(self, target: &Target, bits: u64) -> Option<u8> {
        let value = self.sign_extend(bits);
        if (-16..=64).contains(&value) {
            return Some(ZERO_CODE + if value < 0 { 64 - value } else { value } as u8);
        }
        // Four powers of two, each before its negation, and then the odd one.
        let (floats, bits) = (self.inline_floats(target), self.truncate(bits));
        let (sign, doubling) = (floats[0] ^ floats[1], floats[2] - floats[0]);
        let power = ((bits & !sign).wrapping_sub(floats[0]) >> doubling.trailing_zeros()).min(4);
        let index = 2 * power as u8 + u8::from(bits & sign != 0);
        (floats.get(usize::from(index)) == Some(&bits)).then_some(FIRST_FLOAT_CODE + index)
    }

    /// Which of the inline floats a source code stands for.
    pub(crate) fn inline_float_index(code: u8) -> Option<usize> {
        code.checked_sub(FIRST_FLOAT_CODE).map(usize::from)
    }

    /// The constant that a source code stands for.
    pub(crate) fn inline_value(self, target: &Target, code: u32) -> Option<u64> {
        let code = u8::try_from(code).ok()?;
        let bits = match code.checked_sub(ZERO_CODE)? {
            value @ 0..=64 => value.into(),
            value @ 65..=80 => 64u64.wrapping_sub(value.into()),
            // Descriptions differ on what a 16-bit integer operation reads of a float.
            _ if self == Self::B16 => return None,
            _ => *self.inline_floats(target).get(Self::inline_float_index(code)?)?,
        };
        Some(self.truncate(bits))
    }

    /// Whether the constant costs nothing: no literal dword and no place on the constant bus.
    #[inline]
    pub fn is_inline_constant(self, target: &Target, bits: u64) -> bool {
        self.inline_code(target, bits).is_some()
    }

    /// Whether a 32-bit literal can stand for the constant. A 64-bit integer must read the same under both
    /// extensions, because descriptions of the hardware differ on which operands count as signed.
    pub const fn fits_literal(self, bits: u64) -> bool {
        match self {
            Self::B64 | Self::I64 => bits <= i32::MAX as u64,
            Self::F64 => bits as u32 == 0,
            _ => true,
        }
    }
}
