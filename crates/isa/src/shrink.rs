//! Chooses the shortest encoding of an instruction.

use crate::Opcode::{self, *};
use crate::inst::indices;
use crate::{
    Control, Features, Form, Info, Inst, Kind, ModifierFlags, Modifiers, Operand, Reg, Role, Target, Type,
};

/// What to try on an operation.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    Nothing,
    ShortForm,
    Move,
    MultiplyAdd,
    /// A scalar operation's relative that needs no literal.
    Immediate,
}

/// How an operation shrinks, and what its short form asks of the operands. Each mask has a bit for each of them.
#[derive(Clone, Copy)]
struct Plan {
    way: Way,
    /// The index of the one that must be a VGPR, or 0.
    second_source: u8,
    lane_masks: u8,
    halves: u8,
}

static PLANS: [Plan; Opcode::COUNT] = {
    let mut plans = [Plan::of(V_NOP, V_NOP.info()); Opcode::COUNT];
    let mut index = 0;
    while index < Opcode::COUNT {
        plans[index] = Plan::of(Opcode::ALL[index], Opcode::ALL[index].info());
        index += 1;
    }
    plans
};

impl Plan {
    const fn of(opcode: Opcode, info: &Info) -> Self {
        let way = match opcode {
            V_MOV_B32 => Way::Move,
            S_MOV_B32 | S_ADD_I32 | S_MUL_I32 => Way::Immediate,
            _ if !matches!(immediate_comparisons(opcode), (None, None)) => Way::Immediate,
            _ if multiply_add_forms(opcode).is_some() => Way::MultiplyAdd,
            _ if is_ever_short(info)
                || matches!(info.commuted, Some(other) if is_ever_short(other.info())) =>
            {
                Way::ShortForm
            }
            _ => Way::Nothing,
        };
        let (mut plan, mut index) = (Self { way, second_source: 0, lane_masks: 0, halves: 0 }, 0);
        while index < info.operands().len() {
            let spec = &info.specs[index];
            if matches!((spec.kind, spec.role), (Kind::Source, Role::Src1)) {
                plan.second_source = index as u8;
            }
            plan.lane_masks |= (matches!(spec.kind, Kind::LaneMask) as u8) << index;
            plan.halves |= (spec.ty.is_16_bit() as u8) << index;
            index += 1;
        }
        plan
    }
}

const fn is_ever_short(info: &Info) -> bool {
    let (mut encodings, mut is_short) = (info.encodings, false);
    while let [encoding, rest @ ..] = encodings {
        (encodings, is_short) = (rest, is_short || encoding.format.is_short_valu());
    }
    is_short
}

/// Rewrites `inst` to the shortest instruction that does the same. It may change the form, exchange
/// sources or change the opcode, but never which registers are read and written.
///
/// It also makes valid what only a short form allows, such as a literal before gfx10.
pub fn shrink(target: &Target, inst: &mut Inst) {
    match PLANS[inst.opcode as usize].way {
        Way::Nothing => {}
        Way::ShortForm => shorten(target, inst),
        way => replace_by_relative(target, inst, way),
    }
}

#[inline(never)]
fn replace_by_relative(target: &Target, inst: &mut Inst, way: Way) {
    if way == Way::Move {
        avoid_literal(target, inst);
        shorten(target, inst);
    } else if way == Way::MultiplyAdd {
        shrink_multiply_add(target, inst);
    } else if inst.operands[..3].iter().any(|&operand| literal(target, operand).is_some())
        && let Some(shorter) = shrink_scalar(target, inst)
    {
        *inst = shorter;
    }
}

/// Makes a move of a literal compute it from an inline constant, if it can.
#[inline]
fn avoid_literal(target: &Target, inst: &mut Inst) {
    if let Some(value) = literal(target, inst.operands[1])
        && inst.modifiers.is_none()
        && let Some((opcode, source)) = [(V_BFREV_B32, value.reverse_bits()), (V_NOT_B32, !value)]
            .into_iter()
            .find(|&(_, source)| Type::B32.is_inline_constant(target, source.into()))
    {
        (inst.opcode, inst.operands[1]) = (opcode, Operand::Imm(source.into()));
    }
}

/// Gives `inst` its short form, with its sources exchanged if need be.
#[inline(always)]
fn shorten(target: &Target, inst: &mut Inst) {
    match short_form(target, inst) {
        Some(form) => inst.form = form,
        None if inst.info().commuted.is_some_and(|opcode| target.has_short_form(opcode)) => {
            shorten_commuted(target, inst)
        }
        None => {}
    }
}

#[inline(never)]
fn shorten_commuted(target: &Target, inst: &mut Inst) {
    let (opcode, first) = (inst.opcode, inst.operands[inst.info().defs().len()]);
    if first.reg().is_some_and(Reg::is_vgpr)
        && let Some(commuted) = inst.commuted_opcode(target)
    {
        inst.exchange_sources(commuted);
        match short_form(target, inst) {
            Some(form) => inst.form = form,
            None => inst.exchange_sources(opcode),
        }
    }
}

/// The form that stands for the short encoding, if the operands and modifiers fit that.
#[inline(always)]
fn short_form(target: &Target, inst: &Inst) -> Option<Form> {
    if !inst.modifiers.is_none() {
        if matches!(inst.modifiers.control, Control::Sdwa { .. }) {
            return target.supports(inst.opcode).then_some(Form::Short);
        }
        fit_short_form(inst.modifiers).then_some(())?;
    }
    let (plan, reg) = (PLANS[inst.opcode as usize], |index: usize| inst.operands[index].reg());
    let is_vcc = |index| reg(index).is_none_or(|reg| reg.index() == Reg::VCC.index());
    let is_in_reach =
        |index| reg(index).is_none_or(|reg| reg.number() < 128 || !inst.names_half(target, index));
    let fits = target.has_short_form(inst.opcode)
        && (plan.second_source == 0 || reg(plan.second_source.into()).is_some_and(Reg::is_vgpr))
        && (plan.lane_masks | plan.halves == 0
            || indices(plan.lane_masks).all(is_vcc) && indices(plan.halves).all(is_in_reach));
    fits.then(|| if inst.info().keeps_long_form(target) { Form::Short } else { Form::Long })
}

fn fit_short_form(modifiers: Modifiers) -> bool {
    let sources = if matches!(modifiers.control, Control::Dpp16 { .. }) { 3 } else { 0 };
    let (neg, abs) = (modifiers.neg & sources, modifiers.abs & sources);
    let (flags, control) = (modifiers.flags - ModifierFlags::CLAMP, modifiers.control);
    modifiers == Modifiers { neg, abs, flags, control, ..Modifiers::NONE }
}

/// The short relatives of a multiply-add: accumulating, with a literal addend, and with a literal factor.
const fn multiply_add_forms(opcode: Opcode) -> Option<[Option<Opcode>; 3]> {
    match opcode {
        V_FMA_F32 => Some([Some(V_FMAC_F32), Some(V_FMAAK_F32), Some(V_FMAMK_F32)]),
        V_MAD_F32 => Some([Some(V_MAC_F32), Some(V_MADAK_F32), Some(V_MADMK_F32)]),
        V_FMA_F16 => Some([Some(V_FMAC_F16), Some(V_FMAAK_F16), Some(V_FMAMK_F16)]),
        V_FMA_F64 => Some([Some(V_FMAC_F64), None, None]),
        _ => None,
    }
}

#[inline(never)]
fn shrink_multiply_add(target: &Target, inst: &mut Inst) {
    let forms = multiply_add_forms(inst.opcode).filter(|_| inst.modifiers.is_none());
    let Some([accumulating, addend, factor]) = forms else { return };
    let (opcode, spec) = (inst.opcode, &inst.info().specs[1]);
    let is_literal = |index: usize| spec.needs_literal(target, inst.operands[index]);
    let relatives = match () {
        () if is_literal(3) => [addend; 2],
        () if inst.operands[3] == inst.operands[0] => [accumulating; 2],
        () => [2, 1].map(|index| factor.filter(|_| is_literal(index))),
    };
    if !relatives.iter().flatten().any(|&relative| target.has_short_form(relative)) {
        return;
    }
    // Either factor may come first, and two exchanges put them back.
    for relative in relatives {
        if let Some(relative) = relative {
            inst.opcode = relative;
            if let Some(form) = short_form(target, inst) {
                inst.form = form;
                return;
            }
        }
        inst.operands.swap(1, 2);
    }
    inst.opcode = opcode;
}

/// The value of a 32-bit constant that is not inline.
#[inline]
fn literal(target: &Target, operand: Operand) -> Option<u32> {
    operand.imm().filter(|&bits| !Type::B32.is_inline_constant(target, bits)).map(|bits| bits as u32)
}

#[inline(never)]
fn shrink_scalar(target: &Target, inst: &Inst) -> Option<Inst> {
    let info = inst.info();
    let (first, second) = match *inst.uses() {
        [only] => (Operand::Off, only),
        [first, second] => (first, second),
        _ => return None,
    };
    if literal(target, first).is_some() && second.reg().is_some() {
        return shrink_scalar(target, &inst.commuted(target)?);
    }
    let value = literal(target, second).filter(|_| info.uses()[0].ty == Type::B32)?;
    let (dst, immediate) = (inst.operands[0], Operand::Imm(u64::from(value as u16)));
    let (signed, unsigned) = (i16::try_from(value as i32).is_ok(), u16::try_from(value).is_ok());
    let reversed = u64::from(value.reverse_bits());
    match inst.opcode {
        S_MOV_B32 if signed => Some(Inst::new(S_MOVK_I32, &[dst, immediate])),
        S_MOV_B32 if Type::B32.is_inline_constant(target, reversed) => {
            Some(Inst::new(S_BREV_B32, &[dst, Operand::Imm(reversed)]))
        }
        S_ADD_I32 if signed && first == dst => Some(Inst::new(S_ADDK_I32, &[dst, dst, immediate])),
        S_MUL_I32 if signed && first == dst => Some(Inst::new(S_MULK_I32, &[dst, dst, immediate])),
        opcode
            if target.has(Features::BEFORE_GFX12) && first.reg().is_some_and(|reg| !reg.is_read_only()) =>
        {
            let (if_signed, if_unsigned) = immediate_comparisons(opcode);
            let opcode = if_signed.filter(|_| signed).or(if_unsigned.filter(|_| unsigned))?;
            Some(Inst::new(opcode, &[first, immediate]))
        }
        _ => None,
    }
}

/// The comparisons that do the same with a sign-extended and with a zero-extended immediate.
const fn immediate_comparisons(opcode: Opcode) -> (Option<Opcode>, Option<Opcode>) {
    match opcode {
        S_CMP_EQ_I32 | S_CMP_EQ_U32 => (Some(S_CMPK_EQ_I32), Some(S_CMPK_EQ_U32)),
        S_CMP_LG_I32 | S_CMP_LG_U32 => (Some(S_CMPK_LG_I32), Some(S_CMPK_LG_U32)),
        S_CMP_GT_I32 => (Some(S_CMPK_GT_I32), None),
        S_CMP_GE_I32 => (Some(S_CMPK_GE_I32), None),
        S_CMP_LT_I32 => (Some(S_CMPK_LT_I32), None),
        S_CMP_LE_I32 => (Some(S_CMPK_LE_I32), None),
        S_CMP_GT_U32 => (None, Some(S_CMPK_GT_U32)),
        S_CMP_GE_U32 => (None, Some(S_CMPK_GE_U32)),
        S_CMP_LT_U32 => (None, Some(S_CMPK_LT_U32)),
        S_CMP_LE_U32 => (None, Some(S_CMPK_LE_U32)),
        _ => (None, None),
    }
}
