//! A canvas as pixels: shapes are drawn several times too large and averaged down.

use std::io::{self, Write};

use ab_glyph::Font;
use plotters::prelude::{BitMapBackend, Color, DrawingBackend, RGBColor};

use super::colour::{Colour, WHITE, mix};
use super::font::{self, DIGIT_HEIGHT, FACE, UNITS_PER_EM};
use super::{Align, Area, Canvas, Image, Point, Shape, Text, distance};

/// Bounds the memory of the enlarged drawing. A picture this large is smooth enough with less enlarging.
const MOST_SAMPLES: usize = 24_000_000;

/// Rows from the top down, each pixel the mean of up to `oversampling` squared samples.
pub(super) fn pixels(canvas: &Canvas, oversampling: usize) -> io::Result<Vec<Colour>> {
    let (width, height) = (canvas.size.width as usize, canvas.size.height as usize);
    let factor = (MOST_SAMPLES / (width * height)).isqrt().clamp(1, oversampling);
    let zoom = canvas.zoom * factor as f64;
    let mut samples = vec![255; 3 * width * height * factor * factor];
    for image in &canvas.images {
        stretch(image, zoom, samples.as_chunks_mut().0, width * factor);
    }
    let size = ((width * factor) as u32, (height * factor) as u32);
    let mut brush = Brush { backend: BitMapBackend::with_buffer(&mut samples, size), zoom };
    canvas.shapes.iter().try_for_each(|shape| brush.draw(shape))?;
    drop(brush);
    let mut pixels = average(&samples, width, factor);
    canvas.texts.iter().for_each(|text| write_text(text, canvas.zoom, &mut pixels, width));
    Ok(pixels)
}

pub(super) fn write_png(out: &mut dyn Write, width: usize, pixels: &[Colour]) -> io::Result<()> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, (pixels.len() / width) as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels.as_flattened())?;
    writer.finish()?;
    out.write_all(&bytes)
}

fn stretch(image: &Image, zoom: f64, samples: &mut [Colour], width: usize) {
    let Area { left, top, right, bottom } = image.area;
    let [left, top, right, bottom] = [left, top, right, bottom].map(|edge| (edge * zoom).round() as usize);
    let rows = image.pixels.len() / image.columns;
    let sources: Vec<usize> = (left..right).map(|x| (x - left) * image.columns / (right - left)).collect();
    for (y, line) in samples.chunks_mut(width).enumerate().take(bottom).skip(top) {
        let row = &image.pixels[(y - top) * rows / (bottom - top) * image.columns..];
        line.iter_mut().skip(left).zip(&sources).for_each(|(sample, &source)| *sample = row[source]);
    }
}

fn average(samples: &[u8], width: usize, factor: usize) -> Vec<Colour> {
    let line = 3 * width * factor;
    let blank = vec![255; line];
    let mut pixels = vec![WHITE; samples.len() / (3 * factor * factor)];
    for (row, band) in pixels.chunks_mut(width).zip(samples.chunks(line * factor)) {
        // Most of a picture is white, and comparing a stretch is far quicker than adding it up.
        const STRETCH: usize = 16;
        for (first, part) in (0..).step_by(STRETCH).zip(row.chunks_mut(STRETCH)) {
            let bytes = 3 * factor * first..3 * factor * (first + part.len());
            if band.chunks(line).any(|samples| samples[bytes.clone()] != blank[bytes.clone()]) {
                for (x, pixel) in (first..).zip(part) {
                    *pixel = mean_of_square(&band[3 * factor * x..], line, factor);
                }
            }
        }
    }
    pixels
}

fn mean_of_square(corner: &[u8], line: usize, side: usize) -> Colour {
    let (mut red, mut green, mut blue) = (0, 0, 0);
    for y in 0..side {
        for &[r, g, b] in corner[y * line..][..3 * side].as_chunks().0 {
            (red, green, blue) = (red + u32::from(r), green + u32::from(g), blue + u32::from(b));
        }
    }
    let count = (side * side) as u32;
    [(red / count) as u8, (green / count) as u8, (blue / count) as u8]
}

/// Plotters' own wide lines grow spikes and holes at sharp turns, so strokes are filled strip by strip.
struct Brush<'a> {
    backend: BitMapBackend<'a>,
    zoom: f64,
}

impl Brush<'_> {
    fn draw(&mut self, shape: &Shape) -> io::Result<()> {
        let zoom = self.zoom;
        let enlarge = |[x, y]: Point| [x * zoom, y * zoom];
        match *shape {
            Shape::Line { ref points, colour, width } => points.windows(2).try_for_each(|ends| {
                self.stroke(enlarge(ends[0]), enlarge(ends[1]), width * zoom / 2.0, colour)
            }),
            Shape::Dot { centre, colour, radius } => {
                self.stroke(enlarge(centre), enlarge(centre), radius * zoom, colour)
            }
            Shape::Block { area, colour } => {
                self.fill(enlarge([area.left, area.top]), enlarge([area.right, area.bottom]), colour)
            }
        }
    }

    fn fill(&mut self, from: Point, to: Point, [r, g, b]: Colour) -> io::Result<()> {
        let sample = |[x, y]: Point| ((x + 0.5) as i32, (y + 0.5) as i32);
        self.backend
            .draw_rect(sample(from), sample(to), &RGBColor(r, g, b).filled(), true)
            .map_err(io::Error::other)
    }

    /// Fills everything within `radius` of the segment, in rows or in columns, whichever are fewer.
    fn stroke(&mut self, from: Point, to: Point, radius: f64, colour: Colour) -> io::Result<()> {
        let steep = (to[1] - from[1]).abs() > (to[0] - from[0]).abs();
        let turn = |[x, y]: Point| if steep { [y, x] } else { [x, y] };
        // A whole number of samples across, so that level lines are all equally heavy.
        let (from, to, radius) = (turn(from), turn(to), (2.0 * radius).round().max(1.0) / 2.0);
        let (low, high) = if from[1] <= to[1] { (from, to) } else { (to, from) };
        let (width, height) = self.backend.get_size();
        let last = ((high[1] + radius + 0.5) as u32).min(width.max(height));
        let length = distance(low, high);
        for strip in (low[1] - radius + 0.5) as u32..last {
            let y = f64::from(strip);
            if let Some([start, end]) = crossing(low, high, length, radius, y + 0.5) {
                self.fill(turn([start, y]), turn([end, y + 1.0]), colour)?;
            }
        }
        Ok(())
    }
}

/// Where the level `y` enters and leaves a stroke: it does so on a round end or on a straight side.
fn crossing(low: Point, high: Point, length: f64, radius: f64, y: f64) -> Option<[f64; 2]> {
    let (mut start, mut end) = (f64::INFINITY, f64::NEG_INFINITY);
    let mut reach = |x: f64, half: f64| (start, end) = (start.min(x - half), end.max(x + half));
    for centre in [low, high] {
        let square = radius * radius - (y - centre[1]) * (y - centre[1]);
        if square >= 0.0 {
            reach(centre[0], square.sqrt());
        }
    }
    let (run, rise) = (high[0] - low[0], high[1] - low[1]);
    for side in [-radius / length, radius / length] {
        let share = (y - low[1] - side * run) / rise;
        if (0.0..=1.0).contains(&share) {
            reach(low[0] - side * rise + share * run, 0.0);
        }
    }
    (start <= end).then_some([start, end])
}

/// Plotters' own text drops each glyph's side bearing, which spaces letters unevenly.
fn write_text(text: &Text, zoom: f64, pixels: &mut [Colour], width: usize) {
    let (size, upright) = (text.size * zoom, text.align == Align::Upright);
    let [x, y] = text.at.map(|length| length * zoom);
    let [along, across] = if upright { [-y, x] } else { [x, y] };
    let before = match text.align {
        Align::Start => 0.0,
        Align::Middle | Align::Upright => 0.5,
        Align::End => 1.0,
    };
    let origin = along - before * font::width(&text.words, size);
    let baseline = (across + size * DIGIT_HEIGHT / 2.0).round() as f32;
    let scale = (size / UNITS_PER_EM) as f32 * FACE.height_unscaled();
    for (glyph, start, _) in font::glyphs(&text.words) {
        let placed = glyph.with_scale_and_position(scale, ((origin + start * size) as f32, baseline));
        let Some(outline) = FACE.outline_glyph(placed) else { continue };
        let corner = outline.px_bounds().min;
        outline.draw(|right, down, cover| {
            let (along, across) = (corner.x as i64 + i64::from(right), corner.y as i64 + i64::from(down));
            let (x, y) = if upright { (across, -along - 1) } else { (along, across) };
            if (0..width as i64).contains(&x)
                && y >= 0
                && let Some(pixel) = pixels.get_mut(y as usize * width + x as usize)
            {
                *pixel = mix(*pixel, text.colour, f64::from(cover.min(1.0)));
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::*;
    use crate::style::Size;

    #[test]
    fn a_stroke_covers_its_own_area_in_any_direction() {
        for to in [[90.0, 50.0], [50.0, 10.0], [80.0, 77.0], [21.0, 90.0], [10.0, 49.0], [50.0, 50.0]] {
            let mut canvas = Canvas::new("", Size { width: 100, height: 100 }, 1.0);
            canvas.line([[50.0, 50.0], to], [0, 0, 0], 8.0);
            let ink: f64 =
                pixels(&canvas, 3).unwrap().iter().map(|pixel| 1.0 - f64::from(pixel[0]) / 255.0).sum();
            let area = 8.0 * distance([50.0, 50.0], to) + PI * 16.0;
            assert!((ink / area - 1.0).abs() < 0.02, "{to:?}: {ink} for {area}");
        }
    }
}
