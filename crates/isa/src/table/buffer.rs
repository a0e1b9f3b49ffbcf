//! Accesses through a buffer descriptor, and the cache controls before gfx12.

use super::shapes::*;

rows! {
    buffer:
    BUFFER_LOAD_U8 / "buffer_load_ubyte" = load(BUFFER, 1),
        Buffer { 6..=7: 0x08, 8..=9: 0x10, 10: 0x08, 11..=12: 0x10 };
    BUFFER_LOAD_I8 / "buffer_load_sbyte" = load(BUFFER, 1), SIGN_EXTENDS,
        Buffer { 6..=7: 0x09, 8..=9: 0x11, 10: 0x09, 11..=12: 0x11 };
    BUFFER_LOAD_U16 / "buffer_load_ushort" = load(BUFFER, 2),
        Buffer { 6..=7: 0x0a, 8..=9: 0x12, 10: 0x0a, 11..=12: 0x12 };
    BUFFER_LOAD_I16 / "buffer_load_sshort" = load(BUFFER, 2), SIGN_EXTENDS,
        Buffer { 6..=7: 0x0b, 8..=9: 0x13, 10: 0x0b, 11..=12: 0x13 };
    BUFFER_LOAD_B32 / "buffer_load_dword" = load(BUFFER, 4),
        Buffer { 6..=7: 0x0c, 8..=9: 0x14, 10: 0x0c, 11..=12: 0x14 };
    BUFFER_LOAD_B64 / "buffer_load_dwordx2" = load(BUFFER, 8),
        Buffer { 6..=7: 0x0d, 8..=9: 0x15, 10: 0x0d, 11..=12: 0x15 };
    BUFFER_LOAD_B96 / "buffer_load_dwordx3" = load(BUFFER, 12),
        Buffer { 6..=7: 0x0f, 8..=9: 0x16, 10: 0x0f, 11..=12: 0x16 };
    BUFFER_LOAD_B128 / "buffer_load_dwordx4" = load(BUFFER, 16),
        Buffer { 6..=7: 0x0e, 8..=9: 0x17, 10: 0x0e, 11..=12: 0x17 };
    BUFFER_STORE_B8 / "buffer_store_byte" = store(BUFFER, 1), Buffer { 6..=12: 0x18 };
    BUFFER_STORE_B16 / "buffer_store_short" = store(BUFFER, 2), Buffer { 6..=10: 0x1a, 11..=12: 0x19 };
    BUFFER_STORE_B32 / "buffer_store_dword" = store(BUFFER, 4), Buffer { 6..=10: 0x1c, 11..=12: 0x1a };
    BUFFER_STORE_B64 / "buffer_store_dwordx2" = store(BUFFER, 8), Buffer { 6..=10: 0x1d, 11..=12: 0x1b };
    BUFFER_STORE_B96 / "buffer_store_dwordx3" = store(BUFFER, 12),
        Buffer { 6..=7: 0x1f, 8..=9: 0x1e, 10: 0x1f, 11..=12: 0x1c };
    BUFFER_STORE_B128 / "buffer_store_dwordx4" = store(BUFFER, 16),
        Buffer { 6..=7: 0x1e, 8..=9: 0x1f, 10: 0x1e, 11..=12: 0x1d };
    BUFFER_LOAD_D16_U8 / "buffer_load_ubyte_d16" = load_d16(BUFFER, 1),
        Buffer { 9..=10: 0x20, 11..=12: 0x1e };
    BUFFER_LOAD_D16_I8 / "buffer_load_sbyte_d16" = load_d16(BUFFER, 1), SIGN_EXTENDS,
        Buffer { 9..=10: 0x22, 11..=12: 0x1f };
    BUFFER_LOAD_D16_B16 / "buffer_load_short_d16" = load_d16(BUFFER, 2),
        Buffer { 9..=10: 0x24, 11..=12: 0x20 };
    BUFFER_LOAD_D16_HI_U8 / "buffer_load_ubyte_d16_hi" = load_d16(BUFFER, 1), HIGH_HALF,
        Buffer { 9..=12: 0x21 };
    BUFFER_LOAD_D16_HI_I8 / "buffer_load_sbyte_d16_hi" = load_d16(BUFFER, 1), SIGN_EXTENDS | HIGH_HALF,
        Buffer { 9..=10: 0x23, 11..=12: 0x22 };
    BUFFER_LOAD_D16_HI_B16 / "buffer_load_short_d16_hi" = load_d16(BUFFER, 2), HIGH_HALF,
        Buffer { 9..=10: 0x25, 11..=12: 0x23 };
    BUFFER_STORE_D16_HI_B8 / "buffer_store_byte_d16_hi" = store(BUFFER, 1), HIGH_HALF,
        Buffer { 9..=10: 0x19, 11..=12: 0x24 };
    BUFFER_STORE_D16_HI_B16 / "buffer_store_short_d16_hi" = store(BUFFER, 2), HIGH_HALF,
        Buffer { 9..=10: 0x1b, 11..=12: 0x25 };
    BUFFER_GL0_INV = nothing(), CACHE_CONTROL | SIDE_EFFECTS, Buffer { 10: 0x71, 11: 0x2b };
    BUFFER_GL1_INV = nothing(), CACHE_CONTROL | SIDE_EFFECTS, Buffer { 10: 0x72, 11: 0x2c };
    BUFFER_ATOMIC_SWAP_B32 / "buffer_atomic_swap" = atomic(BUFFER, 4),
        Buffer { 6..=7: 0x30, 8..=9: 0x40, 10: 0x30, 11..=12: 0x33 };
    BUFFER_ATOMIC_SWAP_B32_RTN / "buffer_atomic_swap" = atomic(BUFFER, 4).returns_in_data(),
        Buffer { 6..=7: 0x30, 8..=9: 0x40, 10: 0x30, 11..=12: 0x33 };
    BUFFER_ATOMIC_CMPSWAP_B32 / "buffer_atomic_cmpswap" = cmpswap(BUFFER, 4),
        Buffer { 6..=7: 0x31, 8..=9: 0x41, 10: 0x31, 11..=12: 0x34 };
    BUFFER_ATOMIC_CMPSWAP_B32_RTN / "buffer_atomic_cmpswap" = cmpswap(BUFFER, 4).returns_in_data(),
        Buffer { 6..=7: 0x31, 8..=9: 0x41, 10: 0x31, 11..=12: 0x34 };
    BUFFER_ATOMIC_ADD_U32 / "buffer_atomic_add" = atomic(BUFFER, 4),
        Buffer { 6..=7: 0x32, 8..=9: 0x42, 10: 0x32, 11..=12: 0x35 };
    BUFFER_ATOMIC_ADD_U32_RTN / "buffer_atomic_add" = atomic(BUFFER, 4).returns_in_data(),
        Buffer { 6..=7: 0x32, 8..=9: 0x42, 10: 0x32, 11..=12: 0x35 };
    BUFFER_ATOMIC_SUB_U32 / "buffer_atomic_sub" = atomic(BUFFER, 4),
        Buffer { 6..=7: 0x33, 8..=9: 0x43, 10: 0x33, 11..=12: 0x36 };
    BUFFER_ATOMIC_SUB_U32_RTN / "buffer_atomic_sub" = atomic(BUFFER, 4).returns_in_data(),
        Buffer { 6..=7: 0x33, 8..=9: 0x43, 10: 0x33, 11..=12: 0x36 };
    BUFFER_ATOMIC_CSUB_U32 / "buffer_atomic_csub" = atomic(BUFFER, 4),
        Buffer { 10: 0x34 if GFX10_3_PLUS, 11: 0x37, 12: 0x37 as "buffer_atomic_sub_clamp_u32" };
    BUFFER_ATOMIC_CSUB_U32_RTN / "buffer_atomic_csub" = atomic(BUFFER, 4).returns_in_data(),
        Buffer { 10: 0x34 if GFX10_3_PLUS, 11: 0x37, 12: 0x37 as "buffer_atomic_sub_clamp_u32" };
    BUFFER_ATOMIC_MIN_I32 / "buffer_atomic_smin" = atomic(BUFFER, 4),
        Buffer { 6..=7: 0x35, 8..=9: 0x44, 10: 0x35, 11..=12: 0x38 };
    BUFFER_ATOMIC_MIN_I32_RTN / "buffer_atomic_smin" = atomic(BUFFER, 4).returns_in_data(),
        Buffer { 6..=7: 0x35, 8..=9: 0x44, 10: 0x35, 11..=12: 0x38 };
    BUFFER_ATOMIC_MIN_U32 / "buffer_atomic_umin" = atomic(BUFFER, 4),
        Buffer { 6..=7: 0x36, 8..=9: 0x45, 10: 0x36, 11..=12: 0x39 };
    BUFFER_ATOMIC_MIN_U32_RTN / "buffer_atomic_umin" = atomic(BUFFER, 4).returns_in_data(),
        Buffer { 6..=7: 0x36, 8..=9: 0x45, 10: 0x36, 11..=12: 0x39 };
    BUFFER_ATOMIC_MAX_I32 / "buffer_atomic_smax" = atomic(BUFFER, 4),
        Buffer { 6..=7: 0x37, 8..=9: 0x46, 10: 0x37, 11..=12: 0x3a };
    BUFFER_ATOMIC_MAX_I32_RTN / "buffer_atomic_smax" = atomic(BUFFER, 4).returns_in_data(),
        Buffer { 6..=7: 0x37, 8..=9: 0x46, 10: 0x37, 11..=12: 0x3a };
    BUFFER_ATOMIC_MAX_U32 / "buffer_atomic_umax" = atomic(BUFFER, 4),
        Buffer { 6..=7: 0x38, 8..=9: 0x47, 10: 0x38, 11..=12: 0x3b };
    BUFFER_ATOMIC_MAX_U32_RTN / "buffer_atomic_umax" = atomic(BUFFER, 4).returns_in_data(),
        Buffer { 6..=7: 0x38, 8..=9: 0x47, 10: 0x38, 11..=12: 0x3b };
    BUFFER_ATOMIC_AND_B32 / "buffer_atomic_and" = atomic(BUFFER, 4),
        Buffer { 6..=7: 0x39, 8..=9: 0x48, 10: 0x39, 11..=12: 0x3c };
    BUFFER_ATOMIC_AND_B32_RTN / "buffer_atomic_and" = atomic(BUFFER, 4).returns_in_data(),
        Buffer { 6..=7: 0x39, 8..=9: 0x48, 10: 0x39, 11..=12: 0x3c };
    BUFFER_ATOMIC_OR_B32 / "buffer_atomic_or" = atomic(BUFFER, 4),
        Buffer { 6..=7: 0x3a, 8..=9: 0x49, 10: 0x3a, 11..=12: 0x3d };
    BUFFER_ATOMIC_OR_B32_RTN / "buffer_atomic_or" = atomic(BUFFER, 4).returns_in_data(),
        Buffer { 6..=7: 0x3a, 8..=9: 0x49, 10: 0x3a, 11..=12: 0x3d };
    BUFFER_ATOMIC_XOR_B32 / "buffer_atomic_xor" = atomic(BUFFER, 4),
        Buffer { 6..=7: 0x3b, 8..=9: 0x4a, 10: 0x3b, 11..=12: 0x3e };
    BUFFER_ATOMIC_XOR_B32_RTN / "buffer_atomic_xor" = atomic(BUFFER, 4).returns_in_data(),
        Buffer { 6..=7: 0x3b, 8..=9: 0x4a, 10: 0x3b, 11..=12: 0x3e };
    BUFFER_ATOMIC_INC_U32 / "buffer_atomic_inc" = atomic(BUFFER, 4),
        Buffer { 6..=7: 0x3c, 8..=9: 0x4b, 10: 0x3c, 11..=12: 0x3f };
    BUFFER_ATOMIC_INC_U32_RTN / "buffer_atomic_inc" = atomic(BUFFER, 4).returns_in_data(),
        Buffer { 6..=7: 0x3c, 8..=9: 0x4b, 10: 0x3c, 11..=12: 0x3f };
    BUFFER_ATOMIC_DEC_U32 / "buffer_atomic_dec" = atomic(BUFFER, 4),
        Buffer { 6..=7: 0x3d, 8..=9: 0x4c, 10: 0x3d, 11..=12: 0x40 };
    BUFFER_ATOMIC_DEC_U32_RTN / "buffer_atomic_dec" = atomic(BUFFER, 4).returns_in_data(),
        Buffer { 6..=7: 0x3d, 8..=9: 0x4c, 10: 0x3d, 11..=12: 0x40 };
    BUFFER_ATOMIC_SWAP_B64 / "buffer_atomic_swap_x2" = atomic(BUFFER, 8),
        Buffer { 6..=7: 0x50, 8..=9: 0x60, 10: 0x50, 11..=12: 0x41 };
    BUFFER_ATOMIC_SWAP_B64_RTN / "buffer_atomic_swap_x2" = atomic(BUFFER, 8).returns_in_data(),
        Buffer { 6..=7: 0x50, 8..=9: 0x60, 10: 0x50, 11..=12: 0x41 };
    BUFFER_ATOMIC_CMPSWAP_B64 / "buffer_atomic_cmpswap_x2" = cmpswap(BUFFER, 8),
        Buffer { 6..=7: 0x51, 8..=9: 0x61, 10: 0x51, 11..=12: 0x42 };
    BUFFER_ATOMIC_CMPSWAP_B64_RTN / "buffer_atomic_cmpswap_x2" = cmpswap(BUFFER, 8).returns_in_data(),
        Buffer { 6..=7: 0x51, 8..=9: 0x61, 10: 0x51, 11..=12: 0x42 };
    BUFFER_ATOMIC_ADD_U64 / "buffer_atomic_add_x2" = atomic(BUFFER, 8),
        Buffer { 6..=7: 0x52, 8..=9: 0x62, 10: 0x52, 11..=12: 0x43 };
    BUFFER_ATOMIC_ADD_U64_RTN / "buffer_atomic_add_x2" = atomic(BUFFER, 8).returns_in_data(),
        Buffer { 6..=7: 0x52, 8..=9: 0x62, 10: 0x52, 11..=12: 0x43 };
    BUFFER_ATOMIC_SUB_U64 / "buffer_atomic_sub_x2" = atomic(BUFFER, 8),
        Buffer { 6..=7: 0x53, 8..=9: 0x63, 10: 0x53, 11..=12: 0x44 };
    BUFFER_ATOMIC_SUB_U64_RTN / "buffer_atomic_sub_x2" = atomic(BUFFER, 8).returns_in_data(),
        Buffer { 6..=7: 0x53, 8..=9: 0x63, 10: 0x53, 11..=12: 0x44 };
    BUFFER_ATOMIC_MIN_I64 / "buffer_atomic_smin_x2" = atomic(BUFFER, 8),
        Buffer { 6..=7: 0x55, 8..=9: 0x64, 10: 0x55, 11..=12: 0x45 };
    BUFFER_ATOMIC_MIN_I64_RTN / "buffer_atomic_smin_x2" = atomic(BUFFER, 8).returns_in_data(),
        Buffer { 6..=7: 0x55, 8..=9: 0x64, 10: 0x55, 11..=12: 0x45 };
    BUFFER_ATOMIC_MIN_U64 / "buffer_atomic_umin_x2" = atomic(BUFFER, 8),
        Buffer { 6..=7: 0x56, 8..=9: 0x65, 10: 0x56, 11..=12: 0x46 };
    BUFFER_ATOMIC_MIN_U64_RTN / "buffer_atomic_umin_x2" = atomic(BUFFER, 8).returns_in_data(),
        Buffer { 6..=7: 0x56, 8..=9: 0x65, 10: 0x56, 11..=12: 0x46 };
    BUFFER_ATOMIC_MAX_I64 / "buffer_atomic_smax_x2" = atomic(BUFFER, 8),
        Buffer { 6..=7: 0x57, 8..=9: 0x66, 10: 0x57, 11..=12: 0x47 };
    BUFFER_ATOMIC_MAX_I64_RTN / "buffer_atomic_smax_x2" = atomic(BUFFER, 8).returns_in_data(),
        Buffer { 6..=7: 0x57, 8..=9: 0x66, 10: 0x57, 11..=12: 0x47 };
    BUFFER_ATOMIC_MAX_U64 / "buffer_atomic_umax_x2" = atomic(BUFFER, 8),
        Buffer { 6..=7: 0x58, 8..=9: 0x67, 10: 0x58, 11..=12: 0x48 };
    BUFFER_ATOMIC_MAX_U64_RTN / "buffer_atomic_umax_x2" = atomic(BUFFER, 8).returns_in_data(),
        Buffer { 6..=7: 0x58, 8..=9: 0x67, 10: 0x58, 11..=12: 0x48 };
    BUFFER_ATOMIC_AND_B64 / "buffer_atomic_and_x2" = atomic(BUFFER, 8),
        Buffer { 6..=7: 0x59, 8..=9: 0x68, 10: 0x59, 11..=12: 0x49 };
    BUFFER_ATOMIC_AND_B64_RTN / "buffer_atomic_and_x2" = atomic(BUFFER, 8).returns_in_data(),
        Buffer { 6..=7: 0x59, 8..=9: 0x68, 10: 0x59, 11..=12: 0x49 };
    BUFFER_ATOMIC_OR_B64 / "buffer_atomic_or_x2" = atomic(BUFFER, 8),
        Buffer { 6..=7: 0x5a, 8..=9: 0x69, 10: 0x5a, 11..=12: 0x4a };
    BUFFER_ATOMIC_OR_B64_RTN / "buffer_atomic_or_x2" = atomic(BUFFER, 8).returns_in_data(),
        Buffer { 6..=7: 0x5a, 8..=9: 0x69, 10: 0x5a, 11..=12: 0x4a };
    BUFFER_ATOMIC_XOR_B64 / "buffer_atomic_xor_x2" = atomic(BUFFER, 8),
        Buffer { 6..=7: 0x5b, 8..=9: 0x6a, 10: 0x5b, 11..=12: 0x4b };
    BUFFER_ATOMIC_XOR_B64_RTN / "buffer_atomic_xor_x2" = atomic(BUFFER, 8).returns_in_data(),
        Buffer { 6..=7: 0x5b, 8..=9: 0x6a, 10: 0x5b, 11..=12: 0x4b };
    BUFFER_ATOMIC_INC_U64 / "buffer_atomic_inc_x2" = atomic(BUFFER, 8),
        Buffer { 6..=7: 0x5c, 8..=9: 0x6b, 10: 0x5c, 11..=12: 0x4c };
    BUFFER_ATOMIC_INC_U64_RTN / "buffer_atomic_inc_x2" = atomic(BUFFER, 8).returns_in_data(),
        Buffer { 6..=7: 0x5c, 8..=9: 0x6b, 10: 0x5c, 11..=12: 0x4c };
    BUFFER_ATOMIC_DEC_U64 / "buffer_atomic_dec_x2" = atomic(BUFFER, 8),
        Buffer { 6..=7: 0x5d, 8..=9: 0x6c, 10: 0x5d, 11..=12: 0x4d };
    BUFFER_ATOMIC_DEC_U64_RTN / "buffer_atomic_dec_x2" = atomic(BUFFER, 8).returns_in_data(),
        Buffer { 6..=7: 0x5d, 8..=9: 0x6c, 10: 0x5d, 11..=12: 0x4d };
    BUFFER_ATOMIC_CMPSWAP_F32 / "buffer_atomic_fcmpswap" = cmpswap(BUFFER, 4),
        Buffer { 6..=7: 0x3e, 10: 0x3e, 11: 0x50 };
    BUFFER_ATOMIC_CMPSWAP_F32_RTN / "buffer_atomic_fcmpswap" = cmpswap(BUFFER, 4).returns_in_data(),
        Buffer { 6..=7: 0x3e, 10: 0x3e, 11: 0x50 };
    BUFFER_ATOMIC_MIN_F32 / "buffer_atomic_fmin" = atomic(BUFFER, 4),
        Buffer { 6..=7: 0x3f, 10: 0x3f, 11: 0x51, 12: 0x51 as "buffer_atomic_min_num_f32" };
    BUFFER_ATOMIC_MIN_F32_RTN / "buffer_atomic_fmin" = atomic(BUFFER, 4).returns_in_data(),
        Buffer { 6..=7: 0x3f, 10: 0x3f, 11: 0x51, 12: 0x51 as "buffer_atomic_min_num_f32" };
    BUFFER_ATOMIC_MAX_F32 / "buffer_atomic_fmax" = atomic(BUFFER, 4),
        Buffer { 6..=7: 0x40, 10: 0x40, 11: 0x52, 12: 0x52 as "buffer_atomic_max_num_f32" };
    BUFFER_ATOMIC_MAX_F32_RTN / "buffer_atomic_fmax" = atomic(BUFFER, 4).returns_in_data(),
        Buffer { 6..=7: 0x40, 10: 0x40, 11: 0x52, 12: 0x52 as "buffer_atomic_max_num_f32" };
    BUFFER_ATOMIC_ADD_F32 = atomic(BUFFER, 4), Buffer { 9: 0x4d if CDNA1_PLUS, 11..=12: 0x56 };
    BUFFER_ATOMIC_ADD_F32_RTN = atomic(BUFFER, 4).returns_in_data(),
        Buffer { 9: 0x4d if CDNA2_PLUS, 11..=12: 0x56 };
    BUFFER_ATOMIC_COND_SUB_U32 = atomic(BUFFER, 4), Buffer { 12: 0x50 };
    BUFFER_ATOMIC_COND_SUB_U32_RTN = atomic(BUFFER, 4).returns_in_data(), Buffer { 12: 0x50 };
    BUFFER_ATOMIC_PK_ADD_F16 = atomic(BUFFER, 4), Buffer { 9: 0x4e if CDNA1_PLUS, 12: 0x59 };
    BUFFER_ATOMIC_PK_ADD_F16_RTN = atomic(BUFFER, 4).returns_in_data(),
        Buffer { 9: 0x4e if CDNA2_PLUS, 12: 0x59 };
    BUFFER_ATOMIC_PK_ADD_BF16 = atomic(BUFFER, 4), Buffer { 9: 0x52 if CDNA4_PLUS, 12: 0x5a };
    BUFFER_ATOMIC_PK_ADD_BF16_RTN = atomic(BUFFER, 4).returns_in_data(),
        Buffer { 9: 0x52 if CDNA4_PLUS, 12: 0x5a };
    BUFFER_ATOMIC_CMPSWAP_F64 / "buffer_atomic_fcmpswap_x2" = cmpswap(BUFFER, 8),
        Buffer { 6..=7: 0x5e, 10: 0x5e };
    BUFFER_ATOMIC_CMPSWAP_F64_RTN / "buffer_atomic_fcmpswap_x2" = cmpswap(BUFFER, 8).returns_in_data(),
        Buffer { 6..=7: 0x5e, 10: 0x5e };
    BUFFER_ATOMIC_MIN_F64 / "buffer_atomic_fmin_x2" = atomic(BUFFER, 8),
        Buffer { 6..=7: 0x5f, 9: 0x50 as "buffer_atomic_min_f64" if CDNA2_PLUS, 10: 0x5f };
    BUFFER_ATOMIC_MIN_F64_RTN / "buffer_atomic_fmin_x2" = atomic(BUFFER, 8).returns_in_data(),
        Buffer { 6..=7: 0x5f, 9: 0x50 as "buffer_atomic_min_f64" if CDNA2_PLUS, 10: 0x5f };
    BUFFER_ATOMIC_MAX_F64 / "buffer_atomic_fmax_x2" = atomic(BUFFER, 8),
        Buffer { 6..=7: 0x60, 9: 0x51 as "buffer_atomic_max_f64" if CDNA2_PLUS, 10: 0x60 };
    BUFFER_ATOMIC_MAX_F64_RTN / "buffer_atomic_fmax_x2" = atomic(BUFFER, 8).returns_in_data(),
        Buffer { 6..=7: 0x60, 9: 0x51 as "buffer_atomic_max_f64" if CDNA2_PLUS, 10: 0x60 };
    BUFFER_WBL2 = nothing(), CACHE_CONTROL | SIDE_EFFECTS, Buffer { 9: 0x28 if CDNA2_PLUS };
    BUFFER_INV = nothing(), CACHE_CONTROL | SIDE_EFFECTS, Buffer { 9: 0x29 if CDNA3_PLUS };
    BUFFER_ATOMIC_ADD_F64 = atomic(BUFFER, 8), Buffer { 9: 0x4f if CDNA2_PLUS };
    BUFFER_ATOMIC_ADD_F64_RTN = atomic(BUFFER, 8).returns_in_data(), Buffer { 9: 0x4f if CDNA2_PLUS };
    BUFFER_WBINVL1 = nothing(), CACHE_CONTROL | SIDE_EFFECTS,
        Buffer { 6..=7: 0x71, 8: 0x3e, 9: 0x3e if NOT_CDNA3_PLUS };
    BUFFER_WBINVL1_VOL = nothing(), CACHE_CONTROL | SIDE_EFFECTS,
        Buffer { 7: 0x70, 8: 0x3f, 9: 0x3f if NOT_CDNA3_PLUS };
    BUFFER_INVL2 = nothing(), CACHE_CONTROL | SIDE_EFFECTS, Buffer { 9: 0x29 if CDNA2_PLUS & NOT_CDNA3_PLUS };
    BUFFER_WBINVL1_SC = nothing(), CACHE_CONTROL | SIDE_EFFECTS, Buffer { 6: 0x70 };
}
