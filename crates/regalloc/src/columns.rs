//! Columns: the lives of the values that will share one register.

use wavelift_mir::{Part, Point, Segment};

/// A stretch over which a column holds one value. Copies of a value count as that value.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub start: Point,
    pub end: Point,
    pub value: Part,
}

#[derive(Clone, Copy, Default)]
struct Extent {
    first: u32,
    len: u32,
    capacity: u32,
}

/// For each part, a sorted list of disjoint spans. The lists share one pool.
#[derive(Default)]
pub(crate) struct Columns {
    extents: Vec<Extent>,
    pool: Vec<Span>,
    merged: Vec<Span>,
}

impl Columns {
    /// Forgets the columns, and makes room for about `count`.
    pub fn reset(&mut self, count: usize) {
        self.extents.clear();
        self.extents.reserve(count + count / 4);
        self.pool.clear();
        self.pool.reserve(2 * count);
    }

    /// Adds the next part's column.
    #[inline]
    pub fn push(&mut self, spans: impl Iterator<Item = Span>) {
        let first = self.pool.len() as u32;
        self.pool.extend(spans);
        let len = self.pool.len() as u32 - first;
        self.extents.push(Extent { first, len, capacity: len });
    }

    #[inline]
    pub fn spans(&self, column: Part) -> &[Span] {
        let Extent { first, len, .. } = self.extents[column as usize];
        &self.pool[first as usize..][..len as usize]
    }

    /// Where a column is busy, whatever it holds.
    #[inline]
    pub fn segments(&self, column: Part) -> impl DoubleEndedIterator<Item = Segment> {
        let runs = self.spans(column).chunk_by(|a, b| a.end == b.start);
        runs.map(|run| Segment { start: run[0].start, end: run[run.len() - 1].end })
    }

    /// Whether two columns hold different values at some point.
    pub fn interfere(&self, a: Part, b: Part) -> bool {
        let (a, b) = (self.spans(a), self.spans(b));
        let (short, mut long) = if a.len() < b.len() { (a, b) } else { (b, a) };
        short.iter().any(|span| {
            long = &long[first_ending_after(long, span.start)..];
            long.iter().take_while(|other| other.start < span.end).any(|other| other.value != span.value)
        })
    }

    /// Moves the spans of `from` into `into`, with which it must not interfere. Only the stretch of the
    /// longer list that the shorter one touches is merged, so a chain that grows in layout order costs linear
    /// time.
    pub fn merge(&mut self, into: Part, from: Part) {
        let (a, b) = (self.extents[into as usize], std::mem::take(&mut self.extents[from as usize]));
        let (short, mut long) = if a.len < b.len { (a, b) } else { (b, a) };
        let mut added = &self.pool[short.first as usize..][..short.len as usize];
        let old = &self.pool[long.first as usize..][..long.len as usize];
        let kept = old.partition_point(|span| span.end <= added[0].start);
        let resume = old.partition_point(|span| span.start <= added[added.len() - 1].end);
        let mut touched = &old[kept..resume];

        self.merged.clear();
        loop {
            let from_old = added.first().is_none_or(|a| touched.first().is_some_and(|t| t.start < a.start));
            let source = if from_old { &mut touched } else { &mut added };
            let Some(&span) = source.split_off_first() else { break };
            match self.merged.last_mut() {
                Some(last) if last.end >= span.start && last.value == span.value => {
                    last.end = last.end.max(span.end)
                }
                _ => self.merged.push(span),
            }
            // Between the added spans, the old ones go as they are.
            let is_past_added = self.merged.last().is_some_and(|last| last.end == span.end);
            if from_old
                && is_past_added
                && let Some(next) = added.first()
            {
                let (untouched, rest) = touched.split_at(first_ending_after(touched, next.start));
                self.merged.extend_from_slice(untouched);
                touched = rest;
            }
        }

        let old_len = long.len as usize;
        long.len = (kept + self.merged.len() + old_len - resume) as u32;
        if long.len > long.capacity {
            let first = self.pool.len();
            self.pool.extend_from_within(long.first as usize..long.first as usize + old_len);
            (long.first, long.capacity) = (first as u32, 2 * long.len);
            self.pool.resize(first + long.capacity as usize, self.merged[0]);
        }
        let list = &mut self.pool[long.first as usize..];
        if resume != kept + self.merged.len() {
            list.copy_within(resume..old_len, kept + self.merged.len());
        }
        list[kept..][..self.merged.len()].copy_from_slice(&self.merged);
        self.extents[into as usize] = long;
    }
}

/// The index of the first span that ends after `point`, found in time logarithmic in the answer.
#[inline]
fn first_ending_after(spans: &[Span], point: Point) -> usize {
    let mut bound = 1;
    while spans.get(bound - 1).is_some_and(|span| span.end <= point) {
        bound *= 2;
    }
    bound / 2 + spans[bound / 2..spans.len().min(bound - 1)].partition_point(|span| span.end <= point)
}
