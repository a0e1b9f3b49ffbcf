//! The control-flow graph, its dominators and its loops, computed on demand.

use wavelift_flow::{Cfg, DomTree, Graph, LoopForest};
use wavelift_ir::{Block, Function};

/// A function whose two-way branches list the earlier block first, so that orders follow the source.
struct SourceOrder<'a>(&'a Function);

impl Graph for SourceOrder<'_> {
    type Node = Block;

    fn node_count(&self) -> usize {
        self.0.block_count()
    }

    fn entry(&self) -> Block {
        Block::ENTRY
    }

    fn successors(&self, block: Block) -> impl Iterator<Item = Block> {
        let targets = self.0.successors(block);
        let swap = usize::from(matches!(targets, [first, second] if first > second));
        (0..targets.len()).map(move |index| targets[index ^ swap])
    }
}

/// How much is up to date. Each stage includes those before it.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Fresh {
    #[default]
    Nothing,
    Cfg,
    Dominators,
    Loops,
}

/// The analyses that passes share. A pass asks for what it reads, and invalidates them if it moves an edge.
#[derive(Default)]
pub(crate) struct Flow {
    pub cfg: Cfg<Block>,
    pub dominators: DomTree<Block>,
    pub loops: LoopForest<Block>,
    fresh: Fresh,
}

impl Flow {
    /// Notes that the edges have changed. The old results stay readable until they are next asked for.
    pub fn invalidate(&mut self) {
        self.fresh = Fresh::Nothing;
    }

    pub fn need_cfg(&mut self, function: &Function) {
        if self.fresh < Fresh::Cfg {
            self.cfg.compute(&SourceOrder(function));
            self.fresh = Fresh::Cfg;
        }
    }

    pub fn need_dominators(&mut self, function: &Function) {
        if self.fresh < Fresh::Dominators {
            self.need_cfg(function);
            self.dominators.compute(&self.cfg);
            self.fresh = Fresh::Dominators;
        }
    }

    pub fn need_loops(&mut self, function: &Function) {
        if self.fresh < Fresh::Loops {
            self.need_dominators(function);
            self.loops.compute(&self.cfg, &self.dominators);
            self.fresh = Fresh::Loops;
        }
    }
}
