//! The hazards of gfx11 and gfx12 in which the VALU keeps a copy of SGPRs that it has read, so that a later
//! write to them must be waited for before the next read.

use wavelift_isa::{Depctr, Features, Flags, Format, Kind, Reg, Unit};

use super::step::Step;
use super::{Chip, Cure, Rules, grow};
use crate::late::registers::{Scalars, scalars, scalars_of};

const VCC: Scalars = scalars(Reg::VCC);
/// The SGPRs, VCC and the trap temporaries: all below M0.
const AFFECTED: Scalars = (1 << Reg::M0.index()) - 1;
const RETURN_ADDRESS: Scalars = scalars(Reg::sgpr(30, 2));
const MASK_WRITES: Features = Features::MASK_WRITE_HAZARD.union(Features::WAVE64);

/// The registers that the VALU may have a copy of, and those of them whose new value is not committed.
#[derive(Clone, Default)]
struct Copies {
    held: Scalars,
    salu_written: Scalars,
    valu_written: Scalars,
}

impl Copies {
    fn is_settled(&self) -> bool {
        self.salu_written | self.valu_written == 0
    }

    /// Asks for the waits after which `at` can read `reads`, or leave.
    #[inline]
    fn check(&self, at: &Step, reads: Scalars, cure: &mut Cure) {
        let reads = if at.leaves() { AFFECTED } else { reads };
        if reads & self.salu_written != 0 {
            cure.drain(Depctr::SaSdst);
        }
        // The scalar unit waits for a VALU result by itself.
        let from_valu = if at.unit == Unit::Salu && !at.leaves() { 0 } else { reads & self.valu_written };
        if from_valu & VCC != 0 {
            cure.drain(Depctr::VaVcc);
        }
        if from_valu & !VCC != 0 {
            cure.drain(Depctr::VaSdst);
        }
    }

    /// Notes the writes that the SALU instruction `at` waits for, openly or by reading `reads`.
    #[inline]
    fn settle(&mut self, at: &Step, reads: Scalars) {
        self.valu_written &= !reads;
        if at.has(Flags::WAIT) {
            let drained = |field, registers: Scalars| if at.drains(field) { registers } else { 0 };
            self.salu_written &= !drained(Depctr::SaSdst, AFFECTED);
            self.valu_written &= !(drained(Depctr::VaVcc, VCC) | drained(Depctr::VaSdst, !VCC));
        }
    }

    #[inline]
    fn write(&mut self, at: &Step, registers: Scalars) {
        *if at.is_valu() { &mut self.valu_written } else { &mut self.salu_written } |= registers;
    }

    fn join(&mut self, other: &Self) -> bool {
        grow(&mut self.held, other.held)
            | grow(&mut self.salu_written, other.salu_written)
            | grow(&mut self.valu_written, other.valu_written)
    }

    /// A caller has settled everything but the write that the call itself makes.
    const fn after_caller() -> Self {
        Self { held: AFFECTED, salu_written: RETURN_ADDRESS, valu_written: 0 }
    }
}

/// gfx11 in wave64: the copy is made by reading a lane mask, and lasts until the next write.
#[derive(Clone, Default)]
pub(super) struct MaskWrites(Copies);

impl Rules for MaskWrites {
    #[inline]
    fn check(&self, _: &Chip, at: &Step, cure: &mut Cure) {
        if !self.0.is_settled() {
            self.0.check(at, scalars_of(at.uses()), cure);
        }
    }

    #[inline]
    fn advance(&mut self, chip: &Chip, at: &Step) {
        if !chip.target.has(MASK_WRITES) {
            return;
        }
        match at.unit {
            Unit::Valu => {}
            // A read by the SALU waits for the write, but nothing says that it refreshes the VALU's copy.
            Unit::Salu => self.0.settle(at, 0),
            _ => return,
        }
        let writes = scalars_of(at.defs());
        if writes & self.0.held != 0 {
            self.0.write(at, writes);
            self.0.held &= !writes;
        }
        // A carry chain's own write does not disturb its read, and does not end it either.
        let takes_mask =
            at.info.uses().last().is_some_and(|spec| matches!(spec.kind, Kind::LaneMask | Kind::Vcc));
        if takes_mask && at.is_valu() {
            self.0.held |= scalars_of(&at.uses()[at.uses().len() - 1..]) & AFFECTED;
        }
        if at.has(Flags::CALL) {
            self.0.held = AFFECTED;
        }
    }

    fn join(&mut self, other: &Self) -> bool {
        self.0.join(&other.0)
    }

    fn enter(&mut self, chip: &Chip) {
        if chip.target.has(MASK_WRITES) {
            self.0 = Copies::after_caller();
        }
    }
}

/// gfx12: the copy is made by any read of either half of a pair, and lasts for good.
#[derive(Clone, Default)]
pub(super) struct PairWrites(Copies);

/// `registers` and the other halves of their pairs.
const fn whole_pairs(registers: Scalars) -> Scalars {
    const EVEN: Scalars = Scalars::MAX / 3;
    let even = (registers | registers >> 1) & EVEN;
    even | even << 1
}

/// `registers` with all of VCC if they have half, since one flag covers both.
const fn with_whole_vcc(registers: Scalars) -> Scalars {
    if registers & VCC != 0 { registers | VCC } else { registers }
}

impl Rules for PairWrites {
    #[inline]
    fn check(&self, _: &Chip, at: &Step, cure: &mut Cure) {
        if !self.0.is_settled() && matches!(at.unit, Unit::Salu | Unit::Valu) {
            self.0.check(at, scalars_of(at.uses()), cure);
        }
    }

    #[inline]
    fn advance(&mut self, _: &Chip, at: &Step) {
        match at.unit {
            Unit::Valu => self.0.held |= whole_pairs(scalars_of(at.uses())) & AFFECTED,
            Unit::Salu => self.0.settle(at, with_whole_vcc(scalars_of(at.uses()))),
            _ => {
                // These wait for every scalar write before they start.
                if matches!(at.info.format, Format::Smem | Format::Buffer | Format::Image) {
                    (self.0.salu_written, self.0.valu_written) = (0, 0);
                }
                return;
            }
        }
        if at.has(Flags::CALL) {
            self.0.held = AFFECTED;
        }
        let writes = with_whole_vcc(scalars_of(at.defs()) & self.0.held);
        // A later write to VCC settles the SALU's. The VALU's may still be on its way, so it keeps its wait.
        self.0.salu_written &= !(writes & VCC);
        self.0.write(at, writes);
    }

    fn join(&mut self, other: &Self) -> bool {
        self.0.join(&other.0)
    }

    fn enter(&mut self, _: &Chip) {
        self.0 = Copies::after_caller();
    }
}
