//! Rules for the lanes of vectors and the members of aggregates.

use smallvec::SmallVec;
use wavelift_ir::{Flags, Op, Type, Value};

use super::Walk;

/// How far back to look along a chain of insertions.
const LONGEST_CHAIN: u32 = 64;

impl Walk<'_> {
    /// `index` as a lane of `vector`, if it is a constant in range.
    fn lane(&self, vector: Value, index: Value) -> Option<u32> {
        let lanes = self.function.ty(vector).lanes();
        self.function.as_int(index).filter(|&lane| lane < lanes.into()).map(|lane| lane as u32)
    }

    pub(super) fn extract_element(&mut self, inst: Value) -> Option<Value> {
        let [first, index] = self.operands(inst);
        let (mut vector, mut lane) = (first, self.lane(first, index)?);
        for _ in 0..LONGEST_CHAIN {
            match (self.function.op(vector), self.function.operands(vector)) {
                (Op::Const(_), _) => return self.function.const_element(&self.module.types, vector, lane),
                (Op::InsertElement, &[rest, element, at]) => match self.lane(vector, at) {
                    Some(at) if at == lane => return Some(element),
                    Some(_) => vector = rest,
                    None => break,
                },
                (Op::ShuffleVector, &[a, b, _]) => {
                    let Some(source) = self.function.shuffle_mask(vector).nth(lane as usize).flatten() else {
                        break;
                    };
                    let lanes = self.function.ty(a).lanes();
                    (vector, lane) = if source < lanes { (a, source) } else { (b, source - lanes) };
                }
                _ => break,
            }
        }
        let index = (vector != first).then(|| self.function.const_int(Type::I32, lane.into()))?;
        Some(self.make(Op::ExtractElement, self.function.ty(inst), Flags::empty(), &[vector, index]))
    }

    pub(super) fn insert_element(&mut self, inst: Value) -> Option<Value> {
        let (ty, [vector, element, index]) = (self.function.ty(inst), self.operands(inst));
        let lane = self.lane(vector, index).filter(|_| ty.lanes() <= LONGEST_CHAIN)?;
        if self.function.is_constant(vector) && self.function.is_constant(element) {
            let each = |at| {
                if at == lane {
                    Some(element)
                } else {
                    self.function.const_element(&self.module.types, vector, at)
                }
            };
            let lanes: SmallVec<[Value; 16]> = (0..ty.lanes()).map(each).collect::<Option<_>>()?;
            return Some(self.function.const_aggregate(ty, &lanes));
        }
        self.rebuilt_vector(inst)
    }

    /// The vector that the chain ending in `inst` puts together again from its own lanes.
    fn rebuilt_vector(&self, inst: Value) -> Option<Value> {
        let ty = self.function.ty(inst);
        let [source, _] = self.operands_if(Op::ExtractElement, self.function.operand(inst, 1))?;
        let (mut link, mut missing) = (inst, crate::fold::mask(ty.lanes()));
        for _ in 0..ty.lanes() {
            let [rest, element, index] = self.operands_if(Op::InsertElement, link)?;
            let ([from, at], lane) =
                (self.operands_if(Op::ExtractElement, element)?, self.lane(link, index)?);
            if from != source || self.function.ty(source) != ty || self.lane(from, at) != Some(lane) {
                return None;
            }
            (link, missing) = (rest, missing & !(1 << lane));
            if missing == 0 || link == source {
                return Some(source);
            }
        }
        None
    }

    pub(super) fn extract_value(&mut self, inst: Value, index: u32) -> Option<Value> {
        let [first] = self.operands(inst);
        let mut whole = first;
        for _ in 0..LONGEST_CHAIN {
            match self.function.op(whole) {
                Op::Const(_) => return self.function.const_element(&self.module.types, whole, index),
                Op::InsertValue(at) if at == index => return Some(self.function.operand(whole, 1)),
                Op::InsertValue(_) => whole = self.function.operand(whole, 0),
                _ => break,
            }
        }
        (whole != first)
            .then(|| self.make(Op::ExtractValue(index), self.function.ty(inst), Flags::empty(), &[whole]))
    }
}
