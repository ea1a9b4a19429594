//! The layer that all pictures share: a title over a grid of panels, laid out on a canvas.

mod axis;
mod key;
mod map;
pub(super) mod numbers;
mod panel;
mod thin;
mod ticks;

use std::path::Path;

use super::canvas::colour::{GREY, INK};
use super::canvas::{Align, Area, Canvas, Point, font};
use super::style::{SIDES, Size, Style};
pub(super) use axis::{Axis, Extent, Scale, Ticks};
use bs_diagnostic::Result;
pub(super) use map::Map;
pub(super) use panel::{Frame, Panel, Series, Stroke};
pub(super) use thin::keep_peaks;
pub(super) use ticks::Ruler;

/// Font sizes.
pub(super) const SMALL: f64 = 12.0;
pub(super) const NORMAL: f64 = 13.5;
const LARGE: f64 = 16.0;

const MARGIN: f64 = 12.0;
const ABOVE_PANEL: f64 = 22.0;
const BELOW_PANEL: f64 = 40.0;
/// Room for half of the last label of a horizontal axis.
const LEAST_RIGHT: f64 = 12.0;

pub(super) struct Figure {
    /// Row by row.
    pub(super) panels: Vec<Panel>,
    pub(super) columns: usize,
    /// Small print at the foot.
    pub(super) notes: Vec<String>,
    /// The page that suits it, in page units.
    pub(super) page: Point,
    /// The smallest page on which it is still readable.
    pub(super) least_page: Point,
    /// Pixels in a page unit, unless the user gives a size.
    pub(super) zoom: f64,
}

impl Figure {
    pub(super) fn stack(panels: Vec<Panel>) -> Figure {
        Figure::grid(panels, 1)
    }

    pub(super) fn grid(panels: Vec<Panel>, columns: usize) -> Figure {
        let rows = panels.len().div_ceil(columns) as f64;
        let page = [(340.0 * columns as f64).max(800.0), (220.0 + 170.0 * rows).max(500.0)];
        let least_page = [180.0 + 300.0 * columns as f64, 150.0 + 125.0 * rows];
        Figure { panels, columns, notes: Vec::new(), page, least_page, zoom: 1.5 }
    }

    /// Gives `--log-x` and `--log-y` to the axes that they make sense on. In a map, colour takes the part of y.
    pub(super) fn with_log_axes(mut self, style: &Style) -> Figure {
        let measures = |axis: &Axis| matches!(axis.ticks, Ticks::Numbers | Ticks::Whole);
        for panel in self.panels.iter_mut().filter(|panel| !panel.true_shape) {
            panel.x.log |= style.log_x && measures(&panel.x);
            match &mut panel.map {
                Some(map) if style.log_y && measures(&map.bar) => map.bar.use_logarithms(),
                Some(_) => {}
                None => panel.y.log |= style.log_y && measures(&panel.y),
            }
        }
        if self.panels.iter().any(Panel::hides_values) {
            self.notes.push("Negative values are left out of logarithmic axes.".into());
        }
        self
    }

    pub(super) fn is_blank(&self) -> bool {
        self.panels.iter().all(|panel| panel.extents()[1].is_empty())
    }

    pub(super) fn save(self, path: &Path, title: &str, style: &Style) -> Result<()> {
        self.with_log_axes(style).draw(title, style).0.save(path)
    }

    /// Returns each panel's frame too, so that more can be drawn in it.
    pub(super) fn draw(&self, title: &str, style: &Style) -> (Canvas, Vec<Frame>) {
        let title = style.title.as_deref().unwrap_or(title);
        let mut canvas = self.canvas(title, style.size);
        let room = self.draw_title_and_notes(&mut canvas, title);
        let extents = self.extents();
        let mut frames = Vec::new();
        for column in 0..self.columns.min(self.panels.len()) {
            let width = room.width() / self.columns as f64;
            let left = room.left + width * column as f64;
            let gutter = if column + 1 < self.columns { 4.0 } else { 0.0 };
            let strip = Area { left, right: left + width - gutter, ..room };
            frames.push(self.draw_column(&mut canvas, column, strip, &extents));
        }
        let frames =
            (0..self.panels.len()).map(|index| frames[index % self.columns][index / self.columns]).collect();
        (canvas, frames)
    }

    fn rows(&self) -> usize {
        self.panels.len().div_ceil(self.columns).max(1)
    }

    /// Text grows with a larger picture, and shrinks in a smaller one only when it must.
    fn canvas(&self, title: &str, size: Option<Size>) -> Canvas {
        let Some(size) = size else {
            let zoom = self.zoom.min(f64::from(*SIDES.end()) / self.page[0].max(self.page[1]));
            let [width, height] = self.page.map(|side| (side * zoom).round() as u32);
            return Canvas::new(title, Size { width, height }, zoom);
        };
        let (width, height) = (f64::from(size.width), f64::from(size.height));
        let in_proportion = (width * height / (self.page[0] * self.page[1])).sqrt().max(1.0);
        Canvas::new(
            title,
            size,
            in_proportion.min(width / self.least_page[0]).min(height / self.least_page[1]),
        )
    }

    /// Returns the room that is left.
    fn draw_title_and_notes(&self, canvas: &mut Canvas, title: &str) -> Area {
        let page = canvas.page();
        let mut room = Area { left: MARGIN, top: 4.0, right: page.right - MARGIN, bottom: page.bottom - 8.0 };
        for line in font::wrap(title, LARGE, room.width(), 2) {
            canvas.text(&line, [page.centre()[0], room.top + 16.0], Align::Middle, LARGE, INK);
            room.top += 21.0;
        }
        for line in font::wrap(&self.notes.join(" "), SMALL, room.width(), 3).iter().rev() {
            canvas.text(line, [room.left, room.bottom - 6.0], Align::Start, SMALL, GREY);
            room.bottom -= 17.0;
        }
        room
    }

    /// Whether a panel leaves the labelling of its horizontal axis to the one below.
    fn shares_x(&self, index: usize) -> bool {
        let panel = &self.panels[index];
        let below = self.panels.get(index + self.columns);
        below.is_some_and(|below| below.x.label == panel.x.label && !panel.true_shape && self.is_full())
    }

    fn is_full(&self) -> bool {
        self.panels.len().is_multiple_of(self.columns)
    }

    fn extents(&self) -> Vec<[Extent; 2]> {
        let mut extents: Vec<_> = self.panels.iter().map(Panel::extents).collect();
        let sharing: Vec<usize> = (0..self.panels.len()).filter(|&index| self.shares_x(index)).collect();
        for &index in sharing.iter().chain(sharing.iter().rev()) {
            let both = extents[index][0].union(extents[index + self.columns][0]);
            (extents[index][0], extents[index + self.columns][0]) = (both, both);
        }
        extents
    }

    /// The top and bottom of each panel of a column, all equally high.
    fn stack_in(&self, strip: Area, members: &[usize]) -> Vec<Area> {
        let below = |index: usize| match self.panels.get(index) {
            Some(panel) if panel.is_bare() || self.shares_x(index) => 0.0,
            _ if self.panels.iter().all(Panel::is_bare) => 0.0,
            _ => BELOW_PANEL,
        };
        let above = ABOVE_PANEL + if self.panels[members[0]].heading.is_empty() { 0.0 } else { 12.0 };
        let gaps: f64 = (0..self.rows()).map(|row| above + below(members[0] + row * self.columns)).sum();
        let height = ((strip.height() - gaps) / self.rows() as f64).max(10.0);
        let mut next = strip.top;
        let place = |&index: &usize| {
            let top = next + above;
            next = top + height + below(index);
            Area { top, bottom: top + height, ..strip }
        };
        members.iter().map(place).collect()
    }

    fn draw_column(
        &self,
        canvas: &mut Canvas,
        column: usize,
        strip: Area,
        extents: &[[Extent; 2]],
    ) -> Vec<Frame> {
        let members: Vec<usize> = (column..self.panels.len()).step_by(self.columns).collect();
        let areas = self.stack_in(strip, &members);
        let (mut left, mut right) = (0.0_f64, LEAST_RIGHT);
        // Twice, because the labels of a panel of true shape depend on its width.
        for (&index, &area) in members.iter().zip(&areas).cycle().take(2 * members.len()) {
            let panel = &self.panels[index];
            right = right.max(key::width(panel, area.height(), 0.3 * strip.width()));
            if !panel.is_bare() {
                let frame = panel.frame(
                    Area { left: area.left + left, right: area.right - right, ..area },
                    extents[index],
                );
                left = left.max(panel.y_ruler(&frame).label_width() + 30.0);
            }
        }
        let draw = |(&index, area): (&usize, Area)| {
            let panel = &self.panels[index];
            let inner = Area {
                left: area.left + left,
                right: (area.right - right).max(area.left + left + 10.0),
                ..area
            };
            let frame = panel.frame(if panel.is_bare() { area } else { inner }, extents[index]);
            panel.draw(canvas, &frame, strip.left + 7.0, !self.shares_x(index));
            key::draw(canvas, panel, frame.area, right);
            if extents[index][1].is_empty() && panel.y.least.is_empty() && !panel.is_bare() {
                panel.say_why_empty(canvas, frame.area);
            }
            frame
        };
        members.iter().zip(areas).map(draw).collect()
    }
}
