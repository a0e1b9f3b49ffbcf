//! An AMDGPU compiler back end in pure Rust: a builder in, a loadable code object out.
//!
//! It needs no LLVM, assembler or linker, keeps no global state, starts no thread unless asked, and answers bad
//! input with an [`Error`]. No output has run on a GPU; the `wavelift-sim` crate runs it on the CPU.
//!
//! # From nothing to a running kernel
//!
//! Build a [`Module`], have a [`Compiler`] turn it into a [`Program`] for one [`Target`], and launch that.
//!
//! ```
//! use wavelift::{Axis, Compiler, IntCmp, Module, Type};
//!
//! // scale(data, factor, len): each work-item multiplies one float.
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
//! let kernel = program.kernel("scale").unwrap();
//! println!("{} VGPRs, {} waves on a SIMD", kernel.vgprs(), kernel.occupancy());
//!
//! // On a GPU, these bytes go to `hipModuleLoadData`.
//! let code_object = program.code_object()?;
//! let mut floats = [1f32, 2.0, 3.0].map(f32::to_le_bytes);
//! wavelift_sim::CodeObject::load(&code_object)?
//!     .launch("scale")
//!     .block([64, 1, 1])
//!     .buffer(floats.as_flattened_mut())
//!     .value(10f32.to_le_bytes())
//!     .value(3u32.to_le_bytes())
//!     .run()?;
//! assert_eq!(floats.map(f32::from_le_bytes), [10.0, 20.0, 30.0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Writing a front end
//!
//! Write the program of one work-item, with any control flow. The compiler finds what the lanes of a wave share,
//! and manages the lanes that a branch switches off. Operations mean what their namesakes in LLVM IR mean.
//!
//! | Your language's | Is built with |
//! |---|---|
//! | Local variables | [`FunctionBuilder::variable`], or [`stack_slot`](FunctionBuilder::stack_slot) if they have an address. Both become registers where they can |
//! | Control flow | [`if_else`](FunctionBuilder::if_else), [`while_loop`](FunctionBuilder::while_loop) and the like, or [`new_block`](FunctionBuilder::new_block) and branches |
//! | Functions | [`Module::function`] or [`Module::declare`], and [`call`](FunctionBuilder::call) |
//! | Structs and arrays | [`Module::struct_type`], [`field`](FunctionBuilder::field) and [`element`](FunctionBuilder::element), or [`offset`](FunctionBuilder::offset) for a layout of your own |
//! | Shared memory | [`Module::lds`] and [`barrier`](FunctionBuilder::barrier) |
//! | Constant tables | [`const_data`](FunctionBuilder::const_data) |
//! | Subgroup operations | [`wave_reduce`](FunctionBuilder::wave_reduce), [`wave_shuffle`](FunctionBuilder::wave_shuffle) and [`ballot`](FunctionBuilder::ballot) |
//! | Maths library | [`sin`](FunctionBuilder::sin), [`pow`](FunctionBuilder::pow), [`atan2`](FunctionBuilder::atan2) and others, under [`FastMath`] |
//!
//! This kernel has a loop, a variable and work across lanes: one wave adds up an array.
//!
//! ```
//! use wavelift::{Compiler, Module, Type, WaveOp};
//!
//! let mut module = Module::new();
//! let mut f = module.kernel("sum", [Type::GLOBAL_PTR, Type::I32]);
//! let [data, len] = f.params();
//! let (zero, lane, lanes) = (f.const_i32(0), f.lane_id(), f.wave_size());
//! let sum = f.variable(zero);
//! f.for_range(lane, len, lanes, |f, i, _| {
//!     let at = f.element(Type::I32, data, i);
//!     let (number, so_far) = (f.load(Type::I32, at), f.get(sum));
//!     let more = f.add(so_far, number);
//!     f.set(sum, more);
//! });
//! let own = f.get(sum);
//! let total = f.wave_reduce(WaveOp::Add, own);
//! f.store(total, data);
//! f.finish()?;
//!
//! let code_object = Compiler::new("gfx942".parse()?).compile(&module)?.code_object()?;
//! let mut data: Vec<u8> = (1..=100u32).flat_map(u32::to_le_bytes).collect();
//! let code = wavelift_sim::CodeObject::load(&code_object)?;
//! code.launch("sum").block([64, 1, 1]).buffer(&mut data).value(100u32.to_le_bytes()).run()?;
//! assert_eq!(data[..4], 5050u32.to_le_bytes());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A front end that already writes LLVM IR text can give it to [`parse`]. The `wavelift-naga` crate is a whole
//! front end on this API, for WGSL, GLSL and SPIR-V.
//!
//! # Errors
//!
//! No method of the builder fails or panics. The first mistake comes back from [`FunctionBuilder::finish`], and
//! what the processor cannot do from [`Compiler::compile`]. Both have the position that you gave.
//!
//! ```
//! use wavelift::{Module, Position, Type};
//!
//! let mut module = Module::new();
//! let mut f = module.kernel("wrong", [Type::I32, Type::F32]);
//! let [count, weight] = f.params();
//! f.set_position(Position::new(12, 5));
//! f.add(count, weight);
//! let error = f.finish().unwrap_err();
//! assert_eq!(error.to_string(), "12:5: in function `wrong`: `add`: expected `i32`, found `float`");
//! ```

#![warn(missing_docs)]

mod compiler;
mod draw;
#[doc(hidden)]
pub mod inspect;
mod kernel;
mod overrides;
mod pipeline;
mod program;
mod shader;
mod target;
mod threads;

pub use wavelift_ir::build::{
    AddressSpace, AtomicOp, Atomicity, Axis, Block, BufferAddress, Callee, Clock, Convention, Dpp,
    ExportTarget, FastMath, FloatClass, FloatCmp, Function, FunctionBuilder, Global, ImageAddress, ImageDim,
    Inlining, IntCmp, Linkage, Loop, MatrixOp, MemoryOptions, Module, NumberFormat, Ordering, Passing,
    PixelAttribute, Promise, Sampler, Scope, ShaderStage, Signature, SourceRow, Swizzle, Token, Type, Value,
    Variable, WaveOp,
};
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
