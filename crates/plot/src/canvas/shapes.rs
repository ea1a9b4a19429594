//! Plotters' elements in page units, for drawings that are not charts.

use plotters::prelude::{Circle, Color, PathElement, RGBColor, Rectangle};
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::font;
use super::geometry::{Area, Point};
use super::page::{Backend, FINENESS, Region, fine, pen};

/// The whole page, on either backend. Both write to memory, so these shapes cannot fail.
pub(crate) trait Canvas {
    fn area(&self) -> Area;
    fn line(&self, points: &[Point], colour: RGBColor, width: f64);
    fn dot(&self, centre: Point, colour: RGBColor, radius: f64);
    fn block(&self, area: Area, colour: RGBColor);
    /// `at` is level with the middle of a digit.
    fn text(&self, words: &str, at: Point, anchor: HPos, size: f64, colour: RGBColor);

    fn outline(&self, Area { left, top, right, bottom }: Area, colour: RGBColor, width: f64) {
        self.line(&[[left, top], [right, top], [right, bottom], [left, bottom], [left, top]], colour, width);
    }
}

impl<B: Backend> Canvas for Region<B> {
    fn area(&self) -> Area {
        let (x, y) = self.get_pixel_range();
        let in_page_units = |edge| f64::from(edge) / FINENESS;
        let [left, top, right, bottom] = [x.start, y.start, x.end, y.end].map(in_page_units);
        Area { left, top, right, bottom }
    }

    fn line(&self, points: &[Point], colour: RGBColor, width: f64) {
        if points.as_flattened().iter().all(|length| length.is_finite()) {
            let points = Vec::from_iter(points.iter().map(|&[x, y]| (fine(x), fine(y))));
            _ = self.draw(&PathElement::new(points, pen(colour, width)));
        }
    }

    fn dot(&self, [x, y]: Point, colour: RGBColor, radius: f64) {
        if x.is_finite() && y.is_finite() {
            _ = self.draw(&Circle::new((fine(x), fine(y)), fine(radius), colour.filled()));
        }
    }

    fn block(&self, area: Area, colour: RGBColor) {
        let corners = [(fine(area.left), fine(area.top)), (fine(area.right), fine(area.bottom))];
        _ = self.draw(&Rectangle::new(corners, colour.filled()));
    }

    fn text(&self, words: &str, [x, y]: Point, anchor: HPos, size: f64, colour: RGBColor) {
        if !words.is_empty() {
            let style = font::style(size, colour).pos(Pos::new(anchor, VPos::Center));
            _ = self.draw_text(
                &font::printable(words),
                &style,
                (fine(x), fine(y + font::DIGIT_SHIFT * size)),
            );
        }
    }
}
