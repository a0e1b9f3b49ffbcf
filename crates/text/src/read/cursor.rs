//! The lexer: a position in the text, and the tokens that can be taken there.
//!
//! The parser always knows what kind of token may come next, so no token is ever built. Each method takes
//! its token straight from the bytes, and then skips blanks and comments.

use std::borrow::Cow;
use std::fmt;

use wavelift_ir::{Error, Position, Result};

use crate::spelling::is_name_byte;

/// What follows `%` or `@`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Name<'a> {
    Number(u32),
    Text(Cow<'a, str>),
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

/// A place in the text, always at the start of a token or at the end.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    text: &'a str,
    offset: usize,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let mut cursor = Self { text, offset: 0 };
        cursor.advance(0);
        cursor
    }

    #[inline]
    pub(super) fn offset(&self) -> usize {
        self.offset
    }

    pub(super) fn text_len(&self) -> usize {
        self.text.len()
    }

    pub(super) fn at_end(&self) -> bool {
        self.offset == self.text.len()
    }

    /// The bytes from here on.
    #[inline]
    pub(super) fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.offset..]
    }

    /// The byte `distance` ahead, or 0 past the end.
    #[inline]
    pub(super) fn peek_at(&self, distance: usize) -> u8 {
        self.text.as_bytes().get(self.offset + distance).copied().unwrap_or(0)
    }

    #[inline]
    pub(super) fn peek(&self) -> u8 {
        self.peek_at(0)
    }

    /// Moves past a token of `len` bytes and the blanks and comments after it.
    #[inline]
    pub(super) fn advance(&mut self, len: usize) {
        self.offset += len;
        self.offset += usize::from(self.peek() == b' ');
        if self.peek() <= b' ' || self.peek() == b';' || self.peek() == b'/' {
            self.skip_blanks();
        }
    }

    fn skip_blanks(&mut self) {
        loop {
            let rest = || &self.text[self.offset..];
            self.offset += match self.peek() {
                b' ' | b'\n' | b'\r' | b'\t' => 1,
                b';' => rest().find('\n').unwrap_or(rest().len()),
                b'/' if self.peek_at(1) == b'*' => match rest()[2..].find("*/") {
                    Some(len) => len + 4,
                    None => return,
                },
                _ => return,
            };
        }
    }

    /// Takes the punctuation `byte` if it is next.
    #[inline]
    pub(super) fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        if found {
            self.advance(1);
        }
        found
    }

    #[inline]
    pub(super) fn expect(&mut self, byte: u8) -> Result<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected(format_args!("`{}`", char::from(byte)))) }
    }

    /// After an item of a list, takes the comma and returns true, or takes `close` and returns false.
    #[inline]
    pub(super) fn more(&mut self, close: u8) -> Result<bool> {
        if self.eat(b',') {
            Ok(true)
        } else if self.eat(close) {
            Ok(false)
        } else {
            Err(self.expected(format_args!("`,` or `{}`", char::from(close))))
        }
    }

    #[inline]
    fn run(&self, start: usize) -> &'a str {
        let start = self.offset + start;
        let bytes = self.text.as_bytes();
        let mut end = start;
        while end < bytes.len() && is_name_byte(bytes[end]) {
            end += 1;
        }
        &self.text[start..end]
    }

    /// The keyword, number or label that is next, or "".
    #[inline]
    pub(super) fn peek_word(&self) -> &'a str {
        self.run(0)
    }

    #[inline]
    pub(super) fn word(&mut self) -> &'a str {
        let word = self.peek_word();
        self.advance(word.len());
        word
    }

    /// Takes the keyword `word` if it is next.
    #[inline]
    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        let found = self.rest().starts_with(word.as_bytes()) && !is_name_byte(self.peek_at(word.len()));
        if found {
            self.advance(word.len());
        }
        found
    }

    #[inline]
    pub(super) fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(format_args!("`{word}`"))) }
    }

    /// Takes the next word if `parse` knows it.
    #[inline]
    pub(super) fn eat_keyword<T>(&mut self, parse: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let word = self.peek_word();
        parse(word).inspect(|_| self.advance(word.len()))
    }

    /// Takes the next word, which `parse` must know. `what` describes it.
    #[inline]
    pub(super) fn keyword<T>(&mut self, what: &str, parse: impl FnOnce(&'a str) -> Option<T>) -> Result<T> {
        self.eat_keyword(parse).ok_or_else(|| self.expected(what))
    }

    /// Takes the decimal digits that are next, and returns them with their count, unless they overflow.
    #[inline]
    pub(super) fn digits(&self, start: usize) -> Option<(u64, usize)> {
        let (mut value, mut len) = (0u64, 0);
        while let digit @ b'0'..=b'9' = self.peek_at(start + len) {
            value = value.checked_mul(10)?.checked_add(u64::from(digit - b'0'))?;
            len += 1;
        }
        (len > 0).then_some((value, len))
    }

    /// Takes an unsigned number that fits `T`.
    #[inline]
    pub(super) fn number<T: TryFrom<u64>>(&mut self) -> Result<T> {
        match self.digits(0).and_then(|(value, len)| Some((T::try_from(value).ok()?, len))) {
            Some((value, len)) => {
                self.advance(len);
                Ok(value)
            }
            None if self.peek().is_ascii_digit() => Err(self.invalid("this number is too large")),
            None => Err(self.expected("a number")),
        }
    }

    /// Takes a quoted string, and returns what is between the quotes.
    fn raw_string(&mut self) -> Result<&'a str> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        let rest = &self.text[self.offset + 1..];
        let len = rest.find('"').ok_or_else(|| self.invalid("this string has no closing quote"))?;
        self.advance(len + 2);
        Ok(&rest[..len])
    }

    /// Takes a quoted string of any bytes.
    pub(super) fn byte_string(&mut self) -> Result<Vec<u8>> {
        self.raw_string().map(unescape)
    }

    /// Takes a quoted string of text.
    pub(super) fn string(&mut self) -> Result<Cow<'a, str>> {
        let start = *self;
        let raw = self.raw_string()?;
        if !raw.contains('\\') {
            return Ok(raw.into());
        }
        String::from_utf8(unescape(raw))
            .map(Cow::Owned)
            .map_err(|_| start.unsupported("text that is not UTF-8"))
    }

    /// Takes `sigil` and the name after it.
    #[inline]
    pub(super) fn name(&mut self, sigil: u8) -> Result<Name<'a>> {
        if self.peek() != sigil {
            return Err(self.expected(format_args!("a name that starts with `{}`", char::from(sigil))));
        }
        self.offset += 1;
        self.bare_name()
    }

    /// Takes a name that has no sigil, as in a label.
    #[inline]
    pub(super) fn bare_name(&mut self) -> Result<Name<'a>> {
        if let Some((number, len)) = self.digits(0)
            && !is_name_byte(self.peek_at(len))
            && let Ok(number) = u32::try_from(number)
        {
            self.advance(len);
            return Ok(Name::Number(number));
        }
        match self.peek_word() {
            "" if self.peek() == b'"' => Ok(Name::Text(self.string()?)),
            "" => Err(self.expected("a name")),
            word => {
                self.advance(word.len());
                Ok(Name::Text(word.into()))
            }
        }
    }

    /// Whether a block's label is next.
    pub(super) fn at_label(mut self) -> bool {
        (self.peek() == b'"' || is_name_byte(self.peek())) && self.bare_name().is_ok() && self.peek() == b':'
    }

    /// Skips one token of any kind.
    pub(super) fn skip_token(&mut self) -> Result<()> {
        match self.peek_word().len() {
            0 if self.peek() == b'"' => _ = self.raw_string()?,
            0 => self.advance(self.text[self.offset..].chars().next().map_or(0, char::len_utf8)),
            len => self.advance(len),
        }
        Ok(())
    }

    /// Skips the opening bracket that is next and everything up to the bracket that closes it.
    pub(super) fn skip_group(&mut self) -> Result<()> {
        let start = *self;
        if !matches!(self.peek(), b'(' | b'[' | b'{' | b'<') {
            return Err(self.expected("an opening bracket"));
        }
        let mut depth = 0usize;
        while !self.at_end() {
            match self.peek() {
                b'(' | b'[' | b'{' | b'<' => depth += 1,
                b')' | b']' | b'}' | b'>' if depth == 1 => {
                    self.advance(1);
                    return Ok(());
                }
                b')' | b']' | b'}' | b'>' => depth -= 1,
                b'"' => {
                    self.raw_string()?;
                    continue;
                }
                b';' => {
                    self.skip_blanks();
                    continue;
                }
                _ => {}
            }
            self.offset += 1;
        }
        Err(start.invalid("this bracket is never closed"))
    }

    /// Skips the arguments in parentheses, if any are next.
    pub(super) fn skip_arguments(&mut self) -> Result<()> {
        if self.peek() == b'(' { self.skip_group() } else { Ok(()) }
    }

    /// The line and column, found by counting from the start of the text.
    #[cold]
    pub(super) fn position(&self) -> Position {
        LineCounter::default().position(self)
    }

    /// An error here, for input that is wrong.
    #[cold]
    pub(super) fn invalid(&self, message: impl fmt::Display) -> Error {
        Error::invalid(message.to_string()).at(self.position())
    }

    /// An error here, saying that `what` is not supported.
    #[cold]
    pub(super) fn unsupported(&self, what: impl fmt::Display) -> Error {
        Error::unsupported(format!("{what} is not supported")).at(self.position())
    }

    /// `error`, placed here.
    #[cold]
    pub(super) fn locate(&self, error: Error) -> Error {
        error.at(self.position())
    }

    /// An error that says what should have been next, and what is.
    #[cold]
    pub(super) fn expected(&self, what: impl fmt::Display) -> Error {
        const LONGEST_QUOTE: usize = 40;
        let Some(first) = self.text[self.offset..].chars().next() else {
            return self.invalid(format_args!("expected {what}, found the end of the file"));
        };
        let has_tail = u8::try_from(first).is_ok_and(|byte| is_name_byte(byte) || b"%@!#".contains(&byte));
        let tail = if has_tail { self.run(1) } else { "" };
        let tail = &tail[..tail.len().min(LONGEST_QUOTE)];
        let first =
            if first.is_ascii_graphic() { first.to_string() } else { first.escape_debug().to_string() };
        self.invalid(format_args!("expected {what}, found `{first}{tail}`"))
    }
}

/// Replaces `\\` and each `\` with two hexadecimal digits by the byte that it stands for.
fn unescape(raw: &str) -> Vec<u8> {
    let hex = |digit: u8| char::from(digit).to_digit(16);
    let mut bytes = Vec::with_capacity(raw.len());
    let mut rest = raw.as_bytes();
    while let Some(&first) = rest.first() {
        let (byte, len) = match *rest {
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] if let (Some(high), Some(low)) = (hex(high), hex(low)) => {
                ((high * 16 + low) as u8, 3)
            }
            _ => (first, 1),
        };
        bytes.push(byte);
        rest = &rest[len..];
    }
    bytes
}

/// Turns ever later cursors into lines and columns, looking at each byte once.
#[derive(Default)]
pub(super) struct LineCounter {
    offset: usize,
    lines: u32,
    columns: u32,
}

impl LineCounter {
    pub(super) fn position(&mut self, cursor: &Cursor<'_>) -> Position {
        let mut passed = &cursor.text.as_bytes()[self.offset..cursor.offset];
        self.offset = cursor.offset;
        if let Some(last) = passed.iter().rposition(|&byte| byte == b'\n') {
            self.lines += 1 + count(&passed[..last], |byte| byte == b'\n');
            self.columns = 0;
            passed = &passed[last + 1..];
        }
        // Every byte but a UTF-8 continuation starts a character.
        self.columns += passed.iter().filter(|&&byte| byte & 0xc0 != 0x80).count() as u32;
        Position::new(self.lines + 1, self.columns + 1)
    }
}

/// Counts in bytes, a chunk at a time, which the compiler turns into vector instructions.
fn count(bytes: &[u8], wanted: impl Fn(u8) -> bool) -> u32 {
    let sum = |chunk: &[u8]| u32::from(chunk.iter().map(|&byte| u8::from(wanted(byte))).sum::<u8>());
    let (chunks, tail) = bytes.as_chunks::<16>();
    chunks.iter().map(|chunk| sum(chunk)).sum::<u32>() + sum(tail)
}
