//! The marks that the pass over wave modes goes on to read.

use super::prelude::{Rule, inst, on, operand, rules};

pub(super) static RULES: &[Rule] = &rules! {
    Scalar @Wqm(a) => WQM(a);
    Vector @Wqm(a) => WQM(a);
    Scalar @SoftWqm(a) => SOFT_WQM(a);
    Vector @SoftWqm(a) => SOFT_WQM(a);
    Scalar @StrictWqm(a) => STRICT_WQM(a);
    Vector @StrictWqm(a) => STRICT_WQM(a);
    Scalar @StrictWwm(a) => STRICT_WWM(a);
    Vector @StrictWwm(a) => STRICT_WWM(a);
    Vector @SetInactive(a, b) => SET_INACTIVE(a, b);

    Scalar @Kill(stays) => KILL(stays);
    Scalar @WqmDemote(stays) => DEMOTE(stays);
    Scalar @LiveMask() => LIVE_MASK();
    Scalar @WqmVote(mask) on wave32 => [active] S_AND_B32(exec(), mask), S_WQM_B32(active);
    Scalar @WqmVote(mask) on wave64 => [active] S_AND_B64(exec(), mask), S_WQM_B64(active);

    Scalar @InitExec(mask) => INIT_EXEC(mask);
    Scalar @InitExecFromInput(input, offset) => INIT_EXEC_FROM_INPUT(input, offset);
};
