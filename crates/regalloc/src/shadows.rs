//! Keeps whole-wave values away from the values of switched-off lanes.
//!
//! An ordinary vector value is dead where its own lanes do not run, and other lanes may use its register there.
//! A whole-wave value may not. It must avoid the value's shadow: all that the wave runs while a lane has it.

use cranelift_entity::EntityRef;
use wavelift_mir::{Bank, Block, Function, Graph, LoopRanges, Part, Segment};

use crate::assign::Problem;
use crate::occupancy::Occupancy;

/// Where each vector register is taken by each of the two kinds of value.
#[derive(Default)]
pub(crate) struct Shadows {
    loops: LoopRanges,
    /// By block: whether no lane runs it.
    laneless: Vec<bool>,
    ordinary: Occupancy,
    whole: Occupancy,
    /// One more than the highest whole-wave register.
    whole_end: u16,
}

impl Shadows {
    pub fn reset(&mut self, function: &Function, Problem { live, file, .. }: Problem<'_>) {
        let limit = live.indexes().limit();
        self.loops.compute(function);
        self.laneless.clear();
        let has_no_lanes = |block| block != function.entry() && function.preds(Graph::Lane, block).is_empty();
        self.laneless.extend(function.blocks.keys().map(has_no_lanes));
        self.ordinary.reset(limit);
        self.whole.reset(limit);
        self.whole_end = 0;
        for fixed in live.fixed().iter().filter(|fixed| fixed.file == file) {
            self.ordinary.take(fixed.index, widen(fixed.segment, limit));
        }
    }

    /// Whether the values of the other kind leave `register` to a column.
    pub fn is_free(&mut self, problem: Problem<'_>, bank: Bank, column: Part, register: u16) -> bool {
        if bank == Bank::WholeWave {
            problem.bundles.columns.segments(column).all(|segment| self.ordinary.is_free(register, segment))
        } else {
            register >= self.whole_end || self.whole.is_free(register, self.shadow(problem, column))
        }
    }

    /// `is_early` says whether whole-wave values may still follow.
    pub fn take(&mut self, problem: Problem<'_>, bank: Bank, column: Part, register: u16, is_early: bool) {
        if bank == Bank::WholeWave {
            problem.bundles.columns.segments(column).for_each(|segment| self.whole.take(register, segment));
            self.whole_end = self.whole_end.max(register + 1);
        } else if is_early {
            self.ordinary.take(register, self.shadow(problem, column));
        }
    }

    /// A lane waits through the blocks that it jumps over, and through all of a loop that it has left.
    fn shadow(&self, Problem { live, bundles, .. }: Problem<'_>, column: Part) -> Segment {
        let (spans, indexes) = (bundles.columns.spans(column), live.indexes());
        let (mut start, mut end) = (spans[0].start, spans[spans.len() - 1].end);
        let (first, last) = (indexes.block_at(start), indexes.block_at(end - 1));
        if let Some(left) = self.loops.left_before(first, last) {
            start = indexes.start(left.header);
        } else if start == indexes.start(first) {
            // A back edge may lead through blocks that only switch lanes, just outside the lanes' own loop.
            start = self.last_laneless((0..first.index()).rev()).map_or(start, |gate| indexes.start(gate));
        }
        if end == indexes.end(last) {
            let later = last.index() + 1..self.laneless.len();
            end = self.last_laneless(later).map_or(end, |edge| indexes.end(edge));
        }
        widen(Segment { start, end }, indexes.limit())
    }

    /// The last of the blocks at the front of a list that no lane runs.
    fn last_laneless(&self, blocks: impl Iterator<Item = usize>) -> Option<Block> {
        blocks.take_while(|&block| self.laneless[block]).last().map(Block::new)
    }
}

/// One instruction never passes a register from one kind to the other, so their moves need not be ordered.
fn widen(segment: Segment, limit: u32) -> Segment {
    Segment { start: segment.start.saturating_sub(1), end: (segment.end + 1).min(limit) }
}
