//! The questions that a pass asks before it moves, merges or removes an instruction.

use crate::{Flags, Function, MemoryEffect, Op, Ordering, Properties, Value};

impl Function {
    /// What `value` may do to memory. An access that orders others counts as reading and writing.
    #[inline(always)]
    pub fn memory_effect(&self, value: Value) -> MemoryEffect {
        if self.op(value).may_touch_memory() { self.effect_of_access(value) } else { MemoryEffect::None }
    }

    #[inline(never)]
    fn effect_of_access(&self, value: Value) -> MemoryEffect {
        let inst = self.inst(value);
        match inst.op {
            Op::Load(access) | Op::Store(access)
                if inst.flags.contains(Flags::VOLATILE)
                    || !matches!(access.ordering, None | Some(Ordering::Unordered)) =>
            {
                MemoryEffect::ReadWrite
            }
            Op::Load(_) => MemoryEffect::Read,
            Op::Store(_) | Op::MemSet(_) => MemoryEffect::Write,
            Op::AtomicRmw(..) | Op::CmpXchg(..) | Op::Fence(..) => MemoryEffect::ReadWrite,
            Op::MemCpy(..) | Op::MemMove(..) | Op::Call(_) | Op::CallIndirect(_) => MemoryEffect::ReadWrite,
            Op::Image(_) if self.is_volatile_buffer(value) => MemoryEffect::ReadWrite,
            Op::Image(image) => image.memory_effect(),
            Op::Intrinsic(intrinsic) if intrinsic.buffer_op().is_some() && self.is_volatile_buffer(value) => {
                MemoryEffect::ReadWrite
            }
            Op::Intrinsic(intrinsic) => intrinsic.memory_effect(),
            Op::Assembly(number)
                if self.assembly(number).has_side_effects || self.assembly(number).clobbers_memory =>
            {
                MemoryEffect::ReadWrite
            }
            _ => MemoryEffect::None,
        }
    }

    /// A buffer or image intrinsic is volatile if the top bit of its last operand, the cache policy, is set.
    fn is_volatile_buffer(&self, value: Value) -> bool {
        self.operands(value).last().and_then(|&policy| self.as_signed(policy)).is_some_and(i64::is_negative)
    }

    /// Whether `value` must run even if nothing uses its result.
    #[inline]
    pub fn has_side_effects(&self, value: Value) -> bool {
        self.op(value).is_terminator() || self.memory_effect(value).writes()
    }

    /// Whether `value` may run where the program would not have run it.
    #[inline]
    pub fn is_speculatable(&self, value: Value) -> bool {
        let divisor = || self.as_signed(self.operand(value, 1));
        match self.op(value) {
            Op::UDiv | Op::URem => divisor().is_some_and(|divisor| divisor != 0),
            Op::SDiv | Op::SRem => divisor().is_some_and(|divisor| divisor != 0 && divisor != -1),
            Op::Intrinsic(intrinsic) => intrinsic.has(Properties::SPECULATABLE),
            Op::Phi | Op::Hold | Op::Assembly(_) | Op::Alloca { .. } | Op::Image(_) => false,
            op => !op.is_terminator() && self.memory_effect(value) == MemoryEffect::None,
        }
    }

    /// Whether the result of `value` depends on which lanes run it together, so that it must keep its
    /// place in the control flow. Every call and all inline assembly is taken to be so.
    #[inline]
    pub fn is_convergent(&self, value: Value) -> bool {
        match self.op(value) {
            Op::Intrinsic(intrinsic) => intrinsic.has(Properties::CONVERGENT),
            Op::Image(image) => image.takes_derivatives(),
            op => matches!(op, Op::Hold | Op::Assembly(_) | Op::Call(_) | Op::CallIndirect(_)),
        }
    }
}
