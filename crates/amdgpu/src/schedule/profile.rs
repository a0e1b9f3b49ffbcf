//! The pressure that each turn of a region would meet.
//!
//! A load may jump hundreds of turns, so they are kept in rows that one vector instruction changes or compares.

use std::ops::Range;

use super::pressure::{Change, Pressure};

const ROW: usize = 8;

/// For each count, a mask of that many turns from the start of a row.
static FIRST_TURNS: [[i16; ROW]; ROW + 1] = {
    let (mut masks, mut count) = ([[0; ROW]; ROW + 1], 1);
    while count <= ROW {
        masks[count] = masks[count - 1];
        masks[count][count - 1] = -1;
        count += 1;
    }
    masks
};

#[derive(Default)]
pub(super) struct Profile {
    /// By file, in whole rows, with room for a turn after the last.
    turns: [Vec<i16>; 2],
    /// The most that any has ever met.
    ceiling: Pressure,
}

impl Profile {
    /// Starts with these pressures, one for each turn.
    #[inline]
    pub fn reset(&mut self, pressures: impl ExactSizeIterator<Item = Pressure>) {
        let len = (pressures.len() + 1).next_multiple_of(ROW);
        self.turns.iter_mut().filter(|turns| turns.len() < len).for_each(|turns| turns.resize(len, 0));
        let ([scalars, vectors], mut ceiling) = (&mut self.turns, [0; 2]);
        for ((scalars, vectors), live) in scalars.iter_mut().zip(vectors).zip(pressures) {
            (*scalars, *vectors) = (live[0], live[1]);
            ceiling = [ceiling[0].max(live[0]), ceiling[1].max(live[1])];
        }
        self.ceiling = ceiling;
    }

    pub fn vectors_at(&self, turn: usize) -> i16 {
        self.turns[1][turn]
    }

    #[inline]
    pub fn add(&mut self, turns: Range<usize>, change: Change) {
        for (file, change) in change.by_file().into_iter().enumerate() {
            if change != 0 {
                let highest = add_to_rows(self.turns[file].as_chunks_mut().0, turns.clone(), change);
                self.ceiling[file] = self.ceiling[file].max(highest);
            }
        }
    }

    /// Whether every turn surely has room for `more`.
    #[inline]
    pub fn has_room(&self, more: Change, budget: Pressure) -> bool {
        let has_room = |file: usize| more.by_file()[file] <= (budget[file] - self.ceiling[file]).max(0);
        has_room(0) & has_room(1)
    }

    /// The last of `turns` that has no room for `more`, in the first file that has any such.
    #[inline]
    pub fn last_without_room(&self, turns: Range<usize>, more: Change, budget: Pressure) -> Option<usize> {
        let in_file = |file: usize| {
            let more = more.by_file()[file];
            let is_at_risk = more > 0 && self.ceiling[file] > budget[file] - more;
            is_at_risk.then(|| last_over(&self.turns[file][turns.clone()], budget[file] - more))?
        };
        in_file(0).or_else(|| in_file(1)).map(|at| turns.start + at)
    }
}

/// Adds `change` to `turns`, and gives the highest of them, or zero if that is more.
#[inline(never)]
fn add_to_rows(rows: &mut [[i16; ROW]], turns: Range<usize>, change: i16) -> i16 {
    let mut highest = [0; ROW];
    let mut add = |row: &mut [i16; ROW], skipped: &[i16; ROW], reached: &[i16; ROW]| {
        let mask: [i16; ROW] = std::array::from_fn(|at| reached[at] & !skipped[at]);
        *row = std::array::from_fn(|at| row[at] + (change & mask[at]));
        highest = std::array::from_fn(|at| highest[at].max(row[at] & mask[at]));
    };
    let Some((last, earlier)) = rows[turns.start / ROW..=turns.end / ROW].split_last_mut() else { return 0 };
    let mut skipped = FIRST_TURNS[turns.start % ROW];
    for row in earlier {
        add(row, &std::mem::take(&mut skipped), &[-1; ROW]);
    }
    add(last, &skipped, &FIRST_TURNS[turns.end % ROW]);
    highest.into_iter().fold(0, i16::max)
}

#[inline(never)]
fn last_over(mut turns: &[i16], limit: i16) -> Option<usize> {
    while let Some((earlier, last)) = turns.split_last_chunk::<ROW>()
        && !last.iter().fold(false, |any, &live| any | (live > limit))
    {
        turns = earlier;
    }
    turns.iter().rposition(|&live| live > limit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_reaches_just_its_turns() {
        const TURNS: usize = 3 * ROW;
        for turns in (0..TURNS).flat_map(|start| (start + 1..=TURNS).map(move |end| start..end)) {
            let mut profile = Profile::default();
            profile.reset([[1, 2]; TURNS].into_iter());
            profile.add(turns.clone(), Change::VECTOR.times(3) - Change::SCALAR);
            assert!((0..TURNS).all(|at| profile.vectors_at(at) == if turns.contains(&at) { 5 } else { 2 }));
            assert_eq!(profile.ceiling, [1, 5]);
            assert_eq!(profile.last_without_room(0..TURNS, Change::VECTOR, [9, 5]), Some(turns.end - 1));
        }
    }
}
