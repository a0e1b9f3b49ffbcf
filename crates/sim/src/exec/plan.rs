//! Works out, once, which bits an ALU instruction reads and writes and what it computes from them.
//!
//! `op_sel`, SDWA, packed operands and the conversions of pairs all come down to one operation applied to
//! one or more [`Part`]s.

use smallvec::SmallVec;
use wavelift_isa::{
    Control, Features, Fill, Flags, Inst, Kind, ModifierFlags, Modifiers, Opcode, Operand, OperandSpec, Reg,
    Role, Target, Type, Unit,
};

use super::field::{Destination, Source};
use crate::alu::{Arithmetic, Operation};
use crate::float::Format;
use crate::name::{Name, Number};

/// The most parts that an instruction has.
pub(super) const MAX_PARTS: usize = 4;

/// One application of the operation.
pub(super) struct Part {
    pub sources: [Source; 3],
    pub destination: Option<Destination>,
}

/// Where the flag comes from or goes to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flag {
    None,
    Scc,
    Mask(Reg),
}

/// What an instruction does to EXEC.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ExecUpdate {
    None,
    /// The lanes' flags become EXEC.
    FromFlags,
    /// The result becomes EXEC.
    FromResult,
    /// The result becomes EXEC, and the destination gets the old EXEC instead.
    Saving,
}

/// An ALU instruction, ready to run.
pub(crate) struct Plan {
    pub(super) arithmetic: Arithmetic,
    pub(super) parts: SmallVec<[Part; 1]>,
    pub(super) flag_in: Flag,
    pub(super) flag_out: Flag,
    /// Whether the flag that comes out cannot be relied on.
    pub(super) flag_undefined: bool,
    pub(super) exec: ExecUpdate,
    /// Whether it runs once for the wave, whatever EXEC holds.
    pub(super) scalar: bool,
    pub(super) modifiers: Modifiers,
}

/// How the sources map to the parts of the result.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    Single,
    /// Each half of the result comes from halves of all the sources.
    Packed,
    /// Each half comes from one of the first two sources, and the third.
    Gather,
    /// Each half comes from that half of the only source.
    Split,
    /// Each quarter comes from a window that slides along the first source a byte at a time.
    Sliding,
}

/// The key in the tables of operations, and the layout.
fn classify<'a>(inst: &Inst, name: &'a Name) -> (&'a str, Layout) {
    let stem = name.stem.trim_start_matches("S_").trim_end_matches("_SAVEEXEC").trim_end_matches("_WREXEC");
    match inst.opcode {
        Opcode::V_CVT_PK_U8_F32 => ("CVT_PK_BYTE", Layout::Single),
        Opcode::V_CVT_PK_F32_FP8 | Opcode::V_CVT_PK_F32_BF8 | Opcode::V_SAT_PK_U8_I16 => {
            (stem, Layout::Split)
        }
        Opcode::V_PK_MOV_B32 => ("MOV", Layout::Gather),
        _ if stem == "BFE" && inst.info().unit() == Unit::Salu => ("BFE_SCALAR", Layout::Single),
        _ if stem.starts_with("CVT_PK") || matches!(stem, "PACK" | "ASHR_PK") => (stem, Layout::Gather),
        _ if stem.contains("QSAD") => (stem, Layout::Sliding),
        _ => stem.strip_prefix("PK_").map_or((stem, Layout::Single), |stem| (stem, Layout::Packed)),
    }
}

fn width_of(ty: Type) -> u32 {
    if ty.is_16_bit() { 16 } else { 32 * u32::from(ty.dwords()) }
}

fn bit(mask: u8, index: usize) -> u32 {
    u32::from(mask >> index & 1)
}

impl Plan {
    /// Plans `inst`, if it is an ALU operation.
    pub fn new(inst: &Inst, target: &Target) -> Option<Self> {
        let info = inst.info();
        let name = Name::of(inst.opcode, target);
        let (stem, layout) = classify(inst, &name);
        let operation = Operation::find(stem, &name)?;

        let is_mask = |spec: &OperandSpec| matches!(spec.kind, Kind::LaneMask | Kind::Vcc);
        let flag = |specs: &[OperandSpec], operands: &[Operand], scc| {
            let mask =
                specs.iter().zip(operands).find(|(spec, _)| is_mask(spec)).and_then(|(_, mask)| mask.reg());
            if info.has(scc) { Flag::Scc } else { mask.map_or(Flag::None, Flag::Mask) }
        };
        let exec = match info.has(Flags::WRITES_EXEC) {
            false => ExecUpdate::None,
            true if operation.is_test() => ExecUpdate::FromFlags,
            true if name.stem.ends_with("SAVEEXEC") => ExecUpdate::Saving,
            true => ExecUpdate::FromResult,
        };
        let mut uses: Vec<_> = info.uses().iter().copied().zip(inst.uses().iter().copied()).collect();
        uses.retain(|(spec, _)| !is_mask(spec));
        if matches!(exec, ExecUpdate::Saving | ExecUpdate::FromResult) {
            uses.push((uses[0].0, Reg::EXEC.resized(uses[0].0.ty.dwords()).into()));
        }

        let planner = Planner { inst, target, name: &name, layout, uses };
        let destination = inst.operand(Role::Dst).reg().filter(|_| !operation.is_test());
        let part = |index| Part {
            sources: planner.sources(index),
            destination: destination.map(|reg| planner.destination(reg, index)),
        };
        Some(Self {
            arithmetic: Arithmetic {
                operation,
                sources: [0, 1, 2].map(|index| planner.source_type(index)),
                result: planner.result_type(),
                clamp: inst.modifiers.has(ModifierFlags::CLAMP),
                omod: inst.modifiers.omod,
                truth_table: if let Control::TruthTable(table) = inst.modifiers.control { table } else { 0 },
                fixed_modes: target.has(Features::GFX12_PLUS),
            },
            parts: (0..planner.part_count()).map(part).collect(),
            flag_in: flag(info.uses(), inst.uses(), Flags::READS_SCC),
            flag_out: flag(info.defs(), inst.defs(), Flags::WRITES_SCC),
            flag_undefined: inst.opcode == Opcode::V_DIV_SCALE_F64 && target.has(Features::BEFORE_GFX7),
            exec,
            scalar: info.unit() == Unit::Salu || destination.is_some_and(Reg::is_scalar),
            modifiers: inst.modifiers,
        })
    }
}

struct Planner<'a> {
    inst: &'a Inst,
    target: &'a Target,
    name: &'a Name,
    layout: Layout,
    /// The sources other than lane masks.
    uses: Vec<(OperandSpec, Operand)>,
}

impl Planner<'_> {
    fn has(&self, flags: Flags) -> bool {
        self.inst.info().has(flags)
    }

    fn part_count(&self) -> u32 {
        match self.layout {
            Layout::Single => 1,
            Layout::Sliding => 4,
            _ => 2,
        }
    }

    fn result_type(&self) -> Number {
        match (self.name.result(), self.inst.info().defs().first()) {
            _ if self.inst.opcode == Opcode::V_PACK_B32_F16 => Number::Float(Format::F16),
            (named @ Number::Int { .. }, Some(def)) if self.layout == Layout::Single => {
                Number::unsigned(width_of(def.ty)).signed_if(named.is_signed())
            }
            (named, _) => named,
        }
    }

    fn source_type(&self, index: usize) -> Number {
        let named = self.name.source(index);
        let Some(&(spec, _)) = self.uses.get(index) else { return named };
        let width = width_of(spec.ty);
        match named {
            _ if self.has(Flags::MIX) => {
                Number::Float(if bit(self.inst.op_sel_hi(), index) == 1 { Format::F16 } else { Format::F32 })
            }
            _ if self.name.stem.starts_with("CVT_UBYTE") => Number::unsigned(32),
            Number::Int { width: named_width, signed } => Number::unsigned(named_width.min(width)).signed_if(
                signed || self.has(Flags::SIGNED_BY_NEG) && bit(self.inst.modifiers.neg, index) == 1,
            ),
            // An exponent, or another integer beside floats.
            Number::Float(format) if index > 0 && !spec.ty.is_float() && format.width() > 8 => {
                Number::Int { width, signed: true }
            }
            Number::Float(_) => named,
        }
    }

    fn sources(&self, part: u32) -> [Source; 3] {
        match self.layout {
            Layout::Gather => [self.source(part as usize, part), self.source(2, part), Source::ABSENT],
            _ => [0, 1, 2].map(|index| self.source(index, part)),
        }
    }

    /// The bits that a part reads of a source, as an offset and a width.
    fn field(&self, index: usize, spec: OperandSpec, part: u32) -> (u32, u32) {
        let modifiers = &self.inst.modifiers;
        let high = bit(
            modifiers.op_sel,
            if spec.tied_to.is_some() && self.layout == Layout::Single { 3 } else { index },
        );
        let (whole, element) = (width_of(spec.ty), self.source_type(index).width());
        let selected = match modifiers.control {
            Control::Sdwa { sources, .. } => sources.get(index).map(|select| select.bits()),
            _ => None,
        };
        match (self.layout, selected) {
            (Layout::Packed, _) if part == 1 => (element * bit(self.inst.op_sel_hi(), index), element),
            (Layout::Packed, _) => (element * high, element),
            (Layout::Split, _) => {
                (selected.map_or(16 * high, |(offset, _)| offset) + element * part, element)
            }
            (Layout::Sliding, _) => [(8 * part, 32), (0, 32), (element * part, element)][index],
            (_, Some((offset, width))) => (offset, width.min(whole)),
            _ => match self.inst.opcode {
                Opcode::V_PK_MOV_B32 => (32 * high, 32),
                Opcode::S_CVT_HI_F32_F16 => (16, 16),
                Opcode::V_CVT_F32_FP8 | Opcode::V_CVT_F32_BF8 => {
                    (16 * high + 8 * bit(modifiers.op_sel, 1), 8)
                }
                _ if whole == 16 || self.has(Flags::MIX) && element == 16 => (16 * high, 16),
                _ => (0, whole),
            },
        }
    }

    fn source(&self, index: usize, part: u32) -> Source {
        let Some(&(spec, operand)) = self.uses.get(index) else { return Source::ABSENT };
        let modifiers = &self.inst.modifiers;
        let (offset, width) = self.field(index, spec, part);
        let mut source = Source::new(operand, offset, width);
        let mut sign = 1 << (width - 1);
        if let Control::Sdwa { sources, .. } = modifiers.control {
            source.sign_extends = sources.get(index).is_some_and(|select| select.fill() == Fill::Sign);
            sign = 1 << (width_of(spec.ty) - 1);
        }
        let when = |mask: u8, bits: u64| u64::from(bit(mask, index)) * bits;
        if self.has(Flags::DOT | Flags::PACKED) && index < 2 {
            source.halves = Some([modifiers.op_sel, self.inst.op_sel_hi()].map(|mask| 16 * bit(mask, index)));
            source.flipped = when(modifiers.neg, 1 << 15) | when(modifiers.neg_hi, 1 << 31);
        } else if !self.has(Flags::SIGNED_BY_NEG) {
            let negated =
                if self.layout == Layout::Packed && part == 1 { modifiers.neg_hi } else { modifiers.neg };
            (source.cleared, source.flipped) = (when(modifiers.abs, sign), when(negated, sign));
        }
        source
    }

    fn destination(&self, reg: Reg, part: u32) -> Destination {
        let modifiers = &self.inst.modifiers;
        let width = self.result_type().width();
        let high = self.has(Flags::HIGH_HALF) || modifiers.op_sel & Modifiers::OP_SEL_DST != 0;
        let half = if high && self.inst.info().defs()[0].ty.is_16_bit() { 16 } else { 0 };
        let clears = part == 0 && (reg.is_scalar() || self.target.zeroes_high_half(self.inst.opcode));
        match modifiers.control {
            Control::Sdwa { dst, .. } if self.layout == Layout::Single => {
                let (offset, selected) = dst.bits();
                Destination::new(reg, offset, selected, dst.fill())
            }
            _ if self.name.stem == "CVT_SR" => {
                Destination::new(reg, 8 * u32::from(modifiers.op_sel >> 2 & 3), 8, Fill::Preserve)
            }
            _ => Destination::new(
                reg,
                half + width * part,
                width,
                if clears { Fill::Zero } else { Fill::Preserve },
            ),
        }
    }
}
