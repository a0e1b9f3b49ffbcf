//! The built-in functions, and those of them that work lane by lane.

use std::f64::consts::PI;

use naga::{Expression, Handle, MathFunction};
use wavelift::{FloatCmp, FunctionBuilder as F, IntCmp, Result, Type, Value};

use crate::body::Body;
use crate::memory::Item;
use crate::packing::Field;
use crate::shape::Numbers;

impl<'a> Body<'a, '_> {
    pub fn math(
        &mut self,
        function: MathFunction,
        arguments: [Option<Handle<Expression>>; 4],
        result: Handle<Expression>,
    ) -> Result<Item<'a>> {
        use MathFunction as M;
        let first = arguments[0].unwrap_or(result);
        let numbers = self.numbers(first)?;
        // A matrix is not a value, and the functions of matrices do not look here.
        let unused = self.f.poison(numbers.ty());
        let [a, b, c, d] = arguments.map(|it| it.and_then(|it| self.value(it).ok()).unwrap_or(unused));
        Ok(Item::Value(match function {
            M::Abs if numbers.is_float() => self.f.fabs(a),
            M::Abs if numbers.is_signed() => self.f.abs(a),
            M::Abs => a,
            M::Min => self.apply(numbers, [F::fmin, F::smin, F::umin], a, b),
            M::Max => self.apply(numbers, [F::fmax, F::smax, F::umax], a, b),
            M::Clamp => self.clamp(numbers, a, b, c),
            M::Saturate => self.saturate(numbers, a),
            M::Sign => self.sign(numbers, a),

            M::Sin => self.f.sin(a),
            M::Cos => self.f.cos(a),
            M::Tan => self.f.tan(a),
            M::Asin => self.f.asin(a),
            M::Acos => self.f.acos(a),
            M::Atan => self.f.atan(a),
            M::Atan2 => self.f.atan2(a, b),
            M::Sinh => self.f.sinh(a),
            M::Cosh => self.f.cosh(a),
            M::Tanh => self.f.tanh(a),
            M::Asinh => self.f.asinh(a),
            M::Acosh => self.f.acosh(a),
            M::Atanh => self.f.atanh(a),
            M::Radians => self.times(a, PI / 180.0),
            M::Degrees => self.times(a, 180.0 / PI),
            M::Exp => self.f.exp(a),
            M::Exp2 => self.f.exp2(a),
            M::Log => self.f.ln(a),
            M::Log2 => self.f.log2(a),
            M::Pow => self.f.pow(a, b),
            M::Sqrt => self.f.sqrt(a),
            M::InverseSqrt => {
                let (one, root) = (self.float_like(a, 1.0), self.f.sqrt(a));
                self.f.fdiv(one, root)
            }

            M::Ceil => self.f.ceil(a),
            M::Floor => self.f.floor(a),
            M::Round => self.f.round_ties_even(a),
            M::Trunc => self.f.ftrunc(a),
            M::Fract => {
                let whole = self.f.floor(a);
                self.f.fsub(a, whole)
            }
            M::Modf => {
                let whole = self.f.ftrunc(a);
                return Ok(Item::of_values([self.f.fsub(a, whole), whole]));
            }
            M::Frexp => return self.frexp(numbers, a, result),
            M::Ldexp => self.f.ldexp(a, b),
            M::QuantizeToF16 => {
                let half = self.f.fptrunc(a, numbers.lanes_of(Type::F16));
                self.f.fpext(half, numbers.ty())
            }
            M::Fma => self.f.fma(a, b, c),
            M::Mix => self.mix(a, b, c),
            M::Step => {
                let has_reached = self.f.fcmp(FloatCmp::Ole, a, b);
                self.f.uitofp(has_reached, numbers.ty())
            }
            M::SmoothStep => self.smooth_step(numbers, a, b, c),

            M::Dot if numbers.is_float() => self.dot(a, b),
            M::Dot => self.integer_dot(a, b),
            M::Cross => self.cross(a, b),
            M::Length => self.length(a),
            M::Distance => {
                let difference = self.f.fsub(a, b);
                self.length(difference)
            }
            M::Normalize => self.normalize(a),
            M::FaceForward => self.face_forward(a, b, c),
            M::Reflect => self.reflect(a, b),
            M::Refract => self.refract(a, b, c),
            M::Outer => return self.outer_product(a, b),
            M::Transpose => return self.transpose(first),
            M::Determinant => return self.determinant(first),
            M::Inverse => return self.inverse(first),

            M::CountTrailingZeros => self.f.trailing_zeros(a),
            M::CountLeadingZeros => self.f.leading_zeros(a),
            M::CountOneBits => self.f.count_ones(a),
            M::ReverseBits => self.f.reverse_bits(a),
            M::FirstTrailingBit => self.first_trailing_bit(a),
            M::FirstLeadingBit => self.first_leading_bit(numbers, a),
            M::ExtractBits => self.extract_bits(numbers, a, b, c),
            M::InsertBits => self.insert_bits(numbers, a, b, c, d),

            M::Pack4x8snorm => self.pack_normalized(Field::I8, numbers, a),
            M::Pack4x8unorm => self.pack_normalized(Field::U8, numbers, a),
            M::Pack2x16snorm => self.pack_normalized(Field::I16, numbers, a),
            M::Pack2x16unorm => self.pack_normalized(Field::U16, numbers, a),
            M::Pack4xI8 | M::Pack4xU8 => self.pack(Field::U8, a),
            M::Pack4xI8Clamp => self.pack_clamped(Field::I8, numbers, a),
            M::Pack4xU8Clamp => self.pack_clamped(Field::U8, numbers, a),
            M::Pack2x16float => {
                let halves = self.f.fptrunc(a, Type::F16.vector(2));
                self.f.bitcast(halves, Type::I32)
            }
            M::Unpack4x8snorm => self.unpack_normalized(Field::I8, a),
            M::Unpack4x8unorm => self.unpack_normalized(Field::U8, a),
            M::Unpack2x16snorm => self.unpack_normalized(Field::I16, a),
            M::Unpack2x16unorm => self.unpack_normalized(Field::U16, a),
            M::Unpack4xI8 => self.unpack(Field::I8, a),
            M::Unpack4xU8 => self.unpack(Field::U8, a),
            M::Unpack2x16float => {
                let halves = self.f.bitcast(a, Type::F16.vector(2));
                self.f.fpext(halves, Type::F32.vector(2))
            }
            M::Dot4I8Packed | M::Dot4U8Packed => {
                let field = if function == M::Dot4I8Packed { Field::I8 } else { Field::U8 };
                let [a, b] = [a, b].map(|word| self.unpack(field, word));
                self.integer_dot(a, b)
            }
        }))
    }

    pub fn clamp(&mut self, numbers: Numbers, x: Value, low: Value, high: Value) -> Value {
        let x = self.apply(numbers, [F::fmax, F::smax, F::umax], x, low);
        self.apply(numbers, [F::fmin, F::smin, F::umin], x, high)
    }

    fn saturate(&mut self, numbers: Numbers, x: Value) -> Value {
        let [low, high] = [0.0, 1.0].map(|end| self.float_like(x, end));
        self.clamp(numbers, x, low, high)
    }

    pub fn times(&mut self, x: Value, factor: f64) -> Value {
        let factor = self.float_like(x, factor);
        self.f.fmul(x, factor)
    }

    fn sign(&mut self, numbers: Numbers, x: Value) -> Value {
        if !numbers.is_float() {
            let [low, high] = [-1, 1].map(|end| self.int_like(x, end));
            return self.clamp(numbers, x, low, high);
        }
        let [zero, one] = [0.0, 1.0].map(|number| self.float_like(x, number));
        let (is_nonzero, unit) = (self.f.fcmp(FloatCmp::One, x, zero), self.f.copysign(one, x));
        self.f.select(is_nonzero, unit, x)
    }

    fn frexp(&mut self, numbers: Numbers, x: Value, result: Handle<Expression>) -> Result<Item<'a>> {
        let (fraction, exponent) = self.f.frexp(x);
        let (declared, _) = self.shapes.part(self.shape(result)?, 1)?;
        let bits = declared.numbers().map_or(32, Numbers::bits);
        let exponent = self.resize(exponent, Numbers { scalar: naga::Scalar::I32, ..numbers }, bits);
        Ok(Item::of_values([fraction, exponent]))
    }

    fn mix(&mut self, from: Value, to: Value, weight: Value) -> Value {
        let one = self.float_like(weight, 1.0);
        let rest = self.f.fsub(one, weight);
        let (kept, taken) = (self.scale(from, rest), self.scale(to, weight));
        self.f.fadd(kept, taken)
    }

    fn smooth_step(&mut self, numbers: Numbers, low: Value, high: Value, x: Value) -> Value {
        let (covered, width) = (self.f.fsub(x, low), self.f.fsub(high, low));
        let t = self.f.fdiv(covered, width);
        let t = self.saturate(numbers, t);
        let [minus_two, three] = [-2.0, 3.0].map(|number| self.float_like(t, number));
        let (square, rest) = (self.f.fmul(t, t), self.f.fmuladd(minus_two, t, three));
        self.f.fmul(square, rest)
    }

    fn integer_dot(&mut self, a: Value, b: Value) -> Value {
        let products = self.f.mul(a, b);
        self.fold(products, F::add)
    }

    fn first_trailing_bit(&mut self, x: Value) -> Value {
        let [zero, none] = [0, -1].map(|number| self.int_like(x, number));
        let (is_zero, index) = (self.f.icmp(IntCmp::Eq, x, zero), self.f.trailing_zeros(x));
        self.f.select(is_zero, none, index)
    }

    /// The highest bit that differs from the sign, or -1.
    pub fn first_leading_bit(&mut self, numbers: Numbers, mut x: Value) -> Value {
        let top = self.int_like(x, (numbers.bits() - 1).into());
        if numbers.is_signed() {
            let sign = self.f.ashr(x, top);
            x = self.f.xor(x, sign);
        }
        let zeros = self.f.leading_zeros(x);
        self.f.sub(top, zeros)
    }
}
