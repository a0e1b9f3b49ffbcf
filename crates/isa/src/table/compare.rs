//! Vector comparisons into a lane mask.

use super::shapes::*;
use crate::Opcode::*;

rows! {
    compare:
    V_CMP_F_F16 = cmp(F16, F16), COMMUTES | FROM_FLOAT, Vopc { 8..=9: 0x20, 10: 0xc8, 11: 0x00 };
    V_CMP_LT_F16 = cmp(F16, F16).swaps(V_CMP_GT_F16), FROM_FLOAT,
        Vopc { 8..=9: 0x21, 10: 0xc9, 11..=12: 0x01 };
    V_CMP_EQ_F16 = cmp(F16, F16), COMMUTES | FROM_FLOAT, Vopc { 8..=9: 0x22, 10: 0xca, 11..=12: 0x02 };
    V_CMP_LE_F16 = cmp(F16, F16).swaps(V_CMP_GE_F16), FROM_FLOAT,
        Vopc { 8..=9: 0x23, 10: 0xcb, 11..=12: 0x03 };
    V_CMP_GT_F16 = cmp(F16, F16).swaps(V_CMP_LT_F16), FROM_FLOAT,
        Vopc { 8..=9: 0x24, 10: 0xcc, 11..=12: 0x04 };
    V_CMP_LG_F16 = cmp(F16, F16), COMMUTES | FROM_FLOAT, Vopc { 8..=9: 0x25, 10: 0xcd, 11..=12: 0x05 };
    V_CMP_GE_F16 = cmp(F16, F16).swaps(V_CMP_LE_F16), FROM_FLOAT,
        Vopc { 8..=9: 0x26, 10: 0xce, 11..=12: 0x06 };
    V_CMP_O_F16 = cmp(F16, F16), COMMUTES | FROM_FLOAT, Vopc { 8..=9: 0x27, 10: 0xcf, 11..=12: 0x07 };
    V_CMP_U_F16 = cmp(F16, F16), COMMUTES | FROM_FLOAT, Vopc { 8..=9: 0x28, 10: 0xe8, 11..=12: 0x08 };
    V_CMP_NGE_F16 = cmp(F16, F16).swaps(V_CMP_NLE_F16), FROM_FLOAT,
        Vopc { 8..=9: 0x29, 10: 0xe9, 11..=12: 0x09 };
    V_CMP_NLG_F16 = cmp(F16, F16), COMMUTES | FROM_FLOAT, Vopc { 8..=9: 0x2a, 10: 0xea, 11..=12: 0x0a };
    V_CMP_NGT_F16 = cmp(F16, F16).swaps(V_CMP_NLT_F16), FROM_FLOAT,
        Vopc { 8..=9: 0x2b, 10: 0xeb, 11..=12: 0x0b };
    V_CMP_NLE_F16 = cmp(F16, F16).swaps(V_CMP_NGE_F16), FROM_FLOAT,
        Vopc { 8..=9: 0x2c, 10: 0xec, 11..=12: 0x0c };
    V_CMP_NEQ_F16 = cmp(F16, F16), COMMUTES | FROM_FLOAT, Vopc { 8..=9: 0x2d, 10: 0xed, 11..=12: 0x0d };
    V_CMP_NLT_F16 = cmp(F16, F16).swaps(V_CMP_NGT_F16), FROM_FLOAT,
        Vopc { 8..=9: 0x2e, 10: 0xee, 11..=12: 0x0e };
    V_CMP_T_F16 / "v_cmp_tru_f16" = cmp(F16, F16), COMMUTES | FROM_FLOAT,
        Vopc { 8..=9: 0x2f, 10: 0xef, 11: 0x0f };
    V_CMP_F_F32 = cmp(F32, F32), COMMUTES | FROM_FLOAT, Vopc { 6..=7: 0x00, 8..=9: 0x40, 10: 0x00, 11: 0x10 };
    V_CMP_LT_F32 = cmp(F32, F32).swaps(V_CMP_GT_F32), FROM_FLOAT,
        Vopc { 6..=7: 0x01, 8..=9: 0x41, 10: 0x01, 11..=12: 0x11 };
    V_CMP_EQ_F32 = cmp(F32, F32), COMMUTES | FROM_FLOAT,
        Vopc { 6..=7: 0x02, 8..=9: 0x42, 10: 0x02, 11..=12: 0x12 };
    V_CMP_LE_F32 = cmp(F32, F32).swaps(V_CMP_GE_F32), FROM_FLOAT,
        Vopc { 6..=7: 0x03, 8..=9: 0x43, 10: 0x03, 11..=12: 0x13 };
    V_CMP_GT_F32 = cmp(F32, F32).swaps(V_CMP_LT_F32), FROM_FLOAT,
        Vopc { 6..=7: 0x04, 8..=9: 0x44, 10: 0x04, 11..=12: 0x14 };
    V_CMP_LG_F32 = cmp(F32, F32), COMMUTES | FROM_FLOAT,
        Vopc { 6..=7: 0x05, 8..=9: 0x45, 10: 0x05, 11..=12: 0x15 };
    V_CMP_GE_F32 = cmp(F32, F32).swaps(V_CMP_LE_F32), FROM_FLOAT,
        Vopc { 6..=7: 0x06, 8..=9: 0x46, 10: 0x06, 11..=12: 0x16 };
    V_CMP_O_F32 = cmp(F32, F32), COMMUTES | FROM_FLOAT,
        Vopc { 6..=7: 0x07, 8..=9: 0x47, 10: 0x07, 11..=12: 0x17 };
    V_CMP_U_F32 = cmp(F32, F32), COMMUTES | FROM_FLOAT,
        Vopc { 6..=7: 0x08, 8..=9: 0x48, 10: 0x08, 11..=12: 0x18 };
    V_CMP_NGE_F32 = cmp(F32, F32).swaps(V_CMP_NLE_F32), FROM_FLOAT,
        Vopc { 6..=7: 0x09, 8..=9: 0x49, 10: 0x09, 11..=12: 0x19 };
    V_CMP_NLG_F32 = cmp(F32, F32), COMMUTES | FROM_FLOAT,
        Vopc { 6..=7: 0x0a, 8..=9: 0x4a, 10: 0x0a, 11..=12: 0x1a };
    V_CMP_NGT_F32 = cmp(F32, F32).swaps(V_CMP_NLT_F32), FROM_FLOAT,
        Vopc { 6..=7: 0x0b, 8..=9: 0x4b, 10: 0x0b, 11..=12: 0x1b };
    V_CMP_NLE_F32 = cmp(F32, F32).swaps(V_CMP_NGE_F32), FROM_FLOAT,
        Vopc { 6..=7: 0x0c, 8..=9: 0x4c, 10: 0x0c, 11..=12: 0x1c };
    V_CMP_NEQ_F32 = cmp(F32, F32), COMMUTES | FROM_FLOAT,
        Vopc { 6..=7: 0x0d, 8..=9: 0x4d, 10: 0x0d, 11..=12: 0x1d };
    V_CMP_NLT_F32 = cmp(F32, F32).swaps(V_CMP_NGT_F32), FROM_FLOAT,
        Vopc { 6..=7: 0x0e, 8..=9: 0x4e, 10: 0x0e, 11..=12: 0x1e };
    V_CMP_T_F32 / "v_cmp_tru_f32" = cmp(F32, F32), COMMUTES | FROM_FLOAT,
        Vopc { 6..=7: 0x0f, 8..=9: 0x4f, 10: 0x0f, 11: 0x1f };
    V_CMP_F_F64 = cmp(F64, F64), COMMUTES | FROM_FLOAT, Vopc { 6..=7: 0x20, 8..=9: 0x60, 10..=11: 0x20 };
    V_CMP_LT_F64 = cmp(F64, F64).swaps(V_CMP_GT_F64), FROM_FLOAT,
        Vopc { 6..=7: 0x21, 8..=9: 0x61, 10..=12: 0x21 };
    V_CMP_EQ_F64 = cmp(F64, F64), COMMUTES | FROM_FLOAT, Vopc { 6..=7: 0x22, 8..=9: 0x62, 10..=12: 0x22 };
    V_CMP_LE_F64 = cmp(F64, F64).swaps(V_CMP_GE_F64), FROM_FLOAT,
        Vopc { 6..=7: 0x23, 8..=9: 0x63, 10..=12: 0x23 };
    V_CMP_GT_F64 = cmp(F64, F64).swaps(V_CMP_LT_F64), FROM_FLOAT,
        Vopc { 6..=7: 0x24, 8..=9: 0x64, 10..=12: 0x24 };
    V_CMP_LG_F64 = cmp(F64, F64), COMMUTES | FROM_FLOAT, Vopc { 6..=7: 0x25, 8..=9: 0x65, 10..=12: 0x25 };
    V_CMP_GE_F64 = cmp(F64, F64).swaps(V_CMP_LE_F64), FROM_FLOAT,
        Vopc { 6..=7: 0x26, 8..=9: 0x66, 10..=12: 0x26 };
    V_CMP_O_F64 = cmp(F64, F64), COMMUTES | FROM_FLOAT, Vopc { 6..=7: 0x27, 8..=9: 0x67, 10..=12: 0x27 };
    V_CMP_U_F64 = cmp(F64, F64), COMMUTES | FROM_FLOAT, Vopc { 6..=7: 0x28, 8..=9: 0x68, 10..=12: 0x28 };
    V_CMP_NGE_F64 = cmp(F64, F64).swaps(V_CMP_NLE_F64), FROM_FLOAT,
        Vopc { 6..=7: 0x29, 8..=9: 0x69, 10..=12: 0x29 };
    V_CMP_NLG_F64 = cmp(F64, F64), COMMUTES | FROM_FLOAT, Vopc { 6..=7: 0x2a, 8..=9: 0x6a, 10..=12: 0x2a };
    V_CMP_NGT_F64 = cmp(F64, F64).swaps(V_CMP_NLT_F64), FROM_FLOAT,
        Vopc { 6..=7: 0x2b, 8..=9: 0x6b, 10..=12: 0x2b };
    V_CMP_NLE_F64 = cmp(F64, F64).swaps(V_CMP_NGE_F64), FROM_FLOAT,
        Vopc { 6..=7: 0x2c, 8..=9: 0x6c, 10..=12: 0x2c };
    V_CMP_NEQ_F64 = cmp(F64, F64), COMMUTES | FROM_FLOAT, Vopc { 6..=7: 0x2d, 8..=9: 0x6d, 10..=12: 0x2d };
    V_CMP_NLT_F64 = cmp(F64, F64).swaps(V_CMP_NGT_F64), FROM_FLOAT,
        Vopc { 6..=7: 0x2e, 8..=9: 0x6e, 10..=12: 0x2e };
    V_CMP_T_F64 / "v_cmp_tru_f64" = cmp(F64, F64), COMMUTES | FROM_FLOAT,
        Vopc { 6..=7: 0x2f, 8..=9: 0x6f, 10..=11: 0x2f };
    V_CMP_LT_I16 = cmp(B16, B16).swaps(V_CMP_GT_I16), Vopc { 8..=9: 0xa1, 10: 0x89, 11..=12: 0x31 };
    V_CMP_EQ_I16 = cmp(B16, B16), COMMUTES, Vopc { 8..=9: 0xa2, 10: 0x8a, 11..=12: 0x32 };
    V_CMP_LE_I16 = cmp(B16, B16).swaps(V_CMP_GE_I16), Vopc { 8..=9: 0xa3, 10: 0x8b, 11..=12: 0x33 };
    V_CMP_GT_I16 = cmp(B16, B16).swaps(V_CMP_LT_I16), Vopc { 8..=9: 0xa4, 10: 0x8c, 11..=12: 0x34 };
    V_CMP_NE_I16 = cmp(B16, B16), COMMUTES, Vopc { 8..=9: 0xa5, 10: 0x8d, 11..=12: 0x35 };
    V_CMP_GE_I16 = cmp(B16, B16).swaps(V_CMP_LE_I16), Vopc { 8..=9: 0xa6, 10: 0x8e, 11..=12: 0x36 };
    V_CMP_LT_U16 = cmp(B16, B16).swaps(V_CMP_GT_U16), Vopc { 8..=10: 0xa9, 11..=12: 0x39 };
    V_CMP_EQ_U16 = cmp(B16, B16), COMMUTES, Vopc { 8..=10: 0xaa, 11..=12: 0x3a };
    V_CMP_LE_U16 = cmp(B16, B16).swaps(V_CMP_GE_U16), Vopc { 8..=10: 0xab, 11..=12: 0x3b };
    V_CMP_GT_U16 = cmp(B16, B16).swaps(V_CMP_LT_U16), Vopc { 8..=10: 0xac, 11..=12: 0x3c };
    V_CMP_NE_U16 = cmp(B16, B16), COMMUTES, Vopc { 8..=10: 0xad, 11..=12: 0x3d };
    V_CMP_GE_U16 = cmp(B16, B16).swaps(V_CMP_LE_U16), Vopc { 8..=10: 0xae, 11..=12: 0x3e };
    V_CMP_F_I32 = cmp(B32, B32), COMMUTES, Vopc { 6..=7: 0x80, 8..=9: 0xc0, 10: 0x80, 11: 0x40 };
    V_CMP_LT_I32 = cmp(B32, B32).swaps(V_CMP_GT_I32),
        Vopc { 6..=7: 0x81, 8..=9: 0xc1, 10: 0x81, 11..=12: 0x41 };
    V_CMP_EQ_I32 = cmp(B32, B32), COMMUTES, Vopc { 6..=7: 0x82, 8..=9: 0xc2, 10: 0x82, 11..=12: 0x42 };
    V_CMP_LE_I32 = cmp(B32, B32).swaps(V_CMP_GE_I32),
        Vopc { 6..=7: 0x83, 8..=9: 0xc3, 10: 0x83, 11..=12: 0x43 };
    V_CMP_GT_I32 = cmp(B32, B32).swaps(V_CMP_LT_I32),
        Vopc { 6..=7: 0x84, 8..=9: 0xc4, 10: 0x84, 11..=12: 0x44 };
    V_CMP_NE_I32 = cmp(B32, B32), COMMUTES, Vopc { 6..=7: 0x85, 8..=9: 0xc5, 10: 0x85, 11..=12: 0x45 };
    V_CMP_GE_I32 = cmp(B32, B32).swaps(V_CMP_LE_I32),
        Vopc { 6..=7: 0x86, 8..=9: 0xc6, 10: 0x86, 11..=12: 0x46 };
    V_CMP_T_I32 = cmp(B32, B32), COMMUTES, Vopc { 6..=7: 0x87, 8..=9: 0xc7, 10: 0x87, 11: 0x47 };
    V_CMP_F_U32 = cmp(B32, B32), COMMUTES, Vopc { 6..=7: 0xc0, 8..=9: 0xc8, 10: 0xc0, 11: 0x48 };
    V_CMP_LT_U32 = cmp(B32, B32).swaps(V_CMP_GT_U32),
        Vopc { 6..=7: 0xc1, 8..=9: 0xc9, 10: 0xc1, 11..=12: 0x49 };
    V_CMP_EQ_U32 = cmp(B32, B32), COMMUTES, Vopc { 6..=7: 0xc2, 8..=9: 0xca, 10: 0xc2, 11..=12: 0x4a };
    V_CMP_LE_U32 = cmp(B32, B32).swaps(V_CMP_GE_U32),
        Vopc { 6..=7: 0xc3, 8..=9: 0xcb, 10: 0xc3, 11..=12: 0x4b };
    V_CMP_GT_U32 = cmp(B32, B32).swaps(V_CMP_LT_U32),
        Vopc { 6..=7: 0xc4, 8..=9: 0xcc, 10: 0xc4, 11..=12: 0x4c };
    V_CMP_NE_U32 = cmp(B32, B32), COMMUTES, Vopc { 6..=7: 0xc5, 8..=9: 0xcd, 10: 0xc5, 11..=12: 0x4d };
    V_CMP_GE_U32 = cmp(B32, B32).swaps(V_CMP_LE_U32),
        Vopc { 6..=7: 0xc6, 8..=9: 0xce, 10: 0xc6, 11..=12: 0x4e };
    V_CMP_T_U32 = cmp(B32, B32), COMMUTES, Vopc { 6..=7: 0xc7, 8..=9: 0xcf, 10: 0xc7, 11: 0x4f };
    V_CMP_F_I64 = cmp(I64, I64), COMMUTES, Vopc { 6..=7: 0xa0, 8..=9: 0xe0, 10: 0xa0, 11: 0x50 };
    V_CMP_LT_I64 = cmp(I64, I64).swaps(V_CMP_GT_I64),
        Vopc { 6..=7: 0xa1, 8..=9: 0xe1, 10: 0xa1, 11..=12: 0x51 };
    V_CMP_EQ_I64 = cmp(I64, I64), COMMUTES, Vopc { 6..=7: 0xa2, 8..=9: 0xe2, 10: 0xa2, 11..=12: 0x52 };
    V_CMP_LE_I64 = cmp(I64, I64).swaps(V_CMP_GE_I64),
        Vopc { 6..=7: 0xa3, 8..=9: 0xe3, 10: 0xa3, 11..=12: 0x53 };
    V_CMP_GT_I64 = cmp(I64, I64).swaps(V_CMP_LT_I64),
        Vopc { 6..=7: 0xa4, 8..=9: 0xe4, 10: 0xa4, 11..=12: 0x54 };
    V_CMP_NE_I64 = cmp(I64, I64), COMMUTES, Vopc { 6..=7: 0xa5, 8..=9: 0xe5, 10: 0xa5, 11..=12: 0x55 };
    V_CMP_GE_I64 = cmp(I64, I64).swaps(V_CMP_LE_I64),
        Vopc { 6..=7: 0xa6, 8..=9: 0xe6, 10: 0xa6, 11..=12: 0x56 };
    V_CMP_T_I64 = cmp(I64, I64), COMMUTES, Vopc { 6..=7: 0xa7, 8..=9: 0xe7, 10: 0xa7, 11: 0x57 };
    V_CMP_F_U64 = cmp(B64, B64), COMMUTES, Vopc { 6..=7: 0xe0, 8..=9: 0xe8, 10: 0xe0, 11: 0x58 };
    V_CMP_LT_U64 = cmp(B64, B64).swaps(V_CMP_GT_U64),
        Vopc { 6..=7: 0xe1, 8..=9: 0xe9, 10: 0xe1, 11..=12: 0x59 };
    V_CMP_EQ_U64 = cmp(B64, B64), COMMUTES, Vopc { 6..=7: 0xe2, 8..=9: 0xea, 10: 0xe2, 11..=12: 0x5a };
    V_CMP_LE_U64 = cmp(B64, B64).swaps(V_CMP_GE_U64),
        Vopc { 6..=7: 0xe3, 8..=9: 0xeb, 10: 0xe3, 11..=12: 0x5b };
    V_CMP_GT_U64 = cmp(B64, B64).swaps(V_CMP_LT_U64),
        Vopc { 6..=7: 0xe4, 8..=9: 0xec, 10: 0xe4, 11..=12: 0x5c };
    V_CMP_NE_U64 = cmp(B64, B64), COMMUTES, Vopc { 6..=7: 0xe5, 8..=9: 0xed, 10: 0xe5, 11..=12: 0x5d };
    V_CMP_GE_U64 = cmp(B64, B64).swaps(V_CMP_LE_U64),
        Vopc { 6..=7: 0xe6, 8..=9: 0xee, 10: 0xe6, 11..=12: 0x5e };
    V_CMP_T_U64 = cmp(B64, B64), COMMUTES, Vopc { 6..=7: 0xe7, 8..=9: 0xef, 10: 0xe7, 11: 0x5f };
    V_CMP_CLASS_F16 = cmp(F16, B16), SOURCE_MODIFIERS, Vopc { 8..=9: 0x14, 10: 0x8f, 11..=12: 0x7d };
    V_CMP_CLASS_F32 = cmp(F32, B32), SOURCE_MODIFIERS,
        Vopc { 6..=7: 0x88, 8..=9: 0x10, 10: 0x88, 11..=12: 0x7e };
    V_CMP_CLASS_F64 = cmp(F64, B32), SOURCE_MODIFIERS,
        Vopc { 6..=7: 0xa8, 8..=9: 0x12, 10: 0xa8, 11..=12: 0x7f };
    V_CMP_F_I16 = cmp(B16, B16), COMMUTES, Vopc { 8..=9: 0xa0 };
    V_CMP_T_I16 = cmp(B16, B16), COMMUTES, Vopc { 8..=9: 0xa7 };
    V_CMP_F_U16 = cmp(B16, B16), COMMUTES, Vopc { 8..=9: 0xa8 };
    V_CMP_T_U16 = cmp(B16, B16), COMMUTES, Vopc { 8..=9: 0xaf };
}
