//! Register allocation for wavelift. This crate is internal: its interface may change in any release.
//!
//! Most functions take four steps, each of them close to linear:
//!
//! 1. Find a live interval for each dword of each value, on the graph that its bank lives on.
//! 2. `coalesce` values that are copied to one another into bundles.
//! 3. `assign` each bundle the lowest registers that are free for its whole life.
//! 4. `rewrite` the function with physical registers, and with moves for the copies that are left.
//!
//! If a file overflows, `spill` brings its pressure under the limit and the steps run again. Tuples can
//! leave holes that nothing fits, so `search` starts afresh after each failure, with a wider margin, until at
//! last nothing stays in registers between instructions. A margin that fits is then narrowed.
//!
//! Scalars spill to the lanes of whole-wave values, which are then allocated and spilled like any other. So
//! when no vector register is free for long, scalars end up in memory. `shadows` keeps whole-wave values clear
//! of what switched-off lanes hold, and `contracts` deals with fixed registers and clobbers.
//!
//! Where time matters more than the code, one `sweep` over the function is tried in place of the first three steps.

mod assign;
mod assignment;
mod check;
mod coalesce;
mod columns;
mod contracts;
mod occupancy;
mod options;
mod parallel;
mod rewrite;
mod search;
mod shadows;
mod spill;
mod sweep;

use wavelift_mir::{Function, Inst, Machine};

use assignment::Assignment;
pub use check::check;
pub use options::{Error, Options, Usage};
use rewrite::Rewriter;
use search::Workspace;
use sweep::Sweeper;

/// The register allocator. It keeps its memory from one function to the next.
#[derive(Default)]
pub struct Allocator {
    workspace: Workspace,
    sweeper: Sweeper,
    assignment: Assignment,
    rewriter: Rewriter,
    insts: Vec<Inst>,
}

impl Allocator {
    /// Takes a function from [`Stage::Linear`](wavelift_mir::Stage) to `Stage::Assigned`.
    pub fn allocate(
        &mut self,
        function: &mut Function,
        machine: &impl Machine,
        options: &Options,
    ) -> Result<Usage, Error> {
        let original = options.check.then(|| function.clone());
        contracts::copy_to_pins(function, &mut self.insts);
        let swept =
            options.sweeps.then(|| self.sweeper.run(function, machine, options, &mut self.assignment));
        let usage = match swept.flatten() {
            Some(usage) => usage,
            None => {
                let usage = self.workspace.search(function, machine, options)?;
                self.workspace.conclude(function, &mut self.assignment);
                usage
            }
        };
        if let Err(vreg) = self.rewriter.run(function, machine, &self.assignment) {
            // It may have stopped with moves still to write.
            self.rewriter = Rewriter::default();
            return Err(Error::Unallocatable(vreg));
        }
        original.map_or(Ok(()), |original| check(&original, function, machine, options, &usage))?;
        Ok(usage)
    }
}
