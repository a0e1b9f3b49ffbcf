//! The wait counters. A memory operation takes effect at once, but its registers stay off limits until a
//! wait proves that it has finished.

use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;

use wavelift_isa::{
    CombinedWait, Control, Features, Flags, Format, Opcode, Reg, Role, Sampling, Unit, Waitcnt,
};

use super::{Chip, hazard};
use crate::error::{Checked, FaultKind};
use crate::exec::{DEALLOCATE_VGPRS, Reached};
use crate::op::Op;
use crate::regset::RegSet;

/// The counters of gfx12. Earlier generations count `Sample` and, before gfx10, `Store` with `Load`, and
/// `Scalar` with `Lds`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Counter {
    Load,
    Store,
    Lds,
    Scalar,
    Export,
    Sample,
}

const COUNTERS: [Counter; 6] =
    [Counter::Load, Counter::Store, Counter::Lds, Counter::Scalar, Counter::Export, Counter::Sample];

fn is_sample(op: &Op) -> bool {
    op.info().sampling.intersects(Sampling::SAMPLER | Sampling::GATHER)
}

/// An operation that may not have finished.
struct Event {
    op: Rc<Op>,
    /// Whether it finishes after the earlier ordered events of its counter, and before the later ones.
    ordered: bool,
    in_scratch: bool,
    lds_stores: Vec<Range<u64>>,
}

/// On the export counter, only operations that go to the same place finish in order.
fn queue(op: &Op) -> &'static str {
    match (op.info().format, op.immediate()) {
        (Format::Export, 12..=16) => "positions",
        (Format::Export, 32..) => "parameters",
        (Format::Export, _) => "pixels",
        (Format::LdsDirect, _) => "attributes",
        _ => "memory",
    }
}

pub(super) struct Counters {
    chip: Chip,
    /// For each counter, oldest first.
    pending: [VecDeque<Event>; COUNTERS.len()],
    /// The registers that pending events hold.
    busy: RegSet,
    /// Whether VCCZ may disagree with VCC.
    stale_vccz: bool,
}

impl Counters {
    pub fn new(chip: Chip) -> Self {
        Self { chip, pending: Default::default(), busy: RegSet::EMPTY, stale_vccz: false }
    }

    fn physical(&self, counter: Counter) -> Counter {
        match counter {
            Counter::Store if self.chip.has(Features::BEFORE_GFX10) => Counter::Load,
            Counter::Sample if self.chip.has(Features::BEFORE_GFX12) => Counter::Load,
            Counter::Scalar if self.chip.has(Features::BEFORE_GFX12) => Counter::Lds,
            _ => counter,
        }
    }

    fn name(&self, counter: Counter) -> &'static str {
        let names = match self.chip.has(Features::GFX12_PLUS) {
            true => ["loadcnt", "storecnt", "dscnt", "kmcnt", "expcnt", "samplecnt"],
            false => ["vmcnt", "vscnt", "lgkmcnt", "lgkmcnt", "expcnt", "vmcnt"],
        };
        names[counter as usize]
    }

    /// The largest count, which as the operand of a wait means no wait.
    fn capacity(&self, counter: Counter) -> usize {
        let max = Waitcnt::max(&self.chip);
        [max.vm, 63, max.lgkm, 31, max.exp, 63][counter as usize].into()
    }

    fn events(&self) -> impl Iterator<Item = (Counter, &Event)> {
        COUNTERS
            .into_iter()
            .zip(&self.pending)
            .flat_map(|(counter, events)| events.iter().map(move |it| (counter, it)))
    }

    pub fn pending_lds_stores(&self) -> impl Iterator<Item = (&Op, &Range<u64>)> {
        self.events().flat_map(|(_, event)| event.lds_stores.iter().map(|bytes| (&*event.op, bytes)))
    }

    /// Whether an event has yet to read its registers, and not to write them.
    fn only_reads(counter: Counter, event: &Event) -> bool {
        counter == Counter::Export && event.op.info().format != Format::LdsDirect
    }

    /// The registers that an event has yet to write or read.
    fn held(counter: Counter, event: &Event) -> RegSet {
        match event.op.info().format {
            Format::Export => event.op.named_reads | RegSet::EXEC,
            _ if Self::only_reads(counter, event) => event.op.operand(Role::Data),
            _ => event.op.writes,
        }
    }

    pub fn check(&mut self, op: &Op) -> Checked {
        if op.info().format == Format::Vinterp {
            let count =
                if let Control::Waits { count, .. } = op.inst().modifiers.control { count } else { 0 };
            self.retire(Counter::Export, count.into());
        }
        if self.busy.meets(&(op.reads | op.writes)) {
            self.events().try_for_each(|(counter, event)| self.check_registers(op, counter, event))?;
        }
        let waits_for = |what: &str, unfinished: fn(Counter, &Event) -> bool| {
            let Some((counter, event)) = self.events().find(|&(counter, event)| unfinished(counter, event))
            else {
                return Ok(());
            };
            let detail = format!("{what} needs a wait on {} for {}", self.name(counter), event.op.mention());
            Err(FaultKind::MissingWait.because(detail))
        };
        match op.opcode() {
            _ if op.unit() == Unit::Ds && self.chip.pedantic => {
                waits_for("an LDS access", |_, event| event.op.is(Flags::TO_LDS))
            }
            Opcode::S_BARRIER if !self.chip.has(Features::BACK_OFF_BARRIER) => {
                waits_for("a barrier", |_, _| true)
            }
            Opcode::S_SENDMSG
                if self.chip.has(Features::GFX11_PLUS) && u64::from(op.immediate()) == DEALLOCATE_VGPRS =>
            {
                waits_for("freeing the VGPRs", |counter, event| counter == Counter::Store && event.in_scratch)
            }
            Opcode::S_CBRANCH_VCCZ | Opcode::S_CBRANCH_VCCNZ if self.stale_vccz => Err(hazard(
                "VCCZ is stale after a scalar load or a write to half of VCC",
                "s_mov_b64 vcc, vcc",
            )),
            _ => Ok(()),
        }
    }

    /// Checks that no register is still held.
    pub fn check_settled(&self) -> Checked {
        let pending = self.events().find(|&(counter, event)| !Self::held(counter, event).is_empty());
        pending.map_or(Ok(()), |(counter, event)| {
            let (name, owner) = (self.name(counter), event.op.mention());
            Err(FaultKind::MissingWait.because(format!("the epilog needs a wait on {name} for {owner}")))
        })
    }

    fn check_registers(&self, op: &Op, counter: Counter, event: &Event) -> Checked {
        // Before gfx12, vector memory writes its results in the order of the instructions. Samples have
        // an order of their own.
        let queues_behind = counter == Counter::Load
            && event.ordered
            && is_sample(op) == is_sample(&event.op)
            && op.unit() == Unit::Vmem
            && self.chip.has(Features::BEFORE_GFX12)
            && (op.info().format != Format::Flat || self.chip.has(Features::BEFORE_GFX9));
        let accesses = [
            ("read", op.reads.when(!Self::only_reads(counter, event))),
            ("overwritten", op.writes.when(!queues_behind)),
        ];
        for (verb, registers) in accesses {
            if let Some(reg) = (registers & Self::held(counter, event)).iter().next() {
                let (name, owner) = (self.name(counter), event.op.mention());
                return Err(FaultKind::MissingWait
                    .because(format!("{reg} is {verb} before a wait on {name} for {owner}")));
            }
        }
        Ok(())
    }

    pub fn record(&mut self, op: &Rc<Op>, reached: Reached) {
        if op.is(Flags::WAIT) {
            self.apply_wait(op);
        } else {
            self.count(op, reached);
        }
        if self.chip.has(Features::BEFORE_GFX10) {
            let corrupts = |op: &Op| self.chip.has(Features::SMEM_VCCZ_BUG) && op.unit() == Unit::Smem;
            if op.writes.meets(&RegSet::VCC) {
                let whole = (RegSet::VCC - op.writes).is_empty();
                self.stale_vccz =
                    !whole || self.pending[Counter::Lds as usize].iter().any(|event| corrupts(&event.op));
            }
            self.stale_vccz |= corrupts(op);
        }
    }

    fn count(&mut self, op: &Rc<Op>, mut reached: Reached) {
        use Opcode::*;
        let chip = self.chip;
        let mut add = |counter, ordered| {
            let lds_stores = if counter == Counter::Lds || op.is(Flags::TO_LDS) {
                std::mem::take(&mut reached.lds_stores)
            } else {
                Vec::new()
            };
            self.add(counter, Event { op: op.clone(), ordered, in_scratch: reached.scratch, lds_stores })
        };
        match (op.opcode(), op.unit()) {
            (GLOBAL_INV, _) => add(Counter::Load, true),
            (GLOBAL_WB | GLOBAL_WBINV, _) => add(Counter::Store, true),
            (S_MEMTIME | S_MEMREALTIME | S_SENDMSG | S_SENDMSG_RTN_B32 | S_SENDMSG_RTN_B64, _) => {
                add(Counter::Scalar, false)
            }
            _ if op.is(Flags::CACHE_CONTROL) => {}
            (_, Unit::Smem) => add(Counter::Scalar, false),
            (_, Unit::Ds) => add(Counter::Lds, true),
            (_, Unit::Export) => add(Counter::Export, true),
            _ if is_sample(op) => add(Counter::Sample, true),
            (_, Unit::Vmem) => {
                // gfx7 and gfx8 have no global instructions, so there a flat one is generic only if it must
                // be.
                let generic =
                    op.info().format == Format::Flat && (chip.has(Features::GFX9_PLUS) || reached.lds);
                let ordered = !generic || chip.has(Features::GFX10_PLUS);
                let is_store = op.info().defs().is_empty() && !op.is(Flags::TO_LDS);
                add(if is_store { Counter::Store } else { Counter::Load }, ordered);
                if generic {
                    add(Counter::Lds, ordered);
                }
                if op.is(Flags::STORE) && chip.has(Features::BEFORE_GFX7) {
                    add(Counter::Export, true);
                }
            }
            _ => {}
        }
    }

    fn add(&mut self, counter: Counter, event: Event) {
        let counter = self.physical(counter);
        self.busy |= Self::held(counter, &event);
        self.pending[counter as usize].push_back(event);
        // The wave stalls rather than let a counter overflow.
        self.retire(counter, self.capacity(counter));
    }

    fn apply_wait(&mut self, op: &Op) {
        use Counter::*;
        use Opcode::*;
        let count = op.immediate();
        let mut wait = |counter, count: u16| self.retire(self.physical(counter), count.into());
        match op.opcode() {
            S_WAITCNT => {
                let Waitcnt { vm, exp, lgkm } = Waitcnt::unpack(&self.chip, count);
                for (counter, count) in [(Load, vm), (Export, exp), (Lds, lgkm), (Scalar, lgkm)] {
                    self.retire(self.physical(counter), count.into());
                }
            }
            // A register adds to the count, so only NULL proves anything.
            _ if op.inst().operand(Role::Src0).reg().is_some_and(|reg| reg != Reg::NULL) => {}
            S_WAITCNT_VMCNT | S_WAIT_LOADCNT => wait(Load, count),
            S_WAITCNT_VSCNT | S_WAIT_STORECNT => wait(Store, count),
            S_WAITCNT_LGKMCNT | S_WAIT_DSCNT => wait(Lds, count),
            S_WAITCNT_EXPCNT | S_WAIT_EXPCNT => wait(Export, count),
            S_WAIT_SAMPLECNT => wait(Sample, count),
            S_WAIT_KMCNT => wait(Scalar, count),
            S_WAIT_LOADCNT_DSCNT | S_WAIT_STORECNT_DSCNT => {
                let CombinedWait { memory, ds } = CombinedWait::unpack(count);
                wait(if op.opcode() == S_WAIT_LOADCNT_DSCNT { Load } else { Store }, memory.into());
                wait(Lds, ds.into());
            }
            S_WAIT_IDLE => COUNTERS.into_iter().for_each(|counter| wait(counter, 0)),
            _ => {}
        }
    }

    /// Learns that at most `remaining` events are pending. With any unordered one, that does not say which.
    fn retire(&mut self, counter: Counter, remaining: usize) {
        let events = &mut self.pending[counter as usize];
        let overtakes = |event: &Event| {
            !event.ordered || counter == Counter::Export && queue(&event.op) != queue(&events[0].op)
        };
        if events.len() <= remaining || remaining > 0 && events.iter().any(overtakes) {
            return;
        }
        let finished = events.drain(..events.len() - remaining);
        if finished.filter(|event| !Self::held(counter, event).is_empty()).count() > 0 {
            self.busy =
                self.events().fold(RegSet::EMPTY, |busy, (counter, event)| busy | Self::held(counter, event));
        }
    }
}
