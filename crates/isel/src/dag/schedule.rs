//! Turns a covered graph back into a list, from the end of the block to its start.
//!
//! Nodes keep their order in the source, with two exceptions. One that frees more registers than it needs
//! sinks to its first reader. Reads of memory rise, so that they overlap, until too many values are live;
//! then those that are waiting stop there together.

use std::collections::BinaryHeap;

use cranelift_entity::{EntityRef, PrimaryMap};
use wavelift_mir::{File, Function, Inst};

use super::graph::{EdgeKind, Graph, Node, Order};
use crate::usage::Usage;

/// Dwords of scalar and of vector registers.
type Pressure = [i32; 2];

/// Reads are not stopped to save fewer dwords than this, since each batch of them costs a wait.
const SMALLEST_BATCH: i32 = 8;

#[derive(Clone, Copy)]
struct State {
    /// The first and the last of the glued nodes that this is one of. The last stands for them all.
    first: Node,
    last: Node,
    /// The edges from the group to nodes that have no place yet.
    waiting: u32,
    /// The reads of its results that no edge accounts for, which are in other blocks.
    outside_reads: u32,
    size: Pressure,
    is_live: bool,
}

#[derive(Default)]
pub(super) struct Scheduler {
    states: PrimaryMap<Node, State>,
    pressure: Pressure,
    /// How much of the block's own values may be live before reads stop rising.
    budget: Pressure,
    /// The results of the reads that may be placed.
    rising: Pressure,
    /// The file whose reads are being placed.
    batch: Option<usize>,
    /// The groups that may be placed: those that lower the pressure, reads by the file of their result, and
    /// the others.
    sinking: Vec<Node>,
    reads: [BinaryHeap<Node>; 2],
    others: BinaryHeap<Node>,
    /// The groups that waited only for the one that is being placed.
    freed: Vec<Node>,
}

impl Scheduler {
    /// Sets the scalar and vector registers to aim for. Some are left to values that pass through a block.
    pub fn aim_for(&mut self, registers: [u16; 2]) {
        self.budget = registers.map(|count| i32::from(count) * 2 / 3);
    }

    /// Fills the empty `list` with the instructions of `graph`, whose last node is the terminator.
    pub fn run(&mut self, function: &Function, usage: &Usage, graph: &Graph, list: &mut Vec<Inst>) {
        let Some(terminator) = graph.nodes.keys().next_back() else { return };
        self.measure(function, usage, graph);
        self.count_edges(graph);
        for node in graph.nodes.keys().filter(|&node| node != terminator) {
            if self.states[node].last == node && self.states[node].waiting == 0 {
                self.release(graph, node);
            }
        }
        let mut next = Some(terminator);
        while let Some(group) = next {
            self.place(graph, group, list);
            next = self.pick();
        }
        list.extend(
            graph.nodes.values().rev().filter(|data| data.order == Order::First).map(|data| data.inst),
        );
        list.reverse();
    }

    fn measure(&mut self, function: &Function, usage: &Usage, graph: &Graph) {
        self.states.clear();
        self.states.reserve(graph.nodes.len());
        for (node, data) in graph.nodes.iter() {
            let first = data.glue.map_or(node, |writer| self.states[writer].first);
            let mut state =
                State { first, last: node, waiting: 0, outside_reads: 0, size: [0; 2], is_live: false };
            for reg in function.defs(data.inst).iter().filter_map(|def| def.as_reg()) {
                let reads = usage.site(reg.vreg).uses;
                let is_vector = function.regs[reg.vreg].bank.file() != File::Scalar;
                state.size[usize::from(is_vector)] += if reads > 0 { reg.size.into() } else { 0 };
                state.outside_reads += reads;
            }
            self.states.push(state);
        }
    }

    /// Goes backwards, so that every reader of a node is seen before it.
    fn count_edges(&mut self, graph: &Graph) {
        self.pressure = [0; 2];
        let mut end = graph.nodes.len();
        while end > 0 {
            let last = Node::new(end - 1);
            let first = self.states[last].first;
            let mut waiting = 0;
            for node in self.members(last) {
                self.states[node].last = last;
                waiting += self.states[node].waiting;
                self.set_live(node, self.states[node].outside_reads > 0);
                for edge in graph.edges(node) {
                    let source = &mut self.states[edge.from];
                    source.waiting += u32::from(edge.from < first);
                    source.outside_reads -= u32::from(edge.kind == EdgeKind::Value);
                }
            }
            self.states[last].waiting = waiting;
            end = first.index();
        }
    }

    /// The nodes of a group, last first.
    fn members(&self, group: Node) -> impl Iterator<Item = Node> + use<> {
        (self.states[group].first.index()..group.index() + 1).rev().map(Node::new)
    }

    #[inline]
    fn set_live(&mut self, node: Node, is_live: bool) {
        let state = &mut self.states[node];
        let change = i32::from(is_live) - i32::from(std::mem::replace(&mut state.is_live, is_live));
        self.pressure = [0, 1].map(|file| self.pressure[file] + change * state.size[file]);
    }

    /// Whether less would be live before the group than after it, and in neither file more.
    fn lowers_pressure(&self, graph: &Graph, group: Node) -> bool {
        let (first, mut change) = (self.states[group].first, [0; 2]);
        let mut count =
            |state: State, sign: i32| change = [0, 1].map(|at| change[at] + sign * state.size[at]);
        for node in self.members(group) {
            count(self.states[node], -i32::from(self.states[node].is_live));
            for edge in
                graph.edges(node).iter().filter(|edge| edge.kind == EdgeKind::Value && edge.from < first)
            {
                count(self.states[edge.from], i32::from(!self.states[edge.from].is_live));
            }
        }
        change != [0; 2] && change.iter().all(|&dwords| dwords <= 0)
    }

    fn release(&mut self, graph: &Graph, group: Node) {
        match graph.nodes[group].order {
            Order::First => {}
            Order::Read => {
                let size = self.states[group].size;
                let file = usize::from(size[1] > 0);
                self.rising[file] += size[file];
                self.reads[file].push(group);
            }
            _ if self.lowers_pressure(graph, group) => self.sinking.push(group),
            _ => self.others.push(group),
        }
    }

    fn pick(&mut self) -> Option<Node> {
        let is_crowded =
            |&file: &usize| self.pressure[file] > self.budget[file] && self.rising[file] >= SMALLEST_BATCH;
        self.batch = self.batch.filter(|&file| !self.reads[file].is_empty()).or((0..2).find(is_crowded));
        // Scalar reads rise furthest, since the addresses of the others come from them.
        (self.sinking.pop())
            .or_else(|| self.pick_read(self.batch?))
            .or_else(|| self.others.pop())
            .or_else(|| self.pick_read(1))
            .or_else(|| self.pick_read(0))
    }

    fn pick_read(&mut self, file: usize) -> Option<Node> {
        let group = self.reads[file].pop()?;
        self.rising[file] -= self.states[group].size[file];
        Some(group)
    }

    fn place(&mut self, graph: &Graph, group: Node, list: &mut Vec<Inst>) {
        for node in self.members(group) {
            list.push(graph.nodes[node].inst);
            self.set_live(node, false);
            for edge in graph.edges(node) {
                if edge.kind == EdgeKind::Value {
                    self.set_live(edge.from, true);
                }
                let source = self.states[edge.from].last;
                if source != group {
                    self.states[source].waiting -= 1;
                    if self.states[source].waiting == 0 {
                        self.freed.push(source);
                    }
                }
            }
        }
        // What they do to the pressure depends on all that the group reads.
        for at in 0..self.freed.len() {
            self.release(graph, self.freed[at]);
        }
        self.freed.clear();
    }
}
