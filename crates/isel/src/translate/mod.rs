//! Translates IR to generic MIR, one block at a time in the order that the wave visits them.

mod address;
mod assembly;
mod buffer;
mod call;
mod cast;
mod chain;
mod channels;
mod clamp;
mod control;
mod float;
mod graphics;
mod image;
mod integer;
mod intrinsic;
mod lanes;
mod lds;
mod memory;
mod modes;
mod packed;
mod parts;
mod pointers;
mod scalar;
mod stack;
mod tail;
mod tokens;
mod vector;
mod wide;

use cranelift_entity::SecondaryMap;
use wavelift_flow::{refill, refill_map};
use wavelift_ir::{self as ir, Error, Remark, RemarkKind, Result, Type, Types, Value};
use wavelift_mir::{Block, Function, Inst, Op, Operand, Ty, VReg};
use wavelift_opt::Prepared;

pub use self::float::MAY_SCALE_RESULT;
pub use self::memory::atomic_type;
pub use self::packed::BOTH_SIGNS;
use self::parts::Span;
use self::tail::Tails;
use crate::build::Scratch;
use crate::rule::Spaces;
use crate::{Abi, Builder, Facts, Image, RuleIndex, Target, Waterfall};

/// The translation's memory, kept from one function to the next.
#[derive(Default)]
pub struct Translator {
    scratch: Scratch,
    tables: Tables,
}

#[derive(Default)]
struct Tables {
    /// The parts of every translated value, one after another. An instruction appends those of its result.
    parts: Vec<Operand>,
    spans: Vec<Span>,
    /// Whether the parts of a value can be used as they are. Those of an address are made anew for each use.
    is_ready: Vec<bool>,
    /// The first and the last block that each IR block became.
    blocks: SecondaryMap<ir::Block, Option<(Block, Block)>>,
    /// Each phi, with the first of the instructions made for its parts.
    phis: Vec<(Value, Inst)>,
    /// For each loop that is open, its latch and its first register.
    loops: Vec<(ir::Block, usize)>,
    tokens: SecondaryMap<Value, Option<wavelift_mir::Token>>,
    dwords: Vec<Operand>,
    /// Whether an edge leads to a block. A tail call takes the place of one.
    is_reached: SecondaryMap<ir::Block, bool>,
    ends_in_tail_call: SecondaryMap<ir::Block, bool>,
    tails: Tails,
    /// The mask of the lanes that entered the function, if a tail call may need it.
    entering_lanes: Option<Operand>,
    remarks: Vec<Remark>,
    repeats_offsets: bool,
}

/// The translation of one function.
struct Translation<'a, T: 'static> {
    b: Builder<'a, T>,
    abi: &'a mut dyn Abi<T>,
    source: Prepared<'a>,
    function: &'a ir::Function,
    module: &'a ir::Module,
    types: &'a Types,
    tables: &'a mut Tables,
    /// What stands for an undefined part: zero if a `freeze` could make it matter, and else nothing.
    undefined: Operand,
    has_wide_values: bool,
    /// The address spaces that can be accessed.
    spaces: Spaces,
    /// In a function that frees dynamic objects, the slot in which each lane keeps the top of its own.
    own_top: Option<Operand>,
    /// The last block with a packed product of singles that may be fused, and the first such product in it.
    first_packed_product: Option<(Block, VReg)>,
}

impl Translator {
    /// Fills the empty `function` with the translation of `source`.
    pub fn translate<T: Target>(
        &mut self,
        source: Prepared,
        module: &ir::Module,
        (target, rules): (&T, &RuleIndex<T>),
        abi: &mut dyn Abi<T>,
        function: &mut Function,
    ) -> Result<()> {
        let tables = &mut self.tables;
        tables.parts.clear();
        tables.parts.reserve(source.function().value_count());
        refill(&mut tables.spans, source.function().value_count(), Span::default());
        refill(&mut tables.is_ready, source.function().value_count(), false);
        refill_map(&mut tables.blocks, source.function().block_count());
        tables.phis.clear();
        tables.tokens.clear();
        tables.loops.clear();
        refill_map(&mut tables.is_reached, source.function().block_count());
        tables.ends_in_tail_call.clear();
        tables.tails.clear();
        tables.remarks.clear();
        function.name.clone_from(&source.function().name);
        function.blocks.reserve(source.function().block_count());
        self.scratch.facts.uses_inactive_lanes = source.uses_inactive_lanes();
        let denormals = source.function().attributes.denormals_f32;
        let mut b = Builder::new(function, target, rules, &mut self.scratch, denormals);
        b.reserve(source.function().instruction_count() * 3 / 2);
        let (code, unusual) = (source.function(), || source.function().unusual_values());
        let freezes = unusual().any(|value| matches!(code.op(value), ir::Op::Freeze));
        let has_wide_values = unusual().any(|value| code.ty(value).element_bits() > 64);
        let undefined = if freezes { Operand::imm(0) } else { Operand::Undef };
        let types = &module.types;
        Translation {
            b,
            abi,
            source,
            function: source.function(),
            module,
            types,
            tables,
            undefined,
            has_wide_values,
            spaces: rules.spaces(Op::Load, Ty::I32),
            own_top: None,
            first_packed_product: None,
        }
        .run()
    }

    /// Sets whether each block adds the constant offsets of its own accesses. A selector that sees one block at a
    /// time would otherwise keep each such address in a register.
    pub fn repeat_offsets(&mut self, repeats: bool) {
        self.tables.repeats_offsets = repeats;
    }

    /// The remarks on the function that was translated last.
    pub fn remarks(&self) -> &[Remark] {
        &self.tables.remarks
    }

    /// The known bits of the registers of the function that was translated last.
    pub fn facts(&self) -> &Facts {
        &self.scratch.facts
    }
}

impl<T: Target> Translation<'_, T> {
    fn run(mut self) -> Result<()> {
        self.abi.enter(&mut self.b)?;
        self.parameters()?;
        self.note_entering_lanes();
        self.make_own_top()?;
        for block in self.function.blocks() {
            if block != ir::Block::ENTRY && !self.tables.is_reached[block] {
                continue;
            }
            let first = if block == ir::Block::ENTRY { self.b.block() } else { self.b.start_block() };
            if let Some(range) = self.source.innermost_loop(block).filter(|range| range.header == block) {
                self.tables.loops.push((range.latch, self.b.function.regs.len()));
            }
            self.block(block)?;
            self.tables.blocks[block] = Some((first, self.b.block()));
            if let Some((_, first_register)) = self.tables.loops.pop_if(|(latch, _)| *latch == block) {
                self.b.leave_loop(first_register);
            }
        }
        self.connect_blocks()?;
        self.b.finish();
        Ok(())
    }

    #[inline(never)]
    fn parameters(&mut self) -> Result<()> {
        for (index, param) in self.function.params.iter().enumerate() {
            let start = self.tables.parts.len();
            self.part_count(param.ty)?;
            let mut dwords = self.take_dwords();
            match self.abi.parameter(&mut self.b, index, &mut dwords)? {
                Image::Memory => self.push_from_memory_image(param.ty, &dwords)?,
                Image::Registers => self.push_from_register_image(param.ty, &dwords)?,
            }
            self.tables.dwords = dwords;
            self.define(self.function.param(index), start);
        }
        Ok(())
    }

    #[inline(never)]
    fn block(&mut self, block: ir::Block) -> Result<()> {
        self.b.expect(self.function.insts(block).len() * 3 / 2 + 4);
        let in_divergent_loop = self.source.divergent_loop(block).is_some();
        for &value in self.function.insts(block) {
            let start = match self.scalar_arithmetic(value) {
                Some(result) => {
                    self.push(result);
                    self.tables.parts.len() - 1
                }
                None => self.instruction(block, value).map_err(|error| self.function.locate(value, error))?,
            };
            // A divergent value can have uniform parts, which nobody has yet held for the lanes that leave.
            if in_divergent_loop
                && self.source.is_divergent(value)
                && !matches!(self.function.op(value), ir::Op::Hold)
            {
                self.hold(start, false);
            }
            self.define(value, start);
            if self.b.refused {
                return Err(self.function.locate(value, self.unsupported(value)));
            }
        }
        Ok(())
    }

    /// Appends the parts of `value`, and says where they start.
    #[inline(always)]
    fn instruction(&mut self, block: ir::Block, value: Value) -> Result<usize> {
        use ir::Op::*;
        let inst = self.function.inst(value);
        if !matches!(inst.op, Phi) {
            for &operand in self.function.operands(value) {
                self.prepare_operand(operand)?;
            }
        }
        if inst.ty.is_aggregate() || inst.ty.is_vector() {
            self.part_count(inst.ty)?;
        }
        let (start, made) = (self.tables.parts.len(), self.b.function.inst_count());
        match inst.op {
            Assembly(number) => self.inline_assembly(value, self.function.assembly(number))?,
            _ if self.has_wide_values && self.is_wide(value) => self.wide_integer(value)?,
            op if op.is_int_binary() => self.integer_binary(value)?,
            op if op.is_float_binary() => self.float_arithmetic(value)?,
            op if op.is_cast() => self.cast(value)?,
            FNeg | FCmp(_) => self.float_arithmetic(value)?,
            ICmp(predicate) => self.integer_compare(value, predicate)?,
            PtrAdd if inst.ty.address_space() == Some(ir::AddressSpace::BUFFER_FAT) => {
                self.fat_pointer_add(value)
            }
            PtrAdd => self.pointer_add(value)?,
            Select => self.select(value)?,
            // A register holds one value, whatever defined it.
            Freeze => {
                self.push_copy_of(self.span(value, 0));
                self.tables.parts[start..].iter().for_each(|&part| self.b.distrust(part));
            }
            Hold => {
                self.push_copy_of(self.span(value, 0));
                self.hold(start, true);
            }
            Phi => self.phi(value),
            ExtractElement => self.extract_element(value)?,
            InsertElement => self.insert_element(value)?,
            ShuffleVector => self.shuffle(value)?,
            ExtractValue(index) => self.extract_member(value, index)?,
            InsertValue(index) => self.insert_member(value, index)?,
            Alloca { size, align } => self.alloca(block, value, size, align)?,
            Load(access) => self.at_pointer(value, 0, access, |this, place| this.load(value, place))?,
            Store(access) => self.at_pointer(value, 1, access, |this, place| this.store(value, place))?,
            AtomicRmw(op, access) => {
                self.at_pointer(value, 0, access, |this, place| this.read_modify_write(value, op, place))?
            }
            CmpXchg(access, failure) => {
                self.at_pointer(value, 0, access, |this, place| this.compare_exchange(value, place, failure))?
            }
            Fence(ordering, sync) => self.fence(ordering, sync),
            Intrinsic(ir::Intrinsic::Chain) => self.chain_jump(block, value)?,
            Intrinsic(ir::Intrinsic::Dead) => self.dead(value)?,
            Image(image) => self.image(value, image)?,
            Intrinsic(intrinsic) => self.intrinsic(value, intrinsic)?,
            Call(_) | CallIndirect(_) => self.call(block, value)?,
            Br | Ret if self.tables.ends_in_tail_call[block] => {}
            Br | CondBr => self.terminator(block, value),
            Ret => self.ret(value)?,
            op => return Err(Error::internal(format!("`{}` reached instruction selection", op.name()))),
        }
        self.attach_token(value, made);
        Ok(start)
    }

    /// The error for an operation that the processor cannot do on these types.
    #[cold]
    fn unsupported(&self, value: Value) -> Error {
        let types = [value].into_iter().chain(self.function.operands(value).first().copied());
        let ty = types
            .map(|value| self.function.ty(value))
            .max_by_key(|ty| ty.element_bits())
            .unwrap_or(Type::VOID);
        let on = if ty == Type::VOID { String::new() } else { format!(" on `{}`", self.types.display(ty)) };
        let (name, processor) = (self.function.op(value).name(), self.b.target.name());
        Error::unsupported(format!("`{name}`{on} is not supported for {processor}"))
    }

    #[cold]
    fn remark(&mut self, kind: RemarkKind, inst: Value, message: String) {
        self.tables.remarks.push(Remark::new(kind, self.function, Some(inst), message));
    }

    /// As [`Builder::open_waterfall`], for the descriptors of `inst`.
    fn open_waterfall(&mut self, inst: Value, dwords: &mut [Operand]) -> Option<Waterfall> {
        let waterfall = self.b.open_waterfall(dwords)?;
        let name = self.function.op(inst).name();
        let message =
            format!("`{name}` runs once for each distinct value, because a scalar operand is divergent");
        self.remark(RemarkKind::Waterfall, inst, message);
        Some(waterfall)
    }

    /// As [`Builder::close_waterfall`], for the parts from `start` on.
    fn close_waterfall(&mut self, waterfall: Waterfall, start: usize) {
        self.b.close_waterfall(waterfall, &mut self.tables.parts[start..]);
    }

    /// An empty buffer, to be put back after use.
    fn take_dwords(&mut self) -> Vec<Operand> {
        let mut dwords = std::mem::take(&mut self.tables.dwords);
        dwords.clear();
        dwords
    }
}
