//! Restores SSA form on the wave's graph for the values that outlive a loop.
//!
//! A lane reaches a loop's exit through the block that defined its value, but the wave need not: it may
//! skip that block in its last iteration. A held mask also has to keep the bits of the lanes that have left.

use cranelift_entity::SecondaryMap;
use wavelift_flow::{DomTree, refill_map};
use wavelift_mir::{Block, Function, Graph, Inst, LoopRanges, Opcode, Operand, Reg, VReg};

use super::carry::{Cargo, Carrier, Update};
use crate::machine::Amdgpu;

#[derive(Clone, Copy)]
struct Definition {
    block: Block,
    held: bool,
}

/// A use that its definition does not reach by itself.
struct Stranded {
    reg: Reg,
    inst: Inst,
    index: usize,
    /// For a phi, the predecessor.
    block: Block,
}

#[derive(Default)]
pub(super) struct Repairer {
    definitions: SecondaryMap<VReg, Option<Definition>>,
    stranded: Vec<Stranded>,
    phis: Vec<Inst>,
}

impl Repairer {
    pub fn run(
        &mut self,
        function: &mut Function,
        machine: &Amdgpu,
        dominators: &DomTree<Block>,
        loops: &LoopRanges,
        carrier: &mut Carrier,
    ) {
        self.find_stranded(function, dominators, loops);
        self.stranded.sort_by_key(|stranded| stranded.reg.vreg);
        for uses in self.stranded.chunk_by(|a, b| a.reg.vreg == b.reg.vreg) {
            let vreg = uses[0].reg.vreg;
            let (Some(definition), like) = (self.definitions[vreg], function.regs[vreg]) else { continue };
            let whole = Operand::Reg(Reg { vreg, offset: 0, size: like.size });
            let update = if definition.held { Update::Blend(whole) } else { Update::Replace(whole) };
            let until = uses.iter().fold(definition.block, |last, stranded| last.max(stranded.block));
            let cargo =
                Cargo { like, initial: Operand::Undef, updates: &[(definition.block, update)], until };
            carrier.carry(function, machine, loops, &cargo);
            for &Stranded { reg, inst, index, block } in uses {
                function.uses_mut(inst)[index] = carrier.value_after(block).slice(reg.offset, reg.size);
            }
        }
    }

    fn find_stranded(&mut self, function: &mut Function, dominators: &DomTree<Block>, loops: &LoopRanges) {
        self.stranded.clear();
        refill_map(&mut self.definitions, function.regs.len());
        // Only a phi reads what is defined after it.
        let mut phis = std::mem::take(&mut self.phis);
        for block in function.blocks.keys() {
            let insts = std::mem::take(&mut function.blocks[block].insts);
            for &inst in &insts {
                let held = matches!(function[inst].opcode, Opcode::Hold);
                if held {
                    function[inst].opcode = Opcode::Copy;
                }
                let (defs, uses) = function.defs_and_uses(inst);
                if function[inst].is_phi() {
                    phis.push(inst);
                } else {
                    (0..)
                        .zip(uses)
                        .for_each(|(index, &it)| self.check((inst, index), it, block, dominators, loops));
                }
                for reg in defs.iter().filter_map(|def| def.as_reg()) {
                    let is_of_wave = function.regs[reg.vreg].bank.graph() == Graph::Wave;
                    self.definitions[reg.vreg] = is_of_wave.then_some(Definition { block, held });
                }
            }
            function.blocks[block].insts = insts;
        }
        for phi in phis.drain(..) {
            for (pair, (pred, value)) in function.incoming(phi).enumerate() {
                self.check((phi, 2 * pair), value, pred, dominators, loops);
            }
        }
        self.phis = phis;
    }

    #[inline(always)]
    fn check(
        &mut self,
        (inst, index): (Inst, usize),
        operand: Operand,
        block: Block,
        dominators: &DomTree<Block>,
        loops: &LoopRanges,
    ) {
        if let Some(reg) = operand.as_reg()
            && let Some(Definition { block: home, held }) = self.definitions[reg.vreg]
            && home != block
            && (!dominators.dominates(home, block)
                || held && loops.innermost(home).is_some_and(|it| it.latch < block))
        {
            self.stranded.push(Stranded { reg, inst, index, block });
        }
    }
}
