//! `wavelift compile`.

use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use clap::{Args, ValueEnum};
use wavelift::inspect::{Form, Observer, pass_names};
use wavelift::{Compiler, Error, ErrorKind, OptLevel, Program, Selector, Target, WaveSize};

use crate::{BAD_INPUT, Failure, INTERNAL_ERROR, files};

#[derive(Args)]
pub struct Options {
    /// A file of LLVM IR text, or - for standard input
    input: PathBuf,
    /// The processor or target id, such as gfx1100 or gfx90a:xnack-
    #[arg(long, value_name = "PROCESSOR")]
    mcpu: Target,
    /// The wave size [default: the processor's own]
    #[arg(long, value_enum)]
    wave: Option<Wave>,
    /// The triple [default: the module's, or else amdgcn-amd-amdhsa]
    #[arg(long)]
    triple: Option<String>,
    /// The optimisation level
    #[arg(short = 'O', value_enum, default_value = "2")]
    level: Effort,
    /// Modes to turn on or off, separated by commas
    #[arg(long, value_enum, value_delimiter = ',', allow_hyphen_values = true)]
    mattr: Vec<Mode>,
    /// The instruction selector
    #[arg(long, value_enum, default_value = "global")]
    isel: Isel,
    /// What to write
    #[arg(long, value_enum, default_value = "hsaco")]
    emit: Emit,
    /// With --emit ll or mir, the pass whose result to write [default: the last that has that form]
    #[arg(long, value_name = "PASS")]
    stop_after: Option<String>,
    /// Run the verifiers and checkers between passes
    #[arg(long)]
    verify: bool,
    /// Print the time that each pass takes to standard error
    #[arg(long)]
    time_passes: bool,
    /// Print the registers and memory of each kernel to standard error
    #[arg(long)]
    stats: bool,
    /// The output file, or - for standard output [default: standard output for text, else the input's name
    /// with a new extension in the current directory]
    #[arg(short, value_name = "OUT")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Wave {
    #[value(name = "32")]
    Narrow,
    #[value(name = "64")]
    Wide,
}

#[derive(Clone, Copy, ValueEnum)]
enum Effort {
    #[value(name = "0")]
    Least,
    #[value(name = "2")]
    Most,
}

#[derive(Clone, Copy, ValueEnum)]
enum Mode {
    #[value(name = "+cumode")]
    Cu,
    #[value(name = "-cumode")]
    Wgp,
    #[value(name = "+flat-for-global")]
    FlatForGlobal,
    #[value(name = "-flat-for-global")]
    BufferForGlobal,
}

#[derive(Clone, Copy, ValueEnum)]
enum Isel {
    Global,
    Dag,
}

#[derive(Clone, Copy, ValueEnum)]
enum Emit {
    /// A linked code object, ready to load
    Hsaco,
    /// A relocatable object
    Obj,
    /// Assembly
    Asm,
    /// Machine IR
    Mir,
    /// The graphs of the dag selector, for Graphviz
    Dag,
    /// LLVM IR, after the clean-up
    Ll,
}

impl Options {
    fn target(&self) -> Result<Target, Error> {
        let mut target = self.mcpu;
        if let Some(wave) = self.wave {
            target = target.with_wave_size([WaveSize::Wave32, WaveSize::Wave64][wave as usize])?;
        }
        if let Some(triple) = &self.triple {
            target = target.with_triple(triple)?;
        }
        Ok(self.mattr.iter().fold(target, |target, mode| match mode {
            Mode::Cu | Mode::Wgp => target.with_cu_mode(matches!(mode, Mode::Cu)),
            Mode::FlatForGlobal | Mode::BufferForGlobal => {
                target.with_flat_for_global(matches!(mode, Mode::FlatForGlobal))
            }
        }))
    }

    fn level(&self) -> OptLevel {
        [OptLevel::O0, OptLevel::O2][self.level as usize]
    }

    /// The form to print, if the output is a stage on the way.
    fn form(&self) -> Result<Option<Form>, Failure> {
        let form = match self.emit {
            Emit::Mir => Some(Form::Mir),
            Emit::Dag => Some(Form::Dag),
            Emit::Ll => Some(Form::Ir),
            Emit::Hsaco | Emit::Obj | Emit::Asm => None,
        };
        if self.stats && form.is_some() {
            return Err(Failure::wrong_call("--stats needs --emit hsaco, obj or asm"));
        }
        match (&self.stop_after, form.map(|form| pass_names(form, self.level()))) {
            (Some(_), None) => Err(Failure::wrong_call("--stop-after needs --emit ll or --emit mir")),
            (Some(pass), Some(names)) if !names.contains(&pass.as_str()) => {
                Err(Failure::wrong_call(format_args!(
                    "no pass named `{pass}` gives that output; those that do are {}",
                    names.join(", ")
                )))
            }
            _ => Ok(form),
        }
    }

    fn output(&self) -> PathBuf {
        self.output.clone().unwrap_or_else(|| match (self.emit, self.input.file_name()) {
            (Emit::Hsaco, Some(name)) if name != "-" => Path::new(name).with_extension("hsaco"),
            (Emit::Obj, Some(name)) if name != "-" => Path::new(name).with_extension("o"),
            _ => "-".into(),
        })
    }
}

pub fn compile(options: &Options) -> Result<(), Failure> {
    let (target, form) = (options.target().map_err(Failure::wrong_call)?, options.form()?);
    let mut compiler = Compiler::new(target)
        .with_opt_level(options.level())
        .with_selector([Selector::Global, Selector::Dag][options.isel as usize])
        .with_verification(options.verify);
    let source = files::read(&options.input)?;
    let mut observer = Observer::default();
    if options.time_passes {
        observer.start_clock();
    }
    let bytes = translate(options, form, &source, &mut compiler, &mut observer);
    let bytes = bytes.map_err(|error| diagnose(&error, &options.input, &source))?;
    if options.time_passes {
        print_times(&observer);
    }
    // The process is about to end, which frees the compiler's memory faster than dropping it would.
    std::mem::forget(compiler);
    files::write(&options.output(), &bytes)
}

fn translate(
    options: &Options,
    form: Option<Form>,
    source: &[u8],
    compiler: &mut Compiler,
    observer: &mut Observer,
) -> Result<Vec<u8>, Error> {
    let module = wavelift::parse(source)?;
    observer.lap("read");
    if let Some(form) = form {
        return observer
            .print(compiler, &module, form, options.stop_after.as_deref())
            .map(String::into_bytes);
    }
    let program = observer.compile(compiler, &module)?;
    let bytes = match options.emit {
        Emit::Obj => program.relocatable_object()?,
        Emit::Asm => program.assembly()?.into_bytes(),
        _ => program.code_object()?,
    };
    observer.lap("emit");
    if options.stats {
        print_stats(&program);
    }
    Ok(bytes)
}

fn print_times(observer: &Observer) {
    let total = observer.times().iter().map(|(_, time)| *time).sum();
    for &(pass, time) in observer.times().iter().chain(&[("total", total)]) {
        eprintln!(
            "{pass:<18} {:>10.3} ms {:>5.1}%",
            time.as_secs_f64() * 1e3,
            100.0 * time.div_duration_f64(total)
        );
    }
}

fn print_stats(program: &Program) {
    eprintln!("VGPRs  SGPRs  LDS bytes  scratch bytes  VGPR spills  SGPR spills  occupancy  kernel");
    for kernel in program.kernels() {
        let (vgprs, sgprs, lds, scratch) =
            (kernel.vgprs(), kernel.sgprs(), kernel.lds_bytes(), kernel.scratch_bytes());
        let (vgpr_spills, sgpr_spills, waves) =
            (kernel.vgpr_spills(), kernel.sgpr_spills(), kernel.occupancy());
        let name = kernel.name();
        eprintln!(
            "{vgprs:>5}  {sgprs:>5}  {lds:>9}  {scratch:>13}  {vgpr_spills:>11}  {sgpr_spills:>11}  {waves:>9}  {name}"
        );
    }
}

/// The error with its file, line and column, and the line itself.
fn diagnose(error: &Error, path: &Path, source: &[u8]) -> Failure {
    let is_internal = error.kind() == ErrorKind::Internal;
    let blame = if is_internal { "this is a bug in wavelift: " } else { "" };
    let function = error.function().map_or(String::new(), |name| format!("in function `{name}`: "));
    let (path, text) = (path.display().to_string(), String::from_utf8_lossy(source));
    let line = error.position().and_then(|at| {
        Some((at, text.trim_start_matches('\u{feff}').lines().nth((at.line() as usize).checked_sub(1)?)?))
    });
    let report = match line {
        Some((at, line)) => {
            let column = line.char_indices().nth((at.column() as usize).saturating_sub(1));
            let span =
                column.map_or(line.len()..line.len(), |(start, first)| start..start + first.len_utf8());
            let snippet = Snippet::source(line).path(&path).line_start(at.line() as usize);
            let title = Level::ERROR.primary_title(format!("{blame}{function}{}", error.message()));
            Renderer::plain().render(&[title.element(snippet.annotation(AnnotationKind::Primary.span(span)))])
        }
        None => {
            let place = error.position().map_or(String::new(), |at| format!(":{at}"));
            format!("error: {path}{place}: {blame}{function}{}", error.message())
        }
    };
    Failure { report, status: if is_internal { INTERNAL_ERROR } else { BAD_INPUT } }
}
