//! Switches EXEC for the instructions that other lanes than the active ones run, as seldom as it can.

use wavelift_isa::{Flags, Opcode as Isa, Operand as Physical, Unit};
use wavelift_mir::{File, Inst, Lanes, Opcode, Operand};

use super::{Writer, physical};
use crate::machine::hardware;

impl Writer<'_> {
    /// Switches on the lanes that run `inst`, unless it does the same whichever are on.
    #[cold]
    pub(super) fn switch_lanes_for(&mut self, inst: Inst) {
        if !self.ignores_exec(inst) {
            self.switch_lanes(self.function[inst].lanes);
        }
    }

    fn ignores_exec(&self, inst: Inst) -> bool {
        let is_scalar =
            |operand: &Operand| !matches!(operand, Operand::Phys(reg) if reg.file != File::Scalar);
        let all_scalar = self.function.operands(inst).iter().all(is_scalar);
        match self.function[inst].opcode {
            Opcode::SpillToLane | Opcode::ReloadFromLane => true,
            Opcode::Copy | Opcode::Swap => all_scalar,
            Opcode::Target(opcode) => Isa::from_index(opcode).is_some_and(|opcode| {
                let minds = Flags::READS_EXEC | Flags::WRITES_EXEC | Flags::SIDE_EFFECTS;
                let is_alone = matches!(opcode.info().unit(), Unit::Salu | Unit::Smem) && all_scalar;
                is_alone && !opcode.info().flags.intersects(minds) || opcode == Isa::V_READLANE_B32
            }),
            _ => false,
        }
    }

    /// Sets EXEC, and keeps SCC if anything will read it. The spare pair has the active lanes meanwhile.
    pub(super) fn switch_lanes(&mut self, to: Lanes) {
        let from = std::mem::replace(&mut self.lanes, to);
        if from == to {
            return;
        }
        let (ops, exec, saved) = (self.machine.mask_ops(), physical(self.machine.exec()), self.saved_exec());
        let keeps_flag = to != Lanes::Active && self.flag_is_live();
        if (from, to, keeps_flag) == (Lanes::Active, Lanes::All, false) {
            return self.push(ops.add_and_save, &[saved, self.all_lanes()]);
        }
        if from == Lanes::Active {
            self.push(ops.mov, &[saved, exec]);
        }
        match to {
            Lanes::Active => self.push(ops.mov, &[exec, saved]),
            Lanes::All => self.push(ops.mov, &[exec, self.all_lanes()]),
            Lanes::Quads if keeps_flag => {
                let (flag, [zero, one]) =
                    (hardware(self.frame.spares.scalar).into(), [0, 1].map(Physical::Imm));
                self.push(Isa::S_CSELECT_B32, &[flag, one, zero]);
                self.push(ops.whole_quads, &[exec, saved]);
                self.push(Isa::S_CMP_LG_U32, &[flag, zero]);
            }
            Lanes::Quads => self.push(ops.whole_quads, &[exec, saved]),
        }
    }

    /// Where the active lanes are while others are on.
    pub(super) fn saved_exec(&self) -> Physical {
        hardware(self.frame.spares.pair).resized(self.machine.mask_size()).into()
    }

    pub(super) fn all_lanes(&self) -> Physical {
        Physical::Imm(u64::MAX >> (64 - self.target.lanes()))
    }

    /// Whether the instruction that is being lowered, or a later one, reads SCC as it is now.
    pub(super) fn flag_is_live(&mut self) -> bool {
        if let Some((_, is_live)) = self.flag_ahead.filter(|&(left, _)| left <= self.rest.len()) {
            return is_live;
        }
        let verdict = |(at, &inst): (usize, &Inst)| {
            let (opcode, constraints) =
                (self.function[inst].opcode, self.function.constraints(self.machine, inst));
            let reads = constraints.reads_flag || opcode == Opcode::BranchFlag;
            (reads || constraints.writes_flag || opcode.is_terminator())
                .then_some((self.rest.len() - at, reads))
        };
        self.flag_ahead = self.rest.iter().enumerate().find_map(verdict);
        self.flag_ahead.is_some_and(|(_, is_live)| is_live)
    }
}
