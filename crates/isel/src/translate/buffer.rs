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
//!
//! A scalar load has only the descriptor, its whole offset and the policy.

use wavelift_ir::{
    Access, AddressSpace, Align, BufferOp, Error, Family, Flags, Intrinsic, Ordering, Result, RmwOp,
    SyncScope, Type, Value,
};
use wavelift_mir::{Memory, Op, Operand, Ty};

use super::Translation;
use super::memory::Place;
use crate::{Builder, FormatAccess, Target};

const ZERO: Operand = Operand::imm(0);
/// The bit of the policy that makes an access volatile.
const VOLATILE: u32 = 1 << 31;

/// All that places an access in a buffer except its byte offset.
#[derive(Clone, Copy)]
pub(super) struct Buffer {
    descriptor: Operand,
    index: Option<Operand>,
    scalar_offset: Operand,
    policy: Operand,
    /// Whether it is read as a constant, so that a scalar load may do.
    pub is_constant: bool,
    /// Whether its accesses, each piece for itself, must be neither merged nor reordered.
    pub is_atomic: bool,
}

impl Buffer {
    /// A buffer that has only offsets.
    pub const fn raw(descriptor: Operand) -> Self {
        Self {
            descriptor,
            index: None,
            scalar_offset: ZERO,
            policy: ZERO,
            is_constant: false,
            is_atomic: false,
        }
    }

    /// The operands of a scalar load at `offset`.
    pub const fn scalar_operands(self, offset: Operand) -> [Operand; 3] {
        [self.descriptor, offset, self.policy]
    }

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

/// The facts about an access through a descriptor. An atomic is marked as one that orders nothing.
pub(super) fn described_memory(policy: u32, is_atomic: bool) -> Memory {
    let (align, ordering) = (Align::from_log2(2), is_atomic.then_some(Ordering::Unordered));
    let flags = if policy & VOLATILE != 0 { Flags::VOLATILE } else { Flags::empty() };
    Memory::new(AddressSpace::BUFFER_RESOURCE, Access { align, ordering, sync: SyncScope::SYSTEM }, flags)
}

/// An operand that the verifier has found to be constant.
fn constant(operand: Operand) -> u32 {
    operand.as_imm().unwrap_or(0) as u32
}

pub(super) fn defined(operand: Operand) -> Operand {
    if operand == Operand::Undef { ZERO } else { operand }
}

impl<T: Target> Translation<'_, T> {
    pub(super) fn make_descriptor(&mut self, inst: Value) -> Result<()> {
        let base_type = self.function.ty(self.function.operand(inst, 0));
        match (self.function.ty(inst).address_space(), base_type.bits()) {
            (Some(AddressSpace::BUFFER_RESOURCE), 64) => {}
            (Some(AddressSpace::BUFFER_FAT), 64) => self.push(ZERO),
            _ => return Err(self.unsupported(inst)),
        }
        let [base, stride, records, format] = [0, 1, 2, 3].map(|index| self.scalar(inst, index));
        let [low, high] = self.b.halves(base);
        let high = self.b.op(Op::Pack, Ty::I32, [high, stride]);
        self.tables.parts.extend([low, high, self.b.dword(records, 0), format]);
        Ok(())
    }

    pub(super) fn buffer_access(&mut self, inst: Value, intrinsic: Intrinsic, op: BufferOp) -> Result<()> {
        let has_index = matches!(intrinsic.info().family, Family::StructBuffer(_));
        let has_format = matches!(op, BufferOp::LoadTyped | BufferOp::StoreTyped);
        let last = self.function.operands(inst).len() - 1;
        let offsets = last - 2 - usize::from(has_format);
        let [pointer, scalar_offset, format, policy] =
            [offsets, offsets + 1, last - 1, last].map(|at| defined(self.scalar(inst, at)));
        let index = has_index.then(|| defined(self.scalar(inst, offsets - 1)));
        // A volatile load keeps its place anyway, and an atomic one would lose its cache bits.
        let is_atomic =
            matches!(intrinsic, Intrinsic::RawBufferLoadAtomic | Intrinsic::StructBufferLoadAtomic)
                && constant(policy) & VOLATILE == 0;
        let buffer = Buffer { index, scalar_offset, policy, is_atomic, ..Buffer::raw(Operand::Off) };
        let format = format.as_imm().filter(|_| has_format);
        self.in_buffer(inst, offsets - 1 - usize::from(has_index), buffer, |this, buffer, memory| {
            let place = Place { pointer, buffer: Some(buffer), memory };
            match op {
                BufferOp::Load => this.load_from_buffer(inst, place),
                BufferOp::Store => this.store(inst, place),
                BufferOp::Atomic(op) => this.atomic(inst, Op::atomic(op), op, place, &[0]).map(drop),
                BufferOp::CmpSwap => {
                    this.atomic(inst, Op::CompareSwap, RmwOp::Xchg, place, &[0, 1]).map(drop)
                }
                _ => this.formatted_access(inst, buffer, pointer, format, memory),
            }
        })
    }

    /// A load from a buffer that does not change, which is scalar if its operands are uniform.
    pub(super) fn scalar_buffer_load(&mut self, inst: Value) -> Result<()> {
        let [pointer, policy] = [1, 2].map(|at| defined(self.scalar(inst, at)));
        let buffer = Buffer { policy, is_constant: true, ..Buffer::raw(Operand::Off) };
        self.in_buffer(inst, 0, buffer, |this, buffer, memory| {
            let memory = Memory { flags: Flags::INVARIANT, ..memory };
            this.load_from_buffer(inst, Place { pointer, buffer: Some(buffer), memory })
        })
    }

    /// Runs `body` on `buffer` with operand `index` for its descriptor, once that and its scalar offset are uniform.
    fn in_buffer(
        &mut self,
        inst: Value,
        index: usize,
        buffer: Buffer,
        body: impl FnOnce(&mut Self, Buffer, Memory) -> Result<()>,
    ) -> Result<()> {
        let (descriptor, start) = (self.span(inst, index), self.tables.parts.len());
        let [a, b, c, d] = [0, 1, 2, 3].map(|at| defined(self.part(descriptor, at)));
        let mut scalars = [a, b, c, d, buffer.scalar_offset];
        let waterfall = self.open_waterfall(inst, &mut scalars);
        let buffer = Buffer { descriptor: self.b.tuple(&scalars[..4]), scalar_offset: scalars[4], ..buffer };
        body(self, buffer, described_memory(constant(buffer.policy), false))?;
        if let Some(waterfall) = waterfall {
            self.close_waterfall(waterfall, start);
        }
        Ok(())
    }

    fn load_from_buffer(&mut self, inst: Value, place: Place) -> Result<()> {
        if self.function.ty(inst).element_bits() == 1 {
            Err(self.unsupported(inst))
        } else {
            self.load(inst, place)
        }
    }

    fn formatted_access(
        &mut self,
        inst: Value,
        buffer: Buffer,
        offset: Operand,
        format: Option<u64>,
        memory: Memory,
    ) -> Result<()> {
        let data = (self.function.ty(inst) == Type::VOID).then(|| self.function.operand(inst, 0));
        let whole = self.function.ty(data.unwrap_or(inst));
        let (ty, status) = self.types.channels_and_status(whole).unwrap_or((whole, false));
        if ty.lanes() > 4 || !matches!(ty.element_bits(), 16 | 32) {
            return Err(self.unsupported(inst));
        }
        let [descriptor, address, scalar_offset, offset, form, policy] = buffer.operands(&mut self.b, offset);
        let [offset, form, policy] = [offset, form, policy].map(constant);
        let (stores, channels, half_data) = (data.is_some(), ty.lanes() as u8, ty.element_bits() == 16);
        let access = FormatAccess { stores, channels, half_data, status, format, offset, form, policy };
        let machine = self.b.target.formatted(&access).map_err(|why| {
            let (name, processor) = (self.function.op(inst).name(), self.b.target.name());
            Error::unsupported(format!("`{name}` on `{ty}` is not supported for {processor}: {why}"))
        })?;
        let data = match data {
            Some(value) => self.channel_tuple(value, ty.lanes(), machine),
            None if status => ZERO,
            None => Operand::Off,
        };
        if let Some(tuple) =
            self.converting(inst, machine, memory, &[address, data, descriptor, scalar_offset])
        {
            self.push_channels(ty, tuple, ty.lanes(), machine, status);
        }
        Ok(())
    }
}
