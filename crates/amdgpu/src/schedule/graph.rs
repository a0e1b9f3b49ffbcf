//! What must precede what.
//!
//! Operands are looked at in one walk. What depends on later code is added by sweeps over flat lists.

use std::ops::Range;

use wavelift_isa::Unit;
use wavelift_mir::{Block, Function, Inst, Operand, Reg};

use super::groups::find_groups;
use super::lives::{Dword, Lives, Place, Read, dwords_of};
use super::pressure::Change;
use super::timing::{BRIEF, Timing};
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

/// The most urgent first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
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
    pub growth: Change,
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
    open: OpenRegion,
}

/// The region that is being built.
#[derive(Default)]
struct OpenRegion {
    first: u32,
    first_read: usize,
    /// The dwords that it defines so far.
    defined: u32,
    has_slow_result: bool,
}

/// The node that is being built.
struct OpenNode {
    /// One more than its number.
    name: u32,
    /// That of the instruction at hand.
    place: Place,
    /// The name of the source of its latest edge. A run of edges from one node is made only once.
    latest_source: u32,
    growth: Change,
    latency: u16,
    class: Class,
    /// Absent if nothing may cross it.
    touch: Option<Touch>,
}

impl OpenNode {
    /// Takes in an instruction that may be more than arithmetic.
    #[inline]
    fn add_effects(&mut self, function: &Function, machine: &Amdgpu, inst: Inst) {
        self.touch = self.touch.zip(touch(function, machine, inst)).map(|(a, b)| a.union(b));
        let unit = real_opcode(function, inst).map(|opcode| opcode.info().unit());
        let is_slow = unit.is_some_and(|unit| !matches!(unit, Unit::Salu | Unit::Valu));
        if is_slow && function.defs(inst).iter().any(|def| def.as_reg().is_some()) {
            self.class = Class::Load;
        }
    }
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
        self.edges.reserve(2 * count);
        self.reads.reserve(3 * count);
        self.open = OpenRegion::default();
        for block in function.blocks.keys() {
            self.add_block(function, machine, lives, block);
        }
        lives.finish(function, |dword| {
            if let Some(node) = self.nodes.get_mut(dword.definer.wrapping_sub(1) as usize) {
                node.growth -= dword.weight.times(dword.last < node.insts.end);
            }
        });
        let regions = std::mem::take(&mut self.regions);
        regions.iter().for_each(|region| self.complete(region));
        self.regions = regions;
    }

    #[inline(never)]
    fn add_block(&mut self, function: &Function, machine: &Amdgpu, lives: &mut Lives, block: Block) {
        let (insts, offset) = (&function.blocks[block].insts[..], self.insts.len() as u32);
        let (timing, mut place) = (Timing::new(&machine.target), lives.layout.place(block, offset));
        self.insts.extend_from_slice(insts);
        let phis = function.phis(block);
        for &phi in phis {
            let results = function.defs(phi).iter().filter_map(|def| def.as_reg());
            results.for_each(|reg| _ = lives.define(function, reg, &place, 0));
            place.position += 1;
        }
        let body = &insts[phis.len()..];
        find_groups(function, machine, body, &mut self.groups);
        let helpers_may_leave =
            self.is_pixel_shader && body.iter().any(|&inst| takes_derivatives(function, inst));
        let (mut group, mut done) = (self.groups.pop().unwrap_or_default(), 0);
        while done < body.len() {
            let mut own = std::slice::from_ref(&body[done]);
            let is_crossable = if done == group.start && !group.is_empty() {
                own = &body[std::mem::replace(&mut group, self.groups.pop().unwrap_or_default())];
                self.add_group(function, machine, timing, lives, own, place)
            } else {
                self.add_node(function, machine, timing, lives, own, place)
            };
            let may_move = is_crossable
                && !(helpers_may_leave && own.iter().any(|&inst| sees_helpers(function, machine, inst)));
            (done, place.position) = (done + own.len(), place.position + own.len() as u32);
            if !may_move || done == body.len() || self.is_full() {
                self.close_region(block, offset, self.nodes.len() as u32 - u32::from(!may_move));
            }
        }
    }

    fn is_full(&self) -> bool {
        self.nodes.len() - self.open.first as usize == MOST_NODES
            || self.open.defined >= MOST_DWORDS
            || self.reads.len() - self.open.first_read >= MOST_READS
    }

    /// Makes a region of the open nodes before `end`, in the block that starts at the position `offset`.
    #[inline(never)]
    fn close_region(&mut self, block: Block, offset: u32, end: u32) {
        if let [first, .., last] = slice(&self.nodes, &(self.open.first..end)) {
            self.regions.push(Region {
                block,
                start: first.insts.start - offset,
                positions: first.insts.start..last.insts.end,
                first: self.open.first,
                end,
                has_slow_result: self.open.has_slow_result,
                preds: first.preds.start..last.preds.end,
                reads: first.reads.start..last.reads.end,
            });
        }
        self.open = OpenRegion {
            first: self.nodes.len() as u32,
            first_read: self.reads.len(),
            ..OpenRegion::default()
        };
        for chain in &mut self.chains {
            chain.writes.clear();
            chain.reads.clear();
        }
    }

    /// With this apart, a node of one instruction needs no loop.
    #[inline(never)]
    fn add_group(
        &mut self,
        function: &Function,
        machine: &Amdgpu,
        timing: Timing,
        lives: &mut Lives,
        insts: &[Inst],
        place: Place,
    ) -> bool {
        self.add_node(function, machine, timing, lives, insts, place)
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
        place: Place,
    ) -> bool {
        let (number, preds, reads) =
            (self.nodes.len() as u32, self.edges.len() as u32, self.reads.len() as u32);
        let mut node = OpenNode {
            name: number + 1,
            place,
            latest_source: 0,
            growth: Change::NONE,
            latency: 0,
            class: Class::Other,
            touch: Some(Touch::default()),
        };
        for &inst in insts {
            let (defs, uses) = function.defs_and_uses(inst);
            let is_plain = is_arithmetic(function, inst);
            node.latency = timing.latency(function[inst].opcode).max(node.latency);
            self.open.has_slow_result |= (node.latency > BRIEF) & !defs.is_empty();
            let names_physical =
                self.add_uses(lives, &mut node, uses) | self.add_defs(function, lives, &mut node, defs);
            if names_physical || !is_plain {
                node.add_effects(function, machine, inst);
            }
            node.place.position += 1;
        }
        if let Some(touch) = node.touch.filter(|&touch| touch != Touch::default()) {
            let is_plain = insts.len() == 1 && touch != Touch::EVERYTHING;
            self.chain(function, number, is_plain.then_some(insts[0]), touch);
        }
        self.nodes.push(Node {
            class: node.class,
            latency: node.latency,
            height: node.latency.into(),
            growth: node.growth,
            insts: place.position..node.place.position,
            preds: preds..self.edges.len() as u32,
            reads: reads..self.reads.len() as u32,
            first_succ: NO_EDGE,
        });
        node.touch.is_some()
    }

    /// Says whether any is a physical register.
    #[inline(always)]
    fn add_uses(&mut self, lives: &mut Lives, node: &mut OpenNode, uses: &[Operand]) -> bool {
        let mut names_physical = false;
        for operand in uses {
            let &Operand::Reg(reg) = operand else {
                names_physical |= matches!(operand, Operand::Phys(_));
                continue;
            };
            let own = dwords_of(reg, &lives.firsts);
            if reg.size == 1 {
                let dword = &mut lives.dwords[own.start];
                dword.extend(&node.place, &lives.layout);
                self.add_read(node, dword, own.start);
            } else {
                self.add_reads_of_tuple(lives, node, own);
            }
        }
        names_physical
    }

    #[inline(never)]
    fn add_reads_of_tuple(&mut self, lives: &mut Lives, node: &mut OpenNode, own: Range<usize>) {
        for (index, dword) in (own.start..).zip(&mut lives.dwords[own]) {
            dword.extend(&node.place, &lives.layout);
            self.add_read(node, dword, index);
        }
    }

    #[inline(always)]
    fn add_read(&mut self, node: &mut OpenNode, dword: &mut Dword, index: usize) {
        if std::mem::replace(&mut dword.latest_user, node.name) != node.name {
            self.reads.push(Read { node: node.name - 1, dword: index as u32 });
            if (dword.definer > self.open.first) & (dword.definer != node.latest_source) {
                node.latest_source = dword.definer;
                self.edges.push(Edge { carries: true, ..Edge::order(dword.definer - 1, node.name - 1) });
            }
        }
    }

    /// Says whether any is a physical register.
    #[inline(always)]
    fn add_defs(
        &mut self,
        function: &Function,
        lives: &mut Lives,
        node: &mut OpenNode,
        defs: &[Operand],
    ) -> bool {
        let mut names_physical = false;
        for operand in defs {
            let &Operand::Reg(reg) = operand else {
                names_physical |= matches!(operand, Operand::Phys(_));
                continue;
            };
            node.growth += lives.define(function, reg, &node.place, node.name);
            self.open.defined += u32::from(reg.size);
            if node.place.is_in_loop() {
                self.follow_old_values(lives, node, reg);
            }
        }
        names_physical
    }

    /// Going ahead of the last reader of the value that `reg` replaces would cost a copy in every iteration.
    #[inline]
    fn follow_old_values(&mut self, lives: &Lives, node: &mut OpenNode, reg: Reg) {
        for dword in &lives.dwords[lives.of(reg.into())] {
            if let Some(old) = dword.replaces.checked_sub(1)
                && let reader = lives.dwords[old as usize].latest_user
                && (self.open.first + 1..node.name).contains(&reader)
            {
                node.latest_source = reader;
                self.edges.push(Edge::order(reader - 1, node.name - 1));
            }
        }
    }

    #[inline(never)]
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

    /// Turns the edges round, and passes heights and classes back along them.
    #[inline(never)]
    fn complete(&mut self, region: &Region) {
        let (nodes, Range { start, end }) = (&mut self.nodes[..], region.preds.clone());
        let mut index = end;
        for edge in self.edges[start as usize..end as usize].iter_mut().rev() {
            index -= 1;
            let Node { height, class, .. } = nodes[edge.to as usize];
            let from = &mut nodes[edge.from as usize];
            edge.next = std::mem::replace(&mut from.first_succ, index);
            from.height = from.height.max(height + u32::from(from.latency) * u32::from(edge.carries));
            let is_address = edge.carries & (class != Class::Other);
            from.class = from.class.min(if is_address { Class::Address } else { Class::Other });
        }
    }
}
