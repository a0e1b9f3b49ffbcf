//! From gfx90a on, one instruction does the arithmetic of two on singles, if their registers lie in pairs.

use wavelift_isa::{Code, Edit, Features, Flags, Inst, Modifiers, Operand, Reg, Target, check};

use super::partners::find_partner;
use crate::siblings::packed_form;

/// How many instructions a partner may move up past.
const REACH: usize = 6;

/// Joins the instructions whose results are the halves of a pair.
pub(super) fn pack(target: &Target, code: &mut Code, edits: &mut Vec<Edit>) {
    edits.clear();
    for block in code.blocks() {
        // Packed arithmetic cannot issue in the shadow of a matrix instruction.
        if code.block(block).iter().any(|inst| inst.info().has(Flags::MFMA)) {
            continue;
        }
        let (span, insts) = (code.span(block), code.insts_mut());
        let mut at = span.start;
        while at + 1 < span.end {
            let rest = &mut insts[at..span.end];
            if let Some((index, packed)) = find_partner(rest, REACH, can_be_half, |a, b| join(target, a, b)) {
                rest.copy_within(1..index, 2);
                rest[0] = packed;
                at += 1;
                edits.push(Edit::Remove(at as u32));
            }
            at += 1;
        }
    }
    code.apply(edits);
}

#[inline]
fn can_be_half(inst: &Inst) -> bool {
    packed_form(inst.opcode).is_some() && Modifiers { neg: 0, ..inst.modifiers }.is_none()
}

fn pair_around(reg: Reg) -> Reg {
    Reg::new(reg.index() & !1, 2)
}

fn join(target: &Target, a: &Inst, b: &Inst) -> Option<Inst> {
    let [first, second] = [a, b].map(|half| half.operands[0].reg().map(Reg::index));
    (first? ^ second? == 1).then_some(())?;
    let [low, high] = if first < second { [a, b] } else { [b, a] };
    let ((opcode, low_signs), (other, high_signs)) = (packed_form(low.opcode)?, packed_form(high.opcode)?);
    (opcode == other).then_some(())?;
    let in_order = |order: [usize; 3]| {
        let mut packed = Inst::new(opcode, &[pair_around(low.operands[0].reg()?).into()]);
        packed.modifiers.neg = low.modifiers.neg ^ low_signs;
        for (at, (&source, from)) in low.uses().iter().zip(order).enumerate() {
            let (operand, is_high) = match (source, high.uses()[from]) {
                (Operand::Reg(x), Operand::Reg(y))
                    if x.index() / 2 == y.index() / 2 && (x.is_vgpr() || x.is_sgpr()) =>
                {
                    (pair_around(x).into(), [x, y].map(|reg| reg.index() % 2 == 1))
                }
                (Operand::Imm(x), Operand::Imm(y)) if x == y => (source, [false; 2]),
                _ => return None,
            };
            packed.operands[1 + at] = operand;
            packed.modifiers.op_sel |= u8::from(is_high[0]) << at;
            packed.modifiers.op_sel_hi_flipped |= u8::from(!is_high[1]) << at;
            packed.modifiers.neg_hi |= ((high.modifiers.neg ^ high_signs) >> from & 1) << at;
        }
        Some(packed)
    };
    // gfx950 is reported to lose low results that come from high halves.
    let is_sound = |packed: &Inst| packed.modifiers.op_sel == 0 || !target.has(Features::CDNA4_PLUS);
    in_order([0, 1, 2]).or_else(|| in_order([1, 0, 2])).filter(|it| is_sound(it) && check(target, it).is_ok())
}
