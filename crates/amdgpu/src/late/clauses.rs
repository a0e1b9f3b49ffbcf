//! Clauses: from gfx10 on, a run of loads can ask to issue with no other wave's in between, which helps the cache.

use wavelift_isa::{Code, Edit, Features, Flags, Format, Inst, Opcode, Operand, Target};

/// The longest clause that every processor allows.
const LONGEST: usize = 32;

pub(super) fn mark(target: &Target, code: &mut Code, edits: &mut Vec<Edit>) {
    if !target.has(Features::GFX10_PLUS) {
        return;
    }
    edits.clear();
    for block in code.blocks() {
        let (mut rest, end) = (code.block(block), code.span(block).end);
        while let Some((skipped, first)) =
            rest.iter().enumerate().find_map(|(at, inst)| Some((at, kind(inst)?)))
        {
            rest = &rest[skipped..];
            let len = rest.iter().take(LONGEST).take_while(|inst| kind(inst) == Some(first)).count();
            if len > 1 {
                let clause = Inst::new(Opcode::S_CLAUSE, &[Operand::Imm(len as u64 - 1)]);
                edits.push(Edit::Insert((end - rest.len()) as u32, clause));
            }
            rest = &rest[len..];
        }
    }
    code.apply(edits);
}

/// What the loads of one clause have in common, if `inst` may be in one.
#[inline]
fn kind(inst: &Inst) -> Option<Format> {
    let info = inst.info();
    let is_plain_load = info.flags & (Flags::LOAD | Flags::STORE | Flags::TO_LDS) == Flags::LOAD;
    Some(info.format).filter(|format| {
        is_plain_load && matches!(format, Format::Smem | Format::Global | Format::Scratch | Format::Buffer)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::late::testing::*;

    #[test]
    fn a_clause_is_a_run_of_loads_of_one_kind_in_one_block() {
        let marked = |name, blocks: &[&[Inst]]| {
            changes(&target(name), blocks, |code| mark(&target(name), code, &mut Vec::new()))
        };
        let (vector, scalar) = (load(&target("gfx1100"), v(0)), inst!(S_LOAD_B32 s(0), s2(2), OFF));
        let blocks: [&[Inst]; 2] = [&[scalar, vector, vector, vector, mov(v(1), v(2)), vector], &[vector]];
        assert_eq!(marked("gfx1100", &blocks), "_ s_clause 2 _ _ _ _ _ | _");
        assert!(!marked("gfx900", &blocks).contains("s_clause"));
        assert_eq!(marked("gfx1200", &[&[vector; 34]]).replace("_ ", ""), "s_clause 31 s_clause 1 _");
    }
}
