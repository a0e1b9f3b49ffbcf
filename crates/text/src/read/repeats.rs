//! Reads most instructions by comparing them with an earlier one.
//!
//! Whatever has none of the [shapes](super::shapes), or has one with an operand that is not plain, is left to the
//! grammar, and so is every error.

use cranelift_entity::EntityRef;
use wavelift_ir::{Block, Flags, Op, Position, Result, Stencil, Type, Value, check_instruction};

use super::Reader;
use super::instruction::starts_instruction;
use super::lines::{BLOCK_BREAK, LINE_BREAK};
use super::locals::PlainName;
use super::scan::{Phrase, starts_token};
use super::shapes::{Link, Meaning, Operand, Then, root_of};

const MOST_OPERANDS: usize = Stencil::MOST_OPERANDS;

/// A line of which the grammar makes what depends only on the types of its operands, with no other effect.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Regular {
    Instruction,
    /// The address of an element of this type, by a scalar index from a scalar pointer.
    Element(Type, Flags),
    Branch,
}

/// An operand as the grammar has read it.
#[derive(Clone, Copy)]
pub(super) struct Seen {
    /// A block has none.
    pub value: Option<Value>,
    pub start: usize,
    /// Where the next token starts.
    pub end: usize,
}

/// What the grammar has found in the instruction that it is reading.
#[derive(Default)]
pub(super) struct Trace {
    pub seen: Vec<Seen>,
    /// Set if the instruction may be kept as a shape.
    pub regular: Option<Regular>,
}

/// The name in the `%name = ` that `line` starts with, and the rest. A line with no `%` has no name.
#[inline(always)]
pub(super) fn split_result(line: &[u8]) -> Option<(Option<PlainName<'_>>, &[u8])> {
    let [b'%', text @ ..] = line else { return Some((None, line)) };
    let (name, len) = PlainName::leading(text)?;
    Some((Some(name), text[len..].strip_prefix(b" = ")?))
}

impl<'a> Reader<'a> {
    /// Reads lines for as long as they have known shapes, and says whether the last one ends the block.
    #[inline(never)]
    pub(super) fn known_lines(&mut self) -> Result<bool> {
        let (mut line, mut position) = (self.cursor.rest(), self.lines.position(self.cursor.offset()));
        let (start, mut ends_block) = (self.function.value_count(), false);
        while !ends_block && let Some((name, text)) = split_result(line) {
            let first = Value::new(self.function.value_count());
            let found = self.known_instruction(text, &mut ends_block);
            // Even a line that turns out to differ may have made constants.
            self.function.set_positions_from(first, position);
            let Some((value, rest)) = found else { break };
            self.name_plain_result(line, name, value)?;
            line = rest;
            position = match ends_block {
                true => Position::new(position.line() + 2, 1),
                false => Position::new(position.line() + 1, 3),
            };
        }
        if let Some(function) = self.function_id.filter(|_| self.function.value_count() > start) {
            let repeats = &mut self.repeats[function];
            repeats.resize(start, false);
            repeats.resize(self.function.value_count(), true);
        }
        self.cursor.skip_to(line);
        self.lines.skip_to(self.cursor.offset(), position);
        Ok(ends_block)
    }

    /// Reads the instruction that starts `rest` if it has a known shape, and gives the text from the next token on.
    #[inline(always)]
    fn known_instruction(&mut self, mut rest: &'a [u8], ends_block: &mut bool) -> Option<(Value, &'a [u8])> {
        let mut next = self.shapes.first(root_of(rest)?);
        let (mut operands, mut count) = ([0; MOST_OPERANDS], 0);
        loop {
            let piece = self.shapes.piece_at(next, rest)?;
            rest = &rest[piece.text.len()..];
            let operand = match piece.then {
                Then::Operand(operand, after) => {
                    next = after;
                    operand
                }
                Then::End(Meaning::Branch) => {
                    rest.first().filter(|&&byte| starts_token(byte) && byte != b',')?;
                    *ends_block = true;
                    return Some((self.known_branch(operands, count), rest));
                }
                // An instruction may go on in the next line.
                Then::End(_) if rest.first() != Some(&b'%') && !starts_instruction(rest) => return None,
                Then::End(Meaning::Instruction(ref stencil)) => {
                    return Some((
                        self.function.stamp(self.block, stencil, operands.map(Value::from_u32)),
                        rest,
                    ));
                }
                Then::End(Meaning::Element(stride, flags)) => {
                    let [base, index, ..] = operands.map(Value::from_u32);
                    return Some((self.element_address(base, index, stride.into(), flags), rest));
                }
            };
            (operands[count % MOST_OPERANDS], rest) = match operand {
                Operand::Plain(ty) => {
                    self.plain_operand(rest, ty).map(|(value, rest)| (value.as_u32(), rest))?
                }
                Operand::Constant(function, value) if self.function_id == Some(function) => {
                    (value.as_u32(), rest)
                }
                Operand::Constant(..) => return None,
                Operand::Block => self.plain_block(rest).map(|(block, rest)| (block.as_u32(), rest))?,
            };
            count += 1;
        }
    }

    #[inline(never)]
    fn known_branch(&mut self, [first, if_true, if_false, _]: [u32; MOST_OPERANDS], count: usize) -> Value {
        match count {
            1 => self.terminate(Op::Br, &[], &[Block::from_u32(first)]),
            _ => self.terminate(
                Op::CondBr,
                &[Value::from_u32(first)],
                &[if_true, if_false].map(Block::from_u32),
            ),
        }
    }

    /// The operand that `text` starts with, and the rest. The name that it is in may be longer.
    #[inline(always)]
    fn plain_operand(&mut self, text: &'a [u8], ty: Type) -> Option<(Value, &'a [u8])> {
        if let [b'%', name @ ..] = text {
            self.locals.defined_value(name, ty)
        } else {
            self.usual_number(text, ty).map(|(value, len)| (value, &text[len..]))
        }
    }

    /// Keeps the shape of the instruction that the grammar has just read. Its text started at the offset `start`,
    /// and the next token is so many `lines` further down.
    pub(super) fn learn_shape(&mut self, start: usize, lines: u32, value: Value) -> Option<()> {
        let seen = self.trace.seen.iter().map(|seen| seen.value);
        let meaning = match self.trace.regular? {
            Regular::Branch => Meaning::Branch,
            Regular::Element(ty, flags) => {
                Meaning::Element(self.module.types.size(ty).try_into().ok()?, flags)
            }
            _ if seen.ne(self.function.operands(value).iter().copied().map(Some)) => return None,
            Regular::Instruction => Meaning::Instruction(self.function.stencil(value)?),
        };
        let (text, end) = (self.cursor.text_from(0), self.cursor.offset());
        let is_alone = match meaning {
            Meaning::Branch => lines == 2 && text[..end].ends_with(BLOCK_BREAK),
            _ => lines == 1 && text[..end].ends_with(LINE_BREAK),
        };
        (is_alone && self.trace.seen.len() <= MOST_OPERANDS).then_some(())?;
        // The verifier trusts the types of a line that has a known shape.
        if !self.function.is_constant(value) {
            check_instruction(&self.module, &self.function, value).ok()?;
        }

        let (mut link, mut done) = (Link::Root(root_of(&text[start..])?), start);
        for index in 0..self.trace.seen.len() {
            let seen = self.trace.seen[index];
            // With no blank between them, an operand could be taken for the rest of a type.
            (seen.start > done && text[seen.start - 1] == b' ').then_some(())?;
            let (operand, place) = self.kind_of_operand(seen)?;
            link = self.shapes.add_step(link, Phrase::new(text, done..place.start)?, operand);
            done = place.end;
        }
        self.shapes.add_end(link, Phrase::new(text, done..end)?, meaning);
        Some(())
    }

    /// How an operand is read again, and the part of the text that may then differ.
    #[inline(always)]
    fn kind_of_operand(
        &mut self,
        Seen { value, start, end }: Seen,
    ) -> Option<(Operand, std::ops::Range<usize>)> {
        let text = self.cursor.text_from(start);
        if let [b'%', name @ ..] = text {
            let (_, len) = PlainName::whole(name)?;
            let operand = value.map_or(Operand::Block, |value| Operand::Plain(self.function.ty(value)));
            return Some((operand, start..start + 1 + len));
        }
        let value = value.filter(|&value| self.function.is_constant(value))?;
        let ty = self.function.ty(value);
        Some(match self.usual_number(text, ty) {
            Some((same, len)) if same == value => (Operand::Plain(ty), start..start + len),
            _ => (Operand::Constant(self.function_id?, value), end..end),
        })
    }
}
