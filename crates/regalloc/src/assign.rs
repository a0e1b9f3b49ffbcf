//! Gives each bundle of one file the lowest registers that are free over its whole life.
//!
//! Whole-wave bundles choose first, since they share with the fewest, and then wide ones, since narrow ones can
//! fill the holes. Among equals the earliest does, which for single dwords without holes needs no more
//! registers than are live at once.

use std::cmp::Reverse;

use wavelift_mir::{Bank, File, Function, LiveIntervals, Phys, RegSet, Segment};

use crate::Options;
use crate::coalesce::{Bundles, Tuple};
use crate::contracts::Clobber;
use crate::occupancy::Occupancy;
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
    costly: Option<RegSet>,
    queue: Vec<Tuple>,
    /// The single ordinary dwords, until they join the end of the queue.
    singles: Vec<Tuple>,
    count: u16,
}

impl Assigner {
    /// Forgets the registers of every file.
    pub fn reset(&mut self, bundles: &Bundles) {
        self.registers.clear();
        self.registers.resize(bundles.part_count(), UNSEEN);
    }

    /// Assigns a file, and returns how many of its registers are used if everything fits.
    pub fn run(&mut self, function: &Function, problem: Problem<'_>) -> Option<u16> {
        let mut queue = std::mem::take(&mut self.queue);
        queue.clear();
        // Parts are numbered in layout order, so meeting bundles through them saves sorting by start.
        for bundle in problem.bundles.of_members(problem.file) {
            if std::mem::replace(&mut self.registers[bundle.first as usize], UNASSIGNED) == UNSEEN {
                let is_single = bundle.size == 1 && bundle.bank != Bank::WholeWave;
                if is_single { &mut self.singles } else { &mut queue }.push(bundle);
            }
        }
        queue.sort_by_key(|bundle| Reverse((bundle.bank == Bank::WholeWave, bundle.size)));
        queue.append(&mut self.singles);
        self.has_whole_wave = queue.first().is_some_and(|bundle| bundle.bank == Bank::WholeWave);
        if self.has_whole_wave {
            self.shadows.reset(function, problem);
        }
        let costly = problem.options.costly;
        self.costly = (costly.words(problem.file) != [0; 4]).then_some(costly);

        self.take_fixed(problem);
        for clobber in problem.clobbers.iter().filter(|_| !queue.is_empty()) {
            let lost = clobber.registers.indices(problem.file);
            lost.for_each(|register| self.occupancy.take(register, clobber.segment));
        }
        self.follow_hints(problem);
        if let Some(vcc) = problem.options.vcc.filter(|vcc| vcc.file == problem.file) {
            self.fill_vcc(problem, vcc, &queue);
            let everywhere = Segment { start: 0, end: problem.live.indexes().limit() };
            self.uses_vcc = !vcc.indices().all(|index| self.occupancy.is_free(index, everywhere));
        }
        let fits = queue.iter().all(|&bundle| {
            self.is_assigned(bundle) || {
                let best = self.cheapest(problem, bundle);
                best.map(|register| self.place(problem, bundle, register, false)).is_some()
            }
        });
        self.queue = queue;
        fits.then_some(self.count)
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
        for lives in [0..SHORT_MASK_LIFE / 8, SHORT_MASK_LIFE / 8..SHORT_MASK_LIFE] {
            for &bundle in queue.iter().filter(|bundle| bundle.bank == Bank::Mask) {
                let hull = problem.bundles.hull(bundle);
                if lives.contains(&(hull.end - hull.start)) {
                    self.try_place(problem, bundle, vcc.index);
                }
            }
        }
    }

    fn try_place(&mut self, problem: Problem<'_>, bundle: Tuple, register: u16) {
        let place = Phys { file: problem.file, index: register, size: bundle.size };
        let in_vcc = bundle.bank == Bank::Mask && problem.options.vcc == Some(place);
        let limit = if in_vcc { place.indices().end } else { problem.limit };
        let shadows = self.has_whole_wave.then_some(&mut self.shadows);
        if self.registers[bundle.first as usize] == UNASSIGNED
            && place.indices().end <= limit
            && fits(&mut self.occupancy, shadows, problem, bundle, register)
        {
            self.place(problem, bundle, register, true);
        }
    }

    fn is_assigned(&self, bundle: Tuple) -> bool {
        self.registers[bundle.first as usize] != UNASSIGNED
    }

    /// The lowest place that needs no more registers saved, or else the lowest.
    #[inline]
    fn cheapest(&mut self, problem: Problem<'_>, bundle: Tuple) -> Option<u16> {
        let end = (problem.limit + 1).saturating_sub(bundle.size.into());
        let start = problem.bundles.columns.segments(bundle.first).next()?;
        let mut avoided = self.costly.as_ref();
        loop {
            let found = self.occupancy.lowest(start, end, |occupancy, index| {
                let place = Phys { file: problem.file, index, size: bundle.size };
                !avoided.is_some_and(|costly| costly.overlaps(place))
                    && fits(
                        occupancy,
                        self.has_whole_wave.then_some(&mut self.shadows),
                        problem,
                        bundle,
                        index,
                    )
            });
            if found.is_some() || avoided.take().is_none() {
                return found;
            }
        }
    }

    /// `is_early` says that it goes ahead of its turn in the queue.
    #[inline]
    fn place(&mut self, problem: Problem<'_>, bundle: Tuple, first: u16, is_early: bool) {
        for (column, register) in bundle.parts().zip(first..) {
            self.registers[column as usize] = register;
            // The earliest goes last, since the next search starts near it.
            for segment in problem.bundles.columns.segments(column).rev() {
                self.occupancy.take(register, segment);
            }
            if self.has_whole_wave {
                self.shadows.take(problem, bundle.bank, column, register, is_early);
            }
        }
        if let Some(costly) = &mut self.costly {
            costly.remove(Phys { file: problem.file, index: first, size: bundle.size });
        }
        if first < problem.limit {
            self.count = self.count.max(first + u16::from(bundle.size));
        }
    }
}

/// Whether `bundle` can start at the register `first`.
#[inline]
fn fits(
    occupancy: &mut Occupancy,
    shadows: Option<&mut Shadows>,
    problem: Problem<'_>,
    bundle: Tuple,
    first: u16,
) -> bool {
    let columns = || bundle.parts().zip(first..);
    let is_free = |(column, register)| {
        problem.bundles.columns.segments(column).all(|segment| occupancy.is_free(register, segment))
    };
    first & (u16::from(bundle.align) - 1) == 0
        && columns().all(is_free)
        && shadows.is_none_or(|shadows| {
            columns().all(|(column, register)| shadows.is_free(problem, bundle.bank, column, register))
        })
}
