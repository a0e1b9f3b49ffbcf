//! Leaves SSA: names physical registers, and turns phis, copies and ties into single moves.

use cranelift_entity::EntityRef;
use wavelift_mir::{Bank, File, Function, Inst, Lanes, LiveIntervals, Machine, Opcode, Operand};
use wavelift_mir::{Part, Phys, Reg, Stage, VReg};

use crate::coalesce::{Bundles, for_each_copy};
use crate::options::MAX_REGISTERS;
use crate::parallel::{ParallelMoves, Step};

/// Where everything was put.
#[derive(Clone, Copy)]
pub(crate) struct Assignment<'a> {
    pub live: &'a LiveIntervals,
    pub bundles: &'a Bundles,
    /// By column.
    pub registers: &'a [u16],
}

impl Assignment<'_> {
    #[inline]
    fn part(&self, part: Part, bank: Bank, size: u8) -> Phys {
        Phys { file: bank.file(), index: self.registers[self.bundles.column(part) as usize], size }
    }

    /// Whether nothing reads any part of a definition.
    fn is_dead(&self, def: Operand) -> bool {
        def.as_reg()
            .and_then(|reg| self.live.part(reg))
            .is_some_and(|first| (first..first + u32::from(def.size())).all(|part| self.live.is_unused(part)))
    }

    /// Whether the registers of `operand` hold nothing once `inst` has read it.
    fn is_freed_by(&self, inst: Inst, operand: Operand) -> bool {
        let end = self.live.indexes().of(inst) + 1;
        let ends_there = |part: Part| {
            self.bundles
                .columns
                .spans(self.bundles.column(part))
                .binary_search_by_key(&end, |span| span.end)
                .is_ok()
        };
        let first = operand.as_reg().and_then(|reg| self.live.part(reg));
        first.is_some_and(|first| (first..first + u32::from(operand.size())).all(ends_there))
    }
}

#[derive(Default)]
pub(crate) struct Rewriter {
    moves: Moves,
    insts: Vec<Inst>,
}

impl Rewriter {
    /// Fails with a register that is read and never written.
    pub fn run(
        &mut self,
        function: &mut Function,
        machine: &dyn Machine,
        places: Assignment<'_>,
    ) -> Result<(), VReg> {
        self.moves.homes.clear();
        self.moves.homes.extend(function.regs.iter().map(|(vreg, data)| {
            let part = places.live.part(Reg { vreg, offset: 0, size: data.size })?;
            Some(places.part(part, data.bank, data.size))
        }));
        let mut webs = places.bundles.webs.iter().peekable();
        let mut incoming = places.bundles.incoming.iter().peekable();
        for block in function.blocks.keys() {
            while let Some(web) = webs.next_if(|web| web.block == block) {
                let from = places.part(web.part, function.regs[web.def.vreg].bank, web.def.size).into();
                if !places.is_dead(web.def.into()) {
                    let to = self.moves.physical(web.def.into())?;
                    self.moves.to(function, web.def.into()).add(to, from);
                }
            }
            self.moves.flush(function);

            std::mem::swap(&mut self.insts, &mut function.blocks[block].insts);
            self.moves.out.reserve(self.insts.len());
            for &inst in &self.insts {
                let opcode = function[inst].opcode;
                if opcode.is_terminator() {
                    function.blocks[block].spends_mask =
                        opcode == Opcode::Keep && places.is_freed_by(inst, function.uses(inst)[0]);
                    while let Some(edge) = incoming.next_if(|edge| edge.pred == block) {
                        let def = edge.web.def;
                        let to = places.part(edge.web.part, function.regs[def.vreg].bank, def.size).into();
                        let from = self.moves.physical(edge.value)?;
                        self.moves.to(function, def.into()).add(to, from);
                    }
                }
                match opcode {
                    Opcode::Phi => {}
                    Opcode::Copy | Opcode::Collect => self.moves.copy(function, places, inst)?,
                    _ => self.moves.instruction(function, machine, places, inst)?,
                }
            }
            std::mem::swap(&mut self.moves.out, &mut function.blocks[block].insts);
            self.moves.out.clear();
        }
        function.stage = Stage::Assigned;
        Ok(())
    }
}

/// The block being written, and the parallel move that is to come next in it.
#[derive(Default)]
struct Moves {
    /// The registers of each virtual one that is defined.
    homes: Vec<Option<Phys>>,
    out: Vec<Inst>,
    ordinary: Batch,
    /// The moves into whole-wave registers, which no ordinary move of the same moment reads.
    whole_wave: Batch,
}

/// A parallel move.
#[derive(Default)]
struct Batch {
    registers: ParallelMoves,
    constants: Vec<(Phys, Operand)>,
    pending: bool,
}

impl Moves {
    /// The batch for moves into `def`, as it is before assignment.
    #[inline]
    fn to(&mut self, function: &Function, def: Operand) -> &mut Batch {
        if function.bank(def) == Some(Bank::WholeWave) { &mut self.whole_wave } else { &mut self.ordinary }
    }

    #[inline(always)]
    fn home(&self, Reg { vreg, offset, size }: Reg) -> Result<Phys, VReg> {
        let whole = self.homes[vreg.index()].ok_or(vreg)?;
        Ok(Phys { index: whole.index + u16::from(offset), size, ..whole })
    }

    #[inline]
    fn physical(&self, operand: Operand) -> Result<Operand, VReg> {
        operand.as_reg().map_or(Ok(operand), |reg| self.home(reg).map(Operand::Phys))
    }

    fn copy(&mut self, function: &mut Function, places: Assignment<'_>, inst: Inst) -> Result<(), VReg> {
        let mut result = Ok(());
        for_each_copy(function, inst, |to, from| match (self.physical(to), self.physical(from)) {
            (Err(error), _) | (_, Err(error)) => result = Err(error),
            (Ok(place), Ok(from)) if place != from && !places.is_dead(to) => {
                self.to(function, to).add(place, from)
            }
            _ => {}
        });
        self.flush(function);
        result
    }

    #[inline]
    fn instruction(
        &mut self,
        function: &mut Function,
        machine: &dyn Machine,
        places: Assignment<'_>,
        inst: Inst,
    ) -> Result<(), VReg> {
        let constraints = function.constraints(machine, inst);
        if constraints.rematerializable && matches!(*function.defs(inst), [def] if places.is_dead(def)) {
            return Ok(());
        }
        if let Some(tie) = function.tie(inst, constraints) {
            let (def, value) = (self.physical(tie.def)?, self.physical(tie.value)?);
            self.to(function, tie.def).add(def, value);
            for (index, operand) in function.uses_mut(inst).iter_mut().enumerate() {
                if tie.covers(index, *operand) {
                    *operand = def;
                }
            }
        }
        for operand in function.operands_mut(inst) {
            if let Operand::Reg(reg) = *operand {
                *operand = self.home(reg)?.into();
            }
        }
        self.flush(function);
        self.out.push(inst);
        Ok(())
    }

    #[inline]
    fn flush(&mut self, function: &mut Function) {
        if std::mem::take(&mut self.whole_wave.pending) {
            let first = self.out.len();
            self.whole_wave.emit(function, &mut self.out);
            self.out[first..].iter().for_each(|&inst| function[inst].lanes = Lanes::All);
        }
        if std::mem::take(&mut self.ordinary.pending) {
            self.ordinary.emit(function, &mut self.out);
        }
    }
}

impl Batch {
    fn add(&mut self, to: Operand, from: Operand) {
        let Operand::Phys(to) = to else { return };
        match from {
            Operand::Undef | Operand::Off => return,
            Operand::Phys(from) if from == to => return,
            Operand::Phys(from) => {
                for dword in 0..u16::from(to.size) {
                    self.registers
                        .add(location(to.file, to.index + dword), location(from.file, from.index + dword));
                }
            }
            Operand::Imm(imm) if !(to.is_scalar_pair() && (-16..=64).contains(&(imm.bits() as i64))) => {
                let dwords = (0..).zip(to.indices());
                self.constants.extend(
                    dwords.map(|(dword, index)| (Phys { index, size: 1, ..to }, from.slice(dword, 1))),
                );
            }
            // Addresses cannot be split, and the smallest constants fill a pair in one move.
            _ => self.constants.push((to, from)),
        }
        self.pending = true;
    }

    fn emit(&mut self, function: &mut Function, out: &mut Vec<Inst>) {
        let mut previous: Option<(Inst, [u32; 2])> = None;
        self.registers.drain(|step| match (step, previous.take()) {
            (Step::Swap(a, b), _) => {
                let [a, b] = [a, b].map(|place| register(place, 1).into());
                out.push(function.add_inst(Opcode::Swap, &[a, b], &[b, a]));
            }
            (Step::Move { to, from }, Some((inst, low)))
                if low == [to, from].map(|high| high.wrapping_sub(1))
                    && low.iter().all(|&low| register(low, 2).is_scalar_pair()) =>
            {
                function.operands_mut(inst).copy_from_slice(&low.map(|low| register(low, 2).into()));
            }
            (Step::Move { to, from }, _) => {
                let inst =
                    function.add_inst(Opcode::Copy, &[register(to, 1).into()], &[register(from, 1).into()]);
                out.push(inst);
                previous = Some((inst, [to, from]));
            }
        });
        for (to, from) in self.constants.drain(..) {
            out.push(function.add_inst(Opcode::Copy, &[to.into()], &[from]));
        }
    }
}

/// The span of location numbers that each file takes.
const FILE_STRIDE: u32 = MAX_REGISTERS as u32;

fn location(file: File, index: u16) -> u32 {
    file as u32 * FILE_STRIDE + u32::from(index)
}

fn register(location: u32, size: u8) -> Phys {
    let file =
        [File::Scalar, File::Vector, File::Accumulator, File::Special][(location / FILE_STRIDE) as usize];
    Phys { file, index: (location % FILE_STRIDE) as u16, size }
}
