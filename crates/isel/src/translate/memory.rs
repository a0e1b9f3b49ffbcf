//! Loads, stores, atomics and fences.

use smallvec::SmallVec;
use wavelift_ir::{
    Access, AddressSpace, Align, Error, Flags, Ordering, Result, RmwOp, SyncScope, Type, Value,
};
use wavelift_mir::{Memory, Modifiers, Op, Opcode, Operand, Ty};

use super::buffer::Buffer;
use super::parts::{Span, float_type, part_type};
use super::{Translation, address};
use crate::{Known, Target};

const WIDEST_SCALAR_LOAD: u32 = 64;

/// Where an instruction's access starts.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// An address, or an offset into `buffer`.
    pub pointer: Operand,
    pub buffer: Option<Buffer>,
    pub memory: Memory,
}

/// The type in which an atomic works on a value.
pub fn atomic_type(op: RmwOp, ty: Type) -> Option<Ty> {
    let is_bitwise = matches!(op, RmwOp::Xchg | RmwOp::And | RmwOp::Or | RmwOp::Xor);
    match (op.is_float(), float_type(ty), ty.lanes()) {
        (false, _, 2..) if !is_bitwise => None,
        (false, ..) => [Ty::I32, Ty::I64].into_iter().find(|whole| whole.bits() == ty.bits()),
        (true, Ty::F16, 2) => Some(Ty::V2F16),
        (true, Ty::BF16, 2) => Some(Ty::V2BF16),
        (true, ty @ (Ty::F32 | Ty::F64), 1) => Some(ty),
        _ => None,
    }
}

impl<T: Target> Translation<'_, T> {
    pub(super) fn place(&self, inst: Value, index: usize, access: Access) -> Result<Place> {
        let ty = self.function.ty(self.function.operand(inst, index));
        let space = ty.address_space().unwrap_or(AddressSpace::FLAT);
        if ty.bits() > 64 || !self.spaces.contains(space) {
            let (space, processor) = (space.0, self.b.target.name());
            return Err(Error::unsupported(format!(
                "an access to address space {space} is not supported for {processor}"
            )));
        }
        let objects = self.source.objects(self.function.operand(inst, index));
        let memory = Memory { objects, ..Memory::new(space, access, self.function.flags(inst)) };
        let pointer = self.scalar(inst, index);
        Ok(Place {
            pointer: if pointer == Operand::Undef { Operand::imm(0) } else { pointer },
            buffer: None,
            memory,
        })
    }

    /// Makes one access, `offset` bytes into `place`, with at most two operands of `data`.
    fn access(&mut self, (op, ty): (Op, Ty), place: Place, offset: u64, defs: &[Operand], data: &[Operand]) {
        let pointer_type =
            if place.buffer.is_some() { Ty::I32 } else { part_type(Type::pointer(place.memory.space)) };
        let address = match place.pointer {
            Operand::Reg(_) if offset == 0 => place.pointer,
            _ => self.b.op_with(
                Op::Add,
                pointer_type,
                Flags::NUW | Flags::INBOUNDS,
                &[place.pointer, Operand::imm(offset)],
            ),
        };
        let address = if self.tables.repeats_offsets { self.b.repeat_offset(address) } else { address };
        let mut access = Access { align: place.memory.access.align.at_offset(offset), ..place.memory.access };
        if place.buffer.is_some_and(|buffer| buffer.is_atomic) {
            access.ordering = Some(Ordering::Unordered);
        }
        let access = self.b.function.add_memory(Memory { access, ..place.memory });
        let (opcode, modifiers) = (Opcode::Generic(op, ty), Modifiers { access, ..Modifiers::default() });
        let Some(buffer) = place.buffer else {
            let mut uses = [address::regroup(&mut self.b, address, place.memory.space); 3];
            uses[1..].iter_mut().zip(data).for_each(|(to, &from)| *to = from);
            self.b.push(opcode, modifiers, defs, &uses[..1 + data.len()]);
            return;
        };
        let mut uses = SmallVec::<[Operand; 8]>::new();
        match op {
            Op::ScalarLoad => uses.extend(buffer.scalar_operands(address)),
            _ => uses.extend(buffer.operands(&mut self.b, address)),
        }
        uses.extend_from_slice(data);
        self.b.push(opcode, modifiers, defs, &uses);
    }

    /// The type of the next access to the `remaining` bytes of a value.
    fn next_piece(&self, place: Place, offset: u64, remaining: u32, scalar: bool) -> Result<Ty> {
        let Memory { space, access, .. } = place.memory;
        let bytes = if scalar {
            WIDEST_SCALAR_LOAD.min(1 << remaining.ilog2())
        } else if !access.is_atomic() {
            self.b.target.access_bytes(space, access.align.at_offset(offset).bytes(), remaining)
        } else if remaining.is_power_of_two() && u64::from(remaining) <= access.align.bytes().min(8) {
            remaining
        } else {
            return Err(Error::unsupported(
                "an atomic access must be aligned to its size, of at most 8 bytes",
            ));
        };
        Ty::of_bytes(bytes).ok_or_else(|| Error::internal(format!("no access moves {bytes} bytes")))
    }

    /// The type of the one plain access that moves all of a `ty`, if each of its parts is a dword.
    fn one_piece(&self, ty: Type, place: Place) -> Option<Ty> {
        let Memory { space, access, .. } = place.memory;
        let bytes = (ty.element_bits() == 32 && !access.is_atomic()).then(|| 4 * ty.lanes())?;
        Ty::of_bytes(bytes)
            .filter(|_| self.b.target.access_bytes(space, access.align.bytes(), bytes) == bytes)
    }

    fn load_piece(&mut self, (op, ty): (Op, Ty), place: Place, offset: u64, divergent: bool) -> Operand {
        let loaded = self.b.new_tuple(ty.dwords(), divergent);
        self.access((op, ty), place, offset, &[loaded], &[]);
        if ty.bits() < 32 { self.b.assume(loaded, Known::below(ty.bits())) } else { loaded }
    }

    /// Fewer than 32 bits of constant memory, out of a scalar load of the dword that is known to hold them.
    fn load_within_dword(&mut self, place: Place, offset: u64, bits: u32) -> Option<Operand> {
        if bits >= 32 || place.memory.space != AddressSpace::CONSTANT {
            return None;
        }
        let (base, constant) = address::split(&self.b, place.pointer);
        let byte = (constant as u64).wrapping_add(offset) % 4;
        if self.b.known(base, Ty::I64).trailing_zeros() < 2 || 8 * byte as u32 + bits > 32 {
            return None;
        }
        let dword = self.load_piece((Op::ScalarLoad, Ty::I32), place, offset.wrapping_sub(byte), false);
        let shifted = self.b.op(Op::LShr, Ty::I32, [dword, Operand::imm(8 * byte)]);
        Some(self.b.normalize(shifted, bits, false))
    }

    pub(super) fn load(&mut self, inst: Value, place: Place) -> Result<()> {
        let (access, divergent) = (place.memory.access, self.source.is_divergent(inst));
        let is_constant =
            place.buffer.map_or_else(|| self.source.is_unclobbered(inst), |buffer| buffer.is_constant);
        let may_be_scalar = !divergent && is_constant;
        let ty = self.function.ty(inst);
        if let Some(whole) = self.one_piece(ty, place).filter(|_| !may_be_scalar) {
            let loaded = self.load_piece((Op::Load, whole), place, 0, divergent);
            self.tables.parts.extend((0..whole.dwords()).map(|at| loaded.slice(at, 1)));
            return Ok(());
        }
        self.for_each_leaf(ty, 0, &mut |this, ty, start| {
            let (size, mut done) = (this.types.store_size(ty) as u32, 0);
            let mut dwords = this.take_dwords();
            while done < size {
                let offset = start + u64::from(done);
                let scalar = may_be_scalar && size - done >= 4 && access.align.at_offset(offset).bytes() >= 4;
                let piece = this.next_piece(place, offset, size - done, scalar)?;
                let within =
                    may_be_scalar.then(|| this.load_within_dword(place, offset, piece.bits())).flatten();
                let op = if scalar { Op::ScalarLoad } else { Op::Load };
                let loaded = within.unwrap_or_else(|| this.load_piece((op, piece), place, offset, divergent));
                for at in 0..piece.dwords() {
                    this.b.append_bits(&mut dwords, 8 * done, loaded.slice(at, 1), piece.bits().min(32));
                }
                done += piece.bits() / 8;
            }
            this.push_from_dwords(ty, &dwords, 0);
            this.tables.dwords = dwords;
            Ok(())
        })
    }

    pub(super) fn store(&mut self, inst: Value, place: Place) -> Result<()> {
        let ty = self.function.ty(self.function.operand(inst, 0));
        if let [data @ Operand::Reg(_)] = self.tables.parts[self.span(inst, 0).range()]
            && let Some(whole) = self.one_piece(ty, place)
        {
            self.access((Op::Store, whole), place, 0, &[], &[data]);
            return Ok(());
        }
        let mut span = Span { len: 0, ..self.span(inst, 0) };
        self.for_each_leaf(ty, 0, &mut |this, ty, start| {
            span = Span { start: span.start + span.len, len: this.part_count(ty)? };
            let (size, mut done) = (this.types.store_size(ty) as u32, 0);
            let mut dwords = this.take_dwords();
            this.write_dwords(ty, span, &mut dwords);
            for dword in dwords.iter_mut().filter(|dword| **dword == Operand::Undef) {
                *dword = Operand::imm(0);
            }
            if let Some(last) = dwords.last_mut().filter(|_| ty.bits() % 8 != 0) {
                *last = this.b.normalize(*last, ty.bits() % 32, false);
            }
            while done < size {
                let offset = start + u64::from(done);
                let piece = this.next_piece(place, offset, size - done, false)?;
                let data = match piece {
                    Ty::I8 | Ty::I16 => this.b.extract_bits(&dwords, 8 * done, piece.bits()),
                    _ if done % 4 == 0 => {
                        this.b.data_tuple(&dwords[done as usize / 4..][..piece.dwords().into()])
                    }
                    // A member of a packed struct can reach a dword boundary of memory between its own.
                    _ => {
                        let starts = (8 * done..).step_by(32).take(piece.dwords().into());
                        let shifted: SmallVec<[_; 4]> =
                            starts.map(|at| this.b.extract_bits(&dwords, at, 32)).collect();
                        this.b.tuple(&shifted)
                    }
                };
                this.access((Op::Store, piece), place, offset, &[], &[data]);
                done += piece.bits() / 8;
            }
            this.tables.dwords = dwords;
            Ok(())
        })
    }

    /// An operand of `inst` in one register tuple.
    pub(super) fn operand_tuple(&mut self, inst: Value, index: usize) -> Operand {
        let mut dwords = self.take_dwords();
        self.write_dwords(
            self.function.ty(self.function.operand(inst, index)),
            self.span(inst, index),
            &mut dwords,
        );
        let tuple = self.b.tuple(&dwords);
        self.tables.dwords = dwords;
        if tuple == Operand::Undef { Operand::imm(0) } else { tuple }
    }

    /// Appends the scalar or vector that a register tuple holds.
    pub(super) fn push_from_tuple(&mut self, ty: Type, tuple: Operand) {
        let mut dwords = self.take_dwords();
        dwords.extend((0..ty.bits().div_ceil(32) as u8).map(|at| tuple.slice(at, 1)));
        self.push_from_dwords(ty, &dwords, 0);
        self.tables.dwords = dwords;
    }

    /// Makes an atomic whose data are the operands at `data`, and gives the old value.
    pub(super) fn atomic(
        &mut self,
        inst: Value,
        op: Op,
        rmw: RmwOp,
        place: Place,
        data: &[usize],
    ) -> Result<Operand> {
        let value_type = self.function.ty(self.function.operand(inst, data[0]));
        let ty = atomic_type(rmw, value_type)
            .filter(|&ty| self.b.rules.spaces(op, ty).contains(place.memory.space));
        let ty = ty.ok_or_else(|| self.unsupported(inst))?;
        self.next_piece(place, 0, ty.bits() / 8, false)?;
        let data: SmallVec<[_; 2]> = data.iter().map(|&index| self.operand_tuple(inst, index)).collect();
        let old = self.b.new_tuple(ty.dwords(), true);
        self.access((op, ty), place, 0, &[old], &data);
        self.push_from_tuple(value_type, old);
        Ok(old)
    }

    pub(super) fn read_modify_write(&mut self, inst: Value, op: RmwOp, place: Place) -> Result<()> {
        self.atomic(inst, Op::atomic(op), op, place, &[1]).map(drop)
    }

    pub(super) fn compare_exchange(
        &mut self,
        inst: Value,
        mut place: Place,
        failure: Ordering,
    ) -> Result<()> {
        place.memory.failure = Some(failure);
        let old = self.atomic(inst, Op::CompareSwap, RmwOp::Xchg, place, &[2, 1])?;
        let ty = part_type(self.function.ty(self.function.operand(inst, 1)));
        let swapped = self.b.op(Op::IEq, ty, [old, self.scalar(inst, 1)]);
        self.push(swapped);
        Ok(())
    }

    pub(super) fn fence(&mut self, ordering: Ordering, sync: SyncScope) {
        let access = Access::atomic(Align::ONE, ordering, sync);
        let memory = Memory::new(AddressSpace::FLAT, access, Flags::empty());
        let modifiers = Modifiers { access: self.b.function.add_memory(memory), ..Modifiers::default() };
        self.b.push(Opcode::Generic(Op::Fence, Ty::Bool), modifiers, &[], &[]);
    }
}
