//! Starts the lives of the whole-wave values whose lanes hold spilled scalars.

use cranelift_entity::EntityRef;
use wavelift_mir::{Block, Function, Graph, Inst, Opcode, Operand, Reg};

/// The holder that an instruction writes or reads a lane of.
pub(super) fn holder_of(function: &Function, inst: Inst) -> Option<Operand> {
    matches!(function[inst].opcode, Opcode::SpillToLane | Opcode::ReloadFromLane)
        .then(|| function.operands(inst)[1])
}

/// Defines each holder as late as can be at a place that is outside loops and on the way to all its uses.
/// `holders` are consecutive registers, and `depths` has the number of loops around each block.
pub(super) fn define(function: &mut Function, holders: &[Reg], depths: &[u8]) {
    let Some(first) = holders.first().map(|holder| holder.vreg.index()) else { return };
    let mut is_defined = vec![false; holders.len()];
    // No edge jumps over `cut`, so it dominates every later block.
    let (mut cut, mut reach) = (function.entry(), function.entry());
    for block in function.blocks.keys() {
        if reach <= block && depths[block.index()] == 0 {
            cut = block;
        }
        reach = function.succs(Graph::Wave, block).iter().copied().fold(reach, Block::max);
        let mut position = 0;
        while let Some(&inst) = function.blocks[block].insts.get(position) {
            if let Some(holder @ Operand::Reg(reg)) = holder_of(function, inst)
                && !std::mem::replace(&mut is_defined[reg.vreg.index() - first], true)
            {
                let definition = function.add_inst(Opcode::Copy, &[holder], &[Operand::Undef]);
                let insts = &mut function.blocks[cut].insts;
                insts.insert(if cut == block { position } else { insts.len() - 1 }, definition);
            }
            position += 1;
        }
    }
}
