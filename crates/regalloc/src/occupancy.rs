//! Which registers of a file are taken at each point.

use wavelift_mir::{Point, Segment};

use crate::options::MAX_REGISTERS;

/// The registers that a search looks at together.
const GROUP: usize = 16;
/// How many words past a conflict its end is looked for.
const LOOKAHEAD: usize = 16;

/// A bit for each register of a file.
pub(crate) type Registers = [u64; MAX_REGISTERS as usize / 64];

/// For each register of a group, one stretch over which it is known to be taken.
#[derive(Clone, Copy, Default)]
#[repr(align(16))]
struct Known {
    starts: [i32; GROUP],
    ends: [i32; GROUP],
}

impl Known {
    /// A bit for each register whose stretch is clear of `segment`.
    #[inline(always)]
    fn clear_of(&self, Segment { start, end }: Segment) -> u32 {
        // With no term that is a single bit, this becomes a few vector instructions.
        let mut thrice = 0;
        for at in 0..GROUP {
            thrice +=
                if (self.ends[at] > start as i32) & (self.starts[at] < end as i32) { 3 << at } else { 0 };
        }
        !(thrice / 3) & ((1 << GROUP) - 1)
    }
}

/// A bit for each register at each point. Most searches are for a stretch near the one before, so the latest
/// that is known of each register rules nearly all of them out with no look at those bits.
#[derive(Default)]
pub(crate) struct Occupancy {
    /// The words of each register, at least up to the highest that is taken.
    words: Vec<u64>,
    words_per_register: usize,
    known: [Known; MAX_REGISTERS as usize / GROUP],
}

/// The indexes of the first and the last word of a segment, and its bits in those words.
#[inline]
fn extent(Segment { start, end }: Segment) -> ([usize; 2], [u64; 2]) {
    let last = end.max(start + 1) - 1;
    ([start as usize / 64, last as usize / 64], [u64::MAX << (start % 64), u64::MAX >> (63 - last % 64)])
}

impl Occupancy {
    pub fn reset(&mut self, points: Point) {
        self.words.clear();
        self.words_per_register = points as usize / 64 + 1;
        self.known = Default::default();
    }

    #[inline(always)]
    pub fn take(&mut self, register: u16, segment: Segment) {
        let row = usize::from(register) * self.words_per_register;
        if self.words.len() <= row {
            self.words.resize(row + GROUP * self.words_per_register, 0);
        }
        match extent(segment) {
            ([first, last], [head, tail]) if first == last => self.words[row + first] |= head & tail,
            ([first, last], [head, tail]) => {
                self.words[row + first] |= head;
                if first + 1 < last {
                    self.words[row + first + 1..row + last].fill(u64::MAX);
                }
                self.words[row + last] |= tail;
            }
        }
        self.remember(register, segment);
    }

    /// Whether a register is free in all of `segment`.
    #[inline(always)]
    pub fn is_free(&mut self, register: u16, segment: Segment) -> bool {
        let start = usize::from(register) * self.words_per_register;
        let Some(row) = self.words.get(start..start + self.words_per_register) else { return true };
        let ([mut at, last], [head, tail]) = extent(segment);
        let mut taken = row[at] & head;
        while taken == 0 && at < last {
            at += 1;
            taken = row[at];
        }
        taken &= if at == last { tail } else { u64::MAX };
        if taken != 0 {
            self.remember(register, run_from(row, at, taken.trailing_zeros()));
        }
        taken == 0
    }

    /// The lowest of the `allowed` registers that `suits`, which must imply that it is free in `segment`.
    #[inline(always)]
    pub fn lowest(
        &mut self,
        segment: Segment,
        allowed: &Registers,
        mut suits: impl FnMut(&mut Self, u16) -> bool,
    ) -> Option<u16> {
        for group in 0..self.known.len() {
            let allowed = (allowed[group * GROUP / 64] >> (group * GROUP % 64)) as u16;
            if allowed == 0 {
                continue;
            }
            let mut hopeful = self.known[group].clear_of(segment) & u32::from(allowed);
            while hopeful != 0 {
                let register = (group * GROUP) as u16 + hopeful.trailing_zeros() as u16;
                if suits(self, register) {
                    return Some(register);
                }
                hopeful &= hopeful - 1;
            }
        }
        None
    }

    /// Takes the lowest of the `allowed` registers that is free in `segment`.
    #[inline(always)]
    pub fn take_lowest(&mut self, segment: Segment, allowed: &Registers) -> Option<u16> {
        let register = self.lowest(segment, allowed, |this, register| this.is_free(register, segment))?;
        self.take(register, segment);
        Some(register)
    }

    #[inline]
    fn remember(&mut self, register: u16, taken: Segment) {
        let (group, at) = (usize::from(register) / GROUP, usize::from(register) % GROUP);
        if let Some(known) = self.known.get_mut(group) {
            (known.starts[at], known.ends[at]) = (taken.start as i32, taken.end as i32);
        }
    }
}

/// Set bits that follow one another from bit `bit` of word `word` on.
fn run_from(row: &[u64], word: usize, bit: u32) -> Segment {
    let start = 64 * word as u32 + bit;
    let mut end = start + (row[word] >> bit).trailing_ones();
    if end.is_multiple_of(64) {
        let later = &row[word + 1..row.len().min(word + LOOKAHEAD)];
        let full = later.iter().take_while(|&&bits| bits == u64::MAX).count();
        end += 64 * full as u32 + later.get(full).map_or(0, |bits| bits.trailing_ones());
    }
    Segment { start, end }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lowest_free_register_is_that_of_a_plain_search() {
        const POINTS: u32 = 1500;
        let (mut occupancy, mut taken) = (Occupancy::default(), vec![Vec::<Segment>::new(); 40]);
        occupancy.reset(POINTS);
        for round in 0u32..3000 {
            let mixed = round.wrapping_mul(0x9e37_79b9);
            let start = (mixed >> 8) % POINTS;
            let segment =
                Segment { start, end: (start + 1 + (mixed >> 20) % (2 << (round % 9))).min(POINTS) };
            let is_clear = |other: &Segment| other.end <= segment.start || segment.end <= other.start;
            let expected = taken.iter().position(|segments| segments.iter().all(is_clear));
            let found = occupancy.lowest(segment, &[(1 << 40) - 1, 0, 0, 0], |occupancy, register| {
                occupancy.is_free(register, segment)
            });
            assert_eq!(found.map(usize::from), expected, "{segment:?}");
            if let Some(register) = found {
                occupancy.take(register, segment);
                taken[usize::from(register)].push(segment);
            }
        }
    }
}
