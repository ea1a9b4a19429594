//! The columns that belong to one body or one spring.

use crate::state::{ACCELERATION, HEAT, vectors};
use crate::{Column, Network, Quantity, Scheme, State, System};

#[inline(always)]
pub(crate) fn kinetic_energy(mass: f64, v: f64) -> f64 {
    0.5 * mass * v * v
}

/// On one axis: the mean of the power that a spring takes from its `from`, on which it has this `force`, and the
/// power that it gives its `to`.
#[inline(always)]
pub(crate) fn flux(force: f64, sum_of_velocities: f64) -> f64 {
    -0.5 * force * sum_of_velocities
}

impl Network {
    /// Zero on an axis that is held, whose motion counts in no kinetic energy.
    pub(crate) fn moving_mass(&self, body: usize, axis: usize) -> f64 {
        if self.held_at(body, axis).is_some() { 0.0 } else { self.bodies.mass.get(body) }
    }
}

/// Local columns.
pub(crate) struct Probes(pub(crate) Vec<Column>);

impl Probes {
    pub(crate) fn read<'a>(
        &'a self,
        network: &'a Network,
        scheme: &'a Scheme,
        state: &'a State,
        step: u64,
    ) -> impl Iterator<Item = f64> + 'a {
        let (t, bodies) = (scheme.clock.time(step), &network.bodies);
        let net_force = move |body: usize, axis: usize| {
            state.f[axis][body] - bodies.friction.get(body) * state.v[axis][body]
        };
        let acceleration = move |body: usize, axis: usize| match network.held_at(body, axis) {
            Some(held) => held.displacement.curvature(t, scheme.clock.step()),
            None if scheme.method.properties().is_implicit => state.history.get(ACCELERATION[axis])[body],
            None => net_force(body, axis) / bodies.mass.get(body),
        };
        let carried = move |spring: usize| {
            let (element, inertance) = (network.element(spring), network.springs.inertance_of(spring));
            let (tension, force) = network.tension(element, state.moment(t));
            if inertance == 0.0 || network.is_broken(spring, &state.history) {
                return (tension, force);
            }
            let strain = element.strain(vectors(&state.u));
            let whole = tension + inertance * strain.rate(acceleration);
            (whole, strain.force(whole))
        };
        self.0.iter().map(move |&column| match column {
            Column::Body { body, axis, quantity } => match quantity {
                Quantity::Displacement => state.u[axis][body],
                Quantity::Velocity => state.v[axis][body],
                Quantity::Acceleration => acceleration(body, axis),
                Quantity::AbsoluteAcceleration => acceleration(body, axis) + network.ground_vector(t)[axis],
                Quantity::Reaction if network.held_at(body, axis).is_none() => 0.0,
                Quantity::Reaction => {
                    bodies.mass.get(body) * acceleration(body, axis) - net_force(body, axis)
                }
            },
            Column::Heat { body } => state.sums.get(HEAT)[body],
            Column::Kinetic { body } => (0..network.dimensions)
                .map(|axis| kinetic_energy(network.moving_mass(body, axis), state.v[axis][body]))
                .sum(),
            Column::Stored { spring } => network.stored_energy(spring..spring + 1, state),
            Column::Flux { spring } => {
                let (force, ends) = (carried(spring).1, network.element(spring).bodies());
                let along = |axis: usize| flux(force[axis], ends.clone().map(|end| state.v[axis][end]).sum());
                (0..network.dimensions).map(along).sum()
            }
            Column::Stretch { spring } => network.element(spring).strain(vectors(&state.u)).stretch,
            Column::Broken { spring } => f64::from(network.is_broken(spring, &state.history)),
            Column::Force { spring } => carried(spring).0,
            Column::ForceAlong { spring, axis } => carried(spring).1[axis],
            Column::SpringState { spring, state: number } => {
                state.history.get(System::array_of(number))[spring]
            }
            Column::GroundAcceleration => network.ground_acceleration(t),
            Column::GroundAlong { axis } => network.ground_vector(t)[axis],
            Column::ModeEnergy { .. } | Column::Energy(_) | Column::BrokenCount => {
                unreachable!("not local")
            }
        })
    }
}
