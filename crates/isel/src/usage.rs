//! Where each register is defined and how often it is read. Finding that out removes dead code.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};
use wavelift_flow::refill;
use wavelift_ir::Flags;
use wavelift_mir::{Block, Function, Inst, LoopRanges, Op, Opcode, Operand, Ty, VReg};

use crate::banks::leaves_choice;
use crate::rule::{Reach, Source, Unit};
use crate::traits::Traits;

/// The definition of a register.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub inst: PackedOption<Inst>,
    pub block: Block,
    /// What `inst` does, if the register is the first result of a pure operation.
    pub operation: Option<(Op, Ty)>,
    pub source: Source,
    pub divergent: bool,
    pub uses: u32,
}

impl Default for Site {
    fn default() -> Self {
        let (inst, block) = (None.into(), Block::new(0));
        Site { inst, block, operation: None, source: Source::OPAQUE, divergent: false, uses: 0 }
    }
}

#[derive(Default)]
pub(crate) struct Usage {
    sites: SecondaryMap<VReg, Site>,
    /// Who carries out each generic instruction.
    pub units: SecondaryMap<Inst, Unit>,
    /// The instructions whose unit or bank has yet to be chosen, last first.
    pub undecided: Vec<Inst>,
    loops: LoopRanges,
    loop_ends: Vec<Block>,
    is_dead: Vec<bool>,
    worklist: Vec<Inst>,
    /// The blocks that may have dead code.
    doubtful: Vec<Block>,
}

impl Usage {
    #[inline]
    pub fn site(&self, vreg: VReg) -> &Site {
        &self.sites[vreg]
    }

    /// The pure operation that writes the register of `operand`, wherever it is.
    #[inline]
    pub fn operation(&self, operand: Operand) -> Option<(Op, Ty)> {
        self.sites.get(operand.as_reg()?.vreg)?.operation
    }

    /// The last block of the innermost loop around `block`, or of the function.
    #[inline]
    pub fn loop_end(&self, block: Block) -> Block {
        self.loop_ends[block.index()]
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
            let site = &mut self.sites[reg.vreg];
            (site.operation, site.source) = (Some((op, ty)), Source::of(op));
        }
    }

    pub fn unit_of(&self, operand: Operand) -> Unit {
        let inst = operand.as_reg().and_then(|reg| self.sites[reg.vreg].inst.expand());
        inst.map_or(Unit::Scalar, |inst| self.units[inst])
    }

    pub fn reach(&self, block: Block, across_blocks: bool) -> Reach {
        Reach { block, loop_end: self.loop_end(block), across_blocks }
    }

    /// Records the definitions and uses of the instructions that matter, and removes the others.
    pub fn compute(&mut self, function: &mut Function) {
        self.loops.compute(function);
        let last = Block::new(function.blocks.len() - 1);
        let loop_end = |block| self.loops.innermost(block).map_or(last, |range| range.latch);
        self.loop_ends.clear();
        self.loop_ends.extend(function.blocks.keys().map(loop_end));
        self.sites.clear();
        self.sites.resize(function.regs.len());
        refill(&mut self.is_dead, function.inst_count(), false);
        self.units.clear();
        self.units.resize(function.inst_count());
        self.undecided.clear();
        self.undecided.reserve(function.inst_count() / 2);
        self.survey(function);
        while let Some(inst) = self.worklist.pop() {
            self.read(function.uses(inst));
        }
        for block in self.doubtful.drain(..) {
            function.blocks[block].insts.retain(|inst| !self.is_dead[inst.index()]);
        }
        self.undecided.retain(|inst| !self.is_dead[inst.index()]);
    }

    /// Going backwards meets readers first, except those that are phis of loops.
    #[inline(never)]
    fn survey(&mut self, function: &Function) {
        for (block, data) in function.blocks.iter().rev() {
            for &inst in data.insts.iter().rev() {
                let (opcode, (defs, uses)) = (function[inst].opcode, function.defs_and_uses(inst));
                let (mut is_read, mut result) = (false, None);
                if let [Operand::Reg(reg), ..] = defs {
                    result = Some(function.regs[reg.vreg]);
                    let (operation, source) = match opcode {
                        Opcode::Generic(op, ty) if op.is_pure() => (Some((op, ty)), Traits::of(op).source),
                        _ => (None, Source::OPAQUE),
                    };
                    let (site, divergent) = (&mut self.sites[reg.vreg], function.regs[reg.vreg].divergent);
                    *site = Site { inst: inst.into(), block, operation, source, divergent, uses: site.uses };
                    is_read = site.uses > 0;
                }
                if defs.len() > 1 {
                    is_read |= self.note_other_results(function, block, inst);
                }
                if leaves_choice(opcode, result) {
                    self.undecided.push(inst);
                }
                if is_read || defs.is_empty() || has_effects(function, inst) {
                    self.read(uses);
                } else {
                    self.is_dead[inst.index()] = true;
                    self.doubtful.extend((self.doubtful.last() != Some(&block)).then_some(block));
                }
            }
        }
    }

    /// Records the results of `inst` after the first, and says whether any is read.
    #[inline(never)]
    fn note_other_results(&mut self, function: &Function, block: Block, inst: Inst) -> bool {
        let mut is_read = false;
        for reg in function.defs(inst)[1..].iter().filter_map(|def| def.as_reg()) {
            let site = &mut self.sites[reg.vreg];
            (site.inst, site.block, site.divergent) = (inst.into(), block, function.regs[reg.vreg].divergent);
            is_read |= site.uses > 0;
        }
        is_read
    }

    /// Counts the reads of a live instruction, which may bring some that were passed over to life.
    #[inline(always)]
    fn read(&mut self, operands: &[Operand]) {
        for operand in operands {
            let Operand::Reg(reg) = operand else { continue };
            let site = &mut self.sites[reg.vreg];
            site.uses += 1;
            if let Some(def) = site.inst.expand().filter(|def| std::mem::take(&mut self.is_dead[def.index()]))
            {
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
