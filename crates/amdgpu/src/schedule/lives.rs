//! When each dword of each value is live, judged by the layout alone.
//!
//! A value counts as live from its definition to its last use in the list of all instructions, or to the end of
//! a loop that reads it in every iteration. That is exact within a block, and a little high across branches.

use std::ops::Range;

use cranelift_entity::{EntityRef, SecondaryMap};
use wavelift_flow::refill;
use wavelift_mir::{Bank, Block, Function, LoopRanges, Operand, Reg};

use super::pressure::{Change, Pressure};

/// One dword of a virtual register. Nodes and other dwords are named by one more than their numbers.
#[derive(Clone, Copy, Default)]
pub(super) struct Dword {
    /// What it adds to the pressure. AGPRs are left to the allocator.
    pub weight: Change,
    /// The dword of the loop's phi that it becomes in the next iteration.
    pub replaces: u32,
    /// The block of its definition.
    home: u32,
    /// The position of its last use.
    pub last: u32,
    /// The node that defines it, and the latest to define or read it, as far as the graph is built.
    pub definer: u32,
    pub latest_user: u32,
    /// The nodes of the present region that have yet to read it: how many, and the low bits of their numbers XORed.
    pub readers: u16,
    reader: u16,
    /// The turn after the last of those in the base order, plus the region's first node.
    pub end_turn: u32,
}

impl Dword {
    /// What its last reader in a region frees, if that ends at the position `end`.
    #[inline(always)]
    pub fn freed_before(&self, end: u32) -> Change {
        self.weight.times(self.last < end)
    }

    /// Notes a use at `place`.
    #[inline(always)]
    pub fn extend(&mut self, place: &Place, layout: &Layout) {
        if self.home >= place.header {
            self.last = self.last.max(place.position);
        } else if self.last <= place.position {
            self.extend_through_loop(place.block, layout);
        }
    }

    #[cold]
    fn extend_through_loop(&mut self, block: Block, layout: &Layout) {
        if let Some(range) = layout.loops.entered_after(block, Block::from_u32(self.home)) {
            self.last = layout.ends[range.latch] - 1;
        }
    }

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
}

/// An instruction's place in the layout.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub position: u32,
    pub block: Block,
    /// The header of the innermost loop, or else the entry.
    header: u32,
}

impl Place {
    pub fn is_in_loop(&self) -> bool {
        self.header != 0
    }
}

/// Where the blocks and the loops of a function lie.
#[derive(Default)]
pub(super) struct Layout {
    /// The position of the end of each block.
    ends: SecondaryMap<Block, u32>,
    loops: LoopRanges,
}

impl Layout {
    pub fn place(&self, block: Block, position: u32) -> Place {
        let header = self.loops.innermost(block).map_or(0, |range| range.header.as_u32());
        Place { position, block, header }
    }
}

#[derive(Default)]
pub(super) struct Lives {
    pub dwords: Vec<Dword>,
    /// The first dword of each register.
    pub firsts: Vec<u32>,
    pub layout: Layout,
    /// The pressure before each position, with the VGPRs in the high half.
    pressures: Vec<i64>,
}

/// The dwords of `reg`, given the first of each register.
#[inline(always)]
pub(super) fn dwords_of(reg: Reg, firsts: &[u32]) -> Range<usize> {
    let first = firsts[reg.vreg.index()] as usize + usize::from(reg.offset);
    first..first + usize::from(reg.size)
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
        self.layout.loops.compute(function);
        self.layout.ends.resize(function.blocks.len());
        let mut end = 0;
        for (block, data) in function.blocks.iter() {
            end += data.insts.len() as u32;
            self.layout.ends[block] = end;
            if self.layout.loops.innermost(block).is_some_and(|range| range.header == block) {
                self.note_replacements(function, block);
            }
        }
        refill(&mut self.pressures, end as usize + 2, 0);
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

    /// The dwords of an operand.
    #[inline(always)]
    pub fn of(&self, operand: Operand) -> Range<usize> {
        operand.as_reg().map_or(0..0, |reg| dwords_of(reg, &self.firsts))
    }

    /// Notes that `reg` is defined at `place` by the node with the name `definer`, and says what it adds.
    #[inline(always)]
    pub fn define(&mut self, function: &Function, reg: Reg, place: &Place, definer: u32) -> Change {
        let weight = match function.regs[reg.vreg].bank {
            Bank::Scalar | Bank::Mask => Change::SCALAR,
            Bank::Vector | Bank::WholeWave => Change::VECTOR,
            Bank::Accumulator => Change::NONE,
        };
        let define = |dword: &mut Dword| {
            (dword.weight, dword.definer, dword.latest_user) = (weight, definer, definer);
            (dword.home, dword.last) = (place.block.as_u32(), place.position);
        };
        match &mut self.dwords[dwords_of(reg, &self.firsts)] {
            [only] => define(only),
            [low, high] => [low, high].into_iter().for_each(define),
            dwords => dwords.iter_mut().for_each(define),
        }
        self.pressures[place.position as usize + 1] += widen(weight) * i64::from(reg.size);
        weight.times(reg.size)
    }

    /// Ends the walk over the function, and tells `unread` of the dwords that no node reads but their own.
    pub fn finish(&mut self, function: &Function, mut unread: impl FnMut(&Dword)) {
        for &phi in function.blocks.keys().flat_map(|block| function.phis(block)) {
            for (pred, value) in function.incoming(phi) {
                let (place, own) = (self.layout.place(pred, self.layout.ends[pred] - 1), self.of(value));
                self.dwords[own].iter_mut().for_each(|dword| dword.extend(&place, &self.layout));
            }
        }
        let pressures = &mut self.pressures[1..];
        for dword in self.dwords.iter().filter(|dword| dword.weight != Change::NONE) {
            pressures[dword.last as usize] -= widen(dword.weight);
            if dword.latest_user == dword.definer {
                unread(dword);
            }
        }
        let mut sum = 0;
        for change in &mut self.pressures {
            sum += *change;
            *change = sum;
        }
    }

    /// The pressure before `position`, short of numbers that could overflow.
    pub fn before(&self, position: u32) -> Pressure {
        let live = self.pressures[position as usize];
        [live as i32, (live >> 32) as i32].map(bounded)
    }

    /// The most VGPRs that are live after any of `positions`.
    pub fn peak(&self, positions: &Range<u32>) -> i16 {
        let after = &self.pressures[positions.start as usize + 1..=positions.end as usize];
        bounded((after.iter().copied().fold(0, i64::max) >> 32) as i32)
    }
}

/// The weight of a dword, in the form that has room for the pressure of any function.
#[inline(always)]
fn widen(weight: Change) -> i64 {
    if weight == Change::VECTOR { 1 << 32 } else { weight.scalars().into() }
}

fn bounded(dwords: i32) -> i16 {
    dwords.min(1 << 12) as i16
}

/// Following the pressure while the nodes of a region are placed one by one.
impl Lives {
    /// Counts one more reader of a dword.
    #[inline]
    pub fn expect(&mut self, read: Read) {
        let dword = &mut self.dwords[read.dword as usize];
        (dword.readers, dword.reader) = (dword.readers + 1, dword.reader ^ read.node as u16);
    }

    /// How the pressure would change by a node that has these `reads` and defines `growth`, in a region that ends at `end`.
    #[inline]
    pub fn change(&self, reads: &[Read], growth: Change, end: u32) -> Change {
        let dwords = reads.iter().map(|read| &self.dwords[read.dword as usize]);
        dwords.fold(growth, |change, dword| change - dword.freed_before(end).times(dword.readers == 1))
    }

    /// Takes one from the readers of a dword, and gives what is left.
    #[inline]
    pub fn read(&mut self, read: Read) -> &Dword {
        let dword = &mut self.dwords[read.dword as usize];
        (dword.readers, dword.reader) = (dword.readers - 1, dword.reader ^ read.node as u16);
        dword
    }
}
