//! The hazards of gfx11 in which the VALU forwards a result that is not ready, or only half of it.

use smallvec::SmallVec;
use wavelift_isa::{Depctr, Features, Flags, Reg, Unit};

use super::recent::Recent;
use super::step::Step;
use super::{Chip, Cure, Rules};
use crate::late::registers::regs;

const PARTIAL_FORWARDING: Features = Features::PARTIAL_FORWARDING_HAZARD.union(Features::WAVE64);
/// The VALU instructions after which a transcendental result is safe. So it is after two more of its kind.
const TRANSCENDENTAL_LIFETIME: u8 = 6;
/// The VALU instructions between two writes from which on they do not pair up.
const WRITE_LIFETIME: u8 = 3;
/// The VALU instructions after the second write from which on a pair is safe.
const PAIR_LIFETIME: u8 = 5;

#[derive(Clone, Copy, PartialEq)]
enum Event {
    /// A transcendental result, and whether another has followed it.
    Transcendental(Reg, bool),
    /// A VALU result, and whether the SALU has written EXEC since.
    Write(Reg, bool),
    /// Results from either side of a write to EXEC, which one instruction must not read together.
    Pair(Reg, Reg),
}

/// The results that are still being forwarded, aged in VALU instructions.
#[derive(Clone, Default)]
pub(super) struct Forwarding(Recent<Event>);

impl Event {
    #[inline]
    fn endangers(self, at: &Step) -> bool {
        match self {
            Self::Transcendental(result, _) => at.reads(result),
            Self::Write(..) => false,
            Self::Pair(before, after) => {
                let mut firsts = at.sources().filter(|source| source.overlaps(before));
                firsts.any(|first| at.sources().any(|second| second != first && second.overlaps(after)))
            }
        }
    }
}

impl Rules for Forwarding {
    #[inline]
    fn check(&self, _: &Chip, at: &Step, cure: &mut Cure) {
        let endangered = at.is_valu() && self.0.iter().any(|(event, _)| event.endangers(at));
        if endangered || !self.0.is_empty() && at.leaves() {
            cure.drain(Depctr::VaVdst);
        }
    }

    #[inline]
    fn advance(&mut self, chip: &Chip, at: &Step) {
        if at.is_valu() {
            self.advance_valu(chip, at);
        } else if at.is_vector_memory() || at.drains(Depctr::VaVdst) {
            self.0.clear();
        } else if at.unit == Unit::Salu && !self.0.is_empty() && at.writes_exec() {
            self.0.update(|event, _| {
                if let Event::Write(_, exec_written) = event {
                    *exec_written = true;
                }
            });
        }
    }

    fn join(&mut self, other: &Self) -> bool {
        self.0.join(&other.0)
    }
}

impl Forwarding {
    #[inline]
    fn advance_valu(&mut self, chip: &Chip, at: &Step) {
        let results = regs(at.defs).filter(|reg| reg.is_vgpr());
        if chip.target.has(PARTIAL_FORWARDING) {
            let mut earlier = SmallVec::<[Reg; 4]>::new();
            for (event, _) in self.0.iter() {
                if let Event::Write(reg, true) = event {
                    earlier.push(reg);
                }
            }
            self.0.tick(1);
            for result in results.clone() {
                for &before in earlier.iter().filter(|&&before| before != result) {
                    self.0.push(Event::Pair(before, result), PAIR_LIFETIME);
                }
                self.0.push(Event::Write(result, false), WRITE_LIFETIME);
            }
        } else {
            self.0.tick(1);
        }
        if at.has(Flags::TRANSCENDENTAL) && chip.target.has(Features::TRANS_USE_HAZARD) {
            self.0.update(|event, lifetime| match event {
                Event::Transcendental(_, true) => *lifetime = 0,
                Event::Transcendental(_, followed) => *followed = true,
                _ => {}
            });
            results.for_each(|result| {
                self.0.push(Event::Transcendental(result, false), TRANSCENDENTAL_LIFETIME)
            });
        }
    }
}
