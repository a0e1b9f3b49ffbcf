//! What the passes need to know about the processor.

use wavelift_ir::{AddressSpace, Flags, RmwOp, Scope, Type};

/// An `atomicrmw` of at least 32 bits, outside private memory.
#[derive(Clone, Copy, Debug)]
pub struct Atomic {
    /// The operation.
    pub op: RmwOp,
    /// The type of the value in memory.
    pub ty: Type,
    /// The address space of the pointer.
    pub space: AddressSpace,
    /// Who synchronises with it.
    pub scope: Scope,
    /// The instruction's flags, which say what kinds of memory it cannot address. An `f32` atomic in a
    /// function that flushes denormals has [`Flags::IGNORE_DENORMAL_MODE`] too.
    pub flags: Flags,
    /// Whether it is a float operation whose result nothing reads.
    pub is_unused: bool,
}

/// The processor, as far as the IR is concerned.
pub trait Target {
    /// The number of lanes in a wave.
    fn lanes(&self) -> u32;

    /// Whether `ds_bpermute_b32` exists, and lets each lane read any other.
    fn permutes_whole_wave(&self) -> bool;

    /// Whether an access to global memory may have any address.
    fn has_unaligned_access(&self) -> bool;

    /// Whether an instruction does `atomic`. If none does, it becomes a loop around an integer `cmpxchg`.
    fn has_atomic(&self, atomic: Atomic) -> bool;
}
