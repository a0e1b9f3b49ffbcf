//! Lane masks, the condition flag, and work across lanes.

use super::prelude::{Rule, extract, inst, on, operand, rules};

pub(super) static RULES: &[Rule] = &rules! {
    Scalar And.Bool(a, not<Xor>(b)) on wave32 => S_AND_NOT1_B32(a, b);
    Scalar And.Bool(a, not<Xor>(b)) on wave64 => S_AND_NOT1_B64(a, b);
    Scalar And.Bool(a, b) on wave32 => S_AND_B32(a, b);
    Scalar And.Bool(a, b) on wave64 => S_AND_B64(a, b);
    Scalar Or.Bool(a, not<Xor>(b)) on wave32 => S_OR_NOT1_B32(a, b);
    Scalar Or.Bool(a, not<Xor>(b)) on wave64 => S_OR_NOT1_B64(a, b);
    Scalar Or.Bool(a, b) on wave32 => S_OR_B32(a, b);
    Scalar Or.Bool(a, b) on wave64 => S_OR_B64(a, b);
    Scalar Xor.Bool(a, b) on wave32 => S_XOR_B32(a, b);
    Scalar Xor.Bool(a, b) on wave64 => S_XOR_B64(a, b);

    // The bits of inactive lanes mean nothing, even in a uniform mask.
    Flag ToFlag.Bool(mask) on wave32 => S_AND_B32(exec(), mask);
    Flag ToFlag.Bool(mask) on wave64 => S_AND_B64(exec(), mask);
    Scalar Ballot.I32(mask) on wave32 => S_AND_B32(exec(), mask);
    Scalar Ballot.I64(mask) on wave64 => S_AND_B64(exec(), mask);
    Scalar FromFlag.Bool() on wave32 => S_CSELECT_B32(all_lanes(), 0);
    Scalar FromFlag.Bool() on wave64 => S_CSELECT_B64(all_lanes(), 0);

    Scalar Select.I32(c, a, b) => set_flag(c), S_CSELECT_B32(a, b);
    Vector Select.I32(c, a, b) => V_CNDMASK_B32(b, a, c);

    Scalar ReadFirst.I32(scalar(a)) => copy(a);
    Scalar ReadFirst.I32(a) => V_READFIRSTLANE_B32(a);
    Scalar ReadLane.I32(a, lane) => V_READLANE_B32(a, lane);
    Vector @MbcntLo(mask, a) => V_MBCNT_LO_U32_B32(mask, a);
    Vector @MbcntHi(mask, a) => V_MBCNT_HI_U32_B32(mask, a);

    Scalar @Barrier() => BARRIER();
    Scalar @WaveBarrier() => WAVE_BARRIER();
};
