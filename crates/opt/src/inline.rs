//! Replaces the calls that the [`CallGraph`] chooses with copies of their callees.

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;
use hashbrown::HashMap;
use smallvec::SmallVec;
use wavelift_flow::refill;
use wavelift_ir::{
    Align, Block, Error, Flags, FuncId, Function, InlineHint, Intrinsic, Module, Op, Param, ParamFlags,
    Result, Type, Value,
};

use crate::CallGraph;
use crate::convergence::inherit_token;
use crate::edit::{Body, Cursor, jump};

/// The most values that inlining may add to one function. Nested calls can double it at every level.
const GROWTH_LIMIT: usize = 2_000_000;
/// The copies of a callee share its slots of this many bytes and more. Smaller ones mostly become registers,
/// which one copy that needs memory would prevent for all.
const SHARED_SLOT_BYTES: u32 = 256;

#[derive(Default)]
pub(crate) struct Inliner {
    /// The blocks that have yet to be searched for calls.
    pending: Vec<Block>,
    /// The copy of each value of the callee at hand.
    copies: Vec<PackedOption<Value>>,
    /// The stack slots of callees, which move to the entry so that they stay static.
    slots: Vec<Value>,
    /// The shared ones, by their callee and their value there.
    shared_slots: HashMap<(FuncId, Value), Value>,
    growth: usize,
    scratch: Vec<Value>,
}

/// The marks of a call in a callee, once the callee is inlined at a call that has the marks `site`.
fn marks_after_inlining(flags: Flags, site: Flags) -> Flags {
    flags - ((Flags::TAIL | Flags::MUST_TAIL) - site)
}

/// Whether a function has an `alloca` that cannot move to its caller's entry.
fn may_grow_stack(function: &Function) -> bool {
    function.blocks().any(|block| {
        let stays = |inst| block != Block::ENTRY || !function.operands(inst).is_empty();
        function
            .insts(block)
            .iter()
            .any(|&inst| matches!(function.op(inst), Op::Alloca { .. }) && stays(inst))
    })
}

impl Inliner {
    pub fn run(&mut self, body: &mut Body, module: &Module, calls: &CallGraph) -> Result<()> {
        body.finish_edges();
        let function = &mut body.function;
        self.pending.clear();
        self.pending.extend(function.blocks().rev());
        body.tails.clear();
        self.slots.clear();
        self.shared_slots.clear();
        self.growth = 0;
        let is_inlined = |function: &Function, inst| match function.op(inst) {
            Op::Call(callee) => calls.inlines(module, callee, function.flags(inst)),
            _ => false,
        };
        while let Some(block) = self.pending.pop() {
            body.tails.expand_block(function, block, is_inlined, |cursor, call| {
                self.inline_call(cursor, module, calls, call)
            })?;
        }
        if body.tails.finish(function) {
            function.insts_mut(Block::ENTRY).splice(0..0, self.slots.drain(..));
            body.finish_edges();
        }
        Ok(())
    }

    /// Only calls that must be inlined can add up to more than the limit. The callee's whole `size` shows
    /// most of those before anything is copied.
    fn grow(&mut self, callee: &Function, size: u64, site: Flags) -> Result<()> {
        self.growth += callee.value_count() + 1;
        let is_forced = callee.attributes.inline == InlineHint::Always || site.contains(Flags::ALWAYS_INLINE);
        if is_forced && (self.growth > GROWTH_LIMIT || size > GROWTH_LIMIT as u64) {
            return Err(Error::unsupported(format!(
                "`{}` is `alwaysinline`, but inlining would add more than {GROWTH_LIMIT} instructions",
                callee.name
            )));
        }
        Ok(())
    }

    /// Leaves `cursor` in a new block, where `call` has become the phi of the returned values.
    fn inline_call(
        &mut self,
        cursor: &mut Cursor,
        module: &Module,
        calls: &CallGraph,
        call: Value,
    ) -> Result<()> {
        let Op::Call(id) = cursor.function.op(call) else { unreachable!("only calls are inlined") };
        let callee = &module.functions[id];
        let site = cursor.function.flags(call);
        self.grow(callee, calls.size(id), site)?;
        refill(&mut self.copies, callee.value_count(), None.into());
        for (index, param) in callee.params.iter().enumerate() {
            let argument = self.pass(cursor, module, param, cursor.function.operand(call, index));
            self.copies[index] = argument?.into();
        }
        // A `musttail` call in the callee must stay last, and its return frees the stack anyway.
        let frees_stack = !site.contains(Flags::MUST_TAIL) && may_grow_stack(callee);
        let stack =
            frees_stack.then(|| cursor.emit(Op::Intrinsic(Intrinsic::StackSave), Type::PRIVATE_PTR, &[]));
        let function = &mut *cursor.function;
        // Only recursion has two calls of one function under way at once.
        let sharer = Some(id).filter(|&id| !calls.is_recursive(id));
        let first = function.block_count();
        let renamed = |block: Block| Block::new(first + block.index());
        function.reserve(callee.value_count());
        for block in callee.blocks() {
            let copy = function.add_block();
            self.copy_instructions(function, (callee, sharer), site, block, copy);
            let successors: SmallVec<[Block; 4]> =
                callee.successors(block).iter().map(|&to| renamed(to)).collect();
            function.set_successors(copy, &successors);
            self.pending.push(copy);
        }

        let after = function.add_block();
        let token = function.token(call);
        function.replace(call, Op::Phi, Flags::empty(), &[]);
        for block in callee.blocks() {
            for &inst in callee.insts(block) {
                self.copy_operands(function, callee, inst, renamed);
            }
            if let Some(ret) = function.terminator(renamed(block)).filter(|&it| function.op(it) == Op::Ret) {
                if let Some(&result) = function.operands(ret).first() {
                    function.add_incoming(call, renamed(block), result);
                }
                jump(function, renamed(block), after);
            }
        }
        inherit_token(function, callee, first, token);
        jump(function, cursor.block, renamed(Block::ENTRY));
        cursor.block = after;
        if callee.result != Type::VOID {
            cursor.keep(call);
        }
        if let Some(stack) = stack {
            cursor.emit(Op::Intrinsic(Intrinsic::StackRestore), Type::VOID, &[stack]);
        }
        Ok(())
    }

    /// What the callee sees of `argument`: for a `byval` parameter, the address of a copy.
    fn pass(
        &mut self,
        cursor: &mut Cursor,
        module: &Module,
        param: &Param,
        argument: Value,
    ) -> Result<Value> {
        let Some(pointee) = param.pointee.filter(|_| param.flags.contains(ParamFlags::BYVAL)) else {
            return Ok(argument);
        };
        let size = u32::try_from(module.types.size(pointee))
            .map_err(|_| Error::unsupported("a `byval` argument is larger than private memory"))?;
        let align = module.types.align(pointee).max(param.align.unwrap_or(Align::ONE));
        let slot = cursor.function.create(Op::Alloca { size, align }, Type::PRIVATE_PTR, Flags::empty(), &[]);
        self.slots.push(slot);
        let length = cursor.function.const_int(Type::I32, size.into());
        cursor.emit(
            Op::MemCpy(align, param.align.unwrap_or(Align::ONE)),
            Type::VOID,
            &[slot, argument, length],
        );
        Ok(if param.ty == Type::PRIVATE_PTR {
            slot
        } else {
            cursor.emit(Op::AddrSpaceCast, param.ty, &[slot])
        })
    }

    /// The copies keep the callee's operands, until every instruction has a copy.
    fn copy_instructions(
        &mut self,
        function: &mut Function,
        (callee, sharer): (&Function, Option<FuncId>),
        site: Flags,
        from: Block,
        to: Block,
    ) {
        self.scratch.clear();
        for &inst in callee.insts(from) {
            let record = callee.inst(inst);
            let operands = if matches!(record.op, Op::Phi) { &[] } else { callee.operands(inst) };
            let flags = marks_after_inlining(record.flags - Flags::NOCLOBBER, site);
            let op = function.import_op(callee, record.op);
            let copy = function.create(op, record.ty, flags, operands);
            function.set_position(copy, callee.position_of(inst));
            self.copies[inst.index()] = copy.into();
            let is_static =
                from == Block::ENTRY && matches!(record.op, Op::Alloca { .. }) && operands.is_empty();
            let is_large = matches!(record.op, Op::Alloca { size: SHARED_SLOT_BYTES.., .. });
            if let Some(id) = sharer.filter(|_| is_static && is_large) {
                let shared = *self.shared_slots.entry((id, inst)).or_insert(copy);
                self.copies[inst.index()] = shared.into();
                if shared != copy {
                    continue;
                }
            }
            if is_static { &mut self.slots } else { &mut self.scratch }.push(copy);
        }
        function.insts_mut(to).extend_from_slice(&self.scratch);
    }

    fn copy_operands(
        &mut self,
        function: &mut Function,
        callee: &Function,
        inst: Value,
        renamed: impl Fn(Block) -> Block,
    ) {
        let copy = self.copy_of(function, callee, inst);
        if matches!(callee.op(inst), Op::Phi) {
            let entry = |(from, value)| (renamed(from), self.copy_of(function, callee, value));
            let entries: SmallVec<[_; 8]> = callee.incoming(inst).map(entry).collect();
            return function.set_incoming(copy, &entries);
        }
        for (index, &operand) in callee.operands(inst).iter().enumerate() {
            let operand = self.copy_of(function, callee, operand);
            function.set_operand(copy, index, operand);
        }
    }

    #[inline]
    fn copy_of(&mut self, function: &mut Function, callee: &Function, value: Value) -> Value {
        self.copies[value.index()].expand().unwrap_or_else(|| {
            let constant = callee.constant(value).expect("every parameter and instruction has a copy");
            let copy = function.import_constant(callee, value, constant);
            self.copies[value.index()] = copy.into();
            copy
        })
    }
}
