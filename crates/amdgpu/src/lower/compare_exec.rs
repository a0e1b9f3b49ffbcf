//! From gfx10.3 on, a comparison that only decides a branch writes EXEC itself. That saves the time in which its
//! mask would cross to the scalar unit.

use wavelift_isa::{self as isa, Control, Features, Flags, Form, Inst, Operand, Reg};

use super::{Writer, physical};

/// How many instructions a comparison moves down past. After more, its mask has arrived anyway.
const REACH: usize = 8;

fn overlaps(operands: &[Operand], reg: Reg) -> bool {
    operands.iter().any(|operand| operand.reg().is_some_and(|other| other.overlaps(reg)))
}

/// Whether `compare` gives the same after `inst`, which does without its result.
fn may_pass(compare: &Inst, mask: Reg, inst: &Inst) -> bool {
    let overwrites = |result: Reg| result.overlaps(Reg::EXEC) || overlaps(compare.uses(), result);
    !inst.info().flags.intersects(Flags::WRITES_EXEC | Flags::SIDE_EFFECTS | Flags::CALL)
        && !overlaps(&inst.operands, mask)
        && !inst.defs().iter().filter_map(|def| def.reg()).any(overwrites)
}

/// The comparison that makes `mask`, as it would write EXEC after all of `insts` and a write to `saved`; and how
/// many instructions follow it now.
fn movable_comparison(insts: &[Inst], mask: Reg, saved: Option<Reg>) -> Option<(Inst, usize)> {
    let after = insts.iter().rev().take(REACH + 1).position(|inst| inst.defs() == [mask.into()])?;
    let (compare, later) = insts[insts.len() - 1 - after..].split_first()?;
    let mut fused = Inst { opcode: compare.opcode.into_exec()?, form: Form::Long, ..*compare };
    fused.operands[0] = Operand::Off;
    let may_move = compare.modifiers.control == Control::None
        && !saved.is_some_and(|saved| overlaps(compare.uses(), saved))
        && later.iter().all(|inst| may_pass(compare, mask, inst));
    may_move.then_some((fused, after))
}

impl Writer<'_> {
    /// Switches off the lanes outside `mask`, which nothing else reads from here on, by the comparison that made
    /// it. `saved` gets the lanes from before. Gives `None` if it has changed nothing.
    pub(super) fn keep_by_comparing(&mut self, mask: Operand, saved: Option<Operand>) -> Option<()> {
        let mask = mask.reg().filter(|_| self.target.has(Features::GFX10_3_PLUS))?;
        let (fused, after) = movable_comparison(self.code.last_block(), mask, saved.and_then(Operand::reg))?;
        self.code.remove_from_end(after);
        if let Some(saved) = saved {
            self.push(self.machine.mask_ops().mov, &[saved, physical(self.machine.exec())]);
        }
        isa::shrink(self.target, self.code.push_mut(fused));
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use wavelift_isa::Opcode::*;

    use super::*;

    #[test]
    fn a_comparison_moves_only_where_its_sources_and_lanes_are_the_same() {
        let (s, v) = (|number| Reg::sgpr(number, 1), |number| Reg::vgpr(number, 1));
        let mov = |opcode, to: Reg, from: Reg| Inst::new(opcode, &[to.into(), from.into()]);
        let compare = Inst::new(V_CMP_LT_I32, &[s(0).into(), s(1).into(), v(0).into()]);
        let past = |inst, saved| movable_comparison(&[compare, inst], s(0), Some(saved));

        let fused = Inst::new(V_CMPX_LT_I32, &[Operand::Off, s(1).into(), v(0).into()]);
        assert_eq!(past(mov(V_MOV_B32, v(1), v(0)), s(2)), Some((fused, 1)));
        assert_eq!(past(mov(V_MOV_B32, v(1), v(0)), s(1)), None);
        for obstacle in [
            mov(V_MOV_B32, v(0), v(1)),
            mov(S_MOV_B64, Reg::sgpr(0, 2), Reg::sgpr(4, 2)),
            mov(S_MOV_B32, s(3), s(0)),
            mov(S_MOV_B32, Reg::EXEC_LO, s(3)),
            mov(S_OR_SAVEEXEC_B32, s(3), s(3)),
        ] {
            assert_eq!(past(obstacle, s(2)), None, "{obstacle:?}");
        }
    }
}
