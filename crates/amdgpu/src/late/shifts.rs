//! Works round the 64-bit shifts that misread an amount held in the last VGPR of a wave's allocation.

use wavelift_isa::{Code, Edit, Features, Form, Inst, Opcode, Operand, Reg, Role, Target};

use super::registers::regs;

/// VGPRs are allocated in blocks of this many.
const GRANULE: u16 = 8;

/// The register that `inst` takes a 64-bit shift's amount from, if it ends a block.
fn exposed_amount(inst: &Inst) -> Option<Reg> {
    let is_shift =
        matches!(inst.opcode, Opcode::V_LSHLREV_B64 | Opcode::V_LSHRREV_B64 | Opcode::V_ASHRREV_I64);
    let amount = is_shift.then(|| inst.operand(Role::Src0))?.reg()?;
    (amount.is_vgpr() && amount.number() % GRANULE == GRANULE - 1).then_some(amount)
}

pub(super) fn move_amounts(target: &Target, code: &mut Code) {
    if !target.has(Features::SHIFT64_HIGH_REGISTER_BUG) {
        return;
    }
    let Some(amount) = code.insts().iter().filter_map(exposed_amount).max() else { return };
    let named = code.insts().iter().flat_map(|inst| regs(&inst.operands));
    if named.filter(|reg| reg.is_vgpr()).any(|reg| reg.indexes().end > amount.indexes().end) {
        return;
    }
    let mut edits = Vec::new();
    for (shift, index) in
        code.insts().iter().zip(0..).filter(|(inst, _)| exposed_amount(inst) == Some(amount))
    {
        rewrite(*shift, amount, |inst| edits.push(Edit::Insert(index, inst)));
        edits.push(Edit::Remove(index));
    }
    code.apply(&edits);
}

/// Gives `push` the instructions that do what `shift` does without reading `amount` in it.
fn rewrite(mut shift: Inst, amount: Reg, mut push: impl FnMut(Inst)) {
    let [Operand::Reg(result), _, value, ..] = shift.operands else { return push(shift) };
    if !value.reg().is_some_and(|value| value.overlaps(result)) {
        let low = result.part(0, 1).into();
        push(Inst::new(Opcode::V_MOV_B32, &[low, amount.into()]).with_form(Form::Short));
        shift.operands[1] = low;
        return push(shift);
    }
    // The shift is in place and no register is free, so the last pair changes places with a low one.
    let last = Reg::vgpr(amount.number() - 1, 2);
    let other = Reg::vgpr(if result.number() == 0 { 2 } else { 0 }, 2);
    let halves = if result == last { 0..2 } else { 1..2 };
    let swaps = halves.map(|half| {
        let (a, b) = (last.part(half, 1).into(), other.part(half, 1).into());
        Inst::new(Opcode::V_SWAP_B32, &[a, b, a, b]).with_form(Form::Short)
    });
    shift.operands[1] = other.part(1, 1).into();
    if result == last {
        (shift.operands[0], shift.operands[2]) = (other.into(), other.into());
    }
    swaps.clone().chain([shift]).chain(swaps).for_each(push);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::late::testing::*;

    fn moved(insts: &[Inst]) -> String {
        let target = target("gfx90a");
        changes(&target, &[insts], |code| move_amounts(&target, code))
    }

    #[test]
    fn an_amount_is_safe_when_a_later_register_is_allocated() {
        assert_eq!(moved(&[inst!(V_LSHLREV_B64 v2(0), v(7), v2(2)), mov(v(8), ZERO)]), "_ _");
    }

    #[test]
    fn the_amount_moves_into_the_result_or_changes_places() {
        assert_eq!(
            moved(&[inst!(V_LSHLREV_B64 v2(0), v(7), v2(2))]),
            "v_mov_b32_e32 v0, v7 v_lshlrev_b64 v[0:1], v0, v[2:3]"
        );
        assert_eq!(
            moved(&[inst!(V_LSHRREV_B64 v2(0), v(7), v2(0))]),
            "v_swap_b32 v7, v3 v_lshrrev_b64 v[0:1], v3, v[0:1] v_swap_b32 v7, v3"
        );
        assert_eq!(
            moved(&[inst!(V_ASHRREV_I64 v2(6), v(7), v2(6))]),
            "v_swap_b32 v6, v0 v_swap_b32 v7, v1 v_ashrrev_i64 v[0:1], v1, v[0:1] v_swap_b32 v6, v0 v_swap_b32 v7, v1"
        );
    }
}
