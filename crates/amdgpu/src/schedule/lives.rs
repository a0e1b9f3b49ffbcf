//! When each dword of each value is live, judged by the layout alone.
//!
//! A value counts as live from its definition to its last use in the list of all instructions, or to the end of
//! a loop that reads it in every iteration. That is exact within a block, and a little high across branches.

use std::ops::Range;

use cranelift_entity::{EntityRef, SecondaryMap};
use wavelift_flow::refill;
use wavelift_mir::{Bank, Block, Function, Inst, LoopRanges, Operand};

use super::{Pressure, plus};

/// One dword of a virtual register. Nodes and other dwords are named by one more than their numbers.
#[derive(Clone, Copy, Default)]
pub(super) struct Dword {
    /// What it adds to the pressure. AGPRs are left to the allocator.
    pub weight: Pressure,
    /// The dword of the loop's phi that it becomes in the next iteration.
    pub replaces: u32,
    /// The position of its last use.
    pub last: u32,
    /// The node that defines it, and the latest to read it, as far as the graph is built.
    pub definer: u32,
    pub latest_reader: u32,
    /// The nodes of the present region that have yet to read it: how many, and their numbers XORed together.
    pub readers: u16,
    pub reader: u32,
    /// The last of those in the base order.
    pub last_turn: u16,
    last_block: u32,
}

/// A virtual register.
#[derive(Clone, Copy)]
struct Tuple {
    first: u32,
    /// The block and the position of its definition.
    birth: Option<(Block, u32)>,
}

#[derive(Default)]
pub(super) struct Lives {
    pub dwords: Vec<Dword>,
    tuples: Vec<Tuple>,
    /// The position of the end of each block.
    ends: SecondaryMap<Block, u32>,
    /// The pressure before each position.
    pressures: Vec<[i32; 2]>,
    loops: LoopRanges,
}

impl Lives {
    pub fn compute(&mut self, function: &Function) {
        let mut count = 0;
        self.tuples.clear();
        self.tuples.extend(function.regs.values().map(|data| {
            count += u32::from(data.size);
            Tuple { first: count - u32::from(data.size), birth: None }
        }));
        refill(&mut self.dwords, count as usize, Dword::default());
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
        for (block, data) in function.blocks.iter() {
            for (position, &inst) in (self.ends[block] - data.insts.len() as u32..).zip(&data.insts) {
                let (defs, uses) = function.defs_and_uses(inst);
                for reg in defs.iter().filter_map(|def| def.as_reg()) {
                    self.tuples[reg.vreg.index()].birth = Some((block, position));
                }
                if function[inst].is_phi() {
                    self.note_phi(function, block, inst);
                } else {
                    uses.iter().for_each(|&value| self.note_use(value, block, position));
                }
            }
        }
    }

    #[inline(never)]
    fn note_phi(&mut self, function: &Function, block: Block, phi: Inst) {
        for (pred, value) in function.incoming(phi) {
            for (next, own) in self.of(value).zip(self.of(function.defs(phi)[0])).filter(|_| pred >= block) {
                self.dwords[next].replaces = own as u32 + 1;
            }
            self.note_use(value, pred, self.ends[pred] - 1);
        }
    }

    #[inline(always)]
    fn note_use(&mut self, operand: Operand, block: Block, position: u32) {
        let dwords = self.of(operand);
        for dword in &mut self.dwords[dwords] {
            (dword.last, dword.last_block) = (dword.last.max(position), dword.last_block.max(block.as_u32()));
        }
    }

    fn add_up(&mut self, function: &Function, end: u32) {
        refill(&mut self.pressures, end as usize + 2, [0; 2]);
        for (tuple, data) in self.tuples.iter().zip(function.regs.values()) {
            let Some((home, birth)) = tuple.birth else { continue };
            let weight = match data.bank {
                Bank::Scalar | Bank::Mask => [1, 0],
                Bank::Vector | Bank::WholeWave => [0, 1],
                Bank::Accumulator => [0, 0],
            };
            for dword in &mut self.dwords[tuple.first as usize..][..data.size.into()] {
                dword.weight = weight;
                if let Some(range) = self.loops.entered_after(Block::from_u32(dword.last_block), home) {
                    dword.last = self.ends[range.latch] - 1;
                }
                for (position, sign) in [(birth, 1), (dword.last.max(birth), -1)] {
                    let change = &mut self.pressures[position as usize + 1];
                    *change = [0, 1].map(|file| change[file] + sign * i32::from(weight[file]));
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
    #[inline(always)]
    pub fn of(&self, operand: Operand) -> Range<usize> {
        operand.as_reg().map_or(0..0, |reg| {
            let first = self.tuples[reg.vreg.index()].first as usize + usize::from(reg.offset);
            first..first + usize::from(reg.size)
        })
    }

    /// The pressure before `position`, short of numbers that could overflow.
    pub fn before(&self, position: u32) -> Pressure {
        self.pressures[position as usize].map(|dwords| dwords.min(1 << 12) as i16)
    }
}

/// Following the pressure while the nodes of a region are placed one by one.
impl Lives {
    /// Counts `node` among the readers of `dwords`, and gives the weight of those that had none. Nodes that come
    /// last first thus learn what they free.
    #[inline]
    pub fn expect(&mut self, node: u32, dwords: &[u32], turn: u16) -> Pressure {
        dwords.iter().fold([0; 2], |freed, &dword| {
            let dword = &mut self.dwords[dword as usize];
            let is_last = dword.readers == 0;
            dword.last_turn = if is_last { turn } else { dword.last_turn };
            (dword.readers, dword.reader) = (dword.readers + 1, dword.reader ^ node);
            plus(freed, dword.weight, is_last.into())
        })
    }

    /// How the pressure would change by a node that reads `dwords` and defines `growth`.
    #[inline]
    pub fn change(&self, dwords: &[u32], growth: Pressure) -> Pressure {
        let dwords = dwords.iter().map(|&dword| &self.dwords[dword as usize]);
        dwords.fold(growth, |change, dword| plus(change, dword.weight, -i16::from(dword.readers == 1)))
    }

    /// Takes `node` from the readers of `dword`, and gives what is left.
    #[inline]
    pub fn read(&mut self, node: u32, dword: u32) -> &Dword {
        let dword = &mut self.dwords[dword as usize];
        (dword.readers, dword.reader) = (dword.readers - 1, dword.reader ^ node);
        dword
    }
}
