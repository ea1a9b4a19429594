//! A list of plain shapes on a page, and the files that it becomes.
//!
//! Lengths are in page units, in which text is about 12 high whatever the size in pixels. `y` points down.

mod bitmap;
pub(super) mod colour;
pub(super) mod font;
mod gif;
mod svg;

use std::path::Path;

use super::style::Size;
use bs_diagnostic::Result;
use bs_formats::output::write_atomically;
use colour::Colour;
pub(super) use gif::write_gif;

pub(super) type Point = [f64; 2];

pub(super) fn between(from: Point, to: Point, share: f64) -> Point {
    [0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis]))
}

pub(super) fn distance(from: Point, to: Point) -> f64 {
    libm::hypot(to[0] - from[0], to[1] - from[1])
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Area {
    pub(super) left: f64,
    pub(super) top: f64,
    pub(super) right: f64,
    pub(super) bottom: f64,
}

impl Area {
    pub(super) fn around([x, y]: Point, width: f64, height: f64) -> Area {
        Area {
            left: x - width / 2.0,
            top: y - height / 2.0,
            right: x + width / 2.0,
            bottom: y + height / 2.0,
        }
    }

    pub(super) fn width(&self) -> f64 {
        self.right - self.left
    }

    pub(super) fn height(&self) -> f64 {
        self.bottom - self.top
    }

    pub(super) fn centre(&self) -> Point {
        between([self.left, self.top], [self.right, self.bottom], 0.5)
    }
}

/// Where a text lies along its line, relative to the point given.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Align {
    Start,
    Middle,
    End,
    /// Centred, and read from the bottom up.
    Upright,
}

#[derive(Clone)]
enum Shape {
    Line { points: Vec<Point>, colour: Colour, width: f64 },
    Dot { centre: Point, colour: Colour, radius: f64 },
    Block { area: Area, colour: Colour },
}

#[derive(Clone)]
struct Text {
    words: String,
    /// At half the height of a digit.
    at: Point,
    align: Align,
    size: f64,
    colour: Colour,
}

/// Rows of pixels from the top down, stretched over `area`.
#[derive(Clone)]
struct Image {
    area: Area,
    columns: usize,
    pixels: Vec<Colour>,
}

/// Images lie under shapes, and shapes under texts.
#[derive(Clone)]
pub(super) struct Canvas {
    /// In full, even where the page has to shorten it.
    title: String,
    size: Size,
    /// Pixels in a page unit.
    zoom: f64,
    images: Vec<Image>,
    shapes: Vec<Shape>,
    texts: Vec<Text>,
}

impl Canvas {
    pub(super) fn new(title: &str, size: Size, zoom: f64) -> Canvas {
        let title = font::printable(title);
        Canvas { title, size, zoom, images: Vec::new(), shapes: Vec::new(), texts: Vec::new() }
    }

    pub(super) fn page(&self) -> Area {
        let [right, bottom] = [self.size.width, self.size.height].map(|side| f64::from(side) / self.zoom);
        Area { left: 0.0, top: 0.0, right, bottom }
    }

    pub(super) fn zoom(&self) -> f64 {
        self.zoom
    }

    /// Ends and corners are round.
    pub(super) fn line(&mut self, points: impl Into<Vec<Point>>, colour: Colour, width: f64) {
        self.shapes.push(Shape::Line { points: points.into(), colour, width });
    }

    pub(super) fn dot(&mut self, centre: Point, colour: Colour, radius: f64) {
        self.shapes.push(Shape::Dot { centre, colour, radius });
    }

    pub(super) fn block(&mut self, area: Area, colour: Colour) {
        self.shapes.push(Shape::Block { area, colour });
    }

    pub(super) fn outline(&mut self, area: Area, colour: Colour, width: f64) {
        let Area { left, top, right, bottom } = area;
        self.line([[left, top], [right, top], [right, bottom], [left, bottom], [left, top]], colour, width);
    }

    pub(super) fn image(&mut self, area: Area, columns: usize, pixels: Vec<Colour>) {
        self.images.push(Image { area, columns, pixels });
    }

    pub(super) fn text(&mut self, words: &str, at: Point, align: Align, size: f64, colour: Colour) {
        if !words.is_empty() {
            self.texts.push(Text { words: font::printable(words), at, align, size, colour });
        }
    }

    /// SVG if the name says so, else PNG.
    pub(super) fn save(&self, path: &Path) -> Result<()> {
        let is_svg = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg"));
        write_atomically(path, |out| {
            if is_svg {
                out.write_all(svg::document(self)?.as_bytes())
            } else {
                bitmap::write_png(out, self.size.width as usize, &bitmap::pixels(self, 3)?)
            }
        })
    }
}
