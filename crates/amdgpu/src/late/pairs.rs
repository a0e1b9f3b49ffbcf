//! Dual issue: from gfx11 on, two simple vector instructions of a wave32 can go as one.

use wavelift_isa::{Code, Dual, Features, Form, Inst, Opcode, Operand, Target};

use super::partners::find_partner;

/// How many instructions a partner may move up past. Further would undo the scheduler's work.
const REACH: usize = 4;

/// Brings independent instructions together, and marks the pairs.
pub(super) fn pair(target: &Target, code: &mut Code) {
    if !target.has(Features::GFX11_PLUS.union(Features::WAVE32)) {
        return;
    }
    for block in code.blocks() {
        let span = code.span(block);
        let mut rest = &mut code.insts_mut()[span];
        while rest.len() > 1 {
            let done = match find_partner(rest, REACH, can_be_half, |a, b| Dual::pair(target, a, b)) {
                Some((index, Dual { x, y })) => {
                    rest.copy_within(1..index, 2);
                    (rest[0], rest[1]) = (x.with_form(Form::Paired), y);
                    2
                }
                None => 1,
            };
            rest = &mut rest[done..];
        }
    }
}

#[inline]
fn can_be_half(inst: &Inst) -> bool {
    let is_known = |operand: Operand| matches!(operand, Operand::Reg(_) | Operand::Imm(_));
    // A dot product takes several cycles, and could read a source after its partner has written it.
    Dual::admits(inst.opcode)
        && inst.opcode != Opcode::V_DOT2ACC_F32_F16
        && inst.modifiers.is_none()
        // Only a move takes the address of a symbol.
        && is_known(inst.operands[1])
}

#[cfg(test)]
mod tests {
    use wavelift_isa::Reg;

    use super::*;
    use crate::late::testing::*;
    use crate::late::{Entry, Late};

    fn short(inst: Inst) -> Inst {
        inst.with_form(Form::Short)
    }

    /// The result of each instruction afterwards, with `+` after the first of a pair.
    fn paired(name: &str, insts: &[Inst]) -> String {
        let mut code = code(&[insts]);
        pair(&target(name), &mut code);
        let mark = |inst: &Inst| if inst.form == Form::Paired { "+" } else { " " };
        code.insts()
            .iter()
            .map(|inst| format!("{}{}", inst.operands[0].reg().unwrap().number(), mark(inst)))
            .collect()
    }

    #[test]
    fn a_partner_moves_up_only_past_what_it_is_independent_of() {
        let (first, partner) = (short(mov(v(0), v(4))), short(mov(v(1), v(5))));
        let past = |between| paired("gfx1100", &[first, between, partner]);
        assert_eq!(past(inst!(V_RCP_F32 v(2), v(6))), "0+1 2 ");
        assert_eq!(past(inst!(V_RCP_F32 v(5), v(6))), "0 5 1 ");
        assert_eq!(past(inst!(V_RCP_F32 v(2), v(1))), "0 2 1 ");
        assert_eq!(past(inst!(V_RCP_F32 v(1), v(6))), "0 1 1 ");
        assert_eq!(past(inst!(S_MOV_B32 Reg::EXEC_LO, s(0))).matches('+').count(), 0);
    }

    #[test]
    fn halves_must_suit_each_other_and_the_wave() {
        let after_move = |name, second| paired(name, &[short(mov(v(0), v(5))), short(second)]);
        assert_eq!(after_move("gfx1100", mov(v(5), v(6))), "0+5 ");
        assert_eq!(after_move("gfx1100", mov(v(1), v(0))), "0 1 ");
        assert_eq!(after_move("gfx1100", mov(v(2), v(6))), "0 2 ");
        assert_eq!(after_move("gfx1100", mov(v(1), v(9))), "0 1 ");
        assert_eq!(after_move("gfx1100/64", mov(v(1), v(6))), "0 1 ");
        assert_eq!(after_move("gfx1030", mov(v(1), v(6))), "0 1 ");
    }

    #[test]
    fn what_the_second_half_needs_comes_before_the_pair() {
        let target = target("gfx1100");
        let pair = |source| [mov(v(0), v(4)).with_form(Form::Paired), short(mov(v(1), source))];
        let finish = |insts: &[Inst]| {
            changes(&target, &[insts], |code| {
                Late::new().insert_waits(&target, code, Entry::Launched);
                Late::new().cure_hazards(&target, code, Entry::Launched);
            })
        };
        assert_eq!(finish(&[&[load(&target, v(5))], &pair(v(5))[..]].concat()), "_ s_waitcnt vmcnt(0) _ _");
        let reciprocal = [inst!(V_RCP_F32 v(7), v(8))];
        let far = [&reciprocal[..], &pair(v(5)), &pair(v(5)), &pair(v(5)), &pair(v(7))].concat();
        assert_eq!(finish(&far), "_ _ _ _ _ _ _ VaVdst _ _");
    }
}
