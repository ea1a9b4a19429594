//! A set of bodies or springs, as sorted ranges, so that a long chain costs a few bytes.

use std::ops::Range;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Span {
    start: u32,
    end: u32,
    /// How many members lie in earlier spans.
    before: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spans(Vec<Span>);

impl FromIterator<Range<usize>> for Spans {
    fn from_iter<I: IntoIterator<Item = Range<usize>>>(ranges: I) -> Self {
        let mut spans: Vec<Span> = Vec::new();
        for range in ranges.into_iter().filter(|range| !range.is_empty()) {
            let (start, end) = (range.start as u32, range.end as u32);
            match spans.last_mut() {
                Some(last) if last.end == start => last.end = end,
                _ => spans.push(Span { start, end, before: 0 }),
            }
        }
        spans.sort_unstable_by_key(|span| span.start);
        spans.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            if touches {
                kept.end = kept.end.max(next.end);
            }
            touches
        });
        let mut before = 0;
        for span in &mut spans {
            span.before = before;
            before += span.end - span.start;
        }
        Spans(spans)
    }
}

impl FromIterator<usize> for Spans {
    fn from_iter<I: IntoIterator<Item = usize>>(members: I) -> Self {
        members.into_iter().map(|member| member..member + 1).collect()
    }
}

impl From<Range<usize>> for Spans {
    fn from(range: Range<usize>) -> Self {
        std::iter::once(range).collect()
    }
}

impl Spans {
    pub fn all(len: usize) -> Self {
        (0..len).into()
    }

    pub fn len(&self) -> usize {
        self.0.last().map_or(0, |span| (span.before + (span.end - span.start)) as usize)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn ranges(&self) -> impl Iterator<Item = Range<usize>> + '_ {
        self.0.iter().map(|span| span.start as usize..span.end as usize)
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> + '_ {
        self.ranges().flatten()
    }

    pub fn contains(&self, member: usize) -> bool {
        self.rank(member).is_some()
    }

    /// The place of `member` among the members.
    pub fn rank(&self, member: usize) -> Option<usize> {
        let span = self.0.get(self.0.partition_point(|span| span.end as usize <= member))?;
        Some(span.before as usize + member.checked_sub(span.start as usize)?)
    }

    /// The inverse of `rank`.
    pub fn nth(&self, rank: usize) -> usize {
        let span = self.0[self.0.partition_point(|span| span.before as usize <= rank) - 1];
        span.start as usize + rank - span.before as usize
    }

    /// The members inside `window`.
    pub fn within(&self, window: Range<usize>) -> impl Iterator<Item = Range<usize>> + '_ {
        let first = self.0.partition_point(|span| span.end as usize <= window.start);
        self.0[first..]
            .iter()
            .take_while(move |span| (span.start as usize) < window.end)
            .map(move |span| window.start.max(span.start as usize)..window.end.min(span.end as usize))
            .filter(|range| !range.is_empty())
    }

    /// The members, and all that are at most `by` from one, below `count`.
    pub(crate) fn widened(&self, by: usize, count: usize) -> Spans {
        self.ranges().map(|range| range.start.saturating_sub(by)..count.min(range.end + by)).collect()
    }

    pub fn union(&self, other: &Spans) -> Spans {
        self.ranges().chain(other.ranges()).collect()
    }

    pub fn intersection(&self, other: &Spans) -> Spans {
        let (few, many) = if self.0.len() <= other.0.len() { (self, other) } else { (other, self) };
        few.ranges().flat_map(|range| many.within(range)).collect()
    }

    pub fn without(&self, other: &Spans) -> Spans {
        let mut rest = Vec::new();
        for range in self.ranges() {
            let mut start = range.start;
            for hole in other.within(range.clone()) {
                rest.push(start..hole.start);
                start = hole.end;
            }
            rest.push(start..range.end);
        }
        rest.into_iter().collect()
    }

    /// The ranks of those of `others` that are members.
    pub fn ranks_of(&self, others: &Spans) -> Spans {
        let shared = self.intersection(others);
        shared
            .ranges()
            .filter_map(|range| self.rank(range.start).map(|rank| rank..rank + range.len()))
            .collect()
    }

    /// The inverse of `ranks_of`.
    pub(crate) fn at_ranks(&self, ranks: &Spans) -> Spans {
        let mut members = Vec::new();
        for span in &self.0 {
            let (start, before) = (span.start as usize, span.before as usize);
            let inside = ranks.within(before..before + (span.end - span.start) as usize);
            members.extend(inside.map(|range| start + range.start - before..start + range.end - before));
        }
        members.into_iter().collect()
    }

    pub fn gather(&self, values: &[f64]) -> Vec<f64> {
        let mut chosen = Vec::with_capacity(self.len());
        self.ranges().for_each(|range| chosen.extend_from_slice(&values[range]));
        chosen
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::tests::seeded(256))]

        #[test]
        fn agrees_with_a_plain_set(a in prop::collection::vec(0..40usize, 0..40), b in prop::collection::vec(0..40usize, 0..40)) {
            let (x, y): (Spans, Spans) = (a.iter().copied().collect(), b.iter().copied().collect());
            let (a, b): (BTreeSet<_>, BTreeSet<_>) = (a.into_iter().collect(), b.into_iter().collect());
            prop_assert!(x.union(&y).iter().eq(a.union(&b).copied()));
            prop_assert!(x.intersection(&y).iter().eq(a.intersection(&b).copied()));
            prop_assert!(x.without(&y).iter().eq(a.difference(&b).copied()));
            prop_assert_eq!(x.at_ranks(&x.ranks_of(&y)), x.intersection(&y));
            for (rank, &member) in a.iter().enumerate() {
                prop_assert_eq!((x.rank(member), x.nth(rank)), (Some(rank), member));
            }
        }
    }
}
