//! Which registers can stand in an operand's place, whatever their size and alignment.

use super::Subject;
use crate::{Features, Flags, Format, Kind, Opcode, Operand, OperandSpec, Reg, Role, layout};

bitflags::bitflags! {
    /// The registers that the rules tell apart. Each belongs to exactly one class.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub(crate) struct Classes: u16 {
        const SGPR = 1 << 0;
        const TTMP = 1 << 1;
        /// VCC or its low half.
        const VCC = 1 << 2;
        const VCC_HI = 1 << 3;
        const M0 = 1 << 4;
        const NULL = 1 << 5;
        /// EXEC, FLAT_SCRATCH and XNACK_MASK.
        const SPECIAL = 1 << 6;
        const READ_ONLY = 1 << 7;
        const LOW_VGPR = 1 << 8;
        /// From v128 on, which a short form cannot name the halves of.
        const HIGH_VGPR = 1 << 9;
        const AGPR = 1 << 10;

        /// The scalar registers that hold nothing but data.
        const GENERAL = Self::SGPR.bits() | Self::TTMP.bits() | Self::VCC.bits() | Self::VCC_HI.bits();
        const WRITABLE = Self::GENERAL.bits() | Self::M0.bits() | Self::NULL.bits() | Self::SPECIAL.bits();
        const SCALAR = Self::WRITABLE.bits() | Self::READ_ONLY.bits();
        const VGPR = Self::LOW_VGPR.bits() | Self::HIGH_VGPR.bits();
        const VECTOR = Self::VGPR.bits() | Self::AGPR.bits();
    }
}

impl Classes {
    #[inline]
    pub(crate) fn of(reg: Reg) -> Self {
        match reg {
            _ if reg.is_vgpr() && reg.number() < 128 => Self::LOW_VGPR,
            _ if reg.is_vgpr() => Self::HIGH_VGPR,
            _ if reg.is_sgpr() => Self::SGPR,
            _ if reg.is_agpr() => Self::AGPR,
            _ if reg.index() == Reg::VCC.index() => Self::VCC,
            _ if reg.is_ttmp() => Self::TTMP,
            _ if reg.is_null() => Self::NULL,
            _ if reg.is_read_only() => Self::READ_ONLY,
            Reg::VCC_HI => Self::VCC_HI,
            Reg::M0 => Self::M0,
            _ => Self::SPECIAL,
        }
    }

    /// The vector file of `operand`, or both if it names no register.
    fn file_of(operand: Operand) -> Self {
        operand.reg().map_or(Self::VECTOR, |reg| if reg.is_agpr() { Self::AGPR } else { Self::VGPR })
    }
}

impl Subject<'_> {
    /// The registers that can stand for `spec`.
    #[inline(always)]
    pub(crate) fn classes(&self, spec: &OperandSpec) -> Classes {
        use Classes as C;
        let Self { target, inst, info, format, .. } = *self;
        match spec.kind {
            Kind::Vgpr => C::VGPR,
            Kind::Agpr => C::AGPR,
            Kind::Data if self.takes_agpr_data() => {
                let first = info.operands().iter().position(|spec| spec.kind == Kind::Data);
                first.map_or(C::VECTOR, |index| C::file_of(inst.operands[index]))
            }
            Kind::Data => C::VGPR,
            Kind::Matrix if spec.role == Role::Dst && target.has(Features::NOT_CDNA2_PLUS) => C::AGPR,
            Kind::Matrix => C::VECTOR,
            Kind::Accumulator => C::file_of(inst.operands[0]),
            Kind::Sgpr if format == Format::Smem && spec.role == Role::Dst => C::GENERAL,
            Kind::Sgpr if matches!(spec.role, Role::Base | Role::Sampler) => C::GENERAL,
            Kind::Sgpr if info.has(Flags::WAIT) => C::NULL,
            Kind::Sgpr if info.has(Flags::CONVERGENT) => C::WRITABLE - C::M0,
            Kind::Sgpr => C::WRITABLE,
            Kind::ScalarSource if self.is_barrier_number() => C::M0,
            Kind::ScalarSource if spec.role == Role::ScalarOffset => C::WRITABLE,
            Kind::ScalarSource => C::SCALAR,
            Kind::Source if self.source_must_be_vgpr(spec.role) || !self.takes_scalar_source() => C::VGPR,
            Kind::Source => C::VGPR | C::SCALAR,
            Kind::LaneMask if self.is_dropped_mask(spec) => C::empty(),
            Kind::LaneMask if !format.is_short_valu() => C::WRITABLE - C::M0,
            Kind::LaneMask if self.is_sdwa() && layout::sdwa_has_sdst(format, target) => C::WRITABLE,
            Kind::LaneMask | Kind::Vcc => C::VCC,
            Kind::Imm16 | Kind::Literal | Kind::Label => C::empty(),
        }
    }

    /// Whether memory data can be in AGPRs. LLVM's assembler has no such form of two atomics.
    fn takes_agpr_data(&self) -> bool {
        use Opcode::{GLOBAL_ATOMIC_ADD_F32_RTN, GLOBAL_ATOMIC_PK_ADD_F16_RTN};
        let excepted = matches!(self.inst.opcode, GLOBAL_ATOMIC_ADD_F32_RTN | GLOBAL_ATOMIC_PK_ADD_F16_RTN);
        self.target.has(Features::CDNA2_PLUS) && !excepted
    }

    fn takes_scalar_source(&self) -> bool {
        self.inst.opcode != Opcode::V_ACCVGPR_WRITE_B32 || self.target.has(Features::CDNA2_PLUS)
    }
}
