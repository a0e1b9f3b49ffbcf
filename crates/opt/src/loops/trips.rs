//! How often a loop runs, where constants decide that.

use wavelift_ir::{Block, Function, IntCmp, Op, Value};

/// `value` as a phi of `header` and a constant that is added to it.
fn counter_plus(function: &Function, header: Block, value: Value) -> Option<(Value, i64)> {
    let (phi, addend) = match (function.op(value), function.operands(value)) {
        (Op::Add, &[phi, addend]) => (phi, function.as_signed(addend)?),
        _ => (value, 0),
    };
    (function.op(phi) == Op::Phi && function.phis(header).contains(&phi)).then_some((phi, addend))
}

/// The number of iterations of a loop that only its latch leaves, if its counter gets there without wrapping.
pub(super) fn trip_count(function: &Function, [preheader, header, latch]: [Block; 3]) -> Option<u64> {
    let condition = function.operand(function.terminator(latch)?, 0);
    let (Op::ICmp(predicate), &[tested, bound]) = (function.op(condition), function.operands(condition))
    else {
        return None;
    };
    let goes_on = if function.successors(latch)[0] == header { predicate } else { predicate.inverse() };
    let (counter, addend) = counter_plus(function, header, tested)?;
    let (_, step) = counter_plus(function, header, function.incoming_from(counter, latch)?)
        .filter(|&(phi, step)| phi == counter && step != 0)?;
    let start = function.as_signed(function.incoming_from(counter, preheader)?)?;
    let bits = function.ty(counter).bits();
    count(goes_on, bits, start.wrapping_add(addend), step, function.as_signed(bound)?)
}

/// One more than the number of steps from `first` to the first value for which `goes_on` fails against `bound`.
fn count(goes_on: IntCmp, bits: u32, first: i64, step: i64, bound: i64) -> Option<u64> {
    // Shifted so that both kinds of comparison are unsigned.
    let (span, step) = (1i128 << bits, i128::from(step));
    let bias = if goes_on.is_signed() { span / 2 } else { 0 };
    let [first, bound] = [first, bound].map(|value| (i128::from(value) + bias).rem_euclid(span));
    let until = |distance: i128, step: i128| match distance {
        ..=0 => Some(0),
        _ => (step > 0).then(|| (distance + step - 1) / step),
    };
    let steps = match goes_on {
        IntCmp::Eq => i128::from(first == bound),
        IntCmp::Ne => {
            let distance = ((bound - first) * step.signum()).rem_euclid(span);
            return (distance % step == 0).then(|| u64::try_from(distance / step.abs() + 1).ok())?;
        }
        IntCmp::Ult | IntCmp::Slt => until(bound - first, step)?,
        IntCmp::Ule | IntCmp::Sle => until(bound + 1 - first, step)?,
        IntCmp::Ugt | IntCmp::Sgt => until(first - bound, -step)?,
        IntCmp::Uge | IntCmp::Sge => until(first + 1 - bound, -step)?,
    };
    (0..span).contains(&(first + steps * step)).then(|| u64::try_from(steps + 1).ok())?
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare_integers;

    #[test]
    fn counts_agree_with_counting() {
        let mut answers = 0;
        for (&predicate, first) in IntCmp::ALL.iter().flat_map(|p| (-8..8).map(move |first| (p, first))) {
            for (step, bound) in (-8..8).filter(|&step| step != 0).flat_map(|s| (-8..8).map(move |b| (s, b)))
            {
                let Some(found) = count(predicate, 4, first, step, bound) else { continue };
                let fails = |&n: &i64| {
                    !compare_integers(predicate, 4, (first + n * step) as u64 & 15, bound as u64 & 15)
                };
                assert_eq!(
                    (0..17).find(fails),
                    Some(found as i64 - 1),
                    "{predicate:?} {first} {step} {bound}"
                );
                answers += 1;
            }
        }
        assert!(answers > 20_000, "{answers}");
    }
}
