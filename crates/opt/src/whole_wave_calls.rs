//! Finds the calls whose results are needed in inactive lanes.
//!
//! A call runs only in the active lanes, since the others hold values in the registers that it clobbers. So such a
//! call is inlined, whatever its callee's attributes say, unless no inactive lane can affect what it gives.

use cranelift_entity::EntitySet;
use hashbrown::HashMap;
use wavelift_ir::{Flags, Function, Intrinsic, Module, Op, Value};

pub(crate) fn is_marker(op: Op) -> bool {
    matches!(op, Op::Intrinsic(Intrinsic::StrictWwm | Intrinsic::StrictWqm | Intrinsic::Wwm))
}

/// Marks them `alwaysinline`, and says whether any was not yet. A callee that branches is left alone: the
/// inactive lanes would have no way to follow.
pub(crate) fn mark(function: &mut Function, module: &Module) -> bool {
    use Intrinsic::{SetInactive, SetInactiveChainArg};
    let is_root = |&inst: &Value| is_marker(function.op(inst));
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

/// Turns `strict.wwm(f(x))` into `f(strict.wwm(x))` where `f` treats each lane by itself.
pub(crate) fn move_markers_to_arguments(function: &mut Function, module: &Module) {
    let mut moved = HashMap::new();
    for block in function.blocks() {
        for at in 0..function.insts(block).len() {
            let marker = function.insts(block)[at];
            if is_marker(function.op(marker))
                && is_lanewise_call(function, module, function.operand(marker, 0))
            {
                let (op, call) = (function.op(marker), function.operand(marker, 0));
                // Of two markers on one call, the one for the whole wave covers the other.
                let wider = moved.entry(call).or_insert(op);
                if *wider == Op::Intrinsic(Intrinsic::StrictWqm) {
                    *wider = op;
                }
                function.replace(marker, Op::Bitcast, Flags::empty(), &[call]);
            }
        }
    }
    for block in function.blocks().filter(|_| !moved.is_empty()) {
        for inst in std::mem::take(function.insts_mut(block)) {
            for (at, &marker) in (0..function.arguments(inst).len()).zip(moved.get(&inst).into_iter().cycle())
            {
                let argument = function.operand(inst, at);
                let marked =
                    function.append(block, marker, function.ty(argument), Flags::empty(), &[argument]);
                function.set_operand(inst, at, marked);
            }
            function.insts_mut(block).push(inst);
        }
    }
}

/// Whether `value` is a call whose result in a lane depends on no other, and whose arguments a marker can take.
fn is_lanewise_call(function: &Function, module: &Module, value: Value) -> bool {
    let Op::Call(callee) = function.op(value) else { return false };
    let callee = &module.functions[callee];
    let mut insts = callee.blocks().flat_map(|block| callee.insts(block));
    let is_lanewise = if callee.is_declaration() {
        !callee.attributes.convergent
    } else {
        !insts.any(|&inst| callee.is_convergent(inst))
    };
    is_lanewise && callee.params.iter().all(|param| param.ty.is_primitive() && param.pointee.is_none())
}
