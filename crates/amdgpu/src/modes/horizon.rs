//! Tells, before EXEC is explicit, where the lanes of a wave are sure to be together.

use cranelift_entity::EntityRef;
use wavelift_mir::{Block, Function, Graph, LoopRange, Opcode};

/// How far ahead lanes may be waiting, of those that were together where a walk along the layout began.
#[derive(Default)]
pub(super) struct Horizon {
    waiting: Option<Block>,
}

impl Horizon {
    /// Whether lanes may wait beyond `block` while it runs for the first time.
    pub fn is_beyond(&self, block: Block) -> bool {
        self.waiting > Some(block)
    }

    /// Takes in the branch that ends `block`.
    pub fn pass(&mut self, function: &Function, block: Block) {
        let (targets, last) = (function.succs(Graph::Lane, block), function.blocks[block].insts.last());
        if self.is_beyond(block) || last.is_some_and(|&last| function[last].opcode == Opcode::Branch) {
            self.waiting = self.waiting.max(targets.iter().copied().max());
        }
        // Once some lanes have left a loop, the others may take any of its exits without them.
        if let Some(&header) = targets.iter().find(|&&target| target <= block && self.is_beyond(block)) {
            let exits = between(header, block).flat_map(|inside| function.succs(Graph::Lane, inside));
            self.waiting = self.waiting.max(exits.copied().max());
        }
    }

    fn after(function: &Function, first: Block, last: Block) -> Self {
        let mut horizon = Self::default();
        between(first, last).for_each(|block| horizon.pass(function, block));
        horizon
    }
}

fn between(first: Block, last: Block) -> impl Iterator<Item = Block> {
    (first.index()..=last.index()).map(Block::new)
}

/// Whether the lanes that enter a loop all leave it in the same iteration.
pub(super) fn is_left_together(function: &Function, range: LoopRange) -> bool {
    !Horizon::after(function, range.header, range.latch).is_beyond(range.latch)
}

/// Whether the lanes that run `block` together all came by the same edge.
pub(super) fn is_entered_together(function: &Function, block: Block) -> bool {
    let preds = |block: Block| function.preds(Graph::Lane, block).iter().copied();
    let (Some(mut first), Some(last)) = (preds(block).min(), preds(block).max()) else { return true };
    if last >= block {
        return true;
    }
    // Widens the range until nothing enters it but through its first block.
    let last = Block::new(block.index() - 1);
    let mut next = last;
    while next > first {
        first = preds(next).fold(first, Block::min);
        next = Block::new(next.index() - 1);
    }
    Horizon::after(function, first, last).waiting < Some(block)
}
