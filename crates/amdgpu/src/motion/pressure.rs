//! An estimate of the registers that each block needs. A value is taken to be live in the whole stretch of the
//! layout from its definition to its last use, which errs on the high side and takes one walk.

use cranelift_entity::{EntityRef, SecondaryMap};
use wavelift_flow::refill;
use wavelift_mir::{Block, File, Function, Inst, LoopRanges, Opcode, Operand, VReg};
use wavelift_regalloc::Options;

use crate::machine::Amdgpu;

/// Dwords of scalar registers, and of the others.
pub(super) type Dwords = [i32; 2];

/// No value is kept alive over more blocks than this, which bounds the work for each.
const LONGEST_STRETCH: usize = 64;

/// The SGPRs that are left for the masks of divergent control flow and for the alignment of tuples.
const SCALAR_RESERVE: i32 = 24;

/// A place in the layout: a block, and an index among its instructions.
pub(super) type Place = (Block, u32);

/// The index of the end of any block.
pub(super) const END: u32 = u32::MAX;

/// Where a value is live.
#[derive(Clone, Copy)]
pub(super) struct Life {
    pub start: Place,
    pub end: Place,
}

impl Default for Life {
    fn default() -> Self {
        Life { start: (Block::new(0), 0), end: (Block::new(0), 0) }
    }
}

#[derive(Default)]
pub(super) struct Pressure {
    pub lives: SecondaryMap<VReg, Life>,
    /// The most that is live at once in each block.
    peaks: Vec<Dwords>,
    budget: Dwords,
    /// The number of instructions before each block, and then in all.
    starts: Vec<usize>,
    changes: Vec<Dwords>,
}

/// The size of some registers.
pub(super) fn dwords(function: &Function, registers: impl Iterator<Item = VReg>) -> Dwords {
    registers.map(|vreg| function.regs[vreg]).fold([0; 2], |mut sum, data| {
        sum[usize::from(data.bank.file() != File::Scalar)] += i32::from(data.size);
        sum
    })
}

/// How long a value from the block `home` lives for a use at `place`: to the end of any loop that it enters.
pub(super) fn needed_until(loops: &LoopRanges, home: Block, place: Place) -> Place {
    loops.entered_after(place.0, home).map_or(place, |range| (range.latch, END))
}

impl Pressure {
    /// Starts a function. Each definition, and each read but those of phis, must then be told in layout order.
    pub fn start(&mut self, function: &Function) {
        self.lives.clear();
        self.lives.resize(function.regs.len());
        self.starts.clear();
        self.starts.push(0);
        for (block, data) in function.blocks.iter() {
            self.starts.push(self.starts[block.index()] + data.insts.len());
        }
    }

    #[inline]
    pub fn define(&mut self, operand: Operand, place: Place) {
        if let Some(reg) = operand.as_reg() {
            self.lives[reg.vreg] = Life { start: place, end: place };
        }
    }

    #[inline(always)]
    pub fn read(&mut self, loops: &LoopRanges, operand: Operand, place: Place) {
        if let Some(reg) = operand.as_reg() {
            let life = &mut self.lives[reg.vreg];
            // Within its own block, each read is the latest so far.
            life.end = match life.end.0 == place.0 && life.start.0 == place.0 {
                true => place,
                false => life.end.max(needed_until(loops, life.start.0, place)),
            };
        }
    }

    pub fn finish(&mut self, function: &Function, machine: &Amdgpu, loops: &LoopRanges, limits: &Options) {
        for &phi in function.blocks.keys().flat_map(|block| function.phis(block)) {
            function.incoming(phi).for_each(|(pred, operand)| self.read(loops, operand, (pred, END)));
        }
        refill(&mut self.changes, self.starts[function.blocks.len()] + 1, [0; 2]);
        let index = |(block, at): Place| {
            self.starts[block.index()].saturating_add(at as usize).min(self.starts[block.index() + 1])
        };
        for (life, data) in
            self.lives.values().zip(function.regs.values()).filter(|(it, _)| it.start != it.end)
        {
            let (file, size) = (usize::from(data.bank.file() != File::Scalar), i32::from(data.size));
            self.changes[index(life.start)][file] += size;
            self.changes[index(life.end)][file] -= size;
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
