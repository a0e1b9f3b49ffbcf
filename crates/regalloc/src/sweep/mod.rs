//! Assigns a function in one walk from its end to its start, or gives up.
//!
//! A value gets registers where the walk first meets it, which is its last use, and gives them back at its
//! definition. So it keeps them through any holes in its life, and to the end of each loop that it enters. No
//! intervals are needed, and a copy disappears where its source dies in it and can take the destination's place.
//!
//! Where registers run out, `evict` sends values to memory, and `spills` writes the code for that afterwards.
//!
//! The walk gives up on whole-wave values, and where it would spill too much or cannot make room. It changes nothing, so
//! `search` can then start from the same function.

mod allowance;
mod board;
mod evict;
mod fixed;
mod holes;
mod spills;
mod survey;
mod webs;

use cranelift_entity::EntityRef;
use wavelift_mir::{Bank, Block, Function, Graph, Inst, Machine, Opcode, Operand, Phys, Point, Reg};
use wavelift_mir::{Constraints, File, RegData, Segment, Tie};

use crate::assignment::{Assignment, Home};
use crate::coalesce::for_each_copy;
use crate::occupancy::Registers;
use crate::{Options, Usage};
use allowance::Allowance;
use board::{Board, Request, Touched, bits};
use evict::{Present, Visit};
use holes::Holes;
use spills::Spills;
use survey::{Survey, Value};
use webs::Webs;

/// A mask that lives for more points than this leaves VCC to the masks that come and go meanwhile.
const LONGEST_STAY_IN_VCC: u32 = 24;

/// The memory of a sweep.
#[derive(Default)]
pub(crate) struct Sweeper {
    survey: Survey,
    board: Board,
    webs: Webs,
    loops: Vec<(Segment, Touched)>,
    visits: Vec<Visit>,
    guests: Vec<Phys>,
    holes: Holes,
    spills: Spills,
}

impl Sweeper {
    pub fn run<M: Machine>(
        &mut self,
        function: &mut Function,
        machine: &M,
        options: &Options,
        assignment: &mut Assignment,
    ) -> Option<Usage> {
        self.walk(function, machine, options, assignment)?;
        let [scalar_spills, vector_spills, _] =
            if self.visits.is_empty() { [0; 3] } else { self.spill(function, machine, assignment)? };
        let usage = self.board.usage(options);
        let is_fixed =
            |vcc: Phys| self.survey.fixed.anywhere(vcc.file)[usize::from(vcc.index / 64)] & bits(vcc) != 0;
        let vcc = usage.vcc || options.vcc.is_some_and(is_fixed);
        Some(Usage { vcc, scalar_spills, vector_spills, ..usage })
    }

    fn walk<M: Machine>(
        &mut self,
        function: &Function,
        machine: &M,
        options: &Options,
        assignment: &mut Assignment,
    ) -> Option<()> {
        let Sweeper { survey, board, webs, loops, visits, guests, holes, .. } = self;
        survey.take(function)?;
        webs.find(function, survey);
        board.reset(options);
        loops.clear();
        visits.clear();
        guests.clear();
        holes.clear();
        assignment.clear();
        assignment.homes.resize(function.regs.len(), None);
        let (vcc, calm) = (options.vcc, survey.fixed.calm_before(Point::MAX));
        let present = Present { point: Point::MAX, inst: Inst::new(0) };
        let allowance = Allowance::new(function, options);
        let mut sweep = Sweep {
            function,
            machine,
            vcc,
            survey,
            board,
            loops,
            calm,
            block: function.entry(),
            present,
            visits,
            guests,
            holes,
            allowance,
            assignment,
        };
        function.blocks.keys().rev().try_for_each(|block| sweep.block(block, webs))?;
        webs.list_copies(assignment);
        Some(())
    }

    /// Gives the dwords that are stored, by file. Scalars go to vector registers that nothing else ever touches.
    #[inline(never)]
    fn spill(
        &mut self,
        function: &mut Function,
        machine: &dyn Machine,
        places: &mut Assignment,
    ) -> Option<[u32; 3]> {
        let Sweeper { survey, board, visits, spills, .. } = self;
        spills.lay_out(function, visits);
        spills.holders.clear();
        let fixed = survey.fixed.anywhere(File::Vector);
        for _ in 0..spills.cells[File::Scalar as usize].div_ceil(machine.lanes()) {
            spills.holders.push(board.take_untouched_vector(fixed)?);
        }
        spills.write(function, machine, visits, places);
        Some(spills.cells)
    }
}

struct Sweep<'a, M> {
    function: &'a Function,
    machine: &'a M,
    vcc: Option<Phys>,
    survey: &'a mut Survey,
    board: &'a mut Board,
    /// The loops around the walk, the outermost first.
    loops: &'a mut Vec<(Segment, Touched)>,
    /// From this point up to the walk no loop starts and no register is fixed. It may lag behind.
    calm: Point,
    block: Block,
    present: Present,
    visits: &'a mut Vec<Visit>,
    /// The registers of the visits that are for the present point alone.
    guests: &'a mut Vec<Phys>,
    holes: &'a mut Holes,
    allowance: Allowance,
    assignment: &'a mut Assignment,
}

impl<M: Machine> Sweep<'_, M> {
    fn block(&mut self, block: Block, webs: &mut Webs) -> Option<()> {
        let (function, extent) = (self.function, self.survey.extent(block));
        for &header in function.succs(Graph::Wave, block).iter().filter(|&&next| next <= block) {
            self.enter_loop(Segment { start: self.survey.extent(header).start, end: extent.end })?;
        }
        let (phis, others) = function.blocks[block].insts.split_at(function.phis(block).len());
        self.block = block;
        let mut read = extent.end;
        webs.values_at(read - 2).for_each(|value| self.protect(value, read - 2));
        for &inst in others.iter().rev() {
            read -= 2;
            self.present = Present { point: read, inst };
            self.instruction(inst, read)?;
            if read + 2 == extent.end {
                debug_assert!(function.defs(inst).is_empty(), "the webs would not see a terminator's result");
                webs.cross(self, read)?;
            }
            while let Some(registers) = self.guests.pop() {
                self.board.release(registers);
            }
        }
        self.present.point = extent.start;
        for &phi in phis {
            // A result that is only stored needs registers too.
            if function.defs(phi)[0].as_reg().is_some_and(|reg| self.value(reg).is_spilled) {
                self.write(function.defs(phi), extent.start + 2)?;
            }
        }
        phis.iter().for_each(|&phi| self.release(function.defs(phi)));
        webs.cross(self, extent.start)?;
        while let Some((_, outside)) = self.loops.pop_if(|(range, _)| range.start == extent.start) {
            self.board.leave_loop(&outside);
        }
        // A physical register that is read from the entry on would have to be kept out of every other block.
        (block == function.entry() || !self.board.has_fixed()).then_some(())
    }

    /// Fails if the loop is not within the innermost one.
    fn enter_loop(&mut self, range: Segment) -> Option<()> {
        let nests = self.loops.last().is_none_or(|(outer, _)| outer.start <= range.start);
        self.calm = self.calm.max(range.start);
        nests.then(|| self.loops.push((range, self.board.enter_loop())))
    }

    #[inline(always)]
    fn instruction(&mut self, inst: Inst, read: Point) -> Option<()> {
        let function = self.function;
        let ((defs, uses), constraints) =
            (function.defs_and_uses(inst), function.constraints(self.machine, inst));
        if writes_early(function, inst, constraints) {
            return self.early_writer(inst, read, function.tie(inst, constraints));
        }
        if let [Operand::Reg(def)] = *defs
            && let Ok(registers) = self.assignment.place(def)
        {
            self.board.release(registers);
        } else {
            self.write(defs, read + 2)?;
            self.release(defs);
        }
        if matches!(function[inst].opcode, Opcode::Copy | Opcode::Collect) {
            for_each_copy(function, inst, |to, from| self.try_sharing(from, to, read + 1));
        } else if let (true, &[sum], &[.., addend]) = (constraints.accumulates, defs, uses) {
            self.try_sharing(addend, sum, read + 1);
        }
        uses.iter().try_for_each(|&operand| self.read(operand, read + 1))
    }

    /// Keeps the uses apart from the definitions, but for a tied one.
    fn early_writer(&mut self, inst: Inst, read: Point, tie: Option<Tie>) -> Option<()> {
        let (defs, uses) = self.function.defs_and_uses(inst);
        self.write(defs, read + 2)?;
        for (index, &operand) in uses.iter().enumerate() {
            if !tie.is_some_and(|tie| tie.covers(index, operand)) {
                self.read(operand, read + 2)?;
            }
        }
        self.release(defs);
        tie.map_or(Some(()), |tie| {
            self.try_sharing(tie.value, tie.def, read);
            self.read(tie.value, read)
        })
    }

    /// Finds registers for the definitions that nothing reads from them, and frees the physical ones.
    #[inline]
    fn write(&mut self, defs: &[Operand], end: Point) -> Option<()> {
        for &def in defs {
            match def {
                Operand::Reg(reg) if self.assignment.home(reg.vreg).is_none() => {
                    self.admit_result(reg, end)?
                }
                Operand::Phys(reg) if reg.file != File::Special => self.board.unfix(reg),
                _ => {}
            }
        }
        Some(())
    }

    #[inline(always)]
    fn release(&mut self, defs: &[Operand]) {
        for registers in defs.iter().filter_map(|def| self.assignment.place(def.as_reg()?).ok()) {
            self.board.release(registers);
        }
    }

    /// Makes sure that an operand has registers until `end`.
    #[inline(always)]
    fn read(&mut self, operand: Operand, end: Point) -> Option<()> {
        match operand {
            Operand::Reg(reg) if self.assignment.home(reg.vreg).is_none() => self.admit(reg, end),
            Operand::Phys(reg) if reg.file != File::Special => self.board.fix(reg),
            _ => Some(()),
        }
    }

    /// Finds registers for all of the tuple that `reg` is a slice of.
    #[inline(always)]
    fn admit(&mut self, reg: Reg, end: Point) -> Option<()> {
        // Most values are single vector dwords with nothing in their way.
        let (RegData { bank, size, .. }, value) = (self.function.regs[reg.vreg], self.value(reg));
        if (bank == Bank::Vector)
            & (size == 1)
            & value.wish.is_none()
            & (self.calm..end).contains(&value.start)
            && let Some(first) = self.board.let_lowest_vector(reg.vreg)
        {
            self.assignment.homes[reg.vreg.index()] = Some(Home { file: File::Vector, first, unread: 0 });
            return Some(());
        }
        self.admit_any(reg, end)
    }

    #[inline(never)]
    fn admit_any(&mut self, reg: Reg, end: Point) -> Option<()> {
        let request = self.request(reg, end);
        let is_placed = request.as_ref().is_some_and(|request| self.try_admitting(reg, request, end));
        if is_placed { Some(()) } else { self.squeeze_in(reg, end, request) }
    }

    #[inline(never)]
    fn admit_result(&mut self, reg: Reg, end: Point) -> Option<()> {
        let request = self.request(reg, end)?;
        if !self.try_admitting(reg, &request, end) {
            let first = self.make_room(&request, Point::MAX)?;
            self.settle(reg, &request, first);
        }
        if !self.value(reg).is_spilled {
            self.assignment.homes[reg.vreg.index()].as_mut()?.unread = u32::MAX;
        }
        Some(())
    }

    #[inline(always)]
    fn try_admitting(&mut self, reg: Reg, request: &Request, end: Point) -> bool {
        let is_short_mask = request.bank == Bank::Mask && end - request.start < LONGEST_STAY_IN_VCC;
        let first = match self.value(reg).wish.or(self.vcc.filter(|_| is_short_mask)) {
            Some(wish) if self.board.has_room(request, wish) => Some(wish.index),
            _ => self.board.lowest(request),
        };
        first.map(|first| self.settle(reg, request, first)).is_some()
    }

    #[inline(always)]
    fn value(&self, reg: Reg) -> &Value {
        &self.survey.values[reg.vreg.index()]
    }

    /// Puts a value that dies at `end` in the registers of `heir`, if they can hold it for all its life.
    #[inline(always)]
    fn try_sharing(&mut self, value: Operand, heir: Operand, end: Point) {
        if let Operand::Reg(reg) = value
            && self.assignment.home(reg.vreg).is_none()
            && let Ok(Operand::Phys(heir)) = self.assignment.physical(heir)
        {
            self.try_settling(reg, heir, end);
        }
    }

    fn try_settling(&mut self, reg: Reg, wish: Phys, end: Point) {
        if let Some(index) = wish.index.checked_sub(reg.offset.into())
            && let Some(request) = self.request(reg, end)
            && self.board.has_room(&request, Phys { index, ..wish })
        {
            self.settle(reg, &request, index);
        }
    }

    #[inline(always)]
    fn settle(&mut self, reg: Reg, request: &Request, first: u16) {
        let file = request.bank.file();
        self.board.let_to(reg.vreg, Phys { file, index: first, size: request.size });
        self.assignment.homes[reg.vreg.index()] = Some(Home { file, first, unread: 0 });
    }

    /// What a value needs if its last use ends at `end`. There is no answer unless it is defined before that, nor for
    /// a stranded one that has a call or a loop in its way.
    #[inline(always)]
    fn request(&mut self, reg: Reg, end: Point) -> Option<Request> {
        let start = Some(self.value(reg).start).filter(|&start| start < end)?;
        let request = self.brief_request(reg, start);
        if start >= self.calm {
            return Some(request);
        }
        let is_hopeless = self.value(reg).is_stranded && start < self.present.point;
        (!is_hopeless).then(|| Request { lost: self.lost(&request, end), ..request })
    }

    /// What the tuple of `reg` needs for a life in which no loop starts and no register is fixed.
    #[inline(always)]
    fn brief_request(&self, reg: Reg, start: Point) -> Request {
        let RegData { bank, size, .. } = self.function.regs[reg.vreg];
        let align = if size == 1 { 1 } else { self.machine.alignment(bank.file(), size) };
        Request { bank, size, align, start, lost: Registers::default() }
    }

    /// The registers that are fixed during a life, or that the walk has touched in the loops which it enters.
    #[inline(never)]
    fn lost(&mut self, &Request { bank, start, .. }: &Request, end: Point) -> Registers {
        let innermost = self.loops.last().map_or(0, |(range, _)| range.start);
        self.calm = self.survey.fixed.calm_before(end).max(innermost);
        let entered = &self.loops[self.loops.partition_point(|(range, _)| range.start <= start)..];
        let Some(((outermost, _), inner)) = entered.split_first() else {
            return self.survey.fixed.within(Segment { start, end }, bank.file());
        };
        let touched = self.board.touched(bank.file(), inner.iter().map(|(_, touched)| touched));
        let fixed = self.survey.fixed.within(Segment { start, end: outermost.end }, bank.file());
        std::array::from_fn(|at| touched[at] | fixed[at])
    }
}

/// Whether an instruction may overwrite registers before it has read all its operands.
#[inline(always)]
fn writes_early(function: &Function, inst: Inst, constraints: Constraints) -> bool {
    let data = &function[inst];
    constraints.tied.is_some()
        || constraints.early_clobber != 0
        || function.has_contract(inst) && data.opcode != Opcode::Call
}
