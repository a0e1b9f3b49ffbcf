//! Finds the calls whose results are needed in inactive lanes.
//!
//! A call runs only in the active lanes, since the others hold values in the registers that it clobbers. So such a
//! call is inlined, whatever its callee's attributes say.

use cranelift_entity::EntitySet;
use wavelift_ir::{Flags, Function, Intrinsic, Module, Op, Value};

/// Marks them `alwaysinline`, and says whether any was not yet. A callee that branches is left alone: the
/// inactive lanes would have no way to follow.
pub(crate) fn mark(function: &mut Function, module: &Module) -> bool {
    use Intrinsic::{SetInactive, SetInactiveChainArg, StrictWqm, StrictWwm, Wwm};
    let is_root = |&inst: &Value| matches!(function.op(inst), Op::Intrinsic(StrictWwm | StrictWqm | Wwm));
    let mut pending: Vec<_> =
        function.blocks().flat_map(|block| function.insts(block)).copied().filter(is_root).collect();
    let (mut seen, mut changed) = (EntitySet::new(), false);
    while let Some(value) = pending.pop() {
        if !seen.insert(value) {
            continue;
        }
        match function.op(value) {
            Op::Call(callee) if module.functions[callee].block_count() == 1 => {
                changed |= !function.flags(value).contains(Flags::ALWAYS_INLINE);
                function.inst_mut(value).flags |= Flags::ALWAYS_INLINE;
            }
            Op::Intrinsic(SetInactive | SetInactiveChainArg) => pending.push(function.operand(value, 1)),
            _ => pending.extend(function.operands(value)),
        }
    }
    changed
}
