//! The state of the wave and its pace, and the waits and cache operations under the memory model.

use super::{FunctionBuilder, Value};
use crate::{Intrinsic, Shape};

/// A counter that [`FunctionBuilder::read_clock`] reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Clock {
    /// The cycles of the compute unit. gfx11 counts only 20 bits.
    Cycles,
    /// A clock whose rate is constant. Before gfx8 it reads 0.
    Steady,
}

/// The operations in flight that [`FunctionBuilder::wait_for`] waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Counter {
    /// Before gfx12, several at once. The count is the operand of `s_waitcnt`, as the processor encodes it.
    Packed,
    /// Vector loads. This and those that follow are gfx12's.
    Loads,
    /// Vector stores.
    Stores,
    /// Image samples.
    Samples,
    /// Ray intersections.
    Rays,
    /// Exports.
    Exports,
    /// LDS accesses.
    Lds,
    /// Scalar loads and messages.
    Scalar,
}

/// What [`FunctionBuilder::control_cache`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CacheAction {
    /// Invalidates the scalar cache.
    InvalidateScalar,
    /// Invalidates its volatile lines. From gfx7 to gfx9.
    InvalidateScalarVolatile,
    /// Writes the scalar cache back. From gfx8 to gfx10.1.
    WriteBackScalar,
    /// Writes its volatile lines back. On gfx8 and gfx9.
    WriteBackScalarVolatile,
    /// Invalidates the first level of the vector cache. Up to gfx90a.
    InvalidateVector,
    /// Invalidates its volatile lines. From gfx7 to gfx90a.
    InvalidateVectorVolatile,
    /// Invalidates its lines of coherent memory. On gfx6.
    InvalidateVectorCoherent,
}

/// The id of the barrier that the whole workgroup shares.
const WORKGROUP_BARRIER: u64 = u64::MAX;

/// The wave as a whole. Each of these happens once if any lane gets there, and takes its operands from the first.
impl FunctionBuilder<'_> {
    /// Stops in the debugger, if there is one.
    pub fn debug_trap(&mut self) {
        self.with_constant("debug_trap", Intrinsic::DebugTrap, 0);
    }

    /// Ends the wave, including the lanes that are elsewhere in the program.
    pub fn end_wave(&mut self) {
        self.with_constant("end_wave", Intrinsic::EndProgram, 0);
    }

    /// Sets the bits that halt the wave, as `s_sethalt` does.
    pub fn set_halt(&mut self, bits: u16) {
        self.with_constant("set_halt", Intrinsic::SetHalt, bits.into());
    }

    /// Does nothing for `extra_cycles` and one more.
    pub fn idle(&mut self, extra_cycles: u16) {
        self.with_constant("idle", Intrinsic::Nop, extra_cycles.into());
    }

    /// Lets other waves run for about 64 cycles times the `i32` `time`, which before gfx12 must be a constant.
    pub fn sleep(&mut self, time: Value) {
        self.record("sleep", |f| {
            let time = f.value(time)?;
            f.apply(
                if f.function.is_constant(time) { Intrinsic::Sleep } else { Intrinsic::SleepVar },
                &[time],
            )
        });
    }

    /// Sets the priority of the wave among others, from 0 to 3.
    pub fn set_priority(&mut self, priority: u16) {
        self.with_constant("set_priority", Intrinsic::SetPriority, priority.into());
    }

    /// Raises, or else lowers, one of the 16 levels that performance counters can follow.
    pub fn step_performance_level(&mut self, level: u16, raises: bool) {
        let intrinsic = if raises { Intrinsic::IncPerfLevel } else { Intrinsic::DecPerfLevel };
        self.with_constant("step_performance_level", intrinsic, level.into());
    }

    /// Puts a constant in the thread trace. From gfx10.
    pub fn trace_constant(&mut self, data: u8) {
        self.with_constant("trace_constant", Intrinsic::TraceConstant, data.into());
    }

    /// Keeps memory accesses and other effects on their side of this point.
    pub fn scheduling_barrier(&mut self) {
        self.with_constant("scheduling_barrier", Intrinsic::SchedBarrier, 0);
    }

    /// The `i64` count of `clock`.
    pub fn read_clock(&mut self, clock: Clock) -> Value {
        let intrinsics = [Intrinsic::ReadCycleCounter, Intrinsic::ReadSteadyCounter];
        self.with_constant("read_clock", intrinsics[clock as usize], 0)
    }

    /// The `i32` number of bytes of LDS that the kernel has before the launch adds any.
    pub fn static_lds_size(&mut self) -> Value {
        self.with_constant("static_lds_size", Intrinsic::StaticLdsSize, 0)
    }

    /// The `i64` address of some instruction of this function.
    pub fn program_counter(&mut self) -> Value {
        self.with_constant("program_counter", Intrinsic::GetPc, 0)
    }

    /// An `i32` with some bits of a hardware register. `field` is `id | offset << 6 | (width - 1) << 11`.
    pub fn hardware_register(&mut self, field: u16) -> Value {
        self.with_constant("hardware_register", Intrinsic::GetReg, field.into())
    }

    /// Sets such a `field`. Those that control float arithmetic are refused when the function is compiled.
    pub fn set_hardware_register(&mut self, field: u16, value: Value) {
        self.record("set_hardware_register", |f| {
            let arguments = [f.immediate(field.into()), f.value(value)?];
            f.apply(Intrinsic::SetReg, &arguments)
        });
    }

    /// Waits until no more than `count` operations are in flight. Using a result never needs this.
    pub fn wait_for(&mut self, counter: Counter, count: u16) {
        use Intrinsic::*;
        let intrinsics =
            [WaitCnt, WaitLoadCnt, WaitStoreCnt, WaitSampleCnt, WaitBvhCnt, WaitExpCnt, WaitDsCnt, WaitKmCnt];
        self.with_constant("wait_for", intrinsics[counter as usize], count.into());
    }

    /// In a pixel shader, waits for the earlier waves that cover the same pixels. From gfx11.
    pub fn wait_for_overlapped_waves(&mut self) {
        self.with_constant("wait_for_overlapped_waves", Intrinsic::WaitExportReady, 0);
    }

    /// Invalidates a cache or writes it back. Fences and atomics never need this.
    pub fn control_cache(&mut self, action: CacheAction) {
        use Intrinsic::*;
        let intrinsics = [DcacheInv, DcacheInvVol, DcacheWb, DcacheWbVol, WbInvL1, WbInvL1Vol, WbInvL1Sc];
        self.with_constant("control_cache", intrinsics[action as usize], 0);
    }

    /// The first half of an [`execution_barrier`](Self::execution_barrier), which does not wait. Gives whether
    /// this wave is the first to arrive. From gfx12.
    pub fn signal_barrier(&mut self) -> Value {
        self.with_constant("signal_barrier", Intrinsic::BarrierSignalIsFirst, WORKGROUP_BARRIER)
    }

    /// The second half, which waits until every wave of the workgroup has signalled.
    pub fn wait_for_barrier(&mut self) {
        self.with_constant("wait_for_barrier", Intrinsic::BarrierWait, WORKGROUP_BARRIER);
    }

    /// Calls an intrinsic with `constant`, or with nothing if it takes nothing.
    fn with_constant(&mut self, name: &str, intrinsic: Intrinsic, constant: u64) -> Value {
        self.make(name, |f| match *intrinsic.info().params {
            [Shape::Immediate(ty)] => {
                let constant = f.function.const_int(ty, constant);
                f.apply(intrinsic, &[constant])
            }
            _ => f.apply(intrinsic, &[]),
        })
    }
}
