//! Gives each bundle of one file the lowest registers that are free over its whole life.
//!
//! Whole-wave bundles choose first, since they share with the fewest, and then wide ones, since narrow ones can
//! fill the holes. Among equals the earliest does, which for single dwords without holes needs no more
//! registers than are live at once.

use std::array::from_fn;
use std::cmp::Reverse;

use wavelift_mir::{Bank, File, Function, LiveIntervals, Part, Phys, Segment};

use crate::Options;
use crate::coalesce::{Bundles, Tuple};
use crate::columns::Span;
use crate::contracts::Clobber;
use crate::occupancy::{Occupancy, Registers};
use crate::shadows::Shadows;

/// A mask that lives for more points than this leaves VCC to the masks that come and go meanwhile.
const SHORT_MASK_LIFE: u32 = 96;

const UNASSIGNED: u16 = u16::MAX;
/// Not even in the queue yet.
const UNSEEN: u16 = u16::MAX - 1;

/// One file's share of the problem.
#[derive(Clone, Copy)]
pub(crate) struct Problem<'a> {
    pub live: &'a LiveIntervals,
    pub clobbers: &'a [Clobber],
    pub bundles: &'a Bundles,
    pub options: &'a Options,
    pub file: File,
    pub limit: u16,
}

impl Problem<'_> {
    pub fn bundles(&self) -> impl Iterator<Item = Tuple> {
        self.bundles.iter().filter(|bundle| bundle.bank.file() == self.file)
    }

    /// The registers that are overwritten while a column is busy.
    fn lost_to(&self, column: Part) -> Registers {
        let mut lost = Registers::default();
        for segment in self.bundles.columns.segments(column) {
            let later = &self.clobbers[self.clobbers.partition_point(|it| it.segment.end <= segment.start)..];
            for clobber in later.iter().take_while(|clobber| clobber.segment.start < segment.end) {
                lost = from_fn(|at| lost[at] | clobber.registers.words(self.file)[at]);
            }
        }
        lost
    }

    /// The registers at which a bundle of this size and alignment can start.
    fn starts(&self, Tuple { size, align, .. }: Tuple) -> Registers {
        let end = u32::from((self.limit + 1).saturating_sub(size.into()));
        let aligned = u64::MAX / ((1 << align) - 1);
        from_fn(|at| aligned & !u64::MAX.unbounded_shl(end.saturating_sub(64 * at as u32)))
    }
}

#[derive(Default)]
pub(crate) struct Assigner {
    /// The register of each column.
    pub registers: Vec<u16>,
    /// Whether anything was in VCC when its file was last assigned.
    pub uses_vcc: bool,
    occupancy: Occupancy,
    shadows: Shadows,
    /// Whether the file has whole-wave values, without which `shadows` is not kept.
    has_whole_wave: bool,
    /// The costly registers that no value has been given yet.
    costly: Registers,
    /// For each file, the wide and the whole-wave bundles, and the others.
    queues: [[Vec<Tuple>; 2]; 3],
    /// The masks that wait for what shorter ones leave of VCC.
    longer_masks: Vec<Tuple>,
    count: u16,
}

impl Assigner {
    /// Forgets the registers of every file, and puts the bundles in their order.
    pub fn reset(&mut self, bundles: &Bundles) {
        self.registers.clear();
        self.registers.resize(bundles.part_count(), UNSEEN);
        self.queues.iter_mut().flatten().for_each(Vec::clear);
        // Parts are numbered in layout order, so meeting bundles through them saves sorting by start.
        for bundle in bundles.of_members() {
            if std::mem::replace(&mut self.registers[bundle.first as usize], UNASSIGNED) == UNSEEN {
                let is_single = bundle.size == 1 && bundle.bank != Bank::WholeWave;
                self.queues[bundle.bank.file() as usize][usize::from(is_single)].push(bundle);
            }
        }
        for [queue, singles] in &mut self.queues {
            queue.sort_by_key(|bundle| Reverse((bundle.bank == Bank::WholeWave, bundle.size)));
            queue.append(singles);
        }
    }

    /// Assigns a file, and returns how many of its registers are used if everything fits.
    pub fn run(&mut self, function: &Function, problem: Problem<'_>) -> Option<u16> {
        let queue = std::mem::take(&mut self.queues[problem.file as usize][0]);
        self.has_whole_wave = queue.first().is_some_and(|bundle| bundle.bank == Bank::WholeWave);
        if self.has_whole_wave {
            self.shadows.reset(function, problem);
        }
        self.costly = problem.options.costly.words(problem.file);
        self.take_fixed(problem);
        self.follow_hints(problem);
        if let Some(vcc) = problem.options.vcc.filter(|vcc| vcc.file == problem.file) {
            self.fill_vcc(problem, vcc, &queue);
            let everywhere = Segment { start: 0, end: problem.live.indexes().limit() };
            self.uses_vcc = !vcc.indices().all(|index| self.occupancy.is_free(index, everywhere))
                || problem.clobbers.iter().any(|clobber| clobber.registers.overlaps(vcc));
        }
        let mut classes = queue.chunk_by(|a, b| (a.size, a.align) == (b.size, b.align));
        let fits = classes.all(|class| self.assign_all(&problem, class).is_some());
        self.queues[problem.file as usize][0] = queue;
        fits.then_some(self.count)
    }

    /// Assigns bundles that have one size and alignment.
    fn assign_all(&mut self, problem: &Problem<'_>, class: &[Tuple]) -> Option<()> {
        let starts = problem.starts(class[0]);
        let is_plain = problem.clobbers.is_empty() && self.costly == Registers::default();
        if is_plain && class[0].size == 1 && !self.has_whole_wave {
            return self.assign_singles(problem, class, &starts);
        }
        for &bundle in class {
            if self.registers[bundle.first as usize] == UNASSIGNED {
                let first = if is_plain {
                    self.lowest(problem, bundle, &starts)
                } else {
                    self.cheapest(problem, bundle, &starts)
                };
                self.place(problem, bundle, first?, false);
            }
        }
        Some(())
    }

    /// The same for what most bundles are: single dwords that have only other values to avoid.
    #[inline(never)]
    fn assign_singles(&mut self, problem: &Problem<'_>, class: &[Tuple], starts: &Registers) -> Option<()> {
        for bundle in class {
            let own = &mut self.registers[bundle.first as usize];
            if *own == UNASSIGNED {
                *own = match problem.bundles.columns.spans(bundle.first) {
                    [span] => self.occupancy.take_lowest(span.segment(), starts)?,
                    spans => take_lowest_for_all(&mut self.occupancy, spans, starts)?,
                };
                self.count = self.count.max(*own + 1);
            }
        }
        Some(())
    }

    fn take_fixed(&mut self, Problem { live, options, file, .. }: Problem<'_>) {
        let everywhere = Segment { start: 0, end: live.indexes().limit() };
        self.occupancy.reset(everywhere.end);
        self.count = 0;
        for index in options.reserved.iter().filter(|reg| reg.file == file).flat_map(|reg| reg.indices()) {
            self.occupancy.take(index, everywhere);
        }
        for fixed in live.fixed().iter().filter(|fixed| fixed.file == file) {
            self.occupancy.take(fixed.index, fixed.segment);
            if fixed.index < options.limit(file) {
                self.count = self.count.max(fixed.index + 1);
            }
        }
    }

    fn follow_hints(&mut self, problem: Problem<'_>) {
        for &(part, hint) in &problem.bundles.hints {
            let bundle = problem.bundles.bundle(part);
            let offset = (problem.bundles.column(part) - bundle.first) as u16;
            if hint.file == problem.file && bundle.bank.file() == hint.file && hint.index >= offset {
                self.try_place(problem, bundle, hint.index - offset);
            }
        }
    }

    /// Puts masks with short lives in VCC, where short encodings can name them.
    fn fill_vcc(&mut self, problem: Problem<'_>, vcc: Phys, queue: &[Tuple]) {
        // The shortest go first, so that one mask does not keep out several.
        for &bundle in queue.iter().filter(|bundle| bundle.bank == Bank::Mask) {
            let hull = problem.bundles.hull(bundle);
            if hull.end - hull.start < SHORT_MASK_LIFE / 8 {
                self.try_place(problem, bundle, vcc.index);
            } else if hull.end - hull.start < SHORT_MASK_LIFE {
                self.longer_masks.push(bundle);
            }
        }
        let mut longer = std::mem::take(&mut self.longer_masks);
        longer.drain(..).for_each(|bundle| self.try_place(problem, bundle, vcc.index));
        self.longer_masks = longer;
    }

    fn try_place(&mut self, problem: Problem<'_>, bundle: Tuple, register: u16) {
        let place = Phys { file: problem.file, index: register, size: bundle.size };
        let in_vcc = bundle.bank == Bank::Mask && problem.options.vcc == Some(place);
        let limit = if in_vcc { place.indices().end } else { problem.limit };
        let shadows = self.has_whole_wave.then_some(&mut self.shadows);
        let is_lost =
            |(column, at): (Part, u16)| problem.lost_to(column)[usize::from(at / 64)] >> (at % 64) & 1 != 0;
        if self.registers[bundle.first as usize] == UNASSIGNED
            && place.indices().end <= limit
            && register & (u16::from(bundle.align) - 1) == 0
            && fits(&mut self.occupancy, shadows, &problem, bundle, register)
            && (problem.clobbers.is_empty() || !bundle.parts().zip(register..).any(is_lost))
        {
            self.place(&problem, bundle, register, true);
        }
    }

    /// The lowest place that no call overwrites and that needs no more registers saved, or else needs some.
    #[inline(never)]
    fn cheapest(&mut self, problem: &Problem<'_>, bundle: Tuple, starts: &Registers) -> Option<u16> {
        let mut safe = *starts;
        if !problem.clobbers.is_empty() {
            safe = clear_of(bundle.parts().map(|column| problem.lost_to(column)), safe);
        }
        let cheap = clear_of(bundle.parts().map(|_| self.costly), safe);
        let dear = from_fn(|at| safe[at] & !cheap[at]);
        [cheap, dear].iter().find_map(|starts| self.lowest(problem, bundle, starts))
    }

    #[inline(always)]
    fn lowest(&mut self, problem: &Problem<'_>, bundle: Tuple, starts: &Registers) -> Option<u16> {
        let spans = problem.bundles.columns.spans(bundle.first);
        let start = spans.first()?.segment();
        if bundle.size == 1 && spans.len() == 1 && !self.has_whole_wave {
            return self.occupancy.lowest(start, starts, |occupancy, index| occupancy.is_free(index, start));
        }
        if let ([low], 2, false) = (spans, bundle.size, self.has_whole_wave)
            && let [high] = problem.bundles.columns.spans(bundle.first + 1)
        {
            return self.occupancy.lowest(start, starts, |occupancy, index| {
                occupancy.is_free(index, low.segment()) && occupancy.is_free(index + 1, high.segment())
            });
        }
        self.occupancy.lowest(start, starts, |occupancy, index| {
            fits(occupancy, self.has_whole_wave.then_some(&mut self.shadows), problem, bundle, index)
        })
    }

    /// `is_early` says that it goes ahead of its turn in the queue.
    #[inline(always)]
    fn place(&mut self, problem: &Problem<'_>, bundle: Tuple, first: u16, is_early: bool) {
        for (column, register) in bundle.parts().zip(first..) {
            self.registers[column as usize] = register;
            self.costly[usize::from(register / 64)] &= !(1 << (register % 64));
            match problem.bundles.columns.spans(column) {
                [only] => self.occupancy.take(register, only.segment()),
                spans => take_all(&mut self.occupancy, register, spans),
            }
            if self.has_whole_wave {
                self.shadows.take(*problem, bundle.bank, column, register, is_early);
            }
        }
        if first < problem.limit {
            self.count = self.count.max(first + u16::from(bundle.size));
        }
    }
}

/// Takes the lowest of the `allowed` registers that is free in all of `spans`.
#[inline(never)]
fn take_lowest_for_all(occupancy: &mut Occupancy, spans: &[Span], allowed: &Registers) -> Option<u16> {
    let register = occupancy.lowest(spans.first()?.segment(), allowed, |occupancy, register| {
        spans.iter().all(|span| occupancy.is_free(register, span.segment()))
    })?;
    take_all(occupancy, register, spans);
    Some(register)
}

#[inline(never)]
fn take_all(occupancy: &mut Occupancy, register: u16, spans: &[Span]) {
    // The earliest goes last, since the next search starts near it.
    spans.iter().rev().for_each(|span| occupancy.take(register, span.segment()));
}

/// Those of `starts` from which each column of a bundle misses its own set.
fn clear_of(sets: impl DoubleEndedIterator<Item = Registers>, starts: Registers) -> Registers {
    let moved_down = |set: Registers, at: usize| set[at] >> 1 | set.get(at + 1).map_or(0, |next| next << 63);
    let hit = sets.rfold(Registers::default(), |later, set| from_fn(|at| set[at] | moved_down(later, at)));
    from_fn(|at| starts[at] & !hit[at])
}

/// Whether no other value keeps `bundle` from starting at the register `first`.
#[inline(always)]
fn fits(
    occupancy: &mut Occupancy,
    shadows: Option<&mut Shadows>,
    problem: &Problem<'_>,
    bundle: Tuple,
    first: u16,
) -> bool {
    let columns = || bundle.parts().zip(first..);
    for (column, register) in columns() {
        for span in problem.bundles.columns.spans(column) {
            if !occupancy.is_free(register, span.segment()) {
                return false;
            }
        }
    }
    shadows.is_none_or(|shadows| {
        columns().all(|(column, register)| shadows.is_free(*problem, bundle.bank, column, register))
    })
}
