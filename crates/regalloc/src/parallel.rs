//! Turns moves that happen all at once into steps that happen one after another.

/// A step between numbered locations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    Move { to: u32, from: u32 },
    Swap(u32, u32),
}

#[derive(Clone, Copy)]
struct Location {
    /// Where its new value comes from, until it has been written.
    source: Option<u32>,
    /// The moves that have yet to read its old value.
    readers: u32,
}

#[derive(Default)]
pub(crate) struct ParallelMoves {
    locations: Vec<Location>,
    targets: Vec<u32>,
}

impl ParallelMoves {
    /// Adds a move. Two moves to one location must bring the same value.
    pub fn add(&mut self, to: u32, from: u32) {
        let len = self.locations.len().max(to.max(from) as usize + 1);
        self.locations.resize(len, Location { source: None, readers: 0 });
        if to != from && self.locations[to as usize].source.is_none() {
            self.locations[to as usize].source = Some(from);
            self.locations[from as usize].readers += 1;
            self.targets.push(to);
        }
    }

    /// Yields the steps, and forgets the moves.
    pub fn drain(&mut self, mut step: impl FnMut(Step)) {
        // Going round twice before following chains keeps the halves of a pair next to each other.
        for follow in [false, false, true] {
            for mut to in self.targets.iter().copied() {
                while let Location { source: Some(from), readers: 0 } = self.locations[to as usize] {
                    step(Step::Move { to, from });
                    self.locations[to as usize].source = None;
                    self.locations[from as usize].readers -= 1;
                    to = if follow { from } else { to };
                }
            }
        }
        // Only cycles are left.
        for first in self.targets.drain(..) {
            let mut to = first;
            while let Some(from) = self.locations[to as usize].source {
                self.locations[to as usize] = Location { source: None, readers: 0 };
                if from != first {
                    step(Step::Swap(to, from));
                }
                to = from;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_mapping_of_five_locations_is_carried_out() {
        let mut moves = ParallelMoves::default();
        for code in 0..5u32.pow(5) {
            let sources: [u32; 5] = std::array::from_fn(|to| code / 5u32.pow(to as u32) % 5);
            (0..).zip(sources).for_each(|(to, from)| moves.add(to, from));
            let mut contents = [0, 1, 2, 3, 4];
            moves.drain(|step| match step {
                Step::Move { to, from } => contents[to as usize] = contents[from as usize],
                Step::Swap(a, b) => contents.swap(a as usize, b as usize),
            });
            assert_eq!(contents, sources);
        }
    }
}
