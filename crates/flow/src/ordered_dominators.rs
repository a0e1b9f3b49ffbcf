//! The dominators of a graph whose nodes are already in order, in one pass and with no search.

use std::marker::PhantomData;

use cranelift_entity::EntityRef;

use crate::{NONE, empty_by_default};

#[derive(Clone, Copy, Debug)]
struct Place {
    idom: u32,
    /// A dominator, at a skew-binary distance, so that any other is a few steps away.
    shortcut: u32,
    depth: u32,
    /// The position in the tree's preorder.
    start: u32,
    /// The number of nodes dominated, itself included; zero if it is unreachable.
    size: u32,
}

const UNREACHABLE: Place = Place { idom: NONE, shortcut: 0, depth: 0, start: NONE, size: 0 };

/// As [`DomTree`](crate::DomTree), for a reducible graph that starts at node 0 and in which only back edges lead to
/// lower numbers.
#[derive(Clone, Debug)]
pub struct OrderedDominators<N> {
    places: Vec<Place>,
    nodes: PhantomData<N>,
}

empty_by_default!(OrderedDominators { places, nodes });

impl<N: EntityRef> OrderedDominators<N> {
    /// Builds the tree of a graph with `count` nodes.
    pub fn compute<'a>(&mut self, count: usize, predecessors: impl Fn(N) -> &'a [N])
    where
        N: 'a,
    {
        self.places.clear();
        self.places.reserve(count);
        self.places.push(Place { start: 0, size: 1, ..UNREACHABLE });
        for node in (1..count).map(N::new) {
            let earlier = predecessors(node).iter().map(|pred| pred.index() as u32);
            let reached =
                earlier.filter(|&pred| self.places.get(pred as usize).is_some_and(|it| it.size > 0));
            let idom = reached.reduce(|a, b| self.nearest_common(a, b));
            self.places.push(idom.map_or(UNREACHABLE, |idom| self.place_below(idom)));
        }
        self.lay_out();
        debug_assert!((0..count).map(N::new).all(|to| {
            let goes_back = |from: &&N| from.index() >= to.index() && self.dominates(**from, **from);
            predecessors(to).iter().filter(goes_back).all(|&from| self.dominates(to, from))
        }));
    }

    fn at(&self, node: u32) -> Place {
        self.places[node as usize]
    }

    fn place_below(&self, idom: u32) -> Place {
        let near = self.at(idom);
        let middle = self.at(near.shortcut);
        let are_even = near.depth - middle.depth == middle.depth - self.at(middle.shortcut).depth;
        let shortcut = if are_even { middle.shortcut } else { idom };
        Place { idom, shortcut, depth: near.depth + 1, start: 0, size: 1 }
    }

    fn nearest_common(&self, a: u32, b: u32) -> u32 {
        let (mut low, mut high) = if self.at(a).depth < self.at(b).depth { (b, a) } else { (a, b) };
        let depth = self.at(high).depth;
        while self.at(low).depth > depth {
            let Place { idom, shortcut, .. } = self.at(low);
            low = if self.at(shortcut).depth >= depth { shortcut } else { idom };
        }
        while low != high {
            let (a, b) = (self.at(low), self.at(high));
            (low, high) = if a.shortcut == b.shortcut { (a.idom, b.idom) } else { (a.shortcut, b.shortcut) };
        }
        low
    }

    /// Numbers the tree in preorder. A node first learns how far it is from its parent.
    fn lay_out(&mut self) {
        for node in (1..self.places.len()).rev() {
            let Place { idom, size, .. } = self.places[node];
            if let Some(parent) = self.places.get_mut(idom as usize) {
                parent.size += size;
                self.places[node].start = parent.size - size;
            }
        }
        for node in 1..self.places.len() {
            let parent = self.places.get(self.places[node].idom as usize);
            self.places[node].start += parent.map_or(0, |parent| parent.start);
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
        let (above, start) = (self.places[dominator.index()], self.places[node.index()].start);
        start >= above.start && start - above.start < above.size
    }
}
