//! Shapes that the optimiser and the rules look for, which chance would seldom make.

use wavelift::{FunctionBuilder, Value};

use super::Body;
use super::expression::{Binary, INT_COMPARISONS};
use super::kind::Kind;

impl<'m> Body<'_, 'm> {
    /// Two comparisons of one value with constants, often with those that test a sign.
    pub(super) fn range_test(&mut self, kind: Kind) -> Value {
        let compared = kind.with_int(self.dice.pick(&[8, 32, 32, 64]));
        let (value, any) = (self.value(compared), self.constant(compared));
        let edge = self.dice.pick(&[0, u128::MAX]);
        let [a, b] = [self.with_bits(compared, edge), any]
            .map(|bound| self.f.icmp(self.dice.pick(&INT_COMPARISONS[6..]), value, bound));
        let [no, yes] = [0, 1].map(|bit| self.with_bits(kind, bit));
        match self.dice.below(4) {
            0 => self.f.and(a, b),
            1 => self.f.or(b, a),
            2 => self.f.select(b, a, no),
            _ => self.f.select(a, yes, b),
        }
    }

    /// Arithmetic on vectors, written as a front end does that knows only scalars.
    pub(super) fn lane_by_lane(&mut self, kind: Kind) -> Value {
        use FunctionBuilder as F;
        let choices: [Binary<'m>; 3] =
            if kind.is_float() { [F::fadd, F::fsub, F::fmul] } else { [F::add, F::sub, F::mul] };
        let operations = [(); 2].map(|()| self.dice.pick(&choices));
        let vectors = [(); 3].map(|()| self.value(kind));
        let shifts = [(); 3].map(|()| self.dice.pick(&[0, 0, 0, 1]));
        (0..kind.lanes).fold(vectors[0], |result, lane| {
            let [a, b, c] = [0, 1, 2].map(|at| {
                let lane = self.number((lane ^ shifts[at]) % kind.lanes);
                self.f.extract_element(vectors[at], lane)
            });
            let inner = operations[0](&mut self.f, a, b);
            let (element, lane) = (operations[1](&mut self.f, c, inner), self.number(lane));
            self.f.insert_element(result, element, lane)
        })
    }

    /// An integer whose high bits are often known.
    pub(super) fn often_narrow(&mut self, kind: Kind) -> Value {
        let from = kind.with_int(self.dice.pick(&[8, 16, 18, 19, 32, 128, 128]).min(kind.bits()));
        let value = self.value(from);
        self.convert(value, from, kind)
    }

    /// A value between two bounds, which may be the wrong way round.
    pub(super) fn clamped(&mut self, kind: Kind) -> Value {
        use FunctionBuilder as F;
        let limits: [[Binary<'m>; 2]; 2] = [[F::smax, F::smin], [F::umax, F::umin]];
        let [at_least, at_most] = self.dice.pick(&limits);
        let low = if self.dice.one_in(2) { self.with_bits(kind, 0) } else { self.value(kind) };
        let mut steps = [(at_least, low), (at_most, self.often_narrow(kind))];
        steps.rotate_left(self.dice.below(2) as usize);
        let value = self.value(kind);
        steps.into_iter().fold(value, |value, (limit, bound)| limit(&mut self.f, value, bound))
    }

    /// A number that goes up or down by one where a condition holds.
    pub(super) fn counted(&mut self, kind: Kind) -> Value {
        let (count, condition) = (self.value(kind), self.value(kind.with_int(1)));
        let step = self.convert(condition, kind.with_int(1), kind);
        match self.dice.below(3) {
            0 => self.f.add(step, count),
            1 => self.f.sub(count, step),
            _ => {
                let one = self.with_bits(kind, 1);
                let next = self.f.add(count, one);
                self.f.select(condition, next, count)
            }
        }
    }

    /// The starts of two rows of a matrix, mixed.
    pub(super) fn two_rows(&mut self, kind: Kind) -> Value {
        let (row, stride, distance) = (self.often_narrow(kind), self.often_narrow(kind), self.constant(kind));
        let other = if self.dice.one_in(2) { self.f.add(row, distance) } else { self.f.or(row, distance) };
        let (first, second) = (self.f.mul(row, stride), self.f.mul(stride, other));
        self.f.xor(first, second)
    }
}
