//! Traps, clocks, hardware registers, and waits and cache operations that the program asks for by name.

use super::prelude::{Rule, inst, on, rules};

pub(super) static RULES: &[Rule] = &rules! {
    Scalar @Trap(queue) => TRAP(queue);
    Scalar @DebugTrap() => DEBUG_TRAP();
    Scalar @EndProgram() => END_PROGRAM();
    Scalar @SetHalt(halt) => S_SETHALT(low_half(halt));

    Scalar @Nop(count) => S_NOP(count);
    Scalar @Sleep(time) => S_SLEEP(low_half(time));
    Scalar @SleepVar(time) => S_SLEEP_VAR(time);
    Scalar @SetPriority(priority) => S_SETPRIO(priority);
    Scalar @IncPerfLevel(counter) => S_INCPERFLEVEL(low_half(counter));
    Scalar @DecPerfLevel(counter) => S_DECPERFLEVEL(low_half(counter));
    Scalar @TraceConstant(data) => S_TTRACEDATA_IMM(data);
    Scalar @SchedBarrier(exceptions) => WAVE_BARRIER();

    Scalar @GetReg(field) => S_GETREG_B32(low_half(field));
    Scalar @SetReg(field, value) if keeps_float_mode => S_SETREG_B32(value, low_half(field));
    Scalar @GetPc() on before_gfx12 => S_GETPC_B64();
    Scalar @GetPc() => [pc] S_GETPC_B64(), [high] S_SEXT_I32_I16(hi(pc)), collect(lo(pc), high);

    Scalar @MemTime() => S_MEMTIME();
    Scalar @MemRealTime() => S_MEMREALTIME();
    Scalar @ReadSteadyCounter() => S_MEMREALTIME();
    Scalar @ReadSteadyCounter() => S_SENDMSG_RTN_B64(0x83);
    // As in LLVM, a clock that the processor lacks stands still.
    Scalar @ReadSteadyCounter() => collect(0, 0);
    Scalar @ReadCycleCounter() => S_MEMTIME();
    // `SHADER_CYCLES` has 20 bits.
    Scalar @ReadCycleCounter() on before_gfx12 => [low] S_GETREG_B32(0x981d), collect(low, 0);
    // If the high half moves on between two reads, the low half was zero at some time between them.
    Scalar @ReadCycleCounter() =>
        [before] S_GETREG_B32(0xf81e), [low] S_GETREG_B32(0xf81d), [after] S_GETREG_B32(0xf81e),
        S_CMP_EQ_U32(before, after), [fitting] S_CSELECT_B32(low, 0), collect(fitting, after);

    Scalar @WaitCnt(counts) on before_gfx12 => S_WAITCNT(low_half(counts));
    Scalar @WaitLoadCnt(count) => S_WAIT_LOADCNT(count);
    Scalar @WaitStoreCnt(count) => S_WAIT_STORECNT(count);
    Scalar @WaitSampleCnt(count) => S_WAIT_SAMPLECNT(count);
    Scalar @WaitBvhCnt(count) => S_WAIT_BVHCNT(count);
    Scalar @WaitExpCnt(count) => S_WAIT_EXPCNT(count);
    Scalar @WaitDsCnt(count) => S_WAIT_DSCNT(count);
    Scalar @WaitKmCnt(count) => S_WAIT_KMCNT(count);
    // gfx11 waits unless bit 0 is set, and gfx12 if bit 1 is.
    Scalar @WaitExportReady() => S_WAIT_EVENT(2);

    Scalar @DcacheInv() => S_DCACHE_INV();
    Scalar @DcacheInvVol() => S_DCACHE_INV_VOL();
    Scalar @DcacheWb() => S_DCACHE_WB();
    Scalar @DcacheWbVol() => S_DCACHE_WB_VOL();
    Scalar @WbInvL1() => BUFFER_WBINVL1();
    Scalar @WbInvL1Vol() => BUFFER_WBINVL1_VOL();
    Scalar @WbInvL1Sc() => BUFFER_WBINVL1_SC();

    // Other barriers than the workgroup's, which is -1, are not supported.
    Scalar @BarrierSignal(0xffff_ffff) => S_BARRIER_SIGNAL(0xffff_ffff);
    Scalar @BarrierWait(0xffff) => S_BARRIER_WAIT(0xffff);
    // A workgroup of one wave skips the instruction, which then leaves the flag as it was.
    Scalar @BarrierSignalIsFirst(0xffff_ffff) =>
        S_CMP_EQ_U32(0, 0), S_BARRIER_SIGNAL_ISFIRST(0xffff_ffff), S_CSELECT_B32(1, 0);
};

mod guard {
    use wavelift_isa::HwReg;

    use crate::rules::Probe;

    /// The low bits of MODE, which say how floats are rounded, flushed and clamped.
    const FLOAT_MODE_BITS: u8 = 10;

    /// Float operations are folded, moved and expanded for the mode that the function starts in.
    pub fn keeps_float_mode(probe: &Probe) -> bool {
        let field = probe.root.uses[0].as_imm().map(|field| HwReg::unpack(field as u16));
        field.is_some_and(|field| field.id != HwReg::MODE || field.offset >= FLOAT_MODE_BITS)
    }
}
