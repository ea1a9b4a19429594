//! Where places fall on the image that fills a panel, and how a surface is lit there.

use bs_physics::{dot, norm};

use super::view::{Place, View};
use crate::canvas::depth::{DepthImage, SAMPLES, Spot};
use crate::figure::Frame;

/// A larger image is stretched.
const MOST_PIXELS: f64 = 3000.0;
/// Towards the lamp, which is above the viewer's left shoulder.
const LAMP: Spot = [-0.42, -0.66, 0.62];
/// The light on a surface that is turned away from it.
pub(super) const DARKEST: f64 = 0.35;

pub(super) struct Camera<'a> {
    pub(super) view: &'a View,
    frame: &'a Frame,
    /// Samples in a page unit.
    pub(super) per_page_unit: f64,
    /// Samples in a unit of length.
    pub(super) per_length: f64,
    centre: Place,
}

impl<'a> Camera<'a> {
    /// `zoom` is the pixels in a page unit.
    pub(super) fn new(view: &'a View, frame: &'a Frame, zoom: f64) -> (Camera<'a>, DepthImage) {
        let size = [frame.area.width(), frame.area.height()];
        let zoom = zoom.min(MOST_PIXELS / size[0].max(size[1]));
        let per_page_unit = zoom * SAMPLES as f64;
        let per_length = per_page_unit * frame.unit_length();
        let image = DepthImage::new(size.map(|side| (side * zoom).round().max(1.0) as usize));
        (Camera { view, frame, per_page_unit, per_length, centre: view.centre() }, image)
    }

    pub(super) fn spot(&self, place: Place) -> Spot {
        let ([x, y], area) = (self.frame.place(self.view.project(place)), self.frame.area);
        let nearness = self.view.nearness([0, 1, 2].map(|axis| place[axis] - self.centre[axis]));
        [
            (x - area.left) * self.per_page_unit,
            (y - area.top) * self.per_page_unit,
            nearness * self.per_length,
        ]
    }

    /// A direction, on the image's axes.
    pub(super) fn turned(&self, direction: Place) -> Spot {
        let [across, up] = self.view.project(direction);
        [across, -up, self.view.nearness(direction)]
    }
}

/// From `DARKEST` to 1, on whichever side of a surface is seen.
pub(super) fn light_on(normal: Spot) -> f64 {
    let cosine = dot(&normal, &LAMP) / norm(&normal) * normal[2].signum();
    DARKEST + (1.0 - DARKEST) * cosine.max(0.0)
}
