//! What must precede what.
//!
//! Operands are looked at in one walk. What depends on later code is added by sweeps over flat lists.

use std::ops::Range;

use wavelift_isa::Unit;
use wavelift_mir::{Block, Function, Inst, Operand};

use super::groups::find_groups;
use super::lives::{Lives, Place, Read};
use super::timing::{BRIEF, Timing};
use super::{Pressure, plus};
use crate::Amdgpu;
use crate::operands::real_opcode;
use crate::touch::{Touch, are_apart, is_arithmetic, sees_helpers, takes_derivatives, touch};

/// How many writes a read may pass.
const MOST_PASSED: usize = 16;
/// A longer run of instructions is cut, which keeps the time linear.
const MOST_NODES: usize = 1 << 14;
/// The same for the dwords that it defines, so that a pressure cannot overflow.
const MOST_DWORDS: u32 = 1 << 14;
/// The same for its reads of dwords, any of which may end a life.
const MOST_READS: usize = 3 << 13;
const NO_EDGE: u32 = u32::MAX;

/// Consecutive instructions of one block that may be reordered among themselves.
pub(super) struct Region {
    pub block: Block,
    /// The index in the block of the first.
    pub start: u32,
    /// Their positions in the function.
    pub positions: Range<u32>,
    pub first: u32,
    pub end: u32,
    /// Whether any result takes long enough to be worth hiding.
    pub has_slow_result: bool,
    preds: Range<u32>,
    reads: Range<u32>,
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
    pub insts: Range<u32>,
    pub preds: Range<u32>,
    reads: Range<u32>,
    first_succ: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub from: u32,
    pub to: u32,
    /// Whether a value flows along it.
    pub carries: bool,
    /// The next edge from the same node.
    next: u32,
}

impl Edge {
    fn order(from: u32, to: u32) -> Self {
        Self { from, to, carries: false, next: NO_EDGE }
    }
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
    /// Those between regions too.
    pub nodes: Vec<Node>,
    /// Every instruction, by position.
    insts: Vec<Inst>,
    edges: Vec<Edge>,
    reads: Vec<Read>,
    chains: [Chain; 3],
    groups: Vec<Range<usize>>,
    /// Whether the function may have helper lanes.
    pub is_pixel_shader: bool,
    /// The first node of the region that is being built, and the dwords that it defines so far.
    open: u32,
    defined: u32,
    has_slow_result: bool,
}

#[inline(always)]
fn slice<'a, T>(list: &'a [T], range: &Range<u32>) -> &'a [T] {
    &list[range.start as usize..range.end as usize]
}

impl Graph {
    /// Puts the instructions of `node` in the first of `places`, and says how many they are.
    #[inline]
    pub fn write_insts(&self, node: &Node, places: &mut [Inst]) -> usize {
        let insts = slice(&self.insts, &node.insts);
        match insts {
            &[only] => places[0] = only,
            _ => places[..insts.len()].copy_from_slice(insts),
        }
        insts.len()
    }

    pub fn preds(&self, node: &Node) -> &[Edge] {
        slice(&self.edges, &node.preds)
    }

    /// The edges that leave `node`, in the order of their ends.
    #[inline(always)]
    pub fn succs(&self, node: &Node) -> impl Iterator<Item = &Edge> {
        let mut next = node.first_succ;
        std::iter::from_fn(move || self.edges.get(next as usize).inspect(|edge| next = edge.next))
    }

    /// The dwords that `node` reads, each once.
    pub fn reads(&self, node: &Node) -> &[Read] {
        slice(&self.reads, &node.reads)
    }

    pub fn reads_in(&self, region: &Region) -> &[Read] {
        slice(&self.reads, &region.reads)
    }

    #[inline(never)]
    pub fn build(&mut self, function: &Function, machine: &Amdgpu, lives: &mut Lives) {
        self.regions.clear();
        self.nodes.clear();
        self.insts.clear();
        self.edges.clear();
        self.reads.clear();
        let count = lives.start(function);
        self.nodes.reserve(count);
        self.insts.reserve(count);
        self.edges.reserve(count * 3 / 2);
        self.reads.reserve(2 * count);
        self.open = 0;
        for block in function.blocks.keys() {
            self.add_block(function, machine, lives, block);
        }
        lives.finish(function);
        for dword in &lives.dwords {
            if let Some(node) = self.nodes.get_mut(dword.definer.wrapping_sub(1) as usize) {
                node.growth = plus(node.growth, dword.weight, (dword.last >= node.insts.end).into());
            }
        }
        let regions = std::mem::take(&mut self.regions);
        regions.iter().for_each(|region| self.complete(region, lives));
        self.regions = regions;
    }

    fn add_block(&mut self, function: &Function, machine: &Amdgpu, lives: &mut Lives, block: Block) {
        let (insts, offset) = (&function.blocks[block].insts, self.insts.len() as u32);
        let (timing, mut place) = (Timing::new(&machine.target), lives.place(block, offset));
        self.insts.extend_from_slice(insts);
        let phis = function.phis(block);
        for &phi in phis {
            let results = function.defs(phi).iter().filter_map(|def| def.as_reg());
            results.for_each(|reg| lives.define(function, reg, place, 0));
            place.position += 1;
        }
        let mut rest = &insts[phis.len()..];
        find_groups(function, machine, rest, &mut self.groups);
        let helpers_may_leave =
            self.is_pixel_shader && rest.iter().any(|&inst| takes_derivatives(function, inst));
        let (len, mut done) = (rest.len(), 0);
        while done < len {
            let size = self.groups.pop_if(|group| group.start == done).map_or(1, |group| group.len());
            let own;
            (own, rest) = rest.split_at(size);
            let may_move = self.add_node(function, machine, timing, lives, own, place)
                && !(helpers_may_leave && own.iter().any(|&inst| sees_helpers(function, machine, inst)));
            (done, place.position) = (done + size, place.position + size as u32);
            let end = self.nodes.len() as u32;
            if !may_move || done == len || self.is_full() {
                self.close_region(block, offset, end - u32::from(!may_move));
            }
        }
    }

    fn is_full(&self) -> bool {
        let open = &self.nodes[self.open as usize..];
        let reads = open.first().map_or(0, |first| self.reads.len() - first.reads.start as usize);
        open.len() == MOST_NODES || self.defined >= MOST_DWORDS || reads >= MOST_READS
    }

    /// Makes a region of the open nodes before `end`, in the block that starts at the position `offset`.
    fn close_region(&mut self, block: Block, offset: u32, end: u32) {
        if let [first, .., last] = slice(&self.nodes, &(self.open..end)) {
            self.regions.push(Region {
                block,
                start: first.insts.start - offset,
                positions: first.insts.start..last.insts.end,
                first: self.open,
                end,
                has_slow_result: self.has_slow_result,
                preds: first.preds.start..last.preds.end,
                reads: first.reads.start..last.reads.end,
            });
        }
        (self.open, self.defined, self.has_slow_result) = (self.nodes.len() as u32, 0, false);
        for chain in &mut self.chains {
            chain.writes.clear();
            chain.reads.clear();
        }
    }

    /// Says whether anything may cross the new node.
    #[inline(always)]
    fn add_node(
        &mut self,
        function: &Function,
        machine: &Amdgpu,
        timing: Timing,
        lives: &mut Lives,
        insts: &[Inst],
        mut place: Place,
    ) -> bool {
        let (node, start) = (self.nodes.len() as u32, place.position);
        let (preds, reads) = (self.edges.len() as u32, self.reads.len() as u32);
        let (mut latency, mut class, mut touched) = (0, Class::Other, Some(Touch::default()));
        // A run of edges from one node is made only once.
        let mut last_definer = 0;
        for &inst in insts {
            let ((defs, uses), mut names_physical) = (function.defs_and_uses(inst), false);
            for &operand in uses {
                names_physical |= matches!(operand, Operand::Phys(_));
                for index in lives.of(operand) {
                    let dword = lives.extend(index, place);
                    if dword.definer == node + 1
                        || std::mem::replace(&mut dword.latest_reader, node + 1) == node + 1
                    {
                        continue;
                    }
                    self.reads.push(Read { node, dword: index as u32, weight: dword.weight });
                    if (dword.definer > self.open) & (dword.definer != last_definer) {
                        last_definer = dword.definer;
                        self.edges.push(Edge { carries: true, ..Edge::order(last_definer - 1, node) });
                    }
                }
            }
            for &operand in defs {
                names_physical |= matches!(operand, Operand::Phys(_));
                let Operand::Reg(reg) = operand else { continue };
                lives.define(function, reg, place, node + 1);
                self.defined += u32::from(reg.size);
                for dword in &lives.dwords[lives.of(operand)] {
                    // Going ahead of the last reader of the old value would cost a copy in every iteration.
                    if let Some(old) = dword.replaces.checked_sub(1)
                        && let reader = lives.dwords[old as usize].latest_reader
                        && (self.open + 1..=node).contains(&reader)
                    {
                        last_definer = reader;
                        self.edges.push(Edge::order(reader - 1, node));
                    }
                }
            }
            let opcode = real_opcode(function, inst);
            latency = timing.latency(function[inst].opcode).max(latency);
            self.has_slow_result |= (latency > BRIEF) & !defs.is_empty();
            if names_physical || !is_arithmetic(function, inst) {
                touched = touched.zip(touch(function, machine, inst)).map(|(a, b)| a.union(b));
                let is_slow = opcode.is_some_and(|it| !matches!(it.info().unit(), Unit::Salu | Unit::Valu));
                if is_slow && defs.iter().any(|def| def.as_reg().is_some()) {
                    class = Class::Load;
                }
            }
            place.position += 1;
        }
        if let Some(touch) = touched.filter(|&touch| touch != Touch::default()) {
            let is_plain = insts.len() == 1 && touch != Touch::EVERYTHING;
            self.chain(function, node, is_plain.then_some(insts[0]), touch);
        }
        self.nodes.push(Node {
            class,
            latency,
            height: latency.into(),
            growth: [0; 2],
            insts: start..place.position,
            preds: preds..self.edges.len() as u32,
            reads: reads..self.reads.len() as u32,
            first_succ: NO_EDGE,
        });
        touched.is_some()
    }

    fn chain(&mut self, function: &Function, node: u32, plain: Option<Inst>, Touch { reads, writes }: Touch) {
        let edge = |from| Edge::order(from, node);
        for (kind, chain) in self.chains.iter_mut().enumerate() {
            if writes >> kind & 1 != 0 {
                self.edges.extend(chain.writes.last().map(|write| edge(write.0)));
                self.edges.extend(chain.reads.drain(..).map(edge));
                chain.writes.push((node, plain));
            } else if reads >> kind & 1 != 0 {
                let is_passed =
                    |write: Option<Inst>| write.zip(plain).is_some_and(|(a, b)| are_apart(function, a, b));
                let mut earlier = chain.writes.iter().rev().enumerate();
                let found = earlier.find(|&(count, write)| count == MOST_PASSED || !is_passed(write.1));
                self.edges.extend(found.map(|(_, write)| edge(write.0)));
                chain.reads.push(node);
            }
        }
    }

    /// Turns the edges round, passes heights and classes back along them, and finds the reads that may be last.
    fn complete(&mut self, region: &Region, lives: &Lives) {
        let Self { nodes, edges, reads, .. } = self;
        for index in region.preds.clone().rev() {
            let edge = &mut edges[index as usize];
            let Node { height, class, .. } = nodes[edge.to as usize];
            let from = &mut nodes[edge.from as usize];
            edge.next = std::mem::replace(&mut from.first_succ, index);
            from.height = from.height.max(height + u32::from(from.latency) * u32::from(edge.carries));
            if edge.carries & (class != Class::Other) & (from.class == Class::Other) {
                from.class = Class::Address;
            }
        }
        for read in &mut reads[region.reads.start as usize..region.reads.end as usize] {
            let dies = lives.dwords[read.dword as usize].last < region.positions.end;
            read.weight = plus([0; 2], read.weight, dies.into());
        }
    }
}
