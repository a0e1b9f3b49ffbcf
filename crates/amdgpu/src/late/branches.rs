//! Makes every branch encodable: those beyond a 16-bit offset become jumps through an SGPR pair.

use std::fmt;

use wavelift_isa::{Code, Edit, Features, Flags, Inst, Opcode, Operand, Reg, Target};

/// The most dwords that one instruction has.
const MAX_INST_DWORDS: usize = 3;
/// The dwords that a branch can cover, either way.
const REACH: u32 = i16::MAX as u32;
/// Once one branch is too long, those beyond this go with it, since the growth would soon push them over.
const COMFORTABLE_REACH: u32 = REACH / 8 * 7;
/// The offset at which branches fail on gfx10.1.
const FAULTY_OFFSET: u32 = 0x3f;

/// A branch is too long for its field, and the code has no [spare SGPRs](Code::spare_sgprs) to jump through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BranchError;

impl fmt::Display for BranchError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a branch spans more than 128 KiB, and no SGPR pair is reserved for it")
    }
}

impl std::error::Error for BranchError {}

/// Where the long branch that ends `block` leads, if one does.
pub(super) fn long_branch_target(block: &[Inst]) -> Option<u32> {
    let before_jump = block.split_last().filter(|(last, _)| last.opcode == Opcode::S_SETPC_B64)?.1;
    before_jump.iter().rev().find_map(|inst| match inst.operands[2] {
        Operand::LabelDifference { to, .. } => Some(to),
        _ => None,
    })
}

#[derive(Default)]
pub(super) struct Branches {
    /// A number for each block, whose meaning each method gives.
    by_block: Vec<u32>,
    /// The index of each far branch, with how many dwords it covers, and later the first block that it adds.
    far: Vec<(usize, u32)>,
    edits: Vec<Edit>,
}

fn dwords(target: &Target, inst: &Inst) -> u32 {
    inst.size(target) / 4
}

/// Whether a branch of `block` passes so many instructions that their sizes matter.
fn may_be_far(code: &Code, block: u32) -> bool {
    let distance = |target: u32| code.span(target).start.abs_diff(code.span(block).end) + 2;
    let branches = code.block(block).iter().rev().take(2);
    let mut targets =
        branches.filter_map(Inst::branch_target).filter(|target| code.blocks().contains(target));
    targets.any(|target| distance(target) * MAX_INST_DWORDS > REACH as usize)
}

impl Branches {
    /// Turns the branches that cannot reach into long ones, and says whether there were any.
    pub(super) fn lengthen(&mut self, target: &Target, code: &mut Code) -> Result<bool, BranchError> {
        if !code.blocks().any(|block| may_be_far(code, block)) || !self.find_far(target, code) {
            return Ok(false);
        }
        let pair = code.spare_sgprs.ok_or(BranchError)?;
        self.replace_far(target, code, pair);
        Ok(true)
    }

    /// Lists the far branches, and says whether any is out of reach.
    fn find_far(&mut self, target: &Target, code: &Code) -> bool {
        let (starts, mut position) = (&mut self.by_block, 0);
        starts.clear();
        self.far.clear();
        for block in code.blocks() {
            starts.push(position);
            for (inst, index) in code.block(block).iter().zip(code.span(block)) {
                position += dwords(target, inst);
                if inst.info().has(Flags::BRANCH) {
                    self.far.push((index, position));
                }
            }
        }
        self.far.retain_mut(|(index, position)| {
            let start = code.insts()[*index].branch_target().and_then(|block| starts.get(block as usize));
            *position = start.map_or(0, |start| start.abs_diff(*position));
            *position > COMFORTABLE_REACH
        });
        self.far.iter().any(|&(_, distance)| distance > REACH)
    }

    /// Each far branch adds two blocks, which jump. A conditional one turns round to skip them into a third.
    fn replace_far(&mut self, target: &Target, code: &mut Code, pair: Reg) {
        let (renamed, mut far, mut added) = (&mut self.by_block, self.far.iter_mut().peekable(), 0);
        renamed.clear();
        for block in code.blocks() {
            renamed.push(block + added);
            while let Some((index, first_added)) = far.next_if(|(index, _)| code.span(block).contains(index))
            {
                *first_added = block + added + 1;
                added += 2 + u32::from(opposite(code.insts()[*index].opcode).is_some());
            }
        }
        code.insts_mut().iter_mut().for_each(|inst| rename_labels(inst, renamed));

        let new_starts = &mut self.by_block;
        new_starts.clear();
        self.edits.clear();
        for &(index, first_added) in &self.far {
            let jump = Inst::new(Opcode::S_SETPC_B64, &[pair.into()]);
            let branch = std::mem::replace(&mut code.insts_mut()[index], jump);
            let skip = opposite(branch.opcode).map(|opcode| {
                let mut skip = branch;
                (skip.opcode, skip.operands[0]) = (opcode, Operand::Label(first_added + 2));
                skip
            });
            let (index, to) = (index as u32, branch.branch_target().unwrap_or(u32::MAX));
            let start = index + self.edits.len() as u32 + u32::from(skip.is_some());
            let before_jump = skip.into_iter().chain(address_of(target, to, first_added + 1, pair));
            self.edits.extend(before_jump.map(|inst| Edit::Insert(index, inst)));
            new_starts.extend([start, start + 1]);
            new_starts.extend(skip.map(|_| index + self.edits.len() as u32 + 1));
        }
        code.apply(&self.edits);
        code.split_blocks(new_starts);
    }

    /// Puts a no-op behind each branch whose offset gfx10.1 gets wrong, and says whether there were any.
    pub(super) fn pad(&mut self, target: &Target, code: &mut Code) -> bool {
        if !target.has(Features::BRANCH_OFFSET_3F_BUG) {
            return false;
        }
        // Going backwards, all that a forward branch jumps over is final when the branch is met.
        let (to_end, mut remaining) = (&mut self.by_block, 0);
        to_end.clear();
        to_end.resize(code.blocks().len(), 0);
        self.edits.clear();
        for block in code.blocks().rev() {
            let insts = code.block(block);
            let branches = insts.iter().rev().take_while(|inst| inst.info().has(Flags::BRANCH));
            let is_faulty = |to_end: &[u32], remaining: u32, (branch, behind): (&Inst, u32)| {
                let start =
                    branch.branch_target().filter(|&to| to > block).and_then(|to| to_end.get(to as usize));
                start.is_some_and(|start| remaining + behind - start == FAULTY_OFFSET)
            };
            while branches.clone().zip(0..).any(|branch| is_faulty(to_end, remaining, branch)) {
                self.edits.push(Edit::Insert(
                    code.span(block).end as u32,
                    Inst::new(Opcode::S_NOP, &[Operand::Imm(0)]),
                ));
                // The no-op opens the next block, and with it any empty ones that start at the same place.
                let opened = to_end[block as usize + 1..].iter_mut().take_while(|start| **start == remaining);
                opened.for_each(|start| *start += 1);
                remaining += 1;
            }
            remaining += insts.iter().map(|inst| dwords(target, inst)).sum::<u32>();
            to_end[block as usize] = remaining;
        }
        self.edits.reverse();
        code.apply(&self.edits);
        !self.edits.is_empty()
    }
}

/// The branch that is taken exactly when a conditional one is not.
fn opposite(branch: Opcode) -> Option<Opcode> {
    use Opcode::*;
    let pairs = [
        [S_CBRANCH_SCC0, S_CBRANCH_SCC1],
        [S_CBRANCH_VCCZ, S_CBRANCH_VCCNZ],
        [S_CBRANCH_EXECZ, S_CBRANCH_EXECNZ],
    ];
    pairs.into_iter().find(|pair| pair.contains(&branch)).map(|[a, b]| if a == branch { b } else { a })
}

fn rename_labels(inst: &mut Inst, renamed: &[u32]) {
    let rename = |label: &mut u32| *label = renamed.get(*label as usize).copied().unwrap_or(u32::MAX);
    for operand in &mut inst.operands {
        match operand {
            Operand::Label(label) => rename(label),
            Operand::LabelDifference { to, from, .. } => [to, from].into_iter().for_each(rename),
            _ => {}
        }
    }
}

/// Puts the address of the block `to` in `pair`. The block `from` must start at the second instruction.
fn address_of(target: &Target, to: u32, from: u32, pair: Reg) -> impl Iterator<Item = Inst> {
    let (low, high) = (pair.part(0, 1).into(), pair.part(1, 1).into());
    let distance = |high| Operand::LabelDifference { to, from, high };
    [
        Some(Inst::new(Opcode::S_GETPC_B64, &[pair.into()])),
        target.has(Features::GETPC_ZERO_EXTENDS).then(|| Inst::new(Opcode::S_SEXT_I32_I16, &[high, high])),
        Some(Inst::new(Opcode::S_ADD_U32, &[low, low, distance(false)])),
        Some(Inst::new(Opcode::S_ADDC_U32, &[high, high, distance(true)])),
    ]
    .into_iter()
    .flatten()
}

#[cfg(test)]
mod tests {
    use wavelift_isa::Opcode::*;

    use super::*;
    use crate::late::testing::*;
    use crate::late::{Entry, Late};

    fn filler(dwords: usize) -> Vec<Inst> {
        vec![inst!(S_SLEEP ZERO); dwords]
    }

    /// The relaxed code without its filler.
    fn relaxed(name: &str, entry: Entry, blocks: &[&[Inst]]) -> String {
        let (target, mut code) = (target(name), code(blocks));
        code.spare_sgprs = Some(s2(8));
        Late::new().relax_branches(&target, &mut code, entry).unwrap();
        let text = |block| {
            let insts = code.block(block).iter().filter(|inst| inst.opcode != S_SLEEP);
            insts.map(|inst| inst.to_text(&target)).collect::<Vec<_>>().join("; ")
        };
        code.blocks().map(text).collect::<Vec<_>>().join(" | ")
    }

    #[test]
    fn a_conditional_branch_out_of_reach_skips_a_jump() {
        let over = |dwords| {
            relaxed(
                "gfx900",
                Entry::Launched,
                &[&[branch(S_CBRANCH_EXECZ, 2)], &filler(dwords), &[inst!(S_ENDPGM)]],
            )
        };
        assert_eq!(over(32767), "s_cbranch_execz .L2 |  | s_endpgm");
        assert_eq!(
            over(32768),
            "s_cbranch_execnz .L3 | s_getpc_b64 s[8:9] | s_add_u32 s8, s8, (.L5-.L2)&4294967295; \
             s_addc_u32 s9, s9, (.L5-.L2)>>32; s_setpc_b64 s[8:9] |  |  | s_endpgm"
        );
    }

    #[test]
    fn gfx12_extends_the_sign_and_waits_for_its_own_writes() {
        let text = relaxed("gfx1200", Entry::Called, &[&[], &filler(40000), &[branch(S_BRANCH, 1)]]);
        let mnemonics: Vec<_> = text.split([' ', ';']).filter(|word| word.starts_with("s_")).collect();
        let wait = "s_wait_alu";
        assert_eq!(
            mnemonics,
            [
                "s_getpc_b64",
                wait,
                "s_sext_i32_i16",
                "s_add_co_u32",
                wait,
                "s_add_co_ci_u32",
                wait,
                "s_setpc_b64"
            ]
        );
    }

    #[test]
    fn both_branches_of_a_block_can_be_far() {
        let (both, end) = ([branch(S_CBRANCH_SCC0, 2), branch(S_BRANCH, 3)], [inst!(S_ENDPGM)]);
        let jump = |to, from| {
            format!(
                "s_getpc_b64 s[8:9] | s_add_u32 s8, s8, (.L{to}-.L{from})&4294967295; \
                 s_addc_u32 s9, s9, (.L{to}-.L{from})>>32; s_setpc_b64 s[8:9]"
            )
        };
        assert_eq!(
            relaxed("gfx900", Entry::Launched, &[&both, &filler(40000), &end, &end]),
            format!("s_cbranch_scc1 .L3 | {} |  | {} |  | s_endpgm | s_endpgm", jump(7, 2), jump(8, 5))
        );
    }

    #[test]
    fn long_branches_keep_what_else_is_known_of_the_code() {
        let mut code = code(&[&filler(40000), &[branch(S_CBRANCH_SCC0, 0)]]);
        (code.spare_sgprs, code.has_epilog) = (Some(s2(8)), true);
        code.named_registers.push(Reg::vgpr(200, 1));
        Late::new().relax_branches(&target("gfx900"), &mut code, Entry::Launched).unwrap();
        assert_eq!((code.blocks().len(), code.has_epilog), (5, true));
        assert_eq!(code.named_registers, [Reg::vgpr(200, 1)]);
    }

    #[test]
    fn a_long_branch_needs_the_spare_pair() {
        let mut code = code(&[&filler(40000), &[branch(S_BRANCH, 0)]]);
        assert_eq!(
            Late::new().relax_branches(&target("gfx900"), &mut code, Entry::Launched),
            Err(BranchError)
        );
    }

    #[test]
    fn the_faulty_offset_is_padded_even_where_padding_makes_it() {
        let (outer, inner) = ([branch(S_CBRANCH_SCC0, 3)], [branch(S_CBRANCH_SCC1, 4)]);
        let blocks: [&[Inst]; 5] = [&outer, &inner, &filler(61), &filler(2), &[inst!(S_ENDPGM)]];
        assert_eq!(
            relaxed("gfx1010", Entry::Launched, &blocks),
            "s_cbranch_scc0 .L3 | s_nop 0; s_cbranch_scc1 .L4 | s_nop 0 |  | s_endpgm"
        );
        assert!(!relaxed("gfx1030", Entry::Launched, &blocks).contains("s_nop"));
    }
}
