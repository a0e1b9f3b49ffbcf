//! AMDGPU code generation for wavelift. This crate is internal: its interface may change in any release.
//!
//! It describes the machine to the machine-independent crates ([`Amdgpu`], with the selection rules and the
//! expansions behind it), and holds the passes that know its instructions. Generations differ by the features
//! and tables of `wavelift-isa`, never by a pass of their own.

mod abi;
mod accumulators;
mod assembly;
mod atomics;
mod check;
mod constraints;
mod converting;
mod dpp;
mod exec;
mod expand;
pub mod frame;
mod kernel;
mod lanes;
pub mod late;
mod lower;
mod machine;
mod merge;
mod modes;
mod modifiers;
mod motion;
mod operands;
mod parking;
mod policy;
mod pseudo;
mod rules;
mod schedule;
mod shader;
mod siblings;
mod symbols;
mod touch;

pub use abi::{Compiled, FunctionAbi, Summary};
pub use accumulators::AccumulatorBanks;
pub use assembly::fit_assembly;
pub use atomics::NativeAtomics;
pub use dpp::DppFolder;
pub use exec::ExecLowering;
pub use lower::Lowering;
pub use machine::Amdgpu;
pub use merge::AccessMerger;
pub use modes::WaveModes;
pub use motion::CodeMotion;
pub use operands::OperandLegalizer;
pub use parking::park_spills;
pub use schedule::Scheduler;
pub use siblings::SiblingJoiner;
pub use symbols::link;
