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

use cranelift_entity::SecondaryMap;
use wavelift_flow::DomTree;
use wavelift_isa::{Flags, Opcode as Isa, Unit};
use wavelift_mir::{Bank, Block, Function, Inst, Lanes, LoopRanges, Opcode, Operand, VReg};
use wavelift_regalloc::Options;

use self::pressure::Pressure;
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
    movable: SecondaryMap<Inst, bool>,
    /// The registers that are read by a move or a tie, and so may take their reader's place for nothing.
    coalescible: SecondaryMap<VReg, bool>,
    /// The registers that a load from memory writes, and the phis of those.
    loaded: SecondaryMap<VReg, bool>,
    dominators: DomTree<Block>,
    twins: Vec<Twin>,
    /// The register that is read in place of each, once any is another.
    stand_ins: Vec<VReg>,
    readers: SecondaryMap<VReg, Readers>,
    moved: Vec<(Block, Inst)>,
}

fn vregs(operands: &[Operand]) -> impl Iterator<Item = VReg> {
    operands.iter().filter_map(|operand| Some(operand.as_reg()?.vreg))
}

fn is_move(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::Copy | Opcode::Collect)
}

/// Whether the results of `inst` follow from its operands, and it changes nothing else but the condition flag.
#[inline]
fn computes(function: &Function, inst: Inst) -> bool {
    let impure =
        Flags::SIDE_EFFECTS | Flags::READS_SCC | Flags::READS_M0 | Flags::WRITES_EXEC | Flags::ATTRIBUTE;
    match real_opcode(function, inst).map(Isa::info) {
        Some(info) if info.unit() == Unit::Valu => !info.flags.intersects(impure),
        Some(info) => info.unit() == Unit::Salu && !info.flags.intersects(impure | Flags::READS_EXEC),
        None => is_move(function[inst].opcode) || function[inst].opcode == Pseudo::GLOBAL_ADDRESS.into(),
    }
}

/// Whether `operand` is the same wherever it is read.
#[inline]
fn is_value(function: &Function, operand: Operand) -> bool {
    match operand {
        Operand::Reg(reg) => function.regs[reg.vreg].bank != Bank::WholeWave,
        other => !matches!(other, Operand::Phys(_) | Operand::Slot(_)),
    }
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
        self.movable.clear();
        self.movable.resize(function.inst_count());
        self.coalescible.clear();
        self.coalescible.resize(function.regs.len());
        self.loaded.clear();
        self.loops.compute(function);
        self.pressure.start(function);
        for block in function.blocks.keys() {
            self.survey_block(function, machine, block);
        }
        self.pressure.finish(function, machine, &self.loops, limits);
    }

    fn survey_block(&mut self, function: &Function, machine: &Amdgpu, block: Block) {
        let mut flag_writer = None;
        for (at, &inst) in (0..).zip(&function.blocks[block].insts) {
            let (data, constraints) = (&function[inst], function.constraints(machine, inst));
            let ((defs, uses), place) = (function.defs_and_uses(inst), (block, at));
            let mut movable =
                computes(function, inst) && !constraints.convergent && data.lanes == Lanes::Active;
            for &operand in if data.is_phi() { &[] } else { uses } {
                movable &= is_value(function, operand);
                self.pressure.read(&self.loops, operand, place);
            }
            let mut has_result = false;
            for &def in defs {
                (movable, has_result) =
                    (movable & is_value(function, def), has_result | def.as_reg().is_some());
                self.pressure.define(def, place);
            }
            self.movable[inst] = movable & has_result;
            if !movable {
                let widens_lanes = block != function.entry() && sets_exec(function, inst);
                self.is_on &= !(widens_lanes || sets_mode(function, inst));
                let is_load = real_opcode(function, inst).is_some_and(|it| it.info().unit() == Unit::Vmem);
                if is_load || data.is_phi() && vregs(uses).any(|vreg| self.loaded[vreg]) {
                    vregs(defs).for_each(|vreg| self.loaded[vreg] = true);
                }
                let reads_flag = constraints.reads_flag || matches!(data.opcode, Opcode::BranchFlag);
                if let Some(writer) = flag_writer.filter(|_| reads_flag) {
                    self.movable[writer] = false;
                }
            }
            flag_writer = if constraints.writes_flag { Some(inst) } else { flag_writer };
            let is_moved =
                is_move(data.opcode) || data.is_phi() || function.contract(data.modifiers).is_some();
            let tied = constraints.tied.and_then(|at| uses.get(at.into()..=at.into())).unwrap_or_default();
            vregs(if is_moved { uses } else { tied }).for_each(|vreg| self.coalescible[vreg] = true);
        }
    }

    /// Whether doing `inst` once, and keeping its results, saves an instruction.
    fn is_worth_keeping(&self, function: &Function, inst: Inst) -> bool {
        self.movable[inst]
            && !(is_move(function[inst].opcode)
                && vregs(function.defs(inst)).any(|vreg| self.coalescible[vreg]))
    }
}
