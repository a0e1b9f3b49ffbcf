//! The list of passes, and the memory that they work in.

use std::ops::ControlFlow;

use wavelift_ir::{Error, FuncId, Function, Module, Result};

use crate::address_spaces::AddressSpaces;
use crate::analysis::{Clobbers, Uniformity};
use crate::dead_code::DeadCode;
use crate::edit::Body;
use crate::inline::Inliner;
use crate::structure::{self, Layout};
use crate::{Prepared, Target};

/// How hard to work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// Only what correctness needs, or what saves more time later than it takes.
    O0,
    /// Everything.
    O2,
}

/// One function to prepare.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// The module, which must pass the verifier.
    pub module: &'a Module,
    /// A function that the module defines.
    pub function: FuncId,
    /// How hard to work.
    pub level: Level,
    /// The processor.
    pub target: &'a dyn Target,
}

enum Run {
    Always(fn(&mut Optimizer, &Job)),
    OrRefuse(fn(&mut Optimizer, &Job) -> Result<()>),
}

use Level::O0;
use Run::{Always, OrRefuse};

/// Each pass with its name and the lowest level at which it runs.
#[rustfmt::skip]
const PASSES: &[(&str, Level, Run)] = &[
    ("inline",           O0, OrRefuse(|o, job| o.inliner.run(&mut o.body, job.module, job.function))),
    ("lower-switches",   O0, Always(|o, _| structure::lower_switches(&mut o.body))),
    ("address-spaces",   O0, Always(|o, _| o.address_spaces.run(&mut o.body))),
    ("dead-code",        O0, Always(|o, _| o.dead_code.run(&mut o.body.function))),
    ("single-exit",      O0, Always(|o, _| structure::unify_exits(&mut o.body))),
    ("reducible",        O0, Always(|o, _| structure::make_reducible(&mut o.body))),
    ("canonical-loops",  O0, Always(|o, _| structure::canonicalize_loops(&mut o.body))),
    ("order-blocks",     O0, Always(|o, _| o.layout.run(&mut o.body))),
    ("clobbers",         O0, Always(|o, _| o.clobbers.run(&mut o.body.function, &o.layout))),
    ("uniformity",       O0, Always(|o, _| o.uniformity.run(&mut o.body.function, &o.layout))),
];

/// Prepares functions for instruction selection, one after another, in the same memory.
#[derive(Default)]
pub struct Optimizer {
    body: Body,
    inliner: Inliner,
    address_spaces: AddressSpaces,
    dead_code: DeadCode,
    layout: Layout,
    clobbers: Clobbers,
    uniformity: Uniformity,
}

impl Optimizer {
    /// The names of the passes that run at `level`, in order.
    pub fn pass_names(level: Level) -> impl Iterator<Item = &'static str> {
        PASSES.iter().filter(move |pass| pass.1 <= level).map(|pass| pass.0)
    }

    /// Prepares a copy of the job's function.
    ///
    /// `after_pass` is given the name of each pass and its result, which is valid IR. If it breaks, the
    /// answer is `None`, and [`Self::function`] is the result so far.
    pub fn prepare(
        &mut self,
        job: &Job,
        mut after_pass: impl FnMut(&'static str, &Function) -> Result<ControlFlow<()>>,
    ) -> Result<Option<Prepared<'_>>> {
        let source = &job.module.functions[job.function];
        if source.is_declaration() {
            return Err(Error::invalid("a declaration has no code to compile").in_function(&source.name));
        }
        self.body.function.clone_from(source);
        self.body.flow.invalidate();
        for (name, _, run) in PASSES.iter().filter(|pass| pass.1 <= job.level) {
            match run {
                Always(run) => run(self, job),
                OrRefuse(run) => run(self, job)?,
            }
            if after_pass(name, self.function())?.is_break() {
                return Ok(None);
            }
        }
        Ok(Some(Prepared { function: self.function(), layout: &self.layout, uniformity: &self.uniformity }))
    }

    /// The function as the last pass to run left it.
    pub fn function(&self) -> &Function {
        &self.body.function
    }
}
