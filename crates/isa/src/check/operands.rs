//! The rules for operands: kinds, sizes, alignment, overlap and the constant bus.

use super::{Subject, require};
use crate::{
    Features, Flags, Format, Inst, Kind, MAX_OPERANDS, Opcode, Operand, OperandSpec, Problem, Reg, Role,
    Target, Type, Unit, layout,
};

/// The distinct scalar values that VALU instructions read.
#[derive(Default)]
pub(crate) struct ConstantBus {
    registers: [Option<Reg>; 2 * MAX_OPERANDS],
    register_count: usize,
    has_literal: bool,
}

impl ConstantBus {
    /// Adds what `inst` reads.
    pub(crate) fn add(&mut self, target: &Target, inst: &Inst) {
        let info = inst.info();
        let implicit = info.has(Flags::READS_M0).then_some(Reg::M0);
        for (spec, &operand) in info.uses().iter().zip(inst.uses()) {
            // M0 reaches the lane select by a path of its own.
            let is_free =
                |reg| reg == Reg::M0 && inst.opcode == Opcode::V_WRITELANE_B32 && spec.role == Role::Src1;
            if let Some(reg) = operand.reg().filter(|&reg| !is_free(reg)) {
                self.add_register(reg);
            }
        }
        self.has_literal |= inst.has_literal(target);
        implicit.into_iter().for_each(|reg| self.add_register(reg));
    }

    fn add_register(&mut self, reg: Reg) {
        if reg.is_scalar() && !reg.is_null() && !self.registers[..self.register_count].contains(&Some(reg)) {
            self.registers[self.register_count] = Some(reg);
            self.register_count += 1;
        }
    }

    /// The number of values.
    pub(crate) fn load(&self) -> u32 {
        self.register_count as u32 + u32::from(self.has_literal)
    }
}

impl Subject<'_> {
    #[inline]
    pub(super) fn check_operands(&self) -> Result<(), Problem> {
        let specs = self.info.operands();
        for (index, (spec, &operand)) in specs.iter().zip(&self.inst.operands).enumerate() {
            let at = index as u8;
            match (spec.tied_to, operand) {
                (Some(_), _) if spec.optional && !self.inst.has_status() => {
                    require(operand.is_off(), Problem::WrongKind(at))?
                }
                (Some(def), _) => {
                    require(operand == self.inst.operands[usize::from(def)], Problem::NotTied(at))?
                }
                (None, Operand::Reg(reg)) => self.check_register(index, spec, reg)?,
                (None, Operand::Scattered(address)) => self.check_scattered(index, address)?,
                (None, Operand::Off) => require(self.may_be_off(index, spec), Problem::WrongKind(at))?,
                (None, _) => self.check_constant(at, &self.inst.spec(index), operand)?,
            }
        }
        if let Some(extra) = self.inst.operands[specs.len()..].iter().position(|operand| !operand.is_off()) {
            return Err(Problem::WrongKind((specs.len() + extra) as u8));
        }
        match self.info.unit() {
            Unit::Valu => {
                let mut bus = ConstantBus::default();
                bus.add(self.target, self.inst);
                require(
                    bus.load() <= self.target.constant_bus_limit(self.inst.opcode),
                    Problem::ConstantBus,
                )?;
                if self.info.is_early_clobber(self.target) { self.check_overlap() } else { Ok(()) }
            }
            Unit::Salu | Unit::Ds | Unit::Export => Ok(()),
            Unit::Smem | Unit::Vmem => require(self.has_addressing_mode(), Problem::BadAddressing),
        }
    }

    /// Whether the operand is the mask that `v_cmpx_*` stopped defining with gfx10.
    fn is_dropped_mask(&self, spec: &OperandSpec) -> bool {
        spec.optional && spec.kind == Kind::LaneMask && self.target.has(Features::GFX10_PLUS)
    }

    fn may_be_off(&self, index: usize, spec: &OperandSpec) -> bool {
        match (spec.role, self.info.format) {
            (Role::Dst, _) => self.is_dropped_mask(spec),
            (Role::Address, Format::Buffer) => self.inst.operand_dwords(self.target, index) == 0,
            _ => spec.optional,
        }
    }

    /// Whether the form leaves room for nothing but a VGPR in the place of a `Source`.
    fn source_must_be_vgpr(&self, role: Role) -> bool {
        if self.is_sdwa() {
            return self.target.has(Features::BEFORE_GFX9);
        }
        match role {
            Role::Src0 => self.inst.is_dpp(),
            Role::Src1 => self.format.is_short_valu() || self.inst.is_dpp() && !self.dpp_takes_scalars(),
            _ => self.inst.is_dpp() && self.info.has(Flags::DOT) && self.info.specs[1].ty == Type::B32,
        }
    }

    /// Whether the second source of a long DPP form can be scalar, which came with scalar floats.
    fn dpp_takes_scalars(&self) -> bool {
        self.format == Format::Vop3 && self.target.has(Features::SALU_FLOAT)
    }

    /// Whether memory data can be in AGPRs. LLVM's assembler has no such form of two atomics.
    fn takes_agpr_data(&self) -> bool {
        use Opcode::{GLOBAL_ATOMIC_ADD_F32_RTN, GLOBAL_ATOMIC_PK_ADD_F16_RTN};
        let excepted = matches!(self.inst.opcode, GLOBAL_ATOMIC_ADD_F32_RTN | GLOBAL_ATOMIC_PK_ADD_F16_RTN);
        self.target.has(Features::CDNA2_PLUS) && !excepted
    }

    /// Whether the operand numbers a barrier, which takes M0 or an inline constant.
    fn is_barrier_number(&self) -> bool {
        self.format == Format::Sop1 && self.info.has(Flags::CONVERGENT)
    }

    #[inline(always)]
    pub(crate) fn accepts(&self, spec: &OperandSpec, reg: Reg) -> bool {
        let target = self.target;
        let writable = || reg.is_scalar() && !reg.is_read_only();
        let is_vcc = reg.index() == Reg::VCC.index();
        let same_file_as = |other: Option<&Operand>| {
            other.and_then(|o| o.reg()).is_none_or(|o| o.is_agpr() == reg.is_agpr())
        };
        match spec.kind {
            Kind::Vgpr => reg.is_vgpr(),
            Kind::Agpr => reg.is_agpr(),
            Kind::Data if self.takes_agpr_data() => {
                let first = self.info.operands().iter().position(|spec| spec.kind == Kind::Data);
                !reg.is_scalar() && same_file_as(first.map(|i| &self.inst.operands[i]))
            }
            Kind::Data => reg.is_vgpr(),
            Kind::Matrix if spec.role == Role::Dst && target.has(Features::NOT_CDNA2_PLUS) => reg.is_agpr(),
            Kind::Matrix => !reg.is_scalar(),
            Kind::Accumulator => !reg.is_scalar() && same_file_as(self.inst.operands.first()),
            Kind::Sgpr if self.format == Format::Smem && spec.role == Role::Dst => {
                reg.is_sgpr() || reg.is_ttmp() || is_vcc || reg == Reg::VCC_HI
            }
            Kind::Sgpr if matches!(spec.role, Role::Base | Role::Sampler) => {
                reg.is_sgpr() || reg.is_ttmp() || is_vcc || reg == Reg::VCC_HI
            }
            Kind::Sgpr if self.info.has(Flags::WAIT) => reg.is_null(),
            Kind::Sgpr => writable() && !(reg == Reg::M0 && self.info.has(Flags::CONVERGENT)),
            Kind::ScalarSource if self.is_barrier_number() => reg == Reg::M0,
            Kind::ScalarSource if spec.role == Role::ScalarOffset => writable(),
            Kind::ScalarSource => reg.is_scalar(),
            Kind::Source if reg.is_scalar() => {
                !self.source_must_be_vgpr(spec.role) && self.takes_scalar_source()
            }
            Kind::Source => reg.is_vgpr(),
            Kind::LaneMask if self.is_dropped_mask(spec) => false,
            Kind::LaneMask if !self.format.is_short_valu() => writable() && reg != Reg::M0,
            Kind::LaneMask if self.is_sdwa() && layout::sdwa_has_sdst(self.format, target) => writable(),
            Kind::LaneMask | Kind::Vcc => is_vcc,
            Kind::Imm16 | Kind::Literal | Kind::Label => false,
        }
    }

    fn takes_scalar_source(&self) -> bool {
        self.inst.opcode != Opcode::V_ACCVGPR_WRITE_B32 || self.target.has(Features::CDNA2_PLUS)
    }

    #[inline]
    fn check_register(&self, index: usize, spec: &OperandSpec, reg: Reg) -> Result<(), Problem> {
        let at = index as u8;
        require(self.accepts(spec, reg), Problem::WrongKind(at))?;
        let dwords = self.inst.operand_dwords(self.target, index);
        let any_size = reg.is_null() || reg.is_read_only();
        require(reg.dwords() == dwords && dwords > 0 || any_size, Problem::WrongSize(at))?;
        if reg.is_scalar() {
            // The encoder finds out whether the register exists, when it looks up its code.
            let aligned = any_size || reg.index().is_multiple_of(self.target.sgpr_alignment(dwords));
            return require(aligned, Problem::Misaligned(at));
        }
        let halved = self.format.is_short_valu() && self.inst.names_half(self.target, index);
        let in_file = reg.number() + u16::from(dwords) <= if halved { 128 } else { 256 };
        require(in_file && usize::from(reg.index()) < Reg::COUNT, Problem::OutOfRange(at))?;
        require(reg.index().is_multiple_of(self.target.vgpr_alignment(dwords)), Problem::Misaligned(at))
    }

    pub(crate) fn check_constant(&self, at: u8, spec: &OperandSpec, operand: Operand) -> Result<(), Problem> {
        let target = self.target;
        let accepted = match (spec.kind, operand) {
            (Kind::Label, Operand::Label(_) | Operand::Imm(_)) => true,
            (_, Operand::Label(_)) => false,
            (Kind::Imm16, _) => operand.imm().is_some_and(|bits| self.is_valid_field(spec.role, bits)),
            (Kind::ScalarSource, Operand::Imm(bits)) if spec.role == Role::ScalarOffset => {
                target.has(Features::BEFORE_GFX12) || spec.ty.truncate(bits) == 0
            }
            (Kind::ScalarSource | Kind::Literal, _) => true,
            // Inline halves came with gfx8.
            (Kind::Source, _) if spec.ty == Type::F16 && target.has(Features::BEFORE_GFX8) => false,
            (Kind::Source, _) => !self.source_must_be_vgpr(spec.role),
            // LLVM's assembler cannot write 1/2π for the accumulator of a WMMA.
            (Kind::Accumulator, Operand::Imm(bits)) if self.info.has(Flags::WMMA) => {
                spec.ty.inline_code(target, bits).and_then(Type::inline_float_index) != Some(8)
            }
            (Kind::Accumulator, _) => !target.has(Features::MFMA_CONSTANT_BUG),
            _ => false,
        };
        require(accepted, Problem::WrongKind(at))?;
        require(
            !spec.needs_literal(target, operand) || self.takes_literal(spec, operand),
            Problem::BadLiteral(at),
        )
    }

    fn takes_literal(&self, spec: &OperandSpec, operand: Operand) -> bool {
        let in_this_format = match self.format {
            // LLVM's assembler takes at most 16 bits here, whatever the type of the source.
            Format::Vop3p if self.info.has(Flags::MIX) => {
                self.target.has_vop3_literals()
                    && spec.ty == Type::V2F16
                    && operand.imm().is_some_and(|bits| bits <= 0xffff)
            }
            Format::Vop3 | Format::Vop3p => self.target.has_vop3_literals(),
            _ => self.info.format != Format::Buffer && !self.is_barrier_number(),
        };
        let is_lane_select =
            self.info.unit() == Unit::Valu && !self.info.has(Flags::READS_EXEC) && spec.role == Role::Src1;
        let relocatable = operand.imm().is_some() || spec.ty.constant_bits() == 32;
        in_this_format
            && relocatable
            && !is_lane_select
            && spec.kind != Kind::Accumulator
            && !self.inst.is_extended()
    }

    fn check_overlap(&self) -> Result<(), Problem> {
        let Some(result) = self.inst.operands[0].reg() else { return Ok(()) };
        let mut uses =
            self.info.operands().iter().zip(self.inst.operands).enumerate().skip(self.info.defs().len());
        let clash = uses.find(|(_, (spec, operand))| {
            let exempt =
                |reg| spec.kind == Kind::Accumulator && (reg == result || self.info.has(Flags::WMMA));
            operand.reg().is_some_and(|reg| reg.overlaps(result) && !exempt(reg))
        });
        clash.map_or(Ok(()), |(index, _)| Err(Problem::Overlap(index as u8)))
    }

    fn has_addressing_mode(&self) -> bool {
        let has = |role| !self.inst.operand(role).is_off();
        match self.format {
            Format::Smem => {
                self.target.has_scalar_offset_pairs()
                    || !has(Role::ScalarOffset)
                    || self.inst.modifiers.offset == 0
            }
            Format::Scratch => match (has(Role::Address), has(Role::Base)) {
                (true, true) => self.target.has(Features::ARCHITECTED_SCRATCH),
                (false, false) => {
                    self.target.features().intersects(Features::ARCHITECTED_SCRATCH | Features::GFX10_3_PLUS)
                }
                _ => true,
            },
            _ => true,
        }
    }
}
