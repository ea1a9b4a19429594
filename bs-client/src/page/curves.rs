//! The columns over time, thinned as they come to what a plot can show.

use std::collections::VecDeque;

const MOST_BINS: usize = 1500;
/// So many of a table's first columns are kept even if they are not plotted, so that they can be at once.
const MOST_IN_RESERVE: usize = 200;

/// A time and a value.
type Point = [f64; 2];

/// The extremes of a stretch of time.
struct Bin {
    start: f64,
    low: Point,
    high: Point,
}

#[derive(Default)]
pub(super) struct Curve {
    name: String,
    /// Its place among the run's columns, unless its values come in another way.
    column: Option<usize>,
    bins: VecDeque<Bin>,
    width: f64,
    last: Option<Point>,
}

impl Curve {
    /// A time that it has passed is ignored, so a run may be repeated for the sake of another curve.
    fn push(&mut self, point @ [t, _]: Point, window: Option<f64>) {
        if self.last.is_some_and(|[last, _]| t <= last) {
            return;
        }
        self.last = Some(point);
        if let Some(window) = window {
            self.width = window / MOST_BINS as f64;
            while self.bins.get(1).is_some_and(|second| second.start < t - window) {
                self.bins.pop_front();
            }
        } else if self.bins.len() == MOST_BINS {
            let points = self.extremes();
            self.width = 2.0 * (t - self.bins[0].start) / MOST_BINS as f64;
            self.bins.clear();
            points.into_iter().for_each(|point| self.add_to_bins(point));
        }
        self.add_to_bins(point);
    }

    fn add_to_bins(&mut self, point @ [t, value]: Point) {
        match self.bins.back_mut().filter(|bin| t - bin.start < self.width) {
            Some(bin) if value < bin.low[1] => bin.low = point,
            Some(bin) if value > bin.high[1] => bin.high = point,
            Some(_) => {}
            None => self.bins.push_back(Bin { start: t, low: point, high: point }),
        }
    }

    fn extremes(&self) -> Vec<Point> {
        let in_order =
            |bin: &Bin| if bin.low[0] < bin.high[0] { [bin.low, bin.high] } else { [bin.high, bin.low] };
        let mut points = Vec::from_iter(self.bins.iter().flat_map(in_order));
        points.dedup();
        points
    }

    fn points(&self) -> Vec<Point> {
        let mut points = self.extremes();
        points.extend(self.last.filter(|last| points.last() != Some(last)));
        points
    }
}

#[derive(Default)]
pub(super) struct Curves {
    curves: Vec<Curve>,
    /// The length of a row.
    width: usize,
    /// In a run with no end, older values are forgotten.
    pub(super) window: Option<f64>,
}

impl Curves {
    /// From now on the rows have these `columns` after `t`. A curve that is still wanted keeps its past.
    pub(super) fn follow(&mut self, columns: &[String], plotted: &[String]) {
        let reserve = &columns[..columns.len().min(MOST_IN_RESERVE)];
        let mut old = std::mem::take(&mut self.curves);
        for name in reserve.iter().chain(plotted.iter().filter(|name| !reserve.contains(name))) {
            let known = old.iter().position(|curve| curve.name == *name).map(|place| old.swap_remove(place));
            let column = columns.iter().position(|column| column == name);
            self.curves.push(Curve { name: name.clone(), column, ..known.unwrap_or_default() });
        }
        self.width = 1 + columns.len();
    }

    /// Whether the rows feed a curve of that name.
    pub(super) fn is_fed(&self, name: &str) -> bool {
        self.curves.iter().any(|curve| curve.name == name && curve.column.is_some())
    }

    pub(super) fn add_rows(&mut self, rows: &[f64]) {
        for curve in &mut self.curves {
            let Some(column) = curve.column else { continue };
            rows.chunks_exact(self.width).for_each(|row| curve.push([row[0], row[1 + column]], self.window));
        }
    }

    pub(super) fn add_point(&mut self, name: &str, point: Point) {
        let curve = self.curves.iter_mut().find(|curve| curve.name == name);
        curve.into_iter().for_each(|curve| curve.push(point, self.window));
    }

    pub(super) fn points_of(&self, names: Vec<String>) -> Vec<(String, Vec<Point>)> {
        let points = |name: &str| self.curves.iter().find(|curve| curve.name == name).map(Curve::points);
        names.into_iter().filter_map(|name| points(&name).map(|points| (name, points))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after_a_million_rows(window: Option<f64>) -> Vec<Point> {
        let names = vec!["b.u".to_owned()];
        let mut curves = Curves { window, ..Curves::default() };
        curves.follow(&names, &[]);
        for t in (0..1_000_000).map(f64::from) {
            curves.add_rows(&[t, if t == 77_777.0 { 9.0 } else { libm::sin(t) }]);
        }
        curves.points_of(names).remove(0).1
    }

    #[test]
    fn a_long_run_keeps_its_peak_and_its_last_row_in_bounded_memory() {
        let points = after_a_million_rows(None);
        assert!(points.len() <= 2 * MOST_BINS + 1 && points.is_sorted_by(|a, b| a[0] < b[0]));
        assert!(points.contains(&[77_777.0, 9.0]));
        assert_eq!(points.last(), Some(&[999_999.0, libm::sin(999_999.0)]));
    }

    #[test]
    fn an_endless_run_keeps_only_its_window() {
        let points = after_a_million_rows(Some(30_000.0));
        assert!(points.len() <= 2 * MOST_BINS + 5);
        assert!((969_900.0..970_020.0).contains(&points[0][0]));
    }
}
