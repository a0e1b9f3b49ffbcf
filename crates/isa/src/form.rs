//! Which encoding an instruction takes, and how long it is.

use crate::availability::Numbered;
use crate::{
    Control, Features, Flags, Form, Format, Generation, Info, Inst, Kind, Operand, OperandSpec, Role,
    Scattered, Target, layout,
};

impl Format {
    /// Whether this is VOP1, VOP2 or VOPC.
    pub const fn is_short_valu(self) -> bool {
        matches!(self, Self::Vop1 | Self::Vop2 | Self::Vopc)
    }
}

impl Info {
    /// Whether the operation, so encoded, has both a short and a long form.
    #[inline]
    pub(crate) fn has_two_forms(&self, target: &Target, encoding: Numbered) -> bool {
        encoding.format.is_short_valu() && self.keeps_long_form(target)
    }

    /// Whether an operation that has a short form has a long one too.
    #[inline]
    pub(crate) fn keeps_long_form(&self, target: &Target) -> bool {
        let rdna_dot = self.has(Flags::DOT) && target.has(Features::GFX10_PLUS);
        !self.has(Flags::NO_LONG_FORM) && !rdna_dot
    }

    /// Whether SDWA can write a part of the result: it is one VGPR, and not made from an 8-bit float.
    pub(crate) fn sdwa_selects_result(&self) -> bool {
        self.specs[0].ty.dwords() == 1 && !self.has(Flags::BYTE_SELECT)
    }
}

impl OperandSpec {
    /// Whether `operand` takes the literal dword in this place.
    #[inline]
    pub fn needs_literal(&self, target: &Target, operand: Operand) -> bool {
        match (operand, self.kind) {
            (Operand::Off | Operand::Reg(_) | Operand::Scattered(_), _) | (_, Kind::Imm16 | Kind::Label) => {
                false
            }
            (Operand::Imm(bits), kind) => kind == Kind::Literal || !self.ty.is_inline_constant(target, bits),
            _ => true,
        }
    }
}

impl Inst {
    /// The format that the instruction's form stands for.
    #[inline]
    pub(crate) fn format_in(&self, target: &Target, encoding: Numbered) -> Format {
        let long = self.form == Form::Long && self.info().has_two_forms(target, encoding);
        if long { Format::Vop3 } else { encoding.format }
    }

    /// The format that the instruction is encoded in.
    #[inline]
    pub fn format(&self, target: &Target) -> Format {
        self.opcode.numbered(target).map_or(self.info().format, |encoding| self.format_in(target, encoding))
    }

    /// Whether an SDWA or DPP word follows the instruction's own.
    pub const fn is_extended(&self) -> bool {
        matches!(self.modifiers.control, Control::Sdwa { .. }) || self.is_dpp()
    }

    /// Whether the first source comes from another lane.
    pub const fn is_dpp(&self) -> bool {
        matches!(self.modifiers.control, Control::Dpp16 { .. } | Control::Dpp8(_))
    }

    /// Whether the offset of a scalar load is too large for its field, and follows as a literal (gfx7).
    pub(crate) fn has_literal_offset(&self, target: &Target) -> bool {
        target.generation() == Generation::Gfx7
            && self.info().format == Format::Smem
            && self.modifiers.offset > 255 * 4
    }

    /// Whether an operand takes the literal dword.
    #[inline]
    pub fn has_literal(&self, target: &Target) -> bool {
        let mut present =
            self.operands.iter().enumerate().filter(|(_, o)| !matches!(o, Operand::Off | Operand::Reg(_)));
        present.any(|(index, &operand)| self.spec(index).needs_literal(target, operand))
    }

    /// The constant that takes the literal dword, if one does.
    pub(crate) fn literal(&self, target: &Target) -> Option<u64> {
        let mut constants =
            self.operands.iter().enumerate().filter_map(|(index, it)| Some((index, it.imm()?)));
        constants
            .find(|&(index, bits)| self.spec(index).needs_literal(target, Operand::Imm(bits)))
            .map(|it| it.1)
    }

    /// The length in bytes of a valid instruction.
    pub fn size(&self, target: &Target) -> u32 {
        let extra = self.has_literal(target) || self.is_extended() || self.has_literal_offset(target);
        let addresses = self.operands[..2].iter().map(|operand| match operand {
            Operand::Scattered(address) => Scattered::extra_words(address.numbers().len(), target),
            _ => 0,
        });
        let fixed = layout::of_format(self.format(target), target.generation()).fixed.len();
        4 * (fixed + usize::from(extra) + addresses.sum::<usize>()) as u32
    }

    /// The bit of `op_sel` that belongs to operand `index`.
    pub(crate) fn op_sel_bit(&self, index: usize) -> u8 {
        match self.info().specs[index].role {
            Role::Dst => crate::Modifiers::OP_SEL_DST,
            Role::Src0 => 1,
            // The literal of `v_fmamk_f16` counts as its second source.
            Role::Src1 | Role::Src2 => 1 << (index - self.info().defs().len()),
            _ => 0,
        }
    }

    /// Whether operand `index` names half of a VGPR, as it does from gfx11 on if it has 16 bits.
    #[inline]
    pub(crate) fn names_half(&self, target: &Target, index: usize) -> bool {
        let info = self.info();
        info.specs[index].ty.is_16_bit()
            && target.has(Features::GFX11_PLUS)
            && info.format != Format::Vop3p
            && self.operands[index].reg().is_some_and(|reg| reg.is_vgpr())
    }
}
