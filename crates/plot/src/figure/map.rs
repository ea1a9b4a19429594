//! Values over a plane, as colours. They are an image, since plotters' rectangles would be too many for SVG.

use std::ops::Range;

use plotters::prelude::{DrawingAreaErrorKind, LabelAreaPosition};
use tiny_skia::{IntSize, Pixmap};

use super::axis::{Axis, Scale, Ticks};
use super::extent::Extent;
use super::frame::{Frame, Y_LABEL};
use super::ruler::Ruler;
use crate::canvas::colour::{self, FAINT, RGBColor};
use crate::canvas::font::{self, SMALL};
use crate::canvas::{Area, Backend, Drawn, Image, Point, Region};

/// No data are this fine, however large the picture.
const MOST_PIXELS: f64 = 2000.0;
/// How far below the peak logarithmic colours reach.
const LOG_DEPTH: f64 = 1e-8;
/// A dip below zero of this share of the peak is not worth half of the colours.
const RIPPLE: f64 = 0.02;
const BAR_WIDTH: f64 = 13.0;

pub(crate) struct Map {
    /// Each row's `y` and its values along `x`, both rising.
    pub(crate) rows: Vec<(f64, Vec<Point>)>,
    /// Whether values blend along `x`, as in time, or fill a cell each.
    pub(crate) continuous: bool,
    /// The colour bar. A logarithmic one shows magnitudes.
    pub(crate) bar: Axis,
}

pub(crate) struct Colours {
    scale: Scale,
    ramp: Vec<RGBColor>,
    /// Whether they lie either side of zero.
    pub(crate) is_signed: bool,
}

impl Colours {
    /// From 0 to 1, up the colour bar.
    pub(crate) fn level(&self, value: f64) -> f64 {
        self.scale.share(if self.scale.log { value.abs() } else { value }).clamp(0.0, 1.0)
    }

    pub(crate) fn at(&self, level: f64) -> RGBColor {
        self.ramp[(255.0 * level + 0.5) as u8 as usize]
    }
}

impl Map {
    /// Only a colour bar, for values within its `least` that something else draws.
    pub(crate) fn key_only(bar: Axis) -> Map {
        Map { rows: Vec::new(), continuous: false, bar }
    }

    /// The scale of the colours, and whether it lies either side of zero.
    fn scale(&self) -> (Scale, bool) {
        let least = [self.bar.least.low, self.bar.least.high];
        let values = || self.rows.iter().flat_map(|(_, row)| row).map(|point| point[1]).chain(least);
        let mut extent = Extent::of(values());
        let peak = extent.magnitude();
        let signed = !self.bar.log && (extent.low < -RIPPLE * peak || peak == 0.0);
        if signed {
            extent = Extent::of([-peak, peak]);
        } else if self.bar.log {
            let crossing = (least[0] < 0.0 && least[1] > 0.0).then_some(0.0);
            let sizes =
                values().chain(crossing).map(|value| value.abs().clamp(peak * LOG_DEPTH, f64::INFINITY));
            extent = Extent::of(sizes.filter(|&size| size > 0.0));
        }
        (Scale::new(&Axis { tight: true, least: Extent::default(), ..self.bar.clone() }, extent), signed)
    }

    pub(crate) fn colours(&self) -> Colours {
        let (scale, is_signed) = self.scale();
        Colours { scale, ramp: colour::ramp(is_signed), is_signed }
    }

    /// Of the colour bar with its labels.
    pub(super) fn key_width(&self, height: f64) -> f64 {
        let ruler = Ruler::new(self.scale().0, &self.bar.ticks, height, false);
        (BAR_WIDTH + Y_LABEL + ruler.label_width()).max(font::width(&ruler.note, SMALL))
    }

    /// The colour bar goes at the left of `key`.
    pub(super) fn draw(
        &self,
        page: &Region<impl Backend>,
        frame: &Frame,
        key: Area,
        zoom: f64,
        put: &mut dyn FnMut(Image),
    ) -> Drawn {
        let colours = self.colours();
        let colour = |value: f64| if value.is_finite() { colours.at(colours.level(value)) } else { FAINT };
        let size = [frame.area.width(), frame.area.height()]
            .map(|side| (side * zoom).clamp(1.0, MOST_PIXELS) as usize);
        if !self.rows.is_empty() {
            put(image(frame.area, size, self.pixels(frame, size).into_iter().map(colour))?);
        }
        let Colours { scale, ramp, .. } = colours;

        let area = Area { right: key.left + BAR_WIDTH, ..key };
        put(image(area, [1, ramp.len()], ramp.into_iter().rev())?);
        let [x, y] =
            [&Ticks::Hidden, &self.bar.ticks].map(|ticks| Ruler::new(scale, ticks, area.height(), false));
        let labels = (&*self.bar.label, LabelAreaPosition::Right, Y_LABEL + y.label_width());
        Frame { area, x, y }.chart(page, None, labels, false).map(drop)
    }

    /// A value for each pixel, from the top down. Where several fall in one, the strongest shows.
    fn pixels(&self, frame: &Frame, [width, height]: [usize; 2]) -> Vec<f64> {
        let rows = Vec::from_iter(self.rows.iter().map(|(_, row)| self.resample(row, &frame.x.scale, width)));
        let places = Vec::from_iter(self.rows.iter().map(|&(y, _)| frame.y.scale.share(y) * height as f64));
        let shown = (0..height).rev().map(|line| &rows[shown_in(&places, line)]);
        shown.flat_map(|rows| (0..width).map(|x| strongest(rows.iter().map(|row| row[x])))).collect()
    }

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

fn image(area: Area, [width, height]: [usize; 2], colours: impl Iterator<Item = RGBColor>) -> Drawn<Image> {
    let bytes = colours.flat_map(|RGBColor(red, green, blue)| [red, green, blue, u8::MAX]).collect();
    let pixmap = IntSize::from_wh(width as u32, height as u32).and_then(|size| Pixmap::from_vec(bytes, size));
    Ok((area, pixmap.ok_or(DrawingAreaErrorKind::LayoutError)?))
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

pub(crate) fn strongest(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(f64::NAN, |best, value| if best.is_nan() || value.abs() > best.abs() { value } else { best })
}
