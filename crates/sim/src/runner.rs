//! Fetches, checks and executes the instructions of a wave, one at a time.

use std::rc::Rc;

use smallvec::smallvec;
use wavelift_isa::Reg;

use crate::check::Checks;
use crate::error::{Checked, Fault, FaultKind, Violation};
use crate::exec::{Machine, resolve, with_shape};
use crate::op::Op;
use crate::program::Program;
use crate::regset::RegSet;
use crate::wave::Wave;

/// The code and the memory of one launch.
pub(crate) struct Runner<'a> {
    pub program: Program<'a>,
    pub machine: Machine<'a>,
    /// The instructions after which the launch counts as hung.
    pub budget: u64,
}

/// A wave and what watches over it.
pub(crate) struct Running {
    pub wave: Wave,
    pub checks: Checks,
    /// The address of the instruction that it ran, or tried to run, last.
    pub at: u64,
}

impl Runner<'_> {
    pub fn start(&self, wave: Wave) -> Running {
        Running { at: wave.pc, checks: Checks::new(self.machine.target, self.machine.pedantic), wave }
    }

    pub fn fault(&self, violation: Violation, at: u64, workgroup: [u32; 3], wave: u32) -> Fault {
        violation.at(self.program.text(at), at, workgroup, wave)
    }

    /// Runs the next instruction, and returns it.
    pub fn step(&mut self, Running { wave, checks, at }: &mut Running) -> Checked<Rc<Op>> {
        *at = wave.pc;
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
        Ok(op)
    }

    fn fetch(&mut self, wave: &Wave) -> Checked<Rc<Op>> {
        let op = self.program.fetch(wave.pc)?;
        match resolve(op.inst(), wave)?.or_else(|| with_shape(op.inst(), wave, &self.machine.target)) {
            Some(inst) => self.program.prepare(smallvec![inst], op.address, op.size),
            None => Ok(op),
        }
    }
}
