//! Reads most instructions by comparing them with an earlier one.
//!
//! Lines that a compiler prints have few shapes, and differ in their operands. So the text between the operands of a
//! line that the grammar has read is kept in a tree, whose leaves say what such a line means. Whatever the tree does
//! not match, or matches with an operand that is not plain, is left to the grammar, and so is every error.

use smallvec::SmallVec;
use wavelift_ir::{Flags, FuncId, Op, Type, Value};

use super::Reader;
use super::instruction::starts_instruction;
use super::lines::LINE_BREAK;
use super::scan::{ONES, continues_name, has_control_byte};

const ROOTS: usize = 512;
/// How many of the pieces that may follow one another are tried. The latest come first.
const MOST_TRIED: usize = 8;
const MOST_OPERANDS: usize = 4;
/// The bytes of a piece that are compared with no call.
const HEAD: usize = 16;
const NONE: u32 = u32::MAX;

/// A line of which the grammar makes what depends only on the types of its operands, with no other effect.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Regular {
    Instruction,
    /// The address of an element of this type, by a scalar index from a scalar pointer.
    Element(Type, Flags),
}

/// What a line does with its operands.
#[derive(Clone, Copy)]
enum Meaning {
    /// They are the operands of one instruction.
    Instruction(Op, Type, Flags),
    /// They are a pointer and an index, both scalars, with this stride.
    Element(u64, Flags),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operand {
    /// A local value or a number of this type.
    Plain(Type),
    /// Any other constant, which the piece ends with.
    Constant(FuncId, Value),
}

#[derive(Clone, Copy)]
enum Then {
    /// With the first of the pieces that may follow it.
    Operand(Operand, u32),
    End(Meaning),
}

struct Piece<'a> {
    text: &'a [u8],
    /// Its first bytes as a number, and the bits of that which count.
    head: [u128; 2],
    then: Then,
    /// The next piece that may stand in the same place.
    other: u32,
}

impl Piece<'_> {
    #[inline(always)]
    fn starts(&self, text: &[u8]) -> bool {
        text.first_chunk().is_some_and(|&first| u128::from_le_bytes(first) & self.head[1] == self.head[0])
            && (self.text.len() <= HEAD || text.starts_with(self.text))
    }
}

/// An operand as the grammar has read it.
#[derive(Clone, Copy)]
pub(super) struct Seen {
    pub value: Value,
    pub start: usize,
    /// Where the next token starts.
    pub end: usize,
}

pub(super) struct Shapes<'a> {
    /// First pieces, by a hash of the start of the line.
    roots: Box<[u32; ROOTS]>,
    pieces: Vec<Piece<'a>>,
    /// The operands of the instruction that the grammar is reading.
    pub seen: Vec<Seen>,
    /// Set if that instruction may be kept as a shape.
    pub regular: Option<Regular>,
}

impl Default for Shapes<'_> {
    fn default() -> Self {
        let roots = Box::new([NONE; ROOTS]);
        Self { roots, pieces: Vec::new(), seen: Vec::new(), regular: None }
    }
}

/// A hash of what comes before the first `%` of a line. Near the end of the text there is none.
#[inline(always)]
fn root_of(text: &[u8]) -> Option<usize> {
    let mut hash = 0u64;
    for &word in text.first_chunk::<64>()?.as_chunks().0 {
        let word = u64::from_le_bytes(word);
        // The lowest mark is on the first such byte of ASCII text.
        let marks = |byte: u8| (word ^ (ONES * u64::from(byte))).wrapping_sub(ONES);
        let ends = (marks(b'%') | marks(b'\n')) & ONES << 7;
        hash =
            (hash.rotate_left(23) ^ word & (ends ^ ends.wrapping_sub(1))).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        if ends != 0 {
            break;
        }
    }
    Some((hash >> 48) as usize % ROOTS)
}

impl<'a> Shapes<'a> {
    /// Starts to follow the grammar through an instruction.
    pub fn watch(&mut self) {
        self.seen.clear();
        self.regular = None;
    }

    /// The pieces that may stand in one place, each with its number.
    #[inline(always)]
    fn choices(&self, mut next: u32) -> impl Iterator<Item = (u32, &Piece<'a>)> {
        let all = std::iter::from_fn(move || {
            let piece = self.pieces.get(next as usize)?;
            Some((std::mem::replace(&mut next, piece.other), piece))
        });
        all.take(MOST_TRIED)
    }

    /// Adds the shape whose text is `steps`, each of which leads to an operand, and then `last`.
    fn add(&mut self, root: usize, steps: &[(&'a [u8], Operand)], last: &'a [u8], meaning: Meaning) {
        let mut parent = None;
        for &(text, operand) in steps {
            let is_same = |(_, piece): &(u32, &Piece)| {
                matches!(piece.then, Then::Operand(known, _) if known == operand) && piece.text == text
            };
            let first = *self.first_after(root, parent);
            let known = self.choices(first).find(is_same).map(|(number, _)| number);
            parent = known.or_else(|| Some(self.add_piece(root, parent, text, Then::Operand(operand, NONE))));
        }
        self.add_piece(root, parent, last, Then::End(meaning));
    }

    fn first_after(&mut self, root: usize, parent: Option<u32>) -> &mut u32 {
        match parent.map(|parent| &mut self.pieces[parent as usize].then) {
            Some(Then::Operand(_, first)) => first,
            _ => &mut self.roots[root],
        }
    }

    fn add_piece(&mut self, root: usize, parent: Option<u32>, text: &'a [u8], then: Then) -> u32 {
        let number = self.pieces.len() as u32;
        let other = std::mem::replace(self.first_after(root, parent), number);
        let len = text.len().min(HEAD);
        let mut bytes = [0; HEAD];
        bytes[..len].copy_from_slice(&text[..len]);
        let head = [u128::from_le_bytes(bytes), !u128::MAX.unbounded_shl(8 * len as u32)];
        self.pieces.push(Piece { text, head, then, other });
        number
    }
}

impl<'a> Reader<'a> {
    /// Reads the rest of a line that has a known shape, and moves to the start of the next.
    #[inline(always)]
    pub(super) fn known_instruction(&mut self) -> Option<Value> {
        let mut rest = self.cursor.rest();
        let mut first = self.shapes.roots[root_of(rest)?];
        let (mut operands, mut count) = ([Value::from_u32(0); MOST_OPERANDS], 0);
        let meaning = loop {
            let (_, piece) = self.shapes.choices(first).find(|(_, piece)| piece.starts(rest))?;
            rest = &rest[piece.text.len()..];
            (operands[count % MOST_OPERANDS], first) = match piece.then {
                Then::End(meaning) => break meaning,
                Then::Operand(Operand::Plain(ty), next) => {
                    let (value, len) = self.plain_operand(rest, ty)?;
                    rest = &rest[len..];
                    (value, next)
                }
                Then::Operand(Operand::Constant(function, value), next) => {
                    (Some(value).filter(|_| self.function_id == Some(function))?, next)
                }
            };
            count += 1;
        };
        // An instruction may go on in the next line.
        (rest.first() == Some(&b'%') || starts_instruction(rest)).then_some(())?;
        self.cursor.skip_to(rest);
        Some(match meaning {
            Meaning::Instruction(op, ty, flags) => self.emit(op, ty, flags, &operands[..count]),
            Meaning::Element(stride, flags) => self.element_address(operands[0], operands[1], stride, flags),
        })
    }

    /// The value and the length of the operand that `text` starts with. The name that it is in may be longer.
    #[inline(always)]
    fn plain_operand(&mut self, text: &'a [u8], ty: Type) -> Option<(Value, usize)> {
        match text {
            [b'%', name @ ..] => {
                let (value, len) = self.locals.defined_value(name)?;
                (self.function.ty(value) == ty).then_some((value, 1 + len))
            }
            _ => self.usual_number(text, ty),
        }
    }

    /// Keeps the shape of the instruction that the grammar has just read, and whose text started `line`.
    pub(super) fn learn_shape(&mut self, line: &'a [u8], value: Value, regular: Regular) -> Option<()> {
        let (start, seen) = (self.cursor.offset_of(line), self.shapes.seen.iter().map(|seen| seen.value));
        let inst = self.function.inst(value);
        let meaning = match regular {
            Regular::Element(ty, flags) => Meaning::Element(self.module.types.size(ty), flags),
            _ if seen.ne(self.function.operands(value).iter().copied()) => return None,
            Regular::Instruction => Meaning::Instruction(inst.op, inst.ty, inst.flags),
        };
        let (root, line) = (root_of(line)?, &line[..self.cursor.offset() - start]);
        let is_alone = line.strip_suffix(LINE_BREAK).is_some_and(|line| !has_control_byte(line));
        (is_alone && self.shapes.seen.len() <= MOST_OPERANDS).then_some(())?;

        let (mut steps, mut done) = (SmallVec::<[_; MOST_OPERANDS]>::new(), 0);
        for index in 0..self.shapes.seen.len() {
            let Seen { value, start: from, end } = self.shapes.seen[index];
            let (from, ty) = (from.checked_sub(start)?, self.function.ty(value));
            let plain = self.plain_operand(self.cursor.text_from(start + from), ty);
            let (before, after, operand) = match plain {
                Some((same, len)) if same == value && !continues_name(line[from + len]) => {
                    (from, from + len, Operand::Plain(ty))
                }
                _ if line[from] == b'%' || !self.function.is_constant(value) => return None,
                _ => (end - start, end - start, Operand::Constant(self.function_id?, value)),
            };
            // With no blank between them, an operand could be taken for the rest of a type.
            let text = line.get(done..before).filter(|_| line[..from].ends_with(b" "))?;
            steps.push((text, operand));
            done = after;
        }
        self.shapes.add(root, &steps, &line[done..], meaning);
        Some(())
    }
}
