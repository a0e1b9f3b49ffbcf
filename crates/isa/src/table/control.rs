//! Branches, waits, barriers, messages and hardware registers.

use super::shapes::*;
use crate::Kind;

rows! {
    control:
    S_GETPC_B64 = salu(B64, &[]), SIDE_EFFECTS, Sop1 { 6..=7: 0x1f, 8..=9: 0x1c, 10: 0x1f, 11..=12: 0x47 };
    S_SETPC_B64 = salu_reads(&[B64]).only(0, Kind::Sgpr), TERMINATOR | NO_FALLTHROUGH,
        Sop1 { 6..=7: 0x20, 8..=9: 0x1d, 10: 0x20, 11..=12: 0x48 };
    S_SWAPPC_B64 = salu(B64, &[B64]).only(1, Kind::Sgpr), CALL,
        Sop1 { 6..=7: 0x21, 8..=9: 0x1e, 10: 0x21, 11..=12: 0x49 };
    S_SENDMSG_RTN_B32 = salu(B32, &[B16]).only(1, Kind::Imm16), SIDE_EFFECTS, Sop1 { 11..=12: 0x4c };
    S_SENDMSG_RTN_B64 = salu(B64, &[B16]).only(1, Kind::Imm16), SIDE_EFFECTS, Sop1 { 11..=12: 0x4d };
    S_BARRIER_SIGNAL = salu_reads(&[B32]), SIDE_EFFECTS | CONVERGENT, Sop1 { 12: 0x4e };
    S_BARRIER_SIGNAL_ISFIRST = salu_reads(&[B32]), SIDE_EFFECTS | CONVERGENT | WRITES_SCC, Sop1 { 12: 0x4f };
    S_SLEEP_VAR = salu_reads(&[B32]), SIDE_EFFECTS, Sop1 { 12: 0x58 };
    S_SET_GPR_IDX_IDX = salu_reads(&[B32]), SIDE_EFFECTS | READS_M0, Sop1 { 8..=9: 0x32 };
    S_SET_GPR_IDX_ON = salu_reads(&[B32, B16]).only(1, Kind::Imm16), SIDE_EFFECTS | READS_M0,
        Sopc { 8..=9: 0x11 };
    S_VERSION = nothing().imm16(), SIDE_EFFECTS, Sopk { 10..=12: 0x01 };
    S_GETREG_B32 = salu(B32, &[]).imm16(), SIDE_EFFECTS,
        Sopk { 6..=7: 0x12, 8..=9: 0x11, 10: 0x12, 11..=12: 0x11 };
    S_SETREG_B32 = sopk_reads(), SIDE_EFFECTS, Sopk { 6..=7: 0x13, 8..=9: 0x12, 10: 0x13, 11..=12: 0x12 };
    S_SETREG_IMM32_B32 = nothing().imm16().literal(0, B32), SIDE_EFFECTS,
        Sopk { 6..=7: 0x15, 8..=9: 0x14, 10: 0x15, 11..=12: 0x13 };
    S_CALL_B64 = salu(B64, &[]).label(), CALL, Sopk { 9: 0x15, 10: 0x16, 11..=12: 0x14 };
    S_WAITCNT_VSCNT = sopk_reads(), SIDE_EFFECTS | WAIT, Sopk { 10: 0x17, 11: 0x18 };
    S_WAITCNT_VMCNT = sopk_reads(), SIDE_EFFECTS | WAIT, Sopk { 10: 0x18, 11: 0x19 };
    S_WAITCNT_EXPCNT = sopk_reads(), SIDE_EFFECTS | WAIT, Sopk { 10: 0x19, 11: 0x1a };
    S_WAITCNT_LGKMCNT = sopk_reads(), SIDE_EFFECTS | WAIT, Sopk { 10: 0x1a, 11: 0x1b };
    S_NOP = nothing().imm16(), SIDE_EFFECTS, Sopp { 6..=12: 0x00 };
    S_SETHALT = nothing().imm16(), SIDE_EFFECTS, Sopp { 6..=10: 0x0d, 11..=12: 0x02 };
    S_SLEEP = nothing().imm16(), SIDE_EFFECTS, Sopp { 6..=10: 0x0e, 11..=12: 0x03 };
    S_SET_INST_PREFETCH_DISTANCE / "s_inst_prefetch" = nothing().imm16(), SIDE_EFFECTS,
        Sopp { 10: 0x20, 11: 0x04 };
    S_CLAUSE = nothing().imm16(), SIDE_EFFECTS, Sopp { 10: 0x21, 11..=12: 0x05 };
    S_DELAY_ALU = nothing().imm16(), SIDE_EFFECTS, Sopp { 11..=12: 0x07 };
    S_WAITCNT_DEPCTR = nothing().imm16(), SIDE_EFFECTS | WAIT,
        Sopp { 10: 0x23, 11: 0x08, 12: 0x08 as "s_wait_alu" };
    S_WAITCNT = nothing().imm16(), SIDE_EFFECTS | WAIT, Sopp { 6..=10: 0x0c, 11..=12: 0x09 };
    S_WAIT_IDLE = nothing(), SIDE_EFFECTS | WAIT, Sopp { 10: 0x22, 11..=12: 0x0a };
    S_WAIT_EVENT = nothing().imm16(), SIDE_EFFECTS | WAIT, Sopp { 11..=12: 0x0b };
    S_TRAP = nothing().imm16(), SIDE_EFFECTS, Sopp { 6..=10: 0x12, 11..=12: 0x10 };
    S_ROUND_MODE = nothing().imm16(), SIDE_EFFECTS, Sopp { 10: 0x24, 11..=12: 0x11 };
    S_DENORM_MODE = nothing().imm16(), SIDE_EFFECTS, Sopp { 10: 0x25, 11..=12: 0x12 };
    S_CODE_END = nothing(), SIDE_EFFECTS | TERMINATOR | NO_FALLTHROUGH, Sopp { 10..=12: 0x1f };
    S_BRANCH = branch(), NO_FALLTHROUGH, Sopp { 6..=10: 0x02, 11..=12: 0x20 };
    S_CBRANCH_SCC0 = branch(), READS_SCC, Sopp { 6..=10: 0x04, 11..=12: 0x21 };
    S_CBRANCH_SCC1 = branch(), READS_SCC, Sopp { 6..=10: 0x05, 11..=12: 0x22 };
    S_CBRANCH_VCCZ = branch().reads_vcc(), Sopp { 6..=10: 0x06, 11..=12: 0x23 };
    S_CBRANCH_VCCNZ = branch().reads_vcc(), Sopp { 6..=10: 0x07, 11..=12: 0x24 };
    S_CBRANCH_EXECZ = branch(), READS_EXEC, Sopp { 6..=10: 0x08, 11..=12: 0x25 };
    S_CBRANCH_EXECNZ = branch(), READS_EXEC, Sopp { 6..=10: 0x09, 11..=12: 0x26 };
    S_ENDPGM = nothing(), SIDE_EFFECTS | TERMINATOR | NO_FALLTHROUGH, Sopp { 6..=10: 0x01, 11..=12: 0x30 };
    S_WAKEUP = nothing(), SIDE_EFFECTS, Sopp { 8..=10: 0x03, 11..=12: 0x34 };
    S_SETPRIO = nothing().imm16(), SIDE_EFFECTS, Sopp { 6..=10: 0x0f, 11..=12: 0x35 };
    S_SENDMSG = nothing().imm16(), SIDE_EFFECTS | READS_M0, Sopp { 6..=10: 0x10, 11..=12: 0x36 };
    S_SENDMSGHALT = nothing().imm16(), SIDE_EFFECTS | READS_M0, Sopp { 6..=10: 0x11, 11..=12: 0x37 };
    S_TTRACEDATA = nothing(), SIDE_EFFECTS | READS_M0, Sopp { 6..=10: 0x16, 11..=12: 0x3a };
    S_TTRACEDATA_IMM = nothing().imm16(), SIDE_EFFECTS, Sopp { 10: 0x28, 11..=12: 0x3b };
    S_INCPERFLEVEL = nothing().imm16(), SIDE_EFFECTS, Sopp { 6..=10: 0x14, 11..=12: 0x38 };
    S_DECPERFLEVEL = nothing().imm16(), SIDE_EFFECTS, Sopp { 6..=10: 0x15, 11..=12: 0x39 };
    S_ICACHE_INV = nothing(), SIDE_EFFECTS, Sopp { 6..=10: 0x13, 11..=12: 0x3c };
    S_BARRIER = nothing(), SIDE_EFFECTS | CONVERGENT, Sopp { 6..=10: 0x0a, 11: 0x3d };
    S_BARRIER_WAIT = nothing().imm16(), SIDE_EFFECTS | CONVERGENT, Sopp { 12: 0x14 };
    S_WAIT_LOADCNT = nothing().imm16(), SIDE_EFFECTS | WAIT, Sopp { 12: 0x40 };
    S_WAIT_STORECNT = nothing().imm16(), SIDE_EFFECTS | WAIT, Sopp { 12: 0x41 };
    S_WAIT_SAMPLECNT = nothing().imm16(), SIDE_EFFECTS | WAIT, Sopp { 12: 0x42 };
    S_WAIT_BVHCNT = nothing().imm16(), SIDE_EFFECTS | WAIT, Sopp { 12: 0x43 };
    S_WAIT_EXPCNT = nothing().imm16(), SIDE_EFFECTS | WAIT, Sopp { 12: 0x44 };
    S_WAIT_DSCNT = nothing().imm16(), SIDE_EFFECTS | WAIT, Sopp { 12: 0x46 };
    S_WAIT_KMCNT = nothing().imm16(), SIDE_EFFECTS | WAIT, Sopp { 12: 0x47 };
    S_WAIT_LOADCNT_DSCNT = nothing().imm16(), SIDE_EFFECTS | WAIT, Sopp { 12: 0x48 };
    S_WAIT_STORECNT_DSCNT = nothing().imm16(), SIDE_EFFECTS | WAIT, Sopp { 12: 0x49 };
    S_SET_GPR_IDX_OFF = nothing(), SIDE_EFFECTS, Sopp { 8..=9: 0x1c };
    S_SET_GPR_IDX_MODE = nothing().imm16(), SIDE_EFFECTS | READS_M0, Sopp { 8..=9: 0x1d };
}
