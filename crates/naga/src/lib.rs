//! Compiles WGSL, GLSL and SPIR-V compute shaders for AMD GPUs.
//!
//! [`translate`] turns a validated [`naga`] module into a [`wavelift::Module`] with one kernel for each compute
//! entry point. Turn on the features of `naga` for the languages that you read, such as `wgsl-in`.
//!
//! ```
//! use naga::valid::{Capabilities, ValidationFlags, Validator};
//! use wavelift::Compiler;
//! use wavelift_naga::Options;
//!
//! let source = "
//!     @group(0) @binding(0) var<storage, read_write> data: array<u32>;
//!
//!     @compute @workgroup_size(64)
//!     fn square(@builtin(global_invocation_id) id: vec3u) {
//!         data[id.x] *= data[id.x];
//!     }";
//! let module = naga::front::wgsl::parse_str(source)?;
//! let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module)?;
//! let shader = wavelift_naga::translate(&module, &info, &Options::new().with_source(source))?;
//! let code_object = Compiler::new("gfx1100".parse()?).compile(shader.module())?.code_object()?;
//!
//! let mut data = [3, 0, 0, 0, 4, 0, 0, 0];
//! wavelift_sim::CodeObject::load(&code_object)?
//!     .launch("square")
//!     .block(shader.entry_points()[0].workgroup_size())
//!     .buffer(&mut data)
//!     .value(8u32.to_le_bytes())
//!     .run()?;
//! assert_eq!(data, [9, 0, 0, 0, 16, 0, 0, 0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Arguments
//!
//! A kernel has the name of its entry point, and takes what that entry point uses, in this order.
//! [`EntryPoint::arguments`] gives the same list.
//!
//! 1. The address of each storage and uniform buffer, by group and then by binding.
//! 2. The size in bytes, as a `u32`, of each of those that ends in a runtime-sized array, in the same order.
//! 3. The immediates (push constants), by value, at a multiple of 16 bytes.
//!
//! A buffer is in device memory and starts at a multiple of 16 bytes. One that the shader may write does not
//! overlap another. Launch whole workgroups of the [size](EntryPoint::workgroup_size) that the shader declares.
//!
//! # Meaning
//!
//! Operations follow WGSL, whichever language they came from: integer division by zero and oversized shifts are
//! defined, and variables start as zero. An index into a vector, a matrix or an array of fixed size is clamped.
//! Past the end of a runtime-sized array, reads give zero and writes are dropped. A subgroup is a wave.
//!
//! Textures, samplers, binding arrays, ray queries, cooperative matrices and `debugPrintf` are refused by name.

#![warn(missing_docs)]

mod body;
mod constant;
mod entry;
mod expression;
mod geometry;
mod interface;
mod lines;
mod math;
mod memory;
mod misread;
mod operators;
mod options;
mod packing;
mod shape;
mod statement;
mod subgroup;
mod unit;

/// The version of `naga` whose modules this crate takes. It stays the same in every compatible release.
pub use naga;
use naga::ShaderStage;
use naga::back::PipelineConstants;
use naga::back::pipeline_constants::{PipelineConstantError, process_overrides};
use naga::valid::ModuleInfo;
use wavelift::{Error, ErrorKind, Module, Result};

pub use crate::interface::{Argument, EntryPoint, Shader};
use crate::lines::Lines;
pub use crate::options::Options;
use crate::unit::Unit;

/// Builds a kernel for each compute entry point of `module`. `info` is what validating that module gave.
pub fn translate(module: &naga::Module, info: &ModuleInfo, options: &Options) -> Result<Shader> {
    let overrides: PipelineConstants = options.overrides.iter().cloned().collect();
    let lines = options.source.map(Lines::new);
    let mut shader = Shader { module: Module::new(), entry_points: Vec::new() };
    let is_wanted = |entry: &&naga::EntryPoint| {
        entry.stage == ShaderStage::Compute && options.entry_point.is_none_or(|name| name == entry.name)
    };
    for entry in module.entry_points.iter().filter(is_wanted) {
        // This leaves only the one entry point, so an override that it does not use needs no value.
        let (module, info) = process_overrides(module, info, Some((entry.stage, &entry.name)), &overrides)
            .map_err(|error| from_overrides(&error).in_function(&entry.name))?;
        let unit = Unit::new(&module, &info, options, lines.as_ref());
        shader.entry_points.push(unit.build(&mut shader.module)?);
    }
    if shader.entry_points.is_empty() {
        let name = options.entry_point.map_or(String::new(), |name| format!(" named `{name}`"));
        return Err(invalid(format!("the shader has no compute entry point{name}")));
    }
    Ok(shader)
}

fn from_overrides(error: &PipelineConstantError) -> Error {
    invalid(match error {
        PipelineConstantError::MissingValue(key) => format!("the override `{key}` needs a value"),
        PipelineConstantError::NotFound(key) => format!("the shader has no override `{key}`"),
        _ => format!("the overrides cannot be applied: {error}"),
    })
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Invalid, message)
}

/// `things` is a plural.
fn unsupported(things: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Unsupported, format!("{things} are not supported"))
}

/// For what validation rules out.
fn malformed(what: &str) -> Error {
    invalid(format!("the module is not valid: {what}"))
}
