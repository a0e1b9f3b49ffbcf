//! Tells from the layout alone where a life may have holes: blocks within it from which no lane gets to its end.

use cranelift_entity::EntityRef;
use wavelift_mir::{Block, Function, Graph};

#[derive(Default)]
pub(super) struct Holes {
    /// For each block, the first of the blocks before it that all lead to it.
    firsts: Vec<Block>,
    /// The blocks from which a lane may miss the next, in order.
    leaps: Vec<Block>,
}

impl Holes {
    pub fn clear(&mut self) {
        self.firsts.clear();
    }

    /// A life that ends in `block` has no holes from the block that this gives on. Back edges are left aside.
    pub fn none_since(&mut self, function: &Function, block: Block) -> Block {
        if self.firsts.is_empty() {
            self.find(function);
        }
        self.firsts[block.index()]
    }

    fn find(&mut self, function: &Function) {
        self.leaps.clear();
        for block in function.blocks.keys() {
            let targets =
                |from: Block| function.succs(Graph::Lane, from).iter().filter(move |&&to| to > from);
            let has_landed =
                |from: Block| !is_dead_end(function, from) && targets(from).all(|&to| to <= block);
            while self.leaps.pop_if(|from| has_landed(*from)).is_some() {}
            self.firsts.push(match self.leaps.last() {
                Some(&from) if targets(from).any(|&to| to <= block) => self.firsts[from.index()],
                Some(&from) => Block::new(from.index() + 1),
                None => function.entry(),
            });
            self.leaps.push(block);
        }
    }
}

fn is_dead_end(function: &Function, block: Block) -> bool {
    function.succs(Graph::Lane, block).is_empty() && !function.preds(Graph::Lane, block).is_empty()
}
