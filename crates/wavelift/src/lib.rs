//! An AMDGPU compiler back end in pure Rust: a builder in, a loadable code object out.

#![warn(missing_docs)]

mod compiler;
#[doc(hidden)]
pub mod inspect;
mod pipeline;
mod program;
mod target;

pub use wavelift_ir::build::{
    AddressSpace, AtomicOp, Atomicity, Axis, Block, BufferAddress, FastMath, FloatCmp, Format, Function,
    FunctionBuilder, Global, IntCmp, Loop, MatrixOp, MemoryOptions, Module, Ordering, Promise, Scope, Type,
    Value, Variable,
};
pub use wavelift_ir::{Error, ErrorKind, Position, Result};

pub use crate::compiler::{Compiler, OptLevel, Selector};
pub use crate::program::{Kernel, Program};
pub use crate::target::{Target, WaveSize};

/// Reads a module from LLVM IR text.
pub fn parse(text: impl AsRef<[u8]>) -> Result<Module> {
    wavelift_text::read(text).map(Module::from_ir)
}

/// A module as LLVM IR text, which [`parse`] and `llc` both read.
pub fn print(module: &Module) -> String {
    wavelift_text::print(module.ir())
}
