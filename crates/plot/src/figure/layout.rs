//! A figure: a title over a grid of panels, with notes at the foot.

use std::io;
use std::path::Path;

use bs_diagnostic::Result;
use bs_formats::output::write_atomically;
use tiny_skia::Pixmap;

use super::axis::{Axis, Ticks};
use super::frame::Frame;
use super::grid;
use super::legend::Legend;
use super::panel::Panel;
use crate::canvas::colour::{GREY, INK};
use crate::canvas::font::{self, LARGE, NORMAL, SMALL};
use crate::canvas::{Backend, Canvas, Drawn, HPos, Image, Page, Point, Region, fine, raster, svg};
use crate::style::{SIDES, Size, Style};

const MARGIN: f64 = 12.0;

/// Adds to a figure's charts, and is given each panel's frame.
type Drawing<'a> = &'a dyn Fn(&dyn Canvas, &[Frame]);
/// Gives an image to fill a panel, if it has one. It is given the panel's number, its frame, and the pixels in a page unit.
type Backdrop<'a> = &'a dyn Fn(usize, &Frame, f64) -> Option<Pixmap>;

/// What a picture adds to its charts.
#[derive(Clone, Copy)]
pub(crate) struct Layers<'a> {
    pub(crate) under: Backdrop<'a>,
    pub(crate) over: Drawing<'a>,
}

pub(crate) struct Figure {
    /// Row by row.
    pub(crate) panels: Vec<Panel>,
    columns: usize,
    /// Whether panels whose horizontal axes have one label may share that axis.
    may_share_x: bool,
    /// Small print at the foot.
    pub(crate) notes: Vec<String>,
    /// The page that suits it, in page units.
    pub(crate) page: Point,
    /// The smallest page on which it is still readable.
    pub(crate) least_page: Point,
}

impl Figure {
    pub(crate) fn grid(panels: Vec<Panel>, columns: usize) -> Figure {
        let rows = panels.len().div_ceil(columns) as f64;
        let page = [(340.0 * columns as f64).max(800.0), (220.0 + 170.0 * rows).max(500.0)];
        let least_page = [180.0 + 300.0 * columns as f64, 150.0 + 125.0 * rows];
        Figure { panels, columns, may_share_x: true, notes: Vec::new(), page, least_page }
    }

    /// Each panel has axes of its own, and is about as tall as it is wide.
    pub(crate) fn side_by_side(panels: Vec<Panel>) -> Figure {
        let columns = if panels.len() == 4 { 2 } else { panels.len().clamp(1, 3) };
        let rows = panels.len().div_ceil(columns) as f64;
        let page = [(120.0 + 320.0 * columns as f64).max(800.0), (60.0 + 270.0 * rows).max(500.0)];
        Figure { page, ..Figure::grid(panels, columns) }.with_own_axes()
    }

    pub(crate) fn with_own_axes(self) -> Figure {
        Figure { may_share_x: false, ..self }
    }

    /// For panels that all have the same legend.
    pub(crate) fn with_one_legend_a_row(mut self) -> Figure {
        let columns = self.columns;
        for (_, panel) in self.panels.iter_mut().enumerate().filter(|(index, _)| (index + 1) % columns != 0) {
            panel.series.iter_mut().for_each(|series| series.name.clear());
        }
        self
    }

    /// Gives `--log-x` and `--log-y` to the axes that they make sense on. In a map, colour takes the part of y.
    pub(crate) fn with_log_axes(mut self, style: &Style) -> Figure {
        let measures = |axis: &Axis| matches!(axis.ticks, Ticks::Numbers | Ticks::Whole);
        for panel in &mut self.panels {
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

    pub(crate) fn save(&self, path: &Path, title: &str, style: &Style) -> Result<()> {
        self.save_with(path, title, style, &|_, _| {})
    }

    pub(crate) fn save_with(&self, path: &Path, title: &str, style: &Style, drawing: Drawing) -> Result<()> {
        self.save_layers(path, title, style, Layers { under: &|_, _, _| None, over: drawing })
    }

    /// As SVG if the name says so, else as PNG. The style's title replaces `title`.
    pub(crate) fn save_layers(&self, path: &Path, title: &str, style: &Style, layers: Layers) -> Result<()> {
        let (title, page) = (style.title.as_deref().unwrap_or(title), self.page_of(style.size, 1.5));
        write_atomically(path, |out| {
            if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg")) {
                return svg::write(out, page, title, |root, put| self.draw(root, page, put, title, layers));
            }
            let pixmap = raster::paint(page, |root, put| self.draw(root, page, put, title, layers))?;
            out.write_all(&pixmap.encode_png()?)
        })
    }

    /// As one frame of a film, which has fewer pixels than a still picture to keep the file small.
    pub(crate) fn film_frame(&self, title: &str, style: &Style, layers: Layers) -> io::Result<Pixmap> {
        let (title, page) = (style.title.as_deref().unwrap_or(title), self.page_of(style.size, 1.0));
        raster::paint(page, |root, put| self.draw(root, page, put, title, layers))
    }

    /// Text grows with a larger picture, and shrinks in a smaller one only when it must.
    fn page_of(&self, size: Option<Size>, usual_zoom: f64) -> Page {
        let Some(Size(pixels)) = size else {
            let zoom = usual_zoom.min(f64::from(*SIDES.end()) / self.page[0].max(self.page[1]));
            return Page { pixels: self.page.map(|side| (side * zoom).round() as u32), zoom };
        };
        let [width, height] = pixels.map(f64::from);
        let in_proportion = (width * height / (self.page[0] * self.page[1])).sqrt().max(1.0);
        Page { pixels, zoom: in_proportion.min(width / self.least_page[0]).min(height / self.least_page[1]) }
    }

    fn draw(
        &self,
        root: &Region<impl Backend>,
        page: Page,
        put: &mut dyn FnMut(Image),
        title: &str,
        layers: Layers,
    ) -> Drawn {
        let mut room = root.margin(fine(4.0), fine(6.0), fine(MARGIN), fine(MARGIN));
        for line in font::wrap(title, LARGE, room.area().width(), 2) {
            room = room.margin(fine(9.5), 0, 0, 0).titled(&line, font::style(LARGE, INK))?;
            room = room.margin(fine(-5.0), 0, 0, 0);
        }
        for line in font::wrap(&self.notes.join(" "), SMALL, room.area().width(), 3).iter().rev() {
            root.text(line, [MARGIN, room.area().bottom - 7.0], HPos::Left, SMALL, GREY);
            room = room.margin(0, fine(17.0), 0, 0);
        }
        let mut frames = Vec::new();
        for (panel, cell) in
            self.panels.iter().zip(grid::cells(&room, &self.panels, self.columns, self.may_share_x))
        {
            let (frame, area) = (&cell.frame, cell.frame.area);
            let heading = font::fit(&panel.heading, NORMAL, area.width());
            root.text(&heading, [area.centre()[0], frame.headline()], HPos::Center, NORMAL, INK);
            let backdrop = (layers.under)(frames.len(), frame, page.zoom);
            let has_grid = backdrop.is_none() && panel.map.is_none();
            backdrop.into_iter().for_each(|image| put((area, image)));
            if let Some(map) = &panel.map {
                map.draw(root, frame, cell.key, page.zoom, put)?;
            }
            if !panel.is_bare() {
                panel.draw(root, frame, cell.y_room, cell.labels_x, has_grid)?;
                Legend::new(&panel.series, area.height()).draw(root, cell.key)?;
            }
            frames.push(cell.frame);
        }
        (layers.over)(root, &frames);
        Ok(())
    }
}
