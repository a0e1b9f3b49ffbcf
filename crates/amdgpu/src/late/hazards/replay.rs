//! With XNACK, a run of scalar or of vector memory instructions is replayed as a whole after a page fault,
//! so none of them may overwrite what any of them reads.

use wavelift_isa::{Features, Flags, Unit};

use super::step::Step;
use super::{Chip, Cure, Rules};
use crate::late::registers::{RegSet, regs};

/// The run that the last instruction belongs to.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Replay {
    unit: Option<Unit>,
    reads: RegSet,
    writes: RegSet,
}

impl Replay {
    fn add(&mut self, at: &Step) {
        regs(at.uses()).for_each(|reg| self.reads.insert(reg));
        regs(at.defs()).for_each(|reg| self.writes.insert(reg));
    }
}

impl Rules for Replay {
    #[inline]
    fn check(&self, _: &Chip, at: &Step, cure: &mut Cure) {
        if self.unit != Some(at.unit) {
            return;
        }
        let mut longer = self.clone();
        longer.add(at);
        // A replayed load must not see a later store to its address.
        let stores_after_load = at.has(Flags::STORE) && self.writes != RegSet::default();
        if stores_after_load || longer.reads.intersects(&longer.writes) {
            cure.delay(1);
        }
    }

    #[inline]
    fn advance(&mut self, chip: &Chip, at: &Step) {
        if !matches!(at.unit, Unit::Smem | Unit::Vmem) || !chip.target.has(Features::XNACK_REPLAY) {
            self.unit = None;
            return;
        }
        if self.unit != Some(at.unit) {
            *self = Self { unit: Some(at.unit), ..Self::default() };
        }
        self.add(at);
    }

    /// A branch ends a run, so only the block before can bring one, and it is always of the same unit.
    fn join(&mut self, other: &Self) -> bool {
        if other.unit.is_none() {
            return false;
        }
        let before = self.clone();
        self.unit = other.unit;
        self.reads.extend(&other.reads);
        self.writes.extend(&other.writes);
        *self != before
    }
}
