//! Hazards: pairs of instructions that the hardware does not keep apart by itself.
//!
//! Each family of rules is a small state that follows the code along every path. Before an instruction it
//! is asked for a cure, and it then sees the cure go by like any other instruction, so one cure serves every
//! rule that it can. Nothing is left pending across a call or return.

mod distances;
mod forwarding;
mod matrix;
mod rdna1;
mod recent;
mod replay;
mod scalar_writes;
mod step;
mod successors;
#[cfg(test)]
mod tests;

use wavelift_isa::{Code, Depctr, Features, Generation, Inst, Opcode, Operand, Target};

use super::Entry;
use super::flow::{Flow, Site, Tracker};
use super::traits::Traits;
use distances::{Distances, Spacing};
use forwarding::{PartialForwarding, Transcendentals};
use rdna1::Rdna1;
use replay::Replay;
use scalar_writes::{MaskWrites, PairWrites};
use step::{EPILOG, Step};
use successors::Successors;
pub(super) use successors::minds_succession;

/// The most wait states of one `s_nop`.
const MAX_NOP_STATES: u8 = 8;

#[derive(Default)]
pub(super) struct Hazards {
    distances: Distances,
    gcn: Flow<(Spacing, Replay)>,
    gfx10: Flow<(Rdna1, (Replay, Successors))>,
    gfx11: Flow<((Transcendentals, PartialForwarding), (MaskWrites, Successors))>,
    gfx11_wave32: Flow<(Transcendentals, Successors)>,
    gfx12: Flow<(PairWrites, Successors)>,
}

impl Hazards {
    pub(super) fn cure(&mut self, target: &Target, code: &mut Code, entry: Entry) {
        let mut present = Traits::all();
        if target.has(Features::GFX10_PLUS) {
            present = Traits::among(code.insts());
        } else {
            self.distances.select(target);
        }
        let chip = Chip { target, distances: &self.distances, present };
        match target.generation() {
            Generation::Gfx12 => chip.run(&mut self.gfx12, code, entry),
            Generation::Gfx11 if !target.is_wave64() => chip.run(&mut self.gfx11_wave32, code, entry),
            Generation::Gfx11 => chip.run(&mut self.gfx11, code, entry),
            Generation::Gfx10 => chip.run(&mut self.gfx10, code, entry),
            _ => chip.run(&mut self.gcn, code, entry),
        }
    }
}

/// What rules know of the target and the code.
struct Chip<'a> {
    target: &'a Target,
    distances: &'a Distances,
    /// Takes in the traits of every instruction.
    present: Traits,
}

impl Chip<'_> {
    #[inline(never)]
    fn run<R: Rules>(&self, flow: &mut Flow<R>, code: &mut Code, entry: Entry) {
        let mut at_entry = R::default();
        if entry == Entry::Called {
            at_entry.enter(self);
        }
        if at_entry.minds(self).intersects(self.present) {
            flow.run(code, &mut Curer { chip: self, state: R::default() }, at_entry);
        }
    }
}

/// The state of a family of rules. The default has nothing pending.
trait Rules: Default + Clone {
    /// The instructions that can need a cure or change the state, as it is now.
    fn minds(&self, _: &Chip) -> Traits {
        Traits::all()
    }
    /// Adds to `cure` what must come before `at`.
    fn check(&self, chip: &Chip, at: &Step, cure: &mut Cure);
    /// Passes over `at`.
    fn advance(&mut self, chip: &Chip, at: &Step);
    /// Takes in what is pending on another path, and says whether any of it was new.
    fn join(&mut self, other: &Self) -> bool;
    /// Assumes the worst of a caller.
    fn enter(&mut self, _: &Chip) {}
}

impl<A: Rules, B: Rules> Rules for (A, B) {
    #[inline(always)]
    fn minds(&self, chip: &Chip) -> Traits {
        self.0.minds(chip) | self.1.minds(chip)
    }

    #[inline(always)]
    fn check(&self, chip: &Chip, at: &Step, cure: &mut Cure) {
        self.0.check(chip, at, cure);
        self.1.check(chip, at, cure);
    }

    #[inline(always)]
    fn advance(&mut self, chip: &Chip, at: &Step) {
        self.0.advance(chip, at);
        self.1.advance(chip, at);
    }

    fn join(&mut self, other: &Self) -> bool {
        self.0.join(&other.0) | self.1.join(&other.1)
    }

    fn enter(&mut self, chip: &Chip) {
        self.0.enter(chip);
        self.1.enter(chip);
    }
}

/// Sets the bits of `other` in `own`, and says whether any was clear.
fn grow<T: Copy + PartialEq + std::ops::BitOr<Output = T>>(own: &mut T, other: T) -> bool {
    std::mem::replace(own, *own | other) != *own
}

/// What the rules want before an instruction.
struct Cure {
    depctr: u16,
    inst: Option<Inst>,
    states: u8,
}

impl Cure {
    /// Asks for a wait until `field` is zero.
    fn drain(&mut self, field: Depctr) {
        self.depctr &= field.drained();
    }

    /// Asks for `inst`.
    fn execute(&mut self, inst: Inst) {
        self.inst = Some(inst);
    }

    /// Asks for `states` instructions of any kind.
    fn delay(&mut self, states: u8) {
        self.states = self.states.max(states);
    }

    fn is_needed(&self) -> bool {
        self.depctr != Depctr::NONE || self.inst.is_some() || self.states > 0
    }

    /// The instruction to insert first. No-ops come last, since every other cure counts as one.
    fn first(&self) -> Inst {
        let with_field = |opcode, field: u16| Inst::new(opcode, &[Operand::Imm(field.into())]);
        if self.depctr != Depctr::NONE {
            return with_field(Opcode::S_WAITCNT_DEPCTR, self.depctr);
        }
        self.inst.unwrap_or_else(|| with_field(Opcode::S_NOP, (self.states.min(MAX_NOP_STATES) - 1).into()))
    }
}

struct Curer<'a, R> {
    chip: &'a Chip<'a>,
    state: R,
}

impl<R: Rules> Curer<'_, R> {
    /// Cures and passes over instructions that issue at once.
    #[inline(always)]
    fn issue<const N: usize>(&mut self, steps: [Step; N], site: &mut Site) {
        loop {
            let mut cure = Cure { depctr: Depctr::NONE, inst: None, states: 0 };
            for at in &steps {
                self.state.check(self.chip, at, &mut cure);
            }
            if !cure.is_needed() {
                break;
            }
            self.insert(cure.first(), site);
        }
        for at in &steps {
            self.state.advance(self.chip, at);
        }
    }

    #[cold]
    fn insert(&mut self, cure: Inst, site: &mut Site) {
        self.state.advance(self.chip, &Step::new(&cure));
        site.insert(cure);
    }
}

impl<R: Rules> Tracker for Curer<'_, R> {
    type Snapshot = R;

    fn restore(&mut self, entering: &R) {
        self.state.clone_from(entering);
    }

    #[inline(always)]
    fn ignored(&self, insts: &[Inst]) -> usize {
        let minded = self.state.minds(self.chip);
        if minded.contains(Traits::ANY) { 0 } else { (minded | Traits::TERMINATOR).distance_in(insts) }
    }

    #[inline(always)]
    fn step(&mut self, inst: &Inst, site: &mut Site) {
        self.issue([Step::new(inst)], site);
    }

    fn step_pair(&mut self, halves: [&Inst; 2], site: &mut Site) {
        self.issue(halves.map(Step::new), site);
    }

    fn enter_epilog(&mut self, site: &mut Site) {
        self.step(&Inst::new(EPILOG, &[]), site);
    }

    fn join_into(&mut self, snapshot: &mut R) -> bool {
        snapshot.join(&self.state)
    }
}
