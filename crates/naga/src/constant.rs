//! Constant expressions, as values and as bytes.

use naga::{Arena, Expression, Handle, Literal};
use wavelift::{Result, Value};

use crate::body::Body;
use crate::memory::Item;
use crate::shape::{Numbers, Shape};
use crate::{malformed, unsupported};

/// The largest table that goes to constant memory.
const TABLE_BYTES: u32 = 64 << 20;

type Evaluate<B, T> = fn(&mut B, Handle<Expression>) -> Result<T>;

/// The bits of a literal, as a number that is not negative.
fn bits_of(literal: Literal) -> u64 {
    match literal {
        Literal::F16(x) => x.to_bits().into(),
        Literal::F32(x) => x.to_bits().into(),
        Literal::F64(x) | Literal::AbstractFloat(x) => x.to_bits(),
        Literal::U16(x) => x.into(),
        Literal::I16(x) => x.cast_unsigned().into(),
        Literal::U32(x) => x.into(),
        Literal::I32(x) => x.cast_unsigned().into(),
        Literal::U64(x) => x,
        Literal::I64(x) | Literal::AbstractInt(x) => x.cast_unsigned(),
        Literal::Bool(x) => x.into(),
    }
}

impl<'a> Body<'a, '_> {
    fn literal(&mut self, literal: Literal) -> Value {
        let ty = Numbers { scalar: literal.scalar(), lanes: 1 }.ty();
        self.f.const_bits(ty, bits_of(literal))
    }

    /// A constant expression of the module. It may be used anywhere after this point in the entry block.
    pub fn global_constant(&mut self, handle: Handle<Expression>) -> Result<Item<'a>> {
        if let Some(item) = &self.constants[handle.index()] {
            return Ok(item.clone());
        }
        let item = self.assemble(&self.unit.module.global_expressions[handle], Self::global_constant)?;
        Ok(self.constants[handle.index()].insert(item).clone())
    }

    /// Evaluates the function's constant expressions. No statement need do that, and naga does not fold them all.
    pub fn evaluate_constants(&mut self) -> Result<()> {
        use Expression as E;
        for (handle, expression) in self.function.expressions.iter() {
            let are_known = |operands: &[Handle<E>]| operands.iter().all(|&operand| self.is_defined(operand));
            let is_constant = match *expression {
                E::Literal(_) | E::Constant(_) | E::ZeroValue(_) => true,
                E::Compose { ref components, .. } => are_known(components),
                E::Splat { value: a, .. }
                | E::Swizzle { vector: a, .. }
                | E::AccessIndex { base: a, .. }
                | E::Unary { expr: a, .. }
                | E::As { expr: a, .. }
                | E::Bitcast { expr: a, .. }
                | E::Relational { argument: a, .. } => are_known(&[a]),
                E::Access { base: a, index: b } | E::Binary { left: a, right: b, .. } => are_known(&[a, b]),
                E::Select { condition, accept, reject } => are_known(&[condition, accept, reject]),
                E::Math { arg, arg1, arg2, arg3, .. } => {
                    are_known(&[arg, arg1.unwrap_or(arg), arg2.unwrap_or(arg), arg3.unwrap_or(arg)])
                }
                _ => false,
            };
            if is_constant {
                self.evaluate(handle)?;
            }
        }
        Ok(())
    }

    /// An expression of the kinds that constants are made of. `operand` gives the others that it names.
    pub fn assemble(
        &mut self,
        expression: &Expression,
        operand: Evaluate<Self, Item<'a>>,
    ) -> Result<Item<'a>> {
        Ok(match *expression {
            Expression::Literal(literal) => Item::Value(self.literal(literal)),
            Expression::Constant(constant) => {
                self.global_constant(self.unit.module.constants[constant].init)?
            }
            Expression::ZeroValue(ty) => self.zero(self.shapes.of(ty)?),
            Expression::Splat { size, value } => {
                let scalar = operand(self, value)?.value()?;
                Item::Value(self.f.splat(scalar, size.into()))
            }
            Expression::Compose { ty, ref components } => {
                let parts = components.iter().map(|&part| operand(self, part)).collect::<Result<Vec<_>>>()?;
                let Shape::Numbers(_) = self.shapes.of(ty)? else { return Ok(Item::Parts(parts.into())) };
                let mut lanes = Vec::new();
                for part in parts {
                    lanes.extend(self.f.elements(part.value()?));
                }
                Item::Value(self.f.vector(&lanes))
            }
            Expression::Override(_) => return Err(malformed("an override has no value")),
            _ => return Err(unsupported("constant expressions that naga has not evaluated")),
        })
    }

    /// The bytes of an expression of the function, if it is a constant.
    pub fn table(&self, handle: Handle<Expression>, shape: Shape<'a>) -> Option<Vec<u8>> {
        let mut bytes = (shape.size() <= TABLE_BYTES).then(|| vec![0; shape.size() as usize])?;
        self.lay_out(&self.function.expressions, handle, &mut bytes).map(|_| bytes)
    }

    /// Writes a constant over the zeros at the start of `bytes`, and gives its size.
    fn lay_out(
        &self,
        arena: &Arena<Expression>,
        handle: Handle<Expression>,
        bytes: &mut [u8],
    ) -> Option<usize> {
        let module = self.unit.module;
        match arena[handle] {
            Expression::Literal(literal) => {
                let width = usize::from(literal.width());
                bytes.get_mut(..width)?.copy_from_slice(&bits_of(literal).to_le_bytes()[..width]);
                Some(width)
            }
            Expression::Constant(constant) => {
                self.lay_out(&module.global_expressions, module.constants[constant].init, bytes)
            }
            Expression::ZeroValue(ty) => Some(self.shapes.of(ty).ok()?.size() as usize),
            Expression::Splat { size, value } => (0..u32::from(size))
                .try_fold(0, |end, _| Some(end + self.lay_out(arena, value, bytes.get_mut(end..)?)?)),
            Expression::Compose { ty, ref components } => {
                let (shape, mut end) = (self.shapes.of(ty).ok()?, 0);
                for (index, &component) in (0..).zip(components) {
                    // The components of a vector may be vectors themselves.
                    let start = match shape {
                        Shape::Numbers(_) => end,
                        _ => self.shapes.part(shape, index).ok()?.1 as usize,
                    };
                    end = start + self.lay_out(arena, component, bytes.get_mut(start..)?)?;
                }
                Some(shape.size() as usize)
            }
            _ => None,
        }
    }
}
