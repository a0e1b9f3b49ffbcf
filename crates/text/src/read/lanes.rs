//! The intrinsics that only rearrange the lanes of vectors, as shuffles.

use wavelift_ir::{Flags, Op, Type, Value};

use super::Reader;

/// Which lanes a result takes.
#[derive(Clone, Copy)]
pub(super) enum Pattern {
    Reverse,
    Splice,
    Extract,
    Insert,
    Interleave,
    Deinterleave,
    /// Each lane holds its own number.
    Steps,
}

impl Pattern {
    pub(super) fn find(name: &str) -> Option<Self> {
        Some(match name {
            "vector.reverse" => Self::Reverse,
            "vector.splice" => Self::Splice,
            "vector.extract" => Self::Extract,
            "vector.insert" => Self::Insert,
            "vector.interleave2" => Self::Interleave,
            "vector.deinterleave2" => Self::Deinterleave,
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
            (Pattern::Steps, [], _) if ty.is_int() => self.numbered(ty, |lane| lane),
            _ => None,
        }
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
