//! How many registers a function names, and how many a wave must then be given.

use wavelift_isa::{Code, Features, Format, Reg, Target};

use crate::{InitialSgprs, Kernel};

/// The registers that code names. Each count is one more than the highest number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegisterUse {
    /// The VGPRs.
    pub vgprs: u32,
    /// The AGPRs.
    pub agprs: u32,
    /// The numbered SGPRs.
    pub sgprs: u32,
    /// Whether either half of VCC is named.
    pub vcc: bool,
    /// Whether FLAT_SCRATCH is named, or read by a scratch instruction.
    pub flat_scratch: bool,
}

impl RegisterUse {
    /// Counts the registers of `code`. Do it last: a long branch adds the spare pair.
    pub fn of(code: &Code) -> Self {
        // Noting where each run ends takes no branch.
        let (mut ends_before, mut has_scratch) = ([false; 1024], false);
        let mut note =
            |reg: Reg| ends_before[usize::from(reg.index().wrapping_add(reg.dwords().into()) % 1024)] = true;
        code.named_registers.iter().for_each(|reg| note(reg.resized(reg.dwords().max(1))));
        for inst in code.insts() {
            has_scratch |= inst.info().format == Format::Scratch;
            let (usual, rare) = inst.operands.split_at(4);
            usual.iter().for_each(|operand| note(operand.reg().unwrap_or(Reg::SCC)));
            rare.iter().filter_map(|operand| operand.reg()).for_each(&mut note);
        }
        let is_last = &ends_before[1..];
        let count = |first: u16, end: u16| {
            let mut file = &is_last[first.into()..end.into()];
            while let Some(lower) = file.strip_suffix(&[false; 16]) {
                file = lower;
            }
            file.iter().rposition(|&is_last| is_last).map_or(0, |last| last as u32 + 1)
        };
        let is_named = |reg: Reg| is_last[reg.indexes()].contains(&true);
        Self {
            vgprs: count(Reg::FIRST_VGPR, Reg::FIRST_AGPR),
            agprs: count(Reg::FIRST_AGPR, Reg::COUNT as u16),
            sgprs: count(0, Reg::VCC.index()),
            vcc: is_named(Reg::VCC),
            flat_scratch: has_scratch || is_named(Reg::FLAT_SCRATCH),
        }
    }

    /// What a function needs together with one that it calls.
    pub fn union(self, other: Self) -> Self {
        Self {
            vgprs: self.vgprs.max(other.vgprs),
            agprs: self.agprs.max(other.agprs),
            sgprs: self.sgprs.max(other.sgprs),
            vcc: self.vcc || other.vcc,
            flat_scratch: self.flat_scratch || other.flat_scratch,
        }
    }

    /// The vector registers that a wave needs: its VGPRs, and its AGPRs where they share a file or a size.
    pub fn total_vgprs(&self, target: &Target) -> u32 {
        match self.agprs {
            agprs @ 1.. if target.has(Features::CDNA2_PLUS) => self.accum_offset() + agprs,
            agprs => self.vgprs.max(agprs),
        }
    }

    /// The SGPRs that a wave needs, those behind VCC, the XNACK mask and FLAT_SCRATCH included.
    pub fn total_sgprs(&self, target: &Target) -> u32 {
        let needed = self.sgprs + target.extra_sgprs(self.vcc, self.flat_scratch);
        if target.has(Features::SGPR_INIT_BUG) { needed.max(INIT_BUG_SGPRS) } else { needed }
    }

    /// Where the AGPRs start in a shared file.
    pub(crate) fn accum_offset(&self) -> u32 {
        self.vgprs.next_multiple_of(4)
    }
}

/// The SGPR count that chips with the initialisation bug must always ask for.
pub(crate) const INIT_BUG_SGPRS: u32 = 96;

impl Kernel {
    /// The vector registers that a wave needs.
    pub fn total_vgprs(&self, target: &Target) -> u32 {
        self.named(target).total_vgprs(target)
    }

    /// The SGPRs that a wave needs.
    pub fn total_sgprs(&self, target: &Target) -> u32 {
        self.named(target).total_sgprs(target)
    }

    /// The registers of the code, or those that the hardware writes if they are more.
    pub(crate) fn named(&self, target: &Target) -> RegisterUse {
        let last_id = if target.has(Features::PACKED_WORK_ITEM_IDS) { 0 } else { self.last_workitem_axis };
        let (vgprs, sgprs) = (u32::from(last_id) + 1, InitialSgprs::new(target, self.inputs).count());
        self.registers.union(RegisterUse { vgprs, sgprs, ..RegisterUse::default() })
    }
}
