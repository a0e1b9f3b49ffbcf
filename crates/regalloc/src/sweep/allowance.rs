//! How much a walk may spill. The search is slower, but shares cells and sees holes in lives.

use wavelift_mir::{File, Point, Segment};

const MOST_SCALARS: u32 = 256;
/// Vector dwords whose cells the search might have shared with others.
const MOST_SHAREABLE: u32 = 1024;

/// Counts the dwords that have been spilled.
#[derive(Default)]
pub(super) struct Allowance {
    scalars: u32,
    vectors: u32,
    /// How many of the latest vector dwords are all live at the point `overlap`.
    together: u32,
    overlap: Point,
    /// The search would need about this many cells too.
    most_together: u32,
}

impl Allowance {
    /// Fails if this is too much. Each `life` must end no later than the one before.
    pub fn spend(&mut self, file: File, dwords: u32, life: Segment) -> Option<()> {
        let lasts = match file {
            File::Scalar => {
                self.scalars += dwords;
                self.scalars <= MOST_SCALARS
            }
            File::Vector => {
                self.count_vectors(dwords, life);
                self.vectors - self.most_together <= MOST_SHAREABLE
            }
            _ => false,
        };
        lasts.then_some(())
    }

    fn count_vectors(&mut self, dwords: u32, life: Segment) {
        self.vectors += dwords;
        (self.together, self.overlap) = if life.end < self.overlap {
            (dwords, life.start)
        } else {
            (self.together + dwords, self.overlap.max(life.start))
        };
        self.most_together = self.most_together.max(self.together);
    }
}
