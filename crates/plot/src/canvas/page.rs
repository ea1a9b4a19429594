//! The page that plotters draws on.
//!
//! Our lengths are in page units, in which text is about 12 high whatever the size in pixels. Plotters
//! counts in whole numbers, so its "pixel" is a small part of a page unit, and the backends scale it.

use std::io;

use plotters::coord::Shift;
use plotters::prelude::{Color, DrawingArea, DrawingAreaErrorKind, DrawingBackend, RGBColor, ShapeStyle};
use tiny_skia::Pixmap;

use super::geometry::Area;

/// Plotters' units in a page unit.
pub(super) const FINENESS: f64 = 20.0;

/// Our bitmap backend, or plotters' SVG backend.
pub(crate) trait Backend: DrawingBackend<ErrorType = io::Error> {}
impl<B: DrawingBackend<ErrorType = io::Error>> Backend for B {}

/// A part of the page.
pub(crate) type Region<B> = DrawingArea<B, Shift>;
pub(crate) type Drawn<T = ()> = Result<T, DrawingAreaErrorKind<io::Error>>;
/// Pixels to stretch over an area, under all else. Plotters cannot do that, so they bypass it.
pub(crate) type Image = (Area, Pixmap);

#[derive(Clone, Copy)]
pub(crate) struct Page {
    pub(crate) pixels: [u32; 2],
    /// Pixels in a page unit.
    pub(crate) zoom: f64,
}

impl Page {
    pub(super) fn fine_size(&self) -> (u32, u32) {
        self.pixels.map(|side| fine(f64::from(side) / self.zoom) as u32).into()
    }
}

/// A length in plotters' units.
pub(crate) fn fine(length: f64) -> i32 {
    (length * FINENESS).round() as i32
}

/// A style for lines of `width`, and for filled dots.
pub(crate) fn pen(colour: RGBColor, width: f64) -> ShapeStyle {
    colour.filled().stroke_width(fine(width) as u32)
}

pub(crate) fn region_of<B: Backend>(page: &Region<B>, area: Area) -> Region<B> {
    page.clone().shrink((fine(area.left), fine(area.top)), (fine(area.width()), fine(area.height())))
}
