//! Statements: control flow, atomics and barriers.

use naga::{AtomicFunction, Barrier, Expression, Handle, Statement, SwitchCase, SwitchValue};
use wavelift::{AtomicOp, Block, IntCmp, Ordering, Result, Scope, Type};

use crate::body::Body;
use crate::memory::Item;
use crate::{malformed, unsupported};

/// Where `break` and `continue` lead.
#[derive(Clone, Copy, Default)]
pub struct Exits {
    on_break: Option<Block>,
    on_continue: Option<Block>,
}

/// The current block is always open. After a jump it is one that nothing reaches, which the builder drops.
impl<'a> Body<'a, '_> {
    pub fn block(&mut self, block: &naga::Block, exits: Exits) -> Result<()> {
        block.span_iter().try_for_each(|(statement, &span)| {
            self.locate(span);
            self.statement(statement, exits).map_err(|error| error.at(self.unit.position(span)))
        })
    }

    fn statement(&mut self, statement: &Statement, exits: Exits) -> Result<()> {
        use Statement as S;
        match *statement {
            S::Emit(ref range) => range.clone().try_for_each(|handle| self.evaluate(handle))?,
            S::Block(ref block) => self.block(block, exits)?,
            S::If { condition, ref accept, ref reject } => {
                let [then, otherwise, after] = self.new_blocks();
                self.f.cond_br(self.value(condition)?, then, otherwise);
                self.f.switch_to(then);
                self.block(accept, exits)?;
                self.go_on(after, otherwise);
                self.block(reject, exits)?;
                self.go_on(after, after);
            }
            S::Switch { selector, ref cases } => self.switch(selector, cases, exits)?,
            S::Loop { ref body, ref continuing, break_if } => {
                let [start, next, after] = self.new_blocks();
                self.go_on(start, start);
                let (outer, turn) = (self.token, self.token.map(|outer| self.f.loop_token(outer)));
                self.converge(turn);
                self.block(body, Exits { on_break: Some(after), on_continue: Some(next) })?;
                self.go_on(next, next);
                self.block(continuing, Exits::default())?;
                match break_if {
                    Some(condition) => self.f.cond_br(self.value(condition)?, after, start),
                    None => self.f.br(start),
                }
                self.f.switch_to(after);
                self.converge(outer);
            }
            S::Break => self.jump(exits.on_break)?,
            S::Continue => self.jump(exits.on_continue)?,
            S::Return { value } => self.leave(value)?,
            S::Call { function, ref arguments, result } => {
                if let (Some(item), Some(result)) = (self.call(function, arguments)?, result) {
                    self.define(result, item);
                }
            }
            S::Store { pointer, value } => self.store(self.place(pointer)?, &self.item(value)?)?,
            S::Atomic { pointer, fun, value, result } => {
                let old = self.atomic(pointer, fun, value)?;
                result.into_iter().for_each(|result| self.define(result, old.clone()));
            }
            S::ControlBarrier(Barrier::SUB_GROUP) => {
                self.f.fence(Ordering::AcqRel, Scope::Wave);
                self.f.wave_barrier();
            }
            S::ControlBarrier(_) => self.f.barrier(),
            S::MemoryBarrier(memories) => {
                let is_device_wide = memories.contains(Barrier::STORAGE);
                self.f.fence(Ordering::AcqRel, if is_device_wide { Scope::Agent } else { Scope::Workgroup });
            }
            S::WorkGroupUniformLoad { pointer, result } => {
                self.f.barrier();
                let item = self.load(self.place(pointer)?)?;
                self.f.barrier();
                self.define(result, item);
            }
            S::SubgroupBallot { result, predicate } => {
                let ballot = self.ballot(predicate)?;
                self.define(result, Item::Value(ballot));
            }
            S::SubgroupBallotFindBit { order, argument, result } => {
                let lane = self.find_lane(order, self.value(argument)?);
                self.define(result, Item::Value(lane));
            }
            S::SubgroupGather { mode, argument, result } => {
                let value = self.gather(mode, self.value(argument)?)?;
                self.define(result, Item::Value(value));
            }
            S::SubgroupCollectiveOperation { op, collective_op, argument, result } => {
                let value = self.collect(op, collective_op, argument)?;
                self.define(result, Item::Value(value));
            }
            S::Kill => return Err(malformed("a compute shader discards")),
            S::ImageStore { .. } | S::ImageAtomic { .. } => return Err(unsupported("textures")),
            S::RayQuery { .. } | S::RayPipelineFunction(_) | S::HitObject { .. } => {
                return Err(unsupported("ray queries"));
            }
            S::CooperativeStore { .. } => return Err(unsupported("cooperative matrices")),
            S::DebugPrintf { .. } => return Err(unsupported("calls of `debugPrintf`")),
        }
        Ok(())
    }

    fn new_blocks<const N: usize>(&mut self) -> [Block; N] {
        std::array::from_fn(|_| self.f.new_block())
    }

    fn jump(&mut self, target: Option<Block>) -> Result<()> {
        let nowhere = self.f.new_block();
        self.go_on(target.ok_or_else(|| malformed("a `break` or `continue` has nowhere to go"))?, nowhere);
        Ok(())
    }

    /// Returns. A function that runs off its end without a result gives zero.
    pub fn leave(&mut self, value: Option<Handle<Expression>>) -> Result<()> {
        let item = match (value, &self.function.result) {
            (Some(value), _) => Some(self.item(value)?),
            (None, Some(result)) => Some(self.zero(self.shapes.of(result.ty)?)),
            (None, None) => None,
        };
        match (item, self.result) {
            (Some(item), Some(place)) => self.store(place, &item).map(|()| self.f.ret_void())?,
            (Some(item), None) => self.f.ret(item.value()?),
            (None, _) => self.f.ret_void(),
        }
        let nowhere = self.f.new_block();
        self.f.switch_to(nowhere);
        Ok(())
    }

    fn switch(&mut self, selector: Handle<Expression>, cases: &[SwitchCase], exits: Exits) -> Result<()> {
        // One block for each case, and then the one after the statement.
        let blocks: Vec<_> = (0..=cases.len()).map(|_| self.f.new_block()).collect();
        let after = blocks[cases.len()];
        let (mut targets, mut default) = (Vec::new(), after);
        for (case, &block) in cases.iter().zip(&blocks) {
            match case.value {
                SwitchValue::I32(value) => targets.push((value.into(), block)),
                SwitchValue::U32(value) => targets.push((value.into(), block)),
                SwitchValue::Default => default = block,
            }
        }
        let numbers = self.numbers(selector)?;
        let selector = self.resize(self.value(selector)?, numbers, numbers.bits().max(32));
        self.f.switch(selector, &targets, default);
        self.f.switch_to(blocks[0]);
        for (case, &next) in cases.iter().zip(&blocks[1..]) {
            self.block(&case.body, Exits { on_break: Some(after), ..exits })?;
            self.go_on(if case.fall_through { next } else { after }, next);
        }
        Ok(())
    }

    fn atomic(
        &mut self,
        pointer: Handle<Expression>,
        function: AtomicFunction,
        operand: Handle<Expression>,
    ) -> Result<Item<'a>> {
        use AtomicOp as A;
        let (place, numbers, operand) = (self.place(pointer)?, self.numbers(operand)?, self.value(operand)?);
        let atomicity = place.atomicity().device_memory();
        let op = match function {
            AtomicFunction::Add => numbers.choose(A::FAdd, A::Add, A::Add),
            AtomicFunction::Subtract => numbers.choose(A::FSub, A::Sub, A::Sub),
            AtomicFunction::Min => numbers.choose(A::FMin, A::SMin, A::UMin),
            AtomicFunction::Max => numbers.choose(A::FMax, A::SMax, A::UMax),
            AtomicFunction::And => A::And,
            AtomicFunction::InclusiveOr => A::Or,
            AtomicFunction::ExclusiveOr => A::Xor,
            AtomicFunction::Exchange { compare: None } => A::Xchg,
            AtomicFunction::Exchange { compare: Some(expected) } => {
                let expected = self.value(expected)?;
                let outcome = self.guarded(place, [numbers.ty(), Type::I1], |body, place| {
                    Ok(body.f.compare_exchange(place.address, expected, operand, atomicity).into())
                })?;
                // Out of bounds, the exchange seems to work as it would on a zero, so that a retry loop ends.
                let Some(inside) = place.inside else { return Ok(Item::of_values(outcome)) };
                let zero = self.f.zero(numbers.ty());
                let matches_zero = self.f.icmp(IntCmp::Eq, expected, zero);
                return Ok(Item::of_values([outcome[0], self.f.select(inside, outcome[1], matches_zero)]));
            }
        };
        let [old] = self.guarded(place, [numbers.ty()], |body, place| {
            Ok([body.f.atomic_rmw(op, place.address, operand, atomicity)])
        })?;
        Ok(Item::Value(old))
    }
}
