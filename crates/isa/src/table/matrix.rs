//! WMMA, MFMA and the moves to and from AGPRs.

use super::shapes::*;
use crate::Kind;

rows! {
    matrix:
    V_WMMA_F32_16X16X16_F16 = wmma(F32, [8, 4, 8, 4], V2F16, [8, 8, 4, 2]), SOURCE_MODIFIERS,
        Vop3p { 11..=12: 0x40 };
    V_WMMA_F32_16X16X16_BF16 = wmma(F32, [8, 4, 8, 4], V2Bf16, [8, 8, 4, 2]), SOURCE_MODIFIERS,
        Vop3p { 11..=12: 0x41 };
    V_WMMA_F16_16X16X16_F16 = wmma(V2F16, [8, 4, 4, 2], V2F16, [8, 8, 4, 2]), SOURCE_MODIFIERS | OP_SEL,
        Vop3p { 11..=12: 0x42 };
    V_WMMA_BF16_16X16X16_BF16 = wmma(V2Bf16, [8, 4, 4, 2], V2Bf16, [8, 8, 4, 2]), SOURCE_MODIFIERS | OP_SEL,
        Vop3p { 11..=12: 0x43 };
    V_WMMA_I32_16X16X16_IU8 = wmma(B32, [8, 4, 8, 4], B32, [4, 4, 2, 1]), SIGNED_BY_NEG | CLAMP,
        Vop3p { 11..=12: 0x44 };
    V_WMMA_I32_16X16X16_IU4 = wmma(B32, [8, 4, 8, 4], B32, [2, 2, 1, 1]), SIGNED_BY_NEG | CLAMP,
        Vop3p { 11..=12: 0x45 };
    V_ACCVGPR_MOV_B32 =
        valu(B32, &[B32]).only(0, Kind::Agpr).only(1, Kind::Agpr), NO_LONG_FORM | NO_EXTENSIONS,
        Vop1 { 9: 0x52 if CDNA2_PLUS };
    V_WMMA_F32_16X16X16_FP8_FP8 = wmma(F32, [8, 4, 8, 4], B32, [4, 4, 2, 1]), Vop3p { 12: 0x46 };
    V_WMMA_F32_16X16X16_FP8_BF8 = wmma(F32, [8, 4, 8, 4], B32, [4, 4, 2, 1]), Vop3p { 12: 0x47 };
    V_WMMA_F32_16X16X16_BF8_FP8 = wmma(F32, [8, 4, 8, 4], B32, [4, 4, 2, 1]), Vop3p { 12: 0x48 };
    V_WMMA_F32_16X16X16_BF8_BF8 = wmma(F32, [8, 4, 8, 4], B32, [4, 4, 2, 1]), Vop3p { 12: 0x49 };
    V_WMMA_I32_16X16X32_IU4 = wmma(B32, [8, 4, 8, 4], B32, [2, 2, 2, 1]), SIGNED_BY_NEG | CLAMP,
        Vop3p { 12: 0x4a };
    V_MFMA_F32_16X16X128_F8F6F4 = mfma(F32, 4, 8, [8, 8, 8]), XDL | MIXED_FORMATS,
        Vop3p { 9: 0x2d if CDNA4_PLUS };
    V_MFMA_F32_32X32X64_F8F6F4 = mfma(F32, 16, 8, [16, 16, 16]), XDL | MIXED_FORMATS,
        Vop3p { 9: 0x2e if CDNA4_PLUS };
    V_MFMA_F32_16X16X32_BF16 = mfma(F32, 4, 4, [8, 4, 4]), XDL, Vop3p { 9: 0x35 if CDNA4_PLUS };
    V_MFMA_I32_16X16X64_I8 = mfma(B32, 4, 4, [8, 4, 4]), XDL, Vop3p { 9: 0x36 if CDNA4_PLUS };
    V_MFMA_F32_32X32X16_BF16 = mfma(F32, 16, 4, [16, 8, 8]), XDL, Vop3p { 9: 0x37 if CDNA4_PLUS };
    V_MFMA_I32_32X32X32_I8 = mfma(B32, 16, 4, [16, 8, 8]), XDL, Vop3p { 9: 0x38 if CDNA4_PLUS };
    V_MFMA_F32_32X32X1_2B_F32 = mfma(F32, 32, 1, [16, 16, 16]),
        Vop3p { 9: 0x40 as "v_mfma_f32_32x32x1f32" if CDNA1_PLUS & NOT_CDNA3_PLUS, 9: 0x40 if CDNA3_PLUS };
    V_MFMA_F32_16X16X1_4B_F32 = mfma(F32, 16, 1, [8, 8, 8]),
        Vop3p { 9: 0x41 as "v_mfma_f32_16x16x1f32" if CDNA1_PLUS & NOT_CDNA3_PLUS, 9: 0x41 if CDNA3_PLUS };
    V_MFMA_F32_4X4X1_16B_F32 = mfma(F32, 4, 1, [2, 2, 2]),
        Vop3p { 9: 0x42 as "v_mfma_f32_4x4x1f32" if CDNA1_PLUS & NOT_CDNA3_PLUS, 9: 0x42 if CDNA3_PLUS };
    V_MFMA_F32_32X32X2_F32 = mfma(F32, 16, 1, [16, 16, 16]),
        Vop3p { 9: 0x44 as "v_mfma_f32_32x32x2f32" if CDNA1_PLUS & NOT_CDNA3_PLUS, 9: 0x44 if CDNA3_PLUS };
    V_MFMA_F32_16X16X4_F32 = mfma(F32, 4, 1, [8, 8, 8]),
        Vop3p { 9: 0x45 as "v_mfma_f32_16x16x4f32" if CDNA1_PLUS & NOT_CDNA3_PLUS, 9: 0x45 if CDNA3_PLUS };
    V_MFMA_F32_32X32X4_2B_F16 = mfma(F32, 32, 2, [16, 16, 16]), XDL,
        Vop3p { 9: 0x48 as "v_mfma_f32_32x32x4f16" if CDNA1_PLUS & NOT_CDNA3_PLUS, 9: 0x48 if CDNA3_PLUS };
    V_MFMA_F32_16X16X4_4B_F16 = mfma(F32, 16, 2, [8, 8, 8]), XDL,
        Vop3p { 9: 0x49 as "v_mfma_f32_16x16x4f16" if CDNA1_PLUS & NOT_CDNA3_PLUS, 9: 0x49 if CDNA3_PLUS };
    V_MFMA_F32_4X4X4_16B_F16 = mfma(F32, 4, 2, [2, 2, 2]), XDL,
        Vop3p { 9: 0x4a as "v_mfma_f32_4x4x4f16" if CDNA1_PLUS & NOT_CDNA3_PLUS, 9: 0x4a if CDNA3_PLUS };
    V_MFMA_F32_32X32X8_F16 = mfma(F32, 16, 2, [16, 8, 8]), XDL,
        Vop3p { 9: 0x4c as "v_mfma_f32_32x32x8f16" if CDNA1_PLUS & NOT_CDNA3_PLUS, 9: 0x4c if CDNA3_PLUS };
    V_MFMA_F32_16X16X16_F16 = mfma(F32, 4, 2, [8, 4, 4]), XDL,
        Vop3p { 9: 0x4d as "v_mfma_f32_16x16x16f16" if CDNA1_PLUS & NOT_CDNA3_PLUS, 9: 0x4d if CDNA3_PLUS };
    V_MFMA_I32_32X32X4_2B_I8 = mfma(B32, 32, 1, [16, 16, 16]), XDL,
        Vop3p { 9: 0x50 as "v_mfma_i32_32x32x4i8" if CDNA1_PLUS & NOT_CDNA3_PLUS, 9: 0x50 if CDNA3_PLUS };
    V_MFMA_I32_16X16X4_4B_I8 = mfma(B32, 16, 1, [8, 8, 8]), XDL,
        Vop3p { 9: 0x51 as "v_mfma_i32_16x16x4i8" if CDNA1_PLUS & NOT_CDNA3_PLUS, 9: 0x51 if CDNA3_PLUS };
    V_MFMA_I32_4X4X4_16B_I8 = mfma(B32, 4, 1, [2, 2, 2]), XDL,
        Vop3p { 9: 0x52 as "v_mfma_i32_4x4x4i8" if CDNA1_PLUS & NOT_CDNA3_PLUS, 9: 0x52 if CDNA3_PLUS };
    V_MFMA_F32_16X16X32_F16 = mfma(F32, 4, 4, [8, 4, 4]), XDL, Vop3p { 9: 0x54 if CDNA4_PLUS };
    V_MFMA_F32_32X32X16_F16 = mfma(F32, 16, 4, [16, 8, 8]), XDL, Vop3p { 9: 0x55 if CDNA4_PLUS };
    V_MFMA_I32_32X32X16_I8 = mfma(B32, 16, 2, [16, 8, 8]), XDL, Vop3p { 9: 0x56 if CDNA3_PLUS };
    V_MFMA_I32_16X16X32_I8 = mfma(B32, 4, 2, [8, 4, 4]), XDL, Vop3p { 9: 0x57 if CDNA3_PLUS };
    V_ACCVGPR_READ_B32 = valu(B32, &[B32]).only(1, Kind::Agpr), Vop3p { 9: 0x58 if CDNA1_PLUS };
    V_ACCVGPR_WRITE_B32 = valu(B32, &[B32]).only(0, Kind::Agpr), Vop3p { 9: 0x59 if CDNA1_PLUS };
    V_MFMA_F32_32X32X4_2B_BF16 = mfma(F32, 32, 2, [16, 16, 16]), XDL,
        Vop3p {
            9: 0x63 as "v_mfma_f32_32x32x4bf16_1k" if CDNA2_PLUS & NOT_CDNA3_PLUS, 9: 0x5d if CDNA3_PLUS
        };
    V_MFMA_F32_16X16X4_4B_BF16 = mfma(F32, 16, 2, [8, 8, 8]), XDL,
        Vop3p {
            9: 0x64 as "v_mfma_f32_16x16x4bf16_1k" if CDNA2_PLUS & NOT_CDNA3_PLUS, 9: 0x5e if CDNA3_PLUS
        };
    V_MFMA_F32_4X4X4_16B_BF16 = mfma(F32, 4, 2, [2, 2, 2]), XDL,
        Vop3p { 9: 0x65 as "v_mfma_f32_4x4x4bf16_1k" if CDNA2_PLUS & NOT_CDNA3_PLUS, 9: 0x5f if CDNA3_PLUS };
    V_MFMA_F32_32X32X8_BF16 = mfma(F32, 16, 2, [16, 8, 8]), XDL,
        Vop3p {
            9: 0x66 as "v_mfma_f32_32x32x8bf16_1k" if CDNA2_PLUS & NOT_CDNA3_PLUS, 9: 0x60 if CDNA3_PLUS
        };
    V_MFMA_F32_16X16X16_BF16 = mfma(F32, 4, 2, [8, 4, 4]), XDL,
        Vop3p {
            9: 0x67 as "v_mfma_f32_16x16x16bf16_1k" if CDNA2_PLUS & NOT_CDNA3_PLUS, 9: 0x61 if CDNA3_PLUS
        };
    V_MFMA_F64_16X16X4_F64 = mfma(F64, 8, 2, [8, 8, 16]),
        Vop3p { 9: 0x6e as "v_mfma_f64_16x16x4f64" if CDNA2_PLUS & NOT_CDNA3_PLUS, 9: 0x6e if CDNA3_PLUS };
    V_MFMA_F64_4X4X4_4B_F64 = mfma(F64, 2, 2, [4, 4, 4]),
        Vop3p { 9: 0x6f as "v_mfma_f64_4x4x4f64" if CDNA2_PLUS & NOT_CDNA3_PLUS, 9: 0x6f if CDNA3_PLUS };
    V_MFMA_F32_16X16X32_BF8_BF8 = mfma(F32, 4, 2, [8, 4, 4]), XDL, Vop3p { 9: 0x70 if CDNA3_PLUS };
    V_MFMA_F32_16X16X32_BF8_FP8 = mfma(F32, 4, 2, [8, 4, 4]), XDL, Vop3p { 9: 0x71 if CDNA3_PLUS };
    V_MFMA_F32_16X16X32_FP8_BF8 = mfma(F32, 4, 2, [8, 4, 4]), XDL, Vop3p { 9: 0x72 if CDNA3_PLUS };
    V_MFMA_F32_16X16X32_FP8_FP8 = mfma(F32, 4, 2, [8, 4, 4]), XDL, Vop3p { 9: 0x73 if CDNA3_PLUS };
    V_MFMA_F32_32X32X16_BF8_BF8 = mfma(F32, 16, 2, [16, 8, 8]), XDL, Vop3p { 9: 0x74 if CDNA3_PLUS };
    V_MFMA_F32_32X32X16_BF8_FP8 = mfma(F32, 16, 2, [16, 8, 8]), XDL, Vop3p { 9: 0x75 if CDNA3_PLUS };
    V_MFMA_F32_32X32X16_FP8_BF8 = mfma(F32, 16, 2, [16, 8, 8]), XDL, Vop3p { 9: 0x76 if CDNA3_PLUS };
    V_MFMA_F32_32X32X16_FP8_FP8 = mfma(F32, 16, 2, [16, 8, 8]), XDL, Vop3p { 9: 0x77 if CDNA3_PLUS };
    V_MFMA_F32_16X16X8_XF32 = mfma(F32, 4, 2, [8, 4, 4]), XDL,
        Vop3p { 9: 0x3e if CDNA3_PLUS & NOT_CDNA4_PLUS };
    V_MFMA_F32_32X32X4_XF32 = mfma(F32, 16, 2, [16, 8, 8]), XDL,
        Vop3p { 9: 0x3f if CDNA3_PLUS & NOT_CDNA4_PLUS };
    V_MFMA_I32_32X32X8_I8 = mfma(B32, 16, 1, [16, 8, 8]), XDL,
        Vop3p { 9: 0x54 as "v_mfma_i32_32x32x8i8" if CDNA1_PLUS & NOT_CDNA3_PLUS };
    V_MFMA_I32_16X16X16_I8 = mfma(B32, 4, 1, [8, 4, 4]), XDL,
        Vop3p { 9: 0x55 as "v_mfma_i32_16x16x16i8" if CDNA1_PLUS & NOT_CDNA3_PLUS };
    V_MFMA_F32_32X32X2BF16 = mfma(F32, 32, 1, [16, 16, 16]), XDL,
        Vop3p { 9: 0x68 if CDNA1_PLUS & NOT_CDNA3_PLUS };
    V_MFMA_F32_16X16X2BF16 = mfma(F32, 16, 1, [8, 8, 8]), XDL,
        Vop3p { 9: 0x69 if CDNA1_PLUS & NOT_CDNA3_PLUS };
    V_MFMA_F32_4X4X2BF16 = mfma(F32, 4, 1, [2, 2, 2]), XDL, Vop3p { 9: 0x6b if CDNA1_PLUS & NOT_CDNA3_PLUS };
    V_MFMA_F32_32X32X4BF16 = mfma(F32, 16, 1, [16, 8, 8]), XDL,
        Vop3p { 9: 0x6c if CDNA1_PLUS & NOT_CDNA3_PLUS };
    V_MFMA_F32_16X16X8BF16 = mfma(F32, 4, 1, [8, 4, 4]), XDL,
        Vop3p { 9: 0x6d if CDNA1_PLUS & NOT_CDNA3_PLUS };
}
