//! Compile time beside `llc -O2`, from text to a relocatable object for gfx1100.
//!
//! `against-llc [FOLDER [PLOT.svg]]` takes the `.ll` files of a folder, or else the benchmarks' own kernels.

mod plot;

use std::error::Error;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use wavelift::{Compiler, Target};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const PROCESSOR: &str = "gfx1100";
const TRIPLE: &str = "amdgcn-amd-amdhsa";
const RUNS: usize = 3;
/// What `llc` takes for this is its start-up.
const EMPTY_KERNEL: &[u8] = b"define amdgpu_kernel void @k() { ret void }";

/// The times for one input.
#[derive(Clone, Copy)]
struct Times {
    ours: Duration,
    llc: Duration,
}

fn best_time(runs: usize, work: impl Fn() -> Result<()>) -> Result<Duration> {
    (0..runs).try_fold(Duration::MAX, |best, _| {
        let start = Instant::now();
        work().map(|()| best.min(start.elapsed()))
    })
}

/// Each run has a new compiler, as each run of `llc` does.
fn compile(text: &[u8]) -> Result<()> {
    let target = PROCESSOR.parse::<Target>()?.with_triple(TRIPLE)?;
    Compiler::new(target).compile(&wavelift::parse(text)?)?.relocatable_object()?;
    Ok(())
}

fn compile_with_llc(text: &[u8]) -> Result<()> {
    let program = env::var("LLC").unwrap_or("llc-22".into());
    let mut command = Command::new(&program);
    command.args(["-O2", "-filetype=obj", "-mcpu", PROCESSOR, "-mtriple", TRIPLE]);
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut llc =
        command.spawn().map_err(|error| format!("cannot start `{program}`, or set LLC: {error}"))?;
    let sent = llc.stdin.take().map_or(Ok(()), |mut input| input.write_all(text));
    if llc.wait()?.success() { Ok(sent?) } else { Err("llc cannot compile it".into()) }
}

/// The name and the text of each input.
fn inputs(folder: Option<&Path>) -> Result<Vec<(String, Vec<u8>)>> {
    let Some(folder) = folder else {
        let kernels = wavelift_benches::kernels()?.into_iter();
        return Ok(kernels
            .map(|it| (it.name.to_owned(), wavelift::print(&it.module).into_bytes()))
            .collect());
    };
    let mut inputs = Vec::new();
    for entry in fs::read_dir(folder).map_err(|error| format!("{}: {error}", folder.display()))? {
        let entry = entry?;
        if let Some(name) = entry.file_name().to_string_lossy().strip_suffix(".ll") {
            inputs.push((name.to_owned(), fs::read(entry.path())?));
        }
    }
    inputs.sort();
    Ok(inputs)
}

fn total_ratio(times: &[Times]) -> f64 {
    let total = |pick: fn(&Times) -> Duration| times.iter().map(pick).sum::<Duration>();
    total(|it| it.llc).div_duration_f64(total(|it| it.ours))
}

fn main() -> Result<()> {
    let (folder, plot) = (env::args_os().nth(1), env::args_os().nth(2));
    let start_up = best_time(3 * RUNS, || compile_with_llc(EMPTY_KERNEL))?;
    let mut all = Vec::new();
    for (name, text) in inputs(folder.as_deref().map(Path::new))? {
        let measure = || -> Result<Times> {
            let ours = best_time(RUNS, || compile(&text))?;
            Ok(Times { ours, llc: best_time(RUNS, || compile_with_llc(&text))?.saturating_sub(start_up) })
        };
        match measure() {
            Ok(times @ Times { ours, llc }) => {
                println!("{name:36} {ours:9.1?}, llc {llc:9.1?}, {:6.1}x", llc.div_duration_f64(ours));
                all.push(times);
            }
            Err(error) => println!("{name:36} left out: {error}"),
        }
    }
    if all.is_empty() {
        return Err("there is no `.ll` file that both compile".into());
    }
    all.sort_by_key(|times| times.llc);
    let (whole, usual) = (total_ratio(&all), total_ratio(&all[..all.len() - all.len() / 20]));
    println!("{whole:.1}x over {} inputs, {usual:.1}x without the 5% that llc finds slowest", all.len());
    Ok(plot.map_or(Ok(()), |path| fs::write(path, plot::scatter(&all)))?)
}
