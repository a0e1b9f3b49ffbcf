//! Stack objects: those with a place in the frame, and those that move the stack pointer.

use wavelift_ir::{self as ir, Align, Intrinsic, Result, Type, Value};
use wavelift_mir::{Modifiers, Op, Opcode, Operand, Ty};

use super::Translation;
use crate::{Known, Target};

impl<T: Target> Translation<'_, T> {
    pub(super) fn alloca(&mut self, block: ir::Block, inst: Value, size: u32, align: Align) -> Result<()> {
        let address = if self.is_dynamic_alloca(block, inst) {
            let count = if self.function.operands(inst).is_empty() { 1.into() } else { self.scalar(inst, 0) };
            self.grow_stack(count, size, align)
        } else {
            self.abi.stack_object(&mut self.b, size, align)?
        };
        self.push(address);
        Ok(())
    }

    /// In a loop, even an object of a fixed size is a new one each time round.
    fn is_dynamic_alloca(&self, block: ir::Block, inst: Value) -> bool {
        matches!(self.function.op(inst), ir::Op::Alloca { .. })
            && (!self.function.operands(inst).is_empty() || self.source.innermost_loop(block).is_some())
    }

    /// The lanes share one stack pointer, so each gets as much room as the one that asks for most.
    fn grow_stack(&mut self, count: Operand, size: u32, align: Align) -> Operand {
        self.b.function.has_dynamic_stack = true;
        let (top, align) = (self.stack_top(), u32::try_from(align.bytes()).unwrap_or(1 << 31));
        let address = if align > T::STACK_ALIGN { self.round_up(top, align) } else { top };

        let mut count = [if count == Operand::Undef { 0.into() } else { count }];
        let waterfall = self.b.open_waterfall(&mut count);
        let bytes = self.b.op(Op::Mul, Ty::I32, [count[0], size.into()]);
        let bytes =
            if size.is_multiple_of(T::STACK_ALIGN) { bytes } else { self.round_up(bytes, T::STACK_ALIGN) };
        let mut end = self.b.op(Op::Add, Ty::I32, [address, bytes]);
        if waterfall.is_some() {
            let so_far = self.stack_top();
            end = self.b.op(Op::UMax, Ty::I32, [end, so_far]);
        }
        self.set_stack_top(end);
        if let Some(waterfall) = waterfall {
            self.b.close_waterfall(waterfall, &mut []);
        }
        address
    }

    pub(super) fn stack_save(&mut self, inst: Value) -> Result<()> {
        if self.function.ty(inst) != Type::PRIVATE_PTR {
            return Err(self.unsupported(inst));
        }
        let top = self.stack_top();
        self.push(top);
        Ok(())
    }

    /// Where nothing moves the stack pointer, there is nothing to undo.
    pub(super) fn stack_restore(&mut self, inst: Value) -> Result<()> {
        if self.function.ty(self.function.operand(inst, 0)) != Type::PRIVATE_PTR {
            return Err(self.unsupported(inst));
        }
        let grows = self.stack_grows.unwrap_or_else(|| {
            let grows_in =
                |block| self.function.insts(block).iter().any(|&it| self.is_dynamic_alloca(block, it));
            self.function.blocks().any(grows_in)
        });
        self.stack_grows = Some(grows);
        if grows {
            self.set_stack_top(self.scalar(inst, 0));
        }
        Ok(())
    }

    fn stack_top(&mut self) -> Operand {
        let top = self.b.new_tuple(1, false);
        self.b.push(Opcode::Intrinsic(Intrinsic::StackSave), Modifiers::default(), &[top], &[]);
        self.b.assume(top, Known::below(30))
    }

    fn set_stack_top(&mut self, address: Operand) {
        let address = self.b.op(Op::ReadFirst, Ty::I32, [address]);
        self.b.push(Opcode::Intrinsic(Intrinsic::StackRestore), Modifiers::default(), &[], &[address]);
    }

    fn round_up(&mut self, value: Operand, align: u32) -> Operand {
        let beyond = self.b.op(Op::Add, Ty::I32, [value, (align - 1).into()]);
        self.b.op(Op::And, Ty::I32, [beyond, align.wrapping_neg().into()])
    }
}
