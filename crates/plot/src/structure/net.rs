//! The bodies, springs and faces of a model that has places. A coarser net stands in for a large one.

use std::borrow::Cow;
use std::collections::HashMap;

use bs_model::{Model, Obstacle, place_of};
use bs_physics::{Field, GROUND, Spans, norm};

use super::faces::{Face, each_face};
use super::knots::Knots;
use super::membrane::{self, is_membrane};
use super::support::Support;
use super::view::{Place, upright};
use crate::figure::{Extent, evenly};

/// The `link_of` a spring that is not drawn.
const NO_LINK: u32 = u32::MAX;

pub(crate) struct Net {
    pub(crate) bodies: Vec<usize>,
    /// The places of `bodies`, and then those of `images`.
    pub(crate) rest: Vec<Place>,
    /// Whether it is of one dimension, so that its bodies stay at their places and only their colours change.
    pub(crate) is_membrane: bool,
    /// What the picture should say if this is not the whole model.
    pub(crate) notes: Vec<String>,
    pub(super) obstacles: Vec<Obstacle>,
    /// In a view of three dimensions, the axes that point across, away and up.
    pub(super) upright: Option<[usize; 3]>,
    /// The periodic images that closing springs reach, each as the index of its original in `bodies`.
    pub(super) images: Vec<usize>,
    /// Indices into `rest`. A spring to the ground, or within one knot, has that knot at both ends.
    pub(super) links: Vec<[u32; 2]>,
    pub(super) faces: Vec<Face>,
    /// For each of `bodies`, whether faces stand for it.
    pub(super) is_covered: Vec<bool>,
    pub(super) supports: Vec<Support>,
    /// For each body that has a place, an index into `bodies`.
    pub(super) knot_of: Vec<u32>,
    link_of: Vec<u32>,
}

impl Net {
    /// None for a model whose bodies have no places.
    pub(crate) fn new(model: &Model, most_bodies: usize) -> Option<Net> {
        let (network, is_membrane) = (&model.network, is_membrane(model));
        let at: Cow<[Field]> = if is_membrane { model.sites().into() } else { (&model.at).into() };
        let placed = at.first()?.len();
        let Knots { mut bodies, of_body: knot_of } = Knots::new(&at, most_bodies);
        for held in network.held.iter().filter(|held| held.body < placed) {
            bodies[knot_of[held.body] as usize] = held.body;
        }
        let unplaced = network.body_count() - placed;
        let notes = [
            (bodies.len() < placed)
                .then(|| format!("A net of {} bodies stands for all {placed}.", bodies.len())),
            (unplaced > 0).then(|| format!("Not drawn, for want of a place: {unplaced} of the bodies.")),
        ];
        let is_deep = is_membrane && at[2].common(0..placed).is_none();
        let mut net = Net {
            rest: bodies.iter().map(|&body| place_of(&at, body)).collect(),
            is_membrane,
            notes: notes.into_iter().flatten().collect(),
            obstacles: if is_membrane { Vec::new() } else { model.obstacles.clone() },
            upright: upright(network).or(is_deep.then_some([0, 1, 2])),
            images: Vec::new(),
            links: Vec::new(),
            faces: Vec::new(),
            is_covered: vec![false; bodies.len()],
            supports: bodies.iter().map(|&body| Support::of(network, body)).collect(),
            knot_of,
            link_of: Vec::new(),
            bodies,
        };
        net.add_links(model);
        net.add_faces(model);
        Some(net)
    }

    fn add_links(&mut self, model: &Model) {
        let mut known = HashMap::new();
        for (spring, ends) in model.network.springs.ends.iter().take(model.stated_springs()).enumerate() {
            // The ground has no place, so a spring to it shrinks to its body.
            let [from, to] = ends.map(|end| self.knot_of.get(end as usize).copied());
            let knots = if ends.contains(&GROUND) { from.or(to).zip(to.or(from)) } else { from.zip(to) };
            let Some((from, mut to)) = knots else {
                self.link_of.push(NO_LINK);
                continue;
            };
            let (period, new) = (model.images.get(&spring), self.links.len() as u32);
            let link = match self.is_whole() {
                true => new,
                false => {
                    *known.entry((from, to, period.map(|period| period.map(f64::to_bits)))).or_insert(new)
                }
            };
            self.link_of.push(link);
            if link == new {
                if let Some(period) = period {
                    let original = std::mem::replace(&mut to, self.rest.len() as u32) as usize;
                    self.rest.push([0, 1, 2].map(|axis| self.rest[original][axis] + period[axis]));
                    self.images.push(original);
                }
                self.links.push([from, to]);
            }
        }
    }

    fn add_faces(&mut self, model: &Model) {
        each_face(model, |face| {
            let knots @ [a, b, c] = face.map(|body| self.knot_of[body as usize]);
            if a != b && b != c && c != a {
                self.faces.push(knots);
            }
        });
        self.faces.as_flattened().iter().for_each(|&knot| self.is_covered[knot as usize] = true);
        for (bodies, _) in membrane::entries(model).filter(|&(_, has_faces)| has_faces && self.is_membrane) {
            self.knot_of[bodies].iter().for_each(|&knot| self.is_covered[knot as usize] = true);
        }
    }

    pub(super) fn is_whole(&self) -> bool {
        self.bodies.len() == self.knot_of.len()
    }

    /// The longest side at rest.
    pub(crate) fn size(&self) -> f64 {
        (0..3).map(|axis| Extent::of(self.rest.iter().map(|place| place[axis])).length()).fold(0.0, f64::max)
    }

    /// The median length of the links at rest, or else the distance at which the bodies would fill a square.
    pub(super) fn spacing(&self) -> f64 {
        let lengths = evenly(self.links.len(), 999).map(|link| norm(&self.span(self.links[link])));
        let mut lengths = Vec::from_iter(lengths.filter(|&length| length > 0.0));
        lengths.sort_by(f64::total_cmp);
        lengths
            .get(lengths.len() / 2)
            .copied()
            .unwrap_or_else(|| self.size() / (self.bodies.len() as f64).sqrt())
    }

    pub(super) fn span(&self, [from, to]: [u32; 2]) -> Place {
        [0, 1, 2].map(|axis| self.rest[to as usize][axis] - self.rest[from as usize][axis])
    }

    /// The index in `bodies` of one of `rest`.
    pub(super) fn original(&self, point: u32) -> usize {
        (point as usize).checked_sub(self.bodies.len()).map_or(point as usize, |image| self.images[image])
    }

    /// `u` holds each body's displacement in turn, or nothing. An image moves with its original.
    pub(crate) fn displaced(&self, from: &[Place], u: &[f64], factor: f64) -> Vec<Place> {
        let axes = if self.is_membrane { 0 } else { u.len() / self.bodies.len() };
        let shift = |(point, place): (u32, &Place)| {
            let u = &u[self.original(point) * axes..][..axes];
            [0, 1, 2].map(|axis| place[axis] + factor * u.get(axis).unwrap_or(&0.0))
        };
        (0..).zip(from).map(shift).collect()
    }

    /// For each of `bodies`, the largest of the amounts of those that it stands for.
    pub(crate) fn largest(&self, amounts: &[f64]) -> Vec<f64> {
        let mut largest = vec![f64::NEG_INFINITY; self.bodies.len()];
        for (&knot, &amount) in self.knot_of.iter().zip(amounts) {
            largest[knot as usize] = largest[knot as usize].max(amount);
        }
        largest
    }

    pub(crate) fn links_of(&self, springs: &Spans) -> Vec<u32> {
        let links = springs.iter().filter_map(|spring| self.link_of.get(spring).copied());
        let mut links = Vec::from_iter(links.filter(|&link| link != NO_LINK));
        links.sort_unstable();
        links.dedup();
        links
    }

    /// For each link, the first spring that it stands for.
    pub(super) fn springs_of_links(&self) -> Vec<Option<usize>> {
        let mut springs = vec![None; self.links.len()];
        for (spring, &link) in self.link_of.iter().enumerate().filter(|&(_, &link)| link != NO_LINK) {
            springs[link as usize].get_or_insert(spring);
        }
        springs
    }

    pub(crate) fn has_obstacles(&self) -> bool {
        !self.obstacles.is_empty()
    }
}
