//! Matrices, and the built-in functions that take a vector as a whole.

use naga::{BinaryOperator, Expression, Handle};
use wavelift::{FloatCmp, FunctionBuilder as F, Result, Value};

use crate::body::Body;
use crate::memory::Item;
use crate::shape::Shape;
use crate::{malformed, unsupported};

/// Matrices, as lists of columns.
impl<'a> Body<'a, '_> {
    pub fn columns(&mut self, matrix: Handle<Expression>) -> Result<Vec<Value>> {
        let (item, shape) = (self.item(matrix)?, self.shape(matrix)?);
        (0..shape.part_count()).map(|index| self.part(&item, shape, index)?.value()).collect()
    }

    /// Applies `operation` to a scalar, to a vector, or to each column of a matrix.
    pub fn each_column(
        &mut self,
        operand: Handle<Expression>,
        mut operation: impl FnMut(&mut Self, Value) -> Value,
    ) -> Result<Item<'a>> {
        Ok(match self.item(operand)? {
            Item::Value(value) => Item::Value(operation(self, value)),
            _ => Item::of_values(self.columns(operand)?.into_iter().map(|column| operation(self, column))),
        })
    }

    pub fn matrix_binary(
        &mut self,
        operator: BinaryOperator,
        left: Handle<Expression>,
        right: Handle<Expression>,
    ) -> Result<Item<'a>> {
        use BinaryOperator::{Add, Multiply, Subtract};
        match (operator, self.shape(left)?, self.shape(right)?) {
            (Add | Subtract, ..) => {
                let join = if operator == Add { F::fadd } else { F::fsub };
                let pairs = self.columns(left)?.into_iter().zip(self.columns(right)?);
                Ok(Item::of_values(pairs.map(|(a, b)| join(&mut self.f, a, b))))
            }
            (Multiply, Shape::Numbers(numbers), _) if numbers.lanes > 1 => {
                let (row, columns) = (self.value(left)?, self.columns(right)?);
                let lanes: Vec<_> = columns.into_iter().map(|column| self.dot(row, column)).collect();
                Ok(Item::Value(self.f.vector(&lanes)))
            }
            (Multiply, Shape::Numbers(_), _) => self.matrix_binary(operator, right, left),
            (Multiply, _, Shape::Numbers(numbers)) if numbers.lanes == 1 => {
                let factor = self.value(right)?;
                self.each_column(left, |body, column| body.scale(column, factor))
            }
            (Multiply, ..) => {
                let columns = self.columns(left)?;
                self.each_column(right, |body, weights| body.combine(&columns, weights))
            }
            _ => Err(malformed("the operator does not take a matrix")),
        }
    }

    /// The sum of `columns`, each times its lane of `weights`.
    fn combine(&mut self, columns: &[Value], weights: Value) -> Value {
        let pairs = columns.iter().zip(self.f.elements(weights));
        let terms: Vec<_> = pairs.map(|(&column, weight)| self.scale(column, weight)).collect();
        self.sum(terms).unwrap_or(weights)
    }

    fn sum(&mut self, terms: Vec<Value>) -> Option<Value> {
        terms.into_iter().reduce(|a, b| self.f.fadd(a, b))
    }

    /// The scalars of a matrix, by column and then by row.
    fn cells(&mut self, matrix: Handle<Expression>) -> Result<Vec<Vec<Value>>> {
        Ok(self.columns(matrix)?.into_iter().map(|column| self.f.elements(column)).collect())
    }

    fn tabulate(
        &mut self,
        [columns, rows]: [usize; 2],
        mut cell: impl FnMut(&mut Self, usize, usize) -> Value,
    ) -> Item<'a> {
        Item::of_values((0..columns).map(|column| {
            let lanes: Vec<_> = (0..rows).map(|row| cell(self, column, row)).collect();
            self.f.vector(&lanes)
        }))
    }

    pub fn transpose(&mut self, matrix: Handle<Expression>) -> Result<Item<'a>> {
        let cells = self.cells(matrix)?;
        Ok(self.tabulate([cells[0].len(), cells.len()], |_, column, row| cells[row][column]))
    }

    pub fn outer_product(&mut self, column: Value, row: Value) -> Result<Item<'a>> {
        // naga gives such a product the type of its transpose.
        if self.f.type_of(column) != self.f.type_of(row) {
            return Err(unsupported("outer products of vectors that differ in length"));
        }
        Ok(Item::of_values(self.f.elements(row).into_iter().map(|factor| self.scale(column, factor))))
    }

    pub fn determinant(&mut self, matrix: Handle<Expression>) -> Result<Item<'a>> {
        let cells = self.cells(matrix)?;
        Ok(Item::Value(self.expand(&cells)))
    }

    pub fn inverse(&mut self, matrix: Handle<Expression>) -> Result<Item<'a>> {
        let cells = self.cells(matrix)?;
        let (one, determinant) = (self.float_like(cells[0][0], 1.0), self.expand(&cells));
        let factor = self.f.fdiv(one, determinant);
        Ok(self.tabulate([cells.len(); 2], |body, column, row| {
            let cofactor = body.cofactor(&cells, row, column);
            body.f.fmul(cofactor, factor)
        }))
    }

    /// The determinant, along the first column. The compiler shares the minors that come up twice.
    fn expand(&mut self, cells: &[Vec<Value>]) -> Value {
        let rows = if cells.len() > 1 { 0..cells.len() } else { 0..0 };
        let terms = rows.map(|row| {
            let cofactor = self.cofactor(cells, 0, row);
            self.f.fmul(cells[0][row], cofactor)
        });
        let terms = terms.collect();
        self.sum(terms).unwrap_or(cells[0][0])
    }

    fn cofactor(&mut self, cells: &[Vec<Value>], column: usize, row: usize) -> Value {
        let mut rest = cells.to_vec();
        rest.remove(column);
        rest.iter_mut().for_each(|column| _ = column.remove(row));
        let minor = self.expand(&rest);
        if (column + row).is_multiple_of(2) { minor } else { self.f.fneg(minor) }
    }
}

/// Vectors of floats.
impl Body<'_, '_> {
    pub fn scale(&mut self, vector: Value, factor: Value) -> Value {
        let factor = self.spread(factor, vector);
        self.f.fmul(vector, factor)
    }

    pub fn dot(&mut self, a: Value, b: Value) -> Value {
        let products = self.f.fmul(a, b);
        self.fold(products, F::fadd)
    }

    pub fn length(&mut self, vector: Value) -> Value {
        if self.f.type_of(vector).lanes().is_none() {
            return self.f.fabs(vector);
        }
        let square = self.dot(vector, vector);
        self.f.sqrt(square)
    }

    pub fn normalize(&mut self, vector: Value) -> Value {
        let length = self.length(vector);
        let length = self.spread(length, vector);
        self.f.fdiv(vector, length)
    }

    pub fn cross(&mut self, a: Value, b: Value) -> Value {
        let [forward, backward] = [(a, b), (b, a)].map(|(x, y)| {
            let (x, y) = (self.f.shuffle(x, x, &[1, 2, 0]), self.f.shuffle(y, y, &[2, 0, 1]));
            self.f.fmul(x, y)
        });
        self.f.fsub(forward, backward)
    }

    pub fn face_forward(&mut self, normal: Value, incident: Value, reference: Value) -> Value {
        let cosine = self.dot(incident, reference);
        let (faces_it, flipped) = (self.is_negative(cosine), self.f.fneg(normal));
        self.f.select(faces_it, normal, flipped)
    }

    pub fn reflect(&mut self, incident: Value, normal: Value) -> Value {
        let cosine = self.dot(normal, incident);
        let twice = self.f.fadd(cosine, cosine);
        let change = self.scale(normal, twice);
        self.f.fsub(incident, change)
    }

    pub fn refract(&mut self, incident: Value, normal: Value, ratio: Value) -> Value {
        let cosine = self.dot(normal, incident);
        let sine_squared = self.one_minus_product(cosine, cosine);
        let ratio_squared = self.f.fmul(ratio, ratio);
        let new_cosine_squared = self.one_minus_product(ratio_squared, sine_squared);
        let new_cosine = self.f.sqrt(new_cosine_squared);
        let bend = self.f.fmuladd(ratio, cosine, new_cosine);
        let (along, across) = (self.scale(incident, ratio), self.scale(normal, bend));
        let (refracted, none) = (self.f.fsub(along, across), self.float_like(incident, 0.0));
        let is_reflected = self.is_negative(new_cosine_squared);
        self.f.select(is_reflected, none, refracted)
    }

    fn one_minus_product(&mut self, a: Value, b: Value) -> Value {
        let (one, product) = (self.float_like(a, 1.0), self.f.fmul(a, b));
        self.f.fsub(one, product)
    }

    fn is_negative(&mut self, x: Value) -> Value {
        let zero = self.float_like(x, 0.0);
        self.f.fcmp(FloatCmp::Olt, x, zero)
    }
}
