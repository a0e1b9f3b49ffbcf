//! The rules of one processor, by the operation that they select. Those of each are picked out on first use.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use wavelift_flow::set_bits;
use wavelift_mir::{Op, Ty};

use super::table::{Form, MOST_ROWS};
use super::{Action, Head, Row, Rule, Spaces, Unit};
use crate::Target;
use crate::traits::Traits;

/// The rows of one operation and unit that apply. It is one word, so that threads can share it with no lock.
#[derive(Clone, Copy)]
struct Entry(u64);

impl Entry {
    /// Below these bits is one for each row.
    const IS_TOTAL: u64 = 1 << MOST_ROWS;
    const IS_KNOWN: u64 = 2 << MOST_ROWS;

    #[inline]
    fn rows<T: Target>(self, first: usize) -> impl Iterator<Item = &'static Row<T>> {
        set_bits(self.0 & (Self::IS_TOTAL - 1)).map(move |bit| T::rules().row(first + bit))
    }
}

/// The rules that apply on one processor.
pub struct RuleIndex<T: 'static> {
    target: T,
    /// By the number of the first row. By head and unit they would fill many pages, for a process to touch.
    entries: Box<[AtomicU64]>,
    /// For each operation, a bit for each type on which it has been found legal.
    legal: Box<[AtomicU32; Op::ALL.len()]>,
}

impl<T: Target> RuleIndex<T> {
    /// The rules for `target`.
    pub fn new(target: T) -> Self {
        let mut entries: Box<[_]> = (0..T::rules().len() + 1).map(|_| AtomicU64::new(0)).collect();
        entries[0] = AtomicU64::new(Entry::IS_KNOWN);
        Self { target, entries, legal: Box::new([const { AtomicU32::new(0) }; _]) }
    }

    #[inline]
    fn entry(&self, first: usize) -> Entry {
        match self.entries[first].load(Relaxed) {
            0 => self.pick_out(first),
            known => Entry(known),
        }
    }

    #[cold]
    fn pick_out(&self, first: usize) -> Entry {
        let is_available = |rule: &Rule<T>| {
            let is_missing = |action| matches!(action, Action::Emit(opcode) if !self.target.supports(opcode));
            rule.requires.iter().all(|holds| holds(&self.target))
                && !rule.steps.iter().any(|step| is_missing(step.action))
        };
        let (generation, mut entry) = (self.target.generation(), Entry::IS_KNOWN);
        for bit in 0.. {
            let row = T::rules().row(first + bit);
            if row.generations.surely & generation != 0
                || row.generations.possibly & generation != 0 && is_available(row.rule)
            {
                entry |= 1 << bit | if matches!(row.form, Form::Partial) { 0 } else { Entry::IS_TOTAL };
            }
            if !row.has_next {
                break;
            }
        }
        self.entries[first].store(entry, Relaxed);
        Entry(entry)
    }

    /// The rules for an operation.
    pub fn rules(&self, head: Head) -> impl Iterator<Item = &'static Row<T>> {
        [Unit::Vector, Unit::Scalar, Unit::Flag].into_iter().flat_map(move |unit| self.rules_of(head, unit))
    }

    /// Whether there is any.
    pub(crate) fn has_any(&self, head: Head) -> bool {
        [Unit::Vector, Unit::Scalar, Unit::Flag]
            .iter()
            .any(|&unit| self.rules_of(head, unit).next().is_some())
    }

    /// Those of one unit, best first.
    #[inline]
    pub(crate) fn rules_of(&self, head: Head, unit: Unit) -> impl Iterator<Item = &'static Row<T>> + use<T> {
        let first = T::rules().first(head, unit);
        self.entry(first).rows(first)
    }

    /// Whether `unit` can carry out the operation on any operands.
    #[inline]
    pub fn has(&self, head: Head, unit: Unit) -> bool {
        self.entry(T::rules().first(head, unit)).0 & Entry::IS_TOTAL != 0
    }

    /// The address spaces in which any rule does the operation.
    pub(crate) fn spaces(&self, op: Op, ty: Ty) -> Spaces {
        self.rules(Head::Op(op, ty)).fold(Spaces::default(), |spaces, row| spaces.union(row.needs.spaces()))
    }

    /// Whether the operation can be selected, however its operands are spread over the lanes.
    #[inline]
    pub fn is_legal(&self, op: Op, ty: Ty) -> bool {
        const { assert!(Ty::ALL.len() <= u32::BITS as usize) };
        self.legal[op as usize].load(Relaxed) >> ty as u32 & 1 != 0 || self.find_legal(op, ty)
    }

    #[inline(never)]
    fn find_legal(&self, op: Op, ty: Ty) -> bool {
        let unit = if Traits::of(op).is_scalar_only(ty) { Unit::Scalar } else { Unit::Vector };
        let is_legal = self.has(Head::Op(op, ty), unit);
        if is_legal {
            self.legal[op as usize].fetch_or(1 << ty as u32, Relaxed);
        }
        is_legal
    }
}
