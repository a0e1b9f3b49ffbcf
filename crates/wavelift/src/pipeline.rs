//! The passes that take one function from IR to finished code, in order.

use std::mem::take;
use std::ops::ControlFlow;

use wavelift_amdgpu::late::Late;
use wavelift_amdgpu::{
    AccessMerger, AccumulatorBanks, Amdgpu, CodeMotion, Compiled, DppFolder, ExecLowering, FunctionAbi,
    Lowering, NativeAtomics, OperandLegalizer, Scheduler, SiblingJoiner, Summary, WaveModes, fit_assembly,
    park_spills,
};
use wavelift_ir::{self as ir, Error, ErrorKind, FuncId, Remark, Result, Verifier};
use wavelift_isa::Code;
use wavelift_isel::Translator;
use wavelift_mir::Function;
use wavelift_opt::{Level, Optimizer, Prepared};
use wavelift_regalloc::{self as regalloc, Allocator, Usage};

use crate::compiler::{Backend, Options};
use crate::inspect::{Observer, View};
use crate::{OptLevel, Selector};

type Pass = fn(&mut Passes, &mut Unit) -> Result<()>;

/// Frees memory that no later pass reads.
type Free = fn(&mut Passes);

/// The passes on machine IR, each with what it is the last to need. Those on the IR come first, and are listed in
/// `wavelift-opt`.
#[rustfmt::skip]
const MIR_PASSES: &[(&str, Pass, Free)] = &[
    ("translate",        translate,     |_| {}),
    ("banks",            assign_banks,  |_| {}),
    ("isel",             select,        |p| _ = (take(&mut p.translator), take(&mut p.selector), take(&mut p.merger))),
    ("machine-cse",      share,         |_| {}),
    ("machine-licm",     hoist,         |_| {}),
    ("machine-sink",     sink,          |p| _ = take(&mut p.motion)),
    ("machine-pack",     join_siblings, |p| _ = take(&mut p.siblings)),
    ("machine-schedule", schedule,      |p| _ = take(&mut p.scheduler)),
    ("modes",            choose_lanes,  |p| _ = take(&mut p.modes)),
    ("exec",             lower_exec,    |p| _ = take(&mut p.exec)),
    ("machine-dpp",      fold_moves,    |p| _ = take(&mut p.dpp)),
    ("regalloc",         allocate,      |p| _ = take(&mut p.allocator)),
];

/// The passes on machine IR that run at `level`. Those named `machine-*` only improve the code.
pub(crate) fn mir_passes(level: OptLevel) -> impl Iterator<Item = (&'static str, Pass, Free)> {
    MIR_PASSES
        .iter()
        .copied()
        .filter(move |(name, ..)| level != OptLevel::O0 || !name.starts_with("machine-"))
}

/// The passes on plain instructions, each with whether it only improves the code.
#[rustfmt::skip]
const CODE_PASSES: &[(&str, bool, Pass)] = &[
    ("lower",   false, lower),
    ("shifts",  false, |p, u| { p.late.move_shift_amounts(u.machine().target(), &mut u.code); Ok(()) }),
    ("skips",   true,  |p, u| { p.late.remove_skips(&mut u.code); Ok(()) }),
    ("pairs",   true,  |p, u| { p.late.pair(u.machine().target(), &mut u.code); Ok(()) }),
    ("pack",    true,  pack),
    ("waits",   false, |p, u| { p.late.insert_waits(u.machine().target(), &mut u.code, u.abi.entry()); Ok(()) }),
    ("hazards", false, |p, u| { p.late.cure_hazards(u.machine().target(), &mut u.code, u.abi.entry()); Ok(()) }),
    ("hints",   true,  |p, u| { p.late.add_hints(u.machine().target(), &mut u.code); Ok(()) }),
    ("relax",   false, relax_branches),
];

/// One function to compile.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub module: &'a ir::Module,
    pub summary: &'a Summary,
    pub function: FuncId,
    pub backend: &'a Backend,
    pub options: Options,
}

/// The memory of every pass.
#[derive(Default)]
pub(crate) struct Pipeline {
    optimizer: Optimizer,
    verifier: Verifier,
    passes: Passes,
}

#[derive(Default)]
pub(crate) struct Passes {
    mir: Function,
    translator: Translator,
    selector: wavelift_isel::Selector,
    merger: AccessMerger,
    siblings: SiblingJoiner,
    scheduler: Scheduler,
    accumulators: AccumulatorBanks,
    operands: OperandLegalizer,
    modes: WaveModes,
    motion: CodeMotion,
    exec: ExecLowering,
    dpp: DppFolder,
    allocator: Allocator,
    lowering: Lowering,
    late: Late,
}

/// What belongs to the function that is being compiled.
pub(crate) struct Unit<'a> {
    job: Job<'a>,
    source: Prepared<'a>,
    abi: FunctionAbi<'a>,
    usage: Usage,
    code: Code,
    remarks: Vec<Remark>,
    /// The graphs of the `dag` selector, if they were asked for.
    drawing: Option<String>,
}

impl<'a> Unit<'a> {
    fn machine(&self) -> &'a Amdgpu {
        &self.job.backend.machine
    }
}

impl Pipeline {
    /// The finished function, unless the observer stopped it on the way.
    pub fn run(&mut self, job: Job, observer: &mut Observer) -> Result<Option<Compiled>> {
        let Backend { machine, rules } = job.backend;
        let level = if job.options.level == OptLevel::O0 { Level::O0 } else { Level::O2 };
        let target = &NativeAtomics(machine, rules);
        let calls = job.summary.calls();
        let prepare = wavelift_opt::Job { module: job.module, calls, function: job.function, level, target };
        let prepared = self.optimizer.prepare(&prepare, |pass, function| {
            if job.options.verify {
                self.verifier
                    .function(job.module, function)
                    .map_err(|error| broken_by(pass, error.message()))?;
            }
            Ok(observer.after(pass, View::Ir(job.function, function)))
        })?;
        let Some(source) = prepared else { return Ok(None) };
        if observer.draws_control_flow(job.module, source) {
            return Ok(None);
        }

        let abi = FunctionAbi::new((job.module, job.summary), (job.function, source.function()), machine)?;
        let drawing = observer.wants_graphs().then(String::new);
        let mut unit = Unit {
            job,
            source,
            abi,
            usage: Usage::default(),
            code: Code::new(),
            remarks: Vec::new(),
            drawing,
        };
        let passes = &mut self.passes;
        if observer.wants_rules() {
            passes.selector.take_applied_rules();
        }
        for (name, pass, free) in mir_passes(job.options.level) {
            pass(passes, &mut unit)?;
            if job.options.verify {
                passes.mir.verify(machine).map_err(|error| broken_by(name, error))?;
            }
            let view = unit.drawing.as_deref().map_or(View::Mir(&passes.mir, machine), View::Dag);
            if observer.after(name, view) == ControlFlow::Break(()) {
                return Ok(None);
            }
            if observer.wants_rules() {
                observer.note_rules(passes.selector.take_applied_rules());
            }
            if source.is_large {
                free(passes);
            }
        }
        for &(name, _, pass) in CODE_PASSES.iter().filter(|(_, improves, _)| !improves || level != Level::O0)
        {
            pass(passes, &mut unit)?;
            observer.lap(name);
        }
        let mut compiled = unit.abi.finish(unit.code, unit.usage);
        compiled.remarks.append(&mut unit.remarks);
        Ok(Some(compiled))
    }
}

fn broken_by(pass: &str, problem: impl std::fmt::Display) -> Error {
    Error::internal(format!("after `{pass}`: {problem}"))
}

fn translate(passes: &mut Passes, unit: &mut Unit) -> Result<()> {
    let Backend { machine, rules } = unit.job.backend;
    passes.mir.clear();
    passes.translator.repeat_offsets(unit.job.options.selector == Selector::Dag);
    passes.translator.translate(
        unit.source,
        unit.job.module,
        (machine, rules),
        &mut unit.abi,
        &mut passes.mir,
    )?;
    unit.remarks.extend_from_slice(passes.translator.remarks());
    Ok(())
}

fn assign_banks(passes: &mut Passes, unit: &mut Unit) -> Result<()> {
    passes.selector.assign_banks(&mut passes.mir, &unit.job.backend.rules);
    Ok(())
}

fn select(passes: &mut Passes, unit: &mut Unit) -> Result<()> {
    let (Backend { machine, rules }, facts) = (unit.job.backend, passes.translator.facts());
    match unit.job.options.selector {
        Selector::Global => passes.selector.select_global(&mut passes.mir, machine, rules, facts)?,
        Selector::Dag => {
            let limits = unit.abi.register_options(&passes.mir);
            let registers = [limits.scalars, limits.preferred_vectors.unwrap_or(limits.vectors)];
            // Where the machine scheduler follows, it does better from the order of the source. In a pixel
            // shader that order also says what runs with helper lanes.
            let is_pixel_shader = unit.source.function().call_conv == ir::CallConv::Pixel;
            let registers = (unit.job.options.level == OptLevel::O0 && !is_pixel_shader).then_some(registers);
            let drawing = unit.drawing.as_mut();
            passes.selector.select_dag(&mut passes.mir, machine, rules, facts, registers, drawing)?
        }
    }
    unit.abi.place_inputs(&mut passes.mir);
    if unit.job.options.level != OptLevel::O0 {
        passes.merger.run(&mut passes.mir, machine, unit.source.function(), facts);
    }
    passes.accumulators.run(&mut passes.mir, machine, unit.abi.accumulators());
    passes.operands.run(&mut passes.mir, machine)
}

fn share(passes: &mut Passes, unit: &mut Unit) -> Result<()> {
    passes.motion.survey(&passes.mir, unit.machine(), &unit.abi.register_options(&passes.mir));
    passes.motion.share(&mut passes.mir);
    Ok(())
}

fn hoist(passes: &mut Passes, _: &mut Unit) -> Result<()> {
    passes.motion.hoist(&mut passes.mir);
    Ok(())
}

fn sink(passes: &mut Passes, unit: &mut Unit) -> Result<()> {
    passes.motion.sink(&mut passes.mir, unit.machine());
    Ok(())
}

fn join_siblings(passes: &mut Passes, unit: &mut Unit) -> Result<()> {
    if unit.source.function().attributes.allows_packed_singles() {
        passes.siblings.run(&mut passes.mir, unit.machine());
    }
    Ok(())
}

fn schedule(passes: &mut Passes, unit: &mut Unit) -> Result<()> {
    passes.mir.drop_tokens();
    let limits = unit.abi.register_options(&passes.mir);
    passes.scheduler.run(&mut passes.mir, unit.machine(), &limits, unit.source.function().call_conv);
    Ok(())
}

fn choose_lanes(passes: &mut Passes, unit: &mut Unit) -> Result<()> {
    passes.mir.drop_tokens();
    passes.modes.run(&mut passes.mir, unit.machine(), unit.source.function(), unit.job.options.verify)
}

fn lower_exec(passes: &mut Passes, unit: &mut Unit) -> Result<()> {
    passes.exec.run(&mut passes.mir, unit.machine());
    Ok(())
}

fn fold_moves(passes: &mut Passes, _: &mut Unit) -> Result<()> {
    if passes.operands.saw_exchange {
        passes.dpp.run(&mut passes.mir);
    }
    Ok(())
}

fn allocate(passes: &mut Passes, unit: &mut Unit) -> Result<()> {
    let mut options =
        regalloc::Options { check: unit.job.options.verify, ..unit.abi.register_options(&passes.mir) };
    if unit.job.options.level == OptLevel::O0 {
        (options.preferred_vectors, options.joins_spills, options.seeks_fewest_spills) = (None, false, false);
        options.sweeps = true;
    }
    fit_assembly(&mut passes.mir, &options);
    unit.usage = passes.allocator.allocate(&mut passes.mir, unit.machine(), &options).map_err(|error| {
        let is_limit = matches!(error, regalloc::Error::OutOfRegisters(..));
        Error::new(if is_limit { ErrorKind::Unsupported } else { ErrorKind::Internal }, error.to_string())
    })?;
    let room = unit.abi.parking_room(&passes.mir);
    park_spills(&mut passes.mir, room, &mut unit.usage);
    Ok(())
}

fn lower(passes: &mut Passes, unit: &mut Unit) -> Result<()> {
    unit.code.begin_block();
    let frame = unit.abi.start_code(&passes.mir, &unit.usage, &mut unit.code)?;
    passes.lowering.run(&passes.mir, unit.machine(), &frame, &mut unit.code)?;
    if unit.source.is_large {
        passes.mir = Function::default();
    }
    Ok(())
}

fn pack(passes: &mut Passes, unit: &mut Unit) -> Result<()> {
    passes.late.pack(unit.machine().target(), &mut unit.code, &unit.source.function().attributes);
    Ok(())
}

fn relax_branches(passes: &mut Passes, unit: &mut Unit) -> Result<()> {
    let outcome = passes.late.relax_branches(unit.machine().target(), &mut unit.code, unit.abi.entry());
    outcome.map_err(|error| Error::internal(error.to_string()))
}
