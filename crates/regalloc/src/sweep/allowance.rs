//! How much a walk may spill. The search is slower, but shares cells and sees holes in lives.

use wavelift_mir::{File, Function, Point, Segment};

use crate::Options;

const MOST_SCALARS: u32 = 256;
/// Vector dwords that are stored in each turn of a loop, perhaps only because of holes in their lives.
const MOST_IN_LOOPS: u32 = 32;
/// Vector dwords whose cells the search might have shared with others.
const MOST_SHAREABLE: u32 = 1024;
/// One part in so many of the largest frame is left for saved registers and for callees.
const SPARE_SHARE: u32 = 8;

/// What is known of a value from its definition to the point at which it is spilled.
#[derive(Clone, Copy)]
pub(super) enum Course {
    Unbroken,
    /// It may have holes.
    Doubtful,
    /// The same, and a loop defines it.
    DoubtfulInLoop,
}

/// Counts the dwords that have been spilled.
#[derive(Default)]
pub(super) struct Allowance {
    /// The dwords that the frame has left.
    room: u32,
    scalars: u32,
    vectors: u32,
    in_loops: u32,
    /// How many of the latest vector dwords are sure to be live at the point `overlap`.
    together: u32,
    overlap: Point,
    /// The search would need about this many cells too.
    most_together: u32,
}

impl Allowance {
    pub fn new(function: &Function, options: &Options) -> Self {
        let bytes = options.largest_frame.map_or(u32::MAX, |bytes| bytes - bytes / SPARE_SHARE);
        Self { room: bytes.saturating_sub(function.frame_size()) / 4, ..Self::default() }
    }

    /// Fails if this is too much. Each `life` must end no later than the one before.
    pub fn spend(&mut self, file: File, dwords: u32, life: Segment, course: Course) -> Option<()> {
        let lasts = match file {
            File::Scalar => {
                self.scalars += dwords;
                self.scalars <= MOST_SCALARS
            }
            File::Vector => {
                self.count_vectors(dwords, life, course);
                self.vectors <= self.room
                    && self.in_loops <= MOST_IN_LOOPS
                    && self.vectors - self.most_together <= MOST_SHAREABLE
            }
            _ => false,
        };
        lasts.then_some(())
    }

    fn count_vectors(&mut self, dwords: u32, life: Segment, course: Course) {
        self.vectors += dwords;
        match course {
            Course::Unbroken if life.end < self.overlap => {
                (self.together, self.overlap) = (dwords, life.start)
            }
            Course::Unbroken => {
                (self.together, self.overlap) = (self.together + dwords, self.overlap.max(life.start))
            }
            Course::DoubtfulInLoop => self.in_loops += dwords,
            Course::Doubtful => {}
        }
        self.most_together = self.most_together.max(self.together);
    }
}
