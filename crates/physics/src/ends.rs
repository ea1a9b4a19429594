//! Which bodies each spring joins, as runs, so that chains and grids cost a few bytes.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::Spans;

/// Stands for the ground where a body's index is expected.
pub const GROUND: u32 = u32::MAX;

/// Springs `first..first + len`, of which the n-th joins `from + n` to `to + n`. The ground stays the ground.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub first: u32,
    pub from: u32,
    pub to: u32,
    pub len: u32,
}

impl Run {
    #[inline]
    pub fn nth(&self, n: usize) -> [u32; 2] {
        [self.from, self.to].map(|end| end.saturating_add(n as u32))
    }

    pub fn springs(&self) -> Range<usize> {
        self.first as usize..(self.first + self.len) as usize
    }

    /// The bodies at each end that is not the ground.
    pub fn bodies(self) -> impl Iterator<Item = Range<usize>> {
        let ends = [self.from, self.to].into_iter().filter(|&end| end != GROUND);
        ends.map(move |end| end as usize..(end + self.len) as usize)
    }

    /// The springs of this run whose `end` (0 for `from`, 1 for `to`) is among `bodies`. The ground is among none.
    pub fn springs_with_end_in<'a>(
        &self,
        end: usize,
        bodies: &'a Spans,
    ) -> impl Iterator<Item = Range<usize>> + 'a {
        let (first, body) = (self.first as usize, self.nth(0)[end] as usize);
        let len = if body == GROUND as usize { 0 } else { self.len as usize };
        bodies.within(body..body + len).map(move |range| first + range.start - body..first + range.end - body)
    }

    /// A spring belongs to its `from`, or to its `to` where it starts at the ground.
    pub fn owning_end(&self) -> usize {
        usize::from(self.from == GROUND)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ends(Vec<Run>);

impl Ends {
    pub fn len(&self) -> usize {
        self.0.last().map_or(0, |run| run.springs().end)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Appends `len` springs that start with the one from `from` to `to`.
    pub fn push(&mut self, from: u32, to: u32, len: usize) {
        let (first, len) = (self.len() as u32, len as u32);
        match self.0.last_mut() {
            _ if len == 0 => {}
            Some(last) if last.nth(last.len as usize) == [from, to] => last.len += len,
            _ => self.0.push(Run { first, from, to, len }),
        }
    }

    /// `[from, to]`, found by a binary search: prefer `iter` or `runs` in a loop.
    pub fn get(&self, spring: usize) -> [u32; 2] {
        let run = &self.0[self.0.partition_point(|run| run.springs().end <= spring)];
        run.nth(spring - run.first as usize)
    }

    pub fn runs(&self) -> &[Run] {
        &self.0
    }

    /// The runs, cut to `springs`.
    #[inline]
    pub fn runs_within(&self, springs: Range<usize>) -> impl Iterator<Item = Run> + '_ {
        let Range { start, end } = springs;
        let runs = &self.0[self.0.partition_point(|run| run.springs().end <= start)..];
        runs.iter().take_while(move |run| (run.first as usize) < end).map(move |run| {
            let first = start.max(run.first as usize);
            let [from, to] = run.nth(first - run.first as usize);
            Run { first: first as u32, from, to, len: (end.min(run.springs().end) - first) as u32 }
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = [u32; 2]> + '_ {
        self.0.iter().flat_map(|run| (0..run.len as usize).map(|n| run.nth(n)))
    }
}
