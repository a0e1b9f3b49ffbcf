//! Expressions, and those of them that take composites apart.

use naga::{AddressSpace, Expression, GlobalVariable, Handle, RelationalFunction};
use wavelift::{FloatClass, FunctionBuilder, Result, Type, Value};

use crate::body::Body;
use crate::memory::{Item, Place, pointer_type};
use crate::shape::{MAX_ALIGN, Shape};
use crate::{malformed, unsupported};

impl<'a> Body<'a, '_> {
    pub fn evaluate(&mut self, handle: Handle<Expression>) -> Result<()> {
        if self.is_defined(handle) {
            return Ok(());
        }
        let span = self.function.expressions.get_span(handle);
        self.locate(span);
        let item = self.expression(handle).map_err(|error| error.at(self.unit.position(span)))?;
        self.define(handle, item);
        Ok(())
    }

    fn expression(&mut self, handle: Handle<Expression>) -> Result<Item<'a>> {
        use Expression as E;
        let expression = &self.function.expressions[handle];
        let value = match *expression {
            E::Literal(_)
            | E::Constant(_)
            | E::Override(_)
            | E::ZeroValue(_)
            | E::Splat { .. }
            | E::Compose { .. } => return self.assemble(expression, |body, part| body.item(part)),
            E::FunctionArgument(index) => return Ok(self.arguments[index as usize].clone()),
            E::GlobalVariable(global) => return Ok(self.global(global)),
            E::LocalVariable(local) => return Ok(Item::Pointer(self.locals[local.index()])),
            E::Load { pointer } => return self.load(self.place(pointer)?),
            E::Access { base, index } => return self.access(base, index),
            E::AccessIndex { base, index } => {
                return match self.item(base)? {
                    Item::Pointer(place) => self.place_of_part(place, index).map(Item::Pointer),
                    item => self.part(&item, self.shape(base)?, index),
                };
            }
            E::Unary { op, expr } => return self.unary(op, expr),
            E::Binary { op, left, right } => return self.binary(op, left, right),
            E::As { expr, target } => return self.conversion(expr, target),
            E::Math { fun, arg, arg1, arg2, arg3 } => {
                return self.math(fun, [Some(arg), arg1, arg2, arg3], handle);
            }
            E::Swizzle { size, vector, pattern } => {
                let (vector, mask) = (self.value(vector)?, pattern.map(|lane| lane.index()));
                self.f.shuffle(vector, vector, &mask[..size as usize])
            }
            E::Select { condition, accept, reject } => {
                self.f.select(self.value(condition)?, self.value(accept)?, self.value(reject)?)
            }
            E::Relational { fun, argument } => self.relation(fun, self.value(argument)?),
            E::Bitcast { expr, .. } => self.f.bitcast(self.value(expr)?, self.numbers(handle)?.ty()),
            E::ArrayLength(array) => {
                self.place(array)?.open_len.ok_or_else(|| malformed("the array is not runtime-sized"))?
            }
            E::ImageSample { .. } | E::ImageLoad { .. } | E::ImageQuery { .. } => {
                return Err(unsupported("textures"));
            }
            E::Derivative { .. } => return Err(unsupported("derivatives")),
            E::RayQueryVertexPositions { .. }
            | E::RayQueryProceedResult
            | E::RayQueryGetIntersection { .. }
            | E::HitObjectQuery { .. } => return Err(unsupported("ray queries")),
            E::CooperativeLoad { .. } | E::CooperativeMultiplyAdd { .. } => {
                return Err(unsupported("cooperative matrices"));
            }
            E::CallResult(_)
            | E::AtomicResult { .. }
            | E::WorkGroupUniformLoadResult { .. }
            | E::SubgroupBallotResult
            | E::SubgroupOperationResult { .. } => {
                return Err(malformed("the result of a statement is emitted"));
            }
        };
        Ok(Item::Value(value))
    }

    fn global(&mut self, handle: Handle<GlobalVariable>) -> Item<'a> {
        if let Some(place) = self.globals[handle.index()] {
            return Item::Pointer(place);
        }
        // A function may name a variable that it never accesses, even one of a kind that is refused.
        let Ok(shape) = self.unit.shape_of_global(handle) else { return Item::Zeros };
        let space = self.unit.module.global_variables[handle].space;
        let (nowhere, empty) = (self.f.poison(pointer_type(space)), self.const_u32(0));
        Item::Pointer(Place { open_len: Some(empty), ..Place::new(shape, space, nowhere, 1) })
    }

    fn access(&mut self, base: Handle<Expression>, index: Handle<Expression>) -> Result<Item<'a>> {
        let (item, index) = (self.item(base)?, self.index(index)?);
        let place = match item {
            Item::Pointer(place) => return self.checked_element(place, index).map(Item::Pointer),
            Item::Value(vector) => {
                let index = self.clamp_index(index, self.numbers(base)?.lanes);
                return Ok(Item::Value(self.f.extract_element(vector, index)));
            }
            Item::Zeros => return Ok(self.zero(self.shapes.sequence(self.shape(base)?)?.element)),
            Item::Held(place) => place,
            Item::Parts(_) => self.in_memory(base, &item, self.shape(base)?)?,
        };
        self.checked_element(place, index).map(|element| self.view(element))
    }

    fn in_memory(
        &mut self,
        handle: Handle<Expression>,
        item: &Item<'a>,
        shape: Shape<'a>,
    ) -> Result<Place<'a>> {
        let Some(bytes) = self.table(handle, shape) else { return self.on_stack(item, shape) };
        // Immediates are the shader's name for constant memory.
        Ok(Place::new(shape, AddressSpace::Immediate, self.f.const_data(&bytes, MAX_ALIGN), MAX_ALIGN))
    }

    /// An index as an unsigned `i32`. One that is negative or does not fit becomes too large for any array.
    fn index(&mut self, handle: Handle<Expression>) -> Result<Value> {
        let (index, numbers) = (self.value(handle)?, self.numbers(handle)?);
        if numbers.bits() <= 32 {
            return Ok(self.resize(index, numbers, 32));
        }
        let largest = self.int_like(index, u32::MAX.into());
        let index = self.f.umin(index, largest);
        Ok(self.f.trunc(index, Type::I32))
    }

    fn relation(&mut self, function: RelationalFunction, argument: Value) -> Value {
        match function {
            RelationalFunction::All => self.fold(argument, FunctionBuilder::and),
            RelationalFunction::Any => self.fold(argument, FunctionBuilder::or),
            RelationalFunction::IsNan => self.f.is_class(argument, FloatClass::NAN),
            RelationalFunction::IsInf => self.f.is_class(argument, FloatClass::INFINITE),
        }
    }
}
