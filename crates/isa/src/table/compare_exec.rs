//! Vector comparisons into EXEC.

use super::shapes::*;
use crate::Opcode::*;

rows! {
    compare_exec:
    V_CMPX_F_F16 = cmpx(F16, F16), COMMUTES | FROM_FLOAT, Vopc { 8..=9: 0x30, 10: 0xd8, 11: 0x80 };
    V_CMPX_LT_F16 = cmpx(F16, F16).swaps(V_CMPX_GT_F16), FROM_FLOAT,
        Vopc { 8..=9: 0x31, 10: 0xd9, 11..=12: 0x81 };
    V_CMPX_EQ_F16 = cmpx(F16, F16), COMMUTES | FROM_FLOAT, Vopc { 8..=9: 0x32, 10: 0xda, 11..=12: 0x82 };
    V_CMPX_LE_F16 = cmpx(F16, F16).swaps(V_CMPX_GE_F16), FROM_FLOAT,
        Vopc { 8..=9: 0x33, 10: 0xdb, 11..=12: 0x83 };
    V_CMPX_GT_F16 = cmpx(F16, F16).swaps(V_CMPX_LT_F16), FROM_FLOAT,
        Vopc { 8..=9: 0x34, 10: 0xdc, 11..=12: 0x84 };
    V_CMPX_LG_F16 = cmpx(F16, F16), COMMUTES | FROM_FLOAT, Vopc { 8..=9: 0x35, 10: 0xdd, 11..=12: 0x85 };
    V_CMPX_GE_F16 = cmpx(F16, F16).swaps(V_CMPX_LE_F16), FROM_FLOAT,
        Vopc { 8..=9: 0x36, 10: 0xde, 11..=12: 0x86 };
    V_CMPX_O_F16 = cmpx(F16, F16), COMMUTES | FROM_FLOAT, Vopc { 8..=9: 0x37, 10: 0xdf, 11..=12: 0x87 };
    V_CMPX_U_F16 = cmpx(F16, F16), COMMUTES | FROM_FLOAT, Vopc { 8..=9: 0x38, 10: 0xf8, 11..=12: 0x88 };
    V_CMPX_NGE_F16 = cmpx(F16, F16).swaps(V_CMPX_NLE_F16), FROM_FLOAT,
        Vopc { 8..=9: 0x39, 10: 0xf9, 11..=12: 0x89 };
    V_CMPX_NLG_F16 = cmpx(F16, F16), COMMUTES | FROM_FLOAT, Vopc { 8..=9: 0x3a, 10: 0xfa, 11..=12: 0x8a };
    V_CMPX_NGT_F16 = cmpx(F16, F16).swaps(V_CMPX_NLT_F16), FROM_FLOAT,
        Vopc { 8..=9: 0x3b, 10: 0xfb, 11..=12: 0x8b };
    V_CMPX_NLE_F16 = cmpx(F16, F16).swaps(V_CMPX_NGE_F16), FROM_FLOAT,
        Vopc { 8..=9: 0x3c, 10: 0xfc, 11..=12: 0x8c };
    V_CMPX_NEQ_F16 = cmpx(F16, F16), COMMUTES | FROM_FLOAT, Vopc { 8..=9: 0x3d, 10: 0xfd, 11..=12: 0x8d };
    V_CMPX_NLT_F16 = cmpx(F16, F16).swaps(V_CMPX_NGT_F16), FROM_FLOAT,
        Vopc { 8..=9: 0x3e, 10: 0xfe, 11..=12: 0x8e };
    V_CMPX_T_F16 / "v_cmpx_tru_f16" = cmpx(F16, F16), COMMUTES | FROM_FLOAT,
        Vopc { 8..=9: 0x3f, 10: 0xff, 11: 0x8f };
    V_CMPX_F_F32 = cmpx(F32, F32), COMMUTES | FROM_FLOAT,
        Vopc { 6..=7: 0x10, 8..=9: 0x50, 10: 0x10, 11: 0x90 };
    V_CMPX_LT_F32 = cmpx(F32, F32).swaps(V_CMPX_GT_F32), FROM_FLOAT,
        Vopc { 6..=7: 0x11, 8..=9: 0x51, 10: 0x11, 11..=12: 0x91 };
    V_CMPX_EQ_F32 = cmpx(F32, F32), COMMUTES | FROM_FLOAT,
        Vopc { 6..=7: 0x12, 8..=9: 0x52, 10: 0x12, 11..=12: 0x92 };
    V_CMPX_LE_F32 = cmpx(F32, F32).swaps(V_CMPX_GE_F32), FROM_FLOAT,
        Vopc { 6..=7: 0x13, 8..=9: 0x53, 10: 0x13, 11..=12: 0x93 };
    V_CMPX_GT_F32 = cmpx(F32, F32).swaps(V_CMPX_LT_F32), FROM_FLOAT,
        Vopc { 6..=7: 0x14, 8..=9: 0x54, 10: 0x14, 11..=12: 0x94 };
    V_CMPX_LG_F32 = cmpx(F32, F32), COMMUTES | FROM_FLOAT,
        Vopc { 6..=7: 0x15, 8..=9: 0x55, 10: 0x15, 11..=12: 0x95 };
    V_CMPX_GE_F32 = cmpx(F32, F32).swaps(V_CMPX_LE_F32), FROM_FLOAT,
        Vopc { 6..=7: 0x16, 8..=9: 0x56, 10: 0x16, 11..=12: 0x96 };
    V_CMPX_O_F32 = cmpx(F32, F32), COMMUTES | FROM_FLOAT,
        Vopc { 6..=7: 0x17, 8..=9: 0x57, 10: 0x17, 11..=12: 0x97 };
    V_CMPX_U_F32 = cmpx(F32, F32), COMMUTES | FROM_FLOAT,
        Vopc { 6..=7: 0x18, 8..=9: 0x58, 10: 0x18, 11..=12: 0x98 };
    V_CMPX_NGE_F32 = cmpx(F32, F32).swaps(V_CMPX_NLE_F32), FROM_FLOAT,
        Vopc { 6..=7: 0x19, 8..=9: 0x59, 10: 0x19, 11..=12: 0x99 };
    V_CMPX_NLG_F32 = cmpx(F32, F32), COMMUTES | FROM_FLOAT,
        Vopc { 6..=7: 0x1a, 8..=9: 0x5a, 10: 0x1a, 11..=12: 0x9a };
    V_CMPX_NGT_F32 = cmpx(F32, F32).swaps(V_CMPX_NLT_F32), FROM_FLOAT,
        Vopc { 6..=7: 0x1b, 8..=9: 0x5b, 10: 0x1b, 11..=12: 0x9b };
    V_CMPX_NLE_F32 = cmpx(F32, F32).swaps(V_CMPX_NGE_F32), FROM_FLOAT,
        Vopc { 6..=7: 0x1c, 8..=9: 0x5c, 10: 0x1c, 11..=12: 0x9c };
    V_CMPX_NEQ_F32 = cmpx(F32, F32), COMMUTES | FROM_FLOAT,
        Vopc { 6..=7: 0x1d, 8..=9: 0x5d, 10: 0x1d, 11..=12: 0x9d };
    V_CMPX_NLT_F32 = cmpx(F32, F32).swaps(V_CMPX_NGT_F32), FROM_FLOAT,
        Vopc { 6..=7: 0x1e, 8..=9: 0x5e, 10: 0x1e, 11..=12: 0x9e };
    V_CMPX_T_F32 / "v_cmpx_tru_f32" = cmpx(F32, F32), COMMUTES | FROM_FLOAT,
        Vopc { 6..=7: 0x1f, 8..=9: 0x5f, 10: 0x1f, 11: 0x9f };
    V_CMPX_F_F64 = cmpx(F64, F64), COMMUTES | FROM_FLOAT,
        Vopc { 6..=7: 0x30, 8..=9: 0x70, 10: 0x30, 11: 0xa0 };
    V_CMPX_LT_F64 = cmpx(F64, F64).swaps(V_CMPX_GT_F64), FROM_FLOAT,
        Vopc { 6..=7: 0x31, 8..=9: 0x71, 10: 0x31, 11..=12: 0xa1 };
    V_CMPX_EQ_F64 = cmpx(F64, F64), COMMUTES | FROM_FLOAT,
        Vopc { 6..=7: 0x32, 8..=9: 0x72, 10: 0x32, 11..=12: 0xa2 };
    V_CMPX_LE_F64 = cmpx(F64, F64).swaps(V_CMPX_GE_F64), FROM_FLOAT,
        Vopc { 6..=7: 0x33, 8..=9: 0x73, 10: 0x33, 11..=12: 0xa3 };
    V_CMPX_GT_F64 = cmpx(F64, F64).swaps(V_CMPX_LT_F64), FROM_FLOAT,
        Vopc { 6..=7: 0x34, 8..=9: 0x74, 10: 0x34, 11..=12: 0xa4 };
    V_CMPX_LG_F64 = cmpx(F64, F64), COMMUTES | FROM_FLOAT,
        Vopc { 6..=7: 0x35, 8..=9: 0x75, 10: 0x35, 11..=12: 0xa5 };
    V_CMPX_GE_F64 = cmpx(F64, F64).swaps(V_CMPX_LE_F64), FROM_FLOAT,
        Vopc { 6..=7: 0x36, 8..=9: 0x76, 10: 0x36, 11..=12: 0xa6 };
    V_CMPX_O_F64 = cmpx(F64, F64), COMMUTES | FROM_FLOAT,
        Vopc { 6..=7: 0x37, 8..=9: 0x77, 10: 0x37, 11..=12: 0xa7 };
    V_CMPX_U_F64 = cmpx(F64, F64), COMMUTES | FROM_FLOAT,
        Vopc { 6..=7: 0x38, 8..=9: 0x78, 10: 0x38, 11..=12: 0xa8 };
    V_CMPX_NGE_F64 = cmpx(F64, F64).swaps(V_CMPX_NLE_F64), FROM_FLOAT,
        Vopc { 6..=7: 0x39, 8..=9: 0x79, 10: 0x39, 11..=12: 0xa9 };
    V_CMPX_NLG_F64 = cmpx(F64, F64), COMMUTES | FROM_FLOAT,
        Vopc { 6..=7: 0x3a, 8..=9: 0x7a, 10: 0x3a, 11..=12: 0xaa };
    V_CMPX_NGT_F64 = cmpx(F64, F64).swaps(V_CMPX_NLT_F64), FROM_FLOAT,
        Vopc { 6..=7: 0x3b, 8..=9: 0x7b, 10: 0x3b, 11..=12: 0xab };
    V_CMPX_NLE_F64 = cmpx(F64, F64).swaps(V_CMPX_NGE_F64), FROM_FLOAT,
        Vopc { 6..=7: 0x3c, 8..=9: 0x7c, 10: 0x3c, 11..=12: 0xac };
    V_CMPX_NEQ_F64 = cmpx(F64, F64), COMMUTES | FROM_FLOAT,
        Vopc { 6..=7: 0x3d, 8..=9: 0x7d, 10: 0x3d, 11..=12: 0xad };
    V_CMPX_NLT_F64 = cmpx(F64, F64).swaps(V_CMPX_NGT_F64), FROM_FLOAT,
        Vopc { 6..=7: 0x3e, 8..=9: 0x7e, 10: 0x3e, 11..=12: 0xae };
    V_CMPX_T_F64 / "v_cmpx_tru_f64" = cmpx(F64, F64), COMMUTES | FROM_FLOAT,
        Vopc { 6..=7: 0x3f, 8..=9: 0x7f, 10: 0x3f, 11: 0xaf };
    V_CMPX_LT_I16 = cmpx(B16, B16).swaps(V_CMPX_GT_I16), Vopc { 8..=9: 0xb1, 10: 0x99, 11..=12: 0xb1 };
    V_CMPX_EQ_I16 = cmpx(B16, B16), COMMUTES, Vopc { 8..=9: 0xb2, 10: 0x9a, 11..=12: 0xb2 };
    V_CMPX_LE_I16 = cmpx(B16, B16).swaps(V_CMPX_GE_I16), Vopc { 8..=9: 0xb3, 10: 0x9b, 11..=12: 0xb3 };
    V_CMPX_GT_I16 = cmpx(B16, B16).swaps(V_CMPX_LT_I16), Vopc { 8..=9: 0xb4, 10: 0x9c, 11..=12: 0xb4 };
    V_CMPX_NE_I16 = cmpx(B16, B16), COMMUTES, Vopc { 8..=9: 0xb5, 10: 0x9d, 11..=12: 0xb5 };
    V_CMPX_GE_I16 = cmpx(B16, B16).swaps(V_CMPX_LE_I16), Vopc { 8..=9: 0xb6, 10: 0x9e, 11..=12: 0xb6 };
    V_CMPX_LT_U16 = cmpx(B16, B16).swaps(V_CMPX_GT_U16), Vopc { 8..=12: 0xb9 };
    V_CMPX_EQ_U16 = cmpx(B16, B16), COMMUTES, Vopc { 8..=12: 0xba };
    V_CMPX_LE_U16 = cmpx(B16, B16).swaps(V_CMPX_GE_U16), Vopc { 8..=12: 0xbb };
    V_CMPX_GT_U16 = cmpx(B16, B16).swaps(V_CMPX_LT_U16), Vopc { 8..=12: 0xbc };
    V_CMPX_NE_U16 = cmpx(B16, B16), COMMUTES, Vopc { 8..=12: 0xbd };
    V_CMPX_GE_U16 = cmpx(B16, B16).swaps(V_CMPX_LE_U16), Vopc { 8..=12: 0xbe };
    V_CMPX_F_I32 = cmpx(B32, B32), COMMUTES, Vopc { 6..=7: 0x90, 8..=9: 0xd0, 10: 0x90, 11: 0xc0 };
    V_CMPX_LT_I32 = cmpx(B32, B32).swaps(V_CMPX_GT_I32),
        Vopc { 6..=7: 0x91, 8..=9: 0xd1, 10: 0x91, 11..=12: 0xc1 };
    V_CMPX_EQ_I32 = cmpx(B32, B32), COMMUTES, Vopc { 6..=7: 0x92, 8..=9: 0xd2, 10: 0x92, 11..=12: 0xc2 };
    V_CMPX_LE_I32 = cmpx(B32, B32).swaps(V_CMPX_GE_I32),
        Vopc { 6..=7: 0x93, 8..=9: 0xd3, 10: 0x93, 11..=12: 0xc3 };
    V_CMPX_GT_I32 = cmpx(B32, B32).swaps(V_CMPX_LT_I32),
        Vopc { 6..=7: 0x94, 8..=9: 0xd4, 10: 0x94, 11..=12: 0xc4 };
    V_CMPX_NE_I32 = cmpx(B32, B32), COMMUTES, Vopc { 6..=7: 0x95, 8..=9: 0xd5, 10: 0x95, 11..=12: 0xc5 };
    V_CMPX_GE_I32 = cmpx(B32, B32).swaps(V_CMPX_LE_I32),
        Vopc { 6..=7: 0x96, 8..=9: 0xd6, 10: 0x96, 11..=12: 0xc6 };
    V_CMPX_T_I32 = cmpx(B32, B32), COMMUTES, Vopc { 6..=7: 0x97, 8..=9: 0xd7, 10: 0x97, 11: 0xc7 };
    V_CMPX_F_U32 = cmpx(B32, B32), COMMUTES, Vopc { 6..=7: 0xd0, 8..=9: 0xd8, 10: 0xd0, 11: 0xc8 };
    V_CMPX_LT_U32 = cmpx(B32, B32).swaps(V_CMPX_GT_U32),
        Vopc { 6..=7: 0xd1, 8..=9: 0xd9, 10: 0xd1, 11..=12: 0xc9 };
    V_CMPX_EQ_U32 = cmpx(B32, B32), COMMUTES, Vopc { 6..=7: 0xd2, 8..=9: 0xda, 10: 0xd2, 11..=12: 0xca };
    V_CMPX_LE_U32 = cmpx(B32, B32).swaps(V_CMPX_GE_U32),
        Vopc { 6..=7: 0xd3, 8..=9: 0xdb, 10: 0xd3, 11..=12: 0xcb };
    V_CMPX_GT_U32 = cmpx(B32, B32).swaps(V_CMPX_LT_U32),
        Vopc { 6..=7: 0xd4, 8..=9: 0xdc, 10: 0xd4, 11..=12: 0xcc };
    V_CMPX_NE_U32 = cmpx(B32, B32), COMMUTES, Vopc { 6..=7: 0xd5, 8..=9: 0xdd, 10: 0xd5, 11..=12: 0xcd };
    V_CMPX_GE_U32 = cmpx(B32, B32).swaps(V_CMPX_LE_U32),
        Vopc { 6..=7: 0xd6, 8..=9: 0xde, 10: 0xd6, 11..=12: 0xce };
    V_CMPX_T_U32 = cmpx(B32, B32), COMMUTES, Vopc { 6..=7: 0xd7, 8..=9: 0xdf, 10: 0xd7, 11: 0xcf };
    V_CMPX_F_I64 = cmpx(I64, I64), COMMUTES, Vopc { 6..=7: 0xb0, 8..=9: 0xf0, 10: 0xb0, 11: 0xd0 };
    V_CMPX_LT_I64 = cmpx(I64, I64).swaps(V_CMPX_GT_I64),
        Vopc { 6..=7: 0xb1, 8..=9: 0xf1, 10: 0xb1, 11..=12: 0xd1 };
    V_CMPX_EQ_I64 = cmpx(I64, I64), COMMUTES, Vopc { 6..=7: 0xb2, 8..=9: 0xf2, 10: 0xb2, 11..=12: 0xd2 };
    V_CMPX_LE_I64 = cmpx(I64, I64).swaps(V_CMPX_GE_I64),
        Vopc { 6..=7: 0xb3, 8..=9: 0xf3, 10: 0xb3, 11..=12: 0xd3 };
    V_CMPX_GT_I64 = cmpx(I64, I64).swaps(V_CMPX_LT_I64),
        Vopc { 6..=7: 0xb4, 8..=9: 0xf4, 10: 0xb4, 11..=12: 0xd4 };
    V_CMPX_NE_I64 = cmpx(I64, I64), COMMUTES, Vopc { 6..=7: 0xb5, 8..=9: 0xf5, 10: 0xb5, 11..=12: 0xd5 };
    V_CMPX_GE_I64 = cmpx(I64, I64).swaps(V_CMPX_LE_I64),
        Vopc { 6..=7: 0xb6, 8..=9: 0xf6, 10: 0xb6, 11..=12: 0xd6 };
    V_CMPX_T_I64 = cmpx(I64, I64), COMMUTES, Vopc { 6..=7: 0xb7, 8..=9: 0xf7, 10: 0xb7, 11: 0xd7 };
    V_CMPX_F_U64 = cmpx(B64, B64), COMMUTES, Vopc { 6..=7: 0xf0, 8..=9: 0xf8, 10: 0xf0, 11: 0xd8 };
    V_CMPX_LT_U64 = cmpx(B64, B64).swaps(V_CMPX_GT_U64),
        Vopc { 6..=7: 0xf1, 8..=9: 0xf9, 10: 0xf1, 11..=12: 0xd9 };
    V_CMPX_EQ_U64 = cmpx(B64, B64), COMMUTES, Vopc { 6..=7: 0xf2, 8..=9: 0xfa, 10: 0xf2, 11..=12: 0xda };
    V_CMPX_LE_U64 = cmpx(B64, B64).swaps(V_CMPX_GE_U64),
        Vopc { 6..=7: 0xf3, 8..=9: 0xfb, 10: 0xf3, 11..=12: 0xdb };
    V_CMPX_GT_U64 = cmpx(B64, B64).swaps(V_CMPX_LT_U64),
        Vopc { 6..=7: 0xf4, 8..=9: 0xfc, 10: 0xf4, 11..=12: 0xdc };
    V_CMPX_NE_U64 = cmpx(B64, B64), COMMUTES, Vopc { 6..=7: 0xf5, 8..=9: 0xfd, 10: 0xf5, 11..=12: 0xdd };
    V_CMPX_GE_U64 = cmpx(B64, B64).swaps(V_CMPX_LE_U64),
        Vopc { 6..=7: 0xf6, 8..=9: 0xfe, 10: 0xf6, 11..=12: 0xde };
    V_CMPX_T_U64 = cmpx(B64, B64), COMMUTES, Vopc { 6..=7: 0xf7, 8..=9: 0xff, 10: 0xf7, 11: 0xdf };
    V_CMPX_CLASS_F16 = cmpx(F16, B16), SOURCE_MODIFIERS, Vopc { 8..=9: 0x15, 10: 0x9f, 11..=12: 0xfd };
    V_CMPX_CLASS_F32 = cmpx(F32, B32), SOURCE_MODIFIERS,
        Vopc { 6..=7: 0x98, 8..=9: 0x11, 10: 0x98, 11..=12: 0xfe };
    V_CMPX_CLASS_F64 = cmpx(F64, B32), SOURCE_MODIFIERS,
        Vopc { 6..=7: 0xb8, 8..=9: 0x13, 10: 0xb8, 11..=12: 0xff };
    V_CMPX_F_I16 = cmpx(B16, B16), COMMUTES, Vopc { 8..=9: 0xb0 };
    V_CMPX_T_I16 = cmpx(B16, B16), COMMUTES, Vopc { 8..=9: 0xb7 };
    V_CMPX_F_U16 = cmpx(B16, B16), COMMUTES, Vopc { 8..=9: 0xb8 };
    V_CMPX_T_U16 = cmpx(B16, B16), COMMUTES, Vopc { 8..=9: 0xbf };
}
