//! The hazards of gfx11 in which the VALU forwards a result that is not ready, or only half of it.
//!
//! Time passes in VALU instructions here, and any vector memory instruction waits for all results.

use wavelift_isa::{Depctr, Features, Flags, Form, Reg, Unit};

use super::recent::Recent;
use super::step::Step;
use super::{Chip, Cure, Rules};
use crate::late::registers::regs;
use crate::late::traits::Traits;

/// The age at which a transcendental result is safe. So it is after two more of its kind.
const TRANSCENDENTAL_LIFETIME: u8 = 6;
/// The age at which a result no longer pairs up with a new one.
const RESULT_LIFETIME: usize = 3;
/// The age at which a pair is safe.
const PAIR_LIFETIME: usize = 5;
const PARTIAL_FORWARDING: Features = Features::PARTIAL_FORWARDING_HAZARD.union(Features::WAVE64);

fn awaits_results(at: &Step) -> bool {
    at.is_vector_memory() || at.drains(Depctr::VaVdst)
}

/// The recent transcendental results, and whether another has followed each.
#[derive(Clone, Default)]
pub(super) struct Transcendentals(Recent<(Reg, bool)>);

impl Rules for Transcendentals {
    #[inline(always)]
    fn minds(&self, _: &Chip) -> Traits {
        if self.0.is_empty() { Traits::TRANSCENDENTAL } else { Traits::ANY }
    }

    #[inline(always)]
    fn check(&self, _: &Chip, at: &Step, cure: &mut Cure) {
        if !self.0.is_empty() && self.endanger(at) {
            cure.drain(Depctr::VaVdst);
        }
    }

    #[inline(always)]
    fn advance(&mut self, chip: &Chip, at: &Step) {
        if !self.0.is_empty() || at.has(Flags::TRANSCENDENTAL) {
            self.pass(chip, at);
        }
    }

    fn join(&mut self, other: &Self) -> bool {
        self.0.join(&other.0)
    }
}

impl Transcendentals {
    #[inline(never)]
    fn endanger(&self, at: &Step) -> bool {
        at.leaves() || at.is_valu() && self.0.iter().any(|((result, _), _)| at.reads(result))
    }

    #[inline(never)]
    fn pass(&mut self, chip: &Chip, at: &Step) {
        if awaits_results(at) {
            self.0.clear();
        } else if at.is_valu() && at.inst.form != Form::Paired {
            // A pair counts once, at its second half.
            self.0.tick(1);
        }
        if at.has(Flags::TRANSCENDENTAL) && chip.target.has(Features::TRANS_USE_HAZARD) {
            self.0.update(|(_, followed), lifetime| {
                if std::mem::replace(followed, true) {
                    *lifetime = 0;
                }
            });
            regs(at.defs()).for_each(|result| self.0.push((result, false), TRANSCENDENTAL_LIFETIME));
        }
    }
}

/// A set of VGPRs by their numbers modulo 64. It costs a rare needless wait, and keeps the state small where
/// the many paths of divergent code meet.
type Vgprs = u64;

fn vgprs(reg: Reg) -> Vgprs {
    if reg.is_vgpr() { ((1 << reg.dwords()) - 1 as Vgprs).rotate_left(reg.number().into()) } else { 0 }
}

/// In wave64, one instruction must not read results from both sides of an SALU write to EXEC. Each array is
/// indexed by age.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct PartialForwarding {
    results: [Vgprs; RESULT_LIFETIME],
    /// Those of the results that a write to EXEC has followed.
    before_exec: [Vgprs; RESULT_LIFETIME],
    /// The earlier results of the pairs that were completed at each age.
    firsts: [Vgprs; PAIR_LIFETIME],
    /// The results that completed them.
    seconds: [Vgprs; PAIR_LIFETIME],
}

fn any(sets: &[Vgprs]) -> Vgprs {
    sets.iter().fold(0, |all, set| all | set)
}

/// Ages every set by one, and adds `newest`.
fn shift<const N: usize>(sets: &mut [Vgprs; N], newest: Vgprs) {
    *sets = std::array::from_fn(|age| if age == 0 { newest } else { sets[age - 1] });
}

impl PartialForwarding {
    fn reads_pair(&self, at: &Step) -> bool {
        let (read, sources) = (at.sources().fold(0, |all, reg| all | vgprs(reg)), at.sources());
        self.firsts.iter().zip(&self.seconds).filter(|&(a, b)| a & read != 0 && b & read != 0).any(
            |(a, b)| {
                let mut firsts = sources.clone().filter(|&first| vgprs(first) & a != 0);
                firsts.any(|first| sources.clone().any(|second| second != first && vgprs(second) & b != 0))
            },
        )
    }
}

impl Rules for PartialForwarding {
    #[inline]
    fn check(&self, chip: &Chip, at: &Step, cure: &mut Cure) {
        if !chip.target.has(PARTIAL_FORWARDING) {
            return;
        }
        let endangered = at.is_valu() && any(&self.seconds) != 0 && self.reads_pair(at);
        if endangered || at.leaves() && *self != Self::default() {
            cure.drain(Depctr::VaVdst);
        }
    }

    #[inline]
    fn advance(&mut self, chip: &Chip, at: &Step) {
        if !chip.target.has(PARTIAL_FORWARDING) {
            return;
        }
        if at.is_valu() {
            let written = regs(at.defs()).fold(0, |all, reg| all | vgprs(reg));
            let earlier = if written != 0 { any(&self.before_exec) } else { 0 };
            shift(&mut self.firsts, earlier);
            shift(&mut self.seconds, if earlier != 0 { written } else { 0 });
            shift(&mut self.before_exec, 0);
            shift(&mut self.results, written);
        } else if awaits_results(at) {
            *self = Self::default();
        } else if at.unit == Unit::Salu && at.writes_exec() {
            self.before_exec = self.results;
        }
    }

    fn join(&mut self, other: &Self) -> bool {
        let before = *self;
        let add = |own: &mut [Vgprs], theirs: &[Vgprs]| own.iter_mut().zip(theirs).for_each(|(a, b)| *a |= b);
        add(&mut self.results, &other.results);
        add(&mut self.before_exec, &other.before_exec);
        add(&mut self.firsts, &other.firsts);
        add(&mut self.seconds, &other.seconds);
        *self != before
    }
}
