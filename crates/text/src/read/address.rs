//! `getelementptr`, which becomes additions of byte offsets.

use wavelift_ir::{Aggregate, Constant, Flags, Op, Result, Type, Value};

use super::Reader;
use super::cursor::Cursor;
use super::repeats::Regular;

impl<'a> Reader<'a> {
    /// Reads `type, pointer, indexes...`. The constant indexes are summed, and added last.
    pub(super) fn getelementptr(&mut self, mut flags: Flags) -> Result<Value> {
        let mut indexed = self.sized_type()?;
        self.cursor.expect(b',')?;
        let start = self.cursor;
        let base = self.typed_value()?;
        if !self.function.ty(base).is_pointer() {
            return Err(start.expected("a pointer"));
        }
        let (mut pointer, mut offset, mut is_first) = (base, 0u64, true);
        while self.eat_operand_comma() {
            self.cursor.eat_word("inrange");
            let place = self.cursor;
            let mut index = self.typed_value()?;
            let known = self.uniform_index(index);
            self.match_lanes(place, &mut pointer, &mut index)?;
            if self.nesting == 0 {
                let is_element = is_first && !self.function.ty(pointer).is_vector();
                self.trace.regular = is_element.then_some(Regular::Element(indexed, flags));
            }
            if !std::mem::take(&mut is_first) {
                let types = &self.module.types;
                match types.aggregate(indexed) {
                    Some(Aggregate::Array { element, .. }) => indexed = *element,
                    None if indexed.is_vector() => indexed = indexed.element(),
                    _ => {
                        let field = known.and_then(|field| types.member(indexed, field as u64));
                        let Some((ty, at)) = field else {
                            return Err(place.invalid(format_args!(
                                "this is not a field of `{}`",
                                types.display(indexed)
                            )));
                        };
                        (indexed, offset) = (ty, offset.wrapping_add(at));
                        continue;
                    }
                }
            }
            let stride = self.module.types.size(indexed);
            if let Some(known) = known {
                offset = offset.wrapping_add((known as u64).wrapping_mul(stride));
                continue;
            }
            // With a constant held back, a negative index may leave the object for a moment.
            if offset != 0 && !flags.contains(Flags::NUW) {
                flags.remove(Flags::INBOUNDS);
            }
            pointer = self.function.append_index(self.block, pointer, index, stride, flags);
        }
        Ok(self.add_constant_offset(pointer, offset, pointer != base, flags))
    }

    /// The same for one index, where neither that nor the pointer is a vector.
    pub(super) fn element_address(&mut self, base: Value, index: Value, stride: u64, flags: Flags) -> Value {
        match self.uniform_index(index) {
            Some(known) => self.add_constant_offset(base, (known as u64).wrapping_mul(stride), false, flags),
            None => self.function.append_index(self.block, base, index, stride, flags),
        }
    }

    fn add_constant_offset(&mut self, pointer: Value, offset: u64, is_new: bool, flags: Flags) -> Value {
        let ty = self.function.ty(pointer);
        if let Some(Constant::Global(id, start)) = self.function.constant(pointer) {
            let unused = 64 - ty.index_type().bits();
            let offset = (start.wrapping_add(offset as i64) << unused) >> unused;
            return self.function.intern(ty, Constant::Global(id, offset), &[]);
        }
        // A name must not share its value with another, which may be a placeholder or not dominate it.
        if offset == 0 && is_new {
            return pointer;
        }
        let offset = self.function.const_int(ty.index_type(), offset);
        self.emit(Op::PtrAdd, ty, flags, &[pointer, offset])
    }

    /// The value of a constant index that is the same in every lane.
    #[inline]
    fn uniform_index(&self, index: Value) -> Option<i64> {
        match (self.function.constant(index)?, self.function.operands(index)) {
            (Constant::Zero, _) => Some(0),
            (Constant::Aggregate, [first, rest @ ..]) if rest.iter().all(|lane| lane == first) => {
                self.function.as_signed(*first)
            }
            _ => self.function.as_signed(index),
        }
    }

    /// Makes a vector of whichever of `pointer` and `index` is a scalar beside a vector.
    #[inline]
    fn match_lanes(&mut self, place: Cursor<'a>, pointer: &mut Value, index: &mut Value) -> Result<()> {
        let (pointer_type, index_type): (Type, Type) = (self.function.ty(*pointer), self.function.ty(*index));
        if !index_type.is_int() {
            return Err(place.expected("an integer index"));
        }
        match (pointer_type.is_vector(), index_type.is_vector()) {
            (false, true) => *pointer = self.function.append_splat(self.block, *pointer, index_type.lanes()),
            (true, false) => *index = self.function.append_splat(self.block, *index, pointer_type.lanes()),
            _ if pointer_type.lanes() == index_type.lanes() => {}
            _ => return Err(place.invalid("the index and the pointer have different numbers of lanes")),
        }
        Ok(())
    }
}
