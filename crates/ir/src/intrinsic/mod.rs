//! Intrinsics. One row of the table in `table.rs` says everything about each.

mod table;

use bitflags::bitflags;

pub use table::Intrinsic;

use crate::{MemoryEffect, RmwOp, Type};

/// One row of the table of intrinsics.
#[derive(Clone, Copy, Debug)]
pub struct IntrinsicInfo {
    /// The name in LLVM IR, without type suffixes.
    pub name: &'static str,
    /// The type of the result.
    pub result: Shape,
    /// The types of the arguments.
    pub params: &'static [Shape],
    /// What passes may assume.
    pub properties: Properties,
    /// The group of intrinsics that it is handled with.
    pub family: Family,
}

/// The types that an intrinsic takes in one place of its signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// This type.
    Is(Type),
    /// An integer constant of this type.
    Immediate(Type),
    /// Any type of the class, the same in every place with this number. The numbers give the order of the
    /// suffixes on LLVM's name.
    Any(u8, Class),
    /// Any type that values can have, whatever the other places have.
    Anything,
    /// `i1`, in as many lanes as type 0 has.
    Bool,
    /// A struct of two members.
    Pair(&'static Shape, &'static Shape),
    /// A buffer descriptor: `<4 x i32>`, or `ptr addrspace(8)` where LLVM's name has `.ptr.` in it.
    Descriptor,
    /// Type 0, which is a scalar or a vector, or a struct of one and an `i32` status.
    Channels,
}

/// A set of types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Integers and vectors of them.
    Int,
    /// Floats and vectors of them.
    Float,
    /// Only `i32`, though LLVM's name has a suffix for it.
    Word,
    /// Only `float`, likewise.
    Single,
    /// Pointers.
    Pointer,
    /// Integers, floats, pointers and vectors of them.
    Primitive,
}

bitflags! {
    /// What passes may assume about an intrinsic.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Properties: u8 {
        /// It may read memory.
        const READS = 1 << 0;
        /// It may write memory, or has another effect that must happen.
        const WRITES = 1 << 1;
        /// It may run where the program would not have run it.
        const SPECULATABLE = 1 << 2;
        /// It depends on which lanes run it together.
        const CONVERGENT = 1 << 3;
        /// Lanes may get different results from the same operands.
        const DIVERGENT = 1 << 4;
        /// All lanes get the same result, whatever the operands are.
        const UNIFORM = 1 << 5;
        /// Its first two arguments may change places.
        const COMMUTATIVE = 1 << 6;
        /// On vectors it works on each lane alone; scalar arguments apply to every lane.
        const ELEMENTWISE = 1 << 7;
    }
}

/// A group of intrinsics that the compiler handles together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// None of the others.
    Other,
    /// Work across lanes that takes more than one rule: on data of any type, or on operands that must be uniform.
    Lanes,
    /// It acts on the wave as a whole and changes no memory. Its operands are those of the first active lane.
    Control,
    /// What chooses the lanes that run: whole quads, the whole wave, or those that are not killed.
    Modes,
    /// `data..., descriptor, offset, scalar offset, cache policy`.
    RawBuffer(BufferOp),
    /// `data..., descriptor, index, offset, scalar offset, cache policy`.
    StructBuffer(BufferOp),
    /// An export, a step of interpolation or a message. A last `i32` is that of the first active lane.
    Graphics,
    /// It writes only the LDS, at the address that the first active lane gives.
    Lds,
    /// An RDNA matrix multiplication.
    Wmma,
    /// A CDNA matrix multiplication.
    Mfma,
    /// An RDNA multiplication by a sparse matrix.
    SparseWmma,
    /// A CDNA multiplication by a sparse matrix.
    SparseMfma,
}

/// What a buffer intrinsic does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BufferOp {
    /// It loads, and takes no data.
    Load,
    /// It stores its data.
    Store,
    /// It loads channels in the descriptor's format.
    LoadFormatted,
    /// It stores channels in the descriptor's format.
    StoreFormatted,
    /// It loads channels in the format that comes before the cache policy.
    LoadTyped,
    /// It stores channels in the format that comes before the cache policy.
    StoreTyped,
    /// It changes memory with its data, and gives the old value.
    Atomic(RmwOp),
    /// Its data are the new and then the expected value, and it gives the old one.
    CmpSwap,
}

impl Intrinsic {
    /// The intrinsic's row of the table.
    #[inline]
    pub fn info(self) -> &'static IntrinsicInfo {
        &table::TABLE[self as usize]
    }

    /// The name in LLVM IR, without type suffixes.
    pub fn name(self) -> &'static str {
        self.info().name
    }

    /// Whether the intrinsic has all of `properties`.
    #[inline]
    pub fn has(self, properties: Properties) -> bool {
        self.info().properties.contains(properties)
    }

    /// Whether it is arithmetic that is as common as an addition, and that every processor has.
    #[inline]
    pub(crate) const fn is_usual(self) -> bool {
        use Intrinsic::*;
        matches!(self, Fma | FMulAdd | FAbs | MinNum | MaxNum | SMin | SMax | UMin | UMax | Fshl | Fshr)
    }

    /// What the intrinsic may do to memory.
    #[inline]
    pub fn memory_effect(self) -> MemoryEffect {
        match (self.has(Properties::READS), self.has(Properties::WRITES)) {
            (false, false) => MemoryEffect::None,
            (true, false) => MemoryEffect::Read,
            (false, true) => MemoryEffect::Write,
            (true, true) => MemoryEffect::ReadWrite,
        }
    }

    /// What the intrinsic does to a buffer, if it is a buffer access.
    #[inline]
    pub fn buffer_op(self) -> Option<BufferOp> {
        match self.info().family {
            Family::RawBuffer(op) | Family::StructBuffer(op) => Some(op),
            _ => None,
        }
    }

    /// Whether argument `index` must be a constant.
    #[inline]
    pub fn is_immediate(self, index: usize) -> bool {
        matches!(self.info().params.get(index), Some(Shape::Immediate(_)))
    }
}
