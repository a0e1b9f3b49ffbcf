//! Operators and conversions, with the cases that WGSL defines and the IR leaves open.

use naga::{BinaryOperator, Expression, Handle, Scalar, ScalarKind, UnaryOperator};
use wavelift::{FastMath, FloatCmp, FunctionBuilder as F, IntCmp, Result, Type, Value};

use crate::body::Body;
use crate::memory::Item;
use crate::shape::{Numbers, Shape};

pub type Binary<'m> = fn(&mut F<'m>, Value, Value) -> Value;

impl<'a, 'm> Body<'a, 'm> {
    pub fn unary(&mut self, operator: UnaryOperator, operand: Handle<Expression>) -> Result<Item<'a>> {
        let is_float = self.numbers(operand)?.is_float();
        self.each_column(operand, |body, x| match operator {
            UnaryOperator::Negate if is_float => body.f.fneg(x),
            UnaryOperator::Negate => body.f.neg(x),
            UnaryOperator::LogicalNot | UnaryOperator::BitwiseNot => body.f.not(x),
        })
    }

    pub fn binary(
        &mut self,
        operator: BinaryOperator,
        left: Handle<Expression>,
        right: Handle<Expression>,
    ) -> Result<Item<'a>> {
        use BinaryOperator as B;
        if [self.shape(left)?, self.shape(right)?].iter().any(|shape| matches!(shape, Shape::Matrix { .. })) {
            return self.matrix_binary(operator, left, right);
        }
        let (numbers, a, b) = (self.numbers(left)?, self.value(left)?, self.value(right)?);
        let (a, b) = (self.spread(a, b), self.spread(b, a));
        let mut compare = |float, signed, unsigned| match numbers.choose(None, Some(signed), Some(unsigned)) {
            Some(comparison) => self.f.icmp(comparison, a, b),
            None => self.f.fcmp(float, a, b),
        };
        Ok(Item::Value(match operator {
            B::Equal => compare(FloatCmp::Oeq, IntCmp::Eq, IntCmp::Eq),
            B::NotEqual => compare(FloatCmp::Une, IntCmp::Ne, IntCmp::Ne),
            B::Less => compare(FloatCmp::Olt, IntCmp::Slt, IntCmp::Ult),
            B::LessEqual => compare(FloatCmp::Ole, IntCmp::Sle, IntCmp::Ule),
            B::Greater => compare(FloatCmp::Ogt, IntCmp::Sgt, IntCmp::Ugt),
            B::GreaterEqual => compare(FloatCmp::Oge, IntCmp::Sge, IntCmp::Uge),
            B::Add => self.apply(numbers, [F::fadd, F::add, F::add], a, b),
            B::Subtract => self.apply(numbers, [F::fsub, F::sub, F::sub], a, b),
            B::Multiply => self.apply(numbers, [F::fmul, F::mul, F::mul], a, b),
            B::Divide => self.divide(numbers, [F::fdiv, F::sdiv, F::udiv], a, b),
            B::Modulo => self.divide(numbers, [remainder, F::srem, F::urem], a, b),
            B::And | B::LogicalAnd => self.f.and(a, b),
            B::InclusiveOr | B::LogicalOr => self.f.or(a, b),
            B::ExclusiveOr => self.f.xor(a, b),
            B::ShiftLeft | B::ShiftRight => {
                let amount = self.resize(b, self.numbers(right)?, numbers.bits());
                let mask = self.int_like(a, (numbers.bits() - 1).into());
                let amount = self.f.and(amount, mask);
                match operator {
                    B::ShiftLeft => self.f.shl(a, amount),
                    _ if numbers.is_signed() => self.f.ashr(a, amount),
                    _ => self.f.lshr(a, amount),
                }
            }
        }))
    }

    /// Applies the operation for floats, for signed integers or for unsigned ones.
    pub fn apply(&mut self, numbers: Numbers, operations: [Binary<'m>; 3], a: Value, b: Value) -> Value {
        operations[numbers.choose(0, 1, 2)](&mut self.f, a, b)
    }

    /// Joins the lanes of `vector` from first to last.
    pub fn fold(&mut self, vector: Value, join: Binary<'m>) -> Value {
        let lanes = self.f.elements(vector);
        lanes.into_iter().reduce(|a, b| join(&mut self.f, a, b)).unwrap_or(vector)
    }

    /// An integer division by zero, or one that would overflow, divides by one instead.
    fn divide(&mut self, numbers: Numbers, operations: [Binary<'m>; 3], a: Value, mut b: Value) -> Value {
        if !numbers.is_float() {
            let [zero, one, minus_one, least] =
                [0, 1, -1, -1 << (numbers.bits() - 1)].map(|number| self.int_like(a, number));
            let mut is_bad = self.f.icmp(IntCmp::Eq, b, zero);
            if numbers.is_signed() {
                let both = [(a, least), (b, minus_one)].map(|(x, y)| self.f.icmp(IntCmp::Eq, x, y));
                let overflows = self.f.and(both[0], both[1]);
                is_bad = self.f.or(is_bad, overflows);
            }
            b = self.f.select(is_bad, one, b);
        }
        self.apply(numbers, operations, a, b)
    }

    /// The integers `value`, made `bits` wide.
    pub fn resize(&mut self, value: Value, from: Numbers, bits: u32) -> Value {
        let to = from.lanes_of(Type::int(bits));
        match from.scalar.kind {
            ScalarKind::Bool => self.f.zext(value, to),
            _ if bits < from.bits() => self.f.trunc(value, to),
            ScalarKind::Sint => self.f.sext(value, to),
            _ => self.f.zext(value, to),
        }
    }

    pub fn conversion(&mut self, operand: Handle<Expression>, scalar: Scalar) -> Result<Item<'a>> {
        let from = self.numbers(operand)?;
        self.each_column(operand, |body, value| body.convert(value, from, Numbers { scalar, ..from }))
    }

    fn convert(&mut self, value: Value, from: Numbers, to: Numbers) -> Value {
        use ScalarKind::{Bool, Float, Sint};
        match (from.scalar.kind, to.scalar.kind) {
            (kind, Bool) => {
                let zero = self.f.zero(from.ty());
                match kind {
                    Float => self.f.fcmp(FloatCmp::Une, value, zero),
                    _ => self.f.icmp(IntCmp::Ne, value, zero),
                }
            }
            (Float, Float) if to.bits() < from.bits() => self.f.fptrunc(value, to.ty()),
            (Float, Float) => self.f.fpext(value, to.ty()),
            (Float, kind) => {
                let [low, high] = shared_range(from, to).map(|end| self.float_like(value, end));
                let value = self.clamp(from, value, low, high);
                if kind == Sint { self.f.fptosi(value, to.ty()) } else { self.f.fptoui(value, to.ty()) }
            }
            (Sint, Float) => self.f.sitofp(value, to.ty()),
            (_, Float) => self.f.uitofp(value, to.ty()),
            _ => self.resize(value, from, to.bits()),
        }
    }
}

/// The least and the greatest number that both a float and an integer type hold. WGSL saturates there.
fn shared_range(float: Numbers, int: Numbers) -> [f64; 2] {
    let (precision, largest) = match float.bits() {
        16 => (11, 65504.0),
        32 => (f32::MANTISSA_DIGITS, f32::MAX.into()),
        _ => (f64::MANTISSA_DIGITS, f64::MAX),
    };
    let is_signed = int.scalar.kind == ScalarKind::Sint;
    let bits = int.bits() - u32::from(is_signed);
    let (limit, step) = (1i128 << bits, 1i128 << bits.saturating_sub(precision));
    [if is_signed { -limit } else { 0 }, limit - step].map(|end| (end as f64).clamp(-largest, largest))
}

/// WGSL defines the remainder of floats by this formula.
fn remainder(f: &mut F, a: Value, b: Value) -> Value {
    // An approximate quotient could fall just short of a whole number, and leave a remainder of `b`.
    let freedoms = f.set_fast_math(FastMath::NONE);
    let quotient = f.fdiv(a, b);
    f.set_fast_math(freedoms);
    let whole = f.ftrunc(quotient);
    let taken = f.fmul(whole, b);
    f.fsub(a, taken)
}
