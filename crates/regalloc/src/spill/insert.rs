//! Carries out a plan: adds stores, reloads and constants, and keeps the function in SSA form.

use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use wavelift_mir::{Bank, File, Function, Inst, Lanes, Machine, Opcode, Operand, Part, Reg, Slot};

use super::access_size;
use super::holders::holder_of;
use super::plan::{Plan, parts};
use crate::assign::Problem;
use crate::coalesce::{Incoming, Web, take_block};
use crate::parallel::{ParallelMoves, Step};

/// The register that holds a spilled column's value. It is good only in the epoch that it was noted in.
#[derive(Clone, Copy)]
struct Held {
    epoch: u32,
    dword: Operand,
}

#[derive(Default)]
pub(super) struct Inserter {
    held: Vec<Held>,
    /// By register.
    is_spilled: Vec<bool>,
    insts: Vec<Inst>,
    out: Vec<Inst>,
    moves: ParallelMoves,
}

/// Where the cells are.
pub(super) enum Memory<'a> {
    Frame(Option<Slot>),
    Lanes(&'a [Reg]),
}

impl Inserter {
    pub fn run(
        &mut self,
        function: &mut Function,
        machine: &dyn Machine,
        problem: Problem<'_>,
        plan: &Plan,
        memory: Memory<'_>,
    ) -> u32 {
        self.held.clear();
        self.held.resize(problem.bundles.part_count(), Held { epoch: 0, dword: Operand::Undef });
        self.is_spilled.clear();
        self.is_spilled.extend(function.regs.iter().map(|(vreg, data)| {
            let first = || problem.live.part(Reg { vreg, offset: 0, size: data.size });
            data.bank.file() == problem.file && first().is_some_and(|it| plan.cell(problem, it).is_some())
        }));
        let Inserter { held, is_spilled, insts, out, moves } = self;
        let mut writer =
            Writer { function, machine, problem, plan, memory, held, is_spilled, out, epoch: 0, stored: 0 };

        let (mut webs, mut incoming) = (&problem.bundles.webs[..], &problem.bundles.incoming[..]);
        let mut evictions = plan.evictions.iter().peekable();
        for block in writer.function.blocks.keys() {
            writer.epoch += 1;
            let phis = writer.function.phis(block).len();
            std::mem::swap(insts, &mut writer.function.blocks[block].insts);
            writer.enter(take_block(&mut webs, block, |web| web.block), moves);
            for (position, &inst) in insts.iter().enumerate().skip(phis) {
                let read = problem.live.indexes().of(inst);
                while let Some(&(_, column)) = evictions.next_if(|(point, _)| *point <= read) {
                    writer.held[column as usize].epoch = 0;
                }
                writer.epoch += u32::from(plan.evicts_always);
                let changed = writer.holder_to_store(inst, insts.get(position + 1).copied());
                let names_spilled = writer.names_spilled(inst);
                for index in (0..writer.function.uses(inst).len()).filter(|_| names_spilled) {
                    writer.function.uses_mut(inst)[index] = writer.fetch(writer.function.uses(inst)[index]);
                }
                if writer.function[inst].opcode.is_terminator() {
                    writer.leave(take_block(&mut incoming, block, |edge| edge.pred), moves);
                }
                writer.out.push(inst);
                if let Some(cell) = changed {
                    writer.store(writer.function.uses(inst)[1], cell);
                }
                for index in (0..writer.function.defs(inst).len()).filter(|_| names_spilled) {
                    writer.define(writer.function.defs(inst)[index]);
                }
            }
            std::mem::swap(writer.out, &mut writer.function.blocks[block].insts);
            writer.out.clear();
        }
        writer.stored
    }
}

struct Writer<'a> {
    function: &'a mut Function,
    machine: &'a dyn Machine,
    problem: Problem<'a>,
    plan: &'a Plan,
    memory: Memory<'a>,
    held: &'a mut [Held],
    is_spilled: &'a [bool],
    out: &'a mut Vec<Inst>,
    epoch: u32,
    stored: u32,
}

impl Writer<'_> {
    /// The first part and cell of an operand whose bundle is spilled.
    fn spilled(&self, operand: Operand) -> Option<(Part, u32)> {
        let first = parts(self.problem, operand).next()?;
        Some((first, self.plan.cell(self.problem, first)?))
    }

    fn names_spilled(&self, inst: Inst) -> bool {
        let is_spilled = |reg: Reg| self.is_spilled[reg.vreg.index()];
        self.function.operands(inst).iter().any(|operand| operand.as_reg().is_some_and(is_spilled))
    }

    /// The cell of the spilled holder that `inst` writes a lane of, unless `next` goes on to write another.
    fn holder_to_store(&self, inst: Inst, next: Option<Inst>) -> Option<u32> {
        let written = |inst: Inst| {
            holder_of(self.function, inst).filter(|_| self.function[inst].opcode == Opcode::SpillToLane)
        };
        let holder = written(inst)?;
        let goes_on = !self.plan.evicts_always && next.and_then(written) == Some(holder);
        self.spilled(holder).filter(|_| !goes_on).map(|(_, cell)| cell)
    }

    fn recipe(&self, part: Part) -> Option<Inst> {
        self.plan.parts[self.plan.parts[part as usize].origin as usize].recipe
    }

    fn held(&self, part: Part) -> Option<Operand> {
        let held = self.held[self.problem.bundles.column(part) as usize];
        (held.epoch == self.epoch).then_some(held.dword)
    }

    fn hold(&mut self, first: Part, value: Operand) {
        for dword in 0..value.size() {
            let column = self.problem.bundles.column(first + u32::from(dword));
            self.held[column as usize] = Held { epoch: self.epoch, dword: value.slice(dword, 1) };
        }
    }

    fn emit(&mut self, opcode: Opcode, bank: Bank, size: u8, uses: &[Operand]) -> Operand {
        let def = self.function.add_reg(bank, size).into();
        let inst = self.function.add_inst(opcode, &[def], uses);
        self.push(inst, bank == Bank::WholeWave);
        def
    }

    fn push(&mut self, inst: Inst, is_whole_wave: bool) {
        self.function[inst].lanes = if is_whole_wave { Lanes::All } else { Lanes::Active };
        self.out.push(inst);
    }

    /// The operands that name a cell.
    fn address(&self, cell: u32) -> [Operand; 2] {
        match self.memory {
            Memory::Frame(slot) => [slot.map_or(Operand::Off, Operand::Slot), cell.into()],
            Memory::Lanes(holders) => {
                let lanes = self.machine.lanes();
                [holders[(cell / lanes) as usize].into(), (cell % lanes).into()]
            }
        }
    }

    fn access_size(&self, offset: u8, wanted: u8) -> u8 {
        access_size(self.machine, self.problem.file, offset, wanted)
    }

    fn load(&mut self, bank: Bank, cell: u32, size: u8) -> Operand {
        match self.memory {
            Memory::Frame(_) => self.emit(Opcode::Reload, bank, size, &self.address(cell)),
            Memory::Lanes(_) => {
                let bank = if u32::from(size) * 32 == self.machine.lanes() { bank } else { Bank::Scalar };
                self.emit(Opcode::ReloadFromLane, bank, size, &self.address(cell))
            }
        }
    }

    fn store(&mut self, value: Operand, cell: u32) {
        let opcode = if self.problem.file == File::Scalar { Opcode::SpillToLane } else { Opcode::Spill };
        let mut done = 0;
        while done < value.size() {
            let size =
                self.access_size(value.as_reg().map_or(0, |reg| reg.offset) + done, value.size() - done);
            let [base, offset] = self.address(cell + u32::from(done));
            let inst = self.function.add_inst(opcode, &[], &[value.slice(done, size), base, offset]);
            self.push(inst, cell < self.plan.whole_cells);
            done += size;
        }
        self.stored += u32::from(done);
    }

    /// Makes a constant again, and returns the dword of it that `part` stands for.
    fn remake(&mut self, recipe: Inst, part: Part, wanted: u8) -> Operand {
        let live = self.problem.live;
        let old = self.function.defs(recipe)[0];
        let bank = self.function.regs[live.vreg(part)].bank;
        let new: Operand = self.function.add_reg(bank, old.size()).into();
        let uses: SmallVec<[Operand; 4]> = self.function.uses(recipe).into();
        let data = self.function[recipe];
        let inst = self.function.add_inst_with(data.opcode, data.modifiers, &[new], &uses);
        self.push(inst, bank == Bank::WholeWave);

        let origin = self.plan.parts[part as usize].origin;
        let offset = (origin - parts(self.problem, old).start) as u8;
        let follows = |&more: &u8| {
            self.plan.parts[(part + u32::from(more)) as usize].origin == origin + u32::from(more)
        };

        new.slice(offset, (0..wanted.min(old.size() - offset)).take_while(follows).count() as u8)
    }

    /// An operand that has the same value in registers, after whatever reloads that takes.
    fn fetch(&mut self, operand: Operand) -> Operand {
        let (Some((first, cell)), Operand::Reg(reg)) = (self.spilled(operand), operand) else {
            return operand;
        };
        let bank = self.function.regs[reg.vreg].bank;
        let mut pieces = SmallVec::<[Reg; 4]>::new();
        for dword in 0..reg.size {
            let part = first + u32::from(dword);
            if self.held(part).is_none() {
                let rest = (part..first + u32::from(reg.size)).take_while(|&part| self.held(part).is_none());
                let value = match self.recipe(part) {
                    Some(recipe) => self.remake(recipe, part, rest.count() as u8),
                    None => {
                        let missing = rest.take_while(|&part| self.recipe(part).is_none()).count() as u8;
                        self.load(bank, cell + u32::from(dword), self.access_size(dword, missing))
                    }
                };
                self.hold(part, value);
            }
            match (pieces.last_mut(), self.held(part).and_then(Operand::as_reg)) {
                (Some(last), Some(next))
                    if last.vreg == next.vreg && last.offset + last.size == next.offset =>
                {
                    last.size += 1
                }
                (_, next) => pieces.extend(next),
            }
        }
        if let &[piece] = &pieces[..]
            && piece.offset.is_multiple_of(self.machine.alignment(bank.file(), piece.size))
        {
            return piece.into();
        }
        let pieces: SmallVec<[Operand; 4]> = pieces.into_iter().map(Operand::from).collect();
        let whole = self.emit(Opcode::Collect, bank, reg.size, &pieces);
        self.hold(first, whole);
        whole
    }

    /// Stores the parts of a new value that will be reloaded.
    fn define(&mut self, def: Operand) {
        let Some((first, cell)) = self.spilled(def) else { return };
        self.hold(first, def);
        let plan = self.plan;
        let is_stored = |dword: &u8| {
            let part = first + u32::from(*dword);
            let data = plan.parts[part as usize];
            data.stored && data.origin == part && data.recipe.is_none()
        };
        let mut dword = 0;
        while dword < def.size() {
            let run = (dword..def.size()).take_while(is_stored).count() as u8;
            if run > 0 {
                self.store(def.slice(dword, run), cell + u32::from(dword));
            }
            dword += run + 1;
        }
    }

    /// Passes each web's value to its phi. A web in memory needs no phi instruction.
    fn enter(&mut self, webs: &[Web], moves: &mut ParallelMoves) {
        let (plan, problem) = (self.plan, self.problem);
        let (in_memory, in_registers) = (
            |web: &&Web| plan.cell(problem, web.part).is_some(),
            |web: &&Web| plan.cell(problem, web.part).is_none(),
        );
        self.out.extend(webs.iter().filter(in_registers).map(|web| web.phi));
        for web in webs.iter().filter(in_memory) {
            let cells =
                plan.cell(problem, web.part).map_or(0..0, |from| from..from + u32::from(web.def.size));
            if let Some((_, to)) = self.spilled(web.def.into()) {
                (to..).zip(cells).for_each(|(to, from)| moves.add(to, from));
            } else {
                let bank = self.function.regs[web.def.vreg].bank;
                let pieces: SmallVec<[Operand; 4]> = cells.map(|cell| self.load(bank, cell, 1)).collect();
                self.out.push(self.function.add_inst(Opcode::Collect, &[web.def.into()], &pieces));
            }
        }
        self.move_cells(moves);
        for web in webs.iter().filter(in_registers) {
            if let Some((_, cell)) = self.spilled(web.def.into()) {
                self.store(web.def.into(), cell);
            }
        }
    }

    /// Passes values to the webs of a block's successors. Memory is read before any of it is written.
    fn leave(&mut self, edges: &[Incoming], moves: &mut ParallelMoves) {
        // The plan does not count on any register staying with its value until here.
        self.epoch += 1;
        for edge in edges {
            match (self.plan.cell(self.problem, edge.web.part), self.spilled(edge.value)) {
                (None, Some(_)) => self.function.uses_mut(edge.web.phi)[edge.index] = self.fetch(edge.value),
                (Some(to), Some((first, from))) => (0..u32::from(edge.web.def.size))
                    .filter(|dword| self.recipe(first + dword).is_none())
                    .for_each(|dword| moves.add(to + dword, from + dword)),
                (_, None) => {}
            }
        }
        self.move_cells(moves);
        for edge in edges {
            let Some(to) = self.plan.cell(self.problem, edge.web.part) else { continue };
            let Reg { vreg, size, .. } = edge.web.def;
            if let Some((first, _)) = self.spilled(edge.value) {
                for dword in 0..u32::from(size) {
                    if let Some(recipe) = self.recipe(first + dword) {
                        let value = self.remake(recipe, first + dword, 1);
                        self.store(value, to + dword);
                    }
                }
            } else if parts(self.problem, edge.value).is_empty() {
                let value = self.emit(Opcode::Copy, self.function.regs[vreg].bank, size, &[edge.value]);
                self.store(value, to);
            } else {
                self.store(edge.value, to);
            }
        }
    }

    fn move_cells(&mut self, moves: &mut ParallelMoves) {
        let usual = [Bank::Scalar, Bank::Vector, Bank::Accumulator][self.problem.file as usize];
        let whole_cells = self.plan.whole_cells;
        let bank = |cell: u32| if cell < whole_cells { Bank::WholeWave } else { usual };
        moves.drain(|step| match step {
            Step::Move { to, from } => {
                let value = self.load(bank(from), from, 1);
                self.store(value, to);
            }
            Step::Swap(a, b) => {
                let (old_a, old_b) = (self.load(bank(a), a, 1), self.load(bank(b), b, 1));
                self.store(old_a, b);
                self.store(old_b, a);
            }
        });
    }
}
