//! Planes and spheres: what of them a view must hold, and how they are painted.

use bs_model::Obstacle;
use bs_physics::{dot, norm};

use super::camera::{Camera, DARKEST, light_on};
use super::view::{Place, View, cross, step};
use crate::canvas::colour::{GREY, RGBColor, SAND, WHITE, lit, mix};
use crate::canvas::depth::DepthImage;

/// An obstacle that is this many times further or larger than the motion would make a dot of it.
const DWARFING: f64 = 3.0;
/// The most by which a surface is drawn sunken, as a share of the view or of a sphere's radius.
const DEEPEST_INSET: f64 = 0.06;
/// The share of white in a plane, which is large and should not draw the eye.
const PALENESS: f64 = 0.5;

/// For the palette of a film.
pub(super) fn inks() -> Vec<RGBColor> {
    let shade = |index: u32| lit(SAND, 1.0 - (1.0 - DARKEST) * f64::from(index) / 29.0);
    (0..30).map(shade).chain((0..30).step_by(3).map(|index| mix(shade(index), WHITE, PALENESS))).collect()
}

/// The places that should be in sight as well as those of `view`.
pub(super) fn landmarks(obstacle: &Obstacle, view: &View) -> Vec<Place> {
    let (middle, reach) = (view.centre(), DWARFING * view.size());
    let height = obstacle.height(middle);
    match *obstacle {
        _ if height.abs() > reach => Vec::new(),
        Obstacle::Plane { normal, .. } => vec![step(middle, normal, -height)],
        Obstacle::Sphere { centre, radius } if 2.0 * radius <= reach => {
            vec![step(centre, [1.0; 3], -radius), step(centre, [1.0; 3], radius)]
        }
        Obstacle::Sphere { centre, .. } => {
            let outwards = step(middle, centre, -1.0);
            vec![step(middle, outwards, -height / norm(&outwards))]
        }
    }
}

/// Bodies press into an obstacle, and a face between them cuts into a sphere. It is drawn sunken by as much, or it
/// would show through a cloth.
pub(super) fn sunken(
    obstacle: &Obstacle,
    places: impl Iterator<Item = Place>,
    spacing: f64,
    size: f64,
) -> Obstacle {
    let depth = places.map(|place| -obstacle.height(place)).fold(0.0, f64::max);
    match *obstacle {
        Obstacle::Plane { point, normal } => Obstacle::Plane {
            point: step(point, normal, -(depth + 1e-3 * size).min(DEEPEST_INSET * size)),
            normal,
        },
        Obstacle::Sphere { centre, radius } => {
            let inset = depth + spacing * spacing / (2.0 * radius);
            Obstacle::Sphere { centre, radius: radius - inset.min(DEEPEST_INSET * radius) }
        }
    }
}

/// In two dimensions: filled, with a rim, and behind all else.
pub(super) fn paint_flat(obstacle: &Obstacle, camera: &Camera, image: &mut DepthImage) {
    let at_depth = |depth: f64| {
        let colour = if depth < 1.2 * camera.per_page_unit { GREY } else { SAND };
        (depth >= 0.0).then_some((f64::NEG_INFINITY, colour))
    };
    match *obstacle {
        Obstacle::Plane { point, normal } => {
            let ([x0, y0, _], [across, down, _]) = (camera.spot(point), camera.turned(normal));
            image.cover([0.0; 2], [f64::MAX; 2], |[x, y]| at_depth((x0 - x) * across + (y0 - y) * down));
        }
        Obstacle::Sphere { centre, radius } => {
            let ([x0, y0, _], radius) = (camera.spot(centre), radius * camera.per_length);
            let corner = |side: f64| [x0 + side, y0 + side];
            image.cover(corner(-radius), corner(radius), |[x, y]| at_depth(radius - norm(&[x - x0, y - y0])));
        }
    }
}

/// A plane is cut to the view's box. One that is seen from its solid side would hide the bodies, so it goes behind them.
pub(super) fn paint_solid(obstacle: &Obstacle, camera: &Camera, image: &mut DepthImage) {
    match *obstacle {
        Obstacle::Sphere { centre, radius } => {
            image.ball(camera.spot(centre), radius * camera.per_length, |normal| lit(SAND, light_on(normal)));
        }
        Obstacle::Plane { normal, .. } => {
            let facing = camera.turned(normal);
            let is_averted = facing[2] < 0.0;
            let colour = mix(lit(SAND, light_on(facing)), WHITE, if is_averted { 0.8 } else { PALENESS });
            let mut corners =
                Vec::from_iter(section(obstacle, normal, camera.view).into_iter().map(|it| camera.spot(it)));
            corners
                .iter_mut()
                .filter(|_| is_averted)
                .for_each(|corner| corner[2] = f64::from(f32::MIN) / 2.0);
            for side in corners.windows(2).skip(1) {
                image.triangle([corners[0], side[0], side[1]], |_| colour);
            }
        }
    }
}

/// The corners, in order, of the polygon in which a plane cuts the view's box.
fn section(plane: &Obstacle, normal: Place, view: &View) -> Vec<Place> {
    let corner = |bits: usize| view.corner([0, 1, 2].map(|role| bits >> role & 1));
    let edges =
        (0..8).flat_map(|bits| [1, 2, 4].map(|bit| [bits, bits | bit])).filter(|[from, to]| from != to);
    let mut corners = Vec::from_iter(edges.filter_map(|ends| {
        let [from, to] = ends.map(corner);
        let [above, below] = [plane.height(from), plane.height(to)];
        ((above > 0.0) != (below > 0.0)).then(|| step(from, step(to, from, -1.0), above / (above - below)))
    }));
    let middle = corners.iter().fold([0.0; 3], |sum, &corner| step(sum, corner, 1.0 / corners.len() as f64));
    let across = step(corners.first().copied().unwrap_or_default(), middle, -1.0);
    let up = cross(normal, across);
    let angle = |&corner: &Place| {
        let spoke = step(corner, middle, -1.0);
        libm::atan2(dot(&spoke, &up), dot(&spoke, &across))
    };
    corners.sort_by(|a, b| angle(a).total_cmp(&angle(b)));
    corners
}
