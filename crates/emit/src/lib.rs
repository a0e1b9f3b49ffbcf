//! Turns finished functions and data into an AMDGPU code object, a relocatable object or assembly.
//!
//! Describe the input as a [`Program`], then call [`Program::code_object`], [`Program::relocatable_object`]
//! or [`Program::assembly`]. The three outputs share one layout of the sections, one list of descriptor
//! fields and one description of the metadata.
//!
//! This crate is internal to wavelift. Its interface can change in any release.

mod assembly;
mod descriptor;
mod elf;
mod error;
mod image;
mod inputs;
mod kernel;
mod metadata;
mod program;
mod registers;
mod shader;
mod text;
mod validate;

pub use error::{Error, Problem};
pub use inputs::{InitialSgprs, Input, Inputs};
pub use kernel::{AddressSpace, Argument, ArgumentKind, Denormals, FloatMode, Hidden, Kernel, Phase};
pub use program::{CodeObjectVersion, Data, Definition, Linkage, Pointer, Program, Symbol};
pub use registers::RegisterUse;
pub use shader::{PixelInputs, Shader, Stage};
