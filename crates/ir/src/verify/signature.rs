//! Matching a call against an intrinsic's row of the table.

use crate::{Aggregate, Class, Error, Function, Intrinsic, Result, Shape, Type, Types, Value};

/// The types that a call gives to the [`Shape::Any`] places of a signature, by number.
type Overloads = [Option<Type>; 4];

impl Intrinsic {
    /// Checks the operands and result of `call` against the signature, and returns the types that LLVM
    /// appends to the intrinsic's name.
    pub fn overloads(self, types: &Types, function: &Function, call: Value) -> Result<Overloads> {
        let (info, arguments) = (self.info(), function.arguments(call));
        if arguments.len() != info.params.len() {
            return Err(super::typing::wrong_count(info.params.len(), arguments.len()));
        }
        let mut bound = Overloads::default();
        if matches!(self, Self::MaskedLoad | Self::Gather) {
            // The mask comes before the type whose lanes it must have.
            bound[0] = Some(function.ty(call));
        }
        for (number, (&shape, &argument)) in (1..).zip(info.params.iter().zip(arguments)) {
            let ty = function.ty(argument);
            if !bind(types, shape, ty, &mut bound) {
                let (expected, found) = (describe(shape, &bound), types.display(ty));
                return Err(Error::invalid(format!("argument {number} must be {expected}, not `{found}`")));
            }
            if matches!(shape, Shape::Immediate(_)) && function.as_int(argument).is_none() {
                return Err(Error::invalid(format!("argument {number} must be a constant")));
            }
        }
        if !bind(types, info.result, function.ty(call), &mut bound) {
            let (expected, found) = (describe(info.result, &bound), types.display(function.ty(call)));
            return Err(Error::invalid(format!("the result must be {expected}, not `{found}`")));
        }
        match (self, bound) {
            (Self::Bswap, [Some(ty), ..]) if !ty.element_bits().is_multiple_of(16) => {
                Err(Error::invalid(format!("`{ty}` does not have an even number of bytes")))
            }
            (Self::Ballot | Self::InverseBallot | Self::MaskWqm | Self::MaskQuads, [Some(ty), ..])
            | (Self::ICmpMask | Self::FCmpMask, [Some(ty), ..])
                if ty != Type::I32 && ty != Type::I64 =>
            {
                Err(Error::invalid(format!("a lane mask must be `i32` or `i64`, not `{ty}`")))
            }
            (Self::ICmpMask | Self::FCmpMask, [_, Some(ty), ..]) if ty.is_vector() => {
                Err(Error::invalid(format!("the operands must be scalars, not `{ty}`")))
            }
            (Self::Ldexp | Self::Frexp, [Some(float), Some(int), ..])
                if float.with_element(int.element()) != int =>
            {
                Err(Error::invalid(format!("an exponent of type `{int}` does not suit `{float}`")))
            }
            (Self::FpToSiSat | Self::FpToUiSat | Self::FrexpExp, [Some(int), Some(float), ..])
                if float.with_element(int.element()) != int =>
            {
                Err(Error::invalid(format!("a result of type `{int}` does not suit `{float}`")))
            }
            (Self::MaskWqm | Self::MaskQuads, [Some(result), Some(mask), ..]) if result != mask => {
                Err(Error::invalid(format!("a result of type `{result}` does not suit `{mask}`")))
            }
            (Self::Powi, [_, Some(exponent), ..]) if exponent.is_vector() => {
                Err(Error::invalid(format!("the exponent must be a scalar, not `{exponent}`")))
            }
            (Self::DivScale | Self::MulI24 | Self::MulU24, [Some(ty), ..]) if ty.is_vector() => {
                Err(Error::invalid(format!("it works on scalars, not on `{ty}`")))
            }
            (Self::PtrMask, [Some(pointer), Some(mask), ..])
                if !pointer.is_pointer() || pointer.index_type() != mask =>
            {
                Err(Error::invalid(format!("a mask of type `{mask}` does not suit `{pointer}`")))
            }
            (Self::MaskedLoad | Self::MaskedStore, [Some(data), ..]) if !data.is_vector() => {
                Err(Error::invalid(format!("the data must be a vector, not `{data}`")))
            }
            (Self::Gather | Self::Scatter, [Some(data), Some(pointers), ..])
                if !data.is_vector()
                    || !pointers.is_pointer()
                    || data.with_element(pointers.element()) != pointers =>
            {
                Err(Error::invalid(format!("`{pointers}` does not have a pointer for each lane of `{data}`")))
            }
            _ => Ok(bound),
        }
    }
}

#[inline(always)]
fn bind(types: &Types, shape: Shape, ty: Type, bound: &mut Overloads) -> bool {
    match shape {
        Shape::Is(expected) | Shape::Immediate(expected) => ty == expected,
        Shape::Any(number, class) => {
            class.contains(ty) && *bound[usize::from(number)].get_or_insert(ty) == ty
        }
        Shape::Bool => bound[0].is_some_and(|first| ty == first.with_element(Type::I1)),
        Shape::Anything => ty.is_sized(),
        Shape::Channels => {
            bound[0] = Some(ty);
            types.channels_and_status(ty).is_some()
        }
        Shape::Descriptor => ty == Type::BUFFER_RESOURCE || ty == Type::I32.vector(4),
        Shape::Pair(first, second) => bind_pair(types, [*first, *second], ty, bound),
    }
}

#[inline(never)]
fn bind_pair(types: &Types, [first, second]: [Shape; 2], ty: Type, bound: &mut Overloads) -> bool {
    match types.aggregate(ty) {
        Some(Aggregate::Struct { fields, packed: false }) if fields.len() == 2 => {
            bind(types, first, fields[0], bound) && bind(types, second, fields[1], bound)
        }
        _ => false,
    }
}

fn describe(shape: Shape, bound: &Overloads) -> String {
    match shape {
        Shape::Is(ty) | Shape::Immediate(ty) => format!("`{ty}`"),
        Shape::Any(number, class) => {
            bound[usize::from(number)].map_or_else(|| class.describe().to_owned(), |ty| format!("`{ty}`"))
        }
        Shape::Bool => "`i1` in each lane".to_owned(),
        Shape::Anything => "a value".to_owned(),
        Shape::Channels => "channels, or a struct of them and an `i32` status".to_owned(),
        Shape::Descriptor => "a buffer descriptor".to_owned(),
        Shape::Pair(first, second) => {
            format!("a struct of {} and {}", describe(*first, bound), describe(*second, bound))
        }
    }
}

impl Class {
    /// Whether `ty` is of the class.
    #[inline]
    pub(crate) fn contains(self, ty: Type) -> bool {
        match self {
            Self::Int => ty.is_int(),
            Self::Float => ty.is_float(),
            Self::Word => ty == Type::I32,
            Self::Single => ty == Type::F32,
            Self::Pointer => ty.is_pointer() && !ty.is_vector(),
            Self::Primitive => ty.is_primitive(),
        }
    }

    /// The class in words, for a message.
    pub(crate) fn describe(self) -> &'static str {
        match self {
            Self::Int => "an integer",
            Self::Float => "a float",
            Self::Word => "`i32`",
            Self::Single => "`float`",
            Self::Pointer => "a pointer",
            Self::Primitive => "an integer, a float or a pointer",
        }
    }
}
