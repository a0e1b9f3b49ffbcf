//! From the bytes of a file to text, or to a message that says what the file is instead.

use std::borrow::Cow;
use std::fmt::Write;

use wavelift_ir::{Error, Result};

const BITCODE: &str = "LLVM bitcode, not text: `llvm-dis` converts it";
const SPIR_V: &str = "SPIR-V, not LLVM IR text";
const UTF_16: &str = "UTF-16 text: save it as UTF-8";

/// The first bytes of files that are mistaken for LLVM IR text.
const OTHER_FORMATS: &[(&[u8], &str)] = &[
    (b"BC\xc0\xde", BITCODE),
    (b"\xde\xc0\x17\x0b", BITCODE),
    (b"\x03\x02\x23\x07", SPIR_V),
    (b"\x07\x23\x02\x03", SPIR_V),
    (b"; SPIR-V", "SPIR-V assembly, not LLVM IR text"),
    (b"\x7fELF", "an ELF object, not LLVM IR text"),
    (b"\x1f\x8b", "compressed with gzip: unpack it first"),
    (b"\xff\xfe", UTF_16),
    (b"\xfe\xff", UTF_16),
];

/// Positions are 32-bit numbers, and so are the indexes of values, of which a byte makes at most a few.
const MAX_LEN: usize = 1 << 30;

/// The text in `bytes`.
///
/// LLVM allows any byte in a comment or a string. One that is not UTF-8 becomes the escape that means the
/// same there, and is an error anywhere else.
pub(super) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    if let Some((_, what)) = OTHER_FORMATS.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        return Err(Error::unsupported(format!("the input is {what}")));
    }
    if bytes.len() > MAX_LEN {
        return Err(Error::unsupported("the input is larger than the limit of 1 GiB"));
    }
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    if let Ok(text) = str::from_utf8(bytes) {
        return Ok(text.into());
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        for byte in chunk.invalid() {
            _ = write!(text, "\\{byte:02X}");
        }
    }
    Ok(text.into())
}
