//! The shapes of the lines that the grammar has read.
//!
//! Lines that a compiler prints have few shapes, and differ in their operands. So the text between the operands of a
//! line is kept in a tree, whose leaves say what such a line means.

use wavelift_ir::{Flags, FuncId, Stencil, Type, Value};

use super::scan::{Phrase, WINDOW, marks};

const ROOTS: usize = 512;
/// As many as a small module has.
const USUAL_PIECES: usize = 256;
/// How many of the pieces that may follow one another are tried. The latest come first.
const MOST_TRIED: usize = 8;
const NONE: u32 = u32::MAX;

/// What a line does with its operands.
#[derive(Clone, Copy)]
pub(super) enum Meaning {
    /// They are the operands of one instruction.
    Instruction(Stencil),
    /// They are a pointer and an index, both scalars, with this stride.
    Element(u32, Flags),
    /// They are a target, or a condition and two targets.
    Branch,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operand {
    /// A local value or a number of this type.
    Plain(Type),
    /// Any other constant, which the piece ends with.
    Constant(FuncId, Value),
    Block,
}

#[derive(Clone, Copy)]
pub(super) enum Then {
    /// With the first of the pieces that may follow it.
    Operand(Operand, u32),
    End(Meaning),
}

pub(super) struct Piece<'a> {
    pub text: Phrase<'a>,
    pub then: Then,
    /// The next piece that may stand in the same place.
    other: u32,
}

/// Where a piece stands.
#[derive(Clone, Copy)]
pub(super) enum Link {
    Root(usize),
    After(u32),
}

pub(super) struct Shapes<'a> {
    /// First pieces, by a hash of the start of the line.
    roots: Box<[u32; ROOTS]>,
    pieces: Vec<Piece<'a>>,
}

impl Default for Shapes<'_> {
    fn default() -> Self {
        Self { roots: Box::new([NONE; ROOTS]), pieces: Vec::with_capacity(USUAL_PIECES) }
    }
}

/// A hash of what comes before the first `%` of a line. Near the end of the text there is none.
#[inline(always)]
pub(super) fn root_of(text: &[u8]) -> Option<usize> {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let mut hash = 0u64;
    for window in text.first_chunk::<{ 4 * WINDOW }>()?.as_chunks().0 {
        let ends = marks(window, |byte| (byte == b'%') | (byte == b'\n'));
        let before = u128::from_le_bytes(*window) & (ends ^ ends.wrapping_sub(1));
        hash = (hash ^ before as u64 ^ ((before >> 64) as u64).rotate_left(29))
            .wrapping_mul(ODD)
            .rotate_left(32);
        if ends != 0 {
            break;
        }
    }
    Some((hash as u32 / (u32::MAX / ROOTS as u32 + 1)) as usize)
}

impl<'a> Shapes<'a> {
    /// The first of the pieces that may start a line with this `root`.
    #[inline(always)]
    pub fn first(&self, root: usize) -> u32 {
        self.roots[root]
    }

    /// Among the pieces that may stand in the place of `next`, the one that `text` starts with.
    #[inline(always)]
    pub fn piece_at(&self, mut next: u32, text: &[u8]) -> Option<&Piece<'a>> {
        let mut tried = 0;
        loop {
            let piece = self.pieces.get(next as usize)?;
            if piece.text.starts(text) {
                return Some(piece);
            }
            (next, tried) = (piece.other, tried + 1);
            (tried < MOST_TRIED).then_some(())?;
        }
    }

    /// Lets `text` and `operand` stand at `link`, and gives the place after them.
    #[inline]
    pub fn add_step(&mut self, link: Link, text: Phrase<'a>, operand: Operand) -> Link {
        let mut next = *self.first_at(link);
        for _ in 0..MOST_TRIED {
            let Some(piece) = self.pieces.get(next as usize) else { break };
            if piece.text == text && matches!(piece.then, Then::Operand(known, _) if known == operand) {
                return Link::After(next);
            }
            next = piece.other;
        }
        Link::After(self.add_piece(link, text, Then::Operand(operand, NONE)))
    }

    /// Lets `text` end a line at `link`.
    #[inline]
    pub fn add_end(&mut self, link: Link, text: Phrase<'a>, meaning: Meaning) {
        self.add_piece(link, text, Then::End(meaning));
    }

    #[inline(always)]
    fn first_at(&mut self, link: Link) -> &mut u32 {
        match link {
            Link::Root(root) => &mut self.roots[root],
            Link::After(number) => match &mut self.pieces[number as usize].then {
                Then::Operand(_, first) => first,
                Then::End(_) => unreachable!("only a step gives a link"),
            },
        }
    }

    #[inline(never)]
    fn add_piece(&mut self, link: Link, text: Phrase<'a>, then: Then) -> u32 {
        let number = self.pieces.len() as u32;
        let other = std::mem::replace(self.first_at(link), number);
        self.pieces.push(Piece { text, then, other });
        number
    }
}
