//! Pointers that are not what an instruction takes for an address.
//!
//! | Address space | Parts | Reaches |
//! |---|---|---|
//! | 32-bit constant | The low half of the address. The high half is an attribute of the function | Constant memory |
//! | Fat | An offset, then a descriptor | A raw buffer |

use smallvec::SmallVec;
use wavelift_ir::{Access, AddressSpace, Attributes, Error, Flags, Result, Type, Value};
use wavelift_mir::{Bank, Memory, Op, Operand, Ty};

use super::Translation;
use super::buffer::{Buffer, defined};
use super::memory::Place;
use crate::Target;

/// The parts of a fat pointer.
const FAT_PARTS: u32 = 5;

/// The place in registers of each part of a scalar or a vector of type `ty`, if it is one of fat pointers. LLVM
/// passes all the descriptors, and then all the offsets.
pub(super) fn passing_order(ty: Type) -> Option<impl Iterator<Item = usize>> {
    let (lanes, descriptor) = (ty.lanes() as usize, FAT_PARTS as usize - 1);
    let places =
        move |lane| [descriptor * lanes + lane].into_iter().chain(descriptor * lane..descriptor * (lane + 1));
    (ty.address_space() == Some(AddressSpace::BUFFER_FAT)).then(|| (0..lanes).flat_map(places))
}

impl<T: Target> Translation<'_, T> {
    /// Runs `body` on the place that operand `index` of `inst` points to.
    pub(super) fn at_pointer(
        &mut self,
        inst: Value,
        index: usize,
        access: Access,
        body: impl FnOnce(&mut Self, Place) -> Result<()>,
    ) -> Result<()> {
        let memory = |space| Memory::new(space, access, self.function.flags(inst));
        let place = match self.function.ty(self.function.operand(inst, index)).address_space() {
            Some(AddressSpace::BUFFER_FAT) => {
                return self.at_fat_pointer(inst, index, memory(AddressSpace::BUFFER_RESOURCE), body);
            }
            Some(AddressSpace::CONSTANT_32) => {
                let memory = memory(AddressSpace::CONSTANT);
                Place {
                    pointer: self.whole_address(defined(self.scalar(inst, index)))?,
                    buffer: None,
                    memory,
                }
            }
            _ => self.place(inst, index, access)?,
        };
        body(self, place)
    }

    fn at_fat_pointer(
        &mut self,
        inst: Value,
        index: usize,
        memory: Memory,
        body: impl FnOnce(&mut Self, Place) -> Result<()>,
    ) -> Result<()> {
        let (span, start) = (self.span(inst, index), self.tables.parts.len());
        let [pointer, mut descriptor @ ..] = [0, 1, 2, 3, 4].map(|at| defined(self.part(span, at)));
        let waterfall = self.open_waterfall(inst, &mut descriptor);
        let buffer = Buffer::raw(self.b.tuple(&descriptor));
        body(self, Place { pointer, buffer: Some(buffer), memory })?;
        let Some(waterfall) = waterfall else { return Ok(()) };
        // Only VGPRs keep each lane's own result from its round.
        let is_mask = |&at: &usize| self.b.function.bank(self.tables.parts[at]) == Some(Bank::Mask);
        let masks: SmallVec<[usize; 2]> = (start..self.tables.parts.len()).filter(is_mask).collect();
        for &at in &masks {
            self.tables.parts[at] = self.b.bool_to_int(self.tables.parts[at], false);
        }
        self.close_waterfall(waterfall, start);
        for &at in &masks {
            self.tables.parts[at] = self.b.int_to_bool(self.tables.parts[at]);
        }
        Ok(())
    }

    /// The 64-bit address of a 32-bit constant pointer, with any constant that it adds still at the top.
    fn whole_address(&mut self, pointer: Operand) -> Result<Operand> {
        let high = self.function.attributes.constant_high_bits().ok_or_else(|| {
            Error::invalid(format!("`{}` must be a 32-bit number", Attributes::CONSTANT_HIGH_BITS))
        })?;
        let (base, offset) = match self.b.definition(pointer) {
            Some((Op::Add, Ty::I32, flags, &[base, offset @ Operand::Imm(_)]))
                if flags.contains(Flags::NUW) =>
            {
                (base, offset)
            }
            _ => (pointer, Operand::imm(0)),
        };
        let base = self.b.pair(base, high.into());
        Ok(self.b.op_with(Op::Add, Ty::I64, Flags::NUW, &[base, offset]))
    }

    /// Appends the cast of a pointer or a vector of them, and says so, if one side is one of these pointers.
    pub(super) fn cast_special_pointers(&mut self, inst: Value, from: Type, to: Type) -> Result<bool> {
        use AddressSpace as Space;
        let source = self.span(inst, 0);
        for lane in 0..to.lanes() {
            match from.address_space().zip(to.address_space()) {
                Some((Space::BUFFER_RESOURCE, Space::BUFFER_FAT)) => {
                    self.push(Operand::imm(0));
                    (0..4).for_each(|at| self.push(self.part(source, 4 * lane + at)));
                }
                Some((Space::CONSTANT_32, Space::FLAT | Space::GLOBAL | Space::CONSTANT)) => {
                    let address = self.whole_address(defined(self.part(source, lane)))?;
                    self.push(address);
                }
                Some((Space::FLAT | Space::GLOBAL | Space::CONSTANT, Space::CONSTANT_32)) => {
                    self.push(self.b.dword(self.part(source, lane), 0));
                }
                _ => return Ok(false),
            }
        }
        Ok(true)
    }

    /// Masks the index of a pointer of more than 64 bits, or of each in a vector. It is the pointer's low bits.
    pub(super) fn mask_wide_pointer(&mut self, inst: Value) {
        let (ty, pointers, masks) = (self.function.ty(inst), self.span(inst, 0), self.span(inst, 1));
        let (parts, index_bits) = (ty.element_bits() / 32, ty.index_type().element_bits());
        for at in 0..pointers.len {
            let (mut part, first_bit) = (self.part(pointers, at), at % parts * 32);
            if first_bit < index_bits {
                let mask = self.b.dword(self.part(masks, at / parts), (at % parts) as u8);
                let beyond = u32::MAX.checked_shl(index_bits - first_bit).unwrap_or(0);
                let mask = self.b.op(Op::Or, Ty::I32, [mask, beyond.into()]);
                part = self.b.op(Op::And, Ty::I32, [part, mask]);
            }
            self.push(part);
        }
    }

    /// Adds to the offset of a fat pointer, or of each in a vector.
    pub(super) fn fat_pointer_add(&mut self, inst: Value) {
        let (pointers, offsets, flags) = (self.span(inst, 0), self.span(inst, 1), self.function.flags(inst));
        for lane in 0..self.function.ty(inst).lanes() {
            let terms = [self.part(pointers, FAT_PARTS * lane), self.part(offsets, lane)];
            let sum = self.b.op_with(Op::Add, Ty::I32, flags & Flags::NUW, &terms);
            self.push(sum);
            (1..FAT_PARTS).for_each(|at| self.push(self.part(pointers, FAT_PARTS * lane + at)));
        }
    }
}
