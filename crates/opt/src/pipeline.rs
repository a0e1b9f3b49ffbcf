//! The list of passes, and the memory that they work in.

use std::ops::ControlFlow;

use wavelift_ir::{Error, FuncId, Function, Module, Result};

use crate::address_spaces::AddressSpaces;
use crate::analysis::{Clobbers, Uniformity};
use crate::barriers::weaken_barriers;
use crate::branches::{Branches, fold_branches};
use crate::channels::Channels;
use crate::convergence::Tokens;
use crate::dead_code::DeadCode;
use crate::edit::Body;
use crate::expand::expand;
use crate::initial_exec;
use crate::inline::Inliner;
use crate::lanes::expand_lanes;
use crate::loops::{Hoister, Rotator, Unroller};
use crate::narrow_accesses::NarrowAccesses;
use crate::promote::Promoter;
use crate::simplify::Simplifier;
use crate::structure::{self, Layout};
use crate::wave_atomics::WaveAtomics;
use crate::whole_wave_calls;
use crate::{CallGraph, Prepared, Target};

/// How many levels of a nest of loops may be unrolled.
const UNROLLED_LEVELS: u32 = 4;

/// With more values than this, the passes together need more memory than a core's cache holds.
const LARGE_FUNCTION: usize = 2000;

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
    /// Its calls.
    pub calls: &'a CallGraph,
    /// A function that the module defines.
    pub function: FuncId,
    /// How hard to work.
    pub level: Level,
    /// The processor.
    pub target: &'a dyn Target,
}

/// A pass, by what it returns.
enum Run {
    Plain(fn(&mut Optimizer, &Job)),
    /// Whether it made room for `simplify` to find more.
    Enabling(fn(&mut Optimizer, &Job) -> bool),
    /// The same, unless it refuses the function.
    Fallible(fn(&mut Optimizer, &Job) -> Result<bool>),
}

#[derive(Clone, Copy, PartialEq)]
enum When {
    Always,
    AtO2,
    /// At `-O2`, if an enabling pass has changed something.
    IfEnabled,
    /// At `-O0` too if something was inlined, whose constant arguments may leave most of it dead.
    AtO2OrIfInlined,
}

use Run::{Enabling, Fallible, Plain};
use When::{Always, AtO2, AtO2OrIfInlined, IfEnabled};

#[rustfmt::skip]
const PASSES: &[(&str, When, Run)] = &[
    ("inline",          Always,    Fallible(|o, job| o.inline(job).map(|()| false))),
    ("lower-switches",  Always,    Plain(|o, _| structure::lower_switches(&mut o.body))),
    ("expand-lanes",    Always,    Fallible(|o, job| expand_lanes(&mut o.body, job.target).map(|()| false))),
    ("merge-blocks",    Always,    Plain(|o, _| o.branches.merge_blocks(&mut o.body))),
    ("promote-slots",   Always,    Plain(|o, job| _ = o.promote_slots(job))),
    ("address-spaces",  Always,    Plain(|o, _| o.address_spaces.run(&mut o.body))),
    ("rotate-loops",    AtO2,      Plain(|o, _| o.rotator.run(&mut o.body))),
    ("simplify",        AtO2OrIfInlined, Plain(Optimizer::simplify)),
    ("promote-more",    AtO2,      Enabling(Optimizer::promote_more)),
    ("unroll",          AtO2,      Plain(Optimizer::unroll)),
    ("promote-indexed", AtO2,      Enabling(Optimizer::promote_indexed)),
    ("expand",          Always,    Fallible(|o, job| expand(&mut o.body, job.target))),
    ("branches",        AtO2,      Enabling(|o, _| o.branches.simplify(&mut o.body))),
    ("simplify-again",  IfEnabled, Plain(Optimizer::simplify)),
    ("branches-again",  IfEnabled, Plain(|o, _| _ = o.branches.simplify(&mut o.body))),
    ("fold-branches",   Always,    Plain(|o, _| _ = fold_branches(&mut o.body))),
    ("single-exit",     Always,    Plain(|o, _| structure::unify_exits(&mut o.body))),
    ("reducible",       Always,    Plain(|o, _| structure::make_reducible(&mut o.body))),
    ("convergence",     Always,    Fallible(|o, _| o.tokens.extend_loops(&mut o.body).map(|()| false))),
    ("canonical-loops", Always,    Plain(|o, _| structure::canonicalize_loops(&mut o.body))),
    ("hoist",           AtO2,      Plain(|o, job| o.hoister.run(&mut o.body, job.module))),
    ("narrow-accesses", AtO2,      Plain(Optimizer::join_narrow_accesses)),
    ("barriers",        AtO2,      Plain(|o, job| weaken_barriers(&mut o.body.function, job.target.lanes()))),
    ("dead-code",       Always,    Plain(|o, _| o.dead_code.run(&mut o.body.function))),
    ("image-channels",  AtO2,      Plain(|o, _| o.channels.run(&mut o.body.function))),
    ("wave-atomics",    AtO2,      Plain(Optimizer::combine_atomics)),
    ("order-blocks",    Always,    Plain(|o, _| o.layout.run(&mut o.body))),
    ("clobbers",        Always,    Plain(|o, job| o.clobbers.run(job.module, &mut o.body.function, &o.layout))),
    ("uniformity",      Always,    Plain(|o, _| o.uniformity.run(&mut o.body.function, &o.layout))),
];

fn passes(level: Level) -> impl Iterator<Item = &'static (&'static str, When, Run)> {
    PASSES.iter().filter(move |(_, when, _)| matches!(when, Always | AtO2OrIfInlined) || level == Level::O2)
}

/// Prepares functions for instruction selection, one after another, in the same memory.
#[derive(Default)]
pub struct Optimizer {
    body: Body,
    inliner: Inliner,
    has_inlined: bool,
    /// Whether lanes may be switched on past the entry, which rules out the passes that only improve the code.
    sets_exec_late: bool,
    promoter: Promoter,
    address_spaces: AddressSpaces,
    simplifier: Simplifier,
    branches: Branches,
    rotator: Rotator,
    unroller: Unroller,
    hoister: Hoister,
    narrow_accesses: NarrowAccesses,
    dead_code: DeadCode,
    channels: Channels,
    wave_atomics: WaveAtomics,
    layout: Layout,
    clobbers: Clobbers,
    uniformity: Uniformity,
    tokens: Tokens,
}

impl Optimizer {
    /// The names of the passes that run at `level`, in order.
    pub fn pass_names(level: Level) -> impl Iterator<Item = &'static str> {
        passes(level).map(|(name, ..)| *name)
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
        self.body.replacements.clear();
        let mut enabled = false;
        for (name, when, run) in passes(job.level) {
            match run {
                _ if *when != Always && self.sets_exec_late => {}
                _ if *when == IfEnabled && !enabled => {}
                _ if *when == AtO2OrIfInlined && job.level == Level::O0 && !self.has_inlined => {}
                Plain(run) => run(self, job),
                Enabling(run) => enabled |= run(self, job),
                Fallible(run) => enabled |= run(self, job)?,
            }
            if after_pass(name, self.function())?.is_break() {
                return Ok(None);
            }
        }
        self.tokens.detach(&mut self.body.function);
        let is_large = self.function().value_count() > LARGE_FUNCTION;
        if is_large {
            self.keep_only_results();
        }
        Ok(Some(Prepared {
            is_large,
            tokens: &self.tokens,
            function: self.function(),
            layout: &self.layout,
            uniformity: &self.uniformity,
            objects: &self.clobbers.objects,
        }))
    }

    fn keep_only_results(&mut self) {
        let Self { body: Body { function, .. }, layout, clobbers, uniformity, tokens, .. } =
            std::mem::take(self);
        (self.body.function, self.layout, self.tokens) = (function, layout, tokens);
        (self.clobbers, self.uniformity) = (clobbers, uniformity);
    }

    /// The function as the last pass to run left it.
    pub fn function(&self) -> &Function {
        &self.body.function
    }

    fn inline(&mut self, job: &Job) -> Result<()> {
        let has_calls = job.calls.callees(job.function).next().is_some();
        let blocks = self.body.function.block_count();
        self.sets_exec_late = initial_exec::move_up(&mut self.body.function);
        if has_calls {
            self.inliner.run(&mut self.body, job.module, job.calls)?;
        } else {
            self.body.finish_edges();
        }
        self.has_inlined = self.body.function.block_count() > blocks;
        while has_calls && whole_wave_calls::mark(&mut self.body.function, job.module) {
            self.inliner.run(&mut self.body, job.module, job.calls)?;
        }
        if has_calls {
            whole_wave_calls::move_markers_to_arguments(&mut self.body.function, job.module);
            self.sets_exec_late = initial_exec::move_up(&mut self.body.function);
        }
        Ok(())
    }

    fn promote_slots(&mut self, job: &Job) -> bool {
        self.promoter.run(&mut self.body, &job.module.types, &mut self.dead_code)
    }

    /// Folding may have made offsets constant.
    fn promote_more(&mut self, job: &Job) -> bool {
        let promoted = self.promote_slots(job);
        if promoted {
            self.address_spaces.run(&mut self.body);
        }
        promoted
    }

    fn promote_indexed(&mut self, job: &Job) -> bool {
        self.promoter.run_on_indexed(&mut self.body, &job.module.types, &mut self.dead_code)
    }

    fn join_narrow_accesses(&mut self, job: &Job) {
        if job.target.has_unaligned_access() {
            self.narrow_accesses.run(&mut self.body.function);
        }
    }

    fn combine_atomics(&mut self, job: &Job) {
        self.wave_atomics.run(&mut self.body, &mut self.layout, &mut self.uniformity, job.target.lanes());
    }

    /// A loop becomes an innermost one when those inside it are gone.
    fn unroll(&mut self, job: &Job) {
        self.unroller.reset();
        for _ in 0..UNROLLED_LEVELS {
            if !self.unroller.run(&mut self.body) {
                break;
            }
            self.branches.merge_blocks(&mut self.body);
            self.simplify(job);
            if self.promote_more(job) {
                self.simplify(job);
            }
        }
    }

    fn simplify(&mut self, job: &Job) {
        self.simplifier.run(&mut self.body, job.module);
        self.dead_code.run(&mut self.body.function);
    }
}
