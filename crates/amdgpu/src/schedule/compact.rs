//! Finds an order that needs few registers.
//!
//! Arithmetic keeps its order in the source. A load, an address or a constant waits until something needs it,
//! and whatever frees as many VGPRs as it takes goes as soon as it can.
//!
//! If that would spill, arithmetic may go by its depth in the graph instead, so that all chains advance in
//! step. A product of matrices then needs one slice of its operands at a time.

use super::graph::{Class, Graph, Region};
use super::lives::{Lives, Read};
use super::pressure::Change;

/// In place of a count of predecessors, for a node that has its place.
const PLACED: u32 = u32::MAX;
/// This many steps of arithmetic after a load may only unpack it.
const UNPACKING_STEPS: u32 = 3;

#[derive(Default)]
pub(super) struct Compactor {
    /// For each node of the region, its predecessors that have no place yet.
    waiting: Vec<u32>,
    /// The nodes that are wanted, each with how many of its predecessors have been seen to.
    wanted: Vec<(u32, usize)>,
    /// Nodes that may have become free of cost.
    hopeful: Vec<u32>,
    /// The nodes that do not wait until they are needed, in the order in which to place them.
    roots: Vec<u32>,
    /// The VGPRs that are live after the nodes that have their places, and the most so far.
    live: i16,
    peak: i16,
}

impl Compactor {
    /// Appends the best order of the region's nodes, and gives the VGPRs that it needs. Up to `free` cost no wave,
    /// and more than `room` spill.
    pub fn run(
        &mut self,
        graph: &Graph,
        region: &Region,
        lives: &mut Lives,
        [free, room]: [i16; 2],
        order: &mut Vec<u32>,
    ) -> i16 {
        let (start, mut best) = (order.len(), lives.peak(&region.positions));
        order.extend(region.first..region.end);
        let end = order.len();
        for (enough, in_step) in [(free, false), (room, true)] {
            if best > enough {
                self.find_roots(graph, region, lives, in_step);
                self.arrange(graph, region, lives, order);
                if self.peak < best {
                    best = self.peak;
                    order.copy_within(end.., start);
                }
                order.truncate(end);
            }
        }
        best
    }

    fn find_roots(&mut self, graph: &Graph, region: &Region, lives: &Lives, in_step: bool) {
        let is_eager = |&node: &u32| {
            let data = &graph.nodes[node as usize];
            let freed = |read: &Read| lives.dwords[read.dword as usize].freed_before(region.positions.end);
            let frees_nothing = || graph.reads(data).iter().all(|read| freed(read) == Change::NONE);
            let is_constant = data.growth.vectors() > 0 && data.preds.is_empty() && frees_nothing();
            data.class == Class::Other && !is_constant
        };
        self.roots.clear();
        self.roots.extend((region.first..region.end).filter(is_eager));
        if in_step {
            let depths = depths(graph, region);
            self.roots.sort_by_key(|&node| depths[(node - region.first) as usize]);
        }
    }

    fn arrange(&mut self, graph: &Graph, region: &Region, lives: &mut Lives, order: &mut Vec<u32>) {
        self.waiting.clear();
        self.waiting.extend(graph.nodes[region.nodes()].iter().map(|node| node.preds.len() as u32));
        graph.reads_in(region).iter().for_each(|&read| lives.expect(read));
        self.live = lives.before(region.positions.start)[1];
        self.peak = self.live;
        let roots = std::mem::take(&mut self.roots);
        for root in roots.iter().copied().chain(region.first..region.end) {
            let mut first = Some((root, 0));
            while let Some((node, seen)) = first.take().or_else(|| self.wanted.pop()) {
                match self.waiting[(node - region.first) as usize] {
                    PLACED => {}
                    0 => self.place(graph, region, lives, node, order),
                    _ => {
                        self.wanted.push((node, seen + 1));
                        first = Some((graph.preds(&graph.nodes[node as usize])[seen].from, 0));
                    }
                }
            }
        }
        self.roots = roots;
    }

    /// Places `first`, and then all that this makes free of cost.
    fn place(&mut self, graph: &Graph, region: &Region, lives: &mut Lives, first: u32, order: &mut Vec<u32>) {
        let index = |node: u32| (node - region.first) as usize;
        let mut next = Some(first);
        while let Some(node) = next {
            order.push(node);
            self.waiting[index(node)] = PLACED;
            let data = &graph.nodes[node as usize];
            for &read in graph.reads(data) {
                let dword = lives.read(read);
                let freed = dword.freed_before(region.positions.end);
                self.live -= i16::from(dword.readers == 0) * freed.vectors();
                if (dword.readers == 1) & (freed != Change::NONE) {
                    self.hopeful.push(dword.only_reader(region.first));
                }
            }
            self.live += data.growth.vectors();
            self.peak = self.peak.max(self.live);
            let older = self.hopeful.len();
            for edge in graph.succs(data) {
                let waiting = &mut self.waiting[index(edge.to)];
                *waiting -= 1;
                if *waiting == 0 {
                    self.hopeful.push(edge.to);
                }
            }
            self.hopeful[older..].reverse();
            let is_free = |&node: &u32| {
                let data = &graph.nodes[node as usize];
                self.waiting[index(node)] == 0
                    && data.class != Class::Load
                    && lives.change(graph.reads(data), data.growth, region.positions.end).is_free()
            };
            next = std::iter::from_fn(|| self.hopeful.pop()).find(is_free);
        }
    }
}

/// The most steps of arithmetic that lead to each node. One that may only unpack goes just before its first reader.
fn depths(graph: &Graph, region: &Region) -> Vec<u32> {
    let (nodes, index) = (&graph.nodes[region.nodes()], |node: u32| (node - region.first) as usize);
    let (mut depths, mut since_load) = (Vec::<u32>::new(), Vec::<u32>::new());
    for node in nodes {
        let (preds, is_arithmetic) = (graph.preds(node), node.class == Class::Other);
        let step = u32::from(is_arithmetic && node.latency > 0 && node.growth.vectors() > 0);
        depths.push(preds.iter().map(|edge| depths[index(edge.from)]).max().unwrap_or(0) + step);
        let sources = preds.iter().filter(|edge| edge.carries && is_arithmetic);
        since_load.push(sources.map(|edge| since_load[index(edge.from)]).max().unwrap_or(0) + step);
    }
    for (at, node) in nodes.iter().enumerate().rev().filter(|&(at, _)| since_load[at] <= UNPACKING_STEPS) {
        let first_reader = graph.succs(node).map(|edge| depths[index(edge.to)]).min().unwrap_or(u32::MAX);
        depths[at] = depths[at].max(first_reader.saturating_sub(1));
    }
    depths
}
