//! Where the numbered groups of attributes and nodes of metadata are defined.

use std::ops::Range;

use super::cursor::Cursor;

/// The places of definitions, by number. Compilers print them in order, so a list does better than a hash table.
#[derive(Default)]
pub(super) struct Numbered<'a>(Vec<(u32, Cursor<'a>)>);

impl<'a> Numbered<'a> {
    pub(super) fn define(&mut self, number: u32, place: Cursor<'a>) {
        self.0.push((number, place));
    }

    /// Readies it for searches, once all are defined.
    pub(super) fn close(&mut self) {
        if !self.0.is_sorted_by_key(|&(number, _)| number) {
            self.0.sort_by_key(|&(number, _)| number);
        }
    }

    /// The entries that define `number`, in the order of the text.
    pub(super) fn entries(&self, number: u32) -> Range<usize> {
        let start = self.0.partition_point(|&(other, _)| other < number);
        start..start + self.0[start..].partition_point(|&(other, _)| other == number)
    }

    pub(super) fn place(&self, entry: usize) -> Cursor<'a> {
        self.0[entry].1
    }
}
