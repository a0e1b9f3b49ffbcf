//! Appending instructions.

use wavelift_ir::{Block, Flags, Function, IntCmp, Op, Position, Type, Value};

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

    pub fn compare(&mut self, predicate: IntCmp, a: Value, b: Value) -> Value {
        self.emit(Op::ICmp(predicate), Type::I1, &[a, b])
    }

    /// Ends the block with a conditional branch.
    pub fn branch(&mut self, condition: Value, if_true: Block, if_false: Block) {
        self.function.set_terminator(self.block, Op::CondBr, &[condition], &[if_true, if_false]);
    }
}
