//! Runs the workgroups of a launch one after another, and the waves of each in turns.

use std::rc::Rc;

use smallvec::smallvec;
use wavelift_isa::Reg;

use crate::check::{Checks, Handover};
use crate::entry::Entry;
use crate::error::{Checked, Fault, FaultKind, LaunchError, Violation};
use crate::exec::{Machine, resolve};
use crate::launch::{Launch, Stats};
use crate::memory::{Contents, Global, Tracked};
use crate::op::Op;
use crate::program::Program;
use crate::regset::RegSet;
use crate::runtime::{self, Shape};
use crate::wave::Wave;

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
    let mut dispatch = Dispatch {
        entry: Entry { kernel, shape, pointers },
        program: Program::new(&code.image, &kernel.descriptor, pedantic),
        machine: Machine::new(kernel.descriptor.target, pedantic, global),
        budget: launch.budget,
    };
    let [width, height, depth] = shape.grid;
    let mut waves = 0;
    for workgroup in
        (0..depth).flat_map(|z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])))
    {
        dispatch.run_workgroup(workgroup).map_err(LaunchError::Fault)?;
        waves += u64::from(dispatch.entry.waves_per_workgroup());
    }
    Ok(Stats { instructions: dispatch.machine.clock, waves })
}

struct Dispatch<'a> {
    entry: Entry<'a>,
    program: Program<'a>,
    machine: Machine<'a>,
    budget: u64,
}

/// A wave and what watches over it.
struct Running {
    wave: Wave,
    checks: Checks,
    /// The address of the instruction that it ran, or tried to run, last.
    at: u64,
}

impl Dispatch<'_> {
    fn run_workgroup(&mut self, workgroup: [u32; 3]) -> Result<(), Fault> {
        self.machine.lds = Tracked::new(self.entry.shape.lds.into());
        self.machine.handover = Handover::default();
        let (target, pedantic) = (self.machine.target, self.machine.pedantic);
        let mut waves = Vec::new();
        for number in 0..self.entry.waves_per_workgroup() {
            let at = self.entry.kernel.entry;
            let wave = self.entry.wave(&self.machine.global, workgroup, number);
            let wave = wave.map_err(|violation| self.fault(violation, at, workgroup, number))?;
            waves.push(Running { wave, checks: Checks::new(target, pedantic), at });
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

    fn fault(&self, violation: Violation, at: u64, workgroup: [u32; 3], wave: u32) -> Fault {
        violation.at(self.program.text(at), at, workgroup, wave)
    }

    /// Runs a wave until it ends, waits for a barrier beyond those `completed`, or has had its turn.
    fn take_turn(&mut self, running: &mut Running, completed: u64) -> Checked {
        for _ in 0..TURN {
            if running.wave.ended || running.wave.barrier_waits > completed {
                break;
            }
            running.at = running.wave.pc;
            self.step(running)?;
        }
        Ok(())
    }

    fn step(&mut self, Running { wave, checks, .. }: &mut Running) -> Checked {
        if self.machine.clock >= self.budget {
            return Err(FaultKind::Hang
                .because(format!("the launch is still running after {} instructions", self.budget)));
        }
        self.machine.clock += 1;
        let op = self.fetch(wave)?;
        checks.before(&op)?;
        wave.pc += op.size;
        let signals = wave.barrier_signals;
        let reached = op.action.run(&mut self.machine, wave)?;
        if op.writes.meets(&RegSet::EXEC) && wave.mask(Reg::EXEC).undefined != 0 {
            let lane = wave.mask(Reg::EXEC).undefined.trailing_zeros() as usize;
            return Err(FaultKind::Undefined.because("the new EXEC").in_lane(lane));
        }
        checks.after(&op, reached);
        if wave.barrier_signals != signals {
            self.machine.handover.signal(wave, checks.pending_lds_stores());
        }
        Ok(())
    }

    fn fetch(&mut self, wave: &Wave) -> Checked<Rc<Op>> {
        let op = self.program.fetch(wave.pc)?;
        match resolve(op.inst(), wave)? {
            Some(inst) => self.program.prepare(smallvec![inst], op.address, op.size),
            None => Ok(op),
        }
    }
}
