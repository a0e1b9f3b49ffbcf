//! Which registers can serve a value.

use std::array::from_fn;

use wavelift_flow::set_bits;
use wavelift_mir::{Bank, File, Phys, Point, VReg};

use super::{Board, Word, bits};
use crate::occupancy::Registers;
use crate::options::MAX_REGISTERS;

/// What a value asks of its registers.
pub(in crate::sweep) struct Request {
    pub bank: Bank,
    pub size: u8,
    pub align: u8,
    /// The first point of its life.
    pub start: Point,
    /// The registers that are taken at some other point of its life.
    pub lost: Registers,
}

impl Board {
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
}

/// The bits of `open` at which a tuple can start.
fn tuple_starts(open: u64, &Request { size, align, .. }: &Request) -> u64 {
    let aligned = if align == 1 { u64::MAX } else { u64::MAX / ((1 << align) - 1) };
    (1..size).fold(open & aligned, |starts, dword| starts & open.unbounded_shr(dword.into()))
}
