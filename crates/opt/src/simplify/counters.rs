//! The bits that a loop's counter can have.

use wavelift_ir::{Block, IntCmp, Op, Value};

use super::Walk;
use super::known_bits::{above, up_to};
use crate::fold::mask;

const LONGEST_CHAIN: u32 = 32;

impl Walk<'_> {
    /// The bits that `phi` may have, if it counts upwards by a constant for as long as it is below a bound.
    pub(super) fn counter_bits(&self, phi: Value) -> Option<u64> {
        let (function, inner) =
            (&*self.function, self.flow.loops.headed_by(self.block).filter(|_| self.follows_flow)?);
        let &[a, b] = function.operands(phi) else { return None };
        let back = usize::from(self.flow.loops.contains(inner, function.incoming_block(phi, 1)));
        let (start, next) = if back == 1 { (a, b) } else { (b, a) };
        let (latch, entry) = (function.incoming_block(phi, back), function.incoming_block(phi, 1 - back));
        let step = self.step(phi, next)?;
        if self.flow.loops.contains(inner, entry) || !self.flow.loops.contains(inner, latch) {
            return None;
        }
        let (first, all) = (self.possible_bits(start), mask(function.ty(phi).bits()));
        let multiples = above((first | step).trailing_zeros());
        let last = self.bound(latch, next).and_then(|(goes_on, bound)| {
            let most = self.possible_bits(bound);
            let exact = || function.as_int(start).zip(function.as_int(bound));
            match goes_on {
                IntCmp::Ult => Some(most.saturating_sub(1)),
                // It starts at zero or above, and cannot step over the largest signed number.
                IntCmp::Slt if first <= all / 2 => {
                    let last = most.min(all / 2).saturating_sub(1);
                    (last.max(first).checked_add(step)? <= all / 2).then_some(last)
                }
                IntCmp::Ne => exact()
                    .filter(|&(start, end)| start < end && (end - start).is_multiple_of(step))
                    .map(|(_, end)| end - step),
                _ => None,
            }
        });
        Some(last.map_or(all, up_to) & multiples | first)
    }

    /// How much more `next` is than `phi`. Unrolling leaves a chain of additions between them.
    fn step(&self, phi: Value, mut next: Value) -> Option<u64> {
        let mut step = 0u64;
        for _ in 0..LONGEST_CHAIN {
            let (earlier, addend) = self.with_constant(Op::Add, next)?;
            (next, step) = (earlier, step.checked_add(addend)?);
            if next == phi {
                return Some(step);
            }
        }
        None
    }

    /// The comparison of `next` under which `latch` goes round again.
    fn bound(&self, latch: Block, next: Value) -> Option<(IntCmp, Value)> {
        let &[if_true, if_false] = self.function.successors(latch) else { return None };
        let branch = if latch == self.block { self.terminator } else { self.function.terminator(latch) };
        let condition = self.function.operand(branch?, 0);
        let (Op::ICmp(predicate), &[tested, bound]) =
            (self.function.op(condition), self.function.operands(condition))
        else {
            return None;
        };
        let goes_on = if if_true == self.block { predicate } else { predicate.inverse() };
        (tested == next && if_true != if_false).then_some((goes_on, bound))
    }
}
