//! The function under translation.

use naga::valid::FunctionInfo;
use naga::{Expression, Handle, Span};
use wavelift::{Block, Function, FunctionBuilder, Result, Token, Type, Value};

use crate::malformed;
use crate::memory::{Item, Place};
use crate::shape::{Numbers, Shape, Shapes};
use crate::unit::Unit;

pub struct Body<'a, 'm> {
    pub f: FunctionBuilder<'m>,
    pub unit: &'a Unit<'a>,
    pub shapes: Shapes<'a>,
    pub function: &'a naga::Function,
    pub info: &'a FunctionInfo,
    pub arguments: Vec<Item<'a>>,
    pub globals: Vec<Option<Place<'a>>>,
    pub locals: Vec<Place<'a>>,
    /// Where a composite result goes.
    pub result: Option<Place<'a>>,
    /// The module's constant expressions, as far as this function has needed them.
    pub constants: Vec<Option<Item<'a>>>,
    /// The lanes of this call or this turn of a loop, if the shader has subgroup operations.
    pub token: Option<Token>,
    items: Vec<Option<Item<'a>>>,
}

impl<'a, 'm> Body<'a, 'm> {
    pub fn new(
        unit: &'a Unit<'a>,
        function: &'a naga::Function,
        info: &'a FunctionInfo,
        mut f: FunctionBuilder<'m>,
    ) -> Self {
        f.set_fast_math(unit.options.fast_math);
        let token = unit.uses_subgroups.then(|| f.entry_token());
        token.into_iter().for_each(|token| f.set_token(token));
        Self {
            f,
            token,
            unit,
            shapes: Shapes(unit.module),
            function,
            info,
            arguments: Vec::new(),
            globals: vec![None; unit.module.global_variables.len()],
            locals: Vec::new(),
            result: None,
            constants: vec![None; unit.module.global_expressions.len()],
            items: vec![None; function.expressions.len()],
        }
    }

    /// Translates the function, once its arguments and globals are known.
    pub fn finish(mut self) -> Result<Function> {
        let function = self.function;
        self.unit.refuse_misread(function)?;
        self.evaluate_constants()?;
        for (handle, local) in function.local_variables.iter() {
            let position = self.unit.position(function.local_variables.get_span(handle));
            self.declare(local).map_err(|error| error.at(position))?;
        }
        for (handle, _) in function.expressions.iter().filter(|(_, expression)| expression.needs_pre_emit()) {
            self.evaluate(handle)?;
        }
        self.block(&function.body, Default::default())?;
        self.leave(None)?;
        self.f.finish()
    }

    fn declare(&mut self, local: &naga::LocalVariable) -> Result<()> {
        let shape = self.shapes.of(local.ty)?;
        let first = match local.init {
            Some(init) => self.item(init)?,
            None => self.zero(shape),
        };
        let place = self.slot(shape)?;
        self.locals.push(place);
        self.store(place, &first)
    }

    /// Puts what is built from now on down to `span`.
    pub fn locate(&mut self, span: Span) {
        if let Some(position) = self.unit.position(span) {
            self.f.set_position(position);
        }
    }

    pub fn define(&mut self, handle: Handle<Expression>, item: Item<'a>) {
        self.items[handle.index()] = Some(item);
    }

    pub fn is_defined(&self, handle: Handle<Expression>) -> bool {
        self.items[handle.index()].is_some()
    }

    pub fn item(&self, handle: Handle<Expression>) -> Result<Item<'a>> {
        self.items[handle.index()].clone().ok_or_else(|| malformed("an expression is used before its time"))
    }

    pub fn value(&self, handle: Handle<Expression>) -> Result<Value> {
        self.item(handle)?.value()
    }

    pub fn place(&self, handle: Handle<Expression>) -> Result<Place<'a>> {
        match self.item(handle)? {
            Item::Pointer(place) => Ok(place),
            _ => Err(malformed("a pointer is needed")),
        }
    }

    pub fn shape(&self, handle: Handle<Expression>) -> Result<Shape<'a>> {
        self.shapes.of_inner(self.info[handle].ty.inner_with(&self.unit.module.types))
    }

    /// The type of a scalar or a vector, or of the columns of a matrix.
    pub fn numbers(&self, handle: Handle<Expression>) -> Result<Numbers> {
        match self.shape(handle)? {
            Shape::Numbers(numbers) | Shape::Matrix { column: numbers, .. } => Ok(numbers),
            _ => Err(malformed("a scalar, a vector or a matrix is needed")),
        }
    }

    pub fn const_u32(&mut self, value: u32) -> Value {
        self.f.const_int(Type::I32, value.into())
    }

    /// `number` in every lane of the type of `like`.
    pub fn float_like(&mut self, like: Value, number: f64) -> Value {
        let ty = self.f.type_of(like);
        self.f.const_float(ty, number)
    }

    /// `number` in every lane of the type of `like`.
    pub fn int_like(&mut self, like: Value, number: i128) -> Value {
        let ty = self.f.type_of(like);
        self.f.const_int(ty, number)
    }

    pub fn lane(&mut self, vector: Value, index: u32) -> Value {
        let index = self.const_u32(index);
        self.f.extract_element(vector, index)
    }

    /// `value` with as many lanes as `like`.
    pub fn spread(&mut self, value: Value, like: Value) -> Value {
        match (self.f.type_of(value).lanes(), self.f.type_of(like).lanes()) {
            (None, Some(lanes)) => self.f.splat(value, lanes),
            _ => value,
        }
    }

    /// Ends the block with a branch to `target`, and goes on in `next`.
    pub fn go_on(&mut self, target: Block, next: Block) {
        self.f.br(target);
        self.f.switch_to(next);
    }
}
