//! Keeps an index narrow when a constant is taken out of it.
//!
//! `sext((a + c) + b)` is `sext(a) + sext(b) + c` if neither addition wraps. It is also `sext(a + b) + c`, which is
//! cheaper and is what a neighbour without the constant has, but only if `a + b` does not wrap either.

use wavelift_ir::{Block, Flags, Op, Value};

use super::Walk;

/// How many sums are remembered, and how many levels of an address are searched for them.
const REMEMBERED: usize = 16;
const DEPTH: u32 = 8;

/// The latest sums that cannot wrap as signed numbers, because an access would then have a poison address. Each
/// has the block of that access.
#[derive(Default)]
pub(super) struct ExactSums {
    sums: [Option<([Value; 2], Block)>; REMEMBERED],
    next: usize,
}

impl Walk<'_> {
    /// Learns from an access to `address`.
    pub(super) fn note_address(&mut self, address: Value) {
        self.note_sums(address, DEPTH);
    }

    fn note_sums(&mut self, value: Value, depth: u32) {
        let Some(depth) = depth.checked_sub(1) else { return };
        match (self.function.op(value), self.function.operands(value)) {
            (Op::PtrAdd, &[base, offset]) => {
                self.note_sums(if self.function.is_constant(offset) { base } else { offset }, depth)
            }
            (Op::SExt | Op::Shl | Op::Mul, &[inner, ..]) => self.note_sums(inner, depth),
            (Op::Add, &[a, b])
                if self.function.flags(value).contains(Flags::NSW) && !self.is_exact_sum([a, b]) =>
            {
                let ExactSums { sums, next } = &mut self.tables.exact_sums;
                sums[*next] = Some(([a, b], self.block));
                *next = (*next + 1) % REMEMBERED;
                [a, b].into_iter().for_each(|term| self.note_sums(term, depth));
            }
            _ => {}
        }
    }

    fn is_exact_sum(&self, [a, b]: [Value; 2]) -> bool {
        self.tables.exact_sums.sums.iter().flatten().any(|&(terms, block)| {
            (terms == [a, b] || terms == [b, a]) && self.flow.dominators.dominates(block, self.block)
        })
    }

    /// The sum of two `wide` values as the `extension` of a narrow sum, if that is right. With `constant` added,
    /// it is known to fit the type of `whole`.
    pub(super) fn narrow_sum(
        &mut self,
        wide: [Value; 2],
        constant: i64,
        extension: Op,
        whole: Value,
    ) -> Option<Value> {
        let narrow = self.function.ty(whole);
        let term = |wide: Value| match (self.function.op(wide), self.function.operands(wide)) {
            (op @ (Op::SExt | Op::ZExt), &[term]) if self.function.ty(term) == narrow => {
                let keeps_sign =
                    self.is_non_negative(term) || self.function.flags(wide).contains(Flags::NNEG);
                (op == extension || keeps_sign).then_some(term)
            }
            _ => None,
        };
        // Otherwise the constant itself may have wrapped.
        (self.function.ty(wide[0]).bits() > narrow.bits() + 2).then_some(())?;
        let [a, b] = [term(wide[0])?, term(wide[1])?];
        // Leaving out a positive constant can only take the sum below the least number.
        let step = 1u64.checked_shl((self.possible_bits(a) | self.possible_bits(b)).trailing_zeros());
        let stays_in_range = extension == Op::ZExt
            || self.is_non_negative(a)
            || self.is_non_negative(b)
            || step.is_some_and(|step| (constant as u64) < step);
        if !(constant >= 0 && stays_in_range || extension == Op::SExt && self.is_exact_sum([a, b])) {
            return None;
        }
        let sum =
            self.make(Op::Add, narrow, if extension == Op::SExt { Flags::NSW } else { Flags::NUW }, &[a, b]);
        Some(self.make(extension, self.function.ty(wide[0]), Flags::empty(), &[sum]))
    }
}
