//! The rules that an instruction must meet, apart from fitting the fields of its format.

mod classes;
mod graphics;
mod modifiers;
mod operands;

pub(crate) use classes::Classes;
pub(crate) use operands::ConstantBus;

use crate::availability::Numbered;
use crate::{Control, Features, Flags, Form, Format, Generation, Info, Inst, Problem, Role, Target, Unit};

/// An instruction with the facts that both the checks and the encoder ask for.
pub(crate) struct Subject<'a> {
    pub(crate) target: &'a Target,
    pub(crate) inst: &'a Inst,
    pub(crate) info: &'static Info,
    pub(crate) encoding: Numbered,
    /// The format of the instruction's form.
    pub(crate) format: Format,
}

fn require(condition: bool, problem: Problem) -> Result<(), Problem> {
    if condition { Ok(()) } else { Err(problem) }
}

impl<'a> Subject<'a> {
    #[inline]
    pub(crate) fn new(target: &'a Target, inst: &'a Inst) -> Result<Self, Problem> {
        let encoding = inst.opcode.numbered(target).ok_or(Problem::Unsupported)?;
        Ok(Self { target, inst, info: inst.info(), encoding, format: inst.format_in(target, encoding) })
    }

    /// Checks `inst`.
    #[inline]
    pub(crate) fn checked(target: &'a Target, inst: &'a Inst) -> Result<Self, Problem> {
        let subject = Self::new(target, inst)?;
        require(subject.has_form(), Problem::NoSuchForm)?;
        require(!inst.is_extended() || subject.has_extension(), Problem::NoSuchForm)?;
        require(!subject.lacks_image_control(), Problem::BadModifier("dmask"))?;
        subject.check_operands()?;
        subject.check_modifiers()?;
        Ok(subject)
    }

    /// Whether the operation has the form that the instruction asks for.
    pub(crate) fn has_form(&self) -> bool {
        self.inst.form == Form::Long || self.encoding.format.is_short_valu()
    }

    pub(crate) fn is_sdwa(&self) -> bool {
        matches!(self.inst.modifiers.control, Control::Sdwa { .. })
    }

    /// Whether the operation has the SDWA or DPP extension that the instruction asks for.
    fn has_extension(&self) -> bool {
        let (info, generation) = (self.info, self.target.generation());
        if info.unit() != Unit::Valu
            || info.flags.intersects(Flags::NO_EXTENSIONS | Flags::WMMA | Flags::MFMA)
        {
            return false;
        }
        let short = self.format.is_short_valu();
        let wide = |role| info.position(role).is_some_and(|i| info.specs[i].sizes == [2; 4]);
        let is_64_bit = wide(Role::Src0) || wide(Role::Src1) || wide(Role::Dst);
        if self.is_sdwa() {
            let accumulates = info.uses().iter().any(|spec| spec.tied_to.is_some());
            let exists = generation == Generation::Gfx8 && !info.has(Flags::DOT) || !accumulates;
            let widens_fp8 = wide(Role::Dst) && info.specs[1].ty.is_16_bit();
            return short && exists && (!is_64_bit || widens_fp8) && (8..=10).contains(&(generation as u8));
        }
        let in_this_format = match self.format {
            _ if info.has(Flags::NO_DPP) => false,
            Format::Vop1 | Format::Vop2 => true,
            Format::Vop3p => generation >= Generation::Gfx11 && self.vop3p_has_dpp(),
            _ => generation >= Generation::Gfx11,
        };
        in_this_format
            && match self.inst.modifiers.control {
                Control::Dpp16 { lanes: crate::Dpp::RowShare(_), .. } if is_64_bit => {
                    self.target.has(Features::CDNA2_PLUS)
                        && wide(Role::Src0)
                        && !info.has(Flags::TRANSCENDENTAL)
                }
                Control::Dpp16 { .. } => !is_64_bit && generation >= Generation::Gfx8,
                _ => !is_64_bit && generation >= Generation::Gfx10,
            }
    }

    fn vop3p_has_dpp(&self) -> bool {
        self.info.has(Flags::MIX) || self.info.has(Flags::DOT) && self.info.specs[0].ty.is_float()
    }
}
