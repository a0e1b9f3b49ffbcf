//! When each dword of each value is live, judged by the layout alone.
//!
//! A value counts as live from its definition to its last use in the list of all instructions, or to the end of
//! a loop that reads it in every iteration. That is exact within a block, and a little high across branches.

use std::ops::Range;

use cranelift_entity::{EntityRef, SecondaryMap};
use wavelift_mir::{Bank, Block, Function, LoopRanges, Opcode, Operand, VReg};

use super::Pressure;

/// One dword of a virtual register.
#[derive(Clone, Copy, Default)]
pub(super) struct Dword {
    /// What it adds to the pressure. AGPRs are left to the allocator.
    pub weight: Pressure,
    /// The dword of the loop's phi that it becomes in the next iteration.
    pub replaces: Option<u32>,
    /// The position of its last use.
    pub last: u32,
    /// The nodes of the present region that have yet to read it: how many, and their numbers XORed together.
    pub readers: u16,
    pub reader: u32,
    /// The last of those in the base order.
    pub last_turn: u16,
}

#[derive(Default)]
pub(super) struct Lives {
    pub dwords: Vec<Dword>,
    firsts: SecondaryMap<VReg, u32>,
    /// The position of the end of each block.
    ends: SecondaryMap<Block, u32>,
    /// The block and the position of each definition.
    births: Vec<(VReg, Block, u32)>,
    /// The block of the last use of each dword.
    last_blocks: Vec<Block>,
    /// The pressure before each position.
    pressures: Vec<[i32; 2]>,
    loops: LoopRanges,
}

impl Lives {
    pub fn compute(&mut self, function: &Function) {
        self.dwords.clear();
        self.dwords.reserve(function.regs.values().map(|data| usize::from(data.size)).sum());
        self.firsts.resize(function.regs.len());
        for (vreg, data) in function.regs.iter() {
            self.firsts[vreg] = self.dwords.len() as u32;
            let weight = match data.bank {
                Bank::Scalar | Bank::Mask => [1, 0],
                Bank::Vector | Bank::WholeWave => [0, 1],
                Bank::Accumulator => [0, 0],
            };
            self.dwords.extend(std::iter::repeat_n(Dword { weight, ..Dword::default() }, data.size.into()));
        }
        let mut end = 0;
        for (block, data) in function.blocks.iter() {
            end += data.insts.len() as u32;
            self.ends[block] = end;
        }
        self.find_uses(function);
        self.loops.compute(function);
        self.add_up(function, end);
    }

    fn find_uses(&mut self, function: &Function) {
        self.births.clear();
        self.last_blocks.clear();
        self.last_blocks.resize(self.dwords.len(), Block::new(0));
        let insts = function
            .blocks
            .iter()
            .flat_map(|(block, data)| data.insts.iter().map(move |&inst| (block, inst)));
        for (position, (block, inst)) in (0..).zip(insts) {
            self.births.extend(
                function.defs(inst).iter().filter_map(|def| Some((def.as_reg()?.vreg, block, position))),
            );
            if function[inst].opcode == Opcode::Phi {
                for (_, value) in function.incoming(inst).filter(|&(pred, _)| pred >= block) {
                    for (next, phi) in self.of(value).zip(self.of(function.defs(inst)[0])) {
                        self.dwords[next as usize].replaces = Some(phi);
                    }
                }
                function
                    .incoming(inst)
                    .for_each(|(pred, value)| self.note_use(value, pred, self.ends[pred] - 1));
            } else {
                function.uses(inst).iter().for_each(|&value| self.note_use(value, block, position));
            }
        }
    }

    fn note_use(&mut self, operand: Operand, block: Block, position: u32) {
        for dword in self.of(operand).map(|dword| dword as usize) {
            if self.dwords[dword].last < position {
                (self.dwords[dword].last, self.last_blocks[dword]) = (position, block);
            }
        }
    }

    fn add_up(&mut self, function: &Function, end: u32) {
        self.pressures.clear();
        self.pressures.resize(end as usize + 2, [0; 2]);
        for &(vreg, home, birth) in &self.births {
            let first = self.firsts[vreg] as usize;
            for at in first..first + usize::from(function.regs[vreg].size) {
                let dword = &mut self.dwords[at];
                if let Some(range) = self.loops.entered_after(self.last_blocks[at], home) {
                    dword.last = self.ends[range.latch] - 1;
                }
                for (file, weight) in dword.weight.into_iter().enumerate().filter(|_| dword.last > birth) {
                    self.pressures[birth as usize + 1][file] += i32::from(weight);
                    self.pressures[dword.last as usize + 1][file] -= i32::from(weight);
                }
            }
        }
        let mut sum = [0; 2];
        for change in &mut self.pressures {
            sum = [sum[0] + change[0], sum[1] + change[1]];
            *change = sum;
        }
    }

    /// The dwords of an operand.
    #[inline]
    pub fn of(&self, operand: Operand) -> Range<u32> {
        operand.as_reg().map_or(0..0, |reg| {
            let first = self.firsts[reg.vreg] + u32::from(reg.offset);
            first..first + u32::from(reg.size)
        })
    }

    /// The pressure before `position`, short of numbers that could overflow.
    pub fn before(&self, position: u32) -> Pressure {
        self.pressures[position as usize].map(|dwords| dwords.min(1 << 12) as i16)
    }
}

/// Following the pressure while the nodes of a region are placed one by one.
impl Lives {
    /// Counts `node` among the readers of `dwords`.
    #[inline]
    pub fn expect(&mut self, node: u32, dwords: &[u32], turn: u16) {
        for &dword in dwords {
            let dword = &mut self.dwords[dword as usize];
            (dword.readers, dword.reader, dword.last_turn) = (dword.readers + 1, dword.reader ^ node, turn);
        }
    }

    /// How the pressure would change by a node that reads `dwords` and defines `growth`.
    #[inline]
    pub fn change(&self, dwords: &[u32], growth: Pressure) -> Pressure {
        let dying =
            dwords.iter().map(|&dword| &self.dwords[dword as usize]).filter(|dword| dword.readers == 1);
        dying.fold(growth, |change, dword| [change[0] - dword.weight[0], change[1] - dword.weight[1]])
    }

    /// Takes `node` from the readers of `dword`, and gives what is left.
    #[inline]
    pub fn read(&mut self, node: u32, dword: u32) -> Dword {
        let dword = &mut self.dwords[dword as usize];
        (dword.readers, dword.reader) = (dword.readers - 1, dword.reader ^ node);
        *dword
    }
}
