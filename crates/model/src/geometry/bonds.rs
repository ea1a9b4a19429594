//! Springs that are laid out by geometry, before they have any values.

use std::ops::Range;

use bs_physics::{Ends, Vector, norm};

use super::neighbours::Pair;
use super::periods::Periods;
use super::vectors::{minus, plus};

/// Runs that are shorter on average gain less from vector loops than they lose in the cache.
const USEFUL_RUN: usize = 4;

/// Consecutive springs that have the same span.
#[derive(Clone, Debug)]
pub(crate) struct Bundle {
    pub(crate) springs: Range<usize>,
    pub(crate) span: Vector,
    /// From each one's `to` to the image of that body which it joins.
    pub(crate) image: Vector,
    /// By how much the difference of two places may miss `span`, and still stand for it.
    pub(crate) rounding: f64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Bonds {
    pub(crate) ends: Ends,
    /// They cover the springs, in order.
    pub(crate) bundles: Vec<Bundle>,
}

impl Bonds {
    /// The `pairs` number the `places`, which are those of the `bodies`.
    pub(crate) fn between(
        mut pairs: Vec<Pair>,
        bodies: &[u32],
        places: &[Vector],
        periods: &Periods,
    ) -> Bonds {
        let ends = |pair: &Pair| [pair.from, pair.to].map(|end| bodies[end as usize]);
        // Bodies that are regularly numbered give long runs this way.
        pairs.sort_unstable_by_key(|pair| (pair.to - pair.from, pair.wraps, pair.from));
        let runs = pairs.chunk_by(|a, b| ends(a).map(|end| end + 1) == ends(b)).count();
        if runs * USEFUL_RUN > pairs.len() {
            pairs.sort_unstable_by_key(|pair| (pair.from, pair.to, pair.wraps));
        }
        let mut bonds = Bonds::default();
        for (spring, pair) in pairs.iter().enumerate() {
            bonds.ends.push(ends(pair)[0], ends(pair)[1], 1);
            let [from, to] = [pair.from, pair.to].map(|end| places[end as usize]);
            let image = periods.translation(pair.wraps.map(f64::from));
            let span = minus(plus(to, image), from);
            let rounding = 4.0 * f64::EPSILON * (norm(&from) + norm(&to) + norm(&image));
            match bonds.bundles.last_mut() {
                Some(last) if last.image == image && norm(&minus(last.span, span)) <= rounding => {
                    last.springs.end += 1;
                    last.rounding = last.rounding.max(rounding);
                }
                _ => bonds.bundles.push(Bundle { springs: spring..spring + 1, span, image, rounding }),
            }
        }
        bonds
    }

    /// The `from` and the span of each of these springs.
    pub(crate) fn starts_and_spans(&self, springs: Range<usize>) -> impl Iterator<Item = (usize, Vector)> {
        let later =
            &self.bundles[self.bundles.partition_point(|bundle| bundle.springs.end <= springs.start)..];
        let start = springs.start;
        let spans =
            later.iter().flat_map(move |it| (it.springs.start.max(start)..it.springs.end).map(|_| it.span));
        let starts =
            self.ends.runs_within(springs).flat_map(|run| run.from as usize..(run.from + run.len) as usize);
        starts.zip(spans)
    }

    /// A body that one of them joins to its own image.
    pub(crate) fn body_joined_to_itself(&self) -> Option<usize> {
        self.ends.runs().iter().find(|run| run.from == run.to).map(|run| run.from as usize)
    }
}
