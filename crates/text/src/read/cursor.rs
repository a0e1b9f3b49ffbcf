//! The lexer: a position in the text, and the tokens that can be taken there.
//!
//! The parser always knows what kind of token may come next, so no token is ever built. Each method takes
//! its token straight from the bytes, and then skips blanks and comments.

use std::borrow::Cow;
use std::fmt;

use wavelift_ir::{Error, Position, Result};

use super::blanks::skip_blanks;
use super::lines::LineCounter;
use super::scan::{continues_name, distance_to, length_before, name_length, short_number};
use super::scan::{starts_token, unsigned};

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

    /// The number of bytes before the next `}`: most often the length of a function's body.
    pub(super) fn distance_to_brace(&self) -> usize {
        distance_to(self.rest(), |byte| byte == b'}')
    }

    pub(super) fn at_end(&self) -> bool {
        self.offset == self.text.len()
    }

    /// The bytes from here on.
    #[inline]
    pub(super) fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.offset..]
    }

    /// The bytes from `offset` on.
    pub(super) fn text_from(&self, offset: usize) -> &'a [u8] {
        &self.text.as_bytes()[offset..]
    }

    /// Where `rest` starts, which must reach the end of the text.
    #[inline]
    fn offset_of(&self, rest: &[u8]) -> usize {
        self.text.len() - rest.len()
    }

    /// The place where `rest` starts, which must be that of a token.
    #[inline]
    pub(super) fn at(&self, rest: &[u8]) -> Self {
        Self { text: self.text, offset: self.offset_of(rest) }
    }

    /// Moves to the token that `rest` starts with.
    #[inline]
    pub(super) fn skip_to(&mut self, rest: &[u8]) {
        self.offset = self.offset_of(rest);
    }

    /// The `N` bytes at `offset`. An offset has 32 bits, which spares a test for overflow.
    #[inline(always)]
    fn bytes_at<const N: usize>(&self, offset: usize) -> Option<[u8; N]> {
        let start = offset as u32 as usize;
        self.text.as_bytes().get(start..start + N)?.try_into().ok()
    }

    /// The byte `distance` ahead, or 0 past the end.
    #[inline(always)]
    pub(super) fn peek_at(&self, distance: usize) -> u8 {
        self.text.as_bytes().get(self.offset + distance).copied().unwrap_or(0)
    }

    #[inline(always)]
    pub(super) fn peek(&self) -> u8 {
        self.peek_at(0)
    }

    /// Moves past a token of `len` bytes and the blanks and comments after it.
    #[inline(never)]
    pub(super) fn advance(&mut self, len: usize) {
        let offset = self.offset + len;
        self.offset = match self.bytes_at(offset) {
            Some([b' ', next]) if starts_token(next) => offset + 1,
            Some([next, _]) if starts_token(next) => offset,
            _ => skip_blanks(self.text, offset),
        };
    }

    /// Moves past a token of `len` bytes and says so, if the next is at most a space away and not `excluded`.
    #[inline(always)]
    pub(super) fn advance_unless(&mut self, len: usize, excluded: impl Fn(u8) -> bool) -> bool {
        let offset = self.offset + len + usize::from(self.peek_at(len) == b' ');
        let is_plain =
            self.text.as_bytes().get(offset).is_some_and(|&next| starts_token(next) && !excluded(next));
        if is_plain {
            self.offset = offset;
        }
        is_plain
    }

    /// Whether a name that has reached `distance` bytes ahead ends there.
    #[inline(always)]
    pub(super) fn ends_name(&self, distance: usize) -> bool {
        !continues_name(self.peek_at(distance))
    }

    /// Whether a space ends `distance` bytes ahead, and a number or `poison` starts there.
    #[inline(always)]
    pub(super) fn at_element(&self, distance: usize) -> bool {
        matches!(self.bytes_at((self.offset + distance).wrapping_sub(1)), Some([b' ', b'0'..=b'9' | b'-']))
            || self.bytes_at((self.offset + distance).wrapping_sub(1)) == Some(*b" poison")
    }

    /// Takes the punctuation `byte` if it is next.
    #[inline(always)]
    pub(super) fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        if found {
            self.advance(1);
        }
        found
    }

    /// Takes exactly `text`, if that is next and the token `byte` follows it.
    #[inline(always)]
    pub(super) fn eat_before<const N: usize>(&mut self, text: &[u8; N], byte: u8) -> bool {
        let found = self.rest().starts_with(text) && self.peek_at(N) == byte;
        self.offset += if found { N } else { 0 };
        found
    }

    #[inline(never)]
    pub(super) fn expect(&mut self, byte: u8) -> Result<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected(format_args!("`{}`", char::from(byte)))) }
    }

    /// After an item of a list, takes the comma and returns true, or takes `close` and returns false.
    #[inline(never)]
    pub(super) fn more(&mut self, close: u8) -> Result<bool> {
        if self.eat(b',') {
            Ok(true)
        } else if self.eat(close) {
            Ok(false)
        } else {
            Err(self.expected(format_args!("`,` or `{}`", char::from(close))))
        }
    }

    #[inline(never)]
    fn run(&self, start: usize) -> &'a str {
        let from = self.offset + start;
        &self.text[from..from + name_length(self.text_from(from))]
    }

    /// The keyword, number or label that is next, or "".
    #[inline(always)]
    pub(super) fn peek_word(&self) -> &'a str {
        self.run(0)
    }

    #[inline(never)]
    pub(super) fn word(&mut self) -> &'a str {
        let word = self.peek_word();
        self.advance(word.len());
        word
    }

    /// Takes the keyword `word` if it is next.
    #[inline(always)]
    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        let found = self.rest().starts_with(word.as_bytes()) && self.ends_name(word.len());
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

    /// The value and the count of the decimal digits `start` bytes ahead, unless they overflow.
    #[inline(never)]
    pub(super) fn digits(&self, start: usize) -> Option<(u64, usize)> {
        unsigned(self.text.as_bytes().get(self.offset + start..)?)
    }

    /// The same for up to seven digits, or for none, unless the text is about to end.
    #[inline(always)]
    fn short_digits(&self, start: usize) -> Option<(u32, usize)> {
        short_number(self.text.as_bytes().get(self.offset + start..)?)
    }

    /// The number and the length of the name that is next, if it is `sigil` and up to seven digits.
    #[inline(never)]
    pub(super) fn peek_numbered(&self, sigil: u8) -> Option<(u32, usize)> {
        let (number, digits @ 1..) = self.short_digits(1)? else { return None };
        (self.peek() == sigil && self.ends_name(1 + digits)).then_some((number, 1 + digits))
    }

    /// Takes an unsigned number that fits `T`.
    #[inline(never)]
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
        let len = Some(length_before(rest.as_bytes(), |byte| byte == b'"'))
            .filter(|&len| len < rest.len())
            .ok_or_else(|| self.invalid("this string has no closing quote"))?;
        self.advance(len + 2);
        Ok(&rest[..len])
    }

    /// Takes a quoted string of any bytes.
    pub(super) fn byte_string(&mut self) -> Result<Vec<u8>> {
        self.raw_string().map(unescape)
    }

    /// Takes a quoted string of text.
    pub(super) fn string(&mut self) -> Result<Cow<'a, str>> {
        let (start, rest) = (*self, self.rest());
        if let [b'"', inside @ ..] = rest
            && let len = length_before(inside, |byte| (byte == b'"') | (byte == b'\\'))
            && inside.get(len) == Some(&b'"')
        {
            self.advance(len + 2);
            return Ok(self.text[start.offset + 1..][..len].into());
        }
        let raw = self.raw_string()?;
        String::from_utf8(unescape(raw))
            .map(Cow::Owned)
            .map_err(|_| start.unsupported("text that is not UTF-8"))
    }

    /// Takes `sigil` and the name after it.
    #[inline(never)]
    pub(super) fn name(&mut self, sigil: u8) -> Result<Name<'a>> {
        if self.peek() != sigil {
            return Err(self.expected(format_args!("a name that starts with `{}`", char::from(sigil))));
        }
        self.offset += 1;
        self.bare_name()
    }

    /// Takes a name that has no sigil, as in a label.
    #[inline(never)]
    pub(super) fn bare_name(&mut self) -> Result<Name<'a>> {
        if let Some((number, len)) = self.digits(0)
            && self.ends_name(len)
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

    /// Whether the name of an intrinsic is next.
    #[inline]
    pub(super) fn at_intrinsic(&self) -> bool {
        self.rest().starts_with(b"@llvm.") || self.rest().starts_with(b"@\"llvm.")
    }

    /// Takes that name, and returns it without its sigil and quotes.
    #[inline]
    pub(super) fn intrinsic_name(&mut self) -> Result<&'a str> {
        self.offset += 1;
        if self.peek() == b'"' { self.raw_string() } else { Ok(self.word()) }
    }

    /// Takes a block's label, if that is next.
    pub(super) fn label(&mut self) -> Option<Name<'a>> {
        let mut ahead = Some(*self).filter(|it| it.peek() == b'"' || !it.ends_name(0))?;
        let name = ahead.bare_name().ok().filter(|_| ahead.eat(b':'))?;
        *self = ahead;
        Some(name)
    }

    fn at_block_comment(&self) -> bool {
        self.rest().starts_with(b"/*")
    }

    /// Only a comment with no end is left for a token. Going on would search for that end again at each next one.
    fn refuse_open_comment(&self) -> Result<()> {
        if self.at_block_comment() { Err(self.invalid("this comment is never closed")) } else { Ok(()) }
    }

    /// Skips one token of any kind.
    #[inline(never)]
    pub(super) fn skip_token(&mut self) -> Result<()> {
        self.refuse_open_comment()?;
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
                byte if byte == b';' || self.at_block_comment() => {
                    self.advance(0);
                    self.refuse_open_comment()?;
                    continue;
                }
                _ => {
                    self.offset += 1 + length_before(&self.rest()[1..], may_nest);
                    continue;
                }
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
        LineCounter::new(self.text).position(self.offset)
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
        let has_tail = u8::try_from(first).is_ok_and(|byte| continues_name(byte) || b"%@!#".contains(&byte));
        let tail = if has_tail { self.run(1) } else { "" };
        let tail = &tail[..tail.len().min(LONGEST_QUOTE)];
        let first =
            if first.is_ascii_graphic() { first.to_string() } else { first.escape_debug().to_string() };
        self.invalid(format_args!("expected {what}, found `{first}{tail}`"))
    }
}

/// Whether `byte` may be a bracket, or start a string or a comment. It has no branches.
#[inline(always)]
fn may_nest(byte: u8) -> bool {
    let is_square_or_curly = (byte | 0x20 == b'{') | (byte | 0x20 == b'}');
    let may_start_comment = (byte == b';') | (byte == b'/');
    is_square_or_curly | (byte | 1 == b')') | (byte | 2 == b'>') | (byte == b'"') | may_start_comment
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
