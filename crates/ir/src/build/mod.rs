//! The builder: how a front end makes a [`Module`].
//!
//! ```
//! use wavelift_ir::build::{Axis, IntCmp, Module, Type};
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
//! # Ok::<(), wavelift_ir::Error>(())
//! ```
//!
//! Everything here is offered to users through the `wavelift` crate, and exposes none of the types in the
//! rest of this crate but [`Error`], [`ImageDim`], [`WaveOp`] and the two comparisons.

mod arithmetic;
mod assembly;
mod buffer;
mod call;
mod chain;
mod class;
mod control;
mod convergence;
mod dispatch;
mod formula;
mod function;
mod hardware;
mod image;
mod lds;
mod linking;
mod maths;
mod matrix;
mod memory;
mod modes;
mod module;
mod named;
mod permute;
mod settings;
mod shader;
mod source;
mod stack;
mod symbols;
mod trigonometry;
mod types;
mod values;
mod variables;
mod wave;
mod wave_state;

pub use arithmetic::{FastMath, Promise};
pub use buffer::BufferAddress;
pub use call::{Callee, Convention, Inlining, Passing, Signature};
pub use class::FloatClass;
pub use control::{Block, Loop};
pub use convergence::Token;
pub use dispatch::Axis;
pub use function::{FunctionBuilder, Value};
pub use image::{ImageAddress, Sampler};
pub use matrix::{MatrixOp, NumberFormat};
pub use memory::{AtomicOp, Atomicity, MemoryOptions, Ordering, Scope};
pub use module::{Function, Global, Module};
pub use permute::{Dpp, SourceRow};
pub use shader::{ExportTarget, PixelAttribute, ShaderStage};
pub use symbols::Linkage;
pub use types::{AddressSpace, Type};
pub use variables::Variable;
pub use wave::Swizzle;
pub use wave_state::Clock;

pub use crate::{FloatCmp, ImageDim, IntCmp, WaveOp};

use std::hash::{BuildHasher, RandomState};

use crate::{Error, Result};

/// Marks the handles of one module or function, so that their use in another is noticed.
///
/// It is random because a counter would be global state. It never reaches the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Owner(u64);

impl Owner {
    fn new() -> Self {
        Self(RandomState::new().hash_one(()))
    }

    /// Gives `item`, which is a `what` that `holder` made, if `holder` is this `container`.
    #[inline]
    fn claim<T>(self, holder: Self, item: T, what: &str, container: &str) -> Result<T> {
        if self == holder {
            Ok(item)
        } else {
            Err(Error::invalid(format!("the {what} belongs to another {container}")))
        }
    }
}
