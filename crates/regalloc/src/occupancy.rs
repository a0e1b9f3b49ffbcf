//! Which registers of a file are taken at each point.

use wavelift_mir::{File, Point, RegSet, Segment};

use crate::options::MAX_REGISTERS;

const WORDS: usize = MAX_REGISTERS as usize / 64;

/// A set of registers of one file.
#[derive(Clone, Copy, Default)]
pub(crate) struct RegisterSet([u64; WORDS]);

impl RegisterSet {
    pub fn of(set: &RegSet, file: File) -> Self {
        RegisterSet(set.words(file))
    }

    #[inline]
    pub fn remove(&mut self, register: u16) {
        if let Some(word) = self.0.get_mut(usize::from(register / 64)) {
            *word &= !(1 << (register % 64));
        }
    }

    /// The multiples of `align`, a power of two, that are less than `end`.
    #[inline]
    pub fn multiples(align: u8, end: u16) -> Self {
        let pattern = if align == 1 { u64::MAX } else { u64::MAX / (u64::MAX >> (64 - align.min(64))) };
        RegisterSet(std::array::from_fn(|word| {
            pattern & !u64::MAX.unbounded_shl(u32::from(end).saturating_sub(64 * word as u32))
        }))
    }

    /// Removes each register that lies `distance` below one of `other`.
    #[inline]
    pub fn remove_below(&mut self, other: RegisterSet, distance: u32) {
        let word_at =
            |index: usize| u128::from(other.0.get(index + distance as usize / 64).copied().unwrap_or(0));
        for (index, word) in self.0.iter_mut().enumerate() {
            *word &= !(((word_at(index + 1) << 64 | word_at(index)) >> (distance % 64)) as u64);
        }
    }

    #[inline]
    pub fn contains(&self, register: u16) -> bool {
        self.0.get(usize::from(register / 64)).is_some_and(|word| word >> (register % 64) & 1 != 0)
    }

    #[inline]
    pub fn first(&self) -> Option<u16> {
        let word = self.0.iter().position(|&word| word != 0)?;
        Some(64 * word as u16 + self.0[word].trailing_zeros() as u16)
    }
}

/// A node of a segment tree over points, for 64 registers.
#[derive(Clone, Copy, Default)]
struct Node {
    /// The registers with a segment that covers the whole node.
    covers: u64,
    /// The registers with a segment that starts in the node.
    starts: u64,
}

/// Two segments overlap if one holds the other's start. A segment tree answers both ways round in
/// logarithmic time, for 64 registers at once. Trees for high registers are made only when needed.
#[derive(Default)]
pub(crate) struct Occupancy {
    points: usize,
    trees: [Vec<Node>; WORDS],
}

impl Occupancy {
    pub fn reset(&mut self, points: Point) {
        self.points = points as usize;
        self.trees.iter_mut().for_each(Vec::clear);
    }

    #[inline]
    pub fn take(&mut self, register: u16, segment: Segment) {
        self.take_bits(usize::from(register / 64), 1 << (register % 64), segment);
    }

    pub fn take_all(&mut self, registers: RegisterSet, segment: Segment) {
        for (word, &bits) in registers.0.iter().enumerate().filter(|&(_, &bits)| bits != 0) {
            self.take_bits(word, bits, segment);
        }
    }

    #[inline]
    fn take_bits(&mut self, word: usize, bits: u64, segment: Segment) {
        let Some(tree) = self.trees.get_mut(word) else { return };
        if tree.is_empty() {
            tree.resize(2 * self.points, Node::default());
        }
        for_each_piece(self.points, segment, |node, mask| tree[node].covers |= bits & mask);
        // Once a node has the bits, so have all above it.
        let mut node = self.points + segment.start as usize;
        while node > 0 && tree[node].starts & bits != bits {
            tree[node].starts |= bits;
            node /= 2;
        }
    }

    /// Adds the registers that are taken anywhere in `segment` to `busy`.
    #[inline]
    pub fn add_busy(&self, segment: Segment, busy: &mut RegisterSet) {
        for (tree, word) in self.trees.iter().zip(&mut busy.0).filter(|(tree, _)| !tree.is_empty()) {
            for_each_piece(self.points, segment, |node, mask| *word |= tree[node].starts & mask);
            let mut node = self.points + segment.start as usize;
            while node > 0 {
                *word |= tree[node].covers;
                node /= 2;
            }
        }
    }
}

/// Visits the fewest nodes that make up a segment with a mask of ones. To save unpredictable branches, it
/// visits some others too, with a mask of zeros.
#[inline]
fn for_each_piece(points: usize, segment: Segment, mut visit: impl FnMut(usize, u64)) {
    let (mut low, mut high) = (points + segment.start as usize, points + segment.end as usize);
    while low < high {
        visit(low, (low as u64 & 1).wrapping_neg());
        visit(high - 1, (high as u64 & 1).wrapping_neg());
        (low, high) = (low.div_ceil(2), high / 2);
    }
}
