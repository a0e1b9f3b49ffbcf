//! Issues instructions cycle by cycle, and takes them ahead of their turn in the base order to fill stalls.
//!
//! It keeps the pressure that each turn would meet if the rest went in the base order. A node that goes early
//! adds to the turns that it jumps, and may go only if they all stay within the budget.

use std::ops::Range;

use wavelift_flow::refill;
use wavelift_mir::Inst;

use super::graph::{Class, Graph, Node, Region};
use super::lives::Lives;
use super::pressure::{Change, Pressure};
use super::profile::Profile;

/// How many of the loads and addresses that may go are tried for each cycle.
const LOADS_TRIED: usize = 8;
/// The same for all nodes.
const OTHERS_TRIED: usize = 12;
/// An address counts as part of a load up to this many turns beyond the next load.
const ADDRESS_REACH: usize = 32;
/// A load that jumps more turns than these goes far.
const NEAR: usize = 64;

/// The most pressure that going early may cause.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub for_loads: Pressure,
    /// Less than that where the region spills: a load that goes far ahead would only be spilled too.
    pub for_far_loads: Pressure,
    pub otherwise: Pressure,
    /// The VGPRs that arithmetic may have beyond what loads have taken, so that its chains still interleave.
    pub beyond_loads: i16,
}

/// The turns whose nodes may issue, since all their predecessors have.
#[derive(Default)]
struct Open(Vec<Word>);

/// The bits of 64 turns.
#[derive(Clone, Copy, Default)]
struct Word {
    open: u64,
    /// Those of loads and addresses, open or not.
    urgent: u64,
}

impl Open {
    #[inline]
    fn flip_if(&mut self, turn: usize, condition: bool) {
        self.0[turn / 64].open ^= u64::from(condition) << (turn % 64);
    }

    /// The turns that `bits` has in each word. None comes before `head`.
    #[inline(always)]
    fn turns(&self, head: usize, bits: impl Fn(&Word) -> u64) -> impl Iterator<Item = usize> {
        let (mut at, mut word) = (head / 64, bits(&self.0[head / 64]));
        std::iter::from_fn(move || {
            while word == 0 {
                at += 1;
                word = bits(self.0.get(at)?);
            }
            let lowest = word.trailing_zeros() as usize;
            word &= word - 1;
            Some(64 * at + lowest)
        })
    }
}

/// The state of the node that has one turn.
#[derive(Clone, Copy)]
struct Slot {
    node: u32,
    /// A load ceases to be one as it issues.
    class: Class,
    height: u32,
    /// Its predecessors that have not issued.
    waiting: u32,
    /// The cycle in which its operands arrive.
    ready: u32,
    growth: Change,
    /// It does not fit until the first turn that has not been taken is this one.
    blocked_until: u16,
}

impl Slot {
    /// Greater for a node that can go sooner, and then for one with a longer way to the end.
    #[inline]
    fn merit(&self, cycle: u32) -> u64 {
        u64::from(!self.ready.max(cycle)) << 32 | u64::from(self.height)
    }

    /// Whether it may go ahead of `turns`, going by what it frees and by what each of them meets.
    #[inline(never)]
    fn fits_after_all(
        &mut self,
        (graph, region): (&Graph, &Region),
        lives: &Lives,
        profile: &Profile,
        turns: Range<usize>,
        budget: Pressure,
    ) -> bool {
        let reads = graph.reads(&graph.nodes[self.node as usize]);
        let change = lives.change(reads, self.growth, region.positions.end);
        if change.is_free() {
            return true;
        } else if usize::from(self.blocked_until) > turns.start {
            return false;
        }
        let overflow = profile.last_without_room(turns, change, budget);
        self.blocked_until = overflow.map_or(0, |turn| turn as u16 + 1);
        overflow.is_none()
    }
}

#[derive(Default)]
pub(super) struct Hider {
    slots: Vec<Slot>,
    /// The turn of each node of the region.
    turns: Vec<u16>,
    /// What each turn does to the pressure in the base order, after one entry that means nothing.
    changes: Vec<Change>,
    profile: Profile,
    open: Open,
    /// The first turn that has not been taken, and the first of a load.
    head: usize,
    next_load: usize,
    cycle: u32,
}

impl Hider {
    /// Writes the instructions of `base` to `places`, in the order in which to issue them.
    #[inline(never)]
    pub fn run(
        &mut self,
        graph: &Graph,
        region: &Region,
        lives: &mut Lives,
        base: &[u32],
        mut budget: Budget,
        places: &mut [Inst],
    ) {
        self.start(graph, region, lives, base);
        let mut placed = 0;
        while self.head < base.len() {
            let turn = self.pick(graph, region, lives, &budget);
            let node = &graph.nodes[self.slots[turn].node as usize];
            if node.class == Class::Load {
                let taken =
                    (self.profile.vectors_at(self.head) + node.growth.vectors()).min(budget.for_loads[1]);
                budget.otherwise[1] = budget.otherwise[1].max(taken + budget.beyond_loads);
                self.slots[turn].class = Class::Other;
                self.find_next_load();
            }
            self.issue(graph, region, lives, node, turn);
            placed += graph.write_insts(node, &mut places[placed..]);
        }
    }

    #[inline(never)]
    fn start(&mut self, graph: &Graph, region: &Region, lives: &mut Lives, base: &[u32]) {
        (self.head, self.next_load, self.cycle) = (0, 0, 0);
        self.slots.clear();
        self.turns.resize(base.len(), 0);
        refill(&mut self.open.0, base.len().div_ceil(64), Word::default());
        let (turns, words) = (&mut self.turns[..], &mut self.open.0[..]);
        self.slots.extend(base.iter().enumerate().map(|(turn, &node)| {
            let Node { class, height, growth, ref preds, .. } = graph.nodes[node as usize];
            let (waiting, word) = (preds.end - preds.start, &mut words[turn / 64]);
            turns[(node - region.first) as usize] = turn as u16;
            word.open |= u64::from(waiting == 0) << (turn % 64);
            word.urgent |= u64::from(class != Class::Other) << (turn % 64);
            Slot { node, class, height, waiting, ready: 0, growth, blocked_until: 0 }
        }));
        if base.is_sorted() {
            self.follow_source(graph, region, lives);
        } else {
            self.follow_base(graph, region, lives);
        }
        self.find_next_load();
    }

    /// Counts the readers of each dword, and makes the profile, which is known already for the source's order.
    fn follow_source(&mut self, graph: &Graph, region: &Region, lives: &mut Lives) {
        let dwords = &mut lives.dwords[..];
        for read in graph.reads_in(region) {
            let dword = &mut dwords[read.dword as usize];
            (dword.readers, dword.end_turn) = (dword.readers + 1, read.node + 1);
        }
        self.profile.reset(graph.nodes[region.nodes()].iter().map(|node| lives.before(node.insts.start)));
    }

    /// The same for any other order.
    #[inline(never)]
    fn follow_base(&mut self, graph: &Graph, region: &Region, lives: &mut Lives) {
        self.changes.clear();
        self.changes.push(Change::NONE);
        self.changes.extend(self.slots.iter().map(|slot| slot.growth));
        let (dwords, changes, first) = (&mut lives.dwords[..], &mut self.changes[..], region.first);
        for read in graph.reads_in(region) {
            let dword = &mut dwords[read.dword as usize];
            dword.readers += 1;
            // Its death moves to this reader, if that is later than those seen so far.
            let old = dword.end_turn.saturating_sub(first);
            let new = old.max(u32::from(self.turns[(read.node - first) as usize]) + 1);
            dword.end_turn = first + new;
            let freed = dword.freed_before(region.positions.end);
            changes[old as usize] += freed;
            changes[new as usize] -= freed;
        }
        let mut live = lives.before(region.positions.start);
        self.profile.reset(changes[1..].iter().map(|change| {
            let after = [live[0] + change.scalars(), live[1] + change.vectors()];
            std::mem::replace(&mut live, after)
        }));
    }

    fn find_next_load(&mut self) {
        self.next_load +=
            self.slots[self.next_load..].iter().take_while(|slot| slot.class != Class::Load).count();
    }

    /// Loads go first, in the order in which they are needed. Then goes whatever has the longest way to the end.
    #[inline]
    fn pick(&mut self, graph: &Graph, region: &Region, lives: &Lives, budget: &Budget) -> usize {
        let (slots, profile, head, cycle) = (&mut self.slots[..], &self.profile, self.head, self.cycle);
        let fits = |slot: &mut Slot, turn: usize, budget: Pressure| {
            let is_blocked = usize::from(slot.blocked_until) > head;
            turn == head
                || !is_blocked && profile.has_room(slot.growth, budget)
                || slot.fits_after_all((graph, region), lives, profile, head..turn + 1, budget)
        };
        let mut best = (head, slots[head].merit(cycle));
        for turn in self.open.turns(head, |word| word.open & word.urgent).take(LOADS_TRIED) {
            let slot = &mut slots[turn];
            let allowed = if turn > head + NEAR { budget.for_far_loads } else { budget.for_loads };
            if slot.class == Class::Address && turn > self.next_load + ADDRESS_REACH {
                continue;
            } else if !fits(slot, turn, allowed) {
                break;
            } else if slot.ready <= cycle {
                return turn;
            } else if slot.merit(cycle) > best.1 {
                best = (turn, slot.merit(cycle));
            }
        }
        let mut others = self.open.turns(head, |word| word.open);
        others.next();
        for turn in others.take(OTHERS_TRIED) {
            let slot = &mut slots[turn];
            if (slot.merit(cycle) > best.1) & (slot.class != Class::Load)
                && fits(slot, turn, budget.otherwise)
            {
                best = (turn, slot.merit(cycle));
            }
        }
        best.0
    }

    #[inline]
    fn issue(&mut self, graph: &Graph, region: &Region, lives: &mut Lives, data: &Node, turn: usize) {
        let (ready, mut change) = (self.slots[turn].ready, data.growth);
        let (dwords, end_turn) = (&mut lives.dwords[..], region.first + turn as u32 + 1);
        for read in graph.reads(data) {
            let dword = &mut dwords[read.dword as usize];
            dword.readers -= 1;
            let freed = dword.freed_before(region.positions.end).times(dword.readers == 0);
            change -= freed;
            if freed.times(dword.end_turn > end_turn) != Change::NONE {
                self.profile.add(turn + 1..(dword.end_turn - region.first) as usize, Change::NONE - freed);
            }
        }
        // What the first turn meets matters no more once it is taken.
        self.profile.add(self.head..turn + 1, change.times(turn != self.head));
        self.open.flip_if(turn, true);

        // A copy takes no time, since allocation mostly removes it. Its readers wait for its source instead.
        let issued = if data.latency == 0 { ready } else { ready.max(self.cycle) };
        self.cycle = if data.latency == 0 { self.cycle } else { issued + data.insts.len() as u32 };
        let (slots, turns, arrival) =
            (&mut self.slots[..], &self.turns[..], issued + u32::from(data.latency));
        for edge in graph.succs(data) {
            let later = usize::from(turns[(edge.to - region.first) as usize]);
            let slot = &mut slots[later];
            slot.ready = slot.ready.max(arrival * u32::from(edge.carries));
            slot.waiting -= 1;
            self.open.flip_if(later, slot.waiting == 0);
        }
        // Predecessors come earlier in the base order, so the first turn that is left is open.
        self.head = self.open.turns(self.head, |word| word.open).next().unwrap_or(slots.len());
    }
}
