//! Decides what to spill, in one sweep over the layout, and where in memory it goes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::EntityRef;
use wavelift_mir::{Bank, Block, Function, Inst, Machine, Opcode, Operand, Part, Point, Segment};

use super::{Goal, first_target};
use crate::assign::Problem;
use crate::coalesce::{Tuple, for_each_copy};
use crate::contracts::Clobber;

const NEVER: u32 = u32::MAX;

/// What making a constant again costs, next to a load or a store.
const REMAKE_COST: f32 = 0.125;

/// From this many registers over the target on, victims are chosen together.
const CROWD: usize = 16;

/// An instruction's need to have a part in a register.
#[derive(Clone, Copy)]
struct Access {
    part: Part,
    block: Block,
    during: Segment,
    reads: bool,
    /// The next access to the same column.
    next: u32,
}

#[derive(Clone, Copy)]
pub(super) struct PartPlan {
    /// The part whose definition put this value in the column. Copies within a column change nothing.
    pub origin: Part,
    /// The instruction that makes it from constants, if one does.
    pub recipe: Option<Inst>,
    /// Whether it must be in memory if its bundle is spilled.
    pub stored: bool,
}

#[derive(Clone, Copy, Default)]
struct Column {
    next_access: u32,
    /// It is in a register before this point, and cannot be evicted before `pinned_until`.
    resident_until: Point,
    pinned_until: Point,
    listed: bool,
    /// Whether it holds anything but constants.
    needs_memory: bool,
    /// The rest is kept in a bundle's first column. This is the cost of not having it in registers between
    /// blocks.
    spill_cost: f32,
    spilled: bool,
    cell: u32,
}

#[derive(Default)]
pub(super) struct Plan {
    pub parts: Vec<PartPlan>,
    /// The points at which columns leave their registers, in order.
    pub evictions: Vec<(Point, Part)>,
    /// Whether every column leaves after every instruction.
    pub evicts_always: bool,
    /// The dwords of memory needed.
    pub cell_count: u32,
    /// The cells below this hold whole-wave values, and never any other.
    pub whole_cells: u32,
    columns: Vec<Column>,
    accesses: Vec<Access>,
    /// The columns that may be resident.
    listed: Vec<Part>,
}

impl Plan {
    pub fn compute(
        &mut self,
        function: &Function,
        machine: &dyn Machine,
        problem: Problem<'_>,
        goal: Goal,
    ) -> bool {
        let count = problem.bundles.part_count();
        self.evicts_always = goal == Goal::Everything;
        self.parts.clear();
        self.parts.extend((0..count as Part).map(|origin| PartPlan {
            origin,
            recipe: None,
            stored: self.evicts_always,
        }));
        self.columns.clear();
        self.columns.resize(count, Column { next_access: NEVER, ..Column::default() });
        self.evictions.clear();
        self.accesses.clear();

        for (block, data) in function.blocks.iter() {
            for &inst in &data.insts[function.phis(block).len()..] {
                self.add_accesses(function, machine, problem, block, inst);
            }
        }
        self.find_costs(problem);
        let met = match goal {
            Goal::Pressure(target) => self.sweep(problem, target.into(), true),
            Goal::PressureWithoutMemory(target) => self.sweep(problem, target.into(), false),
            Goal::Everything => {
                problem.bundles().for_each(|bundle| self.columns[bundle.first as usize].spilled = true);
                true
            }
        };
        self.assign_cells(problem);
        met
    }

    /// The dword of memory that stands for a part's column, if its bundle is spilled.
    pub fn cell(&self, problem: Problem<'_>, part: Part) -> Option<u32> {
        let first = problem.bundles.bundle(part).first;
        let bundle = &self.columns[first as usize];
        bundle.spilled.then(|| bundle.cell + problem.bundles.column(part) - first)
    }

    fn origin_mut(&mut self, part: Part) -> &mut PartPlan {
        let origin = self.parts[part as usize].origin;
        &mut self.parts[origin as usize]
    }

    fn add_accesses(
        &mut self,
        function: &Function,
        machine: &dyn Machine,
        problem: Problem<'_>,
        block: Block,
        inst: Inst,
    ) {
        let is_ours = |&operand: &Operand| function.bank(operand).is_some_and(|it| it.file() == problem.file);
        if !function.operands(inst).iter().any(is_ours) {
            return;
        }
        let read = problem.live.indexes().of(inst);
        let constraints = function.constraints(machine, inst);
        let mut add = |operand, start, end, reads| {
            let during = Segment { start, end };
            self.accesses.extend(parts(problem, operand).map(|part| Access {
                part,
                block,
                during,
                reads,
                next: NEVER,
            }));
        };
        let opcode = function[inst].opcode;
        for (index, &operand) in function.uses(inst).iter().enumerate() {
            // A holder has been written to, and must stay until it is stored.
            let lasts = constraints.clobbers(index) || opcode == Opcode::SpillToLane;
            add(operand, read, read + 1 + u32::from(lasts), true);
        }
        function.defs(inst).iter().for_each(|&operand| add(operand, read + 1, read + 2, false));

        if opcode == Opcode::SpillToLane {
            parts(problem, function.uses(inst)[1]).for_each(|part| self.parts[part as usize].recipe = None);
        }
        if matches!(opcode, Opcode::Copy | Opcode::Collect) {
            for_each_copy(function, inst, |to, from| {
                for (to, from) in parts(problem, to).zip(parts(problem, from)) {
                    if problem.bundles.column(to) == problem.bundles.column(from) {
                        self.parts[to as usize].origin = self.parts[from as usize].origin;
                    }
                }
            });
        }
        let is_constant = |operand: &Operand| !matches!(operand, Operand::Reg(_) | Operand::Phys(_));
        // A tuple is made again as a whole, for which the last resort may have no room.
        if let &[def] = function.defs(inst)
            && (def.size() == 1 || !self.evicts_always)
            && (constraints.rematerializable || matches!(opcode, Opcode::Copy | Opcode::Collect))
            && function.uses(inst).iter().all(is_constant)
        {
            parts(problem, def).for_each(|part| self.parts[part as usize].recipe = Some(inst));
        }
    }

    /// Links each column's accesses, and finds what spilling each bundle would store and cost at the least.
    fn find_costs(&mut self, problem: Problem<'_>) {
        let Problem { live, bundles, .. } = problem;
        for part in 0..live.part_count() {
            self.origin_mut(part).stored |= live.leaves_block(part);
        }
        for incoming in &bundles.incoming {
            parts(problem, incoming.value).for_each(|part| self.origin_mut(part).stored = true);
        }
        for part in 0..bundles.part_count() as Part {
            self.columns[bundles.column(part) as usize].needs_memory |=
                self.origin_mut(part).recipe.is_none();
        }
        for index in (0..self.accesses.len()).rev() {
            let column = &mut self.columns[bundles.column(self.accesses[index].part) as usize];
            self.accesses[index].next = std::mem::replace(&mut column.next_access, index as u32);
        }
        let mut latest_block = vec![None; bundles.part_count()];
        for &Access { part, block, reads, .. } in &self.accesses {
            let first_in_block = latest_block[bundles.column(part) as usize].replace(block) != Some(block);
            if if reads { first_in_block } else { self.parts[part as usize].stored } {
                let bundle = bundles.bundle(part);
                self.columns[bundle.first as usize].spill_cost +=
                    frequency(problem, block) / f32::from(bundle.size);
            }
        }
    }

    fn sweep(&mut self, problem: Problem<'_>, target: usize, may_store: bool) -> bool {
        let Problem { live, bundles, clobbers, options, file, limit } = problem;
        // Those of fixed registers have no column.
        let mut segments = Vec::new();
        for column in problem.bundles().flat_map(Tuple::parts) {
            segments.extend(bundles.columns.segments(column).map(|segment| (segment, Some(column))));
        }
        let fixed = live.fixed().iter().filter(|fixed| fixed.file == file && fixed.index < limit);
        segments.extend(
            fixed.filter(|fixed| !options.is_reserved(file, fixed.index)).map(|fixed| (fixed.segment, None)),
        );
        segments.sort_by_key(|(segment, _)| segment.start);

        self.listed.clear();
        let mut starting = segments.iter().peekable();
        let mut fixed_ends = Vec::new();
        let mut clobbers = clobbers.iter().peekable();
        // A margin that was added for the sake of tuples is needed among the survivors of a clobber too.
        let margin = if may_store { usize::from(first_target(options, file)) - target } else { 0 };
        let (mut block, mut access) = (Block::new(0), 0);
        let mut point = 0;
        while point < live.indexes().limit() {
            while point >= live.indexes().end(block) {
                block = Block::new(block.index() + 1);
            }
            while let Some(&(segment, column)) = starting.next_if(|(segment, _)| segment.start == point) {
                match column {
                    Some(column) if self.cell(problem, column).is_none() => self.keep(column, segment.end),
                    Some(_) => {}
                    None => fixed_ends.push(segment.end),
                }
            }
            while self.accesses.get(access).is_some_and(|access| access.during.start == point) {
                self.visit(problem, self.accesses[access]);
                access += 1;
            }
            fixed_ends.retain(|&end| end > point);
            let mut room = target.saturating_sub(fixed_ends.len());
            clobbers.next_if(|clobber| clobber.segment.end <= point);
            if let Some(clobber) = clobbers.peek().filter(|clobber| clobber.segment.start <= point) {
                room = room.min(survivors(problem, clobber).saturating_sub(margin));
            }
            if self.exceeds(room + CROWD, point) {
                self.thin_out(problem, block, point, room, may_store);
            }
            while self.exceeds(room, point) {
                let candidates = self.candidates(problem, block, point, may_store);
                match candidates.reduce(|best, next| if next.0 > best.0 { next } else { best }) {
                    Some((_, victim)) => _ = self.evict(problem, victim, block, point),
                    // The instruction's own operands may be over the target and still under the limit.
                    None if may_store => break,
                    None => return false,
                }
            }
            // Until more is wanted or there is less room, what fits now goes on fitting.
            let changes = [
                starting.peek().map(|(segment, _)| segment.start),
                self.accesses.get(access).map(|access| access.during.start),
                clobbers.peek().map(|clobber| clobber.segment.start),
                (self.listed.len() > room).then_some(point),
            ];
            point = changes.into_iter().flatten().min().unwrap_or(NEVER).max(point + 1);
        }
        true
    }

    fn keep(&mut self, column: Part, until: Point) {
        let data = &mut self.columns[column as usize];
        data.resident_until = data.resident_until.max(until);
        if !std::mem::replace(&mut data.listed, true) {
            self.listed.push(column);
        }
    }

    /// The point after a column's next access, if that reads it in this block.
    fn wanted_until(&self, column: Part, block: Block) -> Option<Point> {
        let next = self.accesses.get(self.columns[column as usize].next_access as usize)?;
        (next.reads && next.block == block).then_some(next.during.end)
    }

    fn visit(&mut self, problem: Problem<'_>, access: Access) {
        let column = problem.bundles.column(access.part);
        let data = &mut self.columns[column as usize];
        let was_resident = data.resident_until > access.during.start;
        data.next_access = access.next;
        data.pinned_until = data.pinned_until.max(access.during.end);
        self.keep(column, access.during.end);
        if self.cell(problem, column).is_some() {
            self.origin_mut(access.part).stored |= access.reads && !was_resident;
            self.keep(column, self.wanted_until(column, access.block).unwrap_or(0));
        }
    }

    /// Whether more than `target` columns are resident. Those that have left are dropped only when it
    /// matters.
    fn exceeds(&mut self, target: usize, point: Point) -> bool {
        if self.listed.len() > target {
            self.listed.retain(|&column| {
                let data = &mut self.columns[column as usize];
                data.listed = data.resident_until > point;
                data.listed
            });
        }
        self.listed.len() > target
    }

    /// The point of a column's next access, or else the end of its life.
    fn next_point(&self, column: Part) -> Point {
        let data = &self.columns[column as usize];
        self.accesses.get(data.next_access as usize).map_or(data.resident_until, |next| next.during.start)
    }

    /// Each column that may leave, with how long it would free a register for what that costs.
    fn candidates(
        &self,
        problem: Problem<'_>,
        block: Block,
        point: Point,
        may_store: bool,
    ) -> impl Iterator<Item = (f32, Part)> {
        let here = frequency(problem, block);
        self.listed.iter().filter_map(move |&column| {
            let data = &self.columns[column as usize];
            let tuple = problem.bundles.bundle(column);
            let needs_memory = |column: Part| self.columns[column as usize].needs_memory;
            if data.pinned_until > point || !may_store && tuple.parts().any(needs_memory) {
                return None;
            }
            let bundle = &self.columns[tuple.first as usize];
            let cost = if bundle.spilled {
                here
            } else {
                bundle.spill_cost.max(2.0 * here * f32::from(self.wanted_until(column, block).is_some()))
            };
            let cost = (cost + 0.5) * if data.needs_memory { 1.0 } else { REMAKE_COST };
            Some(((self.next_point(column) - point) as f32 / cost, column))
        })
    }

    /// Makes most of the room with one ranking. One for each victim would take quadratic time after many phis.
    fn thin_out(&mut self, problem: Problem<'_>, block: Block, point: Point, room: usize, may_store: bool) {
        let mut ranking: Vec<_> = self.candidates(problem, block, point, may_store).collect();
        ranking.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut excess = self.listed.len() - room - CROWD;
        for (_, victim) in ranking {
            if excess > 0 && self.columns[victim as usize].resident_until > point {
                excess = excess.saturating_sub(self.evict(problem, victim, block, point));
            }
        }
    }

    /// Evicts a column, with those of its bundle that are needed no sooner, so that tuples stay whole. Says
    /// how many leave at once.
    fn evict(&mut self, problem: Problem<'_>, victim: Part, block: Block, point: Point) -> usize {
        let bundle = problem.bundles.bundle(victim);
        self.columns[bundle.first as usize].spilled = true;
        let (needed, mut left) = (self.next_point(victim), 0);
        for column in bundle.parts() {
            let Column { resident_until, pinned_until, .. } = self.columns[column as usize];
            let wanted_until = self.wanted_until(column, block).unwrap_or(0);
            if resident_until <= point {
                continue;
            }
            self.columns[column as usize].resident_until =
                if pinned_until <= point && self.next_point(column) >= needed {
                    self.evictions.push((point, column));
                    point
                } else {
                    wanted_until.max(pinned_until)
                };
            left += usize::from(self.columns[column as usize].resident_until <= point);
        }
        left
    }

    /// Gives the spilled bundles their memory. One takes over from another of its kind whose life is over.
    fn assign_cells(&mut self, problem: Problem<'_>) {
        let in_memory = |bundle: &Tuple| {
            self.columns[bundle.first as usize].spilled
                && bundle.parts().any(|column| self.columns[column as usize].needs_memory)
        };
        let mut bundles: Vec<_> = problem
            .bundles()
            .filter(in_memory)
            .map(|bundle| (problem.bundles.hull(bundle), bundle))
            .collect();
        let kind = |bundle: &Tuple| (bundle.bank == Bank::WholeWave, bundle.size);
        bundles.sort_by_key(|(hull, bundle)| (Reverse(kind(bundle)), hull.start));
        (self.cell_count, self.whole_cells) = (0, 0);
        for group in bundles.chunk_by(|a, b| kind(&a.1) == kind(&b.1)) {
            let mut taken = BinaryHeap::new();
            for (hull, bundle) in group {
                let cell = match taken.peek() {
                    Some(&Reverse((end, cell))) if end <= hull.start => {
                        taken.pop();
                        cell
                    }
                    _ => self.cell_count,
                };
                self.cell_count = self.cell_count.max(cell + u32::from(bundle.size));
                self.columns[bundle.first as usize].cell = cell;
                taken.push(Reverse((hull.end, cell)));
            }
            if group[0].1.bank == Bank::WholeWave {
                self.whole_cells = self.cell_count;
            }
        }
    }
}

/// How many registers keep their values across a clobber.
fn survivors(Problem { options, file, .. }: Problem<'_>, clobber: &Clobber) -> usize {
    let lost = clobber.registers | clobber.pinned | options.reserved.iter().copied().collect();
    (0..options.limit(file)).filter(|&index| !lost.contains(file, index)).count()
}

/// The parts of an operand, if it is a virtual register of the file being spilled.
#[inline]
pub(super) fn parts(problem: Problem<'_>, operand: Operand) -> std::ops::Range<Part> {
    let first = operand.as_reg().and_then(|reg| problem.live.part(reg));
    let first = first.filter(|&part| problem.bundles.bundle(part).bank.file() == problem.file);
    first.map_or(0..0, |first| first..first + u32::from(operand.size()))
}

/// A guess at how often a block runs.
fn frequency(problem: Problem<'_>, block: Block) -> f32 {
    (1u64 << (3 * problem.bundles.depths[block.index()].min(12))) as f32
}
