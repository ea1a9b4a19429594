//! The engineer's signs for a spring, a contact, a dashpot, an inerter, a wall and a force.

use bs_physics::{Force, Network, Sides, Signal};
use serde::Serialize;

use crate::canvas::colour::{INK, RED};
use crate::canvas::{Canvas, Point, distance};

const PEN: f64 = 1.3;

/// What a spring is drawn with.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Parts {
    elastic: Option<Elastic>,
    dashpot: bool,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum Elastic {
    Coil,
    Contact,
    /// A coil in series with a dashpot.
    Damper,
    Inerter,
}

impl Parts {
    pub(super) fn of(network: &Network, spring: usize) -> Parts {
        let dashpot = network.springs.dashpot.get(spring) != 0.0;
        let elastic = match network.springs.laws.get(spring) {
            law if law.sides() == Sides::Pushes => Some(Elastic::Contact),
            law if law.relaxes() => Some(Elastic::Damper),
            _ if network.springs.inertance_of(spring) != 0.0 => Some(Elastic::Inerter),
            law if dashpot && law.curve().is_none() && law.stiffness() == 0.0 && !law.stiffens() => None,
            _ => Some(Elastic::Coil),
        };
        // A contact's dashpot acts only while it is closed, so it must not seem to bridge the gap.
        Parts { elastic, dashpot: dashpot && !matches!(elastic, Some(Elastic::Contact)) }
    }
}

/// Turns a distance along the line from `from` to `to`, and one across it, into a point.
pub(super) fn along(from: Point, to: Point) -> impl Fn(f64, f64) -> Point {
    let length = distance(from, to);
    let [dx, dy] =
        if length > 0.0 { [0, 1].map(|axis| (to[axis] - from[axis]) / length) } else { [1.0, 0.0] };
    move |ahead, aside| [from[0] + ahead * dx - aside * dy, from[1] + ahead * dy + aside * dx]
}

/// A contact, a coil, a dashpot, or the last two side by side. `size` scales their breadth.
pub(super) fn connector(canvas: &dyn Canvas, [from, to]: [Point; 2], parts: Parts, size: f64) {
    let (length, at) = (distance(from, to), along(from, to));
    let span = (0.72 * length).min(90.0 * size);
    let (start, end) = ((length - span) / 2.0, (length + span) / 2.0);
    let apart = if parts.elastic.is_some() && parts.dashpot { 9.0 * size } else { 0.0 };
    for (outer, inner) in [(0.0, start), (length, end)] {
        canvas.line(&[at(outer, 0.0), at(inner, 0.0), at(inner, -apart), at(inner, apart)], INK, PEN);
    }
    let beside = |share: f64, aside: f64| at(start + share * span, aside * size - apart);
    match parts.elastic {
        Some(Elastic::Coil) => coil(canvas, beside),
        Some(Elastic::Contact) => contact(canvas, beside),
        Some(Elastic::Damper) => {
            coil(canvas, |share, aside| beside(0.5 * share, aside));
            dashpot(canvas, |share, aside| beside(0.3 + 0.7 * share.max(0.28), aside));
        }
        Some(Elastic::Inerter) => inerter(canvas, beside),
        None => {}
    }
    if parts.dashpot {
        dashpot(canvas, |share, aside| at(start + share * span, aside * size + apart));
    }
}

fn coil(canvas: &dyn Canvas, at: impl Fn(f64, f64) -> Point) {
    let turns = (0..8).map(|turn| at(0.15 + 0.1 * f64::from(turn), if turn % 2 == 0 { -6.0 } else { 6.0 }));
    let points = [at(0.0, 0.0), at(0.1, 0.0)].into_iter().chain(turns).chain([at(0.9, 0.0), at(1.0, 0.0)]);
    canvas.line(&Vec::from_iter(points), INK, PEN);
}

/// Two buffers that face each other across a gap.
fn contact(canvas: &dyn Canvas, at: impl Fn(f64, f64) -> Point) {
    for (root, face) in [(0.0, 0.44), (1.0, 0.56)] {
        canvas.line(&[at(root, 0.0), at(face, 0.0)], INK, PEN);
        canvas.line(&[at(face, -8.0), at(face, 8.0)], INK, 1.5 * PEN);
    }
}

/// A box with a bar across it.
fn inerter(canvas: &dyn Canvas, at: impl Fn(f64, f64) -> Point) {
    let corners = [(0.3, 0.0), (0.3, -6.0), (0.7, -6.0), (0.7, 6.0), (0.3, 6.0), (0.3, 0.0), (0.0, 0.0)];
    canvas.line(&corners.map(|(share, aside)| at(share, aside)), INK, PEN);
    canvas.line(&[at(0.5, -9.0), at(0.5, 9.0)], INK, 1.5 * PEN);
    canvas.line(&[at(0.7, 0.0), at(1.0, 0.0)], INK, PEN);
}

fn dashpot(canvas: &dyn Canvas, at: impl Fn(f64, f64) -> Point) {
    canvas.line(&[at(0.0, 0.0), at(0.35, 0.0)], INK, PEN);
    canvas.line(&[at(0.65, -5.5), at(0.35, -5.5), at(0.35, 5.5), at(0.65, 5.5)], INK, PEN);
    canvas.line(&[at(0.52, -3.0), at(0.52, 3.0)], INK, 1.5 * PEN);
    canvas.line(&[at(0.52, 0.0), at(1.0, 0.0)], INK, PEN);
}

/// Its face looks towards `facing`.
pub(super) fn wall(canvas: &dyn Canvas, centre: Point, facing: Point) {
    let at = along(centre, facing);
    canvas.line(&[at(0.0, -24.0), at(0.0, 24.0)], INK, 1.5 * PEN);
    for aside in (-4..4).map(|hatch| 6.0 * f64::from(hatch)) {
        canvas.line(&[at(0.0, aside), at(-7.0, aside + 6.0)], INK, 0.7 * PEN);
    }
}

/// -1 for a steady force that acts against its own direction, else 1.
pub(super) fn sense(force: &Force) -> f64 {
    if matches!(force.value, Signal::Constant(value) if value < 0.0) { -1.0 } else { 1.0 }
}

pub(super) fn arrow(canvas: &dyn Canvas, tail: Point, tip: Point) {
    let (at, head) = (along(tip, tail), (distance(tail, tip) / 3.0).min(8.0));
    canvas.line(&[tail, tip], RED, 1.5 * PEN);
    canvas.line(&[at(head, -0.5 * head), tip, at(head, 0.5 * head)], RED, 1.5 * PEN);
}
