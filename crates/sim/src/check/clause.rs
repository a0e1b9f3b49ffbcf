//! With XNACK, a run of memory instructions of one kind may be replayed from its start.

use wavelift_isa::{Features, Flags, Unit};

use super::{Chip, hazard};
use crate::error::Checked;
use crate::op::Op;
use crate::regset::RegSet;

/// How much of a run LLVM keeps in mind.
const LLVM_LOOKBACK: u32 = 5;

/// The run that the latest instruction belongs to.
pub(super) struct Clause {
    chip: Chip,
    unit: Unit,
    length: u32,
    reads: RegSet,
    writes: RegSet,
}

impl Clause {
    pub fn new(chip: Chip) -> Option<Self> {
        let start = Self { chip, unit: Unit::Salu, length: 0, reads: RegSet::EMPTY, writes: RegSet::EMPTY };
        chip.has(Features::XNACK_REPLAY).then_some(start)
    }

    pub fn step(&mut self, op: &Op) -> Checked {
        let replays = match op.unit() {
            Unit::Smem => true,
            Unit::Vmem => self.chip.pedantic || self.chip.has(Features::BEFORE_GFX10),
            _ => false,
        };
        let continues =
            replays && op.unit() == self.unit && (self.chip.pedantic || self.length < LLVM_LOOKBACK);
        self.length = if continues { self.length.saturating_add(1) } else { 1 };
        let has_loaded = continues && !self.writes.is_empty();
        self.unit = op.unit();
        self.reads = self.reads.when(continues) | op.reads;
        self.writes = self.writes.when(continues) | op.writes;
        if has_loaded && (op.is(Flags::STORE) || self.writes.meets(&self.reads)) {
            return Err(hazard(
                "a replay of this run of memory instructions would see what the run changed",
                "s_nop",
            ));
        }
        Ok(())
    }
}
