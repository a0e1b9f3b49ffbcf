//! Puts the live mask of a pixel shader into SSA form.
//!
//! A kill on one side of a branch changes the mask for the lanes on the other, so it is a variable of the
//! wave's graph. Until that exists, everything reads the entry's register, and `SET_LIVE_MASK` stands for a write.

use wavelift_mir::{Block, Function, LoopRanges, Opcode, Operand};

use super::carry::{Cargo, Carrier, Update};
use crate::machine::Amdgpu;
use crate::pseudo::Pseudo;

/// `until` is the last block.
pub(super) fn rename(
    function: &mut Function,
    machine: &Amdgpu,
    loops: &LoopRanges,
    carrier: &mut Carrier,
    until: Block,
) {
    let (mut live, mut updates) = (None, Vec::new());
    for block in function.blocks.keys() {
        // A write comes before everything else in its block.
        let first = function.blocks[block].insts[0];
        if let (true, &[mask, value]) =
            (function[first].opcode == Pseudo::SET_LIVE_MASK.into(), function.uses(first))
        {
            live = mask.as_reg();
            updates.push((block, Update::Replace(value)));
            function.blocks[block].insts.remove(0);
        }
    }
    let Some(live) = live else { return };
    let initial = Operand::from(live);
    updates.insert(0, (function.entry(), Update::Replace(initial)));
    carrier.carry(
        function,
        machine,
        loops,
        &Cargo { like: function.regs[live.vreg], initial, updates: &updates, until },
    );
    for block in function.blocks.keys() {
        for at in 0..function.blocks[block].insts.len() {
            let inst = function.blocks[block].insts[at];
            if function[inst].opcode != Opcode::Phi {
                let reads = function.uses_mut(inst).iter_mut().filter(|operand| **operand == initial);
                reads.for_each(|operand| *operand = carrier.value_after(block));
            }
        }
    }
}
