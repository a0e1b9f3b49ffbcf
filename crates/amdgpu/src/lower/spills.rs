//! Moves vector registers to and from the frame.

use wavelift_ir::AddressSpace;
use wavelift_isa::{Features, Inst, MemoryKind, Modifiers, Opcode as Isa, Operand, Reg};

use super::Writer;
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

impl Writer<'_> {
    pub(super) fn spill_or_reload(&mut self, reg: Reg, address: u32, is_spill: bool) {
        if reg.is_agpr() && self.target.has(Features::NOT_CDNA2_PLUS) {
            return self.spill_or_reload_through_vgpr(reg, address, is_spill);
        }
        let by_buffer = self.target.has(Features::BUFFER_SCRATCH);
        let mut done = 0;
        while done < reg.dwords() {
            let is_aligned = reg.part(done, 1).number().is_multiple_of(self.target.vgpr_alignment(2));
            let dwords = if by_buffer || !is_aligned { 1 } else { (reg.dwords() - done).min(4) };
            let (data, off) = (Operand::from(reg.part(done, dwords)), Operand::Off);
            let (base, offset) = self.frame_address(address + 4 * u32::from(done), by_buffer);
            let (descriptor, (load, store)) =
                (hardware(SCRATCH_DESCRIPTOR).into(), SCRATCH[usize::from(dwords) - 1]);
            let inst = match (by_buffer, is_spill) {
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
    fn spill_or_reload_through_vgpr(&mut self, reg: Reg, address: u32, is_spill: bool) {
        let spare = self.spare_vgprs[0];
        for at in 0..reg.dwords() {
            if is_spill {
                self.copy(spare, reg.part(at, 1).into());
            }
            self.spill_or_reload(spare, address + 4 * u32::from(at), is_spill);
            if !is_spill {
                self.copy(reg.part(at, 1), spare.into());
            }
        }
    }

    /// The scalar operand and the offset field that reach a private address.
    fn frame_address(&mut self, address: u32, by_buffer: bool) -> (Operand, i32) {
        let range =
            self.target.offset_range(if by_buffer { MemoryKind::Buffer } else { MemoryKind::Scratch });
        if range.contains(&(address as i32)) {
            return (Operand::Off, address as i32);
        }
        // A buffer's scalar offset is added after the lanes have been interleaved.
        let scale = if by_buffer { self.target.lanes() } else { 1 };
        let base = self.spare.resized(1);
        self.copy(base, Operand::Imm((address * scale).into()));
        (base.into(), 0)
    }
}
