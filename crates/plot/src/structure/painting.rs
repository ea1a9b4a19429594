//! A net as an image: shaded or coloured surfaces, springs, bodies and cracks, each hiding what is behind it.

use super::camera::{Camera, DARKEST, light_on};
use super::faces::Face;
use super::net::Net;
use super::pose::Pose;
use super::support::Support;
use super::view::{Place, cross, step};
use crate::canvas::colour::{BLUE, FAINT, GREY, INK, PALE_BLUE, RED, RGBColor, SKY, WHITE, lit};
use crate::canvas::depth::{DepthImage, SAMPLES, Spot};
use crate::figure::{Colours, Extent};

/// Springs that are shorter on the page than this cannot be told apart, and faces stand for them.
const ROOMY: f64 = 5.0;
/// So few bodies are drawn as balls where they have springs too.
const MOST_BALLS: usize = 2500;
/// The share of the shading that a coloured surface gets, so that its colours can still be read.
const SHADE_ON_COLOURS: f64 = 0.4;

pub(super) struct Painting<'a> {
    net: &'a Net,
    pose: &'a Pose,
    camera: &'a Camera<'a>,
    colours: Option<&'a Colours>,
    /// The net's, in samples.
    spacing: f64,
    spots: Vec<Spot>,
    faces: Vec<Face>,
    /// For each spot, its share of the colour bar and its light. Both blend along springs and across faces.
    tones: Vec<[f64; 2]>,
}

/// The colours that fill most of a painting, for the palette of a film.
pub(super) fn inks(colours: Option<&Colours>, is_solid: bool) -> Vec<RGBColor> {
    let (levels, lights) = match (colours, is_solid) {
        (None, _) => (1, 96),
        (Some(_), false) => (160, 1),
        (Some(_), true) => (40, 4),
    };
    let share = |index: u32, count: u32| f64::from(index) / f64::from(count - 1).max(1.0);
    let light = |index| 1.0 - (1.0 - DARKEST) * share(index, lights);
    let tones =
        (0..levels).flat_map(|level| (0..lights).map(move |index| [share(level, levels), light(index)]));
    tones.map(|tone| colour_of(colours, SKY, tone)).collect()
}

fn colour_of(colours: Option<&Colours>, plain: RGBColor, [level, light]: [f64; 2]) -> RGBColor {
    match colours {
        Some(colours) => lit(colours.at(level), 1.0 - SHADE_ON_COLOURS * (1.0 - light)),
        None => lit(plain, light),
    }
}

impl<'a> Painting<'a> {
    pub(super) fn new(
        net: &'a Net,
        pose: &'a Pose,
        camera: &'a Camera,
        colours: Option<&'a Colours>,
    ) -> Self {
        let spots = Vec::from_iter(pose.places.iter().map(|&place| camera.spot(place)));
        let level = |point| colours.map_or(0.0, |colours| colours.level(pose.values[net.original(point)]));
        let tones = (0..spots.len() as u32).map(|point| [level(point), 1.0]).collect();
        let spacing = net.spacing() * camera.per_length;
        let mut painting = Painting { net, pose, camera, colours, spacing, spots, faces: Vec::new(), tones };
        if painting.is_solid() || painting.is_field() || !painting.is_roomy() {
            painting.faces = pose.whole_faces(net);
        }
        if painting.is_solid() {
            painting.add_light();
        }
        painting
    }

    fn is_solid(&self) -> bool {
        self.net.upright.is_some()
    }

    fn is_field(&self) -> bool {
        self.net.is_membrane && self.colours.is_some()
    }

    fn is_roomy(&self) -> bool {
        self.spacing >= ROOMY * self.camera.per_page_unit && self.net.is_whole()
    }

    fn is_covered(&self, point: u32) -> bool {
        !self.faces.is_empty() && self.net.is_covered[self.net.original(point)]
    }

    /// A corner has the mean light of its faces, which needs no agreement on their outer side. Anything else is
    /// darker the further it is.
    fn add_light(&mut self) {
        let mut sums = vec![(0.0, 0.0); self.spots.len()];
        for face in &self.faces {
            let [a, b, c] = face.map(|corner| self.spots[corner as usize]);
            let light = light_on(cross(step(b, a, -1.0), step(c, a, -1.0)));
            for &corner in face {
                let (sum, count) = &mut sums[corner as usize];
                (*sum, *count) = (*sum + light, *count + 1.0);
            }
        }
        let depths = Extent::of(self.spots.iter().map(|spot| spot[2]));
        for ((tone, spot), (sum, count)) in self.tones.iter_mut().zip(&self.spots).zip(sums) {
            let far = (depths.high - spot[2]) / depths.length().max(f64::MIN_POSITIVE);
            tone[1] = if count > 0.0 { sum / count } else { 1.0 - 0.45 * far };
        }
    }

    fn blend<const N: usize>(&self, points: [u32; N], weights: [f64; N]) -> [f64; 2] {
        let mut sum = [0.0; 2];
        for corner in 0..N {
            let [level, light] = self.tones[points[corner] as usize];
            sum = [sum[0] + weights[corner] * level, sum[1] + weights[corner] * light];
        }
        sum
    }

    /// So that it shows on the surface in which it lies.
    fn lifted(&self, [x, y, nearness]: Spot) -> Spot {
        [x, y, nearness + 3.0 * self.camera.per_page_unit]
    }

    /// `ghost` has other places, at which the springs are drawn in grey.
    pub(super) fn paint(&self, image: &mut DepthImage, ghost: Option<&[Place]>) {
        for (places, link) in
            ghost.into_iter().flat_map(|places| self.net.links.iter().map(move |link| (places, link)))
        {
            let ends = link.map(|end| self.camera.spot(places[end as usize]));
            image.line(ends, 0.8 * self.camera.per_page_unit, |_| FAINT);
        }
        let plain = if self.is_solid() { SKY } else { PALE_BLUE };
        for &face in &self.faces {
            let corners = face.map(|corner| self.spots[corner as usize]);
            image.triangle(corners, |weights| colour_of(self.colours, plain, self.blend(face, weights)));
        }
        self.paint_links(image, plain);
        self.paint_bodies(image);
        self.paint_cracks(image);
        self.paint_supports(image);
    }

    fn paint_links(&self, image: &mut DepthImage, surface: RGBColor) {
        let (unit, net) = (self.camera.per_page_unit, self.net);
        let is_strand = net.links.len() <= net.bodies.len() + net.images.len();
        let widest = if self.colours.is_some() && !self.is_field() { 3.0 } else { 1.0 };
        let width =
            if is_strand { 1.5 * unit } else { (0.3 * self.spacing).min(widest * unit).max(SAMPLES as f64) };
        for link in self.pose.whole_links(net).filter(|[from, to]| from != to) {
            let ends = link.map(|end| self.spots[end as usize]);
            let tone = |share: f64| self.blend(link, [1.0 - share, share]);
            let covered = link.map(|end| self.is_covered(end));
            match covered {
                [true, _] | [_, true] if self.is_field() => {}
                _ if self.is_field() && self.is_roomy() => image.line(ends, width, |_| GREY),
                [true, true] if self.is_roomy() => {
                    image.line(ends.map(|end| self.lifted(end)), 0.6 * unit, |share| {
                        lit(colour_of(self.colours, surface, tone(share)), 0.8)
                    })
                }
                [true, true] => {
                    image.line(ends, width, |share| colour_of(self.colours, surface, tone(share)))
                }
                _ => image.line(ends, width, |share| colour_of(self.colours, BLUE, tone(share))),
            }
        }
    }

    fn paint_bodies(&self, image: &mut DepthImage) {
        let (unit, count) = (self.camera.per_page_unit, self.net.bodies.len());
        let mut is_linked = vec![false; self.spots.len()];
        let links = self.pose.whole_links(self.net).filter(|[from, to]| from != to);
        links.flatten().for_each(|end| is_linked[end as usize] = true);
        let radius = match (self.is_field(), self.is_roomy()) {
            (true, true) => (0.42 * self.spacing).min(14.0 * unit),
            (true, false) => self.spacing,
            (false, _) => (0.25 * self.spacing).min(6.0 * unit),
        };
        for (body, &is_linked) in is_linked.iter().enumerate().take(count) {
            let is_bare = !self.is_covered(body as u32);
            let shows = if self.is_field() { is_bare } else { !is_linked || is_bare && count <= MOST_BALLS };
            if shows {
                let [level, light] = self.tones[body];
                image.ball(self.spots[body], radius.max(unit), |normal| match self.is_solid() {
                    true => colour_of(self.colours, SKY, [level, (light * light_on(normal)).max(DARKEST)]),
                    // A rim keeps a white disc in sight.
                    false if self.is_field() && self.is_roomy() && normal[2] < 0.45 => GREY,
                    false => colour_of(self.colours, BLUE, [level, 1.0]),
                });
            }
        }
    }

    fn paint_cracks(&self, image: &mut DepthImage) {
        let colour = if self.colours.is_some_and(|colours| colours.is_signed) { INK } else { RED };
        for stub in self.pose.stubs(self.net) {
            let ends = stub.map(|end| self.lifted(self.lifted(self.camera.spot(end))));
            image.line(ends, 1.6 * self.camera.per_page_unit, |_| colour);
        }
    }

    /// Unless they are most of the bodies, and would hide the rest.
    fn paint_supports(&self, image: &mut DepthImage) {
        let held =
            self.spots.iter().zip(&self.net.supports).filter(|(_, support)| **support != Support::Free);
        if 2 * held.clone().count() > self.net.bodies.len().max(30) {
            return;
        }
        let unit = self.camera.per_page_unit;
        let side = (0.6 * self.spacing).max(3.0 * unit).min(7.0 * unit);
        for (&[x, y, nearness], support) in held {
            let centre = self.lifted([x, y, nearness + side]);
            image.square(centre, side, if *support == Support::Moved { RED } else { INK });
            if *support == Support::Roller {
                image.square(centre, side - 2.0 * unit, WHITE);
            }
        }
    }
}
