//! Post-dominators: the dominators of the reversed graph.

use cranelift_entity::EntityRef;

use crate::{Cfg, DomTree, Graph, empty_by_default};

/// `cfg` with its edges turned round, entered through one extra node that leads to every exit.
struct Reversed<'a, N> {
    cfg: &'a Cfg<N>,
    exits: &'a [N],
}

impl<N: EntityRef> Graph for Reversed<'_, N> {
    type Node = N;

    fn node_count(&self) -> usize {
        self.cfg.node_count() + 1
    }

    fn entry(&self) -> N {
        N::new(self.cfg.node_count())
    }

    fn successors(&self, node: N) -> impl Iterator<Item = N> {
        if node == self.entry() { self.exits } else { self.cfg.predecessors(node) }.iter().copied()
    }
}

/// Which nodes lie on every path from another node to an exit, a node without successors.
///
/// A node that reaches no exit post-dominates nothing and is post-dominated by nothing.
#[derive(Clone, Debug)]
pub struct PostDomTree<N> {
    exits: Vec<N>,
    reversed: Cfg<N>,
    tree: DomTree<N>,
}

empty_by_default!(PostDomTree { exits, reversed, tree });

impl<N: EntityRef> PostDomTree<N> {
    /// Builds the tree of `cfg`.
    pub fn compute(&mut self, cfg: &Cfg<N>) {
        self.exits.clear();
        self.exits.extend((0..cfg.node_count()).map(N::new).filter(|&node| cfg.successors(node).is_empty()));
        self.reversed.compute(&Reversed { cfg, exits: &self.exits });
        self.tree.compute(&self.reversed);
    }

    /// The closest strict post-dominator of `node`.
    pub fn ipdom(&self, node: N) -> Option<N> {
        self.tree.idom(node).filter(|&parent| parent != self.reversed.entry())
    }
}
