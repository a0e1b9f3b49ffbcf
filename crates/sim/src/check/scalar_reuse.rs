//! An SGPR that a VALU has read is rewritten and then read again: on gfx11 in wave64 if it was read as a
//! lane mask, and on gfx12 if either half of its pair was ever read.

use wavelift_isa::{Depctr, Features, Flags, Format, Unit};

use super::{Chip, hazard};
use crate::error::Checked;
use crate::op::Op;
use crate::regset::RegSet;

pub(super) struct ScalarReuse {
    chip: Chip,
    /// The registers of which the VALU may hold an old copy.
    cached: RegSet,
    /// Those that have been rewritten since, with no wait.
    by_salu: RegSet,
    by_valu: RegSet,
}

impl ScalarReuse {
    pub fn new(chip: Chip) -> Option<Self> {
        let applies =
            chip.has(Features::SGPR_READ_HAZARD) || chip.has(Features::MASK_WRITE_HAZARD | Features::WAVE64);
        applies.then_some(Self {
            chip,
            cached: RegSet::EMPTY,
            by_salu: RegSet::EMPTY,
            by_valu: RegSet::EMPTY,
        })
    }

    pub fn step(&mut self, op: &Op) -> Checked {
        let gfx12 = self.chip.has(Features::SGPR_READ_HAZARD);
        let (reads, writes) = (op.named_reads & RegSet::SGPRS, op.named_writes & RegSet::SGPRS);
        if op.is_valu() || op.is_salu() {
            self.check(op, reads)?;
        }
        // The waits, and what stalls until the writes have landed anyway.
        let stalls =
            gfx12 && (op.unit() == Unit::Smem || matches!(op.info().format, Format::Buffer | Format::Image));
        let salu_reads = |registers: RegSet| gfx12 && op.is_salu() && reads.meets(&registers);
        let settles = |counter, registers: RegSet| {
            registers.when(stalls || op.drains(counter) || salu_reads(registers))
        };
        self.by_valu = self.by_valu
            - settles(Depctr::VaVcc, RegSet::VCC)
            - settles(Depctr::VaSdst, RegSet::SGPRS - RegSet::VCC);
        self.by_salu = self.by_salu.when(!stalls && !op.drains(Depctr::SaSdst));

        if op.is_valu() && gfx12 {
            self.cached |= reads.whole_pairs();
        }
        let rewritten = (writes & self.cached).when(!op.is(Flags::CALL));
        // LLVM holds that only the last write to either half of VCC counts, for both halves.
        let overwritten = RegSet::VCC.when(gfx12 && writes.meets(&RegSet::VCC));
        self.by_valu = (self.by_valu - overwritten.when(!self.chip.pedantic)) | rewritten.when(op.is_valu());
        self.by_salu = (self.by_salu - overwritten) | rewritten.when(op.is_salu());
        if !gfx12 {
            self.cached = (self.cached - writes) | op.mask_reads.when(op.is_valu());
            self.cached = self.cached.when(self.chip.pedantic || !op.leaves_function());
        }
        Ok(())
    }

    fn check(&self, op: &Op, reads: RegSet) -> Checked {
        let by_valu = self.by_valu.when(op.is_valu());
        let rewrites = [(self.by_salu, "sa_sdst"), (by_valu & RegSet::VCC, "va_vcc"), (by_valu, "va_sdst")];
        for (rewritten, counter) in rewrites {
            if let Some(reg) = (rewritten & reads).last() {
                return Err(hazard(
                    &format!("{reg} was read by a VALU, rewritten, and is read again"),
                    format!("a wait on {counter}"),
                ));
            }
        }
        Ok(())
    }
}
