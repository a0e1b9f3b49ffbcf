//! Which atomics the hardware does by itself.
//!
//! Having the instruction is not enough. A bus such as PCIe carries only exchange, addition and
//! compare-and-swap, so the other operations can be lost on memory that the host or another device holds.

use wavelift_ir::{AddressSpace, Flags, RmwOp, Scope, Type};
use wavelift_isa::Features;
use wavelift_isel::rule::Head;
use wavelift_isel::{RuleIndex, atomic_type};
use wavelift_mir::Op;
use wavelift_opt::Atomic;

use crate::Amdgpu;

/// A processor with its rules, as the IR passes see it.
pub struct NativeAtomics<'a>(pub &'a Amdgpu, pub &'a RuleIndex<Amdgpu>);

impl NativeAtomics<'_> {
    /// The only guard on an atomic's rule is that its result is unused.
    fn has_rule(&self, atomic: Atomic) -> bool {
        let Some(ty) = atomic_type(atomic.op, atomic.ty) else { return false };
        let mut rules = self.1.rules(Head::Op(Op::atomic(atomic.op), ty)).map(|row| row.rule);
        let space = if atomic.space == AddressSpace::BUFFER_FAT {
            AddressSpace::BUFFER_RESOURCE
        } else {
            atomic.space
        };
        rules.any(|rule| rule.spaces.contains(&space) && (rule.guards.is_empty() || atomic.is_unused))
    }

    /// Whether the instruction works on every kind of memory that the atomic may address.
    fn reaches_its_memory(&self, atomic: Atomic) -> bool {
        let is_local = atomic.flags.contains(Flags::NO_REMOTE_MEMORY);
        if matches!(atomic.op, RmwOp::Xchg | RmwOp::Add)
            || atomic.flags.contains(Flags::NO_FINE_GRAINED_MEMORY)
        {
            true
        } else if self.0.has(Features::CDNA3_PLUS) || self.0.has(Features::GFX12_PLUS) {
            // Short of system scope, these do the operation in their own cache wherever the memory is.
            is_local || atomic.scope < Scope::System
        } else {
            is_local && !atomic.op.is_float()
        }
    }

    /// gfx908 and gfx90a flush denormals in an `f32` addition outside LDS, whatever the mode is.
    fn obeys_denormal_mode(&self, atomic: Atomic) -> bool {
        let flushes = (atomic.op, atomic.ty) == (RmwOp::FAdd, Type::F32)
            && self.0.has(Features::CDNA1_PLUS | Features::NOT_CDNA3_PLUS);
        !flushes || atomic.flags.contains(Flags::IGNORE_DENORMAL_MODE)
    }
}

impl wavelift_opt::Target for NativeAtomics<'_> {
    fn lanes(&self) -> u32 {
        self.0.target.lanes()
    }

    fn permutes_whole_wave(&self) -> bool {
        self.0.has(Features::GFX8_PLUS) && !self.0.has(Features::generations(10, 11) | Features::WAVE64)
    }

    fn has_unaligned_access(&self) -> bool {
        self.0.has_unaligned_access()
    }

    fn has_atomic(&self, atomic: Atomic) -> bool {
        self.has_rule(atomic)
            && (atomic.space == AddressSpace::LOCAL
                || self.reaches_its_memory(atomic) && self.obeys_denormal_mode(atomic))
    }
}
