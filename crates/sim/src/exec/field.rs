//! The parts of registers that an ALU instruction reads and writes.

use wavelift_isa::{Fill, Operand, Reg};

use crate::value::Value;
use crate::wave::Wave;

/// Narrows `reg` to the one or two dwords that hold a field, and gives the field's offset in them.
fn narrowed(reg: Reg, offset: u32, width: u32) -> (Reg, u32) {
    let first = if reg.is_null() || reg.is_read_only() { 0 } else { offset / 32 };
    let offset = offset - 32 * first;
    (reg.part(first as u8, (offset + width).div_ceil(32) as u8), offset)
}

/// Some bits of an operand, and what the source modifiers do to them.
#[derive(Clone, Copy)]
pub(super) struct Source {
    operand: Operand,
    offset: u32,
    width: u32,
    pub sign_extends: bool,
    /// For a pair of 16-bit values, the offsets from which its two halves are taken.
    pub halves: Option<[u32; 2]>,
    /// The sign bits that `abs` clears, and those that `neg` then flips.
    pub cleared: u64,
    pub flipped: u64,
}

impl Source {
    pub const ABSENT: Self = Self {
        operand: Operand::Off,
        offset: 0,
        width: 64,
        sign_extends: false,
        halves: None,
        cleared: 0,
        flipped: 0,
    };

    pub fn new(operand: Operand, offset: u32, width: u32) -> Self {
        let (operand, offset) = operand.reg().map_or((operand, offset.min(63)), |reg| {
            let (reg, offset) = narrowed(reg, offset, width);
            (reg.into(), offset)
        });
        Self { operand, offset, width, ..Self::ABSENT }
    }

    /// Whether the value differs between lanes.
    pub fn is_vector(&self) -> bool {
        self.operand.reg().is_some_and(|reg| !reg.is_scalar())
    }

    #[inline]
    pub fn read(&self, wave: &Wave, lane: usize) -> Value {
        self.modified(wave.operand(self.operand, lane))
    }

    #[inline]
    pub fn modified(&self, whole: Value) -> Value {
        let mut value = whole.field(self.offset, self.width);
        if self.sign_extends {
            value = value.sign_extended(self.width).field(0, 32);
        }
        if let Some([low, high]) = self.halves {
            value = value.field(low, 16).with_field(16, 16, value.field(high, 16));
        }
        Value { bits: value.bits & !self.cleared ^ self.flipped, undefined: value.undefined & !self.cleared }
    }
}

/// Some bits of a register that take a result, and what becomes of the rest of their dword.
#[derive(Clone, Copy)]
pub(super) struct Destination {
    reg: Reg,
    offset: u32,
    width: u32,
    fill: Fill,
}

impl Destination {
    pub fn new(reg: Reg, offset: u32, width: u32, fill: Fill) -> Self {
        let (reg, offset) = narrowed(reg, offset, width);
        Self { reg, offset, width, fill: if width >= 32 { Fill::Zero } else { fill } }
    }

    #[inline]
    pub fn write(&self, wave: &mut Wave, lane: usize, value: Value) {
        let whole = match self.fill {
            Fill::Zero => Value::ZERO.with_field(self.offset, self.width, value),
            Fill::Sign => value.sign_extended(self.width).rearranged(|bits| bits << self.offset),
            Fill::Preserve => wave.read(self.reg, lane).with_field(self.offset, self.width, value),
        };
        wave.write(self.reg, lane, whole);
    }
}
