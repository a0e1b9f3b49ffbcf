//! Columns: the lives of the values that will share one register.

use std::ops::Range;

use wavelift_mir::{Part, Point, Segment};

/// Up to this length, to look at all of a list is quicker than to search it.
const SHORT_LIST: u32 = 4;

/// A stretch over which a column holds one value. Copies of a value count as that value.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span {
    pub start: Point,
    pub end: Point,
    pub value: Part,
}

impl Span {
    pub fn segment(&self) -> Segment {
        Segment { start: self.start, end: self.end }
    }

    fn clashes_with(&self, other: &Self) -> bool {
        (self.start < other.end) & (other.start < self.end) & (self.value != other.value)
    }
}

/// A list in the pool.
#[derive(Clone, Copy)]
struct Extent {
    first: u32,
    len: u32,
    capacity: u32,
}

impl Extent {
    /// Most lists are merged with a few more spans.
    const SPARE: usize = 2;

    #[inline]
    fn new(spans: impl ExactSizeIterator<Item = Span>, pool: &mut Vec<Span>) -> Self {
        let (first, len) = (pool.len() as u32, spans.len() as u32);
        pool.extend(spans);
        pool.extend([Span::default(); Self::SPARE]);
        Extent { first, len, capacity: len + Self::SPARE as u32 }
    }

    fn range(self) -> Range<usize> {
        self.first as usize..self.first as usize + self.len as usize
    }

    /// Moves the list to the end of the pool if it has no room for `len` spans.
    #[inline]
    fn make_room(&mut self, len: usize, pool: &mut Vec<Span>) {
        if len > self.capacity as usize {
            let first = pool.len();
            pool.extend_from_within(self.range());
            pool.resize(first + 2 * len, Span::default());
            (self.first, self.capacity) = (first as u32, 2 * len as u32);
        }
    }
}

#[derive(Clone, Copy)]
enum Column {
    One(Span),
    Many(Extent),
}

impl Column {
    /// What a merge leaves behind.
    const VACATED: Self = Self::One(Span { start: 0, end: 0, value: 0 });

    #[inline(always)]
    fn new(mut spans: impl ExactSizeIterator<Item = Span>, pool: &mut Vec<Span>) -> Self {
        let only = if spans.len() == 1 { spans.next() } else { None };
        only.map_or_else(|| Self::Many(Extent::new(spans, pool)), Self::One)
    }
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
    pub fn push(&mut self, spans: impl ExactSizeIterator<Item = Span>) {
        self.columns.push(Column::new(spans, &mut self.pool));
    }

    /// Adds the columns of the next parts.
    #[inline]
    pub fn extend<S: ExactSizeIterator<Item = Span>>(&mut self, columns: impl Iterator<Item = S>) {
        self.columns.extend(columns.map(|spans| Column::new(spans, &mut self.pool)));
    }

    #[inline]
    pub fn spans(&self, column: Part) -> &[Span] {
        match &self.columns[column as usize] {
            Column::One(span) => std::slice::from_ref(span),
            Column::Many(extent) => &self.pool[extent.range()],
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
            let (spans, mut last) = (&mut self.pool[extent.range()], 0);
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
        match [&self.columns[a as usize], &self.columns[b as usize]] {
            [Column::One(a), Column::One(b)] => a.clashes_with(b),
            [Column::One(span), Column::Many(list)] | [Column::Many(list), Column::One(span)]
                if list.len <= SHORT_LIST =>
            {
                self.pool[list.range()].iter().fold(false, |any, other| any | span.clashes_with(other))
            }
            _ => self.lists_interfere(a, b),
        }
    }

    fn lists_interfere(&self, a: Part, b: Part) -> bool {
        let (a, b) = (self.spans(a), self.spans(b));
        let (short, mut long) = if a.len() < b.len() { (a, b) } else { (b, a) };
        short.iter().any(|span| {
            long = &long[first_ending_after(long, span.start)..];
            long.iter().take_while(|other| other.start < span.end).any(|other| other.value != span.value)
        })
    }

    /// Moves the spans of `from` into `into`, with which it must not interfere.
    #[inline]
    pub fn merge(&mut self, into: Part, from: Part) {
        let other = std::mem::replace(&mut self.columns[from as usize], Column::VACATED);
        self.columns[into as usize] = match [self.columns[into as usize], other] {
            [Column::One(a), Column::One(b)]
                if a.start <= b.end && b.start <= a.end && a.value == b.value =>
            {
                Column::One(Span { start: a.start.min(b.start), end: a.end.max(b.end), ..a })
            }
            [Column::One(a), Column::One(b)] => {
                Column::new(if a.start < b.start { [a, b] } else { [b, a] }.into_iter(), &mut self.pool)
            }
            [Column::One(span), Column::Many(list)] | [Column::Many(list), Column::One(span)] => {
                Column::Many(self.insert(span, list))
            }
            [Column::Many(a), Column::Many(b)] => {
                Column::Many(if a.len < b.len { self.merge_lists(a, b) } else { self.merge_lists(b, a) })
            }
        };
    }

    /// Adds a span to a list, in place of those that it meets and that hold its value.
    fn insert(&mut self, mut span: Span, mut list: Extent) -> Extent {
        let old = &self.pool[list.range()];
        let mut kept = match old.last() {
            Some(last) if last.end <= span.start => old.len(),
            _ => first_ending_after(old, span.start),
        };
        kept -=
            usize::from(old[..kept].last().is_some_and(|it| (it.end, it.value) == (span.start, span.value)));
        let mut resume = kept;
        while let Some(met) = old.get(resume).filter(|it| it.start <= span.end && it.value == span.value) {
            (span.start, span.end, resume) = (span.start.min(met.start), span.end.max(met.end), resume + 1);
        }
        self.open_gap(&mut list, kept..resume, 1);
        self.pool[list.first as usize + kept] = span;
        list
    }

    /// Replaces the spans `replaced` of a list by room for `count` others.
    #[inline(always)]
    fn open_gap(&mut self, list: &mut Extent, replaced: Range<usize>, count: usize) {
        let (old_len, len) = (list.len as usize, list.len as usize + count - replaced.len());
        list.make_room(len, &mut self.pool);
        if len != old_len && replaced.end < old_len {
            self.pool[list.first as usize..].copy_within(replaced.end..old_len, replaced.start + count);
        }
        list.len = len as u32;
    }

    /// Only the stretch of the longer list that the shorter one touches is merged, so a chain that grows in layout
    /// order costs linear time.
    fn merge_lists(&mut self, short: Extent, mut long: Extent) -> Extent {
        let mut added = &self.pool[short.range()];
        let old = &self.pool[long.range()];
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

        self.open_gap(&mut long, kept..resume, self.merged.len());
        self.pool[long.first as usize + kept..][..self.merged.len()].copy_from_slice(&self.merged);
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
