//! The `wavelift` command.

#![cfg_attr(all(own_start_up, not(test)), no_main)]

mod compile;
mod files;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod heap;
mod processors;
mod run;
#[cfg(own_start_up)]
mod start_up;
mod table;

use std::fmt::Display;
use std::io::Write;

use usage_rs::Subcommands;

/// Compiles for AMD GPUs, and runs the result on a strict emulator.
#[derive(usage_rs::Cli)]
#[usage(bin = "wavelift", version, unknown_flags = "error", spec_endpoint = false)]
struct Cli {
    #[usage(subcommand)]
    command: Command,
}

#[derive(Subcommands)]
enum Command {
    /// Compile LLVM IR or compute shaders to code objects
    Compile(Box<compile::Options>),
    /// Run a kernel of a code object on the emulator
    Run(run::Options),
    /// List the processors
    Processors,
}

/// The exit status for input that is wrong or unsupported, or a kernel that faulted.
const BAD_INPUT: u8 = 1;
/// The exit status for a command line that makes no sense.
const WRONG_CALL: u8 = 2;
/// The exit status for a bug in wavelift.
const INTERNAL_ERROR: u8 = 70;

/// Why a subcommand failed: the text for standard error, and the exit status.
struct Failure {
    report: String,
    status: u8,
}

impl Failure {
    fn wrong_call(reason: impl Display) -> Self {
        Self { status: WRONG_CALL, ..Self::bad_input(reason) }
    }

    fn bad_input(reason: impl Display) -> Self {
        Self { report: format!("error: {reason}"), status: BAD_INPUT }
    }

    /// Both reports, with the graver status.
    fn and(self, next: Self) -> Self {
        Self { report: self.report + "\n" + &next.report, status: self.status.max(next.status) }
    }
}

/// Writes to standard error. If that fails there is nobody to tell, and the exit status still says how it went.
fn tell(lines: impl Display) {
    _ = write!(std::io::stderr(), "{lines}");
}

#[cfg(any(not(own_start_up), test))]
fn main() -> std::process::ExitCode {
    execute().into()
}

/// Does what the command line says, and gives the exit status.
fn execute() -> u8 {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    heap::prepare();
    #[cfg(own_start_up)]
    start_up::fetch_compiler();
    std::panic::set_hook(Box::new(|panic| {
        tell(format_args!("error: this is a bug in wavelift: {panic}\n"));
        std::process::exit(INTERNAL_ERROR.into());
    }));
    let outcome = match &Cli::parse().command {
        Command::Compile(options) => compile::compile(options),
        Command::Run(options) => run::run(options),
        Command::Processors => processors::list(),
    };
    outcome.map_or_else(
        |failure| {
            tell(failure.report + "\n");
            failure.status
        },
        |()| 0,
    )
}
