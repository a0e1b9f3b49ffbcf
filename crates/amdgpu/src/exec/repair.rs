//! Restores SSA form on the wave's graph for the values that outlive a loop.
//!
//! A lane reaches a loop's exit through the block that defined its value, but the wave need not: it may
//! skip that block in its last iteration. A held mask also has to keep the bits of the lanes that have left.

use cranelift_entity::SecondaryMap;
use wavelift_flow::DomTree;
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
        self.find_definitions(function);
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

    fn find_definitions(&mut self, function: &mut Function) {
        self.definitions.clear();
        self.definitions.resize(function.regs.len());
        for block in function.blocks.keys() {
            for at in 0..function.blocks[block].insts.len() {
                let inst = function.blocks[block].insts[at];
                let held = function[inst].opcode == Opcode::Hold;
                if held {
                    function[inst].opcode = Opcode::Copy;
                }
                for reg in function.defs(inst).iter().filter_map(|def| def.as_reg()) {
                    if function.regs[reg.vreg].bank.graph() == Graph::Wave {
                        self.definitions[reg.vreg] = Some(Definition { block, held });
                    }
                }
            }
        }
    }

    fn find_stranded(&mut self, function: &Function, dominators: &DomTree<Block>, loops: &LoopRanges) {
        self.stranded.clear();
        for (home, data) in function.blocks.iter() {
            for &inst in &data.insts {
                let (uses, is_phi) = (function.uses(inst), function[inst].opcode == Opcode::Phi);
                for (index, operand) in uses.iter().enumerate() {
                    let Some(reg) = operand.as_reg() else { continue };
                    let Some(definition) = self.definitions[reg.vreg] else { continue };
                    let block = if is_phi { uses[index + 1].as_block().unwrap_or(home) } else { home };
                    let past_its_loop =
                        || loops.innermost(definition.block).is_some_and(|range| range.latch < block);
                    if !dominators.dominates(definition.block, block) || definition.held && past_its_loop() {
                        self.stranded.push(Stranded { reg, inst, index, block });
                    }
                }
            }
        }
    }
}
