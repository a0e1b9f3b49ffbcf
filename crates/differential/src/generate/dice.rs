//! Choices that follow from a seed.

/// A stream of choices.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dice(pub u64);

fn mix(value: u64) -> u64 {
    let value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}

impl Dice {
    pub fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        mix(self.0)
    }

    pub fn below(&mut self, limit: u32) -> u32 {
        (self.word() % u64::from(limit)) as u32
    }

    /// True once in `times`.
    pub fn one_in(&mut self, times: u32) -> bool {
        self.below(times) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize]
    }

    /// One of `choices`, by their weights.
    pub fn weigh<T: Copy>(&mut self, choices: &[(u32, T)]) -> T {
        let mut left = self.below(choices.iter().map(|choice| choice.0).sum());
        let is_chosen =
            |&&(weight, _): &&(u32, T)| left.checked_sub(weight).map(|rest| left = rest).is_none();
        choices.iter().find(is_chosen).unwrap_or(&choices[0]).1
    }

    /// One of `choices`, each of which has a seed. Taking another away leaves the answer as it was, so a
    /// failure survives shrinking.
    pub fn elect<T>(&mut self, choices: impl Iterator<Item = (u64, T)>) -> Option<T> {
        let round = self.word();
        choices.max_by_key(|&(seed, _)| mix(seed ^ round)).map(|(_, choice)| choice)
    }

    /// Bits of an integer, mostly near the values at which operations change their behaviour.
    pub fn edgy_integer(&mut self, bits: u32) -> u128 {
        let any = u128::from(self.word()) << 64 | u128::from(self.word());
        let power =
            1u128 << self.pick(&[self.clone().below(bits), bits - 1, 8, 16, 24, 31, 32]).min(bits - 1);
        let value = match self.below(8) {
            0 | 1 => any % 5,
            2 => (any % 5).wrapping_neg(),
            3 => any % 70,
            4 | 5 => (power + any % 3) - 1,
            6 => any >> (128 - 1 - self.below(bits)),
            _ => any,
        };
        value & u128::MAX >> (128 - bits)
    }

    /// Bits of a float: zeros, denormals, small whole numbers and halves, the largest numbers, infinities, NaNs.
    pub fn edgy_float(&mut self, bits: u32, fraction_bits: u32) -> u128 {
        let top = (1u32 << (bits - 1 - fraction_bits)) - 1;
        let near_one = top / 2 - 2 + self.below(6);
        let whole = (top / 2 + self.below(66)).min(top - 1);
        let exponents =
            [0, 0, 1, self.below(top), top - 1, top, whole, near_one, near_one, near_one, near_one];
        let exponent = self.pick(&exponents);
        let fraction = match self.below(4) {
            0 => 0,
            1 => u128::from(self.below(4)) << (fraction_bits - 2),
            2 => self.edgy_integer(fraction_bits),
            _ => u128::from(self.word() >> (64 - fraction_bits)),
        };
        u128::from(self.below(2)) << (bits - 1) | u128::from(exponent) << fraction_bits | fraction
    }
}
