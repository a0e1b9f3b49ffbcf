//! Removes the branches that skip a little arithmetic when no lane is on. Running it costs less.

use wavelift_isa::{Code, Edit, Flags, Inst, Opcode, Unit};

use super::registers::regs;

/// The most instructions that are run for nobody.
const LONGEST_RUN: usize = 6;

pub(super) fn remove(code: &mut Code, edits: &mut Vec<Edit>) {
    edits.clear();
    for block in code.blocks() {
        let skip = code.block(block).last().filter(|last| last.opcode == Opcode::S_CBRANCH_EXECZ);
        let Some(after) = skip.and_then(Inst::branch_target).filter(|&after| after > block) else { continue };
        let skipped = code.span(block).end..code.span(after).start;
        if skipped.len() <= LONGEST_RUN && code.insts()[skipped.clone()].iter().all(needs_lanes) {
            edits.push(Edit::Remove(skipped.start as u32 - 1));
        }
    }
    code.apply(edits);
}

/// Whether `inst` is quick, and changes nothing while no lane is on.
fn needs_lanes(inst: &Inst) -> bool {
    let unusual = Flags::CONVERGENT | Flags::SIDE_EFFECTS | Flags::WRITES_EXEC | Flags::MFMA | Flags::WMMA;
    inst.info().unit() == Unit::Valu
        && inst.info().has(Flags::READS_EXEC)
        && !inst.info().flags.intersects(unusual | Flags::READS_M0 | Flags::ATTRIBUTE)
        && regs(inst.defs()).all(|result| !result.is_scalar())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::late::testing::*;

    #[test]
    fn only_short_arithmetic_on_vectors_runs_for_nobody() {
        let is_kept = |body: &[Inst]| {
            let mut code = code(&[&[branch(Opcode::S_CBRANCH_EXECZ, 2)], body, &[inst!(S_ENDPGM)]]);
            remove(&mut code, &mut Vec::new());
            !code.block(0).is_empty()
        };
        assert!(!is_kept(&[mov(v(0), v(1)); LONGEST_RUN]));
        assert!(is_kept(&[mov(v(0), v(1)); LONGEST_RUN + 1]));
        assert!(is_kept(&[inst!(S_MOV_B32 s(0), ZERO)]));
        assert!(is_kept(&[inst!(V_CMP_EQ_U32 s(0), v(0), v(1))]));
        assert!(is_kept(&[inst!(V_WRITELANE_B32 v(0), s(0), ZERO, v(0))]));
        assert!(is_kept(&[load(&target("gfx1100"), v(0))]));
    }
}
