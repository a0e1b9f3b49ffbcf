//! What is wrong with an instruction whenever it runs: its operands, and the registers that it names.

use wavelift_isa::{Control, Dual, Features, Flags, Inst, InstError, MemoryKind, Opcode, Problem, Reg, Role};

use super::{Chip, hazard};
use crate::error::{Checked, FaultKind};
use crate::load::Descriptor;
use crate::op::Op;
use crate::regset::RegSet;

/// Something that a processor gets wrong in a single instruction.
struct Erratum {
    rule: &'static str,
    cure: &'static str,
    chips: Features,
    applies: fn(&Op, &Descriptor, Chip) -> bool,
}

const ERRATA: &[Erratum] = &[
    Erratum {
        rule: "a 64-bit shift misreads an amount in the last allocated VGPR",
        cure: "another register",
        chips: Features::SHIFT64_HIGH_REGISTER_BUG,
        applies: |op, descriptor, chip| {
            let last = Reg::vgpr((descriptor.vgprs + descriptor.agprs - 1) as u16, 1);
            matches!(op.opcode(), Opcode::V_LSHLREV_B64 | Opcode::V_LSHRREV_B64 | Opcode::V_ASHRREV_I64)
                && op.operand(Role::Src0).meets(&(RegSet::of(last) & RegSet::VGPRS))
                && (chip.pedantic || chip.has(Features::NOT_CDNA3_PLUS))
        },
    },
    Erratum {
        rule: "a branch with offset 0x3f fails",
        cure: "s_nop as padding",
        chips: Features::BRANCH_OFFSET_3F_BUG,
        applies: |op, _, _| op.is(Flags::BRANCH) && op.immediate() == 0x3f,
    },
    Erratum {
        rule: "instruction prefetch can hang",
        cure: "to be left out",
        chips: Features::INST_PREFETCH_BUG,
        applies: |op, _, _| op.opcode() == Opcode::S_SET_INST_PREFETCH_DISTANCE,
    },
    Erratum {
        rule: "the plain conversion from an 8-bit float is unreliable",
        cure: "the SDWA form",
        chips: Features::FP8_VOP1_BUG,
        applies: |op, _, _| {
            use Opcode::*;
            matches!(op.opcode(), V_CVT_F32_FP8 | V_CVT_F32_BF8)
                && op.inst().modifiers.control == Control::None
        },
    },
    Erratum {
        rule: "the clause is too long",
        cure: "to be split",
        chips: Features::GFX10_PLUS,
        applies: |op, _, chip| {
            let longest = if chip.has(Features::GFX11_PLUS) { 32 } else { 63 };
            op.opcode() == Opcode::S_CLAUSE && op.immediate() % 64 >= longest
        },
    },
    Erratum {
        rule: "a scalar load of several dwords overwrites its address, and may be replayed",
        cure: "other registers for the result",
        chips: Features::XNACK_REPLAY,
        applies: |op, _, chip| {
            let scalar =
                matches!(op.info().memory_kind(), Some(MemoryKind::Scalar | MemoryKind::ScalarBuffer));
            chip.pedantic && scalar && op.info().access_bytes > 4 && op.writes.meets(&op.reads)
        },
    },
];

/// Checks each instruction of a kernel once.
pub(crate) struct Legality<'a> {
    descriptor: &'a Descriptor,
    chip: Chip,
    /// The registers that the instructions so far have named.
    named: RegSet,
}

impl<'a> Legality<'a> {
    pub fn new(descriptor: &'a Descriptor, pedantic: bool) -> Self {
        Self { descriptor, chip: Chip { target: descriptor.target, pedantic }, named: RegSet::EMPTY }
    }

    pub fn check_encoding(&self, insts: &[Inst]) -> Checked {
        let checked = match *insts {
            [x, y] => Dual { x, y }.check(&self.chip),
            _ => insts.iter().try_for_each(|inst| wavelift_isa::check(&self.chip, inst)),
        };
        // LLVM lets a result overlap the undefined half of an addend, and uses constants and modifiers on
        // which descriptions of the hardware differ.
        let llvm_does_it = |error: InstError| match error.problem {
            Problem::Overlap(_) => matches!(error.opcode, Opcode::V_MAD_U64_U32 | Opcode::V_MAD_I64_I32),
            problem => matches!(problem, Problem::BadLiteral(_) | Problem::BadModifier(_)),
        };
        match checked {
            Err(error) if self.chip.pedantic || !llvm_does_it(error) => {
                Err(FaultKind::IllegalInstruction.because(error.to_string()))
            }
            _ if self.chip.pedantic
                && let [x, y] = insts =>
            {
                self.check_halves(x, y)
            }
            _ => Ok(()),
        }
    }

    fn check_halves(&self, x: &Inst, y: &Inst) -> Checked {
        let parity = |inst: &Inst, role| {
            inst.operand(role).reg().filter(|reg| reg.is_vgpr()).map(|reg| reg.number() % 2)
        };
        let are_alike = |role| parity(x, role).is_some_and(|first| Some(first) == parity(y, role));
        if self.chip.has(Features::DUAL_INTERLOCK_HAZARD) && (are_alike(Role::Src0) || are_alike(Role::Src1))
        {
            Err(hazard("a dual issue may read one of two matching sources early", "an even and an odd VGPR"))
        } else if self.chip.has(Features::GFX12_PLUS) && y.uses().contains(&x.operand(Role::Dst)) {
            Err(hazard("the first half of a dual issue overwrites a source of the second", "the other order"))
        } else {
            Ok(())
        }
    }

    pub fn check(&mut self, op: &Op) -> Checked {
        let named = op.named_reads | op.named_writes;
        self.named |= named;
        let Descriptor { sgprs, vgprs, agprs, .. } = *self.descriptor;
        let files = [
            (self.named & RegSet::NUMBERED_SGPRS, sgprs.saturating_sub(self.reserved_sgprs())),
            (named & RegSet::VGPRS, vgprs),
            (named & RegSet::AGPRS, agprs),
        ];
        for (used, available) in files {
            if let Some(reg) = used.last().filter(|reg| u32::from(reg.number()) >= available) {
                let detail = format!("{reg} lies beyond the {available} that the kernel descriptor provides");
                return Err(FaultKind::RegisterCount.because(detail));
            }
        }
        let strikes = |erratum: &&Erratum| {
            self.chip.has(erratum.chips) && (erratum.applies)(op, self.descriptor, self.chip)
        };
        ERRATA.iter().find(strikes).map_or(Ok(()), |erratum| Err(hazard(erratum.rule, erratum.cure)))
    }

    /// Before gfx10, VCC, XNACK_MASK and FLAT_SCRATCH live at the top of a wave's SGPRs, in that order down.
    fn reserved_sgprs(&self) -> u32 {
        let has = |features| self.chip.has(features);
        if has(Features::GFX10_PLUS) {
            0
        } else if self.named.meets(&RegSet::of(Reg::FLAT_SCRATCH)) || has(Features::ARCHITECTED_SCRATCH) {
            if has(Features::GFX8_PLUS) { 6 } else { 4 }
        } else if has(Features::XNACK_REPLAY) {
            4
        } else {
            2 * u32::from(self.named.meets(&RegSet::VCC))
        }
    }
}
