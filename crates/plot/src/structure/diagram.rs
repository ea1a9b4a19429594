//! A one-dimensional model as boxes, coils, dashpots and walls.

use bs_model::Model;
use bs_physics::{Gauge, Network};

use super::layout::{Joint, Layout, Link, MOST_WHOLE};
use super::support::Support;
use super::symbols::{self, Parts};
use crate::canvas::colour::{BLUE, GREY, GRID, INK, PALE_BLUE, RED};
use crate::canvas::font::{self, SMALL};
use crate::canvas::{Area, Canvas, HPos, Point, between, distance};
use crate::figure::numbers::rounded;

const PRINT: f64 = 11.0;
const LINE: f64 = 13.5;
const WIDEST_BOX: f64 = 110.0;

struct Body {
    /// Its name, then its values.
    lines: Vec<String>,
    held: bool,
    /// Which way a force on it points.
    pushed: Option<f64>,
}

pub(crate) struct Diagram {
    layout: Layout,
    bodies: Vec<Body>,
    /// For each link: its parts, none if it is not a spring, and its labels.
    links: Vec<(Option<Parts>, Vec<String>)>,
}

/// The sizes with which a diagram fills an area.
struct Spacing {
    origin: Point,
    pitch: Point,
    body: Point,
}

impl Diagram {
    pub(crate) fn shows_all_of(network: &Network) -> bool {
        network.body_count() <= MOST_WHOLE
    }

    /// With `values`, masses and stiffnesses are written in.
    pub(crate) fn new(model: &Model, values: bool) -> Diagram {
        let network = &model.network;
        let layout = Layout::new(network, model.stated_springs());
        let body = |&body: &usize| {
            let mut lines = vec![model.names.body(body)];
            lines.extend(body_values(network, body).filter(|_| values));
            let force = network.forces.iter().find(|force| values && force.bodies.contains(body));
            Body {
                lines,
                held: Support::of(network, body) != Support::Free,
                pushed: force.map(symbols::sense),
            }
        };
        let link = |link: &Link| match link.joint {
            Joint::Spring(spring) => (
                Some(Parts::of(network, spring)),
                gauge_word(model, spring)
                    .into_iter()
                    .chain(spring_values(network, spring))
                    .filter(|_| values)
                    .collect(),
            ),
            Joint::Term => (None, Vec::new()),
            Joint::Omitted(count) => (None, vec![format!("{count} more")]),
        };
        Diagram {
            bodies: layout.bodies.iter().map(body).collect(),
            links: layout.links.iter().map(link).collect(),
            layout,
        }
    }

    /// What the picture should say if this is not the whole of `model`.
    pub(crate) fn note(&self, model: &Model) -> Option<String> {
        let drawn = [self.bodies.len(), self.links.iter().filter(|(parts, _)| parts.is_some()).count()];
        let all = [model.network.body_count(), model.stated_springs()];
        (drawn != all).then(|| {
            format!("{} of {} bodies and {} of {} springs are drawn.", drawn[0], all[0], drawn[1], all[1])
        })
    }

    fn roomy_body(&self) -> Point {
        let width = font::widest(self.bodies.iter().flat_map(|body| &body.lines), SMALL) + 12.0;
        let lines = self.bodies.iter().map(|body| body.lines.len()).max().unwrap_or(1);
        [width.clamp(44.0, WIDEST_BOX), (lines as f64 * LINE + 12.0).max(40.0)]
    }

    fn label_height(&self) -> f64 {
        LINE * self.links.iter().map(|(_, labels)| labels.len()).max().unwrap_or(0) as f64
    }

    fn lane_height(&self) -> f64 {
        self.roomy_body()[1] / 2.0 + self.label_height() + 26.0
    }

    fn roomy_pitch(&self) -> Point {
        let labels = font::widest(self.links.iter().flat_map(|(_, labels)| labels), PRINT);
        let [width, height] = self.roomy_body();
        [width + (labels + 18.0).max(80.0), height + self.label_height().max(44.0) + 36.0]
    }

    /// The room before the centres of the first squares and after those of the last, across and down.
    fn borders(&self) -> [Point; 2] {
        let [width, height] = self.roomy_body();
        let plain = (height / 2.0 + 14.0).max(self.label_height() + 20.0);
        let lanes = self.layout.links.iter().map(|link| link.lane).max().unwrap_or(0);
        [lanes, 0].map(|lanes| [width / 2.0 + 30.0, plain + f64::from(lanes) * self.lane_height()])
    }

    /// The room that it needs, in page units.
    pub(crate) fn size(&self) -> Point {
        let (corner, pitch, [before, after]) = (self.layout.far_corner(), self.roomy_pitch(), self.borders());
        [0, 1].map(|axis| before[axis] + corner[axis] * pitch[axis] + after[axis])
    }

    fn spacing(&self, area: Area) -> Spacing {
        let (corner, roomy, [before, after]) = (self.layout.far_corner(), self.roomy_pitch(), self.borders());
        let (room, most) = ([area.width(), area.height()], [1.3 * roomy[0], roomy[1]]);
        let pitch = [0, 1].map(|axis| {
            ((room[axis] - before[axis] - after[axis]).max(1.0) / corner[axis]).clamp(10.0, most[axis])
        });
        let share = [if pitch[0] >= roomy[0] - 1.0 { 1.0 } else { 0.5 }, 0.65];
        Spacing {
            origin: [0, 1].map(|axis| {
                area.centre()[axis] + (before[axis] - corner[axis] * pitch[axis] - after[axis]) / 2.0
            }),
            body: [0, 1].map(|axis| self.roomy_body()[axis].min(share[axis] * pitch[axis])),
            pitch,
        }
    }

    /// The page units that a unit of displacement can take in all of `frames`, with no two boxes meeting.
    pub(crate) fn travel(&self, area: Area, frames: &[Vec<f64>]) -> f64 {
        let Spacing { pitch, body, origin } = self.spacing(area);
        let (gap, outside) =
            (0.7 * (pitch[0] - body[0]), (origin[0] - area.left - body[0] / 2.0).min(pitch[0]));
        let mut travel = f64::INFINITY;
        for u in frames {
            let stretches =
                self.layout.links.iter().map(|link| link.ends.map(|end| u.get(end).unwrap_or(&0.0)));
            travel = stretches.fold(travel, |travel, [from, to]| travel.min(gap / (to - from).abs()));
            for (u, square) in u.iter().zip(&self.layout.squares) {
                let column = f64::from(square[0]);
                let columns = if *u < 0.0 { column } else { self.layout.far_corner()[0] - column };
                travel = travel.min((outside + columns * pitch[0]) / u.abs());
            }
        }
        if travel.is_finite() { travel } else { 0.0 }
    }

    /// `shifts` moves the bodies to the right, in page units.
    pub(crate) fn draw(&self, canvas: &dyn Canvas, area: Area, shifts: &[f64]) {
        let spacing = self.spacing(area);
        let at_rest = |node: usize| {
            [0, 1].map(|axis| {
                spacing.origin[axis] + f64::from(self.layout.squares[node][axis]) * spacing.pitch[axis]
            })
        };
        let centre = |node: usize| [at_rest(node)[0] + shifts.get(node).unwrap_or(&0.0), at_rest(node)[1]];
        for (link, (parts, labels)) in self.layout.links.iter().zip(&self.links) {
            let mut ends = link.ends;
            ends.sort_by_key(|&end| self.layout.squares[end]);
            let stretch = self.route(canvas, link.lane, ends, ends.map(centre), &spacing);
            match parts {
                Some(parts) => symbols::connector(canvas, stretch, *parts, (spacing.body[1] / 40.0).min(1.0)),
                None => (2..=6).for_each(|dot| {
                    canvas.dot(between(stretch[0], stretch[1], f64::from(dot) / 8.0), GREY, 1.6)
                }),
            }
            draw_labels(canvas, labels, stretch);
            for side in (0..2).filter(|&side| ends[side] >= self.bodies.len()) {
                symbols::wall(canvas, at_rest(ends[side]), at_rest(ends[1 - side]));
            }
        }
        for (node, body) in self.bodies.iter().enumerate() {
            body.draw(canvas, Area::around(centre(node), spacing.body[0], spacing.body[1]));
        }
    }

    /// Draws the way to a link's lane, and returns the stretch that is left for its symbol.
    fn route(
        &self,
        canvas: &dyn Canvas,
        lane: u32,
        ends: [usize; 2],
        [from, to]: [Point; 2],
        spacing: &Spacing,
    ) -> [Point; 2] {
        let (at, length) = (symbols::along(from, to), distance(from, to));
        if lane != 0 {
            let aside = -f64::from(lane) * self.lane_height();
            canvas.line(&[from, at(0.0, aside)], INK, 1.3);
            canvas.line(&[to, at(length, aside)], INK, 1.3);
            return [at(0.0, aside), at(length, aside)];
        }
        let in_box = [0, 1].map(|axis| spacing.body[axis] / 2.0 / (to[axis] - from[axis]).abs());
        let hidden =
            ends.map(|end| if end < self.bodies.len() { in_box[0].min(in_box[1]).min(0.5) } else { 0.0 });
        [between(from, to, hidden[0]), between(to, from, hidden[1])]
    }
}

impl Body {
    fn draw(&self, canvas: &dyn Canvas, area: Area) {
        canvas.block(area, if self.held { GRID } else { PALE_BLUE });
        canvas.outline(area, if self.held { INK } else { BLUE }, 1.3);
        let [x, y] = area.centre();
        for (row, line) in self.lines.iter().enumerate() {
            let (line, size) = font::shrink(line, if row == 0 { SMALL } else { PRINT }, area.width() - 4.0);
            let y = y + LINE * (row as f64 - (self.lines.len() - 1) as f64 / 2.0);
            canvas.text(&line, [x, y], HPos::Center, size, INK);
        }
        if let Some(sense) = self.pushed {
            let y = area.top - 9.0;
            symbols::arrow(canvas, [x - sense * 8.0, y], [x + sense * 22.0, y]);
            canvas.text("F", [x - sense * 16.0, y], HPos::Center, SMALL, RED);
        }
    }
}

/// Above a level stretch, and to the right of any other.
fn draw_labels(canvas: &dyn Canvas, labels: &[String], [from, to]: [Point; 2]) {
    let ([x, y], last) = (between(from, to, 0.5), labels.len() as f64 - 1.0);
    for (row, label) in labels.iter().enumerate() {
        if from[1] == to[1] {
            canvas.text(label, [x, y - 25.0 + LINE * (row as f64 - last)], HPos::Center, PRINT, INK);
        } else {
            let clear = if from[0] == to[0] { 20.0 } else { 40.0 };
            canvas.text(label, [x + clear, y + LINE * (row as f64 - last / 2.0)], HPos::Left, PRINT, INK);
        }
    }
}

/// Those that are not zero.
fn written(values: Vec<(&str, f64)>) -> impl Iterator<Item = String> {
    let given = values.into_iter().filter(|&(_, value)| value != 0.0);
    given.map(|(key, value)| format!("{key} = {}", rounded(value, 3)))
}

fn body_values(network: &Network, body: usize) -> impl Iterator<Item = String> {
    let bodies = &network.bodies;
    let support = match Support::of(network, body) {
        Support::Free => (bodies.mass.get(body) == 0.0).then(|| "joint".to_owned()),
        Support::Moved => Some("moved".to_owned()),
        Support::Fixed => Some("fixed".to_owned()),
        Support::Roller => Some("roller".to_owned()),
    };
    let values = [("mass", &bodies.mass), ("friction", &bodies.friction), ("bath", &bodies.temperature)];
    support.into_iter().chain(written(values.map(|(key, field)| (key, field.get(body))).into()))
}

/// What a spring measures, unless that is plain. One with `across` is named, and `weighted_sums` explains it.
fn gauge_word(model: &Model, spring: usize) -> Option<String> {
    match model.network.element(spring).gauge() {
        Gauge::Distance | Gauge::Angle(_) | Gauge::Plane(_) | Gauge::Sphere => None,
        Gauge::Sum(_) => Some(model.names.spring(spring, &model.network.springs.ends)),
        Gauge::Shear => Some("shear".into()),
        Gauge::Along(direction) => {
            let parts = direction[..model.network.dimensions].iter().map(|&part| rounded(part, 2));
            Some(format!("along {}", Vec::from_iter(parts).join(", ")))
        }
    }
}

/// A sentence for each of the first springs that have `across`.
pub(crate) fn weighted_sums(model: &Model) -> Vec<String> {
    const MOST: usize = 4;
    let springs = &model.network.springs;
    let sentence = |spring: usize| {
        let mut text = format!("{}: d =", model.names.spring(spring, &springs.ends));
        let terms = model.network.element(spring).weighted_bodies();
        for (n, (body, weight)) in terms.clone().take(MOST).enumerate() {
            let sign = if weight < 0.0 {
                " −"
            } else if n > 0 {
                " +"
            } else {
                ""
            };
            let factor =
                if weight.abs() == 1.0 { String::new() } else { format!(" {}", rounded(weight.abs(), 3)) };
            text += &format!("{sign}{factor} {}", model.names.body(body));
        }
        text + if terms.count() > MOST { " + ..." } else { "." }
    };
    springs
        .shapes
        .find(|shape| matches!(shape.gauge, Gauge::Sum(_)))
        .iter()
        .take(MOST)
        .map(sentence)
        .collect()
}

fn spring_values(network: &Network, spring: usize) -> impl Iterator<Item = String> {
    let law = network.springs.laws.get(spring);
    let stated = law
        .numbers()
        .filter(|(key, value)| key.default != Some(*value) && key.name != "length")
        .map(|(key, value)| (key.name, value));
    let values = stated
        .chain([
            ("c", network.springs.dashpot.get(spring)),
            ("inertance", network.springs.inertance_of(spring)),
            (
                "break",
                Some(network.springs.break_of(spring)).filter(|limit| limit.is_finite()).unwrap_or(0.0),
            ),
        ])
        .collect();
    // These two are plain from their keys.
    let name = Some(law.name()).filter(|name| !["linear", "polynomial"].contains(name));
    let backbone = law.curve().filter(|_| law.has_history()).map(|backbone| backbone.points()[1]);
    let corner = backbone.map(|[d, force]| vec![("k", force / d), ("yield", force)]).unwrap_or_default();
    name.map(String::from).into_iter().chain(written(corner)).chain(written(values))
}
