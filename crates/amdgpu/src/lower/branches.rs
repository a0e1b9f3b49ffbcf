//! Terminators: changes to EXEC, and the fewest branches that the layout allows.

use cranelift_entity::EntityRef;
use wavelift_isa::{Opcode as Isa, Operand as Physical};
use wavelift_mir::{Block, Function, Inst, Opcode, Operand};

use super::{Lowering, Writer, physical};
use crate::machine::hardware;

impl Lowering {
    pub(super) fn find_shortcuts(&mut self, function: &Function) {
        self.shortcuts.clear();
        for (block, data) in function.blocks.iter().skip(1).rev() {
            let [only] = data.insts[..] else { continue };
            let ends = |block: Block| matches!(function.blocks[block].insts[..], [only] if function[only].opcode == Opcode::End);
            let target = match (function[only].opcode, function.uses(only)) {
                (Opcode::Jump, &[Operand::Block(target)]) => target,
                // It does not matter which lanes are on when the program ends.
                (Opcode::Activate, &[_, Operand::Block(target), other])
                    if other == target.into() && ends(target) =>
                {
                    target
                }
                _ => continue,
            };
            // A back edge is not followed further, so an empty endless loop keeps its branch.
            if target > block {
                self.shortcuts[block] = Some(self.shortcuts[target].unwrap_or(target));
            }
        }
    }
}

impl Writer<'_> {
    /// A copy of EXEC near the end of a block that the terminator can make itself as it switches lanes off.
    pub(super) fn fusible_save(&self, body: &[Inst], terminator: Inst) -> Option<Inst> {
        let function = self.function;
        self.saving_form(function[terminator].opcode).filter(|&form| self.target.supports(form))?;
        let is_copy = |&&inst: &&Inst| function[inst].opcode == Opcode::Copy;
        let after = body
            .iter()
            .rev()
            .take_while(is_copy)
            .position(|&inst| function.uses(inst)[0] == self.machine.exec())?;
        let (&save, later) = body[body.len() - 1 - after..].split_first()?;
        let Operand::Phys(saved) = function.defs(save)[0] else { return None };
        let touches = |operand: &Operand| matches!(*operand, Operand::Phys(reg) if hardware(reg).overlaps(hardware(saved)));
        later
            .iter()
            .chain([&terminator])
            .all(|&inst| !function.operands(inst).iter().any(touches))
            .then_some(save)
    }

    fn saving_form(&self, opcode: Opcode) -> Option<Isa> {
        let ops = self.machine.mask_ops();
        match opcode {
            Opcode::Keep => Some(ops.keep_and_save),
            Opcode::Drop => Some(ops.drop_and_save),
            _ => None,
        }
    }

    pub(super) fn terminator(&mut self, block: Block, inst: Inst, save: Option<Inst>) {
        let (opcode, ops, exec) =
            (self.function[inst].opcode, self.machine.mask_ops(), physical(self.machine.exec()));
        match *self.function.uses(inst) {
            [Operand::Block(target)] => self.jump(block, target),
            [Operand::Block(set), Operand::Block(clear)] => {
                self.branch(block, (Isa::S_CBRANCH_SCC1, set), (Isa::S_CBRANCH_SCC0, clear));
            }
            [mask, Operand::Block(some), Operand::Block(none)] => {
                let (mask, saved) = (physical(mask), save.map(|save| physical(self.function.defs(save)[0])));
                let is_last_read = self.function.blocks[block].spends_mask;
                match (opcode, saved.zip(self.saving_form(opcode))) {
                    (Opcode::Keep, _) if is_last_read && self.keep_by_comparing(mask, saved).is_some() => {}
                    (_, Some((saved, form))) => self.push(form, &[saved, mask]),
                    (Opcode::Keep, _) => self.push(ops.and, &[exec, exec, mask]),
                    (Opcode::Drop, _) => self.push(ops.and_not, &[exec, exec, mask]),
                    _ => self.push(ops.mov, &[exec, mask]),
                }
                self.branch(block, (Isa::S_CBRANCH_EXECNZ, some), (Isa::S_CBRANCH_EXECZ, none));
            }
            _ => self.push(Isa::S_ENDPGM, &[]),
        }
    }

    fn destination(&self, target: Block) -> Block {
        self.shortcuts[target].unwrap_or(target)
    }

    /// Whether the code of `target` comes right after that of `block`.
    fn follows(&self, block: Block, target: Block) -> bool {
        let mut later = (block.index() + 1..self.function.blocks.len()).map(Block::new);
        later.find(|&next| self.shortcuts[next].is_none()) == Some(self.destination(target))
    }

    fn label(&self, target: Block) -> Physical {
        Physical::Label(self.destination(target).as_u32())
    }

    fn jump(&mut self, block: Block, target: Block) {
        if !self.follows(block, target) {
            self.push(Isa::S_BRANCH, &[self.label(target)]);
        }
    }

    /// Each way is a target with the instruction that branches there.
    fn branch(&mut self, block: Block, first: (Isa, Block), second: (Isa, Block)) {
        let (taken, other) = if self.follows(block, first.1) { (second, first) } else { (first, second) };
        if self.destination(taken.1) != self.destination(other.1) {
            self.push(taken.0, &[self.label(taken.1)]);
        }
        self.jump(block, other.1);
    }
}
