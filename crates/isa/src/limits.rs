//! The sizes of a target's resources, occupancy, and the limits on operands.

use std::ops::RangeInclusive;

use crate::{Features, Flags, Generation, Opcode, Target, Type};

/// The ways to reach memory that differ in their immediate offsets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MemoryKind {
    /// `s_load_*`.
    Scalar,
    /// `s_buffer_load_*`.
    ScalarBuffer,
    /// `buffer_*`.
    Buffer,
    /// `flat_*`.
    Flat,
    /// `global_*`.
    Global,
    /// `scratch_*`.
    Scratch,
    /// `ds_*` with one address.
    Lds,
}

const fn unsigned(bits: u32) -> RangeInclusive<i32> {
    0..=(1 << bits) - 1
}

const fn signed(bits: u32) -> RangeInclusive<i32> {
    -(1 << (bits - 1))..=(1 << (bits - 1)) - 1
}

impl Target {
    /// The number of SGPRs that instructions can name, VCC and the like aside.
    pub const fn addressable_sgprs(&self) -> u32 {
        match self.generation() {
            Generation::Gfx6 | Generation::Gfx7 => 104,
            Generation::Gfx8 | Generation::Gfx9 => 102,
            _ => 106,
        }
    }

    /// The SGPRs that a wave is given beyond those that it names, for VCC, the XNACK mask and FLAT_SCRATCH.
    pub const fn extra_sgprs(&self, uses_vcc: bool, uses_flat_scratch: bool) -> u32 {
        let vcc = if uses_vcc { 2 } else { 0 };
        match self.generation() {
            Generation::Gfx6 | Generation::Gfx7 if uses_flat_scratch => 4,
            Generation::Gfx8 | Generation::Gfx9
                if uses_flat_scratch || self.has(Features::ARCHITECTED_SCRATCH) =>
            {
                6
            }
            Generation::Gfx8 | Generation::Gfx9 if self.has(Features::XNACK_REPLAY) => 4,
            _ => vcc,
        }
    }

    /// The number of VGPRs that instructions can name.
    pub const fn addressable_vgprs(&self) -> u32 {
        256
    }

    /// The number of AGPRs that instructions can name.
    pub const fn addressable_agprs(&self) -> u32 {
        if self.has(Features::CDNA1_PLUS) { 256 } else { 0 }
    }

    /// The VGPRs of one SIMD, which its waves share. With `CDNA2_PLUS` the AGPRs come out of them.
    pub const fn total_vgprs(&self) -> u32 {
        match self.generation() {
            _ if self.has(Features::CDNA2_PLUS) => 512,
            Generation::Gfx6 | Generation::Gfx7 | Generation::Gfx8 | Generation::Gfx9 => 256,
            _ if self.has(Features::EXTRA_VGPRS) => 1536 / self.mask_dwords() as u32,
            _ => 1024 / self.mask_dwords() as u32,
        }
    }

    /// The unit in which the hardware hands out VGPRs.
    pub const fn vgpr_allocation_granule(&self) -> u32 {
        if self.has(Features::GFX10_3_PLUS) { self.total_vgprs() / 64 } else { self.vgpr_encoding_granule() }
    }

    /// The unit in which a kernel descriptor counts VGPRs.
    pub const fn vgpr_encoding_granule(&self) -> u32 {
        if self.has(Features::CDNA2_PLUS) || !self.is_wave64() { 8 } else { 4 }
    }

    /// The unit in which a kernel descriptor counts SGPRs before gfx10.
    pub const fn sgpr_encoding_granule(&self) -> u32 {
        8
    }

    /// What the first register of a VGPR or AGPR tuple must be a multiple of.
    pub const fn vgpr_alignment(&self, dwords: u8) -> u16 {
        if dwords > 1 && self.has(Features::CDNA2_PLUS) { 2 } else { 1 }
    }

    /// What the first register of an SGPR tuple must be a multiple of.
    pub const fn sgpr_alignment(&self, dwords: u8) -> u16 {
        match dwords {
            0 | 1 => 1,
            2 => 2,
            _ => 4,
        }
    }

    /// The most waves that one SIMD runs at a time.
    pub const fn max_waves(&self) -> u32 {
        if self.has(Features::CDNA2_PLUS) {
            8
        } else if self.has(Features::GFX10_3_PLUS) {
            16
        } else if self.has(Features::GFX10_PLUS) {
            20
        } else {
            10
        }
    }

    /// The bytes of LDS that one workgroup can have.
    pub const fn lds_bytes(&self) -> u32 {
        match self.generation() {
            Generation::Gfx6 => 32 << 10,
            _ if self.has(Features::CDNA4_PLUS) => 160 << 10,
            _ => 64 << 10,
        }
    }

    /// The waves that fit on a SIMD when each has `vgprs` registers, with `CDNA2_PLUS` AGPRs included.
    pub fn waves_with_vgprs(&self, vgprs: u32) -> u32 {
        let allocated = vgprs.max(1).next_multiple_of(self.vgpr_allocation_granule());
        (self.total_vgprs() / allocated).clamp(1, self.max_waves())
    }

    /// The most VGPRs that leave room for `waves` on a SIMD. With `CDNA2_PLUS` this includes the AGPRs and
    /// can reach 512.
    pub fn vgprs_for_waves(&self, waves: u32) -> u32 {
        let granule = self.vgpr_allocation_granule();
        let most = if self.has(Features::CDNA2_PLUS) { 512 } else { self.addressable_vgprs() };
        (self.total_vgprs() / waves.clamp(1, self.max_waves()) / granule * granule).min(most)
    }

    /// The size of a SIMD's SGPR file and its allocation unit, where SGPRs can limit occupancy.
    const fn sgpr_file(&self) -> Option<(u32, u32)> {
        match self.generation() {
            Generation::Gfx6 | Generation::Gfx7 => Some((512, 8)),
            Generation::Gfx8 | Generation::Gfx9 => Some((800, 16)),
            _ => None,
        }
    }

    /// The waves that fit on a SIMD when each has `sgprs` registers, [extra ones](Self::extra_sgprs) too.
    pub fn waves_with_sgprs(&self, sgprs: u32) -> u32 {
        let fit = |(total, granule): (u32, u32)| total / sgprs.max(1).next_multiple_of(granule);
        self.sgpr_file().map_or(u32::MAX, fit).clamp(1, self.max_waves())
    }

    /// The most SGPRs that code can name while leaving room for `waves` on a SIMD, given that it also has
    /// `extra` [unnamed ones](Self::extra_sgprs).
    pub fn sgprs_for_waves(&self, waves: u32, extra: u32) -> u32 {
        let Some((total, granule)) = self.sgpr_file() else { return self.addressable_sgprs() };
        let most = match self.generation() {
            _ if self.has(Features::SGPR_INIT_BUG) => 96,
            Generation::Gfx6 | Generation::Gfx7 => 104,
            _ => 112,
        };
        let share = (total / waves.clamp(1, self.max_waves()) / granule * granule).min(most);
        share.saturating_sub(extra).min(self.addressable_sgprs())
    }

    /// The number of waves that a SIMD must hold for a workgroup of `work_items` to launch.
    pub fn waves_needed_for_workgroup(&self, work_items: u32) -> u32 {
        work_items.div_ceil(self.lanes()).div_ceil(self.simds_of_workgroup()).max(1)
    }

    /// The SIMDs over which a workgroup is spread.
    fn simds_of_workgroup(&self) -> u32 {
        if self.has(Features::GFX10_PLUS) && self.cu_mode() { 2 } else { 4 }
    }

    /// The waves that fit on a SIMD when each workgroup of `work_items` has `bytes` of LDS.
    pub fn waves_with_lds(&self, bytes: u32, work_items: u32) -> u32 {
        // A workgroup processor has the LDS of two compute units.
        let shared = self.lds_bytes() * if self.cu_mode() { 1 } else { 2 };
        let waves = (shared / bytes.max(1)).saturating_mul(work_items.div_ceil(self.lanes()));
        waves.div_ceil(self.simds_of_workgroup()).clamp(1, self.max_waves())
    }

    /// The byte offsets that an instruction's field can hold.
    pub(crate) const fn encodable_offsets(&self, kind: MemoryKind) -> RangeInclusive<i32> {
        use Generation::*;
        use MemoryKind::*;
        match (kind, self.generation()) {
            (Lds, _) => unsigned(16),
            (Scalar | ScalarBuffer, Gfx6) => 0..=255 * 4,
            (Scalar | ScalarBuffer, Gfx7) => 0..=i32::MAX,
            (ScalarBuffer | Buffer, Gfx12) => unsigned(23),
            (_, Gfx12) => signed(24),
            (Scalar, Gfx8) | (ScalarBuffer, _) => unsigned(20),
            (Scalar, _) => signed(21),
            (Buffer, _) | (Flat, Gfx9 | Gfx11) => unsigned(12),
            (Flat, Gfx10) => unsigned(11),
            (Global | Scratch, Gfx9 | Gfx11) => signed(13),
            (Global | Scratch, Gfx10) => signed(12),
            (Flat | Global | Scratch, _) => 0..=0,
        }
    }

    /// The immediate byte offsets that work whatever the other operands are: those that a bug of the chip
    /// can spoil are left out. Scalar offsets must also be multiples of the access size, up to 4.
    pub const fn offset_range(&self, kind: MemoryKind) -> RangeInclusive<i32> {
        let range = self.encodable_offsets(kind);
        let scratch_bugs =
            Features::NEGATIVE_SCRATCH_OFFSET_BUG.union(Features::NEGATIVE_UNALIGNED_SCRATCH_OFFSET_BUG);
        match kind {
            // The immediate and the scalar offset must not add up to less than 0.
            MemoryKind::Scalar => 0..=*range.end(),
            MemoryKind::Flat if self.has(Features::FLAT_OFFSET_BUG) => 0..=0,
            MemoryKind::Scratch if self.features().intersects(scratch_bugs) => 0..=*range.end(),
            _ => range,
        }
    }

    /// Whether a scalar load can have both an SGPR offset and an immediate one.
    pub const fn has_scalar_offset_pairs(&self) -> bool {
        self.has(Features::GFX9_PLUS)
    }

    /// How many distinct SGPRs and literals one VALU instruction can read, lane masks included.
    pub const fn constant_bus_limit(&self, opcode: Opcode) -> u32 {
        let wide_shift =
            matches!(opcode, Opcode::V_LSHLREV_B64 | Opcode::V_LSHRREV_B64 | Opcode::V_ASHRREV_I64);
        if self.has(Features::GFX10_PLUS) && !wide_shift { 2 } else { 1 }
    }

    /// Whether the long VALU encodings can have a literal.
    pub const fn has_vop3_literals(&self) -> bool {
        self.has(Features::GFX10_PLUS)
    }

    /// Whether a VALU operation with a 16-bit result clears the other half of its register; otherwise it
    /// keeps it.
    pub fn zeroes_high_half(&self, opcode: Opcode) -> bool {
        let info = opcode.info();
        let narrow = info.defs().first().is_some_and(|def| def.ty.is_16_bit());
        match self.generation() {
            Generation::Gfx9 => {
                narrow && !info.has(Flags::OP_SEL) && !info.has(Flags::MIX) && opcode != Opcode::V_MAC_F16
            }
            generation => narrow && generation < Generation::Gfx9,
        }
    }

    /// The number of passes that an MFMA takes; 0 for other operations.
    pub fn mfma_passes(&self, opcode: Opcode) -> u32 {
        let column =
            usize::from(self.has(Features::CDNA3_PLUS)) + usize::from(self.has(Features::CDNA4_PLUS));
        opcode.info().passes[column].into()
    }

    /// Whether an MFMA runs on the XDL units. Before gfx942 all do but those of f64.
    pub fn is_xdl(&self, opcode: Opcode) -> bool {
        let info = opcode.info();
        let all_are = self.has(Features::NOT_CDNA3_PLUS) && info.has(Flags::MFMA);
        info.has(Flags::XDL) || all_are && info.defs()[0].ty != Type::F64
    }
}
