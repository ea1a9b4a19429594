//! The columns that belong to one body or one spring.

use crate::{Column, Network, Quantity, Scheme, State};

/// Local columns, each with the bodies that it reads.
pub(crate) struct Probes(Vec<(Column, [u32; 2])>);

impl Probes {
    pub(crate) fn new(network: &Network, columns: impl Iterator<Item = Column>) -> Self {
        Probes(columns.filter_map(|column| Some((column, column.bodies(network)?))).collect())
    }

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
        self.0.iter().map(move |&(column, ends)| match column {
            Column::Body { body, axis, quantity } => match quantity {
                Quantity::Displacement => state.u[axis][body],
                Quantity::Velocity => state.v[axis][body],
                Quantity::Acceleration => acceleration(body, axis),
                Quantity::AbsoluteAcceleration => acceleration(body, axis) + network.ground_vector(t)[axis],
            },
            Column::Heat { body } => state.heat[body],
            Column::Stretch { spring } => network.strain(spring, ends, &state.u, &state.v).stretch,
            Column::Force { spring } => {
                let strain = network.strain(spring, ends, &state.u, &state.v);
                network.tension(spring, [t, strain.stretch, strain.rate], state.plastic_of(spring))
            }
            Column::GroundAcceleration => network.ground_acceleration(t),
            Column::ModeEnergy { .. } | Column::Energy(_) => {
                unreachable!("not local")
            }
        })
    }
}
