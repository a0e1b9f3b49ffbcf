//! From naga's byte offsets to lines and columns, without a walk over the source for each.

use naga::Span;
use wavelift::Position;

pub struct Lines {
    starts: Vec<usize>,
    /// The offsets of the bytes that do not start a character.
    continuations: Vec<usize>,
}

impl Lines {
    pub fn new(source: &str) -> Self {
        Self {
            starts: [0].into_iter().chain(source.match_indices('\n').map(|(at, _)| at + 1)).collect(),
            continuations: (0..source.len()).filter(|&at| !source.is_char_boundary(at)).collect(),
        }
    }

    pub fn position(&self, span: Span) -> Option<Position> {
        let offset = span.to_range()?.start;
        let line = self.starts.partition_point(|&start| start <= offset);
        let characters = |end: usize| end - self.continuations.partition_point(|&at| at < end);
        let column = characters(offset) - characters(self.starts[line - 1]) + 1;
        Some(Position::new(line as u32, column as u32))
    }
}
