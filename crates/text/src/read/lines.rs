//! Lines and columns.

use wavelift_ir::Position;

use super::scan::{WINDOW, distance_to, ends_line};

/// What LLVM prints between two instructions.
pub(super) const LINE_BREAK: &[u8] = b"\n  ";
/// What it prints between two blocks.
pub(super) const BLOCK_BREAK: &[u8] = b"\n\n";

/// Turns ever later offsets into positions, looking at each byte once.
pub(super) struct LineCounter<'a> {
    text: &'a [u8],
    /// The offset that was reached, and its position.
    offset: usize,
    line: u32,
    column: u32,
}

impl<'a> LineCounter<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text: text.as_bytes(), offset: 0, line: 1, column: 1 }
    }

    #[inline]
    pub(super) fn position(&mut self, offset: usize) -> Position {
        if offset != self.offset {
            self.pass(offset);
        }
        Position::new(self.line, self.column)
    }

    /// Moves to `offset`, whose `position` is known.
    #[inline]
    pub(super) fn skip_to(&mut self, offset: usize, position: Position) {
        (self.offset, self.line, self.column) = (offset, position.line(), position.column());
    }

    #[inline(never)]
    fn pass(&mut self, offset: usize) {
        // The search is quicker with a whole window to look at, and must not go on through a long line.
        let text = &self.text[..self.text.len().min(offset + WINDOW)];
        let mut start = std::mem::replace(&mut self.offset, offset);
        while let end = start + distance_to(&text[start..], ends_line)
            && end < offset
        {
            if text[end..offset] == *LINE_BREAK {
                return self.skip_to(offset, Position::new(self.line + 1, 3));
            }
            start = end + 1 + usize::from(text[end..offset].starts_with(b"\r\n"));
            (self.line, self.column) = (self.line + 1, 1);
        }
        // Every byte but a UTF-8 continuation starts a character.
        self.column += text[start..offset].iter().filter(|&&byte| byte & 0xc0 != 0x80).count() as u32;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_line_end_counts_once() {
        let long = "a line that is longer than two windows of the scan";
        for (end, lines) in [("\n", 1), ("\r\n", 1), ("\r", 1), ("\n\n", 2), ("\r\r\n", 2), ("\n;\t\n", 2)] {
            let text = format!("  {long}{end}  x{end}  {long}{end} é y");
            let mut counter = LineCounter::new(&text);
            let starts = [2, text.find('x').unwrap(), text.rfind(long).unwrap(), text.len() - 1];
            let expected =
                [(0, 3), (1, 3), (2, 3), (3, 4)].map(|(ends, at)| Position::new(1 + ends * lines, at));
            assert_eq!(starts.map(|start| counter.position(start)), expected, "{end:?}");
        }
    }
}
