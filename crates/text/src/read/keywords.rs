//! Tables that find a keyword with one probe, and with no branch that depends on which it is.

use super::scan::{ONES, continues_name};

/// The bytes that are looked at. They hold the longest keyword and the byte after it.
const WINDOW: usize = 16;

#[derive(Clone, Copy)]
struct Entry<T> {
    text: u128,
    /// The bits of `text` that count.
    mask: u128,
    len: u8,
    meaning: T,
}

/// `N` keywords of small letters and digits, no two of which start with the same eight bytes.
pub(super) struct Keywords<T, const N: usize> {
    /// Sends each keyword to a slot of its own.
    multiplier: u64,
    slots: [u8; 256],
    entries: [Entry<T>; N],
    /// By the low five bits of a first letter, a bit for those of each second letter.
    beginnings: [u32; 32],
}

/// Sets the top bit of each ASCII byte of `text` that is from `first` to `last`.
#[inline(always)]
const fn mark_range(text: u64, first: u8, last: u8) -> u64 {
    text.wrapping_add(ONES * (0x80 - first as u64)) ^ text.wrapping_add(ONES * (0x7f - last as u64))
}

/// A hash of the small letters and digits at the start of `text`, up to eight.
#[inline(always)]
const fn slot(text: u128, multiplier: u64) -> usize {
    let head = text as u64;
    let ends = !(mark_range(head, b'a', b'z') | mark_range(head, b'0', b'9')) & ONES << 7;
    let word = head & ((ends & ends.wrapping_neg()) >> 7).wrapping_sub(1);
    (word.wrapping_mul(multiplier) >> 56) as usize
}

impl<T: Copy, const N: usize> Keywords<T, N> {
    pub(super) const fn new(rows: [(&str, T); N]) -> Self {
        let mut entries = [Entry { text: 0, mask: 0, len: 0, meaning: rows[0].1 }; N];
        let (mut beginnings, mut index) = ([0; 32], 0);
        while index < N {
            let ((word, meaning), mut text) = (rows[index], [0; WINDOW]);
            assert!(2 <= word.len() && word.len() < WINDOW);
            text.split_at_mut(word.len()).0.copy_from_slice(word.as_bytes());
            beginnings[text[0] as usize % 32] |= 1 << (text[1] % 32);
            let mask = (1 << (8 * word.len())) - 1;
            entries[index] = Entry { text: u128::from_le_bytes(text), mask, len: word.len() as u8, meaning };
            let mut earlier = 0;
            while earlier < index {
                let is_alike = entries[earlier].text as u64 == entries[index].text as u64;
                assert!(!is_alike, "two keywords start with the same eight bytes");
                earlier += 1;
            }
            index += 1;
        }
        let mut multiplier = 1u64;
        loop {
            multiplier = multiplier.wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let (mut slots, mut placed) = ([u8::MAX; 256], 0);
            while placed < N && slots[slot(entries[placed].text, multiplier)] == u8::MAX {
                slots[slot(entries[placed].text, multiplier)] = placed as u8;
                placed += 1;
            }
            if placed == N {
                return Self { multiplier, slots, entries, beginnings };
            }
        }
    }

    /// Whether `text` may start with a keyword, which is quicker to tell where most often it does not.
    #[inline(always)]
    pub(super) const fn may_start(&self, text: &[u8]) -> bool {
        matches!(*text, [first, second, ..] if self.beginnings[first as usize % 32] >> (second % 32) & 1 != 0)
    }

    /// The meaning and the length of the keyword that `text` starts with.
    #[inline(always)]
    pub(super) fn find(&self, text: &[u8]) -> Option<(T, usize)> {
        text.first_chunk().map_or_else(|| self.find_at_end(text), |window| self.find_in(window))
    }

    #[cold]
    fn find_at_end(&self, text: &[u8]) -> Option<(T, usize)> {
        self.find_in(&std::array::from_fn(|at| text.get(at).copied().unwrap_or(0)))
    }

    #[inline(always)]
    fn find_in(&self, window: &[u8; WINDOW]) -> Option<(T, usize)> {
        let text = u128::from_le_bytes(*window);
        let entry = self.entries.get(usize::from(self.slots[slot(text, self.multiplier)]))?;
        let len = usize::from(entry.len) % WINDOW;
        (text & entry.mask == entry.text && !continues_name(window[len])).then_some((entry.meaning, len))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_keyword_is_found_only_as_a_whole_word() {
        const WORDS: [(&str, u8); 5] =
            [("or", 0), ("i1", 1), ("i16", 2), ("ptrtoint", 3), ("extractelement", 4)];
        let table = Keywords::new(WORDS);
        for (word, meaning) in WORDS {
            assert_eq!(table.find(word.as_bytes()), Some((meaning, word.len())));
            for next in 0..0x80 {
                let text = [word.as_bytes(), &[next], b"and some more text"].concat();
                let expected = (!continues_name(next)).then_some((meaning, word.len()));
                assert_eq!(table.find(&text), expected, "{word}{}", char::from(next));
            }
        }
        assert_eq!(table.find(b"extractelemenx 1"), None);
    }
}
