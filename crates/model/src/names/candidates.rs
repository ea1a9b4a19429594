//! What an index narrows a search down to.

use std::ops::Range;

use bs_physics::Spans;

/// An index costs about as much as this many plain scans, so it is built only for the search after those.
pub(super) const SCANS_BEFORE_INDEXING: usize = 8;

/// Bodies or springs that include every match, and perhaps others. Counting them is cheaper than listing them.
#[derive(Default)]
pub(super) struct Candidates<'a> {
    pub(super) ranges: Vec<Range<usize>>,
    pub(super) singles: &'a [u32],
}

impl From<Range<usize>> for Candidates<'_> {
    fn from(range: Range<usize>) -> Self {
        Candidates { ranges: vec![range], singles: &[] }
    }
}

impl Candidates<'_> {
    pub(super) fn len(&self) -> usize {
        self.ranges.iter().map(Range::len).sum::<usize>() + self.singles.len()
    }

    pub(super) fn into_spans(self) -> Spans {
        let singles = self.singles.iter().map(|&member| member as usize..member as usize + 1);
        self.ranges.into_iter().chain(singles).collect()
    }
}
