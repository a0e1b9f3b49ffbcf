//! A workgroup that is a single wave is always together, so its barriers need only keep code in order.

use wavelift_ir::{Function, Intrinsic, Op};

pub(crate) fn weaken_barriers(function: &mut Function, lanes: u32) {
    if !function.is_kernel() || function.attributes.max_workgroup_size() > lanes {
        return;
    }
    for value in function.values() {
        if function.op(value) == Op::Intrinsic(Intrinsic::Barrier) {
            function.inst_mut(value).op = Op::Intrinsic(Intrinsic::WaveBarrier);
        }
    }
}
