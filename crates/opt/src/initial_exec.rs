//! `init.exec` and `init.exec.from.input`, which take effect from the start of their block in the source.

use wavelift_ir::{Block, Function, Intrinsic, Op, Value};

pub(crate) fn sets_exec(function: &Function, inst: Value) -> bool {
    matches!(function.op(inst), Op::Intrinsic(Intrinsic::InitExec | Intrinsic::InitExecFromInput))
}

/// Puts them first in their blocks, where no split can leave them behind. Says whether any is past the entry.
///
/// Such a one may switch lanes on, so what dominates an instruction need not have run in its lanes.
pub(crate) fn move_up(function: &mut Function) -> bool {
    if !function.unusual_values().any(|value| sets_exec(function, value)) {
        return false;
    }
    let mut is_late = false;
    for block in function.blocks() {
        if function.insts(block).iter().any(|&inst| sets_exec(function, inst)) {
            is_late |= block != Block::ENTRY;
            let mut insts = std::mem::take(function.insts_mut(block));
            // An input that is computed is refused later, and must meanwhile stay defined.
            let is_ready =
                |inst| function.operands(inst).iter().all(|&input| !function.op(input).is_instruction());
            insts.sort_by_key(|&inst| {
                (function.op(inst) != Op::Phi, !(sets_exec(function, inst) && is_ready(inst)))
            });
            *function.insts_mut(block) = insts;
        }
    }
    is_late
}
