//! A snapshot of a graph's edges and its depth-first orders.

use cranelift_entity::EntityRef;

use crate::{Lists, NONE, empty_by_default, refill};

/// A directed graph with one entry, whose nodes are numbered from zero.
pub trait Graph {
    /// The handle of a node.
    type Node: EntityRef;

    /// One more than the highest node number.
    fn node_count(&self) -> usize;

    /// The node where every path starts.
    fn entry(&self) -> Self::Node;

    /// The target of each edge that leaves `node`.
    fn successors(&self, node: Self::Node) -> impl Iterator<Item = Self::Node>;
}

/// The edges of a [`Graph`] in both directions, and its reverse postorder.
///
/// Parallel edges and edges from unreachable nodes are listed like any other.
#[derive(Clone, Debug)]
pub struct Cfg<N> {
    successors: Lists<N>,
    predecessors: Lists<N>,
    rpo: Vec<N>,
    rpo_index: Vec<u32>,
    /// The reachable nodes in the order of their discovery, each with its discoverer's position.
    pub(crate) preorder: Vec<(N, u32)>,
    pub(crate) preorder_index: Vec<u32>,
    /// The path being searched, with the number of each node's edges left to follow.
    path: Vec<(N, u32)>,
}

empty_by_default!(Cfg { successors, predecessors, rpo, rpo_index, preorder, preorder_index, path });

impl<N: EntityRef> Cfg<N> {
    /// Takes a snapshot of `graph`, which must have at least one node.
    pub fn compute(&mut self, graph: &impl Graph<Node = N>) {
        let count = graph.node_count();
        self.successors.clear();
        self.successors.reserve(count, 2 * count);
        for node in (0..count).map(N::new) {
            self.successors.push(graph.successors(node));
        }
        self.predecessors.transpose(&self.successors);
        self.search(graph.entry());
    }

    /// Follows edges last to first, so that a first successor comes early in reverse postorder.
    fn search(&mut self, entry: N) {
        let count = self.node_count();
        refill(&mut self.preorder_index, count, NONE);
        self.preorder.clear();
        self.preorder.reserve(count);
        self.path.reserve(count);
        self.rpo.clear();
        self.rpo.reserve(count);
        self.discover(entry, 0);
        while let Some((node, left)) = self.path.last_mut() {
            let node = *node;
            if *left == 0 {
                self.rpo.push(node);
                self.path.pop();
                continue;
            }
            *left -= 1;
            let next = self.successors.get(node.index())[*left as usize];
            if self.preorder_index[next.index()] == NONE {
                self.discover(next, self.preorder_index[node.index()]);
            }
        }
        self.rpo.reverse();
        refill(&mut self.rpo_index, count, NONE);
        for (position, node) in self.rpo.iter().enumerate() {
            self.rpo_index[node.index()] = position as u32;
        }
    }

    #[inline(always)]
    fn discover(&mut self, node: N, parent: u32) {
        self.preorder_index[node.index()] = self.preorder.len() as u32;
        self.preorder.push((node, parent));
        self.path.push((node, self.successors(node).len() as u32));
    }

    /// The number of nodes, reachable or not.
    #[inline]
    pub fn node_count(&self) -> usize {
        self.successors.len()
    }

    /// The node where every path starts.
    #[inline]
    pub fn entry(&self) -> N {
        self.rpo[0]
    }

    /// The target of each edge that leaves `node`, in the graph's order.
    #[inline]
    pub fn successors(&self, node: N) -> &[N] {
        self.successors.get(node.index())
    }

    /// The source of each edge that enters `node`, by rising number.
    #[inline]
    pub fn predecessors(&self, node: N) -> &[N] {
        self.predecessors.get(node.index())
    }

    /// The reachable nodes in reverse postorder.
    #[inline]
    pub fn rpo(&self) -> &[N] {
        &self.rpo
    }

    /// The position of `node` in [`Self::rpo`], or `u32::MAX` if it is unreachable.
    #[inline]
    pub fn rpo_index(&self, node: N) -> u32 {
        self.rpo_index[node.index()]
    }

    /// Whether a path leads from the entry to `node`.
    #[inline]
    pub fn is_reachable(&self, node: N) -> bool {
        self.rpo_index(node) != NONE
    }
}
