//! Plans the wave's path through a function whose lanes may part ways.
//!
//! The wave visits blocks in layout order. Lanes that branch further ahead than the wave can go are switched
//! off and wait at their target. So from each block the wave goes to the earliest of the branch's own target
//! and the blocks where lanes may be waiting. Where nobody waits, a uniform branch stays what it was.
//!
//! Lanes that a `Keep` leaves behind never come back. If that may leave the wave with none at all, it names the
//! early exit, and the wave heads for that as if they waited there. Otherwise some lane is sure to be left,
//! though perhaps one that waits. A uniform branch to the early exit is taken at once, whoever waits.

use cranelift_entity::{EntityRef, SecondaryMap};
use wavelift_flow::{DomTree, refill_map};
use wavelift_mir::{Block, Function, Graph, LoopRanges, Opcode};

use super::waiting::{Waiting, WaitingSets};
use crate::pseudo::Pseudo;

/// How a block comes by its active lanes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Arrival {
    /// No lane ever waits for it: it runs with the lanes that the wave brings.
    #[default]
    Direct,
    /// Its lanes are exactly those that ran this earlier block.
    Rejoin(Block),
    /// Each edge into it adds its lanes to a mask, which may stay empty.
    Gather,
}

/// The wave's way into and out of one block.
#[derive(Clone, Copy, Default)]
pub(super) struct Route {
    pub arrival: Arrival,
    /// The earliest later block at which lanes may wait while this one runs.
    pub waiting: Option<Block>,
}

impl Route {
    /// Where the wave goes when the active lanes branch to `target`.
    pub fn toward(self, target: Block) -> Block {
        self.waiting.map_or(target, |waiting| waiting.min(target))
    }
}

#[derive(Default)]
pub(super) struct Router {
    pub routes: SecondaryMap<Block, Route>,
    /// The last block, if it ends a wave whose lanes have all been killed. No lane goes there.
    pub early_exit: Option<Block>,
    sets: WaitingSets,
    waiting: SecondaryMap<Block, Waiting>,
    /// The furthest block at which lanes from each block are left waiting.
    parks_at: SecondaryMap<Block, Option<Block>>,
    /// Blocks with their `parks_at`, which falls as the blocks rise: a range maximum is one search.
    furthest: Vec<(Block, Block)>,
}

impl Router {
    pub fn plan(&mut self, function: &Function, dominators: &DomTree<Block>, loops: &LoopRanges) {
        let count = function.blocks.len();
        refill_map(&mut self.routes, count);
        refill_map(&mut self.waiting, count);
        refill_map(&mut self.parks_at, count);
        self.sets.clear(count);
        let is_early_exit =
            |&block: &Block| function[function.blocks[block].insts[0]].opcode == Pseudo::EARLY_EXIT.into();
        self.early_exit = function.blocks.keys().next_back().filter(is_early_exit);
        // Lanes that left a loop wait through its later iterations, which only the next sweep can see.
        while self.sweep(function) {}
        self.find_rejoins(function, dominators, loops);
    }

    /// Passes the waiting sets forward, and says whether a back edge brought a header something new.
    fn sweep(&mut self, function: &Function) -> bool {
        let mut again = false;
        for (block, data) in function.blocks.iter() {
            let mut waiting = self.waiting[block];
            self.routes[block].waiting = self.sets.earliest(waiting);
            let mut targets = function.succs(Graph::Lane, block);
            let near;
            match (data.insts.last().map(|&last| function[last].opcode), targets) {
                (Some(Opcode::Branch), &[a, b]) => {
                    self.park(block, a.max(b));
                    waiting = self.sets.with(waiting, a.max(b));
                    near = [a.min(b)];
                    targets = &near;
                }
                (Some(Opcode::Keep | Opcode::Activate), [_, if_none @ ..]) => {
                    // No mask that was saved before this holds afterwards.
                    self.parks_at[block] = Some(past_the_end(function));
                    waiting = if_none.iter().fold(waiting, |set, &exit| self.sets.with(set, exit));
                    targets = &targets[..1];
                }
                (_, &[_, other]) if Some(other) == self.early_exit => targets = &targets[..1],
                _ => {}
            }
            // With no lane left to run, the wave goes straight to those that wait.
            if let Some(next) = self.sets.earliest(waiting) {
                self.pass_on(waiting, next);
            }
            for &target in targets {
                match self.sets.earliest(waiting).filter(|&next| next < target) {
                    Some(next) => {
                        self.park(block, target);
                        self.waiting[next] = self.sets.with(self.waiting[next], target);
                    }
                    None => again |= self.pass_on(waiting, target) && target <= block,
                }
            }
        }
        again
    }

    /// Tells `target` of the blocks of `waiting` that come after it, and says whether any was new to it.
    fn pass_on(&mut self, waiting: Waiting, target: Block) -> bool {
        let union = self.sets.union(self.waiting[target], self.sets.after(waiting, target));
        std::mem::replace(&mut self.waiting[target], union) != union
    }

    fn park(&mut self, from: Block, at: Block) {
        self.routes[at].arrival = Arrival::Gather;
        self.parks_at[from] = self.parks_at[from].max(Some(at));
    }

    /// A block has its dominator's lanes unless some are parked beyond it on the way.
    fn find_rejoins(&mut self, function: &Function, dominators: &DomTree<Block>, loops: &LoopRanges) {
        self.furthest.clear();
        for block in function.blocks.keys() {
            if self.routes[block].arrival == Arrival::Gather
                && let Some(dominator) = dominators.idom(block)
                && let Some(fork) = loops
                    .left_before(dominator, block)
                    .map_or(Some(dominator), |range| dominators.idom(range.header))
            {
                let since_fork = self.furthest.partition_point(|&(from, _)| from < fork);
                if self.furthest.get(since_fork).is_none_or(|&(_, at)| at <= block) {
                    self.routes[block].arrival = Arrival::Rejoin(fork);
                }
            }
            // Lanes that loop for ever are as good as parked at the end. Once all are killed, the wave skips them.
            if self.early_exit.is_some() && self.ends_endless_loop(function, loops, block) {
                self.parks_at[block] = Some(past_the_end(function));
            }
            if let Some(at) = self.parks_at[block] {
                self.furthest.truncate(self.furthest.partition_point(|&(_, other)| other > at));
                self.furthest.push((block, at));
            }
        }
    }

    /// Whether `block` is the latch of an outermost loop that no lane leaves alive.
    fn ends_endless_loop(&self, function: &Function, loops: &LoopRanges, block: Block) -> bool {
        let outermost = loops.left_before(block, past_the_end(function));
        outermost.filter(|range| range.latch == block).is_some_and(|range| {
            let inside = (range.header.index()..=block.index()).map(Block::new);
            let mut targets = inside.flat_map(|from| function.succs(Graph::Lane, from));
            targets.all(|&target| target <= block || Some(target) == self.early_exit)
        })
    }
}

/// A place later than every block, where lanes that never come back count as parked.
fn past_the_end(function: &Function) -> Block {
    Block::new(function.blocks.len())
}
