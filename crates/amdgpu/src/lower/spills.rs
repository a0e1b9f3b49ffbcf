//! Moves vector registers to and from the frame, and scalars to and from lanes.

use wavelift_ir::AddressSpace;
use wavelift_isa::{Features, Inst, MemoryKind, Modifiers, Opcode as Isa, Operand, Reg};
use wavelift_mir::Phys;

use super::{Writer, physical};
use crate::late::{MemoryAccess, push_access};
use crate::machine::hardware;
use crate::rules::SCRATCH_DESCRIPTOR;

/// The load and the store for one to four dwords.
const SCRATCH: [(Isa, Isa); 4] = [
    (Isa::SCRATCH_LOAD_B32, Isa::SCRATCH_STORE_B32),
    (Isa::SCRATCH_LOAD_B64, Isa::SCRATCH_STORE_B64),
    (Isa::SCRATCH_LOAD_B96, Isa::SCRATCH_STORE_B96),
    (Isa::SCRATCH_LOAD_B128, Isa::SCRATCH_STORE_B128),
];

/// Which way a register is moved.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Store,
    Load,
}

/// A private address, as a stack register if it needs one and the bytes to add for each lane.
#[derive(Clone, Copy)]
pub(super) struct FrameAddress {
    pub base: Option<Phys>,
    pub offset: u32,
}

impl FrameAddress {
    pub fn plus(self, dwords: u32) -> Self {
        FrameAddress { offset: self.offset + 4 * dwords, ..self }
    }
}

impl Writer<'_> {
    pub(super) fn move_lane(&mut self, scalar: Operand, holder: Operand, lane: Operand, way: Direction) {
        match way {
            Direction::Store => self.push(Isa::V_WRITELANE_B32, &[holder, scalar, lane, holder]),
            Direction::Load => self.push(Isa::V_READLANE_B32, &[scalar, holder, lane]),
        }
    }

    pub(super) fn spill_or_reload(&mut self, reg: Reg, address: FrameAddress, way: Direction) {
        if reg.is_agpr() && self.target.has(Features::NOT_CDNA2_PLUS) {
            return self.spill_or_reload_through_vgpr(reg, address, way);
        }
        let by_buffer = self.target.has(Features::BUFFER_SCRATCH);
        let mut done = 0;
        while done < reg.dwords() {
            let is_aligned = reg.part(done, 1).number().is_multiple_of(self.target.vgpr_alignment(2));
            let dwords = if by_buffer || !is_aligned { 1 } else { (reg.dwords() - done).min(4) };
            let (data, off) = (Operand::from(reg.part(done, dwords)), Operand::Off);
            let (base, offset) = self.frame_address(address.plus(done.into()), by_buffer);
            let (descriptor, (load, store)) =
                (physical(self.frame.resolve(SCRATCH_DESCRIPTOR.into())), SCRATCH[usize::from(dwords) - 1]);
            let inst = match (by_buffer, way == Direction::Store) {
                (true, true) => Inst::new(Isa::BUFFER_STORE_B32, &[off, data, descriptor, base]),
                (true, false) => Inst::new(Isa::BUFFER_LOAD_B32, &[data, off, descriptor, base]),
                (false, true) => Inst::new(store, &[off, data, base]),
                (false, false) => Inst::new(load, &[data, off, base]),
            };
            let inst = inst.with_modifiers(Modifiers { offset, ..Modifiers::NONE });
            push_access(self.target, self.code, inst, &MemoryAccess::plain(AddressSpace::PRIVATE));
            done += dwords;
        }
    }

    /// On gfx908 memory instructions cannot name AGPRs.
    fn spill_or_reload_through_vgpr(&mut self, reg: Reg, address: FrameAddress, way: Direction) {
        let spare = self.spare_vgpr(0);
        for at in 0..reg.dwords() {
            if way == Direction::Store {
                self.copy(spare, reg.part(at, 1).into());
            }
            self.spill_or_reload(spare, address.plus(at.into()), way);
            if way == Direction::Load {
                self.copy(reg.part(at, 1), spare.into());
            }
        }
    }

    /// The scalar operand and the offset field that reach a private address.
    fn frame_address(
        &mut self,
        FrameAddress { base, offset }: FrameAddress,
        by_buffer: bool,
    ) -> (Operand, i32) {
        let base = base.map_or(Operand::Off, |base| hardware(base).into());
        let range =
            self.target.offset_range(if by_buffer { MemoryKind::Buffer } else { MemoryKind::Scratch });
        if range.contains(&(offset as i32)) {
            return (base, offset as i32);
        }
        let (far, distance) =
            (hardware(self.frame.spares.scalar).into(), Operand::Imm(self.in_stack_units(offset).into()));
        if base == Operand::Off {
            self.push(Isa::S_MOV_B32, &[far, distance]);
        } else if self.flag_is_live() {
            // The address is even, so its lowest bit can carry SCC through the sum.
            self.push(Isa::S_ADDC_U32, &[far, base, distance]);
            self.push(Isa::S_BITCMP1_B32, &[far, Operand::Imm(0)]);
            self.push(Isa::S_BITSET0_B32, &[far, Operand::Imm(0), far]);
        } else {
            self.push(Isa::S_ADD_U32, &[far, base, distance]);
        }
        (far, 0)
    }
}
