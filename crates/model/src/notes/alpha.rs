//! Rayleigh's `alpha` is a drag against the fixed frame. So it also resists motion that strains no spring.

use std::array::from_fn;
use std::collections::BTreeMap;

use bs_physics::{Force, Program, Sides, Signal, Spans, SpringLaw, Vector, dot, norm};

use super::parts::Parts;
use crate::geometry::place_of;
use crate::model::Model;
use crate::words::quoted;

/// A part moves as a whole if that holds this share of its kinetic energy at the start,
/// or if this share of its loads' impulse does not cancel.
const ENERGY_SHARE: f64 = 0.1;
const IMPULSE_SHARE: f64 = 0.25;

const FORCE_SAMPLES: usize = 499;

impl Model {
    /// For a run that ends at `stop`.
    pub(crate) fn note_drag(&mut self, stop: f64) {
        if self.dragged.is_empty() {
            return;
        }
        let parts = Parts::new(&self.network, &self.holding_springs());
        let mut bodies = BTreeMap::new();
        for (part, piece) in self.dragged.ranges().flat_map(|range| parts.pieces(range)) {
            bodies.entry(part).or_insert(piece.start);
        }
        let mut moved =
            self.network.held.iter().filter(|held| !matches!(held.displacement, Signal::Constant(_)));
        if let Some(support) = moved.find(|held| bodies.contains_key(&parts.of(held.body))) {
            self.note_moved_support(support.body, "fix the support and shake it with [ground] acceleration");
        }

        let mut loose = BTreeMap::from_iter(bodies.keys().map(|&part| (part, Part::default())));
        loose.remove(&parts.grounded());
        self.add_holds(&parts, &mut loose);
        if loose.is_empty() {
            return;
        }
        self.add_motion(&parts, &mut loose);
        self.add_loads(&parts, &mut loose, stop);
        if let Some((part, _)) = loose.iter().find(|(_, part)| part.drifts() || part.spins()) {
            let cause = format!(
                "the alpha of [damping] brakes body {} and whatever is joined to it, which move or spin freely as a whole",
                quoted(&self.names.body(bodies[part]))
            );
            self.note(
                cause,
                "give beta alone, or set rayleigh = false on those bodies; if a drag is meant, use friction",
            );
        }
    }

    /// For a report that moves `support`.
    pub fn note_drag_behind(&mut self, support: usize) {
        let cure = "fix the support and use --ground";
        if self.dragged.iter().any(|body| body != support) {
            self.note_moved_support(support, cure);
        }
        if self.network.modal_damping.is_some() {
            self.note_modal_drag(support, cure);
        }
    }

    fn note_moved_support(&mut self, support: usize, cure: &str) {
        let cause = format!(
            "the alpha of [damping] resists motion against the fixed frame, and not against the moved body {}, \
             so it adds forces as the structure follows that body",
            quoted(&self.names.body(support))
        );
        self.note(cause, format!("{cure}, or give beta alone"));
    }

    /// All but dampers, and contacts that a body has yet to reach.
    fn holding_springs(&self) -> Spans {
        let laws = &self.network.springs.laws;
        let is_damper = |law: SpringLaw| law.program().is_some_and(|tension| !tension.uses(Program::STRETCH));
        let is_open = |law: SpringLaw| {
            self.setup.settled.is_none() && law.sides() == Sides::Pushes && law.slack(0.0).is_some()
        };
        let dashpots = laws.find(|law| !law.stiffens()).intersection(&laws.stiffness().find(|k| k == 0.0));
        laws.find(|law| !is_damper(law) && !is_open(law)).without(&dashpots)
    }

    fn place(&self, body: usize) -> Vector {
        let (at, u) = (place_of(&self.at, body), place_of(&self.initial.u, body));
        from_fn(|axis| at[axis] + u[axis])
    }

    /// Drops the parts that can neither drift nor spin.
    fn add_holds(&self, parts: &Parts, loose: &mut BTreeMap<usize, Part>) {
        let dimensions = self.network.dimensions;
        for holds in self.network.held.chunk_by(|a, b| a.body == b.body) {
            let Some(part) = loose.get_mut(&parts.of(holds[0].body)) else { continue };
            holds.iter().for_each(|held| part.held[held.axis] = true);
            // Under gravity a part on one pin is a pendulum, which swings.
            part.cannot_spin |= part.pin.is_some() || self.network.gravity != [0.0; 3];
            part.pin = Some(self.place(holds[0].body));
        }
        for &spring in self.images.keys() {
            let body = self.network.springs.ends.get(spring)[0] as usize;
            loose.entry(parts.of(body)).and_modify(|part| part.cannot_spin = true);
        }
        loose.values_mut().for_each(|part| part.cannot_spin |= dimensions == 1);
        loose.retain(|_, part| !part.cannot_spin || part.held[..dimensions].contains(&false));
    }

    fn add_motion(&self, parts: &Parts, loose: &mut BTreeMap<usize, Part>) {
        for (part, bodies) in parts.pieces(0..self.network.body_count()) {
            let Some(part) = loose.get_mut(&part) else { continue };
            for body in bodies {
                part.add_body(
                    self.network.bodies.mass.get(body),
                    self.place(body),
                    place_of(&self.initial.v, body),
                );
            }
        }
    }

    fn add_loads(&self, parts: &Parts, loose: &mut BTreeMap<usize, Part>, stop: f64) {
        for part in loose.values_mut() {
            part.add_load(self.network.gravity, [part.mass * stop; 2]);
        }
        for force in &self.network.forces {
            let impulses = impulses(force, stop);
            for (part, bodies) in force.bodies.ranges().flat_map(|range| parts.pieces(range)) {
                let Some(part) = loose.get_mut(&part) else { continue };
                part.add_load(force.direction, impulses.map(|impulse| impulse * bodies.len() as f64));
            }
        }
    }
}

/// The integrals of a force and of its size. The samples are spaced by the golden ratio, which no period matches.
fn impulses(force: &Force, stop: f64) -> [f64; 2] {
    let count = if matches!(force.value, Signal::Constant(_)) { 1 } else { FORCE_SAMPLES };
    let start = force.start.max(0.0);
    let duration = (force.end.min(stop) - start).max(0.0);
    let values =
        (1..=count).map(|n| force.value.at(start + duration * (0.618_033_988_75 * n as f64).fract()));
    let sums = values.fold([0.0; 2], |[net, gross], value| [net + value, gross + value.abs()]);
    sums.map(|sum| sum * duration / count as f64)
}

/// Sums over the bodies of one connected part. Moments are about the origin.
#[derive(Default)]
struct Part {
    /// By axis.
    held: [bool; 3],
    pin: Option<Vector>,
    cannot_spin: bool,
    mass: f64,
    first_moment: Vector,
    second_moment: f64,
    momentum: Vector,
    angular_momentum: Vector,
    kinetic: f64,
    net_impulse: Vector,
    gross_impulse: Vector,
}

impl Part {
    fn add_body(&mut self, mass: f64, place: Vector, velocity: Vector) {
        self.mass += mass;
        self.second_moment += mass * dot(&place, &place);
        self.kinetic += 0.5 * mass * dot(&velocity, &velocity);
        add(&mut self.first_moment, mass, place);
        add(&mut self.momentum, mass, velocity);
        add(&mut self.angular_momentum, mass, cross(place, velocity));
    }

    fn add_load(&mut self, direction: Vector, [net, gross]: [f64; 2]) {
        add(&mut self.net_impulse, net, direction);
        add(&mut self.gross_impulse, gross, direction.map(f64::abs));
    }

    fn drifts(&self) -> bool {
        let free =
            |vector: Vector| -> Vector { from_fn(|axis| if self.held[axis] { 0.0 } else { vector[axis] }) };
        let momentum = free(self.momentum);
        0.5 * dot(&momentum, &momentum) > ENERGY_SHARE * self.kinetic * self.mass
            || norm(&free(self.net_impulse)) > IMPULSE_SHARE * norm(&free(self.gross_impulse))
    }

    /// About its pin, or else its centre of mass.
    fn spins(&self) -> bool {
        let centre = self.pin.unwrap_or(self.first_moment.map(|moment| moment / self.mass));
        let mut spin = self.angular_momentum;
        add(&mut spin, -1.0, cross(centre, self.momentum));
        let inertia =
            self.second_moment - 2.0 * dot(&centre, &self.first_moment) + self.mass * dot(&centre, &centre);
        let has_size = inertia > 1e-12 * self.second_moment;
        !self.cannot_spin && has_size && 0.5 * dot(&spin, &spin) > ENERGY_SHARE * self.kinetic * inertia
    }
}

fn add(sum: &mut Vector, factor: f64, vector: Vector) {
    *sum = from_fn(|axis| sum[axis] + factor * vector[axis]);
}

fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}
