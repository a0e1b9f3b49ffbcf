//! The hazards of gfx6 to gfx9, which all ask for a number of instructions between a cause and a victim.

use smallvec::SmallVec;
use wavelift_isa::{
    Control, Features, Flags, Form, Format, HwReg, MemoryKind, ModifierFlags, Modifiers, Opcode, Reg, Role,
    Select, Target, Unit,
};

use super::recent::Recent;
use super::step::{EPILOG, Step};
use super::{Chip, Cure, Rules, matrix};
use crate::late::registers::{immediate, regs};

/// What an instruction did to some registers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Cause {
    ValuWritesScalar,
    ValuWritesExec,
    /// By anything but an MFMA, or on gfx908 `v_accvgpr_write`.
    ValuWritesVector,
    /// The same, and the very next instruction hid that write from the interlock for memory instructions.
    HiddenValuWrite,
    SaluWritesScalar,
    SaluWritesM0,
    LoadWritesVector,
    /// The "register" is the number of the hardware register.
    SetsHardwareRegister,
    StoresWideData,
    /// A buffer store with an SGPR offset, which reads its data sooner.
    StoresWideDataAtOffset,
    Transcendental,
    PartialWrite,
    Dot,
    Interpolation,
    AccvgprRead,
    AccvgprWrite,
    MatrixF64,
    /// The distances for these two depend on the operation: see [`matrix`].
    MatrixResult,
    MatrixAccumulator,
}

const CAUSES: usize = Cause::MatrixAccumulator as usize + 1;

/// What a later instruction does with those registers.
#[derive(Clone, Copy)]
enum Victim {
    ScalarLoadReads,
    ScalarBufferLoadReads,
    VmemReads,
    /// VMEM or DS.
    MemoryReads,
    ValuReads,
    ValuWrites,
    NonTranscendentalReads,
    /// Any vector instruction reads or writes them, unless it is the same operation accumulating.
    BreaksChain,
    SelectsLane,
    ReadsLane,
    DivFmasReads,
    DppReads,
    SwapReads,
    MatrixReads,
    MatrixMultiplies,
    AccvgprReads,
    AccvgprWrites,
    NamesHardwareRegister,
    // The rest suffer whatever their operands are.
    Dpp,
    LaneAccess,
    Swap,
    Matrix,
    AccvgprWrite,
    FmaF64,
    MessageOrGds,
    IndexedByM0,
}

const ALL: Features = Features::empty();
const GFX6: Features = Features::BEFORE_GFX7;
const GFX908: Features = Features::CDNA1_PLUS.union(Features::NOT_CDNA2_PLUS);
const GFX90A: Features = Features::CDNA2_PLUS.union(Features::NOT_CDNA3_PLUS);

/// The chips, the cause, the victim, and the instructions needed between them.
const RULES: &[(Features, Cause, Victim, u8)] = {
    use Cause::*;
    use Features as F;
    &[
        (GFX6, ValuWritesScalar, Victim::ScalarLoadReads, 4),
        (GFX6, SaluWritesScalar, Victim::ScalarBufferLoadReads, 4),
        (GFX6, Interpolation, Victim::ReadsLane, 1),
        (ALL, ValuWritesScalar, Victim::VmemReads, 5),
        (ALL, ValuWritesScalar, Victim::SelectsLane, 4),
        (ALL, ValuWritesScalar, Victim::DivFmasReads, 4),
        (ALL, SetsHardwareRegister, Victim::NamesHardwareRegister, 2),
        (ALL, SaluWritesM0, Victim::MessageOrGds, 1),
        (F::GFX7_PLUS, StoresWideData, Victim::ValuWrites, 1),
        (F::GFX8_PLUS, ValuWritesVector, Victim::DppReads, 2),
        (F::GFX8_PLUS, LoadWritesVector, Victim::DppReads, 2),
        (F::GFX8_PLUS, ValuWritesExec, Victim::Dpp, 5),
        (F::GFX9_PLUS, SaluWritesM0, Victim::IndexedByM0, 1),
        (F::CDNA1_PLUS, ValuWritesVector, Victim::MatrixReads, 2),
        (F::CDNA1_PLUS, ValuWritesExec, Victim::Matrix, 4),
        (GFX908, ValuWritesVector, Victim::AccvgprReads, 2),
        (GFX908, ValuWritesExec, Victim::AccvgprWrite, 4),
        (GFX908, AccvgprWrite, Victim::MatrixReads, 1),
        (GFX908, AccvgprWrite, Victim::MatrixMultiplies, 3),
        (GFX908, AccvgprWrite, Victim::AccvgprReads, 3),
        (GFX908, AccvgprWrite, Victim::AccvgprWrites, 3),
        (GFX908, AccvgprRead, Victim::MemoryReads, 2),
        (GFX908, HiddenValuWrite, Victim::MemoryReads, 1),
        (GFX90A, HiddenValuWrite, Victim::MemoryReads, 1),
        (F::CDNA2_PLUS, Dot, Victim::BreaksChain, 3),
        (F::CDNA2_PLUS, MatrixF64, Victim::FmaF64, 2),
        (F::CDNA3_PLUS, StoresWideData, Victim::ValuWrites, 2),
        (F::CDNA3_PLUS, StoresWideDataAtOffset, Victim::ValuWrites, 1),
        (F::CDNA3_PLUS, ValuWritesScalar, Victim::ValuReads, 2),
        (F::CDNA3_PLUS, ValuWritesVector, Victim::ReadsLane, 1),
        (F::CDNA3_PLUS, ValuWritesExec, Victim::LaneAccess, 4),
        (F::CDNA3_PLUS, Transcendental, Victim::NonTranscendentalReads, 1),
        (F::CDNA3_PLUS, PartialWrite, Victim::ValuReads, 1),
        (F::CDNA3_PLUS, PartialWrite, Victim::ValuWrites, 1),
        (F::CDNA4_PLUS, ValuWritesVector, Victim::SwapReads, 2),
        (F::CDNA4_PLUS, ValuWritesExec, Victim::Swap, 4),
    ]
};

/// The rules of one target, by cause.
#[derive(Default)]
pub(super) struct Distances {
    selected_for: Option<Features>,
    victims: [SmallVec<[(Victim, u8); 7]>; CAUSES],
    victim_sets: [Victims; CAUSES],
    longest: [u8; CAUSES],
}

impl Distances {
    pub(super) fn select(&mut self, target: &Target) {
        if self.selected_for == Some(target.features()) {
            return;
        }
        *self = Self { selected_for: Some(target.features()), ..Self::default() };
        for &(_, cause, victim, distance) in RULES.iter().filter(|rule| target.has(rule.0)) {
            self.victims[cause as usize].push((victim, distance));
            self.victim_sets[cause as usize] |= 1 << victim as u32;
            self.longest[cause as usize] = self.longest[cause as usize].max(distance);
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Event {
    cause: Cause,
    reg: Reg,
    by: Opcode,
    form: Form,
}

/// A set of [`Victim`]s, with a bit for each.
type Victims = u32;

macro_rules! victims {
    ($($name:ident)|+) => { $(1 << Victim::$name as u32)|+ };
}

impl Victim {
    /// The kinds that `at` is if its registers match. Most causes are dismissed by this alone.
    #[inline]
    fn candidates(at: &Step) -> Victims {
        use Opcode::*;
        let when = |applies: bool, victims: Victims| if applies { victims } else { 0 };
        let by_opcode = match at.inst.opcode {
            V_READLANE_B32 => victims!(SelectsLane | ReadsLane | LaneAccess),
            V_READFIRSTLANE_B32 => victims!(ReadsLane | LaneAccess),
            V_WRITELANE_B32 => victims!(SelectsLane | LaneAccess),
            V_PERMLANE16_SWAP_B32 | V_PERMLANE32_SWAP_B32 => victims!(SwapReads | Swap),
            V_DIV_FMAS_F32 | V_DIV_FMAS_F64 => victims!(DivFmasReads),
            V_ACCVGPR_READ_B32 => victims!(AccvgprReads),
            V_ACCVGPR_WRITE_B32 => victims!(AccvgprReads | AccvgprWrites | AccvgprWrite),
            V_FMA_F64 | V_FMAC_F64 => victims!(FmaF64),
            S_GETREG_B32 | S_SETREG_B32 | S_SETREG_IMM32_B32 => victims!(NamesHardwareRegister),
            S_SENDMSG | S_SENDMSGHALT | S_TTRACEDATA => victims!(MessageOrGds),
            S_MOVRELS_B32 | S_MOVRELS_B64 | S_MOVRELD_B32 | S_MOVRELD_B64 => victims!(IndexedByM0),
            DS_LOAD_ADDTID_B32 | DS_STORE_ADDTID_B32 | DS_APPEND | DS_CONSUME => victims!(IndexedByM0),
            _ if at.has(Flags::ATTRIBUTE) || at.has(Flags::TO_LDS) => victims!(IndexedByM0),
            _ => 0,
        };
        let by_unit = match at.unit {
            Unit::Salu => 0,
            Unit::Export => victims!(MemoryReads | BreaksChain),
            Unit::Smem => {
                let has_descriptor = at.info.memory_kind() == Some(MemoryKind::ScalarBuffer);
                victims!(ScalarLoadReads) | when(has_descriptor, victims!(ScalarBufferLoadReads))
            }
            Unit::Vmem => victims!(VmemReads | MemoryReads | BreaksChain),
            Unit::Ds => {
                victims!(MemoryReads | BreaksChain)
                    | when(at.inst.modifiers.has(ModifierFlags::GDS), victims!(MessageOrGds))
            }
            Unit::Valu => {
                victims!(ValuReads | ValuWrites | BreaksChain)
                    | when(!at.has(Flags::TRANSCENDENTAL), victims!(NonTranscendentalReads))
                    | when(at.is_dpp(), victims!(DppReads | Dpp))
                    | when(at.has(Flags::MFMA), victims!(MatrixReads | MatrixMultiplies | Matrix))
            }
        };
        by_opcode | by_unit
    }

    /// Whether `at`, a candidate for this kind, touches the registers of the event in this way.
    fn touches(self, at: &Step, Event { reg, by, form, .. }: Event) -> bool {
        use Victim::*;
        let multiplies = || at.multiplies(reg);
        match self {
            // LLVM takes a write to either half of VCC for one to both, and nothing shows that it need not.
            ValuReads if reg.overlaps(Reg::VCC) => at.reads(Reg::VCC),
            ScalarLoadReads
            | ScalarBufferLoadReads
            | MemoryReads
            | ValuReads
            | NonTranscendentalReads
            | ReadsLane
            | DppReads
            | SwapReads
            | MatrixReads
            | AccvgprReads => at.reads(reg),
            VmemReads => {
                at.reads(reg)
                    || [Reg::EXEC, Reg::FLAT_SCRATCH, Reg::M0].iter().any(|implied| implied.overlaps(reg))
            }
            ValuWrites | AccvgprWrites => at.writes(reg),
            BreaksChain if (at.inst.opcode, at.inst.form) == (by, form) && !at.is_dpp() => multiplies(),
            BreaksChain => at.reads(reg) || at.writes(reg),
            MatrixMultiplies => multiplies(),
            SelectsLane => at.reads_as(Role::Src1, reg),
            DivFmasReads => reg.overlaps(Reg::VCC),
            NamesHardwareRegister => hardware_register(at) == reg,
            Dpp | LaneAccess | Swap | Matrix | AccvgprWrite | FmaF64 | MessageOrGds | IndexedByM0 => true,
        }
    }
}

fn hardware_register(at: &Step) -> Reg {
    Reg::new(HwReg::unpack(immediate(at.inst)).id.into(), 1)
}

/// Whether the result passes through the logic that places part of a register.
fn writes_part(at: &Step) -> bool {
    const HIGH_BYTES: u8 = 0b1100;
    let modifiers = &at.inst.modifiers;
    match (modifiers.control, at.inst.opcode) {
        (Control::Sdwa { dst, .. }, _) => dst.part() != Select::DWORD.part(),
        (_, Opcode::V_FMA_MIXHI_F16) => true,
        (_, Opcode::V_CVT_SR_FP8_F32 | Opcode::V_CVT_SR_BF8_F32) => modifiers.op_sel & HIGH_BYTES != 0,
        // In VOP3P, the bit that LLVM takes for the high half of the result is the first of `op_sel_hi`.
        _ if at.info.flags.intersects(Flags::PACKED | Flags::MIX) => at.inst.op_sel_hi() & 1 != 0,
        _ => modifiers.op_sel & Modifiers::OP_SEL_DST != 0,
    }
}

/// The causes that are still too close, aged in wait states.
#[derive(Clone, Default)]
pub(super) struct Spacing(Recent<Event>);

impl Rules for Spacing {
    #[inline(always)]
    fn check(&self, chip: &Chip, at: &Step, cure: &mut Cure) {
        if at.leaves() {
            // A jump is itself one wait state.
            return cure.delay(self.0.time_left().saturating_sub((!at.is(EPILOG)).into()));
        }
        let candidates = Victim::candidates(at);
        for (event, age) in self.0.iter() {
            let needed = match event.cause {
                Cause::MatrixResult => matrix::after_result(chip.target, event.by, event.reg, at),
                Cause::MatrixAccumulator => matrix::after_accumulator(chip.target, event.by, event.reg, at),
                cause if chip.distances.victim_sets[cause as usize] & candidates == 0 => continue,
                cause => chip.distances.victims[cause as usize]
                    .iter()
                    .filter(|&&(victim, distance)| distance > age && candidates >> victim as u32 & 1 != 0)
                    .filter(|&&(victim, _)| victim.touches(at, event))
                    .fold(0, |needed, &(_, distance)| needed.max(distance)),
            };
            cure.delay(needed.saturating_sub(age));
        }
    }

    #[inline(always)]
    fn advance(&mut self, chip: &Chip, at: &Step) {
        let moves_accumulator =
            matches!(at.inst.opcode, Opcode::V_ACCVGPR_READ_B32 | Opcode::V_ACCVGPR_WRITE_B32);
        let hides_write = moves_accumulator && chip.target.has(GFX908) || matrix::is_f64(at.inst.opcode);
        self.0.tick(if at.is(Opcode::S_NOP) { (immediate(at.inst) as u8 % 8) + 1 } else { 1 });
        if hides_write {
            let just_before =
                self.0.iter().filter(|&(event, age)| event.cause == Cause::ValuWritesVector && age == 1);
            for (event, _) in just_before.collect::<SmallVec<[_; 4]>>() {
                self.note(chip, at, Cause::HiddenValuWrite, event.reg);
            }
        }
        match at.unit {
            Unit::Valu if at.has(Flags::MFMA) => self.note_matrix(chip, at),
            Unit::Valu => self.note_valu(chip, at),
            Unit::Salu => self.note_salu(chip, at),
            Unit::Vmem | Unit::Ds => self.note_memory(chip, at),
            Unit::Smem | Unit::Export => {}
        }
    }

    fn join(&mut self, other: &Self) -> bool {
        self.0.join(&other.0)
    }
}

impl Spacing {
    #[inline]
    fn note(&mut self, chip: &Chip, at: &Step, cause: Cause, reg: Reg) {
        self.0.push(
            Event { cause, reg, by: at.inst.opcode, form: at.inst.form },
            chip.distances.longest[cause as usize],
        );
    }

    #[inline]
    fn note_valu(&mut self, chip: &Chip, at: &Step) {
        for reg in regs(at.defs()).chain(at.has(Flags::WRITES_EXEC).then_some(Reg::EXEC)) {
            let mut note = |cause| self.note(chip, at, cause, reg);
            if reg.is_scalar() {
                note(Cause::ValuWritesScalar);
                if reg.overlaps(Reg::EXEC) {
                    note(Cause::ValuWritesExec);
                }
                continue;
            }
            note(if reg.is_agpr() && chip.target.has(GFX908) {
                Cause::AccvgprWrite
            } else {
                Cause::ValuWritesVector
            });
            if at.has(Flags::ATTRIBUTE) {
                note(Cause::Interpolation);
            }
            if !chip.target.has(Features::CDNA1_PLUS) {
                continue;
            }
            let special = [
                (at.has(Flags::TRANSCENDENTAL), Cause::Transcendental),
                (at.has(Flags::DOT), Cause::Dot),
                (at.is(Opcode::V_ACCVGPR_READ_B32), Cause::AccvgprRead),
                (writes_part(at), Cause::PartialWrite),
            ];
            special.into_iter().filter(|&(applies, _)| applies).for_each(|(_, cause)| note(cause));
        }
    }

    fn note_matrix(&mut self, chip: &Chip, at: &Step) {
        let (target, by) = (chip.target, at.inst.opcode);
        let lifetime = |cause, by| match cause {
            Cause::MatrixResult => matrix::result_lifetime(target, by),
            _ => matrix::accumulator_lifetime(target, by),
        };
        if target.has(GFX908) {
            // LLVM times an earlier operation by the longest that has followed it.
            self.0.update(|event, time| {
                let is_matrix = matches!(event.cause, Cause::MatrixResult | Cause::MatrixAccumulator);
                if is_matrix && target.mfma_passes(event.by) < target.mfma_passes(by) {
                    (event.by, *time) = (by, lifetime(event.cause, by));
                }
            });
        }
        for (cause, role) in [(Cause::MatrixResult, Role::Dst), (Cause::MatrixAccumulator, Role::Src2)] {
            if let Some(reg) = at.inst.operand(role).reg() {
                self.0.push(Event { cause, reg, by, form: at.inst.form }, lifetime(cause, by));
            }
        }
        if matrix::is_f64(by) {
            self.note(chip, at, Cause::MatrixF64, Reg::NULL);
        }
    }

    #[inline]
    fn note_salu(&mut self, chip: &Chip, at: &Step) {
        for reg in regs(at.defs()) {
            self.note(chip, at, Cause::SaluWritesScalar, reg);
        }
        if at.writes(Reg::M0)
            || matches!(at.inst.opcode, Opcode::S_SET_GPR_IDX_ON | Opcode::S_SET_GPR_IDX_IDX)
        {
            self.note(chip, at, Cause::SaluWritesM0, Reg::M0);
        } else if matches!(at.inst.opcode, Opcode::S_SETREG_B32 | Opcode::S_SETREG_IMM32_B32) {
            self.note(chip, at, Cause::SetsHardwareRegister, hardware_register(at));
        }
    }

    fn note_memory(&mut self, chip: &Chip, at: &Step) {
        for reg in regs(at.defs()) {
            self.note(chip, at, Cause::LoadWritesVector, reg);
        }
        if at.unit == Unit::Vmem
            && at.has(Flags::STORE)
            && let Some(data) = at.inst.operand(Role::Data).reg().filter(|data| data.dwords() > 2)
        {
            let at_offset =
                at.info.format == Format::Buffer && at.inst.operand(Role::ScalarOffset).reg().is_some();
            self.note(
                chip,
                at,
                if at_offset { Cause::StoresWideDataAtOffset } else { Cause::StoresWideData },
                data,
            );
        }
    }
}
