//! Finds the ends of tokens by looking at many bytes at once, since a loop's exit is hard to predict.

use std::ops::Range;

use crate::spelling::is_name_byte;

pub(super) const ONES: u64 = u64::from_le_bytes([1; 8]);
/// The bytes that one vector instruction looks at.
pub(super) const WINDOW: usize = 16;

/// A table of what `$test` says of each byte.
macro_rules! for_each_byte {
    ($byte:ident => $test:expr) => {{
        let (mut table, mut $byte) = ([false; 256], 0u8);
        while let Some(next) = $byte.checked_add(1) {
            table[$byte as usize] = $test;
            $byte = next;
        }
        table
    }};
}

/// As [`is_name_byte`], and quicker for one byte alone.
#[inline(always)]
pub(super) fn continues_name(byte: u8) -> bool {
    static TABLE: [bool; 256] = for_each_byte!(byte => is_name_byte(byte));
    TABLE[usize::from(byte)]
}

/// Whether `byte` is sure to start no blank and no comment.
#[inline(always)]
pub(super) fn starts_token(byte: u8) -> bool {
    static TABLE: [bool; 256] = for_each_byte!(byte => byte > b' ' && byte != b';' && byte != b'/');
    TABLE[usize::from(byte)]
}

/// All ones in each byte that `is_marked`, which must have no branches.
#[inline(always)]
pub(super) fn marks(window: &[u8; WINDOW], is_marked: impl Fn(u8) -> bool) -> u128 {
    let mut marks = [0; WINDOW];
    for (mark, &byte) in marks.iter_mut().zip(window) {
        *mark = if is_marked(byte) { u8::MAX } else { 0 };
    }
    u128::from_le_bytes(marks)
}

/// Text that is looked for again and again.
#[derive(Clone, Copy)]
pub(super) struct Phrase<'a> {
    /// Its first window, with zeros after its end, and ones in the bytes of that which count.
    head: [u8; WINDOW],
    mask: [u8; WINDOW],
    text: &'a [u8],
}

impl<'a> Phrase<'a> {
    /// The `part` of `text`, unless that starts near the end.
    #[inline(always)]
    pub(super) fn new(text: &'a [u8], part: Range<usize>) -> Option<Self> {
        static MASKS: [[u8; WINDOW]; 2] = [[u8::MAX; WINDOW], [0; WINDOW]];
        let window = u128::from_ne_bytes(*text.get(part.start..)?.first_chunk()?);
        let mask: [u8; WINDOW] = *MASKS.as_flattened()[WINDOW.saturating_sub(part.len())..].first_chunk()?;
        Some(Self { head: (window & u128::from_ne_bytes(mask)).to_ne_bytes(), mask, text: text.get(part)? })
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.text.len()
    }

    /// Whether `text` starts with it. Near the end of the text the answer may be no all the same.
    #[inline(always)]
    pub(super) fn starts(&self, text: &[u8]) -> bool {
        let Some(window) = text.first_chunk::<WINDOW>() else { return false };
        (0..WINDOW).fold(true, |all, at| all & (window[at] & self.mask[at] == self.head[at]))
            && (self.len() <= WINDOW || text.starts_with(self.text))
    }
}

impl PartialEq for Phrase<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.head == other.head
            && self.len() == other.len()
            && (self.len() <= WINDOW || self.text == other.text)
    }
}

/// How many bytes come before the first that `ends` them. It must have no branches.
///
/// `memchr` would first ask the processor what it has, which in a virtual machine takes longer than a small file.
#[inline(always)]
pub(super) fn length_before(bytes: &[u8], ends: impl Fn(u8) -> bool) -> usize {
    let mut length = 0;
    while let Some(window) = bytes[length..].first_chunk() {
        match marks(window, &ends) {
            0 => length += WINDOW,
            marks => return length + marks.trailing_zeros() as usize / 8,
        }
    }
    length + bytes[length..].iter().take_while(|&&byte| !ends(byte)).count()
}

/// How many bytes at the start may be in a name.
#[inline(always)]
pub(super) fn name_length(bytes: &[u8]) -> usize {
    length_before(bytes, |byte| !is_name_byte(byte))
}

/// The value and the count of the decimal digits at the start, if the first eight bytes are not all digits.
#[inline(always)]
pub(super) fn short_number(bytes: &[u8]) -> Option<(u32, usize)> {
    let digits = u64::from_le_bytes(*bytes.first_chunk()?) ^ (ONES * u64::from(b'0'));
    // The top bit is set in the first byte above nine. A carry spoils only those after it.
    let others = (digits.wrapping_add(ONES * (0x80 - 10)) | digits) & (ONES << 7);
    let count = (others != 0).then(|| others.trailing_zeros() / 8)?;
    // Each product adds a multiple of one part to the next, and the shift brings those sums down.
    let join = |parts: u64, scale: u64, bits: u32| parts.wrapping_mul(scale << bits | 1) >> bits;
    if count <= 4 {
        let pairs = join((digits << (32 - 8 * count)) as u32 as u64, 10, 8) & 0x00ff_00ff;
        return Some((join(pairs, 100, 16) as u32 & 0xffff, count as usize));
    }
    let pairs = join(digits << 8 << (56 - 8 * count), 10, 8) & 0x00ff_00ff_00ff_00ff;
    let quads = join(pairs, 100, 16) & 0x0000_ffff_0000_ffff;
    Some((join(quads, 10_000, 32) as u32, count as usize))
}

/// The value and the count of the decimal digits at the start, unless there are none or they overflow.
#[inline(always)]
pub(super) fn unsigned(bytes: &[u8]) -> Option<(u64, usize)> {
    match short_number(bytes) {
        Some((value, len)) => (len > 0).then_some((value.into(), len)),
        None => long_number(bytes),
    }
}

#[inline(never)]
fn long_number(bytes: &[u8]) -> Option<(u64, usize)> {
    let (mut value, mut len) = (0u64, 0);
    while let Some(digit @ b'0'..=b'9') = bytes.get(len) {
        value = value.checked_mul(10)?.checked_add((digit - b'0').into())?;
        len += 1;
    }
    (len > 0).then_some((value, len))
}

/// The number that sixteen hexadecimal digits spell, if that is what they are.
#[inline(never)]
pub(super) fn hexadecimal(digits: &[u8; 16]) -> Option<u64> {
    let half = |text: u64| {
        let letters = text >> 6 & ONES;
        let nibbles = (text & (ONES * 15)) + 9 * letters;
        // They are digits if their values, spelled in lower case, give them back.
        let spelled = nibbles + ONES * u64::from(b'0') + 39 * ((nibbles + ONES * 6) >> 4 & ONES);
        let bytes = (nibbles | nibbles >> 4) & 0x00ff_00ff_00ff_00ff;
        let halves = (bytes | bytes >> 8) & 0x0000_ffff_0000_ffff;
        (nibbles & (ONES * 16) == 0 && spelled == text | letters << 5)
            .then_some((halves | halves >> 16) as u32)
    };
    let text = u128::from_be_bytes(*digits);
    Some(u64::from(half((text >> 64) as u64)?) << 32 | u64::from(half(text as u64)?))
}

/// The offset of the first LF or CR in `bytes` from `start` on, or their length.
#[inline(always)]
pub(super) fn end_of_line(bytes: &[u8], start: usize) -> usize {
    start + length_before(&bytes[start..], ends_line)
}

#[inline(always)]
pub(super) fn ends_line(byte: u8) -> bool {
    (byte == b'\n') | (byte == b'\r')
}

/// As [`length_before`], and quicker where the end is some way off.
#[inline(always)]
pub(super) fn distance_to(bytes: &[u8], ends: impl Fn(u8) -> bool + Copy) -> usize {
    const STRIDE: usize = 64;
    // A sum is vectorised for any test. With `|`, two comparisons of one byte are not.
    let is_clear = |chunk: &&[u8; STRIDE]| chunk.iter().map(|&byte| u8::from(ends(byte))).sum::<u8>() == 0;
    let passed = STRIDE * bytes.as_chunks().0.iter().take_while(is_clear).count();
    passed + length_before(&bytes[passed..], ends)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_byte_among_hexadecimal_digits_is_read_as_by_the_library() {
        for (at, byte) in (0..16).flat_map(|at| (0..=u8::MAX).map(move |byte| (at, byte))) {
            let mut digits = *b"0123456789aBcDeF";
            digits[at] = byte;
            let text = str::from_utf8(&digits).ok().filter(|_| byte != b'+');
            assert_eq!(hexadecimal(&digits), text.and_then(|text| u64::from_str_radix(text, 16).ok()));
        }
    }

    #[test]
    fn any_byte_ends_a_token_as_in_a_plain_search() {
        for (length, last) in (0..40).flat_map(|length| (0..=u8::MAX).map(move |last| (length, last))) {
            let mut text: Vec<u8> = b"9081726354".iter().copied().cycle().take(length).collect();
            text.push(last);
            let name = length + usize::from(last.is_ascii_alphanumeric() || b"-$._".contains(&last));
            assert_eq!(name_length(&text), name);
            text.extend(b" 123456789012345678");
            assert_eq!(name_length(&text), name);
            let count = length + usize::from(last.is_ascii_digit());
            let value = || str::from_utf8(&text[..count]).unwrap().parse().unwrap_or(0);
            assert_eq!(short_number(&text), (count < 8).then(|| (value(), count)));
        }
    }
}
