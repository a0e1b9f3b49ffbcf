//! Runs the workgroups of a launch one after another, and the waves of each in turns.

use crate::check::Handover;
use crate::entry::Entry;
use crate::error::{Checked, Fault, FaultKind, LaunchError};
use crate::exec::Machine;
use crate::launch::{Launch, Stats};
use crate::memory::{Contents, Global, Tracked};
use crate::program::Program;
use crate::runner::{Runner, Running};
use crate::runtime::{self, Shape};

/// The instructions that a wave runs before the next has its turn. Long turns show up a missing barrier,
/// and finite ones let a wave spin on another's store.
const TURN: u32 = 4096;

pub(crate) fn run(launch: Launch<'_>) -> Result<Stats, LaunchError> {
    let code = launch.code;
    let kernel = code.kernels.iter().find(|kernel| kernel.metadata.name == launch.kernel);
    let kernel = kernel.ok_or_else(|| LaunchError::UnknownKernel(launch.kernel.into()))?;
    let shape = Shape::new(kernel, launch.grid, launch.block, launch.dynamic_lds)?;

    let mut image = code.image.bytes.clone();
    let mut global = Global::default();
    global.map(
        "the code object",
        Contents::Bytes { bytes: &mut image, writable_from: code.image.writable_from },
    );
    let pointers = runtime::prepare(&mut global, kernel, &shape, launch.arguments)?;

    let pedantic = launch.pedantic || code.made_by_wavelift;
    let entry = Entry { kernel, shape, pointers };
    let mut runner = Runner {
        program: Program::new(&code.image, &kernel.descriptor, pedantic),
        machine: Machine::new(kernel.descriptor.target, pedantic, global),
        budget: launch.budget,
    };
    let [width, height, depth] = shape.grid;
    let mut waves = 0;
    for workgroup in
        (0..depth).flat_map(|z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])))
    {
        runner.run_workgroup(&entry, workgroup).map_err(LaunchError::Fault)?;
        waves += u64::from(entry.waves_per_workgroup());
    }
    Ok(Stats { instructions: runner.machine.clock, waves })
}

impl Runner<'_> {
    fn run_workgroup(&mut self, entry: &Entry<'_>, workgroup: [u32; 3]) -> Result<(), Fault> {
        self.machine.lds = Tracked::new(entry.shape.lds.into());
        self.machine.handover = Handover::default();
        let mut waves = Vec::new();
        for number in 0..entry.waves_per_workgroup() {
            let at = entry.kernel.entry;
            let wave = entry.wave(&self.machine.global, workgroup, number);
            let wave = wave.map_err(|violation| self.fault(violation, at, workgroup, number))?;
            waves.push(self.start(wave));
        }
        // A wave that has ended no longer counts at the barrier.
        while let Some(first) = waves.first() {
            let (stuck_at, stuck, clock) = (first.at, first.wave.number, self.machine.clock);
            for index in 0..waves.len() {
                let signals = || waves.iter().filter(|it| !it.wave.ended).map(|it| it.wave.barrier_signals);
                self.machine.most_barrier_signals = signals().max().unwrap_or(0);
                let (completed, running) = (signals().min().unwrap_or(0), &mut waves[index]);
                let turn = self.take_turn(running, completed);
                turn.map_err(|violation| self.fault(violation, running.at, workgroup, running.wave.number))?;
            }
            if self.machine.clock == clock {
                let deadlock =
                    FaultKind::Hang.because("every wave waits at a barrier that no other will reach");
                return Err(self.fault(deadlock, stuck_at, workgroup, stuck));
            }
            waves.retain(|running| !running.wave.ended);
        }
        Ok(())
    }

    /// Runs a wave until it ends, waits for a barrier beyond those `completed`, or has had its turn.
    fn take_turn(&mut self, running: &mut Running, completed: u64) -> Checked {
        for _ in 0..TURN {
            if running.wave.ended || running.wave.barrier_waits > completed {
                break;
            }
            self.step(running)?;
        }
        Ok(())
    }
}
