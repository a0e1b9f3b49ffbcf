//! Rules for values that are kept within bounds.

use wavelift_ir::{Flags, IntCmp, Intrinsic, Op, Type, Value};

use super::Walk;
use super::known_bits::is_tracked;
use crate::fold::mask;

impl Walk<'_> {
    /// `x >= 0 && x < c` as one unsigned comparison, and the same for its negation if `op` is `Or`.
    pub(super) fn range_test(&mut self, op: Op, tests: [Value; 2]) -> Option<Value> {
        let sense = |predicate: IntCmp| if op == Op::Or { predicate.inverse() } else { predicate };
        let bound = |test: Value| match (self.function.op(test), self.function.operands(test)) {
            (Op::ICmp(predicate), &[x, c]) => Some((x, sense(predicate), self.function.as_signed(c)?, c)),
            _ => None,
        };
        let [(x, predicate, _, c), _] = match [bound(tests[0])?, bound(tests[1])?] {
            [upper, lower] | [lower, upper]
                if upper.0 == lower.0
                    && matches!((lower.1, lower.2), (IntCmp::Sge, 0) | (IntCmp::Sgt, -1))
                    && matches!((upper.1, upper.2), (IntCmp::Slt | IntCmp::Sle, 0..)) =>
            {
                [upper, lower]
            }
            _ => return None,
        };
        let unsigned = if predicate == IntCmp::Slt { IntCmp::Ult } else { IntCmp::Ule };
        Some(self.make(Op::ICmp(sense(unsigned)), Type::I1, Flags::empty(), &[x, c]))
    }

    /// A minimum or a maximum with a constant that no value lies beyond.
    pub(super) fn idle_bound(&mut self, inst: Value, intrinsic: Intrinsic) -> Option<Value> {
        let ty = Some(self.function.ty(inst)).filter(|&ty| is_tracked(ty))?;
        let all = mask(ty.bits());
        let idle = match intrinsic {
            Intrinsic::UMin => all,
            Intrinsic::UMax => 0,
            Intrinsic::SMin => all >> 1,
            Intrinsic::SMax => (all >> 1) + 1,
            _ => return None,
        };
        let [x, c] = self.operands(inst);
        (self.function.as_int(c) == Some(idle)).then_some(x)
    }
}
