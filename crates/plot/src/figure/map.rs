//! Values over a plane, as colours.

use std::ops::Range;

use super::axis::{Axis, Extent, Scale};
use super::panel::Frame;
use crate::canvas::colour::{FAINT, Ramp};
use crate::canvas::{Canvas, Point};

/// No data are this fine, however large the picture.
const MOST_PIXELS: f64 = 2000.0;
/// How far below the peak logarithmic colours reach.
const LOG_DEPTH: f64 = 1e-8;
/// A dip below zero of this share of the peak is not worth half of the colours.
const RIPPLE: f64 = 0.02;

pub struct Map {
    /// Each row's `y` and its values along `x`, both rising.
    pub rows: Vec<(f64, Vec<Point>)>,
    /// Whether values blend along `x`, as in time, or fill a cell each.
    pub continuous: bool,
    /// The colour bar. A logarithmic one shows magnitudes.
    pub bar: Axis,
}

impl Map {
    pub(super) fn colours(&self) -> (Scale, Ramp) {
        let values = || self.rows.iter().flat_map(|(_, row)| row).map(|point| point[1]);
        let extent = Extent::of(values());
        let peak = extent.magnitude();
        let (extent, ramp) = if self.bar.log {
            let sizes =
                values().filter(|value| value.is_finite()).map(|value| value.abs().max(peak * LOG_DEPTH));
            (Extent::of(sizes.filter(|&size| size > 0.0)), Ramp::RISING)
        } else if extent.low < -RIPPLE * peak || peak == 0.0 {
            (Extent::of([-peak, peak]), Ramp::SIGNED)
        } else {
            (extent, Ramp::RISING)
        };
        (Scale::new(&Axis { tight: true, ..self.bar.clone() }, extent), ramp)
    }

    pub(super) fn draw(&self, canvas: &mut Canvas, frame: &Frame) {
        let [width, height] = [frame.area.width(), frame.area.height()]
            .map(|side| (side * canvas.zoom()).clamp(1.0, MOST_PIXELS) as usize);
        let rows: Vec<Vec<f64>> =
            self.rows.iter().map(|(_, row)| self.resample(row, &frame.x, width)).collect();
        let places: Vec<f64> = self.rows.iter().map(|&(y, _)| frame.y.share(y) * height as f64).collect();
        let (scale, ramp) = self.colours();
        let colour = |value: f64| match value {
            _ if !value.is_finite() => FAINT,
            _ => ramp.at(scale.share(if self.bar.log { value.abs() } else { value })),
        };
        let mut pixels = Vec::with_capacity(width * height);
        let mut previous = 0..0;
        for line in (0..height).rev() {
            let shown = shown_in(&places, line);
            if shown == previous {
                pixels.extend_from_within(pixels.len() - width..);
            } else {
                pixels.extend(
                    (0..width).map(|x| colour(strongest(rows[shown.clone()].iter().map(|row| row[x])))),
                );
            }
            previous = shown;
        }
        canvas.image(frame.area, width, pixels);
    }

    /// One value for each pixel. Where several fall in one, the strongest shows.
    fn resample(&self, row: &[Point], scale: &Scale, width: usize) -> Vec<f64> {
        let placed = row.iter().map(|&[x, value]| (scale.share(x) * width as f64, value));
        let (places, values): (Vec<f64>, Vec<f64>) = placed.filter(|(place, _)| place.is_finite()).unzip();
        let value_in = |pixel: usize| {
            let (shown, middle) = (shown_in(&places, pixel), pixel as f64 + 0.5);
            let after = places.partition_point(|&place| place < middle);
            let is_sparse = |after: usize| places[after] - places[after - 1] > 1.0;
            if self.continuous && shown.len() == 1 && (1..places.len()).contains(&after) && is_sparse(after) {
                let share = (middle - places[after - 1]) / (places[after] - places[after - 1]);
                return values[after - 1] * (1.0 - share) + values[after] * share;
            }
            strongest(values[shown].iter().copied())
        };
        (0..width).map(value_in).collect()
    }
}

/// The places that fall in a pixel, or else the nearest one.
fn shown_in(places: &[f64], pixel: usize) -> Range<usize> {
    let [start, end] = [pixel, pixel + 1].map(|edge| places.partition_point(|&place| place < edge as f64));
    if start < end || places.is_empty() {
        return start..end;
    }
    let middle = pixel as f64 + 0.5;
    let below_is_nearer =
        start == places.len() || (start > 0 && middle - places[start - 1] < places[start] - middle);
    if below_is_nearer { start - 1..start } else { start..start + 1 }
}

fn strongest(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(f64::NAN, |best, value| if best.is_nan() || value.abs() > best.abs() { value } else { best })
}
