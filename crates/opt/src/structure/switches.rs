//! Turns each `switch` into a balanced tree of comparisons, and folds branches that go only one way.

use wavelift_ir::{Block, Function, IntCmp, Op, Value};

use crate::edit::{Body, Cursor, jump};

/// The values from `low` to `high` go to `target`.
#[derive(Clone, Copy)]
struct Case {
    low: Value,
    high: Value,
    target: Block,
}

/// Up to this many cases are tested one after another.
const CHAIN: usize = 3;

pub(crate) fn lower_switches(body: &mut Body) {
    let mut changed = false;
    for block in body.function.blocks() {
        changed |= lower_switch(body, block) || body.fold_decided_branch(block);
    }
    if changed {
        body.finish_edges();
    }
}

/// Lowers the terminator of `block` if it is a switch, and says whether it was.
pub(super) fn lower_switch(body: &mut Body, block: Block) -> bool {
    let Body { function, repair, .. } = body;
    let Some(switch) = function.terminator(block).filter(|&it| function.op(it) == Op::Switch) else {
        return false;
    };
    for &target in function.successors(block) {
        repair.lost_edge(target);
    }
    let (value, default) = (function.operand(switch, 0), function.successors(block)[0]);
    if function.is_constant(value) {
        let case = function.operands(switch)[1..].iter().position(|&case| case == value);
        jump(function, block, case.map_or(default, |case| function.successors(block)[case + 1]));
        return true;
    }
    let cases = sorted_cases(function, block, switch);
    let first_new = function.block_count();
    function.insts_mut(block).pop();
    let mut cursor = Cursor { position: function.position_of(switch), function, block };
    emit_tree(&mut cursor, value, &cases, default);
    for test in function.blocks().skip(first_new) {
        for &target in function.successors(test) {
            repair.copied_edge(target, test, block);
        }
    }
    true
}

/// The cases that do not go to the default, in unsigned order, with neighbours merged.
fn sorted_cases(function: &Function, block: Block, switch: Value) -> Vec<Case> {
    let targets = function.successors(block);
    let cases = function.operands(switch).iter().zip(targets).skip(1);
    let mut cases: Vec<Case> = cases
        .filter(|&(_, &target)| target != targets[0])
        .map(|(&value, &target)| Case { low: value, high: value, target })
        .collect();
    let words = |wide| function.operands(wide).iter().rev().map(|&word| function.as_int(word));
    cases.sort_by(|a, b| {
        let narrow = function.as_int(a.low).cmp(&function.as_int(b.low));
        narrow.then_with(|| words(a.low).cmp(words(b.low)))
    });
    cases.dedup_by(|next, last| {
        let bounds = function.as_int(last.high).zip(function.as_int(next.low));
        let adjoins = next.target == last.target && bounds.is_some_and(|(high, low)| low - high == 1);
        if adjoins {
            last.high = next.high;
        }
        adjoins
    });
    cases
}

/// Recurses to the depth of the tree, which is logarithmic.
fn emit_tree(cursor: &mut Cursor, value: Value, cases: &[Case], default: Block) {
    if cases.is_empty() {
        return jump(cursor.function, cursor.block, default);
    }
    if cases.len() > CHAIN {
        let (below, above) = cases.split_at(cases.len() / 2);
        let sides = [below, above].map(|side| (side, cursor.function.add_block()));
        let is_below = cursor.compare(IntCmp::Ult, value, above[0].low);
        cursor.branch(is_below, sides[0].1, sides[1].1);
        for (side, block) in sides {
            cursor.block = block;
            emit_tree(cursor, value, side, default);
        }
        return;
    }
    for (index, case) in cases.iter().enumerate() {
        let matches = match (cursor.function.as_int(case.low), cursor.function.as_int(case.high)) {
            (Some(low), Some(high)) if low < high => {
                let distance = if low == 0 { value } else { cursor.binary(Op::Sub, value, case.low) };
                let span = cursor.function.const_int(cursor.function.ty(value), high - low);
                cursor.compare(IntCmp::Ule, distance, span)
            }
            _ => cursor.compare(IntCmp::Eq, value, case.low),
        };
        let next = if index + 1 == cases.len() { default } else { cursor.function.add_block() };
        cursor.branch(matches, case.target, next);
        cursor.block = next;
    }
}
