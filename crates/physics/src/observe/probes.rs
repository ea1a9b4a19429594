//! The columns that belong to one body or one spring.

use crate::reference::vectors;
use crate::state::HEAT;
use crate::{Column, Network, Quantity, Scheme, State};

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
        let t = scheme.clock.time(step);
        let acceleration = move |body: usize, axis: usize| match network.held_at(body, axis) {
            Some(held) => held.displacement.curvature(t, scheme.clock.step()),
            None => {
                (state.f[axis][body] - network.bodies.friction.get(body) * state.v[axis][body])
                    / network.bodies.mass.get(body)
            }
        };
        self.0.iter().map(move |&column| match column {
            Column::Body { body, axis, quantity } => match quantity {
                Quantity::Displacement => state.u[axis][body],
                Quantity::Velocity => state.v[axis][body],
                Quantity::Acceleration => acceleration(body, axis),
                Quantity::AbsoluteAcceleration => acceleration(body, axis) + network.ground_vector(t)[axis],
            },
            Column::Heat { body } => state.sums.get(HEAT)[body],
            Column::Stretch { spring } => network.element(spring).strain(vectors(&state.u)).stretch,
            Column::Force { spring } => network.tension(&network.element(spring), state, t),
            Column::GroundAcceleration => network.ground_acceleration(t),
            Column::ModeEnergy { .. } | Column::Energy(_) => {
                unreachable!("not local")
            }
        })
    }
}
