//! The state of the registers at the point that the walk has reached.
//!
//! No tuple is put across two words of a bit set, so each test is one of a single word.

use std::array::from_fn;
use std::ops::Range;

use cranelift_entity::EntityRef;
use wavelift_flow::set_bits;
use wavelift_mir::{Bank, File, Phys, Point, RegSet, VReg};

use crate::occupancy::Registers;
use crate::options::{FILES, MAX_REGISTERS};
use crate::{Options, Usage};

const WORDS: usize = MAX_REGISTERS as usize / 64;

/// One vector register in so many is withheld.
const WITHHELD_SHARE: u16 = 64;

/// What a value asks of its registers.
pub(super) struct Request {
    pub bank: Bank,
    pub size: u8,
    pub align: u8,
    /// The first point of its life.
    pub start: Point,
    /// The registers that are taken at some other point of its life.
    pub lost: Registers,
}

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

    /// The first of the lowest registers that meet a request and have no claim, and if it can be, need no saving.
    #[inline(always)]
    pub fn lowest(&self, request: &Request) -> Option<u16> {
        if self.has_costly
            && let Some(cheap) =
                self.lowest_but(request, |_, word| word.claimed | word.costly & !word.ever_busy())
        {
            return Some(cheap);
        }
        self.lowest_but(request, |_, word| word.claimed)
    }

    /// Takes the lowest vector register, if one of the first word has no claim and needs no saving.
    #[inline(always)]
    pub fn let_lowest_vector(&mut self, tenant: VReg) -> Option<u16> {
        let word = &self.words[File::Vector as usize][0];
        let open = word.available & !(word.busy | word.claimed | word.costly & !word.ever_busy());
        let index = (open != 0).then(|| open.trailing_zeros() as u16)?;
        self.let_to(tenant, Phys { file: File::Vector, index, size: 1 });
        Some(index)
    }

    /// As `lowest`, among all the registers that no web needs during the life.
    pub fn lowest_despite_claims(&self, request: &Request) -> Option<u16> {
        let claims = &self.claims[request.bank.file() as usize * usize::from(MAX_REGISTERS)..];
        self.lowest_but(request, |at, word| {
            let in_the_way =
                set_bits(word.claimed & !word.busy).filter(|bit| claims[64 * at + bit] > request.start);
            in_the_way.fold(0, |shunned, bit| shunned | 1 << bit)
        })
    }

    /// The busy registers that could serve a request, each with a value that may start there.
    pub fn tenants(&self, request: &Request) -> impl Iterator<Item = (u16, VReg)> {
        let file = request.bank.file() as usize;
        let words = self.words[file].iter().zip(request.lost).enumerate();
        let busy = words.flat_map(|(at, (word, lost))| {
            set_bits(word.busy & word.available & !lost).map(move |bit| 64 * at + bit)
        });
        busy.map(move |index| (index as u16, self.tenants[file * usize::from(MAX_REGISTERS) + index]))
    }

    /// Takes a vector register that has never been busy and is not `lost`.
    pub fn take_untouched_vector(&mut self, lost: Registers) -> Option<Phys> {
        let lost = from_fn(|at| lost[at] | self.words[File::Vector as usize][at].ever_busy());
        let lowest = self.lowest(&Request { bank: Bank::Vector, size: 1, align: 1, start: 0, lost });
        let is_spare = |&index: &u16| {
            lost[usize::from(index / 64)] >> (index % 64) & 1 == 0
                && !self.reserved.contains(File::Vector, index)
        };
        let index = lowest.or_else(|| self.withheld.clone().find(is_spare))?;
        let reg = Phys { file: File::Vector, index, size: 1 };
        self.take(reg);
        Some(reg)
    }

    #[inline(always)]
    fn lowest_but(&self, request: &Request, shunned: impl Fn(usize, &Word) -> u64) -> Option<u16> {
        for (at, word) in self.words[request.bank.file() as usize].iter().enumerate() {
            let open = word.available & !(word.busy | request.lost[at] | shunned(at, word));
            let starts = if request.size == 1 { open } else { tuple_starts(open, request) };
            if starts != 0 {
                return Some((64 * at as u32 + starts.trailing_zeros()) as u16);
            }
        }
        None
    }

    /// Whether the registers that start at `wish` meet a request.
    #[inline(always)]
    pub fn has_room(&self, request: &Request, wish: Phys) -> bool {
        let reg = Phys { size: request.size, ..wish };
        let claimed = self.word(reg).claimed & bits(reg);
        self.is_free(reg)
            && self.allows(request, reg)
            && (claimed == 0 || self.claim(reg) <= Some(request.start))
    }

    /// Whether registers meet a request if other values are left aside.
    #[inline(always)]
    pub fn allows(&self, request: &Request, reg: Phys) -> bool {
        let is_vcc = || request.bank == Bank::Mask && self.vcc == Some(reg);
        reg.file == request.bank.file()
            && reg.index % 64 + u16::from(reg.size) <= 64
            && reg.index & (u16::from(request.align) - 1) == 0
            && request.lost.get(usize::from(reg.index / 64)).is_some_and(|lost| lost & bits(reg) == 0)
            && (bits(reg) & !self.word(reg).available == 0 || is_vcc())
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

/// The bits of `open` at which a tuple can start.
fn tuple_starts(open: u64, &Request { size, align, .. }: &Request) -> u64 {
    let aligned = if align == 1 { u64::MAX } else { u64::MAX / ((1 << align) - 1) };
    (1..size).fold(open & aligned, |starts, dword| starts & open.unbounded_shr(dword.into()))
}

fn singles(reg: Phys) -> impl Iterator<Item = Phys> {
    reg.indices().map(move |index| Phys { index, size: 1, ..reg })
}
