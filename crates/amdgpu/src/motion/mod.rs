//! Moves and merges selected instructions: what selection and legalisation make, the passes on the IR never saw.
//!
//! The passes run while divergent branches are still as in the source, so a definition that dominates a use has run
//! in all of the use's lanes. They share one survey of the function, and three rules:
//!
//! - An instruction that is [convergent](Function::is_convergent), or takes part in a use of the condition flag,
//!   stays where it is.
//! - Nothing comes to be read after a loop that it was not read after. Scalars there are the wave's last values.
//! - A value lives longer only where there are registers to spare.

mod hoist;
mod pressure;
mod share;
mod sink;

use cranelift_entity::EntityRef;
use wavelift_flow::{DomTree, refill};
use wavelift_isa::{Flags, Opcode as Isa, Unit};
use wavelift_mir::{Bank, Block, Function, Inst, Lanes, LoopRanges, Opcode, Operand, VReg};
use wavelift_regalloc::Options;

use self::pressure::{Place, Pressure};
use self::share::Twin;
use self::sink::Readers;
use crate::machine::Amdgpu;
use crate::operands::real_opcode;
use crate::pseudo::Pseudo;

/// The passes and their reusable memory.
#[derive(Default)]
pub struct CodeMotion {
    /// Whether the passes have anything to do in the function that was surveyed.
    is_on: bool,
    loops: LoopRanges,
    pressure: Pressure,
    /// By instruction.
    movable: Vec<bool>,
    dominators: DomTree<Block>,
    twins: Vec<Twin>,
    /// The register that is read in place of each, once any is another.
    stand_ins: Vec<VReg>,
    /// The last place that reads a register with a stand-in.
    stale_until: Option<Place>,
    /// By register.
    readers: Vec<Readers>,
    moved: Vec<(Block, Inst)>,
}

fn vregs(operands: &[Operand]) -> impl Iterator<Item = VReg> {
    operands.iter().filter_map(|operand| Some(operand.as_reg()?.vreg))
}

fn is_move(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::Copy | Opcode::Collect)
}

/// For each real instruction, whether its results follow from its operands, and it changes nothing else but the
/// condition flag.
static COMPUTES: [bool; Isa::COUNT] = {
    let impure = (Flags::SIDE_EFFECTS.union(Flags::READS_SCC).union(Flags::READS_M0))
        .union(Flags::WRITES_EXEC.union(Flags::ATTRIBUTE));
    let (mut table, mut index) = ([false; Isa::COUNT], 0);
    while index < Isa::COUNT {
        let info = Isa::ALL[index].info();
        table[index] = match info.unit() {
            Unit::Valu => !info.flags.intersects(impure),
            Unit::Salu => !info.flags.intersects(impure.union(Flags::READS_EXEC)),
            _ => false,
        };
        index += 1;
    }
    table
};

/// The same for any instruction.
#[inline]
fn computes(opcode: Opcode) -> bool {
    match opcode {
        Opcode::Target(index) => {
            COMPUTES.get(usize::from(index)).copied().unwrap_or(index == Pseudo::GLOBAL_ADDRESS as u16)
        }
        _ => is_move(opcode),
    }
}

/// Whether an operand that is no virtual register is the same wherever it is read.
#[inline]
fn is_constant(operand: &Operand) -> bool {
    !matches!(operand, Operand::Phys(_) | Operand::Slot(_))
}

/// Whether `inst` may change how floats are rounded, which no operand of theirs shows.
fn sets_mode(function: &Function, inst: Inst) -> bool {
    use Isa::{S_DENORM_MODE, S_ROUND_MODE, S_SETREG_B32, S_SETREG_IMM32_B32};
    matches!(
        real_opcode(function, inst),
        Some(S_SETREG_B32 | S_SETREG_IMM32_B32 | S_DENORM_MODE | S_ROUND_MODE)
    )
}

/// Whether `inst` may switch on lanes in which the dominators of its block did not run.
fn sets_exec(function: &Function, inst: Inst) -> bool {
    [Pseudo::INIT_EXEC, Pseudo::INIT_EXEC_FROM_INPUT].map(Opcode::from).contains(&function[inst].opcode)
}

impl CodeMotion {
    /// Looks at a selected function that may use the registers of `limits`. The passes must be the next to see it.
    pub fn survey(&mut self, function: &Function, machine: &Amdgpu, limits: &Options) {
        // Within a block, the selectors have shared what is worth sharing.
        self.is_on = function.blocks.len() > 1;
        if !self.is_on {
            return;
        }
        refill(&mut self.movable, function.inst_count(), false);
        self.loops.compute(function);
        self.pressure.start(function);
        for block in function.blocks.keys() {
            self.survey_block(function, machine, block);
        }
        self.pressure.finish(function, machine, &self.loops, limits);
    }

    #[inline(never)]
    fn survey_block(&mut self, function: &Function, machine: &Amdgpu, block: Block) {
        let header = self.loops.innermost(block).map_or(function.entry(), |range| range.header);
        let (mut place, mut flag_writer) = (self.pressure.first_in(block), None);
        let (phis, others) = function.blocks[block].insts.split_at(function.phis(block).len());
        for &phi in phis {
            self.survey_phi(function, phi, place);
            place = place.advanced(1);
        }
        for &inst in others {
            let (data, constraints) = (&function[inst], function.constraints(machine, inst));
            let is_pure = computes(data.opcode) & !constraints.convergent & (data.lanes == Lanes::Active);
            let movable = self.survey_operands(function, inst, place, header) & is_pure;
            self.movable[inst.index()] = movable;
            if !movable {
                self.survey_effects(function, block, inst);
                let reads_flag = constraints.reads_flag || matches!(data.opcode, Opcode::BranchFlag);
                if let Some(writer) = flag_writer.filter(|_| reads_flag) {
                    self.movable[Inst::index(writer)] = false;
                }
            }
            flag_writer = if constraints.writes_flag { Some(inst) } else { flag_writer };
            if let Some(Operand::Reg(tied)) =
                constraints.tied.and_then(|at| function.uses(inst).get(usize::from(at)))
            {
                self.pressure.lives[tied.vreg].is_coalescible = true;
            }
            place = place.advanced(1);
        }
    }

    fn survey_phi(&mut self, function: &Function, phi: Inst, place: Place) {
        let ((defs, uses), mut is_loaded) = (function.defs_and_uses(phi), false);
        for vreg in vregs(uses) {
            let life = &mut self.pressure.lives[vreg];
            (life.is_coalescible, is_loaded) = (true, is_loaded | life.is_loaded);
        }
        vregs(defs).for_each(|vreg| self.pressure.define(function, vreg, place).is_loaded = is_loaded);
    }

    /// Says whether `inst` has a result, and only operands that are the same wherever they are read.
    #[inline(always)]
    fn survey_operands(&mut self, function: &Function, inst: Inst, place: Place, header: Block) -> bool {
        let (data, (defs, uses)) = (&function[inst], function.defs_and_uses(inst));
        let is_moved = is_move(data.opcode) | function.contract(data.modifiers).is_some();
        let (mut are_values, mut has_result) = (true, false);
        for operand in uses {
            if let Operand::Reg(reg) = operand {
                let life = self.pressure.read(&self.loops, reg.vreg, place, header);
                life.is_coalescible |= is_moved;
                are_values &= life.bank != Bank::WholeWave;
            } else {
                are_values &= is_constant(operand);
            }
        }
        for operand in defs {
            if let Operand::Reg(reg) = operand {
                are_values &= self.pressure.define(function, reg.vreg, place).bank != Bank::WholeWave;
                has_result = true;
            } else {
                are_values &= is_constant(operand);
            }
        }
        are_values & has_result
    }

    #[inline]
    fn survey_effects(&mut self, function: &Function, block: Block, inst: Inst) {
        let widens_lanes = block != function.entry() && sets_exec(function, inst);
        self.is_on &= !(widens_lanes || sets_mode(function, inst));
        if real_opcode(function, inst).is_some_and(|it| it.info().unit() == Unit::Vmem) {
            vregs(function.defs(inst)).for_each(|vreg| self.pressure.lives[vreg].is_loaded = true);
        }
    }

    /// Whether doing `inst` once, and keeping its results, saves an instruction.
    #[inline(always)]
    fn is_worth_keeping(&self, function: &Function, inst: Inst) -> bool {
        self.movable[inst.index()]
            && !(is_move(function[inst].opcode)
                && vregs(function.defs(inst)).any(|vreg| self.pressure.lives[vreg].is_coalescible))
    }
}
