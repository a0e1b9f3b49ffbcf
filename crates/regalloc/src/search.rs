//! Tries strategies, the cheapest first, until one fits the registers.

use wavelift_mir::{File, Function, Inst, LiveIntervals, Machine, Opcode, Operand, Part, Phys, Reg};

use crate::assign::{Assigner, Problem};
use crate::assignment::{Assignment, Home, WebCopy};
use crate::coalesce::{Bundles, Coalescing, Web};
use crate::contracts::{Clobber, find_clobbers};
use crate::options::FILES;
use crate::spill::{Goal, Spiller, first_target};
use crate::{Error, Options, Usage};

/// Spilling this many registers more than needed is not worth another attempt.
const CLOSE_ENOUGH: u16 = 7;

/// The least by which a margin grows.
const LEAST_STEP: u16 = 2;

/// What is known about the function as it stands.
#[derive(Default)]
struct Analysis {
    live: LiveIntervals,
    bundles: Bundles,
    clobbers: Vec<Clobber>,
}

impl Analysis {
    fn problem<'a>(&'a self, options: &'a Options, file: File) -> Problem<'a> {
        let Analysis { live, bundles, clobbers } = self;
        Problem { live, clobbers, bundles, options, file, limit: options.limit(file) }
    }

    /// Whether the registers of `operand` hold nothing once `inst` has read it.
    fn is_freed_by(&self, inst: Inst, operand: Operand) -> bool {
        let (bundles, end) = (&self.bundles, self.live.indexes().of(inst) + 1);
        let ends_there = |part: Part| {
            bundles.columns.spans(bundles.column(part)).binary_search_by_key(&end, |span| span.end).is_ok()
        };
        let first = operand.as_reg().and_then(|reg| self.live.part(reg));
        first.is_some_and(|first| (first..first + u32::from(operand.size())).all(ends_there))
    }
}

/// The memory of a search, which holds the assignment once it is over.
#[derive(Default)]
pub(crate) struct Workspace {
    analysis: Analysis,
    assigner: Assigner,
    spiller: Spiller,
}

impl Workspace {
    /// Writes down what the latest search found, and marks the blocks whose masks are spent.
    pub fn conclude(&self, function: &mut Function, assignment: &mut Assignment) {
        let Analysis { live, bundles, .. } = &self.analysis;
        let register = |part: Part| self.assigner.registers[bundles.column(part) as usize];
        assignment.clear();
        assignment.homes.extend(function.regs.iter().map(|(vreg, data)| {
            let part = live.part(Reg { vreg, offset: 0, size: data.size })?;
            let parts = (part..part + u32::from(data.size)).rev();
            let unread = parts.fold(0, |higher, part| higher << 1 | u32::from(live.is_unused(part)));
            Some(Home { file: data.bank.file(), first: register(part), unread })
        }));
        let copy = |block, Web { def, part, .. }, value| {
            let web =
                Phys { file: function.regs[def.vreg].bank.file(), index: register(part), size: def.size };
            WebCopy { block, def, web, value }
        };
        assignment.out_of_webs.extend(bundles.webs.iter().map(|&web| copy(web.block, web, web.def.into())));
        assignment
            .into_webs
            .extend(bundles.incoming.iter().map(|edge| copy(edge.pred, edge.web, edge.value)));
        for block in function.blocks.keys() {
            let keep =
                function.blocks[block].insts.last().filter(|&&last| function[last].opcode == Opcode::Keep);
            function.blocks[block].spends_mask =
                keep.is_some_and(|&keep| self.analysis.is_freed_by(keep, function.uses(keep)[0]));
        }
    }

    /// Finds registers for every value, adding spill code to the function where it must.
    pub fn search(
        &mut self,
        function: &mut Function,
        machine: &dyn Machine,
        options: &Options,
    ) -> Result<Usage, Error> {
        let mut search =
            Search { workspace: self, function, machine, options, spilled: None, analysed: None };
        let mut strategy = Strategy { coalescing: Coalescing::All, spills: [None; 3] };
        let out_of = |file| Error::OutOfRegisters(file, options.capacity(file));
        // The lowest target for the pressure of vectors that has failed.
        let mut too_high = None;
        let usage = loop {
            match search.attempt(strategy) {
                Ok(usage) => break usage,
                Err(file) => {
                    too_high = strategy.vector_target().filter(|_| file == File::Vector).or(too_high);
                    strategy = search.spill_more(strategy, file).ok_or_else(|| out_of(file))?;
                }
            }
        };
        let improved = match too_high.filter(|_| options.seeks_fewest_spills) {
            Some(too_high) => search.spill_less(strategy, usage, too_high),
            None => search.tighten(strategy, usage),
        };
        improved.map_err(out_of)
    }
}

/// One way to try to allocate a function.
#[derive(Clone, Copy)]
struct Strategy {
    coalescing: Coalescing,
    /// By file.
    spills: [Option<Goal>; 3],
}

/// The spill code that a function has been given.
struct Spilled {
    strategy: Strategy,
    /// The dwords that it stores, by file.
    stored: [u32; 3],
    /// The function as it came.
    original: Function,
}

impl Strategy {
    fn vector_target(self) -> Option<u16> {
        if let Some(Goal::Pressure(target)) = self.spills[File::Vector as usize] {
            Some(target)
        } else {
            None
        }
    }

    /// Whether this does all that `earlier` does, and beyond that spills only later files.
    fn extends(self, earlier: Self) -> bool {
        let done = earlier.spills.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        self.coalescing == earlier.coalescing && self.spills[..done] == earlier.spills[..done]
    }
}

struct Search<'a> {
    workspace: &'a mut Workspace,
    function: &'a mut Function,
    machine: &'a dyn Machine,
    options: &'a Options,
    spilled: Option<Spilled>,
    /// How the bundles were made, if they are up to date.
    analysed: Option<Coalescing>,
}

impl Search<'_> {
    /// The strategy to try after `file` has overflowed, if any is left.
    fn spill_more(&self, mut strategy: Strategy, file: File) -> Option<Strategy> {
        let capacity = self.options.capacity(file);
        let goal = &mut strategy.spills[file as usize];
        match *goal {
            None | Some(Goal::PressureWithoutMemory(_)) => {
                // The scalars that outlive a call have few places, and their tuples seldom fill those.
                let is_hasty = !self.options.seeks_fewest_spills && file == File::Scalar;
                let margin = if is_hasty && self.function.has_contracts() { LEAST_STEP } else { 0 };
                *goal = Some(Goal::Pressure(first_target(self.options, file).saturating_sub(margin)))
            }
            Some(Goal::Pressure(0)) => *goal = Some(Goal::Everything),
            Some(Goal::Pressure(target)) => {
                let margin = capacity.saturating_sub(target);
                *goal = Some(Goal::Pressure(target.saturating_sub(margin.max(LEAST_STEP))));
            }
            Some(Goal::Everything) if strategy.coalescing == Coalescing::None => return None,
            Some(Goal::Everything) => strategy.coalescing = Coalescing::None,
        }
        Some(strategy)
    }

    /// Bisects between a strategy that fits and a target that did not, since doubling the margin overshoots.
    fn spill_less(&mut self, mut best: Strategy, usage: Usage, mut too_high: u16) -> Result<Usage, File> {
        let mut latest = Ok(usage);
        while let Some(low) = best.vector_target().filter(|&low| too_high > low + CLOSE_ENOUGH) {
            let (mut strategy, middle) = (best, low.midpoint(too_high));
            strategy.spills[File::Vector as usize] = Some(Goal::Pressure(middle));
            latest = self.attempt(strategy);
            if latest.is_ok() { best = strategy } else { too_high = middle }
        }
        latest.or_else(|_| self.attempt(best))
    }

    /// Tries to bring a strategy that fits down to the preferred vector count, and otherwise keeps it.
    fn tighten(&mut self, strategy: Strategy, usage: Usage) -> Result<Usage, File> {
        let mut tighter = strategy;
        let spill @ None = &mut tighter.spills[File::Vector as usize] else { return Ok(usage) };
        let Some(preferred) = self.options.preferred_vectors.filter(|&preferred| usage.vectors > preferred)
        else {
            return Ok(usage);
        };
        let Workspace { analysis, spiller, .. } = &mut *self.workspace;
        let goal = *spill.insert(Goal::PressureWithoutMemory(preferred));
        if !spiller.plan(self.function, self.machine, analysis.problem(self.options, File::Vector), goal) {
            return Ok(usage);
        }
        for coalescing in [Coalescing::All, Coalescing::Loose] {
            if let Ok(usage) = self.attempt(Strategy { coalescing, ..tighter })
                && usage.vectors <= preferred
            {
                return Ok(usage);
            }
        }
        self.attempt(strategy)
    }

    /// Spills and assigns as a strategy says, or names a file that overflows.
    fn attempt(&mut self, strategy: Strategy) -> Result<Usage, File> {
        if let Some(spilled) = self.spilled.take_if(|spilled| !strategy.extends(spilled.strategy)) {
            (*self.function, self.analysed) = (spilled.original, None);
        }
        for (file, goal) in FILES.into_iter().zip(strategy.spills) {
            let done = self.spilled.as_ref().and_then(|spilled| spilled.strategy.spills[file as usize]);
            if let (Some(goal), None) = (goal, done) {
                self.spill(file, goal, strategy.coalescing);
            }
        }
        self.analyse(strategy.coalescing);
        let stored = self.spilled.as_ref().map_or([0; 3], |spilled| spilled.stored);

        let Workspace { analysis, assigner, .. } = &mut *self.workspace;
        let mut counts = [0; 3];
        assigner.reset(&analysis.bundles);
        for file in FILES {
            counts[file as usize] =
                assigner.run(self.function, analysis.problem(self.options, file)).ok_or(file)?;
        }
        let [scalars, vectors, accumulators] = counts;
        let vcc = self.options.vcc.is_some() && assigner.uses_vcc;
        Ok(Usage {
            scalars,
            vectors,
            accumulators,
            vcc,
            scalar_spills: stored[0],
            vector_spills: stored[1] + stored[2],
        })
    }

    /// Adds one file's spill code.
    fn spill(&mut self, file: File, goal: Goal, coalescing: Coalescing) {
        self.analyse(coalescing);
        let spilled = self.spilled.get_or_insert_with(|| Spilled {
            strategy: Strategy { coalescing, spills: [None; 3] },
            stored: [0; 3],
            original: self.function.clone(),
        });
        (spilled.strategy.spills[file as usize], self.analysed) = (Some(goal), None);
        let Workspace { analysis, spiller, .. } = &mut *self.workspace;
        let problem = analysis.problem(self.options, file);
        spiller.plan(self.function, self.machine, problem, goal);
        spilled.stored[file as usize] = spiller.insert(self.function, self.machine, problem);
    }

    fn analyse(&mut self, coalescing: Coalescing) {
        if self.analysed.replace(coalescing) != Some(coalescing) {
            let Analysis { live, bundles, clobbers } = &mut self.workspace.analysis;
            live.compute(self.function, self.machine);
            find_clobbers(self.function, live.indexes(), clobbers);
            bundles.compute(self.function, self.machine, live, coalescing);
        }
    }
}
