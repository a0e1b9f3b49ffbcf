//! From gfx11 on, an instruction that issues before its operands are ready stalls the vector unit for every
//! wave. `s_delay_alu` holds it back instead. It affects only speed, so each block is taken by itself.

use wavelift_isa::{Code, DelayAlu, Edit, Features, Flags, Inst, Opcode, Operand, Reg, Target, Unit};

use super::registers::regs;

/// The furthest that the second delay of a hint can be from the first.
const MOST_SKIPPED: u32 = 5;

/// One of the two kinds of vector instruction, which hints count apart.
struct Pipe {
    /// The cycles from issue to result.
    latency: u32,
    /// How a hint names the latest instruction of this kind, and how many it can name.
    first_code: u8,
    reach: u32,
    /// How many have issued.
    count: u32,
    /// When the results of the latest are ready, by their numbers.
    ready: [u32; 4],
}

impl Pipe {
    const ORDINARY: Self = Pipe { latency: 4, first_code: 1, reach: 4, count: 4, ready: [0; 4] };
    const TRANSCENDENTAL: Self = Pipe { latency: 10, first_code: 5, reach: 3, ..Self::ORDINARY };

    /// The code of the instruction with this number if it would be waited for in `cycle`, and until when.
    #[inline]
    fn cause(&self, number: u32, cycle: u32) -> Option<(u8, u32)> {
        let (age, ready) = (self.count - number, self.ready[number as usize % 4]);
        (age < self.reach && ready > cycle).then(|| (self.first_code + age as u8, ready))
    }
}

struct Pipes {
    pipes: [Pipe; 2],
    /// For each register, the number of the last instruction of each pipe to write it.
    writers: [[u32; 2]; Reg::COUNT],
}

impl Pipes {
    /// The latest instruction of each pipe that `inst` or `earlier` depends on.
    #[inline]
    fn producers(&self, inst: &Inst, earlier: [u32; 2]) -> [u32; 2] {
        let mut latest = earlier;
        let mut note = |writers: &[u32; 2]| latest = [latest[0].max(writers[0]), latest[1].max(writers[1])];
        for reg in regs(inst.uses()) {
            match reg.dwords() {
                1 => note(&self.writers[usize::from(reg.index())]),
                _ => self.writers[reg.indexes()].iter().for_each(&mut note),
            }
        }
        latest
    }

    #[inline]
    fn note_results(&mut self, inst: &Inst, pipe: usize) {
        let count = self.pipes[pipe].count;
        for reg in regs(inst.defs()).filter(|reg| !reg.is_null()) {
            match reg.dwords() {
                1 => self.writers[usize::from(reg.index())][pipe] = count,
                _ => self.writers[reg.indexes()].iter_mut().for_each(|writers| writers[pipe] = count),
            }
        }
    }
}

pub(super) fn hint(target: &Target, code: &mut Code, edits: &mut Vec<Edit>) {
    if target.has(Features::GFX11_PLUS) {
        edits.clear();
        let mut state =
            Pipes { pipes: [Pipe::ORDINARY, Pipe::TRANSCENDENTAL], writers: [[0; 2]; Reg::COUNT] };
        code.blocks().for_each(|block| hint_block(code, block, &mut state, edits));
        code.apply(edits);
    }
}

fn hint_block(code: &Code, block: u32, state: &mut Pipes, edits: &mut Vec<Edit>) {
    let hint = |index, delay: DelayAlu| {
        Edit::Insert(index, Inst::new(Opcode::S_DELAY_ALU, &[Operand::Imm(delay.pack().into())]))
    };
    state.pipes.iter_mut().for_each(|pipe| pipe.ready = [0; 4]);
    let (mut index, mut cycle) = (code.span(block).start as u32, 0);
    // The last hint while it has room for another delay: where it goes, its delay, and whose that is.
    let mut open: Option<(u32, u8, u32)> = None;
    for (number, (inst, partner)) in (0..).zip(code.issues(block)) {
        let info = inst.info();
        if info.unit() == Unit::Valu {
            let producers = partner.map_or([0; 2], |partner| state.producers(partner, [0; 2]));
            let producers = state.producers(inst, producers);
            for pipe in [1, 0] {
                let Some((code, ready)) = state.pipes[pipe].cause(producers[pipe], cycle) else { continue };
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
            let pipe = usize::from(info.has(Flags::TRANSCENDENTAL));
            let Pipe { latency, count, ready, .. } = &mut state.pipes[pipe];
            *count += 1;
            ready[*count as usize % 4] = cycle + *latency;
            state.note_results(inst, pipe);
            partner.into_iter().for_each(|partner| state.note_results(partner, pipe));
        } else if info.has(Flags::WAIT) || !matches!(info.unit(), Unit::Salu | Unit::Smem) {
            // These wait for the vector unit, or for longer than it takes.
            cycle += Pipe::TRANSCENDENTAL.latency;
        }
        cycle += 1;
        index += 1 + u32::from(partner.is_some());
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
