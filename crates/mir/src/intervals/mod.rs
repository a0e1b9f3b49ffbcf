//! Live intervals, one for each dword of each virtual register, on the graph that its bank lives on.
//!
//! - A definition starts at its instruction's write point, and covers that point even if nothing reads it.
//! - A use lasts through the read point, or through the write point if it is an early clobber.
//! - A tied use ends, and its definition starts, just before the read point, where a copy may join them.
//! - A phi's value ends just before the predecessor's terminator, for the same reason.
//!
//! Most values never leave their block and are done after one forward walk. The others are traced back from
//! their uses in batches, over only the blocks that a batch spans.

mod trace;

use cranelift_entity::EntityRef;

use crate::{Block, File, Function, Graph, Inst, Machine, Opcode, Operand, Phys, Point};
use crate::{Reg, SlotIndexes, VReg};
use trace::{BATCH, Terrain, Tracer};

/// One dword of a virtual register. The parts of a tuple have consecutive numbers.
pub type Part = u32;

const NONE: u32 = u32::MAX;

/// The points from `start` up to, but without, `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Segment {
    /// Its first point.
    pub start: Point,
    /// The point after its last.
    pub end: Point,
}

/// A stretch over which an operand keeps a physical register busy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fixed {
    /// The register's file, never [`File::Special`].
    pub file: File,
    /// The register's number.
    pub index: u16,
    /// When it is busy.
    pub segment: Segment,
}

#[derive(Clone, Copy, Debug)]
struct PartData {
    vreg: VReg,
    /// The defining block, and the part's life there as far as the uses in that block go.
    block: Block,
    local: Segment,
    used: bool,
    /// The head of its list of uses in other blocks.
    far_uses: u32,
    /// Its whole interval in the pool of segments, if it has such uses.
    pooled: (u32, u32),
}

impl PartData {
    #[inline(always)]
    fn note_use(&mut self, block: Block, end: Point, far_uses: &mut Vec<FarUse>) {
        self.used = true;
        if self.block == block {
            self.local.end = self.local.end.max(end);
            return;
        }
        match far_uses.get_mut(self.far_uses as usize) {
            Some(latest) if latest.block == block => latest.end = latest.end.max(end),
            _ => {
                let next = std::mem::replace(&mut self.far_uses, far_uses.len() as u32);
                far_uses.push(FarUse { block, end, next });
            }
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct FarUse {
    block: Block,
    end: Point,
    next: u32,
}

/// Where each value of a function in SSA form is live.
#[derive(Clone, Debug, Default)]
pub struct LiveIntervals {
    pub(crate) indexes: SlotIndexes,
    first_parts: Vec<Part>,
    parts: Vec<PartData>,
    far_uses: Vec<FarUse>,
    segments: Vec<Segment>,
    fixed: Vec<Fixed>,
    /// For each physical register, its latest entry in `fixed`.
    latest_fixed: [Vec<u32>; 3],
    /// For each graph, the parts that leave their blocks.
    traced: [Vec<Part>; 2],
    joins: Vec<(Block, Inst)>,
    tracer: Tracer,
}

impl LiveIntervals {
    /// Numbers a function without gaps and finds its intervals. Uses that nothing defines are ignored.
    pub fn compute(&mut self, function: &Function, machine: &dyn Machine) {
        self.compute_with_step(function, machine, 2);
    }

    pub(crate) fn compute_with_step(&mut self, function: &Function, machine: &dyn Machine, step: u32) {
        self.indexes.compute(function, step);
        self.find(function, machine);
    }

    /// Finds the intervals in the present numbering.
    pub(crate) fn find(&mut self, function: &Function, machine: &dyn Machine) {
        self.first_parts.clear();
        self.first_parts.resize(function.regs.len(), NONE);
        self.parts.clear();
        self.parts.reserve(2 * function.regs.len());
        self.far_uses.clear();
        self.far_uses.reserve(function.regs.len());
        self.segments.clear();
        self.fixed.clear();
        self.joins.clear();
        self.latest_fixed.iter_mut().for_each(Vec::clear);

        for (block, data) in function.blocks.iter() {
            for &inst in &data.insts {
                self.record(function, machine, block, inst, |_| true);
            }
        }
        for &phi in function.blocks.keys().flat_map(|block| function.phis(block)) {
            self.record_phi(function, phi, |_| true);
        }
        self.trace_from(function, 0);
    }

    /// Finds one register's interval again, from all the instructions that name it, in the order of their
    /// points. It gets new parts.
    pub(crate) fn refresh(
        &mut self,
        function: &Function,
        machine: &dyn Machine,
        vreg: VReg,
        mentions: &[(Block, Inst)],
    ) {
        let first = self.part_count();
        self.first_parts.resize(function.regs.len(), NONE);
        self.first_parts[vreg.index()] = NONE;
        let is_ours = |operand: Operand| operand.as_reg().is_some_and(|reg| reg.vreg == vreg);
        for &(block, inst) in mentions {
            self.record(function, machine, block, inst, is_ours);
        }
        for &(_, phi) in mentions.iter().filter(|&&(_, inst)| function[inst].opcode == Opcode::Phi) {
            self.record_phi(function, phi, is_ours);
        }
        self.trace_from(function, first);
    }

    /// The numbering that the intervals are in.
    #[inline]
    pub fn indexes(&self) -> &SlotIndexes {
        &self.indexes
    }

    /// The number of parts. Until an edit, they are numbered in the order of their definitions.
    pub fn part_count(&self) -> u32 {
        self.parts.len() as u32
    }

    /// The first part of a register or slice, if anything defines it.
    #[inline]
    pub fn part(&self, reg: Reg) -> Option<Part> {
        let first = *self.first_parts.get(reg.vreg.index())?;
        (first != NONE).then(|| first + u32::from(reg.offset))
    }

    /// The register that a part belongs to.
    #[inline]
    pub fn vreg(&self, part: Part) -> VReg {
        self.parts[part as usize].vreg
    }

    /// Whether nothing reads a part.
    pub fn is_unused(&self, part: Part) -> bool {
        !self.parts[part as usize].used
    }

    /// Whether a part is read outside the block that defines it.
    pub fn leaves_block(&self, part: Part) -> bool {
        self.parts[part as usize].far_uses != NONE
    }

    /// Where a part is live, in order. A hole that holds only blocks outside the part's graph is filled.
    #[inline]
    pub fn segments(&self, part: Part) -> &[Segment] {
        let data = &self.parts[part as usize];
        match data.far_uses {
            NONE => std::slice::from_ref(&data.local),
            _ => &self.segments[data.pooled.0 as usize..data.pooled.1 as usize],
        }
    }

    /// Where operands keep physical registers busy.
    pub fn fixed(&self) -> &[Fixed] {
        &self.fixed
    }

    /// The phis, copies, tuples, ties and accumulations, in the order of the layout until an edit.
    pub fn joins(&self) -> &[(Block, Inst)] {
        &self.joins
    }

    /// Notes an instruction's definitions and, unless it is a phi, its uses.
    #[inline]
    fn record(
        &mut self,
        function: &Function,
        machine: &dyn Machine,
        block: Block,
        inst: Inst,
        wanted: impl Fn(Operand) -> bool,
    ) {
        let (read, (defs, uses)) = (self.indexes.of(inst), function.defs_and_uses(inst));
        let constraints = function.constraints(machine, inst);
        let (opcode, tie) = (function[inst].opcode, function.tie(inst, constraints));
        if tie.is_some()
            || constraints.accumulates
            || matches!(opcode, Opcode::Phi | Opcode::Copy | Opcode::Collect)
        {
            self.joins.push((block, inst));
        }
        if tie.is_some() || constraints.early_clobber != 0 {
            for (index, &operand) in uses.iter().enumerate().filter(|&(_, &operand)| wanted(operand)) {
                let is_tied = tie.is_some_and(|tie| tie.covers(index, operand));
                let end = if is_tied { read } else { read + 1 + u32::from(constraints.clobbers(index)) };
                self.record_operand(operand, block, end);
            }
        } else if !matches!(opcode, Opcode::Phi) {
            for &operand in uses.iter().filter(|&&operand| wanted(operand)) {
                self.record_operand(operand, block, read + 1);
            }
        }
        let mut start = read + u32::from(tie.is_none());
        for &operand in defs {
            let local = Segment { start, end: read + 2 };
            match operand {
                _ if !wanted(operand) => {}
                Operand::Reg(Reg { vreg, size, .. }) => {
                    self.first_parts[vreg.index()] = self.parts.len() as Part;
                    let data = PartData { vreg, block, local, used: false, far_uses: NONE, pooled: (0, 0) };
                    self.parts.push(data);
                    if size > 1 {
                        self.parts.extend(std::iter::repeat_n(data, usize::from(size) - 1));
                    }
                }
                Operand::Phys(reg) if reg.file != File::Special => {
                    reg.indices().for_each(|index| self.push_fixed(reg.file, index, local));
                }
                _ => {}
            }
            start = read + 1;
        }
    }

    fn record_phi(&mut self, function: &Function, phi: Inst, wanted: impl Fn(Operand) -> bool) {
        for (pred, value) in function.incoming(phi).filter(|&(_, value)| wanted(value)) {
            if let Operand::Reg(reg) = value {
                self.record_use(reg, pred, self.indexes.exit(function, pred));
            }
        }
    }

    #[inline(always)]
    fn record_operand(&mut self, operand: Operand, block: Block, end: Point) {
        match operand {
            Operand::Reg(reg) => self.record_use(reg, block, end),
            Operand::Phys(reg) => self.record_fixed_use(reg, block, end),
            _ => {}
        }
    }

    #[inline(always)]
    fn record_use(&mut self, reg: Reg, block: Block, end: Point) {
        // The parts of a register that nothing defines are out of range.
        let first = (self.first_parts[reg.vreg.index()] as usize).saturating_add(reg.offset.into());
        let Some([first, others @ ..]) = self.parts.get_mut(first..) else { return };
        first.note_use(block, end, &mut self.far_uses);
        if reg.size > 1 {
            for data in &mut others[..usize::from(reg.size) - 1] {
                data.note_use(block, end, &mut self.far_uses);
            }
        }
    }

    fn push_fixed(&mut self, file: File, index: u16, segment: Segment) {
        let latest = &mut self.latest_fixed[file as usize];
        latest.resize(latest.len().max(usize::from(index) + 1), NONE);
        latest[usize::from(index)] = self.fixed.len() as u32;
        self.fixed.push(Fixed { file, index, segment });
    }

    #[inline(never)]
    fn record_fixed_use(&mut self, reg: Phys, block: Block, end: Point) {
        if reg.file == File::Special {
            return;
        }
        let (block_start, limit) = (self.indexes.start(block), self.indexes.limit());
        for index in reg.indices() {
            let latest = self.latest_fixed[reg.file as usize].get(usize::from(index));
            match latest.and_then(|&latest| self.fixed.get_mut(latest as usize)) {
                Some(Fixed { segment, .. }) if segment.end > block_start => {
                    segment.end = segment.end.max(end)
                }
                // An input that is read after the entry block may be read again by a loop.
                _ => {
                    let end = if block_start == 0 { end } else { limit };
                    self.push_fixed(reg.file, index, Segment { start: 0, end });
                }
            }
        }
    }

    fn trace_from(&mut self, function: &Function, first: Part) {
        self.traced.iter_mut().for_each(Vec::clear);
        for (part, data) in (first..).zip(&self.parts[first as usize..]) {
            if data.far_uses != NONE {
                self.traced[function.regs[data.vreg].bank.graph() as usize].push(part);
            }
        }
        for graph in [Graph::Lane, Graph::Wave] {
            let terrain = Terrain { function, graph, indexes: &self.indexes, far_uses: &self.far_uses };
            for batch in self.traced[graph as usize].chunks(BATCH) {
                self.tracer.run(terrain, batch, &mut self.parts, &mut self.segments);
            }
        }
    }
}
