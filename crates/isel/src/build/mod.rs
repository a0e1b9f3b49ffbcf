//! Makes generic operations. Each is simplified, expanded if the target lacks it, and shared with an equal
//! one earlier in its block, so that everything that is made is legal.

mod halves;
mod integer;
mod known;
mod recent;
mod simplify;
mod tuple;
mod waterfall;

use std::ops::Range;

use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use wavelift_ir::{DenormalMode, Denormals, Flags};
use wavelift_mir::{Bank, Block, Function, Inst, Modifiers, Op, Opcode, Operand, Reg, RegData, Ty, VReg};

use self::known::Record;
pub use self::known::{Facts, Known, low_bits};
use self::recent::Recent;
use self::simplify::{ignore_undefined, tidied};
pub(crate) use self::tuple::piece_of_tuple;
pub use self::waterfall::Waterfall;
use crate::rule::Head;
use crate::traits::Traits;
use crate::{RuleIndex, Target};

/// The builder's memory, kept from one function to the next.
#[derive(Default)]
pub(crate) struct Scratch {
    pub facts: Facts,
    /// The registers of the loops that have ended, but for those within another such loop.
    hidden: Vec<Range<usize>>,
    recent: Recent,
    prologue: Vec<Inst>,
}

/// Appends generic operations to a block.
pub struct Builder<'a, T: 'static> {
    /// The function that is being built.
    pub function: &'a mut Function,
    /// The processor.
    pub target: &'a T,
    pub(crate) rules: &'a RuleIndex<T>,
    scratch: &'a mut Scratch,
    block: Block,
    /// The number of instructions made before the current block.
    block_start: usize,
    single_denormals: Denormals,
    /// Whether an operation was asked for that the target can neither select nor expand.
    pub(crate) refused: bool,
}

impl<'a, T: Target> Builder<'a, T> {
    /// Starts an empty function.
    pub(crate) fn new(
        function: &'a mut Function,
        target: &'a T,
        rules: &'a RuleIndex<T>,
        scratch: &'a mut Scratch,
        single_denormals: Denormals,
    ) -> Self {
        scratch.facts.records.clear();
        scratch.hidden.clear();
        scratch.recent.clear();
        scratch.prologue.clear();
        let block = function.add_block();
        Self { function, target, rules, scratch, block, block_start: 0, single_denormals, refused: false }
    }

    pub(crate) fn block(&self) -> Block {
        self.block
    }

    /// Goes on in a new block at the end of the layout.
    pub(crate) fn start_block(&mut self) -> Block {
        self.block = self.function.add_block();
        self.block_start = self.function.inst_count();
        self.block
    }

    /// Makes room for about `insts` more instructions in the function.
    pub(crate) fn reserve(&mut self, insts: usize) {
        self.function.reserve(insts);
        self.scratch.facts.records.reserve(insts);
    }

    /// Makes room for about `insts` more instructions in the current block.
    pub(crate) fn expect(&mut self, insts: usize) {
        self.function.blocks[self.block].insts.reserve(insts);
    }

    /// Goes on in a finished block. Its branch, with the flag that feeds it, is the caller's to put back.
    pub(crate) fn reopen(&mut self, block: Block) -> SmallVec<[Inst; 2]> {
        (self.block, self.block_start) = (block, self.function.inst_count());
        let insts = &self.function.blocks[block].insts;
        let by_flag = insts.last().is_some_and(|&last| self.function[last].opcode == Opcode::BranchFlag);
        let body = insts.len() - 1 - usize::from(by_flag);
        self.function.blocks[block].insts.drain(body..).collect()
    }

    /// Hides the definitions of the registers from `first` on, because the loop that holds them has ended.
    pub(crate) fn leave_loop(&mut self, first: usize) {
        let (Scratch { facts, hidden, .. }, count) = (&mut *self.scratch, self.function.regs.len());
        let mut hide = |range: Range<usize>| {
            for vreg in range.map(VReg::new) {
                let record = &mut facts.records[vreg];
                (record.inst, record.operation) = (None.into(), None);
            }
        };
        // To go over the inner loops again would be quadratic in the depth.
        let mut end = count;
        while let Some(inner) = hidden.pop_if(|inner| inner.start >= first) {
            hide(inner.end..std::mem::replace(&mut end, inner.start));
        }
        hide(first..end);
        hidden.push(first..count);
    }

    pub(crate) fn finish(self) {
        let entry = self.function.entry();
        self.function.blocks[entry].insts.splice(..0, self.scratch.prologue.drain(..));
    }

    /// Whether arithmetic is sure to take denormal singles for zero.
    pub fn flushes_denormals(&self) -> bool {
        matches!(self.single_denormals.input, DenormalMode::PreserveSign | DenormalMode::PositiveZero)
    }

    /// Whether it is sure to read and to write them as they are. In some modes neither is sure.
    pub fn keeps_denormals(&self) -> bool {
        self.single_denormals == Denormals::default()
    }

    /// Whether the target has this operation, so that making it will not expand it.
    pub fn is_legal(&self, op: Op, ty: Ty) -> bool {
        self.rules.is_legal(op, ty)
    }

    /// Whether any rule does this operation, if only on some operands.
    pub(crate) fn has_rules(&self, op: Op, ty: Ty) -> bool {
        self.rules.has_any(Head::Op(op, ty))
    }

    /// The `Bool` constant.
    pub fn boolean(&self, value: bool) -> Operand {
        Operand::imm(if value { low_bits(self.target.lanes()) } else { 0 })
    }

    /// Whether lanes may see different values of `operand`.
    pub fn is_divergent(&self, operand: Operand) -> bool {
        operand.as_reg().is_some_and(|reg| self.function.regs[reg.vreg].divergent)
    }

    /// What is known of the bits of an integer of type `ty`.
    #[inline]
    pub fn known(&self, operand: Operand, ty: Ty) -> Known {
        self.scratch.facts.known(operand, ty)
    }

    /// Records facts that always hold for a new result, and gives that result back.
    pub fn assume(&mut self, result: Operand, known: Known) -> Operand {
        if let Operand::Reg(reg) = result
            && let record = &mut self.scratch.facts.records[reg.vreg]
            && record.size == reg.size
        {
            record.learn(known);
        }
        result
    }

    /// An operation without flags.
    #[inline]
    pub fn op<const N: usize>(&mut self, op: Op, ty: Ty, args: [Operand; N]) -> Operand {
        self.operate(op, ty, Flags::empty(), &args)
    }

    /// An operation with one result that touches no memory. It has from one to four operands.
    #[inline]
    pub fn op_with(&mut self, op: Op, ty: Ty, flags: Flags, args: &[Operand]) -> Operand {
        if let Some(args) = args.as_array::<2>() {
            self.operate(op, ty, flags, args)
        } else if let Some(args) = args.as_array::<3>() {
            self.operate(op, ty, flags, args)
        } else if let Some(args) = args.as_array::<1>() {
            self.operate(op, ty, flags, args)
        } else if let Some(args) = args.as_array::<4>() {
            self.operate(op, ty, flags, args)
        } else {
            debug_assert!(false, "{op:?} has {} operands", args.len());
            self.refuse()
        }
    }

    /// Every operation comes this way, so all of it is one function, which has no loop over the operands.
    #[inline(never)]
    fn operate<const N: usize>(&mut self, op: Op, ty: Ty, flags: Flags, args: &[Operand; N]) -> Operand {
        let mut args = args;
        let tidy;
        if Traits::of(op).commutes & matches!(args[0], Operand::Imm(_))
            || args.iter().any(|arg| matches!(arg, Operand::Undef))
        {
            if let Some(result) = ignore_undefined(op, args) {
                return result;
            }
            tidy = tidied(op, *args);
            args = &tidy;
        }
        if let Some(result) = self.simplify(op, ty, flags, args) {
            return result;
        }
        if !self.is_legal(op, ty) {
            return self.expand(op, ty, flags, args);
        }
        self.make(op, ty, flags, args)
    }

    #[inline(never)]
    fn expand(&mut self, op: Op, ty: Ty, flags: Flags, args: &[Operand]) -> Operand {
        T::expand(self, op, ty, flags, args).unwrap_or_else(|| self.refuse())
    }

    fn refuse(&mut self) -> Operand {
        self.refused = true;
        Operand::imm(0)
    }

    /// A legal operation that is not simplified.
    #[inline(never)]
    pub(crate) fn verbatim(&mut self, op: Op, ty: Ty, flags: Flags, args: &[Operand]) -> Operand {
        self.make(op, ty, flags, args)
    }

    #[inline(always)]
    fn make(&mut self, op: Op, ty: Ty, flags: Flags, args: &[Operand]) -> Operand {
        let (traits, opcode) = (Traits::of(op), Opcode::Generic(op, ty));
        let divergent = !traits.is_convergent && args.iter().any(|&arg| self.is_divergent(arg));
        let like = self.register_for(traits.result(ty), divergent);
        self.share(opcode, flags, like, args)
    }

    /// An operation that also gives a `Bool`.
    pub fn op_with_mask(&mut self, op: Op, ty: Ty, args: &[Operand]) -> (Operand, Operand) {
        let divergent = args.iter().any(|&arg| self.is_divergent(arg));
        let results = [op.result(ty), Ty::Bool].map(|ty| self.new_register(self.register_for(ty, divergent)));
        self.push(Opcode::Generic(op, ty), Modifiers::default(), &results, args);
        (results[0], results[1])
    }

    /// The register for a value of type `ty`. Uniform values are scalar until banks are assigned.
    #[inline(always)]
    pub fn register_for(&self, ty: Ty, divergent: bool) -> RegData {
        match ty {
            Ty::Bool => RegData { bank: Bank::Mask, size: (self.target.lanes() / 32) as u8, divergent },
            _ => tuple::register(ty.dwords(), divergent),
        }
    }

    /// A register that the caller goes on to define.
    pub fn new_register(&mut self, like: RegData) -> Operand {
        self.add_register(like, Record::new(like.size))
    }

    #[inline(always)]
    fn add_register(&mut self, like: RegData, record: Record) -> Operand {
        let vreg = self.function.regs.push(like);
        let recorded = self.scratch.facts.records.push(record);
        debug_assert_eq!(vreg, recorded, "a register was made without the builder");
        Reg { vreg, offset: 0, size: like.size }.into()
    }

    /// Appends an instruction as it is.
    #[inline]
    pub fn push(&mut self, opcode: Opcode, modifiers: Modifiers, defs: &[Operand], uses: &[Operand]) -> Inst {
        let inst = self.function.add_inst_with(opcode, modifiers, defs, uses);
        self.function.blocks[self.block].insts.push(inst);
        inst
    }

    /// Defines a register at the very start of the function, by a copy whose source the caller sets later.
    pub fn entry_value(&mut self, like: RegData) -> (Operand, Inst) {
        let result = self.new_register(like);
        let inst = self.function.add_inst(Opcode::Copy, &[result], &[Operand::Undef]);
        self.scratch.prologue.push(inst);
        (result, inst)
    }

    /// The result of an equal instruction earlier in the block, or else of a new one.
    #[inline(always)]
    fn share(&mut self, opcode: Opcode, flags: Flags, like: RegData, args: &[Operand]) -> Operand {
        let modifiers = Modifiers { bits: flags.bits(), ..Modifiers::default() };
        let hash = opcode.hash_with(args);
        if let Some(result) = self
            .earlier(hash, opcode, args)
            .filter(|&inst| self.function[inst].modifiers == modifiers)
            .map(|inst| self.function.defs(inst)[0])
            && self.function.bank(result) == Some(like.bank)
        {
            return result;
        }
        let mut record = Record::new(like.size);
        if let Opcode::Generic(op, ty) = opcode {
            record.operation = op.is_pure().then_some((op, ty));
            if matches!(ty, Ty::I32 | Ty::I64) && like.bank != Bank::Mask {
                record.learn(self.scratch.facts.derive(op, ty, args));
            }
        }
        record.inst = Inst::new(self.function.inst_count()).into();
        let result = self.add_register(like, record);
        let inst = self.function.add_inst_in_line(opcode, modifiers, &[result], args);
        self.function.blocks[self.block].insts.push(inst);
        self.scratch.recent.insert(hash, inst);
        result
    }

    /// A recent instruction of the block that does this, with whatever flags.
    #[inline(always)]
    fn earlier(&self, hash: usize, opcode: Opcode, args: &[Operand]) -> Option<Inst> {
        let inst = self.scratch.recent.find(hash, self.block_start..self.function.inst_count())?;
        (self.function[inst].opcode == opcode && self.function.uses(inst) == args).then_some(inst)
    }

    /// The pure operation that defines all of `operand`, with its flags and operands.
    #[inline(always)]
    pub(crate) fn definition(&self, operand: Operand) -> Option<(Op, Ty, Flags, &[Operand])> {
        let (op, ty) = self.record(operand)?.operation?;
        self.operation(operand, op, ty).map(|(flags, args)| (op, ty, flags, args))
    }

    /// The same, if it is this one. A register that one operation wrote as two halves another may read whole.
    #[inline(always)]
    fn operation(&self, operand: Operand, op: Op, ty: Ty) -> Option<(Flags, &[Operand])> {
        let (reg, record) = (operand.as_reg()?, self.record(operand)?);
        let is_it = record.operation == Some((op, ty)) && (reg.offset, reg.size) == (0, record.size);
        let inst = is_it.then_some(record.inst)?.expand()?;
        Some((Flags::from_bits_retain(self.function[inst].modifiers.bits), self.function.uses(inst)))
    }

    #[inline(always)]
    fn record(&self, operand: Operand) -> Option<&Record> {
        self.scratch.facts.records.get(operand.as_reg()?.vreg)
    }

    /// Takes back what the flags promise of a value that is frozen, and so must be right even if they are broken.
    pub(crate) fn distrust(&mut self, operand: Operand) {
        // Rules look no further than a constant's addition to a sum of pieces.
        self.drop_promises(operand, 3);
    }

    fn drop_promises(&mut self, operand: Operand, depth: u32) {
        let Some(inst) = self.record(operand).and_then(|record| record.inst.expand()) else { return };
        let data = &mut self.function[inst];
        data.modifiers.bits &= !(Flags::NUW | Flags::INBOUNDS | Flags::NNAN).bits();
        if depth > 1 && matches!(data.opcode, Opcode::Collect | Opcode::Generic(Op::Add, _)) {
            for at in 0..self.function.uses(inst).len() {
                self.drop_promises(self.function.uses(inst)[at], depth - 1);
            }
        }
    }

    /// `address`, added up again in the current block if it is a constant offset from another.
    pub(crate) fn repeat_offset(&mut self, address: Operand) -> Operand {
        match self.definition(address) {
            Some((Op::Add, ty, flags, &[base, offset @ Operand::Imm(_)])) => {
                self.verbatim(Op::Add, ty, flags, &[base, offset])
            }
            _ => address,
        }
    }

    /// The operands of the operation that defines `operand`, if it is this one.
    #[inline(always)]
    pub fn args_of<const N: usize>(&self, operand: Operand, op: Op, ty: Ty) -> Option<[Operand; N]> {
        self.operation(operand, op, ty)?.1.try_into().ok()
    }
}
