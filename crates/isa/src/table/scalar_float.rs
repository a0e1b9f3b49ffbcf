//! Float arithmetic and comparisons on the scalar unit.

use super::shapes::*;
use crate::Opcode::*;

rows! {
    scalar_float:
    S_CEIL_F32 = salu(F32, &[F32]), Sop1 { 11..=12: 0x60 if SALU_FLOAT };
    S_FLOOR_F32 = salu(F32, &[F32]), Sop1 { 11..=12: 0x61 if SALU_FLOAT };
    S_TRUNC_F32 = salu(F32, &[F32]), Sop1 { 11..=12: 0x62 if SALU_FLOAT };
    S_RNDNE_F32 = salu(F32, &[F32]), Sop1 { 11..=12: 0x63 if SALU_FLOAT };
    S_CVT_F32_I32 = salu(F32, &[B32]), Sop1 { 11..=12: 0x64 if SALU_FLOAT };
    S_CVT_F32_U32 = salu(F32, &[B32]), Sop1 { 11..=12: 0x65 if SALU_FLOAT };
    S_CVT_I32_F32 = salu(B32, &[F32]), Sop1 { 11..=12: 0x66 if SALU_FLOAT };
    S_CVT_U32_F32 = salu(B32, &[F32]), Sop1 { 11..=12: 0x67 if SALU_FLOAT };
    S_CVT_F16_F32 = salu(F16, &[F32]), Sop1 { 11..=12: 0x68 if SALU_FLOAT };
    S_CVT_F32_F16 = salu(F32, &[F16]), Sop1 { 11..=12: 0x69 if SALU_FLOAT };
    S_CVT_HI_F32_F16 = salu(F32, &[B32]), Sop1 { 11..=12: 0x6a if SALU_FLOAT };
    S_CEIL_F16 = salu(F16, &[F16]), Sop1 { 11..=12: 0x6b if SALU_FLOAT };
    S_FLOOR_F16 = salu(F16, &[F16]), Sop1 { 11..=12: 0x6c if SALU_FLOAT };
    S_TRUNC_F16 = salu(F16, &[F16]), Sop1 { 11..=12: 0x6d if SALU_FLOAT };
    S_RNDNE_F16 = salu(F16, &[F16]), Sop1 { 11..=12: 0x6e if SALU_FLOAT };
    S_ADD_F32 = salu(F32, &[F32, F32]), COMMUTES, Sop2 { 11..=12: 0x40 if SALU_FLOAT };
    S_SUB_F32 = salu(F32, &[F32, F32]), Sop2 { 11..=12: 0x41 if SALU_FLOAT };
    S_MIN_F32 = salu(F32, &[F32, F32]), COMMUTES,
        Sop2 { 11: 0x42 if SALU_FLOAT, 12: 0x42 as "s_min_num_f32" };
    S_MAX_F32 = salu(F32, &[F32, F32]), COMMUTES,
        Sop2 { 11: 0x43 if SALU_FLOAT, 12: 0x43 as "s_max_num_f32" };
    S_MUL_F32 = salu(F32, &[F32, F32]), COMMUTES, Sop2 { 11..=12: 0x44 if SALU_FLOAT };
    S_FMAAK_F32 = salu(F32, &[F32, F32]).literal(3, F32), COMMUTES, Sop2 { 11..=12: 0x45 if SALU_FLOAT };
    S_FMAMK_F32 = salu(F32, &[F32, F32]).literal(2, F32), Sop2 { 11..=12: 0x46 if SALU_FLOAT };
    S_FMAC_F32 = salu(F32, &[F32, F32]).accumulates(), COMMUTES, Sop2 { 11..=12: 0x47 if SALU_FLOAT };
    S_CVT_PK_RTZ_F16_F32 = salu(V2F16, &[F32, F32]), Sop2 { 11..=12: 0x48 if SALU_FLOAT };
    S_ADD_F16 = salu(F16, &[F16, F16]), COMMUTES, Sop2 { 11..=12: 0x49 if SALU_FLOAT };
    S_SUB_F16 = salu(F16, &[F16, F16]), Sop2 { 11..=12: 0x4a if SALU_FLOAT };
    S_MIN_F16 = salu(F16, &[F16, F16]), COMMUTES,
        Sop2 { 11: 0x4b if SALU_FLOAT, 12: 0x4b as "s_min_num_f16" };
    S_MAX_F16 = salu(F16, &[F16, F16]), COMMUTES,
        Sop2 { 11: 0x4c if SALU_FLOAT, 12: 0x4c as "s_max_num_f16" };
    S_MUL_F16 = salu(F16, &[F16, F16]), COMMUTES, Sop2 { 11..=12: 0x4d if SALU_FLOAT };
    S_FMAC_F16 = salu(F16, &[F16, F16]).accumulates(), COMMUTES, Sop2 { 11..=12: 0x4e if SALU_FLOAT };
    S_MINIMUM_F32 = salu(F32, &[F32, F32]), COMMUTES, Sop2 { 12: 0x4f };
    S_MAXIMUM_F32 = salu(F32, &[F32, F32]), COMMUTES, Sop2 { 12: 0x50 };
    S_MINIMUM_F16 = salu(F16, &[F16, F16]), COMMUTES, Sop2 { 12: 0x51 };
    S_MAXIMUM_F16 = salu(F16, &[F16, F16]), COMMUTES, Sop2 { 12: 0x52 };
    S_CMP_LT_F32 = salu_reads(&[F32, F32]).swaps(S_CMP_GT_F32), WRITES_SCC,
        Sopc { 11..=12: 0x41 if SALU_FLOAT };
    S_CMP_EQ_F32 = salu_reads(&[F32, F32]), WRITES_SCC | COMMUTES, Sopc { 11..=12: 0x42 if SALU_FLOAT };
    S_CMP_LE_F32 = salu_reads(&[F32, F32]).swaps(S_CMP_GE_F32), WRITES_SCC,
        Sopc { 11..=12: 0x43 if SALU_FLOAT };
    S_CMP_GT_F32 = salu_reads(&[F32, F32]).swaps(S_CMP_LT_F32), WRITES_SCC,
        Sopc { 11..=12: 0x44 if SALU_FLOAT };
    S_CMP_LG_F32 = salu_reads(&[F32, F32]), WRITES_SCC | COMMUTES, Sopc { 11..=12: 0x45 if SALU_FLOAT };
    S_CMP_GE_F32 = salu_reads(&[F32, F32]).swaps(S_CMP_LE_F32), WRITES_SCC,
        Sopc { 11..=12: 0x46 if SALU_FLOAT };
    S_CMP_O_F32 = salu_reads(&[F32, F32]), WRITES_SCC | COMMUTES, Sopc { 11..=12: 0x47 if SALU_FLOAT };
    S_CMP_U_F32 = salu_reads(&[F32, F32]), WRITES_SCC | COMMUTES, Sopc { 11..=12: 0x48 if SALU_FLOAT };
    S_CMP_NGE_F32 = salu_reads(&[F32, F32]).swaps(S_CMP_NLE_F32), WRITES_SCC,
        Sopc { 11..=12: 0x49 if SALU_FLOAT };
    S_CMP_NLG_F32 = salu_reads(&[F32, F32]), WRITES_SCC | COMMUTES, Sopc { 11..=12: 0x4a if SALU_FLOAT };
    S_CMP_NGT_F32 = salu_reads(&[F32, F32]).swaps(S_CMP_NLT_F32), WRITES_SCC,
        Sopc { 11..=12: 0x4b if SALU_FLOAT };
    S_CMP_NLE_F32 = salu_reads(&[F32, F32]).swaps(S_CMP_NGE_F32), WRITES_SCC,
        Sopc { 11..=12: 0x4c if SALU_FLOAT };
    S_CMP_NEQ_F32 = salu_reads(&[F32, F32]), WRITES_SCC | COMMUTES, Sopc { 11..=12: 0x4d if SALU_FLOAT };
    S_CMP_NLT_F32 = salu_reads(&[F32, F32]).swaps(S_CMP_NGT_F32), WRITES_SCC,
        Sopc { 11..=12: 0x4e if SALU_FLOAT };
    S_CMP_LT_F16 = salu_reads(&[F16, F16]).swaps(S_CMP_GT_F16), WRITES_SCC,
        Sopc { 11..=12: 0x51 if SALU_FLOAT };
    S_CMP_EQ_F16 = salu_reads(&[F16, F16]), WRITES_SCC | COMMUTES, Sopc { 11..=12: 0x52 if SALU_FLOAT };
    S_CMP_LE_F16 = salu_reads(&[F16, F16]).swaps(S_CMP_GE_F16), WRITES_SCC,
        Sopc { 11..=12: 0x53 if SALU_FLOAT };
    S_CMP_GT_F16 = salu_reads(&[F16, F16]).swaps(S_CMP_LT_F16), WRITES_SCC,
        Sopc { 11..=12: 0x54 if SALU_FLOAT };
    S_CMP_LG_F16 = salu_reads(&[F16, F16]), WRITES_SCC | COMMUTES, Sopc { 11..=12: 0x55 if SALU_FLOAT };
    S_CMP_GE_F16 = salu_reads(&[F16, F16]).swaps(S_CMP_LE_F16), WRITES_SCC,
        Sopc { 11..=12: 0x56 if SALU_FLOAT };
    S_CMP_O_F16 = salu_reads(&[F16, F16]), WRITES_SCC | COMMUTES, Sopc { 11..=12: 0x57 if SALU_FLOAT };
    S_CMP_U_F16 = salu_reads(&[F16, F16]), WRITES_SCC | COMMUTES, Sopc { 11..=12: 0x58 if SALU_FLOAT };
    S_CMP_NGE_F16 = salu_reads(&[F16, F16]).swaps(S_CMP_NLE_F16), WRITES_SCC,
        Sopc { 11..=12: 0x59 if SALU_FLOAT };
    S_CMP_NLG_F16 = salu_reads(&[F16, F16]), WRITES_SCC | COMMUTES, Sopc { 11..=12: 0x5a if SALU_FLOAT };
    S_CMP_NGT_F16 = salu_reads(&[F16, F16]).swaps(S_CMP_NLT_F16), WRITES_SCC,
        Sopc { 11..=12: 0x5b if SALU_FLOAT };
    S_CMP_NLE_F16 = salu_reads(&[F16, F16]).swaps(S_CMP_NGE_F16), WRITES_SCC,
        Sopc { 11..=12: 0x5c if SALU_FLOAT };
    S_CMP_NEQ_F16 = salu_reads(&[F16, F16]), WRITES_SCC | COMMUTES, Sopc { 11..=12: 0x5d if SALU_FLOAT };
    S_CMP_NLT_F16 = salu_reads(&[F16, F16]).swaps(S_CMP_NGT_F16), WRITES_SCC,
        Sopc { 11..=12: 0x5e if SALU_FLOAT };
}
