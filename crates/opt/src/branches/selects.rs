//! Turns small conditionals into selects.

use smallvec::SmallVec;
use wavelift_ir::{Block, Function, Intrinsic, Op, Value};

use super::WIDEST_JOIN;
use super::conditional::{Conditional, code_of};
use crate::edit::{Body, Cursor, jump};

/// What the arms of a conditional and their selects may cost, in simple instructions. A divergent branch
/// costs about half as much by itself, and its arms usually both run.
const SELECT_BUDGET: u32 = 10;

/// The cost of running `inst` for nothing, if it may be run and is not dear.
pub(super) fn speculation_cost(function: &Function, inst: Value) -> Option<u32> {
    use Intrinsic::{Abs, Ctlz, Ctpop, Cttz, FAbs, FMulAdd, Fma, MaxNum, MinNum, SMax, SMin, UMax, UMin};
    if !function.is_speculatable(inst) || function.is_convergent(inst) {
        return None;
    }
    let each = match function.op(inst) {
        Op::Trunc | Op::Bitcast | Op::Freeze | Op::FNeg | Op::Intrinsic(FAbs) => 0,
        Op::UDiv | Op::SDiv | Op::URem | Op::SRem | Op::FDiv | Op::FRem => return None,
        Op::Intrinsic(
            Abs | Ctlz | Ctpop | Cttz | FMulAdd | Fma | MaxNum | MinNum | SMax | SMin | UMax | UMin,
        ) => 1,
        Op::Intrinsic(_) => return None,
        Op::Mul | Op::ExtractElement => 2,
        _ => 1,
    };
    Some(each * select_cost(function, inst))
}

/// The number of registers that `value` takes, which is what a select of it costs.
fn select_cost(function: &Function, value: Value) -> u32 {
    let ty = function.ty(value);
    if ty.is_primitive() { ty.bits().div_ceil(32) } else { SELECT_BUDGET + 1 }
}

/// Runs both arms of a small conditional that starts at `head`, and chooses between their results.
pub(super) fn make_selects(body: &mut Body, head: Block) -> bool {
    let Body { function, flow, .. } = body;
    let Some(conditional @ Conditional { branch, ends, join, .. }) =
        Conditional::at(function, &flow.cfg, head)
    else {
        return false;
    };
    if flow.cfg.predecessors(join).len() > WIDEST_JOIN {
        return false;
    }
    let (arms, code) = (conditional.arms(), |arm| code_of(function, arm));
    let choices = |function: &Function, phi| ends.map(|end| function.incoming_from(phi, end));
    let differs = |&&phi: &&Value| matches!(choices(function, phi), [a, b] if a != b);
    let selects = function.phis(join).iter().filter(differs).map(|&phi| Some(select_cost(function, phi)));
    let mut costs = arms.clone().flat_map(code).map(|&inst| speculation_cost(function, inst)).chain(selects);
    if costs.try_fold(SELECT_BUDGET, |left, cost| left.checked_sub(cost?)).is_none() {
        return false;
    }

    let moved: SmallVec<[Value; 16]> = arms.flat_map(code).copied().collect();
    let condition = function.operand(branch, 0);
    function.insts_mut(head).pop();
    function.insts_mut(head).extend(moved);
    let mut cursor = Cursor { position: function.position_of(branch), function, block: head };
    for position in 0..cursor.function.phis(join).len() {
        let phi = cursor.function.insts(join)[position];
        if let [Some(a), Some(b)] = choices(cursor.function, phi) {
            let chosen = if a == b { a } else { cursor.select(condition, a, b) };
            cursor.function.retain_incoming(phi, |from, _| !ends.contains(&from));
            cursor.function.add_incoming(phi, head, chosen);
        }
    }
    jump(function, head, join);
    true
}
