//! Puts dwords together into tuples and takes them apart, with no instruction where that is possible.

use wavelift_ir::Flags;
use wavelift_mir::{Bank, Function, Inst, Op, Opcode, Operand, Reg, RegData, Ty};

use super::{Builder, Known};
use crate::Target;

pub(super) fn register(size: u8, divergent: bool) -> RegData {
    RegData { bank: if divergent { Bank::Vector } else { Bank::Scalar }, size, divergent }
}

/// What `reg` was made from, if `inst` is the `Collect` that defines it and one piece covers it.
#[inline(always)]
pub(crate) fn piece_of_tuple(function: &Function, inst: Inst, reg: Reg) -> Option<Operand> {
    if function[inst].opcode != Opcode::Collect {
        return None;
    }
    let mut start = 0;
    for piece in function.uses(inst) {
        let end = start + piece.size();
        if reg.offset < end {
            return (reg.offset + reg.size <= end).then(|| piece.slice(reg.offset - start, reg.size));
        }
        start = end;
    }
    None
}

impl<T: Target> Builder<'_, T> {
    /// A new register of `size` dwords, which the caller goes on to define.
    pub fn new_tuple(&mut self, size: u8, divergent: bool) -> Operand {
        self.new_register(register(size, divergent))
    }

    /// One dword of a tuple or of a 64-bit value.
    #[inline]
    pub fn dword(&self, value: Operand, index: u8) -> Operand {
        match value.slice(index, 1) {
            Operand::Reg(reg) => self.dword_in(reg),
            other => other,
        }
    }

    #[inline(never)]
    fn dword_in(&self, reg: Reg) -> Operand {
        let record = &self.scratch.facts.records[reg.vreg];
        if record.known_from(reg.offset).maybe as u32 == 0 {
            return Operand::imm(0);
        }
        let tuple = record.inst.expand().filter(|_| record.operation.is_none());
        tuple.and_then(|inst| piece_of_tuple(self.function, inst, reg)).unwrap_or(reg.into())
    }

    /// The low and the high dword of a 64-bit value.
    pub fn halves(&self, value: Operand) -> [Operand; 2] {
        [self.dword(value, 0), self.dword(value, 1)]
    }

    /// The 64-bit value with these dwords.
    #[inline(never)]
    pub fn pair(&mut self, low: Operand, high: Operand) -> Operand {
        if let (Some(low), Some(high)) = (low.as_imm(), high.as_imm()) {
            return Operand::imm(low | high << 32);
        }
        let pair = self.tuple_in_line(&[low, high]);
        let (low_known, high_known) = (self.known(low, Ty::I32), self.known(high, Ty::I32));
        let extends_sign = self.args_of(high, Op::AShr, Ty::I32) == Some([low, 31.into()]);
        let signed_bits = if extends_sign { low_known.signed_bits } else { 32 + high_known.signed_bits };
        self.assume(pair, Known { maybe: low_known.maybe | high_known.maybe << 32, signed_bits })
    }

    /// The tuple of these dwords.
    #[inline]
    pub fn tuple(&mut self, dwords: &[Operand]) -> Operand {
        if let [only] = dwords { *only } else { self.longer_tuple(dwords) }
    }

    #[inline(never)]
    fn longer_tuple(&mut self, dwords: &[Operand]) -> Operand {
        self.tuple_in_line(dwords)
    }

    #[inline(always)]
    fn tuple_in_line(&mut self, dwords: &[Operand]) -> Operand {
        let size = dwords.len() as u8;
        if let Operand::Reg(first) = dwords[0] {
            let is_next = |(at, dword): (u8, &Operand)| {
                dword.as_reg() == Some(Reg { offset: first.offset + at, size: 1, ..first })
            };
            if (0..).zip(dwords).all(is_next) {
                return Reg { size, ..first }.into();
            }
        }
        let divergent = dwords.iter().any(|&dword| self.is_divergent(dword));
        self.collect(register(size, divergent), dwords)
    }

    #[inline(always)]
    fn collect(&mut self, like: RegData, dwords: &[Operand]) -> Operand {
        self.share(Opcode::Collect, Flags::empty(), like, dwords)
    }

    /// The same for the data of a store, whose constants go straight to vector registers.
    pub(crate) fn data_tuple(&mut self, dwords: &[Operand]) -> Operand {
        if dwords.len() == 1 || dwords.iter().any(|dword| dword.as_imm().is_none()) {
            return self.tuple(dwords);
        }
        let like = RegData { bank: Bank::Vector, size: dwords.len() as u8, divergent: false };
        self.collect(like, dwords)
    }

    /// The 16 bits at `index` of a dword, in the low half of one whose high half may hold anything.
    pub fn half(&mut self, dword: Operand, index: usize) -> Operand {
        match self.args_of::<2>(dword, Op::Pack, Ty::I32) {
            Some(halves) => halves[index],
            None if index == 0 || dword == Operand::Undef => dword,
            None => self.op(Op::LShr, Ty::I32, [dword, 16.into()]),
        }
    }
}
