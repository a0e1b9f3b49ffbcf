//! Tests of the passes: on files of LLVM IR, and on random programs that a model of a wave runs.

mod files;
mod guarantees;
mod programs;
mod random;
mod wave;

use std::ops::ControlFlow;

use wavelift_ir::{FuncId, Module, Result, RmwOp, Verifier};
use wavelift_opt::{Atomic, CallGraph, Job, Level, Optimizer, Prepared, Target};

/// A processor whose only atomic update is an integer addition.
struct AddOnly;

impl Target for AddOnly {
    fn lanes(&self) -> u32 {
        64
    }

    fn permutes_whole_wave(&self) -> bool {
        true
    }

    fn has_unaligned_access(&self) -> bool {
        true
    }

    fn has_atomic(&self, atomic: Atomic) -> bool {
        atomic.op == RmwOp::Add
    }
}

fn read(text: &str) -> Module {
    wavelift_text::read(text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// Prepares `function` as far as the pass `last`, and verifies it after each pass.
fn prepare<'a>(
    optimizer: &'a mut Optimizer,
    module: &Module,
    function: FuncId,
    level: Level,
    last: Option<&str>,
) -> Result<Option<Prepared<'a>>> {
    let job = Job { module, calls: &CallGraph::new(module), function, level, target: &AddOnly };
    let mut verifier = Verifier::default();
    optimizer.prepare(&job, |pass, function| {
        verifier.function(module, function).unwrap_or_else(|error| panic!("after {pass}: {error}"));
        Ok(if last == Some(pass) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    })
}
