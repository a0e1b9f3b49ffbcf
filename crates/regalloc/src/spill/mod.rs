//! One spiller for every file.
//!
//! It works on the coalescer's bundles. A spilled bundle is in memory at the edges of blocks, and within a
//! block stays in registers from one use to the next unless it is evicted in between. That is Belady's rule
//! in straight code, needs no new phis, and lets a phi share its inputs' memory so that it costs nothing.

mod holders;
mod insert;
mod plan;
mod prefetch;
mod widen;

use wavelift_mir::{Bank, File, Function, Machine};

use crate::Options;
use crate::assign::Problem;
use insert::{Inserter, Memory};
use plan::Plan;

/// The most dwords that one instruction moves to or from the frame.
const WIDEST_ACCESS: u8 = 4;

/// How many of `wanted` dwords one load or store can move, starting `offset` dwords into a tuple or a file.
pub(crate) fn access_size(machine: &dyn Machine, file: File, offset: u8, wanted: u8) -> u8 {
    let widest = if file == File::Scalar { 1 } else { WIDEST_ACCESS };
    (2..=wanted.min(widest)).rfind(|&size| offset.is_multiple_of(machine.alignment(file, size))).unwrap_or(1)
}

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

/// The pressure that is aimed for first, which leaves a little room for the holes between tuples.
pub(crate) fn first_target(options: &Options, file: File) -> u16 {
    let capacity = options.capacity(file);
    capacity - capacity / 64 - prefetch::room(options, file)
}

#[derive(Default)]
pub(crate) struct Spiller {
    plan: Plan,
    inserter: Inserter,
}

impl Spiller {
    /// Decides what to spill from one file. Returns false if the goal forbids memory and cannot be met.
    pub fn plan(
        &mut self,
        function: &Function,
        machine: &dyn Machine,
        problem: Problem<'_>,
        goal: Goal,
    ) -> bool {
        self.plan.compute(function, machine, problem, goal)
    }

    /// Carries out the latest plan, after which intervals and bundles are out of date. Returns how many
    /// dwords the new instructions store.
    pub fn insert(&mut self, function: &mut Function, machine: &dyn Machine, problem: Problem<'_>) -> u32 {
        let cells = self.plan.cell_count;
        let mut holders = Vec::new();
        let memory = if problem.file == File::Scalar {
            holders.resize_with(cells.div_ceil(machine.lanes()) as usize, || {
                function.add_reg(Bank::WholeWave, 1)
            });
            Memory::Lanes(&holders)
        } else {
            Memory::Frame((cells > 0).then(|| function.add_slot(4 * cells, 4)))
        };
        let stored = self.inserter.run(function, machine, problem, &self.plan, memory);
        if !self.plan.evicts_always {
            if problem.options.joins_spills && problem.file == File::Vector {
                widen::run(function, machine);
            }
            prefetch::run(function, machine, prefetch::room(problem.options, problem.file));
        }
        holders::define(function, &holders, &problem.bundles.depths);
        stored
    }
}
