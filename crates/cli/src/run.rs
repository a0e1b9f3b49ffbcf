//! `wavelift run`: launches a kernel on the emulator, with its buffers in files.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use half::{bf16, f16};
use wavelift_sim::{CodeObject, Launch};

use crate::{Failure, files};

#[derive(usage_rs::Args)]
#[usage(args_override_self = false)]
pub struct Options {
    /// The code object, or - for standard input
    #[usage(value_name = "CODE.hsaco")]
    code: PathBuf,
    /// The kernel to launch
    #[usage(long, value_name = "NAME")]
    kernel: String,
    /// The number of workgroups
    #[usage(long, value_name = "X,Y,Z")]
    grid: Extent,
    /// The number of work-items in each workgroup
    #[usage(long, value_name = "X,Y,Z")]
    block: Extent,
    /// Dynamic LDS for each workgroup
    #[usage(long, value_name = "BYTES", default = "0")]
    lds: u32,
    /// The next argument: buf:PATH, a file that is written back after a successful run, or TYPE:VALUE
    /// with a TYPE from i8 to u64, f16, bf16, f32 or f64
    #[usage(long = "arg", value_name = "ARG")]
    arguments: Vec<Argument>,
    /// Report a hang after this many wave instructions
    #[usage(long, value_name = "COUNT", default = "100000000")]
    budget: u64,
    /// Hold code from other compilers to the hardware rules that LLVM 22 does not obey, too
    #[usage(long, bool_value)]
    pedantic: bool,
    /// Print statistics as one JSON object
    #[usage(long, bool_value)]
    stats: bool,
}

const _: () = assert!(Launch::DEFAULT_BUDGET == 100_000_000, "`--budget` has another default");

#[derive(Debug, PartialEq)]
struct Extent([u32; 3]);

#[derive(Clone, Debug, PartialEq)]
enum Argument {
    Buffer(PathBuf),
    Scalar(Vec<u8>),
}

/// Runs the kernel and writes back the buffers that it changed.
#[inline(never)]
pub fn run(options: &Options) -> Result<(), Failure> {
    let is_piped = |argument: &Argument| matches!(argument, Argument::Buffer(path) if path == "-");
    if options.stats && options.arguments.iter().any(is_piped) {
        return Err(Failure::wrong_call("--stats and buf:- would both write to standard output"));
    }
    let code = CodeObject::load(&files::read(&options.code)?).map_err(Failure::bad_input)?;
    let contents = |argument: &Argument| match argument {
        Argument::Buffer(path) => files::read(path),
        Argument::Scalar(bytes) => Ok(bytes.clone()),
    };
    let before = options.arguments.iter().map(contents).collect::<Result<Vec<_>, _>>()?;
    let mut after = before.clone();

    let mut launch = code.launch(&options.kernel).grid(options.grid.0).block(options.block.0);
    launch = launch.dynamic_lds(options.lds).budget(options.budget).pedantic(options.pedantic);
    for (argument, bytes) in options.arguments.iter().zip(&mut after) {
        launch = match argument {
            Argument::Buffer(_) => launch.buffer(bytes),
            Argument::Scalar(_) => launch.value(bytes),
        };
    }
    let stats = launch.run().map_err(Failure::bad_input)?;

    let mut changed = Vec::new();
    for ((argument, before), after) in options.arguments.iter().zip(&before).zip(&after) {
        if let Argument::Buffer(path) = argument
            && (before != after || path == "-")
        {
            if options.arguments.iter().filter(|&other| other == argument).count() > 1 {
                let reason =
                    format!("{} is passed twice and written to, but each buffer is a copy", path.display());
                return Err(Failure::bad_input(reason));
            }
            changed.push((path, after));
        }
    }
    changed.into_iter().try_for_each(|(path, bytes)| files::write(path, bytes))?;
    if options.stats {
        let json = format!("{{\"instructions\": {}, \"waves\": {}}}\n", stats.instructions(), stats.waves());
        files::write(Path::new("-"), json.as_bytes())?;
    }
    Ok(())
}

impl FromStr for Extent {
    type Err = String;

    /// Parses `X`, `X,Y` or `X,Y,Z`.
    fn from_str(text: &str) -> Result<Self, String> {
        let mut extent = [1; 3];
        for (axis, size) in text.split(',').enumerate() {
            *extent.get_mut(axis).ok_or("there are only three axes")? = number(size.trim(), "size")?;
        }
        if extent.contains(&0) { Err("a size must be at least 1".into()) } else { Ok(Self(extent)) }
    }
}

impl FromStr for Argument {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (kind, value) = text.split_once(':').ok_or("expected buf:PATH or TYPE:VALUE")?;
        Ok(Argument::Scalar(match kind {
            "buf" => return Ok(Argument::Buffer(value.into())),
            "i8" => number::<i8>(value, kind)?.to_le_bytes().into(),
            "u8" => number::<u8>(value, kind)?.to_le_bytes().into(),
            "i16" => number::<i16>(value, kind)?.to_le_bytes().into(),
            "u16" => number::<u16>(value, kind)?.to_le_bytes().into(),
            "i32" => number::<i32>(value, kind)?.to_le_bytes().into(),
            "u32" => number::<u32>(value, kind)?.to_le_bytes().into(),
            "i64" => number::<i64>(value, kind)?.to_le_bytes().into(),
            "u64" => number::<u64>(value, kind)?.to_le_bytes().into(),
            "f16" => f16::from_f64(number(value, kind)?).to_le_bytes().into(),
            "bf16" => bf16::from_f64(number(value, kind)?).to_le_bytes().into(),
            "f32" => number::<f32>(value, kind)?.to_le_bytes().into(),
            "f64" => number::<f64>(value, kind)?.to_le_bytes().into(),
            _ => return Err(format!("`{kind}` is not buf, i8 to u64, f16, bf16, f32 or f64")),
        }))
    }
}

fn number<T: FromStr>(text: &str, kind: &str) -> Result<T, String> {
    text.parse().map_err(|_| format!("`{text}` is not a valid {kind}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_become_little_endian_bytes() {
        assert_eq!(Argument::from_str("i16:-2"), Ok(Argument::Scalar(vec![0xfe, 0xff])));
        assert_eq!(Argument::from_str("bf16:1.5"), Ok(Argument::Scalar(vec![0xc0, 0x3f])));
        assert_eq!(Argument::from_str("buf:a:b"), Ok(Argument::Buffer("a:b".into())));
        assert_eq!(Argument::from_str("u8:256"), Err("`256` is not a valid u8".into()));
    }

    #[test]
    fn an_extent_has_one_to_three_positive_sizes() {
        assert_eq!(Extent::from_str("4,2"), Ok(Extent([4, 2, 1])));
        for wrong in ["", "1,0", "1,1,1,1", "-1"] {
            assert!(Extent::from_str(wrong).is_err(), "{wrong}");
        }
    }
}
