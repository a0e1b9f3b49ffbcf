//! One machine instruction with physical operands.

use crate::{
    Control, Flags, Format, Info, ModifierFlags, Modifiers, Opcode, OperandSpec, Reg, Role, Scattered,
    Target, Type, Unit,
};

/// The most operands that an instruction has.
pub const MAX_OPERANDS: usize = 5;

/// The operands that have their bit in `mask`.
#[inline]
pub(crate) fn indices(mut mask: u8) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(lowest)
    })
}

/// A value that an instruction reads or writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Operand {
    /// An optional operand that is absent.
    #[default]
    Off,
    /// Registers.
    Reg(Reg),
    /// The address of an image instruction, in VGPRs that need not be consecutive.
    Scattered(Scattered),
    /// The bits of a constant at the [width of the operand's type](crate::Type::constant_bits); higher bits
    /// are ignored. The encoder chooses between an inline constant and a literal. As a branch target, and
    /// so in decoded branches, it is the 16 bits of the signed distance in dwords from the next instruction.
    Imm(u64),
    /// A branch target.
    Label(u32),
    /// A literal that a relocation fills in.
    Symbol {
        /// The caller's number for the symbol.
        index: u32,
        /// What is wanted of its address.
        kind: SymbolKind,
        /// The relocation's addend.
        addend: i32,
    },
    /// A literal that holds half of the distance in bytes between two labels, for a long branch.
    LabelDifference {
        /// The label measured to.
        to: u32,
        /// The label measured from.
        from: u32,
        /// Whether this is the high half of the signed 64-bit distance.
        high: bool,
    },
}

/// What a literal holds of a symbol's address. The relative kinds measure from the literal itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SymbolKind {
    /// The low half of the distance to the symbol.
    Rel32Lo,
    /// The high half of the distance to the symbol.
    Rel32Hi,
    /// The low half of the address.
    Abs32Lo,
    /// The high half of the address.
    Abs32Hi,
    /// The low half of the distance to the symbol's slot in the global offset table.
    GotPcRel32Lo,
    /// The high half of the distance to the symbol's slot in the global offset table.
    GotPcRel32Hi,
}

impl Operand {
    /// The registers, if the operand is any.
    pub const fn reg(self) -> Option<Reg> {
        if let Self::Reg(reg) = self { Some(reg) } else { None }
    }

    /// The constant's bits, if the operand is one.
    pub const fn imm(self) -> Option<u64> {
        if let Self::Imm(bits) = self { Some(bits) } else { None }
    }

    /// Whether the operand is absent.
    pub const fn is_off(self) -> bool {
        matches!(self, Self::Off)
    }
}

impl From<Reg> for Operand {
    fn from(reg: Reg) -> Self {
        Self::Reg(reg)
    }
}

/// Which of a VALU operation's two encodings is used. SDWA and DPP extend one of them, and are chosen by
/// [`Modifiers::control`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Form {
    /// VOP3 (`_e64`). It also stands for the only encoding of an operation that has one.
    #[default]
    Long,
    /// VOP1, VOP2 or VOPC (`_e32`): the second source is a VGPR and lane masks are VCC.
    Short,
    /// The short form, as the first half of a [`Dual`] whose second half comes next in the [`Code`](crate::Code).
    Paired,
}

/// An instruction. Its operands are those of [`Info::operands`], in that order, in every form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Inst {
    /// The operation.
    pub opcode: Opcode,
    /// The encoding.
    pub form: Form,
    /// The definitions, then the uses, then `Off`.
    pub operands: [Operand; MAX_OPERANDS],
    /// The modifiers.
    pub modifiers: Modifiers,
}

/// Two short VALU instructions issued as one (VOPD; wave32, from gfx11 on). Both read before either writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dual {
    /// The first half.
    pub x: Inst,
    /// The second half.
    pub y: Inst,
}

impl Inst {
    /// The instruction in its long form, without modifiers. Operands left out at the end are `Off`.
    ///
    /// # Panics
    ///
    /// With more than [`MAX_OPERANDS`] operands.
    #[inline]
    pub fn new(opcode: Opcode, operands: &[Operand]) -> Self {
        let mut all = [Operand::Off; MAX_OPERANDS];
        all[..operands.len()].copy_from_slice(operands);
        Self { opcode, form: Form::Long, operands: all, modifiers: Modifiers::NONE }
    }

    /// The same instruction with other modifiers.
    pub const fn with_modifiers(self, modifiers: Modifiers) -> Self {
        Self { modifiers, ..self }
    }

    /// The same instruction in another form.
    pub const fn with_form(self, form: Form) -> Self {
        Self { form, ..self }
    }

    /// The description of the operation.
    #[inline]
    pub fn info(&self) -> &'static Info {
        self.opcode.info()
    }

    /// The operands that are written.
    #[inline]
    pub fn defs(&self) -> &[Operand] {
        &self.operands[..self.info().defs().len()]
    }

    /// The operands that are read.
    #[inline]
    pub fn uses(&self) -> &[Operand] {
        let info = self.info();
        &self.operands[info.defs().len()..info.operands().len()]
    }

    /// The operand that plays `role`, or `Off` if the operation has none.
    #[inline]
    pub fn operand(&self, role: Role) -> Operand {
        self.info().position(role).map_or(Operand::Off, |i| self.operands[i])
    }

    /// The description of operand `index` here. It differs from the table's for an f16 source of a
    /// mixed-precision operation, whose inline constants are halves.
    #[inline]
    pub fn spec(&self, index: usize) -> OperandSpec {
        let info = self.info();
        let spec = info.specs[index];
        let is_half = info.has(Flags::MIX) && self.op_sel_hi() & self.op_sel_bit(index) != 0;
        if is_half { OperandSpec { ty: Type::V2F16, ..spec } } else { spec }
    }

    /// The number of registers that operand `index` has here. Unlike
    /// [`OperandSpec::dwords`] it follows the addressing mode and the channels, and is 0 for a buffer
    /// address that is not used.
    #[inline]
    pub fn operand_dwords(&self, target: &Target, index: usize) -> u8 {
        let info = self.info();
        let spec = &info.operands()[index];
        if info.unit() != Unit::Vmem && matches!(self.modifiers.control, Control::None) {
            return spec.dwords(target);
        }
        match (spec.role, info.format, self.modifiers.control) {
            (Role::Address, Format::Global, _) if !self.operand(Role::Base).is_off() => 1,
            (Role::Address, Format::Buffer, _) => {
                let has = |flag| u8::from(self.modifiers.has(flag));
                has(ModifierFlags::OFFEN) + has(ModifierFlags::IDXEN) + 2 * has(ModifierFlags::ADDR64)
            }
            (Role::Address, _, Control::Image(image)) => image.address_dwords(info, target),
            (Role::Dst | Role::Data | Role::Implied, _, Control::Image(image)) => {
                image.data_dwords(info, target)
            }
            (Role::Dst | Role::Data | Role::Implied, ..) if info.has(Flags::FORMATTED) => {
                target.format_dwords(info.channels(), info.has(Flags::HALF_CHANNELS))
                    + u8::from(self.has_status())
            }
            (Role::Src0, _, Control::Matrix { cbsz: format, .. })
            | (Role::Src1, _, Control::Matrix { blgp: format, .. })
                if info.has(Flags::MIXED_FORMATS) =>
            {
                [8, 6, 4][usize::from(format / 2).min(2)]
            }
            _ => spec.dwords(target),
        }
    }

    /// The hardware's `op_sel_hi` mask.
    pub fn op_sel_hi(&self) -> u8 {
        self.modifiers.op_sel_hi_flipped ^ if self.info().has(Flags::MIX) { 0 } else { 7 }
    }

    /// The instruction that does the same with its first two sources exchanged, if the target has one.
    pub fn commuted(&self, target: &Target) -> Option<Self> {
        let mut inst = *self;
        inst.exchange_sources(self.commuted_opcode(target)?);
        Some(inst)
    }

    #[inline]
    pub(crate) fn commuted_opcode(&self, target: &Target) -> Option<Opcode> {
        self.info().commuted.filter(|&opcode| target.supports(opcode) && !self.is_dpp())
    }

    /// Exchanges the first two sources, for the operation `commuted`.
    #[inline]
    pub(crate) fn exchange_sources(&mut self, commuted: Opcode) {
        let first = self.info().defs().len();
        self.opcode = commuted;
        self.operands.swap(first, first + 1);
        if !self.modifiers.is_none() {
            self.modifiers.swap_sources();
        }
    }
}
