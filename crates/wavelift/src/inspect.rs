//! Looks inside the pipeline, for the `wavelift` command and the project's own tests and benchmarks.
//!
//! None of this is part of the public API: it may change in any release.

use std::fmt::Write;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use wavelift_amdgpu::Amdgpu;
use wavelift_ir::{self as ir, Error, Result};
use wavelift_opt::{Level, Optimizer, Prepared};

use crate::pipeline::mir_passes;
use crate::{Compiler, Module, OptLevel, Program, Selector, draw};

/// A form in which a function can be printed part of the way through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// LLVM IR.
    Ir,
    /// Machine IR.
    Mir,
    /// The graphs of the `dag` selector, for Graphviz. Asking for them chooses that selector.
    Dag,
    /// The control-flow graph with its divergent branches, for Graphviz.
    Cfg,
}

/// The names of the passes whose result has `form`, in order.
pub fn pass_names(form: Form, level: OptLevel) -> Vec<&'static str> {
    match form {
        Form::Ir => {
            Optimizer::pass_names(if level == OptLevel::O0 { Level::O0 } else { Level::O2 }).collect()
        }
        Form::Mir => mir_passes(level).map(|(name, ..)| name).collect(),
        Form::Dag => vec!["isel"],
        Form::Cfg => vec!["uniformity"],
    }
}

/// A function after a pass.
pub(crate) enum View<'a> {
    Ir(ir::FuncId, &'a ir::Function),
    Mir(&'a wavelift_mir::Function, &'a Amdgpu),
    Dag(&'a str),
}

/// Watches one compilation. By default it does nothing.
#[derive(Default)]
pub struct Observer {
    stop_after: Option<&'static str>,
    /// The form that is being printed.
    form: Option<Form>,
    functions: Vec<(ir::FuncId, ir::Function)>,
    text: String,
    clock: Option<Instant>,
    times: Vec<(&'static str, Duration)>,
    rules: Option<Vec<&'static str>>,
}

impl Observer {
    /// Starts to time passes.
    pub fn start_clock(&mut self) {
        self.clock = Some(Instant::now());
    }

    /// Puts the time since the last lap down to `name`.
    pub fn lap(&mut self, name: &'static str) {
        let Some(clock) = &mut self.clock else { return };
        let elapsed = std::mem::replace(clock, Instant::now()).elapsed();
        match self.times.iter_mut().find(|(other, _)| *other == name) {
            Some((_, total)) => *total += elapsed,
            None => self.times.push((name, elapsed)),
        }
    }

    /// The time that each pass has taken.
    pub fn times(&self) -> &[(&'static str, Duration)] {
        &self.times
    }

    /// The text of each selection rule that was applied since the last call. The first call starts the record.
    pub fn take_applied_rules(&mut self) -> Vec<&'static str> {
        self.rules.replace(Vec::new()).unwrap_or_default()
    }

    /// Compiles `module`.
    pub fn compile(&mut self, compiler: &mut Compiler, module: &Module) -> Result<Program> {
        compiler.run(module.ir(), self)
    }

    /// Prints `module` as it is after the pass named `stop_after`, or else after the last that has `form`.
    #[inline(never)]
    pub fn print(
        &mut self,
        compiler: &mut Compiler,
        module: &Module,
        form: Form,
        stop_after: Option<&str>,
    ) -> Result<String> {
        let names = pass_names(form, compiler.options.level);
        let pass = names.iter().copied().rfind(|&name| stop_after.is_none_or(|wanted| wanted == name));
        let unknown = || Error::invalid(format!("the passes that give this form are {}", names.join(", ")));
        self.stop_after = Some(pass.ok_or_else(unknown)?);
        self.form = Some(form);
        let selector = compiler.options.selector;
        if self.wants_graphs() {
            compiler.options.selector = Selector::Dag;
        }
        let outcome = compiler.run(module.ir(), self);
        (self.stop_after, self.form, compiler.options.selector) = (None, None, selector);
        let (functions, text) = (std::mem::take(&mut self.functions), std::mem::take(&mut self.text));
        outcome?;
        if form != Form::Ir {
            return Ok(text);
        }
        let mut result = module.ir().clone();
        functions.into_iter().for_each(|(id, function)| result.functions[id] = function);
        Ok(wavelift_text::print(&result))
    }

    pub(crate) fn after(&mut self, pass: &'static str, view: View) -> ControlFlow<()> {
        self.lap(pass);
        if self.stop_after != Some(pass) || self.form == Some(Form::Cfg) {
            return ControlFlow::Continue(());
        }
        match view {
            View::Ir(id, function) => self.functions.push((id, function.clone())),
            View::Mir(function, machine) => drop(write!(self.text, "{}", function.display(machine))),
            View::Dag(drawing) => self.text.push_str(drawing),
        }
        ControlFlow::Break(())
    }

    /// Draws `function` if that is what is wanted, and says whether it did.
    pub(crate) fn draws_control_flow(&mut self, module: &ir::Module, function: Prepared) -> bool {
        self.form == Some(Form::Cfg) && draw::control_flow(&mut self.text, module, function).is_ok()
    }

    /// Whether it has been asked for nothing. Otherwise it must see every function, in order.
    pub(crate) fn is_idle(&self) -> bool {
        self.form.is_none() && self.clock.is_none() && self.rules.is_none()
    }

    pub(crate) fn wants_graphs(&self) -> bool {
        self.form == Some(Form::Dag)
    }

    pub(crate) fn wants_rules(&self) -> bool {
        self.rules.is_some()
    }

    pub(crate) fn note_rules(&mut self, applied: Vec<&'static str>) {
        self.rules.get_or_insert_default().extend(applied);
    }
}
