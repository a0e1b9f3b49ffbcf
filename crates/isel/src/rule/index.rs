//! The rules of one processor, by the operation that they select.
//!
//! A small kernel uses a few dozen of the rules, and reading them all would take longer than compiling it. So
//! the table is sorted when the compiler is built, and the rules for an operation on a type are picked out on first use.

use std::sync::OnceLock;

use wavelift_ir::{AddressSpace, Intrinsic};
use wavelift_mir::{Op, Ty};

use super::apply::MOST_ARGS;
use super::{Action, Head, Rule, Unit};
use crate::Target;

const OPERATIONS: usize = Op::ALL.len() + Intrinsic::ALL.len();
const TYPES: usize = Ty::ALL.len();
const UNITS: usize = 3;

/// A rule after its place in the order of operations, types and units, so that a search need not read the rule.
pub type Ranked<T> = (u32, &'static Rule<T>);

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

    const fn rank(self, unit: usize) -> usize {
        let (operation, ty) = self.key();
        (operation * TYPES + ty) * UNITS + unit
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

/// All `N` rules by rank, and otherwise in the order in which they are written.
pub const fn sorted<T, const N: usize>(families: &Families<T>) -> [Ranked<T>; N] {
    let mut starts = [0u16; OPERATIONS * TYPES * UNITS + 1];
    each_rule!(rule in families => { starts[rule.head.rank(rule.unit as usize) + 1] += 1 });
    let mut rank = 1;
    while rank < OPERATIONS * TYPES * UNITS {
        starts[rank] += starts[rank - 1];
        rank += 1;
    }
    let mut sorted = [(0, &families[0][0][0]); N];
    each_rule!(rule in families => {
        let mut steps = rule.steps;
        while let [step, later @ ..] = steps {
            assert!(step.args.len() <= MOST_ARGS, "a step has too many operands");
            steps = later;
        }
        let rank = rule.head.rank(rule.unit as usize);
        sorted[starts[rank] as usize] = (rank as u32, rule);
        starts[rank] += 1;
    });
    sorted
}

/// The rules for one operation on one type.
struct Entry<T: 'static> {
    rules: Vec<&'static Rule<T>>,
    /// Where the rules of each unit start, and where the last end.
    bounds: [u16; UNITS + 1],
    /// For each unit, whether a rule accepts any operands.
    total: [bool; UNITS],
    /// A bit for each address space that a rule is for.
    spaces: u32,
}

type ByType<T> = [OnceLock<Entry<T>>; TYPES];

/// The rules that apply on one processor.
pub struct RuleIndex<T: 'static> {
    target: T,
    operations: Box<[OnceLock<Box<ByType<T>>>; OPERATIONS]>,
}

fn space_bit(space: AddressSpace) -> u32 {
    1u32.unbounded_shl(space.0.into())
}

impl<T: Target> RuleIndex<T> {
    /// The rules for `target`.
    pub fn new(target: T) -> Self {
        Self { target, operations: Box::new([const { OnceLock::new() }; OPERATIONS]) }
    }

    #[inline]
    fn entry(&self, head: Head) -> &Entry<T> {
        let (operation, ty) = head.key();
        let known = self.operations[operation].get().and_then(|by_type| by_type[ty].get());
        known.unwrap_or_else(|| self.first_use(head))
    }

    #[cold]
    fn first_use(&self, head: Head) -> &Entry<T> {
        let (operation, ty) = head.key();
        let by_type = self.operations[operation].get_or_init(|| Box::new([const { OnceLock::new() }; TYPES]));
        by_type[ty].get_or_init(|| self.pick_out(head))
    }

    fn pick_out(&self, head: Head) -> Entry<T> {
        let is_available = |rule: &Rule<T>| {
            let is_missing = |action| matches!(action, Action::Emit(opcode) if !self.target.supports(opcode));
            rule.requires.iter().all(|holds| holds(&self.target))
                && !rule.steps.iter().any(|step| is_missing(step.action))
        };
        let later = &T::rules()[T::rules().partition_point(|row| (row.0 as usize) < head.rank(0))..];
        let written = &later[..later.iter().take_while(|row| (row.0 as usize) < head.rank(UNITS)).count()];
        let mut rules = Vec::with_capacity(written.len());
        let (mut bounds, mut total, mut spaces) = ([0; UNITS + 1], [false; UNITS], 0);
        for &(_, rule) in written.iter().filter(|row| is_available(row.1)) {
            rules.push(rule);
            bounds[rule.unit as usize + 1..].fill(rules.len() as u16);
            total[rule.unit as usize] |= rule.is_total();
            spaces = rule.spaces.iter().fold(spaces, |spaces, &space| spaces | space_bit(space));
        }
        Entry { rules, bounds, total, spaces }
    }

    /// The rules for an operation.
    pub fn rules(&self, head: Head) -> &[&'static Rule<T>] {
        &self.entry(head).rules
    }

    /// Those of one unit, best first.
    #[inline]
    pub(crate) fn rules_of(&self, head: Head, unit: Unit) -> &[&'static Rule<T>] {
        let Entry { rules, bounds, .. } = self.entry(head);
        &rules[bounds[unit as usize].into()..bounds[unit as usize + 1].into()]
    }

    /// Whether `unit` can carry out the operation on any operands.
    #[inline]
    pub fn has(&self, head: Head, unit: Unit) -> bool {
        self.entry(head).total[unit as usize]
    }

    /// Whether any rule does the operation in `space`.
    pub(crate) fn reaches(&self, op: Op, ty: Ty, space: AddressSpace) -> bool {
        self.entry(Head::Op(op, ty)).spaces & space_bit(space) != 0
    }

    /// Whether the operation can be selected, however its operands are spread over the lanes.
    #[inline]
    pub fn is_legal(&self, op: Op, ty: Ty) -> bool {
        self.has(Head::Op(op, ty), if is_scalar_only(op, ty) { Unit::Scalar } else { Unit::Vector })
    }
}

/// Whether the scalar unit does the work even for operands that differ between lanes.
pub(crate) fn is_scalar_only(op: Op, ty: Ty) -> bool {
    ty == Ty::Bool || op.is_convergent() || matches!(op, Op::ScalarLoad | Op::FrameAddress)
}
