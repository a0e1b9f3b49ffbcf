//! Finds what `strict.wwm` and `strict.wqm` need to run in inactive lanes, and gives it whole-wave registers.

use cranelift_entity::SecondaryMap;
use wavelift_ir::{Error, Result};
use wavelift_isa::{Flags, Opcode as Isa};
use wavelift_mir::{
    Bank, Block, Editor, Function, Inst, Lanes, LoopRanges, Opcode, Operand, Place, Reg, RegData, VReg,
};

use super::demands::{for_each_demand, unnamed_sources};
use super::horizon::{is_entered_together, is_left_together};
use super::{Cursor, Shader, loads_parameter, pseudo};
use crate::operands::real_opcode;
use crate::pseudo::Pseudo;

#[derive(Default)]
pub(super) struct StrictModes {
    definitions: SecondaryMap<VReg, Option<Place>>,
    /// The lanes in which each instruction's results have been asked for.
    demands: SecondaryMap<Inst, Lanes>,
    worklist: Vec<(Place, Lanes)>,
    /// The answers of the two searches over ranges of blocks: by block, and by a loop's header.
    entered_together: SecondaryMap<Block, Option<bool>>,
    left_together: SecondaryMap<Block, Option<bool>>,
    /// For a whole-wave register, its copy in which each lane keeps the value of its last iteration.
    held: SecondaryMap<VReg, Option<VReg>>,
    /// Copies that have yet to be inserted: where, to what, and from what.
    copies: Vec<(Place, Reg, Operand)>,
}

impl StrictModes {
    pub fn run(&mut self, editor: &mut Editor, shader: Shader, loops: &LoopRanges) -> Result<()> {
        self.demands.clear();
        self.entered_together.clear();
        self.left_together.clear();
        if !self.find_demands(editor.function(), shader) {
            return Ok(());
        }
        while let Some((place, lanes)) = self.worklist.pop() {
            self.meet(editor, shader, place, lanes)?;
        }
        self.copy_between_banks(editor, loops);
        Ok(())
    }

    /// Says whether there are any.
    fn find_demands(&mut self, function: &Function, shader: Shader) -> bool {
        self.definitions.clear();
        self.worklist.clear();
        for (block, data) in function.blocks.iter() {
            for (position, &inst) in data.insts.iter().enumerate() {
                for reg in function.defs(inst).iter().filter_map(|def| def.as_reg()) {
                    self.definitions[reg.vreg] = Some((block, position));
                }
                if loads_parameter(function, inst) {
                    self.worklist.push(((block, position), Lanes::Quads));
                }
                for_each_demand(function, shader, inst, |operands, lanes| self.demand(operands, lanes));
            }
        }
        !self.worklist.is_empty()
    }

    fn demand(&mut self, operands: &[Operand], lanes: Lanes) {
        let places = operands.iter().filter_map(|operand| self.definitions[operand.as_reg()?.vreg]);
        self.worklist.extend(places.map(|place| (place, lanes)));
    }

    /// Has an instruction give its results in `lanes`, as far as it can, and asks the same of its operands.
    fn meet(
        &mut self,
        editor: &mut Editor,
        shader: Shader,
        (block, position): Place,
        lanes: Lanes,
    ) -> Result<()> {
        let function = editor.function();
        let inst = function.blocks[block].insts[position];
        if self.demands[inst] >= lanes {
            return Ok(());
        }
        self.demands[inst] = lanes;
        let (opcode, uses) = (function[inst].opcode, function.uses(inst));
        let diverges =
            |operand: &Operand| operand.as_reg().is_some_and(|reg| function.regs[reg.vreg].divergent);
        match pseudo(function, inst) {
            _ if opcode == Opcode::Call => {
                return Err(Error::unsupported(
                    "a call that cannot be inlined must not feed `strict.wwm` or `strict.wqm`, except through `set.inactive`",
                ));
            }
            // Where lanes come by different edges, those that did not come have no value.
            _ if opcode == Opcode::Phi
                && diverges(&function.defs(inst)[0])
                && !*self.entered_together[block]
                    .get_or_insert_with(|| is_entered_together(function, block)) =>
            {
                return Ok(());
            }
            // The first lane of the wave might not have a uniform value, but the first active one does.
            _ if real_opcode(function, inst) == Some(Isa::V_READFIRSTLANE_B32) && !diverges(&uses[0]) => {
                self.demand(uses, lanes);
                return Ok(());
            }
            _ if is_for_active_lanes(function, inst) => return Ok(()),
            Some(Pseudo::SET_INACTIVE) => self.demand(&uses[1..], lanes),
            _ => self.demand(uses, lanes),
        }
        let writers = unnamed_sources(function, shader, (block, position));
        self.worklist.extend(writers.map(|writer| (writer, lanes)));

        if opcode != Opcode::Phi {
            editor.set_lanes(inst, lanes);
        }
        for at in 0..editor.function().defs(inst).len() {
            let def = editor.function().defs(inst)[at];
            if let (Operand::Reg(reg), Some(Bank::Vector)) = (def, editor.function().bank(def)) {
                editor.set_bank(reg.vreg, Bank::WholeWave);
            }
        }
        Ok(())
    }

    /// A whole-wave register goes on changing in the lanes that have left its loop, and a phi moves the lanes of
    /// its own bank.
    fn copy_between_banks(&mut self, editor: &mut Editor, loops: &LoopRanges) {
        self.held.clear();
        self.copies.clear();
        for block in editor.function().blocks.keys() {
            for position in 0..editor.function().blocks[block].insts.len() {
                let inst = editor.function().blocks[block].insts[position];
                for index in editor.function().defs(inst).len()..editor.function().operands(inst).len() {
                    if let Some(copy) = self.stand_in(editor, loops, (block, inst), index) {
                        editor.set_operand((block, inst), index, copy.into());
                    }
                }
            }
        }
        // Of the copies for one place, each may read an earlier one.
        self.copies.sort_by_key(|&(place, ..)| place);
        for &(place, to, from) in self.copies.iter().rev() {
            let copy = Cursor { editor, place }.push(Opcode::Copy, &[to.into()], &[from]);
            if editor.function().regs[to.vreg].bank == Bank::WholeWave {
                editor.set_lanes(copy, Lanes::All);
            }
        }
    }

    /// The copy that must be read instead of an operand, if any.
    fn stand_in(
        &mut self,
        editor: &mut Editor,
        loops: &LoopRanges,
        (block, inst): (Block, Inst),
        index: usize,
    ) -> Option<Reg> {
        let function = editor.function();
        let (operands, is_phi) = (function.operands(inst), function[inst].opcode == Opcode::Phi);
        let reg = operands[index].as_reg()?;
        let phi = is_phi.then(|| operands[index + 1].as_block().zip(function.bank(operands[0]))).flatten();
        let held = self.held_copy(editor, loops, reg.vreg, phi.map_or(block, |(pred, _)| pred));
        let held = held.map(|vreg| Reg { vreg, ..reg });
        let source = held.unwrap_or(reg);
        let like = editor.function().regs[source.vreg];
        let Some((pred, bank)) =
            phi.filter(|&(_, bank)| (bank == Bank::WholeWave) != (like.bank == Bank::WholeWave))
        else {
            return held;
        };
        let copy = editor.add_reg_like(RegData { bank, size: reg.size, ..like });
        self.copies.push(((pred, editor.function().blocks[pred].insts.len() - 1), copy, source.into()));
        Some(copy)
    }

    /// The copy for a reader in `block`, if `vreg` is a whole-wave register that lanes leave behind one by one.
    fn held_copy(
        &mut self,
        editor: &mut Editor,
        loops: &LoopRanges,
        vreg: VReg,
        block: Block,
    ) -> Option<VReg> {
        let (function, like) = (editor.function(), editor.function().regs[vreg]);
        let (home, position) = self.definitions[vreg].filter(|_| like.bank == Bank::WholeWave)?;
        // A parameter lies across its quad, so a copy in the active lanes would lose parts of it.
        if real_opcode(function, function.blocks[home].insts[position]) == Some(Isa::LDS_PARAM_LOAD) {
            return None;
        }
        let mut left = loops.around(home).take_while(|range| range.latch < block);
        if left.all(|range| {
            *self.left_together[range.header].get_or_insert_with(|| is_left_together(function, range))
        }) {
            return None;
        }
        let place = (home, function.phis(home).len().max(position + 1));
        Some(*self.held[vreg].get_or_insert_with(|| {
            let copy = editor.add_reg_like(RegData { bank: Bank::Vector, ..like });
            self.copies.push((place, copy, Reg { vreg, ..copy }.into()));
            copy.vreg
        }))
    }
}

/// Atomics are never done for inactive lanes, and accumulators have no whole-wave form.
fn is_for_active_lanes(function: &Function, inst: Inst) -> bool {
    real_opcode(function, inst).is_some_and(|opcode| opcode.info().has(Flags::STORE))
        || function.defs(inst).iter().any(|&def| function.bank(def) == Some(Bank::Accumulator))
}
