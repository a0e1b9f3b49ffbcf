//! `memcpy`, `memmove` and `memset` as loads and stores.

use smallvec::SmallVec;
use wavelift_ir::{Access, AddressSpace, Align, Flags, Function, IntCmp, Op, Type, Value};

use crate::edit::{Cursor, jump};

/// The widest access, in bytes.
const WIDEST: u64 = 16;
/// A constant length that needs no more accesses than this gets no loop.
const UNROLLED: u64 = 16;
/// The bits of an address that a descriptor holds.
const BASE_BITS: u32 = 48;

/// A `memcpy`, `memmove` or `memset`.
#[derive(Clone, Copy)]
pub(crate) struct Transfer {
    op: Op,
    flags: Flags,
    /// The alignment that both ends have.
    pub align: Align,
    destination: Value,
    /// A pointer, or the byte to store.
    source: Value,
    pub length: Value,
}

impl Transfer {
    #[inline]
    pub fn of(function: &Function, inst: Value) -> Option<Self> {
        let op = function.op(inst);
        let align = match op {
            Op::MemCpy(destination, source) | Op::MemMove(destination, source) => destination.min(source),
            Op::MemSet(align) => align,
            _ => return None,
        };
        let [destination, source, length] = [0, 1, 2].map(|index| function.operand(inst, index));
        Some(Self { op, flags: function.flags(inst) & Flags::VOLATILE, align, destination, source, length })
    }

    pub(super) fn expand(self, cursor: &mut Cursor) {
        let width = if self.align.bytes() < 4 { self.align.bytes() } else { WIDEST };
        if let Some(length) = cursor.function.as_int(self.length).filter(|&length| length <= UNROLLED * width)
        {
            return self.unroll(cursor, 0..length, width);
        }
        let Some(backwards) = self.must_run_backwards(cursor) else {
            return self.emit_loops(cursor, width, false);
        };
        let [down, up, after] = [(); 3].map(|()| cursor.function.add_block());
        cursor.branch(backwards, down, up);
        for (block, backwards) in [(down, true), (up, false)] {
            cursor.block = block;
            self.emit_loops(cursor, width, backwards);
            jump(cursor.function, cursor.block, after);
        }
        cursor.block = after;
    }

    /// Whether the source lies below the destination, if the two may overlap.
    fn must_run_backwards(self, cursor: &mut Cursor) -> Option<Value> {
        let mut ends = [self.source, self.destination];
        let types = ends.map(|end| cursor.function.ty(end));
        let is_separate = |ty: Type| {
            matches!(
                ty.address_space(),
                Some(AddressSpace::LOCAL | AddressSpace::PRIVATE | AddressSpace::REGION)
            )
        };
        let may_overlap =
            types[0] == types[1] || types.contains(&Type::FLAT_PTR) || !types.into_iter().any(is_separate);
        if !matches!(self.op, Op::MemMove(..)) || !may_overlap {
            return None;
        }
        if types.into_iter().any(is_fat) {
            ends = ends.map(|end| place_in_memory(cursor, end));
        } else if types[0] != types[1] {
            ends = ends.map(|end| as_flat(cursor, end));
        }
        Some(cursor.compare(IntCmp::Ult, ends[0], ends[1]))
    }

    /// Moves the bytes of `range` in pieces of up to `width`. All loads come first, so the ends may overlap.
    pub fn unroll(self, cursor: &mut Cursor, range: std::ops::Range<u64>, width: u64) {
        let mut pieces = SmallVec::<[_; 16]>::new();
        let mut at = range.start;
        while at < range.end {
            let size = width.min(1 << (range.end - at).ilog2());
            let (offset, align) = (cursor.function.const_int(Type::I64, at), self.align.at_offset(at));
            pieces.push((self.read(cursor, offset, size, align), offset, align));
            at += size;
        }
        for (value, offset, align) in pieces {
            self.write(cursor, value, offset, align);
        }
    }

    /// One loop over whole pieces of `width`, and one over the bytes that remain.
    fn emit_loops(self, cursor: &mut Cursor, width: u64, backwards: bool) {
        let ty = cursor.function.ty(self.length);
        let length = cursor.function.as_int(self.length);
        let whole = match length {
            Some(length) => cursor.function.const_int(ty, length & !(width - 1)),
            None if width == 1 => self.length,
            None => cursor.binary_const(Op::And, self.length, !(width - 1)),
        };
        let zero = cursor.function.const_zero(ty);
        for is_rest in [backwards, !backwards] {
            match length {
                _ if !is_rest => self.emit_loop(cursor, [zero, whole], width, backwards),
                Some(length) => self.unroll(cursor, length & !(width - 1)..length, width),
                None if width > 1 => self.emit_loop(cursor, [whole, self.length], 1, backwards),
                None => {}
            }
        }
    }

    fn emit_loop(self, cursor: &mut Cursor, [low, high]: [Value; 2], width: u64, backwards: bool) {
        let (first, last, step) = if backwards { (high, low, Op::Sub) } else { (low, high, Op::Add) };
        let (before, body, after) = (cursor.block, cursor.function.add_block(), cursor.function.add_block());
        let is_empty = cursor.compare(IntCmp::Eq, first, last);
        cursor.branch(is_empty, after, body);

        cursor.block = body;
        let index = cursor.emit(Op::Phi, cursor.function.ty(first), &[]);
        let next = cursor.binary_const(step, index, width);
        let (offset, align) = (if backwards { next } else { index }, self.align.at_offset(width));
        let value = self.read(cursor, offset, width, align);
        self.write(cursor, value, offset, align);
        let is_done = cursor.compare(IntCmp::Eq, next, last);
        cursor.branch(is_done, after, body);
        cursor.function.add_incoming(index, before, first);
        cursor.function.add_incoming(index, body, next);
        cursor.block = after;
    }

    fn read(self, cursor: &mut Cursor, offset: Value, size: u64, align: Align) -> Value {
        let ty = if size == WIDEST { Type::I32.vector(4) } else { Type::int(8 * size as u32) };
        if !matches!(self.op, Op::MemSet(_)) {
            let address = cursor.offset_by(self.source, offset);
            return cursor.emit_with(Op::Load(Access::plain(align)), ty, self.flags, &[address]);
        }
        const EVERY_BYTE: u64 = u64::MAX / 0xff;
        if let Some(byte) = cursor.function.as_int(self.source) {
            return cursor.function.const_int(ty, byte * EVERY_BYTE);
        }
        let byte = cursor.resize(self.source, ty.element());
        let word = cursor.binary_const(Op::Mul, byte, EVERY_BYTE);
        if !ty.is_vector() {
            return word;
        }
        cursor.build_vector(ty, &[word; 4])
    }

    fn write(self, cursor: &mut Cursor, value: Value, offset: Value, align: Align) {
        let address = cursor.offset_by(self.destination, offset);
        cursor.emit_with(Op::Store(Access::plain(align)), Type::VOID, self.flags, &[value, address]);
    }
}

fn is_fat(ty: Type) -> bool {
    ty.address_space() == Some(AddressSpace::BUFFER_FAT)
}

fn as_flat(cursor: &mut Cursor, pointer: Value) -> Value {
    match cursor.function.ty(pointer) {
        Type::FLAT_PTR => pointer,
        _ => cursor.emit(Op::AddrSpaceCast, Type::FLAT_PTR, &[pointer]),
    }
}

/// The address that a pointer reaches, as an integer. Two descriptors may cover the same bytes.
fn place_in_memory(cursor: &mut Cursor, pointer: Value) -> Value {
    let ty = cursor.function.ty(pointer);
    let address = if is_fat(ty) {
        // The offset is in the lowest dword, and the descriptor above it starts with its base.
        let bits = cursor.emit(Op::PtrToInt, Type::int(ty.bits()), &[pointer]);
        let (offset, descriptor) = (cursor.resize(bits, Type::I32), cursor.binary_const(Op::LShr, bits, 32));
        let [base, offset] = [descriptor, offset].map(|part| cursor.resize(part, Type::I64));
        cursor.binary(Op::Add, base, offset)
    } else {
        let flat = as_flat(cursor, pointer);
        cursor.emit(Op::PtrToInt, Type::I64, &[flat])
    };
    cursor.binary_const(Op::And, address, (1 << BASE_BITS) - 1)
}
