//! Runs small programs, built from instructions, on the emulator.

mod arithmetic;
mod coverage;
mod faults;
mod hazards;
mod lanes;
mod launching;
mod matrix;
mod memory;
mod shaders;
mod support;
mod waits;
