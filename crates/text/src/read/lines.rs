//! Lines and columns.

use wavelift_ir::Position;

use super::scan::{end_of_line, has_control_byte};

/// What LLVM prints between two instructions.
pub(super) const LINE_BREAK: &[u8] = b"\n  ";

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

    /// Moves to `offset`, which is where LLVM would start an instruction in the next line.
    #[inline]
    pub(super) fn start_next_line(&mut self, offset: usize) {
        (self.offset, self.line, self.column) = (offset, self.line + 1, 3);
    }

    #[inline(never)]
    fn pass(&mut self, offset: usize) {
        let mut bytes = &self.text[self.offset..offset];
        if bytes.strip_suffix(LINE_BREAK).is_some_and(|line| !has_control_byte(line)) {
            return self.start_next_line(offset);
        }
        self.offset = offset;
        while let [b'\r', b'\n', rest @ ..] | [_, rest @ ..] = &bytes[end_of_line(bytes, 0)..] {
            (self.line, self.column, bytes) = (self.line + 1, 1, rest);
        }
        // Every byte but a UTF-8 continuation starts a character.
        self.column += bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count() as u32;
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
