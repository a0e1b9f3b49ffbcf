//! The rules of one processor, by the operation that they select.

use std::ops::Range;

use wavelift_ir::Intrinsic;
use wavelift_mir::{Op, Ty};

use super::{Action, Head, Rule, Unit};
use crate::Target;

const OPERATIONS: usize = Op::ALL.len() * Ty::ALL.len();

#[derive(Clone, Default)]
struct Entry {
    rules: Range<u16>,
    /// For each unit, whether a rule accepts any operands.
    total: [bool; 3],
}

/// The rules that apply on one processor.
pub struct RuleIndex<T: 'static> {
    rules: Vec<&'static Rule<T>>,
    entries: Vec<Entry>,
}

impl Head {
    fn key(self) -> usize {
        match self {
            Head::Op(op, ty) => op as usize * Ty::ALL.len() + ty as usize,
            Head::Intrinsic(intrinsic) => OPERATIONS + intrinsic as usize,
        }
    }
}

impl<T: Target> RuleIndex<T> {
    /// Picks out the rules for `target`.
    pub fn new(target: &T) -> Self {
        let is_available = |rule: &&Rule<T>| {
            rule.requires.iter().all(|holds| holds(target))
                && rule
                    .steps
                    .iter()
                    .all(|step| !matches!(step.action, Action::Emit(op) if !target.supports(op)))
        };
        let mut rules: Vec<_> = T::rules().filter(is_available).collect();
        rules.sort_by_key(|rule| rule.head.key());
        let mut entries = vec![Entry::default(); OPERATIONS + Intrinsic::ALL.len()];
        for (at, rule) in (0..).zip(&rules) {
            let entry = &mut entries[rule.head.key()];
            entry.rules = if entry.rules.is_empty() { at } else { entry.rules.start }..at + 1;
            entry.total[rule.unit as usize] |= rule.is_total();
        }
        Self { rules, entries }
    }

    /// The rules for an operation, best first.
    pub fn rules(&self, head: Head) -> &[&'static Rule<T>] {
        let Range { start, end } = self.entries[head.key()].rules;
        &self.rules[start.into()..end.into()]
    }

    /// Whether `unit` can carry out the operation on any operands.
    pub fn has(&self, head: Head, unit: Unit) -> bool {
        self.entries[head.key()].total[unit as usize]
    }

    /// Whether the operation can be selected, however its operands are spread over the lanes.
    pub fn is_legal(&self, op: Op, ty: Ty) -> bool {
        self.has(Head::Op(op, ty), if is_scalar_only(op, ty) { Unit::Scalar } else { Unit::Vector })
    }
}

/// Whether the scalar unit does the work even for operands that differ between lanes.
pub(crate) fn is_scalar_only(op: Op, ty: Ty) -> bool {
    ty == Ty::Bool || op.is_convergent() || op == Op::ScalarLoad
}
