//! How time grows with ten times the input, and the memory that a million instructions take.

use std::process::ExitCode;
use std::time::{Duration, Instant};

use wavelift::{Compiler, OptLevel, Result};
use wavelift_benches::shapes::{SHAPES, Shape, instructions};

/// Ten times the input may take this many times as long.
const MOST_GROWTH: f64 = 15.0;
const MOST_MEMORY_MIB: u64 = 1024;
const RUNS: usize = 5;

/// The time from text to a code object, with a new compiler.
fn time(text: &str, level: OptLevel) -> Result<Duration> {
    let start = Instant::now();
    let mut compiler = Compiler::new("gfx1100".parse()?).with_opt_level(level);
    compiler.compile(&wavelift::parse(text)?)?.code_object()?;
    Ok(start.elapsed())
}

fn best_time(text: &str, level: OptLevel) -> Result<Duration> {
    (0..RUNS).try_fold(Duration::MAX, |best, _| Ok(best.min(time(text, level)?)))
}

/// The most memory that the process has held, where the system tells.
fn peak_memory_mib() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kib = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?;
    Some(kib.parse::<u64>().ok()? >> 10)
}

fn main() -> Result<ExitCode> {
    let mut holds = true;
    for level in [OptLevel::O2, OptLevel::O0] {
        for &Shape { name, size, text } in SHAPES {
            let (small, large) = (best_time(&text(size), level)?, best_time(&text(10 * size), level)?);
            let growth = large.div_duration_f64(small);
            println!(
                "{level:?} {name:24} {size:6}: {small:9.1?}, ten times as many: {large:9.1?}, {growth:4.1}x"
            );
            holds &= growth <= MOST_GROWTH;
        }
    }
    let (elapsed, memory) = (time(&instructions(1_000_000), OptLevel::O2)?, peak_memory_mib());
    let shown = memory.map_or("unknown".to_owned(), |mib| format!("{mib} MiB"));
    println!("a million instructions: {elapsed:.1?}, peak memory {shown}");
    Ok(if holds && memory.is_none_or(|mib| mib < MOST_MEMORY_MIB) {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}
