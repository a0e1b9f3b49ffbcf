//! What must precede what.

use std::ops::Range;

use wavelift_isa::{Opcode as Isa, Unit};
use wavelift_mir::{Block, Function, Inst, Opcode};

use super::groups::{Group, find_groups, fitting};
use super::lives::{Dword, Lives};
use super::timing::Timing;
use super::{Pressure, plus};
use crate::Amdgpu;
use crate::touch::{Touch, are_apart};

/// How many writes a read may pass.
const MOST_PASSED: usize = 16;

/// Consecutive instructions of one block that may be reordered among themselves.
pub(super) struct Region {
    pub block: Block,
    /// The index in the block of the first.
    pub start: u32,
    /// Their positions in the function.
    pub positions: Range<u32>,
    pub first: u32,
    pub end: u32,
}

impl Region {
    pub fn nodes(&self) -> Range<usize> {
        self.first as usize..self.end as usize
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    Load,
    /// A load waits for its result.
    Address,
    Other,
}

/// An instruction, or those from the writer of SCC or VCC to its reader.
pub(super) struct Node {
    pub class: Class,
    pub latency: u16,
    /// The longest latency from its issue to the end of its region.
    pub height: u32,
    /// Those of its results that anything reads.
    pub growth: Pressure,
    insts: Range<u32>,
    preds: Range<u32>,
    succs: Range<u32>,
    reads: Range<u32>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Edge {
    pub node: u32,
    /// Whether a value flows along it.
    pub carries: bool,
}

/// The accesses to one kind of memory that later ones must follow.
#[derive(Default)]
struct Chain {
    /// Each follows the one before, and has its instruction if a read may pass it.
    writes: Vec<(u32, Option<Inst>)>,
    /// Those since the last write.
    reads: Vec<u32>,
}

/// The regions of a function. Edges lead from lower to higher numbers.
#[derive(Default)]
pub(super) struct Graph {
    pub regions: Vec<Region>,
    pub nodes: Vec<Node>,
    /// Every instruction, by position.
    insts: Vec<Inst>,
    preds: Vec<Edge>,
    succs: Vec<Edge>,
    reads: Vec<u32>,
    chains: [Chain; 3],
    groups: Vec<Group>,
}

#[inline(always)]
fn slice<'a, T>(list: &'a [T], range: &Range<u32>) -> &'a [T] {
    &list[range.start as usize..range.end as usize]
}

impl Graph {
    pub fn insts(&self, node: u32) -> &[Inst] {
        slice(&self.insts, &self.nodes[node as usize].insts)
    }

    pub fn preds(&self, node: u32) -> &[Edge] {
        slice(&self.preds, &self.nodes[node as usize].preds)
    }

    pub fn succs(&self, node: u32) -> &[Edge] {
        slice(&self.succs, &self.nodes[node as usize].succs)
    }

    /// The dwords that `node` reads and that are dead by the end of its region, each once.
    pub fn reads(&self, node: u32) -> &[u32] {
        slice(&self.reads, &self.nodes[node as usize].reads)
    }

    pub fn build(&mut self, function: &Function, machine: &Amdgpu, lives: &mut Lives) {
        self.regions.clear();
        self.nodes.clear();
        self.insts.clear();
        self.preds.clear();
        self.succs.clear();
        self.reads.clear();
        let (timing, count) =
            (Timing::new(&machine.target), function.blocks.values().map(|it| it.insts.len()).sum());
        self.nodes.reserve(count);
        self.insts.reserve(count);
        self.preds.reserve(2 * count);
        self.reads.reserve(3 * count);
        let mut groups = std::mem::take(&mut self.groups);
        for (block, data) in function.blocks.iter() {
            let offset = self.insts.len() as u32;
            self.insts.extend_from_slice(&data.insts);
            find_groups(function, machine, &data.insts, &mut groups);
            for run in groups.split(|group| group.touch.is_none()) {
                let mut rest = run;
                while rest.len() > 1 {
                    let (own, later) = rest.split_at(fitting(rest));
                    self.add_region(function, timing, lives, (block, offset), own);
                    rest = later;
                }
            }
        }
        self.groups = groups;
    }

    fn add_region(
        &mut self,
        function: &Function,
        timing: Timing,
        lives: &mut Lives,
        (block, offset): (Block, u32),
        groups: &[Group],
    ) {
        let (start, first) = (groups[0].indexes.start, self.nodes.len() as u32);
        let positions = offset + start..offset + groups[groups.len() - 1].indexes.end;
        let region = Region { block, start, positions, first, end: first + groups.len() as u32 };
        for chain in &mut self.chains {
            chain.writes.clear();
            chain.reads.clear();
        }
        for group in groups {
            let insts = offset + group.indexes.start..offset + group.indexes.end;
            self.add_node(function, timing, lives, &region, insts, group.touch.unwrap_or_default());
        }
        self.link_successors(&region);
        self.regions.push(region);
    }

    fn add_node(
        &mut self,
        function: &Function,
        timing: Timing,
        lives: &mut Lives,
        region: &Region,
        insts: Range<u32>,
        touch: Touch,
    ) {
        let (node, preds, reads) = (self.nodes.len() as u32, self.preds.len(), self.reads.len() as u32);
        let (mut latency, mut class, mut growth) = (0, Class::Other, [0; 2]);
        // Edges from the same node, or from none in the region, are left out.
        let mut last_definer = 0;
        for &inst in slice(&self.insts, &insts) {
            let (defs, uses) = function.defs_and_uses(inst);
            for &operand in uses {
                for index in lives.of(operand) {
                    let dword = &mut lives.dwords[index];
                    if dword.definer == node + 1
                        || std::mem::replace(&mut dword.latest_reader, node + 1) == node + 1
                    {
                        continue;
                    }
                    if dword.last < region.positions.end {
                        self.reads.push(index as u32);
                    }
                    if (dword.definer > region.first) & (dword.definer != last_definer) {
                        last_definer = dword.definer;
                        self.preds.push(Edge { node: last_definer - 1, carries: true });
                    }
                }
            }
            for &operand in defs {
                for index in lives.of(operand) {
                    lives.dwords[index].definer = node + 1;
                    let Dword { replaces, weight, last, .. } = lives.dwords[index];
                    growth = plus(growth, weight, (last >= insts.end).into());
                    // Going ahead of the last reader of the old value would cost a copy in every iteration.
                    if let Some(old) = replaces.checked_sub(1)
                        && let reader = lives.dwords[old as usize].latest_reader
                        && (region.first + 1..=node).contains(&reader)
                    {
                        last_definer = reader;
                        self.preds.push(Edge { node: reader - 1, carries: false });
                    }
                }
            }
            if let Opcode::Target(opcode) = function[inst].opcode {
                let opcode = Isa::from_index(opcode).unwrap_or(Isa::V_MOV_B32);
                latency = timing.latency(opcode).max(latency);
                let is_slow = !matches!(opcode.info().unit(), Unit::Salu | Unit::Valu);
                if is_slow && defs.iter().any(|def| def.as_reg().is_some()) {
                    class = Class::Load;
                }
            }
        }
        if touch != Touch::default() {
            let is_plain = insts.len() == 1 && touch != Touch::EVERYTHING;
            self.chain(function, node, is_plain.then(|| self.insts[insts.start as usize]), touch);
        }
        let (preds, reads) = (preds as u32..self.preds.len() as u32, reads..self.reads.len() as u32);
        self.nodes.push(Node { class, latency, height: 0, growth, insts, preds, succs: 0..0, reads });
    }

    fn chain(&mut self, function: &Function, node: u32, plain: Option<Inst>, Touch { reads, writes }: Touch) {
        let edge = |node| Edge { node, carries: false };
        for (kind, chain) in self.chains.iter_mut().enumerate() {
            if writes >> kind & 1 != 0 {
                let previous = chain.writes.last().map(|write| write.0);
                self.preds.extend(previous.into_iter().chain(chain.reads.drain(..)).map(edge));
                chain.writes.push((node, plain));
            } else if reads >> kind & 1 != 0 {
                let is_passed =
                    |write: Option<Inst>| write.zip(plain).is_some_and(|(a, b)| are_apart(function, a, b));
                let mut earlier = chain.writes.iter().rev().enumerate();
                let found = earlier.find(|&(count, write)| count == MOST_PASSED || !is_passed(write.1));
                self.preds.extend(found.map(|(_, write)| edge(write.0)));
                chain.reads.push(node);
            }
        }
    }

    /// Turns the edges round, and passes heights and classes back along them.
    fn link_successors(&mut self, region: &Region) {
        let Self { nodes, preds, succs, .. } = self;
        let edges = &preds[nodes[region.first as usize].preds.start as usize..];
        edges.iter().for_each(|edge| nodes[edge.node as usize].succs.end += 1);
        let mut end = succs.len() as u32;
        for node in &mut nodes[region.nodes()] {
            end += node.succs.end;
            node.succs = end..end;
        }
        succs.resize(end as usize, Edge::default());
        for node in region.nodes().rev() {
            let own = &mut nodes[node];
            own.height = own.height.max(own.latency.into());
            let (height, is_urgent, range) = (own.height, own.class != Class::Other, own.preds.clone());
            for edge in slice(preds, &range) {
                let pred = &mut nodes[edge.node as usize];
                pred.succs.start -= 1;
                succs[pred.succs.start as usize] = Edge { node: node as u32, ..*edge };
                pred.height = pred.height.max(height + if edge.carries { pred.latency.into() } else { 0 });
                if edge.carries && is_urgent && pred.class == Class::Other {
                    pred.class = Class::Address;
                }
            }
        }
    }
}
