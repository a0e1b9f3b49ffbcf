//! Rules for integer arithmetic and comparisons.

use wavelift_ir::{Flags, IntCmp, Op, Type, Value};

use super::Walk;
use super::known_bits::is_tracked;
use crate::fold::{mask, sign_extend};

const NO_FLAGS: Flags = Flags::empty();

impl Walk<'_> {
    pub(super) fn int_binary(&mut self, inst: Value) -> Option<Value> {
        let (op, ty, [a, b]) = (self.function.op(inst), self.function.ty(inst), self.operands(inst));
        if ty.element_bits() > 64 {
            return None;
        }
        let unsigned = match op {
            Op::AShr => Some(Op::LShr),
            Op::SDiv if self.is_non_negative(b) => Some(Op::UDiv),
            Op::SRem if self.is_non_negative(b) => Some(Op::URem),
            _ => None,
        };
        if let Some(op) = unsigned.filter(|_| self.is_non_negative(a)) {
            return Some(self.make(op, ty, self.function.flags(inst), &[a, b]));
        }
        if let Some(narrow) = (ty == Type::I64).then(|| self.narrowed(op, a, b)).flatten() {
            return Some(narrow);
        }
        if let Some(constant) = self.splat(b) {
            return self.reduce(inst, a, constant).or_else(|| self.combine_constants(inst, a, constant));
        }
        // The operand of `whole`, an `op`, that is not `part`.
        let other = |op, whole, part| match self.operands_if(op, whole)? {
            [x, y] | [y, x] if x == part => Some(y),
            _ => None,
        };
        match op {
            Op::Sub | Op::Xor if a == b => Some(self.function.const_zero(ty)),
            Op::And | Op::Or if a == b => Some(a),
            Op::And | Op::Or if ty == Type::I1 => self.range_test(op, [a, b]),
            Op::Mul => self.product_with_bit(a, b).or_else(|| self.product_with_bit(b, a)),
            Op::Sub
                if self.function.is_zero(a)
                    && let Some(bit) = self.widened_bit(b) =>
            {
                Some(self.make(Op::SExt, ty, NO_FLAGS, &[bit]))
            }
            Op::Sub => other(Op::Add, a, b),
            Op::Xor => other(Op::Xor, a, b).or_else(|| other(Op::Xor, b, a)),
            Op::Add => match (self.operands_if(Op::Sub, a), self.operands_if(Op::Sub, b)) {
                (Some([x, y]), _) if y == b => Some(x),
                (_, Some([x, y])) if y == a => Some(x),
                (Some([x, y]), _) if self.function.is_zero(x) => {
                    Some(self.make(Op::Sub, ty, NO_FLAGS, &[b, y]))
                }
                (_, Some([x, y])) if self.function.is_zero(x) => {
                    Some(self.make(Op::Sub, ty, NO_FLAGS, &[a, y]))
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// The condition that `value` is the zero or the one of.
    fn widened_bit(&self, value: Value) -> Option<Value> {
        self.operands_if(Op::ZExt, value).map(|[bit]| bit).filter(|&bit| self.function.ty(bit) == Type::I1)
    }

    fn product_with_bit(&mut self, factor: Value, other: Value) -> Option<Value> {
        let (bit, ty) = (self.widened_bit(factor)?, self.function.ty(other));
        let zero = self.function.const_zero(ty);
        Some(self.make(Op::Select, ty, NO_FLAGS, &[bit, other, zero]))
    }

    /// 64-bit arithmetic on widened dwords whose result fits a dword too.
    fn narrowed(&mut self, op: Op, a: Value, b: Value) -> Option<Value> {
        let dword = |value| {
            self.operands_if(Op::ZExt, value).map(|[it]| it).filter(|&it| self.function.ty(it) == Type::I32)
        };
        let (x, bits) = (dword(a)?, [a, b].map(|value| u128::from(self.possible_bits(value))));
        let constant = self.function.as_int(b).filter(|&constant| constant <= u32::MAX.into());
        let most = match (op, constant) {
            (Op::Add, None) => bits[0] + bits[1],
            (Op::Mul, _) => bits[0] * bits[1],
            (Op::Shl, Some(by @ ..32)) => bits[0] << by,
            _ => return None,
        };
        u32::try_from(most).ok()?;
        let y = dword(b).or_else(|| Some(self.function.const_int(Type::I32, constant?)))?;
        let result = self.make(op, Type::I32, NO_FLAGS, &[x, y]);
        Some(self.make(Op::ZExt, Type::I64, NO_FLAGS, &[result]))
    }

    /// `a op c` as something cheaper.
    fn reduce(&mut self, inst: Value, a: Value, c: u64) -> Option<Value> {
        let (op, ty, flags) = (self.function.op(inst), self.function.ty(inst), self.function.flags(inst));
        let (ones, bits) = (mask(ty.element_bits()), self.possible_bits(a));
        // Neither negating the lowest number nor multiplying by it keeps the promise of `nsw`.
        let kept = if c == ones / 2 + 1 { flags - Flags::NSW } else { flags };
        let log2 = u64::from(c.trailing_zeros());
        Some(match op {
            Op::Add | Op::Sub | Op::Or | Op::Xor | Op::Shl | Op::LShr | Op::AShr if c == 0 => a,
            Op::Mul | Op::UDiv | Op::SDiv if c == 1 => a,
            Op::Mul | Op::And if c == 0 => self.function.const_zero(ty),
            Op::SRem if c == 1 => self.function.const_zero(ty),
            Op::And if bits & !c == 0 => a,
            Op::Or if bits & !c == 0 => self.function.const_int(ty, c),
            Op::URem if bits < c => a,
            Op::Sub => self.make_with_constant(Op::Add, kept - Flags::NUW, a, c.wrapping_neg()),
            Op::Mul if c.is_power_of_two() => self.make_with_constant(Op::Shl, kept, a, log2),
            Op::Mul if c == ones => {
                let zero = self.function.const_zero(ty);
                self.make(Op::Sub, ty, NO_FLAGS, &[zero, a])
            }
            Op::UDiv if c.is_power_of_two() => self.make_with_constant(Op::LShr, flags, a, log2),
            Op::URem if c.is_power_of_two() => self.make_with_constant(Op::And, NO_FLAGS, a, c - 1),
            Op::Xor if c == ones => {
                let inverse = match self.function.op(a) {
                    Op::ICmp(predicate) => Op::ICmp(predicate.inverse()),
                    Op::FCmp(predicate) => Op::FCmp(predicate.inverse()),
                    _ => return None,
                };
                self.make(inverse, ty, self.function.flags(a), &self.operands::<2>(a))
            }
            _ => return None,
        })
    }

    /// `(x op first) op second` as one operation.
    fn combine_constants(&mut self, inst: Value, a: Value, second: u64) -> Option<Value> {
        let (op, inner, width) =
            (self.function.op(inst), self.function.op(a), self.function.ty(inst).element_bits());
        let (x, first) = inner.is_int_binary().then(|| self.with_constant(inner, a))??;
        let mut flags = self.function.flags(inst) & self.function.flags(a);
        let is_shift = |by: u64| by < width.into();
        let (op, constant) = match (inner, op) {
            (Op::And, Op::And) => (op, first & second),
            (Op::Or, Op::Or) => (op, first | second),
            (Op::Xor, Op::Xor) => (op, first ^ second),
            (Op::Add, Op::Add) => {
                let sum = first.wrapping_add(second);
                if sign_extend(first, width).checked_add(sign_extend(second, width))
                    != Some(sign_extend(sum, width))
                {
                    flags -= Flags::NSW;
                }
                (op, sum)
            }
            (Op::Shl | Op::LShr | Op::AShr, _) if op == inner && is_shift(first.saturating_add(second)) => {
                (op, first + second)
            }
            (Op::Shl, Op::LShr) if first == second && is_shift(first) => {
                return Some(self.make_with_constant(Op::And, NO_FLAGS, x, mask(width) >> first));
            }
            (Op::Mul, Op::Mul) => {
                return Some(self.make_with_constant(op, NO_FLAGS, x, first.wrapping_mul(second)));
            }
            _ => return None,
        };
        Some(self.make_with_constant(op, flags, x, constant))
    }

    pub(super) fn compare(&mut self, inst: Value) -> Option<Value> {
        let (Op::ICmp(predicate), [a, b]) = (self.function.op(inst), self.operands(inst)) else {
            return None;
        };
        let (ty, operand_ty) = (self.function.ty(inst), self.function.ty(a));
        if a == b {
            let holds =
                matches!(predicate, IntCmp::Eq | IntCmp::Ule | IntCmp::Uge | IntCmp::Sle | IntCmp::Sge);
            return Some(self.function.const_int(ty, holds.into()));
        }
        let c = self.function.as_int(b).filter(|_| is_tracked(operand_ty))?;
        if let Some(holds) = self.decide(predicate, a, b) {
            return Some(self.function.const_bool(holds));
        }
        let narrow = self.operands_if(Op::ZExt, a).map_or(a, |[narrow]| narrow);
        match (predicate, self.function.ty(narrow)) {
            (IntCmp::Eq | IntCmp::Ne, Type::I1) => {
                let is_inverted = (predicate == IntCmp::Eq) == (c == 0);
                Some(self.make_with_constant(Op::Xor, NO_FLAGS, narrow, is_inverted.into()))
            }
            (_, Type::I32) if narrow != a && !predicate.is_signed() && c <= u32::MAX.into() => {
                let c = self.function.const_int(Type::I32, c);
                Some(self.make(Op::ICmp(predicate), ty, NO_FLAGS, &[narrow, c]))
            }
            _ => None,
        }
    }

    /// The result of comparing `a` with the constant `b`, if the bits that `a` can have settle it.
    fn decide(&self, predicate: IntCmp, a: Value, b: Value) -> Option<bool> {
        let (most, c) = (self.possible_bits(a), self.possible_bits(b));
        if predicate.is_signed() && !(self.is_non_negative(a) && self.is_non_negative(b)) {
            return None;
        }
        let is_below = match predicate {
            IntCmp::Eq | IntCmp::Ne => return (c & !most != 0).then_some(predicate == IntCmp::Ne),
            IntCmp::Ule | IntCmp::Sle | IntCmp::Ugt | IntCmp::Sgt => (most <= c).then_some(true)?,
            _ => (most < c || c == 0).then_some(c != 0)?,
        };
        Some(is_below == matches!(predicate, IntCmp::Ult | IntCmp::Slt | IntCmp::Ule | IntCmp::Sle))
    }
}
