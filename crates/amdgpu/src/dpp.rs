//! Folds a move between lanes into the one instruction that reads it.
//!
//! That makes the reader convergent without its opcode saying so. So this runs last before allocation, when nothing
//! moves any more.

use cranelift_entity::SecondaryMap;
use wavelift_isa::Opcode as Isa;
use wavelift_mir::{File, Function, Inst, Modifiers, Operand, VReg};

use crate::lanes::{FOLDED_MOVE, TOTAL_MOVE};
use crate::operands::{file_of, real_opcode};
use crate::pseudo::Pseudo;
use crate::touch::{is_arithmetic, names_physical};

/// How many instructions may stand between the two.
const REACH: usize = 16;

/// The instructions that take a move. Each has a short form with DPP wherever it exists.
#[rustfmt::skip]
const READERS: &[Isa] = {
    use Isa::*;
    &[
        V_ADD_F32, V_SUB_F32, V_MUL_F32, V_MIN_F32, V_MAX_F32, V_ADD_NC_U32, V_SUB_NC_U32,
        V_MIN_I32, V_MAX_I32, V_MIN_U32, V_MAX_U32, V_AND_B32, V_OR_B32, V_XOR_B32,
    ]
};

/// The pass and its reusable memory.
#[derive(Default)]
pub struct DppFolder {
    reads: SecondaryMap<VReg, u32>,
}

impl DppFolder {
    /// Runs on code whose EXEC is explicit.
    pub fn run(&mut self, function: &mut Function) {
        self.reads.clear();
        for &inst in function.blocks.values().flat_map(|block| &block.insts) {
            function.uses(inst).iter().filter_map(|it| it.as_reg()).for_each(|reg| self.reads[reg.vreg] += 1);
        }
        for block in function.blocks.keys() {
            let (mut insts, mut kept) = (std::mem::take(&mut function.blocks[block].insts), 0);
            for at in 0..insts.len() {
                insts[kept] = insts[at];
                kept += usize::from(self.fold(function, insts[at], &insts[at + 1..]).is_none());
            }
            insts.truncate(kept);
            function.blocks[block].insts = insts;
        }
    }

    fn fold(&self, function: &mut Function, inst: Inst, later: &[Inst]) -> Option<()> {
        let data = function[inst];
        let &[moved @ Operand::Reg(result), Operand::Off, source] = function.operands(inst) else {
            return None;
        };
        if data.opcode != Pseudo::MOV_DPP.into()
            || data.modifiers.bits != TOTAL_MOVE
            || self.reads[result.vreg] != 1
        {
            return None;
        }
        let keeps_lanes = |&&it: &&Inst| is_arithmetic(function, it) && !names_physical(function.defs(it));
        let mut near = later.iter().take(REACH).take_while(keeps_lanes);
        let reader = *near.find(|&&it| function.uses(it).contains(&moved))?;
        let is_plain =
            function[reader].modifiers == Modifiers::default() && function[reader].lanes == data.lanes;
        let opcode = real_opcode(function, reader).filter(|opcode| is_plain && READERS.contains(opcode))?;
        let other = match *function.uses(reader) {
            [first, other] if first == moved => other,
            // The hardware applies the move to the wrong operand of a reversed subtraction.
            [other, _] if opcode.info().commuted == Some(opcode) => other,
            _ => return None,
        };
        (file_of(function, other) == Some(File::Vector)).then(|| {
            function.set_uses(reader, &[source, other]);
            function[reader].modifiers.offset = data.modifiers.offset | FOLDED_MOVE;
        })
    }
}
