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
        self.innermost.clear();
        let mut open: Option<u32> = None;
        for block in function.blocks.keys() {
            if let Some(&latch) = function.preds(Graph::Wave, block).iter().find(|&&pred| pred >= block) {
                self.ranges.push(LoopRange { header: block, latch, parent: open });
                open = Some(self.ranges.len() as u32 - 1);
            }
            self.innermost[block] = open;
            if let Some(range) = self.range(open).filter(|range| range.latch == block) {
                open = range.parent;
            }
        }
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
        self.around(block).take_while(|range| range.latch < later).last()
    }
}
