//! Control flow: blocks and branches, and the structured forms that are made of them.

use cranelift_entity::EntityRef;

use super::{FunctionBuilder, Owner, Type, Value};
use crate::{self as ir, Error, Flags, IntCmp, Intrinsic, Op, Result};

/// A basic block of one function. Errors number blocks in the order in which they were made, from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block {
    owner: Owner,
    id: ir::Block,
}

/// A loop whose body is being built, which can be left or continued from any depth inside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Loop {
    next: Block,
    exit: Block,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct OpenLoop {
    handle: Loop,
    header: ir::Block,
    /// The block in which the closure for its body starts.
    body: ir::Block,
}

/// Blocks and branches. Any graph is allowed, but no branch may lead to the block that the function starts
/// in. A branch or a return ends the current block; switch to another to go on.
impl FunctionBuilder<'_> {
    /// Makes an empty block. The current block stays as it is.
    pub fn new_block(&mut self) -> Block {
        Block { owner: self.owner, id: self.function.add_block() }
    }

    /// The block to which operations are appended.
    pub fn current_block(&self) -> Block {
        Block { owner: self.owner, id: self.block }
    }

    /// Appends the following operations to `block`.
    pub fn switch_to(&mut self, block: Block) {
        self.record("switch_to", |f| f.block_id(block).map(|block| f.enter(block)));
    }

    /// Goes to `target`.
    pub fn br(&mut self, target: Block) {
        self.terminate("br", Op::Br, &[], &[target]);
    }

    /// Goes to one of two blocks, as the `i1` `condition` says.
    pub fn cond_br(&mut self, condition: Value, if_true: Block, if_false: Block) {
        self.terminate("cond_br", Op::CondBr, &[condition], &[if_true, if_false]);
    }

    /// Goes to the block of the case that equals the integer `value`, or else to `default`.
    pub fn switch(&mut self, value: Value, cases: &[(i128, Block)], default: Block) {
        self.record("switch", |f| {
            let value = f.value(value)?;
            let (mut operands, mut targets) = (vec![value], vec![f.target(default)?]);
            for &(case, target) in cases {
                operands.push(f.checked_int(f.function.ty(value), case)?);
                targets.push(f.target(target)?);
            }
            f.end_block(Op::Switch, &operands, &targets)
        });
    }

    /// Returns `value`.
    pub fn ret(&mut self, value: Value) {
        self.terminate("ret", Op::Ret, &[value], &[]);
    }

    /// Returns from a kernel, or from a function that has no result.
    pub fn ret_void(&mut self) {
        self.terminate("ret_void", Op::Ret, &[], &[]);
    }

    /// Promises that no work-item gets here, and ends the block.
    pub fn unreachable(&mut self) {
        self.terminate("unreachable", Op::Unreachable, &[], &[]);
    }

    /// Stops the kernel with an error, and ends the block.
    pub fn trap(&mut self) {
        self.record("trap", |f| f.intrinsic(Intrinsic::Trap, ir::Type::VOID, &[]));
        self.unreachable();
    }

    /// A value that depends on the edge by which the current block was entered. It needs one call of
    /// [`add_incoming`](Self::add_incoming) for each edge. A [`Variable`](super::Variable) is often easier.
    pub fn phi(&mut self, ty: Type) -> Value {
        self.make("phi", |f| {
            let phi = f.function.create(Op::Phi, f.ty(ty)?, Flags::empty(), &[]);
            let insts = f.function.insts(f.block);
            let place = insts.partition_point(|&inst| f.function.op(inst) == Op::Phi);
            f.function.insts_mut(f.block).insert(place, phi);
            Ok(phi)
        })
    }

    /// Makes `phi` take `value` on an edge from the block `from`.
    pub fn add_incoming(&mut self, phi: Value, from: Block, value: Value) {
        self.record("add_incoming", |f| {
            let ([phi, value], from) = (f.values([phi, value])?, f.block_id(from)?);
            if f.function.op(phi) != Op::Phi {
                return Err(Error::invalid("the first value is not a phi"));
            }
            f.same_type(value, f.function.ty(phi))?;
            f.function.add_incoming(phi, from, value);
            Ok(())
        });
    }

    fn block_id(&self, block: Block) -> Result<ir::Block> {
        self.owner.claim(block.owner, block.id, "block", "function")
    }

    fn target(&self, block: Block) -> Result<ir::Block> {
        match self.block_id(block)? {
            ir::Block::ENTRY => {
                Err(Error::invalid(format!("no branch may lead to block {}", block.id.index())))
            }
            target => Ok(target),
        }
    }

    fn enter(&mut self, block: ir::Block) {
        self.block = block;
        self.visits.push(block);
    }

    pub(super) fn end_block(&mut self, op: Op, operands: &[ir::Value], targets: &[ir::Block]) -> Result<()> {
        self.emit(op, ir::Type::VOID, operands)?;
        self.function.set_successors(self.block, targets);
        Ok(())
    }

    fn terminate(&mut self, name: &str, op: Op, operands: &[Value], targets: &[Block]) {
        self.record(name, |f| {
            let targets: smallvec::SmallVec<[_; 2]> =
                targets.iter().map(|&block| f.target(block)).collect::<Result<_>>()?;
            f.end_block(op, &f.all_values(operands)?, &targets)
        });
    }
}

/// Structured control flow. Each closure is called once, to build its part. It may end with a return, a
/// `break` or a `continue`.
impl FunctionBuilder<'_> {
    /// Runs `then` in the work-items where `condition` holds.
    pub fn if_then(&mut self, condition: Value, then: impl FnOnce(&mut Self)) {
        let [inside, after] = self.new_blocks();
        self.fork("if_then", condition, inside, after);
        then(self);
        self.flow_to(after, after);
    }

    /// Runs `then` in the work-items where `condition` holds, and `otherwise` in the others.
    pub fn if_else(
        &mut self,
        condition: Value,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        let [first, second, after] = self.new_blocks();
        self.fork("if_else", condition, first, second);
        then(self);
        self.flow_to(after, second);
        otherwise(self);
        self.flow_to(after, after);
    }

    /// Runs `body` again and again, until it leaves the loop.
    pub fn repeat(&mut self, body: impl FnOnce(&mut Self, Loop)) {
        let [next, exit] = self.new_blocks();
        self.terminate("repeat", Op::Br, &[], &[next]);
        self.switch_to(next);
        self.in_loop(Loop { next, exit }, next, body);
        self.flow_to(next, exit);
    }

    /// Runs `body` for as long as `condition`, which is computed before each turn, holds.
    pub fn while_loop(
        &mut self,
        condition: impl FnOnce(&mut Self) -> Value,
        body: impl FnOnce(&mut Self, Loop),
    ) {
        self.repeat(|f, this| {
            let (condition, inside) = (condition(f), f.new_block());
            f.fork("while_loop", condition, inside, this.exit);
            body(f, this);
        });
    }

    /// Runs `body` with each of `start`, `start + step` and so on that is less than `end`.
    ///
    /// The three are signed integers of one type. `step` must be positive, and adding it must not overflow.
    pub fn for_range(
        &mut self,
        start: Value,
        end: Value,
        step: Value,
        body: impl FnOnce(&mut Self, Value, Loop),
    ) {
        const NAME: &str = "for_range";
        let (before, [header, inside, next, exit]) = (self.current_block(), self.new_blocks());
        self.record(NAME, |f| {
            let [start, end, step] = f.values([start, end, step])?;
            let ty = f.require(start, |ty| ty.is_int() && !ty.is_vector(), "a scalar integer")?;
            f.same_type(end, ty).and_then(|()| f.same_type(step, ty))?;
            match f.function.as_signed(step) {
                Some(step @ ..=0) => Err(Error::invalid(format!("the step must be positive, not {step}"))),
                _ => Ok(()),
            }
        });
        self.terminate(NAME, Op::Br, &[], &[header]);
        self.switch_to(header);
        let ty = self.type_of(start);
        let index = self.phi(ty);
        let more = self.icmp(IntCmp::Slt, index, end);
        self.fork(NAME, more, inside, exit);
        self.in_loop(Loop { next, exit }, header, |f, this| body(f, index, this));
        self.flow_to(next, next);
        let following = self.add(index, step);
        self.promise(following, super::Promise::NoSignedWrap);
        self.add_incoming(index, before, start);
        self.add_incoming(index, next, following);
        self.flow_to(header, exit);
    }

    /// Leaves the loop, and ends the block.
    pub fn break_loop(&mut self, which: Loop) {
        self.steer("break_loop", which, Op::Br, &[], &[which.exit]);
    }

    /// Goes to the loop's next turn, and ends the block.
    pub fn continue_loop(&mut self, which: Loop) {
        self.steer("continue_loop", which, Op::Br, &[], &[which.next]);
    }

    /// Leaves the loop in the work-items where `condition` holds. The others go on.
    pub fn break_if(&mut self, which: Loop, condition: Value) {
        let rest = self.new_block();
        self.steer("break_if", which, Op::CondBr, &[condition], &[which.exit, rest]);
        self.switch_to(rest);
    }

    fn in_loop(&mut self, handle: Loop, header: Block, body: impl FnOnce(&mut Self, Loop)) {
        self.loops.push(OpenLoop { handle, header: header.id, body: self.block });
        body(self, handle);
        self.loops.pop();
    }

    /// The header of the loop whose body starts in the current block.
    pub(super) fn own_header(&self) -> Option<ir::Block> {
        self.loops.last().filter(|open| open.body == self.block).map(|open| open.header)
    }

    /// Ends the block with a branch to a place of a loop that is still open.
    fn steer(&mut self, name: &str, which: Loop, op: Op, operands: &[Value], targets: &[Block]) {
        self.record(name, |f| {
            f.block_id(which.exit)?;
            let is_open = f.loops.iter().rev().any(|open| open.handle == which);
            is_open.then_some(()).ok_or_else(|| Error::invalid("the loop has already ended"))
        });
        self.terminate(name, op, operands, targets);
    }

    fn new_blocks<const N: usize>(&mut self) -> [Block; N] {
        std::array::from_fn(|_| self.new_block())
    }

    /// Branches on `condition`, and goes on in `if_true`.
    fn fork(&mut self, name: &str, condition: Value, if_true: Block, if_false: Block) {
        self.terminate(name, Op::CondBr, &[condition], &[if_true, if_false]);
        self.switch_to(if_true);
    }

    /// Ends the current block with a branch to `target` unless it has ended, and goes on in `next`.
    fn flow_to(&mut self, target: Block, next: Block) {
        if self.function.terminator(self.block).is_none() {
            self.br(target);
        }
        self.switch_to(next);
    }
}
