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
//! leave holes that nothing fits, so each further failure starts afresh with a wider margin, until at last
//! nothing stays in registers between instructions.
//!
//! Scalars spill to the lanes of vector registers. Writing a lane ignores EXEC, so these holders are shared
//! with no other value.

mod assign;
mod check;
mod coalesce;
mod columns;
mod occupancy;
mod options;
mod parallel;
mod rewrite;
mod spill;

use wavelift_mir::{File, Function, LiveIntervals, Machine, VReg};

use assign::{Assigner, Order, Problem};
pub use check::check;
use coalesce::{Bundles, Coalescing};
use options::FILES;
pub use options::{Error, Options, Usage};
use rewrite::{Assignment, Rewriter};
use spill::{Goal, Spiller};

/// The register allocator. It keeps its memory from one function to the next.
#[derive(Default)]
pub struct Allocator {
    live: LiveIntervals,
    bundles: Bundles,
    assigner: Assigner,
    spiller: Spiller,
    rewriter: Rewriter,
    /// The values that hold spilled scalars, each with its register.
    holders: Vec<(VReg, u16)>,
}

/// One way to try to allocate a function.
#[derive(Clone, Copy)]
struct Strategy {
    coalescing: Coalescing,
    /// By file.
    spills: [Option<Goal>; 3],
}

impl Allocator {
    /// Takes a function from [`Stage::Linear`](wavelift_mir::Stage) to `Stage::Assigned`.
    pub fn allocate(
        &mut self,
        function: &mut Function,
        machine: &dyn Machine,
        options: &Options,
    ) -> Result<Usage, Error> {
        let original = options.check.then(|| function.clone());
        let plain = Strategy { coalescing: Coalescing::All, spills: [None; 3] };
        let usage = match self.attempt(function, machine, options, plain) {
            Ok(usage) if options.preferred_vectors.is_none_or(|preferred| usage.vectors <= preferred) => {
                usage
            }
            first => self.search(function, machine, options, plain, first)?,
        };
        let Allocator { live, bundles, assigner, holders, .. } = self;
        let assignment = Assignment { live, bundles, registers: &assigner.registers, holders };
        // A failure may leave moves behind, so the rewriter is not used again after one.
        self.rewriter
            .run(function, machine, assignment)
            .inspect_err(|_| self.rewriter = Rewriter::default())?;
        original.map_or(Ok(()), |original| check(&original, function, machine, options, &usage))?;
        Ok(usage)
    }

    /// Looks for a strategy that fits, and then for one that meets the preferred count.
    fn search(
        &mut self,
        function: &mut Function,
        machine: &dyn Machine,
        options: &Options,
        mut strategy: Strategy,
        mut outcome: Result<Usage, File>,
    ) -> Result<Usage, Error> {
        let original = function.clone();
        let mut retry = |allocator: &mut Self, strategy| {
            function.clone_from(&original);
            allocator.attempt(function, machine, options, strategy)
        };
        let usage = loop {
            match outcome {
                Ok(usage) => break usage,
                Err(file) => strategy = self.spill_more(options, strategy, file)?,
            }
            outcome = retry(self, strategy);
        };
        let vector = File::Vector as usize;
        let Some(preferred) = options.preferred_vectors else { return Ok(usage) };
        let target = preferred.saturating_sub(self.holders.len() as u16);
        if usage.vectors <= preferred || strategy.spills[vector].is_some() {
            return Ok(usage);
        }
        let mut tighter = strategy;
        tighter.spills[vector] = Some(Goal::PressureWithoutMemory(target.saturating_sub(1)));
        for coalescing in [Coalescing::All, Coalescing::Loose] {
            if let Ok(usage) = retry(self, Strategy { coalescing, ..tighter })
                && usage.vectors <= preferred
            {
                return Ok(usage);
            }
        }
        retry(self, strategy).map_err(Error::OutOfRegisters)
    }

    /// The strategy to try after `file` has overflowed.
    fn spill_more(&self, options: &Options, mut strategy: Strategy, file: File) -> Result<Strategy, Error> {
        let limit = self.limit(options, file);
        let capacity = (0..limit).filter(|&index| !options.is_reserved(file, index)).count() as u16;
        let goal = &mut strategy.spills[file as usize];
        *goal = Some(match *goal {
            None | Some(Goal::PressureWithoutMemory(_)) => Goal::Pressure(capacity - capacity / 64),
            Some(Goal::Pressure(0)) => Goal::Everything,
            Some(Goal::Pressure(target)) => {
                Goal::Pressure(target.saturating_sub(capacity.saturating_sub(target).max(2)))
            }
            Some(Goal::Everything) if strategy.coalescing == Coalescing::None => {
                return Err(Error::OutOfRegisters(file));
            }
            Some(Goal::Everything) => {
                strategy.coalescing = Coalescing::None;
                Goal::Everything
            }
        });
        Ok(strategy)
    }

    /// The end of the registers that values may have. Holders come after them.
    fn limit(&self, options: &Options, file: File) -> u16 {
        let holders = if file == File::Vector { self.holders.len() } else { 0 };
        let mut from_the_top =
            (0..options.limit(file)).rev().filter(|&index| !options.is_reserved(file, index));
        holders.checked_sub(1).map_or(options.limit(file), |last| from_the_top.nth(last).unwrap_or(0))
    }

    /// Spills and assigns as a strategy says, or names a file that overflows.
    fn attempt(
        &mut self,
        function: &mut Function,
        machine: &dyn Machine,
        options: &Options,
        strategy: Strategy,
    ) -> Result<Usage, File> {
        self.holders.clear();
        let mut spills = [0; 3];
        let mut counts = [0; 3];
        self.analyse(function, machine, strategy.coalescing);
        for file in FILES {
            if let Some(goal) = strategy.spills[file as usize] {
                let problem = Problem {
                    live: &self.live,
                    bundles: &self.bundles,
                    options,
                    file,
                    limit: self.limit(options, file),
                };
                spills[file as usize] = self.spiller.run(function, machine, problem, goal, &mut self.holders);
                self.analyse(function, machine, strategy.coalescing);
            }
        }
        for file in FILES {
            let problem = Problem {
                live: &self.live,
                bundles: &self.bundles,
                options,
                file,
                limit: self.limit(options, file),
            };
            let count = [Order::Earliest, Order::Longest]
                .into_iter()
                .find_map(|order| self.assigner.run(problem, order));
            counts[file as usize] = count.ok_or(file)?;
        }

        let [scalars, mut vectors, accumulators] = counts;
        let mut free =
            (vectors..options.limit(File::Vector)).filter(|&index| !options.is_reserved(File::Vector, index));
        for (_, register) in &mut self.holders {
            *register = free.next().ok_or(File::Vector)?;
            vectors = *register + 1;
        }
        let vcc = options.vcc.is_some() && self.assigner.uses_vcc;
        Ok(Usage {
            scalars,
            vectors,
            accumulators,
            vcc,
            scalar_spills: spills[0],
            vector_spills: spills[1] + spills[2],
        })
    }

    fn analyse(&mut self, function: &Function, machine: &dyn Machine, coalescing: Coalescing) {
        self.live.compute(function, machine);
        self.bundles.compute(function, machine, &self.live, coalescing);
    }
}
