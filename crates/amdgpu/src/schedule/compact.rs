//! Finds an order that needs few registers.
//!
//! Arithmetic keeps its order in the source. A load, an address or a constant waits until something needs it,
//! and whatever frees as many VGPRs as it takes goes as soon as it can.

use super::FREE_VGPRS;
use super::graph::{Class, Graph, Region};
use super::lives::Lives;

/// In place of a count of predecessors, for a node that has its place.
const PLACED: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Compactor {
    /// For each node of the region, its predecessors that have no place yet.
    waiting: Vec<u32>,
    /// The nodes that are wanted, each with how many of its predecessors have been seen to.
    wanted: Vec<(u32, usize)>,
    /// Nodes that may have become free of cost.
    hopeful: Vec<u32>,
    /// The VGPRs that are live after the nodes that have their places, and the most so far.
    live: i16,
    peak: i16,
}

impl Compactor {
    /// Appends the better order of the region's nodes, and gives the VGPRs that it needs.
    pub fn run(&mut self, graph: &Graph, region: &Region, lives: &mut Lives, order: &mut Vec<u32>) -> i16 {
        let (start, in_source) = (order.len(), lives.peak(&region.positions));
        if in_source > FREE_VGPRS {
            self.arrange(graph, region, lives, order);
            if self.peak < in_source {
                return self.peak;
            }
            order.truncate(start);
        }
        order.extend(region.first..region.end);
        in_source
    }

    fn arrange(&mut self, graph: &Graph, region: &Region, lives: &mut Lives, order: &mut Vec<u32>) {
        let nodes = region.first..region.end;
        self.waiting.clear();
        self.waiting.extend(graph.nodes[region.nodes()].iter().map(|node| node.preds.len() as u32));
        graph.reads_in(region).iter().for_each(|&read| lives.expect(read, 0));
        self.live = lives.before(region.positions.start)[1];
        self.peak = self.live;
        let is_eager = |&node: &u32| {
            let data = &graph.nodes[node as usize];
            let frees_nothing = || graph.reads(data).iter().all(|read| read.weight == [0; 2]);
            let is_constant = data.growth[1] > 0 && data.preds.is_empty() && frees_nothing();
            data.class == Class::Other && !is_constant
        };
        for root in nodes.clone().filter(is_eager).chain(nodes) {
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
                self.live -= i16::from(dword.readers == 0) * read.weight[1];
                if (dword.readers == 1) & (read.weight != [0; 2]) {
                    self.hopeful.push(dword.reader);
                }
            }
            self.live += data.growth[1];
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
                    && lives.change(graph.reads(data), data.growth).iter().all(|&dwords| dwords <= 0)
            };
            next = std::iter::from_fn(|| self.hopeful.pop()).find(is_free);
        }
    }
}
