//! Vector float arithmetic and conversions.

use super::shapes::*;
use crate::Kind;
use crate::Opcode::*;

rows! {
    vector_float:
    V_CVT_I32_F64 = valu(B32, &[F64]), FROM_FLOAT, Vop1 { 6..=12: 0x03 };
    V_CVT_F64_I32 = valu(F64, &[B32]), TO_FLOAT, Vop1 { 6..=12: 0x04 };
    V_CVT_F32_I32 = valu(F32, &[B32]), TO_FLOAT, Vop1 { 6..=12: 0x05 };
    V_CVT_F32_U32 = valu(F32, &[B32]), TO_FLOAT, Vop1 { 6..=12: 0x06 };
    V_CVT_U32_F32 = valu(B32, &[F32]), FROM_FLOAT, Vop1 { 6..=12: 0x07 };
    V_CVT_I32_F32 = valu(B32, &[F32]), FROM_FLOAT, Vop1 { 6..=12: 0x08 };
    V_CVT_F16_F32 = valu(F16, &[F32]), FLOAT, Vop1 { 6..=12: 0x0a };
    V_CVT_F32_F16 = valu(F32, &[F16]), FLOAT, Vop1 { 6..=12: 0x0b };
    V_CVT_NEAREST_I32_F32 / "v_cvt_rpi_i32_f32" = valu(B32, &[F32]), FROM_FLOAT, Vop1 { 6..=12: 0x0c };
    V_CVT_FLOOR_I32_F32 / "v_cvt_flr_i32_f32" = valu(B32, &[F32]), FROM_FLOAT, Vop1 { 6..=12: 0x0d };
    V_CVT_OFF_F32_I4 = valu(F32, &[B32]), TO_FLOAT, Vop1 { 6..=12: 0x0e };
    V_CVT_F32_F64 = valu(F32, &[F64]), FLOAT, Vop1 { 6..=12: 0x0f };
    V_CVT_F64_F32 = valu(F64, &[F32]), FLOAT, Vop1 { 6..=12: 0x10 };
    V_CVT_F32_UBYTE0 = valu(F32, &[B32]), TO_FLOAT, Vop1 { 6..=12: 0x11 };
    V_CVT_F32_UBYTE1 = valu(F32, &[B32]), TO_FLOAT, Vop1 { 6..=12: 0x12 };
    V_CVT_F32_UBYTE2 = valu(F32, &[B32]), TO_FLOAT, Vop1 { 6..=12: 0x13 };
    V_CVT_F32_UBYTE3 = valu(F32, &[B32]), TO_FLOAT, Vop1 { 6..=12: 0x14 };
    V_CVT_U32_F64 = valu(B32, &[F64]), FROM_FLOAT, Vop1 { 6..=12: 0x15 };
    V_CVT_F64_U32 = valu(F64, &[B32]), TO_FLOAT, Vop1 { 6..=12: 0x16 };
    V_TRUNC_F64 = valu(F64, &[F64]), FLOAT, Vop1 { 7..=12: 0x17 };
    V_CEIL_F64 = valu(F64, &[F64]), FLOAT, Vop1 { 7..=12: 0x18 };
    V_RNDNE_F64 = valu(F64, &[F64]), FLOAT, Vop1 { 7..=12: 0x19 };
    V_FLOOR_F64 = valu(F64, &[F64]), FLOAT, Vop1 { 7..=12: 0x1a };
    V_FRACT_F32 = valu(F32, &[F32]), FLOAT, Vop1 { 6..=7: 0x20, 8..=9: 0x1b, 10..=12: 0x20 };
    V_TRUNC_F32 = valu(F32, &[F32]), FLOAT, Vop1 { 6..=7: 0x21, 8..=9: 0x1c, 10..=12: 0x21 };
    V_CEIL_F32 = valu(F32, &[F32]), FLOAT, Vop1 { 6..=7: 0x22, 8..=9: 0x1d, 10..=12: 0x22 };
    V_RNDNE_F32 = valu(F32, &[F32]), FLOAT, Vop1 { 6..=7: 0x23, 8..=9: 0x1e, 10..=12: 0x23 };
    V_FLOOR_F32 = valu(F32, &[F32]), FLOAT, Vop1 { 6..=7: 0x24, 8..=9: 0x1f, 10..=12: 0x24 };
    V_EXP_F32 = valu(F32, &[F32]), FLOAT | TRANSCENDENTAL, Vop1 { 6..=7: 0x25, 8..=9: 0x20, 10..=12: 0x25 };
    V_LOG_F32 = valu(F32, &[F32]), FLOAT | TRANSCENDENTAL, Vop1 { 6..=7: 0x27, 8..=9: 0x21, 10..=12: 0x27 };
    V_RCP_F32 = valu(F32, &[F32]), FLOAT | TRANSCENDENTAL, Vop1 { 6..=7: 0x2a, 8..=9: 0x22, 10..=12: 0x2a };
    V_RCP_IFLAG_F32 = valu(F32, &[F32]), FLOAT | TRANSCENDENTAL,
        Vop1 { 6..=7: 0x2b, 8..=9: 0x23, 10..=12: 0x2b };
    V_RSQ_F32 = valu(F32, &[F32]), FLOAT | TRANSCENDENTAL, Vop1 { 6..=7: 0x2e, 8..=9: 0x24, 10..=12: 0x2e };
    V_RCP_F64 = valu(F64, &[F64]), FLOAT | TRANSCENDENTAL, Vop1 { 6..=7: 0x2f, 8..=9: 0x25, 10..=12: 0x2f };
    V_RSQ_F64 = valu(F64, &[F64]), FLOAT | TRANSCENDENTAL, Vop1 { 6..=7: 0x31, 8..=9: 0x26, 10..=12: 0x31 };
    V_SQRT_F32 = valu(F32, &[F32]), FLOAT | TRANSCENDENTAL, Vop1 { 6..=7: 0x33, 8..=9: 0x27, 10..=12: 0x33 };
    V_SQRT_F64 = valu(F64, &[F64]), FLOAT | TRANSCENDENTAL, Vop1 { 6..=7: 0x34, 8..=9: 0x28, 10..=12: 0x34 };
    V_SIN_F32 = valu(F32, &[F32]), FLOAT | TRANSCENDENTAL, Vop1 { 6..=7: 0x35, 8..=9: 0x29, 10..=12: 0x35 };
    V_COS_F32 = valu(F32, &[F32]), FLOAT | TRANSCENDENTAL, Vop1 { 6..=7: 0x36, 8..=9: 0x2a, 10..=12: 0x36 };
    V_FREXP_EXP_I32_F64 = valu(B32, &[F64]), FROM_FLOAT, Vop1 { 6..=7: 0x3c, 8..=9: 0x30, 10..=12: 0x3c };
    V_FREXP_MANT_F64 = valu(F64, &[F64]), FLOAT, Vop1 { 6..=7: 0x3d, 8..=9: 0x31, 10..=12: 0x3d };
    V_FRACT_F64 = valu(F64, &[F64]), FLOAT, Vop1 { 6..=7: 0x3e, 8..=9: 0x32, 10..=12: 0x3e };
    V_FREXP_EXP_I32_F32 = valu(B32, &[F32]), FROM_FLOAT, Vop1 { 6..=7: 0x3f, 8..=9: 0x33, 10..=12: 0x3f };
    V_FREXP_MANT_F32 = valu(F32, &[F32]), FLOAT, Vop1 { 6..=7: 0x40, 8..=9: 0x34, 10..=12: 0x40 };
    V_CVT_F16_U16 = valu(F16, &[B16]), TO_FLOAT, Vop1 { 8..=9: 0x39, 10..=12: 0x50 };
    V_CVT_F16_I16 = valu(F16, &[B16]), TO_FLOAT, Vop1 { 8..=9: 0x3a, 10..=12: 0x51 };
    V_CVT_U16_F16 = valu(B16, &[F16]), FROM_FLOAT, Vop1 { 8..=9: 0x3b, 10..=12: 0x52 };
    V_CVT_I16_F16 = valu(B16, &[F16]), FROM_FLOAT, Vop1 { 8..=9: 0x3c, 10..=12: 0x53 };
    V_RCP_F16 = valu(F16, &[F16]), FLOAT | TRANSCENDENTAL, Vop1 { 8..=9: 0x3d, 10..=12: 0x54 };
    V_SQRT_F16 = valu(F16, &[F16]), FLOAT | TRANSCENDENTAL, Vop1 { 8..=9: 0x3e, 10..=12: 0x55 };
    V_RSQ_F16 = valu(F16, &[F16]), FLOAT | TRANSCENDENTAL, Vop1 { 8..=9: 0x3f, 10..=12: 0x56 };
    V_LOG_F16 = valu(F16, &[F16]), FLOAT | TRANSCENDENTAL, Vop1 { 8..=9: 0x40, 10..=12: 0x57 };
    V_EXP_F16 = valu(F16, &[F16]), FLOAT | TRANSCENDENTAL, Vop1 { 8..=9: 0x41, 10..=12: 0x58 };
    V_FREXP_MANT_F16 = valu(F16, &[F16]), FLOAT, Vop1 { 8..=9: 0x42, 10..=12: 0x59 };
    V_FREXP_EXP_I16_F16 = valu(B16, &[F16]), FROM_FLOAT, Vop1 { 8..=9: 0x43, 10..=12: 0x5a };
    V_FLOOR_F16 = valu(F16, &[F16]), FLOAT, Vop1 { 8..=9: 0x44, 10..=12: 0x5b };
    V_CEIL_F16 = valu(F16, &[F16]), FLOAT, Vop1 { 8..=9: 0x45, 10..=12: 0x5c };
    V_TRUNC_F16 = valu(F16, &[F16]), FLOAT, Vop1 { 8..=9: 0x46, 10..=12: 0x5d };
    V_RNDNE_F16 = valu(F16, &[F16]), FLOAT, Vop1 { 8..=9: 0x47, 10..=12: 0x5e };
    V_FRACT_F16 = valu(F16, &[F16]), FLOAT, Vop1 { 8..=9: 0x48, 10..=12: 0x5f };
    V_SIN_F16 = valu(F16, &[F16]), FLOAT | TRANSCENDENTAL, Vop1 { 8..=9: 0x49, 10..=12: 0x60 };
    V_COS_F16 = valu(F16, &[F16]), FLOAT | TRANSCENDENTAL, Vop1 { 8..=9: 0x4a, 10..=12: 0x61 };
    V_CVT_NORM_I16_F16 = valu(B16, &[F16]), FROM_FLOAT, Vop1 { 9: 0x4d, 10..=12: 0x63 };
    V_CVT_NORM_U16_F16 = valu(B16, &[F16]), FROM_FLOAT, Vop1 { 9: 0x4e, 10..=12: 0x64 };
    V_ADD_F32 = valu(F32, &[F32, F32]), FLOAT | COMMUTES, Vop2 { 6..=7: 0x03, 8..=9: 0x01, 10..=12: 0x03 };
    V_SUB_F32 = valu(F32, &[F32, F32]).swaps(V_SUBREV_F32), FLOAT,
        Vop2 { 6..=7: 0x04, 8..=9: 0x02, 10..=12: 0x04 };
    V_SUBREV_F32 = valu(F32, &[F32, F32]).swaps(V_SUB_F32), FLOAT,
        Vop2 { 6..=7: 0x05, 8..=9: 0x03, 10..=12: 0x05 };
    V_FMAC_DX9_ZERO_F32 / "v_fmac_legacy_f32" =
        valu(F32, &[F32, F32]).accumulates(), FLOAT | COMMUTES | NO_DPP,
        Vop2 { 10: 0x06 if GFX10_3_PLUS, 11: 0x06 };
    V_MUL_DX9_ZERO_F32 / "v_mul_legacy_f32" = valu(F32, &[F32, F32]), FLOAT | COMMUTES,
        Vop2 {
            6..=7: 0x07, 8: 0x04, 9: 0x04 if NOT_CDNA2_PLUS, 9: 0x2a1 in Vop3 if CDNA2_PLUS, 10..=12: 0x07
        };
    V_MUL_F32 = valu(F32, &[F32, F32]), FLOAT | COMMUTES, Vop2 { 6..=7: 0x08, 8..=9: 0x05, 10..=12: 0x08 };
    V_MIN_F32 = valu(F32, &[F32, F32]), FLOAT | COMMUTES,
        Vop2 { 6..=7: 0x0f, 8..=9: 0x0a, 10..=11: 0x0f, 12: 0x15 as "v_min_num_f32" };
    V_MAX_F32 = valu(F32, &[F32, F32]), FLOAT | COMMUTES,
        Vop2 { 6..=7: 0x10, 8..=9: 0x0b, 10..=11: 0x10, 12: 0x16 as "v_max_num_f32" };
    V_FMAC_F32 = valu(F32, &[F32, F32]).accumulates(), FLOAT | COMMUTES,
        Vop2 { 9: 0x3b if FMAC_F32, 10..=12: 0x2b };
    V_FMAMK_F32 = valu(F32, &[F32, F32]).literal(2, F32), NO_LONG_FORM | NO_EXTENSIONS,
        Vop2 { 9: 0x17 if CDNA3_PLUS, 10..=12: 0x2c };
    V_FMAAK_F32 = valu(F32, &[F32, F32]).literal(3, F32), COMMUTES | NO_LONG_FORM | NO_EXTENSIONS,
        Vop2 { 9: 0x18 if CDNA3_PLUS, 10..=12: 0x2d };
    V_CVT_PK_RTZ_F16_F32 / "v_cvt_pkrtz_f16_f32" = valu(V2F16, &[F32, F32]), FLOAT,
        Vop2 { 6..=7: 0x2f, 8..=9: 0x296 in Vop3, 10..=12: 0x2f };
    V_ADD_F16 = valu(F16, &[F16, F16]), FLOAT | COMMUTES, Vop2 { 8..=9: 0x1f, 10..=12: 0x32 };
    V_SUB_F16 = valu(F16, &[F16, F16]).swaps(V_SUBREV_F16), FLOAT, Vop2 { 8..=9: 0x20, 10..=12: 0x33 };
    V_SUBREV_F16 = valu(F16, &[F16, F16]).swaps(V_SUB_F16), FLOAT, Vop2 { 8..=9: 0x21, 10..=12: 0x34 };
    V_MUL_F16 = valu(F16, &[F16, F16]), FLOAT | COMMUTES, Vop2 { 8..=9: 0x22, 10..=12: 0x35 };
    V_FMAC_F16 = valu(F16, &[F16, F16]).accumulates(), FLOAT | COMMUTES, Vop2 { 10..=12: 0x36 };
    V_FMAMK_F16 = valu(F16, &[F16, F16]).literal(2, F16), NO_LONG_FORM | NO_EXTENSIONS,
        Vop2 { 10..=12: 0x37 };
    V_FMAAK_F16 = valu(F16, &[F16, F16]).literal(3, F16), COMMUTES | NO_LONG_FORM | NO_EXTENSIONS,
        Vop2 { 10..=12: 0x38 };
    V_MAX_F16 = valu(F16, &[F16, F16]), FLOAT | COMMUTES,
        Vop2 { 8..=9: 0x2d, 10..=11: 0x39, 12: 0x31 as "v_max_num_f16" };
    V_MIN_F16 = valu(F16, &[F16, F16]), FLOAT | COMMUTES,
        Vop2 { 8..=9: 0x2e, 10..=11: 0x3a, 12: 0x30 as "v_min_num_f16" };
    V_LDEXP_F16 = valu(F16, &[F16, B16]), FLOAT, Vop2 { 8..=9: 0x33, 10..=12: 0x3b };
    V_FMA_DX9_ZERO_F32 / "v_fma_legacy_f32" = valu(F32, &[F32, F32, F32]), FLOAT | COMMUTES | NO_DPP,
        Vop3 { 10: 0x140 if GFX10_3_PLUS, 11..=12: 0x209 };
    V_CUBEID_F32 = valu(F32, &[F32, F32, F32]), FLOAT,
        Vop3 { 6..=7: 0x144, 8..=9: 0x1c4, 10: 0x144, 11..=12: 0x20c };
    V_CUBESC_F32 = valu(F32, &[F32, F32, F32]), FLOAT,
        Vop3 { 6..=7: 0x145, 8..=9: 0x1c5, 10: 0x145, 11..=12: 0x20d };
    V_CUBETC_F32 = valu(F32, &[F32, F32, F32]), FLOAT,
        Vop3 { 6..=7: 0x146, 8..=9: 0x1c6, 10: 0x146, 11..=12: 0x20e };
    V_CUBEMA_F32 = valu(F32, &[F32, F32, F32]), FLOAT,
        Vop3 { 6..=7: 0x147, 8..=9: 0x1c7, 10: 0x147, 11..=12: 0x20f };
    V_FMA_F32 = valu(F32, &[F32, F32, F32]), FLOAT | COMMUTES,
        Vop3 { 6..=7: 0x14b, 8..=9: 0x1cb, 10: 0x14b, 11..=12: 0x213 };
    V_FMA_F64 = valu(F64, &[F64, F64, F64]), FLOAT | COMMUTES,
        Vop3 { 6..=7: 0x14c, 8..=9: 0x1cc, 10: 0x14c, 11..=12: 0x214 };
    V_MULLIT_F32 = valu(F32, &[F32, F32, F32]), FLOAT, Vop3 { 6..=7: 0x150, 10: 0x150, 11..=12: 0x218 };
    V_MIN3_F32 = valu(F32, &[F32, F32, F32]), FLOAT | COMMUTES,
        Vop3 { 6..=7: 0x151, 8..=9: 0x1d0, 10: 0x151, 11: 0x219, 12: 0x229 as "v_min3_num_f32" };
    V_MAX3_F32 = valu(F32, &[F32, F32, F32]), FLOAT | COMMUTES,
        Vop3 { 6..=7: 0x154, 8..=9: 0x1d3, 10: 0x154, 11: 0x21c, 12: 0x22a as "v_max3_num_f32" };
    V_MED3_F32 = valu(F32, &[F32, F32, F32]), FLOAT | COMMUTES,
        Vop3 { 6..=7: 0x157, 8..=9: 0x1d6, 10: 0x157, 11: 0x21f, 12: 0x231 as "v_med3_num_f32" };
    V_CVT_PK_U8_F32 = valu(B32, &[F32, B32, B32]), FROM_FLOAT,
        Vop3 { 6..=7: 0x15e, 8..=9: 0x1dd, 10: 0x15e, 11..=12: 0x226 };
    V_DIV_FIXUP_F32 = valu(F32, &[F32, F32, F32]), FLOAT | NO_DPP,
        Vop3 { 6..=7: 0x15f, 8..=9: 0x1de, 10: 0x15f, 11..=12: 0x227 };
    V_DIV_FIXUP_F64 = valu(F64, &[F64, F64, F64]), FLOAT,
        Vop3 { 6..=7: 0x160, 8..=9: 0x1df, 10: 0x160, 11..=12: 0x228 };
    V_DIV_FMAS_F32 = valu(F32, &[F32, F32, F32]).reads_vcc(), FLOAT | NO_DPP,
        Vop3 { 6..=7: 0x16f, 8..=9: 0x1e2, 10: 0x16f, 11..=12: 0x237 };
    V_DIV_FMAS_F64 = valu(F64, &[F64, F64, F64]).reads_vcc(), FLOAT,
        Vop3 { 6..=7: 0x170, 8..=9: 0x1e3, 10: 0x170, 11..=12: 0x238 };
    V_FMA_F16 = valu(F16, &[F16, F16, F16]), FLOAT | OP_SEL | COMMUTES,
        Vop3 { 8: 0x1ee, 9: 0x206, 10: 0x34b, 11..=12: 0x248 };
    V_MIN3_F16 = valu(F16, &[F16, F16, F16]), FLOAT | OP_SEL | COMMUTES,
        Vop3 { 9: 0x1f4, 10: 0x351, 11: 0x249, 12: 0x22b as "v_min3_num_f16" };
    V_MAX3_F16 = valu(F16, &[F16, F16, F16]), FLOAT | OP_SEL | COMMUTES,
        Vop3 { 9: 0x1f7, 10: 0x354, 11: 0x24c, 12: 0x22c as "v_max3_num_f16" };
    V_MED3_F16 = valu(F16, &[F16, F16, F16]), FLOAT | OP_SEL | COMMUTES,
        Vop3 { 9: 0x1fa, 10: 0x357, 11: 0x24f, 12: 0x232 as "v_med3_num_f16" };
    V_DIV_FIXUP_F16 = valu(F16, &[F16, F16, F16]), FLOAT | OP_SEL,
        Vop3 { 8: 0x1ef, 9: 0x207, 10: 0x35f, 11..=12: 0x254 };
    V_MAXMIN_F32 = valu(F32, &[F32, F32, F32]), FLOAT | COMMUTES,
        Vop3 { 11: 0x25e, 12: 0x269 as "v_maxmin_num_f32" };
    V_MINMAX_F32 = valu(F32, &[F32, F32, F32]), FLOAT | COMMUTES,
        Vop3 { 11: 0x25f, 12: 0x268 as "v_minmax_num_f32" };
    V_MAXMIN_F16 = valu(F16, &[F16, F16, F16]), FLOAT | COMMUTES,
        Vop3 { 11: 0x260, 12: 0x26b as "v_maxmin_num_f16" };
    V_MINMAX_F16 = valu(F16, &[F16, F16, F16]), FLOAT | COMMUTES,
        Vop3 { 11: 0x261, 12: 0x26a as "v_minmax_num_f16" };
    V_DIV_SCALE_F32 = valu(F32, &[F32, F32, F32]).carry_out(), FLOAT | NO_DPP,
        Vop3 { 6..=7: 0x16d, 8..=9: 0x1e0, 10: 0x16d, 11..=12: 0x2fc };
    V_DIV_SCALE_F64 = valu(F64, &[F64, F64, F64]).carry_out(), FLOAT,
        Vop3 { 6..=7: 0x16e, 8..=9: 0x1e1, 10: 0x16e, 11..=12: 0x2fd };
    V_CVT_PK_I16_F32 = valu(V2B16, &[F32, F32]), FROM_FLOAT, Vop3 { 11..=12: 0x306 };
    V_CVT_PK_U16_F32 = valu(V2B16, &[F32, F32]), FROM_FLOAT, Vop3 { 11..=12: 0x307 };
    V_PACK_B32_F16 = valu(B32, &[F16, F16]), FROM_FLOAT | OP_SEL, Vop3 { 9: 0x2a0, 10..=12: 0x311 };
    V_CVT_PK_NORM_I16_F16 / "v_cvt_pknorm_i16_f16" = valu(V2B16, &[F16, F16]), FROM_FLOAT | OP_SEL,
        Vop3 { 9: 0x299, 10..=12: 0x312 };
    V_CVT_PK_NORM_U16_F16 / "v_cvt_pknorm_u16_f16" = valu(V2B16, &[F16, F16]), FROM_FLOAT | OP_SEL,
        Vop3 { 9: 0x29a, 10..=12: 0x313 };
    V_LDEXP_F32 = valu(F32, &[F32, B32]), FLOAT,
        Vop3 { 6..=7: 0x2b in Vop2, 8..=9: 0x288, 10: 0x362, 11..=12: 0x31c };
    V_CVT_PK_NORM_I16_F32 / "v_cvt_pknorm_i16_f32" = valu(V2B16, &[F32, F32]), FROM_FLOAT,
        Vop3 { 6..=7: 0x2d in Vop2, 8..=9: 0x294, 10: 0x368, 11..=12: 0x321 };
    V_CVT_PK_NORM_U16_F32 / "v_cvt_pknorm_u16_f32" = valu(V2B16, &[F32, F32]), FROM_FLOAT,
        Vop3 { 6..=7: 0x2e in Vop2, 8..=9: 0x295, 10: 0x369, 11..=12: 0x322 };
    V_ADD_F64 = valu(F64, &[F64, F64]), FLOAT | COMMUTES,
        Vop3 { 6..=7: 0x164, 8..=9: 0x280, 10: 0x164, 11: 0x327, 12: 0x02 in Vop2 };
    V_MUL_F64 = valu(F64, &[F64, F64]), FLOAT | COMMUTES,
        Vop3 { 6..=7: 0x165, 8..=9: 0x281, 10: 0x165, 11: 0x328, 12: 0x06 in Vop2 };
    V_MIN_F64 = valu(F64, &[F64, F64]), FLOAT | COMMUTES,
        Vop3 { 6..=7: 0x166, 8..=9: 0x282, 10: 0x166, 11: 0x329, 12: 0x0d in Vop2 as "v_min_num_f64" };
    V_MAX_F64 = valu(F64, &[F64, F64]), FLOAT | COMMUTES,
        Vop3 { 6..=7: 0x167, 8..=9: 0x283, 10: 0x167, 11: 0x32a, 12: 0x0e in Vop2 as "v_max_num_f64" };
    V_LDEXP_F64 = valu(F64, &[F64, B32]), FLOAT,
        Vop3 { 6..=7: 0x168, 8..=9: 0x284, 10: 0x168, 11..=12: 0x32b };
    V_TRIG_PREOP_F64 = valu(F64, &[F64, B32]), FLOAT,
        Vop3 { 6..=7: 0x174, 8..=9: 0x292, 10: 0x174, 11..=12: 0x32f };
    V_CVT_F32_FP8 = valu(F32, &[B32]), BYTE_SELECT, Vop1 { 9: 0x54 if CDNA3_PLUS, 12: 0x6c };
    V_CVT_F32_BF8 = valu(F32, &[B32]), BYTE_SELECT, Vop1 { 9: 0x55 if CDNA3_PLUS, 12: 0x6d };
    V_CVT_PK_F32_FP8 = valu(V2F32, &[B16]), OP_SEL, Vop1 { 9: 0x56 if CDNA3_PLUS, 12: 0x6e };
    V_CVT_PK_F32_BF8 = valu(V2F32, &[B16]), OP_SEL, Vop1 { 9: 0x57 if CDNA3_PLUS, 12: 0x6f };
    V_EXP_LEGACY_F32 = valu(F32, &[F32]), FLOAT | TRANSCENDENTAL, Vop1 { 7: 0x46, 8..=9: 0x4b };
    V_LOG_LEGACY_F32 = valu(F32, &[F32]), FLOAT | TRANSCENDENTAL, Vop1 { 7: 0x45, 8..=9: 0x4c };
    V_CVT_F32_BF16 = valu(F32, &[Bf16]), FLOAT, Vop1 { 9: 0x5b if CDNA4_PLUS };
    V_LOG_CLAMP_F32 = valu(F32, &[F32]), FLOAT | TRANSCENDENTAL, Vop1 { 6..=7: 0x26 };
    V_RCP_CLAMP_F32 = valu(F32, &[F32]), FLOAT | TRANSCENDENTAL, Vop1 { 6..=7: 0x28 };
    V_RCP_LEGACY_F32 = valu(F32, &[F32]), FLOAT | TRANSCENDENTAL, Vop1 { 6..=7: 0x29 };
    V_RSQ_CLAMP_F32 = valu(F32, &[F32]), FLOAT | TRANSCENDENTAL, Vop1 { 6..=7: 0x2c };
    V_RSQ_LEGACY_F32 = valu(F32, &[F32]), FLOAT | TRANSCENDENTAL, Vop1 { 6..=7: 0x2d };
    V_RCP_CLAMP_F64 = valu(F64, &[F64]), FLOAT | TRANSCENDENTAL, Vop1 { 6..=7: 0x30 };
    V_RSQ_CLAMP_F64 = valu(F64, &[F64]), FLOAT | TRANSCENDENTAL, Vop1 { 6..=7: 0x32 };
    V_FMAC_F64 = valu(F64, &[F64, F64]).accumulates(), FLOAT | COMMUTES, Vop2 { 9: 0x04 if CDNA2_PLUS };
    V_MAC_F16 = valu(F16, &[F16, F16]).accumulates(), FLOAT | COMMUTES, Vop2 { 8..=9: 0x23 };
    V_MADMK_F16 = valu(F16, &[F16, F16]).literal(2, F16), NO_LONG_FORM | NO_EXTENSIONS, Vop2 { 8..=9: 0x24 };
    V_MADAK_F16 = valu(F16, &[F16, F16]).literal(3, F16), COMMUTES | NO_LONG_FORM | NO_EXTENSIONS,
        Vop2 { 8..=9: 0x25 };
    V_MAC_F32 = valu(F32, &[F32, F32]).accumulates(), FLOAT | COMMUTES,
        Vop2 { 6..=7: 0x1f, 8: 0x16, 9: 0x16 if NOT_CDNA3_PLUS, 10: 0x1f if BEFORE_GFX10_3 };
    V_MADMK_F32 = valu(F32, &[F32, F32]).literal(2, F32), NO_LONG_FORM | NO_EXTENSIONS,
        Vop2 { 6..=7: 0x20, 8: 0x17, 9: 0x17 if NOT_CDNA3_PLUS, 10: 0x20 if BEFORE_GFX10_3 };
    V_MADAK_F32 = valu(F32, &[F32, F32]).literal(3, F32), COMMUTES | NO_LONG_FORM | NO_EXTENSIONS,
        Vop2 { 6..=7: 0x21, 8: 0x18, 9: 0x18 if NOT_CDNA3_PLUS, 10: 0x21 if BEFORE_GFX10_3 };
    V_MAC_LEGACY_F32 = valu(F32, &[F32, F32]).accumulates(), FLOAT | COMMUTES | NO_DPP,
        Vop2 { 6..=7: 0x06, 10: 0x06 if BEFORE_GFX10_3 };
    V_MIN_LEGACY_F32 = valu(F32, &[F32, F32]), FLOAT, Vop2 { 6..=7: 0x0d };
    V_MAX_LEGACY_F32 = valu(F32, &[F32, F32]), FLOAT, Vop2 { 6..=7: 0x0e };
    V_MINIMUM3_F32 = valu(F32, &[F32, F32, F32]), FLOAT | COMMUTES,
        Vop3 { 9: 0x2a8 if CDNA4_PLUS, 12: 0x22d };
    V_MAXIMUM3_F32 = valu(F32, &[F32, F32, F32]), FLOAT | COMMUTES,
        Vop3 { 9: 0x2a9 if CDNA4_PLUS, 12: 0x22e };
    V_MINIMUM3_F16 = valu(F16, &[F16, F16, F16]), FLOAT | COMMUTES, Vop3 { 12: 0x22f };
    V_MAXIMUM3_F16 = valu(F16, &[F16, F16, F16]), FLOAT | COMMUTES, Vop3 { 12: 0x230 };
    V_MINIMUMMAXIMUM_F32 = valu(F32, &[F32, F32, F32]), FLOAT | COMMUTES, Vop3 { 12: 0x26c };
    V_MAXIMUMMINIMUM_F32 = valu(F32, &[F32, F32, F32]), FLOAT | COMMUTES, Vop3 { 12: 0x26d };
    V_MINIMUMMAXIMUM_F16 = valu(F16, &[F16, F16, F16]), FLOAT | COMMUTES, Vop3 { 12: 0x26e };
    V_MAXIMUMMINIMUM_F16 = valu(F16, &[F16, F16, F16]), FLOAT | COMMUTES, Vop3 { 12: 0x26f };
    V_S_EXP_F32 = valu(F32, &[F32]).only(0, Kind::Sgpr).only(1, Kind::ScalarSource),
        NO_EXTENSIONS | FLOAT | TRANSCENDENTAL, Vop3 { 12: 0x280 };
    V_S_EXP_F16 = valu(F16, &[F16]).only(0, Kind::Sgpr).only(1, Kind::ScalarSource),
        NO_EXTENSIONS | FLOAT | TRANSCENDENTAL, Vop3 { 12: 0x281 };
    V_S_LOG_F32 = valu(F32, &[F32]).only(0, Kind::Sgpr).only(1, Kind::ScalarSource),
        NO_EXTENSIONS | FLOAT | TRANSCENDENTAL, Vop3 { 12: 0x282 };
    V_S_LOG_F16 = valu(F16, &[F16]).only(0, Kind::Sgpr).only(1, Kind::ScalarSource),
        NO_EXTENSIONS | FLOAT | TRANSCENDENTAL, Vop3 { 12: 0x283 };
    V_S_RCP_F32 = valu(F32, &[F32]).only(0, Kind::Sgpr).only(1, Kind::ScalarSource),
        NO_EXTENSIONS | FLOAT | TRANSCENDENTAL, Vop3 { 12: 0x284 };
    V_S_RCP_F16 = valu(F16, &[F16]).only(0, Kind::Sgpr).only(1, Kind::ScalarSource),
        NO_EXTENSIONS | FLOAT | TRANSCENDENTAL, Vop3 { 12: 0x285 };
    V_S_RSQ_F32 = valu(F32, &[F32]).only(0, Kind::Sgpr).only(1, Kind::ScalarSource),
        NO_EXTENSIONS | FLOAT | TRANSCENDENTAL, Vop3 { 12: 0x286 };
    V_S_RSQ_F16 = valu(F16, &[F16]).only(0, Kind::Sgpr).only(1, Kind::ScalarSource),
        NO_EXTENSIONS | FLOAT | TRANSCENDENTAL, Vop3 { 12: 0x287 };
    V_S_SQRT_F32 = valu(F32, &[F32]).only(0, Kind::Sgpr).only(1, Kind::ScalarSource),
        NO_EXTENSIONS | FLOAT | TRANSCENDENTAL, Vop3 { 12: 0x288 };
    V_S_SQRT_F16 = valu(F16, &[F16]).only(0, Kind::Sgpr).only(1, Kind::ScalarSource),
        NO_EXTENSIONS | FLOAT | TRANSCENDENTAL, Vop3 { 12: 0x289 };
    V_MINIMUM_F64 = valu(F64, &[F64, F64]), FLOAT | COMMUTES, Vop3 { 12: 0x341 };
    V_MAXIMUM_F64 = valu(F64, &[F64, F64]), FLOAT | COMMUTES, Vop3 { 12: 0x342 };
    V_MINIMUM_F32 = valu(F32, &[F32, F32]), FLOAT | COMMUTES, Vop3 { 12: 0x365 };
    V_MAXIMUM_F32 = valu(F32, &[F32, F32]), FLOAT | COMMUTES, Vop3 { 12: 0x366 };
    V_MINIMUM_F16 = valu(F16, &[F16, F16]), FLOAT | COMMUTES, Vop3 { 12: 0x367 };
    V_MAXIMUM_F16 = valu(F16, &[F16, F16]), FLOAT | COMMUTES, Vop3 { 12: 0x368 };
    V_CVT_PK_FP8_F32 = valu(B16, &[F32, F32]).keeps_old(), OP_SEL | SOURCE_MODIFIERS,
        Vop3 { 9: 0x2a2 if CDNA3_PLUS, 12: 0x369 };
    V_CVT_PK_BF8_F32 = valu(B16, &[F32, F32]).keeps_old(), OP_SEL | SOURCE_MODIFIERS,
        Vop3 { 9: 0x2a3 if CDNA3_PLUS, 12: 0x36a };
    V_CVT_SR_FP8_F32 = valu(B32, &[F32, B32]).keeps_old(), OP_SEL | SOURCE_MODIFIERS | BYTE_SELECT,
        Vop3 { 9: 0x2a4 if CDNA3_PLUS, 12: 0x36b };
    V_CVT_SR_BF8_F32 = valu(B32, &[F32, B32]).keeps_old(), OP_SEL | SOURCE_MODIFIERS | BYTE_SELECT,
        Vop3 { 9: 0x2a5 if CDNA3_PLUS, 12: 0x36c };
    V_MAD_LEGACY_F16 = valu(F16, &[F16, F16, F16]), FLOAT | COMMUTES, Vop3 { 9: 0x1ea };
    V_FMA_LEGACY_F16 = valu(F16, &[F16, F16, F16]), FLOAT | COMMUTES, Vop3 { 9: 0x1ee };
    V_DIV_FIXUP_LEGACY_F16 = valu(F16, &[F16, F16, F16]), FLOAT, Vop3 { 9: 0x1ef };
    V_MAD_F16 = valu(F16, &[F16, F16, F16]), FLOAT | OP_SEL | COMMUTES, Vop3 { 8: 0x1ea, 9: 0x203 };
    V_CVT_PK_F16_F32 = valu(V2F16, &[F32, F32]), FLOAT, Vop3 { 9: 0x267 if CDNA4_PLUS };
    V_CVT_PK_BF16_F32 = valu(V2Bf16, &[F32, F32]), FLOAT, Vop3 { 9: 0x268 if CDNA4_PLUS };
    V_MAD_LEGACY_F32 = valu(F32, &[F32, F32, F32]), FLOAT | COMMUTES,
        Vop3 { 6..=7: 0x140, 8: 0x1c0, 9: 0x1c0 if NOT_CDNA3_PLUS, 10: 0x140 if BEFORE_GFX10_3 };
    V_MAD_F32 = valu(F32, &[F32, F32, F32]), FLOAT | COMMUTES,
        Vop3 { 6..=7: 0x141, 8: 0x1c1, 9: 0x1c1 if NOT_CDNA3_PLUS, 10: 0x141 if BEFORE_GFX10_3 };
}
