//! Makes the branches by which helper lanes skip and leave, and by which killed lanes leave.

use cranelift_entity::{EntityRef, SecondaryMap};
use wavelift_isa::{ExportTarget, Features};
use wavelift_mir::{Bank, Block, Editor, File, Lanes, Opcode, Operand, Reg, VReg};

use super::plan::{Plan, Skipped, Step};
use super::{Cursor, Shader, pseudo};
use crate::machine::target_opcode;
use crate::pseudo::Pseudo;

struct Rewriter<'a, 'f> {
    editor: &'a mut Editor<'f>,
    shader: Shader<'a>,
    /// The lanes that are not helpers. Updates to it are put into SSA form once the wave's graph is known.
    live: Operand,
    /// The block that ends a wave whose lanes have all been killed.
    early_exit: Option<Block>,
    /// The names that registers have within the run that defines them.
    renamed: SecondaryMap<VReg, Option<VReg>>,
}

/// Carries out the plan, and gives the live mask if there are helpers. They are switched on at
/// `entry_start`, ahead of the copies that take vector inputs from their registers.
pub(super) fn apply(editor: &mut Editor, shader: Shader, plan: &Plan, entry_start: usize) -> Option<Operand> {
    let live = plan.has_helpers.then(|| editor.add_reg(Bank::Mask, shader.machine.mask_size()).into());
    let mut rewriter = Rewriter {
        editor,
        shader,
        live: live.unwrap_or(Operand::Undef),
        early_exit: None,
        renamed: SecondaryMap::new(),
    };
    if !plan.cuts.is_empty() {
        rewriter.editor.split_blocks(&plan.cuts);
    }
    if plan.has_helpers {
        rewriter.switch_on(entry_start);
    }
    let mut stays = Operand::Undef;
    for (nth, (&(source, _), step)) in plan.cuts.iter().zip(&plan.steps).enumerate() {
        let [block, next, after] = [0, 1, 2].map(|later| Block::new(source.index() + nth + later));
        match *step {
            Step::Skip => {
                rewriter.editor.branch(block, Opcode::Branch, &[rewriter.live, next.into(), after.into()])
            }
            Step::Rejoin(ref results) => rewriter.rejoin(block, &plan.results[results.clone()]),
            Step::Leave => rewriter.keep(block, rewriter.live, next),
            Step::Kill => {
                let (stays, exit) = (rewriter.take_mask(block), rewriter.early_exit());
                rewriter.keep(block, stays, exit);
            }
            Step::Retire => stays = rewriter.retire(block),
            Step::Stop { whole_quads } => {
                let stays = if whole_quads { rewriter.live_quads(block) } else { stays };
                rewriter.keep(block, stays, next);
            }
            Step::Initialize => {
                let lanes = rewriter.take_mask(block);
                rewriter.editor.branch(block, Opcode::Activate, &[lanes, next.into(), next.into()]);
            }
        }
    }
    if plan.has_helpers && shader.returns_whole_quads() {
        rewriter.place_results();
    }
    live
}

impl Rewriter<'_, '_> {
    fn switch_on(&mut self, position: usize) {
        let (machine, place) = (self.shader.machine, (self.editor.function().entry(), position));
        let mut cursor = Cursor { editor: self.editor, place };
        cursor.push(Opcode::Copy, &[self.live], &[machine.exec()]);
        cursor.push(target_opcode(machine.mask_ops().whole_quads), &[machine.exec()], &[machine.exec()]);
        // The quads stay whole until the first branch or kill.
        for position in cursor.place.1..self.editor.function().blocks[place.0].insts.len() {
            let inst = self.editor.function().blocks[place.0].insts[position];
            if self.editor.function()[inst].lanes == Lanes::Quads
                && pseudo(self.editor.function(), inst).is_none()
            {
                self.editor.set_lanes(inst, Lanes::Active);
            }
        }
    }

    fn keep(&mut self, block: Block, lanes: Operand, if_none: Block) {
        self.editor.branch(
            block,
            Opcode::Keep,
            &[lanes, Block::new(block.index() + 1).into(), if_none.into()],
        );
    }

    /// Gives each result of the run in `block` a phi behind it, which takes over its name.
    fn rejoin(&mut self, block: Block, results: &[Skipped]) {
        let [before, after] = [block.index() - 1, block.index() + 1].map(Block::new);
        let mut inside = Vec::with_capacity(results.len());
        for &Skipped { reg, .. } in results {
            inside.push(self.editor.add_reg_like(self.editor.function().regs[reg.vreg]));
            self.renamed[reg.vreg] = inside.last().map(|reg| reg.vreg);
        }
        for position in 0..self.editor.function().blocks[block].insts.len() {
            let inst = self.editor.function().blocks[block].insts[position];
            for index in 0..self.editor.function().operands(inst).len() {
                if let Operand::Reg(reg) = self.editor.function().operands(inst)[index]
                    && let Some(vreg) = self.renamed[reg.vreg]
                {
                    self.editor.set_operand((block, inst), index, Reg { vreg, ..reg }.into());
                }
            }
        }
        let mut cursor = Cursor { editor: self.editor, place: (after, 0) };
        for (&Skipped { reg, is_wanted }, inside) in results.iter().zip(inside) {
            self.renamed[reg.vreg] = None;
            // What an atomic gives a helper is undefined, but the helper must get by with it.
            let skipped = if is_wanted { Operand::imm(0) } else { Operand::Undef };
            cursor.push(Opcode::Phi, &[reg.into()], &[skipped, before.into(), inside.into(), block.into()]);
        }
    }

    /// Erases the mark that ends a block, and gives its operand.
    fn take_mask(&mut self, block: Block) -> Operand {
        let function = self.editor.function();
        let position = function.blocks[block].insts.len() - 2;
        let mask = function.uses(function.blocks[block].insts[position])[0];
        self.editor.erase((block, position));
        mask
    }

    /// Gives the lanes that are spared.
    fn retire(&mut self, block: Block) -> Operand {
        let (stays, exit, machine) = (self.take_mask(block), self.early_exit(), self.shader.machine);
        let and_not = target_opcode(machine.mask_ops().and_not);
        let mut cursor = Cursor::before_terminator(self.editor, block);
        let retired = if stays == Operand::imm(0) {
            machine.exec()
        } else {
            cursor.mask(machine, and_not, &[machine.exec(), stays])
        };
        let remaining = cursor.mask(machine, and_not, &[self.live, retired]);
        let next = Block::new(block.index() + 1);
        cursor.place = (next, 0);
        cursor.push(Pseudo::SET_LIVE_MASK.into(), &[], &[self.live, remaining]);
        self.editor.branch(block, Opcode::BranchFlag, &[next.into(), exit.into()]);
        stays
    }

    fn live_quads(&mut self, block: Block) -> Operand {
        let machine = self.shader.machine;
        let whole_quads = target_opcode(machine.mask_ops().whole_quads);
        Cursor::before_terminator(self.editor, block).mask(machine, whole_quads, &[self.live])
    }

    fn early_exit(&mut self) -> Block {
        *self.early_exit.get_or_insert_with(|| {
            let (block, export) = (self.editor.add_block(), last_export(self.shader));
            Cursor { editor: self.editor, place: (block, 0) }.push(
                Pseudo::EARLY_EXIT.into(),
                &[],
                export.as_slice(),
            );
            block
        })
    }

    /// Puts the results in their registers while the helpers are still on, and only then switches those off.
    fn place_results(&mut self) {
        let function = self.editor.function();
        let mut exits = function.blocks.iter().filter_map(|(block, data)| Some((block, *data.insts.last()?)));
        let Some((block, exit)) = exits.rfind(|&(_, last)| function[last].opcode == Opcode::Return) else {
            return;
        };
        let contract = function.contract(function[exit].modifiers);
        let pin = |index| contract?.pin(index).filter(|pin| pin.file == File::Vector);
        let pinned =
            (0..function.uses(exit).len()).filter_map(|index| Some((index, Operand::from(pin(index)?))));
        let (indices, pins): (Vec<_>, Vec<_>) = pinned.unzip();
        let values: Vec<_> = indices.iter().map(|&index| function.uses(exit)[index]).collect();

        let (machine, mut cursor) = (self.shader.machine, Cursor::before_terminator(self.editor, block));
        cursor.push(Opcode::Copy, &pins, &values);
        cursor.push(target_opcode(machine.mask_ops().and), &[machine.exec()], &[machine.exec(), self.live]);
        for (index, pin) in indices.into_iter().zip(pins) {
            self.editor.set_operand((block, exit), index, pin);
        }
    }
}

/// The target of the empty export that a pixel shader owes even if it has no pixel left.
fn last_export(shader: Shader) -> Option<Operand> {
    let exports =
        |name, by_default| shader.source.attributes.get(name).map_or(by_default, |value| value != "0");
    let (color, depth) = (exports("amdgpu-color-export", true), exports("amdgpu-depth-export", false));
    let target = match () {
        () if !shader.is_pixel_shader() || !shader.machine.target.supports(wavelift_isa::Opcode::EXP) => {
            return None;
        }
        () if !color && !depth && shader.machine.has(Features::GFX10_PLUS) => return None,
        () if shader.machine.has(Features::BEFORE_GFX11) => ExportTarget::NULL,
        () if color => ExportTarget::MRT0,
        () => ExportTarget::MRTZ,
    };
    Some(u32::from(target.0).into())
}
