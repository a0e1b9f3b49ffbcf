//! Natural loops and their nesting.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, entity_impl};

use crate::{Cfg, DomTree, NONE, empty_by_default, refill};

/// A natural loop. Loops are numbered in preorder: each is followed at once by those inside it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Loop(u32);
entity_impl!(Loop, "loop");

#[derive(Clone, Copy, Debug)]
struct LoopData<N> {
    header: N,
    parent: PackedOption<Loop>,
    /// The number of loops in this one, itself included.
    size: u32,
    depth: u32,
}

/// A loop as it is found, inner loops first. Links are positions in the list of these.
#[derive(Clone, Copy, Debug)]
struct Found<N> {
    header: N,
    parent: u32,
    /// A shortcut towards the outermost loop known so far to hold this one.
    outer: u32,
    size: u32,
    /// The final number, and the next that is free for a child.
    number: u32,
    next_child: u32,
}

/// The natural loops of a graph. Back edges to one header make one loop.
#[derive(Clone, Debug)]
pub struct LoopForest<N> {
    loops: Vec<LoopData<N>>,
    innermost: Vec<u32>,
    irreducible: bool,
    found: Vec<Found<N>>,
    worklist: Vec<N>,
}

empty_by_default!(LoopForest { loops, innermost, irreducible, found, worklist });

impl<N: EntityRef> LoopForest<N> {
    /// Finds the loops of `cfg`.
    pub fn compute(&mut self, cfg: &Cfg<N>, dominators: &DomTree<N>) {
        refill(&mut self.innermost, cfg.node_count(), NONE);
        self.found.clear();
        self.irreducible = false;
        for &header in cfg.rpo().iter().rev() {
            for &from in cfg.predecessors(header) {
                if dominators.dominates(header, from) {
                    self.worklist.push(from);
                } else if cfg.is_reachable(from) && cfg.rpo_index(from) > cfg.rpo_index(header) {
                    self.irreducible = true;
                }
            }
            if !self.worklist.is_empty() {
                self.collect_body(cfg, header);
            }
        }
        self.renumber();
    }

    /// Walks backwards from the latches on the worklist, stepping over inner loops.
    fn collect_body(&mut self, cfg: &Cfg<N>, header: N) {
        let this = self.found.len() as u32;
        self.found.push(Found { header, parent: NONE, outer: this, size: 1, number: 0, next_child: 0 });
        self.innermost[header.index()] = this;
        while let Some(mut node) = self.worklist.pop() {
            if self.innermost[node.index()] == NONE {
                self.innermost[node.index()] = this;
            } else {
                let inner = self.outermost(self.innermost[node.index()]);
                if inner == this {
                    continue;
                }
                let inner = &mut self.found[inner as usize];
                (inner.parent, inner.outer, node) = (this, this, inner.header);
                self.found[this as usize].size += inner.size;
            }
            self.worklist.extend(cfg.predecessors(node).iter().filter(|&&from| cfg.is_reachable(from)));
        }
    }

    fn outermost(&mut self, mut at: u32) -> u32 {
        loop {
            let outer = self.found[at as usize].outer;
            if outer == at {
                return at;
            }
            self.found[at as usize].outer = self.found[outer as usize].outer;
            at = outer;
        }
    }

    fn renumber(&mut self) {
        self.loops.clear();
        let blank =
            |found: &Found<N>| LoopData { header: found.header, parent: None.into(), size: 0, depth: 0 };
        self.loops.extend(self.found.iter().map(blank));
        let mut next_root = 0;
        for at in (0..self.found.len()).rev() {
            let Found { header, parent, size, .. } = self.found[at];
            let (parent, next) = match self.found.get_mut(parent as usize) {
                Some(parent) => (Some(Loop(parent.number)), &mut parent.next_child),
                None => (None, &mut next_root),
            };
            let number = std::mem::replace(next, *next + size);
            (self.found[at].number, self.found[at].next_child) = (number, number + 1);
            let depth = parent.map_or(0, |parent| self.depth(parent)) + 1;
            self.loops[number as usize] = LoopData { header, parent: parent.into(), size, depth };
        }
        for innermost in self.innermost.iter_mut().filter(|innermost| **innermost != NONE) {
            *innermost = self.found[*innermost as usize].number;
        }
    }

    /// Whether every cycle has a single entry, so that the natural loops cover all cycles.
    pub fn is_reducible(&self) -> bool {
        !self.irreducible
    }

    /// Every loop, each before those inside it.
    pub fn loops(&self) -> impl DoubleEndedIterator<Item = Loop> + ExactSizeIterator + use<N> {
        (0..self.loops.len() as u32).map(Loop)
    }

    /// The smallest loop that holds `node`.
    #[inline]
    pub fn innermost(&self, node: N) -> Option<Loop> {
        let number = self.innermost[node.index()];
        (number != NONE).then_some(Loop(number))
    }

    /// The loop whose header is `node`.
    #[inline]
    pub fn headed_by(&self, node: N) -> Option<Loop> {
        self.innermost(node).filter(|&inner| self.header(inner) == node)
    }

    /// The node through which `of` is entered.
    #[inline]
    pub fn header(&self, of: Loop) -> N {
        self.loops[of.index()].header
    }

    /// The smallest other loop that holds `of`.
    #[inline]
    pub fn parent(&self, of: Loop) -> Option<Loop> {
        self.loops[of.index()].parent.expand()
    }

    /// The loops that hold `node`, from the inside out.
    pub fn around(&self, node: N) -> impl Iterator<Item = Loop> {
        std::iter::successors(self.innermost(node), |&inner| self.parent(inner))
    }

    /// The number of loops that hold `of`, itself included.
    #[inline]
    pub fn depth(&self, of: Loop) -> u32 {
        self.loops[of.index()].depth
    }

    /// Whether `inner` is `outer` or lies inside it.
    #[inline]
    pub fn encloses(&self, outer: Loop, inner: Loop) -> bool {
        inner.0.wrapping_sub(outer.0) < self.loops[outer.index()].size
    }

    /// Whether `node` lies in `outer`, or in a loop inside it.
    #[inline]
    pub fn contains(&self, outer: Loop, node: N) -> bool {
        // No loop encloses the number that stands for none.
        self.encloses(outer, Loop(self.innermost[node.index()]))
    }
}
