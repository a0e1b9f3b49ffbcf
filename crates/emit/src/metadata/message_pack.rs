//! Metadata as MessagePack, for the note of an object.

use rmp::encode;

use super::Document;

/// Appends a document to a buffer.
pub(crate) struct MessagePack<'a> {
    bytes: &'a mut Vec<u8>,
    /// The entries so far of the innermost map.
    entries: u32,
}

impl<'a> MessagePack<'a> {
    pub(crate) fn new(bytes: &'a mut Vec<u8>) -> Self {
        Self { bytes, entries: 0 }
    }
}

fn written<T, E: std::fmt::Debug>(result: Result<T, E>) {
    result.expect("a vector has room for any value");
}

impl Document for MessagePack<'_> {
    fn map(&mut self, fill: impl FnOnce(&mut Self)) {
        let (start, outer) = (self.bytes.len(), std::mem::take(&mut self.entries));
        fill(self);
        // The length goes first, but is known last.
        let end = self.bytes.len();
        written(encode::write_map_len(self.bytes, self.entries));
        let header = self.bytes.len() - end;
        self.bytes[start..].rotate_right(header);
        self.entries = outer;
    }

    fn list<T>(&mut self, items: impl Iterator<Item = T> + Clone, mut write: impl FnMut(&mut Self, T)) {
        written(encode::write_array_len(self.bytes, items.clone().count() as u32));
        items.for_each(|item| write(self, item));
    }

    fn key(&mut self, key: &'static str) -> &mut Self {
        self.named_key(&[key])
    }

    fn named_key(&mut self, parts: &[&str]) -> &mut Self {
        self.entries += 1;
        self.string(parts);
        self
    }

    fn numbered_key(&mut self, key: u32) -> &mut Self {
        self.entries += 1;
        self.number(key);
        self
    }

    fn string(&mut self, parts: &[&str]) {
        written(encode::write_str_len(self.bytes, parts.iter().map(|part| part.len() as u32).sum()));
        parts.iter().for_each(|part| self.bytes.extend_from_slice(part.as_bytes()));
    }

    fn number(&mut self, value: u32) {
        written(encode::write_uint(self.bytes, value.into()));
    }

    fn boolean(&mut self, value: bool) {
        written(encode::write_bool(self.bytes, value));
    }
}
