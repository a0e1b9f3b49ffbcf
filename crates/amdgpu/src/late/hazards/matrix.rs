//! How long the registers of an MFMA stay unsafe, by chip and kind of operation.

use wavelift_isa::{Features, Flags, Opcode, Reg, Role, Target};

use super::step::Step;

/// The instructions needed between an MFMA and each use of its registers.
#[derive(Clone, Copy)]
struct Timing {
    /// An MFMA accumulates onto exactly its result.
    chain: u8,
    /// An MFMA accumulates onto registers that overlap its result otherwise.
    overlap: u8,
    /// An MFMA multiplies its result.
    multiply: u8,
    valu_read: u8,
    memory_read: u8,
    overwrite: u8,
    overwrite_accumulator: u8,
}

impl Timing {
    /// Where the result is ready for everything but accumulation at one time.
    const fn uniform(chain: u8, overlap: u8, ready: u8, overwrite_accumulator: u8) -> Self {
        Self {
            chain,
            overlap,
            multiply: ready,
            valu_read: ready,
            memory_read: ready,
            overwrite: ready,
            overwrite_accumulator,
        }
    }

    fn of(target: &Target, opcode: Opcode) -> Self {
        let passes = target.mfma_passes(opcode) as u8;
        let cdna4 = target.has(Features::CDNA4_PLUS);
        let chain = if passes == 2 { 2 } else { 0 };
        match opcode {
            Opcode::V_MFMA_F64_4X4X4_4B_F64 => Self { memory_read: 9, ..Self::uniform(4, 4, 6, 0) },
            Opcode::V_MFMA_F64_16X16X4_F64 if cdna4 => {
                Self { memory_read: 18, overwrite: 11, ..Self::uniform(0, 17, 19, 0) }
            }
            Opcode::V_MFMA_F64_16X16X4_F64 => Self { memory_read: 18, ..Self::uniform(0, 9, 11, 0) },
            _ if target.has(Features::NOT_CDNA2_PLUS) => Self {
                multiply: 4,
                overwrite: passes - 1,
                ..Self::uniform(0, 2, passes + 2, passes.saturating_sub(3))
            },
            _ if target.has(Features::NOT_CDNA3_PLUS) => Self::uniform(0, passes, passes + 3, passes - 1),
            _ if !target.is_xdl(opcode) => Self::uniform(chain, passes, passes + 2, 0),
            _ if cdna4 => Self::uniform(chain, passes + 2, passes + 4, passes - 1),
            _ => Self::uniform(chain, passes + 1, passes + 3, passes - 1),
        }
    }
}

pub(super) fn is_f64(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::V_MFMA_F64_4X4X4_4B_F64 | Opcode::V_MFMA_F64_16X16X4_F64)
}

/// The instructions after which the result of `by` is safe for anything.
pub(super) fn result_lifetime(target: &Target, by: Opcode) -> u8 {
    let timing = Timing::of(target, by);
    timing.valu_read.max(timing.memory_read)
}

/// The instructions after which the accumulator of `by` may be overwritten.
pub(super) fn accumulator_lifetime(target: &Target, by: Opcode) -> u8 {
    Timing::of(target, by).overwrite_accumulator
}

/// The instructions needed between `by`, which wrote `result`, and `at`.
pub(super) fn after_result(target: &Target, by: Opcode, result: Reg, at: &Step) -> u8 {
    let (reads, writes) = (at.reads(result), at.writes(result));
    if !reads && !writes {
        return 0;
    }
    let timing = Timing::of(target, by);
    let when = |applies: bool, distance: u8| if applies { distance } else { 0 };
    if !at.has(Flags::MFMA) {
        let read = if at.is_valu() { timing.valu_read } else { timing.memory_read };
        return when(reads, read).max(when(writes, timing.overwrite));
    }
    let into_f64 = is_f64(at.inst.opcode) && !is_f64(by) && target.has(Features::NOT_CDNA3_PLUS);
    let accumulates = match at.inst.operand(Role::Src2).reg() {
        Some(accumulator) if accumulator == result => timing.chain,
        _ => when(at.reads_as(Role::Src2, result), timing.overlap + u8::from(into_f64)),
    };
    accumulates.max(when(at.multiplies(result), timing.multiply))
}

/// The instructions needed between `by`, which read `accumulator`, and `at`.
pub(super) fn after_accumulator(target: &Target, by: Opcode, accumulator: Reg, at: &Step) -> u8 {
    if !at.has(Flags::MFMA) && at.writes(accumulator) { accumulator_lifetime(target, by) } else { 0 }
}
