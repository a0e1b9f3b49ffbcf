//! Hazards that a number of instructions in between cures.

use std::collections::VecDeque;
use std::rc::Rc;

use wavelift_isa::{
    Control, Features, Flags, Format, HwReg, MemoryKind, ModifierFlags, Modifiers, Opcode, Role, Select, Unit,
};

use super::{Chip, hazard, matrix};
use crate::error::Checked;
use crate::exec::DEALLOCATE_VGPRS;
use crate::op::Op;
use crate::regset::RegSet;

/// Two instructions that a wave ran, in this order.
pub(super) struct Pair<'a> {
    pub chip: Chip,
    pub first: &'a Op,
    pub then: &'a Op,
    /// The instructions between them.
    pub between: &'a [Rc<Op>],
}

impl Pair<'_> {
    /// Whether the first is a VALU instruction that writes any of `registers`.
    pub fn valu_wrote(&self, registers: RegSet) -> bool {
        self.first.is_valu() && self.first.writes.meets(&registers)
    }

    fn salu_wrote(&self, registers: RegSet) -> bool {
        self.first.is_salu() && self.first.writes.meets(&registers)
    }

    /// Whether a rule that LLVM applies only on processors with `features` applies.
    pub fn enforced_on(&self, features: Features) -> bool {
        self.chip.pedantic || self.chip.has(features)
    }
}

/// A hazard between two instructions.
pub(super) struct Rule {
    pub name: &'static str,
    pub chips: Features,
    /// The wait states that the pair needs in between.
    pub needs: fn(&Pair<'_>) -> u32,
}

/// `states` if `condition` holds.
pub(super) fn when(condition: bool, states: u32) -> u32 {
    if condition { states } else { 0 }
}

const RULES: &[Rule] = &[
    Rule {
        name: "a scalar load reads a fresh SGPR",
        chips: Features::BEFORE_GFX7,
        needs: |p| {
            let descriptor = p
                .then
                .operand(Role::Base)
                .when(p.then.info().memory_kind() == Some(MemoryKind::ScalarBuffer));
            when(p.then.unit() == Unit::Smem && (p.valu_wrote(p.then.reads) || p.salu_wrote(descriptor)), 4)
        },
    },
    Rule {
        name: "vector memory reads an SGPR that a VALU wrote",
        chips: Features::BEFORE_GFX10,
        needs: |p| {
            let reads = if p.chip.has(Features::GFX8_PLUS) { p.then.reads } else { p.then.named_reads };
            when(
                p.then.unit() == Unit::Vmem
                    && p.valu_wrote(reads & RegSet::SCALARS)
                    && p.enforced_on(Features::GFX8_PLUS),
                5,
            )
        },
    },
    Rule {
        name: "a lane is selected by an SGPR that a VALU wrote",
        chips: Features::BEFORE_GFX10,
        needs: |p| when(selects_lane(p.then) && p.valu_wrote(p.then.operand(Role::Src1)), 4),
    },
    Rule {
        name: "v_div_fmas reads VCC that a VALU wrote",
        chips: Features::BEFORE_GFX10,
        needs: |p| {
            when(
                matches!(p.then.opcode(), Opcode::V_DIV_FMAS_F32 | Opcode::V_DIV_FMAS_F64)
                    && p.valu_wrote(RegSet::VCC),
                4,
            )
        },
    },
    Rule {
        name: "a hardware register is used after s_setreg",
        chips: Features::BEFORE_GFX10,
        needs: |p| {
            let id = |op: &Op| HwReg::unpack(op.immediate()).id;
            let gets = p.then.opcode() == Opcode::S_GETREG_B32;
            let states = if gets || p.enforced_on(Features::GFX8_PLUS) { 2 } else { 1 };
            when(
                sets_register(p.first) && (gets || sets_register(p.then)) && id(p.first) == id(p.then),
                states,
            )
        },
    },
    Rule {
        name: "a VALU overwrites the data of a wide store",
        chips: Features::generations(7, 9),
        needs: |p| {
            // The hazard spares an image with a descriptor of eight dwords.
            if !p.then.is_valu() || p.first.unit() != Unit::Vmem || p.first.info().format == Format::Image {
                return 0;
            }
            let wide = p.first.inst().operand(Role::Data).reg().filter(|data| data.dwords() > 2);
            let cdna3 = p.chip.has(Features::CDNA3_PLUS);
            let has_scalar_offset = p.first.inst().operand(Role::ScalarOffset).reg().is_some();
            let states =
                if has_scalar_offset { u32::from(cdna3 && p.chip.pedantic) } else { 1 + u32::from(cdna3) };
            when(wide.is_some_and(|data| p.then.writes.meets(&RegSet::of(data))), states)
        },
    },
    Rule {
        name: "DPP reads a fresh VGPR",
        chips: Features::generations(8, 9),
        needs: |p| when(p.then.is_dpp() && p.first.writes.meets(&(p.then.reads & RegSet::VGPRS)), 2),
    },
    Rule {
        name: "DPP follows a VALU write to EXEC",
        chips: Features::generations(8, 9),
        needs: |p| when(p.then.is_dpp() && p.valu_wrote(RegSet::EXEC), 5),
    },
    Rule {
        name: "a message or GDS access reads a fresh M0",
        chips: Features::BEFORE_GFX10,
        needs: |p| {
            let sends =
                matches!(p.then.opcode(), Opcode::S_SENDMSG | Opcode::S_SENDMSGHALT | Opcode::S_TTRACEDATA);
            let reads = sends || p.then.inst().modifiers.has(ModifierFlags::GDS);
            when(reads && p.salu_wrote(RegSet::M0) && p.enforced_on(Features::GFX8_PLUS), 1)
        },
    },
    Rule {
        name: "a relative move or LDS address reads a fresh M0",
        chips: Features::generations(9, 9),
        needs: |p| {
            let by_m0 = p.then.is(Flags::READS_M0) && p.then.unit() == Unit::Ds;
            when(p.salu_wrote(RegSet::M0) && (by_m0 || p.then.info().name.starts_with("S_MOVREL")), 1)
        },
    },
    Rule {
        name: "an interpolation reads a fresh M0",
        chips: Features::generations(9, 9),
        needs: |p| when(p.salu_wrote(RegSet::M0) && p.then.is(Flags::ATTRIBUTE), 1),
    },
    Rule {
        name: "a lane is read from the result of an interpolation",
        chips: Features::BEFORE_GFX7,
        needs: |p| {
            when(
                p.chip.pedantic
                    && p.first.is(Flags::ATTRIBUTE)
                    && reads_lane(p.then)
                    && p.valu_wrote(p.then.reads),
                1,
            )
        },
    },
    Rule {
        name: "the result of a dot product is used",
        chips: Features::CDNA2_PLUS,
        needs: |p| {
            if !p.first.is(Flags::DOT) || p.then.is(Flags::MFMA) && !p.chip.pedantic {
                return 0;
            }
            let used = match p.then.opcode() == p.first.opcode() {
                true => p.then.operand(Role::Src0) | p.then.operand(Role::Src1),
                false => p.then.reads | p.then.writes,
            };
            when(p.first.writes.meets(&used), 3)
        },
    },
    Rule {
        name: "a VALU reads an SGPR that a VALU wrote",
        chips: Features::CDNA3_PLUS,
        needs: |p| when(p.then.is_valu() && p.valu_wrote(p.then.named_reads & RegSet::SCALARS), 2),
    },
    Rule {
        name: "a lane is read from a fresh VGPR",
        chips: Features::CDNA3_PLUS,
        needs: |p| when(reads_lane(p.then) && p.valu_wrote(p.then.operand(Role::Src0)), 1),
    },
    Rule {
        name: "a lane is read or written after a VALU write to EXEC",
        chips: Features::CDNA3_PLUS,
        needs: |p| when((reads_lane(p.then) || selects_lane(p.then)) && p.valu_wrote(RegSet::EXEC), 4),
    },
    Rule {
        name: "a VALU reads a transcendental result",
        chips: Features::CDNA3_PLUS,
        needs: |p| {
            let crosses =
                p.first.is(Flags::TRANSCENDENTAL) && p.then.is_valu() && !p.then.is(Flags::TRANSCENDENTAL);
            when(crosses && p.valu_wrote(p.then.reads), 1)
        },
    },
    Rule {
        name: "a VALU uses a VGPR of which part was written",
        chips: Features::CDNA3_PLUS,
        needs: |p| {
            when(
                p.then.is_valu()
                    && writes_part(p.first, p.chip)
                    && p.valu_wrote((p.then.reads | p.then.writes) & RegSet::VGPRS),
                1,
            )
        },
    },
    Rule {
        name: "lanes are swapped after a VALU write to their VGPRs or to EXEC",
        chips: Features::CDNA4_PLUS,
        needs: |p| {
            let swaps =
                matches!(p.then.opcode(), Opcode::V_PERMLANE16_SWAP_B32 | Opcode::V_PERMLANE32_SWAP_B32);
            let after_cmpx = p.first.is_valu() && p.first.is(Flags::WRITES_EXEC);
            when(swaps && after_cmpx, 4).max(when(swaps && p.valu_wrote(p.then.named_reads), 2))
        },
    },
    Rule {
        name: "s_denorm_mode follows a float atomic",
        chips: Features::FLOAT_ATOMIC_DENORM_HAZARD,
        needs: |p| {
            let atomic = p.then.opcode() == Opcode::S_DENORM_MODE
                && p.first.unit() == Unit::Vmem
                && p.first.is(Flags::ATOMIC);
            let float = || ["_F32", "_F64"].iter().any(|suffix| p.first.info().name.contains(suffix));
            when(atomic && float() && !p.between.iter().any(|op| op.is_valu() || op.is(Flags::WAIT)), 3)
        },
    },
    Rule {
        name: "the VGPRs are freed with no s_nop before",
        chips: Features::GFX11_PLUS,
        needs: |p| {
            let frees =
                p.then.opcode() == Opcode::S_SENDMSG && u64::from(p.then.immediate()) == DEALLOCATE_VGPRS;
            when(frees && p.first.opcode() != Opcode::S_NOP, 1)
        },
    },
];

fn selects_lane(op: &Op) -> bool {
    matches!(op.opcode(), Opcode::V_READLANE_B32 | Opcode::V_WRITELANE_B32)
}

fn reads_lane(op: &Op) -> bool {
    matches!(op.opcode(), Opcode::V_READLANE_B32 | Opcode::V_READFIRSTLANE_B32)
}

fn sets_register(op: &Op) -> bool {
    matches!(op.opcode(), Opcode::S_SETREG_B32 | Opcode::S_SETREG_IMM32_B32)
}

/// Whether the result is shifted into place within its register.
fn writes_part(op: &Op, chip: Chip) -> bool {
    let Modifiers { control, op_sel, .. } = op.inst().modifiers;
    let shifting_bits = if op.is(Flags::BYTE_SELECT) { 12 } else { Modifiers::OP_SEL_DST };
    match control {
        Control::Sdwa { dst, .. } => dst.part() != Select::DWORD.part(),
        _ => {
            if op.info().format == Format::Vop3p {
                chip.pedantic && op.is(Flags::HIGH_HALF)
            } else {
                op_sel & shifting_bits != 0
            }
        }
    }
}

/// Holds each instruction against those shortly before it.
pub(super) struct Spacing {
    chip: Chip,
    rules: Vec<&'static Rule>,
    /// The latest instructions, oldest first.
    recent: VecDeque<Rc<Op>>,
}

impl Spacing {
    /// The most wait states that a rule asks for after an MFMA, and after anything else.
    const MFMA_REACH: u32 = 20;
    const REACH: u32 = 5;

    pub fn new(chip: Chip) -> Self {
        let rules = RULES.iter().chain(matrix::RULES).filter(|rule| chip.has(rule.chips)).collect();
        Self { chip, rules, recent: VecDeque::new() }
    }

    pub fn step(&mut self, then: &Rc<Op>) -> Checked {
        let recent = self.recent.make_contiguous();
        let nop_mask = if self.chip.has(Features::GFX8_PLUS) { 15 } else { 7 };
        let mut states = 0;
        for (index, first) in recent.iter().enumerate().rev() {
            if states < Self::REACH || first.is(Flags::MFMA) {
                let pair = Pair { chip: self.chip, first, then, between: &recent[index + 1..] };
                if let Some(rule) = self.rules.iter().find(|rule| (rule.needs)(&pair) > states) {
                    let cure = format!(
                        "{} wait states after {}, and has {states}",
                        (rule.needs)(&pair),
                        first.mention()
                    );
                    return Err(hazard(rule.name, cure));
                }
            }
            states +=
                if first.opcode() == Opcode::S_NOP { u32::from(first.immediate() & nop_mask) + 1 } else { 1 };
        }
        let reach = if self.chip.has(Features::CDNA1_PLUS) { Self::MFMA_REACH } else { Self::REACH };
        if self.recent.len() == reach as usize {
            self.recent.pop_front();
        }
        self.recent.push_back(then.clone());
        if then.leaves_function() && !self.chip.pedantic {
            self.recent.clear();
        }
        Ok(())
    }
}
