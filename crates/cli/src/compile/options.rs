//! The flags of `wavelift compile`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use usage_rs::{Args, ValueEnum};
use wavelift::inspect::{Form, pass_names};
use wavelift::{Compiler, Error, OptLevel, Selector, Target, WaveSize};

use crate::Failure;

#[derive(Args)]
#[usage(args_override_self = false)]
pub struct Options {
    /// Files of LLVM IR text, WGSL (.wgsl), GLSL (.comp) or SPIR-V (.spv), or - for standard input
    #[usage(required, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// The language of the inputs (default: by extension, or else llvm)
    #[usage(long, value_enum)]
    language: Option<Language>,
    /// The processor or target id, such as gfx1100 or gfx90a:xnack-. `wavelift processors` lists them
    #[usage(long, value_name = "PROCESSOR")]
    mcpu: Target,
    /// The wave size (default: the module's, or else the processor's)
    #[usage(long, value_enum)]
    wave: Option<Wave>,
    /// The triple (default: the module's, or else amdgcn-amd-amdhsa)
    #[usage(long)]
    triple: Option<String>,
    /// The optimisation level
    #[usage(short = 'O', value_enum, default = "2")]
    level: Effort,
    /// Modes to turn on or off, separated by commas
    #[usage(long, value_enum, value_name = "MODES", delimiter = ',', allow_hyphen_values)]
    mattr: Vec<Mode>,
    /// The version of the code object format (default: the module's, or else 6)
    #[usage(long, value_name = "N", choices("4", "5", "6"))]
    code_object_version: Option<u32>,
    /// The most vector registers that a function may use
    #[usage(long, value_name = "COUNT")]
    max_vgprs: Option<u32>,
    /// The most scalar registers that a function may use
    #[usage(long, value_name = "COUNT")]
    max_sgprs: Option<u32>,
    /// Use few enough registers that this many waves fit on a SIMD
    #[usage(long, value_name = "WAVES")]
    min_occupancy: Option<u32>,
    /// The floats whose denormal values may become zero (default: as the module says)
    #[usage(long, value_enum, value_name = "TYPES")]
    flush_denormals: Option<Flush>,
    /// The most threads on which to compile the functions of one input
    #[usage(long, value_name = "COUNT", default = "1")]
    threads: usize,
    /// Of a shader's entry points, compile only this one
    #[usage(long, value_name = "NAME")]
    pub entry: Option<String>,
    /// Set a shader's override or specialisation constant, by its id if it has one and else by its name
    #[usage(long = "override", value_name = "KEY=NUMBER")]
    pub overrides: Vec<Override>,
    /// The instruction selector
    #[usage(long, value_enum, default = "global")]
    isel: Isel,
    /// What to write: a linked code object, a relocatable one, assembly, machine IR, the graphs of the dag selector
    /// or of the control flow for Graphviz, or LLVM IR after the clean-up
    #[usage(long, value_enum, default = "hsaco")]
    pub emit: Emit,
    /// With --emit ll or mir, the pass whose result to write (default: the last that has that form)
    #[usage(long, value_name = "PASS")]
    pub stop_after: Option<String>,
    /// Run the verifiers and checkers between passes
    #[usage(long, bool_value)]
    verify: bool,
    /// Print the time that each pass takes to standard error
    #[usage(long, bool_value)]
    pub time_passes: bool,
    /// Print each kernel's resources and arguments, and the remarks, to standard error
    #[usage(long, bool_value)]
    pub stats: bool,
    /// Print where the code is slower or larger than may be expected to standard error
    #[usage(long, bool_value)]
    pub remarks: bool,
    /// The output file, - for standard output, or with several inputs a directory (default: standard output for
    /// one text, else each input's name with a new extension in the current directory)
    #[usage(short, value_name = "OUT")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Language {
    Llvm,
    Wgsl,
    Glsl,
    Spirv,
}

#[derive(Clone, Copy, ValueEnum)]
enum Flush {
    None,
    F32,
    #[usage(name = "f16-f64")]
    F16F64,
    All,
}

#[derive(Clone, Copy, ValueEnum)]
enum Wave {
    #[usage(name = "32")]
    Narrow,
    #[usage(name = "64")]
    Wide,
}

#[derive(Clone, Copy, ValueEnum)]
enum Effort {
    #[usage(name = "0")]
    Least,
    #[usage(name = "2")]
    Most,
}

#[derive(Clone, Copy, ValueEnum)]
enum Mode {
    #[usage(name = "+cumode")]
    Cu,
    #[usage(name = "-cumode")]
    Wgp,
    #[usage(name = "+flat-for-global")]
    FlatForGlobal,
    #[usage(name = "-flat-for-global")]
    BufferForGlobal,
    #[usage(name = "+xnack")]
    Xnack,
    #[usage(name = "-xnack")]
    NoXnack,
    #[usage(name = "+sramecc")]
    SramEcc,
    #[usage(name = "-sramecc")]
    NoSramEcc,
}

#[derive(Clone, Copy, ValueEnum)]
enum Isel {
    Global,
    Dag,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Emit {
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
    /// The control-flow graph with its divergent branches in red, for Graphviz
    Cfg,
    /// LLVM IR, after the clean-up
    Ll,
}

#[cfg_attr(not(feature = "shaders"), expect(dead_code))]
pub struct Override {
    pub key: String,
    pub number: f64,
}

impl FromStr for Override {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (key, value) = text.split_once('=').ok_or("expected KEY=NUMBER")?;
        let number = value.parse::<bool>().map(f64::from).or_else(|_| value.parse());
        let number = number.map_err(|_| format!("`{value}` is not a number, `true` or `false`"))?;
        Ok(Self { key: key.to_owned(), number })
    }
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
        self.mattr.iter().try_fold(target, |target, mode| match mode {
            Mode::Cu | Mode::Wgp => Ok(target.with_cu_mode(matches!(mode, Mode::Cu))),
            Mode::FlatForGlobal | Mode::BufferForGlobal => {
                Ok(target.with_flat_for_global(matches!(mode, Mode::FlatForGlobal)))
            }
            Mode::Xnack | Mode::NoXnack => target.with_xnack(matches!(mode, Mode::Xnack)),
            Mode::SramEcc | Mode::NoSramEcc => target.with_sramecc(matches!(mode, Mode::SramEcc)),
        })
    }

    pub fn compiler(&self) -> Result<Compiler, Error> {
        let mut compiler = Compiler::new(self.target()?)
            .with_opt_level(self.level())
            .with_selector([Selector::Global, Selector::Dag][self.isel as usize])
            .with_threads(self.threads)
            .with_verification(self.verify);
        compiler = self.code_object_version.into_iter().fold(compiler, Compiler::with_code_object_version);
        compiler = self.max_vgprs.into_iter().fold(compiler, Compiler::with_max_vgprs);
        compiler = self.max_sgprs.into_iter().fold(compiler, Compiler::with_max_sgprs);
        compiler = self.min_occupancy.into_iter().fold(compiler, Compiler::with_min_occupancy);
        Ok(self.flush_denormals.into_iter().fold(compiler, |compiler, flush| {
            compiler
                .with_flush_f32_denormals(matches!(flush, Flush::F32 | Flush::All))
                .with_flush_f16_f64_denormals(matches!(flush, Flush::F16F64 | Flush::All))
        }))
    }

    pub fn language(&self, input: &Path) -> Language {
        let extension = input.extension().unwrap_or_default().to_ascii_lowercase();
        self.language.unwrap_or(match extension.to_str() {
            Some("wgsl") => Language::Wgsl,
            Some("comp" | "glsl") => Language::Glsl,
            Some("spv") => Language::Spirv,
            _ => Language::Llvm,
        })
    }

    fn level(&self) -> OptLevel {
        [OptLevel::O0, OptLevel::O2][self.level as usize]
    }

    /// The form to print, if the output is a stage on the way.
    pub fn form(&self) -> Result<Option<Form>, Failure> {
        let form = match self.emit {
            Emit::Mir => Some(Form::Mir),
            Emit::Dag => Some(Form::Dag),
            Emit::Cfg => Some(Form::Cfg),
            Emit::Ll => Some(Form::Ir),
            Emit::Hsaco | Emit::Obj | Emit::Asm => None,
        };
        if (self.stats || self.remarks) && form.is_some() {
            return Err(Failure::wrong_call("--stats and --remarks need --emit hsaco, obj or asm"));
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

    /// Where the result of each input goes.
    pub fn outputs(&self) -> Result<Vec<PathBuf>, Failure> {
        if self.inputs.iter().chain(&self.output).any(|path| path.as_os_str().is_empty()) {
            return Err(Failure::wrong_call("a file's name is empty"));
        }
        let has_shader = self.inputs.iter().any(|input| self.language(input) != Language::Llvm);
        if !has_shader && (self.entry.is_some() || !self.overrides.is_empty()) {
            return Err(Failure::wrong_call("--entry and --override need a shader"));
        }
        if let [input] = &self.inputs[..] {
            let beside = self.output_name(input).filter(|_| matches!(self.emit, Emit::Hsaco | Emit::Obj));
            return Ok(vec![self.output.clone().or(beside).unwrap_or_else(|| "-".into())]);
        }
        if self.output.as_ref().is_some_and(|output| !output.is_dir()) {
            return Err(Failure::wrong_call("with several inputs, -o must name a directory"));
        }
        let (folder, mut taken) = (self.output.clone().unwrap_or_default(), HashSet::new());
        let output = |input: &PathBuf| match self.output_name(input) {
            Some(name) if taken.insert(name.clone()) => Ok(folder.join(name)),
            Some(name) => {
                Err(Failure::wrong_call(format_args!("two inputs would both give {}", name.display())))
            }
            None => Err(Failure::wrong_call(format_args!(
                "`{}` cannot be one of several inputs",
                input.display()
            ))),
        };
        self.inputs.iter().map(output).collect()
    }

    fn output_name(&self, input: &Path) -> Option<PathBuf> {
        let extension = match self.emit {
            Emit::Hsaco => "hsaco",
            Emit::Obj => "o",
            Emit::Asm => "s",
            Emit::Mir => "mir",
            Emit::Dag | Emit::Cfg => "dot",
            Emit::Ll => "opt.ll",
        };
        input.file_name().filter(|&name| name != "-").map(|name| Path::new(name).with_extension(extension))
    }
}
