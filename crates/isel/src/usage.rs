//! Where each register is defined and how often it is read. Finding that out removes dead code.

use cranelift_entity::{EntityRef, SecondaryMap};
use wavelift_ir::Flags;
use wavelift_mir::{Block, Function, Inst, LoopRanges, Op, Opcode, Operand, Ty, VReg};

use crate::banks::is_for_vector_unit;
use crate::rule::{Reach, Unit};

/// The definition of a register.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub inst: Option<Inst>,
    /// What `inst` does, if it is a generic operation.
    pub source: Option<(Op, Ty)>,
    pub block: Block,
    /// The last block of the innermost loop around the definition, or of the function.
    pub loop_end: Block,
    pub uses: u32,
}

impl Default for Site {
    fn default() -> Self {
        Site { inst: None, source: None, block: Block::new(0), loop_end: Block::new(0), uses: 0 }
    }
}

#[derive(Default)]
pub(crate) struct Usage {
    sites: SecondaryMap<VReg, Site>,
    /// Who carries out each generic instruction.
    pub units: SecondaryMap<Inst, Unit>,
    /// The instructions that are not plainly for the vector unit, last first.
    pub undecided: Vec<Inst>,
    loops: LoopRanges,
    live: SecondaryMap<Inst, bool>,
    worklist: Vec<Inst>,
    /// The blocks that may have dead code.
    doubtful: Vec<Block>,
}

impl Usage {
    #[inline]
    pub fn site(&self, vreg: VReg) -> Site {
        self.sites[vreg]
    }

    /// Counts `count` more reads of each of `operands`.
    pub fn add_reads(&mut self, operands: &[Operand], count: u32) {
        for reg in operands.iter().filter_map(|operand| operand.as_reg()) {
            self.sites[reg.vreg].uses += count;
        }
    }

    /// Counts one read fewer of each of `operands`.
    pub fn remove_reads(&mut self, operands: &[Operand]) {
        for reg in operands.iter().filter_map(|operand| operand.as_reg()) {
            self.sites[reg.vreg].uses -= 1;
        }
    }

    /// Makes `inst` into another operation on `args`.
    pub fn replace(&mut self, function: &mut Function, inst: Inst, (op, ty): (Op, Ty), args: &[Operand]) {
        self.add_reads(args, 1);
        self.remove_reads(function.uses(inst));
        (function[inst].opcode, function[inst].modifiers) = (Opcode::Generic(op, ty), Default::default());
        function.set_uses(inst, args);
        for reg in function.defs(inst).iter().filter_map(|def| def.as_reg()) {
            self.sites[reg.vreg].source = Some((op, ty));
        }
    }

    pub fn unit_of(&self, operand: Operand) -> Unit {
        operand
            .as_reg()
            .and_then(|reg| self.sites[reg.vreg].inst)
            .map_or(Unit::Scalar, |inst| self.units[inst])
    }

    pub fn reach(&self, function: &Function, block: Block, across_blocks: bool) -> Reach {
        let last = Block::new(function.blocks.len() - 1);
        Reach {
            block,
            loop_end: self.loops.innermost(block).map_or(last, |range| range.latch),
            across_blocks,
        }
    }

    /// Records the definitions and uses of the instructions that matter, and removes the others.
    pub fn compute(&mut self, function: &mut Function) {
        self.loops.compute(function);
        self.sites.clear();
        self.sites.resize(function.regs.len());
        self.live.clear();
        self.live.resize(function.inst_count());
        self.units.clear();
        self.units.resize(function.inst_count());
        self.undecided.clear();
        // Going backwards meets readers first, except those that are phis of loops.
        for (block, data) in function.blocks.iter().rev() {
            let (loop_end, mut has_dead) = (self.reach(function, block, true).loop_end, false);
            for &inst in data.insts.iter().rev() {
                let ((defs, uses), mut is_read) = (function.defs_and_uses(inst), false);
                let source =
                    if let Opcode::Generic(op, ty) = function[inst].opcode { Some((op, ty)) } else { None };
                if !is_for_vector_unit(function, source, defs) {
                    self.undecided.push(inst);
                }
                for reg in defs.iter().filter_map(|def| def.as_reg()) {
                    let site = &mut self.sites[reg.vreg];
                    *site = Site { inst: Some(inst), source, block, loop_end, uses: site.uses };
                    is_read |= site.uses > 0;
                }
                if is_read || has_effects(function, inst) {
                    self.live[inst] = true;
                    self.read(uses);
                } else {
                    has_dead = true;
                }
            }
            self.doubtful.extend(has_dead.then_some(block));
        }
        while let Some(inst) = self.worklist.pop() {
            self.read(function.uses(inst));
        }
        for block in self.doubtful.drain(..) {
            function.blocks[block].insts.retain(|&inst| self.live[inst]);
        }
        self.undecided.retain(|&inst| self.live[inst]);
    }

    /// Counts the reads of a live instruction, which may bring some that were passed over to life.
    #[inline(always)]
    fn read(&mut self, operands: &[Operand]) {
        for reg in operands.iter().filter_map(|operand| operand.as_reg()) {
            let site = &mut self.sites[reg.vreg];
            site.uses += 1;
            if let Some(def) = site.inst.filter(|&def| !std::mem::replace(&mut self.live[def], true)) {
                self.worklist.push(def);
            }
        }
    }
}

/// Whether a generic instruction must stay although nothing reads its results.
pub(crate) fn has_effects(function: &Function, inst: Inst) -> bool {
    let data = &function[inst];
    match data.opcode {
        _ if function.defs(inst).is_empty() || function.contract(data.modifiers).is_some() => true,
        Opcode::Generic(Op::Load, _) | Opcode::Target(_) => function
            .memory(data.modifiers)
            .is_some_and(|memory| memory.access.is_atomic() || memory.flags.contains(Flags::VOLATILE)),
        Opcode::Generic(op, _) => op.is_memory() && op != Op::ScalarLoad,
        Opcode::Intrinsic(intrinsic) => intrinsic.memory_effect().writes(),
        opcode => opcode == Opcode::Call,
    }
}
