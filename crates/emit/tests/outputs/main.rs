//! Tests of the three outputs: read back with `object`, and held against LLVM's tools.

mod errors;
mod inputs;
mod linked;
mod llvm;
mod samples;
