//! Refuses the GLSL to which naga gives another meaning. Only spans still tell what was written.

use std::ops::Range;

use naga::valid::GlobalUse;
use naga::{BinaryOperator, Block, Expression, Function, GlobalVariable, Handle, Span, Statement};
use wavelift::Result;

use crate::unit::Unit;
use crate::unsupported;

impl Unit<'_> {
    pub fn refuse_misread(&self, function: &Function) -> Result<()> {
        let refuse = |things, span| Err(unsupported(things).at(self.position(span)));
        let (skipped, mut blocks) = (right_operands(function), vec![&function.body]);
        let is_skipped = |at: usize| {
            skipped[..skipped.partition_point(|it| it.start <= at)].last().is_some_and(|it| at < it.end)
        };
        while let Some(block) = blocks.pop() {
            for (statement, &span) in block.span_iter() {
                blocks.extend(inner_blocks(statement));
                let Some(Range { start, .. }) = span.to_range() else { continue };
                // Both operands are always evaluated.
                if is_skipped(start) && self.has_effects(function, statement) {
                    return refuse("side effects to the right of `&&` and `||` in GLSL", span);
                }
                // The jump passes over the condition.
                if let Statement::Loop { body, .. } = statement
                    && self.options.source.and_then(|text| text.get(start..start + 2)) == Some("do")
                    && continues(body)
                {
                    return refuse("`do` loops that have a `continue` in GLSL", span);
                }
            }
        }
        Ok(())
    }

    fn has_effects(&self, function: &Function, statement: &Statement) -> bool {
        match *statement {
            Statement::Store { pointer, .. } => !is_temporary(function, pointer),
            Statement::Call { function: callee, .. } => {
                let writes = |(global, _): (Handle<GlobalVariable>, _)| {
                    self.info[callee][global].intersects(GlobalUse::WRITE | GlobalUse::ATOMIC)
                };
                let mut types =
                    self.module.functions[callee].arguments.iter().map(|it| &self.module.types[it.ty]);
                self.module.global_variables.iter().any(writes)
                    || types.any(|ty| ty.inner.pointer_space().is_some())
            }
            Statement::Emit(_) | Statement::Block(_) | Statement::If { .. } => false,
            _ => true,
        }
    }
}

/// The bytes of the source that `&&` and `||` may skip, in order and without overlap.
fn right_operands(function: &Function) -> Vec<Range<usize>> {
    let span = |handle| Span::to_range(function.expressions.get_span(handle));
    let right_operand = |(handle, expression): (_, &Expression)| match *expression {
        Expression::Binary { op: BinaryOperator::LogicalAnd | BinaryOperator::LogicalOr, left, .. } => {
            let whole = span(handle)?;
            // A name may have the span of its declaration.
            Some(
                span(left).map(|left| left.end).filter(|end| whole.contains(end)).unwrap_or(whole.start)
                    ..whole.end,
            )
        }
        _ => None,
    };
    let mut ranges: Vec<_> = function.expressions.iter().filter_map(right_operand).collect();
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|inner, outer| inner.end <= outer.end);
    ranges
}

/// Whether it is the variable that naga makes for the result of `?:`.
fn is_temporary(function: &Function, pointer: Handle<Expression>) -> bool {
    matches!(function.expressions[pointer], Expression::LocalVariable(it) if function.local_variables[it].name.is_none())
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
