//! Where lanes that a divergent branch has parted meet again.
//!
//! Each way out of the branch gets a label, and labels spread forwards in block order. A block that two
//! labels reach is a join, and passes on a label of its own. The search ends when one block is left
//! pending, since every lane goes through it.
//!
//! A search stays in one loop and sees the loops inside it as single blocks. If some lanes can leave the
//! loop while others are pending, the loop is divergent, and then acts in its parent as one divergent branch
//! with a way out for each exit edge.
//!
//! A label covers everything that its block dominates, so it jumps straight to the block's dominance
//! frontier. That keeps a search short however much code lies between a branch and its joins.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::EntityRef;
use wavelift_flow::{Lists, Loop, refill};
use wavelift_ir::{Block, Function};

use crate::structure::Layout;

/// What parts the lanes.
#[derive(Clone, Copy)]
pub(super) enum Split {
    Branch(Block),
    Loop(Loop),
}

#[derive(Default)]
pub(super) struct Joins {
    /// For each block, the later blocks of its own level that its region branches to.
    frontiers: Lists<Block>,
    /// For each block, the last block that its region branches to.
    furthest: Vec<Block>,
    /// For each loop, the target of each edge that leaves it.
    exits: Lists<Block>,
    /// For each block, the source of each forward edge to it, with the loops that it leaves collapsed.
    sources: Lists<Block>,
    pairs: Vec<(usize, Block)>,
    exit_pairs: Vec<(usize, Block)>,
    last_added: Vec<Block>,
    /// The label of each pending block, and zero for the others.
    labels: Vec<u32>,
    pending: BinaryHeap<Reverse<Block>>,
    /// The number of blocks that searches may still visit.
    budget: usize,
}

/// Real code needs a few visits for each block. A ladder of branches that never all meet needs far more.
const VISITS_PER_BLOCK: usize = 64;

impl Joins {
    pub fn prepare(&mut self, function: &Function, layout: &Layout) {
        let count = function.block_count();
        self.budget = VISITS_PER_BLOCK * count;
        refill(&mut self.labels, count, 0);
        refill(&mut self.furthest, count, Block::ENTRY);
        self.pairs.clear();
        self.exit_pairs.clear();
        for block in function.blocks().rev() {
            for &target in function.successors(block).iter().filter(|&&target| target > block) {
                let mut source = block;
                for left in layout.around(block).take_while(|&it| !layout.range(it).contains(target)) {
                    self.exit_pairs.push((left.index(), target));
                    source = layout.range(left).header;
                }
                self.pairs.push((target.index(), source));
                self.furthest[block.index()] = self.furthest[block.index()].max(target);
            }
            let parent = layout.region_parent(block).index();
            self.furthest[parent] = self.furthest[parent].max(self.furthest[block.index()]);
        }
        self.exits.group(layout.loops().len(), self.exit_pairs.iter().copied());
        self.sources.group(count, self.pairs.iter().copied());

        self.pairs.clear();
        refill(&mut self.last_added, count, Block::ENTRY);
        for target in function.blocks() {
            for &(mut block) in self.sources.get(target.index()) {
                while !layout.region_reaches(block, target) && self.last_added[block.index()] != target {
                    self.last_added[block.index()] = target;
                    self.pairs.push((block.index(), target));
                    block = layout.region_parent(block);
                }
            }
        }
        self.frontiers.group(count, self.pairs.iter().copied());
    }

    /// Whether the searches have taken so long that they should stop.
    pub fn is_exhausted(&self) -> bool {
        self.budget == 0
    }

    /// Reports the joins of `split`, and returns the loop around it if the split makes that divergent.
    pub fn search(
        &mut self,
        function: &Function,
        layout: &Layout,
        split: Split,
        mut join: impl FnMut(Block),
    ) -> Option<Loop> {
        let Self { frontiers, exits, furthest, labels, pending, budget, .. } = self;
        let (ways, level) = match split {
            Split::Branch(block) => (function.successors(block), layout.innermost(block)),
            Split::Loop(inner) => (exits.get(inner.index()), layout.parent(inner)),
        };
        let range = level.map(|level| layout.range(level));
        let is_exit = |target: Block| range.is_some_and(|range| target > range.latch);
        let is_header = |target: Block| range.is_some_and(|range| target == range.header);

        // A join is labelled by its own number; the labels of the ways out come after those.
        let own_label = |block: Block| block.as_u32();
        let mut reach = |target: Block, label: u32, labels: &mut [u32], pending: &mut BinaryHeap<_>| {
            let old = labels[target.index()];
            if old == 0 {
                labels[target.index()] = label;
                pending.push(Reverse(target));
            } else if old != label {
                labels[target.index()] = own_label(target);
                join(target);
            }
        };
        let inside = ways.iter().filter(|&&target| !is_exit(target) && !is_header(target));
        for (label, &target) in (function.block_count() as u32..).zip(inside) {
            reach(target, label, labels, pending);
        }
        let mut leaves = ways.iter().any(|&target| is_exit(target));
        while let Some(Reverse(block)) = pending.pop() {
            let label = std::mem::take(&mut labels[block.index()]);
            if !pending.is_empty() {
                *budget = budget.saturating_sub(1);
                leaves |= is_exit(furthest[block.index()]);
                for &target in frontiers.get(block.index()) {
                    reach(target, label, labels, pending);
                }
            }
        }
        level.filter(|_| leaves)
    }
}
