//! Calls, and the terminators that leave a function.

use cranelift_entity::EntityRef;
use wavelift_isa::{Opcode as Isa, Operand as Physical, Reg};
use wavelift_mir::{Block, Inst, Opcode, Operand, Phys, RegSet};

use super::{DIRECT, Writer, physical};
use crate::frame::{CALL_DESCRIPTOR, CHAIN_DESCRIPTOR, RETURN_ADDRESS, Start};
use crate::machine::hardware;

impl Writer<'_> {
    pub(super) fn call(&mut self, inst: Inst) {
        let link = hardware(RETURN_ADDRESS);
        let target = self.target_in_registers(inst, link);
        self.pass_descriptor(CALL_DESCRIPTOR);
        if let Some(top) = self.frame.fixed_stack_top() {
            self.write_stack_pointer(Physical::Imm(top.into()));
        }
        self.push(Isa::S_SWAPPC_B64, &[link.into(), target]);
        if let Some(own) = self.frame.descriptor {
            self.copy_descriptor(own, CALL_DESCRIPTOR);
        }
        self.bound_lds();
    }

    pub(super) fn exit(&mut self, block: Block, inst: Inst) {
        let (function, spare) = (self.function, hardware(self.frame.spares.pair));
        let contract = function.contract(function[inst].modifiers);
        self.epilogue(&contract.map_or(RegSet::EMPTY, |contract| contract.pinned()));
        let target = match (function[inst].opcode, self.frame.start) {
            (Opcode::Return, Start::Called) => hardware(RETURN_ADDRESS).into(),
            (Opcode::Return, Start::Launched) => return self.fall_off_the_end(block),
            (Opcode::Return, Start::Chained) => return self.push(Isa::S_ENDPGM, &[]),
            _ => self.target_in_registers(inst, spare),
        };
        if let (Opcode::Chain, &[_, mask, ..]) = (function[inst].opcode, function.uses(inst)) {
            self.pass_descriptor(CHAIN_DESCRIPTOR);
            self.copy(Reg::exec(self.target), physical(mask));
        }
        self.push(Isa::S_SETPC_B64, &[target]);
    }

    /// A shader's results go to whatever code the driver puts after it.
    fn fall_off_the_end(&mut self, block: Block) {
        let end = self.function.blocks.len();
        if block.index() + 1 < end {
            self.push(Isa::S_BRANCH, &[Physical::Label(end as u32)]);
            self.branches_to_end = true;
        }
    }

    /// The address that an instruction jumps to, put in `pair` unless it is in registers already.
    fn target_in_registers(&mut self, inst: Inst, pair: Reg) -> Physical {
        match self.function.uses(inst)[0] {
            Operand::Phys(reg) => return hardware(reg).into(),
            Operand::Global(index, addend) => self.relative_address(pair, (index, addend), DIRECT),
            constant => self.copy(pair, Physical::Imm(constant.as_imm().unwrap_or(0))),
        }
        pair.into()
    }

    fn pass_descriptor(&mut self, to: Phys) {
        if let Some(own) = self.frame.descriptor {
            self.copy_descriptor(to, own);
        }
    }

    fn copy_descriptor(&mut self, to: Phys, from: Phys) {
        for half in [0, 2].into_iter().filter(|_| to != from) {
            self.copy(hardware(to).part(half, 2), hardware(from).part(half, 2).into());
        }
    }
}
