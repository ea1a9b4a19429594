//! The bodies and springs of a model in two or three dimensions; a coarser net stands in for a large one.

use std::collections::{BTreeSet, HashMap};

use bs_model::Model;
use bs_physics::{Field, GROUND};

use super::support::Support;
use super::symbols;
use super::view::{Place, View};
use crate::canvas::colour::{BLUE, INK, RED, RGBColor, WHITE};
use crate::canvas::font::{self, SMALL};
use crate::canvas::{Area, Canvas, HPos, Point, distance};
use crate::figure::{Extent, Frame};

const MOST_BODIES: usize = 2500;
const MOST_LINKS: usize = 12_000;
/// A coarse net has at most this many knots.
const MOST_KNOTS: usize = 1000;
/// So few bodies are drawn as dots.
const MOST_DOTS: usize = 300;
/// So few bodies and springs are drawn with names and coils.
const MOST_IN_DETAIL: usize = 30;
const SHORTEST_COIL: f64 = 50.0;

pub(crate) struct Mesh {
    pub(crate) bodies: Vec<usize>,
    /// The places of `bodies`, and then those of `images`.
    pub(crate) rest: Vec<Place>,
    /// The periodic images that closing springs reach, each as the index of its original in `bodies`.
    images: Vec<usize>,
    /// Indices into `rest`. A spring to the ground has its body at both ends.
    links: Vec<[u32; 2]>,
    supports: Vec<Support>,
    /// What the picture should say if this is not the whole model.
    pub(crate) note: Option<String>,
}

/// The bodies that are drawn, the links between them, and the links that close a period, each with that period.
type Net = (Vec<usize>, Vec<[u32; 2]>, Vec<(usize, Place)>);

fn place_of(at: &[Field], body: usize) -> Place {
    [0, 1, 2].map(|axis| at.get(axis).map_or(0.0, |field| field.get(body)))
}

/// The ground has no place, so a spring to it shrinks to its body.
fn on_bodies(ends @ [from, to]: [u32; 2]) -> [u32; 2] {
    if ends.contains(&GROUND) { [from.min(to); 2] } else { ends }
}

impl Mesh {
    pub(crate) fn new(model: &Model) -> Mesh {
        let network = &model.network;
        let count = network.body_count();
        let whole = count <= MOST_BODIES && network.spring_count() <= MOST_LINKS;
        let all = || {
            let closing = model.images.iter().map(|(&spring, &period)| (spring, period));
            ((0..count).collect(), network.springs.ends.iter().map(on_bodies).collect(), closing.collect())
        };
        let (bodies, mut links, closing): Net = if whole { all() } else { coarsen(model) };
        let mut rest = Vec::from_iter(bodies.iter().map(|&body| place_of(&model.at, body)));
        let mut images = Vec::new();
        for (link, period) in closing {
            let original = std::mem::replace(&mut links[link][1], rest.len() as u32) as usize;
            rest.push([0, 1, 2].map(|axis| rest[original][axis] + period[axis]));
            images.push(original);
        }
        Mesh {
            rest,
            images,
            supports: bodies.iter().map(|&body| Support::of(network, body)).collect(),
            note: (!whole).then(|| format!("A net of {} bodies stands for all {count}.", bodies.len())),
            bodies,
            links,
        }
    }

    /// The longest side at rest.
    pub(crate) fn size(&self) -> f64 {
        (0..3).map(|axis| Extent::of(self.rest.iter().map(|place| place[axis])).length()).fold(0.0, f64::max)
    }

    /// `u` holds each body's displacement in turn. An image moves with its original.
    pub(crate) fn displaced(&self, from: &[Place], u: &[f64], factor: f64) -> Vec<Place> {
        let axes = (u.len() / self.bodies.len().max(1)).max(1);
        let of_images = self.images.iter().filter_map(|&original| u.chunks(axes).nth(original));
        let shift = |(place, u): (&Place, &[f64])| {
            [0, 1, 2].map(|axis| place[axis] + factor * u.get(axis).unwrap_or(&0.0))
        };
        from.iter().zip(u.chunks(axes).chain(of_images)).map(shift).collect()
    }

    pub(crate) fn draw_links(&self, canvas: &dyn Canvas, points: &[Point], colour: RGBColor) {
        let width = if self.bodies.len() <= MOST_DOTS && self.links.len() <= MOST_DOTS { 1.5 } else { 0.8 };
        for link in &self.links {
            canvas.line(&link.map(|end| points[end as usize]), colour, width);
        }
    }

    pub(crate) fn draw(&self, canvas: &dyn Canvas, points: &[Point]) {
        self.draw_links(canvas, points, BLUE);
        self.draw_bodies(canvas, points);
    }

    fn draw_bodies(&self, canvas: &dyn Canvas, points: &[Point]) {
        let radius =
            (14.0 / (points.len() as f64).sqrt()).clamp(1.8, 5.0) * (canvas.area().width() / 800.0).min(1.0);
        let mut linked = vec![false; points.len()];
        self.links.as_flattened().iter().for_each(|&end| linked[end as usize] = true);
        for point in self.grounded().filter(|_| points.len() <= MOST_DOTS).map(|body| points[body]) {
            canvas.dot(point, INK, radius + 3.6);
            canvas.dot(point, WHITE, radius + 2.2);
        }
        for ((&point, support), linked) in points.iter().zip(&self.supports).zip(linked) {
            let square = Area::around(point, 2.0 * radius + 2.0, 2.0 * radius + 2.0);
            match support {
                Support::Free if points.len() > MOST_DOTS && linked => {}
                Support::Free => canvas.dot(point, BLUE, radius),
                Support::Fixed => canvas.block(square, INK),
                Support::Moved => canvas.block(square, RED),
                Support::Roller => {
                    canvas.block(square, WHITE);
                    canvas.outline(square, INK, 1.2);
                }
            }
        }
        for &image in &points[self.bodies.len()..] {
            canvas.dot(image, BLUE, radius);
            canvas.dot(image, WHITE, 0.6 * radius);
        }
    }

    fn grounded(&self) -> impl Iterator<Item = usize> + '_ {
        self.links.iter().filter(|[from, to]| from == to).map(|&[body, _]| body as usize)
    }

    /// What the squares and hollow dots mean, for those that there are.
    pub(crate) fn support_key(&self) -> impl Iterator<Item = String> {
        let meanings = [
            (Support::Fixed, "Black squares are fixed."),
            (Support::Roller, "Hollow squares are rollers."),
            (Support::Moved, "Orange squares are moved."),
        ];
        let present = meanings.into_iter().filter(|(support, _)| self.supports.contains(support));
        let images = (!self.images.is_empty()).then_some("Hollow dots are periodic images.");
        let has_rings = self.rest.len() <= MOST_DOTS && self.grounded().next().is_some();
        let rings = has_rings.then_some("Ringed bodies have springs to the ground.");
        present.map(|(_, words)| words).chain(rings).chain(images).map(String::from)
    }

    /// At rest, with its forces, and with names, coils and dashpots if there is room.
    pub(crate) fn draw_as_understood(&self, canvas: &dyn Canvas, model: &Model, view: &View, frame: &Frame) {
        let points = view.on_page(&self.rest, frame);
        let ends = self.links.iter().map(|link| link.map(|end| points[end as usize]));
        let roomy = ends.clone().all(|[from, to]| from == to || distance(from, to) >= SHORTEST_COIL);
        if roomy && self.note.is_none() && self.bodies.len().max(self.links.len()) <= MOST_IN_DETAIL {
            for (spring, ends) in ends.enumerate().filter(|(_, [from, to])| from != to) {
                symbols::connector(canvas, ends, symbols::Parts::of(&model.network, spring), 0.7);
            }
            for (point, &body) in self.bodies.iter().chain(&self.images).enumerate() {
                self.draw_name(canvas, &model.names.body(body), point, &points);
            }
        } else {
            self.draw_links(canvas, &points, BLUE);
        }
        self.draw_bodies(canvas, &points);
        self.draw_forces(canvas, model, view, frame);
    }

    /// On the side of the body that is furthest from its springs.
    fn draw_name(&self, canvas: &dyn Canvas, name: &str, body: usize, points: &[Point]) {
        const SIDES: [Point; 6] =
            [[0.0, -15.0], [-10.0, -12.0], [10.0, -12.0], [-10.0, 12.0], [10.0, 12.0], [0.0, 17.0]];
        let (here, name) = (points[body], font::fit(name, SMALL, 80.0));
        let links = self.links.iter().filter(|link| link.contains(&(body as u32)));
        let others = links.flatten().filter(|&&end| end as usize != body);
        let stubs: Vec<Point> =
            others.map(|&end| symbols::along(here, points[end as usize])(15.0, 0.0)).collect();
        let clearance = |side: &Point| {
            let spot = [here[0] + side[0], here[1] + side[1]];
            stubs.iter().map(|&stub| distance(stub, spot)).fold(13.0, f64::min)
        };
        let [dx, dy] =
            SIDES.into_iter().rev().max_by(|a, b| clearance(a).total_cmp(&clearance(b))).unwrap_or(SIDES[0]);
        let x = here[0] + dx * (0.7 + font::width(&name, SMALL) / 20.0);
        canvas.text(&name, [x, here[1] + dy], HPos::Center, SMALL, INK);
    }

    fn draw_forces(&self, canvas: &dyn Canvas, model: &Model, view: &View, frame: &Frame) {
        for force in model.network.forces.iter().take(MOST_DOTS) {
            let mut pushed =
                Vec::from_iter(self.bodies.iter().copied().filter(|&body| force.bodies.contains(body)));
            if pushed.is_empty() {
                pushed.extend(force.bodies.iter().take(1));
            }
            let length = symbols::sense(force) * if pushed.len() > MOST_IN_DETAIL { 14.0 } else { 34.0 };
            let [across, up] = view.project(force.direction).map(|part| length * part);
            for body in pushed {
                let [x, y] = frame.place(view.project(place_of(&model.at, body)));
                symbols::arrow(canvas, [x, y], [x + across, y - up]);
            }
        }
    }
}

/// One body stands for all in a small cube, and two such are linked if any spring joins their cubes.
fn coarsen(model: &Model) -> Net {
    let extents: Vec<Extent> = model.at.iter().map(|field| Extent::of(field.iter())).collect();
    let longest = extents.iter().map(|extent| extent.length()).fold(f64::MIN_POSITIVE, f64::max);
    let mut side = longest / MOST_KNOTS as f64;
    let (mut knots, knot_of) = loop {
        match sort_into_cubes(model, &extents, side) {
            Some(sorted) => break sorted,
            None => side = (1.3 * side).max(f64::MIN_POSITIVE),
        }
    };
    for held in &model.network.held {
        knots[knot_of[held.body] as usize] = held.body;
    }
    let (mut links, mut previous) = (BTreeSet::new(), [0; 2]);
    let ends = &model.network.springs.ends;
    let knots_at = |ends: [u32; 2]| on_bodies(ends).map(|body| u32::from(knot_of[body as usize]));
    for (_, ends) in ends.iter().enumerate().filter(|(spring, _)| !model.images.contains_key(spring)) {
        let link = knots_at(ends);
        if link[0] != link[1] && link != previous && links.len() < MOST_LINKS {
            links.insert([link[0].min(link[1]), link[0].max(link[1])]);
            previous = link;
        }
    }
    let (mut links, mut closing) = (Vec::from_iter(links), Vec::new());
    for (&spring, &period) in model.images.iter().take(MOST_KNOTS) {
        closing.push((links.len(), period));
        links.push(knots_at(ends.get(spring)));
    }
    (knots, links, closing)
}

/// Each cube's first body and each body's cube, unless the cubes are too many.
fn sort_into_cubes(model: &Model, extents: &[Extent], side: f64) -> Option<(Vec<usize>, Vec<u16>)> {
    let (mut knots, mut knot_of, mut cubes) = (Vec::new(), Vec::new(), HashMap::new());
    let mut previous = None;
    for body in 0..model.network.body_count() {
        let place = place_of(&model.at, body);
        let cube = [0, 1, 2]
            .map(|axis| extents.get(axis).map_or(0, |extent| ((place[axis] - extent.low) / side) as u16));
        let knot = match previous {
            Some((same, knot)) if same == cube => knot,
            _ => *cubes.entry(cube).or_insert(knots.len()),
        };
        if knot == MOST_KNOTS {
            return None;
        } else if knot == knots.len() {
            knots.push(body);
        }
        knot_of.push(knot as u16);
        previous = Some((cube, knot));
    }
    Some((knots, knot_of))
}
