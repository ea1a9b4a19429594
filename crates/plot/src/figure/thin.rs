//! Dropping the points of a line that nobody could see.

use crate::canvas::{Area, Point, between, distance};

/// In page units: well under a line's width.
const GRAIN: f64 = 0.5;
/// A line that is still longer than this goes over the same ground again and again.
const MOST_POINTS: usize = 20_000;

/// Of each run of points in one `column`, keeps the first, lowest, highest and last, in their order.
/// A point without a `y` stays, to mark the gap.
pub fn keep_peaks(points: &[Point], column: impl Fn(f64) -> i64) -> Vec<Point> {
    let mut kept = Vec::new();
    for run in points.chunk_by(|a, b| a[1].is_finite() == b[1].is_finite() && column(a[0]) == column(b[0])) {
        let (mut lowest, mut highest) = (0, 0);
        for (index, point) in run.iter().enumerate() {
            lowest = if point[1] < run[lowest][1] { index } else { lowest };
            highest = if point[1] > run[highest][1] { index } else { highest };
        }
        let order = [0, lowest.min(highest), lowest.max(highest), run.len() - 1];
        kept.extend(order.chunk_by(|a, b| a == b).map(|same| run[same[0]]));
    }
    kept
}

/// The unbroken pieces of a line within `area`, which is broken wherever a point is not finite.
pub(super) fn pieces(points: &[Point], area: Area) -> Vec<Vec<Point>> {
    let unbroken = points.split(|[x, y]| !(x.is_finite() && y.is_finite())).filter(|piece| !piece.is_empty());
    let pieces: Vec<_> = unbroken.map(|piece| keep_peaks(piece, |x| (x / GRAIN) as i64)).collect();
    if pieces.iter().map(Vec::len).sum::<usize>() <= MOST_POINTS {
        return pieces;
    }
    let mut ink = Ink::new(area);
    pieces.iter().flat_map(|piece| ink.fresh_parts(piece)).collect()
}

/// The points that are finite, less those that an earlier one covers.
pub(super) fn dots(points: &[Point], area: Area) -> Vec<Point> {
    let mut ink = Ink::new(area);
    points.iter().copied().filter(|&[x, y]| x.is_finite() && y.is_finite() && ink.mark(x, y)).collect()
}

/// Which squares of the area a line has crossed so far.
struct Ink {
    area: Area,
    columns: usize,
    crossed: Vec<bool>,
}

impl Ink {
    fn new(area: Area) -> Ink {
        let [columns, rows] = [area.width(), area.height()].map(|side| (side / GRAIN) as usize + 2);
        Ink { area, columns, crossed: vec![false; columns * rows] }
    }

    /// Says whether the square was blank.
    fn mark(&mut self, x: f64, y: f64) -> bool {
        let (column, row) = (((x - self.area.left) / GRAIN) as usize, ((y - self.area.top) / GRAIN) as usize);
        self.crossed
            .get_mut(row * self.columns + column)
            .is_some_and(|crossed| !std::mem::replace(crossed, true))
    }

    fn cross(&mut self, from: Point, to: Point) -> bool {
        // A long leap is only sampled, or a cloud of a million of them would take minutes.
        let steps = ((distance(from, to) / (2.0 * GRAIN)) as u32).clamp(1, 32);
        (1..=steps).fold(false, |fresh, step| {
            let [x, y] = between(from, to, f64::from(step) / f64::from(steps));
            self.mark(x, y) | fresh
        })
    }

    fn fresh_parts(&mut self, piece: &[Point]) -> Vec<Vec<Point>> {
        if let &[[x, y]] = piece {
            return Vec::from_iter(self.mark(x, y).then(|| piece.to_vec()));
        }
        let mut parts: Vec<Vec<Point>> = Vec::new();
        for ends in piece.windows(2).filter(|ends| self.cross(ends[0], ends[1])) {
            match parts.last_mut() {
                Some(part) if part.last() == Some(&ends[0]) => part.push(ends[1]),
                _ => parts.push(ends.to_vec()),
            }
        }
        parts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const AREA: Area = Area { left: 0.0, top: 0.0, right: 100.0, bottom: 100.0 };

    #[test]
    fn a_lone_spike_and_a_gap_survive() {
        let mut points: Vec<Point> = (0..100_000).map(|index| [f64::from(index) / 1000.0, 50.0]).collect();
        (points[31_234][1], points[70_123][1]) = (99.0, f64::NAN);
        let pieces = pieces(&points, AREA);
        assert_eq!(pieces.len(), 2);
        assert!(pieces[0].contains(&[31.234, 99.0]) && pieces.concat().len() < 500);
    }

    #[test]
    fn a_loop_run_many_times_keeps_its_shape_and_its_one_excursion() {
        let on_circle = |angle: f64| [50.0 + 30.0 * libm::cos(angle), 50.0 + 30.0 * libm::sin(angle)];
        let mut points: Vec<Point> = (0..200_000).map(|index| on_circle(f64::from(index) * 0.05)).collect();
        points[150_000] = [50.0, 50.0];
        let kept = pieces(&points, AREA).concat();
        assert!(kept.len() < 2000 && kept.contains(&[50.0, 50.0]));
        assert!((0..63).all(|tenth| {
            kept.iter().any(|&point| distance(point, on_circle(f64::from(tenth) / 10.0)) < 3.0)
        }));
    }
}
