//! Changes a function and its live intervals together.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::{Bank, Block, Function, Inst, LiveIntervals, Machine, Modifiers, Opcode, Operand, Reg, VReg};

/// The points between instructions after numbering, which leaves room for new ones.
const SPACING: u32 = 256;

/// Holds a function so that no edit can leave its indexes or intervals out of date.
///
/// An edit redoes the intervals of the virtual registers that it names. The whole function is numbered again
/// when a gap runs out, and for an edit to a terminator or to an instruction with physical registers.
pub struct Editor<'a> {
    function: &'a mut Function,
    machine: &'a dyn Machine,
    live: &'a mut LiveIntervals,
    /// The instructions that name each register.
    mentions: SecondaryMap<VReg, SmallVec<[(Block, Inst); 2]>>,
}

impl<'a> Editor<'a> {
    /// Starts editing, and computes `live` for the function.
    pub fn new(function: &'a mut Function, machine: &'a dyn Machine, live: &'a mut LiveIntervals) -> Self {
        live.compute_with_step(function, machine, SPACING);
        let mut editor = Editor { function, machine, live, mentions: SecondaryMap::new() };
        for block in editor.function.blocks.keys() {
            for position in 0..editor.function.blocks[block].insts.len() {
                editor.note_mentions(block, editor.function.blocks[block].insts[position]);
            }
        }
        editor
    }

    /// The function as it stands.
    pub fn function(&self) -> &Function {
        self.function
    }

    /// The intervals of the function as it stands.
    pub fn intervals(&self) -> &LiveIntervals {
        self.live
    }

    /// A new virtual register, which has no interval until an instruction defines it.
    pub fn add_reg(&mut self, bank: Bank, size: u8) -> Reg {
        self.function.add_reg(bank, size)
    }

    /// Puts a new instruction at `position` in a block.
    pub fn insert(
        &mut self,
        (block, position): (Block, usize),
        opcode: Opcode,
        modifiers: Modifiers,
        defs: &[Operand],
        uses: &[Operand],
    ) -> Inst {
        let inst = self.function.add_inst_with(opcode, modifiers, defs, uses);
        self.function.blocks[block].insts.insert(position, inst);
        self.note_mentions(block, inst);
        let numbered = self.live.indexes.insert(self.function, block, position);
        self.update(inst, numbered);
        inst
    }

    /// Takes the instruction at `position` out of a block.
    pub fn erase(&mut self, (block, position): (Block, usize)) {
        let inst = self.function.blocks[block].insts.remove(position);
        for reg in self.function.operands(inst).iter().filter_map(|operand| operand.as_reg()) {
            self.mentions[reg.vreg].retain(|&mut (_, other)| other != inst);
        }
        self.update(inst, true);
    }

    fn note_mentions(&mut self, block: Block, inst: Inst) {
        for reg in self.function.operands(inst).iter().filter_map(|operand| operand.as_reg()) {
            if self.mentions[reg.vreg].last() != Some(&(block, inst)) {
                self.mentions[reg.vreg].push((block, inst));
            }
        }
    }

    fn update(&mut self, inst: Inst, numbered: bool) {
        let operands = self.function.operands(inst);
        let is_physical = operands.iter().any(|operand| matches!(operand, Operand::Phys(_)));
        if !numbered || is_physical || self.function[inst].opcode.is_terminator() {
            return self.live.compute_with_step(self.function, self.machine, SPACING);
        }
        for reg in operands.iter().filter_map(|operand| operand.as_reg()) {
            self.live.refresh(self.function, self.machine, reg.vreg, &self.mentions[reg.vreg]);
        }
    }
}
