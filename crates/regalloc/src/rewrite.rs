//! Leaves SSA: names physical registers, and turns phis, copies and ties into single moves.

use wavelift_mir::{Bank, File, Function, Inst, Lanes, Machine, Opcode, Operand, Phys, Stage, VReg};

use crate::assignment::Assignment;
use crate::coalesce::{for_each_copy, take_block};
use crate::options::MAX_REGISTERS;
use crate::parallel::{ParallelMoves, Step};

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
        machine: &impl Machine,
        places: &Assignment,
    ) -> Result<(), VReg> {
        let (mut out_of_webs, mut into_webs) = (&places.out_of_webs[..], &places.into_webs[..]);
        for block in function.blocks.keys() {
            let entering = take_block(&mut out_of_webs, block, |copy| copy.block);
            for copy in entering.iter().filter(|copy| !places.is_dead(copy.value)) {
                self.moves.to(function, copy.value).add(places.physical(copy.value)?, copy.web.into());
            }
            self.moves.flush(function);

            std::mem::swap(&mut self.insts, &mut function.blocks[block].insts);
            self.moves.out.reserve(self.insts.len());
            let Some((&terminator, body)) = self.insts.split_last() else { continue };
            for &inst in body {
                match function[inst].opcode {
                    Opcode::Phi => {}
                    Opcode::Copy | Opcode::Collect => self.moves.copy(function, places, inst)?,
                    _ => self.moves.instruction(function, machine, places, inst)?,
                }
            }
            for copy in take_block(&mut into_webs, block, |copy| copy.block) {
                self.moves.to(function, copy.def.into()).add(copy.web.into(), places.physical(copy.value)?);
            }
            self.moves.flush(function);
            self.moves.keep(function, places, terminator)?;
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

    fn copy(&mut self, function: &mut Function, places: &Assignment, inst: Inst) -> Result<(), VReg> {
        let mut result = Ok(());
        for_each_copy(function, inst, |to, from| match (places.physical(to), places.physical(from)) {
            (Err(error), _) | (_, Err(error)) => result = Err(error),
            (Ok(place), Ok(from)) if place != from && !places.is_dead(to) => {
                self.to(function, to).add(place, from)
            }
            _ => {}
        });
        self.flush(function);
        result
    }

    #[inline(always)]
    fn instruction(
        &mut self,
        function: &mut Function,
        machine: &impl Machine,
        places: &Assignment,
        inst: Inst,
    ) -> Result<(), VReg> {
        let constraints = function.constraints(machine, inst);
        if constraints.rematerializable && matches!(*function.defs(inst), [def] if places.is_dead(def)) {
            return Ok(());
        }
        if let Some(tie) = function.tie(inst, constraints) {
            let (def, value) = (places.physical(tie.def)?, places.physical(tie.value)?);
            self.to(function, tie.def).add(def, value);
            for (index, operand) in function.uses_mut(inst).iter_mut().enumerate() {
                if tie.covers(index, *operand) {
                    *operand = def;
                }
            }
            self.flush(function);
        }
        self.keep(function, places, inst)
    }

    /// Writes out an instruction with physical operands.
    #[inline(always)]
    fn keep(&mut self, function: &mut Function, places: &Assignment, inst: Inst) -> Result<(), VReg> {
        for operand in function.operands_mut(inst) {
            if let Operand::Reg(reg) = *operand {
                *operand = places.place(reg)?.into();
            }
        }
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
