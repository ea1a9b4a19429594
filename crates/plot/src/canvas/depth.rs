//! An image with a depth for each pixel (a z-buffer), for scenes with surfaces or with too many shapes for plotters.

use tiny_skia::{IntSize, Pixmap};

use super::colour::{RGBColor, WHITE};
use super::geometry::Point;

/// Samples along each side of a finished pixel, whose mean gives soft edges.
pub(crate) const SAMPLES: usize = 2;
/// A line is drawn in pieces of this many samples, so that its cost does not grow with the area that it spans.
const PIECE: f64 = 16.0;

/// Across, down, and towards the viewer, in samples.
pub(crate) type Spot = [f64; 3];

pub(crate) struct DepthImage {
    width: usize,
    height: usize,
    colours: Vec<RGBColor>,
    nearness: Vec<f32>,
}

impl DepthImage {
    pub(crate) fn new(pixels: [usize; 2]) -> DepthImage {
        let [width, height] = pixels.map(|side| side * SAMPLES);
        let nearness = vec![f32::NEG_INFINITY; width * height];
        DepthImage { width, height, colours: vec![WHITE; width * height], nearness }
    }

    /// Asks `shader` for the nearness and colour of each sample between two corners. Of equally near ones, the later shows.
    pub(crate) fn cover(
        &mut self,
        low: Point,
        high: Point,
        shader: impl Fn(Point) -> Option<(f64, RGBColor)>,
    ) {
        let range =
            |axis: usize, side: usize| (low[axis] + 0.499) as usize..side.min((high[axis] + 0.501) as usize);
        for row in range(1, self.height) {
            for column in range(0, self.width) {
                let sample = row * self.width + column;
                if let Some((nearness, colour)) = shader([column as f64 + 0.5, row as f64 + 0.5])
                    && nearness as f32 >= self.nearness[sample]
                {
                    self.nearness[sample] = nearness as f32;
                    self.colours[sample] = colour;
                }
            }
        }
    }

    /// `colour` is given the weights of the corners.
    pub(crate) fn triangle(&mut self, [a, b, c]: [Spot; 3], colour: impl Fn([f64; 3]) -> RGBColor) {
        // So that rounding leaves no gap between neighbours.
        const OVERLAP: f64 = -1e-9;
        let area = |p: Point, q: Spot, r: Spot| (q[0] - p[0]) * (r[1] - p[1]) - (q[1] - p[1]) * (r[0] - p[0]);
        let inverse = 1.0 / area([a[0], a[1]], b, c);
        let low = [a[0].min(b[0]).min(c[0]), a[1].min(b[1]).min(c[1])];
        let high = [a[0].max(b[0]).max(c[0]), a[1].max(b[1]).max(c[1])];
        self.cover(low, high, |point| {
            let (u, v) = (area(point, b, c) * inverse, area(point, c, a) * inverse);
            let w = 1.0 - u - v;
            (u >= OVERLAP && v >= OVERLAP && w >= OVERLAP)
                .then(|| (u * a[2] + v * b[2] + w * c[2], colour([u, v, w])))
        });
    }

    /// With round ends. `colour` is given the share of the way.
    pub(crate) fn line(&mut self, [from, to]: [Spot; 2], width: f64, colour: impl Fn(f64) -> RGBColor) {
        let ([dx, dy], radius) = ([to[0] - from[0], to[1] - from[1]], width / 2.0);
        let square = (dx * dx + dy * dy).max(f64::MIN_POSITIVE);
        let at = |share: f64| [from[0] + share * dx, from[1] + share * dy];
        let pieces = (square.sqrt() / PIECE).min(self.width as f64) as usize + 1;
        for piece in 0..pieces {
            let (a, b) = (at(piece as f64 / pieces as f64), at((piece + 1) as f64 / pieces as f64));
            let low = [a[0].min(b[0]) - radius, a[1].min(b[1]) - radius];
            self.cover(low, [a[0].max(b[0]) + radius, a[1].max(b[1]) + radius], |[x, y]| {
                let share = (((x - from[0]) * dx + (y - from[1]) * dy) / square).clamp(0.0, 1.0);
                let [across, down] = [x - from[0] - share * dx, y - from[1] - share * dy];
                let is_on = across * across + down * down <= radius * radius;
                is_on.then(|| (from[2] + share * (to[2] - from[2]), colour(share)))
            });
        }
    }

    /// `colour` is given the unit normal.
    pub(crate) fn ball(&mut self, centre: Spot, radius: f64, colour: impl Fn(Spot) -> RGBColor) {
        let corner = |side: f64| [centre[0] + side, centre[1] + side];
        self.cover(corner(-radius), corner(radius), |[x, y]| {
            let [across, down] = [(x - centre[0]) / radius, (y - centre[1]) / radius];
            let out = (1.0 - across * across - down * down).sqrt();
            (out >= 0.0).then(|| (centre[2] + out * radius, colour([across, down, out])))
        });
    }

    pub(crate) fn square(&mut self, centre: Spot, side: f64, colour: RGBColor) {
        let corner = |side: f64| [centre[0] + side / 2.0, centre[1] + side / 2.0];
        self.cover(corner(-side), corner(side), |_| Some((centre[2], colour)));
    }

    pub(crate) fn finish(self) -> Option<Pixmap> {
        let size = IntSize::from_wh((self.width / SAMPLES) as u32, (self.height / SAMPLES) as u32)?;
        let mut bytes = Vec::with_capacity(4 * self.colours.len() / (SAMPLES * SAMPLES));
        for rows in self.colours.chunks(SAMPLES * self.width) {
            for left in (0..self.width).step_by(SAMPLES) {
                let mut sums = [0; 3];
                for RGBColor(red, green, blue) in
                    rows.chunks(self.width).flat_map(|row| &row[left..left + SAMPLES])
                {
                    sums = [sums[0] + *red as usize, sums[1] + *green as usize, sums[2] + *blue as usize];
                }
                bytes.extend(sums.map(|sum| (sum / (SAMPLES * SAMPLES)) as u8));
                bytes.push(u8::MAX);
            }
        }
        Pixmap::from_vec(bytes, size)
    }
}

#[cfg(test)]
mod tests {
    use super::super::colour::{BLUE, RED};
    use super::*;

    #[test]
    fn of_two_triangles_that_cross_the_nearer_shows_in_either_order() {
        let rising = ([[0.0, 0.0, 0.0], [40.0, 0.0, 40.0], [0.0, 40.0, 0.0]], RED);
        let level = ([[0.0, 0.0, 20.0], [0.0, 40.0, 20.0], [40.0, 0.0, 20.0]], BLUE);
        for order in [[rising, level], [level, rising]] {
            let mut image = DepthImage::new([20, 20]);
            order.into_iter().for_each(|(corners, colour)| image.triangle(corners, |_| colour));
            let count = |colour| image.colours.iter().filter(|&&it| it == colour).count();
            // The samples on and above the diagonal, right and left of the middle.
            assert_eq!([count(RED), count(BLUE)], [20 * 21 / 2, 40 * 41 / 2 - 20 * 21 / 2]);
        }
    }
}
