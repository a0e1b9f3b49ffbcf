//! Constants, vectors and aggregates.

use smallvec::SmallVec;

use super::{FunctionBuilder, Type, Value};
use crate::{self as ir, Error, Op, Result, round_float};

/// Constants. One of a vector type has the same value in every lane.
impl FunctionBuilder<'_> {
    /// The integer `value`, which must fit `ty` as either a signed or an unsigned number.
    pub fn const_int(&mut self, ty: Type, value: i128) -> Value {
        self.make("const_int", |f| f.checked_int(f.ty(ty)?, value))
    }

    pub(super) fn checked_int(&mut self, ty: ir::Type, value: i128) -> Result<ir::Value> {
        let needed = i128::BITS - if value < 0 { value.leading_ones() - 1 } else { value.leading_zeros() };
        if !ty.is_int() || needed > ty.element_bits() {
            return Err(Error::invalid(format!(
                "{value} is not a value of `{}`",
                self.module.ir.types.display(ty)
            )));
        }
        Ok(self.function.const_words(ty, &[value as u64, (value >> 64) as u64], (value >> 127) as u64))
    }

    /// The value of the float type `ty` that is nearest to `value`.
    pub fn const_float(&mut self, ty: Type, value: f64) -> Value {
        self.make("const_float", |f| match f.ty(ty)? {
            ty if ty.is_float() => Ok(f.function.const_float(ty, round_float(ty, value).0)),
            ty => Err(Error::invalid(format!("`{}` is not a float type", f.module.ir.types.display(ty)))),
        })
    }

    /// The integer or float of type `ty` that has exactly these `bits`.
    pub fn const_bits(&mut self, ty: Type, bits: u64) -> Value {
        self.make("const_bits", |f| match f.ty(ty)? {
            ty if ty.is_float() && u64::BITS - bits.leading_zeros() <= ty.element_bits() => {
                Ok(f.function.const_float(ty, bits))
            }
            ty => f.checked_int(ty, bits.into()),
        })
    }

    /// A [`Type::I1`].
    pub fn const_bool(&mut self, value: bool) -> Value {
        self.const_int(Type::I1, value.into())
    }

    /// A [`Type::I32`].
    pub fn const_i32(&mut self, value: i32) -> Value {
        self.const_int(Type::I32, value.into())
    }

    /// A [`Type::I64`].
    pub fn const_i64(&mut self, value: i64) -> Value {
        self.const_int(Type::I64, value.into())
    }

    /// A [`Type::F32`] with exactly the bits of `value`.
    pub fn const_f32(&mut self, value: f32) -> Value {
        self.make("const_f32", |f| Ok(f.function.const_float(ir::Type::F32, value.to_bits().into())))
    }

    /// The value of any type whose bits are all zero.
    pub fn zero(&mut self, ty: Type) -> Value {
        self.make("zero", |f| Ok(f.function.const_zero(f.ty(ty)?)))
    }

    /// A value that must not affect the result, such as a vector whose lanes will all be replaced.
    pub fn poison(&mut self, ty: Type) -> Value {
        self.make("poison", |f| Ok(f.function.poison(f.ty(ty)?)))
    }
}

/// Vectors, structs and arrays.
impl FunctionBuilder<'_> {
    /// The vector of `lanes`, which are scalars of one type.
    pub fn vector(&mut self, lanes: &[Value]) -> Value {
        self.make("vector", |f| {
            let lanes = f.all_values(lanes)?;
            let element = lanes.first().map_or(ir::Type::I32, |&first| f.function.ty(first));
            let ty = element.try_vector(lanes.len() as u64)?;
            if lanes.iter().all(|&lane| f.function.is_constant(lane) && f.function.ty(lane) == element) {
                return Ok(f.function.const_aggregate(ty, &lanes));
            }
            (0..).zip(lanes).try_fold(f.function.poison(ty), |vector, (index, lane)| {
                let index = f.immediate(index);
                f.emit(Op::InsertElement, ty, &[vector, lane, index])
            })
        })
    }

    /// The vector with `scalar` in each of `lanes` lanes.
    pub fn splat(&mut self, scalar: Value, lanes: u32) -> Value {
        self.make("splat", |f| {
            let scalar = f.value(scalar)?;
            f.function.ty(scalar).try_vector(lanes.into())?;
            Ok(f.function.append_splat(f.open_block()?, scalar, lanes))
        })
    }

    /// Lane `index` of `vector`. It is poison if there is no such lane.
    pub fn extract_element(&mut self, vector: Value, index: Value) -> Value {
        self.make("extract_element", |f| {
            let operands = f.values([vector, index])?;
            f.emit(Op::ExtractElement, f.function.ty(operands[0]).element(), &operands)
        })
    }

    /// Each lane of a vector, or a scalar by itself.
    pub fn elements(&mut self, vector: Value) -> Vec<Value> {
        let Some(lanes) = self.type_of(vector).lanes() else { return vec![vector] };
        let lane = |index| {
            self.make("elements", |f| {
                let vector = f.value(vector)?;
                if let Some(constant) = f.function.const_element(&f.module.ir.types, vector, index) {
                    return Ok(constant);
                }
                let index = f.immediate(index);
                f.emit(Op::ExtractElement, f.function.ty(vector).element(), &[vector, index])
            })
        };
        (0..lanes).map(lane).collect()
    }

    /// `vector` with `element` in lane `index`. It is poison if there is no such lane.
    pub fn insert_element(&mut self, vector: Value, element: Value, index: Value) -> Value {
        self.like_first("insert_element", Op::InsertElement, [vector, element, index])
    }

    /// The vector of the lanes that `mask` picks from `a` and `b` laid end to end.
    pub fn shuffle(&mut self, a: Value, b: Value, mask: &[u32]) -> Value {
        self.make("shuffle", |f| {
            let [a, b] = f.values([a, b])?;
            let ty = f.require(a, ir::Type::is_vector, "a vector")?.element().try_vector(mask.len() as u64)?;
            let lanes: SmallVec<[_; 16]> = mask.iter().map(|&lane| f.immediate(lane)).collect();
            let mask = f.function.const_aggregate(ty.with_element(ir::Type::I32), &lanes);
            f.emit(Op::ShuffleVector, ty, &[a, b, mask])
        })
    }

    /// Field or element `index` of a struct or array.
    pub fn extract_value(&mut self, aggregate: Value, index: u32) -> Value {
        self.make("extract_value", |f| {
            let aggregate = f.value(aggregate)?;
            let (ty, _) = f.module.member(f.function.ty(aggregate), index)?;
            f.emit(Op::ExtractValue(index), ty, &[aggregate])
        })
    }

    /// A struct or array with `member` as its field or element `index`.
    pub fn insert_value(&mut self, aggregate: Value, member: Value, index: u32) -> Value {
        self.like_first("insert_value", Op::InsertValue(index), [aggregate, member])
    }
}
