//! The latest pure instructions, by hash.
//!
//! None within reach is ever forgotten: an expansion such as a division is shared only if every step is.

use cranelift_entity::EntityRef;
use wavelift_mir::Inst;

/// How many instructions back a search looks. An older result would hold its register for too long.
const REACH: usize = 512;
const BUCKETS: usize = 2 * REACH;

/// Instructions are numbered from one here, so that zero ends a chain.
#[derive(Clone, Copy, Default)]
struct Link {
    hash: u32,
    previous: u32,
}

pub(super) struct Recent {
    latest: Box<[u32; BUCKETS]>,
    /// A ring, by the number of the instruction.
    links: Box<[Link; REACH]>,
}

impl Default for Recent {
    fn default() -> Self {
        Self { latest: Box::new([0; BUCKETS]), links: Box::new([Link::default(); REACH]) }
    }
}

impl Recent {
    pub fn clear(&mut self) {
        self.latest.fill(0);
    }

    /// `inst` must be newer than all that are here.
    pub fn insert(&mut self, hash: usize, inst: Inst) {
        let number = inst.as_u32() + 1;
        let previous = std::mem::replace(&mut self.latest[hash % BUCKETS], number);
        self.links[number as usize % REACH] = Link { hash: hash as u32, previous };
    }

    /// The latest instruction with this hash. `made` must end at the function's newest instruction.
    #[inline]
    pub fn find(&self, hash: usize, made: std::ops::Range<usize>) -> Option<Inst> {
        let out_of_reach = made.start.max(made.end.saturating_sub(REACH));
        let mut number = self.latest[hash % BUCKETS] as usize;
        while number > out_of_reach {
            let link = self.links[number % REACH];
            if link.hash == hash as u32 {
                return Some(Inst::new(number - 1));
            }
            number = link.previous as usize;
        }
        None
    }
}
