//! Differential testing: random programs are run by an interpreter of the IR, and compiled and run on the
//! emulator. The two must leave the same bytes in memory.

pub mod generate;
pub mod interpret;
mod setup;

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use wavelift_sim::CodeObject;

use crate::generate::{Case, KERNEL, Recipe};
pub use crate::setup::Setup;

/// A program on which the compiler is wrong. It prints as LLVM IR, under a comment that says what went wrong.
#[derive(Debug)]
pub struct Failure {
    /// The seed that gave it.
    pub seed: u64,
    /// What went wrong.
    pub problem: String,
    /// The program after shrinking, unless the builder refused it.
    pub case: Option<Case>,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "; seed {}: {}", self.seed, Setup::new(self.seed))?;
        self.problem.lines().try_for_each(|line| writeln!(f, "; {line}"))?;
        self.case.iter().try_for_each(|case| f.write_str(&wavelift::print(&case.module)))
    }
}

/// Tries the program and the setup that follow from `seed`. A failure is shrunk in at most `tries` more.
pub fn try_seed(seed: u64, tries: u32) -> Result<(), Box<Failure>> {
    let setup = Setup::new(seed);
    let mut runner = TestRunner::new(Config { rng_seed: RngSeed::Fixed(seed), ..Config::default() });
    let mut tree = Recipe::strategy().new_tree(&mut runner).expect("the strategy rejects nothing");
    let attempt = |recipe: Recipe| {
        let built = recipe.build(setup.group.items as u32, setup.flat);
        let case = built.map(|case| Case { module: setup.limit_registers(&case.module), ..case });
        let case = case.map_err(|error| Failure { seed, problem: error.to_string(), case: None })?;
        let outcome =
            catch_unwind(AssertUnwindSafe(|| compare(&setup, &case))).unwrap_or(Err("a panic".into()));
        outcome.map_err(|problem| Box::new(Failure { seed, problem: problem.to_string(), case: Some(case) }))
    };
    let Err(mut smallest) = attempt(tree.current()) else { return Ok(()) };
    let mut fails = true;
    for _ in 0..tries {
        if !if fails { tree.simplify() } else { tree.complicate() } {
            break;
        }
        fails = attempt(tree.current()).map_err(|failure| smallest = failure).is_err();
    }
    Err(smallest)
}

/// Runs a program both ways, and gives the first difference or error.
pub fn compare(setup: &Setup, case: &Case) -> Result<(), Box<dyn std::error::Error>> {
    let ir = case.module.ir();
    let (kernel, mut expected) =
        (ir.find_function(KERNEL).ok_or("there is no kernel")?, case.buffers.clone());
    interpret::run(ir, kernel, setup.group, &mut expected).map_err(|stop| stop.to_string())?;

    let code = CodeObject::load(&setup.compiler()?.compile(&case.module)?.code_object()?)?;
    let mut found = case.buffers.clone();
    let launch = code.launch(KERNEL).block([setup.group.items as u32, 1, 1]);
    found.iter_mut().fold(launch, |launch, buffer| launch.buffer(buffer)).run()?;

    for (index, (found, expected)) in found.iter().zip(&expected).enumerate() {
        if let Some(at) = found.iter().zip(expected).position(|(a, b)| a != b) {
            let around = at & !7..found.len().min((at & !7) + 8);
            let (found, expected) = (&found[around.clone()], &expected[around.clone()]);
            return Err(
                format!("buffer {index} has {found:02x?} at {around:?}, and not {expected:02x?}").into()
            );
        }
    }
    Ok(())
}
