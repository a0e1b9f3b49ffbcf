//! The intrinsics that only rearrange or search the lanes of vectors, as shuffles and selects.

use wavelift_ir::{Flags, IntCmp, Op, Type, Value};

use super::Reader;

/// Which lanes a result takes.
#[derive(Clone, Copy)]
pub(super) enum Pattern {
    Reverse,
    Splice,
    /// The same as [`Self::Splice`] from that far before the end.
    SpliceRight,
    Extract,
    Insert,
    Interleave,
    Deinterleave,
    /// The number of the first lane that is not zero, or the count of lanes.
    FirstSet,
    /// The last lane that a mask has on, or else the third argument.
    LastActive,
    /// Each lane holds its own number.
    Steps,
}

impl Pattern {
    pub(super) fn find(name: &str) -> Option<Self> {
        Some(match name {
            "vector.reverse" => Self::Reverse,
            "vector.splice" | "vector.splice.left" => Self::Splice,
            "vector.splice.right" => Self::SpliceRight,
            "vector.extract" => Self::Extract,
            "vector.insert" => Self::Insert,
            "vector.interleave2" => Self::Interleave,
            "vector.deinterleave2" => Self::Deinterleave,
            "cttz.elts" => Self::FirstSet,
            "vector.extract.last.active" => Self::LastActive,
            "stepvector" => Self::Steps,
            _ => return None,
        })
    }
}

impl Reader<'_> {
    /// The result of type `ty`, or `None` if the arguments do not suit the pattern.
    pub(super) fn rearrange(&mut self, pattern: Pattern, ty: Type, arguments: &[Value]) -> Option<Value> {
        let lanes = i64::from(ty.lanes());
        let constant = arguments
            .last()
            .and_then(|&last| self.function.as_signed(last))
            .filter(|it| it.unsigned_abs() < 1 << 16);
        match (pattern, arguments, constant) {
            (Pattern::Reverse, &[vector], _) => self.shuffle(ty, [vector; 2], |lane| lanes - 1 - lane),
            (Pattern::Splice, &[a, b, _], Some(start)) => {
                self.shuffle(ty, [a, b], |lane| lane + if start < 0 { lanes + start } else { start })
            }
            (Pattern::SpliceRight, &[a, b, _], Some(count)) => {
                self.shuffle(ty, [a, b], |lane| lane + lanes - count)
            }
            (Pattern::Extract, &[vector, _], Some(start)) => {
                self.shuffle(ty, [vector; 2], |lane| start + lane)
            }
            (Pattern::Insert, &[vector, part, _], Some(start)) => {
                let len = i64::from(self.function.ty(part).lanes());
                let repeated = self.shuffle(ty, [part; 2], |lane| (lane - start).rem_euclid(len))?;
                self.shuffle(ty, [repeated, vector], |lane| {
                    if (start..start + len).contains(&lane) { lane } else { lanes + lane }
                })
            }
            (Pattern::Interleave, &[a, b], _) => {
                self.shuffle(ty, [a, b], |lane| lane / 2 + lane % 2 * (lanes / 2))
            }
            (Pattern::Deinterleave, &[vector], _) => {
                let (half, _) = self.module.types.member(ty, 0)?;
                let [even, odd] =
                    [0, 1].map(|first| self.shuffle(half, [vector; 2], |lane| first + 2 * lane));
                Some(self.pair(ty, [even?, odd?]))
            }
            (Pattern::FirstSet, &[vector, _], _)
                if ty.is_int() && !ty.is_vector() && self.function.ty(vector).is_vector() =>
            {
                let (count, zero) =
                    (self.function.ty(vector).lanes(), self.function.const_zero(self.function.ty(vector)));
                let mask =
                    self.emit(Op::ICmp(IntCmp::Ne), Type::I1.vector(count), Flags::empty(), &[vector, zero]);
                let none = self.function.const_signed(ty, count.into());
                Some((0..count).rfold(none, |later, lane| {
                    let number = self.function.const_signed(ty, lane.into());
                    self.select_by_lane(mask, lane, [number, later])
                }))
            }
            (Pattern::LastActive, &[vector, mask, otherwise], _)
                if self.function.ty(mask).lanes() == self.function.ty(vector).lanes() =>
            {
                Some((0..self.function.ty(vector).lanes()).fold(otherwise, |earlier, lane| {
                    let element = self.extract_lane(vector, lane);
                    self.select_by_lane(mask, lane, [element, earlier])
                }))
            }
            (Pattern::Steps, [], _) if ty.is_int() => self.numbered(ty, |lane| lane),
            _ => None,
        }
    }

    pub(super) fn extract_lane(&mut self, vector: Value, lane: u32) -> Value {
        let index = self.function.const_int(Type::I32, lane.into());
        self.emit(Op::ExtractElement, self.function.ty(vector).element(), Flags::empty(), &[vector, index])
    }

    fn select_by_lane(&mut self, mask: Value, lane: u32, [on, off]: [Value; 2]) -> Value {
        let is_on = self.extract_lane(mask, lane);
        self.emit(Op::Select, self.function.ty(on), Flags::empty(), &[is_on, on, off])
    }

    /// The vector of integers that has `number` of each lane in that lane.
    fn numbered(&mut self, ty: Type, number: impl Fn(i64) -> i64) -> Option<Value> {
        let lanes = 0..i64::from(ty.lanes());
        let numbers: Vec<_> =
            lanes.map(|lane| self.function.const_signed(ty.element(), number(lane))).collect();
        ty.is_vector().then(|| self.function.const_aggregate(ty, &numbers))
    }

    fn shuffle(&mut self, ty: Type, [a, b]: [Value; 2], pick: impl Fn(i64) -> i64) -> Option<Value> {
        let mask = self.numbered(ty.is_vector().then(|| ty.with_element(Type::I32))?, pick)?;
        Some(self.emit(Op::ShuffleVector, ty, Flags::empty(), &[a, b, mask]))
    }
}
