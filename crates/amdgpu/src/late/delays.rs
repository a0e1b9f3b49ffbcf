//! From gfx11 on, an instruction that issues before its operands are ready stalls the vector unit for every
//! wave. `s_delay_alu` holds it back instead. It affects only speed, so each block is taken by itself.

use wavelift_isa::{Code, DelayAlu, Edit, Features, Flags, Inst, Opcode, Operand, Target, Unit};

use super::registers::regs;

/// The furthest that the second delay of a hint can be from the first.
const MOST_SKIPPED: u32 = 5;

/// One of the two kinds of vector instruction, which hints count apart.
struct Pipe<'a> {
    /// The cycles from issue to result.
    latency: u32,
    /// How a hint names the latest instruction of this kind, and how many it can name.
    first_code: u8,
    reach: usize,
    /// The latest first: what issued, and when its results are ready.
    recent: [(Option<Issue<'a>>, u32); 4],
}

type Issue<'a> = (&'a Inst, Option<&'a Inst>);

fn halves((inst, partner): Issue<'_>) -> impl Iterator<Item = &Inst> {
    std::iter::once(inst).chain(partner)
}

impl<'a> Pipe<'a> {
    const ORDINARY: Self = Pipe { latency: 4, first_code: 1, reach: 4, recent: [(None, 0); 4] };
    const TRANSCENDENTAL: Self = Pipe { latency: 10, first_code: 5, reach: 3, recent: [(None, 0); 4] };

    /// The code of the latest instruction that `issue` would have to wait for in `cycle`, and until when.
    #[inline]
    fn cause(&self, issue: Issue<'_>, cycle: u32) -> Option<(u8, u32)> {
        let is_read =
            |result| halves(issue).any(|half| regs(half.uses()).any(|source| source.overlaps(result)));
        let mut pending =
            (self.first_code..).zip(&self.recent[..self.reach]).take_while(|(_, entry)| entry.1 > cycle);
        pending.find_map(|(code, &(earlier, ready))| {
            halves(earlier?).any(|half| regs(half.defs()).any(is_read)).then_some((code, ready))
        })
    }

    fn push(&mut self, issue: Issue<'a>, cycle: u32) {
        let [a, b, c, _] = self.recent;
        self.recent = [(Some(issue), cycle + self.latency), a, b, c];
    }
}

pub(super) fn hint(target: &Target, code: &mut Code, edits: &mut Vec<Edit>) {
    if target.has(Features::GFX11_PLUS) {
        edits.clear();
        code.blocks().for_each(|block| hint_block(code, block, edits));
        code.apply(edits);
    }
}

fn hint_block(code: &Code, block: u32, edits: &mut Vec<Edit>) {
    let hint = |index, delay: DelayAlu| {
        Edit::Insert(index, Inst::new(Opcode::S_DELAY_ALU, &[Operand::Imm(delay.pack().into())]))
    };
    let mut pipes = [Pipe::ORDINARY, Pipe::TRANSCENDENTAL];
    let (mut index, mut cycle) = (code.span(block).start as u32, 0);
    // The last hint while it has room for another delay: where it goes, its delay, and whose that is.
    let mut open: Option<(u32, u8, u32)> = None;
    for (number, issue) in (0..).zip(code.issues(block)) {
        let info = issue.0.info();
        if info.unit() == Unit::Valu {
            for (code, ready) in [1, 0].map(|pipe| pipes[pipe].cause(issue, cycle)).into_iter().flatten() {
                if ready <= cycle {
                    continue;
                }
                cycle = ready;
                match open.take().filter(|&(.., owner)| number - owner <= MOST_SKIPPED) {
                    Some((at, first, owner)) => {
                        edits.pop();
                        edits.push(hint(at, DelayAlu { first, skip: (number - owner) as u8, second: code }));
                    }
                    None => {
                        edits.push(hint(index, DelayAlu { first: code, skip: 0, second: 0 }));
                        open = Some((index, code, number));
                    }
                }
            }
            pipes[usize::from(info.has(Flags::TRANSCENDENTAL))].push(issue, cycle);
        } else if info.has(Flags::WAIT) || !matches!(info.unit(), Unit::Salu | Unit::Smem) {
            // These wait for the vector unit, or for longer than it takes.
            cycle += Pipe::TRANSCENDENTAL.latency;
        }
        cycle += 1;
        index += halves(issue).count() as u32;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::late::testing::*;

    fn hinted(name: &str, insts: &[Inst]) -> String {
        changes(&target(name), &[insts], |code| hint(&target(name), code, &mut Vec::new()))
    }

    #[test]
    fn a_hint_names_the_results_that_two_instructions_wait_for() {
        let insts =
            [mov(v(0), v(9)), mov(v(1), v(9)), inst!(V_RCP_F32 v(2), v(0)), mov(v(3), v(9)), mov(v(4), v(2))];
        let both = "s_delay_alu instid0(VALU_DEP_2) | instskip(SKIP_1) | instid1(TRANS32_DEP_1)";
        assert_eq!(hinted("gfx1100", &insts), format!("_ _ {both} _ _ _"));
        assert_eq!(hinted("gfx1030", &insts), "_ _ _ _ _");
    }

    #[test]
    fn a_result_that_has_had_time_needs_none() {
        let (first, other, last) = (mov(v(0), v(9)), mov(v(1), v(9)), mov(v(2), v(0)));
        assert_eq!(hinted("gfx1200", &[first, other, other, other, last]), "_ _ _ _ _");
        assert_eq!(hinted("gfx1200", &[first, load(&target("gfx1200"), v(5)), last]), "_ _ _");
    }
}
