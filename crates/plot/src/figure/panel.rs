//! One pair of axes and what is drawn between them.

use plotters::prelude::LabelAreaPosition;

use super::axis::{Axis, Scale, Ticks};
use super::extent::Extent;
use super::frame::Frame;
use super::legend::Legend;
use super::map::Map;
use super::ruler::Ruler;
use super::series::{GAP, Series, Stroke, coloured};
use super::thin;
use crate::canvas::colour::GREY;
use crate::canvas::font::{self, SMALL};
use crate::canvas::{Area, Backend, Canvas, Drawn, HPos, Point, Region};

#[derive(Default)]
pub(crate) struct Panel {
    pub(crate) heading: String,
    pub(crate) x: Axis,
    pub(crate) y: Axis,
    pub(crate) series: Vec<Series>,
    pub(crate) map: Option<Map>,
    /// A unit is as long on both axes.
    pub(crate) true_shape: bool,
}

impl Panel {
    pub(crate) fn new(x: Axis, y: Axis, series: Vec<Series>) -> Panel {
        Panel { x, y, series, ..Panel::default() }
    }

    /// Blank, for a drawing.
    pub(crate) fn bare() -> Panel {
        Panel::new(Axis::hidden(), Axis::hidden(), Vec::new())
    }

    /// With its axes exchanged.
    pub(crate) fn turned(mut self) -> Panel {
        std::mem::swap(&mut self.x, &mut self.y);
        self.series.iter_mut().flat_map(|series| &mut series.points).for_each(|point| point.reverse());
        self
    }

    pub(super) fn is_bare(&self) -> bool {
        self.x.ticks == Ticks::Hidden
    }

    fn points(&self) -> impl Iterator<Item = Point> {
        let rows = self.map.iter().flat_map(|map| &map.rows);
        let cells = rows.flat_map(|(y, row)| row.iter().map(|point| [point[0], *y]));
        self.series.iter().flat_map(|series| series.points.iter().copied()).chain(cells)
    }

    /// Of what each axis can show.
    pub(super) fn extents(&self) -> [Extent; 2] {
        let points = || self.points().filter(|point| self.x.can_show(point[0]));
        let heights = points().map(|point| point[1]).filter(|&y| self.y.can_show(y));
        [Extent::of(points().map(|point| point[0])), Extent::of(heights)]
    }

    pub(crate) fn is_blank(&self) -> bool {
        !self.points().any(|[x, y]| self.x.can_show(x) && self.y.can_show(y))
    }

    /// Whether a logarithmic axis hides more than a start from zero.
    pub(super) fn hides_values(&self) -> bool {
        self.points().any(|[x, y]| (self.x.log && x < 0.0) || (self.y.log && y < 0.0))
    }

    pub(super) fn frame(&self, area: Area, [x, y]: [Extent; 2]) -> Frame {
        let (scales, size) =
            ([Scale::new(&self.x, x), Scale::new(&self.y, y)], [area.width(), area.height()]);
        let [x, y] = if self.true_shape { Scale::equalise(scales, size) } else { scales };
        let x = Ruler::new(x, &self.x.ticks, area.width(), true);
        Frame { area, x, y: Ruler::new(y, &self.y.ticks, area.height(), false) }
    }

    /// Of its colour bar or its legend, which must leave most of `cell` to the chart.
    pub(super) fn key_width(&self, cell: Area) -> f64 {
        match &self.map {
            Some(map) => map.key_width(cell.height()).min(0.4 * cell.width()),
            None => Legend::new(&self.series, cell.height()).width().min(0.35 * cell.width()),
        }
    }

    /// `y_room` is the width left of the frame. Only the lowest panel of a stack `labels_x`.
    pub(super) fn draw(
        &self,
        page: &Region<impl Backend>,
        frame: &Frame,
        y_room: f64,
        labels_x: bool,
        has_grid: bool,
    ) -> Drawn {
        let y_labels = (&*self.y.label, LabelAreaPosition::Left, y_room);
        let mut chart = frame.chart(page, labels_x.then_some(&self.x.label), y_labels, has_grid)?;
        let width = if self.series.len() > 10 { 1.0 } else { 1.5 };
        let mut layers = Vec::from_iter(coloured(&self.series));
        layers.sort_by_key(|(series, _)| (series.stroke != Stroke::Band, series.stroke != Stroke::Thin));
        layers.into_iter().try_for_each(|(series, colour)| series.draw(&mut chart, frame, colour, width))?;
        if self.is_blank() && self.y.least.is_empty() {
            let any = self.points().any(|[x, y]| x.is_finite() && y.is_finite());
            let reason = if any { "no values above zero for a logarithmic axis" } else { "no values" };
            let reason = font::fit(reason, SMALL, frame.area.width());
            page.text(&reason, frame.area.centre(), HPos::Center, SMALL, GREY);
        }
        Ok(())
    }
}

/// The parts of a path that show on a full page, with gaps between them. It still ends where it did.
pub(crate) fn visible_path(points: &[Point]) -> Vec<Point> {
    let extents = [0, 1].map(|axis| Extent::of(points.iter().map(|point| point[axis])));
    let frame = Panel::bare().frame(Area::around([400.0, 250.0], 800.0, 500.0), extents);
    let mut path = thin::pieces(points, &frame).join(&GAP);
    path.extend(points.last().into_iter().flat_map(|&last| [GAP, last]));
    path
}
