//! Chooses the shortest encoding of an instruction.

use crate::Opcode::{self, *};
use crate::{
    Control, Features, Form, Inst, Kind, ModifierFlags, Modifiers, Operand, Reg, Role, Target, Type, Unit,
};

/// Rewrites `inst` to the shortest instruction that does the same. It may change the form, exchange
/// sources or change the opcode, but never which registers are read and written.
///
/// It also makes valid what only a short form allows, such as a literal before gfx10.
#[inline]
pub fn shrink(target: &Target, inst: &mut Inst) {
    let has_constant = || inst.operands[..3].iter().any(|operand| operand.imm().is_some());
    match inst.info().unit() {
        Unit::Valu => _ = shrink_vector(target, inst),
        Unit::Salu
            if has_constant()
                && let Some(shorter) = shrink_scalar(target, inst) =>
        {
            *inst = shorter
        }
        _ => {}
    }
}

/// Gives `None` if `inst` stays as it is.
#[inline]
fn shrink_vector(target: &Target, inst: &mut Inst) -> Option<()> {
    if inst.opcode == V_MOV_B32
        && inst.modifiers.is_none()
        && let Some(value) = literal(target, inst.operands[1])
        && let Some((opcode, source)) = [(V_BFREV_B32, value.reverse_bits()), (V_NOT_B32, !value)]
            .into_iter()
            .find(|&(_, source)| Type::B32.is_inline_constant(target, source.into()))
    {
        (inst.opcode, inst.operands[1], inst.form) = (opcode, Operand::Imm(source.into()), Form::Short);
    } else if let Some(forms) = multiply_add_forms(inst.opcode) {
        *inst = shrink_multiply_add(target, inst, forms)?;
    } else if let Some(form) = short_form(target, inst) {
        inst.form = form;
    } else if target.has_short_form(inst.info().commuted?)
        && inst.operands[inst.info().defs().len()].reg().is_some_and(Reg::is_vgpr)
    {
        let commuted = inst.commuted(target)?;
        *inst = commuted.with_form(short_form(target, &commuted)?);
    }
    Some(())
}

/// The form that stands for the short encoding, if the operands and modifiers fit that.
#[inline(always)]
fn short_form(target: &Target, inst: &Inst) -> Option<Form> {
    let info = inst.info();
    if matches!(inst.modifiers.control, Control::Sdwa { .. }) {
        return target.supports(inst.opcode).then_some(Form::Short);
    }
    if !target.has_short_form(inst.opcode) || !inst.modifiers.is_none() && !fit_short_form(inst.modifiers) {
        return None;
    }
    let fits =
        info.operands().iter().zip(&inst.operands).enumerate().all(|(index, (spec, operand))| {
            match (operand.reg(), spec.kind, spec.role) {
                (Some(reg), Kind::LaneMask, _) => reg.index() == Reg::VCC.index(),
                (Some(reg), ..) if reg.is_vgpr() => reg.number() < 128 || !inst.names_half(target, index),
                (_, kind, role) => kind != Kind::Source || role != Role::Src1,
            }
        });
    fits.then(|| if info.keeps_long_form(target) { Form::Short } else { Form::Long })
}

fn fit_short_form(modifiers: Modifiers) -> bool {
    let sources = if matches!(modifiers.control, Control::Dpp16 { .. }) { 3 } else { 0 };
    let (neg, abs) = (modifiers.neg & sources, modifiers.abs & sources);
    let (flags, control) = (modifiers.flags - ModifierFlags::CLAMP, modifiers.control);
    modifiers == Modifiers { neg, abs, flags, control, ..Modifiers::NONE }
}

/// The short relatives of a multiply-add: accumulating, with a literal addend, and with a literal factor.
fn multiply_add_forms(opcode: Opcode) -> Option<[Option<Opcode>; 3]> {
    match opcode {
        V_FMA_F32 => Some([V_FMAC_F32, V_FMAAK_F32, V_FMAMK_F32].map(Some)),
        V_MAD_F32 => Some([V_MAC_F32, V_MADAK_F32, V_MADMK_F32].map(Some)),
        V_FMA_F16 => Some([V_FMAC_F16, V_FMAAK_F16, V_FMAMK_F16].map(Some)),
        V_FMA_F64 => Some([Some(V_FMAC_F64), None, None]),
        _ => None,
    }
}

fn shrink_multiply_add(
    target: &Target,
    inst: &Inst,
    [accumulating, addend, factor]: [Option<Opcode>; 3],
) -> Option<Inst> {
    if !inst.modifiers.is_none() {
        return None;
    }
    let [dst, a, b, c, _] = inst.operands;
    let is_literal = |operand| inst.info().specs[1].needs_literal(target, operand);
    [(a, b), (b, a)].into_iter().find_map(|(a, b)| {
        let opcode = match () {
            () if is_literal(c) => addend,
            () if is_literal(b) && c != dst => factor,
            () => accumulating.filter(|_| c == dst),
        };
        let other = Inst::new(opcode?, &[dst, a, b, c]);
        Some(other.with_form(short_form(target, &other)?))
    })
}

/// The value of a 32-bit constant that is not inline.
fn literal(target: &Target, operand: Operand) -> Option<u32> {
    operand.imm().filter(|&bits| !Type::B32.is_inline_constant(target, bits)).map(|bits| bits as u32)
}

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
fn immediate_comparisons(opcode: Opcode) -> (Option<Opcode>, Option<Opcode>) {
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
