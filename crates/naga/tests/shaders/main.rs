//! Shaders are compiled with every check on, run on the emulator, and compared with plain Rust.

mod support;

mod built_ins;
mod language;
mod programs;
mod refusals;
mod subgroups;
