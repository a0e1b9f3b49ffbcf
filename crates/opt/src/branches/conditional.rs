//! A branch whose two ways meet again after at most one block each.

use wavelift_flow::Cfg;
use wavelift_ir::{Block, Function, Value};

#[derive(Clone, Copy)]
pub(super) struct Conditional {
    pub head: Block,
    pub branch: Value,
    /// The block from which each way reaches the join: its arm, or the head if it has none.
    pub ends: [Block; 2],
    pub join: Block,
}

impl Conditional {
    /// The conditional that starts at `head`. `cfg` must still hold for the blocks after it.
    pub fn at(function: &Function, cfg: &Cfg<Block>, head: Block) -> Option<Self> {
        let &[first, second] = function.successors(head) else { return None };
        let follow = |side: Block| match (cfg.predecessors(side), cfg.successors(side)) {
            ([_], &[next]) => (side, next),
            _ => (head, side),
        };
        let ((first_end, join), (second_end, other_join)) = (follow(first), follow(second));
        let (branch, ends) = (function.terminator(head)?, [first_end, second_end]);
        (join == other_join && cfg.rpo_index(join) > cfg.rpo_index(head)).then_some(Self {
            head,
            branch,
            ends,
            join,
        })
    }

    pub fn arm(self, way: usize) -> Option<Block> {
        Some(self.ends[way]).filter(|&end| end != self.head)
    }

    pub fn arms(self) -> impl Iterator<Item = Block> + Clone {
        (0..2).filter_map(move |way| self.arm(way))
    }
}

/// The instructions of a block without its terminator.
pub(super) fn code_of(function: &Function, block: Block) -> &[Value] {
    function.insts(block).split_last().map_or(&[], |(_, code)| code)
}
