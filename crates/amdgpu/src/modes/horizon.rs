//! Tells, before EXEC is explicit, where the lanes of a wave are sure to be together.

use cranelift_entity::EntityRef;
use wavelift_mir::{Block, Function, Graph, LoopRange, Opcode};

/// How far ahead lanes may be waiting, of those that were together where a walk along the layout began.
#[derive(Default)]
pub(super) struct Horizon {
    waiting: Option<Block>,
    /// The furthest target of any branch so far.
    furthest: Option<Block>,
}

impl Horizon {
    /// Whether lanes may wait beyond `block` while it runs for the first time.
    pub fn is_beyond(&self, block: Block) -> bool {
        self.waiting > Some(block)
    }

    /// Takes in the branch that ends `block`.
    pub fn pass(&mut self, function: &Function, block: Block) {
        let targets = function.succs(Graph::Lane, block);
        let far = targets.iter().copied().max();
        self.furthest = self.furthest.max(far);
        let last = function.blocks[block].insts.last();
        if self.is_beyond(block) || last.is_some_and(|&last| function[last].opcode == Opcode::Branch) {
            self.waiting = self.waiting.max(far);
        }
        // Once some lanes have left a loop, the others may take any of its exits without them.
        if self.is_beyond(block) && targets.iter().any(|&target| target <= block) {
            self.waiting = self.furthest;
        }
    }

    fn after(function: &Function, first: Block, last: Block) -> Self {
        let mut horizon = Self::default();
        (first.index()..=last.index()).for_each(|block| horizon.pass(function, Block::new(block)));
        horizon
    }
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
