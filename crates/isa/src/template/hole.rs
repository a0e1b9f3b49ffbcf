//! The place of one operand in a template, and what may stand there.

use super::registers::Register;
use crate::check::{Classes, Subject};
use crate::codes::literal_word;
use crate::fields::{Field, Layout, Place};
use crate::layout::LITERAL_CODE;
use crate::{Features, Kind, Operand, OperandSpec, Reg, Role, Target, Type, Unit};

/// A constant that no type has inline.
const SOME_LITERAL: Operand = Operand::Imm(0x1234_5678);

/// What a hole takes besides registers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Takes {
    NothingElse,
    Inline,
    InlineOrLiteral,
    Literal,
    Any16Bits,
    Label,
}

#[derive(Clone, Copy)]
pub(super) struct Hole {
    pub place: Place,
    classes: Classes,
    /// The registers with lower codes than this take the constant bus.
    bus_end: u16,
    dwords: u8,
    takes: Takes,
    ty: Type,
}

/// What an instruction has besides the codes in its words.
#[derive(Clone, Copy, Default)]
pub(super) struct Extras {
    pub has_literal: bool,
    /// Whether its last word waits for a label or a symbol.
    pub is_pending: bool,
}

impl Hole {
    pub(super) const ABSENT: Self = Self {
        place: Place::NOWHERE,
        classes: Classes::empty(),
        bus_end: 0,
        dwords: 0,
        takes: Takes::NothingElse,
        ty: Type::B32,
    };

    /// The hole of operand `index`, which is present.
    #[inline(never)]
    pub(super) fn of(subject: &Subject, layout: &Layout, index: usize) -> Option<Self> {
        let (&Subject { target, inst, info, format, .. }, spec) = (subject, subject.inst.spec(index));
        let is_short = format.is_short_valu();
        let is_implied = spec.tied_to.is_some() || is_short && spec.kind == Kind::LaneMask;
        let place = match Field::of(spec.role, info, target) {
            Some(field) if !is_implied => layout.place(field)?,
            _ => Place::NOWHERE,
        };
        let beyond_reach =
            if is_short && spec.ty.is_16_bit() { Classes::HIGH_VGPR } else { Classes::empty() };
        Some(Self {
            place,
            classes: subject.classes(&spec) - beyond_reach,
            bus_end: if index < info.defs().len() { 0 } else { Reg::FIRST_VGPR },
            dwords: inst.operand_dwords(target, index),
            takes: Takes::of(subject, &spec),
            ty: spec.ty,
        })
    }

    /// Whether `reg`, which starts with `first`, may stand here.
    #[inline(always)]
    pub(super) fn admits(&self, reg: Reg, first: &Register) -> bool {
        self.classes.intersects(first.class)
            && reg.dwords() == self.dwords
            && u16::from(reg.dwords()) <= first.longest
    }

    #[inline(always)]
    pub(super) fn takes_bus(&self, first: &Register) -> bool {
        first.code < self.bus_end
    }

    /// The code of a constant, label or symbol, if it may stand here. It may write the `literal`.
    #[inline(always)]
    pub(super) fn constant_code(
        &self,
        target: &Target,
        operand: &Operand,
        literal: &mut u32,
        extras: &mut Extras,
    ) -> Option<u32> {
        let takes_literal = self.takes == Takes::InlineOrLiteral;
        match *operand {
            Operand::Imm(bits) if self.takes == Takes::Inline || takes_literal => {
                if let Some(code) = self.ty.inline_code(target, bits) {
                    return Some(code.into());
                }
                *literal = literal_word(self.ty, bits).filter(|_| takes_literal)?;
            }
            Operand::Imm(bits) if self.takes == Takes::Any16Bits => return Some((bits as u16).into()),
            Operand::Imm(bits) if self.takes == Takes::Literal => *literal = literal_word(self.ty, bits)?,
            Operand::Label(_) if self.takes == Takes::Label => {
                extras.is_pending = true;
                return Some(0);
            }
            Operand::Symbol { .. } if takes_literal && self.ty.constant_bits() == 32 => {
                extras.is_pending = true
            }
            _ => return None,
        }
        (!std::mem::replace(&mut extras.has_literal, true)).then_some(LITERAL_CODE)
    }
}

impl Takes {
    #[inline]
    fn of(subject: &Subject, spec: &OperandSpec) -> Self {
        match spec.kind {
            // gfx12 has NULL for a zero there, and no other constant.
            _ if spec.role == Role::ScalarOffset && subject.target.has(Features::GFX12_PLUS) => {
                Self::NothingElse
            }
            Kind::Source | Kind::ScalarSource if subject.accepts_constant(spec, Operand::Imm(0)) => {
                if subject.takes_literal(spec, SOME_LITERAL) { Self::InlineOrLiteral } else { Self::Inline }
            }
            Kind::Literal if subject.takes_literal(spec, SOME_LITERAL) => Self::Literal,
            Kind::Imm16 if spec.role == Role::Immediate && subject.info.unit() == Unit::Salu => {
                Self::Any16Bits
            }
            Kind::Label => Self::Label,
            _ => Self::NothingElse,
        }
    }
}
