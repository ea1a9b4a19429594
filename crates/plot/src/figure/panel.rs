//! One pair of axes and what is drawn between them.

use super::axis::{Axis, Extent, Scale, Ticks};
use super::map::Map;
use super::ticks::Ruler;
use super::{NORMAL, SMALL, thin};
use crate::canvas::colour::{self, Colour, GREY, GRID, INK};
use crate::canvas::{Align, Area, Canvas, Point, font};

pub(super) const TICK: f64 = 4.0;
pub(super) const RULE: f64 = 0.8;

#[derive(Clone, Copy, PartialEq)]
pub enum Stroke {
    Line,
    Dots,
    LineAndDots,
}

/// Points in the order of their path, which breaks at any that cannot be shown.
#[derive(Clone)]
pub struct Series {
    /// For the legend, which leaves out a series without one.
    pub name: String,
    pub points: Vec<Point>,
    pub stroke: Stroke,
    /// Without one, its place in its panel decides.
    pub colour: Option<Colour>,
}

impl Series {
    pub fn line(name: impl Into<String>, points: Vec<Point>) -> Series {
        Series { name: name.into(), points, stroke: Stroke::Line, colour: None }
    }

    /// A line that shows its points if they are few.
    pub fn samples(name: impl Into<String>, points: Vec<Point>) -> Series {
        let stroke = if points.len() <= 40 { Stroke::LineAndDots } else { Stroke::Line };
        Series { stroke, ..Series::line(name, points) }
    }

    pub(super) fn colour_among(&self, index: usize, count: usize) -> Colour {
        self.colour.unwrap_or_else(|| colour::of_line(index, count))
    }
}

#[derive(Default)]
pub struct Panel {
    pub heading: String,
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
    pub map: Option<Map>,
    /// A unit is as long on both axes.
    pub true_shape: bool,
}

/// A panel's place on the page.
#[derive(Clone, Copy)]
pub struct Frame {
    pub area: Area,
    pub(super) x: Scale,
    pub(super) y: Scale,
}

impl Frame {
    pub fn place(&self, [x, y]: Point) -> Point {
        [self.across(self.x.share(x)), self.up(self.y.share(y))]
    }

    fn across(&self, share: f64) -> f64 {
        self.area.left + share * self.area.width()
    }

    fn up(&self, share: f64) -> f64 {
        self.area.bottom - share * self.area.height()
    }

    pub fn draw(&self, canvas: &mut Canvas, all: &[Series]) {
        for (index, series) in all.iter().enumerate() {
            let colour = series.colour_among(index, all.len());
            let points: Vec<Point> = series.points.iter().map(|&point| self.place(point)).collect();
            if series.stroke == Stroke::Dots {
                let dots = thin::dots(&points, self.area);
                // Smaller dots keep the fine structure of a large cloud.
                let radius = (30.0 / (dots.len() as f64).sqrt()).clamp(0.8, 3.0);
                dots.into_iter().for_each(|dot| canvas.dot(dot, colour, radius));
                continue;
            }
            for piece in thin::pieces(&points, self.area) {
                draw_stroke(canvas, piece, series.stroke, colour, if all.len() > 10 { 1.0 } else { 1.5 });
            }
        }
    }
}

pub(super) fn draw_stroke(
    canvas: &mut Canvas,
    points: Vec<Point>,
    stroke: Stroke,
    colour: Colour,
    width: f64,
) {
    if points.iter().all(|point| *point == points[0]) {
        return canvas.dot(points[0], colour, 2.0 * width);
    }
    if stroke != Stroke::Line {
        points.iter().for_each(|&point| canvas.dot(point, colour, 2.0 * width));
    }
    if stroke != Stroke::Dots {
        canvas.line(points, colour, width);
    }
}

impl Panel {
    pub fn new(x: Axis, y: Axis, series: Vec<Series>) -> Panel {
        Panel { x, y, series, ..Panel::default() }
    }

    /// Blank, for a drawing.
    pub fn bare() -> Panel {
        Panel::new(Axis::hidden(), Axis::hidden(), Vec::new())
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
        let mut extents = [Extent::default(); 2];
        for [x, y] in self.points().filter(|point| self.x.can_show(point[0])) {
            extents[0].include(x);
            if self.y.can_show(y) {
                extents[1].include(y);
            }
        }
        extents
    }

    /// Whether a logarithmic axis hides more than a start from zero.
    pub(super) fn hides_values(&self) -> bool {
        (self.x.log || self.y.log)
            && self.points().any(|[x, y]| (self.x.log && x < 0.0) || (self.y.log && y < 0.0))
    }

    pub(super) fn frame(&self, area: Area, [x, y]: [Extent; 2]) -> Frame {
        let scales = [Scale::new(&self.x, x), Scale::new(&self.y, y)];
        let [x, y] =
            if self.true_shape { Scale::equalise(scales, [area.width(), area.height()]) } else { scales };
        Frame { area, x, y }
    }

    pub(super) fn y_ruler(&self, frame: &Frame) -> Ruler {
        Ruler::new(&frame.y, &self.y.ticks, frame.area.height(), false)
    }

    /// `label_at` is the `x` of the vertical axis's label. Only the lowest of a stack labels its other axis.
    pub(super) fn draw(&self, canvas: &mut Canvas, frame: &Frame, label_at: f64, lowest: bool) {
        let area = frame.area;
        let (across, up) = (Ruler::new(&frame.x, &self.x.ticks, area.width(), true), self.y_ruler(frame));
        let heading = font::fit(&self.heading, NORMAL, area.width() - 2.0 * font::width(&up.note, SMALL));
        canvas.text(&heading, [area.centre()[0], area.top - 11.0], Align::Middle, NORMAL, INK);
        if self.is_bare() {
            return;
        }
        match &self.map {
            Some(map) => map.draw(canvas, frame),
            None => draw_grid(canvas, frame, &across, &up),
        }
        frame.draw(canvas, &self.series);
        canvas.outline(area, INK, RULE);
        self.draw_x_axis(canvas, frame, &across, lowest);
        draw_upright_ruler(canvas, area, &up, Align::End);
        draw_upright_label(canvas, &self.y.label, label_at, area);
    }

    pub(super) fn say_why_empty(&self, canvas: &mut Canvas, area: Area) {
        let any = self.points().any(|[x, y]| x.is_finite() && y.is_finite());
        let reason = if any { "no values above zero for a logarithmic axis" } else { "no values" };
        canvas.text(&font::fit(reason, SMALL, area.width()), area.centre(), Align::Middle, SMALL, GREY);
    }

    fn draw_x_axis(&self, canvas: &mut Canvas, frame: &Frame, ruler: &Ruler, labelled: bool) {
        let area = frame.area;
        for (share, length) in tick_marks(ruler) {
            let x = frame.across(share);
            canvas.line([[x, area.bottom], [x, area.bottom + length]], INK, RULE);
        }
        if !labelled {
            return;
        }
        for (share, label) in &ruler.labels {
            let x = frame.across(*share).min(canvas.page().right - font::width(label, SMALL) / 2.0 - 2.0);
            canvas.text(label, [x, area.bottom + 14.0], Align::Middle, SMALL, INK);
        }
        let label =
            font::fit(&self.x.label, NORMAL, area.width() - 2.0 * font::width(&ruler.note, SMALL) - 8.0);
        canvas.text(&label, [area.centre()[0], area.bottom + 33.0], Align::Middle, NORMAL, INK);
        canvas.text(&ruler.note, [area.right, area.bottom + 33.0], Align::End, SMALL, INK);
    }
}

fn tick_marks(ruler: &Ruler) -> impl Iterator<Item = (f64, f64)> {
    let minor = ruler.minor.iter().map(|&share| (share, TICK / 2.0));
    ruler.labels.iter().map(|&(share, _)| (share, TICK)).chain(minor)
}

fn draw_grid(canvas: &mut Canvas, frame: &Frame, across: &Ruler, up: &Ruler) {
    let area = frame.area;
    for x in across.labels.iter().map(|&(share, _)| frame.across(share)) {
        canvas.line([[x, area.top], [x, area.bottom]], GRID, RULE);
    }
    for y in up.labels.iter().map(|&(share, _)| frame.up(share)) {
        canvas.line([[area.left, y], [area.right, y]], GRID, RULE);
    }
}

/// On the left of `area` for labels that `End` there, else on its right.
pub(super) fn draw_upright_ruler(canvas: &mut Canvas, area: Area, ruler: &Ruler, align: Align) {
    let (edge, outwards) = if align == Align::End { (area.left, -1.0) } else { (area.right, 1.0) };
    let up = |share: f64| area.bottom - share * area.height();
    for (share, length) in tick_marks(ruler) {
        canvas.line([[edge, up(share)], [edge + outwards * length, up(share)]], INK, RULE);
    }
    for (share, label) in &ruler.labels {
        canvas.text(label, [edge + outwards * (TICK + 3.0), up(*share)], align, SMALL, INK);
    }
    canvas.text(&ruler.note, [area.left, area.top - 11.0], Align::Start, SMALL, INK);
}

/// A long label shrinks a little before it is cut.
pub(super) fn draw_upright_label(canvas: &mut Canvas, label: &str, x: f64, beside: Area) {
    let room = beside.height() + 14.0;
    let size = (NORMAL * room / font::width(label, NORMAL)).clamp(0.75 * NORMAL, NORMAL);
    canvas.text(&font::fit(label, size, room), [x, beside.centre()[1]], Align::Upright, size, INK);
}
