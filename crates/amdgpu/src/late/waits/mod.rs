//! Counted waits: the hardware does not stall for a memory result, so each use must wait for its own.
//!
//! Every wait in the input is a request. It is merged with what the next instruction needs and loses the
//! counters on which nothing can be in flight, which is what makes the memory model's waits cheap.

mod counters;
mod scoreboard;
#[cfg(test)]
mod tests;

use wavelift_isa::{
    Code, Control, Edit, ExportFlags, ExportTarget, Features, Flags, Format, Info, Inst, ModifierFlags,
    Opcode, Operand, Reg, Role, Sampling, Target, Unit,
};

pub(super) use counters::{Counter, Wait};
use scoreboard::{Events, GENERIC_ACCESS, InFlight, LDS_TRANSFER, Scoreboard};

use super::Entry;
use super::flow::{Flow, Site, Tracker};
use super::registers::{immediate, regs};

/// The message that ends a geometry shader before gfx11, and that frees the wave's VGPRs from then on.
const MESSAGE_DONE: u16 = 3;

#[derive(Default)]
pub(super) struct Waits {
    flow: Flow<State>,
    board: Scoreboard,
}

#[derive(Clone, Default)]
struct State {
    in_flight: InFlight,
    stale_vccz: bool,
}

impl Waits {
    pub(super) fn insert(&mut self, target: &Target, code: &mut Code, entry: Entry) {
        let mut at_entry = State::default();
        if entry == Entry::Called {
            at_entry.in_flight.events = left_by_other_code(target);
            at_entry.stale_vccz = target.has(Features::BEFORE_GFX10);
        }
        self.board.reset(target);
        let ends = code.blocks().flat_map(|block| code.block(block).iter().rev().take(2));
        let follows_vccz = target.has(Features::BEFORE_GFX10) && { ends }.any(reads_vccz);
        let mut inserter = Inserter {
            target,
            board: &mut self.board,
            requested: Wait::NONE,
            follows_vccz,
            stale_vccz: false,
        };
        self.flow.run(code, &mut inserter, at_entry);
        if entry == Entry::Called && !code.insts().is_empty() {
            wait_for_caller(target, code);
        }
    }
}

/// What may be in flight after the wait on entry, or after a call.
fn left_by_other_code(target: &Target) -> Events {
    if target.has(Features::GFX10_PLUS) { Events::STORES } else { Events::empty() }
}

/// Starts a called function with the wait that the calling convention asks of it.
fn wait_for_caller(target: &Target, code: &mut Code) {
    let mut edits = Vec::new();
    Wait::ALL_BUT_STORES.encode(target, |wait| edits.push(Edit::Insert(0, wait)));
    if target.has(Features::GFX12_PLUS) {
        edits.push(Edit::Insert(0, Inst::new(Opcode::S_WAIT_BVHCNT, &[Operand::Imm(0)])));
    }
    code.apply(&edits);
}

/// Whether an operation is counted, and on gfx12 encoded, as a sample.
pub(crate) fn goes_to_sampler(info: &Info) -> bool {
    info.sampling.intersects(Sampling::SAMPLER | Sampling::GATHER)
}

/// Whether `inst` is the message that frees the wave's VGPRs.
pub(super) fn frees_vgprs(target: &Target, inst: &Inst) -> bool {
    inst.opcode == Opcode::S_SENDMSG && target.has(Features::GFX11_PLUS) && immediate(inst) == MESSAGE_DONE
}

fn reads_vccz(inst: &Inst) -> bool {
    matches!(inst.opcode, Opcode::S_CBRANCH_VCCZ | Opcode::S_CBRANCH_VCCNZ)
}

fn export_kind(export: &Inst) -> Events {
    match ExportTarget(export.operands[0].imm().unwrap_or(0) as u8) {
        place if place >= ExportTarget::PARAM0 => Events::PARAMETER_EXPORT,
        place if (ExportTarget::POS0..ExportTarget::PRIM).contains(&place) => Events::POSITION_EXPORT,
        _ => Events::PIXEL_EXPORT,
    }
}

fn ends_positions(export: &Inst) -> bool {
    let is_done =
        matches!(export.modifiers.control, Control::Export(flags) if flags.contains(ExportFlags::DONE));
    is_done && export_kind(export) == Events::POSITION_EXPORT
}

struct Inserter<'a> {
    target: &'a Target,
    board: &'a mut Scoreboard,
    /// The waits just removed, to be put back before the next instruction.
    requested: Wait,
    /// Whether a branch could be misled by VCCZ, and whether that may now disagree with VCC.
    follows_vccz: bool,
    stale_vccz: bool,
}

impl Tracker for Inserter<'_> {
    type Snapshot = State;

    fn restore(&mut self, entering: &State) {
        self.board.restore(&entering.in_flight);
        self.stale_vccz = entering.stale_vccz;
    }

    #[inline]
    fn ignored(&self, insts: &[Inst]) -> usize {
        if self.requested != Wait::NONE || self.follows_vccz { 0 } else { self.board.unaffected(insts) }
    }

    #[inline]
    fn step(&mut self, inst: &Inst, site: &mut Site) {
        let info = inst.info();
        if info.has(Flags::WAIT)
            && let Some(wait) = Wait::decode(self.target, inst)
        {
            self.requested = self.requested.and(wait);
            // Whoever asks for all loads to finish is ordering reads of memory, which samples are too.
            if wait[Counter::Load] == 0 {
                self.requested.drain(self.target, Counter::Sample);
            }
            if site.is_last {
                self.flush(site);
            }
            return site.remove();
        }
        if self.board.guards_any() {
            self.require_operands(inst, info);
        }
        if (info.unit() == Unit::Salu || info.has(Flags::SIDE_EFFECTS)) && !self.board.events.is_empty() {
            self.require_for_effects(inst, info);
        }
        if info.format == Format::Vinterp {
            return self.wait_in_field(inst, site);
        }
        self.flush(site);
        if self.follows_vccz {
            self.track_vccz(inst, info, site);
        }
        self.issue(inst, info);
    }

    fn step_pair(&mut self, halves: [&Inst; 2], site: &mut Site) {
        for half in halves {
            self.require_operands(half, half.info());
        }
        self.flush(site);
    }

    fn enter_epilog(&mut self, site: &mut Site) {
        self.requested = Wait::ALL_BUT_STORES;
        self.flush(site);
    }

    fn join_into(&mut self, state: &mut State) -> bool {
        let newly_stale = self.stale_vccz && !state.stale_vccz;
        state.stale_vccz |= self.stale_vccz;
        self.board.join_into(&mut state.in_flight) | newly_stale
    }
}

impl Inserter<'_> {
    #[inline(always)]
    fn flush(&mut self, site: &mut Site) {
        if self.requested != Wait::NONE {
            self.grant_request(site);
        }
    }

    #[inline(never)]
    fn grant_request(&mut self, site: &mut Site) {
        let wait = self.board.complete(std::mem::replace(&mut self.requested, Wait::NONE));
        wait.encode(self.target, |inst| site.insert(inst));
    }

    /// An interpolation from gfx11 on waits on the export counter by itself.
    fn wait_in_field(&mut self, inst: &Inst, site: &mut Site) {
        let mut own = Wait::NONE;
        std::mem::swap(&mut own[Counter::Export], &mut self.requested[Counter::Export]);
        self.flush(site);
        let count = self.board.complete(own)[Counter::Export].min(Wait::limits(self.target)[Counter::Export]);
        let mut waiting = *inst;
        waiting.modifiers.control = Control::Waits { count, skips_sources: false };
        site.insert(waiting);
        site.remove();
    }

    #[inline(always)]
    fn require_operands(&mut self, inst: &Inst, info: &Info) {
        let (defs, uses) = inst.operands[..info.operands().len()].split_at(info.defs().len());
        let only_reads = !self.board.events.contains(Events::ATTRIBUTE_LOAD);
        for reg in regs(uses) {
            self.board.require(reg, only_reads.then_some(Counter::Export), &mut self.requested);
        }
        // Before gfx12 loads write their registers in order, so one may follow another into the same place.
        // Samples keep an order of their own, and before gfx10 generic accesses keep none.
        let in_order = matches!(info.format, Format::Global | Format::Scratch | Format::Buffer)
            && !self.board.events.contains(Events::SAMPLE)
            && self.target.has(Features::BEFORE_GFX12)
            && !self.board.is_unordered(Counter::Load);
        for reg in regs(defs) {
            self.board.require(reg, in_order.then_some(Counter::Load), &mut self.requested);
        }
        // Whatever may touch the LDS, or let another wave know that it is ready, waits for the loads into it.
        if matches!(info.format, Format::Ds | Format::Flat)
            || info.has(Flags::STORE)
            || inst.opcode == Opcode::S_BARRIER
        {
            self.board.require(LDS_TRANSFER, None, &mut self.requested);
        }
        if self.board.events.intersects(Events::READS_EXEC)
            && (info.has(Flags::WRITES_EXEC) || regs(defs).any(|reg| reg.overlaps(Reg::EXEC)))
        {
            self.requested.tighten(Counter::Export, 0);
        }
    }

    /// What an instruction needs for other reasons than its operands.
    fn require_for_effects(&mut self, inst: &Inst, info: &Info) {
        use Opcode::*;
        let (target, events, wait) = (self.target, self.board.events, &mut self.requested);
        if info.flags.intersects(Flags::READS_SCC | Flags::WRITES_SCC) && target.has(Features::GFX12_PLUS) {
            self.board.require(Reg::SCC, None, wait);
        }
        match inst.opcode {
            S_SETPC_B64 => *wait = wait.and(Wait::ALL_BUT_STORES),
            // These reach registers that their operands do not name.
            S_MOVRELS_B32 | S_MOVRELS_B64 | S_MOVRELD_B32 | S_MOVRELD_B64 | S_MOVRELSD_2_B32
                if events.contains(Events::SCALAR) =>
            {
                wait.drain(target, Counter::Scalar);
            }
            V_MOVRELS_B32 | V_MOVRELD_B32 | V_MOVRELSD_B32 | V_MOVRELSD_2_B32 | V_SWAPREL_B32
            | S_SET_GPR_IDX_ON => {
                [Counter::Load, Counter::Sample, Counter::Lds, Counter::Export]
                    .into_iter()
                    .for_each(|counter| wait.drain(target, counter));
            }
            // A load that is still in flight could fill the cache again with old data.
            BUFFER_WBINVL1 | BUFFER_WBINVL1_SC | BUFFER_WBINVL1_VOL | BUFFER_GL0_INV | BUFFER_GL1_INV => {
                wait.drain(target, Counter::Load);
            }
            S_BARRIER if !target.has(Features::BACK_OFF_BARRIER) => *wait = Wait::EVERYTHING,
            S_CBRANCH_VCCZ | S_CBRANCH_VCCNZ
                if target.has(Features::SMEM_VCCZ_BUG) && events.contains(Events::SCALAR) =>
            {
                wait.drain(target, Counter::Scalar);
            }
            // The pixels may start as soon as their positions are known.
            EXP | EXP_ROW if target.has(Features::GFX10_PLUS) && ends_positions(inst) => {
                wait.drain(target, Counter::Store)
            }
            S_SENDMSG if frees_vgprs(target, inst) && events.contains(Events::SCRATCH_STORE) => {
                wait.drain(target, Counter::Store);
            }
            S_SENDMSG | S_SENDMSGHALT
                if target.has(Features::BEFORE_GFX11) && immediate(inst) & 15 == MESSAGE_DONE =>
            {
                wait.drain(target, Counter::Load);
            }
            _ => {}
        }
    }

    /// Before gfx10 VCCZ follows only writes of the whole of VCC, and before gfx8 a scalar load can corrupt it.
    #[inline(never)]
    fn track_vccz(&mut self, inst: &Inst, info: &Info, site: &mut Site) {
        if self.stale_vccz && reads_vccz(inst) {
            site.insert(Inst::new(Opcode::S_MOV_B64, &[Reg::VCC.into(), Reg::VCC.into()]));
            self.stale_vccz = false;
        }
        let corrupts = self.target.has(Features::SMEM_VCCZ_BUG)
            && (info.unit() == Unit::Smem || self.board.events.contains(Events::SCALAR));
        if corrupts || info.has(Flags::CALL) {
            self.stale_vccz = true;
        } else if let Some(written) = regs(inst.defs()).find(|reg| reg.overlaps(Reg::VCC)) {
            self.stale_vccz = written != Reg::VCC;
        }
    }

    /// Notes what `inst` sets going.
    #[inline]
    fn issue(&mut self, inst: &Inst, info: &Info) {
        use Opcode::*;
        let (board, scalar) = (&mut *self.board, Counter::Scalar.on(self.target));
        match (info.unit(), inst.opcode) {
            (Unit::Valu, _) => {}
            (Unit::Export, EXP | EXP_ROW) => {
                board.issue(Counter::Export, export_kind(inst), regs(inst.uses()))
            }
            (Unit::Export, _) => board.issue(Counter::Export, Events::ATTRIBUTE_LOAD, regs(inst.defs())),
            (Unit::Vmem, _) => self.issue_vector_memory(inst, info),
            (Unit::Ds, _) if inst.modifiers.has(ModifierFlags::GDS) => {
                board.issue(Counter::Lds, Events::GDS, regs(inst.defs()));
                board.issue(Counter::Export, Events::GDS_DATA, regs(inst.uses()));
            }
            (Unit::Ds, _) => board.issue(Counter::Lds, Events::LDS, regs(inst.defs())),
            (Unit::Smem, _) | (_, S_SENDMSG | S_SENDMSGHALT | S_SENDMSG_RTN_B32 | S_SENDMSG_RTN_B64) => {
                board.issue(scalar, Events::SCALAR, regs(inst.defs()));
            }
            (_, S_BARRIER_SIGNAL_ISFIRST) => board.issue(scalar, Events::SCALAR, [Reg::SCC].into_iter()),
            _ if info.has(Flags::CALL) => {
                board.complete(Wait::ALL_BUT_STORES);
                board.events |= left_by_other_code(self.target);
            }
            _ => {}
        }
    }

    fn issue_vector_memory(&mut self, inst: &Inst, info: &Info) {
        if info.has(Flags::CACHE_CONTROL) {
            // These keep a counter busy, but nothing says that they finish in order with the accesses on it.
            self.board.events |= match inst.opcode {
                Opcode::BUFFER_WBL2 | Opcode::GLOBAL_WB | Opcode::GLOBAL_WBINV => Events::STORE,
                Opcode::BUFFER_INV | Opcode::GLOBAL_INV => Events::LOAD,
                _ => Events::empty(),
            };
            return;
        }
        if info.has(Flags::TO_LDS) {
            return self.board.issue(Counter::Load, Events::LOAD, [LDS_TRANSFER].into_iter());
        }
        let is_generic = info.format == Format::Flat && !inst.modifiers.has(ModifierFlags::GLOBAL_ONLY);
        let (counter, event) = match inst.defs() {
            [] if is_generic || info.format == Format::Scratch => (Counter::Store, Events::SCRATCH_STORE),
            [] => (Counter::Store, Events::STORE),
            _ if goes_to_sampler(info) => (Counter::Sample, Events::SAMPLE),
            _ => (Counter::Load, Events::LOAD),
        };
        let guarded = regs(inst.defs()).chain(is_generic.then_some(GENERIC_ACCESS));
        self.board.issue(counter.on(self.target), event, guarded.clone());
        if is_generic {
            self.board.issue(Counter::Lds, Events::LDS, guarded);
        }
        if info.has(Flags::STORE) && self.target.has(Features::BEFORE_GFX7) {
            self.board.issue(Counter::Export, Events::STORE_DATA, inst.operand(Role::Data).reg().into_iter());
        }
    }
}
