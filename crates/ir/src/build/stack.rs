//! Stack objects whose size is not known until the function runs.

use super::{FunctionBuilder, Type, Value};
use crate::{self as ir, Error, Intrinsic, Op};

/// The stack.
impl FunctionBuilder<'_> {
    /// The private address of new, undefined elements, as many as the `i32` value `len` says. They last
    /// until the function returns, or until a [`stack_restore`](Self::stack_restore) to an earlier state.
    ///
    /// Every lane of a wave gets as much room as the one that asks for most, and the kernel's stack size is
    /// then only a lower bound. Use [`stack_slot`](Self::stack_slot) where the length is fixed.
    pub fn stack_array(&mut self, element: Type, len: Value) -> Value {
        self.make("stack_array", |f| {
            let (element, len, types) = (f.ty(element)?, f.value(len)?, &f.module.ir.types);
            let size = u32::try_from(types.size(element))
                .map_err(|_| Error::unsupported("an element on the stack must be smaller than 4 GiB"))?;
            f.emit(Op::Alloca { size, align: types.align(element) }, ir::Type::PRIVATE_PTR, &[len])
        })
    }

    /// The present state of the stack, as a private pointer.
    pub fn stack_save(&mut self) -> Value {
        self.make("stack_save", |f| f.intrinsic(Intrinsic::StackSave, ir::Type::PRIVATE_PTR, &[]))
    }

    /// Frees every [`stack_array`](Self::stack_array) that the wave has made since the
    /// [`stack_save`](Self::stack_save) that gave `state`.
    pub fn stack_restore(&mut self, state: Value) {
        self.record("stack_restore", |f| {
            f.intrinsic(Intrinsic::StackRestore, ir::Type::VOID, &[f.value(state)?])
        });
    }
}
