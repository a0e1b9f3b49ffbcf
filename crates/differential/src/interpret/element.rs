//! The values of the interpreter. A vector or an aggregate is the list of its scalars.

use smallvec::SmallVec;
use wavelift_ir::{Type, Types};

/// One scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Element {
    /// Exactly these bits, widened with zeros.
    Bits(u128),
    /// A NaN that an operation made, whose sign and payload the IR leaves open.
    AnyNan,
    /// Poison, or anything else that a program must not observe.
    Poison,
}

pub(super) type Elements = SmallVec<[Element; 4]>;

impl Element {
    pub fn bits(self) -> Option<u128> {
        match self {
            Element::Bits(bits) => Some(bits),
            _ => None,
        }
    }
}

impl From<Option<u128>> for Element {
    fn from(bits: Option<u128>) -> Self {
        bits.map_or(Element::Poison, Element::Bits)
    }
}

impl From<bool> for Element {
    fn from(flag: bool) -> Self {
        Element::Bits(flag.into())
    }
}

/// The number with its lowest `bits` bits set.
pub(super) fn ones(bits: u32) -> u128 {
    u128::MAX.checked_shr(128 - bits).unwrap_or(0)
}

/// `value` as a signed number of `bits` bits.
pub(super) fn signed(value: u128, bits: u32) -> i128 {
    (value << (128 - bits)) as i128 >> (128 - bits)
}

/// The number of scalars in a value.
pub(super) fn count(types: &Types, ty: Type) -> usize {
    match ty {
        _ if ty.is_aggregate() => members(types, ty).map(|(member, _)| count(types, member)).sum(),
        _ if ty.is_sized() => ty.lanes() as usize,
        _ => 0,
    }
}

/// The type and byte offset of each member of an aggregate.
pub(super) fn members(types: &Types, ty: Type) -> impl Iterator<Item = (Type, u64)> {
    (0..).map_while(move |index| types.member(ty, index))
}

/// The same bits, cut into `count` elements of `to` bits.
pub(super) fn regroup(elements: &[Element], from: u32, to: u32, count: u32) -> Elements {
    let piece = |index: u32| {
        let (mut bits, mut done) = (0, 0);
        while done < to {
            let at = index * to + done;
            let source = elements.get((at / from) as usize).map_or(Some(0), |element| element.bits())?;
            bits |= source >> (at % from) << done;
            done += from - at % from;
        }
        Some(bits & ones(to))
    };
    (0..count).map(|index| piece(index).into()).collect()
}
