//! Issues instructions cycle by cycle, and takes them ahead of their turn in the base order to fill stalls.
//!
//! It keeps the pressure that each turn would meet if the rest went in the base order. A node that goes early
//! adds to the turns that it jumps, and may go only if they all stay within the budget.

use super::Pressure;
use super::graph::{Class, Graph, Region};
use super::lives::Lives;

/// How many of the loads and addresses that may go are tried for each cycle.
const LOADS_TRIED: usize = 8;
/// The same for all nodes.
const OTHERS_TRIED: usize = 12;
/// An address counts as part of a load up to this many turns beyond the next load.
const ADDRESS_REACH: usize = 32;

/// The most pressure that going early may cause.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub for_loads: Pressure,
    pub otherwise: Pressure,
}

/// A set of turns.
#[derive(Default)]
struct Turns(Vec<u64>);

impl Turns {
    fn reset(&mut self, len: usize) {
        self.0.clear();
        self.0.resize(len.div_ceil(64), 0);
    }

    fn set(&mut self, turn: usize, is_member: bool) {
        self.0[turn / 64] = self.0[turn / 64] & !(1 << (turn % 64)) | u64::from(is_member) << (turn % 64);
    }

    /// The first member from `turn` on.
    #[inline]
    fn next(&self, turn: usize) -> Option<usize> {
        let first = self.0.get(turn / 64)? >> (turn % 64);
        if first != 0 {
            return Some(turn + first.trailing_zeros() as usize);
        }
        let word = (turn / 64 + 1..self.0.len()).find(|&word| self.0[word] != 0)?;
        Some(64 * word + self.0[word].trailing_zeros() as usize)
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

#[derive(Default)]
pub(super) struct Hider {
    slots: Vec<Slot>,
    /// The turn of each node of the region.
    turns: Vec<u16>,
    /// For each file, the pressure before each turn.
    profile: [Vec<i16>; 2],
    /// The nodes whose predecessors have all issued, and the loads and addresses among them.
    open: Turns,
    urgent: Turns,
    /// The first turn that has not been taken, and the first of a load.
    head: usize,
    next_load: usize,
    cycle: u32,
    order: Vec<u32>,
}

impl Hider {
    /// The nodes of `base` in the order in which to issue them.
    pub fn run(
        &mut self,
        graph: &Graph,
        region: &Region,
        lives: &mut Lives,
        base: &[u32],
        budget: Budget,
    ) -> &[u32] {
        self.start(graph, region, lives, base);
        while self.head < base.len() {
            let turn = self.pick(graph, lives, budget);
            self.issue(graph, region, lives, turn);
        }
        &self.order
    }

    fn start(&mut self, graph: &Graph, region: &Region, lives: &mut Lives, base: &[u32]) {
        (self.head, self.next_load, self.cycle) = (0, 0, 0);
        self.order.clear();
        self.slots.clear();
        self.turns.resize(base.len(), 0);
        self.open.reset(base.len());
        self.urgent.reset(base.len());
        for (turn, &node) in (0..).zip(base) {
            let (data, waiting) = (&graph.nodes[node as usize], graph.preds(node).len() as u32);
            let (class, height) = (data.class, data.height);
            self.slots.push(Slot {
                node,
                class,
                height,
                waiting,
                ready: 0,
                blocked_by: None,
                is_issued: false,
            });
            self.turns[(node - region.first) as usize] = turn;
            lives.expect(node, graph.reads(node), turn);
            if waiting == 0 {
                self.set_open(turn.into(), true);
            }
        }
        let mut live = lives.before(region.positions.start);
        self.profile.iter_mut().for_each(Vec::clear);
        for (turn, &node) in (0..).zip(base) {
            for (file, profile) in self.profile.iter_mut().enumerate() {
                profile.push(live[file]);
                live[file] += graph.nodes[node as usize].growth[file];
            }
            let dwords = graph.reads(node).iter().map(|&dword| &lives.dwords[dword as usize]);
            for dword in dwords.filter(|dword| dword.last_turn == turn) {
                live = [live[0] - dword.weight[0], live[1] - dword.weight[1]];
            }
        }
        self.advance();
    }

    fn set_open(&mut self, turn: usize, is_open: bool) {
        self.open.set(turn, is_open);
        self.urgent.set(turn, is_open && self.slots[turn].class != Class::Other);
    }

    fn advance(&mut self) {
        while self.slots.get(self.head).is_some_and(|slot| slot.is_issued) {
            self.head += 1;
        }
        while self.slots.get(self.next_load).is_some_and(|slot| slot.is_issued || slot.class != Class::Load) {
            self.next_load += 1;
        }
    }

    /// Whether the node of `turn` may go now.
    #[inline]
    fn fits(&mut self, graph: &Graph, lives: &Lives, turn: usize, budget: Pressure) -> bool {
        let Slot { node, blocked_by, .. } = self.slots[turn];
        let growth = graph.nodes[node as usize].growth;
        if turn == self.head || growth == [0; 2] {
            return true;
        }
        let change = lives.change(graph.reads(node), growth);
        if change[0] <= 0 && change[1] <= 0 {
            return true;
        } else if blocked_by.is_some_and(|by| usize::from(by) >= self.head) {
            return false;
        }
        let overflow = (0..2).filter(|&file| change[file] > 0).find_map(|file| {
            self.profile[file][self.head..=turn].iter().rposition(|&live| live + change[file] > budget[file])
        });
        self.slots[turn].blocked_by = overflow.map(|at| (self.head + at) as u16);
        overflow.is_none()
    }

    /// Loads go first, in the order in which they are needed. Then goes whatever has the longest way to the end.
    fn pick(&mut self, graph: &Graph, lives: &Lives, budget: Budget) -> usize {
        let (mut best, mut next) = (self.head, self.head);
        let merit = |this: &Self, turn: usize| {
            (std::cmp::Reverse(this.slots[turn].ready.max(this.cycle)), this.slots[turn].height)
        };
        for _ in 0..LOADS_TRIED {
            let Some(turn) = self.urgent.next(next) else { break };
            let slot = self.slots[turn];
            next = turn + 1;
            if slot.class == Class::Address && turn > self.next_load + ADDRESS_REACH {
                continue;
            } else if !self.fits(graph, lives, turn, budget.for_loads) {
                break;
            } else if slot.ready <= self.cycle {
                return turn;
            } else if merit(self, turn) > merit(self, best) {
                best = turn;
            }
        }
        next = self.head + 1;
        for _ in 0..OTHERS_TRIED {
            let Some(turn) = self.open.next(next) else { break };
            next = turn + 1;
            if self.slots[turn].class != Class::Load
                && merit(self, turn) > merit(self, best)
                && self.fits(graph, lives, turn, budget.otherwise)
            {
                best = turn;
            }
        }
        best
    }

    fn add_to_profile(&mut self, through: usize, change: Pressure) {
        for (profile, change) in self.profile.iter_mut().zip(change).filter(|&(_, change)| change != 0) {
            profile[self.head..=through].iter_mut().for_each(|live| *live += change);
        }
    }

    fn issue(&mut self, graph: &Graph, region: &Region, lives: &mut Lives, turn: usize) {
        let Slot { node, ready, .. } = self.slots[turn];
        let data = &graph.nodes[node as usize];
        let mut change = data.growth;
        for &dword in graph.reads(node) {
            let dword = lives.read(node, dword);
            match (dword.readers, usize::from(dword.last_turn)) {
                (0, last) if last == turn => {
                    change = [change[0] - dword.weight[0], change[1] - dword.weight[1]]
                }
                (0, last) => self.add_to_profile(last, dword.weight.map(|weight| -weight)),
                _ => {}
            }
        }
        self.add_to_profile(turn, change);
        self.order.push(node);
        self.slots[turn].is_issued = true;
        self.set_open(turn, false);

        // A copy takes no time, since allocation mostly removes it. Its readers wait for its source instead.
        let issued = if data.latency == 0 { ready } else { ready.max(self.cycle) };
        self.cycle = if data.latency == 0 { self.cycle } else { issued + graph.insts(node).len() as u32 };
        for edge in graph.succs(node) {
            let later = usize::from(self.turns[(edge.node - region.first) as usize]);
            let slot = &mut self.slots[later];
            slot.ready = slot.ready.max(if edge.carries { issued + u32::from(data.latency) } else { 0 });
            slot.waiting -= 1;
            if slot.waiting == 0 {
                self.set_open(later, true);
            }
        }
        self.advance();
    }
}
