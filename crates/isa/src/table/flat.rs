//! Accesses through a generic address.

use super::shapes::*;

rows! {
    flat:
    FLAT_LOAD_U8 / "flat_load_ubyte" = load(FLAT, 1), Flat { 7: 0x08, 8..=9: 0x10, 10: 0x08, 11..=12: 0x10 };
    FLAT_LOAD_I8 / "flat_load_sbyte" = load(FLAT, 1), SIGN_EXTENDS,
        Flat { 7: 0x09, 8..=9: 0x11, 10: 0x09, 11..=12: 0x11 };
    FLAT_LOAD_U16 / "flat_load_ushort" = load(FLAT, 2),
        Flat { 7: 0x0a, 8..=9: 0x12, 10: 0x0a, 11..=12: 0x12 };
    FLAT_LOAD_I16 / "flat_load_sshort" = load(FLAT, 2), SIGN_EXTENDS,
        Flat { 7: 0x0b, 8..=9: 0x13, 10: 0x0b, 11..=12: 0x13 };
    FLAT_LOAD_B32 / "flat_load_dword" = load(FLAT, 4), Flat { 7: 0x0c, 8..=9: 0x14, 10: 0x0c, 11..=12: 0x14 };
    FLAT_LOAD_B64 / "flat_load_dwordx2" = load(FLAT, 8),
        Flat { 7: 0x0d, 8..=9: 0x15, 10: 0x0d, 11..=12: 0x15 };
    FLAT_LOAD_B96 / "flat_load_dwordx3" = load(FLAT, 12),
        Flat { 7: 0x0f, 8..=9: 0x16, 10: 0x0f, 11..=12: 0x16 };
    FLAT_LOAD_B128 / "flat_load_dwordx4" = load(FLAT, 16),
        Flat { 7: 0x0e, 8..=9: 0x17, 10: 0x0e, 11..=12: 0x17 };
    FLAT_STORE_B8 / "flat_store_byte" = store(FLAT, 1), Flat { 7..=12: 0x18 };
    FLAT_STORE_B16 / "flat_store_short" = store(FLAT, 2), Flat { 7..=10: 0x1a, 11..=12: 0x19 };
    FLAT_STORE_B32 / "flat_store_dword" = store(FLAT, 4), Flat { 7..=10: 0x1c, 11..=12: 0x1a };
    FLAT_STORE_B64 / "flat_store_dwordx2" = store(FLAT, 8), Flat { 7..=10: 0x1d, 11..=12: 0x1b };
    FLAT_STORE_B96 / "flat_store_dwordx3" = store(FLAT, 12),
        Flat { 7: 0x1f, 8..=9: 0x1e, 10: 0x1f, 11..=12: 0x1c };
    FLAT_STORE_B128 / "flat_store_dwordx4" = store(FLAT, 16),
        Flat { 7: 0x1e, 8..=9: 0x1f, 10: 0x1e, 11..=12: 0x1d };
    FLAT_LOAD_D16_U8 / "flat_load_ubyte_d16" = load_d16(FLAT, 1), Flat { 9..=10: 0x20, 11..=12: 0x1e };
    FLAT_LOAD_D16_I8 / "flat_load_sbyte_d16" = load_d16(FLAT, 1), SIGN_EXTENDS,
        Flat { 9..=10: 0x22, 11..=12: 0x1f };
    FLAT_LOAD_D16_B16 / "flat_load_short_d16" = load_d16(FLAT, 2), Flat { 9..=10: 0x24, 11..=12: 0x20 };
    FLAT_LOAD_D16_HI_U8 / "flat_load_ubyte_d16_hi" = load_d16(FLAT, 1), HIGH_HALF, Flat { 9..=12: 0x21 };
    FLAT_LOAD_D16_HI_I8 / "flat_load_sbyte_d16_hi" = load_d16(FLAT, 1), SIGN_EXTENDS | HIGH_HALF,
        Flat { 9..=10: 0x23, 11..=12: 0x22 };
    FLAT_LOAD_D16_HI_B16 / "flat_load_short_d16_hi" = load_d16(FLAT, 2), HIGH_HALF,
        Flat { 9..=10: 0x25, 11..=12: 0x23 };
    FLAT_STORE_D16_HI_B8 / "flat_store_byte_d16_hi" = store(FLAT, 1), HIGH_HALF,
        Flat { 9..=10: 0x19, 11..=12: 0x24 };
    FLAT_STORE_D16_HI_B16 / "flat_store_short_d16_hi" = store(FLAT, 2), HIGH_HALF,
        Flat { 9..=10: 0x1b, 11..=12: 0x25 };
    FLAT_ATOMIC_SWAP_B32 / "flat_atomic_swap" = atomic(FLAT, 4),
        Flat { 7: 0x30, 8..=9: 0x40, 10: 0x30, 11..=12: 0x33 };
    FLAT_ATOMIC_SWAP_B32_RTN / "flat_atomic_swap" = atomic(FLAT, 4).returns(),
        Flat { 7: 0x30, 8..=9: 0x40, 10: 0x30, 11..=12: 0x33 };
    FLAT_ATOMIC_CMPSWAP_B32 / "flat_atomic_cmpswap" = cmpswap(FLAT, 4),
        Flat { 7: 0x31, 8..=9: 0x41, 10: 0x31, 11..=12: 0x34 };
    FLAT_ATOMIC_CMPSWAP_B32_RTN / "flat_atomic_cmpswap" = cmpswap(FLAT, 4).returns(),
        Flat { 7: 0x31, 8..=9: 0x41, 10: 0x31, 11..=12: 0x34 };
    FLAT_ATOMIC_ADD_U32 / "flat_atomic_add" = atomic(FLAT, 4),
        Flat { 7: 0x32, 8..=9: 0x42, 10: 0x32, 11..=12: 0x35 };
    FLAT_ATOMIC_ADD_U32_RTN / "flat_atomic_add" = atomic(FLAT, 4).returns(),
        Flat { 7: 0x32, 8..=9: 0x42, 10: 0x32, 11..=12: 0x35 };
    FLAT_ATOMIC_SUB_U32 / "flat_atomic_sub" = atomic(FLAT, 4),
        Flat { 7: 0x33, 8..=9: 0x43, 10: 0x33, 11..=12: 0x36 };
    FLAT_ATOMIC_SUB_U32_RTN / "flat_atomic_sub" = atomic(FLAT, 4).returns(),
        Flat { 7: 0x33, 8..=9: 0x43, 10: 0x33, 11..=12: 0x36 };
    FLAT_ATOMIC_MIN_I32 / "flat_atomic_smin" = atomic(FLAT, 4),
        Flat { 7: 0x35, 8..=9: 0x44, 10: 0x35, 11..=12: 0x38 };
    FLAT_ATOMIC_MIN_I32_RTN / "flat_atomic_smin" = atomic(FLAT, 4).returns(),
        Flat { 7: 0x35, 8..=9: 0x44, 10: 0x35, 11..=12: 0x38 };
    FLAT_ATOMIC_MIN_U32 / "flat_atomic_umin" = atomic(FLAT, 4),
        Flat { 7: 0x36, 8..=9: 0x45, 10: 0x36, 11..=12: 0x39 };
    FLAT_ATOMIC_MIN_U32_RTN / "flat_atomic_umin" = atomic(FLAT, 4).returns(),
        Flat { 7: 0x36, 8..=9: 0x45, 10: 0x36, 11..=12: 0x39 };
    FLAT_ATOMIC_MAX_I32 / "flat_atomic_smax" = atomic(FLAT, 4),
        Flat { 7: 0x37, 8..=9: 0x46, 10: 0x37, 11..=12: 0x3a };
    FLAT_ATOMIC_MAX_I32_RTN / "flat_atomic_smax" = atomic(FLAT, 4).returns(),
        Flat { 7: 0x37, 8..=9: 0x46, 10: 0x37, 11..=12: 0x3a };
    FLAT_ATOMIC_MAX_U32 / "flat_atomic_umax" = atomic(FLAT, 4),
        Flat { 7: 0x38, 8..=9: 0x47, 10: 0x38, 11..=12: 0x3b };
    FLAT_ATOMIC_MAX_U32_RTN / "flat_atomic_umax" = atomic(FLAT, 4).returns(),
        Flat { 7: 0x38, 8..=9: 0x47, 10: 0x38, 11..=12: 0x3b };
    FLAT_ATOMIC_AND_B32 / "flat_atomic_and" = atomic(FLAT, 4),
        Flat { 7: 0x39, 8..=9: 0x48, 10: 0x39, 11..=12: 0x3c };
    FLAT_ATOMIC_AND_B32_RTN / "flat_atomic_and" = atomic(FLAT, 4).returns(),
        Flat { 7: 0x39, 8..=9: 0x48, 10: 0x39, 11..=12: 0x3c };
    FLAT_ATOMIC_OR_B32 / "flat_atomic_or" = atomic(FLAT, 4),
        Flat { 7: 0x3a, 8..=9: 0x49, 10: 0x3a, 11..=12: 0x3d };
    FLAT_ATOMIC_OR_B32_RTN / "flat_atomic_or" = atomic(FLAT, 4).returns(),
        Flat { 7: 0x3a, 8..=9: 0x49, 10: 0x3a, 11..=12: 0x3d };
    FLAT_ATOMIC_XOR_B32 / "flat_atomic_xor" = atomic(FLAT, 4),
        Flat { 7: 0x3b, 8..=9: 0x4a, 10: 0x3b, 11..=12: 0x3e };
    FLAT_ATOMIC_XOR_B32_RTN / "flat_atomic_xor" = atomic(FLAT, 4).returns(),
        Flat { 7: 0x3b, 8..=9: 0x4a, 10: 0x3b, 11..=12: 0x3e };
    FLAT_ATOMIC_INC_U32 / "flat_atomic_inc" = atomic(FLAT, 4),
        Flat { 7: 0x3c, 8..=9: 0x4b, 10: 0x3c, 11..=12: 0x3f };
    FLAT_ATOMIC_INC_U32_RTN / "flat_atomic_inc" = atomic(FLAT, 4).returns(),
        Flat { 7: 0x3c, 8..=9: 0x4b, 10: 0x3c, 11..=12: 0x3f };
    FLAT_ATOMIC_DEC_U32 / "flat_atomic_dec" = atomic(FLAT, 4),
        Flat { 7: 0x3d, 8..=9: 0x4c, 10: 0x3d, 11..=12: 0x40 };
    FLAT_ATOMIC_DEC_U32_RTN / "flat_atomic_dec" = atomic(FLAT, 4).returns(),
        Flat { 7: 0x3d, 8..=9: 0x4c, 10: 0x3d, 11..=12: 0x40 };
    FLAT_ATOMIC_SWAP_B64 / "flat_atomic_swap_x2" = atomic(FLAT, 8),
        Flat { 7: 0x50, 8..=9: 0x60, 10: 0x50, 11..=12: 0x41 };
    FLAT_ATOMIC_SWAP_B64_RTN / "flat_atomic_swap_x2" = atomic(FLAT, 8).returns(),
        Flat { 7: 0x50, 8..=9: 0x60, 10: 0x50, 11..=12: 0x41 };
    FLAT_ATOMIC_CMPSWAP_B64 / "flat_atomic_cmpswap_x2" = cmpswap(FLAT, 8),
        Flat { 7: 0x51, 8..=9: 0x61, 10: 0x51, 11..=12: 0x42 };
    FLAT_ATOMIC_CMPSWAP_B64_RTN / "flat_atomic_cmpswap_x2" = cmpswap(FLAT, 8).returns(),
        Flat { 7: 0x51, 8..=9: 0x61, 10: 0x51, 11..=12: 0x42 };
    FLAT_ATOMIC_ADD_U64 / "flat_atomic_add_x2" = atomic(FLAT, 8),
        Flat { 7: 0x52, 8..=9: 0x62, 10: 0x52, 11..=12: 0x43 };
    FLAT_ATOMIC_ADD_U64_RTN / "flat_atomic_add_x2" = atomic(FLAT, 8).returns(),
        Flat { 7: 0x52, 8..=9: 0x62, 10: 0x52, 11..=12: 0x43 };
    FLAT_ATOMIC_SUB_U64 / "flat_atomic_sub_x2" = atomic(FLAT, 8),
        Flat { 7: 0x53, 8..=9: 0x63, 10: 0x53, 11..=12: 0x44 };
    FLAT_ATOMIC_SUB_U64_RTN / "flat_atomic_sub_x2" = atomic(FLAT, 8).returns(),
        Flat { 7: 0x53, 8..=9: 0x63, 10: 0x53, 11..=12: 0x44 };
    FLAT_ATOMIC_MIN_I64 / "flat_atomic_smin_x2" = atomic(FLAT, 8),
        Flat { 7: 0x55, 8..=9: 0x64, 10: 0x55, 11..=12: 0x45 };
    FLAT_ATOMIC_MIN_I64_RTN / "flat_atomic_smin_x2" = atomic(FLAT, 8).returns(),
        Flat { 7: 0x55, 8..=9: 0x64, 10: 0x55, 11..=12: 0x45 };
    FLAT_ATOMIC_MIN_U64 / "flat_atomic_umin_x2" = atomic(FLAT, 8),
        Flat { 7: 0x56, 8..=9: 0x65, 10: 0x56, 11..=12: 0x46 };
    FLAT_ATOMIC_MIN_U64_RTN / "flat_atomic_umin_x2" = atomic(FLAT, 8).returns(),
        Flat { 7: 0x56, 8..=9: 0x65, 10: 0x56, 11..=12: 0x46 };
    FLAT_ATOMIC_MAX_I64 / "flat_atomic_smax_x2" = atomic(FLAT, 8),
        Flat { 7: 0x57, 8..=9: 0x66, 10: 0x57, 11..=12: 0x47 };
    FLAT_ATOMIC_MAX_I64_RTN / "flat_atomic_smax_x2" = atomic(FLAT, 8).returns(),
        Flat { 7: 0x57, 8..=9: 0x66, 10: 0x57, 11..=12: 0x47 };
    FLAT_ATOMIC_MAX_U64 / "flat_atomic_umax_x2" = atomic(FLAT, 8),
        Flat { 7: 0x58, 8..=9: 0x67, 10: 0x58, 11..=12: 0x48 };
    FLAT_ATOMIC_MAX_U64_RTN / "flat_atomic_umax_x2" = atomic(FLAT, 8).returns(),
        Flat { 7: 0x58, 8..=9: 0x67, 10: 0x58, 11..=12: 0x48 };
    FLAT_ATOMIC_AND_B64 / "flat_atomic_and_x2" = atomic(FLAT, 8),
        Flat { 7: 0x59, 8..=9: 0x68, 10: 0x59, 11..=12: 0x49 };
    FLAT_ATOMIC_AND_B64_RTN / "flat_atomic_and_x2" = atomic(FLAT, 8).returns(),
        Flat { 7: 0x59, 8..=9: 0x68, 10: 0x59, 11..=12: 0x49 };
    FLAT_ATOMIC_OR_B64 / "flat_atomic_or_x2" = atomic(FLAT, 8),
        Flat { 7: 0x5a, 8..=9: 0x69, 10: 0x5a, 11..=12: 0x4a };
    FLAT_ATOMIC_OR_B64_RTN / "flat_atomic_or_x2" = atomic(FLAT, 8).returns(),
        Flat { 7: 0x5a, 8..=9: 0x69, 10: 0x5a, 11..=12: 0x4a };
    FLAT_ATOMIC_XOR_B64 / "flat_atomic_xor_x2" = atomic(FLAT, 8),
        Flat { 7: 0x5b, 8..=9: 0x6a, 10: 0x5b, 11..=12: 0x4b };
    FLAT_ATOMIC_XOR_B64_RTN / "flat_atomic_xor_x2" = atomic(FLAT, 8).returns(),
        Flat { 7: 0x5b, 8..=9: 0x6a, 10: 0x5b, 11..=12: 0x4b };
    FLAT_ATOMIC_INC_U64 / "flat_atomic_inc_x2" = atomic(FLAT, 8),
        Flat { 7: 0x5c, 8..=9: 0x6b, 10: 0x5c, 11..=12: 0x4c };
    FLAT_ATOMIC_INC_U64_RTN / "flat_atomic_inc_x2" = atomic(FLAT, 8).returns(),
        Flat { 7: 0x5c, 8..=9: 0x6b, 10: 0x5c, 11..=12: 0x4c };
    FLAT_ATOMIC_DEC_U64 / "flat_atomic_dec_x2" = atomic(FLAT, 8),
        Flat { 7: 0x5d, 8..=9: 0x6c, 10: 0x5d, 11..=12: 0x4d };
    FLAT_ATOMIC_DEC_U64_RTN / "flat_atomic_dec_x2" = atomic(FLAT, 8).returns(),
        Flat { 7: 0x5d, 8..=9: 0x6c, 10: 0x5d, 11..=12: 0x4d };
    FLAT_ATOMIC_CMPSWAP_F32 / "flat_atomic_fcmpswap" = cmpswap(FLAT, 4), Flat { 7: 0x3e, 10: 0x3e, 11: 0x50 };
    FLAT_ATOMIC_CMPSWAP_F32_RTN / "flat_atomic_fcmpswap" = cmpswap(FLAT, 4).returns(),
        Flat { 7: 0x3e, 10: 0x3e, 11: 0x50 };
    FLAT_ATOMIC_MIN_F32 / "flat_atomic_fmin" = atomic(FLAT, 4),
        Flat { 7: 0x3f, 10: 0x3f, 11: 0x51, 12: 0x51 as "flat_atomic_min_num_f32" };
    FLAT_ATOMIC_MIN_F32_RTN / "flat_atomic_fmin" = atomic(FLAT, 4).returns(),
        Flat { 7: 0x3f, 10: 0x3f, 11: 0x51, 12: 0x51 as "flat_atomic_min_num_f32" };
    FLAT_ATOMIC_MAX_F32 / "flat_atomic_fmax" = atomic(FLAT, 4),
        Flat { 7: 0x40, 10: 0x40, 11: 0x52, 12: 0x52 as "flat_atomic_max_num_f32" };
    FLAT_ATOMIC_MAX_F32_RTN / "flat_atomic_fmax" = atomic(FLAT, 4).returns(),
        Flat { 7: 0x40, 10: 0x40, 11: 0x52, 12: 0x52 as "flat_atomic_max_num_f32" };
    FLAT_ATOMIC_ADD_F32 = atomic(FLAT, 4), Flat { 9: 0x4d if CDNA3_PLUS, 11..=12: 0x56 };
    FLAT_ATOMIC_ADD_F32_RTN = atomic(FLAT, 4).returns(), Flat { 9: 0x4d if CDNA3_PLUS, 11..=12: 0x56 };
    FLAT_ATOMIC_CSUB_U32 = atomic(FLAT, 4), Flat { 12: 0x37 as "flat_atomic_sub_clamp_u32" };
    FLAT_ATOMIC_CSUB_U32_RTN = atomic(FLAT, 4).returns(), Flat { 12: 0x37 as "flat_atomic_sub_clamp_u32" };
    FLAT_ATOMIC_COND_SUB_U32 = atomic(FLAT, 4), Flat { 12: 0x50 };
    FLAT_ATOMIC_COND_SUB_U32_RTN = atomic(FLAT, 4).returns(), Flat { 12: 0x50 };
    FLAT_ATOMIC_PK_ADD_F16 = atomic(FLAT, 4), Flat { 9: 0x4e if CDNA3_PLUS, 12: 0x59 };
    FLAT_ATOMIC_PK_ADD_F16_RTN = atomic(FLAT, 4).returns(), Flat { 9: 0x4e if CDNA3_PLUS, 12: 0x59 };
    FLAT_ATOMIC_PK_ADD_BF16 = atomic(FLAT, 4), Flat { 9: 0x52 if CDNA3_PLUS, 12: 0x5a };
    FLAT_ATOMIC_PK_ADD_BF16_RTN = atomic(FLAT, 4).returns(), Flat { 9: 0x52 if CDNA3_PLUS, 12: 0x5a };
    FLAT_ATOMIC_CMPSWAP_F64 / "flat_atomic_fcmpswap_x2" = cmpswap(FLAT, 8), Flat { 7: 0x5e, 10: 0x5e };
    FLAT_ATOMIC_CMPSWAP_F64_RTN / "flat_atomic_fcmpswap_x2" = cmpswap(FLAT, 8).returns(),
        Flat { 7: 0x5e, 10: 0x5e };
    FLAT_ATOMIC_MIN_F64 / "flat_atomic_fmin_x2" = atomic(FLAT, 8),
        Flat { 7: 0x5f, 9: 0x50 as "flat_atomic_min_f64" if CDNA2_PLUS, 10: 0x5f };
    FLAT_ATOMIC_MIN_F64_RTN / "flat_atomic_fmin_x2" = atomic(FLAT, 8).returns(),
        Flat { 7: 0x5f, 9: 0x50 as "flat_atomic_min_f64" if CDNA2_PLUS, 10: 0x5f };
    FLAT_ATOMIC_MAX_F64 / "flat_atomic_fmax_x2" = atomic(FLAT, 8),
        Flat { 7: 0x60, 9: 0x51 as "flat_atomic_max_f64" if CDNA2_PLUS, 10: 0x60 };
    FLAT_ATOMIC_MAX_F64_RTN / "flat_atomic_fmax_x2" = atomic(FLAT, 8).returns(),
        Flat { 7: 0x60, 9: 0x51 as "flat_atomic_max_f64" if CDNA2_PLUS, 10: 0x60 };
    FLAT_ATOMIC_ADD_F64 = atomic(FLAT, 8), Flat { 9: 0x4f if CDNA2_PLUS };
    FLAT_ATOMIC_ADD_F64_RTN = atomic(FLAT, 8).returns(), Flat { 9: 0x4f if CDNA2_PLUS };
}
