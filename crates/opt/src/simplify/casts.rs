//! Rules for conversions.

use std::cmp::Ordering;

use wavelift_ir::{Flags, Op, Type, Value};

use super::Walk;
use super::known_bits::is_tracked;
use crate::fold::mask;

/// How far a pointer is followed to its object, which keeps the time linear.
const MOST_STEPS_TO_OBJECT: usize = 8;

impl Walk<'_> {
    pub(super) fn cast(&mut self, inst: Value) -> Option<Value> {
        let (op, to, [value]) = (self.function.op(inst), self.function.ty(inst), self.operands(inst));
        let middle = self.function.ty(value);
        match op {
            Op::Bitcast if middle == to => return Some(value),
            Op::Bitcast | Op::Trunc | Op::PtrToInt | Op::IntToPtr if self.function.is_undefined(value) => {
                return Some(self.function.undef(to));
            }
            Op::IntToPtr | Op::PtrToInt if self.function.is_zero(value) => {
                return Some(self.function.const_zero(to));
            }
            Op::SExt if self.is_non_negative(value) => {
                return Some(self.make(Op::ZExt, to, Flags::NNEG, &[value]));
            }
            _ => {}
        }
        let inner = self.function.op(value);
        let [source] = inner.is_cast().then(|| self.operands(value))?;
        let from = self.function.ty(source);
        let direct = match (inner, op) {
            (Op::ZExt, Op::ZExt | Op::SExt) | (Op::SExt, Op::SExt) | (Op::Trunc, Op::Trunc) => inner,
            (Op::Bitcast, Op::Bitcast) => op,
            (Op::ZExt | Op::SExt, Op::Trunc) => match from.bits().cmp(&to.bits()) {
                Ordering::Less => inner,
                Ordering::Equal => return Some(source),
                Ordering::Greater => op,
            },
            (Op::Trunc, Op::ZExt) if from == to && is_tracked(to) => {
                return Some(self.make_with_constant(Op::And, Flags::empty(), source, mask(middle.bits())));
            }
            (Op::PtrToInt, Op::IntToPtr) if !self.stays_in_its_object(source) => return None,
            (Op::PtrToInt, Op::IntToPtr) | (Op::IntToPtr, Op::PtrToInt) => {
                return (from == to && middle.bits() == to.bits()).then_some(source);
            }
            (Op::AddrSpaceCast, Op::AddrSpaceCast) => {
                return (from == to && middle == Type::FLAT_PTR).then_some(source);
            }
            (Op::FpExt, Op::FpTrunc) => return (from == to).then_some(source),
            _ => return None,
        };
        Some(self.make(direct, to, Flags::empty(), &[source]))
    }

    /// A pointer that has left its object may reach another once it has been an integer, but not as it is.
    fn stays_in_its_object(&self, mut pointer: Value) -> bool {
        for _ in 0..MOST_STEPS_TO_OBJECT {
            match self.function.op(pointer) {
                Op::PtrAdd if self.function.flags(pointer).contains(Flags::INBOUNDS) => {}
                Op::AddrSpaceCast => {}
                Op::PtrAdd | Op::Phi | Op::Select | Op::Freeze => return false,
                _ => return true,
            }
            pointer = self.function.operand(pointer, 0);
        }
        false
    }

    pub(super) fn freeze(&mut self, inst: Value) -> Option<Value> {
        let (ty, [value]) = (self.function.ty(inst), self.operands(inst));
        if self.function.is_undefined(value) {
            return Some(self.function.const_zero(ty));
        }
        (self.splat(value).is_some() || self.function.op(value) == Op::Freeze).then_some(value)
    }
}
