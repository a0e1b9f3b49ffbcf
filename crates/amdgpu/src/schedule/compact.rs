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
        let start = order.len();
        let in_source =
            region.positions.clone().fold(0, |peak, position| lives.before(position + 1)[1].max(peak));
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
        self.waiting.extend(nodes.clone().map(|node| graph.preds(node).len() as u32));
        nodes.clone().for_each(|node| _ = lives.expect(node, graph.reads(node), 0));
        self.live = lives.before(region.positions.start)[1];
        self.peak = self.live;
        let is_eager = |&node: &u32| {
            let data = &graph.nodes[node as usize];
            let is_constant =
                data.growth[1] > 0 && graph.preds(node).is_empty() && graph.reads(node).is_empty();
            data.class == Class::Other && !is_constant
        };
        for root in nodes.clone().filter(is_eager).chain(nodes) {
            let mut first = Some((root, 0));
            while let Some((node, seen)) = first.take().or_else(|| self.wanted.pop()) {
                match self.waiting[(node - region.first) as usize] {
                    PLACED => {}
                    0 => self.place(graph, region, lives, node, order),
                    _ => self.wanted.extend([(node, seen + 1), (graph.preds(node)[seen].node, 0)]),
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
            for &dword in graph.reads(node) {
                let dword = lives.read(node, dword);
                self.live -= i16::from(dword.readers == 0) * dword.weight[1];
                if dword.readers == 1 {
                    self.hopeful.push(dword.reader);
                }
            }
            self.live += graph.nodes[node as usize].growth[1];
            self.peak = self.peak.max(self.live);
            for edge in graph.succs(node).iter().rev() {
                let waiting = &mut self.waiting[index(edge.node)];
                *waiting -= 1;
                if *waiting == 0 {
                    self.hopeful.push(edge.node);
                }
            }
            let is_free = |&node: &u32| {
                let data = &graph.nodes[node as usize];
                self.waiting[index(node)] == 0
                    && data.class != Class::Load
                    && lives.change(graph.reads(node), data.growth).iter().all(|&dwords| dwords <= 0)
            };
            next = std::iter::from_fn(|| self.hopeful.pop()).find(is_free);
        }
    }
}
