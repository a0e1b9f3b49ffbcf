//! What lies between tokens: blanks and comments.

use super::scan::{end_of_line, length_before, starts_token};

/// The first offset from `offset` on that is in no blank or comment.
#[inline(never)]
pub(super) fn skip_blanks(text: &str, offset: usize) -> usize {
    match text.as_bytes().get(offset..offset + 4) {
        // This is how LLVM starts an instruction.
        Some(&[b'\n', b' ', b' ', next]) if starts_token(next) => offset + 3,
        Some(&[b'\n', next, ..]) if starts_token(next) => offset + 1,
        _ => skip_any_blanks(text, offset),
    }
}

#[inline(always)]
fn is_blank(byte: u8) -> bool {
    (byte == b' ') | (byte == b'\n') | (byte == b'\r') | (byte == b'\t')
}

#[inline(never)]
fn skip_any_blanks(text: &str, mut offset: usize) -> usize {
    let bytes = text.as_bytes();
    loop {
        // LLVM lines up the comments after labels.
        offset += length_before(&bytes[offset..], |byte| !is_blank(byte));
        offset = match bytes.get(offset) {
            Some(b';') => end_of_line(bytes, offset),
            Some(b'/') if let Some(len) = block_comment(&text[offset..]) => offset + len,
            _ => return offset,
        };
    }
}

/// The length of the `/* ... */` that `text` starts with.
#[cold]
fn block_comment(text: &str) -> Option<usize> {
    Some(text.strip_prefix("/*")?.find("*/")? + "/**/".len())
}
