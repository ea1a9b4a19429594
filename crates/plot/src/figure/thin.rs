//! Dropping the points of a line that nobody could see.

use std::collections::HashSet;

use super::frame::Frame;
use crate::canvas::{Point, between, distance};

/// In page units: well under a line's width.
const GRAIN: f64 = 0.5;
/// A line that is still longer than this goes over the same ground again and again.
const MOST_POINTS: usize = 20_000;

/// At most `most` of the indices below `count`, evenly spread, with the first and the last.
pub(crate) fn evenly(count: usize, most: usize) -> impl Iterator<Item = usize> {
    let taken = count.min(most);
    (0..taken).map(move |rank| rank * (count - 1) / (taken - 1).max(1))
}

/// Of each run of points in one `column`, keeps the first, lowest, highest and last, in their order.
/// A point without a `y` stays, to mark the gap.
pub(crate) fn keep_peaks(points: &[Point], column: impl Fn(f64) -> i64) -> Vec<Point> {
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

/// The pieces of a line, which is broken wherever `frame` cannot show a point.
pub(super) fn pieces(points: &[Point], frame: &Frame) -> Vec<Vec<Point>> {
    let unbroken =
        points.split(|&point| square(frame.place(point)).is_none()).filter(|piece| !piece.is_empty());
    let column = |x| (frame.x.scale.share(x) * frame.area.width() / GRAIN) as i64;
    let pieces = Vec::from_iter(unbroken.map(|piece| keep_peaks(piece, column)));
    if pieces.iter().map(Vec::len).sum::<usize>() <= MOST_POINTS {
        return pieces;
    }
    let mut crossed = HashSet::new();
    let mut crosses_blank_paper = |from: &Point, to: &Point| {
        let (from, to, before) = (frame.place(*from), frame.place(*to), crossed.len());
        // A long leap is only sampled, or a cloud of a million of them would take minutes.
        let steps = (distance(from, to) / (2.0 * GRAIN)).clamp(1.0, 32.0).floor();
        crossed.extend((1..=steps as u32).map(|step| square(between(from, to, f64::from(step) / steps))));
        crossed.len() > before
    };
    let mut kept = Vec::new();
    for piece in &pieces {
        let parts = piece.chunk_by(&mut crosses_blank_paper);
        kept.extend(parts.filter(|part| part.len() > 1 || piece.len() == 1).map(<[Point]>::to_vec));
    }
    kept
}

/// The points that `frame` can show, less those that an earlier one covers.
pub(super) fn dots(points: &[Point], frame: &Frame) -> Vec<Point> {
    let mut covered = HashSet::new();
    let is_new = |point: &Point| square(frame.place(*point)).is_some_and(|square| covered.insert(square));
    points.iter().copied().filter(is_new).collect()
}

/// The small square of the page that holds a place, unless that is nowhere.
fn square([x, y]: Point) -> Option<[i32; 2]> {
    (x + y).is_finite().then_some([(x / GRAIN) as i32, (y / GRAIN) as i32])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::canvas::Area;
    use crate::figure::extent::Extent;
    use crate::figure::panel::Panel;

    fn frame() -> Frame {
        Panel::bare().frame(Area::around([50.0, 50.0], 100.0, 100.0), [Extent::of([0.0, 100.0]); 2])
    }

    #[test]
    fn a_lone_spike_and_a_gap_survive() {
        let mut points: Vec<Point> = (0..100_000).map(|index| [f64::from(index) / 1000.0, 50.0]).collect();
        points[31_234][1] = 99.0;
        points[70_123][1] = f64::NAN;
        let pieces = pieces(&points, &frame());
        assert_eq!(pieces.len(), 2);
        assert!(pieces[0].contains(&[31.234, 99.0]) && pieces.concat().len() < 500);
    }

    #[test]
    fn a_loop_run_many_times_keeps_its_shape_and_its_one_excursion() {
        let on_circle = |angle: f64| [50.0 + 30.0 * libm::cos(angle), 50.0 + 30.0 * libm::sin(angle)];
        let mut points: Vec<Point> = (0..200_000).map(|index| on_circle(f64::from(index) * 0.05)).collect();
        points[150_000] = [50.0, 50.0];
        let kept = pieces(&points, &frame()).concat();
        assert!(kept.len() < 2000 && kept.contains(&[50.0, 50.0]));
        assert!((0..63).all(|tenth| {
            kept.iter().any(|&point| distance(point, on_circle(f64::from(tenth) / 10.0)) < 3.0)
        }));
    }
}
