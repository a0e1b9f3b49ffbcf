//! Sets a shader wave up, and runs it to its end.

use std::ops::Range;

use wavelift_isa::{Features, Flags, Reg, Target, WaveSize};

use super::{ShaderLaunch, ShaderOutcome};
use crate::entry::set_trap_temporaries;
use crate::error::{Checked, LaunchError};
use crate::exec::Machine;
use crate::float::Mode;
use crate::load::{CodeObject, Descriptor};
use crate::memory::{Contents, Global, IMAGE_BASE, Tracked};
use crate::program::Program;
use crate::runner::{Runner, Running};
use crate::value::Value;
use crate::wave::Wave;

pub(super) fn run(launch: ShaderLaunch<'_>) -> Result<ShaderOutcome, LaunchError> {
    let code = launch.code;
    let extent = code.function(launch.function);
    let extent = extent.ok_or_else(|| LaunchError::UnknownFunction(launch.function.into()))?;
    let target = launch.target()?;
    let descriptor = Descriptor::for_shader(target, Mode(launch.mode), launch.allocation);
    let wave = launch.wave(&descriptor, extent.start)?;

    let mut image = code.image.bytes.clone();
    let mut global = Global::default();
    global.map(
        "the code object",
        Contents::Bytes { bytes: &mut image, writable_from: code.image.writable_from },
    );
    for (address, bytes) in launch.memory {
        global.place(address, bytes).map_err(LaunchError::Arguments)?;
    }
    let mut runner = Runner {
        program: Program::new(&code.image, &descriptor, code.made_by_wavelift),
        machine: Machine::new(target, code.made_by_wavelift, global),
        budget: launch.budget,
    };
    runner.machine.attributes = launch.attributes;
    runner.machine.lds = Tracked::new(target.lds_bytes().into());

    let mut running = runner.start(wave);
    let stop = launch.stop_at.map(|address| address.wrapping_sub(IMAGE_BASE));
    run_to_end(&mut runner, &mut running, code, extent, stop)
        .map_err(|violation| LaunchError::Fault(runner.fault(violation, running.at, launch.workgroup, 0)))?;
    Ok(ShaderOutcome { wave: Box::new(running.wave), instructions: runner.machine.clock })
}

fn run_to_end(
    runner: &mut Runner<'_>,
    running: &mut Running,
    code: &CodeObject,
    shader: Range<u64>,
    stop: Option<u64>,
) -> Checked {
    // An epilog begins where the shader ends, and in the code object another function may.
    let has_neighbour = code.functions.iter().any(|function| function.extent.start == shader.end);
    let (mut in_epilog, mut returns_to_end) = (shader.is_empty(), false);
    while !in_epilog {
        let op = runner.step(running)?;
        if running.wave.ended || op.leaves_function() && Some(running.wave.pc) == stop {
            return Ok(());
        }
        let is_call = op.is(Flags::CALL);
        returns_to_end |= is_call && op.address + op.size == shader.end;
        let enters_neighbour = has_neighbour && op.leaves_function() && (is_call || !returns_to_end);
        in_epilog = running.wave.pc == shader.end && !enters_neighbour;
    }
    running.checks.before_epilog()
}

impl ShaderLaunch<'_> {
    pub(super) fn target(&self) -> Result<Target, LaunchError> {
        let size = match self.lanes {
            32 => WaveSize::Wave32,
            64 => WaveSize::Wave64,
            other => return Err(LaunchError::Shape(format!("a wave has 32 or 64 lanes, not {other}"))),
        };
        self.code.target.with_wave_size(size).map_err(|error| LaunchError::Shape(error.to_string()))
    }

    fn wave(&self, descriptor: &Descriptor, entry: u64) -> Result<Wave, LaunchError> {
        let target = &descriptor.target;
        let mut wave = Wave::new(descriptor, 0, entry, self.scratch_bytes);
        wave.scratch_offset = 0;
        wave.write(Reg::EXEC, 0, Value::known(self.exec.unwrap_or(u64::MAX) & wave.all_lanes()));
        let check = |file: char, number: u32, count: u32| match number < count {
            true => Ok(number as u16),
            false => Err(LaunchError::Arguments(format!("the wave has no register {file}{number}"))),
        };
        for &(number, value) in &self.sgprs {
            let number = check('s', number, target.addressable_sgprs())?;
            wave.write(Reg::sgpr(number, 1), 0, Value::known(value.into()));
        }
        for (number, lanes) in &self.vgprs {
            let reg = Reg::vgpr(check('v', *number, descriptor.vgprs)?, 1);
            for (lane, value) in lanes.iter().enumerate().take(wave.lanes) {
                wave.write(reg, lane, value.map_or(Value::UNDEFINED, |bits| Value::known(bits.into())));
            }
        }
        if target.has(Features::ARCHITECTED_SGPRS) {
            set_trap_temporaries(&mut wave, descriptor, self.workgroup);
        }
        if target.has(Features::ARCHITECTED_SCRATCH) {
            wave.write(Reg::FLAT_SCRATCH, 0, Value::known(wave.scratch_address()));
        }
        Ok(wave)
    }
}
