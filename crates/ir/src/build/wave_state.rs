//! The state of the wave and its pace.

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

    /// In a pixel shader, waits for the earlier waves that cover the same pixels. From gfx11.
    pub fn wait_for_overlapped_waves(&mut self) {
        self.with_constant("wait_for_overlapped_waves", Intrinsic::WaitExportReady, 0);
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
