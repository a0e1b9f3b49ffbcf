//! Accesses to global memory, and the cache controls of gfx12.

use super::shapes::*;

rows! {
    global:
    GLOBAL_LOAD_U8 / "global_load_ubyte" = load(GLOBAL, 1), Global { 9: 0x10, 10: 0x08, 11..=12: 0x10 };
    GLOBAL_LOAD_I8 / "global_load_sbyte" = load(GLOBAL, 1), SIGN_EXTENDS,
        Global { 9: 0x11, 10: 0x09, 11..=12: 0x11 };
    GLOBAL_LOAD_U16 / "global_load_ushort" = load(GLOBAL, 2), Global { 9: 0x12, 10: 0x0a, 11..=12: 0x12 };
    GLOBAL_LOAD_I16 / "global_load_sshort" = load(GLOBAL, 2), SIGN_EXTENDS,
        Global { 9: 0x13, 10: 0x0b, 11..=12: 0x13 };
    GLOBAL_LOAD_B32 / "global_load_dword" = load(GLOBAL, 4), Global { 9: 0x14, 10: 0x0c, 11..=12: 0x14 };
    GLOBAL_LOAD_B64 / "global_load_dwordx2" = load(GLOBAL, 8), Global { 9: 0x15, 10: 0x0d, 11..=12: 0x15 };
    GLOBAL_LOAD_B96 / "global_load_dwordx3" = load(GLOBAL, 12), Global { 9: 0x16, 10: 0x0f, 11..=12: 0x16 };
    GLOBAL_LOAD_B128 / "global_load_dwordx4" = load(GLOBAL, 16), Global { 9: 0x17, 10: 0x0e, 11..=12: 0x17 };
    GLOBAL_STORE_B8 / "global_store_byte" = store(GLOBAL, 1), Global { 9..=12: 0x18 };
    GLOBAL_STORE_B16 / "global_store_short" = store(GLOBAL, 2), Global { 9..=10: 0x1a, 11..=12: 0x19 };
    GLOBAL_STORE_B32 / "global_store_dword" = store(GLOBAL, 4), Global { 9..=10: 0x1c, 11..=12: 0x1a };
    GLOBAL_STORE_B64 / "global_store_dwordx2" = store(GLOBAL, 8), Global { 9..=10: 0x1d, 11..=12: 0x1b };
    GLOBAL_STORE_B96 / "global_store_dwordx3" = store(GLOBAL, 12),
        Global { 9: 0x1e, 10: 0x1f, 11..=12: 0x1c };
    GLOBAL_STORE_B128 / "global_store_dwordx4" = store(GLOBAL, 16),
        Global { 9: 0x1f, 10: 0x1e, 11..=12: 0x1d };
    GLOBAL_LOAD_D16_U8 / "global_load_ubyte_d16" = load_d16(GLOBAL, 1),
        Global { 9..=10: 0x20, 11..=12: 0x1e };
    GLOBAL_LOAD_D16_I8 / "global_load_sbyte_d16" = load_d16(GLOBAL, 1), SIGN_EXTENDS,
        Global { 9..=10: 0x22, 11..=12: 0x1f };
    GLOBAL_LOAD_D16_B16 / "global_load_short_d16" = load_d16(GLOBAL, 2),
        Global { 9..=10: 0x24, 11..=12: 0x20 };
    GLOBAL_LOAD_D16_HI_U8 / "global_load_ubyte_d16_hi" = load_d16(GLOBAL, 1), HIGH_HALF,
        Global { 9..=12: 0x21 };
    GLOBAL_LOAD_D16_HI_I8 / "global_load_sbyte_d16_hi" = load_d16(GLOBAL, 1), SIGN_EXTENDS | HIGH_HALF,
        Global { 9..=10: 0x23, 11..=12: 0x22 };
    GLOBAL_LOAD_D16_HI_B16 / "global_load_short_d16_hi" = load_d16(GLOBAL, 2), HIGH_HALF,
        Global { 9..=10: 0x25, 11..=12: 0x23 };
    GLOBAL_STORE_D16_HI_B8 / "global_store_byte_d16_hi" = store(GLOBAL, 1), HIGH_HALF,
        Global { 9..=10: 0x19, 11..=12: 0x24 };
    GLOBAL_STORE_D16_HI_B16 / "global_store_short_d16_hi" = store(GLOBAL, 2), HIGH_HALF,
        Global { 9..=10: 0x1b, 11..=12: 0x25 };
    GLOBAL_ATOMIC_SWAP_B32 / "global_atomic_swap" = atomic(GLOBAL, 4),
        Global { 9: 0x40, 10: 0x30, 11..=12: 0x33 };
    GLOBAL_ATOMIC_SWAP_B32_RTN / "global_atomic_swap" = atomic(GLOBAL, 4).returns(),
        Global { 9: 0x40, 10: 0x30, 11..=12: 0x33 };
    GLOBAL_ATOMIC_CMPSWAP_B32 / "global_atomic_cmpswap" = cmpswap(GLOBAL, 4),
        Global { 9: 0x41, 10: 0x31, 11..=12: 0x34 };
    GLOBAL_ATOMIC_CMPSWAP_B32_RTN / "global_atomic_cmpswap" = cmpswap(GLOBAL, 4).returns(),
        Global { 9: 0x41, 10: 0x31, 11..=12: 0x34 };
    GLOBAL_ATOMIC_ADD_U32 / "global_atomic_add" = atomic(GLOBAL, 4),
        Global { 9: 0x42, 10: 0x32, 11..=12: 0x35 };
    GLOBAL_ATOMIC_ADD_U32_RTN / "global_atomic_add" = atomic(GLOBAL, 4).returns(),
        Global { 9: 0x42, 10: 0x32, 11..=12: 0x35 };
    GLOBAL_ATOMIC_SUB_U32 / "global_atomic_sub" = atomic(GLOBAL, 4),
        Global { 9: 0x43, 10: 0x33, 11..=12: 0x36 };
    GLOBAL_ATOMIC_SUB_U32_RTN / "global_atomic_sub" = atomic(GLOBAL, 4).returns(),
        Global { 9: 0x43, 10: 0x33, 11..=12: 0x36 };
    GLOBAL_ATOMIC_CSUB_U32 / "global_atomic_csub" = atomic(GLOBAL, 4),
        Global { 10: 0x34 if GFX10_3_PLUS, 11: 0x37, 12: 0x37 as "global_atomic_sub_clamp_u32" };
    GLOBAL_ATOMIC_CSUB_U32_RTN / "global_atomic_csub" = atomic(GLOBAL, 4).returns(),
        Global { 10: 0x34 if GFX10_3_PLUS, 11: 0x37, 12: 0x37 as "global_atomic_sub_clamp_u32" };
    GLOBAL_ATOMIC_MIN_I32 / "global_atomic_smin" = atomic(GLOBAL, 4),
        Global { 9: 0x44, 10: 0x35, 11..=12: 0x38 };
    GLOBAL_ATOMIC_MIN_I32_RTN / "global_atomic_smin" = atomic(GLOBAL, 4).returns(),
        Global { 9: 0x44, 10: 0x35, 11..=12: 0x38 };
    GLOBAL_ATOMIC_MIN_U32 / "global_atomic_umin" = atomic(GLOBAL, 4),
        Global { 9: 0x45, 10: 0x36, 11..=12: 0x39 };
    GLOBAL_ATOMIC_MIN_U32_RTN / "global_atomic_umin" = atomic(GLOBAL, 4).returns(),
        Global { 9: 0x45, 10: 0x36, 11..=12: 0x39 };
    GLOBAL_ATOMIC_MAX_I32 / "global_atomic_smax" = atomic(GLOBAL, 4),
        Global { 9: 0x46, 10: 0x37, 11..=12: 0x3a };
    GLOBAL_ATOMIC_MAX_I32_RTN / "global_atomic_smax" = atomic(GLOBAL, 4).returns(),
        Global { 9: 0x46, 10: 0x37, 11..=12: 0x3a };
    GLOBAL_ATOMIC_MAX_U32 / "global_atomic_umax" = atomic(GLOBAL, 4),
        Global { 9: 0x47, 10: 0x38, 11..=12: 0x3b };
    GLOBAL_ATOMIC_MAX_U32_RTN / "global_atomic_umax" = atomic(GLOBAL, 4).returns(),
        Global { 9: 0x47, 10: 0x38, 11..=12: 0x3b };
    GLOBAL_ATOMIC_AND_B32 / "global_atomic_and" = atomic(GLOBAL, 4),
        Global { 9: 0x48, 10: 0x39, 11..=12: 0x3c };
    GLOBAL_ATOMIC_AND_B32_RTN / "global_atomic_and" = atomic(GLOBAL, 4).returns(),
        Global { 9: 0x48, 10: 0x39, 11..=12: 0x3c };
    GLOBAL_ATOMIC_OR_B32 / "global_atomic_or" = atomic(GLOBAL, 4),
        Global { 9: 0x49, 10: 0x3a, 11..=12: 0x3d };
    GLOBAL_ATOMIC_OR_B32_RTN / "global_atomic_or" = atomic(GLOBAL, 4).returns(),
        Global { 9: 0x49, 10: 0x3a, 11..=12: 0x3d };
    GLOBAL_ATOMIC_XOR_B32 / "global_atomic_xor" = atomic(GLOBAL, 4),
        Global { 9: 0x4a, 10: 0x3b, 11..=12: 0x3e };
    GLOBAL_ATOMIC_XOR_B32_RTN / "global_atomic_xor" = atomic(GLOBAL, 4).returns(),
        Global { 9: 0x4a, 10: 0x3b, 11..=12: 0x3e };
    GLOBAL_ATOMIC_INC_U32 / "global_atomic_inc" = atomic(GLOBAL, 4),
        Global { 9: 0x4b, 10: 0x3c, 11..=12: 0x3f };
    GLOBAL_ATOMIC_INC_U32_RTN / "global_atomic_inc" = atomic(GLOBAL, 4).returns(),
        Global { 9: 0x4b, 10: 0x3c, 11..=12: 0x3f };
    GLOBAL_ATOMIC_DEC_U32 / "global_atomic_dec" = atomic(GLOBAL, 4),
        Global { 9: 0x4c, 10: 0x3d, 11..=12: 0x40 };
    GLOBAL_ATOMIC_DEC_U32_RTN / "global_atomic_dec" = atomic(GLOBAL, 4).returns(),
        Global { 9: 0x4c, 10: 0x3d, 11..=12: 0x40 };
    GLOBAL_ATOMIC_SWAP_B64 / "global_atomic_swap_x2" = atomic(GLOBAL, 8),
        Global { 9: 0x60, 10: 0x50, 11..=12: 0x41 };
    GLOBAL_ATOMIC_SWAP_B64_RTN / "global_atomic_swap_x2" = atomic(GLOBAL, 8).returns(),
        Global { 9: 0x60, 10: 0x50, 11..=12: 0x41 };
    GLOBAL_ATOMIC_CMPSWAP_B64 / "global_atomic_cmpswap_x2" = cmpswap(GLOBAL, 8),
        Global { 9: 0x61, 10: 0x51, 11..=12: 0x42 };
    GLOBAL_ATOMIC_CMPSWAP_B64_RTN / "global_atomic_cmpswap_x2" = cmpswap(GLOBAL, 8).returns(),
        Global { 9: 0x61, 10: 0x51, 11..=12: 0x42 };
    GLOBAL_ATOMIC_ADD_U64 / "global_atomic_add_x2" = atomic(GLOBAL, 8),
        Global { 9: 0x62, 10: 0x52, 11..=12: 0x43 };
    GLOBAL_ATOMIC_ADD_U64_RTN / "global_atomic_add_x2" = atomic(GLOBAL, 8).returns(),
        Global { 9: 0x62, 10: 0x52, 11..=12: 0x43 };
    GLOBAL_ATOMIC_SUB_U64 / "global_atomic_sub_x2" = atomic(GLOBAL, 8),
        Global { 9: 0x63, 10: 0x53, 11..=12: 0x44 };
    GLOBAL_ATOMIC_SUB_U64_RTN / "global_atomic_sub_x2" = atomic(GLOBAL, 8).returns(),
        Global { 9: 0x63, 10: 0x53, 11..=12: 0x44 };
    GLOBAL_ATOMIC_MIN_I64 / "global_atomic_smin_x2" = atomic(GLOBAL, 8),
        Global { 9: 0x64, 10: 0x55, 11..=12: 0x45 };
    GLOBAL_ATOMIC_MIN_I64_RTN / "global_atomic_smin_x2" = atomic(GLOBAL, 8).returns(),
        Global { 9: 0x64, 10: 0x55, 11..=12: 0x45 };
    GLOBAL_ATOMIC_MIN_U64 / "global_atomic_umin_x2" = atomic(GLOBAL, 8),
        Global { 9: 0x65, 10: 0x56, 11..=12: 0x46 };
    GLOBAL_ATOMIC_MIN_U64_RTN / "global_atomic_umin_x2" = atomic(GLOBAL, 8).returns(),
        Global { 9: 0x65, 10: 0x56, 11..=12: 0x46 };
    GLOBAL_ATOMIC_MAX_I64 / "global_atomic_smax_x2" = atomic(GLOBAL, 8),
        Global { 9: 0x66, 10: 0x57, 11..=12: 0x47 };
    GLOBAL_ATOMIC_MAX_I64_RTN / "global_atomic_smax_x2" = atomic(GLOBAL, 8).returns(),
        Global { 9: 0x66, 10: 0x57, 11..=12: 0x47 };
    GLOBAL_ATOMIC_MAX_U64 / "global_atomic_umax_x2" = atomic(GLOBAL, 8),
        Global { 9: 0x67, 10: 0x58, 11..=12: 0x48 };
    GLOBAL_ATOMIC_MAX_U64_RTN / "global_atomic_umax_x2" = atomic(GLOBAL, 8).returns(),
        Global { 9: 0x67, 10: 0x58, 11..=12: 0x48 };
    GLOBAL_ATOMIC_AND_B64 / "global_atomic_and_x2" = atomic(GLOBAL, 8),
        Global { 9: 0x68, 10: 0x59, 11..=12: 0x49 };
    GLOBAL_ATOMIC_AND_B64_RTN / "global_atomic_and_x2" = atomic(GLOBAL, 8).returns(),
        Global { 9: 0x68, 10: 0x59, 11..=12: 0x49 };
    GLOBAL_ATOMIC_OR_B64 / "global_atomic_or_x2" = atomic(GLOBAL, 8),
        Global { 9: 0x69, 10: 0x5a, 11..=12: 0x4a };
    GLOBAL_ATOMIC_OR_B64_RTN / "global_atomic_or_x2" = atomic(GLOBAL, 8).returns(),
        Global { 9: 0x69, 10: 0x5a, 11..=12: 0x4a };
    GLOBAL_ATOMIC_XOR_B64 / "global_atomic_xor_x2" = atomic(GLOBAL, 8),
        Global { 9: 0x6a, 10: 0x5b, 11..=12: 0x4b };
    GLOBAL_ATOMIC_XOR_B64_RTN / "global_atomic_xor_x2" = atomic(GLOBAL, 8).returns(),
        Global { 9: 0x6a, 10: 0x5b, 11..=12: 0x4b };
    GLOBAL_ATOMIC_INC_U64 / "global_atomic_inc_x2" = atomic(GLOBAL, 8),
        Global { 9: 0x6b, 10: 0x5c, 11..=12: 0x4c };
    GLOBAL_ATOMIC_INC_U64_RTN / "global_atomic_inc_x2" = atomic(GLOBAL, 8).returns(),
        Global { 9: 0x6b, 10: 0x5c, 11..=12: 0x4c };
    GLOBAL_ATOMIC_DEC_U64 / "global_atomic_dec_x2" = atomic(GLOBAL, 8),
        Global { 9: 0x6c, 10: 0x5d, 11..=12: 0x4d };
    GLOBAL_ATOMIC_DEC_U64_RTN / "global_atomic_dec_x2" = atomic(GLOBAL, 8).returns(),
        Global { 9: 0x6c, 10: 0x5d, 11..=12: 0x4d };
    GLOBAL_ATOMIC_CMPSWAP_F32 / "global_atomic_fcmpswap" = cmpswap(GLOBAL, 4), Global { 10: 0x3e, 11: 0x50 };
    GLOBAL_ATOMIC_CMPSWAP_F32_RTN / "global_atomic_fcmpswap" = cmpswap(GLOBAL, 4).returns(),
        Global { 10: 0x3e, 11: 0x50 };
    GLOBAL_ATOMIC_MIN_F32 / "global_atomic_fmin" = atomic(GLOBAL, 4),
        Global { 10: 0x3f, 11: 0x51, 12: 0x51 as "global_atomic_min_num_f32" };
    GLOBAL_ATOMIC_MIN_F32_RTN / "global_atomic_fmin" = atomic(GLOBAL, 4).returns(),
        Global { 10: 0x3f, 11: 0x51, 12: 0x51 as "global_atomic_min_num_f32" };
    GLOBAL_ATOMIC_MAX_F32 / "global_atomic_fmax" = atomic(GLOBAL, 4),
        Global { 10: 0x40, 11: 0x52, 12: 0x52 as "global_atomic_max_num_f32" };
    GLOBAL_ATOMIC_MAX_F32_RTN / "global_atomic_fmax" = atomic(GLOBAL, 4).returns(),
        Global { 10: 0x40, 11: 0x52, 12: 0x52 as "global_atomic_max_num_f32" };
    GLOBAL_ATOMIC_ADD_F32 = atomic(GLOBAL, 4), Global { 9: 0x4d if CDNA1_PLUS, 11..=12: 0x56 };
    GLOBAL_ATOMIC_ADD_F32_RTN = atomic(GLOBAL, 4).returns(), Global { 9: 0x4d if CDNA2_PLUS, 11..=12: 0x56 };
    GLOBAL_INV = nothing(), CACHE_CONTROL | SIDE_EFFECTS, Global { 12: 0x2b };
    GLOBAL_WB = nothing(), CACHE_CONTROL | SIDE_EFFECTS, Global { 12: 0x2c };
    GLOBAL_WBINV = nothing(), CACHE_CONTROL | SIDE_EFFECTS, Global { 12: 0x4f };
    GLOBAL_ATOMIC_COND_SUB_U32 = atomic(GLOBAL, 4), Global { 12: 0x50 };
    GLOBAL_ATOMIC_COND_SUB_U32_RTN = atomic(GLOBAL, 4).returns(), Global { 12: 0x50 };
    GLOBAL_LOAD_TR_B128 = load(GLOBAL, 16).halved_in_wave64(), CONVERGENT, Global { 12: 0x57 };
    GLOBAL_LOAD_TR_B64 = load(GLOBAL, 8).halved_in_wave64(), CONVERGENT, Global { 12: 0x58 };
    GLOBAL_ATOMIC_PK_ADD_F16 = atomic(GLOBAL, 4), Global { 9: 0x4e if CDNA1_PLUS, 12: 0x59 };
    GLOBAL_ATOMIC_PK_ADD_F16_RTN = atomic(GLOBAL, 4).returns(), Global { 9: 0x4e if CDNA2_PLUS, 12: 0x59 };
    GLOBAL_ATOMIC_PK_ADD_BF16 = atomic(GLOBAL, 4), Global { 9: 0x52 if CDNA3_PLUS, 12: 0x5a };
    GLOBAL_ATOMIC_PK_ADD_BF16_RTN = atomic(GLOBAL, 4).returns(), Global { 9: 0x52 if CDNA3_PLUS, 12: 0x5a };
    GLOBAL_ATOMIC_CMPSWAP_F64 / "global_atomic_fcmpswap_x2" = cmpswap(GLOBAL, 8), Global { 10: 0x5e };
    GLOBAL_ATOMIC_CMPSWAP_F64_RTN / "global_atomic_fcmpswap_x2" = cmpswap(GLOBAL, 8).returns(),
        Global { 10: 0x5e };
    GLOBAL_ATOMIC_MIN_F64 / "global_atomic_fmin_x2" = atomic(GLOBAL, 8),
        Global { 9: 0x50 as "global_atomic_min_f64" if CDNA2_PLUS, 10: 0x5f };
    GLOBAL_ATOMIC_MIN_F64_RTN / "global_atomic_fmin_x2" = atomic(GLOBAL, 8).returns(),
        Global { 9: 0x50 as "global_atomic_min_f64" if CDNA2_PLUS, 10: 0x5f };
    GLOBAL_ATOMIC_MAX_F64 / "global_atomic_fmax_x2" = atomic(GLOBAL, 8),
        Global { 9: 0x51 as "global_atomic_max_f64" if CDNA2_PLUS, 10: 0x60 };
    GLOBAL_ATOMIC_MAX_F64_RTN / "global_atomic_fmax_x2" = atomic(GLOBAL, 8).returns(),
        Global { 9: 0x51 as "global_atomic_max_f64" if CDNA2_PLUS, 10: 0x60 };
    GLOBAL_ATOMIC_ADD_F64 = atomic(GLOBAL, 8), Global { 9: 0x4f if CDNA2_PLUS };
    GLOBAL_ATOMIC_ADD_F64_RTN = atomic(GLOBAL, 8).returns(), Global { 9: 0x4f if CDNA2_PLUS };
}
