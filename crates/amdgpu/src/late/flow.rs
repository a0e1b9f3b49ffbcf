//! Walks code along every path until what is known at each block stops changing, then applies the edits.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use wavelift_isa::{Code, Edit, Flags, Form, Inst};

use super::branches::long_branch_target;

/// Follows the state of the hardware through instructions, and edits them where it must.
pub(super) trait Tracker {
    /// The state on an edge. The default is what holds when nothing is in flight.
    type Snapshot: Default + Clone;

    /// Starts a block.
    fn restore(&mut self, entering: &Self::Snapshot);
    /// How many instructions at the start of `insts` surely need no edit and change nothing. None is a terminator.
    fn ignored(&self, insts: &[Inst]) -> usize;
    /// Passes over `inst`, and over whatever it puts before it.
    fn step(&mut self, inst: &Inst, site: &mut Site);
    /// The same for the halves of a dual instruction, between which nothing can go.
    fn step_pair(&mut self, halves: [&Inst; 2], site: &mut Site);
    /// Leaves nothing pending for the epilog that follows a shader.
    fn enter_epilog(&mut self, site: &mut Site);
    /// Makes `snapshot` cover the present state too, and says whether that changed it.
    fn join_into(&mut self, snapshot: &mut Self::Snapshot) -> bool;
}

/// The place of an instruction, for editing.
pub(super) struct Site<'a> {
    edits: &'a mut Vec<Edit>,
    index: u32,
    /// Whether it is the last of its block.
    pub is_last: bool,
}

impl Site<'_> {
    /// Puts `inst` before the instruction.
    pub(super) fn insert(&mut self, inst: Inst) {
        self.edits.push(Edit::Insert(self.index, inst));
    }

    /// Takes the instruction out. Any insertions come first.
    pub(super) fn remove(&mut self) {
        self.edits.push(Edit::Remove(self.index));
    }
}

#[derive(Default)]
struct Block<S> {
    entering: S,
    /// The edits of its latest visit.
    edits: Range<usize>,
    queued: bool,
}

/// The reusable memory of the walk.
#[derive(Default)]
pub(super) struct Flow<S> {
    blocks: Vec<Block<S>>,
    /// Blocks to visit again. Taking the earliest settles a loop before the code after it is seen.
    again: BinaryHeap<Reverse<u32>>,
    edits: Vec<Edit>,
    final_edits: Vec<Edit>,
}

impl<S: Default + Clone> Flow<S> {
    /// Runs `tracker` over `code` from the state `at_entry`. Code without loops is visited once.
    pub(super) fn run(&mut self, code: &mut Code, tracker: &mut impl Tracker<Snapshot = S>, at_entry: S) {
        self.blocks.clear();
        self.blocks.resize_with(code.blocks().len(), || Block { queued: true, ..Block::default() });
        self.edits.clear();
        self.edits.reserve(code.insts().len() / 8);
        let Some(first) = self.blocks.first_mut() else { return };
        first.entering = at_entry;

        let mut unvisited = code.blocks();
        while let Some(block) = self.again.pop().map(|Reverse(block)| block).or_else(|| unvisited.next()) {
            self.visit(code, tracker, block);
        }

        let kept: usize = self.blocks.iter().map(|block| block.edits.len()).sum();
        if kept == self.edits.len() && self.blocks.is_sorted_by_key(|block| block.edits.start) {
            return code.apply(&self.edits);
        }
        self.final_edits.clear();
        for block in &self.blocks {
            self.final_edits.extend_from_slice(&self.edits[block.edits.clone()]);
        }
        code.apply(&self.final_edits);
    }

    fn visit(&mut self, code: &Code, tracker: &mut impl Tracker<Snapshot = S>, block: u32) {
        let state = &mut self.blocks[block as usize];
        state.queued = false;
        tracker.restore(&state.entering);
        let (span, first_edit) = (code.span(block), self.edits.len());
        let insts = &code.insts()[..span.end];
        let mut next = span.start;
        loop {
            let ignored = tracker.ignored(&insts[next..]);
            let splits_pair = ignored > 0 && insts[next + ignored - 1].form == Form::Paired;
            let index = next + ignored - usize::from(splits_pair);
            let Some(inst) = insts.get(index) else { break };
            let partner = if inst.form == Form::Paired { insts.get(index + 1) } else { None };
            next = index + 1 + usize::from(partner.is_some());
            let site = &mut Site { edits: &mut self.edits, index: index as u32, is_last: next == span.end };
            match partner {
                Some(partner) => tracker.step_pair([inst, partner], site),
                None => tracker.step(inst, site),
            }
            // A taken branch does not see the instructions after it.
            if inst.info().has(Flags::TERMINATOR)
                && let Some(next) = inst.branch_target().or_else(|| long_branch_target(code.block(block)))
            {
                self.reach(tracker, next);
            }
        }
        let stops = |last: &Inst| last.info().has(Flags::NO_FALLTHROUGH);
        if code.has_epilog && block + 1 == code.blocks().end && !code.last_block().last().is_some_and(stops) {
            tracker.enter_epilog(&mut Site { edits: &mut self.edits, index: span.end as u32, is_last: true });
        }
        self.blocks[block as usize].edits = first_edit..self.edits.len();
        if let Some(next) = code.fallthrough(block) {
            self.reach(tracker, next);
        }
    }

    fn reach(&mut self, tracker: &mut impl Tracker<Snapshot = S>, block: u32) {
        let Some(state) = self.blocks.get_mut(block as usize) else { return };
        if tracker.join_into(&mut state.entering) && !state.queued {
            state.queued = true;
            self.again.push(Reverse(block));
        }
    }
}
