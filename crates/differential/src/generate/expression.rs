//! Values: trees of operations over the variables.

use wavelift::{FloatCmp, FunctionBuilder, IntCmp, Promise, Value};

use super::Body;
use super::kind::{Kind, Scalar};

type Unary<'m> = fn(&mut FunctionBuilder<'m>, Value) -> Value;
pub(super) type Binary<'m> = fn(&mut FunctionBuilder<'m>, Value, Value) -> Value;
type Overflowing<'m> = fn(&mut FunctionBuilder<'m>, Value, Value) -> (Value, Value);
type Form<'a, 'm> = fn(&mut Body<'a, 'm>, Kind) -> Value;

pub(super) const INT_COMPARISONS: &[IntCmp] = {
    use IntCmp::*;
    &[Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge]
};

impl<'a, 'm> Body<'a, 'm> {
    /// A value of any form. The deeper it lies in a tree, the likelier it is a leaf.
    pub(super) fn value(&mut self, kind: Kind) -> Value {
        if self.dice.below(3) >= self.depth {
            self.depth += 1;
            let value = self.operation(kind);
            self.depth -= 1;
            value
        } else if self.dice.one_in(4) {
            self.constant(kind)
        } else {
            self.variable(kind)
        }
    }

    /// An `i32` below `limit`, which is a constant as often as not.
    pub(super) fn index(&mut self, limit: u32) -> Value {
        if self.dice.one_in(2) {
            let index = self.dice.below(limit);
            return self.number(index);
        }
        let any = self.value(Kind::I32);
        self.reduced(any, Kind::I32, limit)
    }

    fn reduced(&mut self, value: Value, kind: Kind, limit: u32) -> Value {
        let mask = self.with_bits(kind, (limit.next_power_of_two() - 1).into());
        let masked = self.f.and(value, mask);
        let most = self.with_bits(kind, (limit - 1).into());
        if limit.is_power_of_two() { masked } else { self.f.umin(masked, most) }
    }

    fn variable(&mut self, kind: Kind) -> Value {
        let same_type = !self.dice.one_in(5);
        let may_read = |variable: &&super::Variable| variable.is_uniform || !self.wants_uniform;
        let readable = || self.variables.iter().filter(may_read).map(|variable| (variable.seed, *variable));
        let alike = self.dice.elect(readable().filter(|(_, variable)| same_type && variable.kind == kind));
        let Some(variable) = alike.or(self.dice.elect(readable())) else { return self.constant(kind) };
        let value = self.f.get(variable.handle);
        self.convert(value, variable.kind, kind)
    }

    fn operation(&mut self, kind: Kind) -> Value {
        let when = |applies: bool, weight: u32| if applies { weight } else { 0 };
        let (is_int, is_bool) = (!kind.is_float(), kind.scalar == Scalar::Int(1));
        let forms: [(u32, Form<'a, 'm>); 20] = [
            (when(is_int, 30), Self::integer),
            (when(is_int && !is_bool, 10), Self::shift),
            (when(is_int && !is_bool, 3), Self::division),
            (when(is_int && !is_bool, 3), Self::promised),
            (when(is_int, 2), Self::overflowing),
            (when(is_bool, 90), Self::comparison),
            (when(!is_int, 50), Self::float),
            (7, Self::choice),
            (8, Self::converted),
            (2, Self::reinterpreted),
            (when(kind.lanes > 1, 10), Self::rearranged),
            (when(kind.lanes == 1, 2), Self::extracted),
            (
                when(kind.lanes > 1 && (kind.bits() == 16 || kind.scalar == Scalar::F32), 15),
                Self::lane_by_lane,
            ),
            (when(is_bool, 10), Self::range_test),
            (when(is_int && !is_bool, 2), Self::clamped),
            (when(is_int && !is_bool, 2), Self::counted),
            (when(is_int && !is_bool, 1), Self::two_rows),
            (when(kind == kind.in_memory(), 1), Self::looked_up),
            (4, Self::loaded),
            (when(self.may_converge, 3), Self::across_lanes),
        ];
        self.dice.weigh(&forms)(self, kind)
    }

    fn apply(&mut self, operation: Binary<'m>, kind: Kind) -> Value {
        let (a, b) = (self.value(kind), self.value(kind));
        operation(&mut self.f, a, b)
    }

    fn integer(&mut self, kind: Kind) -> Value {
        use FunctionBuilder as F;
        let common: [Binary<'m>; 7] = [F::add, F::add, F::sub, F::mul, F::and, F::or, F::xor];
        let rare: [Binary<'m>; 8] =
            [F::smin, F::smax, F::umin, F::umax, F::sadd_sat, F::uadd_sat, F::ssub_sat, F::usub_sat];
        let swap: Unary<'m> = if kind.bits().is_multiple_of(16) { F::swap_bytes } else { F::freeze };
        let unary: [Unary<'m>; 8] = [
            F::neg,
            F::not,
            F::abs,
            F::leading_zeros,
            F::trailing_zeros,
            F::count_ones,
            F::reverse_bits,
            swap,
        ];
        match self.dice.below(16) {
            0..10 => {
                let operation = self.dice.pick(&common);
                self.apply(operation, kind)
            }
            10..13 => {
                let operation = self.dice.pick(&rare);
                self.apply(operation, kind)
            }
            13..15 => {
                let a = self.value(kind);
                self.dice.pick(&unary)(&mut self.f, a)
            }
            _ => {
                let [high, low, amount] = [(); 3].map(|()| self.value(kind));
                let funnel = if self.dice.one_in(2) { F::funnel_shl } else { F::funnel_shr };
                funnel(&mut self.f, high, if self.dice.one_in(3) { high } else { low }, amount)
            }
        }
    }

    fn shift(&mut self, kind: Kind) -> Value {
        let shifts: [Binary<'m>; 3] = [FunctionBuilder::shl, FunctionBuilder::lshr, FunctionBuilder::ashr];
        let value = self.value(kind);
        let amount = if self.dice.one_in(3) {
            let any = self.value(kind);
            self.reduced(any, kind, kind.bits())
        } else {
            let amount = self.dice.edgy_integer(8) % u128::from(kind.bits());
            self.with_bits(kind, amount)
        };
        self.dice.pick(&shifts)(&mut self.f, value, amount)
    }

    fn division(&mut self, kind: Kind) -> Value {
        let a = self.often_narrow(kind);
        let b = if self.dice.one_in(2) { self.constant(kind) } else { self.often_narrow(kind) };
        let [zero, one, all] = [0, 1, u128::MAX].map(|bits| self.with_bits(kind, bits));
        let mut traps = self.f.icmp(IntCmp::Eq, b, zero);
        let is_signed = self.dice.one_in(2);
        if is_signed {
            let is_minus_one = self.f.icmp(IntCmp::Eq, b, all);
            traps = self.f.or(traps, is_minus_one);
        }
        let b = self.f.select(traps, one, b);
        let divisions: [[Binary<'m>; 2]; 2] =
            [[FunctionBuilder::udiv, FunctionBuilder::urem], [FunctionBuilder::sdiv, FunctionBuilder::srem]];
        self.dice.pick(&divisions[usize::from(is_signed)])(&mut self.f, a, b)
    }

    /// An operation that promises not to wrap, and is used only where it does not.
    fn promised(&mut self, kind: Kind) -> Value {
        use FunctionBuilder as F;
        use Promise::{NoSignedWrap, NoUnsignedWrap};
        let cases: [(Binary<'m>, Overflowing<'m>, Promise); 6] = [
            (F::add, F::sadd_overflow, NoSignedWrap),
            (F::add, F::uadd_overflow, NoUnsignedWrap),
            (F::sub, F::ssub_overflow, NoSignedWrap),
            (F::sub, F::usub_overflow, NoUnsignedWrap),
            (F::mul, F::smul_overflow, NoSignedWrap),
            (F::mul, F::umul_overflow, NoUnsignedWrap),
        ];
        let (operation, test, promise) = self.dice.pick(&cases);
        let [a, b, otherwise] = [(); 3].map(|()| self.value(kind));
        let (result, (_, wraps)) = (operation(&mut self.f, a, b), test(&mut self.f, a, b));
        self.f.promise(result, promise);
        self.f.select(wraps, otherwise, result)
    }

    fn overflowing(&mut self, kind: Kind) -> Value {
        use FunctionBuilder as F;
        let operations: [Overflowing<'m>; 6] = [
            F::sadd_overflow,
            F::uadd_overflow,
            F::ssub_overflow,
            F::usub_overflow,
            F::smul_overflow,
            F::umul_overflow,
        ];
        let (a, b) = (self.value(kind), self.value(kind));
        let (result, wrapped) = self.dice.pick(&operations)(&mut self.f, a, b);
        let wrapped = self.convert(wrapped, kind.with_int(1), kind);
        self.f.xor(result, wrapped)
    }

    fn comparison(&mut self, kind: Kind) -> Value {
        let compared = Kind::any_scalar(&mut self.dice).with_lanes(kind.lanes);
        let (a, b) = (self.value(compared), self.value(compared));
        self.compare(compared, a, b)
    }

    fn compare(&mut self, kind: Kind, a: Value, b: Value) -> Value {
        if kind.is_float() {
            self.f.fcmp(self.dice.pick(FloatCmp::ALL), a, b)
        } else {
            self.f.icmp(self.dice.pick(INT_COMPARISONS), a, b)
        }
    }

    /// Leaves out what the IR lets the compiler round in more than one way.
    fn float(&mut self, kind: Kind) -> Value {
        use FunctionBuilder as F;
        let arithmetic: [Binary<'m>; 7] = [F::fadd, F::fadd, F::fsub, F::fmul, F::fmul, F::fdiv, F::fminimum];
        let of_bits: [Binary<'m>; 4] = [F::fmin, F::fmax, F::copysign, F::fmaximum];
        let unary: [Unary<'m>; 10] = [
            F::fneg,
            F::fneg,
            F::fabs,
            F::fabs,
            F::floor,
            F::ceil,
            F::ftrunc,
            F::round,
            F::round_ties_even,
            F::sqrt,
        ];
        let a = self.value(kind);
        match self.dice.below(16) {
            0..2 if kind.scalar != Scalar::BF16 => {
                let (b, c) = (self.value(kind), self.value(kind));
                self.f.fma(a, b, c)
            }
            2 => {
                let exponent = self.value(kind.with_int(32));
                self.f.ldexp(a, exponent)
            }
            3..5 => {
                let b = self.value(kind);
                let (a, b) = (self.settled(a, kind), self.settled(b, kind));
                self.dice.pick(&of_bits)(&mut self.f, a, b)
            }
            5..9 => self.dice.pick(&unary)(&mut self.f, a),
            _ => {
                let b = self.value(kind);
                self.dice.pick(&arithmetic)(&mut self.f, a, b)
            }
        }
    }

    fn choice(&mut self, kind: Kind) -> Value {
        let (a, b) = (self.value(kind), self.value(kind));
        let condition = match self.dice.below(4) {
            0 => self.compare(kind, b, a),
            1 => self.value(Kind::BOOL),
            _ => self.value(kind.with_int(1)),
        };
        self.f.select(condition, a, b)
    }

    fn converted(&mut self, kind: Kind) -> Value {
        let from = Kind::any_scalar(&mut self.dice).with_lanes(kind.lanes);
        let value = self.value(from);
        self.convert(value, from, kind)
    }

    /// The bits of a value with another number of lanes.
    fn reinterpreted(&mut self, kind: Kind) -> Value {
        let (total, piece) = (kind.bits() * kind.lanes, self.dice.pick(&[1, 8, 8, 16, 16, 32, 32, 64]));
        if !total.is_multiple_of(piece) || total / piece > 16 {
            return self.converted(kind);
        }
        let value = self.value(Kind::int(piece).with_lanes(total / piece));
        self.f.bitcast(value, kind.ty())
    }

    fn rearranged(&mut self, kind: Kind) -> Value {
        let a = self.value(kind);
        if self.dice.one_in(2) {
            let (element, lane) = (self.value(kind.with_lanes(1)), self.index(kind.lanes));
            return self.f.insert_element(a, element, lane);
        }
        let b = self.value(kind);
        let mask: Vec<u32> = (0..kind.lanes).map(|_| self.dice.below(2 * kind.lanes)).collect();
        self.f.shuffle(a, b, &mask)
    }

    fn extracted(&mut self, kind: Kind) -> Value {
        let lanes = self.dice.pick(&[2, 3, 4]);
        let (vector, lane) = (self.value(kind.with_lanes(lanes)), self.index(lanes));
        self.f.extract_element(vector, lane)
    }
}
