//! An index from bodies to the runs of springs that start or end at them.
//!
//! A run of up to 2^level springs is filed under the blocks of 2^level bodies that each of its ends covers, which
//! are two at most. So the index grows with the runs, and not with the length of a chain or a grid.

use std::collections::{BTreeSet, HashMap};

use bs_physics::{Ends, GROUND, Spans};

use super::candidates::{Candidates, SCANS_BEFORE_INDEXING};

#[derive(Default)]
pub(super) struct RunIndex {
    /// For `from` and for `to`, the numbers of the runs by level and block.
    blocks: [HashMap<(u32, u32), Vec<u32>>; 2],
    levels: BTreeSet<u32>,
    /// All runs below this one are in the index.
    next: usize,
    searches: usize,
}

impl RunIndex {
    /// Includes every spring whose `from` and `to` are among these bodies. `None` allows any end, also the ground.
    pub(super) fn narrow(&mut self, ends: &Ends, sides: [Option<Candidates>; 2]) -> Spans {
        self.catch_up(ends);
        let sides = sides.into_iter().enumerate().filter_map(|(end, bodies)| Some((end, bodies?)));
        let mut sides = Vec::from_iter(sides);
        sides.sort_by_key(|(_, bodies)| bodies.len());

        // The side with fewer bodies may still have more springs, as a hub does.
        let (mut best, mut fewest) = (None, usize::MAX);
        for (end, bodies) in sides {
            if bodies.len() >= fewest {
                break;
            }
            let bodies = bodies.into_spans();
            let runs = self.runs_at(end, &bodies, ends);
            if runs.len() < fewest {
                fewest = runs.len();
                best = Some((end, bodies, runs));
            }
        }
        let Some((end, bodies, runs)) = best else { return Spans::all(ends.len()) };
        runs.into_spans().iter().flat_map(|run| ends.runs()[run].springs_with_end_in(end, &bodies)).collect()
    }

    fn runs_at(&self, end: usize, bodies: &Spans, ends: &Ends) -> Runs<'_> {
        if bodies.len() >= self.next {
            return Runs { filed: Vec::new(), others: 0..ends.runs().len() };
        }
        let mut keys = Vec::new();
        for &level in &self.levels {
            let blocks = bodies.ranges().flat_map(|range| range.start >> level..=(range.end - 1) >> level);
            keys.extend(blocks.map(|block| (level, block as u32)));
        }
        keys.dedup();
        let filed = keys.iter().filter_map(|key| self.blocks[end].get(key)).map(Vec::as_slice);
        Runs { filed: filed.collect(), others: self.next..ends.runs().len() }
    }

    fn catch_up(&mut self, ends: &Ends) {
        self.searches += 1;
        // The last run may still grow, so it stays out.
        while self.searches > SCANS_BEFORE_INDEXING && self.next + 1 < ends.runs().len() {
            let run = ends.runs()[self.next];
            let level = run.len.next_power_of_two().ilog2();
            self.levels.insert(level);
            for (blocks, first) in
                self.blocks.iter_mut().zip(run.nth(0)).filter(|&(_, first)| first != GROUND)
            {
                for block in first >> level..=(first + run.len - 1) >> level {
                    blocks.entry((level, block)).or_default().push(self.next as u32);
                }
            }
            self.next += 1;
        }
    }
}

/// The numbers of some runs, which are counted before they are listed.
struct Runs<'a> {
    filed: Vec<&'a [u32]>,
    others: std::ops::Range<usize>,
}

impl Runs<'_> {
    fn len(&self) -> usize {
        self.filed.iter().map(|runs| runs.len()).sum::<usize>() + self.others.len()
    }

    fn into_spans(self) -> Spans {
        let filed = self.filed.into_iter().flatten().map(|&run| run as usize..run as usize + 1);
        filed.chain([self.others]).collect()
    }
}
