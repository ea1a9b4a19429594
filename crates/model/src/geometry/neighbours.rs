//! The pairs of places that are within some distance, across periods too.
//!
//! The places are wrapped into one cell and surrounded by their images. All are sorted into cubes as wide as that
//! distance, so a place meets its neighbours in the nine rows of three cubes around its own.

use std::array::from_fn;
use std::ops::{Range, RangeInclusive};

use bs_diagnostic::{Result, check_cancelled};
use bs_physics::{Vector, dot};

use super::periods::{Periods, ROUNDING};
use super::vectors::{minus, plus};

/// The images allowed for each place, which fill the cells around it, and for the search as a whole.
const IMAGES_OF_EACH: f64 = 27.0;
const MORE_IMAGES: f64 = 2e6;
/// A place that is more periods away cannot be wrapped with any accuracy.
const FURTHEST: f64 = 1e8;
/// So many places have their neighbours counted for an estimate.
const SAMPLES: usize = 200;

/// `to` is not below `from`. The image of `to` that is meant lies so many `wraps` of each period away.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pair {
    pub(super) from: u32,
    pub(super) to: u32,
    pub(super) wraps: [i32; 3],
}

struct Point {
    cube: [i64; 3],
    place: Vector,
    index: u32,
    wraps: [i32; 3],
    is_image: bool,
}

pub(crate) struct Neighbours {
    /// In the order of their cubes.
    points: Vec<Point>,
    reach: f64,
}

impl Neighbours {
    /// Along each period, images count only up to so many `cells` away. None if there would be too many.
    pub(crate) fn new(
        places: &[Vector],
        periods: &Periods,
        within: f64,
        cells: Vector,
    ) -> Option<Neighbours> {
        let (reach, count) = (within * (1.0 + ROUNDING), periods.vectors().len());
        let [lowest, highest] = bounds(places.iter().map(|&place| periods.fractions(place)));
        let (reached, spread) = (periods.cells_within(reach), minus(highest, lowest));
        let margins: Vector =
            from_fn(|period| reached[period].min(cells[period] + spread[period]) + ROUNDING);
        let copies = |place: Vector| -> [RangeInclusive<i32>; 3] {
            let fractions = periods.fractions(place);
            from_fn(|period| match (fractions[period], margins[period]) {
                _ if period >= count => 0..=0,
                (fraction, margin) => {
                    (-margin - fraction).ceil() as i32..=(1.0 + margin - fraction).floor() as i32
                }
            })
        };
        let size = |range: &RangeInclusive<i32>| f64::from(*range.end()) - f64::from(*range.start()) + 1.0;
        let total: f64 = places.iter().map(|&place| copies(place).iter().map(size).product::<f64>()).sum();
        if total > IMAGES_OF_EACH * places.len() as f64 + MORE_IMAGES
            || lowest.iter().chain(&highest).any(|fraction| fraction.abs() > FURTHEST)
        {
            return None;
        }

        let mut points = Vec::with_capacity(total as usize);
        for (index, &place) in (0..).zip(places) {
            let home = periods.fractions(place).map(|fraction| -fraction.floor() as i32);
            let [xs, ys, zs] = copies(place);
            for (z, y) in zs.flat_map(|z| ys.clone().map(move |y| (z, y))) {
                points.extend(xs.clone().map(|x| [x, y, z]).map(|wraps| Point {
                    cube: [0; 3],
                    place: plus(place, periods.translation(wraps.map(f64::from))),
                    index,
                    wraps,
                    is_image: wraps != home,
                }));
            }
        }
        let [low, high] = bounds(points.iter().map(|point| point.place));
        // The margin keeps rounding from putting two neighbours two cubes apart.
        let side = reach + 1e-14 * minus(high, low).into_iter().fold(0.0, f64::max);
        for point in &mut points {
            point.cube = [2, 1, 0].map(|axis| ((point.place[axis] - low[axis]) / side) as i64);
        }
        points.sort_unstable_by_key(|point| point.cube);
        Some(Neighbours { points, reach })
    }

    /// About how many pairs there are. It takes no longer however many that is.
    pub(crate) fn estimate(&self) -> f64 {
        let originals = || self.points.iter().filter(|point| !point.is_image);
        let (count, mut rows) = (originals().count(), Rows::default());
        let samples = Vec::from_iter(originals().step_by(count / SAMPLES + 1));
        let met: usize =
            samples.iter().map(|point| self.around(point, &mut rows).count().saturating_sub(1)).sum();
        0.5 * met as f64 * count as f64 / samples.len().max(1) as f64
    }

    /// Each pair once, in no set order.
    pub(crate) fn pairs(&self) -> Result<Vec<Pair>> {
        let (mut pairs, mut rows) = (Vec::new(), Rows::default());
        for (number, point) in self.points.iter().filter(|point| !point.is_image).enumerate() {
            if number % 1024 == 0 {
                check_cancelled()?;
            }
            let later = self
                .around(point, &mut rows)
                .filter(|other| (other.index, other.wraps) > (point.index, point.wraps));
            pairs.extend(later.map(|other| Pair {
                from: point.index,
                to: other.index,
                wraps: from_fn(|period| other.wraps[period] - point.wraps[period]),
            }));
        }
        Ok(pairs)
    }

    /// Those within reach, itself included. Successive calls must go in the order of the cubes.
    fn around<'a>(&'a self, point: &'a Point, rows: &'a mut Rows) -> impl Iterator<Item = &'a Point> {
        let [z, y, x] = point.cube;
        for (number, row) in (0..).zip(&mut rows.0) {
            let (z, y) = (z + number / 3 - 1, y + number % 3 - 1);
            for (end, limit) in [(&mut row.start, [z, y, x - 1]), (&mut row.end, [z, y, x + 2])] {
                *end += self.points[*end..].iter().take_while(|other| other.cube < limit).count();
            }
        }
        rows.0.iter().flat_map(|row| &self.points[row.clone()]).filter(|other| {
            let way = minus(other.place, point.place);
            dot(&way, &way) <= self.reach * self.reach
        })
    }
}

/// The points in each row of cubes around the last place that was searched.
#[derive(Default)]
struct Rows([Range<usize>; 9]);

/// The least and the greatest on each axis.
fn bounds(vectors: impl Iterator<Item = Vector>) -> [Vector; 2] {
    vectors.fold([[f64::INFINITY; 3], [f64::NEG_INFINITY; 3]], |[low, high], vector| {
        [from_fn(|axis| low[axis].min(vector[axis])), from_fn(|axis| high[axis].max(vector[axis]))]
    })
}
