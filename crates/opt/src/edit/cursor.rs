//! Appending instructions.

use std::cmp::Ordering;

use wavelift_ir::{Block, Flags, Function, IntCmp, Intrinsic, Op, Position, Type, Value};

/// Appends instructions to a block, without checking or folding them.
pub(crate) struct Cursor<'a> {
    pub function: &'a mut Function,
    pub block: Block,
    /// The place in the source that new instructions get.
    pub position: Option<Position>,
}

impl<'a> Cursor<'a> {
    pub fn new(function: &'a mut Function, block: Block) -> Self {
        Self { function, block, position: None }
    }

    /// Appends an instruction that already exists.
    #[inline]
    pub fn keep(&mut self, inst: Value) {
        self.function.insts_mut(self.block).push(inst);
    }

    pub fn emit_with(&mut self, op: Op, ty: Type, flags: Flags, operands: &[Value]) -> Value {
        let inst = self.function.append(self.block, op, ty, flags, operands);
        self.function.set_position(inst, self.position);
        inst
    }

    pub fn emit(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.emit_with(op, ty, Flags::empty(), operands)
    }

    /// An operation whose result has the type of `a`.
    pub fn binary(&mut self, op: Op, a: Value, b: Value) -> Value {
        self.emit(op, self.function.ty(a), &[a, b])
    }

    /// As [`Self::binary`], with a constant of the type of `a`.
    pub fn binary_const(&mut self, op: Op, a: Value, b: u64) -> Value {
        let b = self.function.const_int(self.function.ty(a), b);
        self.binary(op, a, b)
    }

    pub fn compare(&mut self, predicate: IntCmp, a: Value, b: Value) -> Value {
        self.emit(Op::ICmp(predicate), Type::I1, &[a, b])
    }

    pub fn compare_const(&mut self, predicate: IntCmp, a: Value, b: u64) -> Value {
        let b = self.function.const_int(self.function.ty(a), b);
        self.compare(predicate, a, b)
    }

    /// An intrinsic whose result has the type of its first argument.
    pub fn call(&mut self, intrinsic: Intrinsic, arguments: &[Value]) -> Value {
        self.emit(Op::Intrinsic(intrinsic), self.function.ty(arguments[0]), arguments)
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.emit(Op::Select, self.function.ty(if_true), &[condition, if_true, if_false])
    }

    pub fn not(&mut self, value: Value) -> Value {
        let ones = self.function.const_signed(self.function.ty(value), -1);
        self.binary(Op::Xor, value, ones)
    }

    pub fn extract_lane(&mut self, vector: Value, lane: u32) -> Value {
        let lane = self.function.const_int(Type::I32, lane.into());
        self.emit(Op::ExtractElement, self.function.ty(vector).element(), &[vector, lane])
    }

    pub fn build_vector(&mut self, ty: Type, lanes: &[Value]) -> Value {
        (0..).zip(lanes).fold(self.function.poison(ty), |vector, (index, &lane)| {
            let index = self.function.const_int(Type::I32, index);
            self.emit(Op::InsertElement, ty, &[vector, lane, index])
        })
    }

    /// The integer `value`, truncated or widened with zeros to `ty`.
    pub fn resize(&mut self, value: Value, ty: Type) -> Value {
        match (self.function.ty(value).bits().cmp(&ty.bits()), self.function.as_int(value)) {
            (Ordering::Equal, _) => value,
            (_, Some(constant)) => self.function.const_int(ty, constant),
            (Ordering::Less, None) => self.emit(Op::ZExt, ty, &[value]),
            (Ordering::Greater, None) => self.emit(Op::Trunc, ty, &[value]),
        }
    }

    /// What a load of `ty` gives after a store of `value`, which takes as many bytes.
    pub fn reinterpret(&mut self, mut value: Value, ty: Type) -> Value {
        let from = self.function.ty(value);
        if from == ty {
            return value;
        }
        let plain =
            |ty: Type| if ty.is_pointer() { ty.with_element(Type::int(ty.element_bits())) } else { ty };
        let padded = |ty: Type| {
            if ty.bits().is_multiple_of(8) { plain(ty) } else { Type::int(ty.bits().next_multiple_of(8)) }
        };
        let steps = [
            (if from.is_pointer() { Op::PtrToInt } else { Op::ZExt }, padded(from)),
            (Op::Bitcast, padded(ty)),
            (if ty.is_pointer() { Op::IntToPtr } else { Op::Trunc }, ty),
        ];
        for (op, ty) in steps {
            if self.function.ty(value) != ty {
                value = self.emit(op, ty, &[value]);
            }
        }
        value
    }

    /// `pointer` plus the unsigned integer `offset`.
    pub fn offset_by(&mut self, pointer: Value, offset: Value) -> Value {
        if self.function.is_zero(offset) {
            return pointer;
        }
        let offset = self.resize(offset, self.function.ty(pointer).index_type());
        self.binary(Op::PtrAdd, pointer, offset)
    }

    /// `pointer` plus a constant.
    pub fn offset(&mut self, pointer: Value, offset: u64) -> Value {
        let offset = self.function.const_int(self.function.ty(pointer).index_type(), offset);
        self.offset_by(pointer, offset)
    }

    /// Ends the block with a jump to a new one, goes on there, and returns the old block.
    pub fn start_block(&mut self) -> Block {
        let next = self.function.add_block();
        super::jump(self.function, self.block, next);
        std::mem::replace(&mut self.block, next)
    }

    /// A loop that runs at least once. `step` gives the next values and whether to go on; the last are returned.
    pub fn repeat<const N: usize>(
        &mut self,
        start: [Value; N],
        step: impl FnOnce(&mut Self, [Value; N]) -> ([Value; N], Value),
    ) -> [Value; N] {
        let before = self.start_block();
        let header = self.block;
        let phis = start.map(|value| self.emit(Op::Phi, self.function.ty(value), &[]));
        let (next, goes_on) = step(self, phis);
        for at in 0..N {
            self.function.add_incoming(phis[at], before, start[at]);
            self.function.add_incoming(phis[at], self.block, next[at]);
        }
        let after = self.function.add_block();
        self.branch(goes_on, header, after);
        self.block = after;
        next
    }

    /// Ends the block with a conditional branch.
    pub fn branch(&mut self, condition: Value, if_true: Block, if_false: Block) {
        self.function.set_terminator(self.block, Op::CondBr, &[condition], &[if_true, if_false]);
    }
}
