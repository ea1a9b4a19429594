//! What lies under plotters: the page and its units, colours, the typeface, and the PNG, SVG and GIF files.

pub(crate) mod colour;
pub(crate) mod depth;
pub(crate) mod font;
mod geometry;
pub(crate) mod gif;
mod page;
pub(crate) mod raster;
mod shapes;
pub(crate) mod svg;

pub(crate) use geometry::{Area, Point, between, distance};
pub(crate) use page::{Backend, Drawn, Image, Page, Region, fine, pen, region_of};
pub(crate) use plotters::style::text_anchor::HPos;
pub(crate) use shapes::Canvas;
