//! The registers that operands name or instructions clobber, by point. No value may be in them there.

use wavelift_mir::{File, Point, RegSet, Segment};

use crate::occupancy::Registers;

#[derive(Default)]
pub(super) struct FixedPoints {
    /// In order.
    points: Vec<Point>,
    /// For each point, its registers.
    own: Vec<RegSet>,
    /// For each point, the registers of the [`run_length`] points that end with it. A long life then takes few steps.
    runs: Vec<RegSet>,
}

/// The length of the run that ends after `count` points, as in a Fenwick tree.
fn run_length(count: usize) -> usize {
    1 << count.trailing_zeros()
}

impl FixedPoints {
    pub fn clear(&mut self) {
        self.points.clear();
        self.own.clear();
        self.runs.clear();
    }

    /// Adds a point that is after all the others.
    pub fn push(&mut self, point: Point, registers: RegSet) {
        let count = self.points.len() + 1;
        let shorter = (0..count.trailing_zeros()).map(|power| self.runs[count - 1 - (1 << power)]);
        self.runs.push(shorter.fold(registers, |all, more| all | more));
        self.own.push(registers);
        self.points.push(point);
    }

    /// The registers that are fixed at some point of `life`.
    pub fn within(&self, life: Segment, file: File) -> Registers {
        let (first, mut end) = (self.count_before(life.start), self.count_before(life.end));
        let mut all = Registers::default();
        while end > first {
            let fits = run_length(end) <= end - first;
            let (sets, length) = if fits { (&self.runs, run_length(end)) } else { (&self.own, 1) };
            all.iter_mut().zip(sets[end - 1].words(file)).for_each(|(all, more)| *all |= more);
            end -= length;
        }
        all
    }

    pub fn anywhere(&self, file: File) -> Registers {
        self.within(Segment { start: 0, end: Point::MAX }, file)
    }

    /// The earliest point from which nothing is fixed until `end`.
    pub fn calm_before(&self, end: Point) -> Point {
        self.points[..self.count_before(end)].last().map_or(0, |point| point + 1)
    }

    fn count_before(&self, end: Point) -> usize {
        self.points.partition_point(|&point| point < end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_life_has_the_registers_of_just_its_points() {
        let mut fixed = FixedPoints::default();
        (0..70).for_each(|at| fixed.push(at.into(), RegSet::of(File::Vector, at..at + 1)));
        for (start, end) in (0..=70).flat_map(|end| (0..=end).map(move |start| (start, end))) {
            let life = Segment { start: start.into(), end: end.into() };
            let expected = RegSet::of(File::Vector, start..end).words(File::Vector);
            assert_eq!(fixed.within(life, File::Vector), expected, "{start}..{end}");
        }
    }
}
