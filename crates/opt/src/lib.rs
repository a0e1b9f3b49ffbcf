//! IR clean-up, uniformity analysis and control-flow restructuring for wavelift.
//!
//! This crate is internal to wavelift, and its interface may change in any release.
//!
//! An [`Optimizer`] copies one function out of a module, runs the passes listed in `pipeline.rs` on the
//! copy, and returns it as [`Prepared`], whose documentation lists what instruction selection may rely on.

mod address_spaces;
mod analysis;
mod barriers;
mod branches;
mod call_graph;
mod channels;
mod convergence;
mod dead_code;
mod edit;
mod expand;
mod fold;
mod inactive_lanes;
mod initial_exec;
mod inline;
mod lanes;
mod loops;
mod narrow_accesses;
mod pipeline;
mod prepared;
mod promote;
mod simplify;
mod structure;
mod target;
mod wave_atomics;
mod whole_wave_calls;

pub use call_graph::CallGraph;
pub use expand::MAX_INTEGER_BITS;
pub use fold::{compare_integers, sign_extend};
pub use pipeline::{Job, Level, Optimizer};
pub use prepared::Prepared;
pub use structure::LoopRange;
pub use target::{Atomic, Target};
