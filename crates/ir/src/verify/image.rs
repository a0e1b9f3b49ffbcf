//! Matching an image operation's operands against its parameters.

use crate::{Aggregate, Error, Function, ImageKind, ImageOp, ImageParam, Result, Type, Types, Value};

impl Types {
    /// The type of the channels in the result of a load, and whether an `i32` status follows them in a struct.
    pub fn channels_and_status(&self, ty: Type) -> Option<(Type, bool)> {
        match self.aggregate(ty) {
            Some(Aggregate::Struct { fields, packed: false }) => match fields[..] {
                [channels, Type::I32] if channels.is_primitive() => Some((channels, true)),
                _ => None,
            },
            _ => ty.is_primitive().then_some((ty, false)),
        }
    }
}

impl ImageOp {
    /// Checks the operands and the result of `call`.
    pub(super) fn check(self, types: &Types, function: &Function, call: Value) -> Result<()> {
        if !self.exists() {
            return Err(Error::invalid(format!("there is no `{}`", self.name(function.ty(call)))));
        }
        let arguments = function.arguments(call);
        if arguments.len() != self.params().count() {
            return Err(super::typing::wrong_count(self.params().count(), arguments.len()));
        }
        let (mut previous, mut asks_for_status) = (None, false);
        for (number, (param, &argument)) in (1..).zip(self.params().zip(arguments)) {
            let ty = function.ty(argument);
            let (suits, expected) = match previous.replace((param, ty)) {
                Some((kind, like)) if kind == param => (ty == like, "of the type of the one before"),
                _ => self.accepts(param, ty, function.as_int(argument)),
            };
            if !suits {
                let found = types.display(ty);
                return Err(Error::invalid(format!(
                    "argument {number} must be {expected}, not this `{found}`"
                )));
            }
            asks_for_status |= param == ImageParam::Status && !function.is_zero(argument);
        }
        let result = function.ty(call);
        let (suits, expected) = match self.kind {
            ImageKind::Store => (result == Type::VOID, "`void`"),
            _ if self.is_atomic() => (result == function.ty(arguments[0]), "of the type of the data"),
            _ => (
                types.channels_and_status(result).is_some_and(|(_, status)| status == asks_for_status),
                if asks_for_status {
                    "a struct of channels and an `i32` status"
                } else {
                    "a scalar or a vector"
                },
            ),
        };
        if suits {
            return Ok(());
        }
        Err(Error::invalid(format!("the result must be {expected}, not `{}`", types.display(result))))
    }

    /// Whether `param` can be of type `ty` and be this constant, and what it must be.
    fn accepts(self, param: ImageParam, ty: Type, constant: Option<u64>) -> (bool, &'static str) {
        use ImageParam::*;
        let is_below = |limit: u64| ty == Type::I32 && constant.is_some_and(|value| value < limit);
        let float = (ty == Type::F32 || ty == Type::F16, "`float` or `half`");
        match (param, self.kind) {
            (Data, ImageKind::Atomic(op)) if op.is_float() => (ty.is_float(), "a float"),
            (Data, ImageKind::Store | ImageKind::Atomic(crate::RmwOp::Xchg)) => {
                (ty.is_primitive(), "a scalar or a vector")
            }
            (Data, _) => (ty.is_int() && !ty.is_vector(), "an integer"),
            (Channels, ImageKind::Gather | ImageKind::LoadSamples) => (
                is_below(16) && constant.is_some_and(u64::is_power_of_two),
                "a constant with one of its 4 low bits set",
            ),
            (Channels, _) => (is_below(16), "a constant below 16"),
            (Offset, _) => (ty == Type::I32, "`i32`"),
            (Compare, _) => (ty == Type::F32, "`float`"),
            (Bias | Gradient, _) => float,
            (Coordinate, _) if self.has_sampler() => float,
            (Coordinate, _) => (ty == Type::I32 || ty == Type::I16, "`i32` or `i16`"),
            (Image, _) => (ty == Type::I32.vector(8), "`<8 x i32>`"),
            (Sampler, _) => (ty == Type::I32.vector(4), "`<4 x i32>`"),
            (Unnormalized, _) => (ty == Type::I1 && constant.is_some(), "a constant `i1`"),
            (Status, _) if self.memory_effect().writes() => (is_below(1), "0"),
            (Status, _) => (is_below(4), "a constant below 4"),
            (Policy, _) => (is_below(u64::MAX), "a constant `i32`"),
        }
    }
}
