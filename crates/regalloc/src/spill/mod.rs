//! One spiller for every file.
//!
//! It works on the coalescer's bundles. A spilled bundle is in memory at the edges of blocks, and within a
//! block stays in registers from one use to the next unless it is evicted in between. That is Belady's rule
//! in straight code, needs no new phis, and lets a phi share its inputs' memory so that it costs nothing.

mod insert;
mod plan;

use wavelift_mir::{Function, Machine, VReg};

use crate::assign::Problem;
use insert::Inserter;
use plan::Plan;

/// How much to spill.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Goal {
    /// Until no more than this many registers are live at once.
    Pressure(u16),
    /// The same as far as it can be done by rematerialising constants.
    PressureWithoutMemory(u16),
    /// Keep nothing in registers from one instruction to the next.
    Everything,
}

#[derive(Default)]
pub(crate) struct Spiller {
    plan: Plan,
    inserter: Inserter,
}

impl Spiller {
    /// Spills values of one file, and returns how many dwords the new instructions store. The registers
    /// that spilled scalars need are added to `holders`. Intervals and bundles are out of date afterwards.
    pub fn run(
        &mut self,
        function: &mut Function,
        machine: &dyn Machine,
        problem: Problem<'_>,
        goal: Goal,
        holders: &mut Vec<(VReg, u16)>,
    ) -> u32 {
        self.plan.compute(function, machine, problem, goal);
        self.inserter.run(function, machine, problem, &self.plan, holders)
    }
}
