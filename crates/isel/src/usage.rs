//! Where each register is defined and how often it is read. Finding that out removes dead code.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};
use wavelift_flow::{refill, refill_map};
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
    sites: Vec<Site>,
    /// The site of the registers that selection makes, which are past the end of `sites`.
    unknown: Site,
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
        self.sites.get(vreg.index()).unwrap_or(&self.unknown)
    }

    /// How often each register is read.
    pub fn read_counts(&self) -> impl Iterator<Item = u32> {
        self.sites.iter().map(|site| site.uses)
    }

    /// The pure operation that writes the register of `operand`, wherever it is.
    #[inline]
    pub fn operation(&self, operand: Operand) -> Option<(Op, Ty)> {
        self.sites.get(operand.as_reg()?.vreg.index())?.operation
    }

    /// Roughly what `operand` is.
    #[inline]
    pub fn source(&self, operand: Operand) -> Source {
        operand.as_reg().map_or(Source::CONSTANT, |reg| self.site(reg.vreg).source)
    }

    /// The last block of the innermost loop around `block`, or of the function.
    #[inline]
    pub fn loop_end(&self, block: Block) -> Block {
        self.loop_ends[block.index()]
    }

    /// Counts `count` more reads of each of `operands`.
    pub fn add_reads(&mut self, operands: &[Operand], count: u32) {
        for reg in operands.iter().filter_map(|operand| operand.as_reg()) {
            if reg.vreg.index() >= self.sites.len() {
                self.sites.resize(reg.vreg.index() + 1, Site::default());
            }
            self.sites[reg.vreg.index()].uses += count;
        }
    }

    /// Counts one read fewer of each of `operands`.
    pub fn remove_reads(&mut self, operands: &[Operand]) {
        for reg in operands.iter().filter_map(|operand| operand.as_reg()) {
            self.sites[reg.vreg.index()].uses -= 1;
        }
    }

    /// Makes `inst` into another operation on `args`.
    pub fn replace(&mut self, function: &mut Function, inst: Inst, (op, ty): (Op, Ty), args: &[Operand]) {
        self.add_reads(args, 1);
        self.remove_reads(function.uses(inst));
        (function[inst].opcode, function[inst].modifiers) = (Opcode::Generic(op, ty), Default::default());
        function.set_uses(inst, args);
        for reg in function.defs(inst).iter().filter_map(|def| def.as_reg()) {
            let site = &mut self.sites[reg.vreg.index()];
            (site.operation, site.source) = (Some((op, ty)), Source::of(op));
        }
    }

    pub fn unit_of(&self, operand: Operand) -> Unit {
        let inst = operand.as_reg().and_then(|reg| self.site(reg.vreg).inst.expand());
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
        refill(&mut self.sites, function.regs.len(), Site::default());
        refill(&mut self.is_dead, function.inst_count(), false);
        refill_map(&mut self.units, function.inst_count());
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
                let (defs, uses) = function.defs_and_uses(inst);
                // Most have one result, which is read.
                let is_plain = match *defs {
                    [Operand::Reg(reg)] if self.note_result(function, (block, inst), reg.vreg) => {
                        !function[inst].is_phi()
                    }
                    _ => false,
                };
                if is_plain {
                    count_reads(&mut self.sites, uses);
                } else {
                    self.survey_other(function, block, inst);
                }
            }
        }
    }

    /// Records that `vreg` is the first result of `inst`, and says whether it is read.
    #[inline(always)]
    fn note_result(&mut self, function: &Function, (block, inst): (Block, Inst), vreg: VReg) -> bool {
        let (site, result, opcode) =
            (&mut self.sites[vreg.index()], function.regs[vreg], function[inst].opcode);
        (site.inst, site.block, site.divergent) = (inst.into(), block, result.divergent);
        if let Opcode::Generic(op, ty) = opcode {
            site.source = Traits::of(op).source;
            site.operation = (site.source != Source::OPAQUE).then_some((op, ty));
        }
        if leaves_choice(opcode, Some(result)) {
            self.undecided.push(inst);
        }
        site.uses > 0
    }

    /// The rest of the survey for a phi, or for an instruction that has not just one result, which is read.
    #[inline(never)]
    fn survey_other(&mut self, function: &Function, block: Block, inst: Inst) {
        let (defs, uses) = function.defs_and_uses(inst);
        let mut is_read = match *defs {
            [Operand::Reg(reg)] => self.sites[reg.vreg.index()].uses > 0,
            [Operand::Reg(reg), ..] => self.note_result(function, (block, inst), reg.vreg),
            _ => {
                self.undecided.extend(leaves_choice(function[inst].opcode, None).then_some(inst));
                defs.is_empty()
            }
        };
        for reg in defs.iter().skip(1).filter_map(|def| def.as_reg()) {
            let site = &mut self.sites[reg.vreg.index()];
            (site.inst, site.block, site.divergent) = (inst.into(), block, function.regs[reg.vreg].divergent);
            is_read |= site.uses > 0;
        }
        if is_read || has_effects(function, inst) {
            self.read(uses);
        } else {
            self.is_dead[inst.index()] = true;
            self.doubtful.extend((self.doubtful.last() != Some(&block)).then_some(block));
        }
    }

    /// Counts the reads of a live instruction, which may bring some that were passed over to life.
    #[inline(always)]
    fn read(&mut self, operands: &[Operand]) {
        for operand in operands {
            let Operand::Reg(reg) = operand else { continue };
            let site = &mut self.sites[reg.vreg.index()];
            site.uses += 1;
            if let Some(def) = site.inst.expand().filter(|def| std::mem::take(&mut self.is_dead[def.index()]))
            {
                self.worklist.push(def);
            }
        }
    }
}

/// Counts the reads of an instruction that comes after the definitions of its operands.
#[inline(always)]
fn count_reads(sites: &mut [Site], operands: &[Operand]) {
    for_each_register(operands, |vreg| {
        let site = &mut sites[vreg.index()];
        debug_assert!(site.inst.is_none(), "only a phi reads what is defined after it");
        site.uses += 1;
    });
}

/// Calls `visit` with each register among `operands`. The usual numbers of them need no loop.
#[inline(always)]
pub(crate) fn for_each_register(operands: &[Operand], mut visit: impl FnMut(VReg)) {
    let mut visit = |operand: &Operand| {
        if let Operand::Reg(reg) = operand {
            visit(reg.vreg);
        }
    };
    match operands {
        [a, b] => [a, b].into_iter().for_each(visit),
        [a, b, c] => [a, b, c].into_iter().for_each(visit),
        _ => operands.iter().for_each(&mut visit),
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
