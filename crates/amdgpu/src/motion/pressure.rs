//! An estimate of the registers that each block needs. A value is taken to be live in the whole stretch of the
//! layout from its definition to its last use, which errs on the high side and takes one walk.

use std::ops::{Index, IndexMut};

use cranelift_entity::EntityRef;
use wavelift_flow::refill;
use wavelift_mir::{Bank, Block, File, Function, Inst, LoopRanges, Opcode, Operand, Reg, RegData, VReg};
use wavelift_regalloc::Options;

use crate::machine::Amdgpu;

/// Dwords of scalar registers, and of the others.
pub(super) type Dwords = [i32; 2];

/// No value is kept alive over more blocks than this, which bounds the work for each.
const LONGEST_STRETCH: usize = 64;

/// The SGPRs that are left for the masks of divergent control flow and for the alignment of tuples.
const SCALAR_RESERVE: i32 = 24;

/// A place in the layout: a block, and a position among the function's instructions. One number compares quickly.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place(u64);

impl Place {
    pub fn start_of(block: Block) -> Self {
        Self(u64::from(block.as_u32()) << 32)
    }

    pub fn block(self) -> Block {
        Block::from_u32((self.0 >> 32) as u32)
    }

    pub fn advanced(self, by: usize) -> Self {
        Self(self.0 + by as u64)
    }

    fn position(self) -> usize {
        self.0 as u32 as usize
    }
}

/// Where a value is live, and what else the survey has found out about it.
#[derive(Clone, Copy)]
pub(super) struct Life {
    pub home: Block,
    pub end: Place,
    size: u8,
    pub bank: Bank,
    /// It is read by a move or a tie, and so may take its reader's place for nothing.
    pub is_coalescible: bool,
    /// A load from memory writes it, or it is a phi of such.
    pub is_loaded: bool,
}

impl Life {
    fn undefined(function: &Function) -> Self {
        let (home, bank) = (function.entry(), Bank::Scalar);
        Life { home, end: Place::default(), size: 0, bank, is_coalescible: false, is_loaded: false }
    }
}

/// The life of each register.
#[derive(Default)]
pub(super) struct Lives(Vec<Life>);

impl Index<VReg> for Lives {
    type Output = Life;

    fn index(&self, vreg: VReg) -> &Life {
        &self.0[vreg.index()]
    }
}

impl IndexMut<VReg> for Lives {
    fn index_mut(&mut self, vreg: VReg) -> &mut Life {
        &mut self.0[vreg.index()]
    }
}

#[derive(Default)]
pub(super) struct Pressure {
    pub lives: Lives,
    /// The most that is live at once in each block.
    peaks: Vec<Dwords>,
    budget: Dwords,
    /// The number of instructions before each block, and then in all.
    starts: Vec<usize>,
    changes: Vec<Dwords>,
}

fn file_of(bank: Bank) -> usize {
    usize::from(bank.file() != File::Scalar)
}

/// The size of some registers.
pub(super) fn dwords(function: &Function, registers: impl Iterator<Item = VReg>) -> Dwords {
    registers.map(|vreg| function.regs[vreg]).fold([0; 2], |mut sum, data| {
        sum[file_of(data.bank)] += i32::from(data.size);
        sum
    })
}

impl Pressure {
    /// Starts a function. Each definition, and each read but those of phis, must then be told in layout order.
    pub fn start(&mut self, function: &Function) {
        refill(&mut self.lives.0, function.regs.len(), Life::undefined(function));
        self.starts.clear();
        self.starts.push(0);
        for (block, data) in function.blocks.iter() {
            self.starts.push(self.starts[block.index()] + data.insts.len());
        }
        refill(&mut self.changes, self.starts[function.blocks.len()] + 1, [0; 2]);
    }

    /// The place of the first instruction of `block`.
    pub fn first_in(&self, block: Block) -> Place {
        Place::start_of(block).advanced(self.starts[block.index()])
    }

    pub fn end_of(&self, block: Block) -> Place {
        Place::start_of(block).advanced(self.starts[block.index() + 1])
    }

    /// How long a value from the block `home` lives for a use at `place`: to the end of any loop that it enters.
    pub fn needed_until(&self, loops: &LoopRanges, home: Block, place: Place) -> Place {
        loops.entered_after(place.block(), home).map_or(place, |range| self.end_of(range.latch))
    }

    #[inline(always)]
    pub fn define(&mut self, function: &Function, vreg: VReg, place: Place) -> &mut Life {
        let (RegData { bank, size, .. }, life) = (function.regs[vreg], &mut self.lives[vreg]);
        self.changes[place.position()][file_of(bank)] += i32::from(size);
        (life.home, life.end, life.size, life.bank) = (place.block(), place, size, bank);
        life
    }

    /// Notes a read at `place`, whose innermost loop has the header `header`.
    #[inline(always)]
    pub fn read(&mut self, loops: &LoopRanges, vreg: VReg, place: Place, header: Block) -> &mut Life {
        let Life { home, end, .. } = self.lives[vreg];
        // A value from outside the loop that is live here is so to the end of it.
        let needed =
            if home >= header || end > place { place } else { self.needed_until(loops, home, place) };
        let life = &mut self.lives[vreg];
        life.end = end.max(needed);
        life
    }

    pub fn finish(&mut self, function: &Function, machine: &Amdgpu, loops: &LoopRanges, limits: &Options) {
        for &phi in function.blocks.keys().flat_map(|block| function.phis(block)) {
            for (pred, operand) in function.incoming(phi) {
                if let Operand::Reg(Reg { vreg, .. }) = operand {
                    let needed = self.needed_until(loops, self.lives[vreg].home, self.end_of(pred));
                    self.lives[vreg].end = self.lives[vreg].end.max(needed);
                }
            }
        }
        let changes = &mut self.changes[..];
        for life in &self.lives.0 {
            changes[life.end.position()][file_of(life.bank)] -= i32::from(life.size);
        }
        self.peaks.clear();
        let (mut live, mut most_vectors) = ([0; 2], 0);
        for (data, bounds) in function.blocks.values().zip(self.starts.windows(2)) {
            let mut peak = live;
            for change in &self.changes[bounds[0]..bounds[1]] {
                live = [0, 1].map(|file| live[file] + change[file]);
                peak = [0, 1].map(|file| peak[file].max(live[file]));
            }
            most_vectors = most_vectors.max(peak[1]);
            // What lives across a call has to be saved by someone.
            let calls = |&inst: &Inst| function[inst].opcode == Opcode::Call;
            self.peaks.push(if function.has_contracts() && data.insts.iter().any(calls) {
                [i32::MAX / 2; 2]
            } else {
                peak
            });
        }
        // VGPRs are free while they cost no wave, and up to what the function needs somewhere anyway.
        let for_every_wave = machine.target.vgprs_for_waves(machine.target.max_waves()) as i32;
        let vectors = most_vectors.max(for_every_wave * 3 / 4);
        let limit = limits.preferred_vectors.unwrap_or(limits.vectors);
        self.budget = [i32::from(limits.scalars) - SCALAR_RESERVE, vectors.min(i32::from(limit) * 7 / 8)];
    }

    /// Takes `size` more registers in each block from `first` to `last`, if all of them have as many to spare.
    pub fn reserve(&mut self, first: Block, last: Block, size: Dwords) -> bool {
        let (peaks, budget) = (&mut self.peaks[first.index()..=last.index()], self.budget);
        let has_room =
            |peak: &Dwords| (0..2).all(|file| size[file] == 0 || peak[file] + size[file] <= budget[file]);
        let fits = peaks.len() <= LONGEST_STRETCH && peaks.iter().all(has_room);
        if fits {
            peaks.iter_mut().for_each(|peak| *peak = [0, 1].map(|file| peak[file] + size[file]));
        }
        fits
    }
}
