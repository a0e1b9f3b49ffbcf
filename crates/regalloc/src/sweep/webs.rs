//! The registers through which phis get their values.
//!
//! A phi's web needs its registers only at its stops: the end of each predecessor, and the top of the phi's block.
//! It chooses them at the first stop that the walk meets, and from then on has a claim on them for its next stop.
//! Between two stops, a value or another web that starts after the claim may use them.

use cranelift_entity::EntityRef;
use wavelift_mir::{Block, Function, Machine, Operand, Phys, Point, Reg};

use super::Sweep;
use super::board::Request;
use super::survey::Survey;
use crate::assignment::{Assignment, WebCopy};

#[derive(Clone, Copy)]
struct Web {
    def: Reg,
    /// The point of its earliest stop.
    earliest: Point,
    registers: Option<Phys>,
    /// The claim that its registers had before, and have again after its earliest stop.
    outer_claim: Option<Point>,
}

#[derive(Clone, Copy)]
struct Stop {
    point: Point,
    block: Block,
    web: u32,
    /// What is copied in, or at the top of the phi's block, out.
    value: Operand,
    is_top: bool,
    /// The point of the web's stop before this one.
    previous: Option<Point>,
}

#[derive(Default)]
pub(super) struct Webs {
    webs: Vec<Web>,
    /// In order.
    stops: Vec<Stop>,
    /// The number of stops that the walk has not met.
    ahead: usize,
    latest: Vec<Option<Point>>,
    /// The webs' registers that are busy at the present stops without holding a value.
    held: Vec<Phys>,
}

impl Webs {
    pub fn find(&mut self, function: &Function, survey: &Survey) {
        self.webs.clear();
        self.stops.clear();
        self.webs.reserve(survey.phis.len());
        self.stops.reserve(3 * survey.phis.len());
        for &(block, phi) in &survey.phis {
            let Some(def) = function.defs(phi)[0].as_reg() else { continue };
            let (web, point) = (self.webs.len() as u32, survey.extent(block).start);
            let top = Stop { point, block, web, value: def.into(), is_top: true, previous: None };
            self.stops.push(top);
            for (block, value) in function.incoming(phi).filter(|&(_, value)| value != Operand::Undef) {
                self.stops.push(Stop {
                    point: survey.extent(block).end - 2,
                    block,
                    value,
                    is_top: false,
                    ..top
                });
            }
            self.webs.push(Web { def, earliest: point, registers: None, outer_claim: None });
        }
        self.stops.sort_unstable_by_key(|stop| (stop.point, stop.web));
        self.latest.clear();
        self.latest.resize(self.webs.len(), None);
        for stop in &mut self.stops {
            let web = &mut self.webs[stop.web as usize];
            web.earliest = web.earliest.min(stop.point);
            stop.previous = self.latest[stop.web as usize].replace(stop.point);
        }
        self.ahead = self.stops.len();
    }

    /// The stops at `point`, which must be as far as the walk has come.
    #[inline(always)]
    fn at(&self, point: Point) -> impl Iterator<Item = &Stop> {
        self.stops[..self.ahead].iter().rev().take_while(move |stop| stop.point == point)
    }

    /// What the stops at `point` read.
    #[inline(always)]
    pub fn values_at(&self, point: Point) -> impl Iterator<Item = Operand> {
        self.at(point).map(|stop| stop.value)
    }

    /// Takes the walk over the stops at `point`, if there are any.
    #[inline(always)]
    pub fn cross(&mut self, sweep: &mut Sweep<impl Machine>, point: Point) -> Option<()> {
        let count = self.at(point).count();
        if count == 0 { Some(()) } else { self.cross_stops(sweep, count) }
    }

    fn cross_stops(&mut self, sweep: &mut Sweep<impl Machine>, count: usize) -> Option<()> {
        self.ahead -= count;
        self.held.clear();
        let stops = &self.stops[self.ahead..][..count];
        // The webs that have registers go first, so that the others can follow the values that those place.
        for has_registers in [true, false] {
            for stop in stops {
                let web = &mut self.webs[stop.web as usize];
                let registers = match web.registers {
                    Some(registers) if has_registers => registers,
                    None if !has_registers => sweep.open(web, stop)?,
                    _ => continue,
                };
                sweep.board.set_claim(registers, stop.previous.or(web.outer_claim));
                if !stop.is_top {
                    sweep.try_sharing(stop.value, registers.into(), stop.point);
                }
                if stop.is_top || stop.value.as_reg().and_then(|reg| sweep.place(reg)) != Some(registers) {
                    sweep.board.is_free(registers).then(|| sweep.board.take(registers))?;
                    self.held.push(registers);
                }
                if !stop.is_top {
                    sweep.read_into(stop.value, registers, stop.point)?;
                }
            }
        }
        self.held.iter().for_each(|&registers| sweep.board.release(registers));
        Some(())
    }

    pub fn list_copies(&self, assignment: &mut Assignment) {
        assignment.out_of_webs.reserve(self.webs.len());
        assignment.into_webs.reserve(self.stops.len() - self.webs.len());
        for &Stop { block, web, value, is_top, .. } in &self.stops {
            let Web { def, registers, .. } = self.webs[web as usize];
            let list = if is_top { &mut assignment.out_of_webs } else { &mut assignment.into_webs };
            list.extend(registers.map(|web| WebCopy { block, def, web, value }));
        }
    }
}

impl<M: Machine> Sweep<'_, M> {
    /// As `read`, but a value that finds no registers is reloaded straight into those of the web.
    fn read_into(&mut self, value: Operand, web: Phys, end: Point) -> Option<()> {
        let Some(reg) = value.as_reg().filter(|reg| self.assignment.home(reg.vreg).is_none()) else {
            return self.read(value, end);
        };
        let is_placed = self.request(reg, end).is_some_and(|request| self.try_admitting(reg, &request, end));
        if is_placed || self.place(reg).is_some() {
            Some(())
        } else if self.function.regs[reg.vreg].bank.file() == web.file {
            self.visit(reg, web)
        } else {
            self.read(value, end)
        }
    }

    /// Chooses a web's registers at its latest stop: those of the value there, if nothing else needs them.
    fn open(&mut self, web: &mut Web, stop: &Stop) -> Option<Phys> {
        let request = self.brief_request(web.def, stop.point);
        let shared = stop.value.as_reg().and_then(|reg| {
            let registers = self.place(reg).filter(|&it| self.board.allows(&request, it))?;
            let claim = self.board.claim(registers);
            let start = self.survey.values[reg.vreg.index()].start;
            let is_clear =
                if stop.is_top { self.board.is_free(registers) } else { stop.previous < Some(start) };
            (is_clear && claim < Some(web.earliest)).then_some((registers, claim))
        });
        let (registers, claim) = match shared {
            Some(shared) => shared,
            None => {
                // Only registers with no claim at all will do, as they do for what starts with the function.
                let request = Request { start: 0, ..request };
                let index = self.board.lowest(&request).or_else(|| self.make_room(&request, Point::MAX))?;
                (Phys { file: request.bank.file(), index, size: request.size }, None)
            }
        };
        (web.registers, web.outer_claim) = (Some(registers), claim);
        self.survey.values[web.def.vreg.index()].wish = Some(registers);
        Some(registers)
    }
}
