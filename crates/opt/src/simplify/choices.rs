//! Rules for phis, selects and conditional branches.

use cranelift_entity::EntityRef;
use wavelift_ir::{Block, Flags, IntCmp, Intrinsic, Op, Type, Value};

use super::Walk;
use crate::edit::decided_branch;

/// Where control can go from a block.
#[derive(Clone, Copy)]
pub(super) enum Reach {
    Unvisited,
    /// The block itself is never reached.
    Nowhere,
    Successors,
}

impl Walk<'_> {
    /// Whether the edge from `from` to the current block may be taken.
    fn is_open(&self, from: Block) -> bool {
        match self.tables.reach[from.index()] {
            Reach::Unvisited => true,
            Reach::Nowhere => false,
            Reach::Successors => {
                decided_branch(self.function, from).is_none_or(|[taken, _]| taken == self.block)
            }
        }
    }

    /// Says whether the current block can be reached.
    pub(super) fn enter_block(&mut self) -> bool {
        let leads_in =
            |&from: &Block| self.is_open(from) && !self.flow.dominators.dominates(self.block, from);
        let is_reached =
            self.block == Block::ENTRY || self.flow.cfg.predecessors(self.block).iter().any(leads_in);
        self.tables.reach[self.block.index()] = if is_reached { Reach::Successors } else { Reach::Nowhere };
        if self.follows_flow {
            self.note_way_in();
        }
        is_reached
    }

    /// The one value that `phi` can have, besides itself and undefined ones.
    pub(super) fn phi(&mut self, phi: Value) -> Option<Value> {
        let (mut only, mut has_gaps) = (None, false);
        for (from, value) in self.function.incoming(phi) {
            if value == phi || only == Some(value) || from != self.block && !self.is_open(from) {
                continue;
            }
            if self.function.is_undefined(value) {
                has_gaps = true;
            } else if only.replace(value).is_some() {
                return None;
            }
        }
        let Some(only) = only else { return Some(self.function.undef(self.function.ty(phi))) };
        let is_available = match self.tables.facts.get(only.index()).and_then(|facts| facts.home.expand()) {
            Some(home) => {
                home != self.block && (!has_gaps || self.flow.dominators.dominates(home, self.block))
            }
            None => !self.function.op(only).is_instruction(),
        };
        is_available.then_some(only)
    }

    /// Remembers the condition under which the current block is entered, if it has one way in.
    fn note_way_in(&mut self) {
        let &[from] = self.flow.cfg.predecessors(self.block) else { return };
        let (Some(branch), &[if_true, _]) = (self.function.terminator(from), self.function.successors(from))
        else {
            return;
        };
        if let Some(decided) = self.tables.decided.get_mut(self.function.operand(branch, 0).index()) {
            *decided = Some((self.block, self.block == if_true));
        }
    }

    fn value_of(&self, condition: Value) -> Option<bool> {
        self.splat(condition).map(|bit| bit == 1).or_else(|| {
            let (block, value) = (*self.tables.decided.get(condition.index())?)?;
            self.flow.dominators.dominates(block, self.block).then_some(value)
        })
    }

    /// What `condition` is the negation of.
    fn negated(&self, condition: Value) -> Option<Value> {
        self.with_constant(Op::Xor, condition).filter(|&(_, bit)| bit == 1).map(|(value, _)| value)
    }

    pub(super) fn select(&mut self, inst: Value) -> Option<Value> {
        let (ty, [condition, a, b]) = (self.function.ty(inst), self.operands(inst));
        if let Some(holds) = self.value_of(condition) {
            return Some(if holds { a } else { b });
        }
        if let Some(opposite) = self.negated(condition) {
            return Some(self.make(Op::Select, ty, self.function.flags(inst), &[opposite, b, a]));
        }
        match (self.function.as_int(a), self.function.as_int(b)) {
            _ if a == b || self.function.is_undefined(b) => Some(a),
            _ if self.function.is_undefined(a) => Some(b),
            (Some(_), Some(otherwise)) if ty == Type::I1 => {
                Some(self.make_with_constant(Op::Xor, Flags::empty(), condition, otherwise))
            }
            (None, Some(0)) if ty == Type::I1 => self.range_test(Op::And, [condition, a]),
            (Some(1), None) if ty == Type::I1 => self.range_test(Op::Or, [condition, b]),
            _ if ty == Type::I32 && self.with_constant(Op::Add, a) == Some((b, 1)) => {
                let step = self.make(Op::ZExt, ty, Flags::empty(), &[condition]);
                Some(self.make(Op::Add, ty, Flags::empty(), &[b, step]))
            }
            _ => self.extremum(condition, a, b),
        }
    }

    /// A choice between the two integers that its condition compares.
    fn extremum(&mut self, condition: Value, a: Value, b: Value) -> Option<Value> {
        let (Op::ICmp(predicate), ty) = (self.function.op(condition), self.function.ty(a)) else {
            return None;
        };
        let predicate = match self.operands(condition) {
            compared if compared == [a, b] => predicate,
            compared if compared == [b, a] => predicate.swapped(),
            _ => return None,
        };
        let intrinsic = match predicate {
            IntCmp::Slt | IntCmp::Sle => Intrinsic::SMin,
            IntCmp::Sgt | IntCmp::Sge => Intrinsic::SMax,
            IntCmp::Ult | IntCmp::Ule => Intrinsic::UMin,
            IntCmp::Ugt | IntCmp::Uge => Intrinsic::UMax,
            IntCmp::Eq | IntCmp::Ne => return None,
        };
        (ty.element() == Type::I32).then(|| self.make(Op::Intrinsic(intrinsic), ty, Flags::empty(), &[a, b]))
    }

    /// Changes the branch in place, and keeps both of its edges.
    pub(super) fn branch(&mut self, inst: Value) -> Option<Value> {
        let [mut condition] = self.operands(inst);
        if let Some(opposite) = self.negated(condition) {
            condition = opposite;
            self.function.successors_mut(self.block).swap(0, 1);
        }
        if let Some(holds) = self.value_of(condition) {
            condition = self.function.const_bool(holds);
        }
        self.function.set_operand(inst, 0, condition);
        None
    }
}
