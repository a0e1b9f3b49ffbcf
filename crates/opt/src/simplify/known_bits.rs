//! Which bits of a scalar integer of up to 64 bits can be set.
//!
//! The set is also an upper bound on the value. It never rests on an instruction's flags, which value
//! numbering may drop later.

use cranelift_entity::EntityRef;
use wavelift_ir::{Attributes, Flags, Intrinsic, Op, Type, Value};

use super::Walk;
use crate::fold::mask;

/// Whether the bits of `ty` are tracked.
pub(super) fn is_tracked(ty: Type) -> bool {
    ty.is_int() && !ty.is_vector() && ty.element_bits() <= 64
}

/// The bits of all numbers up to `bound`.
pub(super) fn up_to(bound: u64) -> u64 {
    u64::MAX.checked_shr(bound.leading_zeros()).unwrap_or(0)
}

/// All bits but the lowest `count`.
pub(super) fn above(count: u32) -> u64 {
    u64::MAX.checked_shl(count).unwrap_or(0)
}

impl Walk<'_> {
    /// The bits that may be set in each lane of the integer `value`; all 64 if it is wider than that.
    #[inline(always)]
    pub(super) fn possible_bits(&self, value: Value) -> u64 {
        match self.tables.facts.get(value.index()) {
            Some(facts) if facts.is_tracked => facts.possible,
            _ => self.untracked_bits(value),
        }
    }

    fn untracked_bits(&self, value: Value) -> u64 {
        self.function.as_int(value).unwrap_or_else(|| mask(self.function.ty(value).element_bits().min(64)))
    }

    pub(super) fn is_non_negative(&self, value: Value) -> bool {
        let ty = self.function.ty(value);
        is_tracked(ty) && self.possible_bits(value) >> (ty.bits() - 1) == 0
    }

    /// Notes the bits of `inst` that may be set, and gives the constant zero if there are none.
    #[inline(always)]
    pub(super) fn track_bits(&mut self, inst: Value) -> Option<Value> {
        let ty = Some(self.function.ty(inst)).filter(|&ty| is_tracked(ty))?;
        let possible = self.derive_bits(inst, ty);
        let facts = &mut self.tables.facts[inst.index()];
        (facts.possible, facts.is_tracked) = (possible, true);
        (possible == 0).then(|| self.function.const_zero(ty))
    }

    /// Also sets the flags that the bits of the operands prove.
    fn derive_bits(&mut self, inst: Value, ty: Type) -> u64 {
        let (all, operands) = (mask(ty.element_bits()), self.function.operands(inst));
        let bits = |index: usize| self.possible_bits(operands[index]);
        let shift = || self.function.as_int(operands[1]).filter(|&by| by < ty.bits().into());
        let mut proved = Flags::empty();
        let mut arithmetic = |bound: Option<u64>, low_zeros: u32| {
            let bound = bound.filter(|&bound| bound <= all);
            proved.set(Flags::NUW, bound.is_some());
            proved.set(Flags::NSW, bound.is_some_and(|bound| bound <= all >> 1));
            bound.map_or(all, up_to) & above(low_zeros)
        };
        let possible = match self.function.op(inst) {
            Op::Add => {
                let (a, b) = (bits(0), bits(1));
                arithmetic(a.checked_add(b), (a | b).trailing_zeros())
            }
            Op::Mul => {
                let (a, b) = (bits(0), bits(1));
                arithmetic(a.checked_mul(b), a.trailing_zeros() + b.trailing_zeros())
            }
            Op::Shl => shift().map_or(all, |by| arithmetic(bits(0).checked_mul(1 << by), 0) & bits(0) << by),
            Op::LShr => shift().map_or(up_to(bits(0)), |by| bits(0) >> by),
            Op::UDiv => up_to(bits(0) / self.function.as_int(operands[1]).unwrap_or(1).max(1)),
            Op::URem => up_to(bits(0).min(bits(1).wrapping_sub(1))),
            Op::And => bits(0) & bits(1),
            Op::Or => {
                proved.set(Flags::DISJOINT, bits(0) & bits(1) == 0);
                bits(0) | bits(1)
            }
            Op::Xor => bits(0) | bits(1),
            Op::Trunc | Op::ZExt => bits(0),
            Op::Select => bits(1) | bits(2),
            Op::Phi => (self.counter_bits(inst))
                .unwrap_or_else(|| (0..operands.len()).fold(0, |any, index| any | bits(index))),
            Op::Intrinsic(Intrinsic::UMin) => up_to(bits(0).min(bits(1))),
            Op::Intrinsic(Intrinsic::SMin) if bits(0) | bits(1) <= all >> 1 => up_to(bits(0).min(bits(1))),
            Op::Intrinsic(Intrinsic::SMax) if bits(0).min(bits(1)) <= all >> 1 => {
                (bits(0) | bits(1)) & all >> 1
            }
            Op::Intrinsic(Intrinsic::UMax | Intrinsic::SMin | Intrinsic::SMax) => bits(0) | bits(1),
            Op::Intrinsic(Intrinsic::Ctpop | Intrinsic::Ctlz | Intrinsic::Cttz) => up_to(ty.bits().into()),
            Op::Intrinsic(Intrinsic::WorkitemIdX) => self.workitem_bits(0),
            Op::Intrinsic(Intrinsic::WorkitemIdY) => self.workitem_bits(1),
            Op::Intrinsic(Intrinsic::WorkitemIdZ) => self.workitem_bits(2),
            _ => all,
        };
        self.function.inst_mut(inst).flags |= proved;
        possible & all
    }

    fn workitem_bits(&self, axis: usize) -> u64 {
        let attributes = &self.function.attributes;
        let size =
            attributes.required_workgroup_size.map_or(attributes.max_workgroup_size(), |size| size[axis]);
        up_to((size.clamp(1, Attributes::WORKGROUP_LIMIT) - 1).into())
    }
}
