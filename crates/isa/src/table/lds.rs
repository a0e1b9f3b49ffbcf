//! LDS accesses, and the lane exchanges that use its crossbar.

use super::shapes::*;

rows! {
    lds:
    DS_ADD_U32 = atomic(LDS, 4), Ds { 6..=12: 0x00 };
    DS_SUB_U32 = atomic(LDS, 4), Ds { 6..=12: 0x01 };
    DS_RSUB_U32 = atomic(LDS, 4), Ds { 6..=12: 0x02 };
    DS_INC_U32 = atomic(LDS, 4), Ds { 6..=12: 0x03 };
    DS_DEC_U32 = atomic(LDS, 4), Ds { 6..=12: 0x04 };
    DS_MIN_I32 = atomic(LDS, 4), Ds { 6..=12: 0x05 };
    DS_MAX_I32 = atomic(LDS, 4), Ds { 6..=12: 0x06 };
    DS_MIN_U32 = atomic(LDS, 4), Ds { 6..=12: 0x07 };
    DS_MAX_U32 = atomic(LDS, 4), Ds { 6..=12: 0x08 };
    DS_AND_B32 = atomic(LDS, 4), Ds { 6..=12: 0x09 };
    DS_OR_B32 = atomic(LDS, 4), Ds { 6..=12: 0x0a };
    DS_XOR_B32 = atomic(LDS, 4), Ds { 6..=12: 0x0b };
    DS_MSKOR_B32 = atomic(LDS, 4).second_data(), Ds { 6..=12: 0x0c };
    DS_STORE_B32 / "ds_write_b32" = store(LDS, 4), Ds { 6..=12: 0x0d };
    DS_STORE_2ADDR_B32 / "ds_write2_b32" = store(LDS, 4).second_data().two_addresses(), Ds { 6..=12: 0x0e };
    DS_STORE_2ADDR_STRIDE64_B32 / "ds_write2st64_b32" = store(LDS, 4).second_data().two_addresses(), STRIDE64,
        Ds { 6..=12: 0x0f };
    DS_CMPSTORE_B32 / "ds_cmpst_b32" = atomic(LDS, 4).second_data(), COMPARES, Ds { 6..=12: 0x10 };
    DS_CMPSTORE_F32 / "ds_cmpst_f32" = atomic(LDS, 4).second_data(), COMPARES, Ds { 6..=11: 0x11 };
    DS_MIN_F32 = atomic(LDS, 4), Ds { 6..=11: 0x12, 12: 0x12 as "ds_min_num_f32" };
    DS_MAX_F32 = atomic(LDS, 4), Ds { 6..=11: 0x13, 12: 0x13 as "ds_max_num_f32" };
    DS_ADD_F32 = atomic(LDS, 4), Ds { 8..=12: 0x15 };
    DS_STORE_B8 / "ds_write_b8" = store(LDS, 1), Ds { 6..=12: 0x1e };
    DS_STORE_B16 / "ds_write_b16" = store(LDS, 2), Ds { 6..=12: 0x1f };
    DS_ADD_RTN_U32 = atomic(LDS, 4).returns(), Ds { 6..=12: 0x20 };
    DS_SUB_RTN_U32 = atomic(LDS, 4).returns(), Ds { 6..=12: 0x21 };
    DS_RSUB_RTN_U32 = atomic(LDS, 4).returns(), Ds { 6..=12: 0x22 };
    DS_INC_RTN_U32 = atomic(LDS, 4).returns(), Ds { 6..=12: 0x23 };
    DS_DEC_RTN_U32 = atomic(LDS, 4).returns(), Ds { 6..=12: 0x24 };
    DS_MIN_RTN_I32 = atomic(LDS, 4).returns(), Ds { 6..=12: 0x25 };
    DS_MAX_RTN_I32 = atomic(LDS, 4).returns(), Ds { 6..=12: 0x26 };
    DS_MIN_RTN_U32 = atomic(LDS, 4).returns(), Ds { 6..=12: 0x27 };
    DS_MAX_RTN_U32 = atomic(LDS, 4).returns(), Ds { 6..=12: 0x28 };
    DS_AND_RTN_B32 = atomic(LDS, 4).returns(), Ds { 6..=12: 0x29 };
    DS_OR_RTN_B32 = atomic(LDS, 4).returns(), Ds { 6..=12: 0x2a };
    DS_XOR_RTN_B32 = atomic(LDS, 4).returns(), Ds { 6..=12: 0x2b };
    DS_MSKOR_RTN_B32 = atomic(LDS, 4).second_data().returns(), Ds { 6..=12: 0x2c };
    DS_STOREXCHG_RTN_B32 / "ds_wrxchg_rtn_b32" = atomic(LDS, 4).returns(), Ds { 6..=12: 0x2d };
    DS_STOREXCHG_2ADDR_RTN_B32 / "ds_wrxchg2_rtn_b32" =
        atomic(LDS, 4).second_data().returns().two_addresses(), Ds { 6..=12: 0x2e };
    DS_STOREXCHG_2ADDR_STRIDE64_RTN_B32 / "ds_wrxchg2st64_rtn_b32" =
        atomic(LDS, 4).second_data().returns().two_addresses(), STRIDE64, Ds { 6..=12: 0x2f };
    DS_CMPSTORE_RTN_B32 / "ds_cmpst_rtn_b32" = atomic(LDS, 4).second_data().returns(), COMPARES,
        Ds { 6..=12: 0x30 };
    DS_CMPSTORE_RTN_F32 / "ds_cmpst_rtn_f32" = atomic(LDS, 4).second_data().returns(), COMPARES,
        Ds { 6..=11: 0x31 };
    DS_MIN_RTN_F32 = atomic(LDS, 4).returns(), Ds { 6..=11: 0x32, 12: 0x32 as "ds_min_num_rtn_f32" };
    DS_MAX_RTN_F32 = atomic(LDS, 4).returns(), Ds { 6..=11: 0x33, 12: 0x33 as "ds_max_num_rtn_f32" };
    DS_SWIZZLE_B32 = lane_exchange(false), Ds { 6..=7: 0x35, 8..=9: 0x3d, 10..=12: 0x35 };
    DS_LOAD_B32 / "ds_read_b32" = load(LDS, 4), Ds { 6..=12: 0x36 };
    DS_LOAD_2ADDR_B32 / "ds_read2_b32" = load(LDS, 4).two_addresses(), Ds { 6..=12: 0x37 };
    DS_LOAD_2ADDR_STRIDE64_B32 / "ds_read2st64_b32" = load(LDS, 4).two_addresses(), STRIDE64,
        Ds { 6..=12: 0x38 };
    DS_LOAD_I8 / "ds_read_i8" = load(LDS, 1), SIGN_EXTENDS, Ds { 6..=12: 0x39 };
    DS_LOAD_U8 / "ds_read_u8" = load(LDS, 1), Ds { 6..=12: 0x3a };
    DS_LOAD_I16 / "ds_read_i16" = load(LDS, 2), SIGN_EXTENDS, Ds { 6..=12: 0x3b };
    DS_LOAD_U16 / "ds_read_u16" = load(LDS, 2), Ds { 6..=12: 0x3c };
    DS_CONSUME = load(LDS_BY_M0, 4), STORE | ATOMIC | READS_M0 | CONVERGENT,
        Ds { 6..=7: 0x3d, 8..=9: 0xbd, 10..=12: 0x3d };
    DS_APPEND = load(LDS_BY_M0, 4), STORE | ATOMIC | READS_M0 | CONVERGENT,
        Ds { 6..=7: 0x3e, 8..=9: 0xbe, 10..=12: 0x3e };
    DS_ADD_U64 = atomic(LDS, 8), Ds { 6..=12: 0x40 };
    DS_SUB_U64 = atomic(LDS, 8), Ds { 6..=12: 0x41 };
    DS_RSUB_U64 = atomic(LDS, 8), Ds { 6..=12: 0x42 };
    DS_INC_U64 = atomic(LDS, 8), Ds { 6..=12: 0x43 };
    DS_DEC_U64 = atomic(LDS, 8), Ds { 6..=12: 0x44 };
    DS_MIN_I64 = atomic(LDS, 8), Ds { 6..=12: 0x45 };
    DS_MAX_I64 = atomic(LDS, 8), Ds { 6..=12: 0x46 };
    DS_MIN_U64 = atomic(LDS, 8), Ds { 6..=12: 0x47 };
    DS_MAX_U64 = atomic(LDS, 8), Ds { 6..=12: 0x48 };
    DS_AND_B64 = atomic(LDS, 8), Ds { 6..=12: 0x49 };
    DS_OR_B64 = atomic(LDS, 8), Ds { 6..=12: 0x4a };
    DS_XOR_B64 = atomic(LDS, 8), Ds { 6..=12: 0x4b };
    DS_MSKOR_B64 = atomic(LDS, 8).second_data(), Ds { 6..=12: 0x4c };
    DS_STORE_B64 / "ds_write_b64" = store(LDS, 8), Ds { 6..=12: 0x4d };
    DS_STORE_2ADDR_B64 / "ds_write2_b64" = store(LDS, 8).second_data().two_addresses(), Ds { 6..=12: 0x4e };
    DS_STORE_2ADDR_STRIDE64_B64 / "ds_write2st64_b64" = store(LDS, 8).second_data().two_addresses(), STRIDE64,
        Ds { 6..=12: 0x4f };
    DS_CMPSTORE_B64 / "ds_cmpst_b64" = atomic(LDS, 8).second_data(), COMPARES, Ds { 6..=12: 0x50 };
    DS_CMPSTORE_F64 / "ds_cmpst_f64" = atomic(LDS, 8).second_data(), COMPARES, Ds { 6..=11: 0x51 };
    DS_MIN_F64 = atomic(LDS, 8), Ds { 6..=11: 0x52, 12: 0x52 as "ds_min_num_f64" };
    DS_MAX_F64 = atomic(LDS, 8), Ds { 6..=11: 0x53, 12: 0x53 as "ds_max_num_f64" };
    DS_ADD_RTN_U64 = atomic(LDS, 8).returns(), Ds { 6..=12: 0x60 };
    DS_SUB_RTN_U64 = atomic(LDS, 8).returns(), Ds { 6..=12: 0x61 };
    DS_RSUB_RTN_U64 = atomic(LDS, 8).returns(), Ds { 6..=12: 0x62 };
    DS_INC_RTN_U64 = atomic(LDS, 8).returns(), Ds { 6..=12: 0x63 };
    DS_DEC_RTN_U64 = atomic(LDS, 8).returns(), Ds { 6..=12: 0x64 };
    DS_MIN_RTN_I64 = atomic(LDS, 8).returns(), Ds { 6..=12: 0x65 };
    DS_MAX_RTN_I64 = atomic(LDS, 8).returns(), Ds { 6..=12: 0x66 };
    DS_MIN_RTN_U64 = atomic(LDS, 8).returns(), Ds { 6..=12: 0x67 };
    DS_MAX_RTN_U64 = atomic(LDS, 8).returns(), Ds { 6..=12: 0x68 };
    DS_AND_RTN_B64 = atomic(LDS, 8).returns(), Ds { 6..=12: 0x69 };
    DS_OR_RTN_B64 = atomic(LDS, 8).returns(), Ds { 6..=12: 0x6a };
    DS_XOR_RTN_B64 = atomic(LDS, 8).returns(), Ds { 6..=12: 0x6b };
    DS_MSKOR_RTN_B64 = atomic(LDS, 8).second_data().returns(), Ds { 6..=12: 0x6c };
    DS_STOREXCHG_RTN_B64 / "ds_wrxchg_rtn_b64" = atomic(LDS, 8).returns(), Ds { 6..=12: 0x6d };
    DS_STOREXCHG_2ADDR_RTN_B64 / "ds_wrxchg2_rtn_b64" =
        atomic(LDS, 8).second_data().returns().two_addresses(), Ds { 6..=12: 0x6e };
    DS_STOREXCHG_2ADDR_STRIDE64_RTN_B64 / "ds_wrxchg2st64_rtn_b64" =
        atomic(LDS, 8).second_data().returns().two_addresses(), STRIDE64, Ds { 6..=12: 0x6f };
    DS_CMPSTORE_RTN_B64 / "ds_cmpst_rtn_b64" = atomic(LDS, 8).second_data().returns(), COMPARES,
        Ds { 6..=12: 0x70 };
    DS_CMPSTORE_RTN_F64 / "ds_cmpst_rtn_f64" = atomic(LDS, 8).second_data().returns(), COMPARES,
        Ds { 6..=11: 0x71 };
    DS_MIN_RTN_F64 = atomic(LDS, 8).returns(), Ds { 6..=11: 0x72, 12: 0x72 as "ds_min_num_rtn_f64" };
    DS_MAX_RTN_F64 = atomic(LDS, 8).returns(), Ds { 6..=11: 0x73, 12: 0x73 as "ds_max_num_rtn_f64" };
    DS_LOAD_B64 / "ds_read_b64" = load(LDS, 8), Ds { 6..=12: 0x76 };
    DS_LOAD_2ADDR_B64 / "ds_read2_b64" = load(LDS, 8).two_addresses(), Ds { 6..=12: 0x77 };
    DS_LOAD_2ADDR_STRIDE64_B64 / "ds_read2st64_b64" = load(LDS, 8).two_addresses(), STRIDE64,
        Ds { 6..=12: 0x78 };
    DS_ADD_RTN_F32 = atomic(LDS, 4).returns(), Ds { 8..=9: 0x35, 10: 0x55, 11..=12: 0x79 };
    DS_STORE_B8_D16_HI / "ds_write_b8_d16_hi" = store(LDS, 1), HIGH_HALF, Ds { 9: 0x54, 10..=12: 0xa0 };
    DS_STORE_B16_D16_HI / "ds_write_b16_d16_hi" = store(LDS, 2), HIGH_HALF, Ds { 9: 0x55, 10..=12: 0xa1 };
    DS_LOAD_U8_D16 / "ds_read_u8_d16" = load_d16(LDS, 1), Ds { 9: 0x56, 10..=12: 0xa2 };
    DS_LOAD_U8_D16_HI / "ds_read_u8_d16_hi" = load_d16(LDS, 1), HIGH_HALF, Ds { 9: 0x57, 10..=12: 0xa3 };
    DS_LOAD_I8_D16 / "ds_read_i8_d16" = load_d16(LDS, 1), SIGN_EXTENDS, Ds { 9: 0x58, 10..=12: 0xa4 };
    DS_LOAD_I8_D16_HI / "ds_read_i8_d16_hi" = load_d16(LDS, 1), SIGN_EXTENDS | HIGH_HALF,
        Ds { 9: 0x59, 10..=12: 0xa5 };
    DS_LOAD_U16_D16 / "ds_read_u16_d16" = load_d16(LDS, 2), Ds { 9: 0x5a, 10..=12: 0xa6 };
    DS_LOAD_U16_D16_HI / "ds_read_u16_d16_hi" = load_d16(LDS, 2), HIGH_HALF, Ds { 9: 0x5b, 10..=12: 0xa7 };
    DS_STORE_ADDTID_B32 / "ds_write_addtid_b32" = store(LDS_BY_M0, 4), READS_M0,
        Ds { 9: 0x1d, 10..=12: 0xb0 };
    DS_LOAD_ADDTID_B32 / "ds_read_addtid_b32" = load(LDS_BY_M0, 4), READS_M0, Ds { 9: 0xb6, 10..=12: 0xb1 };
    DS_PERMUTE_B32 = lane_exchange(true), Ds { 8..=9: 0x3e, 10..=12: 0xb2 };
    DS_BPERMUTE_B32 = lane_exchange(true), Ds { 8..=9: 0x3f, 10..=12: 0xb3 };
    DS_STORE_B96 / "ds_write_b96" = store(LDS, 12), Ds { 7..=12: 0xde };
    DS_STORE_B128 / "ds_write_b128" = store(LDS, 16), Ds { 7..=12: 0xdf };
    DS_LOAD_B96 / "ds_read_b96" = load(LDS, 12), Ds { 7..=12: 0xfe };
    DS_LOAD_B128 / "ds_read_b128" = load(LDS, 16), Ds { 7..=12: 0xff };
    DS_COND_SUB_U32 = atomic(LDS, 4), Ds { 12: 0x98 };
    DS_SUB_CLAMP_U32 = atomic(LDS, 4), Ds { 12: 0x99 };
    DS_PK_ADD_F16 = atomic(LDS, 4), Ds { 9: 0x17 if CDNA3_PLUS, 12: 0x9a };
    DS_PK_ADD_BF16 = atomic(LDS, 4), Ds { 9: 0x18 if CDNA3_PLUS, 12: 0x9b };
    DS_COND_SUB_RTN_U32 = atomic(LDS, 4).returns(), Ds { 12: 0xa8 };
    DS_SUB_CLAMP_RTN_U32 = atomic(LDS, 4).returns(), Ds { 12: 0xa9 };
    DS_PK_ADD_RTN_F16 = atomic(LDS, 4).returns(), Ds { 9: 0xb7 if CDNA3_PLUS, 12: 0xaa };
    DS_PK_ADD_RTN_BF16 = atomic(LDS, 4).returns(), Ds { 9: 0xb8 if CDNA3_PLUS, 12: 0xab };
    DS_BPERMUTE_FI_B32 = lane_exchange(true), Ds { 12: 0xcd };
    DS_ADD_F64 = atomic(LDS, 8), Ds { 9: 0x5c if CDNA2_PLUS };
    DS_ADD_RTN_F64 = atomic(LDS, 8).returns(), Ds { 9: 0x7c if CDNA2_PLUS };
    DS_LOAD_B64_TR_B4 / "ds_read_b64_tr_b4" = load(LDS, 8), CONVERGENT, Ds { 9: 0xe0 if CDNA4_PLUS };
    DS_LOAD_B96_TR_B6 / "ds_read_b96_tr_b6" = load(LDS, 12), CONVERGENT, Ds { 9: 0xe1 if CDNA4_PLUS };
    DS_LOAD_B64_TR_B8 / "ds_read_b64_tr_b8" = load(LDS, 8), CONVERGENT, Ds { 9: 0xe2 if CDNA4_PLUS };
    DS_LOAD_B64_TR_B16 / "ds_read_b64_tr_b16" = load(LDS, 8), CONVERGENT, Ds { 9: 0xe3 if CDNA4_PLUS };
}
