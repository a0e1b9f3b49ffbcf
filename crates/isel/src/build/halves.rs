//! Finds 16-bit arithmetic that was written one half at a time, and does it on whole dwords.

use smallvec::SmallVec;
use wavelift_ir::Flags;
use wavelift_mir::{Op, Operand, Ty};

use super::Builder;
use crate::{BOTH_SIGNS, Target};

/// How many levels of operations are joined.
const DEPTH: u32 = 4;

impl<T: Target> Builder<'_, T> {
    /// The dword with these halves, if like operations on the halves of other dwords give them.
    #[inline(never)]
    pub(super) fn join_halves(&mut self, low: Operand, high: Operand) -> Option<Operand> {
        // Only the vector unit has packed arithmetic.
        (low != high && self.is_divergent(low) && self.is_divergent(high)).then_some(())?;
        self.join_operations(low, high, DEPTH)
    }

    /// What is made before a failure is dead code.
    fn join_operations(&mut self, low: Operand, high: Operand, depth: u32) -> Option<Operand> {
        let ((op, ty, low_flags, lows), (other_op, other_ty, high_flags, highs)) =
            (self.definition(low)?, self.definition(high)?);
        let (packed, packed_ty, flags) = match (op, ty) {
            _ if (op, ty) != (other_op, other_ty) || depth == 0 => return None,
            (Op::FAdd | Op::FMul | Op::Fma, Ty::F16) => (op, Ty::V2F16, low_flags & high_flags),
            (Op::FSub, Ty::F16) => (Op::FAdd, Ty::V2F16, low_flags & high_flags),
            // The low half of the result follows from the low halves alone.
            (Op::Add | Op::Sub | Op::Mul, Ty::I32) => (op, Ty::V2I16, Flags::empty()),
            _ => return None,
        };
        if !self.has_rules(packed, packed_ty) {
            return None;
        }
        let pairs: SmallVec<[_; 3]> = lows.iter().copied().zip(highs.iter().copied()).collect();
        let mut args: SmallVec<[_; 3]> = pairs
            .into_iter()
            .map(|(low, high)| self.join_operands(low, high, depth - 1))
            .collect::<Option<_>>()?;
        if op == Op::FSub {
            args[1] = self.op(Op::Xor, Ty::I32, [args[1], BOTH_SIGNS.into()]);
        }
        args.iter().any(|&arg| self.is_divergent(arg)).then(|| self.verbatim(packed, packed_ty, flags, &args))
    }

    /// Halves of one dword cost nothing in any order, since an instruction picks them itself.
    fn join_operands(&mut self, low: Operand, high: Operand, depth: u32) -> Option<Operand> {
        let dword = |half: Operand| match self.args_of(half, Op::LShr, Ty::I32) {
            Some([whole, amount]) if amount == 16.into() => whole,
            _ => half,
        };
        let is_free = dword(low) == dword(high) || low.as_imm().and(high.as_imm()).is_some();
        if is_free {
            Some(self.op(Op::Pack, Ty::I32, [low, high]))
        } else {
            self.join_operations(low, high, depth)
        }
    }
}
