//! Rules for floating-point arithmetic. As in LLVM, an operation need not quieten a NaN or flush a denormal.

use wavelift_ir::{Flags, Op, Value};

use super::Walk;
use crate::fold::{is_exactly, reciprocal};

impl Walk<'_> {
    pub(super) fn float_binary(&mut self, inst: Value) -> Option<Value> {
        let (op, ty, [a, b]) = (self.function.op(inst), self.function.ty(inst), self.operands(inst));
        // Every rule needs a constant.
        (self.function.is_constant(a) | self.function.is_constant(b)).then_some(())?;
        let flags = self.function.flags(inst);
        let is = |value, number| self.splat(value).is_some_and(|bits| is_exactly(ty, bits, number));
        let is_zero = |value, zero: f32| is(value, zero) || flags.contains(Flags::NSZ) && is(value, -zero);
        let negated = match op {
            Op::FAdd if is_zero(b, -0.0) => return Some(a),
            Op::FSub if is_zero(b, 0.0) => return Some(a),
            Op::FMul | Op::FDiv if is(b, 1.0) => return Some(a),
            Op::FSub if is_zero(a, -0.0) => b,
            Op::FMul if is(b, -1.0) => a,
            Op::FDiv => {
                let (bits, is_exact) = reciprocal(ty, self.splat(b)?)?;
                let factor =
                    (is_exact || flags.contains(Flags::ARCP)).then(|| self.function.const_float(ty, bits))?;
                return Some(self.make(Op::FMul, ty, flags & Flags::FAST, &[a, factor]));
            }
            _ => return None,
        };
        Some(self.make(Op::FNeg, ty, flags & Flags::FAST, &[negated]))
    }
}
