//! A strict CPU emulator for AMDGPU code objects, gfx6 to gfx12.
//!
//! ```no_run
//! use wavelift_sim::CodeObject;
//!
//! let code = CodeObject::load(&std::fs::read("scale.hsaco")?)?;
//! let mut data: Vec<u8> = [1f32, 2.0, 3.0].into_iter().flat_map(f32::to_le_bytes).collect();
//! let stats = code
//!     .launch("scale")
//!     .grid([1, 1, 1])
//!     .block([64, 1, 1])
//!     .buffer(&mut data)
//!     .value(0.5f32.to_le_bytes())
//!     .value(3u32.to_le_bytes())
//!     .run()?;
//! println!("{} instructions", stats.instructions());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`CodeObject::launch_shader`] runs one wave of a shader or a chain function instead.
//!
//! # Strictness
//!
//! Where a GPU might go on and give a wrong result, the emulator stops with a [`Fault`]; [`FaultKind`] lists
//! the rules. Registers, LDS and scratch memory start out undefined, bit by bit. An undefined bit spreads to
//! whatever depends on it, and faults only when it decides an address, a branch or EXEC, or is stored to
//! global memory. Waits and hazards are checked along the path that each wave takes.
//!
//! # Limits
//!
//! Workgroups run one after another and memory is sequentially consistent, so cache bits and fences on
//! global memory are not checked. Transcendental functions are rounded correctly, which the hardware does
//! not promise, and images are filtered exactly, in the plain layout of [`Image`]. Cubes, multisampled and tiled
//! images, borders, anisotropy, packed formats, GDS and transposing loads are not modelled.

mod alu;
mod check;
mod dispatch;
mod entry;
mod error;
mod exec;
mod float;
mod image;
mod launch;
mod load;
mod memory;
mod name;
mod op;
mod program;
mod regset;
mod runner;
mod runtime;
mod shader;
mod texel;
mod value;
mod wave;

pub use error::{Fault, FaultKind, LaunchError, LoadError};
pub use image::{Image, Sampler, TexelFormat, Wrap};
pub use launch::{Launch, Stats};
pub use load::CodeObject;
pub use shader::{Export, Message, ShaderLaunch, ShaderOutcome};
