//! Which registers wait on which counter, and how many later operations have joined it.

use smallvec::SmallVec;
use wavelift_isa::{Features, Inst, Reg, Target};

use super::counters::{Counter, Wait};
use crate::late::registers::{RegSet, regs};
use crate::late::traits::Traits;

/// The counters that can guard a register: all but `Store`.
const GUARDS: usize = 5;
/// More than any counter can hold.
const BEYOND_ANY_AGE: u8 = 64;
/// An index that no register has. It is guarded while a generic access is in flight.
pub(super) const GENERIC_ACCESS: Reg = Reg::new(Reg::FIRST_VGPR - 1, 1);
/// Another, which is guarded while a load to the LDS is in flight.
pub(super) const LDS_TRANSFER: Reg = Reg::new(Reg::FIRST_VGPR - 2, 1);

bitflags::bitflags! {
    /// The kinds of operation that may be in flight.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Events: u16 {
        const LOAD = 1 << 0;
        const STORE = 1 << 1;
        const SCRATCH_STORE = 1 << 2;
        const LDS = 1 << 3;
        const GDS = 1 << 4;
        /// Scalar memory and messages.
        const SCALAR = 1 << 5;
        /// gfx6 reading the data of a store.
        const STORE_DATA = 1 << 6;
        /// GDS reading its operands and EXEC.
        const GDS_DATA = 1 << 7;
        /// Exports reading their operands and EXEC, by where they go.
        const PIXEL_EXPORT = 1 << 8;
        const POSITION_EXPORT = 1 << 9;
        const PARAMETER_EXPORT = 1 << 10;
        /// The one kind on the export counter that writes its registers.
        const ATTRIBUTE_LOAD = 1 << 11;
        const SAMPLE = 1 << 12;

        const STORES = Self::STORE.bits() | Self::SCRATCH_STORE.bits();
        const EXPORTS = Self::PIXEL_EXPORT.bits() | Self::POSITION_EXPORT.bits() | Self::PARAMETER_EXPORT.bits();
        const READS_EXEC = Self::EXPORTS.bits() | Self::GDS_DATA.bits();
        /// While one of these is in flight, only a count of zero proves anything about its counter.
        const UNORDERED = Self::GDS.bits() | Self::SCALAR.bits() | Self::GDS_DATA.bits();
    }
}

const COUNTED_EVENTS: [(Counter, Events); 6] = [
    (Counter::Load, Events::LOAD),
    (Counter::Sample, Events::SAMPLE),
    (Counter::Store, Events::STORES),
    (Counter::Lds, Events::LDS.union(Events::GDS)),
    (Counter::Scalar, Events::SCALAR),
    (Counter::Export, Events::STORE_DATA.union(Events::READS_EXEC).union(Events::ATTRIBUTE_LOAD)),
];

/// A guarded register, with the number of later operations on each counter, or [`Wait::ANY`].
type Guarded = (u16, [u8; GUARDS]);

/// The scoreboard on an edge.
#[derive(Clone, Default)]
pub(super) struct InFlight {
    pub events: Events,
    /// By ascending register.
    guarded: SmallVec<[Guarded; 4]>,
}

/// Operations are numbered on each counter as they are issued, and a register holds the number of its last.
pub(super) struct Scoreboard {
    pub events: Events,
    issued: [u32; GUARDS],
    /// Operations up to this number are done.
    retired: [u32; GUARDS],
    numbers: Vec<[u32; GUARDS]>,
    /// Takes in every register that is still guarded.
    guarded: RegSet,
    events_on: [Events; Counter::ALL.len()],
    /// The events on the counters that can guard a register.
    guarding: Events,
    limits: Wait,
    generic_is_unordered: bool,
    merged: Vec<Guarded>,
}

impl Default for Scoreboard {
    fn default() -> Self {
        Self {
            events: Events::empty(),
            issued: [0; GUARDS],
            retired: [0; GUARDS],
            numbers: Vec::new(),
            guarded: RegSet::default(),
            events_on: Default::default(),
            guarding: Events::empty(),
            limits: Wait::NONE,
            generic_is_unordered: false,
            merged: Vec::new(),
        }
    }
}

impl Scoreboard {
    pub(super) fn reset(&mut self, target: &Target) {
        // Each block retires all earlier numbers, so those of the last function may stay.
        if self.issued.iter().any(|&issued| issued > u32::MAX / 16) {
            self.numbers.clear();
            self.issued = [0; GUARDS];
        }
        self.numbers.resize(Reg::COUNT, [0; GUARDS]);
        self.events_on = Default::default();
        for (counter, events) in COUNTED_EVENTS {
            self.events_on[counter.on(target) as usize] |= events;
        }
        self.guarding = !self.events_on[Counter::Store as usize];
        self.limits = Wait::limits(target);
        self.generic_is_unordered = target.has(Features::BEFORE_GFX10);
    }

    /// Counts an operation of kind `event` on `counter`, which guards `regs` until it is done.
    pub(super) fn issue(&mut self, counter: Counter, event: Events, regs: impl Iterator<Item = Reg>) {
        self.events |= event;
        let Some(issued) = self.issued.get_mut(counter as usize) else { return };
        *issued += 1;
        for reg in regs.filter(|reg| !reg.is_null()) {
            self.guarded.insert(reg);
            self.numbers[reg.indexes()].iter_mut().for_each(|numbers| numbers[counter as usize] = *issued);
        }
        if counter == Counter::Export {
            // The hardware stalls before this counter overflows.
            let done = issued.saturating_sub(self.limits[counter].into());
            self.retired[counter as usize] = self.retired[counter as usize].max(done);
        }
    }

    /// For each counter that guards part of `reg`, how many operations came after.
    #[inline]
    fn ages(&self, indexes: std::ops::Range<usize>) -> Option<[u8; GUARDS]> {
        let latest = self.numbers[indexes]
            .iter()
            .fold([0; GUARDS], |latest, numbers| std::array::from_fn(|i| latest[i].max(numbers[i])));
        (0..GUARDS).any(|i| latest[i] > self.retired[i]).then(|| {
            std::array::from_fn(|i| match latest[i] {
                number if number <= self.retired[i] => Wait::ANY,
                number => (self.issued[i] - number).min(u32::from(self.limits[Counter::ALL[i]]) - 1) as u8,
            })
        })
    }

    pub(super) fn is_unordered(&self, counter: Counter) -> bool {
        let may_be_generic = self.generic_is_unordered && matches!(counter, Counter::Load | Counter::Lds);
        let events = self.events & self.events_on[counter as usize];
        events.intersects(Events::UNORDERED)
            || counter == Counter::Export && events.bits().count_ones() > 1
            || may_be_generic && self.ages(GENERIC_ACCESS.indexes()).is_some()
    }

    #[inline]
    pub(super) fn guards_any(&self) -> bool {
        self.events.intersects(self.guarding)
    }

    /// How many instructions at the start of `insts` are arithmetic on registers that surely nothing guards.
    #[inline]
    pub(super) fn unaffected(&self, insts: &[Inst]) -> usize {
        if !self.guards_any() {
            return Traits::MORE_THAN_ARITHMETIC.distance_in(insts);
        }
        // No operand shows these.
        if self.events.intersects(Events::READS_EXEC) || self.guarded.may_hold(Reg::SCC) {
            return 0;
        }
        let is_unaffected = |inst: &&Inst| {
            !Traits::of(inst).contains(Traits::MORE_THAN_ARITHMETIC)
                && !regs(&inst.operands).any(|reg| self.guarded.may_hold(reg))
        };
        insts.iter().take_while(is_unaffected).count()
    }

    /// Tightens `wait` until no counter but `exempt` guards `reg`.
    #[inline]
    pub(super) fn require(&mut self, reg: Reg, exempt: Option<Counter>, wait: &mut Wait) {
        if self.guarded.may_hold(reg) {
            self.require_guarded(reg, exempt, wait);
        }
    }

    #[inline(never)]
    fn require_guarded(&mut self, reg: Reg, exempt: Option<Counter>, wait: &mut Wait) {
        let Some(ages) = self.ages(reg.indexes()) else { return self.guarded.remove(reg) };
        for (counter, age) in Counter::ALL.into_iter().zip(ages) {
            if age != Wait::ANY && Some(counter) != exempt {
                wait.tighten(counter, if self.is_unordered(counter) { 0 } else { age });
            }
        }
    }

    /// Carries out `wait`, and returns it without the counters that were idle.
    pub(super) fn complete(&mut self, mut wait: Wait) -> Wait {
        let unordered =
            Counter::ALL.map(|counter| !matches!(wait[counter], 0 | Wait::ANY) && self.is_unordered(counter));
        for counter in Counter::ALL {
            let (i, count) = (counter as usize, wait[counter]);
            if !self.events.intersects(self.events_on[i]) {
                wait[counter] = Wait::ANY;
            } else if count != Wait::ANY && !unordered[i] {
                if count == 0 {
                    self.events -= self.events_on[i];
                }
                if i < GUARDS {
                    self.retired[i] = self.retired[i].max(self.issued[i].saturating_sub(count.into()));
                }
            }
        }
        if !self.guards_any() {
            self.guarded = RegSet::default();
        }
        wait
    }

    pub(super) fn restore(&mut self, entering: &InFlight) {
        // Skipping ahead retires whatever the last block left, without touching its registers.
        self.retired = self.issued;
        self.issued = self.issued.map(|issued| issued + u32::from(BEYOND_ANY_AGE));
        self.events = entering.events;
        self.guarded = RegSet::default();
        for &(index, ages) in &entering.guarded {
            self.guarded.insert(Reg::new(index, 1));
            self.numbers[usize::from(index)] =
                std::array::from_fn(|i| self.issued[i] - u32::from(ages[i].min(BEYOND_ANY_AGE)));
        }
    }

    /// Makes `other` cover this state too: each register keeps the fewest later operations of any path.
    pub(super) fn join_into(&mut self, other: &mut InFlight) -> bool {
        let has_new_events = !other.events.contains(self.events);
        other.events |= self.events;
        (self.guards_any() && self.join_guarded_into(other)) | has_new_events
    }

    fn join_guarded_into(&mut self, other: &mut InFlight) -> bool {
        let (mut guarded, mut merged) = (self.guarded, std::mem::take(&mut self.merged));
        let mut theirs = other.guarded.iter().copied().peekable();
        merged.clear();
        guarded.retain(|index| {
            let Some(ours) = self.ages(index..index + 1) else { return false };
            let index = index as u16;
            merged.extend(std::iter::from_fn(|| theirs.next_if(|entry| entry.0 < index)));
            let (_, ages) = theirs.next_if(|entry| entry.0 == index).unwrap_or((index, ours));
            merged.push((index, std::array::from_fn(|i| ages[i].min(ours[i]))));
            true
        });
        merged.extend(theirs);
        let changed = merged[..] != other.guarded[..];
        if changed {
            other.guarded.clear();
            other.guarded.extend_from_slice(&merged);
        }
        (self.guarded, self.merged) = (guarded, merged);
        changed
    }
}
