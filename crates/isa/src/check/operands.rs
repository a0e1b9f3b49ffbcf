//! The rules for operands: kinds, sizes, alignment, overlap and the constant bus.

use super::{Classes, Subject, require};
use crate::{
    Features, Flags, Format, Inst, Kind, MAX_OPERANDS, Opcode, Operand, OperandSpec, Problem, Reg, Role,
    Target, Type, Unit,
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

impl Inst {
    /// The first use that a result which is written early would spoil.
    pub(crate) fn use_under_result(&self) -> Option<usize> {
        let (info, result) = (self.info(), self.operands[0].reg()?);
        (info.defs().len()..info.operands().len()).find(|&index| {
            let exempt =
                |reg| info.specs[index].kind == Kind::Accumulator && (reg == result || info.has(Flags::WMMA));
            self.operands[index].reg().is_some_and(|reg| reg.overlaps(result) && !exempt(reg))
        })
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
                let clash = self.info.is_early_clobber(self.target).then(|| self.inst.use_under_result());
                clash.flatten().map_or(Ok(()), |index| Err(Problem::Overlap(index as u8)))
            }
            Unit::Salu | Unit::Ds | Unit::Export => Ok(()),
            Unit::Smem | Unit::Vmem => require(self.has_addressing_mode(), Problem::BadAddressing),
        }
    }

    /// Whether the operand is the mask that `v_cmpx_*` stopped defining with gfx10.
    pub(super) fn is_dropped_mask(&self, spec: &OperandSpec) -> bool {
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
    #[inline]
    pub(super) fn source_must_be_vgpr(&self, role: Role) -> bool {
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

    /// Whether the operand numbers a barrier, which takes M0 or an inline constant.
    pub(super) fn is_barrier_number(&self) -> bool {
        self.format == Format::Sop1 && self.info.has(Flags::CONVERGENT)
    }

    #[inline]
    fn check_register(&self, index: usize, spec: &OperandSpec, reg: Reg) -> Result<(), Problem> {
        let at = index as u8;
        require(self.classes(spec).contains(Classes::of(reg)), Problem::WrongKind(at))?;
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

    fn check_constant(&self, at: u8, spec: &OperandSpec, operand: Operand) -> Result<(), Problem> {
        require(self.accepts_constant(spec, operand), Problem::WrongKind(at))?;
        require(
            !spec.needs_literal(self.target, operand) || self.takes_literal(spec, operand),
            Problem::BadLiteral(at),
        )
    }

    #[inline]
    pub(crate) fn accepts_constant(&self, spec: &OperandSpec, operand: Operand) -> bool {
        let target = self.target;
        match (spec.kind, operand) {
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
        }
    }

    #[inline]
    pub(crate) fn takes_literal(&self, spec: &OperandSpec, operand: Operand) -> bool {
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
