//! Compiles with every check on, and runs the result on the emulator.

use std::collections::HashSet;
use std::fmt;
use std::sync::{LazyLock, Mutex};

use wavelift::inspect::Observer;
use wavelift::{Compiler, Error, Module, OptLevel, Program, Selector, Target, WaveSize};
use wavelift_sim::CodeObject;

pub const SELECTORS: &[Selector] = &[Selector::Global, Selector::Dag];

/// Processors that between them have every instruction that a rule uses. `/64` asks for wave64.
pub const GENERATIONS: &[&str] =
    &["gfx600", "gfx700", "gfx803", "gfx900", "gfx950", "gfx1010", "gfx1100", "gfx1100/64", "gfx1200"];

/// Each selection rule that a test has fired, with the selector that applied it.
pub static FIRED: LazyLock<Mutex<HashSet<(Selector, &str)>>> = LazyLock::new(Mutex::default);

/// Defines tests that the rule coverage test can also ask for, through `run_all`. Each runs only once.
macro_rules! suite {
    ($($(#[$attribute:meta])* fn $name:ident() $body:block)*) => {
        $(#[test] $(#[$attribute])* fn $name() { once::$name() })*

        mod once {
            use super::*;

            $(pub fn $name() {
                static ONCE: std::sync::Once = std::sync::Once::new();
                ONCE.call_once(|| $body);
            })*
        }

        pub fn run_all() {
            $(once::$name();)*
        }
    };
}
pub(crate) use suite;

#[derive(Clone, Copy)]
pub struct Setup {
    pub name: &'static str,
    pub target: Target,
    pub selector: Selector,
    pub level: OptLevel,
}

impl fmt::Display for Setup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?} {:?}", self.name, self.selector, self.level)
    }
}

/// Each of the targets with each selector, at `-O2`.
pub fn setups(targets: &[&'static str]) -> impl Iterator<Item = Setup> {
    targets
        .iter()
        .flat_map(|&name| SELECTORS.iter().map(move |&selector| Setup { selector, ..Setup::new(name) }))
}

/// Each of the targets with each selector, at both levels.
pub fn setups_at_both_levels(targets: &[&'static str]) -> impl Iterator<Item = Setup> {
    setups(targets).flat_map(|setup| [setup, Setup { level: OptLevel::O0, ..setup }])
}

impl Setup {
    pub fn new(name: &'static str) -> Self {
        let target = match name.strip_suffix("/64") {
            Some(id) => id.parse::<Target>().unwrap().with_wave_size(WaveSize::Wave64).unwrap(),
            None => name.parse().unwrap(),
        };
        Setup { name, target, selector: Selector::Global, level: OptLevel::O2 }
    }

    pub fn try_compile(self, module: &Module) -> Result<Program, Error> {
        let mut compiler = Compiler::new(self.target)
            .with_opt_level(self.level)
            .with_selector(self.selector)
            .with_verification(true);
        let mut observer = Observer::default();
        observer.take_applied_rules();
        let program = observer.compile(&mut compiler, module)?;
        FIRED
            .lock()
            .unwrap()
            .extend(observer.take_applied_rules().into_iter().map(|rule| (self.selector, rule)));
        Ok(program)
    }

    #[track_caller]
    pub fn compile(self, module: &Module) -> Compiled {
        match self.try_compile(module) {
            Ok(program) => Compiled { setup: self, program },
            Err(error) => panic!("{self}: {error}"),
        }
    }
}

#[track_caller]
pub fn parse(text: &str) -> Module {
    wavelift::parse(text).unwrap_or_else(|error| {
        let line = error.position().and_then(|at| text.lines().nth(at.line() as usize - 1));
        panic!("{error}\n{}", line.unwrap_or_default())
    })
}

pub struct Compiled {
    pub setup: Setup,
    pub program: Program,
}

impl Compiled {
    pub fn assembly(&self) -> String {
        self.program.assembly().unwrap()
    }

    /// Runs the kernel `k` on `groups` workgroups of `items`. Its parameters are the buffers, then the values.
    #[track_caller]
    pub fn run(&self, (groups, items): (u32, u32), buffers: &mut [&mut Vec<u8>], values: &[&[u8]]) {
        let bytes = self.program.code_object().unwrap_or_else(|error| panic!("{}: {error}", self.setup));
        let code = CodeObject::load(&bytes).unwrap();
        let launch = code.launch("k").grid([groups, 1, 1]).block([items, 1, 1]);
        let launch = buffers.iter_mut().fold(launch, |launch, buffer| launch.buffer(buffer));
        if let Err(error) = values.iter().fold(launch, |launch, value| launch.value(value)).run() {
            panic!("{}: {error}", self.setup);
        }
    }
}

pub fn bytes_of_u32s(words: impl IntoIterator<Item = u32>) -> Vec<u8> {
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

pub fn bytes_of_u64s(words: impl IntoIterator<Item = u64>) -> Vec<u8> {
    words.into_iter().flat_map(u64::to_le_bytes).collect()
}

pub fn u32s(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

pub fn u64s(bytes: &[u8]) -> Vec<u64> {
    bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect()
}

/// The same well-mixed numbers for the same seed.
pub fn random_numbers(seed: u64) -> impl Iterator<Item = u64> {
    (1..).map(move |at: u64| {
        let mixed = (at + (seed << 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mixed = (mixed ^ mixed >> 31).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed ^ mixed >> 29
    })
}
