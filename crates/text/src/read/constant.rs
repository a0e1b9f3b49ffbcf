//! Operands: literals, aggregates and constant expressions.

use smallvec::SmallVec;
use wavelift_ir::{Aggregate, Block, Flags, Op, Result, Type, Value, check_instruction};

use super::Reader;
use super::cursor::Cursor;
use super::float::exact_float;
use super::instruction::plain_op;
use super::repeats::Seen;
use super::scan::{Phrase, continues_name, unsigned};

/// The number that `digits` spell in `radix`, as `count` words, lowest first. Higher words are lost.
fn parse_words(digits: &str, radix: u32, count: usize) -> Option<SmallVec<[u64; 4]>> {
    let mut words = SmallVec::from_elem(0, count);
    for digit in digits.chars() {
        let mut carry = u128::from(digit.to_digit(radix)?);
        for word in &mut words {
            carry += u128::from(*word) * u128::from(radix);
            (*word, carry) = (carry as u64, carry >> 64);
        }
    }
    (!digits.is_empty()).then_some(words)
}

/// The bits and the length of the integer that `text` starts with, for a type of at most 64 bits. As in LLVM, one
/// that does not fit is truncated.
#[inline(always)]
fn leading_integer(text: &[u8], ty: Type) -> Option<(u64, usize)> {
    let (sign, unused) = (usize::from(text.first() == Some(&b'-')), 64u32.checked_sub(ty.element_bits())?);
    let (magnitude, len) = unsigned(&text[sign..])?;
    Some(((if sign == 0 { magnitude } else { magnitude.wrapping_neg() }) & u64::MAX >> unused, sign + len))
}

/// The bits and the length of the number that `text` starts with, if it is spelled as usual.
#[inline(always)]
pub(super) fn usual_bits(text: &[u8], ty: Type) -> Option<(u64, usize)> {
    let found = match text.first()? {
        b'0'..=b'9' | b'-' if !ty.is_vector() && ty.is_int() => leading_integer(text, ty),
        b'0'..=b'9' | b'-' if !ty.is_vector() && ty.is_float() => exact_float(text, ty),
        _ => None,
    };
    found.filter(|&(_, len)| text.get(len).is_some_and(|&next| !continues_name(next)))
}

fn has_top_bit(words: &[u64], bits: u32) -> bool {
    words[(bits as usize - 1) / 64] >> ((bits - 1) % 64) & 1 == 1
}

impl<'a> Reader<'a> {
    /// Reads an operand of type `ty`.
    #[inline(never)]
    pub(super) fn value(&mut self, ty: Type) -> Result<Value> {
        let (start, is_of_instruction) =
            (self.cursor.offset(), self.nesting == 0 && self.function_id.is_some());
        let value = match self.cursor.peek() {
            b'%' if is_of_instruction => self.local(ty),
            b'0'..=b'9' | b'-' | b'+' if !ty.is_vector() && ty.is_int() => self.integer(ty),
            b'0'..=b'9' | b'-' | b'+' if !ty.is_vector() && ty.is_float() => self.float(ty),
            b'@' => self.symbol_address(ty),
            _ => self.other_constant(ty),
        }?;
        if is_of_instruction {
            self.trace.seen.push(Seen { value: Some(value), start, end: self.cursor.offset() });
        }
        Ok(value)
    }

    /// The value and the length of the number that `text` starts with, if it is spelled as usual.
    #[inline(never)]
    pub(super) fn usual_number(&mut self, text: &[u8], ty: Type) -> Option<(Value, usize)> {
        let (bits, len) = usual_bits(text, ty)?;
        Some((self.function.number(ty, bits), len))
    }

    /// Reads a type and an operand of that type.
    #[inline(never)]
    pub(super) fn typed_value(&mut self) -> Result<Value> {
        let ty = self.sized_type()?;
        self.value(ty)
    }

    /// Reads a comma, a type and an operand.
    #[inline]
    pub(super) fn next_typed_value(&mut self) -> Result<Value> {
        self.cursor.expect(b',')?;
        self.typed_value()
    }

    #[cold]
    pub(super) fn not_a_value(&self, place: &Cursor<'_>, ty: Type) -> wavelift_ir::Error {
        place.expected(format_args!("a value of type `{}`", self.module.types.display(ty)))
    }

    /// Takes an integer of at most 64 bits.
    #[inline]
    pub(super) fn integer_bits(&mut self, ty: Type) -> Option<u64> {
        let (bits, len) = leading_integer(self.cursor.rest(), ty)?;
        self.cursor.ends_name(len).then(|| {
            self.cursor.advance(len);
            bits
        })
    }

    #[inline(never)]
    fn integer(&mut self, ty: Type) -> Result<Value> {
        match self.integer_bits(ty) {
            Some(bits) => Ok(self.function.number(ty, bits)),
            None => self.long_integer(ty),
        }
    }

    #[inline(never)]
    fn long_integer(&mut self, ty: Type) -> Result<Value> {
        let start = self.cursor;
        let word = self.cursor.word();
        let (digits, radix) = match word.split_at_checked(3) {
            Some(("u0x" | "s0x", hex)) => (hex, 16),
            _ => (word.strip_prefix('-').unwrap_or(word), 10),
        };
        let mut words = parse_words(digits, radix, ty.bits().div_ceil(64) as usize)
            .ok_or_else(|| self.not_a_value(&start, ty))?;
        // LLVM takes the highest set bit of an `s0x` number as its sign, whatever the type's width.
        if word.starts_with('s') && !words.iter().all(|&word| word == 0) && !has_top_bit(&words, ty.bits()) {
            return Err(start.unsupported("an `s0x` number that is narrower than its type"));
        }
        if word.starts_with('-') {
            let mut carry = true;
            for word in &mut words {
                (*word, carry) = (!*word).overflowing_add(carry.into());
            }
        }
        Ok(self.function.const_words(ty, &words, 0))
    }

    #[inline(never)]
    fn float(&mut self, ty: Type) -> Result<Value> {
        self.float_bits(ty).map(|bits| self.function.const_float(ty, bits))
    }

    #[inline(never)]
    fn other_constant(&mut self, ty: Type) -> Result<Value> {
        let start = self.cursor;
        let scalar = !ty.is_vector();
        Ok(match self.cursor.word() {
            "poison" => self.function.poison(ty),
            "undef" => self.function.undef(ty),
            "zeroinitializer" => self.function.const_zero(ty),
            "null" if scalar && ty.is_pointer() => self.function.const_zero(ty),
            word @ ("true" | "false") if ty == Type::I1 => self.function.const_bool(word == "true"),
            word if matches!(word.get(..3), Some("u0x" | "s0x")) && scalar && ty.is_int() => {
                self.cursor = start;
                self.long_integer(ty)?
            }
            word if word.starts_with("f0x") && scalar && ty.is_float() => {
                self.cursor = start;
                self.float(ty)?
            }
            word @ ("blockaddress" | "dso_local_equivalent" | "no_cfi" | "ptrauth") => {
                return Err(start.unsupported(format_args!("`{word}`")));
            }
            word => self.computed_constant(start, word, ty)?,
        })
    }

    /// Reads a constant that may need instructions, which go to the function's prologue.
    fn computed_constant(&mut self, start: Cursor<'a>, word: &str, ty: Type) -> Result<Value> {
        let block = std::mem::replace(&mut self.block, Block::ENTRY);
        let before = self.function.insts(Block::ENTRY).len();
        let outermost = self.nesting == 0;
        let value = self.nested(|reader| match word {
            "" if matches!(start.peek(), b'<' | b'[' | b'{') => reader.aggregate(ty),
            "c" => reader.byte_array(start, ty),
            "splat" if ty.is_vector() => {
                reader.cursor.expect(b'(')?;
                let scalar = reader.element(ty.element())?;
                reader.cursor.expect(b')')?;
                Ok(reader.function.append_splat(Block::ENTRY, scalar, ty.lanes()))
            }
            _ => reader.constant_expression(start, word, ty),
        })?;
        if outermost {
            self.prologue.extend(self.function.insts_mut(Block::ENTRY).drain(before..));
        }
        self.block = block;
        Ok(value)
    }

    fn constant_expression(&mut self, start: Cursor<'a>, word: &str, ty: Type) -> Result<Value> {
        let is_allowed = |op: &Op| {
            op.is_cast() || matches!(op, Op::PtrAdd | Op::Add | Op::Sub | Op::Mul | Op::Shl | Op::Xor)
        };
        let op = plain_op(word).filter(is_allowed).ok_or_else(|| self.not_a_value(&start, ty))?;
        let flags = self.flags(op)?;
        self.cursor.expect(b'(')?;
        let value = match op {
            Op::PtrAdd => self.getelementptr(flags)?,
            _ if op.is_cast() => self.cast(op, flags)?,
            _ => {
                let operands = [self.typed_value()?, self.next_typed_value()?];
                self.emit(op, ty, flags, &operands)
            }
        };
        self.cursor.expect(b')')?;
        self.check_type(&start, self.function.ty(value), ty)?;
        // The verifier never sees the expressions in an initializer.
        if !self.function.is_constant(value) {
            check_instruction(&self.module, &self.function, value).map_err(|error| start.locate(error))?;
        }
        Ok(value)
    }

    /// Reads the type and value of an element that must have type `ty`.
    fn element(&mut self, ty: Type) -> Result<Value> {
        self.expect_type(ty)?;
        self.value(ty)
    }

    /// Reads a vector, struct or array constant, calling `member` with each member's type and byte offset.
    pub(super) fn members(
        &mut self,
        ty: Type,
        mut member: impl FnMut(&mut Self, Type, u64) -> Result<()>,
    ) -> Result<()> {
        let start = self.cursor;
        let (open, close): (&[u8], &[u8]) = match self.module.types.aggregate(ty) {
            Some(Aggregate::Array { .. }) => (b"[", b"]"),
            Some(Aggregate::Struct { packed: false, .. }) => (b"{", b"}"),
            Some(Aggregate::Struct { packed: true, .. }) => (b"<{", b"}>"),
            None if ty.is_vector() => (b"<", b">"),
            None => return Err(self.not_a_value(&start, ty)),
        };
        let count = if ty.is_vector() { ty.lanes().into() } else { self.module.types.member_count(ty) };
        let wrong_count = || start.invalid(format_args!("this constant must have {count} elements"));
        open.iter().try_for_each(|&bracket| self.cursor.expect(bracket))?;
        let mut index = 0;
        let repeated = match self.module.types.aggregate(ty) {
            Some(&Aggregate::Array { element, .. }) => Some((element, self.module.types.size(element))),
            Some(Aggregate::Struct { .. }) => None,
            None => Some((ty.element(), 0)),
        };
        // In a list of numbers, the comma and the type between them are the same text each time.
        let (mut separator, mut last_end) = (None::<Phrase>, None);
        let mut more = !self.cursor.eat(close[0]);
        while more {
            let next = match repeated {
                Some((element, stride)) => (index < count).then(|| (element, index * stride)),
                None => self.module.types.member(ty, index),
            };
            let (member_type, offset) = next.ok_or_else(wrong_count)?;
            if index == 0 || last_end.is_some() {
                self.expect_type(member_type)?;
            }
            if let Some(from) = last_end.filter(|_| repeated.is_some() && self.cursor.at_element(0)) {
                separator = Phrase::new(self.cursor.text_from(0), from..self.cursor.offset());
            }
            member(self, member_type, offset)?;
            index += 1;
            let rest = self.cursor.rest();
            match separator.filter(|it| it.starts(rest) && self.cursor.at_element(it.len())) {
                Some(separator) => {
                    self.cursor.skip_to(&rest[separator.len()..]);
                    last_end = None;
                }
                None => (last_end, more) = (Some(self.cursor.offset()), self.cursor.more(close[0])?),
            }
        }
        close[1..].iter().try_for_each(|&bracket| self.cursor.expect(bracket))?;
        if index == count { Ok(()) } else { Err(wrong_count()) }
    }

    fn aggregate(&mut self, ty: Type) -> Result<Value> {
        let mut elements = SmallVec::<[Value; 16]>::new();
        let mut computed = Vec::new();
        // Most lanes of a long shuffle mask are `poison`.
        let mut poison = None;
        self.members(ty, |reader, member, _| {
            if ty.is_vector() && reader.cursor.eat_word("poison") {
                elements.push(*poison.get_or_insert_with(|| reader.function.poison(member)));
                return Ok(());
            }
            let mut element = reader.value(member)?;
            if !reader.function.is_constant(element) {
                computed.push((elements.len() as u32, element));
                element = reader.function.poison(member);
            }
            elements.push(element);
            Ok(())
        })?;
        let mut value = self.function.const_aggregate(ty, &elements);
        for (index, element) in computed {
            value = if ty.is_vector() {
                let index = self.function.const_int(Type::I32, index.into());
                self.emit(Op::InsertElement, ty, Flags::empty(), &[value, element, index])
            } else {
                self.emit(Op::InsertValue(index), ty, Flags::empty(), &[value, element])
            };
        }
        Ok(value)
    }

    /// The bytes of a `c"..."` whose `c`, at `start`, is taken already.
    pub(super) fn bytes_of(&mut self, start: Cursor<'a>, ty: Type) -> Result<Vec<u8>> {
        if self.cursor.peek() != b'"' {
            return Err(self.not_a_value(&start, ty));
        }
        let bytes = self.cursor.byte_string()?;
        let found = self.module.types.array(Type::I8, bytes.len() as u64)?;
        self.check_type(&start, found, ty)?;
        Ok(bytes)
    }

    fn byte_array(&mut self, start: Cursor<'a>, ty: Type) -> Result<Value> {
        let bytes = self.bytes_of(start, ty)?;
        let elements: Vec<_> =
            bytes.iter().map(|&byte| self.function.const_int(Type::I8, byte.into())).collect();
        Ok(self.function.const_aggregate(ty, &elements))
    }
}
