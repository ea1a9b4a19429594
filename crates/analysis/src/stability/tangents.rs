//! The stiffness and the damping that each spring sets against a small disturbance of the initial state.

use std::borrow::Cow::{self, Borrowed, Owned};
use std::ops::Range;

use bs_physics::{Element, Field, Gauge, Motion, Network, Program, SpringLaw, Strain, fill_in_parallel};

use super::cusp::has_cusp;

pub struct Tangents<'a> {
    pub(super) network: &'a Network,
    pub(super) initial: &'a Motion,
    /// Along each spring. In 2D and 3D it also bounds the stiffness across the spring.
    pub(super) slope: Cow<'a, Field>,
    pub(super) dashpot: Cow<'a, Field>,
    /// Whether any slope can grow during the run.
    pub stiffens: bool,
}

/// A spring in the initial state.
pub(super) struct AtStart<'a> {
    pub(super) element: Element<'a>,
    masses: &'a Field,
    pub(super) law: SpringLaw<'a>,
    pub(super) strain: Strain<'a>,
    /// Only a program reads it, so it is zero in a model without one.
    rate: f64,
}

impl<'a> Tangents<'a> {
    /// Fails with the first spring whose tension or slope is not finite.
    pub fn new(network: &'a Network, initial: &'a Motion) -> Result<Self, usize> {
        let (laws, dashpot) = (&network.springs.laws, &network.springs.dashpot);
        let stiffens = laws.first(|law| law.stiffens()).is_some();
        let slope = match stiffens {
            true => Owned(common_slope(network, initial).unwrap_or_else(|| {
                for_each_spring(network, initial, |spring| spring.slope_in_any_direction())
            })),
            false => laws.sudden_slopes(),
        };
        let dashpot = match !laws.tables.systems.is_empty()
            || laws.tables.programs.iter().any(|program| program.uses(Program::RATE))
        {
            true => Owned(for_each_spring(network, initial, |at| {
                dashpot.get(at.element.spring) + at.own_damping()
            })),
            false => Borrowed(dashpot),
        };
        let faulty =
            [&slope, &dashpot].into_iter().find_map(|field| field.first_where(|value| !value.is_finite()));
        faulty.map_or(Ok(Tangents { network, initial, slope, dashpot, stiffens }), Err)
    }
}

/// Equal springs on a line, none of them stretched, need only a look at the first.
fn common_slope(network: &Network, initial: &Motion) -> Option<Field> {
    let (laws, count) = (&network.springs.laws, network.spring_count());
    let are_equal = laws.tables.programs.is_empty()
        && laws.tables.systems.is_empty()
        && laws.are_alike()
        && laws.stiffness().common(0..count).is_some();
    if !are_equal || network.dimensions > 1 || !initial.u.iter().all(Field::is_zero) {
        return None;
    }
    at_start(network, initial, 0..1).next().map(|first| Field::same(first.slope_in_any_direction(), count))
}

pub(super) fn at_start<'a>(
    network: &'a Network,
    initial: &'a Motion,
    springs: Range<usize>,
) -> impl Iterator<Item = AtStart<'a>> {
    let tables = &network.springs.laws.tables;
    let has_programs = !(tables.programs.is_empty() && tables.systems.is_empty());
    network.elements_within(springs.clone()).zip(network.springs.laws.within(springs)).map(
        move |(element, law)| {
            let strain = element.strain(initial.displacements());
            let rate = if has_programs { strain.rate(initial.velocities()) } else { 0.0 };
            AtStart { element, masses: &network.bodies.mass, law, strain, rate }
        },
    )
}

/// One value for each spring, worked out on every core.
pub(super) fn for_each_spring(
    network: &Network,
    initial: &Motion,
    value: impl Fn(AtStart) -> f64 + Sync,
) -> Field {
    let fill = |first, piece: &mut [f64]| {
        at_start(network, initial, first..first + piece.len()).for_each(|at| {
            let place = at.element.spring - first;
            piece[place] = value(at);
        });
    };
    fill_in_parallel(network.spring_count(), fill).into()
}

impl AtStart<'_> {
    /// The slope that a step must allow for. A slack or yielding spring counts in full, as it can engage at any time.
    #[inline]
    pub(super) fn slope(&self) -> f64 {
        match self.law.program() {
            Some(program) => program.greater_slope([0.0, self.strain.stretch, self.rate], Program::STRETCH),
            None => self.law.sudden_slope(self.strain.stretch) + self.feedback(false),
        }
    }

    /// The slope that a controller adds by reading the displacements, or else the velocities, of the bodies that it pulls.
    fn feedback(&self, of_velocity: bool) -> f64 {
        let Some(system) = self.law.system() else { return 0.0 };
        let (gradient, mut response) = (self.strain.tangent(1.0, 0.0), 0.0);
        for ((sensor, gain), sensed) in
            system.gains([0.0, self.strain.stretch, self.rate]).zip(self.element.sensed())
        {
            gradient.gradient(gain, |body, axis, part| {
                let is_read = (body, axis, of_velocity) == (sensed, sensor.axis, sensor.reads_velocity);
                response +=
                    if is_read && self.masses.get(body) > 0.0 { part / self.masses.get(body) } else { 0.0 };
            });
        }
        (response / self.element.mobility(self.masses)).max(0.0)
    }

    /// NaN where the tension is not finite.
    #[inline]
    fn slope_in_any_direction(&self) -> f64 {
        let (along, Strain { stretch, distance, .. }) = (self.slope(), self.strain);
        let tension = match self.law.program() {
            Some(program) => program.evaluate(&[0.0, stretch, self.rate]),
            None if distance.is_none() => return along,
            None => self.law.static_tension(stretch),
        };
        if (tension + along).is_finite() {
            distance.map_or(along, |distance| along.max(tension / distance))
        } else {
            f64::NAN
        }
    }

    /// How much the tension grows with the rate of stretch, beside the dashpot.
    fn own_damping(&self) -> f64 {
        if let Some(system) = self.law.system() {
            return system.damping([0.0, self.strain.stretch, self.rate]).max(0.0) + self.feedback(true);
        }
        let Some(program) = self.law.program().filter(|program| program.uses(Program::RATE)) else {
            return 0.0;
        };
        let point = |rate| [0.0, self.strain.stretch, rate];
        let slope = |rate| program.greater_slope(point(rate), Program::RATE).max(0.0);
        if !has_cusp(|rate| program.evaluate(&point(rate))) {
            return slope(self.rate);
        }
        // Chatter grows until it finds a slope that the step can follow, so only the gentlest counts.
        [1e-3, 1e-2, 0.1, 1.0, 10.0, 1e2, 1e3].map(slope).into_iter().fold(f64::INFINITY, f64::min)
    }
}

/// For each body that has mass, the sum over its springs of `value` times the square of its weight in them.
pub(super) fn sum_at_bodies(network: &Network, value: impl Fn(usize) -> f64) -> Vec<f64> {
    let mass = &network.bodies.mass;
    let mut sums = vec![0.0; mass.len()];
    network.elements().for_each(|element| {
        let (value, moving) = (value(element.spring), element.weighted_bodies());
        moving
            .filter(|&(body, _)| mass.get(body) > 0.0)
            .for_each(|(body, weight)| sums[body] += value * weight * weight);
    });
    sums
}

/// Gershgorin's bound, over the mass: a spring counts once for each of its bodies that moves. A weighted sum or an angle counts
/// with its mobility instead, which does not depend on its bodies' units.
pub(super) fn bound_at_bodies(network: &Network, value: impl Fn(usize) -> f64) -> Vec<f64> {
    let mass = &network.bodies.mass;
    let mut sums = vec![0.0; mass.len()];
    network.elements().for_each(|element| {
        let (value, moving) = (value(element.spring), element.bodies().filter(|&body| mass.get(body) > 0.0));
        match element.gauge() {
            Gauge::Sum(_) | Gauge::Angle(_) => {
                let rate = value * element.mobility(mass);
                moving.for_each(|body| sums[body] += rate * mass.get(body))
            }
            _ => {
                let value = value * moving.clone().count() as f64;
                moving.for_each(|body| sums[body] += value)
            }
        }
    });
    sums.iter_mut().zip(mass.iter()).filter(|(_, mass)| *mass > 0.0).for_each(|(sum, mass)| *sum /= mass);
    sums
}

/// The same bound for modal damping, at each of its rows that has mass.
pub(super) fn modal_bounds(network: &Network) -> impl Iterator<Item = (usize, f64)> + '_ {
    let weight = |body: usize| {
        Some(network.bodies.mass.get(body)).filter(|&mass| mass > 0.0).map_or(0.0, |mass| mass.sqrt().recip())
    };
    network.modal_damping.iter().flat_map(move |damping| {
        damping.rows().map(move |((body, _), row)| {
            let terms =
                damping.unknowns.iter().zip(row).map(|(&(other, _), entry)| entry.abs() * weight(other));
            (body, weight(body) * terms.sum::<f64>())
        })
    })
}

pub(super) fn modal_bound(network: &Network) -> f64 {
    modal_bounds(network).map(|(_, rate)| rate).fold(0.0, f64::max)
}

/// The most springs that meet at one body, found from the runs alone.
pub(super) fn most_springs_at_a_body(network: &Network) -> f64 {
    let reached = network.springs.ends.runs().iter().flat_map(|run| run.bodies());
    let mut edges =
        Vec::from_iter(reached.flat_map(|bodies| [(bodies.start as u32, 1), (bodies.end as u32, -1)]));
    edges.sort_unstable();
    let meeting = edges.iter().scan(0, |meeting, &(_, change)| {
        *meeting += change;
        Some(*meeting)
    });
    f64::from(meeting.max().unwrap_or(0))
}
