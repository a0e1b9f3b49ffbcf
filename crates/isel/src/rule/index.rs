//! The rules of one processor, by the operation that they select. Those of each are picked out on first use.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use wavelift_ir::AddressSpace;
use wavelift_mir::{Op, Ty};

use super::table::{HEADS, MOST_ROWS, UNITS, space_bit};
use super::{Action, Head, Row, Rule, Unit};
use crate::Target;

/// The rows of one operation and unit that apply. It is one word, so that threads can share it with no lock.
#[derive(Clone, Copy)]
struct Entry(u64);

impl Entry {
    /// Below these bits is one for each row, and above them the number of the first.
    const IS_TOTAL: u64 = 1 << MOST_ROWS;
    const IS_KNOWN: u64 = 2 << MOST_ROWS;
    const FIRST_ROW_SHIFT: usize = MOST_ROWS + 2;

    #[inline]
    fn rows<T: Target>(self) -> impl Iterator<Item = &'static Row<T>> {
        let (first, mut rest) = ((self.0 >> Self::FIRST_ROW_SHIFT) as usize, self.0 & (Self::IS_TOTAL - 1));
        std::iter::from_fn(move || {
            let next = (rest != 0).then(|| first + rest.trailing_zeros() as usize)?;
            rest &= rest - 1;
            Some(T::rules().row(next))
        })
    }
}

/// The rules that apply on one processor.
pub struct RuleIndex<T: 'static> {
    target: T,
    entries: Box<[[AtomicU64; UNITS]; HEADS]>,
}

impl<T: Target> RuleIndex<T> {
    /// The rules for `target`.
    pub fn new(target: T) -> Self {
        Self { target, entries: Box::new([const { [const { AtomicU64::new(0) }; UNITS] }; HEADS]) }
    }

    #[inline]
    fn entry(&self, head: Head, unit: Unit) -> Entry {
        let slot = &self.entries[head.number()][unit as usize];
        match slot.load(Relaxed) {
            0 => self.pick_out(head, unit, slot),
            known => Entry(known),
        }
    }

    #[cold]
    fn pick_out(&self, head: Head, unit: Unit, slot: &AtomicU64) -> Entry {
        let is_available = |rule: &Rule<T>| {
            let is_missing = |action| matches!(action, Action::Emit(opcode) if !self.target.supports(opcode));
            rule.requires.iter().all(|holds| holds(&self.target))
                && !rule.steps.iter().any(|step| is_missing(step.action))
        };
        let (numbers, generation) = (T::rules().numbers(head, unit), self.target.generation());
        let mut entry = (numbers.start as u64) << Entry::FIRST_ROW_SHIFT | Entry::IS_KNOWN;
        for (bit, row) in numbers.map(|number| T::rules().row(number)).enumerate() {
            if row.generations.surely & generation != 0
                || row.generations.possibly & generation != 0 && is_available(row.rule)
            {
                entry |= 1 << bit | if row.is_total { Entry::IS_TOTAL } else { 0 };
            }
        }
        slot.store(entry, Relaxed);
        Entry(entry)
    }

    /// The rules for an operation.
    pub fn rules(&self, head: Head) -> impl Iterator<Item = &'static Row<T>> {
        [Unit::Vector, Unit::Scalar, Unit::Flag].into_iter().flat_map(move |unit| self.rules_of(head, unit))
    }

    /// Whether there is any.
    pub(crate) fn has_any(&self, head: Head) -> bool {
        self.rules(head).next().is_some()
    }

    /// Those of one unit, best first.
    #[inline]
    pub(crate) fn rules_of(&self, head: Head, unit: Unit) -> impl Iterator<Item = &'static Row<T>> + use<T> {
        self.entry(head, unit).rows()
    }

    /// Whether `unit` can carry out the operation on any operands.
    #[inline]
    pub fn has(&self, head: Head, unit: Unit) -> bool {
        self.entry(head, unit).0 & Entry::IS_TOTAL != 0
    }

    /// Whether any rule does the operation in `space`.
    pub(crate) fn reaches(&self, op: Op, ty: Ty, space: AddressSpace) -> bool {
        self.rules(Head::Op(op, ty)).any(|row| row.spaces & space_bit(space) != 0)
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
