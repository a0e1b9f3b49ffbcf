//! The questions that rules ask about an instruction.

use wavelift_isa::{Control, Depctr, Fill, Flags, Info, Inst, Opcode, Operand, Reg, Role, Unit};

use crate::late::registers::{Scalars, immediate, regs, scalars, scalars_of};

/// What rules are shown in place of the first instruction of a shader's epilog.
pub(super) const EPILOG: Opcode = Opcode::S_CODE_END;

/// An instruction with its description at hand.
pub(super) struct Step<'a> {
    pub inst: &'a Inst,
    pub info: &'static Info,
    pub unit: Unit,
}

impl<'a> Step<'a> {
    #[inline]
    pub(super) fn new(inst: &'a Inst) -> Self {
        let info = inst.info();
        Self { inst, info, unit: info.unit() }
    }

    #[inline]
    pub(super) fn defs(&self) -> &'a [Operand] {
        self.inst.defs()
    }

    #[inline]
    pub(super) fn uses(&self) -> &'a [Operand] {
        self.inst.uses()
    }

    pub(super) fn is(&self, opcode: Opcode) -> bool {
        self.inst.opcode == opcode
    }

    pub(super) fn has(&self, flags: Flags) -> bool {
        self.info.has(flags)
    }

    pub(super) fn is_valu(&self) -> bool {
        self.unit == Unit::Valu
    }

    /// Whether it is a VMEM or DS instruction.
    pub(super) fn is_vector_memory(&self) -> bool {
        matches!(self.unit, Unit::Vmem | Unit::Ds)
    }

    pub(super) fn is_dpp(&self) -> bool {
        matches!(self.inst.modifiers.control, Control::Dpp16 { .. } | Control::Dpp8(_))
    }

    /// Whether it goes to code that these rules cannot see.
    pub(super) fn leaves(&self) -> bool {
        self.has(Flags::CALL) || self.is(Opcode::S_SETPC_B64) || self.is(EPILOG)
    }

    /// Whether it waits until `field` is zero.
    pub(super) fn drains(&self, field: Depctr) -> bool {
        self.is(Opcode::S_WAITCNT_DEPCTR) && field.get(immediate(self.inst)) == 0
    }

    /// Whether a matrix operation reads `reg` as anything but its sum.
    pub fn multiplies(&self, reg: Reg) -> bool {
        [Role::Src0, Role::Src1, Role::Index].into_iter().any(|role| self.reads_as(role, reg))
    }

    /// The registers that it reads, with a result of which DPP, SDWA or a WMMA may keep a part.
    #[inline]
    pub(super) fn sources(&self) -> impl Iterator<Item = Reg> + Clone {
        let keeps_result = match self.inst.modifiers.control {
            Control::Sdwa { dst, .. } => dst.fill() == Fill::Preserve,
            _ => self.is_dpp() || self.has(Flags::WMMA),
        };
        let kept = if keeps_result { self.defs() } else { &[] };
        regs(self.uses()).chain(regs(kept).filter(|reg| reg.is_vgpr()))
    }

    #[inline]
    pub(super) fn reads(&self, reg: Reg) -> bool {
        self.sources().any(|source| source.overlaps(reg))
    }

    /// Whether the operand that plays `role` overlaps `reg`.
    pub(super) fn reads_as(&self, role: Role, reg: Reg) -> bool {
        self.inst.operand(role).reg().is_some_and(|source| source.overlaps(reg))
    }

    #[inline]
    pub(super) fn writes(&self, reg: Reg) -> bool {
        regs(self.defs()).any(|def| def.overlaps(reg))
    }

    pub(super) fn writes_exec(&self) -> bool {
        self.has(Flags::WRITES_EXEC) || self.writes(Reg::EXEC)
    }

    /// The scalar registers that it reads, EXEC and M0 included.
    #[inline]
    pub(super) fn scalar_reads(&self) -> Scalars {
        scalars_of(self.uses())
            | self.implied(Flags::READS_EXEC, Reg::EXEC)
            | self.implied(Flags::READS_M0, Reg::M0)
    }

    /// The scalar registers that it writes, EXEC included.
    #[inline]
    pub(super) fn scalar_writes(&self) -> Scalars {
        scalars_of(self.defs()) | self.implied(Flags::WRITES_EXEC, Reg::EXEC)
    }

    fn implied(&self, flag: Flags, reg: Reg) -> Scalars {
        if self.has(flag) { scalars(reg) } else { 0 }
    }
}
