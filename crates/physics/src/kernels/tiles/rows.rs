//! A tile's bodies in vector lanes.
//!
//! Each lane has its own stretch of the chain, so a body's neighbours are in the rows before and after it.
//! With two lanes, eight bodies and a margin of one:
//!
//! ```text
//! row       0   1  2  3  4   5
//! lane 0  wall  0  1  2  3  (4)
//! lane 1   (3)  4  5  6  7  wall
//! ```

use std::any::Any;
use std::ops::Range;

use fearless_simd::prelude::*;

use crate::lanes::Lanes;
use crate::state::flushed;

/// Rows are computed this many at a time. Their work overlaps, which hides its latency.
pub(super) const GROUP: usize = 4;
pub(super) const WIDEST_MARGIN: usize = 4 * GROUP;
/// Rows go in and out of the lanes this many at a time, which stay in the first-level cache.
const BUNCH: usize = 32;

pub(super) struct Rows<S: Simd> {
    pub(super) simd: S,
    /// The bodies in a lane.
    pub(super) len: usize,
    /// The rows before and after those. They repeat the neighbouring lanes, and one goes stale with each step.
    pub(super) margin: usize,
    /// u and v; while a step is open, u and p. One more row follows the margin, for the last spring to hold on to.
    pub(super) motion: Vec<[Lanes<S>; 2]>,
    /// Up to date only while no step is open.
    pub(super) force: Vec<Lanes<S>>,
    /// The velocity that dashpots see while a step is open.
    pub(super) predicted: Vec<Lanes<S>>,
    /// For each row, those of its body and of the spring after it.
    pub(super) coefficients: Vec<Lanes<S>>,
    /// The rows that are all alike, and of which `coefficients` holds only the first.
    pub(super) alike: Range<usize>,
}

impl<S: Simd> Rows<S> {
    /// The rows in `store`, which start out empty.
    pub(super) fn kept_in(store: &mut Option<Box<dyn Any + Send>>, simd: S) -> &mut Self {
        let (motion, force, predicted, coefficients) = Default::default();
        let empty = Rows { simd, len: 0, margin: 0, motion, force, predicted, coefficients, alike: 0..0 };
        let rows = store.get_or_insert_with(|| Box::new(empty));
        rows.downcast_mut().expect("a block keeps its vector level")
    }

    /// With the margins.
    #[inline(always)]
    pub(super) fn count(&self) -> usize {
        self.len + 2 * self.margin
    }

    /// Where `row` is among the rows of `coefficients`.
    #[inline(always)]
    pub(super) fn stored(&self, row: usize) -> usize {
        row - row.saturating_sub(self.alike.start).min(self.alike.len().saturating_sub(1))
    }

    /// The first row after `row` at which `alike` starts or ends, or else the end of the rows.
    #[inline(always)]
    pub(super) fn next_change(&self, row: usize) -> usize {
        let Range { start, end } = self.alike;
        if row < start {
            start
        } else if row < end {
            end
        } else {
            self.count()
        }
    }

    /// Deals u, v and f out to the lanes, and fills up the last with zeros.
    #[inline(always)]
    pub(super) fn load(&mut self, [u, v, f]: [&[f64]; 3]) {
        let zero = Lanes::splat(self.simd, 0.0);
        self.len = u.len().div_ceil(Lanes::<S>::COUNT).next_multiple_of(GROUP);
        // Each row of margin saves a trip through the slower caches, and costs two rows of work in each step.
        self.margin = (self.len / 400).next_multiple_of(GROUP).clamp(GROUP, WIDEST_MARGIN);
        self.motion.resize(self.count() + 1, [zero; 2]);
        self.force.resize(self.count() + 1, zero);
        self.predicted.resize(self.count() + 1, zero);
        let filled = self.margin + self.len - (Lanes::<S>::COUNT * self.len - u.len()).min(self.len);
        self.motion[filled..].fill([zero; 2]);
        self.force[filled..].fill(zero);
        for (lane, rows, places) in self.pieces(0..u.len()) {
            let values = u[places.clone()].iter().zip(&v[places.clone()]).zip(&f[places]);
            for ((motion, force), ((u, v), f)) in
                self.motion[rows.clone()].iter_mut().zip(&mut self.force[rows]).zip(values)
            {
                (*motion[0].lane_mut(lane), *motion[1].lane_mut(lane), *force.lane_mut(lane)) = (*u, *v, *f);
            }
        }
    }

    /// Gives back u, v and f of the bodies from place `first` on.
    #[inline(always)]
    pub(super) fn store(&self, first: usize, [u, v, f]: [&mut [f64]; 3]) {
        for (lane, rows, places) in self.pieces(first..first + u.len()) {
            let places = places.start - first..places.end - first;
            let values = u[places.clone()].iter_mut().zip(&mut v[places.clone()]).zip(&mut f[places]);
            for ((motion, force), ((u, v), f)) in
                self.motion[rows.clone()].iter().zip(&self.force[rows]).zip(values)
            {
                (*u, *v, *f) = (motion[0].lane(lane), motion[1].lane(lane), force.lane(lane));
            }
        }
    }

    /// Cuts `places` into pieces of one lane, and gives each one's lane, rows and places.
    #[inline(always)]
    fn pieces(
        &self,
        places: Range<usize>,
    ) -> impl Iterator<Item = (usize, Range<usize>, Range<usize>)> + use<S> {
        let (len, margin, Range { start, end }) = (self.len, self.margin, places);
        (0..len.div_ceil(BUNCH) * Lanes::<S>::COUNT).filter_map(move |piece| {
            let (row, lane) = (piece / Lanes::<S>::COUNT * BUNCH, piece % Lanes::<S>::COUNT);
            let [from, to] = [row, len.min(row + BUNCH)].map(|row| (lane * len + row).clamp(start, end));
            (from < to).then(|| (lane, from + margin - lane * len..to + margin - lane * len, from..to))
        })
    }

    /// Copies the outer rows of each lane into the margins of the lanes beside it. A wall stands at zero.
    #[inline(always)]
    pub(super) fn share_edges(&mut self, with_predicted: bool) {
        for before in 0..self.margin {
            let (first, last, after) =
                (before + self.margin, before + self.len, before + self.margin + self.len);
            for slot in 0..2 {
                self.motion[before][slot] = Lanes(self.motion[last][slot].0.shift_elements_right::<1>(0.0));
                self.motion[after][slot] = Lanes(self.motion[first][slot].0.shift_elements_left::<1>(0.0));
            }
            if with_predicted {
                self.predicted[before] = Lanes(self.predicted[last].0.shift_elements_right::<1>(0.0));
                self.predicted[after] = Lanes(self.predicted[first].0.shift_elements_left::<1>(0.0));
            }
        }
    }

    /// Leaves the last spring slack. Its far end is unknown, and a wild guess would look like a fault.
    #[inline(always)]
    pub(super) fn slacken_end(&mut self) {
        let count = self.count();
        self.motion[count] = self.motion[count - 1];
        self.predicted[count] = self.predicted[count - 1];
    }

    #[inline(always)]
    pub(super) fn flush(&mut self) {
        for values in self.motion.as_flattened_mut().iter_mut().chain(&mut self.force) {
            *values = flushed(*values);
        }
    }

    #[inline(always)]
    pub(super) fn is_finite(&self) -> bool {
        // Zero times a number is zero, unless that number is not finite.
        let zero = Lanes::splat(self.simd, 0.0);
        let mut sum = zero;
        for &[u, v] in &self.motion[self.margin..][..self.len] {
            sum = sum + (zero * u + zero * v);
        }
        sum.0.reduce_sum() == 0.0
    }
}
