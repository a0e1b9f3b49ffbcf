//! The hazards of gfx10.1, where a write can overtake another unit's earlier read.

use wavelift_isa::{Depctr, Features, Flags, Format, Inst, Kind, Opcode, Operand, Reg, Target, Unit};

use super::step::Step;
use super::{Chip, Cure, Rules, grow};
use crate::late::registers::{Scalars, scalars};
use crate::late::waits::{Counter, Wait};

/// The chips have all of these or none.
const HAZARDS: Features = Features::all_of(&[
    Features::VMEM_TO_SCALAR_WRITE_HAZARD,
    Features::SMEM_TO_VECTOR_WRITE_HAZARD,
    Features::VCMPX_EXEC_WAR_HAZARD,
    Features::LDS_BRANCH_VMEM_HAZARD,
]);
const EXEC: Scalars = scalars(Reg::EXEC);
/// The bits for the two kinds of access that a branch must not separate.
const DS: u8 = 1;
const VMEM: u8 = 2;

#[derive(Clone, Default)]
pub(super) struct Rdna1 {
    /// What VMEM and DS may still be reading, which the scalar units must not write.
    vector_memory_reads: Scalars,
    /// What scalar loads may still be reading, which the VALU must not write.
    scalar_memory_reads: Scalars,
    /// Whether a unit other than the VALU may still be reading EXEC.
    exec_read: bool,
    /// The kind of the latest access.
    accessed: u8,
    /// The same, if a branch has followed it.
    accessed_before_branch: u8,
}

fn access_kind(at: &Step) -> u8 {
    match at.unit {
        Unit::Ds => DS,
        Unit::Vmem => VMEM,
        _ => 0,
    }
}

impl Rules for Rdna1 {
    #[inline]
    fn check(&self, chip: &Chip, at: &Step, cure: &mut Cure) {
        if !chip.target.has(HAZARDS) {
            return;
        }
        let (writes, leaves) = (at.scalar_writes(), at.leaves());
        if !at.is_valu() && self.vector_memory_reads & if leaves { Scalars::MAX } else { writes } != 0 {
            cure.drain(Depctr::VmVsrc);
        }
        if at.is_valu() && self.scalar_memory_reads & writes != 0 {
            cure.execute(Inst::new(Opcode::S_MOV_B32, &[Reg::NULL.into(), Operand::Imm(0)]));
        }
        if self.exec_read && (leaves || at.is_valu() && writes & EXEC != 0) {
            cure.drain(Depctr::SaSdst);
        }
        let changes_kind = at.is_vector_memory() && self.accessed_before_branch & !access_kind(at) != 0;
        if changes_kind || leaves && self.accessed != 0 {
            cure.execute(Inst::new(Opcode::S_WAITCNT_VSCNT, &[Reg::NULL.into(), Operand::Imm(0)]));
        }
    }

    #[inline]
    fn advance(&mut self, chip: &Chip, at: &Step) {
        if !chip.target.has(HAZARDS) {
            return;
        }
        if at.is_valu() {
            self.vector_memory_reads = 0;
            self.exec_read &= !at.info.defs().iter().any(|def| def.kind == Kind::LaneMask);
            return;
        }
        let reads = at.scalar_reads();
        self.exec_read |= reads & EXEC != 0 || at.is(Opcode::S_SENDMSG) || at.is(Opcode::S_SENDMSGHALT);
        match at.unit {
            Unit::Smem => self.scalar_memory_reads |= reads,
            Unit::Vmem | Unit::Ds => {
                // Cache operations name no operand, but go down the same path under EXEC.
                self.vector_memory_reads |= reads | EXEC;
                self.exec_read = true;
                // A generic access may be of either kind, so it hides no earlier one.
                if at.info.format != Format::Flat {
                    (self.accessed, self.accessed_before_branch) = (0, 0);
                }
                self.accessed |= access_kind(at);
            }
            Unit::Export => {}
            _ if at.has(Flags::WAIT) => self.wait(chip.target, at),
            _ if at.has(Flags::BRANCH) => self.accessed_before_branch = self.accessed,
            _ if at.info.format != Format::Sopp && !at.is(Opcode::S_VERSION) => self.scalar_memory_reads = 0,
            _ => {}
        }
    }

    fn join(&mut self, other: &Self) -> bool {
        grow(&mut self.vector_memory_reads, other.vector_memory_reads)
            | grow(&mut self.scalar_memory_reads, other.scalar_memory_reads)
            | grow(&mut self.exec_read, other.exec_read)
            | grow(&mut self.accessed, other.accessed)
            | grow(&mut self.accessed_before_branch, other.accessed_before_branch)
    }
}

impl Rdna1 {
    fn wait(&mut self, target: &Target, at: &Step) {
        let wait = Wait::decode(target, at.inst).unwrap_or(Wait::NONE);
        let drained = |counter| wait[counter] == 0;
        if at.drains(Depctr::VmVsrc)
            || [Counter::Load, Counter::Lds, Counter::Export].into_iter().all(drained)
        {
            self.vector_memory_reads = 0;
        }
        if drained(Counter::Lds) {
            self.scalar_memory_reads = 0;
        }
        if drained(Counter::Store) {
            (self.accessed, self.accessed_before_branch) = (0, 0);
        }
        self.exec_read &= !at.drains(Depctr::SaSdst);
    }
}
