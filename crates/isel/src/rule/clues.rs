//! What one glance at an operation tells, in one word. A rule is tried only if all the clues that it needs are there.

use wavelift_ir::AddressSpace;
use wavelift_mir::Op;

/// Roughly what an operand is. Operations may share one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Source(u8);

impl Source {
    /// Nothing that a pattern can look into.
    pub const OPAQUE: Self = Self(0);
    /// Anything but a virtual register.
    pub const CONSTANT: Self = Self(1);
    /// What may become a source modifier.
    pub(super) const SIGN: Self = Self(2);
    const FIRST_OF_OPS: u8 = 3;
    const COUNT: u8 = 64 - Spaces::COUNT;

    /// The result of `op`.
    pub const fn of(op: Op) -> Self {
        match op {
            _ if !op.is_pure() => Self::OPAQUE,
            Op::FNeg | Op::FAbs => Self::SIGN,
            _ => Self(Self::FIRST_OF_OPS + op as u8 % (Self::COUNT - Self::FIRST_OF_OPS)),
        }
    }
}

/// A set of the address spaces that rules can name.
#[derive(Clone, Copy, Default)]
pub(crate) struct Spaces(u16);

impl Spaces {
    const COUNT: u8 = 16;
    /// Stands for every space with a higher number, and for no access at all.
    const OTHER: Self = Self(1 << (Self::COUNT - 1));

    pub(super) const fn named(spaces: &[AddressSpace]) -> Self {
        let [space, others @ ..] = spaces else { return Self(0) };
        assert!(Self::of(*space).0 != Self::OTHER.0, "an address space has too high a number");
        Self::of(*space).union(Self::named(others))
    }

    const fn of(space: AddressSpace) -> Self {
        if space.0 < Self::COUNT as u16 { Self(1 << space.0) } else { Self::OTHER }
    }

    pub(super) const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn contains(self, space: AddressSpace) -> bool {
        self.0 & Self::of(space).0 != 0
    }
}

/// The sources of the operands, and above them the address spaces that are ruled out.
#[derive(Clone, Copy)]
pub(super) struct Clues(u64);

impl Clues {
    /// Those of an operation in one of `spaces`. If that is empty, it may be anywhere.
    pub const fn within(spaces: Spaces) -> Self {
        Self(if spaces.0 == 0 { 0 } else { (!spaces.0 as u64) << Source::COUNT })
    }

    /// Those of an operation that accesses `space`, or no memory.
    #[inline]
    pub fn at(space: Option<AddressSpace>) -> Self {
        Self::within(space.map_or(Spaces::OTHER, Spaces::of))
    }

    /// The reverse of [`Self::within`].
    pub fn spaces(self) -> Spaces {
        let ruled_out = (self.0 >> Source::COUNT) as u16;
        Spaces(if ruled_out == 0 { 0 } else { !ruled_out })
    }

    #[inline]
    pub const fn with(self, source: Source) -> Self {
        Self(self.0 | 1 << source.0)
    }

    #[inline]
    pub fn has(self, source: Source) -> bool {
        self.0 & 1 << source.0 != 0
    }

    #[inline]
    pub fn include(self, needed: Self) -> bool {
        needed.0 & !self.0 == 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_with_address_spaces_is_tried_in_those_alone() {
        let named = [AddressSpace::GLOBAL, AddressSpace::CONSTANT];
        let (needed, anywhere) = (Clues::within(Spaces::named(&named)), Clues::within(Spaces::named(&[])));
        for space in (0..70).chain([u16::MAX]).map(AddressSpace) {
            assert_eq!(Clues::at(Some(space)).include(needed), named.contains(&space));
            assert_eq!(needed.spaces().contains(space), named.contains(&space));
            assert!(Clues::at(Some(space)).include(anywhere) && !anywhere.spaces().contains(space));
        }
        assert!(!Clues::at(None).include(needed) && Clues::at(None).include(anywhere));
    }
}
