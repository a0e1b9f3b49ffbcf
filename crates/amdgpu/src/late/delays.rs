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
    /// When the results of the latest are ready, by their numbers, and when all of them are.
    ready: [u32; 4],
    idle_from: u32,
    /// For each register, the number of the last instruction to write it.
    writers: [u32; Reg::COUNT],
}

impl Pipe {
    const ORDINARY: Self = Pipe {
        latency: 4,
        first_code: 1,
        reach: 4,
        count: 4,
        ready: [0; 4],
        idle_from: 0,
        writers: [0; Reg::COUNT],
    };
    const TRANSCENDENTAL: Self = Pipe { latency: 10, first_code: 5, reach: 3, ..Self::ORDINARY };

    /// The code of the instruction that the halves of an issue would wait for in `cycle`, and until when.
    #[inline(always)]
    fn cause(&self, inst: &Inst, partner: Option<&Inst>, cycle: u32) -> Option<(u8, u32)> {
        if self.idle_from <= cycle {
            return None;
        }
        let number = self.producer(inst).max(partner.map_or(0, |partner| self.producer(partner)));
        let (age, ready) = (self.count - number, self.ready[number as usize % 4]);
        ((age < self.reach) & (ready > cycle)).then(|| (self.first_code + age as u8, ready))
    }

    /// The latest instruction that `inst` depends on.
    #[inline(always)]
    fn producer(&self, inst: &Inst) -> u32 {
        // Most have one result and up to three narrow sources, which need no loop.
        let [_, a, b, c, fourth] = &inst.operands;
        let sources = [a, b, c].map(|source| source.reg().unwrap_or(Reg::NULL));
        let is_narrow = |reg: &Reg| reg.dwords() == 1;
        if sources.iter().fold(fourth.is_off(), |all, reg| all & is_narrow(reg))
            & (inst.info().defs().len() == 1)
        {
            sources.iter().fold(0, |latest, reg| latest.max(self.writers[usize::from(reg.index())]))
        } else {
            self.producer_of_any(inst)
        }
    }

    #[inline(never)]
    fn producer_of_any(&self, inst: &Inst) -> u32 {
        regs(inst.uses()).fold(0, |latest, reg| match self.writers[reg.indexes()] {
            [only] => latest.max(only),
            [low, high] => latest.max(low).max(high),
            ref writers => writers.iter().copied().fold(latest, u32::max),
        })
    }

    #[inline(always)]
    fn issue(&mut self, inst: &Inst, partner: Option<&Inst>, cycle: u32) {
        (self.count, self.idle_from) = (self.count + 1, cycle + self.latency);
        self.ready[self.count as usize % 4] = self.idle_from;
        self.note_results(inst);
        if let Some(partner) = partner {
            self.note_results(partner);
        }
    }

    #[inline(always)]
    fn note_results(&mut self, inst: &Inst) {
        for reg in regs(inst.defs()).filter(|reg| !reg.is_null()) {
            match reg.dwords() {
                1 => self.writers[usize::from(reg.index())] = self.count,
                _ => self.note_tuple(reg),
            }
        }
    }

    #[inline(never)]
    fn note_tuple(&mut self, reg: Reg) {
        match &mut self.writers[reg.indexes()] {
            [low, high] => (*low, *high) = (self.count, self.count),
            writers => writers.fill(self.count),
        }
    }
}

/// The hints of one block.
struct Hints<'a> {
    edits: &'a mut Vec<Edit>,
    /// The last while it has room for another delay: where it goes, its delay, and whose that is.
    open: Option<(u32, u8, u32)>,
}

impl Hints<'_> {
    /// Holds back the block's issue with this `number`, which is at `index`, for the instruction that `code` names.
    #[inline(never)]
    fn add(&mut self, index: u32, number: u32, code: u8) {
        let hint = |index, delay: DelayAlu| {
            Edit::Insert(index, Inst::new(Opcode::S_DELAY_ALU, &[Operand::Imm(delay.pack().into())]))
        };
        match (self.open.take(), self.edits.last_mut()) {
            (Some((at, first, owner)), Some(last)) if number - owner <= MOST_SKIPPED => {
                *last = hint(at, DelayAlu { first, skip: (number - owner) as u8, second: code });
            }
            _ => {
                self.edits.push(hint(index, DelayAlu { first: code, skip: 0, second: 0 }));
                self.open = Some((index, code, number));
            }
        }
    }
}

pub(super) fn hint(target: &Target, code: &mut Code, edits: &mut Vec<Edit>) {
    if target.has(Features::GFX11_PLUS) {
        edits.clear();
        let mut pipes = [Pipe::ORDINARY, Pipe::TRANSCENDENTAL];
        code.blocks().for_each(|block| hint_block(code, block, &mut pipes, edits));
        code.apply(edits);
    }
}

fn hint_block(code: &Code, block: u32, pipes: &mut [Pipe; 2], edits: &mut Vec<Edit>) {
    pipes.iter_mut().for_each(|pipe| (pipe.ready, pipe.idle_from) = ([0; 4], 0));
    let (mut index, mut cycle) = (code.span(block).start as u32, 0);
    let mut hints = Hints { edits, open: None };
    for (number, (inst, partner)) in (0..).zip(code.issues(block)) {
        let info = inst.info();
        if info.unit() == Unit::Valu {
            let [ordinary, transcendental] = &*pipes;
            if let Some((code, ready)) = transcendental.cause(inst, partner, cycle) {
                hints.add(index, number, code);
                cycle = ready;
            }
            if let Some((code, ready)) = ordinary.cause(inst, partner, cycle) {
                hints.add(index, number, code);
                cycle = ready;
            }
            pipes[usize::from(info.has(Flags::TRANSCENDENTAL))].issue(inst, partner, cycle);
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
