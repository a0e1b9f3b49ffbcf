//! Float arithmetic written with Rust's operators, for the functions that the builder composes.

use std::cell::RefCell;
use std::ops::{Add, Div, Mul, Sub};

use super::{FloatCmp, FunctionBuilder, Type, Value};

/// A shared builder, without its lifetimes.
pub(super) trait Shared {
    fn build(&self, operation: &dyn Fn(&mut FunctionBuilder) -> Value) -> Value;
}

impl Shared for RefCell<&mut FunctionBuilder<'_>> {
    fn build(&self, operation: &dyn Fn(&mut FunctionBuilder) -> Value) -> Value {
        operation(&mut self.borrow_mut())
    }
}

/// A float or a vector of them. An operation on it appends an instruction.
#[derive(Clone, Copy)]
pub(super) struct Real<'a> {
    pub value: Value,
    pub ty: Type,
    pub builder: &'a dyn Shared,
}

/// A [`Real`], or a number that stands for a constant of the same type.
pub(super) trait Term: Copy {
    fn beside(self, other: Real) -> Value;
}

impl Term for Real<'_> {
    fn beside(self, _: Real) -> Value {
        self.value
    }
}

impl Term for f64 {
    fn beside(self, other: Real) -> Value {
        other.builder.build(&|f| f.const_float(other.ty, self))
    }
}

macro_rules! methods {
    ($($visibility:vis $name:ident($($operand:ident),*) = $operation:ident;)*) => {$(
        $visibility fn $name(self, $($operand: impl Term),*) -> Self {
            $(let $operand = $operand.beside(self);)*
            Self { value: self.builder.build(&|f| f.$operation(self.value, $($operand),*)), ..self }
        }
    )*};
}

impl Real<'_> {
    methods! {
        plus(other) = fadd;
        minus(other) = fsub;
        times(other) = fmul;
        over(other) = fdiv;
        pub mul_add(factor, addend) = fmuladd;
        pub copysign(sign) = copysign;
        pub abs() = fabs;
        pub sqrt() = sqrt;
        pub exp() = exp;
        pub ln() = ln;
        pub sin() = sin;
        pub cos() = cos;
    }

    /// The constant `number`.
    pub fn constant(self, number: f64) -> Self {
        Self { value: number.beside(self), ..self }
    }

    pub fn is(self, comparison: FloatCmp, other: impl Term) -> Value {
        let other = other.beside(self);
        self.builder.build(&|f| f.fcmp(comparison, self.value, other))
    }

    /// This value, but `other` where `condition` holds.
    pub fn unless(self, condition: Value, other: impl Term) -> Self {
        let other = other.beside(self);
        Self { value: self.builder.build(&|f| f.select(condition, other, self.value)), ..self }
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $operation:ident,)*) => {$(
        impl<T: Term> $trait<T> for Real<'_> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.$operation(other)
            }
        }

        impl<'a> $trait<Real<'a>> for f64 {
            type Output = Real<'a>;

            fn $method(self, other: Real<'a>) -> Real<'a> {
                other.constant(self).$operation(other)
            }
        }
    )*};
}

operators! {
    Add add plus,
    Sub sub minus,
    Mul mul times,
    Div div over,
}
