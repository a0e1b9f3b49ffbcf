//! Arithmetic on vectors of halves, two lanes at a time.

use smallvec::SmallVec;
use wavelift_ir::{TypeKind, Value};
use wavelift_mir::{Op, Operand, Ty};

use super::Translation;
use crate::Target;
use crate::rule::Head;

/// The sign bits of both halves.
pub const BOTH_SIGNS: u32 = 0x8000_8000;

impl<T: Target> Translation<'_, T> {
    /// Does `op` on whole dwords if the target can, and says whether it did.
    pub(super) fn packed(&mut self, inst: Value, op: Op) -> bool {
        let (ty, flags) = (self.function.ty(inst), self.function.flags(inst));
        let packed = match op {
            Op::FSub | Op::FNeg | Op::FAbs => Op::FAdd,
            Op::FMulAdd => Op::Fma,
            _ => op,
        };
        if ty.kind() != TypeKind::F16
            || ty.lanes() % 2 != 0
            || self.b.rules.rules(Head::Op(packed, Ty::V2F16)).is_empty()
        {
            return false;
        }
        for at in 0..ty.lanes() / 2 {
            let indexes = 0..self.function.operands(inst).len();
            let mut args: SmallVec<[Operand; 3]> =
                indexes.map(|index| self.part(self.span(inst, index), at)).collect();
            args.iter_mut().filter(|arg| **arg == Operand::Undef).for_each(|arg| *arg = Operand::imm(0));
            if op == Op::FSub {
                args[1] = self.b.op(Op::Xor, Ty::I32, [args[1], BOTH_SIGNS.into()]);
            }
            let part = match op {
                Op::FNeg => self.b.op(Op::Xor, Ty::I32, [args[0], BOTH_SIGNS.into()]),
                Op::FAbs => self.b.op(Op::And, Ty::I32, [args[0], (!BOTH_SIGNS).into()]),
                _ => self.b.verbatim(packed, Ty::V2F16, flags, &args),
            };
            self.push(part);
        }
        true
    }
}
