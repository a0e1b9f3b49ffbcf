//! An AMDGPU compiler back end in pure Rust: a builder in, a loadable code object out.
//!
//! Make a [`Module`] with a [`FunctionBuilder`] for each kernel, or [`parse`] one from LLVM IR text. A [`Compiler`]
//! turns it into a [`Program`] for one [`Target`].
//!
//! ```
//! use wavelift::{Axis, Compiler, IntCmp, Module, Type};
//!
//! let mut module = Module::new();
//! let mut f = module.kernel("scale", [Type::GLOBAL_PTR, Type::F32, Type::I32]);
//! let [data, factor, len] = f.params();
//! let i = f.global_id(Axis::X);
//! let inside = f.icmp(IntCmp::Ult, i, len);
//! f.if_then(inside, |f| {
//!     let at = f.element(Type::F32, data, i);
//!     let x = f.load(Type::F32, at);
//!     let y = f.fmul(x, factor);
//!     f.store(y, at);
//! });
//! f.finish()?;
//!
//! let program = Compiler::new("gfx1100".parse()?).compile(&module)?;
//! assert!(program.code_object()?.starts_with(b"\x7fELF"));
//! println!("{} VGPRs", program.kernel("scale").unwrap().vgprs());
//! # Ok::<(), wavelift::Error>(())
//! ```
//!
//! A mistake in building is recorded, and comes back from [`FunctionBuilder::finish`] as an [`Error`] that names the
//! operation. What the processor cannot do comes back from [`Compiler::compile`]. The library keeps no global
//! state and starts no thread.
//!
//! No output has run on a GPU. The `wavelift-sim` crate runs it on the CPU.

#![warn(missing_docs)]

mod compiler;
#[doc(hidden)]
pub mod inspect;
mod kernel;
mod pipeline;
mod program;
mod shader;
mod target;

pub use wavelift_ir::build::{
    AddressSpace, AtomicOp, Atomicity, Axis, Block, BufferAddress, CacheAction, Clock, Counter, FastMath,
    FloatClass, FloatCmp, Format, Function, FunctionBuilder, Global, ImageAddress, ImageDim, IntCmp, Loop,
    MatrixOp, MemoryOptions, Module, Ordering, Promise, Sampler, Scope, Type, Value, Variable,
};
pub use wavelift_ir::build::{Attribute, ExportTarget, ShaderStage};
pub use wavelift_ir::build::{Callee, Convention, Inlining, Passing, Signature};
pub use wavelift_ir::build::{Dpp, Row, Swizzle, Token, WaveOp};
pub use wavelift_ir::{Error, ErrorKind, Position, Remark, RemarkKind, Result};

pub use crate::compiler::{Compiler, OptLevel, Selector};
pub use crate::kernel::{Argument, ArgumentKind, Kernel};
pub use crate::program::Program;
pub use crate::shader::Shader;
pub use crate::target::{Target, WaveSize};

/// Reads a module from LLVM IR text.
pub fn parse(text: impl AsRef<[u8]>) -> Result<Module> {
    wavelift_text::read(text).map(Module::from_ir)
}

/// A module as LLVM IR text, which [`parse`] and `llc` both read.
pub fn print(module: &Module) -> String {
    wavelift_text::print(module.ir())
}
