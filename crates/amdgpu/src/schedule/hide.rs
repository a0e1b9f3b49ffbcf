//! Issues instructions cycle by cycle, and takes them ahead of their turn in the base order to fill stalls.
//!
//! It keeps the pressure that each turn would meet if the rest went in the base order. A node that goes early
//! adds to the turns that it jumps, and may go only if they all stay within the budget.

use std::ops::RangeInclusive;

use wavelift_mir::Inst;

use super::graph::{Class, Graph, Node, Region};
use super::lives::Lives;
use super::{Pressure, plus};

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

/// A set of turns.
#[derive(Default)]
struct Turns(Vec<u64>);

impl Turns {
    fn reset(&mut self, len: usize) {
        self.0.clear();
        self.0.resize(len.div_ceil(64), 0);
    }

    #[inline]
    fn flip_if(&mut self, turn: usize, condition: bool) {
        self.0[turn / 64] ^= u64::from(condition) << (turn % 64);
    }

    /// The members from `turn` on.
    #[inline(always)]
    fn from(&self, turn: usize) -> impl Iterator<Item = usize> {
        let (mut at, mut word) =
            (turn / 64, self.0.get(turn / 64).map_or(0, |word| word & u64::MAX << (turn % 64)));
        std::iter::from_fn(move || {
            while word == 0 {
                at += 1;
                word = *self.0.get(at)?;
            }
            let lowest = word.trailing_zeros() as usize;
            word &= word - 1;
            Some(64 * at + lowest)
        })
    }
}

/// The pressure that each turn would meet.
#[derive(Default)]
struct Profile(Vec<Pressure>);

impl Profile {
    /// The turns that are compared with a limit at once.
    const STRIDE: usize = 8;

    #[inline]
    fn add(&mut self, turns: RangeInclusive<usize>, change: Pressure) {
        self.0[turns].iter_mut().for_each(|live| *live = plus(*live, change, 1));
    }

    /// The last of `turns` in which `file` is over `limit`.
    #[inline]
    fn last_over(&self, turns: RangeInclusive<usize>, file: usize, limit: i16) -> Option<usize> {
        let (first, mut rest) = (*turns.start(), &self.0[turns]);
        let limits = if file == 0 { [limit, i16::MAX] } else { [i16::MAX, limit] };
        let is_over = |live: &Pressure| (live[0] > limits[0]) | (live[1] > limits[1]);
        while let Some((earlier, last)) = rest.split_last_chunk::<{ Self::STRIDE }>()
            && !last.iter().fold(false, |any, live| any | is_over(live))
        {
            rest = earlier;
        }
        rest.iter().rposition(is_over).map(|at| first + at)
    }
}

/// The state of the node that has one turn.
#[derive(Clone, Copy)]
struct Slot {
    node: u32,
    class: Class,
    height: u32,
    /// Its predecessors that have not issued.
    waiting: u32,
    /// The cycle in which its operands arrive.
    ready: u32,
    /// It does not fit while this turn is still to come.
    blocked_by: Option<u16>,
    is_issued: bool,
}

impl Slot {
    /// Greater for a node that can go sooner, and then for one with a longer way to the end.
    #[inline]
    fn merit(&self, cycle: u32) -> u64 {
        u64::from(!self.ready.max(cycle)) << 32 | u64::from(self.height)
    }
}

#[derive(Default)]
pub(super) struct Hider {
    slots: Vec<Slot>,
    /// The turn of each node of the region.
    turns: Vec<u16>,
    profile: Profile,
    /// The nodes whose predecessors have all issued, and the loads and addresses among them.
    open: Turns,
    urgent: Turns,
    /// The first turn that has not been taken, and the first of a load.
    head: usize,
    next_load: usize,
    cycle: u32,
}

impl Hider {
    /// Writes the instructions of `base` to `places`, in the order in which to issue them.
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
        let mut places = places.iter_mut();
        while self.head < base.len() {
            let turn = self.pick(graph, lives, budget);
            let node = &graph.nodes[self.slots[turn].node as usize];
            if node.class == Class::Load {
                let taken = (self.profile.0[self.head][1] + node.growth[1]).min(budget.for_loads[1]);
                budget.otherwise[1] = budget.otherwise[1].max(taken + budget.beyond_loads);
            }
            self.issue(graph, region, lives, node, turn);
            graph.insts(node).iter().zip(&mut places).for_each(|(&inst, place)| *place = inst);
        }
    }

    fn start(&mut self, graph: &Graph, region: &Region, lives: &mut Lives, base: &[u32]) {
        (self.head, self.next_load, self.cycle) = (0, 0, 0);
        self.slots.clear();
        self.turns.resize(base.len(), 0);
        self.open.reset(base.len());
        self.urgent.reset(base.len());
        self.profile.0.resize(base.len(), [0; 2]);
        self.slots.extend(base.iter().zip(&mut self.profile.0).enumerate().map(|(turn, (&node, change))| {
            let Node { class, height, growth, ref preds, .. } = graph.nodes[node as usize];
            let waiting = preds.end - preds.start;
            (self.turns[(node - region.first) as usize], *change) = (turn as u16, growth);
            self.open.flip_if(turn, waiting == 0);
            self.urgent.flip_if(turn, (waiting == 0) & (class != Class::Other));
            Slot { node, class, height, waiting, ready: 0, blocked_by: None, is_issued: false }
        }));
        let turn_of = |node: u32| self.turns[(node - region.first) as usize];
        graph.reads_in(region).iter().for_each(|&read| lives.expect(read, turn_of(read.node)));
        for read in graph.reads_in(region) {
            let turn = turn_of(read.node);
            let change = &mut self.profile.0[usize::from(turn)];
            *change =
                plus(*change, read.weight, -i16::from(lives.dwords[read.dword as usize].last_turn == turn));
        }
        let mut live = lives.before(region.positions.start);
        for entry in &mut self.profile.0 {
            live = plus(live, std::mem::replace(entry, live), 1);
        }
        self.advance();
    }

    #[inline]
    fn flip_open_if(&mut self, turn: usize, condition: bool) {
        self.open.flip_if(turn, condition);
        self.urgent.flip_if(turn, condition & (self.slots[turn].class != Class::Other));
    }

    fn advance(&mut self) {
        while self.slots.get(self.head).is_some_and(|slot| slot.is_issued) {
            self.head += 1;
        }
        while self.slots.get(self.next_load).is_some_and(|slot| slot.is_issued || slot.class != Class::Load) {
            self.next_load += 1;
        }
    }

    /// Loads go first, in the order in which they are needed. Then goes whatever has the longest way to the end.
    fn pick(&mut self, graph: &Graph, lives: &Lives, budget: Budget) -> usize {
        let Self { slots, profile, open, urgent, head, next_load, cycle, .. } = self;
        let (head, cycle) = (*head, *cycle);
        let fits = |slot: &mut Slot, turn: usize, budget: Pressure| {
            let node = &graph.nodes[slot.node as usize];
            if turn == head || node.growth == [0; 2] {
                return true;
            }
            let change = lives.change(graph.reads(node), node.growth);
            if change[0] <= 0 && change[1] <= 0 {
                return true;
            } else if slot.blocked_by.is_some_and(|by| usize::from(by) >= head) {
                return false;
            }
            let mut growing = (0..2).filter(|&file| change[file] > 0);
            let overflow =
                growing.find_map(|file| profile.last_over(head..=turn, file, budget[file] - change[file]));
            slot.blocked_by = overflow.map(|turn| turn as u16);
            overflow.is_none()
        };
        let mut best = (head, slots[head].merit(cycle));
        for turn in urgent.from(head).take(LOADS_TRIED) {
            let slot = &mut slots[turn];
            let allowed = if turn > head + NEAR { budget.for_far_loads } else { budget.for_loads };
            if slot.class == Class::Address && turn > *next_load + ADDRESS_REACH {
                continue;
            } else if !fits(slot, turn, allowed) {
                break;
            } else if slot.ready <= cycle {
                return turn;
            } else if slot.merit(cycle) > best.1 {
                best = (turn, slot.merit(cycle));
            }
        }
        for turn in open.from(head + 1).take(OTHERS_TRIED) {
            let slot = &mut slots[turn];
            if (slot.merit(cycle) > best.1) & (slot.class != Class::Load)
                && fits(slot, turn, budget.otherwise)
            {
                best = (turn, slot.merit(cycle));
            }
        }
        best.0
    }

    fn issue(&mut self, graph: &Graph, region: &Region, lives: &mut Lives, data: &Node, turn: usize) {
        let (ready, mut change) = (self.slots[turn].ready, data.growth);
        for &read in graph.reads(data) {
            let dword = lives.read(read);
            let (dies, last) = (dword.readers == 0, usize::from(dword.last_turn));
            change = plus(change, read.weight, -i16::from(dies));
            if dies & (last > turn) {
                self.profile.add(turn + 1..=last, read.weight.map(|weight| -weight));
            }
        }
        // What the first turn meets matters no more once it is taken.
        if (turn != self.head) & (change != [0; 2]) {
            self.profile.add(self.head..=turn, change);
        }
        self.slots[turn].is_issued = true;
        self.flip_open_if(turn, true);

        // A copy takes no time, since allocation mostly removes it. Its readers wait for its source instead.
        let issued = if data.latency == 0 { ready } else { ready.max(self.cycle) };
        self.cycle = if data.latency == 0 { self.cycle } else { issued + data.insts.len() as u32 };
        for edge in graph.succs(data) {
            let later = usize::from(self.turns[(edge.to - region.first) as usize]);
            let slot = &mut self.slots[later];
            slot.ready = slot.ready.max((issued + u32::from(data.latency)) * u32::from(edge.carries));
            slot.waiting -= 1;
            let is_open = slot.waiting == 0;
            self.flip_open_if(later, is_open);
        }
        self.advance();
    }
}
