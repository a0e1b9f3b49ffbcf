//! Values that know which of their bits are undefined, and how that spreads through an operation.

/// What undefined bits hold: recognisable in a dump, and useless as an address.
const JUNK: u32 = 0xbaad_f00d;

/// The lowest `bits` bits.
#[inline]
pub(crate) const fn low_mask(bits: u32) -> u64 {
    if bits >= 64 { u64::MAX } else { (1 << bits) - 1 }
}

/// Reads the lowest `bits` bits of `value` as a signed number.
#[inline]
pub(crate) const fn sign_extend(value: u64, bits: u32) -> i64 {
    ((value << (64 - bits)) as i64) >> (64 - bits)
}

/// The positions of the set bits of `mask`, lowest first.
#[inline]
pub(crate) fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

/// One register of one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Word {
    pub bits: u32,
    pub undefined: u32,
}

impl Word {
    pub const UNDEFINED: Self = Self { bits: JUNK, undefined: u32::MAX };

    #[inline]
    pub const fn known(bits: u32) -> Self {
        Self { bits, undefined: 0 }
    }
}

/// An operand or result of up to 64 bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Value {
    pub bits: u64,
    pub undefined: u64,
}

impl Value {
    pub const ZERO: Self = Self::known(0);
    pub const UNDEFINED: Self = Self::pair(Word::UNDEFINED, Word::UNDEFINED);

    #[inline]
    pub const fn known(bits: u64) -> Self {
        Self { bits, undefined: 0 }
    }

    #[inline]
    pub const fn pair(low: Word, high: Word) -> Self {
        Self {
            bits: low.bits as u64 | (high.bits as u64) << 32,
            undefined: low.undefined as u64 | (high.undefined as u64) << 32,
        }
    }

    /// The bits, if all of them are defined.
    #[inline]
    pub fn defined(self) -> Option<u64> {
        (self.undefined == 0).then_some(self.bits)
    }

    /// Applies an operation that only moves, copies or clears bits.
    #[inline]
    pub fn rearranged(self, rearrange: impl Fn(u64) -> u64) -> Self {
        Self { bits: rearrange(self.bits), undefined: rearrange(self.undefined) }
    }

    #[inline]
    pub fn field(self, offset: u32, width: u32) -> Self {
        self.rearranged(|bits| bits >> offset & low_mask(width))
    }

    #[inline]
    pub fn with_field(self, offset: u32, width: u32, field: Self) -> Self {
        let mask = low_mask(width) << offset;
        Self {
            bits: self.bits & !mask | field.bits << offset & mask,
            undefined: self.undefined & !mask | field.undefined << offset & mask,
        }
    }

    #[inline]
    pub fn sign_extended(self, width: u32) -> Self {
        self.rearranged(|bits| sign_extend(bits, width) as u64)
    }

    #[inline]
    pub fn word(self, index: u32) -> Word {
        Word { bits: (self.bits >> (32 * index)) as u32, undefined: (self.undefined >> (32 * index)) as u32 }
    }

    /// Whether any bit is set, as a one-bit value.
    pub fn any(self) -> Self {
        if self.bits & !self.undefined != 0 {
            Self::known(1)
        } else {
            Self { bits: 0, undefined: u64::from(self.undefined != 0) }
        }
    }

    #[inline]
    fn filled_with(self, pattern: u64) -> u64 {
        self.bits & !self.undefined | pattern & self.undefined
    }
}

impl From<Word> for Value {
    fn from(word: Word) -> Self {
        Self::pair(word, Word::known(0))
    }
}

/// Evaluates `operation`, which gives a `width`-bit result and a flag, on partly undefined inputs.
///
/// An output bit is undefined if some choice for the undefined input bits is seen to change it. So no
/// operation needs a rule of its own, and `and` with zero, the unselected side of a select or an ignored
/// high half never spoil a result.
#[inline]
pub(crate) fn evaluate<const N: usize>(
    inputs: [Value; N],
    width: u32,
    operation: impl Fn([u64; N]) -> (u64, bool),
) -> (Value, Value) {
    let (bits, flag) = operation(std::array::from_fn(|index| inputs[index].bits));
    let mut result = (Value::known(bits & low_mask(width)), Value::known(flag.into()));
    if inputs.iter().any(|input| input.undefined != 0) {
        (result.0.undefined, result.1.undefined) =
            changeable(inputs, low_mask(width), (bits, flag), &operation);
    }
    result
}

/// The bits of the result, and of the flag, that other values of the undefined inputs change.
#[cold]
fn changeable<const N: usize>(
    inputs: [Value; N],
    all: u64,
    (bits, flag): (u64, bool),
    operation: &dyn Fn([u64; N]) -> (u64, bool),
) -> (u64, u64) {
    let (mut changed, mut flag_changed) = (0, false);
    let mut probe = |trial: [u64; N]| {
        let (other, other_flag) = operation(trial);
        changed |= (other ^ bits) & all;
        flag_changed |= other_flag != flag;
        changed
    };
    // The inputs vary together here, and one at a time below.
    for pattern in [0, u64::MAX] {
        probe(inputs.map(|input| input.filled_with(pattern)));
    }
    for (index, input) in inputs.into_iter().enumerate().filter(|(_, input)| input.undefined != 0) {
        let mut fill = |pattern| {
            let mut trial = inputs.map(|input| input.bits);
            trial[index] = input.filled_with(pattern);
            probe(trial)
        };
        let sign = 1 << input.undefined.ilog2();
        // The neighbour's value is the only one that an equality tells from the rest.
        let neighbour = inputs[(index ^ 1).min(N - 1)].bits;
        let mut seen = 0;
        for pattern in [0, u64::MAX, u64::MAX / 3, !(u64::MAX / 3), sign, !sign, neighbour] {
            seen = fill(pattern);
        }
        for bit in set_bits(input.undefined) {
            if seen == 0 || seen == all {
                break;
            }
            seen = fill(input.bits ^ 1 << bit);
        }
    }
    (changed, flag_changed.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn undefined_in(undefined: u64) -> Value {
        Value { bits: u64::from(JUNK), undefined }
    }

    fn spread(a: Value, b: u64, operation: fn(u32, u32) -> u32) -> u64 {
        let operation = |[a, b]: [u64; 2]| (operation(a as u32, b as u32).into(), false);
        evaluate([a, Value::known(b)], 32, operation).0.undefined
    }

    #[test]
    fn undefined_bits_reach_exactly_what_depends_on_them() {
        let (all, high) = (undefined_in(0xffff_ffff), undefined_in(0xffff_0000));
        assert_eq!(spread(all, 0, |a, b| a & b), 0);
        assert_eq!(spread(all, 0xff, |a, b| a | b), 0xffff_ff00);
        assert_eq!(spread(all, 5, u32::wrapping_add), 0xffff_ffff);
        assert_eq!(spread(high, 5, u32::wrapping_add), 0xffff_0000);
        assert_eq!(spread(high, 12345, u32::wrapping_mul), 0xffff_0000);
        assert_eq!(spread(high, 16, |a, b| a << b), 0);
        assert_eq!(spread(all, 7, u32::min), 7);
    }

    #[test]
    fn a_comparison_is_undefined_unless_the_defined_bits_decide_it() {
        let equal = |a, b| evaluate([a, Value::known(b)], 0, |[a, b]| (0, a == b)).1.undefined;
        assert_eq!(equal(undefined_in(0xffff_ffff), 12345), 1);
        assert_eq!(equal(undefined_in(0xffff_0000), 12345), 0);
    }
}
