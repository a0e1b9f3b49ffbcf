//! A function: its values, its blocks and the edits that passes make to them.

use std::sync::Arc;

use cranelift_entity::{EntityRef, Keys, entity_impl};
use smallvec::SmallVec;

use crate::constant::ConstantPool;
use crate::{
    Assembly, Attributes, CallConv, Error, Flags, Linkage, Op, Param, ParamFlags, Position, Type, Visibility,
};

/// A parameter, a constant or an instruction. An instruction with no result has type `void`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);
entity_impl!(Value, "v");

/// A basic block.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block(u32);
entity_impl!(Block, "b");

impl Block {
    /// The block in which every function starts. No edge leads to it.
    pub const ENTRY: Self = Self(0);
}

/// The record behind a [`Value`].
#[derive(Clone, Copy, Debug)]
pub struct Inst {
    /// What the value is or does.
    pub op: Op,
    /// The type of the result.
    pub ty: Type,
    /// The flags.
    pub flags: Flags,
    /// Where the operands start in the function's pool.
    start: u32,
    len: u32,
}

impl Inst {
    #[inline]
    fn range(&self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }

    /// A phi has room for a power of two of values, and keeps their blocks after that room.
    #[inline]
    fn phi_blocks(&self) -> std::ops::Range<usize> {
        let start = (self.start + self.len.next_power_of_two()) as usize;
        start..start + self.len as usize
    }
}

/// An instruction without its operands, from which more of its kind are made.
#[derive(Clone, Copy, Debug)]
pub struct Stencil {
    op: Op,
    ty: Type,
    flags: Flags,
    operand_count: u8,
    is_unusual: bool,
}

impl Stencil {
    /// The most operands that one can have.
    pub const MOST_OPERANDS: usize = 4;
}

/// Calls `visit` with each of `operands` at least once, and in order.
///
/// The end of a loop over so few is hard to predict, and costs more than visiting some of them again.
#[inline(always)]
pub fn visit_at_least_once(operands: &[Value], mut visit: impl FnMut(Value)) {
    if let 1..=3 = operands.len() {
        visit(operands[0]);
        visit(operands[operands.len() / 2]);
        visit(operands[operands.len() - 1]);
    } else {
        operands.iter().copied().for_each(visit);
    }
}

#[derive(Debug, Default)]
struct BlockData {
    insts: Vec<Value>,
    successors: SmallVec<[Block; 4]>,
}

impl Clone for BlockData {
    fn clone(&self) -> Self {
        Self { insts: self.insts.clone(), successors: self.successors.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.insts.clone_from(&source.insts);
        self.successors.clone_from(&source.successors);
    }
}

/// A function, or the declaration of one if it has no blocks.
///
/// Values are never freed: an instruction is erased by taking it out of its block. Nothing here tracks
/// uses, predecessors or the block of an instruction; a pass that needs them keeps a side table.
#[derive(Debug)]
pub struct Function {
    /// The name of its symbol.
    pub name: String,
    /// How it combines with symbols of other modules.
    pub linkage: Linkage,
    /// The visibility of its symbol.
    pub visibility: Visibility,
    /// How it is entered.
    pub call_conv: CallConv,
    /// Its parameters. Parameter `i` is the value with index `i`, so their number and types are fixed.
    pub params: Vec<Param>,
    /// The type of its result.
    pub result: Type,
    /// The attributes of its result.
    pub result_flags: ParamFlags,
    /// Its attributes.
    pub attributes: Attributes,
    /// Where it is in the source.
    pub position: Option<Position>,
    values: Vec<Inst>,
    /// May be shorter than `values`, so that code with no source pays nothing.
    positions: Vec<Position>,
    pool: Vec<Value>,
    unusual: Vec<Value>,
    blocks: Vec<BlockData>,
    pub(crate) constants: ConstantPool,
    pub(crate) assemblies: Vec<Arc<Assembly>>,
}

impl Default for Function {
    fn default() -> Self {
        Self::new(String::new(), CallConv::C, Vec::new(), Type::VOID)
    }
}

impl Clone for Function {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    /// Reuses the memory of `self`.
    fn clone_from(&mut self, source: &Self) {
        self.name.clone_from(&source.name);
        self.linkage = source.linkage;
        self.visibility = source.visibility;
        self.call_conv = source.call_conv;
        self.params.clone_from(&source.params);
        self.result = source.result;
        self.result_flags = source.result_flags;
        self.attributes.clone_from(&source.attributes);
        self.position = source.position;
        copy_with_room(&mut self.values, &source.values);
        copy_with_room(&mut self.positions, &source.positions);
        copy_with_room(&mut self.pool, &source.pool);
        self.unusual.clone_from(&source.unusual);
        self.blocks.clone_from(&source.blocks);
        self.constants.copy_from(&source.constants);
        self.assemblies.clone_from(&source.assemblies);
    }
}

/// A function is copied to be changed, and its first new value should not move all the others.
fn copy_with_room<T: Copy>(copy: &mut Vec<T>, source: &[T]) {
    copy.clear();
    copy.reserve(source.len() + source.len() / 2);
    copy.extend_from_slice(source);
}

/// The signature.
impl Function {
    /// An external function with no blocks.
    pub fn new(name: impl Into<String>, call_conv: CallConv, params: Vec<Param>, result: Type) -> Self {
        let record = |(index, param): (u32, &Param)| Inst {
            op: Op::Param(index),
            ty: param.ty,
            flags: Flags::empty(),
            start: 0,
            len: 0,
        };
        Self {
            name: name.into(),
            linkage: Linkage::External,
            visibility: Visibility::Default,
            call_conv,
            values: (0..).zip(&params).map(record).collect(),
            unusual: (0..params.len()).filter(|&at| params[at].ty.is_unusual()).map(Value::new).collect(),
            params,
            result,
            result_flags: ParamFlags::empty(),
            attributes: Attributes::default(),
            position: None,
            positions: Vec::new(),
            pool: Vec::new(),
            blocks: Vec::new(),
            constants: ConstantPool::default(),
            assemblies: Vec::new(),
        }
    }

    /// Whether the function is defined elsewhere.
    pub fn is_declaration(&self) -> bool {
        self.blocks.is_empty()
    }

    /// Whether the function is a kernel.
    pub fn is_kernel(&self) -> bool {
        self.call_conv == CallConv::Kernel
    }

    /// The value of parameter `index`.
    #[inline]
    pub fn param(&self, index: usize) -> Value {
        debug_assert!(index < self.params.len());
        Value::new(index)
    }
}

/// Values.
impl Function {
    /// The number of values ever made: the length of a table indexed by [`Value`].
    #[inline]
    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    /// Every value ever made, erased instructions too.
    pub fn values(&self) -> Keys<Value> {
        Keys::with_len(self.values.len())
    }

    /// The record of every value ever made.
    pub(crate) fn records(&self) -> &[Inst] {
        &self.values
    }

    /// Every value that has or once had an [unusual operation](Op::is_unusual) or [type](Type::is_unusual). A
    /// pass that has work only where there is one of these can tell from this list, without a walk over the code.
    pub fn unusual_values(&self) -> impl Iterator<Item = Value> {
        self.unusual.iter().copied()
    }

    /// Makes room for about `values` more values.
    pub fn reserve(&mut self, values: usize) {
        self.values.reserve(values);
        self.pool.reserve(2 * values);
    }

    /// The record of `value`.
    #[inline]
    pub fn inst(&self, value: Value) -> &Inst {
        &self.values[value.index()]
    }

    /// The record of `value`, to change. To or from a phi, or from a usual operation to an unusual one, change
    /// the operation with [`Self::replace`].
    #[inline]
    pub fn inst_mut(&mut self, value: Value) -> &mut Inst {
        &mut self.values[value.index()]
    }

    /// What `value` is or does.
    #[inline]
    pub fn op(&self, value: Value) -> Op {
        self.inst(value).op
    }

    /// The type of `value`.
    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.inst(value).ty
    }

    /// The flags of `value`.
    #[inline]
    pub fn flags(&self, value: Value) -> Flags {
        self.inst(value).flags
    }

    /// The operands of `value`.
    #[inline]
    pub fn operands(&self, value: Value) -> &[Value] {
        &self.pool[self.inst(value).range()]
    }

    /// The operands of the instruction `value`, to change.
    #[inline]
    pub fn operands_mut(&mut self, value: Value) -> &mut [Value] {
        let range = self.inst(value).range();
        &mut self.pool[range]
    }

    /// Operand `index` of `value`.
    #[inline]
    pub fn operand(&self, value: Value, index: usize) -> Value {
        self.operands(value)[index]
    }

    /// Makes `operand` operand `index` of the instruction `value`.
    #[inline]
    pub fn set_operand(&mut self, value: Value, index: usize, operand: Value) {
        self.operands_mut(value)[index] = operand;
    }

    /// Makes an instruction that is in no block yet, without checking it. A phi starts with no operands.
    #[inline]
    pub fn create(&mut self, op: Op, ty: Type, flags: Flags, operands: &[Value]) -> Value {
        debug_assert!(op != Op::Phi || operands.is_empty());
        let start = self.pool.len() as u32;
        match *operands {
            // A copy of a known length needs no call.
            [a] => self.pool.push(a),
            [a, b] => self.pool.extend_from_slice(&[a, b]),
            _ => operands.iter().for_each(|&operand| self.pool.push(operand)),
        }
        let value = Value::new(self.values.len());
        self.values.push(Inst { op, ty, flags, start, len: operands.len() as u32 });
        if op.is_unusual() || ty.is_unusual() {
            self.unusual.push(value);
        }
        value
    }

    /// Makes an instruction at the end of `block`, without checking it.
    #[inline]
    pub fn append(&mut self, block: Block, op: Op, ty: Type, flags: Flags, operands: &[Value]) -> Value {
        let value = self.create(op, ty, flags, operands);
        self.insts_mut(block).push(value);
        value
    }

    /// The stencil of `value`, unless it is a phi or has too many operands.
    pub fn stencil(&self, value: Value) -> Option<Stencil> {
        let Inst { op, ty, flags, len, .. } = *self.inst(value);
        let is_unusual = op.is_unusual() || ty.is_unusual();
        (len as usize <= Stencil::MOST_OPERANDS && !matches!(op, Op::Phi)).then_some(Stencil {
            op,
            ty,
            flags,
            operand_count: len as u8,
            is_unusual,
        })
    }

    /// As [`Self::append`], with as many of `operands` as `stencil` takes.
    #[inline(always)]
    pub fn stamp(
        &mut self,
        block: Block,
        stencil: &Stencil,
        operands: [Value; Stencil::MOST_OPERANDS],
    ) -> Value {
        let Stencil { op, ty, flags, operand_count, is_unusual } = *stencil;
        let (value, start) = (Value::new(self.values.len()), self.pool.len());
        self.pool.extend_from_slice(&operands);
        self.pool.truncate(start + usize::from(operand_count));
        self.values.push(Inst { op, ty, flags, start: start as u32, len: operand_count.into() });
        if is_unusual {
            self.unusual.push(value);
        }
        self.insts_mut(block).push(value);
        value
    }

    /// Turns the instruction `value` into another with the same type, place and uses.
    pub fn replace(&mut self, value: Value, op: Op, flags: Flags, operands: &[Value]) {
        debug_assert!(op != Op::Phi || operands.is_empty());
        self.unusual.extend(op.is_unusual().then_some(value));
        let inst = &mut self.values[value.index()];
        let fits = operands.len() <= inst.len as usize;
        (inst.op, inst.flags, inst.len) = (op, flags, operands.len() as u32);
        if fits {
            self.pool[inst.range()].copy_from_slice(operands);
        } else {
            inst.start = self.pool.len() as u32;
            self.pool.extend_from_slice(operands);
        }
    }

    /// Where `value` is in the source.
    #[inline]
    pub fn position_of(&self, value: Value) -> Option<Position> {
        self.positions.get(value.index()).copied().filter(|&position| position != Position::NONE)
    }

    /// Records where `value` is in the source.
    #[inline]
    pub fn set_position(&mut self, value: Value, position: impl Into<Option<Position>>) {
        let Some(position) = position.into() else { return };
        if self.positions.len() <= value.index() {
            self.positions.resize(self.values.capacity(), Position::NONE);
        }
        self.positions[value.index()] = position;
    }

    /// Records `position` for `first` and every later value. A constant stays where it was first used.
    #[inline(always)]
    pub fn set_positions_from(&mut self, first: Value, position: Position) {
        if self.positions.len() != first.index() {
            self.keep_positions_before(first);
        }
        while self.positions.len() < self.values.len() {
            self.positions.push(position);
        }
    }

    #[cold]
    fn keep_positions_before(&mut self, first: Value) {
        self.positions.reserve(self.values.capacity() - self.values.len());
        self.positions.resize(first.index(), Position::NONE);
    }

    /// `error`, placed at `value` in this function.
    #[cold]
    pub fn locate(&self, value: Value, error: Error) -> Error {
        error.at(self.position_of(value)).at(self.position).in_function(&self.name)
    }
}

/// Phis. As in LLVM, a phi has one entry for each edge, so a predecessor may appear more than once.
impl Function {
    /// The entries of `phi`, in the order of its operands.
    #[inline]
    pub fn incoming(&self, phi: Value) -> impl ExactSizeIterator<Item = (Block, Value)> + Clone {
        let inst = self.inst(phi);
        let blocks = self.pool.get(inst.phi_blocks()).unwrap_or_default();
        blocks.iter().zip(&self.pool[inst.range()]).map(|(block, &value)| (Block(block.0), value))
    }

    /// The block from which operand `index` of `phi` comes.
    #[inline]
    pub fn incoming_block(&self, phi: Value, index: usize) -> Block {
        Block(self.pool[self.inst(phi).phi_blocks()][index].0)
    }

    /// The value that `phi` takes on an edge from `block`.
    pub fn incoming_from(&self, phi: Value, block: Block) -> Option<Value> {
        self.incoming(phi).find(|&(from, _)| from == block).map(|(_, value)| value)
    }

    /// Makes operand `index` of `phi` come from `block`.
    #[inline]
    pub fn set_incoming_block(&mut self, phi: Value, index: usize, block: Block) {
        let blocks = self.inst(phi).phi_blocks();
        self.pool[blocks][index] = Value(block.0);
    }

    /// Adds an entry to `phi`, in amortised constant time.
    pub fn add_incoming(&mut self, phi: Value, block: Block, value: Value) {
        let old = *self.inst(phi);
        let mut new = Inst { len: old.len + 1, ..old };
        if old.len == 0 || old.len.is_power_of_two() {
            new.start = self.pool.len() as u32;
            self.pool.resize(self.pool.len() + 2 * new.len.next_power_of_two() as usize, value);
            if old.len > 0 {
                self.pool.copy_within(old.range(), new.range().start);
                self.pool.copy_within(old.phi_blocks(), new.phi_blocks().start);
            }
        }
        self.pool[new.range().end - 1] = value;
        self.pool[new.phi_blocks().end - 1] = Value(block.0);
        *self.inst_mut(phi) = new;
    }

    /// Gives `phi` these entries in place of its own.
    pub fn set_incoming(&mut self, phi: Value, entries: &[(Block, Value)]) {
        let inst = &mut self.values[phi.index()];
        let room = entries.len().next_power_of_two();
        if inst.len == 0 || room > inst.len.next_power_of_two() as usize {
            inst.start = self.pool.len() as u32;
            self.pool.resize(self.pool.len() + 2 * room, phi);
        }
        inst.len = entries.len() as u32;
        let (values, blocks) = self.pool[inst.start as usize..].split_at_mut(room);
        for ((value, block), entry) in values.iter_mut().zip(blocks).zip(entries) {
            (*block, *value) = (Value(entry.0.0), entry.1);
        }
    }

    /// Changes the block of each entry of `phi`, and drops the entries for which `rename` has no answer.
    #[inline]
    pub fn rename_incoming(&mut self, phi: Value, rename: impl Fn(Block) -> Option<Block>) {
        const DROPPED: u32 = u32::MAX;
        let (blocks, mut dropped) = (self.inst(phi).phi_blocks(), false);
        for block in self.pool.get_mut(blocks).unwrap_or_default() {
            block.0 = rename(Block(block.0)).map_or(DROPPED, |renamed| renamed.0);
            dropped |= block.0 == DROPPED;
        }
        if dropped {
            self.retain_incoming(phi, |block, _| block.0 != DROPPED);
        }
    }

    /// Keeps the entries of `phi` that `keep` accepts, in their order.
    pub fn retain_incoming(&mut self, phi: Value, mut keep: impl FnMut(Block, Value) -> bool) {
        let old = *self.inst(phi);
        let (values, blocks) = (old.range().start, old.phi_blocks().start);
        let mut kept = 0;
        for index in 0..old.len as usize {
            let (block, value) = (self.pool[blocks + index], self.pool[values + index]);
            if keep(Block(block.0), value) {
                (self.pool[blocks + kept], self.pool[values + kept]) = (block, value);
                kept += 1;
            }
        }
        let new = Inst { len: kept as u32, ..old };
        if kept > 0 {
            self.pool.copy_within(blocks..blocks + kept, new.phi_blocks().start);
        }
        *self.inst_mut(phi) = new;
    }
}

/// Blocks.
impl Function {
    /// The number of blocks: the length of a table indexed by [`Block`].
    #[inline]
    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// Every block, the entry first.
    #[inline]
    pub fn blocks(&self) -> Keys<Block> {
        Keys::with_len(self.blocks.len())
    }

    /// Makes an empty block.
    pub fn add_block(&mut self) -> Block {
        self.blocks.push(BlockData::default());
        Block::new(self.blocks.len() - 1)
    }

    /// The instructions of `block`: phis first, and the terminator last.
    #[inline]
    pub fn insts(&self, block: Block) -> &[Value] {
        &self.blocks[block.index()].insts
    }

    /// The instructions of `block`, to change. A pass may `mem::take` the list while it makes a new one.
    #[inline]
    pub fn insts_mut(&mut self, block: Block) -> &mut Vec<Value> {
        &mut self.blocks[block.index()].insts
    }

    /// The number of instructions in all blocks.
    pub fn instruction_count(&self) -> usize {
        self.blocks.iter().map(|block| block.insts.len()).sum()
    }

    /// The phis at the start of `block`.
    #[inline]
    pub fn phis(&self, block: Block) -> &[Value] {
        let insts = self.insts(block);
        &insts[..insts.iter().take_while(|&&inst| matches!(self.op(inst), Op::Phi)).count()]
    }

    /// The terminator of `block`, once it has one.
    #[inline]
    pub fn terminator(&self, block: Block) -> Option<Value> {
        self.insts(block).last().copied().filter(|&last| self.op(last).is_terminator())
    }

    /// The targets of the terminator of `block`, in the order that [`Op`] gives. A block may repeat.
    #[inline]
    pub fn successors(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].successors
    }

    /// The targets of the terminator of `block`, to change. Phis are left to the caller.
    #[inline]
    pub fn successors_mut(&mut self, block: Block) -> &mut [Block] {
        &mut self.blocks[block.index()].successors
    }

    /// Sets the targets of the terminator of `block`. Phis are left to the caller.
    pub fn set_successors(&mut self, block: Block, successors: &[Block]) {
        self.blocks[block.index()].successors = match *successors {
            // A copy of a known length needs no call.
            [first, .., last] | [first @ last] if successors.len() <= 2 => {
                SmallVec::from_buf_and_len([first, last, last, last], successors.len())
            }
            _ => SmallVec::from_slice(successors),
        };
    }

    /// Ends `block` with a terminator, which replaces the one it has. Phis are left to the caller.
    pub fn set_terminator(
        &mut self,
        block: Block,
        op: Op,
        operands: &[Value],
        successors: &[Block],
    ) -> Value {
        self.set_successors(block, successors);
        match self.terminator(block) {
            Some(old) => {
                self.replace(old, op, Flags::empty(), operands);
                old
            }
            None => self.append(block, op, Type::VOID, Flags::empty(), operands),
        }
    }

    /// Keeps the blocks of `order` only, and numbers them in that order.
    ///
    /// Phi entries from the other blocks are dropped; no kept block may branch to one of them.
    pub fn reorder_blocks(&mut self, order: &[Block]) {
        let mut renamed = vec![None; self.blocks.len()];
        for (index, old) in order.iter().enumerate() {
            renamed[old.index()] = Some(Block::new(index));
        }
        self.blocks = order.iter().map(|old| std::mem::take(&mut self.blocks[old.index()])).collect();
        let rename = |old: Block| renamed[old.index()].expect("a kept block leads only to kept blocks");
        for block in self.blocks() {
            for successor in self.successors_mut(block) {
                *successor = rename(*successor);
            }
            for position in 0..self.phis(block).len() {
                self.rename_incoming(self.insts(block)[position], |from| renamed[from.index()]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_stay_small() {
        assert_eq!(size_of::<Op>(), 8);
        assert_eq!(size_of::<Inst>(), 24);
    }

    #[test]
    fn phis_keep_their_entries_as_they_grow_and_shrink() {
        let mut function = Function::default();
        let phis = [(); 2].map(|()| function.create(Op::Phi, Type::I32, Flags::empty(), &[]));
        let mut expected = Vec::new();
        for round in 0..40 {
            let entry = (Block(round), function.const_int(Type::I32, round.into()));
            expected.push(entry);
            let keep = |block: Block| round % 9 != 0 || block.0 % 4 == 1;
            expected.retain(|&(block, _)| keep(block));
            for phi in phis {
                function.add_incoming(phi, entry.0, entry.1);
                function.retain_incoming(phi, |block, _| keep(block));
            }
            for phi in phis {
                assert_eq!(function.incoming(phi).collect::<Vec<_>>(), expected);
            }
        }
    }

    #[test]
    fn a_value_is_listed_as_unusual_however_it_became_so() {
        let params = [Type::F32, Type::FLAT_PTR, Type::GLOBAL_PTR].map(Param::new).into();
        let mut function = Function::new("f", CallConv::C, params, Type::VOID);
        let x = function.param(0);
        let mut create = |op, ty| function.create(op, ty, Flags::empty(), &[x]);
        let [_, replaced] = [create(Op::FpToUi, Type::I64), create(Op::FNeg, Type::F32)];
        let [wide, frozen] = [create(Op::FpToUi, Type::int(65)), create(Op::Freeze, Type::F32)];
        function.replace(replaced, Op::FRem, Flags::empty(), &[x, x]);
        assert!(function.clone().unusual_values().eq([function.param(1), wide, frozen, replaced]));
    }
}
