//! The state of the registers at the point that the walk has reached.
//!
//! No tuple is put across two words of a bit set, so each test is one of a single word.

mod choice;

use std::array::from_fn;
use std::ops::Range;

use cranelift_entity::EntityRef;
use wavelift_mir::{File, Phys, Point, RegSet, VReg};

pub(super) use self::choice::Request;
use crate::occupancy::Registers;
use crate::options::{FILES, MAX_REGISTERS};
use crate::{Options, Usage};

const WORDS: usize = MAX_REGISTERS as usize / 64;

/// One vector register in so many is withheld.
const WITHHELD_SHARE: u16 = 64;

/// Sixty-four registers.
#[derive(Clone, Copy, Default)]
struct Word {
    /// Those that values may be given, without VCC.
    available: u64,
    /// Those that hold a value or a physical operand.
    busy: u64,
    /// Those that have been busy since the walk entered its innermost loop.
    touched: u64,
    /// Those that were busy before that.
    touched_earlier: u64,
    /// Those with a claim.
    claimed: u64,
    costly: u64,
}

/// What had been touched when the walk entered a loop, by file.
pub(super) struct Touched([Registers; 3]);

#[derive(Default)]
pub(super) struct Board {
    /// By file. The special one is never used.
    words: [[Word; WORDS]; 4],
    /// For each register with a claim, the latest point ahead of the walk at which a web needs it.
    claims: Vec<Point>,
    /// For each register, the latest value that started there, which may be of an earlier function.
    tenants: Vec<VReg>,
    vcc: Option<Phys>,
    reserved: RegSet,
    /// The physical operands that have been read, and whose writes are still ahead.
    fixed: RegSet,
    has_costly: bool,
    /// The highest vector registers, which are kept for spilled scalars.
    withheld: Range<u16>,
}

/// The bits of a tuple in its word.
#[inline(always)]
pub(super) fn bits(reg: Phys) -> u64 {
    u64::MAX >> (reg.size.wrapping_neg() % 64) << (reg.index % 64)
}

/// Where the entries of a tuple are, in a table for all files.
#[inline(always)]
fn entries(reg: Phys) -> Range<usize> {
    let first = reg.file as usize * usize::from(MAX_REGISTERS) + usize::from(reg.index);
    first..first + usize::from(reg.size)
}

impl Board {
    pub fn reset(&mut self, options: &Options) {
        self.claims.resize(FILES.len() * usize::from(MAX_REGISTERS), 0);
        self.tenants.resize(self.claims.len(), VReg::new(0));
        self.reserved = options.reserved.iter().copied().collect();
        self.vcc = options.vcc.filter(|&vcc| !self.reserved.overlaps(vcc));
        self.fixed = RegSet::EMPTY;
        self.has_costly = options.costly != RegSet::EMPTY;
        let vectors = options.limit(File::Vector);
        self.withheld = vectors - vectors / WITHHELD_SHARE..vectors;
        for file in FILES {
            let limit = if file == File::Vector { self.withheld.start } else { options.limit(file) };
            let (available, costly) =
                ((RegSet::of(file, 0..limit) - self.reserved).words(file), options.costly.words(file));
            self.words[file as usize] =
                from_fn(|at| Word { available: available[at], costly: costly[at], ..Word::default() });
        }
    }

    #[inline(always)]
    fn word(&self, reg: Phys) -> &Word {
        &self.words[reg.file as usize][usize::from(reg.index / 64) % WORDS]
    }

    #[inline(always)]
    fn word_mut(&mut self, reg: Phys) -> &mut Word {
        &mut self.words[reg.file as usize][usize::from(reg.index / 64) % WORDS]
    }

    #[inline(always)]
    pub fn is_free(&self, reg: Phys) -> bool {
        self.word(reg).busy & bits(reg) == 0
    }

    #[inline(always)]
    pub fn take(&mut self, reg: Phys) {
        let word = self.word_mut(reg);
        word.busy |= bits(reg);
        word.touched |= bits(reg);
    }

    #[inline(always)]
    pub fn let_to(&mut self, tenant: VReg, reg: Phys) {
        self.take(reg);
        self.tenants[entries(reg).start] = tenant;
    }

    #[inline(always)]
    pub fn release(&mut self, reg: Phys) {
        self.word_mut(reg).busy &= !bits(reg);
    }

    /// The claim that all of a tuple has. One whose registers differ counts as claimed at every point.
    pub fn claim(&self, reg: Phys) -> Option<Point> {
        let (claimed, claims) = (self.word(reg).claimed & bits(reg), &self.claims[entries(reg)]);
        let is_uniform = || claimed == bits(reg) && claims.iter().all(|&claim| claim == claims[0]);
        (claimed != 0).then(|| if is_uniform() { claims[0] } else { Point::MAX })
    }

    pub fn set_claim(&mut self, reg: Phys, claim: Option<Point>) {
        let word = self.word_mut(reg);
        word.claimed = if claim.is_some() { word.claimed | bits(reg) } else { word.claimed & !bits(reg) };
        self.claims[entries(reg)].fill(claim.unwrap_or(0));
    }

    /// Starts afresh to note which registers are touched.
    pub fn enter_loop(&mut self) -> Touched {
        Touched(from_fn(|file| {
            self.words[file].each_mut().map(|word| {
                word.touched_earlier |= word.touched;
                std::mem::replace(&mut word.touched, word.busy)
            })
        }))
    }

    pub fn leave_loop(&mut self, Touched(outside): &Touched) {
        for (word, outside) in self.words.as_flattened_mut().iter_mut().zip(outside.as_flattened()) {
            word.touched |= outside;
        }
    }

    /// What has been touched since the walk entered a loop, given what it noted on entering those inside it.
    pub fn touched<'a>(&self, file: File, inner: impl Iterator<Item = &'a Touched>) -> Registers {
        let innermost = self.words[file as usize].each_ref().map(|word| word.touched);
        inner.fold(innermost, |all, Touched(more)| from_fn(|at| all[at] | more[file as usize][at]))
    }

    /// Notes a read of a physical operand. It fails if a value is in the way.
    pub fn fix(&mut self, reg: Phys) -> Option<()> {
        for single in singles(reg) {
            if !self.reserved.contains(single.file, single.index)
                && !self.fixed.contains(single.file, single.index)
            {
                self.is_free(single).then(|| self.fixed.insert(single))?;
            }
            self.take(single);
        }
        Some(())
    }

    /// Notes a write of a physical operand. The survey has kept values out of its way.
    pub fn unfix(&mut self, reg: Phys) {
        for single in singles(reg) {
            debug_assert!(self.is_free(single) || (self.fixed | self.reserved).overlaps(single));
            self.take(single);
            self.release(single);
        }
        self.fixed.remove(reg);
    }

    pub fn has_fixed(&self) -> bool {
        self.fixed != RegSet::EMPTY
    }

    pub fn usage(&self, options: &Options) -> Usage {
        let [scalars, vectors, accumulators] = FILES.map(|file| {
            let allowed = RegSet::of(file, 0..options.limit(file)).words(file);
            let highest = (0..WORDS).rev().find_map(|at| {
                let used = self.words[file as usize][at].ever_busy() & allowed[at];
                Some(64 * at as u16 + used.checked_ilog2()? as u16)
            });
            highest.map_or(0, |highest| highest + 1)
        });
        let vcc = options.vcc.is_some_and(|vcc| self.word(vcc).ever_busy() & bits(vcc) != 0);
        Usage { scalars, vectors, accumulators, vcc, ..Usage::default() }
    }
}

impl Word {
    #[inline(always)]
    fn ever_busy(&self) -> u64 {
        self.touched | self.touched_earlier
    }
}

fn singles(reg: Phys) -> impl Iterator<Item = Phys> {
    reg.indices().map(move |index| Phys { index, size: 1, ..reg })
}
