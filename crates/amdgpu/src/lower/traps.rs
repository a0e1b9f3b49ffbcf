//! Traps. Only HSA has a handler for them.

use wavelift_isa::{Features, Opcode as Isa, Operand, Os, Reg};

use super::Writer;

const TRAP: Operand = Operand::Imm(2);
const DEBUG_TRAP: Operand = Operand::Imm(3);

const GET_DOORBELL: Operand = Operand::Imm(0x80);
const INTERRUPT: Operand = Operand::Imm(1);
const DOORBELL_MASK: Operand = Operand::Imm(0x3ff);
/// The bit of an interrupt's payload that has the queue aborted.
const ABORT_QUEUE: Operand = Operand::Imm(0x400);
const FATAL_HALT: Operand = Operand::Imm(5);

impl Writer<'_> {
    pub(super) fn trap(&mut self, queue: Operand) {
        if self.target.os() != Os::AmdHsa {
            return self.push(Isa::S_ENDPGM, &[]);
        }
        if !queue.is_off() {
            self.copy(Reg::sgpr(0, 2), queue);
        }
        self.push(Isa::S_TRAP, &[TRAP]);
        if self.target.has(Features::TRAP_2_BUG) {
            self.abort_queue();
        }
    }

    /// Does the handler's work, where the trap may have been ignored. No register is needed afterwards.
    fn abort_queue(&mut self) {
        let (payload, m0) = (Reg::sgpr(0, 1).into(), Reg::M0.into());
        self.push(Isa::S_SENDMSG_RTN_B32, &[payload, GET_DOORBELL]);
        self.push(Isa::S_AND_B32, &[payload, payload, DOORBELL_MASK]);
        self.push(Isa::S_OR_B32, &[m0, payload, ABORT_QUEUE]);
        self.push(Isa::S_SENDMSG, &[INTERRUPT]);
        self.push(Isa::S_SETHALT, &[FATAL_HALT]);
        self.push(Isa::S_ENDPGM, &[]);
    }

    pub(super) fn debug_trap(&mut self) {
        if self.target.os() == Os::AmdHsa {
            self.push(Isa::S_TRAP, &[DEBUG_TRAP]);
        }
    }
}
