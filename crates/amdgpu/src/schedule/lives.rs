//! When each dword of each value is live, judged by the layout alone.
//!
//! A value counts as live from its definition to its last use in the list of all instructions, or to the end of
//! a loop that reads it in every iteration. That is exact within a block, and a little high across branches.

use std::ops::Range;

use cranelift_entity::{EntityRef, SecondaryMap};
use wavelift_flow::refill;
use wavelift_mir::{Bank, Block, Function, LoopRanges, Operand, Reg};

use super::{Pressure, plus};

/// One dword of a virtual register. Nodes and other dwords are named by one more than their numbers.
#[derive(Clone, Copy, Default)]
pub(super) struct Dword {
    /// What it adds to the pressure. AGPRs are left to the allocator.
    pub weight: Pressure,
    /// The dword of the loop's phi that it becomes in the next iteration.
    pub replaces: u32,
    /// The block of its definition.
    home: u32,
    /// The position of its last use.
    pub last: u32,
    /// The node that defines it, and the latest to read it, as far as the graph is built.
    pub definer: u32,
    pub latest_reader: u32,
    /// The nodes of the present region that have yet to read it: how many, and the low bits of their numbers XORed.
    pub readers: u16,
    reader: u16,
    /// The last of those in the base order, by the region's first node plus its turn.
    pub last_turn: u32,
}

impl Dword {
    /// The one node that has yet to read it, in the region that starts with the node `first`.
    pub fn only_reader(&self, first: u32) -> u32 {
        first + u32::from(self.reader.wrapping_sub(first as u16))
    }
}

/// A node's use of a dword.
#[derive(Clone, Copy)]
pub(super) struct Read {
    pub node: u32,
    pub dword: u32,
    /// That of the dword if it is dead by the end of the region, and else none.
    pub weight: Pressure,
}

/// An instruction's place in the layout.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub position: u32,
    pub block: Block,
    /// The header of the innermost loop, or else the entry.
    header: u32,
}

#[derive(Default)]
pub(super) struct Lives {
    pub dwords: Vec<Dword>,
    /// The first dword of each register.
    firsts: Vec<u32>,
    /// The position of the end of each block.
    ends: SecondaryMap<Block, u32>,
    /// The pressure before each position.
    pressures: Vec<[i32; 2]>,
    loops: LoopRanges,
}

impl Lives {
    /// Starts a function, and counts its instructions. Each definition, and each use but those of phis, must then
    /// be told in layout order.
    pub fn start(&mut self, function: &Function) -> usize {
        let mut count = 0;
        self.firsts.clear();
        self.firsts.extend(function.regs.values().map(|data| {
            count += u32::from(data.size);
            count - u32::from(data.size)
        }));
        refill(&mut self.dwords, count as usize, Dword::default());
        self.loops.compute(function);
        self.ends.resize(function.blocks.len());
        let mut end = 0;
        for (block, data) in function.blocks.iter() {
            end += data.insts.len() as u32;
            self.ends[block] = end;
            if self.loops.innermost(block).is_some_and(|range| range.header == block) {
                self.note_replacements(function, block);
            }
        }
        refill(&mut self.pressures, end as usize + 2, [0; 2]);
        end as usize
    }

    fn note_replacements(&mut self, function: &Function, header: Block) {
        for &phi in function.phis(header) {
            for (_, value) in function.incoming(phi).filter(|&(pred, _)| pred >= header) {
                for (next, own) in self.of(value).zip(self.of(function.defs(phi)[0])) {
                    self.dwords[next].replaces = own as u32 + 1;
                }
            }
        }
    }

    pub fn place(&self, block: Block, position: u32) -> Place {
        Place {
            position,
            block,
            header: self.loops.innermost(block).map_or(0, |range| range.header.as_u32()),
        }
    }

    /// The dwords of an operand.
    #[inline(always)]
    pub fn of(&self, operand: Operand) -> Range<usize> {
        operand.as_reg().map_or(0..0, |reg| {
            let first = self.firsts[reg.vreg.index()] as usize + usize::from(reg.offset);
            first..first + usize::from(reg.size)
        })
    }

    /// Notes that `reg` is defined at `place` by the node with the name `definer`.
    #[inline(always)]
    pub fn define(&mut self, function: &Function, reg: Reg, place: Place, definer: u32) {
        let weight = match function.regs[reg.vreg].bank {
            Bank::Scalar | Bank::Mask => [1, 0],
            Bank::Vector | Bank::WholeWave => [0, 1],
            Bank::Accumulator => [0, 0],
        };
        let change = &mut self.pressures[place.position as usize + 1];
        *change = [0, 1].map(|file| change[file] + i32::from(weight[file]) * i32::from(reg.size));
        let own = self.of(reg.into());
        for dword in &mut self.dwords[own] {
            (dword.weight, dword.definer) = (weight, definer);
            (dword.home, dword.last) = (place.block.as_u32(), place.position);
        }
    }

    /// Notes a use of a dword at `place`.
    #[inline(always)]
    pub fn extend(&mut self, dword: usize, place: Place) -> &mut Dword {
        let dword = &mut self.dwords[dword];
        if dword.home >= place.header {
            dword.last = dword.last.max(place.position);
        } else if dword.last <= place.position
            && let Some(range) = self.loops.entered_after(place.block, Block::from_u32(dword.home))
        {
            dword.last = self.ends[range.latch] - 1;
        }
        dword
    }

    /// Ends the walk over the function.
    pub fn finish(&mut self, function: &Function) {
        for &phi in function.blocks.keys().flat_map(|block| function.phis(block)) {
            for (pred, value) in function.incoming(phi) {
                let place = self.place(pred, self.ends[pred] - 1);
                self.of(value).for_each(|dword| _ = self.extend(dword, place));
            }
        }
        for dword in &self.dwords {
            let change = &mut self.pressures[dword.last as usize + 1];
            *change = [0, 1].map(|file| change[file] - i32::from(dword.weight[file]));
        }
        let mut sum = [0; 2];
        for change in &mut self.pressures {
            sum = [sum[0] + change[0], sum[1] + change[1]];
            *change = sum;
        }
    }

    /// The pressure before `position`, short of numbers that could overflow.
    pub fn before(&self, position: u32) -> Pressure {
        self.pressures[position as usize].map(bounded)
    }

    /// The most VGPRs that are live after any of `positions`.
    pub fn peak(&self, positions: &Range<u32>) -> i16 {
        let after = &self.pressures[positions.start as usize + 1..=positions.end as usize];
        bounded(after.iter().fold(0, |peak, live| live[1].max(peak)))
    }
}

fn bounded(dwords: i32) -> i16 {
    dwords.min(1 << 12) as i16
}

/// Following the pressure while the nodes of a region are placed one by one.
impl Lives {
    /// Counts one more reader of a dword.
    #[inline]
    pub fn expect(&mut self, read: Read) -> &mut Dword {
        let dword = &mut self.dwords[read.dword as usize];
        (dword.readers, dword.reader) = (dword.readers + 1, dword.reader ^ read.node as u16);
        dword
    }

    /// How the pressure would change by a node that has these `reads` and defines `growth`.
    #[inline]
    pub fn change(&self, reads: &[Read], growth: Pressure) -> Pressure {
        let is_last = |read: &Read| self.dwords[read.dword as usize].readers == 1;
        reads.iter().fold(growth, |change, read| plus(change, read.weight, -i16::from(is_last(read))))
    }

    /// Takes one from the readers of a dword, and gives what is left.
    #[inline]
    pub fn read(&mut self, read: Read) -> &Dword {
        let dword = &mut self.dwords[read.dword as usize];
        (dword.readers, dword.reader) = (dword.readers - 1, dword.reader ^ read.node as u16);
        dword
    }
}
