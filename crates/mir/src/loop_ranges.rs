//! Loops as ranges of the layout.

use cranelift_entity::SecondaryMap;

use crate::{Block, Function, Graph};

/// A loop: every block from its header to its latch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct LoopRange {
    /// Its first block.
    pub header: Block,
    /// Its last block, which has the back edge.
    pub latch: Block,
    parent: Option<u32>,
    depth: u32,
    /// A loop around it, or itself at the top. The distances are skew-binary, so any other is a few steps away.
    shortcut: u32,
}

/// The loops of the wave's graph.
#[derive(Default)]
pub struct LoopRanges {
    ranges: Vec<LoopRange>,
    innermost: SecondaryMap<Block, Option<u32>>,
}

impl LoopRanges {
    /// Finds the loops of `function`.
    pub fn compute(&mut self, function: &Function) {
        self.ranges.clear();
        self.innermost.resize(function.blocks.len());
        let mut open: Option<u32> = None;
        for block in function.blocks.keys() {
            if let Some(&latch) = function.preds(Graph::Wave, block).iter().find(|&&pred| pred >= block) {
                let own = self.ranges.len() as u32;
                let (depth, shortcut) = open.map_or((0, own), |parent| self.place_within(parent));
                self.ranges.push(LoopRange { header: block, latch, parent: open, depth, shortcut });
                open = Some(own);
            }
            self.innermost[block] = open;
            if let Some(range) = self.range(open).filter(|range| range.latch == block) {
                open = range.parent;
            }
        }
    }

    /// The depth and the shortcut of a new loop.
    fn place_within(&self, parent: u32) -> (u32, u32) {
        let near = self.ranges[parent as usize];
        let middle = self.ranges[near.shortcut as usize];
        let far = self.ranges[middle.shortcut as usize];
        let are_even = near.depth - middle.depth == middle.depth - far.depth;
        (near.depth + 1, if are_even { middle.shortcut } else { parent })
    }

    fn range(&self, index: Option<u32>) -> Option<LoopRange> {
        index.map(|index| self.ranges[index as usize])
    }

    /// The innermost loop around `block`.
    pub fn innermost(&self, block: Block) -> Option<LoopRange> {
        self.range(self.innermost[block])
    }

    /// The loops around `block`, from the inside out.
    pub fn around(&self, block: Block) -> impl Iterator<Item = LoopRange> {
        std::iter::successors(self.innermost(block), |range| self.range(range.parent))
    }

    /// The outermost loop around `block` that ends before `later`.
    pub fn left_before(&self, block: Block, later: Block) -> Option<LoopRange> {
        self.outermost(block, |range| range.latch < later)
    }

    /// The outermost loop around `block` that starts after `earlier`.
    #[inline]
    pub fn entered_after(&self, block: Block, earlier: Block) -> Option<LoopRange> {
        if block <= earlier { None } else { self.outermost(block, |range| range.header > earlier) }
    }

    /// What `holds` of a loop must hold of those inside it.
    fn outermost(&self, block: Block, holds: impl Fn(&LoopRange) -> bool) -> Option<LoopRange> {
        let mut found = self.innermost(block).filter(&holds)?;
        while let Some(parent) = self.range(found.parent).filter(&holds) {
            found = self.range(Some(found.shortcut)).filter(&holds).unwrap_or(parent);
        }
        Some(found)
    }
}
