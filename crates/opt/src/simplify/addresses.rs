//! Moves the constant part of an address into one outermost addition.
//!
//! Neighbouring accesses then share a base, and the constant fits their offset field. The new base need not
//! point into the object, so it is `inbounds` only if both parts are known to move forwards.

use wavelift_ir::{Constant, Flags, Function, Op, Type, Value};

use super::Walk;
use super::known_bits::is_tracked;
use crate::fold::sign_extend;

/// How many levels of arithmetic are searched for constants.
const DEPTH: u32 = 7;

/// `pointer` as a base and the constant that its last addition adds.
pub(crate) fn base_and_offset(function: &Function, pointer: Value) -> (Value, i64) {
    match (function.op(pointer), function.operands(pointer)) {
        (Op::PtrAdd, &[base, offset]) => {
            function.as_signed(offset).map_or((pointer, 0), |offset| (base, offset))
        }
        _ => (pointer, 0),
    }
}

impl Walk<'_> {
    pub(super) fn address(&mut self, inst: Value) -> Option<Value> {
        let (ty, [pointer, offset]) = (self.function.ty(inst), self.operands(inst));
        let index_ty = self.function.ty(offset);
        if self.function.is_zero(offset) {
            return Some(pointer);
        }
        if !is_tracked(index_ty) {
            return None;
        }
        let (base, first) = base_and_offset(self.function, pointer);
        let mut flags = self.function.flags(inst);
        if base != pointer {
            flags &= self.function.flags(pointer);
        }
        if let Some(second) = self.function.as_signed(offset) {
            if let Some(Constant::Global(global, start)) = self.function.constant(pointer) {
                let sum = sign_extend(start.wrapping_add(second) as u64, index_ty.bits());
                return Some(self.function.intern(ty, Constant::Global(global, sum), &[]));
            }
            return (base != pointer).then(|| self.add_offset(base, first.wrapping_add(second), flags));
        }
        let (base, first) = match self.function.constant(base) {
            Some(Constant::Global(global, start)) if start != 0 => {
                (self.function.intern(ty, Constant::Global(global, 0), &[]), first.wrapping_add(start))
            }
            _ => (base, first),
        };
        let (rest, second) =
            self.split(offset, None, index_ty, DEPTH).or((base != pointer).then_some((offset, 0)))?;
        let second = sign_extend(second, index_ty.bits());
        if first < 0 || second < 0 || !self.is_non_negative(rest) {
            flags = Flags::empty();
        }
        let moved = self.make(Op::PtrAdd, ty, flags & Flags::INBOUNDS, &[base, rest]);
        Some(self.add_offset(moved, first.wrapping_add(second), flags & Flags::INBOUNDS))
    }

    fn add_offset(&mut self, pointer: Value, offset: i64, flags: Flags) -> Value {
        let ty = self.function.ty(pointer);
        let offset = self.function.const_signed(ty.index_type(), offset);
        self.make(Op::PtrAdd, ty, flags & (Flags::INBOUNDS | Flags::NUW), &[pointer, offset])
    }

    fn extended(&mut self, value: Value, extension: Option<Op>, ty: Type) -> Value {
        extension.map_or(value, |extension| self.make(extension, ty, Flags::empty(), &[value]))
    }

    /// `value`, widened to `ty` by `extension`, as the sum of a value and a constant, if it holds a constant.
    ///
    /// Arithmetic may be done after an extension instead of before it only if it does not wrap.
    fn split(&mut self, value: Value, extension: Option<Op>, ty: Type, depth: u32) -> Option<(Value, u64)> {
        let (op, flags, depth) = (self.function.op(value), self.function.flags(value), depth.checked_sub(1)?);
        if let (Op::SExt | Op::ZExt, None) = (op, extension) {
            let [narrow] = self.operands(value);
            let as_signed = op == Op::ZExt && flags.contains(Flags::NNEG);
            let split = self.split(narrow, Some(op), ty, depth);
            return split.or_else(|| as_signed.then(|| self.split(narrow, Some(Op::SExt), ty, depth))?);
        }
        let is_exact = match (op, extension) {
            (Op::Or, _) => flags.contains(Flags::DISJOINT),
            (Op::Add | Op::Mul | Op::Shl, None) => true,
            (Op::Add | Op::Mul | Op::Shl, Some(Op::SExt)) => flags.contains(Flags::NSW),
            (Op::Add | Op::Mul | Op::Shl, Some(_)) => flags.contains(Flags::NUW),
            _ => false,
        };
        let [a, b] = is_exact.then(|| self.operands(value))?;
        let constant = match extension {
            Some(Op::SExt) => self.function.as_signed(b).map(|constant| constant as u64),
            _ => self.function.as_int(b),
        };
        match (op, constant) {
            (Op::Add | Op::Or, Some(constant)) => {
                let split = self.split(a, extension, ty, depth);
                let (rest, inner) = split.unwrap_or_else(|| (self.extended(a, extension, ty), 0));
                Some((rest, inner.wrapping_add(constant)))
            }
            // Under an extension this may trade a narrow addition for a wide one, which neighbours then share.
            (Op::Add | Op::Or, None) => {
                let parts = [a, b].map(|part| self.split(part, extension, ty, depth));
                parts[0].or(parts[1])?;
                let (a, first) = parts[0].unwrap_or_else(|| (self.extended(a, extension, ty), 0));
                let (b, second) = parts[1].unwrap_or_else(|| (self.extended(b, extension, ty), 0));
                let constant = first.wrapping_add(second);
                let narrow = extension
                    .and_then(|op| self.narrow_sum([a, b], sign_extend(constant, ty.bits()), op, value));
                Some((narrow.unwrap_or_else(|| self.make(Op::Add, ty, Flags::empty(), &[a, b])), constant))
            }
            (Op::Mul | Op::Shl, Some(constant)) => {
                let width = self.function.ty(value).bits().into();
                let factor =
                    if op == Op::Mul { constant } else { 1 << (constant < width).then_some(constant)? };
                let (rest, inner) = self.split(a, extension, ty, depth)?;
                Some((
                    self.make_with_constant(op, Flags::empty(), rest, constant),
                    inner.wrapping_mul(factor),
                ))
            }
            _ => None,
        }
    }
}
