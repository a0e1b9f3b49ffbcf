//! Address arithmetic, shared by the builder and the text reader.

use crate::{Block, Flags, Function, Op, Type, Value};

impl Function {
    /// Appends to `block` what makes the integer `value` as wide as `ty`, widening it with `extend`.
    pub fn append_resize(&mut self, block: Block, value: Value, ty: Type, extend: Op) -> Value {
        match self.ty(value).element_bits().cmp(&ty.element_bits()) {
            std::cmp::Ordering::Less => self.append(block, extend, ty, Flags::empty(), &[value]),
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.append(block, Op::Trunc, ty, Flags::empty(), &[value]),
        }
    }

    /// Appends `pointer + index * stride` to `block`, for a signed `index` of any width.
    ///
    /// `flags` are those of a `getelementptr`: [`Flags::INBOUNDS`] and [`Flags::NUW`].
    pub fn append_index(
        &mut self,
        block: Block,
        pointer: Value,
        index: Value,
        stride: u64,
        flags: Flags,
    ) -> Value {
        let ty = self.ty(pointer);
        let index_type = ty.index_type();
        let mut offset = self.append_resize(block, index, index_type, Op::SExt);
        if stride != 1 {
            // A stride that reaches the sign bit is neither a safe shift nor the same number when signed.
            let small = stride >> (index_type.element_bits() - 1) == 0;
            let mut wrap = flags & Flags::NUW;
            wrap.set(Flags::NSW, small && flags.contains(Flags::INBOUNDS));
            let (op, factor) = if small && stride.is_power_of_two() {
                (Op::Shl, stride.ilog2().into())
            } else {
                (Op::Mul, stride)
            };
            let factor = self.const_int(index_type, factor);
            offset = self.append(block, op, index_type, wrap, &[offset, factor]);
        }
        self.append(block, Op::PtrAdd, ty, flags, &[pointer, offset])
    }

    /// Appends to `block` what puts `scalar` in each of `lanes` lanes.
    pub fn append_splat(&mut self, block: Block, scalar: Value, lanes: u32) -> Value {
        let ty = self.ty(scalar).vector(lanes);
        if self.is_constant(scalar) {
            return self.const_splat(ty, scalar);
        }
        let (poison, zero) = (self.poison(ty), self.const_int(Type::I32, 0));
        let first = self.append(block, Op::InsertElement, ty, Flags::empty(), &[poison, scalar, zero]);
        let mask = self.const_zero(Type::I32.vector(lanes));
        self.append(block, Op::ShuffleVector, ty, Flags::empty(), &[first, poison, mask])
    }
}
