//! The rules of one processor, by the operation that they select.
//!
//! A small kernel uses a few dozen of the rules, and reading them all would take longer than compiling it. So
//! the table is sorted when the compiler is built, and an operation's rules are picked out on first use.

use std::sync::OnceLock;

use wavelift_ir::Intrinsic;
use wavelift_mir::{Op, Ty};

use super::apply::MOST_ARGS;
use super::{Action, Head, Rule, Unit};
use crate::Target;

const OPERATIONS: usize = Op::ALL.len() + Intrinsic::ALL.len();

/// Rules as they are written: tables of them, in groups.
pub type Families<T> = [&'static [&'static [Rule<T>]]];

impl Head {
    /// The number of the operation or intrinsic, and that of the type.
    const fn key(self) -> (usize, usize) {
        match self {
            Head::Op(op, ty) => (op as usize, ty as usize),
            Head::Intrinsic(intrinsic) => (Op::ALL.len() + intrinsic as usize, 0),
        }
    }
}

/// Runs `$body` for each rule, in a `const fn`.
macro_rules! each_rule {
    ($rule:ident in $families:ident => $body:block) => {
        let mut families = $families;
        while let [family, other_families @ ..] = families {
            let mut tables = *family;
            while let [table, other_tables @ ..] = tables {
                let mut rules = *table;
                while let [$rule, other_rules @ ..] = rules {
                    $body
                    rules = other_rules;
                }
                tables = other_tables;
            }
            families = other_families;
        }
    };
}

/// The number of rules.
pub const fn count<T>(families: &Families<T>) -> usize {
    let mut count = 0;
    each_rule!(_rule in families => { count += 1 });
    count
}

/// All `N` rules by operation, and otherwise in the order in which they are written.
pub const fn sorted<T, const N: usize>(families: &Families<T>) -> [&'static Rule<T>; N] {
    let mut starts = [0; OPERATIONS + 1];
    each_rule!(rule in families => { starts[rule.head.key().0 + 1] += 1 });
    let mut operation = 0;
    while operation < OPERATIONS {
        starts[operation + 1] += starts[operation];
        operation += 1;
    }
    let mut sorted = [&families[0][0][0]; N];
    each_rule!(rule in families => {
        let mut steps = rule.steps;
        while let [step, later @ ..] = steps {
            assert!(step.args.len() <= MOST_ARGS, "a step has too many operands");
            steps = later;
        }
        let start = &mut starts[rule.head.key().0];
        sorted[*start] = rule;
        *start += 1;
    });
    sorted
}

#[derive(Clone, Default)]
struct Entry {
    /// Where the rules of each unit start, and where the last end.
    bounds: [u16; 4],
    /// For each unit, whether a rule accepts any operands.
    total: [bool; 3],
}

/// The rules for one operation, by type.
struct Group<T: 'static> {
    rules: Vec<&'static Rule<T>>,
    entries: [Entry; Ty::ALL.len()],
}

/// The rules that apply on one processor.
pub struct RuleIndex<T: 'static> {
    target: T,
    groups: Vec<OnceLock<Box<Group<T>>>>,
}

impl<T: Target> RuleIndex<T> {
    /// The rules for `target`.
    pub fn new(target: T) -> Self {
        Self { target, groups: (0..OPERATIONS).map(|_| OnceLock::new()).collect() }
    }

    #[inline]
    fn group(&self, operation: usize) -> &Group<T> {
        self.groups[operation].get_or_init(|| self.pick_out(operation))
    }

    fn pick_out(&self, operation: usize) -> Box<Group<T>> {
        let is_available = |rule: &&Rule<T>| {
            let is_missing = |action| matches!(action, Action::Emit(opcode) if !self.target.supports(opcode));
            rule.requires.iter().all(|holds| holds(&self.target))
                && !rule.steps.iter().any(|step| is_missing(step.action))
        };
        let from_first =
            T::rules()[T::rules().partition_point(|rule| rule.head.key().0 < operation)..].iter().copied();
        let mut rules: Vec<_> =
            from_first.take_while(|rule| rule.head.key().0 == operation).filter(is_available).collect();
        let key = |rule: &&Rule<T>| (rule.head.key().1, rule.unit as usize);
        rules.sort_by_key(key);
        let mut entries = <[Entry; Ty::ALL.len()]>::default();
        for (at, rule) in (0..).zip(&rules) {
            let (ty, unit) = key(rule);
            if entries[ty].bounds[3] == 0 {
                entries[ty].bounds.fill(at);
            }
            entries[ty].bounds[unit + 1..].fill(at + 1);
            entries[ty].total[unit] |= rule.is_total();
        }
        Box::new(Group { rules, entries })
    }

    /// The rules for an operation.
    pub fn rules(&self, head: Head) -> &[&'static Rule<T>] {
        self.between(head, 0, 3)
    }

    /// Those of one unit, best first.
    #[inline]
    pub(crate) fn rules_of(&self, head: Head, unit: Unit) -> &[&'static Rule<T>] {
        self.between(head, unit as usize, unit as usize + 1)
    }

    #[inline]
    fn between(&self, head: Head, first: usize, end: usize) -> &[&'static Rule<T>] {
        let (operation, ty) = head.key();
        let group = self.group(operation);
        let bounds = &group.entries[ty].bounds;
        &group.rules[bounds[first].into()..bounds[end].into()]
    }

    /// Whether `unit` can carry out the operation on any operands.
    pub fn has(&self, head: Head, unit: Unit) -> bool {
        let (operation, ty) = head.key();
        self.group(operation).entries[ty].total[unit as usize]
    }

    /// Whether the operation can be selected, however its operands are spread over the lanes.
    pub fn is_legal(&self, op: Op, ty: Ty) -> bool {
        self.has(Head::Op(op, ty), if is_scalar_only(op, ty) { Unit::Scalar } else { Unit::Vector })
    }
}

/// Whether the scalar unit does the work even for operands that differ between lanes.
pub(crate) fn is_scalar_only(op: Op, ty: Ty) -> bool {
    ty == Ty::Bool || op.is_convergent() || matches!(op, Op::ScalarLoad | Op::FrameAddress)
}
