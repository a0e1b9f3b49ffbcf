//! Columns: the lives of the values that will share one register.

use wavelift_mir::{Part, Point, Segment};

/// A stretch over which a column holds one value. Copies of a value count as that value.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub start: Point,
    pub end: Point,
    pub value: Part,
}

impl Span {
    pub fn segment(&self) -> Segment {
        Segment { start: self.start, end: self.end }
    }
}

/// A list in the pool.
#[derive(Clone, Copy)]
struct Extent {
    first: u32,
    len: u32,
    capacity: u32,
}

#[derive(Clone, Copy)]
enum Column {
    One(Span),
    Many(Extent),
}

/// For each part, a sorted list of disjoint spans. Most have just one, and the longer lists share a pool.
#[derive(Default)]
pub(crate) struct Columns {
    columns: Vec<Column>,
    pool: Vec<Span>,
    merged: Vec<Span>,
}

impl Columns {
    /// Forgets the columns, and makes room for about `count`.
    pub fn reset(&mut self, count: usize) {
        self.columns.clear();
        self.columns.reserve(count + count / 4);
        self.pool.clear();
    }

    /// Adds the next part's column.
    #[inline]
    pub fn push(&mut self, mut spans: impl ExactSizeIterator<Item = Span>) {
        let only = if spans.len() == 1 { spans.next() } else { None };
        let column = only.map_or_else(|| Column::Many(self.add_list(spans)), Column::One);
        self.columns.push(column);
    }

    fn add_list(&mut self, spans: impl ExactSizeIterator<Item = Span>) -> Extent {
        let (first, len) = (self.pool.len() as u32, spans.len() as u32);
        self.pool.extend(spans);
        Extent { first, len, capacity: len }
    }

    #[inline]
    pub fn spans(&self, column: Part) -> &[Span] {
        match &self.columns[column as usize] {
            Column::One(span) => std::slice::from_ref(span),
            Column::Many(extent) => &self.pool[extent.first as usize..][..extent.len as usize],
        }
    }

    /// Where a column is busy.
    #[inline]
    pub fn segments(&self, column: Part) -> impl DoubleEndedIterator<Item = Segment> {
        self.spans(column).iter().map(Span::segment)
    }

    /// Joins the spans that touch, whatever they hold. No column may be merged afterwards.
    pub fn seal(&mut self) {
        for column in &mut self.columns {
            let Column::Many(extent) = column else { continue };
            let (spans, mut last) = (&mut self.pool[extent.first as usize..][..extent.len as usize], 0);
            for next in 1..spans.len() {
                if spans[last].end == spans[next].start {
                    spans[last].end = spans[next].end;
                } else {
                    last += 1;
                    spans[last] = spans[next];
                }
            }
            extent.len = extent.len.min(last as u32 + 1);
        }
    }

    /// Whether two columns hold different values at some point.
    #[inline]
    pub fn interfere(&self, a: Part, b: Part) -> bool {
        let (a, b) = (self.spans(a), self.spans(b));
        if let ([a], [b]) = (a, b) {
            return a.start < b.end && b.start < a.end && a.value != b.value;
        }
        let (short, mut long) = if a.len() < b.len() { (a, b) } else { (b, a) };
        short.iter().any(|span| {
            long = &long[first_ending_after(long, span.start)..];
            long.iter().take_while(|other| other.start < span.end).any(|other| other.value != span.value)
        })
    }

    /// Moves the spans of `from` into `into`, with which it must not interfere.
    #[inline]
    pub fn merge(&mut self, into: Part, from: Part) {
        let empty = Column::Many(Extent { first: 0, len: 0, capacity: 0 });
        let other = std::mem::replace(&mut self.columns[from as usize], empty);
        self.columns[into as usize] = match [self.columns[into as usize], other] {
            [Column::One(a), Column::One(b)]
                if a.start <= b.end && b.start <= a.end && a.value == b.value =>
            {
                Column::One(Span { start: a.start.min(b.start), end: a.end.max(b.end), ..a })
            }
            [Column::One(a), Column::One(b)] => {
                Column::Many(self.add_list(if a.start < b.start { [a, b] } else { [b, a] }.into_iter()))
            }
            both => {
                let [a, b] = both.map(|column| match column {
                    Column::One(span) => self.add_list([span].into_iter()),
                    Column::Many(extent) => extent,
                });
                Column::Many(if a.len < b.len { self.merge_lists(a, b) } else { self.merge_lists(b, a) })
            }
        };
    }

    /// Only the stretch of the longer list that the shorter one touches is merged, so a chain that grows in layout
    /// order costs linear time.
    fn merge_lists(&mut self, short: Extent, mut long: Extent) -> Extent {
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
        long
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
