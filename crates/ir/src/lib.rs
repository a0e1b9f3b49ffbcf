//! Typed SSA with LLVM's meaning for each operation.
//!
//! This crate is internal to wavelift: its interface may change in any release.
//!
//! A [`Module`] holds [`Function`]s, [`Global`]s and the table of aggregate [`Types`]. In a function,
//! parameters, constants and instructions are all [`Value`]s, each described by one small [`Inst`] record.
//! The differences from LLVM IR are few:
//!
//! - There is no `getelementptr`. [`Op::PtrAdd`] adds a byte offset to a pointer.
//! - There are no constant expressions beyond the address of a global plus an offset.
//! - A terminator's targets are stored in its block, so the control-flow graph is a slice per block.
//! - An `alloca` has a size and no type, and is always in the private address space.

pub mod build;

mod address;
mod assembly;
mod attributes;
mod collective;
mod constant;
mod convergence;
mod effects;
mod error;
mod float;
mod function;
mod image;
mod intrinsic;
mod keyword;
mod memory;
mod module;
mod op;
mod remark;
mod types;
mod verify;

pub use assembly::{Assembly, AssemblyOutput, Location, RegisterFile, Registers};
pub use attributes::{
    Attributes, CallConv, DenormalMode, Denormals, Handle, InlineHint, Linkage, Param, ParamFlags, Visibility,
};
pub use collective::{Extent, WaveOp, WaveWriter};
pub use constant::Constant;
pub use error::{Error, ErrorKind, Position, Result};
pub use float::{decimal_float, round_float};
pub use function::{Block, Function, Inst, Stencil, Value, visit_at_least_once};
pub use image::{ImageDim, ImageExtras, ImageKind, ImageOp, ImageParam};
pub use intrinsic::{BufferOp, Class, Family, Intrinsic, IntrinsicInfo, Properties, Shape};
pub use memory::{Access, Align, MemoryEffect, Ordering, RmwOp, Scope, SyncScope};
pub use module::{Alias, FuncId, Global, GlobalId, Initializer, Module, Relocation, SignatureId, Symbol};
pub use op::{Flags, FloatCmp, IntCmp, Op};
pub use remark::{Remark, RemarkKind};
pub use types::{AddressSpace, Aggregate, Type, TypeKind, Types};
pub use verify::{Repeats, Verifier, check_instruction, verify, verify_with_repeats};
