//! The fixed registers and clobbers of calls, exits and inline assembly.

use std::ops::{BitAnd, BitOr, Range, Sub};

use wavelift_flow::set_bits;

use crate::{File, Function, Inst, Modifiers, Phys};

/// The bit of [`Modifiers::access`] that makes the rest of it the number of a contract.
const CONTRACT_KEY: u32 = 1 << 31;

/// The words that hold the registers of one file.
const WORDS: usize = 4;

/// A set of scalar, vector and accumulator registers, with room for 256 of each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegSet([[u64; WORDS]; 3]);

/// Each word of a set that a tuple is in, with its bits there.
#[inline(always)]
fn pieces(reg: Phys) -> impl Iterator<Item = (usize, u64)> {
    let (mut next, end) = (usize::from(reg.index), usize::from(reg.indices().end).min(64 * WORDS));
    std::iter::from_fn(move || {
        let (first, count) = (next, end.checked_sub(next).filter(|&left| left > 0)?.min(64 - next % 64));
        next += count;
        Some((first / 64, u64::MAX >> (64 - count) << (first % 64)))
    })
}

/// The bits of word `at` that stand for the registers below `end`.
const fn below(end: u16, at: usize) -> u64 {
    !u64::MAX.unbounded_shl((end as u32).saturating_sub(64 * at as u32))
}

impl RegSet {
    /// No register.
    pub const EMPTY: Self = RegSet([[0; WORDS]; 3]);
    /// Every register.
    pub const ALL: Self = RegSet([[u64::MAX; WORDS]; 3]);

    /// Consecutive registers of one file.
    pub const fn of(file: File, indices: Range<u16>) -> Self {
        Self::EMPTY.with(file, indices)
    }

    /// This set and some more registers. Those that a set has no room for are left out.
    pub const fn with(mut self, file: File, indices: Range<u16>) -> Self {
        let mut at = 0;
        while at < WORDS && !matches!(file, File::Special) {
            self.0[file as usize][at] |= below(indices.end, at) & !below(indices.start, at);
            at += 1;
        }
        self
    }

    /// Adds the registers of a tuple.
    #[inline]
    pub fn insert(&mut self, reg: Phys) {
        let Some(words) = self.0.get_mut(reg.file as usize) else { return };
        match words.get_mut(usize::from(reg.index / 64)) {
            Some(word) if reg.index % 64 + u16::from(reg.size) < 64 => {
                *word |= ((1 << reg.size) - 1) << (reg.index % 64)
            }
            _ => pieces(reg).for_each(|(at, bits)| words[at] |= bits),
        }
    }

    /// Takes the registers of a tuple out.
    #[inline]
    pub fn remove(&mut self, reg: Phys) {
        let Some(words) = self.0.get_mut(reg.file as usize) else { return };
        pieces(reg).for_each(|(at, bits)| words[at] &= !bits);
    }

    /// Whether a register is in the set.
    #[inline]
    pub fn contains(&self, file: File, index: u16) -> bool {
        let word = self.0.get(file as usize).and_then(|words| words.get(usize::from(index / 64)));
        word.is_some_and(|word| word >> (index % 64) & 1 != 0)
    }

    /// Whether any register of a tuple is in the set.
    #[inline]
    pub fn overlaps(&self, reg: Phys) -> bool {
        self.0.get(reg.file as usize).is_some_and(|words| pieces(reg).any(|(at, bits)| words[at] & bits != 0))
    }

    /// The registers of one file as bits, lowest first.
    #[inline]
    pub fn words(&self, file: File) -> [u64; WORDS] {
        self.0.get(file as usize).copied().unwrap_or_default()
    }

    /// The numbers of the registers of one file, in order.
    pub fn indices(&self, file: File) -> impl Iterator<Item = u16> + use<> {
        let words = (0..).step_by(64).zip(self.words(file));
        words.flat_map(|(first, word): (u16, u64)| set_bits(word).map(move |bit| first + bit as u16))
    }

    /// The set as tuples of at most `widest` consecutive registers, in order.
    pub fn runs(&self, widest: u8) -> impl Iterator<Item = Phys> + use<> {
        let set = *self;
        [File::Scalar, File::Vector, File::Accumulator].into_iter().flat_map(move |file| {
            let mut indices = set.indices(file).peekable();
            std::iter::from_fn(move || {
                let mut run = Phys { file, index: indices.next()?, size: 1 };
                while indices.next_if(|&next| run.size < widest && next == run.indices().end).is_some() {
                    run.size += 1;
                }
                Some(run)
            })
        })
    }

    fn combine(self, other: Self, word: impl Fn(u64, u64) -> u64) -> Self {
        use std::array::from_fn;
        RegSet(from_fn(|file| from_fn(|at| word(self.0[file][at], other.0[file][at]))))
    }
}

impl BitOr for RegSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.combine(other, |a, b| a | b)
    }
}

impl BitAnd for RegSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        self.combine(other, |a, b| a & b)
    }
}

impl Sub for RegSet {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.combine(other, |a, b| a & !b)
    }
}

impl FromIterator<Phys> for RegSet {
    fn from_iter<I: IntoIterator<Item = Phys>>(regs: I) -> Self {
        let mut set = Self::EMPTY;
        regs.into_iter().for_each(|reg| set.insert(reg));
        set
    }
}

/// What an instruction demands of the allocator, which makes the copies that this takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Contract<'a> {
    /// The registers that each definition and then each use must be in. The list may stop early.
    pub pins: &'a [Option<Phys>],
    /// The registers that it overwrites in the active lanes. Only a call may have other operands there.
    pub clobbers: &'a RegSet,
}

impl Contract<'_> {
    /// The registers of the operand with this index among the definitions and uses, if they are fixed.
    pub fn pin(self, index: usize) -> Option<Phys> {
        self.pins.get(index).copied().flatten()
    }

    /// The registers of all its pins.
    pub fn pinned(self) -> RegSet {
        self.pins.iter().copied().flatten().collect()
    }
}

/// The contracts of one function.
#[derive(Clone, Debug, Default)]
pub(crate) struct Contracts {
    entries: Vec<(Range<usize>, RegSet)>,
    pins: Vec<Option<Phys>>,
}

impl Contracts {
    pub fn clear(&mut self) {
        self.entries.clear();
        self.pins.clear();
    }
}

impl Function {
    /// Records a contract, and gives the modifiers of an instruction that has it.
    pub fn add_contract(&mut self, pins: &[Option<Phys>], clobbers: &RegSet) -> Modifiers {
        let Contracts { entries, pins: pool } = &mut self.contracts;
        let access = CONTRACT_KEY | entries.len() as u32;
        entries.push((pool.len()..pool.len() + pins.len(), *clobbers));
        pool.extend_from_slice(pins);
        Modifiers { access, ..Modifiers::default() }
    }

    /// The contract of an instruction with these modifiers.
    #[inline]
    pub fn contract(&self, modifiers: Modifiers) -> Option<Contract<'_>> {
        let (pins, clobbers) = self.contracts.entries.get((modifiers.access ^ CONTRACT_KEY) as usize)?;
        Some(Contract { pins: &self.contracts.pins[pins.clone()], clobbers })
    }

    /// Whether `inst` has one.
    #[inline]
    pub fn has_contract(&self, inst: Inst) -> bool {
        ((self[inst].modifiers.access ^ CONTRACT_KEY) as usize) < self.contracts.entries.len()
    }

    /// At most this many instructions have a contract.
    pub fn contract_count(&self) -> usize {
        self.contracts.entries.len()
    }

    /// Whether any instruction may have a contract.
    pub fn has_contracts(&self) -> bool {
        self.contract_count() > 0
    }
}
