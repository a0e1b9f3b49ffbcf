//! Accesses through buffer descriptors.
//!
//! They become the ordinary memory operations in [`AddressSpace::BUFFER_RESOURCE`], with six operands in
//! place of the address:
//!
//! | Operand | Holds |
//! |---|---|
//! | Descriptor | Four uniform dwords |
//! | Lane address | The index, the offset, both in that order, or nothing |
//! | Scalar offset | A uniform dword, or nothing |
//! | Offset | A constant that fits the instruction |
//! | Form | Bit 0 if the lane address has an offset, and bit 1 if it has an index |
//! | Policy | The intrinsic's last argument |

use wavelift_ir::{
    Access, AddressSpace, Align, BufferOp, Family, Flags, Intrinsic, Result, RmwOp, Type, Value,
};
use wavelift_mir::{Memory, Op, Operand, Ty};

use super::Translation;
use super::memory::Place;
use crate::{Builder, Target};

const ZERO: Operand = Operand::imm(0);
/// The bit of the policy that makes an access volatile.
const VOLATILE: u64 = 1 << 31;

/// All that places an access in a buffer except its byte offset.
#[derive(Clone, Copy)]
pub(super) struct Buffer {
    descriptor: Operand,
    index: Option<Operand>,
    scalar_offset: Operand,
    policy: Operand,
}

impl Buffer {
    /// The operands that stand for the address of an access at `offset`.
    pub fn operands<T: Target>(self, b: &mut Builder<T>, offset: Operand) -> [Operand; 6] {
        let (variable, constant) = split_offset(b, offset);
        let address = match (self.index, variable) {
            (None, ZERO) => Operand::Off,
            (None, only) | (Some(only), ZERO) => only,
            (Some(index), _) => b.pair(index, variable),
        };
        let form = u32::from(variable != ZERO) | u32::from(self.index.is_some()) << 1;
        let scalar_offset = if self.scalar_offset == ZERO { Operand::Off } else { self.scalar_offset };
        [self.descriptor, address, scalar_offset, constant.into(), form.into(), self.policy]
    }
}

/// An offset as a variable and as much of a constant as fits the instruction. A sum that may wrap round stays
/// whole, since the bounds check need not wrap with it.
fn split_offset<T: Target>(b: &mut Builder<T>, offset: Operand) -> (Operand, u32) {
    let field = b.target.largest_buffer_offset();
    match (offset, b.definition(offset)) {
        (Operand::Imm(constant), _) => {
            ((constant.bits() as u32 & !field).into(), constant.bits() as u32 & field)
        }
        (_, Some((Op::Add, Ty::I32, flags, &[base, Operand::Imm(constant)])))
            if flags.contains(Flags::NUW)
                || b.known(base, Ty::I32).bits() < 32 && constant.bits() < 1 << 31 =>
        {
            let constant = constant.bits() as u32;
            (b.op(Op::Add, Ty::I32, [base, (constant & !field).into()]), constant & field)
        }
        _ => (offset, 0),
    }
}

fn defined(operand: Operand) -> Operand {
    if operand == Operand::Undef { ZERO } else { operand }
}

impl<T: Target> Translation<'_, T> {
    pub(super) fn make_descriptor(&mut self, inst: Value) -> Result<()> {
        let base_type = self.function.ty(self.function.operand(inst, 0));
        if self.function.ty(inst) != Type::BUFFER_RESOURCE || base_type.bits() != 64 {
            return Err(self.unsupported(inst));
        }
        let [base, stride, records, format] = [0, 1, 2, 3].map(|index| self.scalar(inst, index));
        let [low, high] = self.b.halves(base);
        let high = self.b.op(Op::Pack, Ty::I32, [high, stride]);
        self.tables.parts.extend([low, high, self.b.dword(records, 0), format]);
        Ok(())
    }

    pub(super) fn buffer_access(&mut self, inst: Value, intrinsic: Intrinsic, op: BufferOp) -> Result<()> {
        let (ty, start) = (self.function.ty(inst), self.tables.parts.len());
        if ty.is_aggregate() || ty.element_bits() == 1 {
            return Err(self.unsupported(inst));
        }
        let has_index = matches!(intrinsic.info().family, Family::StructBuffer(_));
        let last = self.function.operands(inst).len() - 1;
        let from_end = |back: usize| defined(self.scalar(inst, last - back));
        let (policy, pointer, index) = (from_end(0), from_end(2), has_index.then(|| from_end(3)));
        let descriptor = self.span(inst, last - 3 - usize::from(has_index));
        let [a, b, c, d] = [0, 1, 2, 3].map(|at| defined(self.part(descriptor, at)));

        let mut scalars = [a, b, c, d, from_end(1)];
        let waterfall = self.open_waterfall(inst, &mut scalars);
        let buffer =
            Buffer { descriptor: self.b.tuple(&scalars[..4]), index, scalar_offset: scalars[4], policy };
        let is_volatile = policy.as_imm().is_some_and(|bits| bits & VOLATILE != 0);
        let memory = Memory {
            space: AddressSpace::BUFFER_RESOURCE,
            access: Access::plain(Align::from_log2(2)),
            failure: None,
            flags: if is_volatile { Flags::VOLATILE } else { Flags::empty() },
        };
        let place = Place { pointer, buffer: Some(buffer), memory };
        match op {
            BufferOp::Load => self.load(inst, place),
            BufferOp::Store => self.store(inst, place),
            BufferOp::Atomic(op) => self.atomic(inst, Op::atomic(op), op, place, &[0]).map(drop),
            BufferOp::CmpSwap => self.atomic(inst, Op::CompareSwap, RmwOp::Xchg, place, &[0, 1]).map(drop),
        }?;
        if let Some(waterfall) = waterfall {
            self.close_waterfall(waterfall, start);
        }
        Ok(())
    }
}
