//! Legalisation and instruction selection for wavelift. This crate is internal: its interface may change in
//! any release.
//!
//! 1. The [`Translator`] turns IR into generic MIR. It cuts values into register-sized parts, and the
//!    [`Builder`] simplifies each operation as it is made and has the target expand those it lacks.
//! 2. [`Selector::assign_banks`] drops dead code and decides between the scalar and the vector unit.
//! 3. A selector covers the operations with the target's [`Rule`]s.
//!
//! The rule table is the only statement of what is legal: an operation is legal when a rule accepts it with
//! any operands. The crate knows no AMDGPU opcode; a [`Target`] supplies those.

mod abi;
mod banks;
mod build;
mod converting;
mod dag;
mod global;
pub mod rule;
mod selector;
mod target;
mod traits;
mod translate;
mod usage;

pub use abi::{Abi, Call, CallTarget, ChainJump, Image, for_each_register};
pub use build::{Builder, Facts, Known, Waterfall, low_bits};
pub use converting::{Converting, FormatAccess, ImageAccess};
pub use rule::{Rule, RuleIndex};
pub use selector::Selector;
pub use target::Target;
pub use translate::{BOTH_SIGNS, MAY_SCALE_RESULT, Translator, atomic_type};
