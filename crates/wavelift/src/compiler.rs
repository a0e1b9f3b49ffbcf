//! The compiler and its options.

use std::cmp::Reverse;

use wavelift_amdgpu::{Amdgpu, Summary, link};
use wavelift_emit::{self as emit, CodeObjectVersion};
use wavelift_ir::{self as ir, Error, Result};
use wavelift_isel::RuleIndex;

use crate::inspect::Observer;
use crate::overrides::Overrides;
use crate::pipeline::{Job, Pipeline};
use crate::{Module, Program, Target, threads};

/// How hard the compiler works on the code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OptLevel {
    /// Only what correctness needs, or what saves more time later than it takes.
    O0,
    /// Everything.
    #[default]
    O2,
}

/// The algorithm that chooses instructions. All of them use the same rules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Selector {
    /// Selects in place over the whole function, and folds across blocks.
    #[default]
    Global,
    /// Works on each block as a graph, in which it also shares and combines operations and orders them afresh.
    Dag,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Options {
    pub level: OptLevel,
    pub selector: Selector,
    pub verify: bool,
}

/// A processor with the rules that apply to it.
pub(crate) struct Backend {
    pub machine: Amdgpu,
    pub rules: RuleIndex<Amdgpu>,
}

/// Compiles modules for one target.
///
/// It keeps its working memory, so that later modules compile faster than the first; only a large function's is
/// mostly freed. It stays usable after an error, and the same module always gives the same bytes.
pub struct Compiler {
    target: Target,
    pub(crate) options: Options,
    pub(crate) overrides: Overrides,
    backend: Option<Backend>,
    threads: usize,
    /// One for each thread that has been used.
    pipelines: Vec<Pipeline>,
}

impl std::fmt::Debug for Compiler {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Compiler").field("target", &self.target).finish_non_exhaustive()
    }
}

impl Compiler {
    /// A compiler with the default options.
    pub fn new(target: Target) -> Self {
        Self {
            target,
            options: Options::default(),
            overrides: Overrides::default(),
            backend: None,
            threads: 1,
            pipelines: Vec::new(),
        }
    }

    /// Sets how hard it works.
    #[must_use]
    pub fn with_opt_level(mut self, level: OptLevel) -> Self {
        self.options.level = level;
        self
    }

    /// Sets how it chooses instructions.
    #[must_use]
    pub fn with_selector(mut self, selector: Selector) -> Self {
        self.options.selector = selector;
        self
    }

    /// Makes it check its own work after every pass, which takes several times as long. A failed check is an
    /// error of kind [`Internal`](crate::ErrorKind::Internal).
    #[must_use]
    pub fn with_verification(mut self, verify: bool) -> Self {
        self.options.verify = verify;
        self
    }

    /// Lets it compile the functions of a module on up to `count` threads, of which the caller's is one. The
    /// others end before [`compile`](Self::compile) returns, and the result is the same. By default it starts none.
    #[must_use]
    pub fn with_threads(mut self, count: usize) -> Self {
        self.threads = count;
        self
    }

    /// Compiles the entry points and the exported functions of `module`, and the others that inlining leaves in use.
    pub fn compile(&mut self, module: &Module) -> Result<Program> {
        self.run(module.ir(), &mut Observer::default())
    }

    pub(crate) fn run(&mut self, module: &ir::Module, observer: &mut Observer) -> Result<Program> {
        let module = &*self.overrides.apply(module);
        let target = self.target.resolve(module)?;
        self.backend.take_if(|backend| *backend.machine.target() != target);
        let backend = self.backend.get_or_insert_with(|| {
            let machine = Amdgpu::new(target);
            Backend { rules: RuleIndex::new(machine), machine }
        });
        let version = match module.code_object_version {
            None | Some(6) => CodeObjectVersion::V6,
            Some(5) => CodeObjectVersion::V5,
            Some(4) => CodeObjectVersion::V4,
            Some(other) => {
                return Err(Error::unsupported(format!("code object version {other} is not supported")));
            }
        };
        let summary = Summary::new(module, &backend.machine);
        observer.lap("set-up");
        let shared = (&summary, &*backend, self.options);
        let compile = |pipeline: &mut Pipeline, function: ir::FuncId, observer: &mut Observer| {
            let ((summary, backend, options), source) = (shared, &module.functions[function]);
            pipeline.run(Job { module, summary, function, backend, options }, observer).map_err(|error| {
                // A pass that fails may leave its memory in any state.
                *pipeline = Pipeline::default();
                error.in_function(&source.name).at(source.position)
            })
        };
        let mut ids: Vec<_> =
            module.functions.keys().filter(|&id| summary.calls().is_compiled(module, id)).collect();
        if observer.is_idle() {
            // With the largest first, the tables of the passes grow only once, and threads end together.
            ids.sort_unstable_by_key(|&id| Reverse(module.functions[id].value_count()));
        }
        let count = if observer.is_idle() { self.threads.min(ids.len()).max(1) } else { 1 };
        self.pipelines.resize_with(self.pipelines.len().max(count), Pipeline::default);
        let mut outcomes: Vec<_> = match &mut self.pipelines[..count] {
            [only] => ids.iter().map(|&id| (id, compile(only, id, observer))).collect(),
            all => threads::map(all, &ids, |own, &id| (id, compile(own, id, &mut Observer::default()))),
        };
        outcomes.sort_unstable_by_key(|&(id, _)| id);
        let compiled = outcomes.into_iter().filter_map(|(_, outcome)| outcome.transpose());
        let mut functions = compiled.collect::<Result<Vec<_>>>()?;
        let remarks = functions.iter_mut().flat_map(|function| function.remarks.drain(..)).collect();
        let printf_formats = module.printf_formats.clone();
        let empty = emit::Program { version, printf_formats, ..emit::Program::new(target) };
        Ok(Program { output: link((module, &summary), &backend.machine, functions, empty)?, remarks })
    }
}
