//! Follows values from their uses in other blocks back to their definitions, 64 at a time.

use cranelift_entity::EntityRef;

use super::{FarUse, Part, PartData, Segment};
use crate::{Block, Function, Graph, SlotIndexes};

/// The parts that are traced together, each as one bit of a word.
pub(super) const BATCH: usize = 64;

#[derive(Clone, Copy, Debug, Default)]
struct Sets {
    defined: u64,
    live_in: u64,
    live_out: u64,
}

/// What a batch is traced through.
#[derive(Clone, Copy)]
pub(super) struct Terrain<'a> {
    pub function: &'a Function,
    pub graph: Graph,
    pub indexes: &'a SlotIndexes,
    pub far_uses: &'a [FarUse],
}

impl Terrain<'_> {
    fn uses(&self, part: &PartData) -> impl Iterator<Item = &FarUse> {
        let at = |index: u32| self.far_uses.get(index as usize);
        std::iter::successors(at(part.far_uses), move |far| at(far.next))
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Tracer {
    /// By block, and empty between batches.
    sets: Vec<Sets>,
    /// By bit.
    segments: Vec<Vec<Segment>>,
    /// The latch of each loop around a block, with what is live throughout that loop.
    open_loops: Vec<(usize, u64)>,
}

impl Tracer {
    /// Adds the intervals of a batch, which is in the order of its definitions, to `pool`.
    pub fn run(
        &mut self,
        terrain: Terrain<'_>,
        batch: &[Part],
        parts: &mut [PartData],
        pool: &mut Vec<Segment>,
    ) {
        self.sets.resize(terrain.function.blocks.len(), Sets::default());
        self.segments.resize_with(BATCH, Vec::new);
        let first = parts[batch[0] as usize].block.index();
        let mut last = first;
        for (bit, data) in batch.iter().map(|&part| &parts[part as usize]).enumerate() {
            self.sets[data.block.index()].defined |= 1 << bit;
            last = last.max(data.block.index());
            for far in terrain.uses(data).filter(|far| far.block > data.block) {
                self.sets[far.block.index()].live_in |= 1 << bit;
                last = last.max(far.block.index());
            }
        }
        self.spread(terrain, first, last);
        let last = self.fill_loops(terrain, first, last);
        self.cut(terrain, first..=last, |bit| parts[batch[bit] as usize].local);

        for (&part, segments) in batch.iter().zip(&mut self.segments) {
            let data = &mut parts[part as usize];
            for far in terrain.uses(data).filter(|far| far.block > data.block) {
                let around = segments.partition_point(|segment| segment.start < far.end) - 1;
                segments[around].end = segments[around].end.max(far.end);
            }
            data.pooled = (pool.len() as u32, (pool.len() + segments.len()) as u32);
            pool.append(segments);
        }
    }

    /// Passes liveness up the layout from `last` to `first`, along all but the back edges.
    fn spread(&mut self, terrain: Terrain<'_>, first: usize, last: usize) {
        for block in (first..=last).rev() {
            let live = self.sets[block].live_in;
            if live == 0 {
                continue;
            }
            let preds =
                terrain.function.preds(terrain.graph, Block::new(block)).iter().map(|pred| pred.index());
            for pred in preds.filter(|pred| (first..block).contains(pred)) {
                let sets = &mut self.sets[pred];
                sets.live_out |= live;
                sets.live_in |= live & !sets.defined;
            }
        }
    }

    /// In SSA form, what is live into a loop is live in all of it. Returns the last block that anything reaches.
    fn fill_loops(&mut self, terrain: Terrain<'_>, first: usize, mut last: usize) -> usize {
        self.open_loops.clear();
        let mut block = first;
        while block <= last {
            while self.open_loops.pop_if(|&mut (latch, _)| latch < block).is_some() {}
            let sets = &mut self.sets[block];
            if let Some(latest) = terrain.function.preds(terrain.graph, Block::new(block)).iter().max() {
                let mut throughout = self.open_loops.last().map_or(0, |&(_, live)| live);
                if latest.index() >= block && sets.live_in != 0 {
                    throughout |= sets.live_in;
                    self.open_loops.push((latest.index(), throughout));
                    last = last.max(latest.index());
                }
                sets.live_in |= throughout;
                sets.live_out |= throughout;
            }
            block += 1;
        }
        last
    }

    /// Turns the sets into segments, and empties them. A segment that ends within a block other than the
    /// defining one is left at that block's start, for its uses to extend.
    fn cut(
        &mut self,
        terrain: Terrain<'_>,
        blocks: std::ops::RangeInclusive<usize>,
        local: impl Fn(usize) -> Segment,
    ) {
        let Terrain { function, graph, indexes, .. } = terrain;
        let (mut open, mut open_until) = (0, 0);
        for block in blocks.map(Block::new) {
            let Sets { defined, live_in, live_out, .. } = std::mem::take(&mut self.sets[block.index()]);
            if defined | live_in == 0 && function.preds(graph, block).is_empty() {
                continue;
            }
            let (start, live_in) = (indexes.start(block), live_in & !defined);
            self.extend(open & !live_in, open_until);
            bits(live_in & !open).for_each(|bit| self.segments[bit].push(Segment { start, end: start }));
            self.extend(live_in & !live_out, start);
            bits(defined).for_each(|bit| self.segments[bit].push(local(bit)));
            (open, open_until) = (live_out, indexes.end(block));
        }
        self.extend(open, open_until);
    }

    fn extend(&mut self, parts: u64, end: u32) {
        for bit in bits(parts) {
            if let Some(segment) = self.segments[bit].last_mut() {
                segment.end = end;
            }
        }
    }
}

fn bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        lowest
    })
}
