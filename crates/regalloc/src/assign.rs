//! Gives each bundle of one file the lowest registers that are free over its whole life.
//!
//! Whole-wave bundles choose first, since they share with the fewest, and then wide ones, since narrow ones can
//! fill the holes. Among equals the earliest does, which for single dwords without holes needs no more
//! registers than are live at once.

use std::cmp::Reverse;

use wavelift_mir::{Bank, File, Function, LiveIntervals, Phys, Segment};

use crate::Options;
use crate::coalesce::{Bundles, Tuple};
use crate::contracts::Clobber;
use crate::occupancy::{Occupancy, RegisterSet};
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
    costly: Option<RegisterSet>,
    queue: Vec<Tuple>,
    count: u16,
}

impl Assigner {
    /// Assigns a file, and returns how many of its registers are used if everything fits.
    pub fn run(&mut self, function: &Function, problem: Problem<'_>) -> Option<u16> {
        let mut queue = std::mem::take(&mut self.queue);
        queue.clear();
        self.registers.resize(problem.bundles.part_count(), UNASSIGNED);
        problem.bundles().for_each(|bundle| self.registers[bundle.first as usize] = UNSEEN);
        // Parts are numbered in layout order, so meeting bundles through them saves sorting by start.
        for bundle in problem.bundles.of_members(problem.file) {
            if std::mem::replace(&mut self.registers[bundle.first as usize], UNASSIGNED) == UNSEEN {
                queue.push(bundle);
            }
        }
        queue.sort_by_key(|bundle| Reverse((bundle.bank == Bank::WholeWave, bundle.size)));
        self.has_whole_wave = queue.first().is_some_and(|bundle| bundle.bank == Bank::WholeWave);
        if self.has_whole_wave {
            self.shadows.reset(function, problem);
        }
        let costly = RegisterSet::of(&problem.options.costly, problem.file);
        self.costly = costly.first().map(|_| costly);

        self.take_fixed(problem);
        for clobber in problem.clobbers.iter().filter(|_| !queue.is_empty()) {
            self.occupancy.take_all(RegisterSet::of(&clobber.registers, problem.file), clobber.segment);
        }
        self.follow_hints(problem);
        if let Some(vcc) = problem.options.vcc.filter(|vcc| vcc.file == problem.file) {
            self.fill_vcc(problem, vcc, &queue);
            let mut busy = RegisterSet::default();
            self.occupancy.add_busy(Segment { start: 0, end: problem.live.indexes().limit() }, &mut busy);
            self.uses_vcc = vcc.indices().any(|index| busy.contains(index));
        }
        let fits = queue.iter().all(|&bundle| {
            self.is_assigned(bundle) || {
                let best = self.cheapest(bundle, self.free_places(problem, bundle, problem.limit));
                best.map(|register| self.place(problem, bundle, register)).is_some()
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
        if !self.is_assigned(bundle) && self.free_places(problem, bundle, limit).contains(register) {
            self.place(problem, bundle, register);
        }
    }

    fn is_assigned(&self, bundle: Tuple) -> bool {
        self.registers[bundle.first as usize] != UNASSIGNED
    }

    /// The lowest of `places` that needs no more registers saved, or else the lowest.
    #[inline]
    fn cheapest(&self, bundle: Tuple, places: RegisterSet) -> Option<u16> {
        let Some(costly) = self.costly else { return places.first() };
        let mut cheap = places;
        (0..bundle.size.into()).for_each(|distance| cheap.remove_below(costly, distance));
        cheap.first().or(places.first())
    }

    /// The registers at which a bundle could start.
    #[inline]
    fn free_places(&self, problem: Problem<'_>, bundle: Tuple, limit: u16) -> RegisterSet {
        let mut places = RegisterSet::multiples(bundle.align, (limit + 1).saturating_sub(bundle.size.into()));
        for column in bundle.parts() {
            let mut busy = RegisterSet::default();
            for segment in problem.bundles.columns.segments(column) {
                self.occupancy.add_busy(segment, &mut busy);
            }
            if self.has_whole_wave {
                self.shadows.add_busy(problem, bundle.bank, column, &mut busy);
            }
            places.remove_below(busy, column - bundle.first);
        }
        places
    }

    #[inline]
    fn place(&mut self, problem: Problem<'_>, bundle: Tuple, first: u16) {
        for (column, register) in bundle.parts().zip(first..) {
            self.registers[column as usize] = register;
            for segment in problem.bundles.columns.segments(column) {
                self.occupancy.take(register, segment);
            }
            if self.has_whole_wave {
                self.shadows.take(problem, bundle.bank, column, register);
            }
            if let Some(costly) = &mut self.costly {
                costly.remove(register);
            }
        }
        if first < problem.limit {
            self.count = self.count.max(first + u16::from(bundle.size));
        }
    }
}
