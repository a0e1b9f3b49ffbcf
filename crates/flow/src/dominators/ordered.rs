//! The dominators of a graph whose nodes are already in order, in one pass and with no search.

use cranelift_entity::EntityRef;

use super::{DomTree, Place};
use crate::{NONE, refill};

impl<N: EntityRef> DomTree<N> {
    /// Builds the tree of a reducible graph of `count` nodes that starts at node 0, and in which only back edges
    /// lead to lower numbers. Siblings are then in the order of their numbers.
    pub fn compute_in_order<'a>(&mut self, count: usize, predecessors: impl Fn(N) -> &'a [N])
    where
        N: 'a,
    {
        refill(&mut self.places, count, Place::UNREACHABLE);
        refill(&mut self.shortcuts, count, 0);
        let mut reached = std::mem::take(&mut self.reached);
        refill(&mut reached, 1, N::new(0));
        for node in (1..count).map(N::new) {
            // No later node has a place yet.
            let is_placed = |&pred: &u32| pred == 0 || self.places[pred as usize].idom != NONE;
            let earlier = predecessors(node).iter().map(|pred| pred.index() as u32).filter(is_placed);
            if let Some(idom) = earlier.reduce(|a, b| self.nearest_common(a, b)) {
                self.place_below(node.index(), idom);
                reached.push(node);
            }
        }
        self.lay_out(&reached);
        debug_assert!(reached.iter().all(|&to| {
            let goes_back = |from: &&N| from.index() >= to.index() && self.dominates(**from, **from);
            predecessors(to).iter().filter(goes_back).all(|&from| self.dominates(to, from))
        }));
        self.reached = reached;
    }

    /// A node's immediate dominator, its shortcut and its depth.
    fn links(&self, node: u32) -> (u32, u32, u32) {
        let Place { idom, depth, .. } = self.places[node as usize];
        (idom, self.shortcuts[node as usize], depth)
    }

    fn place_below(&mut self, node: usize, idom: u32) {
        let (_, middle, depth) = self.links(idom);
        let (_, far, middle_depth) = self.links(middle);
        let are_even = depth - middle_depth == middle_depth - self.links(far).2;
        self.shortcuts[node] = if are_even { far } else { idom };
        self.places[node] = Place { idom, depth: depth + 1, ..Place::UNREACHABLE };
    }

    fn nearest_common(&self, a: u32, b: u32) -> u32 {
        let depth_of = |node: u32| self.places[node as usize].depth;
        let (mut low, mut high) = if depth_of(a) < depth_of(b) { (b, a) } else { (a, b) };
        while depth_of(low) > depth_of(high) {
            let (idom, shortcut, _) = self.links(low);
            low = if depth_of(shortcut) >= depth_of(high) { shortcut } else { idom };
        }
        while low != high {
            let ((low_idom, low_far, _), (high_idom, high_far, _)) = (self.links(low), self.links(high));
            (low, high) = if low_far == high_far { (low_idom, high_idom) } else { (low_far, high_far) };
        }
        low
    }
}
