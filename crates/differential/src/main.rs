//! A long differential run: `differential FIRST_SEED COUNT FOLDER` writes each failure there, shrunk, as
//! `SEED.ll` with its arguments `SEED.0.bin` and on.

use std::path::Path;
use std::process::ExitCode;

use wavelift_differential::{Failure, try_seed};

/// Later failures most likely repeat the first ones, and shrinking them takes time.
const MOST_FAILURES: usize = 20;
const SHRINKING_TRIES: u32 = 200;

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [first, count, folder] = &arguments[..] else {
        return Err("usage: differential FIRST_SEED COUNT FOLDER".into());
    };
    let (mut tried, mut failures) = (0, 0);
    for seed in (first.parse::<u64>()?..).take(count.parse()?) {
        tried += 1;
        if let Err(failure) = try_seed(seed, SHRINKING_TRIES) {
            println!("seed {seed}: {}", failure.problem.lines().next().unwrap_or_default());
            save(&failure, Path::new(folder))?;
            failures += 1;
            if failures == MOST_FAILURES {
                break;
            }
        }
    }
    println!("{failures} of {tried} programs failed");
    Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn save(failure: &Failure, folder: &Path) -> std::io::Result<()> {
    std::fs::create_dir_all(folder)?;
    for (index, bytes) in failure.case.iter().flat_map(|case| &case.buffers).enumerate() {
        std::fs::write(folder.join(format!("{}.{index}.bin", failure.seed)), bytes)?;
    }
    std::fs::write(folder.join(format!("{}.ll", failure.seed)), failure.to_string())
}
