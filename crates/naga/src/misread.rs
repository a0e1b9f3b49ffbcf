//! Refuses the GLSL to which naga gives another meaning.

use naga::valid::GlobalUse;
use naga::{BinaryOperator, Block, Expression, Function, Handle, Span, Statement};
use wavelift::Result;

use crate::unit::Unit;
use crate::unsupported;

/// A walk over the statements of a function, in their order.
struct Walk<'a> {
    unit: &'a Unit<'a>,
    source: &'a str,
    function: &'a Function,
    /// The statements with side effects so far.
    effects: Vec<Span>,
    /// For each expression, how many of those came before it was complete.
    complete_after: Vec<Option<usize>>,
}

/// In the other languages the same statements mean what they say, so it takes the source to tell.
pub fn is_glsl(source: &str) -> bool {
    source.lines().any(|line| line.trim_start().starts_with("#version"))
}

impl Unit<'_> {
    pub fn refuse_misread(&self, function: &Function) -> Result<()> {
        let Some(source) = self.glsl_source else { return Ok(()) };
        let complete_after = vec![None; function.expressions.len()];
        Walk { unit: self, source, function, effects: Vec::new(), complete_after }.block(&function.body)
    }

    /// Whether a call of `callee` does more than compute its result.
    fn has_effects(&self, callee: Handle<Function>) -> bool {
        let (function, module) = (&self.module.functions[callee], self.module);
        let mut uses = module.global_variables.iter().map(|(global, _)| self.info[callee][global]);
        uses.any(|it| it.intersects(GlobalUse::WRITE | GlobalUse::ATOMIC))
            || function.arguments.iter().any(|it| module.types[it.ty].inner.pointer_space().is_some())
            // naga takes a function with a barrier to need all of its workgroup.
            || !self.info[callee].uniformity.requirements.is_empty()
    }
}

impl Walk<'_> {
    fn block(&mut self, block: &Block) -> Result<()> {
        for (statement, &span) in block.span_iter() {
            self.statement(statement, span)?;
            inner_blocks(statement).into_iter().try_for_each(|inner| self.block(inner))?;
        }
        Ok(())
    }

    fn statement(&mut self, statement: &Statement, span: Span) -> Result<()> {
        let (has_effects, completed) = match *statement {
            Statement::Emit(ref range) => {
                return range.clone().try_for_each(|handle| self.expression(handle));
            }
            // An assignment is complete only now, though its value came before.
            Statement::Store { pointer, value } => (!self.is_temporary(pointer), Some(value)),
            Statement::Call { function, result, .. } => (self.unit.has_effects(function), result),
            Statement::Loop { ref body, .. } if self.is_do_loop(span) && continues(body) => {
                return self.refuse("`do` loops that have a `continue` in GLSL", span);
            }
            Statement::Block(_) | Statement::If { .. } => (false, None),
            _ => (true, None),
        };
        self.effects.extend(has_effects.then_some(span));
        let is_constant = |handle: &Handle<Expression>| self.function.expressions[*handle].needs_pre_emit();
        if let Some(handle) = completed.filter(|handle| !is_constant(handle)) {
            self.complete_after[handle.index()] = Some(self.effects.len());
        }
        Ok(())
    }

    /// Whatever comes between a left operand and its operator is the right operand, which naga always evaluates.
    fn expression(&mut self, handle: Handle<Expression>) -> Result<()> {
        use BinaryOperator::{LogicalAnd, LogicalOr};
        self.complete_after[handle.index()] = Some(self.effects.len());
        if let Expression::Binary { op: LogicalAnd | LogicalOr, left, .. } = self.function.expressions[handle]
            && let Some(&effect) =
                self.complete_after[left.index()].and_then(|before| self.effects.get(before))
        {
            return self.refuse("side effects to the right of `&&` and `||` in GLSL", effect);
        }
        Ok(())
    }

    /// Whether it is the variable that naga makes for the result of `?:`.
    fn is_temporary(&self, pointer: Handle<Expression>) -> bool {
        let Function { expressions, local_variables, .. } = self.function;
        matches!(expressions[pointer], Expression::LocalVariable(it) if local_variables[it].name.is_none())
    }

    fn is_do_loop(&self, span: Span) -> bool {
        span.to_range()
            .and_then(|range| self.source.get(range.start..))
            .is_some_and(|text| text.starts_with("do"))
    }

    fn refuse(&self, things: &str, span: Span) -> Result<()> {
        Err(unsupported(things).at(self.unit.position(span)))
    }
}

fn inner_blocks(statement: &Statement) -> Vec<&Block> {
    match statement {
        Statement::Block(block) => vec![block],
        Statement::If { accept: a, reject: b, .. } | Statement::Loop { body: a, continuing: b, .. } => {
            vec![a, b]
        }
        Statement::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
        _ => Vec::new(),
    }
}

/// Whether a loop's `body` has a `continue` of its own.
fn continues(body: &Block) -> bool {
    body.iter().any(|statement| match statement {
        Statement::Continue => true,
        Statement::Loop { .. } => false,
        _ => inner_blocks(statement).into_iter().any(continues),
    })
}
