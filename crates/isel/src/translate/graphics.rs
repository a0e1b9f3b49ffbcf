//! Exports, interpolation and messages.

use wavelift_ir::{Intrinsic, Shape, Type};
use wavelift_mir::{Op, Operand, Ty};

use super::Translation;
use crate::Target;

impl<T: Target> Translation<'_, T> {
    /// Makes the arguments what the rules expect: the channels that an export leaves out are `Off`, and a last
    /// `i32` that lanes may disagree on is the first active lane's.
    pub(super) fn shape_graphics_arguments(&mut self, intrinsic: Intrinsic, args: &mut [Operand]) {
        if let (
            Intrinsic::Export | Intrinsic::ExportPacked | Intrinsic::ExportRow,
            [_, enabled, channels @ .., _, _],
        ) = (intrinsic, &mut *args)
        {
            let (enabled, bits) = (enabled.as_imm().unwrap_or(0), 4 / channels.len());
            for (at, channel) in channels.iter_mut().enumerate() {
                if enabled >> (bits * at) & ((1 << bits) - 1) == 0 {
                    *channel = Operand::Off;
                }
            }
        }
        if let (Some(Shape::Is(Type::I32)), [.., last]) = (intrinsic.info().params.last(), args)
            && self.b.is_divergent(*last)
        {
            *last = self.b.op(Op::ReadFirst, Ty::I32, [*last]);
        }
    }
}
