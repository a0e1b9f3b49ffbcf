//! Integer arithmetic, moves and comparisons on the scalar unit.

use super::shapes::*;
use crate::Kind;
use crate::Opcode::*;

rows! {
    scalar:
    S_MOV_B32 = salu(B32, &[B32]), Sop1 { 6..=7: 0x03, 8..=9: 0x00, 10: 0x03, 11..=12: 0x00 };
    S_MOV_B64 = salu(B64, &[B64]), Sop1 { 6..=7: 0x04, 8..=9: 0x01, 10: 0x04, 11..=12: 0x01 };
    S_CMOV_B32 = salu(B32, &[B32]).keeps_old(), READS_SCC,
        Sop1 { 6..=7: 0x05, 8..=9: 0x02, 10: 0x05, 11..=12: 0x02 };
    S_CMOV_B64 = salu(B64, &[B64]).keeps_old(), READS_SCC,
        Sop1 { 6..=7: 0x06, 8..=9: 0x03, 10: 0x06, 11..=12: 0x03 };
    S_BREV_B32 = salu(B32, &[B32]), Sop1 { 6..=7: 0x0b, 8..=9: 0x08, 10: 0x0b, 11..=12: 0x04 };
    S_BREV_B64 = salu(B64, &[B64]), Sop1 { 6..=7: 0x0c, 8..=9: 0x09, 10: 0x0c, 11..=12: 0x05 };
    S_CTZ_I32_B32 / "s_ff1_i32_b32" = salu(B32, &[B32]),
        Sop1 { 6..=7: 0x13, 8..=9: 0x10, 10: 0x13, 11..=12: 0x08 };
    S_CTZ_I32_B64 / "s_ff1_i32_b64" = salu(B32, &[B64]),
        Sop1 { 6..=7: 0x14, 8..=9: 0x11, 10: 0x14, 11..=12: 0x09 };
    S_CLZ_I32_U32 / "s_flbit_i32_b32" = salu(B32, &[B32]),
        Sop1 { 6..=7: 0x15, 8..=9: 0x12, 10: 0x15, 11..=12: 0x0a };
    S_CLZ_I32_U64 / "s_flbit_i32_b64" = salu(B32, &[B64]),
        Sop1 { 6..=7: 0x16, 8..=9: 0x13, 10: 0x16, 11..=12: 0x0b };
    S_CLS_I32 / "s_flbit_i32" = salu(B32, &[B32]), Sop1 { 6..=7: 0x17, 8..=9: 0x14, 10: 0x17, 11..=12: 0x0c };
    S_CLS_I32_I64 / "s_flbit_i32_i64" = salu(B32, &[I64]),
        Sop1 { 6..=7: 0x18, 8..=9: 0x15, 10: 0x18, 11..=12: 0x0d };
    S_SEXT_I32_I8 = salu(B32, &[B32]), Sop1 { 6..=7: 0x19, 8..=9: 0x16, 10: 0x19, 11..=12: 0x0e };
    S_SEXT_I32_I16 = salu(B32, &[B32]), Sop1 { 6..=7: 0x1a, 8..=9: 0x17, 10: 0x1a, 11..=12: 0x0f };
    S_BITSET0_B32 = salu(B32, &[B32]).keeps_old(), Sop1 { 6..=7: 0x1b, 8..=9: 0x18, 10: 0x1b, 11..=12: 0x10 };
    S_BITSET0_B64 = salu(B64, &[B32]).keeps_old(), Sop1 { 6..=7: 0x1c, 8..=9: 0x19, 10: 0x1c, 11..=12: 0x11 };
    S_BITSET1_B32 = salu(B32, &[B32]).keeps_old(), Sop1 { 6..=7: 0x1d, 8..=9: 0x1a, 10: 0x1d, 11..=12: 0x12 };
    S_BITSET1_B64 = salu(B64, &[B32]).keeps_old(), Sop1 { 6..=7: 0x1e, 8..=9: 0x1b, 10: 0x1e, 11..=12: 0x13 };
    S_BITREPLICATE_B64_B32 = salu(B64, &[B32]), Sop1 { 9: 0x37, 10: 0x3b, 11..=12: 0x14 };
    S_ABS_I32 = salu(B32, &[B32]), WRITES_SCC, Sop1 { 6..=7: 0x34, 8..=9: 0x30, 10: 0x34, 11..=12: 0x15 };
    S_BCNT0_I32_B32 = salu(B32, &[B32]), WRITES_SCC,
        Sop1 { 6..=7: 0x0d, 8..=9: 0x0a, 10: 0x0d, 11..=12: 0x16 };
    S_BCNT0_I32_B64 = salu(B32, &[B64]), WRITES_SCC,
        Sop1 { 6..=7: 0x0e, 8..=9: 0x0b, 10: 0x0e, 11..=12: 0x17 };
    S_BCNT1_I32_B32 = salu(B32, &[B32]), WRITES_SCC,
        Sop1 { 6..=7: 0x0f, 8..=9: 0x0c, 10: 0x0f, 11..=12: 0x18 };
    S_BCNT1_I32_B64 = salu(B32, &[B64]), WRITES_SCC,
        Sop1 { 6..=7: 0x10, 8..=9: 0x0d, 10: 0x10, 11..=12: 0x19 };
    S_QUADMASK_B32 = salu(B32, &[B32]), WRITES_SCC,
        Sop1 { 6..=7: 0x2c, 8..=9: 0x28, 10: 0x2c, 11..=12: 0x1a };
    S_QUADMASK_B64 = salu(B64, &[B64]), WRITES_SCC,
        Sop1 { 6..=7: 0x2d, 8..=9: 0x29, 10: 0x2d, 11..=12: 0x1b };
    S_WQM_B32 = salu(B32, &[B32]), WRITES_SCC, Sop1 { 6..=7: 0x09, 8..=9: 0x06, 10: 0x09, 11..=12: 0x1c };
    S_WQM_B64 = salu(B64, &[B64]), WRITES_SCC, Sop1 { 6..=7: 0x0a, 8..=9: 0x07, 10: 0x0a, 11..=12: 0x1d };
    S_NOT_B32 = salu(B32, &[B32]), WRITES_SCC, Sop1 { 6..=7: 0x07, 8..=9: 0x04, 10: 0x07, 11..=12: 0x1e };
    S_NOT_B64 = salu(B64, &[B64]), WRITES_SCC, Sop1 { 6..=7: 0x08, 8..=9: 0x05, 10: 0x08, 11..=12: 0x1f };
    S_AND_SAVEEXEC_B32 = salu(B32, &[B32]), WRITES_SCC | READS_EXEC | WRITES_EXEC,
        Sop1 { 10: 0x3c, 11..=12: 0x20 };
    S_AND_SAVEEXEC_B64 = salu(B64, &[B64]), WRITES_SCC | READS_EXEC | WRITES_EXEC,
        Sop1 { 6..=7: 0x24, 8..=9: 0x20, 10: 0x24, 11..=12: 0x21 };
    S_OR_SAVEEXEC_B32 = salu(B32, &[B32]), WRITES_SCC | READS_EXEC | WRITES_EXEC,
        Sop1 { 10: 0x3d, 11..=12: 0x22 };
    S_OR_SAVEEXEC_B64 = salu(B64, &[B64]), WRITES_SCC | READS_EXEC | WRITES_EXEC,
        Sop1 { 6..=7: 0x25, 8..=9: 0x21, 10: 0x25, 11..=12: 0x23 };
    S_XOR_SAVEEXEC_B32 = salu(B32, &[B32]), WRITES_SCC | READS_EXEC | WRITES_EXEC,
        Sop1 { 10: 0x3e, 11..=12: 0x24 };
    S_XOR_SAVEEXEC_B64 = salu(B64, &[B64]), WRITES_SCC | READS_EXEC | WRITES_EXEC,
        Sop1 { 6..=7: 0x26, 8..=9: 0x22, 10: 0x26, 11..=12: 0x25 };
    S_NAND_SAVEEXEC_B32 = salu(B32, &[B32]), WRITES_SCC | READS_EXEC | WRITES_EXEC,
        Sop1 { 10: 0x41, 11..=12: 0x26 };
    S_NAND_SAVEEXEC_B64 = salu(B64, &[B64]), WRITES_SCC | READS_EXEC | WRITES_EXEC,
        Sop1 { 6..=7: 0x29, 8..=9: 0x25, 10: 0x29, 11..=12: 0x27 };
    S_NOR_SAVEEXEC_B32 = salu(B32, &[B32]), WRITES_SCC | READS_EXEC | WRITES_EXEC,
        Sop1 { 10: 0x42, 11..=12: 0x28 };
    S_NOR_SAVEEXEC_B64 = salu(B64, &[B64]), WRITES_SCC | READS_EXEC | WRITES_EXEC,
        Sop1 { 6..=7: 0x2a, 8..=9: 0x26, 10: 0x2a, 11..=12: 0x29 };
    S_XNOR_SAVEEXEC_B32 = salu(B32, &[B32]), WRITES_SCC | READS_EXEC | WRITES_EXEC,
        Sop1 { 10: 0x43, 11..=12: 0x2a };
    S_XNOR_SAVEEXEC_B64 = salu(B64, &[B64]), WRITES_SCC | READS_EXEC | WRITES_EXEC,
        Sop1 { 6..=7: 0x2b, 8..=9: 0x27, 10..=12: 0x2b };
    S_AND_NOT0_SAVEEXEC_B32 / "s_andn1_saveexec_b32" =
        salu(B32, &[B32]), WRITES_SCC | READS_EXEC | WRITES_EXEC, Sop1 { 10: 0x44, 11..=12: 0x2c };
    S_AND_NOT0_SAVEEXEC_B64 / "s_andn1_saveexec_b64" =
        salu(B64, &[B64]), WRITES_SCC | READS_EXEC | WRITES_EXEC, Sop1 { 9: 0x33, 10: 0x37, 11..=12: 0x2d };
    S_OR_NOT0_SAVEEXEC_B32 / "s_orn1_saveexec_b32" = salu(B32, &[B32]), WRITES_SCC | READS_EXEC | WRITES_EXEC,
        Sop1 { 10: 0x45, 11..=12: 0x2e };
    S_OR_NOT0_SAVEEXEC_B64 / "s_orn1_saveexec_b64" = salu(B64, &[B64]), WRITES_SCC | READS_EXEC | WRITES_EXEC,
        Sop1 { 9: 0x34, 10: 0x38, 11..=12: 0x2f };
    S_AND_NOT1_SAVEEXEC_B32 / "s_andn2_saveexec_b32" =
        salu(B32, &[B32]), WRITES_SCC | READS_EXEC | WRITES_EXEC, Sop1 { 10: 0x3f, 11..=12: 0x30 };
    S_AND_NOT1_SAVEEXEC_B64 / "s_andn2_saveexec_b64" =
        salu(B64, &[B64]), WRITES_SCC | READS_EXEC | WRITES_EXEC,
        Sop1 { 6..=7: 0x27, 8..=9: 0x23, 10: 0x27, 11..=12: 0x31 };
    S_OR_NOT1_SAVEEXEC_B32 / "s_orn2_saveexec_b32" = salu(B32, &[B32]), WRITES_SCC | READS_EXEC | WRITES_EXEC,
        Sop1 { 10: 0x40, 11..=12: 0x32 };
    S_OR_NOT1_SAVEEXEC_B64 / "s_orn2_saveexec_b64" = salu(B64, &[B64]), WRITES_SCC | READS_EXEC | WRITES_EXEC,
        Sop1 { 6..=7: 0x28, 8..=9: 0x24, 10: 0x28, 11..=12: 0x33 };
    S_AND_NOT0_WREXEC_B32 / "s_andn1_wrexec_b32" = salu(B32, &[B32]), WRITES_SCC | READS_EXEC | WRITES_EXEC,
        Sop1 { 10: 0x46, 11..=12: 0x34 };
    S_AND_NOT0_WREXEC_B64 / "s_andn1_wrexec_b64" = salu(B64, &[B64]), WRITES_SCC | READS_EXEC | WRITES_EXEC,
        Sop1 { 9: 0x35, 10: 0x39, 11..=12: 0x35 };
    S_AND_NOT1_WREXEC_B32 / "s_andn2_wrexec_b32" = salu(B32, &[B32]), WRITES_SCC | READS_EXEC | WRITES_EXEC,
        Sop1 { 10: 0x47, 11..=12: 0x36 };
    S_AND_NOT1_WREXEC_B64 / "s_andn2_wrexec_b64" = salu(B64, &[B64]), WRITES_SCC | READS_EXEC | WRITES_EXEC,
        Sop1 { 9: 0x36, 10: 0x3a, 11..=12: 0x37 };
    S_MOVRELS_B32 = salu(B32, &[B32]).only(1, Kind::Sgpr), READS_M0 | SIDE_EFFECTS,
        Sop1 { 6..=7: 0x2e, 8..=9: 0x2a, 10: 0x2e, 11..=12: 0x40 };
    S_MOVRELS_B64 = salu(B64, &[B64]).only(1, Kind::Sgpr), READS_M0 | SIDE_EFFECTS,
        Sop1 { 6..=7: 0x2f, 8..=9: 0x2b, 10: 0x2f, 11..=12: 0x41 };
    S_MOVRELD_B32 = salu(B32, &[B32]), READS_M0 | SIDE_EFFECTS,
        Sop1 { 6..=7: 0x30, 8..=9: 0x2c, 10: 0x30, 11..=12: 0x42 };
    S_MOVRELD_B64 = salu(B64, &[B64]), READS_M0 | SIDE_EFFECTS,
        Sop1 { 6..=7: 0x31, 8..=9: 0x2d, 10: 0x31, 11..=12: 0x43 };
    S_MOVRELSD_2_B32 = salu(B32, &[B32]).only(1, Kind::Sgpr), READS_M0 | SIDE_EFFECTS,
        Sop1 { 10: 0x49, 11..=12: 0x44 };
    S_FF0_I32_B32 = salu(B32, &[B32]), Sop1 { 6..=7: 0x11, 8..=9: 0x0e, 10: 0x11 };
    S_FF0_I32_B64 = salu(B32, &[B64]), Sop1 { 6..=7: 0x12, 8..=9: 0x0f, 10: 0x12 };
    S_ADD_U32 = salu(B32, &[B32, B32]), WRITES_SCC | COMMUTES,
        Sop2 { 6..=11: 0x00, 12: 0x00 as "s_add_co_u32" };
    S_SUB_U32 = salu(B32, &[B32, B32]), WRITES_SCC, Sop2 { 6..=11: 0x01, 12: 0x01 as "s_sub_co_u32" };
    S_ADD_I32 = salu(B32, &[B32, B32]), WRITES_SCC | COMMUTES,
        Sop2 { 6..=11: 0x02, 12: 0x02 as "s_add_co_i32" };
    S_SUB_I32 = salu(B32, &[B32, B32]), WRITES_SCC, Sop2 { 6..=11: 0x03, 12: 0x03 as "s_sub_co_i32" };
    S_ADDC_U32 = salu(B32, &[B32, B32]), READS_SCC | WRITES_SCC | COMMUTES,
        Sop2 { 6..=11: 0x04, 12: 0x04 as "s_add_co_ci_u32" };
    S_SUBB_U32 = salu(B32, &[B32, B32]), READS_SCC | WRITES_SCC,
        Sop2 { 6..=11: 0x05, 12: 0x05 as "s_sub_co_ci_u32" };
    S_ABSDIFF_I32 = salu(B32, &[B32, B32]), WRITES_SCC | COMMUTES,
        Sop2 { 6..=7: 0x2c, 8..=9: 0x2a, 10: 0x2c, 11..=12: 0x06 };
    S_LSHL_B32 = salu(B32, &[B32, B32]), WRITES_SCC,
        Sop2 { 6..=7: 0x1e, 8..=9: 0x1c, 10: 0x1e, 11..=12: 0x08 };
    S_LSHL_B64 = salu(B64, &[B64, B32]), WRITES_SCC,
        Sop2 { 6..=7: 0x1f, 8..=9: 0x1d, 10: 0x1f, 11..=12: 0x09 };
    S_LSHR_B32 = salu(B32, &[B32, B32]), WRITES_SCC,
        Sop2 { 6..=7: 0x20, 8..=9: 0x1e, 10: 0x20, 11..=12: 0x0a };
    S_LSHR_B64 = salu(B64, &[B64, B32]), WRITES_SCC,
        Sop2 { 6..=7: 0x21, 8..=9: 0x1f, 10: 0x21, 11..=12: 0x0b };
    S_ASHR_I32 = salu(B32, &[B32, B32]), WRITES_SCC,
        Sop2 { 6..=7: 0x22, 8..=9: 0x20, 10: 0x22, 11..=12: 0x0c };
    S_ASHR_I64 = salu(I64, &[I64, B32]), WRITES_SCC,
        Sop2 { 6..=7: 0x23, 8..=9: 0x21, 10: 0x23, 11..=12: 0x0d };
    S_LSHL1_ADD_U32 = salu(B32, &[B32, B32]), WRITES_SCC, Sop2 { 9..=10: 0x2e, 11..=12: 0x0e };
    S_LSHL2_ADD_U32 = salu(B32, &[B32, B32]), WRITES_SCC, Sop2 { 9..=10: 0x2f, 11..=12: 0x0f };
    S_LSHL3_ADD_U32 = salu(B32, &[B32, B32]), WRITES_SCC, Sop2 { 9..=10: 0x30, 11..=12: 0x10 };
    S_LSHL4_ADD_U32 = salu(B32, &[B32, B32]), WRITES_SCC, Sop2 { 9..=10: 0x31, 11..=12: 0x11 };
    S_MIN_I32 = salu(B32, &[B32, B32]), WRITES_SCC, Sop2 { 6..=10: 0x06, 11..=12: 0x12 };
    S_MIN_U32 = salu(B32, &[B32, B32]), WRITES_SCC, Sop2 { 6..=10: 0x07, 11..=12: 0x13 };
    S_MAX_I32 = salu(B32, &[B32, B32]), WRITES_SCC, Sop2 { 6..=10: 0x08, 11..=12: 0x14 };
    S_MAX_U32 = salu(B32, &[B32, B32]), WRITES_SCC, Sop2 { 6..=10: 0x09, 11..=12: 0x15 };
    S_AND_B32 = salu(B32, &[B32, B32]), WRITES_SCC | COMMUTES,
        Sop2 { 6..=7: 0x0e, 8..=9: 0x0c, 10: 0x0e, 11..=12: 0x16 };
    S_AND_B64 = salu(B64, &[B64, B64]), WRITES_SCC | COMMUTES,
        Sop2 { 6..=7: 0x0f, 8..=9: 0x0d, 10: 0x0f, 11..=12: 0x17 };
    S_OR_B32 = salu(B32, &[B32, B32]), WRITES_SCC | COMMUTES,
        Sop2 { 6..=7: 0x10, 8..=9: 0x0e, 10: 0x10, 11..=12: 0x18 };
    S_OR_B64 = salu(B64, &[B64, B64]), WRITES_SCC | COMMUTES,
        Sop2 { 6..=7: 0x11, 8..=9: 0x0f, 10: 0x11, 11..=12: 0x19 };
    S_XOR_B32 = salu(B32, &[B32, B32]), WRITES_SCC | COMMUTES,
        Sop2 { 6..=7: 0x12, 8..=9: 0x10, 10: 0x12, 11..=12: 0x1a };
    S_XOR_B64 = salu(B64, &[B64, B64]), WRITES_SCC | COMMUTES,
        Sop2 { 6..=7: 0x13, 8..=9: 0x11, 10: 0x13, 11..=12: 0x1b };
    S_NAND_B32 = salu(B32, &[B32, B32]), WRITES_SCC | COMMUTES,
        Sop2 { 6..=7: 0x18, 8..=9: 0x16, 10: 0x18, 11..=12: 0x1c };
    S_NAND_B64 = salu(B64, &[B64, B64]), WRITES_SCC | COMMUTES,
        Sop2 { 6..=7: 0x19, 8..=9: 0x17, 10: 0x19, 11..=12: 0x1d };
    S_NOR_B32 = salu(B32, &[B32, B32]), WRITES_SCC | COMMUTES,
        Sop2 { 6..=7: 0x1a, 8..=9: 0x18, 10: 0x1a, 11..=12: 0x1e };
    S_NOR_B64 = salu(B64, &[B64, B64]), WRITES_SCC | COMMUTES,
        Sop2 { 6..=7: 0x1b, 8..=9: 0x19, 10: 0x1b, 11..=12: 0x1f };
    S_XNOR_B32 = salu(B32, &[B32, B32]), WRITES_SCC | COMMUTES,
        Sop2 { 6..=7: 0x1c, 8..=9: 0x1a, 10: 0x1c, 11..=12: 0x20 };
    S_XNOR_B64 = salu(B64, &[B64, B64]), WRITES_SCC | COMMUTES,
        Sop2 { 6..=7: 0x1d, 8..=9: 0x1b, 10: 0x1d, 11..=12: 0x21 };
    S_AND_NOT1_B32 / "s_andn2_b32" = salu(B32, &[B32, B32]), WRITES_SCC,
        Sop2 { 6..=7: 0x14, 8..=9: 0x12, 10: 0x14, 11..=12: 0x22 };
    S_AND_NOT1_B64 / "s_andn2_b64" = salu(B64, &[B64, B64]), WRITES_SCC,
        Sop2 { 6..=7: 0x15, 8..=9: 0x13, 10: 0x15, 11..=12: 0x23 };
    S_OR_NOT1_B32 / "s_orn2_b32" = salu(B32, &[B32, B32]), WRITES_SCC,
        Sop2 { 6..=7: 0x16, 8..=9: 0x14, 10: 0x16, 11..=12: 0x24 };
    S_OR_NOT1_B64 / "s_orn2_b64" = salu(B64, &[B64, B64]), WRITES_SCC,
        Sop2 { 6..=7: 0x17, 8..=9: 0x15, 10: 0x17, 11..=12: 0x25 };
    S_BFE_U32 = salu(B32, &[B32, B32]), WRITES_SCC,
        Sop2 { 6..=7: 0x27, 8..=9: 0x25, 10: 0x27, 11..=12: 0x26 };
    S_BFE_I32 = salu(B32, &[B32, B32]), WRITES_SCC,
        Sop2 { 6..=7: 0x28, 8..=9: 0x26, 10: 0x28, 11..=12: 0x27 };
    S_BFE_U64 = salu(B64, &[B64, B32]), WRITES_SCC,
        Sop2 { 6..=7: 0x29, 8..=9: 0x27, 10: 0x29, 11..=12: 0x28 };
    S_BFE_I64 = salu(I64, &[I64, B32]), WRITES_SCC,
        Sop2 { 6..=7: 0x2a, 8..=9: 0x28, 10: 0x2a, 11..=12: 0x29 };
    S_BFM_B32 = salu(B32, &[B32, B32]), Sop2 { 6..=7: 0x24, 8..=9: 0x22, 10: 0x24, 11..=12: 0x2a };
    S_BFM_B64 = salu(B64, &[B32, B32]), Sop2 { 6..=7: 0x25, 8..=9: 0x23, 10: 0x25, 11..=12: 0x2b };
    S_MUL_I32 = salu(B32, &[B32, B32]), COMMUTES, Sop2 { 6..=7: 0x26, 8..=9: 0x24, 10: 0x26, 11..=12: 0x2c };
    S_MUL_HI_U32 = salu(B32, &[B32, B32]), COMMUTES, Sop2 { 9: 0x2c, 10: 0x35, 11..=12: 0x2d };
    S_MUL_HI_I32 = salu(B32, &[B32, B32]), COMMUTES, Sop2 { 9: 0x2d, 10: 0x36, 11..=12: 0x2e };
    S_CSELECT_B32 = salu(B32, &[B32, B32]), READS_SCC, Sop2 { 6..=10: 0x0a, 11..=12: 0x30 };
    S_CSELECT_B64 = salu(B64, &[B64, B64]), READS_SCC, Sop2 { 6..=10: 0x0b, 11..=12: 0x31 };
    S_PACK_LL_B32_B16 = salu(B32, &[B32, B32]), Sop2 { 9..=12: 0x32 };
    S_PACK_LH_B32_B16 = salu(B32, &[B32, B32]), Sop2 { 9..=12: 0x33 };
    S_PACK_HH_B32_B16 = salu(B32, &[B32, B32]), Sop2 { 9..=12: 0x34 };
    S_PACK_HL_B32_B16 = salu(B32, &[B32, B32]), Sop2 { 11..=12: 0x35 };
    S_ADD_NC_U64 = salu(B64, &[B64, B64]), COMMUTES, Sop2 { 12: 0x53 };
    S_SUB_NC_U64 = salu(B64, &[B64, B64]), Sop2 { 12: 0x54 };
    S_MUL_U64 = salu(B64, &[B64, B64]), COMMUTES, Sop2 { 12: 0x55 };
    S_CMP_EQ_I32 = salu_reads(&[B32, B32]), WRITES_SCC | COMMUTES, Sopc { 6..=12: 0x00 };
    S_CMP_LG_I32 = salu_reads(&[B32, B32]), WRITES_SCC | COMMUTES, Sopc { 6..=12: 0x01 };
    S_CMP_GT_I32 = salu_reads(&[B32, B32]).swaps(S_CMP_LT_I32), WRITES_SCC, Sopc { 6..=12: 0x02 };
    S_CMP_GE_I32 = salu_reads(&[B32, B32]).swaps(S_CMP_LE_I32), WRITES_SCC, Sopc { 6..=12: 0x03 };
    S_CMP_LT_I32 = salu_reads(&[B32, B32]).swaps(S_CMP_GT_I32), WRITES_SCC, Sopc { 6..=12: 0x04 };
    S_CMP_LE_I32 = salu_reads(&[B32, B32]).swaps(S_CMP_GE_I32), WRITES_SCC, Sopc { 6..=12: 0x05 };
    S_CMP_EQ_U32 = salu_reads(&[B32, B32]), WRITES_SCC | COMMUTES, Sopc { 6..=12: 0x06 };
    S_CMP_LG_U32 = salu_reads(&[B32, B32]), WRITES_SCC | COMMUTES, Sopc { 6..=12: 0x07 };
    S_CMP_GT_U32 = salu_reads(&[B32, B32]).swaps(S_CMP_LT_U32), WRITES_SCC, Sopc { 6..=12: 0x08 };
    S_CMP_GE_U32 = salu_reads(&[B32, B32]).swaps(S_CMP_LE_U32), WRITES_SCC, Sopc { 6..=12: 0x09 };
    S_CMP_LT_U32 = salu_reads(&[B32, B32]).swaps(S_CMP_GT_U32), WRITES_SCC, Sopc { 6..=12: 0x0a };
    S_CMP_LE_U32 = salu_reads(&[B32, B32]).swaps(S_CMP_GE_U32), WRITES_SCC, Sopc { 6..=12: 0x0b };
    S_BITCMP0_B32 = salu_reads(&[B32, B32]), WRITES_SCC, Sopc { 6..=12: 0x0c };
    S_BITCMP1_B32 = salu_reads(&[B32, B32]), WRITES_SCC, Sopc { 6..=12: 0x0d };
    S_BITCMP0_B64 = salu_reads(&[B64, B32]), WRITES_SCC, Sopc { 6..=12: 0x0e };
    S_BITCMP1_B64 = salu_reads(&[B64, B32]), WRITES_SCC, Sopc { 6..=12: 0x0f };
    S_CMP_EQ_U64 = salu_reads(&[B64, B64]), WRITES_SCC | COMMUTES, Sopc { 8..=10: 0x12, 11..=12: 0x10 };
    S_CMP_LG_U64 = salu_reads(&[B64, B64]), WRITES_SCC | COMMUTES, Sopc { 8..=10: 0x13, 11..=12: 0x11 };
    S_MOVK_I32 = salu(B32, &[]).imm16(), Sopk { 6..=12: 0x00 };
    S_CMOVK_I32 = salu(B32, &[]).imm16().keeps_old(), READS_SCC,
        Sopk { 6..=7: 0x02, 8..=9: 0x01, 10..=12: 0x02 };
    S_CMPK_EQ_I32 = sopk_reads(), WRITES_SCC, Sopk { 6..=7: 0x03, 8..=9: 0x02, 10..=11: 0x03 };
    S_CMPK_LG_I32 = sopk_reads(), WRITES_SCC, Sopk { 6..=7: 0x04, 8..=9: 0x03, 10..=11: 0x04 };
    S_CMPK_GT_I32 = sopk_reads(), WRITES_SCC, Sopk { 6..=7: 0x05, 8..=9: 0x04, 10..=11: 0x05 };
    S_CMPK_GE_I32 = sopk_reads(), WRITES_SCC, Sopk { 6..=7: 0x06, 8..=9: 0x05, 10..=11: 0x06 };
    S_CMPK_LT_I32 = sopk_reads(), WRITES_SCC, Sopk { 6..=7: 0x07, 8..=9: 0x06, 10..=11: 0x07 };
    S_CMPK_LE_I32 = sopk_reads(), WRITES_SCC, Sopk { 6..=7: 0x08, 8..=9: 0x07, 10..=11: 0x08 };
    S_CMPK_EQ_U32 = sopk_reads(), WRITES_SCC, Sopk { 6..=7: 0x09, 8..=9: 0x08, 10..=11: 0x09 };
    S_CMPK_LG_U32 = sopk_reads(), WRITES_SCC, Sopk { 6..=7: 0x0a, 8..=9: 0x09, 10..=11: 0x0a };
    S_CMPK_GT_U32 = sopk_reads(), WRITES_SCC, Sopk { 6..=7: 0x0b, 8..=9: 0x0a, 10..=11: 0x0b };
    S_CMPK_GE_U32 = sopk_reads(), WRITES_SCC, Sopk { 6..=7: 0x0c, 8..=9: 0x0b, 10..=11: 0x0c };
    S_CMPK_LT_U32 = sopk_reads(), WRITES_SCC, Sopk { 6..=7: 0x0d, 8..=9: 0x0c, 10..=11: 0x0d };
    S_CMPK_LE_U32 = sopk_reads(), WRITES_SCC, Sopk { 6..=7: 0x0e, 8..=9: 0x0d, 10..=11: 0x0e };
    S_ADDK_I32 = salu(B32, &[]).keeps_old().imm16(), WRITES_SCC,
        Sopk { 6..=7: 0x0f, 8..=9: 0x0e, 10..=11: 0x0f, 12: 0x0f as "s_addk_co_i32" };
    S_MULK_I32 = salu(B32, &[]).keeps_old().imm16(), Sopk { 6..=7: 0x10, 8..=9: 0x0f, 10..=12: 0x10 };
}
