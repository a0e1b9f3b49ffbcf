//! Finds two vector instructions that can happen at once.

use wavelift_isa::{Flags, Inst, Reg, Unit};

use super::registers::regs;

/// The index of a partner for the first of `insts`, and what `join` makes of the two. The partner can move up past
/// those between, which are at most `reach`. It may overwrite a source of the first.
#[inline]
pub(super) fn find_partner<T>(
    insts: &[Inst],
    reach: usize,
    is_candidate: impl Fn(&Inst) -> bool,
    join: impl Fn(&Inst, &Inst) -> Option<T>,
) -> Option<(usize, T)> {
    let first = Some(&insts[0]).filter(|first| is_candidate(first))?;
    for (index, inst) in insts.iter().enumerate().take(2 + reach).skip(1) {
        if is_candidate(inst) {
            let is_free = |passed: &Inst| !needs(inst, passed) && !needs(passed, inst);
            if !touches(inst, first.operands[0].reg()?)
                && let Some(joined) = join(first, inst)
                && insts[1..index].iter().all(is_free)
            {
                return Some((index, joined));
            }
        } else if !can_be_passed(inst) {
            break;
        }
    }
    None
}

/// Whether `inst` is arithmetic that touches nothing but its operands.
fn can_be_passed(inst: &Inst) -> bool {
    let hidden = Flags::WRITES_EXEC | Flags::SIDE_EFFECTS | Flags::READS_M0 | Flags::ATTRIBUTE;
    inst.info().unit() == Unit::Valu
        && !inst.info().flags.intersects(hidden)
        && !regs(inst.defs()).any(|def| def.overlaps(Reg::EXEC))
}

/// Whether `inst` reads or writes a result of `other`.
fn needs(inst: &Inst, other: &Inst) -> bool {
    regs(other.defs()).any(|result| !result.is_null() && touches(inst, result))
}

#[inline]
fn touches(inst: &Inst, result: Reg) -> bool {
    let (first, end) = (result.index(), result.index() + u16::from(result.dwords()));
    let overlaps = |reg: Reg| (reg.index() < end) & (first < reg.index() + u16::from(reg.dwords()));
    inst.operands.iter().fold(false, |any, operand| any | operand.reg().is_some_and(overlaps))
}
