//! A backend for plotters on tiny-skia. Plotters' own bitmaps have jagged lines and unevenly spaced letters.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;

use ab_glyph::Font;
use plotters_backend::text_anchor::{HPos, VPos};
use plotters_backend::{BackendColor, BackendCoord, BackendStyle, BackendTextStyle, DrawingBackend};
use tiny_skia::{FillRule, LineCap, LineJoin, Paint, Path, PathBuilder, Pixmap, Stroke, Transform};

use super::colour::{RGBColor, mix};
use super::font::{self, FACE, SIZE_RATIO, UNITS_PER_EM};
use super::page::{Drawn, FINENESS, Image, Page, Region};

/// Filling takes time in the square of a path's crossings, so a long line is stroked in parts.
const POINTS_PER_STROKE: usize = 32;

type Painted = Result<(), plotters_backend::DrawingErrorKind<io::Error>>;

pub(crate) struct Raster {
    page: Page,
    pixmap: Pixmap,
    /// Pixels in one of plotters' units.
    scale: f32,
}

pub(crate) fn paint(
    page: Page,
    draw: impl FnOnce(&Region<Raster>, &mut dyn FnMut(Image)) -> Drawn,
) -> io::Result<Pixmap> {
    let mut pixmap = Pixmap::new(page.pixels[0], page.pixels[1]).ok_or(io::ErrorKind::InvalidInput)?;
    pixmap.fill(tiny_skia::Color::WHITE);
    let raster = Rc::new(RefCell::new(Raster { page, pixmap, scale: (page.zoom / FINENESS) as f32 }));
    draw(&(&raster).into(), &mut |image| raster.borrow_mut().stretch(image)).map_err(io::Error::other)?;
    Ok(Rc::into_inner(raster).ok_or(io::ErrorKind::ResourceBusy)?.into_inner().pixmap)
}

impl Raster {
    /// Fills a path, or else strokes it with round ends and corners.
    fn trace(&mut self, path: Option<Path>, style: &impl BackendStyle, fill: bool) -> Painted {
        let BackendColor { alpha, rgb: (red, green, blue) } = style.color();
        let mut paint = Paint::default();
        paint.set_color_rgba8(red, green, blue, (255.0 * alpha) as u8);
        let mut stroke = Stroke { line_cap: LineCap::Round, line_join: LineJoin::Round, ..Stroke::default() };
        // Under half a pixel, a line could fall between the samples.
        stroke.width = (style.stroke_width() as f32).max(0.5 / self.scale);
        // Not `stroke_path`, which draws a thin line too faint where it slants.
        if let Some(shape) = if fill { path } else { path.and_then(|path| path.stroke(&stroke, self.scale)) }
        {
            let to_pixels = Transform::from_scale(self.scale, self.scale);
            self.pixmap.fill_path(&shape, &paint, FillRule::Winding, to_pixels, None);
        }
        Ok(())
    }

    /// Covers a share of one pixel with a colour, if it is on the page.
    fn blend(&mut self, x: i32, y: i32, colour: RGBColor, cover: f32) {
        let [width, height] = self.page.pixels.map(|side| side as i32);
        if (0..width).contains(&x) && (0..height).contains(&y) {
            let pixel = &mut self.pixmap.data_mut().as_chunks_mut().0[(y * width + x) as usize];
            let RGBColor(red, green, blue) =
                mix(RGBColor(pixel[0], pixel[1], pixel[2]), colour, cover.into());
            *pixel = [red, green, blue, u8::MAX];
        }
    }

    fn stretch(&mut self, (area, image): Image) {
        let edges = [area.left, area.top, area.right, area.bottom];
        let [left, top, right, bottom] = edges.map(|edge| (edge * self.page.zoom).round() as f32);
        let [across, down] = [(right - left) / image.width() as f32, (bottom - top) / image.height() as f32];
        let stretched = Transform::from_scale(across, down).post_translate(left, top);
        self.pixmap.draw_pixmap(0, 0, image.as_ref(), &Default::default(), stretched, None);
    }
}

fn polyline(points: &[BackendCoord]) -> Option<Path> {
    let (mut path, &(x, y)) = (PathBuilder::new(), points.first()?);
    path.move_to(x as f32, y as f32);
    points[1..].iter().for_each(|&(x, y)| path.line_to(x as f32, y as f32));
    path.finish()
}

impl DrawingBackend for Raster {
    type ErrorType = io::Error;

    fn get_size(&self) -> (u32, u32) {
        self.page.fine_size()
    }

    fn ensure_prepared(&mut self) -> Painted {
        Ok(())
    }

    fn present(&mut self) -> Painted {
        Ok(())
    }

    fn draw_pixel(&mut self, (x, y): BackendCoord, colour: BackendColor) -> Painted {
        self.draw_rect((x, y), (x + 1, y + 1), &colour, true)
    }

    fn draw_line<S: BackendStyle>(&mut self, from: BackendCoord, to: BackendCoord, style: &S) -> Painted {
        self.draw_path([from, to], style)
    }

    fn draw_rect<S: BackendStyle>(&mut self, a: (i32, i32), b: (i32, i32), style: &S, fill: bool) -> Painted {
        self.trace(polyline(&[a, (b.0, a.1), b, (a.0, b.1), a]), style, fill)
    }

    fn draw_path<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(
        &mut self,
        path: I,
        style: &S,
    ) -> Painted {
        let points = Vec::from_iter(path);
        (1..points.len()).step_by(POINTS_PER_STROKE).try_for_each(|second| {
            let end = points.len().min(second + POINTS_PER_STROKE);
            self.trace(polyline(&points[second - 1..end]), style, false)
        })
    }

    fn fill_polygon<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(
        &mut self,
        corners: I,
        style: &S,
    ) -> Painted {
        self.trace(polyline(&Vec::from_iter(corners)), style, true)
    }

    fn draw_circle<S: BackendStyle>(
        &mut self,
        at: (i32, i32),
        radius: u32,
        style: &S,
        fill: bool,
    ) -> Painted {
        self.trace(PathBuilder::from_circle(at.0 as f32, at.1 as f32, radius as f32), style, fill)
    }

    /// Sets text where a viewer sets that of plotters' SVG, with its baseline on a whole pixel.
    fn draw_text<S: BackendTextStyle>(&mut self, text: &str, style: &S, (x, y): BackendCoord) -> Painted {
        let (size, (red, green, blue), turn) =
            (style.size() / SIZE_RATIO, style.color().rgb, style.transform());
        let start = match style.anchor().h_pos {
            HPos::Left => 0.0,
            HPos::Center => -font::width(text, size) / 2.0,
            HPos::Right => -font::width(text, size),
        };
        // A small letter is 0.55 of the size high.
        let baseline = match style.anchor().v_pos {
            VPos::Top => 0.76 * size,
            VPos::Center => 0.275 * size,
            VPos::Bottom => -0.275 * size,
        };
        let (right, down) = turn.transform(start as i32, baseline as i32);
        let [x, y] = [x + right, y + down].map(|length| (length as f32 * self.scale).round() as i32);
        let em = size as f32 * self.scale;
        let height = em * FACE.height_unscaled() / UNITS_PER_EM as f32;
        for (glyph, start, _) in font::glyphs(text) {
            let placed = glyph.with_scale_and_position(height, (start as f32 * em, 0.0));
            let Some(outline) = FACE.outline_glyph(placed) else { continue };
            let (left, top) = (outline.px_bounds().min.x as i32, outline.px_bounds().min.y as i32);
            outline.draw(|column, row, cover| {
                let (right, down) = turn.transform(left + column as i32, top + row as i32);
                self.blend(x + right, y + down, RGBColor(red, green, blue), cover.min(1.0));
            });
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::super::geometry::{between, distance};
    use super::super::shapes::Canvas;
    use super::*;

    #[test]
    fn a_stroke_of_many_parts_has_soft_edges_and_covers_its_own_area() {
        for to in [[90.0, 50.0], [50.0, 10.0], [80.0, 77.0], [21.0, 90.0], [10.0, 49.0], [50.0; 2]] {
            let points = Vec::from_iter((0..=40).map(|step| between([50.0; 2], to, f64::from(step) / 40.0)));
            let pixmap = paint(Page { pixels: [100; 2], zoom: 1.0 }, |page, _| {
                page.line(&points, RGBColor(0, 0, 0), 8.0);
                Ok(())
            });
            let inks = Vec::from_iter(pixmap.unwrap().pixels().iter().map(|pixel| f64::from(!pixel.red())));
            let area = 8.0 * distance([50.0; 2], to) + std::f64::consts::PI * 16.0;
            assert!((inks.iter().sum::<f64>() / 255.0 - area).abs() < 8.0, "{to:?}");
            assert!(inks.iter().any(|ink| (50.0..200.0).contains(ink)), "{to:?}");
        }
    }
}
