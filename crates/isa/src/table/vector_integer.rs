//! Vector moves, integer arithmetic and operations across lanes.

use super::shapes::*;
use crate::Features;
use crate::Kind;
use crate::Opcode::*;

rows! {
    vector_integer:
    V_NOP = nothing(), SIDE_EFFECTS | NO_EXTENSIONS, Vop1 { 6..=12: 0x00 };
    V_MOV_B32 = valu(B32, &[B32]), Vop1 { 6..=12: 0x01 };
    V_READFIRSTLANE_B32 =
        valu(B32, &[B32]).only(0, Kind::Sgpr).only(1, Kind::Vgpr), CONVERGENT | NO_EXTENSIONS | NO_LONG_FORM,
        Vop1 { 6..=12: 0x02 };
    V_PIPEFLUSH = nothing(), SIDE_EFFECTS | NO_EXTENSIONS, Vop1 { 10..=12: 0x1b };
    V_MOV_B16 = valu(B16, &[B16]), Vop1 { 11: 0x1c };
    V_NOT_B32 = valu(B32, &[B32]), Vop1 { 6..=7: 0x37, 8..=9: 0x2b, 10..=12: 0x37 };
    V_BFREV_B32 = valu(B32, &[B32]), Vop1 { 6..=7: 0x38, 8..=9: 0x2c, 10..=12: 0x38 };
    V_CLZ_I32_U32 / "v_ffbh_u32" = valu(B32, &[B32]), Vop1 { 6..=7: 0x39, 8..=9: 0x2d, 10..=12: 0x39 };
    V_CTZ_I32_B32 / "v_ffbl_b32" = valu(B32, &[B32]), Vop1 { 6..=7: 0x3a, 8..=9: 0x2e, 10..=12: 0x3a };
    V_CLS_I32 / "v_ffbh_i32" = valu(B32, &[B32]), Vop1 { 6..=7: 0x3b, 8..=9: 0x2f, 10..=12: 0x3b };
    V_MOVRELD_B32 = valu(B32, &[B32]), READS_M0 | SIDE_EFFECTS | NO_EXTENSIONS,
        Vop1 { 6..=7: 0x42, 8: 0x36, 10..=12: 0x42 };
    V_MOVRELS_B32 = valu(B32, &[B32]).only(1, Kind::Vgpr), READS_M0 | SIDE_EFFECTS | NO_EXTENSIONS,
        Vop1 { 6..=7: 0x43, 8: 0x37, 10..=12: 0x43 };
    V_MOVRELSD_B32 = valu(B32, &[B32]).only(1, Kind::Vgpr), READS_M0 | SIDE_EFFECTS | NO_EXTENSIONS,
        Vop1 { 6..=7: 0x44, 8: 0x38, 10..=12: 0x44 };
    V_MOVRELSD_2_B32 = valu(B32, &[B32]).only(1, Kind::Vgpr), READS_M0 | SIDE_EFFECTS | NO_EXTENSIONS,
        Vop1 { 10..=12: 0x48 };
    V_SAT_PK_U8_I16 = valu(B16, &[B32]), Vop1 { 9: 0x4f, 10..=12: 0x62 };
    V_SWAP_B32 = swap(B32), NO_EXTENSIONS | NO_LONG_FORM, Vop1 { 9: 0x51, 10..=12: 0x65 };
    V_SWAP_B16 = swap(B16), NO_EXTENSIONS | NO_LONG_FORM, Vop1 { 11: 0x66 };
    V_PERMLANE64_B32 = valu(B32, &[B32]).only(1, Kind::Vgpr), CONVERGENT | NO_EXTENSIONS | NO_LONG_FORM,
        Vop1 { 11..=12: 0x67 };
    V_SWAPREL_B32 = swap(B32), NO_EXTENSIONS | READS_M0 | SIDE_EFFECTS | NO_LONG_FORM, Vop1 { 10..=12: 0x68 };
    V_NOT_B16 = valu(B16, &[B16]), Vop1 { 11..=12: 0x69 };
    V_CVT_I32_I16 = valu(B32, &[B16]), Vop1 { 11..=12: 0x6a };
    V_CVT_U32_U16 = valu(B32, &[B16]), Vop1 { 11..=12: 0x6b };
    V_CNDMASK_B32 = valu(F32, &[F32, F32]).mask_in(), SOURCE_MODIFIERS, Vop2 { 6..=9: 0x00, 10..=12: 0x01 };
    V_MUL_I32_I24 = valu(B32, &[B32, B32]), CLAMP | COMMUTES,
        Vop2 { 6..=7: 0x09, 8..=9: 0x06, 10..=12: 0x09 };
    V_MUL_HI_I32_I24 = valu(B32, &[B32, B32]), COMMUTES, Vop2 { 6..=7: 0x0a, 8..=9: 0x07, 10..=12: 0x0a };
    V_MUL_U32_U24 = valu(B32, &[B32, B32]), CLAMP | COMMUTES,
        Vop2 { 6..=7: 0x0b, 8..=9: 0x08, 10..=12: 0x0b };
    V_MUL_HI_U32_U24 = valu(B32, &[B32, B32]), COMMUTES, Vop2 { 6..=7: 0x0c, 8..=9: 0x09, 10..=12: 0x0c };
    V_MIN_I32 = valu(B32, &[B32, B32]), COMMUTES, Vop2 { 6..=7: 0x11, 8..=9: 0x0c, 10..=12: 0x11 };
    V_MAX_I32 = valu(B32, &[B32, B32]), COMMUTES, Vop2 { 6..=7: 0x12, 8..=9: 0x0d, 10..=12: 0x12 };
    V_MIN_U32 = valu(B32, &[B32, B32]), COMMUTES, Vop2 { 6..=7: 0x13, 8..=9: 0x0e, 10..=12: 0x13 };
    V_MAX_U32 = valu(B32, &[B32, B32]), COMMUTES, Vop2 { 6..=7: 0x14, 8..=9: 0x0f, 10..=12: 0x14 };
    V_LSHLREV_B32 = valu(B32, &[B32, B32]).swaps(V_LSHL_B32),
        Vop2 { 6..=7: 0x1a, 8..=9: 0x12, 10: 0x1a, 11..=12: 0x18 };
    V_LSHRREV_B32 = valu(B32, &[B32, B32]).swaps(V_LSHR_B32),
        Vop2 { 6..=7: 0x16, 8..=9: 0x10, 10: 0x16, 11..=12: 0x19 };
    V_ASHRREV_I32 = valu(B32, &[B32, B32]).swaps(V_ASHR_I32),
        Vop2 { 6..=7: 0x18, 8..=9: 0x11, 10: 0x18, 11..=12: 0x1a };
    V_AND_B32 = valu(B32, &[B32, B32]), COMMUTES, Vop2 { 6..=7: 0x1b, 8..=9: 0x13, 10..=12: 0x1b };
    V_OR_B32 = valu(B32, &[B32, B32]), COMMUTES, Vop2 { 6..=7: 0x1c, 8..=9: 0x14, 10..=12: 0x1c };
    V_XOR_B32 = valu(B32, &[B32, B32]), COMMUTES, Vop2 { 6..=7: 0x1d, 8..=9: 0x15, 10..=12: 0x1d };
    V_XNOR_B32 = valu(B32, &[B32, B32]), COMMUTES, Vop2 { 9: 0x3d if FMAC_F32, 10..=12: 0x1e };
    V_ADD_CO_CI_U32 / "v_addc_co_u32" = valu(B32, &[B32, B32]).carry_out().mask_in(), CLAMP | COMMUTES,
        Vop2 {
            6..=7: 0x28 as "v_addc_u32", 8: 0x1c as "v_addc_u32", 9: 0x1c, 10: 0x28 as "v_add_co_ci_u32",
            11..=12: 0x20
        };
    V_SUB_CO_CI_U32 / "v_subb_co_u32" =
        valu(B32, &[B32, B32]).carry_out().mask_in().swaps(V_SUBREV_CO_CI_U32), CLAMP,
        Vop2 {
            6..=7: 0x29 as "v_subb_u32", 8: 0x1d as "v_subb_u32", 9: 0x1d, 10: 0x29 as "v_sub_co_ci_u32",
            11..=12: 0x21
        };
    V_SUBREV_CO_CI_U32 / "v_subbrev_co_u32" =
        valu(B32, &[B32, B32]).carry_out().mask_in().swaps(V_SUB_CO_CI_U32), CLAMP,
        Vop2 {
            6..=7: 0x2a as "v_subbrev_u32", 8: 0x1e as "v_subbrev_u32", 9: 0x1e,
            10: 0x2a as "v_subrev_co_ci_u32", 11..=12: 0x22
        };
    V_ADD_NC_U32 / "v_add_u32" = valu(B32, &[B32, B32]), CLAMP | COMMUTES,
        Vop2 { 9: 0x34, 10: 0x25 as "v_add_nc_u32", 11..=12: 0x25 };
    V_SUB_NC_U32 / "v_sub_u32" = valu(B32, &[B32, B32]).swaps(V_SUBREV_NC_U32), CLAMP,
        Vop2 { 9: 0x35, 10: 0x26 as "v_sub_nc_u32", 11..=12: 0x26 };
    V_SUBREV_NC_U32 / "v_subrev_u32" = valu(B32, &[B32, B32]).swaps(V_SUB_NC_U32), CLAMP,
        Vop2 { 9: 0x36, 10: 0x27 as "v_subrev_nc_u32", 11..=12: 0x27 };
    V_MAD_I32_I24 = valu(B32, &[B32, B32, B32]), CLAMP | COMMUTES,
        Vop3 { 6..=7: 0x142, 8..=9: 0x1c2, 10: 0x142, 11..=12: 0x20a };
    V_MAD_U32_U24 = valu(B32, &[B32, B32, B32]), CLAMP | COMMUTES,
        Vop3 { 6..=7: 0x143, 8..=9: 0x1c3, 10: 0x143, 11..=12: 0x20b };
    V_BFE_U32 = valu(B32, &[B32, B32, B32]), Vop3 { 6..=7: 0x148, 8..=9: 0x1c8, 10: 0x148, 11..=12: 0x210 };
    V_BFE_I32 = valu(B32, &[B32, B32, B32]), Vop3 { 6..=7: 0x149, 8..=9: 0x1c9, 10: 0x149, 11..=12: 0x211 };
    V_BFI_B32 = valu(B32, &[B32, B32, B32]), Vop3 { 6..=7: 0x14a, 8..=9: 0x1ca, 10: 0x14a, 11..=12: 0x212 };
    V_LERP_U8 = valu(B32, &[B32, B32, B32]), Vop3 { 6..=7: 0x14d, 8..=9: 0x1cd, 10: 0x14d, 11..=12: 0x215 };
    V_ALIGNBIT_B32 = valu(B32, &[B32, B32, B16]),
        Vop3 { 6..=7: 0x14e, 8..=9: 0x1ce, 10: 0x14e, 11..=12: 0x216 };
    V_ALIGNBYTE_B32 = valu(B32, &[B32, B32, B16]),
        Vop3 { 6..=7: 0x14f, 8..=9: 0x1cf, 10: 0x14f, 11..=12: 0x217 };
    V_MIN3_I32 = valu(B32, &[B32, B32, B32]), COMMUTES,
        Vop3 { 6..=7: 0x152, 8..=9: 0x1d1, 10: 0x152, 11..=12: 0x21a };
    V_MIN3_U32 = valu(B32, &[B32, B32, B32]), COMMUTES,
        Vop3 { 6..=7: 0x153, 8..=9: 0x1d2, 10: 0x153, 11..=12: 0x21b };
    V_MAX3_I32 = valu(B32, &[B32, B32, B32]), COMMUTES,
        Vop3 { 6..=7: 0x155, 8..=9: 0x1d4, 10: 0x155, 11..=12: 0x21d };
    V_MAX3_U32 = valu(B32, &[B32, B32, B32]), COMMUTES,
        Vop3 { 6..=7: 0x156, 8..=9: 0x1d5, 10: 0x156, 11..=12: 0x21e };
    V_MED3_I32 = valu(B32, &[B32, B32, B32]), COMMUTES,
        Vop3 { 6..=7: 0x158, 8..=9: 0x1d7, 10: 0x158, 11..=12: 0x220 };
    V_MED3_U32 = valu(B32, &[B32, B32, B32]), COMMUTES,
        Vop3 { 6..=7: 0x159, 8..=9: 0x1d8, 10: 0x159, 11..=12: 0x221 };
    V_SAD_U8 = valu(B32, &[B32, B32, B32]), CLAMP | COMMUTES,
        Vop3 { 6..=7: 0x15a, 8..=9: 0x1d9, 10: 0x15a, 11..=12: 0x222 };
    V_SAD_HI_U8 = valu(B32, &[B32, B32, B32]), CLAMP | COMMUTES,
        Vop3 { 6..=7: 0x15b, 8..=9: 0x1da, 10: 0x15b, 11..=12: 0x223 };
    V_SAD_U16 = valu(B32, &[B32, B32, B32]), CLAMP | COMMUTES,
        Vop3 { 6..=7: 0x15c, 8..=9: 0x1db, 10: 0x15c, 11..=12: 0x224 };
    V_SAD_U32 = valu(B32, &[B32, B32, B32]), CLAMP | COMMUTES,
        Vop3 { 6..=7: 0x15d, 8..=9: 0x1dc, 10: 0x15d, 11..=12: 0x225 };
    V_MSAD_U8 = valu(B32, &[B32, B32, B32]), CLAMP,
        Vop3 { 6..=7: 0x171, 8..=9: 0x1e4, 10: 0x171, 11..=12: 0x239 };
    V_QSAD_PK_U16_U8 = valu(B64, &[B64, B32, B64]).early_clobber(), CLAMP,
        Vop3 { 7: 0x172, 8..=9: 0x1e5, 10: 0x172, 11..=12: 0x23a };
    V_MQSAD_PK_U16_U8 = valu(B64, &[B64, B32, B64]).early_clobber(), CLAMP,
        Vop3 { 6..=7: 0x173, 8..=9: 0x1e6, 10: 0x173, 11..=12: 0x23b };
    V_MQSAD_U32_U8 =
        valu(B32, &[B64, B32, B32]).wide(0, 4).wide(3, 4).only(3, Kind::Vgpr).early_clobber(), CLAMP,
        Vop3 { 7: 0x175, 8..=9: 0x1e7, 10: 0x175, 11..=12: 0x23d };
    V_XOR3_B32 = valu(B32, &[B32, B32, B32]), COMMUTES, Vop3 { 10: 0x178, 11..=12: 0x240 };
    V_MAD_U16 = valu(B16, &[B16, B16, B16]), CLAMP | OP_SEL | COMMUTES,
        Vop3 { 8: 0x1eb, 9: 0x204, 10: 0x340, 11..=12: 0x241 };
    V_PERM_B32 = valu(B32, &[B32, B32, B32]), Vop3 { 8..=9: 0x1ed, 10: 0x344, 11..=12: 0x244 };
    V_XAD_U32 = valu(B32, &[B32, B32, B32]), COMMUTES, Vop3 { 9: 0x1f3, 10: 0x345, 11..=12: 0x245 };
    V_LSHL_ADD_U32 = valu(B32, &[B32, B32, B32]), Vop3 { 9: 0x1fd, 10: 0x346, 11..=12: 0x246 };
    V_ADD_LSHL_U32 = valu(B32, &[B32, B32, B32]), COMMUTES, Vop3 { 9: 0x1fe, 10: 0x347, 11..=12: 0x247 };
    V_MIN3_I16 = valu(B16, &[B16, B16, B16]), OP_SEL | COMMUTES, Vop3 { 9: 0x1f5, 10: 0x352, 11..=12: 0x24a };
    V_MIN3_U16 = valu(B16, &[B16, B16, B16]), OP_SEL | COMMUTES, Vop3 { 9: 0x1f6, 10: 0x353, 11..=12: 0x24b };
    V_MAX3_I16 = valu(B16, &[B16, B16, B16]), OP_SEL | COMMUTES, Vop3 { 9: 0x1f8, 10: 0x355, 11..=12: 0x24d };
    V_MAX3_U16 = valu(B16, &[B16, B16, B16]), OP_SEL | COMMUTES, Vop3 { 9: 0x1f9, 10: 0x356, 11..=12: 0x24e };
    V_MED3_I16 = valu(B16, &[B16, B16, B16]), OP_SEL | COMMUTES, Vop3 { 9: 0x1fb, 10: 0x358, 11..=12: 0x250 };
    V_MED3_U16 = valu(B16, &[B16, B16, B16]), OP_SEL | COMMUTES, Vop3 { 9: 0x1fc, 10: 0x359, 11..=12: 0x251 };
    V_MAD_I16 = valu(B16, &[B16, B16, B16]), CLAMP | OP_SEL | COMMUTES,
        Vop3 { 8: 0x1ec, 9: 0x205, 10: 0x35e, 11..=12: 0x253 };
    V_ADD3_U32 = valu(B32, &[B32, B32, B32]), COMMUTES, Vop3 { 9: 0x1ff, 10: 0x36d, 11..=12: 0x255 };
    V_LSHL_OR_B32 = valu(B32, &[B32, B32, B32]), Vop3 { 9: 0x200, 10: 0x36f, 11..=12: 0x256 };
    V_AND_OR_B32 = valu(B32, &[B32, B32, B32]), COMMUTES, Vop3 { 9: 0x201, 10: 0x371, 11..=12: 0x257 };
    V_OR3_B32 = valu(B32, &[B32, B32, B32]), COMMUTES, Vop3 { 9: 0x202, 10: 0x372, 11..=12: 0x258 };
    V_MAD_U32_U16 = valu(B32, &[B16, B16, B32]), CLAMP | OP_SEL | COMMUTES,
        Vop3 { 9: 0x1f1, 10: 0x373, 11..=12: 0x259 };
    V_MAD_I32_I16 = valu(B32, &[B16, B16, B32]), CLAMP | OP_SEL | COMMUTES,
        Vop3 { 9: 0x1f2, 10: 0x375, 11..=12: 0x25a };
    V_PERMLANE16_B32 = permlane(&[Kind::ScalarSource; 2]), Vop3 { 10: 0x377, 11..=12: 0x25b };
    V_PERMLANEX16_B32 = permlane(&[Kind::ScalarSource; 2]), Vop3 { 10: 0x378, 11..=12: 0x25c };
    V_CNDMASK_B16 = valu(B16, &[B16, B16]).mask_in(), SOURCE_MODIFIERS, Vop3 { 11..=12: 0x25d };
    V_MAXMIN_U32 = valu(B32, &[B32, B32, B32]), COMMUTES, Vop3 { 11..=12: 0x262 };
    V_MINMAX_U32 = valu(B32, &[B32, B32, B32]), COMMUTES, Vop3 { 11..=12: 0x263 };
    V_MAXMIN_I32 = valu(B32, &[B32, B32, B32]), COMMUTES, Vop3 { 11..=12: 0x264 };
    V_MINMAX_I32 = valu(B32, &[B32, B32, B32]), COMMUTES, Vop3 { 11..=12: 0x265 };
    V_MAD_U64_U32 = valu(B64, &[B32, B32, B64]).carry_out().early_clobber_if(&Features::MAD64_OVERLAP_BUG),
        CLAMP | COMMUTES,
        Vop3 { 7: 0x176, 8..=9: 0x1e8, 10: 0x176, 11: 0x2fe, 12: 0x2fe as "v_mad_co_u64_u32" };
    V_MAD_I64_I32 = valu(I64, &[B32, B32, I64]).carry_out().early_clobber_if(&Features::MAD64_OVERLAP_BUG),
        CLAMP | COMMUTES,
        Vop3 { 7: 0x177, 8..=9: 0x1e9, 10: 0x177, 11: 0x2ff, 12: 0x2ff as "v_mad_co_i64_i32" };
    V_ADD_CO_U32 = valu(B32, &[B32, B32]).carry_out(), CLAMP | COMMUTES,
        Vop3 {
            6..=7: 0x25 in Vop2 as "v_add_i32", 8: 0x19 in Vop2 as "v_add_u32", 9: 0x19 in Vop2, 10: 0x30f,
            11..=12: 0x300
        };
    V_SUB_CO_U32 = valu(B32, &[B32, B32]).carry_out().swaps(V_SUBREV_CO_U32), CLAMP,
        Vop3 {
            6..=7: 0x26 in Vop2 as "v_sub_i32", 8: 0x1a in Vop2 as "v_sub_u32", 9: 0x1a in Vop2, 10: 0x310,
            11..=12: 0x301
        };
    V_SUBREV_CO_U32 = valu(B32, &[B32, B32]).carry_out().swaps(V_SUB_CO_U32), CLAMP,
        Vop3 {
            6..=7: 0x27 in Vop2 as "v_subrev_i32", 8: 0x1b in Vop2 as "v_subrev_u32", 9: 0x1b in Vop2,
            10: 0x319, 11..=12: 0x302
        };
    V_ADD_NC_U16 / "v_add_u16" = valu(B16, &[B16, B16]), CLAMP | COMMUTES,
        Vop3 { 8..=9: 0x26 in Vop2, 10: 0x303 as "v_add_nc_u16", 11..=12: 0x303 };
    V_SUB_NC_U16 / "v_sub_u16" = valu(B16, &[B16, B16]).swaps(V_SUBREV_NC_U16), CLAMP,
        Vop3 { 8..=9: 0x27 in Vop2, 10: 0x304 as "v_sub_nc_u16", 11..=12: 0x304 };
    V_MUL_LO_U16 = valu(B16, &[B16, B16]), COMMUTES, Vop3 { 8..=9: 0x29 in Vop2, 10..=12: 0x305 };
    V_MAX_U16 = valu(B16, &[B16, B16]), COMMUTES, Vop3 { 8..=9: 0x2f in Vop2, 10..=12: 0x309 };
    V_MAX_I16 = valu(B16, &[B16, B16]), COMMUTES, Vop3 { 8..=9: 0x30 in Vop2, 10..=12: 0x30a };
    V_MIN_U16 = valu(B16, &[B16, B16]), COMMUTES, Vop3 { 8..=9: 0x31 in Vop2, 10..=12: 0x30b };
    V_MIN_I16 = valu(B16, &[B16, B16]), COMMUTES, Vop3 { 8..=9: 0x32 in Vop2, 10..=12: 0x30c };
    V_ADD_NC_I16 / "v_add_i16" = valu(B16, &[B16, B16]), CLAMP | OP_SEL | COMMUTES,
        Vop3 { 9: 0x29e, 10: 0x30d as "v_add_nc_i16", 11..=12: 0x30d };
    V_SUB_NC_I16 / "v_sub_i16" = valu(B16, &[B16, B16]), CLAMP | OP_SEL,
        Vop3 { 9: 0x29f, 10: 0x30e as "v_sub_nc_i16", 11..=12: 0x30e };
    V_BFM_B32 = valu(B32, &[B32, B32]), Vop3 { 6..=7: 0x1e in Vop2, 8..=9: 0x293, 10: 0x363, 11..=12: 0x31d };
    V_BCNT_U32_B32 = valu(B32, &[B32, B32]),
        Vop3 { 6..=7: 0x22 in Vop2, 8..=9: 0x28b, 10: 0x364, 11..=12: 0x31e };
    V_MBCNT_LO_U32_B32 = valu(B32, &[B32, B32]),
        Vop3 { 6..=7: 0x23 in Vop2, 8..=9: 0x28c, 10: 0x365, 11..=12: 0x31f };
    V_MBCNT_HI_U32_B32 = valu(B32, &[B32, B32]),
        Vop3 { 6..=7: 0x24 in Vop2, 8..=9: 0x28d, 10: 0x366, 11..=12: 0x320 };
    V_CVT_PK_U16_U32 = valu(V2B16, &[B32, B32]),
        Vop3 { 6..=7: 0x30 in Vop2, 8..=9: 0x297, 10: 0x36a, 11..=12: 0x323 };
    V_CVT_PK_I16_I32 = valu(V2B16, &[B32, B32]),
        Vop3 { 6..=7: 0x31 in Vop2, 8..=9: 0x298, 10: 0x36b, 11..=12: 0x324 };
    V_SUB_NC_I32 / "v_sub_i32" = valu(B32, &[B32, B32]), CLAMP,
        Vop3 { 9: 0x29d, 10: 0x376 as "v_sub_nc_i32", 11..=12: 0x325 };
    V_ADD_NC_I32 / "v_add_i32" = valu(B32, &[B32, B32]), CLAMP | COMMUTES,
        Vop3 { 9: 0x29c, 10: 0x37f as "v_add_nc_i32", 11..=12: 0x326 };
    V_MUL_LO_U32 = valu(B32, &[B32, B32]), COMMUTES | NO_DPP,
        Vop3 { 6..=7: 0x169, 8..=9: 0x285, 10: 0x169, 11..=12: 0x32c };
    V_MUL_HI_U32 = valu(B32, &[B32, B32]), COMMUTES | NO_DPP,
        Vop3 { 6..=7: 0x16a, 8..=9: 0x286, 10: 0x16a, 11..=12: 0x32d };
    V_MUL_HI_I32 = valu(B32, &[B32, B32]), COMMUTES | NO_DPP,
        Vop3 { 6..=7: 0x16c, 8..=9: 0x287, 10: 0x16c, 11..=12: 0x32e };
    V_LSHLREV_B16 = valu(B16, &[B16, B16]), Vop3 { 8..=9: 0x2a in Vop2, 10: 0x314, 11..=12: 0x338 };
    V_LSHRREV_B16 = valu(B16, &[B16, B16]), Vop3 { 8..=9: 0x2b in Vop2, 10: 0x307, 11..=12: 0x339 };
    V_ASHRREV_I16 = valu(B16, &[B16, B16]), Vop3 { 8..=9: 0x2c in Vop2, 10: 0x308, 11..=12: 0x33a };
    V_LSHLREV_B64 = valu(B64, &[B32, B64]), Vop3 { 8..=9: 0x28f, 10: 0x2ff, 11: 0x33c, 12: 0x1f in Vop2 };
    V_LSHRREV_B64 = valu(B64, &[B32, B64]), Vop3 { 8..=9: 0x290, 10: 0x300, 11..=12: 0x33d };
    V_ASHRREV_I64 = valu(I64, &[B32, I64]), Vop3 { 8..=9: 0x291, 10: 0x301, 11..=12: 0x33e };
    V_READLANE_B32 = valu(B32, &[B32]).only(0, Kind::Sgpr).only(1, Kind::Vgpr).lane_select(),
        CONVERGENT | NO_EXTENSIONS | NO_LONG_FORM, Vop3 { 6..=7: 0x01 in Vop2, 8..=9: 0x289, 10..=12: 0x360 };
    V_WRITELANE_B32 = valu(B32, &[B32]).only(1, Kind::ScalarSource).lane_select().keeps_old(),
        CONVERGENT | NO_EXTENSIONS | NO_LONG_FORM, Vop3 { 6..=7: 0x02 in Vop2, 8..=9: 0x28a, 10..=12: 0x361 };
    V_AND_B16 = valu(B16, &[B16, B16]), COMMUTES, Vop3 { 11..=12: 0x362 };
    V_OR_B16 = valu(B16, &[B16, B16]), COMMUTES, Vop3 { 11..=12: 0x363 };
    V_XOR_B16 = valu(B16, &[B16, B16]), COMMUTES, Vop3 { 11..=12: 0x364 };
    V_CLREXCP = nothing(), SIDE_EFFECTS | NO_EXTENSIONS, Vop1 { 6..=7: 0x41, 8..=9: 0x35, 10: 0x41 };
    V_MOV_B64 = valu(B64, &[B64]), Vop1 { 9: 0x38 if CDNA3_PLUS };
    V_PRNG_B32 = valu(B32, &[B32]), Vop1 { 9: 0x58 if CDNA4_PLUS };
    V_PERMLANE16_SWAP_B32 = swap(B32), NO_EXTENSIONS | CONVERGENT | OP_SEL,
        Vop1 { 9: 0x59 if CDNA4_PLUS };
    V_PERMLANE32_SWAP_B32 = swap(B32), NO_EXTENSIONS | CONVERGENT | OP_SEL,
        Vop1 { 9: 0x5a if CDNA4_PLUS };
    V_SUBREV_NC_U16 / "v_subrev_u16" = valu(B16, &[B16, B16]).swaps(V_SUB_NC_U16), CLAMP,
        Vop2 { 8..=9: 0x28 };
    V_LSHR_B32 = valu(B32, &[B32, B32]).swaps(V_LSHRREV_B32), Vop2 { 6..=7: 0x15 };
    V_ASHR_I32 = valu(B32, &[B32, B32]).swaps(V_ASHRREV_I32), Vop2 { 6..=7: 0x17 };
    V_LSHL_B32 = valu(B32, &[B32, B32]).swaps(V_LSHLREV_B32), Vop2 { 6..=7: 0x19 };
    V_PERMLANE16_VAR_B32 = permlane(&[Kind::Vgpr]), Vop3 { 12: 0x30f };
    V_PERMLANEX16_VAR_B32 = permlane(&[Kind::Vgpr]), Vop3 { 12: 0x310 };
    V_MAD_LEGACY_U16 = valu(B16, &[B16, B16, B16]), CLAMP | COMMUTES, Vop3 { 9: 0x1eb };
    V_MAD_LEGACY_I16 = valu(B16, &[B16, B16, B16]), CLAMP | COMMUTES, Vop3 { 9: 0x1ec };
    V_LSHL_ADD_U64 = valu(B64, &[B64, B32, B64]), Vop3 { 9: 0x208 if CDNA3_PLUS };
    V_BITOP3_B16 = valu(B16, &[B16, B16, B16]), OP_SEL | TRUTH_TABLE, Vop3 { 9: 0x233 if CDNA4_PLUS };
    V_BITOP3_B32 = valu(B32, &[B32, B32, B32]), TRUTH_TABLE, Vop3 { 9: 0x234 if CDNA4_PLUS };
    V_ASHR_PK_I8_I32 = valu(B16, &[B32, B32, B32]), OP_SEL, Vop3 { 9: 0x265 if CDNA4_PLUS };
    V_ASHR_PK_U8_I32 = valu(B16, &[B32, B32, B32]), OP_SEL, Vop3 { 9: 0x266 if CDNA4_PLUS };
    V_LSHL_B64 = valu(B64, &[B64, B32]), Vop3 { 6..=7: 0x161 };
    V_LSHR_B64 = valu(B64, &[B64, B32]), Vop3 { 6..=7: 0x162 };
    V_ASHR_I64 = valu(I64, &[I64, B32]), Vop3 { 6..=7: 0x163 };
    V_MUL_LO_I32 = valu(B32, &[B32, B32]), COMMUTES | NO_DPP,
        Vop3 { 6..=7: 0x16b, 10: 0x16b if BEFORE_GFX10_3 };
}
