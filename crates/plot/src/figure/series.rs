//! One line or cloud of points.

use plotters::prelude::{Circle, Color, LineSeries, Polygon, ShapeStyle};

use super::frame::{Chart, Frame};
use super::thin;
use crate::canvas::colour::{self, RGBColor};
use crate::canvas::{Backend, Drawn, Point, fine, pen};

/// Up to this many points of a line are marked with dots.
pub(crate) const FEW_POINTS: usize = 40;
const BAR_WIDTH: f64 = 9.0;
/// Breaks a line.
pub(crate) const GAP: Point = [f64::NAN; 2];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stroke {
    Line,
    Dots,
    LineAndDots,
    /// One of many lines behind a bold one.
    Thin,
    Bold,
    /// Shading. The points come in pairs, of the low and the high edge; a pair between two gaps is a bar.
    Band,
}

impl Stroke {
    /// The width and the opacity of its line, where an ordinary one has `width`.
    fn weight(self, width: f64) -> (f64, f64) {
        match self {
            Stroke::Thin => (0.7, 0.55),
            Stroke::Bold => (2.4, 1.0),
            Stroke::Band => (BAR_WIDTH, 0.2),
            Stroke::Line | Stroke::Dots | Stroke::LineAndDots => (width, 1.0),
        }
    }

    pub(super) fn pen(self, colour: RGBColor, width: f64) -> ShapeStyle {
        let (width, opacity) = self.weight(width);
        ShapeStyle { color: colour.mix(opacity), ..pen(colour, width) }
    }
}

/// Points in the order of their path, which breaks at any that cannot be shown.
#[derive(Clone)]
pub(crate) struct Series {
    /// For the legend, which leaves out a series without one.
    pub(crate) name: String,
    pub(crate) points: Vec<Point>,
    pub(crate) stroke: Stroke,
    /// Without one, its place in its panel decides.
    pub(crate) colour: Option<RGBColor>,
}

impl Series {
    pub(crate) fn line(name: impl Into<String>, points: Vec<Point>) -> Series {
        Series { name: name.into(), points, stroke: Stroke::Line, colour: None }
    }

    /// A line that shows its points if they are few.
    pub(crate) fn samples(name: impl Into<String>, points: Vec<Point>) -> Series {
        let stroke = if points.len() <= FEW_POINTS { Stroke::LineAndDots } else { Stroke::Line };
        Series { stroke, ..Series::line(name, points) }
    }

    /// The same, from left to right.
    pub(crate) fn sorted(name: impl Into<String>, mut points: Vec<Point>) -> Series {
        points.sort_by(|a, b| a[0].total_cmp(&b[0]));
        Series::samples(name, points)
    }

    pub(super) fn draw(
        &self,
        chart: &mut Chart<impl Backend>,
        frame: &Frame,
        colour: RGBColor,
        width: f64,
    ) -> Drawn {
        let style = self.stroke.pen(colour, width);
        if self.stroke == Stroke::Band {
            return self.draw_band(chart, frame, style);
        } else if self.stroke == Stroke::Dots {
            let dots = thin::dots(&self.points, frame);
            // Smaller dots keep the fine structure of a large cloud.
            let radius = fine((30.0 / (dots.len() as f64).sqrt()).clamp(0.8, 3.0));
            let circle = |dot: Point| Circle::new(dot.into(), radius, colour.filled());
            return chart.draw_series(dots.into_iter().map(circle)).map(drop);
        }
        let line = |piece: Vec<Point>| {
            let is_dotted =
                self.stroke == Stroke::LineAndDots || piece.iter().all(|point| *point == piece[0]);
            let radius = if is_dotted { fine(2.0 * self.stroke.weight(width).0) as u32 } else { 0 };
            LineSeries::new(piece.into_iter().map(Into::into), style).point_size(radius)
        };
        chart.draw_series(thin::pieces(&self.points, frame).into_iter().flat_map(line)).map(drop)
    }

    fn draw_band(&self, chart: &mut Chart<impl Backend>, frame: &Frame, style: ShapeStyle) -> Drawn {
        let is_hidden = |[_, high]: &[Point; 2]| !frame.place(*high).iter().all(|length| length.is_finite());
        // On a logarithmic axis, a low edge at or below zero lies beyond the frame.
        let floors = [&frame.x.scale, &frame.y.scale].map(|scale| scale.restore(scale.low));
        let within = |[x, y]: Point| (x.max(floors[0]), y.max(floors[1]));
        for piece in self.points.as_chunks().0.split(is_hidden).filter(|piece| !piece.is_empty()) {
            let piece = if let &[pair] = piece { &bar(pair, frame) } else { piece };
            let edges = piece.iter().map(|pair| pair[0]).chain(piece.iter().rev().map(|pair| pair[1]));
            chart.draw_series([Polygon::new(Vec::from_iter(edges.map(within)), style)])?;
        }
        Ok(())
    }
}

/// Two pairs of edges, either side of a band's lone pair.
fn bar(pair: [Point; 2], frame: &Frame) -> [[Point; 2]; 2] {
    let across = usize::from(pair[0][0] != pair[1][0]);
    let (scale, length) = [(frame.x.scale, frame.area.width()), (frame.y.scale, frame.area.height())][across];
    [-0.5, 0.5].map(|side| {
        pair.map(|mut point| {
            let share = scale.share(point[across]) + side * BAR_WIDTH / length;
            point[across] = scale.restore(scale.low + share * (scale.high - scale.low));
            point
        })
    })
}

pub(super) fn coloured(all: &[Series]) -> impl Iterator<Item = (&Series, RGBColor)> {
    (0..).zip(all).map(|(index, series)| (series, series.colour.unwrap_or(colour::of_line(index, all.len()))))
}
