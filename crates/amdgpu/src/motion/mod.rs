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
use wavelift_flow::{Cfg, DomTree};
use wavelift_isa::{Flags, Opcode as Isa, Unit};
use wavelift_mir::{Bank, Block, Function, Inst, LoopRanges, Opcode, Operand, VReg};
use wavelift_regalloc::Options;

use self::pressure::Pressure;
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
    cfg: Cfg<Block>,
    dominators: DomTree<Block>,
    twins: Vec<Option<(Inst, Block)>>,
    stand_ins: SecondaryMap<VReg, Option<VReg>>,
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
fn is_pure(function: &Function, inst: Inst) -> bool {
    let impure =
        Flags::SIDE_EFFECTS | Flags::READS_SCC | Flags::READS_M0 | Flags::WRITES_EXEC | Flags::ATTRIBUTE;
    let computes = match real_opcode(function, inst).map(Isa::info) {
        Some(info) if info.unit() == Unit::Valu => !info.flags.intersects(impure),
        Some(info) => info.unit() == Unit::Salu && !info.flags.intersects(impure | Flags::READS_EXEC),
        None => {
            is_move(function[inst].opcode)
                || function[inst].opcode == Opcode::Target(Pseudo::GLOBAL_ADDRESS as u16)
        }
    };
    let is_value = |&operand: &Operand| match operand {
        Operand::Phys(_) | Operand::Slot(_) => false,
        _ => function.bank(operand) != Some(Bank::WholeWave),
    };
    computes && vregs(function.defs(inst)).next().is_some() && function.operands(inst).iter().all(is_value)
}

/// Whether `inst` may change how floats are rounded, which no operand of theirs shows.
fn sets_mode(function: &Function, inst: Inst) -> bool {
    use Isa::{S_DENORM_MODE, S_ROUND_MODE, S_SETREG_B32, S_SETREG_IMM32_B32};
    matches!(
        real_opcode(function, inst),
        Some(S_SETREG_B32 | S_SETREG_IMM32_B32 | S_DENORM_MODE | S_ROUND_MODE)
    )
}

/// Whether a block past the entry may switch on lanes in which its dominators did not run.
fn sets_exec_late(function: &Function) -> bool {
    let opcodes = [Pseudo::INIT_EXEC, Pseudo::INIT_EXEC_FROM_INPUT].map(Opcode::from);
    let mut insts = function.blocks.values().skip(1).flat_map(|block| &block.insts);
    insts.any(|&inst| opcodes.contains(&function[inst].opcode))
}

impl CodeMotion {
    /// Looks at a selected function that may use the registers of `limits`. The passes must be the next to see it.
    pub fn survey(&mut self, function: &Function, machine: &Amdgpu, limits: &Options) {
        // Within a block, the selectors have shared what is worth sharing.
        self.is_on = function.blocks.len() > 1 && !sets_exec_late(function);
        if !self.is_on {
            return;
        }
        self.movable.clear();
        self.movable.resize(function.inst_count());
        self.coalescible.clear();
        self.coalescible.resize(function.regs.len());
        let mut flag_writer = None;
        for &inst in function.blocks.values().flat_map(|block| &block.insts) {
            let (data, constraints, uses) =
                (&function[inst], function.constraints(machine, inst), function.uses(inst));
            self.is_on &= !sets_mode(function, inst);
            self.movable[inst] = is_pure(function, inst) && !function.is_convergent(machine, inst);
            if let Some(writer) =
                flag_writer.filter(|_| constraints.reads_flag || data.opcode == Opcode::BranchFlag)
            {
                self.movable[writer] = false;
            }
            if constraints.writes_flag {
                flag_writer = Some(inst);
            }
            let is_moved = is_move(data.opcode)
                || data.opcode == Opcode::Phi
                || function.contract(data.modifiers).is_some();
            let tied = constraints.tied.and_then(|at| uses.get(at.into()..=at.into())).unwrap_or_default();
            vregs(if is_moved { uses } else { tied }).for_each(|vreg| self.coalescible[vreg] = true);
        }
        self.loops.compute(function);
        self.pressure.compute(function, machine, &self.loops, limits);
    }

    /// Whether doing `inst` once, and keeping its results, saves an instruction.
    fn is_worth_keeping(&self, function: &Function, inst: Inst) -> bool {
        self.movable[inst]
            && !(is_move(function[inst].opcode)
                && vregs(function.defs(inst)).any(|vreg| self.coalescible[vreg]))
    }
}
