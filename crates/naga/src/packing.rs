//! Bit fields, and small numbers packed into a word.

use naga::Scalar;
use wavelift::{IntCmp, Type, Value};

use crate::body::Body;
use crate::shape::Numbers;

/// The integers that share a 32-bit word.
#[derive(Clone, Copy)]
pub struct Field {
    bits: u32,
    is_signed: bool,
}

impl Field {
    pub const I8: Self = Self { bits: 8, is_signed: true };
    pub const U8: Self = Self { bits: 8, is_signed: false };
    pub const I16: Self = Self { bits: 16, is_signed: true };
    pub const U16: Self = Self { bits: 16, is_signed: false };

    fn lanes_of(self, element: Type) -> Type {
        element.vector(32 / self.bits)
    }

    fn max(self) -> i32 {
        (1 << (self.bits - u32::from(self.is_signed))) - 1
    }
}

/// A range of bits that has been cut down to fit its word. Shifts by these are poison if it is empty.
struct Range {
    offset: Value,
    /// The width of the word less that of the range.
    spare: Value,
    is_empty: Value,
}

impl Body<'_, '_> {
    pub fn pack(&mut self, field: Field, integers: Value) -> Value {
        let fields = self.f.trunc(integers, field.lanes_of(Type::int(field.bits)));
        self.f.bitcast(fields, Type::I32)
    }

    pub fn unpack(&mut self, field: Field, word: Value) -> Value {
        let fields = self.f.bitcast(word, field.lanes_of(Type::int(field.bits)));
        let ty = field.lanes_of(Type::I32);
        if field.is_signed { self.f.sext(fields, ty) } else { self.f.zext(fields, ty) }
    }

    pub fn pack_clamped(&mut self, field: Field, numbers: Numbers, integers: Value) -> Value {
        let least = if field.is_signed { !field.max() } else { 0 };
        let [low, high] = [least, field.max()].map(|end| self.int_like(integers, end.into()));
        let clamped = self.clamp(numbers, integers, low, high);
        self.pack(field, clamped)
    }

    pub fn pack_normalized(&mut self, field: Field, numbers: Numbers, floats: Value) -> Value {
        let least = if field.is_signed { -1.0 } else { 0.0 };
        let [low, high, half] = [least, 1.0, 0.5].map(|number| self.float_like(floats, number));
        let clamped = self.clamp(numbers, floats, low, high);
        let scaled = self.times(clamped, field.max().into());
        let raised = self.f.fadd(scaled, half);
        let rounded = self.f.floor(raised);
        let integers = self.f.fptosi(rounded, field.lanes_of(Type::I32));
        self.pack(field, integers)
    }

    pub fn unpack_normalized(&mut self, field: Field, word: Value) -> Value {
        let integers = self.unpack(field, word);
        let floats = self.f.sitofp(integers, field.lanes_of(Type::F32));
        let scaled = self.times(floats, 1.0 / f64::from(field.max()));
        let least = self.float_like(scaled, -1.0);
        if field.is_signed { self.f.fmax(scaled, least) } else { scaled }
    }

    fn range(&mut self, numbers: Numbers, word: Value, offset: Value, count: Value) -> Range {
        let [zero, width] = [0, numbers.bits()].map(|number| self.const_u32(number));
        let offset = self.f.umin(offset, width);
        let room = self.f.sub(width, offset);
        let count = self.f.umin(count, room);
        let [offset, spare] = [offset, self.f.sub(width, count)].map(|amount| {
            let amount = self.resize(amount, Numbers::one(Scalar::U32), numbers.bits());
            self.spread(amount, word)
        });
        Range { offset, spare, is_empty: self.f.icmp(IntCmp::Eq, count, zero) }
    }

    pub fn extract_bits(&mut self, numbers: Numbers, word: Value, offset: Value, count: Value) -> Value {
        let Range { offset, spare, is_empty } = self.range(numbers, word, offset, count);
        let above = self.f.sub(spare, offset);
        let top = self.f.shl(word, above);
        let bits = if numbers.is_signed() { self.f.ashr(top, spare) } else { self.f.lshr(top, spare) };
        let zero = self.f.zero(numbers.ty());
        self.f.select(is_empty, zero, bits)
    }

    pub fn insert_bits(
        &mut self,
        numbers: Numbers,
        old: Value,
        new: Value,
        offset: Value,
        count: Value,
    ) -> Value {
        let Range { offset, spare, is_empty } = self.range(numbers, old, offset, count);
        let ones = self.int_like(old, -1);
        let low_mask = self.f.lshr(ones, spare);
        let (mask, moved) = (self.f.shl(low_mask, offset), self.f.shl(new, offset));
        let difference = self.f.xor(old, moved);
        let change = self.f.and(difference, mask);
        let merged = self.f.xor(old, change);
        self.f.select(is_empty, old, merged)
    }
}
