//! One line or cloud of points.

use plotters::prelude::{Circle, Color, LineSeries};

use super::frame::{Chart, Frame};
use super::thin;
use crate::canvas::colour::{self, RGBColor};
use crate::canvas::{Backend, Drawn, Point, fine, pen};

/// Up to this many points of a line are marked with dots.
pub(crate) const FEW_POINTS: usize = 40;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stroke {
    Line,
    Dots,
    LineAndDots,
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
        if self.stroke == Stroke::Dots {
            let dots = thin::dots(&self.points, frame);
            // Smaller dots keep the fine structure of a large cloud.
            let radius = fine((30.0 / (dots.len() as f64).sqrt()).clamp(0.8, 3.0));
            let circle = |dot: Point| Circle::new(dot.into(), radius, colour.filled());
            return chart.draw_series(dots.into_iter().map(circle)).map(drop);
        }
        let line = |piece: Vec<Point>| {
            let is_dotted =
                self.stroke == Stroke::LineAndDots || piece.iter().all(|point| *point == piece[0]);
            let radius = if is_dotted { fine(2.0 * width) as u32 } else { 0 };
            LineSeries::new(piece.into_iter().map(Into::into), pen(colour, width)).point_size(radius)
        };
        chart.draw_series(thin::pieces(&self.points, frame).into_iter().flat_map(line)).map(drop)
    }
}

pub(super) fn coloured(all: &[Series]) -> impl Iterator<Item = (&Series, RGBColor)> {
    (0..).zip(all).map(|(index, series)| (series, series.colour.unwrap_or(colour::of_line(index, all.len()))))
}
