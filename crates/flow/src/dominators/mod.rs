//! The dominator tree, by the Semi-NCA algorithm of Georgiadis and Tarjan.

mod ordered;

use cranelift_entity::EntityRef;

use crate::{Cfg, NONE, empty_by_default, refill};

/// A node's place in the tree.
#[derive(Clone, Copy, Debug)]
struct Place {
    idom: u32,
    /// The position in the tree's preorder.
    start: u32,
    /// The number of nodes dominated, itself included; zero if it is unreachable.
    size: u32,
    depth: u32,
}

impl Place {
    const UNREACHABLE: Self = Self { idom: NONE, start: NONE, size: 0, depth: 0 };
}

/// The working state of one node. Every field is a depth-first number.
#[derive(Clone, Copy, Debug)]
struct Vertex {
    idom: u32,
    semi: u32,
    /// An ancestor in the search tree, moved upwards by path compression.
    ancestor: u32,
    /// The least semidominator on the path from here up to `ancestor`, exclusive.
    least: u32,
}

/// Which nodes lie on every path from the entry to another node.
///
/// An unreachable node dominates nothing and is dominated by nothing.
#[derive(Clone, Debug)]
pub struct DomTree<N> {
    places: Vec<Place>,
    preorder: Vec<N>,
    vertices: Vec<Vertex>,
    stack: Vec<u32>,
    /// For a graph in order: its reachable nodes, and a dominator of each at a skew-binary distance, so that any
    /// other is a few steps away.
    reached: Vec<N>,
    shortcuts: Vec<u32>,
}

empty_by_default!(DomTree { places, preorder, vertices, stack, reached, shortcuts });

impl<N: EntityRef> DomTree<N> {
    /// Builds the tree of `cfg`.
    pub fn compute(&mut self, cfg: &Cfg<N>) {
        self.find_semidominators(cfg);
        refill(&mut self.places, cfg.node_count(), Place::UNREACHABLE);
        for number in 1..self.vertices.len() {
            let Vertex { mut idom, semi, .. } = self.vertices[number];
            while idom > semi {
                idom = self.vertices[idom as usize].idom;
            }
            self.vertices[number].idom = idom;
            self.places[cfg.preorder[number].0.index()].idom = cfg.preorder[idom as usize].0.index() as u32;
        }
        self.lay_out(cfg.rpo());
    }

    fn find_semidominators(&mut self, cfg: &Cfg<N>) {
        self.vertices.clear();
        self.vertices.extend(cfg.preorder.iter().map(|&(_, parent)| Vertex {
            idom: parent,
            semi: parent,
            ancestor: parent,
            least: parent,
        }));
        for (number, &(node, mut semi)) in cfg.preorder.iter().enumerate().skip(1).rev() {
            for predecessor in cfg.predecessors(node) {
                let from = cfg.preorder_index[predecessor.index()];
                if from <= number as u32 {
                    semi = semi.min(from);
                } else if from != NONE {
                    semi = semi.min(self.least_above(from, number as u32));
                }
            }
            self.vertices[number].semi = semi;
            self.vertices[number].least = semi;
        }
    }

    /// The least semidominator among `from` and its ancestors numbered above `current`.
    fn least_above(&mut self, from: u32, current: u32) -> u32 {
        let mut top = from;
        while self.vertices[top as usize].ancestor > current {
            self.stack.push(top);
            top = self.vertices[top as usize].ancestor;
        }
        let Vertex { ancestor, mut least, .. } = self.vertices[top as usize];
        while let Some(below) = self.stack.pop() {
            let vertex = &mut self.vertices[below as usize];
            least = least.min(vertex.least);
            (vertex.ancestor, vertex.least) = (ancestor, least);
        }
        least
    }

    /// Numbers the tree in preorder, with siblings in `order`. That has each reachable node after its dominators.
    fn lay_out(&mut self, order: &[N]) {
        // A subtree first learns how many of its parent's descendants come after it.
        for node in order.iter().rev() {
            self.places[node.index()].size += 1;
            let Place { idom, size, .. } = self.places[node.index()];
            if idom != NONE {
                self.places[node.index()].start = self.places[idom as usize].size;
                self.places[idom as usize].size += size;
            }
        }
        refill(&mut self.preorder, order.len(), order[0]);
        self.places[order[0].index()].start = 0;
        for &node in &order[1..] {
            let parent = self.places[self.places[node.index()].idom as usize];
            let place = &mut self.places[node.index()];
            place.start = parent.start + parent.size - place.start - place.size;
            place.depth = parent.depth + 1;
            self.preorder[place.start as usize] = node;
        }
    }

    /// The closest strict dominator of `node`. The entry and unreachable nodes have none.
    #[inline]
    pub fn idom(&self, node: N) -> Option<N> {
        let idom = self.places[node.index()].idom;
        (idom != NONE).then(|| N::new(idom as usize))
    }

    /// Whether every path to `node` passes through `dominator`. A reachable node dominates itself.
    #[inline]
    pub fn dominates(&self, dominator: N, node: N) -> bool {
        let above = self.places[dominator.index()];
        let start = self.places[node.index()].start;
        start >= above.start && start - above.start < above.size
    }

    /// The number of strict dominators of `node`.
    #[inline]
    pub fn depth(&self, node: N) -> u32 {
        self.places[node.index()].depth
    }

    /// The reachable nodes, each followed at once by those that it dominates.
    ///
    /// Siblings are in reverse postorder, so in a reducible graph only back edges point backwards.
    #[inline]
    pub fn preorder(&self) -> &[N] {
        &self.preorder
    }

    /// The nodes that `node` dominates, in preorder, itself first.
    pub fn subtree(&self, node: N) -> &[N] {
        let Place { start, size, .. } = self.places[node.index()];
        if size == 0 { &[] } else { &self.preorder[start as usize..][..size as usize] }
    }
}
