//! Packed and mixed-precision arithmetic, and dot products.

use super::shapes::*;
use crate::Kind;

rows! {
    packed:
    V_DOT2ACC_F32_F16 / "v_dot2c_f32_f16" =
        valu(F32, &[V2F16, V2F16]).accumulates(), DOT | SOURCE_MODIFIERS | CLAMP | COMMUTES,
        Vop2 { 9: 0x37 if CDNA1_PLUS, 10: 0x02 if DOT, 11: 0x02 };
    V_PK_FMAC_F16 = valu(V2F16, &[V2F16, V2F16]).only(1, Kind::Vgpr).accumulates(),
        COMMUTES | NO_EXTENSIONS | NO_LONG_FORM, Vop2 { 9: 0x3c if CDNA1_PLUS, 10..=12: 0x3c };
    V_DOT2_F16_F16 = valu(F16, &[V2F16, V2F16, F16]), DOT | SOURCE_MODIFIERS | COMMUTES,
        Vop3 { 11..=12: 0x266 };
    V_DOT2_BF16_BF16 = valu(Bf16, &[V2Bf16, V2Bf16, Bf16]), DOT | SOURCE_MODIFIERS | COMMUTES,
        Vop3 { 11..=12: 0x267 };
    V_PK_MAD_I16 = valu(V2B16, &[V2B16, V2B16, V2B16]), PACKED | CLAMP | COMMUTES, Vop3p { 9..=12: 0x00 };
    V_PK_MUL_LO_U16 = valu(V2B16, &[V2B16, V2B16]), PACKED | COMMUTES, Vop3p { 9..=12: 0x01 };
    V_PK_ADD_I16 = valu(V2B16, &[V2B16, V2B16]), PACKED | CLAMP | COMMUTES, Vop3p { 9..=12: 0x02 };
    V_PK_SUB_I16 = valu(V2B16, &[V2B16, V2B16]), PACKED | CLAMP, Vop3p { 9..=12: 0x03 };
    V_PK_LSHLREV_B16 = valu(V2B16, &[V2B16, V2B16]), PACKED, Vop3p { 9..=12: 0x04 };
    V_PK_LSHRREV_B16 = valu(V2B16, &[V2B16, V2B16]), PACKED, Vop3p { 9..=12: 0x05 };
    V_PK_ASHRREV_I16 = valu(V2B16, &[V2B16, V2B16]), PACKED, Vop3p { 9..=12: 0x06 };
    V_PK_MAX_I16 = valu(V2B16, &[V2B16, V2B16]), PACKED | COMMUTES, Vop3p { 9..=12: 0x07 };
    V_PK_MIN_I16 = valu(V2B16, &[V2B16, V2B16]), PACKED | COMMUTES, Vop3p { 9..=12: 0x08 };
    V_PK_MAD_U16 = valu(V2B16, &[V2B16, V2B16, V2B16]), PACKED | CLAMP | COMMUTES, Vop3p { 9..=12: 0x09 };
    V_PK_ADD_U16 = valu(V2B16, &[V2B16, V2B16]), PACKED | CLAMP | COMMUTES, Vop3p { 9..=12: 0x0a };
    V_PK_SUB_U16 = valu(V2B16, &[V2B16, V2B16]), PACKED | CLAMP, Vop3p { 9..=12: 0x0b };
    V_PK_MAX_U16 = valu(V2B16, &[V2B16, V2B16]), PACKED | COMMUTES, Vop3p { 9..=12: 0x0c };
    V_PK_MIN_U16 = valu(V2B16, &[V2B16, V2B16]), PACKED | COMMUTES, Vop3p { 9..=12: 0x0d };
    V_PK_FMA_F16 = valu(V2F16, &[V2F16, V2F16, V2F16]), PACKED | FROM_FLOAT | COMMUTES,
        Vop3p { 9..=12: 0x0e };
    V_PK_ADD_F16 = valu(V2F16, &[V2F16, V2F16]), PACKED | FROM_FLOAT | COMMUTES, Vop3p { 9..=12: 0x0f };
    V_PK_MUL_F16 = valu(V2F16, &[V2F16, V2F16]), PACKED | FROM_FLOAT | COMMUTES, Vop3p { 9..=12: 0x10 };
    V_PK_MIN_F16 = valu(V2F16, &[V2F16, V2F16]), PACKED | FROM_FLOAT | COMMUTES,
        Vop3p { 9..=11: 0x11, 12: 0x1b as "v_pk_min_num_f16" };
    V_PK_MAX_F16 = valu(V2F16, &[V2F16, V2F16]), PACKED | FROM_FLOAT | COMMUTES,
        Vop3p { 9..=11: 0x12, 12: 0x1c as "v_pk_max_num_f16" };
    V_DOT2_F32_F16 = valu(F32, &[V2F16, V2F16, F32]), DOT | SOURCE_MODIFIERS | CLAMP | PACKED | COMMUTES,
        Vop3p { 9: 0x23 if DOT, 10: 0x13 if DOT, 11..=12: 0x13 };
    V_DOT4_I32_IU8 = valu(B32, &[B32, B32, B32]), DOT | SIGNED_BY_NEG | CLAMP | COMMUTES,
        Vop3p { 11..=12: 0x16 };
    V_DOT4_U32_U8 = valu(B32, &[B32, B32, B32]), DOT | CLAMP | COMMUTES,
        Vop3p { 9: 0x29 if DOT, 10: 0x17 if DOT, 11..=12: 0x17 };
    V_DOT8_I32_IU4 = valu(B32, &[B32, B32, B32]), DOT | SIGNED_BY_NEG | CLAMP | COMMUTES,
        Vop3p { 11..=12: 0x18 };
    V_DOT8_U32_U4 = valu(B32, &[B32, B32, B32]), DOT | CLAMP | COMMUTES,
        Vop3p { 9: 0x2b if DOT, 10: 0x19 if DOT, 11..=12: 0x19 };
    V_DOT2_F32_BF16 = valu(F32, &[V2Bf16, V2Bf16, F32]), DOT | SOURCE_MODIFIERS | CLAMP | PACKED | COMMUTES,
        Vop3p { 9: 0x1a if CDNA4_PLUS, 11..=12: 0x1a };
    V_FMA_MIX_F32 = valu(F32, &[F32, F32, F32]), MIX | FROM_FLOAT | COMMUTES,
        Vop3p { 9: 0x20 if FMA_MIX, 10..=12: 0x20 };
    V_FMA_MIXLO_F16 = valu(F16, &[F32, F32, F32]).keeps_old(), MIX | FROM_FLOAT | COMMUTES,
        Vop3p { 9: 0x21 if FMA_MIX, 10..=12: 0x21 };
    V_FMA_MIXHI_F16 = valu(F16, &[F32, F32, F32]).keeps_old(), MIX | FROM_FLOAT | COMMUTES | HIGH_HALF,
        Vop3p { 9: 0x22 if FMA_MIX, 10..=12: 0x22 };
    V_DOT4C_I32_I8 = valu(B32, &[B32, B32]).accumulates(), DOT | CLAMP | COMMUTES,
        Vop2 { 9: 0x39 if CDNA1_PLUS, 10: 0x0d if DOT };
    V_DOT2C_F32_BF16 = valu(F32, &[V2Bf16, V2Bf16]).accumulates(), DOT | SOURCE_MODIFIERS | CLAMP | COMMUTES,
        Vop2 { 9: 0x16 if CDNA4_PLUS };
    V_DOT2C_I32_I16 = valu(B32, &[V2B16, V2B16]).accumulates(), DOT | CLAMP | COMMUTES,
        Vop2 { 9: 0x38 if CDNA1_PLUS };
    V_DOT8C_I32_I4 = valu(B32, &[B32, B32]).accumulates(), DOT | CLAMP | COMMUTES,
        Vop2 { 9: 0x3a if CDNA1_PLUS };
    V_PK_MINIMUM_F16 = valu(V2F16, &[V2F16, V2F16]), PACKED | FROM_FLOAT | COMMUTES, Vop3p { 12: 0x1d };
    V_PK_MAXIMUM_F16 = valu(V2F16, &[V2F16, V2F16]), PACKED | FROM_FLOAT | COMMUTES, Vop3p { 12: 0x1e };
    V_DOT4_F32_FP8_BF8 = valu(F32, &[B32, B32, F32]), DOT | SOURCE_MODIFIERS, Vop3p { 12: 0x24 };
    V_DOT4_F32_BF8_FP8 = valu(F32, &[B32, B32, F32]), DOT | SOURCE_MODIFIERS, Vop3p { 12: 0x25 };
    V_DOT4_F32_FP8_FP8 = valu(F32, &[B32, B32, F32]), DOT | SOURCE_MODIFIERS | COMMUTES, Vop3p { 12: 0x26 };
    V_DOT4_F32_BF8_BF8 = valu(F32, &[B32, B32, F32]), DOT | SOURCE_MODIFIERS | COMMUTES, Vop3p { 12: 0x27 };
    V_DOT2_I32_I16 = valu(B32, &[V2B16, V2B16, B32]), DOT | CLAMP | PACKED | COMMUTES,
        Vop3p { 9: 0x26 if DOT, 10: 0x14 if DOT };
    V_DOT2_U32_U16 = valu(B32, &[V2B16, V2B16, B32]), DOT | CLAMP | PACKED | COMMUTES,
        Vop3p { 9: 0x27 if DOT, 10: 0x15 if DOT };
    V_DOT4_I32_I8 = valu(B32, &[B32, B32, B32]), DOT | CLAMP | COMMUTES,
        Vop3p { 9: 0x28 if DOT, 10: 0x16 if DOT };
    V_DOT8_I32_I4 = valu(B32, &[B32, B32, B32]), DOT | CLAMP | COMMUTES,
        Vop3p { 9: 0x2a if DOT, 10: 0x18 if DOT };
    V_PK_MINIMUM3_F16 = valu(V2F16, &[V2F16, V2F16, V2F16]), PACKED | FROM_FLOAT | COMMUTES,
        Vop3p { 9: 0x1b if CDNA4_PLUS };
    V_PK_MAXIMUM3_F16 = valu(V2F16, &[V2F16, V2F16, V2F16]), PACKED | FROM_FLOAT | COMMUTES,
        Vop3p { 9: 0x1c if CDNA4_PLUS };
    V_PK_FMA_F32 = valu(V2F32, &[V2F32, V2F32, V2F32]), PACKED | FROM_FLOAT | COMMUTES,
        Vop3p { 9: 0x30 if CDNA2_PLUS };
    V_PK_MUL_F32 = valu(V2F32, &[V2F32, V2F32]), PACKED | FROM_FLOAT | COMMUTES,
        Vop3p { 9: 0x31 if CDNA2_PLUS };
    V_PK_ADD_F32 = valu(V2F32, &[V2F32, V2F32]), PACKED | FROM_FLOAT | COMMUTES,
        Vop3p { 9: 0x32 if CDNA2_PLUS };
    V_PK_MOV_B32 = valu(V2F32, &[V2F32, V2F32]), PACKED, Vop3p { 9: 0x33 if CDNA2_PLUS };
    V_MAD_MIX_F32 = valu(F32, &[F32, F32, F32]), MIX | FROM_FLOAT | COMMUTES, Vop3p { 9: 0x20 if MAD_MIX };
    V_MAD_MIXLO_F16 = valu(F16, &[F32, F32, F32]).keeps_old(), MIX | FROM_FLOAT | COMMUTES,
        Vop3p { 9: 0x21 if MAD_MIX };
    V_MAD_MIXHI_F16 = valu(F16, &[F32, F32, F32]).keeps_old(), MIX | FROM_FLOAT | COMMUTES | HIGH_HALF,
        Vop3p { 9: 0x22 if MAD_MIX };
}
