//! Assigns a function in one walk from its end to its start, or gives up.
//!
//! A value gets registers where the walk first meets it, which is its last use, and gives them back at its
//! definition. So it keeps them through any holes in its life, and to the end of each loop that it enters. No
//! intervals are needed, and a copy disappears where its source dies in it and can take the destination's place.
//!
//! The walk gives up if a file overflows or if there are whole-wave values. It changes nothing, so `search` can
//! then start from the same function.

mod board;
mod survey;
mod webs;

use cranelift_entity::EntityRef;
use wavelift_mir::{Bank, Block, Function, Graph, Inst, Machine, Opcode, Operand, Phys, Point, Reg};
use wavelift_mir::{Constraints, File, RegData, Segment, Tie};

use crate::assignment::{Assignment, Home};
use crate::coalesce::for_each_copy;
use crate::occupancy::Registers;
use crate::{Options, Usage};
use board::{Board, Request, Touched};
use survey::Survey;
use webs::Webs;

/// A mask that lives for more points than this leaves VCC to the masks that come and go meanwhile.
const SHORT_MASK_LIFE: u32 = 24;

/// The memory of a sweep.
#[derive(Default)]
pub(crate) struct Sweeper {
    survey: Survey,
    board: Board,
    webs: Webs,
    loops: Vec<(Segment, Touched)>,
}

impl Sweeper {
    pub fn run<M: Machine>(
        &mut self,
        function: &Function,
        machine: &M,
        options: &Options,
        assignment: &mut Assignment,
    ) -> Option<Usage> {
        let Sweeper { survey, board, webs, loops } = self;
        survey.take(function)?;
        webs.find(function, survey);
        board.reset(options);
        loops.clear();
        assignment.clear();
        assignment.homes.resize(function.regs.len(), None);
        let mut sweep =
            Sweep { function, machine, vcc: options.vcc, survey, board, loops, calm: 0, assignment };
        sweep.calm = sweep.survey.calm_before(Point::MAX);
        function.blocks.keys().rev().try_for_each(|block| sweep.block(block, webs))?;
        webs.list_copies(assignment);
        let usage = board.usage(options);
        Some(Usage { vcc: usage.vcc || options.vcc.is_some_and(|vcc| survey.ever_fixes(vcc)), ..usage })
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
    assignment: &'a mut Assignment,
}

impl<M: Machine> Sweep<'_, M> {
    fn block(&mut self, block: Block, webs: &mut Webs) -> Option<()> {
        let (function, extent) = (self.function, self.survey.extent(block));
        for &header in function.succs(Graph::Wave, block).iter().filter(|&&next| next <= block) {
            self.enter_loop(Segment { start: self.survey.extent(header).start, end: extent.end })?;
        }
        let (phis, others) = function.blocks[block].insts.split_at(function.phis(block).len());
        let mut read = extent.end;
        for &inst in others.iter().rev() {
            read -= 2;
            self.instruction(inst, read)?;
            if read + 2 == extent.end {
                webs.cross(self, read)?;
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

    /// Finds registers for the definitions that nothing reads, and frees the physical ones.
    #[inline]
    fn write(&mut self, defs: &[Operand], end: Point) -> Option<()> {
        for &def in defs {
            match def {
                Operand::Reg(reg) if self.assignment.home(reg.vreg).is_none() => {
                    self.admit(reg, end)?;
                    self.assignment.homes[reg.vreg.index()].as_mut()?.unread = u32::MAX;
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
    #[inline(never)]
    fn admit(&mut self, reg: Reg, end: Point) -> Option<()> {
        let request = self.request(reg, end)?;
        let is_short_mask = request.bank == Bank::Mask && end - request.start < SHORT_MASK_LIFE;
        let first = match self.survey.values[reg.vreg.index()].wish.or(self.vcc.filter(|_| is_short_mask)) {
            Some(wish) if self.board.has_room(&request, wish) => wish.index,
            _ => self.board.lowest(&request)?,
        };
        self.settle(reg, &request, first);
        Some(())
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
        self.board.take(Phys { file, index: first, size: request.size });
        self.assignment.homes[reg.vreg.index()] = Some(Home { file, first, unread: 0 });
    }

    /// What a value needs if its last use ends at `end`. There is no answer unless it is defined before that.
    #[inline(always)]
    fn request(&mut self, reg: Reg, end: Point) -> Option<Request> {
        let start = Some(self.survey.values[reg.vreg.index()].start).filter(|&start| start < end)?;
        let request = self.brief_request(reg, start);
        Some(if start >= self.calm { request } else { Request { lost: self.lost(&request, end), ..request } })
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
        self.calm = self.survey.calm_before(end).max(innermost);
        let entered = &self.loops[self.loops.partition_point(|(range, _)| range.start <= start)..];
        let Some(((outermost, _), inner)) = entered.split_first() else {
            return self.survey.fixed_within(Segment { start, end }, bank.file());
        };
        let touched = self.board.touched(bank.file(), inner.iter().map(|(_, touched)| touched));
        let fixed = self.survey.fixed_within(Segment { start, end: outermost.end }, bank.file());
        std::array::from_fn(|at| touched[at] | fixed[at])
    }
}

/// Whether an instruction may overwrite registers before it has read all its operands.
#[inline(always)]
fn writes_early(function: &Function, inst: Inst, constraints: Constraints) -> bool {
    let data = &function[inst];
    constraints.tied.is_some()
        || constraints.early_clobber != 0
        || function.contract(data.modifiers).is_some() && data.opcode != Opcode::Call
}
