//! The RDNA hazards of instructions that must not closely follow certain others.

use wavelift_isa::{Depctr, Features, Flags, Form, Format, Inst, Opcode, Reg, Role, Unit};

use super::recent::Recent;
use super::step::Step;
use super::{Chip, Cure, Rules, grow};
use crate::late::registers::{immediate, regs};
use crate::late::traits::Traits;
use crate::late::waits::frees_vgprs;

/// The instructions needed between a float atomic and `s_denorm_mode`.
const DENORM_MODE_DISTANCE: u8 = 3;

#[derive(Clone, Default)]
pub(super) struct Successors {
    /// Whether the last real VALU instruction may have been a `v_cmpx`.
    after_cmpx: bool,
    /// The result of the last VALU instruction, if it was a WMMA.
    wmma_results: Recent<Reg>,
    /// The wait states until `s_denorm_mode` is safe.
    denorm_mode_delay: u8,
    /// Whether the last instruction may have been anything but `s_nop`.
    after_work: bool,
    /// Whether a memory access may still be using its VGPRs, which a parameter load could overwrite.
    after_access: bool,
}

/// Whether a rule here starts or ends with the operation. Code without any has none of these hazards.
pub(in crate::late) const fn minds_succession(opcode: Opcode) -> bool {
    let info = opcode.info();
    is_permlane(opcode)
        || info.has(Flags::WMMA)
        || info.has(Flags::ATOMIC) && matches!(info.unit(), Unit::Vmem)
        || matches!(info.format, Format::LdsDirect)
        || matches!(opcode, Opcode::S_SENDMSG)
}

const fn is_permlane(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(
        opcode,
        V_PERMLANE16_B32
            | V_PERMLANEX16_B32
            | V_PERMLANE64_B32
            | V_PERMLANE16_VAR_B32
            | V_PERMLANEX16_VAR_B32
    )
}

impl Rules for Successors {
    #[inline(always)]
    fn minds(&self, chip: &Chip) -> Traits {
        if chip.present.contains(Traits::SUCCESSION) { Traits::ANY } else { Traits::empty() }
    }

    #[inline(always)]
    fn check(&self, chip: &Chip, at: &Step, cure: &mut Cure) {
        if self.minds(chip).is_empty() {
            return;
        }
        if self.after_cmpx && is_permlane(at.inst.opcode) && chip.target.has(Features::VCMPX_PERMLANE_HAZARD)
        {
            // The hardware drops a `v_nop` too early to help.
            let source = at.inst.operand(Role::Src0);
            cure.execute(Inst::new(Opcode::V_MOV_B32, &[source, source]).with_form(Form::Short));
        }
        if !self.wmma_results.is_empty() {
            let multiplies = |(result, _)| at.multiplies(result);
            if at.leaves() || at.has(Flags::WMMA) && self.wmma_results.iter().any(multiplies) {
                cure.execute(Inst::new(Opcode::V_NOP, &[]).with_form(Form::Short));
            }
        }
        if self.denorm_mode_delay > 0 && (at.is(Opcode::S_DENORM_MODE) || at.leaves()) {
            cure.delay(self.denorm_mode_delay);
        }
        // gfx12's parameter loads wait by themselves.
        if self.after_access && at.info.format == Format::LdsDirect && chip.target.has(Features::BEFORE_GFX12)
        {
            cure.drain(Depctr::VmVsrc);
        }
        if self.after_work && frees_vgprs(chip.target, at.inst) {
            cure.delay(1);
        }
    }

    #[inline(always)]
    fn advance(&mut self, chip: &Chip, at: &Step) {
        if self.minds(chip).is_empty() {
            return;
        }
        self.after_work = !at.is(Opcode::S_NOP);
        self.after_access &= !at.is_valu() && !at.drains(Depctr::VmVsrc);
        self.after_access |= at.is_vector_memory() || at.has(Flags::CALL);
        if at.is_valu() {
            self.after_cmpx = at.writes_exec() || self.after_cmpx && at.is(Opcode::V_NOP);
            self.denorm_mode_delay = 0;
            self.wmma_results.clear();
            if at.has(Flags::WMMA) {
                regs(at.defs()).for_each(|result| self.wmma_results.push(result, 1));
            }
            return;
        }
        self.after_cmpx |= at.has(Flags::CALL);
        if chip.target.has(Features::FLOAT_ATOMIC_DENORM_HAZARD) {
            self.denorm_mode_delay = match at.inst.opcode {
                _ if at.unit == Unit::Vmem && at.has(Flags::ATOMIC) && at.info.name.contains("_F") => {
                    DENORM_MODE_DISTANCE
                }
                Opcode::S_WAITCNT | Opcode::S_WAITCNT_VSCNT => 0,
                Opcode::S_NOP => self.denorm_mode_delay.saturating_sub(immediate(at.inst) as u8 % 8 + 1),
                _ => self.denorm_mode_delay.saturating_sub(1),
            };
        }
    }

    fn join(&mut self, other: &Self) -> bool {
        let sooner = other.denorm_mode_delay > self.denorm_mode_delay;
        self.denorm_mode_delay = self.denorm_mode_delay.max(other.denorm_mode_delay);
        sooner
            | grow(&mut self.after_cmpx, other.after_cmpx)
            | grow(&mut self.after_work, other.after_work)
            | grow(&mut self.after_access, other.after_access)
            | self.wmma_results.join(&other.wmma_results)
    }

    /// The cure for `v_cmpx` needs a VGPR that is safe to touch, so it is left to the side that has a victim.
    fn enter(&mut self, _: &Chip) {
        (self.after_cmpx, self.after_work, self.after_access) = (true, true, true);
    }
}
