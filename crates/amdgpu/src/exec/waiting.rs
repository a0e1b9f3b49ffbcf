//! Sets of the blocks at which lanes may wait.
//!
//! Each set is a sorted list, and equal tails are stored once. Nested control flow adds and removes at the early
//! end, so an operation costs only the few entries in which its operands differ, however deep the nest.

use hashbrown::HashMap;
use wavelift_mir::Block;

/// A set. The default is empty, and equal sets have equal handles.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Waiting(u32);

/// The earliest block of a set, and the others.
type Link = (Block, Waiting);

#[derive(Default)]
pub(super) struct WaitingSets {
    links: Vec<Link>,
    handles: HashMap<Link, Waiting>,
    front: Vec<Block>,
}

impl WaitingSets {
    /// Forgets every set, and makes room for those of a function with so many `blocks`.
    pub fn clear(&mut self, blocks: usize) {
        self.links.clear();
        self.links.reserve(blocks);
        self.handles.clear();
        self.handles.reserve(blocks);
    }

    pub fn earliest(&self, set: Waiting) -> Option<Block> {
        self.split(set).map(|(block, _)| block)
    }

    /// The blocks of `set` that come after `limit`.
    pub fn after(&self, mut set: Waiting, limit: Block) -> Waiting {
        while let Some((_, rest)) = self.split(set).filter(|&(block, _)| block <= limit) {
            set = rest;
        }
        set
    }

    pub fn with(&mut self, set: Waiting, block: Block) -> Waiting {
        let alone = self.join(block, Waiting::default());
        self.union(set, alone)
    }

    #[inline(never)]
    pub fn union(&mut self, mut a: Waiting, mut b: Waiting) -> Waiting {
        while a != b
            && let (Some((in_a, rest_of_a)), Some((in_b, rest_of_b))) = (self.split(a), self.split(b))
        {
            self.front.push(in_a.min(in_b));
            a = if in_a <= in_b { rest_of_a } else { a };
            b = if in_b <= in_a { rest_of_b } else { b };
        }
        let mut union = if a == Waiting::default() { b } else { a };
        while let Some(block) = self.front.pop() {
            union = self.join(block, union);
        }
        union
    }

    fn split(&self, set: Waiting) -> Option<Link> {
        Some(self.links[set.0.checked_sub(1)? as usize])
    }

    #[inline(never)]
    fn join(&mut self, earliest: Block, rest: Waiting) -> Waiting {
        *self.handles.entry((earliest, rest)).or_insert_with(|| {
            self.links.push((earliest, rest));
            Waiting(self.links.len() as u32)
        })
    }
}
