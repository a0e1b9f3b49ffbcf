//! The names of the values and blocks in a function, and uses that come before their definitions.

use std::borrow::Cow;
use std::ops::Range;

use cranelift_entity::EntityRef;
use hashbrown::HashMap;
use wavelift_ir::{Block, Flags, Function, Op, Result, Type, Value};

use super::Reader;
use super::cursor::{Cursor, Name};
use super::scan::{continues_name, name_length, short_number};

/// Optimised code keeps the names of a few values among its numbers.
const USUAL_NAMES: usize = 56;

/// A name with no quotes, or a number of up to seven digits.
#[derive(Clone, Copy)]
pub(super) enum PlainName<'a> {
    Number(u32),
    Text(&'a [u8]),
}

impl<'a> PlainName<'a> {
    /// The one that `text` starts with, and its length. A number ends at its last digit, whatever follows.
    #[inline(always)]
    pub(super) fn leading(text: &'a [u8]) -> Option<(Self, usize)> {
        match short_number(text)? {
            (_, 0) => {
                Some(name_length(text)).filter(|&len| len > 0).map(|len| (Self::Text(&text[..len]), len))
            }
            (number, len) => Some((Self::Number(number), len)),
        }
    }

    /// The same, unless it is only the start of a name.
    #[inline(always)]
    pub(super) fn whole(text: &'a [u8]) -> Option<(Self, usize)> {
        Self::leading(text).filter(|&(_, len)| text.get(len).is_some_and(|&next| !continues_name(next)))
    }
}

#[derive(Clone, Copy, Default)]
enum Slot {
    #[default]
    Free,
    Value(Value, Type),
    Block(Block),
    /// An index into [`Locals::forward_values`].
    ForwardValue(u32),
    /// A block that is used but has not begun.
    ForwardBlock(Block),
}

impl Slot {
    /// The block that a use of the name means, and whether this is its first. A value's name means none.
    #[inline(always)]
    fn block(&mut self, function: &mut Function) -> Option<(Block, bool)> {
        match *self {
            Self::Block(block) | Self::ForwardBlock(block) => Some((block, false)),
            Self::Free => {
                let block = function.add_block();
                *self = Self::ForwardBlock(block);
                Some((block, true))
            }
            Self::Value(..) | Self::ForwardValue(_) => None,
        }
    }
}

struct ForwardValue<'a> {
    first_use: Cursor<'a>,
    /// Stands in operand lists until the end of the function.
    placeholder: Value,
    definition: Option<Value>,
}

#[derive(Default)]
pub(super) struct Locals<'a> {
    numbered: Vec<Slot>,
    /// Numbers beyond `numbered`.
    sparse: HashMap<u32, Slot>,
    named: HashMap<Cow<'a, [u8]>, Slot>,
    /// The number of the next value or block that is given no name.
    next_number: u32,
    /// In order of their placeholders.
    forward_values: Vec<ForwardValue<'a>>,
    /// The values made for each instruction that used a placeholder.
    forward_users: Vec<Range<usize>>,
    used_placeholder: bool,
    /// For each block, its first use until it begins.
    forward_blocks: Vec<Option<Cursor<'a>>>,
    /// The blocks in the order of the text.
    order: Vec<Block>,
}

impl<'a> Locals<'a> {
    pub(super) fn clear(&mut self) {
        self.numbered.clear();
        self.sparse.clear();
        self.named.clear();
        self.next_number = 0;
        self.forward_values.clear();
        self.forward_users.clear();
        self.forward_blocks.clear();
        self.order.clear();
    }

    /// Makes room for about `names` names.
    pub(super) fn expect_names(&mut self, names: usize) {
        self.named.reserve(names);
    }

    /// The same for numbers.
    pub(super) fn expect_numbers(&mut self, numbers: usize) {
        self.numbered.reserve(numbers);
    }

    /// The value of type `ty` whose plain name starts `text`, and the rest of that. A number ends at its last
    /// digit, whatever follows.
    #[inline(always)]
    pub(super) fn defined_value<'t>(&self, text: &'t [u8], ty: Type) -> Option<(Value, &'t [u8])> {
        let (slot, rest) = match short_number(text)? {
            (_, 0) => self.known_name(text).map(|(slot, len)| (slot, &text[len..]))?,
            (number, len) => (self.numbered.get(number as usize)?, &text[len..]),
        };
        match *slot {
            Slot::Value(value, found) if found == ty => Some((value, rest)),
            _ => None,
        }
    }

    #[inline(never)]
    fn known_name(&self, text: &[u8]) -> Option<(&Slot, usize)> {
        let name = Some(&text[..name_length(text)]).filter(|name| !name.is_empty())?;
        Some((self.named.get(name)?, name.len()))
    }

    #[inline(always)]
    fn plain_slot(&mut self, name: PlainName<'a>) -> &mut Slot {
        match name {
            PlainName::Number(number) if (number as usize) < self.numbered.len() => {
                &mut self.numbered[number as usize]
            }
            PlainName::Number(number) => self.new_numbered_slot(number),
            PlainName::Text(text) => self.named_slot(text.into()),
        }
    }

    #[inline(never)]
    fn named_slot(&mut self, text: Cow<'a, [u8]>) -> &mut Slot {
        if self.named.capacity() == 0 {
            self.named.reserve(USUAL_NAMES);
        }
        self.named.entry(text).or_default()
    }

    /// Takes the `%name` at `cursor`, and gives its slot.
    #[inline(never)]
    fn used_slot(&mut self, cursor: &mut Cursor<'a>) -> Result<&mut Slot> {
        if let [b'%', text @ ..] = cursor.rest()
            && let Some((name, len)) = PlainName::whole(text)
        {
            cursor.advance(1 + len);
            return Ok(self.plain_slot(name));
        }
        self.any_used_slot(cursor)
    }

    #[cold]
    fn any_used_slot(&mut self, cursor: &mut Cursor<'a>) -> Result<&mut Slot> {
        cursor.name(b'%').map(|name| self.slot(name))
    }

    fn slot(&mut self, name: Name<'a>) -> &mut Slot {
        match name {
            Name::Number(number) => self.plain_slot(PlainName::Number(number)),
            Name::Text(Cow::Borrowed(text)) => self.named_slot(text.as_bytes().into()),
            Name::Text(Cow::Owned(text)) => self.named_slot(text.into_bytes().into()),
        }
    }

    #[cold]
    fn new_numbered_slot(&mut self, number: u32) -> &mut Slot {
        // The table grows by a bounded step, so that its size follows that of the text. Once one number
        // has gone elsewhere it stops, or it could grow over that number.
        const STEP: usize = 4096;
        if number as usize >= self.numbered.len() + STEP || !self.sparse.is_empty() {
            return self.sparse.entry(number).or_default();
        }
        self.numbered.resize(number as usize + 64, Slot::Free);
        &mut self.numbered[number as usize]
    }

    /// The slot that a definition fills: that of `name`, or else of the next number.
    #[inline(always)]
    fn defined_slot(&mut self, name: Option<Name<'a>>) -> &mut Slot {
        match name {
            Some(Name::Number(number)) => self.plainly_defined_slot(Some(PlainName::Number(number))),
            Some(name) => self.slot(name),
            None => self.plainly_defined_slot(None),
        }
    }

    #[inline(always)]
    fn plainly_defined_slot(&mut self, name: Option<PlainName<'a>>) -> &mut Slot {
        let name = name.unwrap_or(PlainName::Number(self.next_number));
        if let PlainName::Number(number) = name {
            self.next_number = number.saturating_add(1);
        }
        self.plain_slot(name)
    }

    /// Notes that the instruction just read made the values in `made`.
    #[inline]
    pub(super) fn end_instruction(&mut self, made: Range<usize>) {
        if std::mem::take(&mut self.used_placeholder) {
            self.forward_users.push(made);
        }
    }
}

/// An error about the name at `place`, which is read again so that no other path need keep it.
#[cold]
fn name_error(place: Cursor<'_>, problem: &str) -> wavelift_ir::Error {
    let mut cursor = place;
    cursor.eat(b'%');
    match cursor.bare_name() {
        Ok(name) => place.invalid(format_args!("`%{name}` {problem}")),
        Err(error) => error,
    }
}

#[cold]
pub(super) fn no_result(place: Cursor<'_>) -> wavelift_ir::Error {
    place.invalid("this instruction has no result to name")
}

impl<'a> Reader<'a> {
    /// Reads `%name` as a value of type `ty`.
    #[inline(never)]
    pub(super) fn local(&mut self, ty: Type) -> Result<Value> {
        let (place, next_forward) = (self.cursor, self.locals.forward_values.len());
        let slot = self.locals.used_slot(&mut self.cursor)?;
        let value = match *slot {
            Slot::Value(value, _) => value,
            Slot::ForwardValue(index) => {
                self.locals.used_placeholder = true;
                self.locals.forward_values[index as usize].placeholder
            }
            Slot::Free => {
                *slot = Slot::ForwardValue(next_forward as u32);
                let placeholder = self.function.create(Op::Unreachable, ty, Flags::empty(), &[]);
                self.locals.forward_values.push(ForwardValue {
                    first_use: place,
                    placeholder,
                    definition: None,
                });
                self.locals.used_placeholder = true;
                placeholder
            }
            Slot::Block(_) | Slot::ForwardBlock(_) => {
                return Err(name_error(place, "is a block, not a value"));
            }
        };
        self.check_type(&place, self.function.ty(value), ty)?;
        Ok(value)
    }

    /// Gives `value` its name, or the next number.
    #[inline(never)]
    pub(super) fn define_value(
        &mut self,
        place: Cursor<'a>,
        name: Option<Name<'a>>,
        value: Value,
    ) -> Result<()> {
        let ty = self.function.ty(value);
        match std::mem::replace(self.locals.defined_slot(name), Slot::Value(value, ty)) {
            Slot::Free => Ok(()),
            earlier => self.define_known_name(place, earlier, value),
        }
    }

    /// The same for the result of the instruction that starts `line`, if that has one.
    #[inline(always)]
    pub(super) fn name_plain_result(
        &mut self,
        line: &[u8],
        name: Option<PlainName<'a>>,
        value: Value,
    ) -> Result<()> {
        let ty = self.function.ty(value);
        if ty == Type::VOID {
            return if name.is_some() { Err(no_result(self.cursor.at(line))) } else { Ok(()) };
        }
        match std::mem::replace(self.locals.plainly_defined_slot(name), Slot::Value(value, ty)) {
            Slot::Free => Ok(()),
            earlier => self.define_known_name(self.cursor.at(line), earlier, value),
        }
    }

    /// The rest of that, for a name whose slot was not free.
    #[inline(never)]
    fn define_known_name(&mut self, place: Cursor<'a>, earlier: Slot, value: Value) -> Result<()> {
        match earlier {
            Slot::ForwardValue(index) => {
                let forward = &mut self.locals.forward_values[index as usize];
                forward.definition = Some(value);
                let (first_use, used_as) = (forward.first_use, self.function.ty(forward.placeholder));
                self.check_type(&first_use, self.function.ty(value), used_as)
            }
            Slot::ForwardBlock(_) => Err(name_error(place, "is a value, but is used as a block")),
            _ => Err(name_error(place, "is defined twice")),
        }
    }

    /// Reads `%name` as a block.
    #[inline(never)]
    pub(super) fn block_name(&mut self) -> Result<Block> {
        let place = self.cursor;
        let (block, is_new) = (self.locals.used_slot(&mut self.cursor)?.block(&mut self.function))
            .ok_or_else(|| name_error(place, "is a value, not a block"))?;
        if is_new {
            self.locals.forward_blocks.push(Some(place));
        }
        Ok(block)
    }

    /// The block whose plain name starts `text`, and the rest of that.
    #[inline(never)]
    pub(super) fn plain_block(&mut self, text: &'a [u8]) -> Option<(Block, &'a [u8])> {
        let (name, len) = PlainName::whole(text.strip_prefix(b"%")?)?;
        let (block, is_new) = self.locals.plain_slot(name).block(&mut self.function)?;
        if is_new {
            self.locals.forward_blocks.push(Some(self.cursor.at(text)));
        }
        Some((block, &text[1 + len..]))
    }

    /// Starts the block with this name, or with the next number.
    pub(super) fn begin_block(&mut self, place: Cursor<'a>, name: Option<Name<'a>>) -> Result<()> {
        let slot = self.locals.defined_slot(name);
        self.block = match *slot {
            Slot::ForwardBlock(block) => block,
            Slot::Free => self.function.add_block(),
            Slot::ForwardValue(_) => return Err(name_error(place, "is a block, but is used as a value")),
            Slot::Value(..) | Slot::Block(_) => return Err(name_error(place, "is defined twice")),
        };
        *slot = Slot::Block(self.block);
        self.locals.forward_blocks.resize(self.function.block_count(), None);
        self.locals.forward_blocks[self.block.index()] = None;
        self.locals.order.push(self.block);
        Ok(())
    }

    /// At the end of a function, puts definitions in place of placeholders, and blocks in the text's order.
    pub(super) fn resolve_locals(&mut self) -> Result<()> {
        let Locals { forward_values, forward_users, forward_blocks, order, .. } = &self.locals;
        let values = forward_values.iter().filter(|forward| forward.definition.is_none());
        let undefined =
            values.map(|forward| forward.first_use).chain(forward_blocks.iter().copied().flatten());
        if let Some(place) = undefined.min_by_key(Cursor::offset) {
            return Err(name_error(place, "is not defined"));
        }
        for user in forward_users.iter().cloned().flatten().map(Value::new) {
            for operand in self.function.operands_mut(user) {
                if let Ok(index) = forward_values.binary_search_by_key(operand, |forward| forward.placeholder)
                {
                    *operand = forward_values[index].definition.unwrap_or(*operand);
                }
            }
        }
        if !order.is_sorted() {
            self.function.reorder_blocks(order);
        }
        Ok(())
    }
}
