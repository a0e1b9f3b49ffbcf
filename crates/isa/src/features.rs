//! What a target has, lacks or gets wrong, as one set of flags.

use crate::Generation;

bitflags::bitflags! {
    /// Properties of a target. A predicate is a set that must be present as a whole, so the absence of
    /// something is a flag too (`BEFORE_GFX10`). Whether a single instruction exists is best asked of
    /// [`Target::supports`](crate::Target::supports).
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Features: u128 {
        /// gfx7 or later.
        const GFX7_PLUS = 1 << 0;
        /// gfx8 or later.
        const GFX8_PLUS = 1 << 1;
        /// gfx9 or later.
        const GFX9_PLUS = 1 << 2;
        /// gfx10 or later.
        const GFX10_PLUS = 1 << 3;
        /// gfx11 or later.
        const GFX11_PLUS = 1 << 4;
        /// gfx12 or later.
        const GFX12_PLUS = 1 << 5;
        /// gfx6.
        const BEFORE_GFX7 = 1 << 6;
        /// gfx6 and gfx7.
        const BEFORE_GFX8 = 1 << 7;
        /// gfx6 to gfx8.
        const BEFORE_GFX9 = 1 << 8;
        /// gfx6 to gfx9.
        const BEFORE_GFX10 = 1 << 9;
        /// gfx6 to gfx10.
        const BEFORE_GFX11 = 1 << 10;
        /// gfx6 to gfx11.
        const BEFORE_GFX12 = 1 << 11;
        /// gfx1030 or later.
        const GFX10_3_PLUS = 1 << 12;
        /// Everything before gfx1030.
        const BEFORE_GFX10_3 = 1 << 13;
        /// gfx908, gfx90a, gfx942 and gfx950: MFMA and AGPRs.
        const CDNA1_PLUS = 1 << 14;
        /// gfx90a, gfx942 and gfx950: one file for VGPRs and AGPRs, even tuples, packed f32, f64 atomics.
        const CDNA2_PLUS = 1 << 15;
        /// gfx942 and gfx950: the sc0, sc1 and nt cache bits, and their own set of hazards.
        const CDNA3_PLUS = 1 << 16;
        /// gfx950.
        const CDNA4_PLUS = 1 << 17;
        /// Every processor without `CDNA2_PLUS`, RDNA included.
        const NOT_CDNA2_PLUS = 1 << 18;
        /// Every processor without `CDNA3_PLUS`, RDNA included.
        const NOT_CDNA3_PLUS = 1 << 19;
        /// Every processor without `CDNA4_PLUS`, RDNA included.
        const NOT_CDNA4_PLUS = 1 << 20;

        /// Waves have 32 lanes.
        const WAVE32 = 1 << 21;
        /// Waves have 64 lanes.
        const WAVE64 = 1 << 22;
        /// XNACK is on or "any": memory instructions may be replayed.
        const XNACK_REPLAY = 1 << 23;
        /// SRAMECC is on or "any": a d16 load may overwrite the other half of its register.
        const D16_LOADS_CLOBBER = 1 << 24;
        /// The d16 loads exist and keep the other half of their register.
        const D16_LOADS_PRESERVE = 1 << 25;
        /// A workgroup may spread over the two compute units of a workgroup processor.
        const WGP_MODE = 1 << 26;
        /// Global memory is reached with flat or global instructions.
        const FLAT_FOR_GLOBAL = 1 << 27;
        /// Global memory is reached with buffer instructions.
        const BUFFER_FOR_GLOBAL = 1 << 28;

        /// The target id may set `xnack`.
        const SUPPORTS_XNACK = 1 << 32;
        /// The target id may set `sramecc`.
        const SUPPORTS_SRAMECC = 1 << 33;
        /// `v_fma_f32` runs at full rate.
        const FAST_FMA_F32 = 1 << 34;
        /// `v_mad_f32` and `v_mac_f32`.
        const MAD_F32 = 1 << 35;
        /// `v_fmac_f32` and `v_xnor_b32`.
        const FMAC_F32 = 1 << 36;
        /// `v_mad_mix_f32` and its siblings.
        const MAD_MIX = 1 << 37;
        /// `v_fma_mix_f32` and its siblings.
        const FMA_MIX = 1 << 38;
        /// The dot products.
        const DOT = 1 << 39;
        /// Float arithmetic on the scalar unit.
        const SALU_FLOAT = 1 << 40;
        /// Conversions to and from 8-bit floats.
        const FP8 = 1 << 41;
        /// The 8-bit floats have no negative zero or infinity (FNUZ) instead of the OCP formats.
        const FP8_FNUZ = 1 << 42;
        /// The three work-item ids arrive in v0, ten bits each.
        const PACKED_WORK_ITEM_IDS = 1 << 43;
        /// The hardware sets up scratch, which is reached with scratch instructions.
        const ARCHITECTED_SCRATCH = 1 << 44;
        /// Scratch is reached through a buffer descriptor.
        const BUFFER_SCRATCH = 1 << 45;
        /// Workgroup ids arrive in ttmp7 and ttmp9.
        const ARCHITECTED_SGPRS = 1 << 46;
        /// A barrier does not need the wait counters drained first.
        const BACK_OFF_BARRIER = 1 << 47;
        /// The VGPR file is half as large again as that of the processor's siblings.
        const EXTRA_VGPRS = 1 << 48;
        /// LDS has 16 banks, so `v_interp_p1_f32` must not overwrite its source.
        const LDS_16_BANKS = 1 << 49;
        /// Each 16-bit element of d16 format data has a register of its own.
        const UNPACKED_D16 = 1 << 50;
        /// A sample may be carried out, and counted, as a plain load.
        const POINT_SAMPLE_ACCELERATION = 1 << 51;
        /// The first `image_msaa_load`, of gfx1013 and gfx10.3.
        const MSAA_LOAD = 1 << 52;

        /// The descriptor must always ask for 96 SGPRs.
        const SGPR_INIT_BUG = 1 << 64;
        /// In wave32, user and system SGPRs must number at least 16.
        const USER_SGPR_INIT_16_BUG = 1 << 65;
        /// A scalar load corrupts VCCZ.
        const SMEM_VCCZ_BUG = 1 << 66;
        /// A 64-bit shift misreads an amount held in v(8n+7) when the next VGPR is not allocated.
        const SHIFT64_HIGH_REGISTER_BUG = 1 << 67;
        /// A negative scratch offset with an SGPR base faults.
        const NEGATIVE_SCRATCH_OFFSET_BUG = 1 << 68;
        /// A negative scratch offset that is no multiple of 4 misreads with a VGPR address.
        const NEGATIVE_UNALIGNED_SCRATCH_OFFSET_BUG = 1 << 69;
        /// A flat instruction ignores its offset when it reaches global memory.
        const FLAT_OFFSET_BUG = 1 << 70;
        /// In WGP mode, LDS and flat accesses of several dwords need natural alignment.
        const LDS_MISALIGNED_BUG = 1 << 71;
        /// A branch with offset 0x3f fails.
        const BRANCH_OFFSET_3F_BUG = 1 << 72;
        /// `s_inst_prefetch` can hang.
        const INST_PREFETCH_BUG = 1 << 73;
        /// A scratch address of VGPR plus SGPR must not carry out of bit 1.
        const SCRATCH_SWIZZLE_BUG = 1 << 74;
        /// The result of `v_mad_u64_u32` and `v_mad_i64_i32` must not overlap a source.
        const MAD64_OVERLAP_BUG = 1 << 75;
        /// `s_trap 2` may do nothing.
        const TRAP_2_BUG = 1 << 76;
        /// Multisample loads ignore the descriptor's destination selects.
        const MSAA_LOAD_DST_SEL_BUG = 1 << 77;
        /// A d16 gather4 needs registers as if its data were unpacked.
        const IMAGE_GATHER4_D16_BUG = 1 << 78;
        /// A d16 image store needs registers as if its data were unpacked.
        const IMAGE_STORE_D16_BUG = 1 << 79;
        /// The plain VOP1 conversions from 8-bit floats are unreliable.
        const FP8_VOP1_BUG = 1 << 80;
        /// The accumulator of an MFMA cannot be a constant.
        const MFMA_CONSTANT_BUG = 1 << 81;
        /// `s_getpc_b64` zero-extends the 48-bit address.
        const GETPC_ZERO_EXTENDS = 1 << 82;

        /// A scalar write to a register that a VMEM or DS instruction is still reading.
        const VMEM_TO_SCALAR_WRITE_HAZARD = 1 << 96;
        /// A VALU write to an SGPR that a scalar load is still reading.
        const SMEM_TO_VECTOR_WRITE_HAZARD = 1 << 97;
        /// A VALU write to EXEC after another unit read it.
        const VCMPX_EXEC_WAR_HAZARD = 1 << 98;
        /// DS and VMEM accesses on either side of a branch.
        const LDS_BRANCH_VMEM_HAZARD = 1 << 99;
        /// A buffer access straight after a long image instruction.
        const NSA_TO_VMEM_HAZARD = 1 << 100;
        /// `s_denorm_mode` soon after a float atomic.
        const FLOAT_ATOMIC_DENORM_HAZARD = 1 << 101;
        /// `v_permlane*` after `v_cmpx`.
        const VCMPX_PERMLANE_HAZARD = 1 << 102;
        /// A transcendental result read soon after.
        const TRANS_USE_HAZARD = 1 << 103;
        /// In wave64, two VALU results from either side of an EXEC write read together.
        const PARTIAL_FORWARDING_HAZARD = 1 << 104;
        /// In wave64, an SGPR read as a lane mask, then rewritten, then read.
        const MASK_WRITE_HAZARD = 1 << 105;
        /// Exports need the wave's priority raised and lowered around them.
        const EXPORT_PRIORITY_HAZARD = 1 << 106;
        /// An SGPR pair that a VALU ever read is rewritten, then read.
        const SGPR_READ_HAZARD = 1 << 107;
        /// A dual issue may not wait for one of two matching sources that are both even or both odd VGPRs.
        const DUAL_INTERLOCK_HAZARD = 1 << 108;
    }
}

impl Features {
    /// The predicate that holds from generation `first` to `last`, given by their numbers (6 to 12).
    pub const fn generations(first: u8, last: u8) -> Self {
        let from = if first > 6 { Self::GFX7_PLUS.bits() << (first - 7) } else { 0 };
        let until = if last < 12 { Self::BEFORE_GFX7.bits() << (last - 6) } else { 0 };
        Self::from_bits_retain(from | until)
    }

    /// The predicate that holds on exactly one generation.
    pub const fn only(generation: Generation) -> Self {
        Self::generations(generation as u8, generation as u8)
    }

    /// The union of `parts`, for use in constants, where `|` is not available.
    pub const fn all_of(parts: &[Self]) -> Self {
        match parts {
            [] => Self::empty(),
            [first, rest @ ..] => first.union(Self::all_of(rest)),
        }
    }
}
