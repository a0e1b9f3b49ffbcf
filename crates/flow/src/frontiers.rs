//! Dominance frontiers.

use cranelift_entity::EntityRef;

use crate::{Cfg, DomTree, Lists, NONE, empty_by_default, refill};

/// For each node, the nodes where its dominance ends.
#[derive(Clone, Debug)]
pub struct Frontiers<N> {
    frontiers: Lists<N>,
    pairs: Vec<(usize, N)>,
    /// While building, the last join added to each node's frontier. Later, the last query to find it.
    marks: Vec<u32>,
    query: u32,
    found: Vec<N>,
}

empty_by_default!(Frontiers { frontiers, pairs, marks, query, found });

impl<N: EntityRef> Frontiers<N> {
    /// Finds the frontier of every node.
    pub fn compute(&mut self, cfg: &Cfg<N>, dominators: &DomTree<N>) {
        self.pairs.clear();
        refill(&mut self.marks, cfg.node_count(), NONE);
        for &join in cfg.rpo() {
            let (stop, mark) = (dominators.idom(join), join.index() as u32);
            for &predecessor in cfg.predecessors(join).iter().filter(|&&node| cfg.is_reachable(node)) {
                let mut next = Some(predecessor);
                while let Some(node) = next.filter(|node| next != stop && self.marks[node.index()] != mark) {
                    self.marks[node.index()] = mark;
                    self.pairs.push((node.index(), join));
                    next = dominators.idom(node);
                }
            }
        }
        self.frontiers.group(cfg.node_count(), self.pairs.iter().copied());
        self.marks.fill(0);
        self.query = 0;
    }

    /// The nodes that `node` does not strictly dominate, though it dominates one of their predecessors.
    pub fn of(&self, node: N) -> &[N] {
        self.frontiers.get(node.index())
    }

    /// The iterated frontier of `nodes`: where a variable that they assign needs a phi.
    ///
    /// The time taken depends on the frontiers visited, not on the size of the graph.
    pub fn iterated(&mut self, nodes: impl IntoIterator<Item = N>) -> &[N] {
        self.query += 1;
        self.found.clear();
        for node in nodes {
            self.add_frontier(node);
        }
        let mut done = 0;
        while let Some(&node) = self.found.get(done) {
            self.add_frontier(node);
            done += 1;
        }
        &self.found
    }

    fn add_frontier(&mut self, node: N) {
        for &join in self.frontiers.get(node.index()) {
            if std::mem::replace(&mut self.marks[join.index()], self.query) != self.query {
                self.found.push(join);
            }
        }
    }
}
