//! The columns that belong to one body or one spring.

use crate::state::{ACCELERATION, HEAT, vectors};
use crate::{Column, Network, Quantity, Scheme, State, System};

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
