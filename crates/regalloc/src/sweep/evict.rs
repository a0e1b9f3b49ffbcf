//! What the walk does when it finds no registers.
//!
//! A value that is evicted keeps its registers for the uses that the walk has passed, as a visit from memory. At its
//! next use it asks again. If it cannot then have registers back to its definition, it visits for that use alone.

use cranelift_entity::EntityRef;
use wavelift_mir::{Inst, Machine, Operand, Phys, Point, Reg, Segment};

use super::Sweep;
use super::allowance::Course;
use super::board::Request;
use crate::occupancy::Registers;

/// A stay in registers of a value that is in memory from its definition on.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    /// It serves the uses from here on, until the next visit does.
    pub point: Point,
    pub slice: Reg,
    pub is_whole: bool,
    pub registers: Phys,
}

impl Visit {
    /// The registers of `reg`, if this visit serves it. Only a whole tuple is sure to be aligned for any slice.
    pub fn place(&self, reg: Reg) -> Option<Phys> {
        let index = || self.registers.index + u16::from(reg.offset - self.slice.offset);
        let serves = self.slice == reg || self.is_whole && self.slice.vreg == reg.vreg;
        serves.then(|| Phys { index: index(), size: reg.size, ..self.registers })
    }
}

/// Where the walk is.
#[derive(Clone, Copy)]
pub(super) struct Present {
    pub point: Point,
    /// Its operands must keep their registers.
    pub inst: Inst,
}

impl<M: Machine> Sweep<'_, M> {
    /// Finds a place for a use whose value has found no free registers.
    #[cold]
    pub(super) fn squeeze_in(&mut self, reg: Reg, end: Point, request: Option<Request>) -> Option<()> {
        // Evictions are no help against calls and loops.
        if let Some(request) = request.filter(|request| request.lost == Registers::default())
            && let Some(first) = self.make_room(&request, request.start)
        {
            self.settle(reg, &request, first);
            return Some(());
        }
        let point = self.present.point;
        self.survey.values[reg.vreg.index()].is_stranded = true;
        if self.place(reg).is_some() {
            return Some(());
        }
        let bank = self.function.regs[reg.vreg].bank;
        let lost = self.survey.fixed.within(Segment { start: point, end: end.max(point + 1) }, bank.file());
        let align = self.machine.alignment(bank.file(), reg.size);
        let request = Request { bank, size: reg.size, align, start: point - 1, lost };
        let registers =
            Phys { file: bank.file(), index: self.make_room(&request, Point::MAX)?, size: reg.size };
        self.board.take(registers);
        self.guests.push(registers);
        self.visit(reg, registers)
    }

    /// Where a slice is at the present point, if it has been given a place.
    #[inline]
    pub(super) fn place(&self, reg: Reg) -> Option<Phys> {
        self.assignment.place(reg).ok().or_else(|| {
            let mut present = self.visits.iter().rev().take_while(|visit| visit.point == self.present.point);
            self.value(reg).is_spilled.then(|| present.find_map(|visit| visit.place(reg)))?
        })
    }

    /// Notes that a slice comes from memory for its uses from the present point on. Fails unless it is defined by then,
    /// and the allowance lasts.
    pub(super) fn visit(&mut self, slice: Reg, registers: Phys) -> Option<()> {
        let (point, value) = (self.present.point, &mut self.survey.values[slice.vreg.index()]);
        let (start, size) = (value.start, self.function.regs[slice.vreg].size);
        if !std::mem::replace(&mut value.is_spilled, true) {
            let life = Segment { start, end: point };
            let course = self.course_from(start);
            self.allowance.spend(registers.file, size.into(), life, course)?;
        }
        let is_whole = slice.size == size;
        (start <= point).then(|| self.visits.push(Visit { point, slice, is_whole, registers }))
    }

    fn course_from(&mut self, start: Point) -> Course {
        let unbroken = self.holes.none_since(self.function, self.block);
        match self.loops.first() {
            _ if self.survey.extent(unbroken).start <= start => Course::Unbroken,
            Some((outermost, _)) if outermost.start <= start => Course::DoubtfulInLoop,
            _ => Course::Doubtful,
        }
    }

    /// Evicts values that start before `cutoff`, the oldest first, until there are registers that meet a request.
    #[cold]
    pub(super) fn make_room(&mut self, request: &Request, cutoff: Point) -> Option<u16> {
        let Present { point, inst } = self.present;
        self.function.uses(inst).iter().for_each(|&operand| self.protect(operand, point));
        let (file, cutoff) = (request.bank.file(), cutoff.min(point + 1));
        loop {
            if let Some(first) = self.board.lowest_despite_claims(request) {
                return Some(first);
            }
            let victims = self.board.tenants(request).filter_map(|(index, vreg)| {
                let (home, value) =
                    (self.assignment.homes.get(vreg.index())?.as_ref()?, &self.survey.values[vreg.index()]);
                let is_there = (home.file, home.first) == (file, index);
                (is_there && value.start < cutoff && value.needed != point).then_some((
                    value.start,
                    index,
                    vreg,
                ))
            });
            let (_, index, vreg) = victims.min()?;
            let size = self.function.regs[vreg].size;
            let registers = Phys { file, index, size };
            self.assignment.homes[vreg.index()] = None;
            self.board.release(registers);
            self.visit(Reg { vreg, offset: 0, size }, registers)?;
        }
    }

    /// Keeps the value of an operand from being evicted at `point`.
    #[inline]
    pub(super) fn protect(&mut self, operand: Operand, point: Point) {
        if let Operand::Reg(reg) = operand {
            self.survey.values[reg.vreg.index()].needed = point;
        }
    }
}
