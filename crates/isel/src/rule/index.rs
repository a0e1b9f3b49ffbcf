//! The rules of one processor, by the operation that they select. Those of each are picked out on first use.

use std::sync::OnceLock;

use wavelift_ir::AddressSpace;
use wavelift_mir::{Op, Ty};

use super::table::{OPERATIONS, TYPES, UNITS, space_bit};
use super::{Action, Head, Row, Rule, Unit};
use crate::Target;

impl Head {
    /// The number of the operation or intrinsic, and that of the type.
    fn key(self) -> (usize, usize) {
        match self {
            Head::Op(op, ty) => (op as usize, ty as usize),
            Head::Intrinsic(intrinsic) => (Op::ALL.len() + intrinsic as usize, 0),
        }
    }
}

/// The rules for one operation on one type.
struct Entry<T: 'static> {
    rules: Vec<Row<T>>,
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
        let (written, generation) = (T::rules().rows(head), self.target.generation());
        let applies = |row: &&Row<T>| {
            row.generations.surely & generation != 0
                || row.generations.possibly & generation != 0 && is_available(row.rule)
        };
        let mut rules = Vec::with_capacity(written.len());
        let (mut bounds, mut total, mut spaces) = ([0; UNITS + 1], [false; UNITS], 0);
        for &row in written.iter().filter(applies) {
            rules.push(row);
            bounds[row.unit as usize + 1..].fill(rules.len() as u16);
            total[row.unit as usize] |= row.is_total;
            spaces |= row.spaces;
        }
        Entry { rules, bounds, total, spaces }
    }

    /// The rules for an operation.
    pub fn rules(&self, head: Head) -> &[Row<T>] {
        &self.entry(head).rules
    }

    /// Those of one unit, best first.
    #[inline]
    pub(crate) fn rules_of(&self, head: Head, unit: Unit) -> &[Row<T>] {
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
