//! Integers of any width up to 64. One that does not fill its registers may have anything above its bits.

use wavelift_mir::{Op, Operand, Ty};

use super::{Builder, low_bits};
use crate::Target;

impl<T: Target> Builder<'_, T> {
    /// `value`, whose low `bits` bits count, with zeros or its sign in the rest of its one or two dwords.
    pub fn normalize(&mut self, value: Operand, bits: u32, signed: bool) -> Operand {
        match bits {
            32 | 64 => value,
            33.. => {
                let [low, high] = self.halves(value);
                let high = self.normalize(high, bits - 32, signed);
                self.pair(low, high)
            }
            _ if signed => self.op(Op::ExtractS, Ty::I32, [value, (bits << 16).into()]),
            _ => self.op(Op::And, Ty::I32, [value, Operand::imm(low_bits(bits))]),
        }
    }

    /// An `I32` as an `I64`.
    pub fn widen(&mut self, value: Operand, signed: bool) -> Operand {
        let high = if signed { self.op(Op::AShr, Ty::I32, [value, 31.into()]) } else { Operand::imm(0) };
        self.pair(value, high)
    }

    /// An integer of `from` bits as one of `to` bits. Neither is a `Bool`.
    pub fn resize(&mut self, value: Operand, from: u32, to: u32, signed: bool) -> Operand {
        let value = if from < to { self.normalize(value, from, signed) } else { value };
        match (from > 32, to > 32) {
            (false, true) => self.widen(value, signed),
            (true, false) => self.dword(value, 0),
            _ => value,
        }
    }

    /// The opposite of a `Bool`.
    pub fn not(&mut self, condition: Operand) -> Operand {
        self.op(Op::Xor, Ty::Bool, [condition, self.boolean(true)])
    }

    /// A `Bool` as the `I32` 1, or -1 if `signed`.
    pub fn bool_to_int(&mut self, condition: Operand, signed: bool) -> Operand {
        self.op(Op::Select, Ty::I32, [condition, if signed { u32::MAX } else { 1 }.into(), 0.into()])
    }

    /// The lowest bit of an `I32` as a `Bool`.
    pub fn int_to_bool(&mut self, value: Operand) -> Operand {
        let bit = self.normalize(value, 1, false);
        self.op(Op::INe, Ty::I32, [bit, 0.into()])
    }

    /// The low dword of `dwords` after a shift right by `offset` bits. Only `bits` of them count.
    #[inline]
    pub fn extract_bits(&mut self, dwords: &[Operand], offset: u32, bits: u32) -> Operand {
        let (index, shift) = (offset as usize / 32, offset % 32);
        if shift == 0 && bits <= 32 && dwords[index].as_reg().is_some() {
            dwords[index]
        } else if shift + bits <= 32 {
            self.op(Op::LShr, Ty::I32, [dwords[index], shift.into()])
        } else {
            self.op(Op::FunnelRight, Ty::I32, [dwords[index + 1], dwords[index], shift.into()])
        }
    }

    /// Puts the low `bits` bits of `value` after the first `offset` bits of `dwords`, where those end.
    #[inline]
    pub fn append_bits(&mut self, dwords: &mut Vec<Operand>, offset: u32, value: Operand, bits: u32) {
        match (dwords.last(), offset % 32) {
            (Some(&last), shift @ 1..) => self.fill_dword(dwords, (last, shift), value, bits),
            _ => dwords.push(value),
        }
    }

    #[inline(never)]
    fn fill_dword(
        &mut self,
        dwords: &mut Vec<Operand>,
        (last, shift): (Operand, u32),
        value: Operand,
        bits: u32,
    ) {
        if shift + bits <= 32 && self.args_of(value, Op::LShr, Ty::I32) == Some([last, shift.into()]) {
            // They were taken from there.
            return;
        }
        let merged = if shift == 16 {
            self.op(Op::Pack, Ty::I32, [last, value])
        } else {
            let low = self.normalize(last, shift, false);
            let high = self.op(Op::Shl, Ty::I32, [value, shift.into()]);
            self.op(Op::Or, Ty::I32, [low, high])
        };
        dwords.pop();
        dwords.push(merged);
        if shift + bits > 32 {
            dwords.push(self.op(Op::LShr, Ty::I32, [value, (32 - shift).into()]));
        }
    }
}
