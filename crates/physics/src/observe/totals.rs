//! The columns that add up over the whole model.

use serde::{Deserialize, Serialize};

use crate::state::{FRICTION_LOSS, HEAT, INPUT, SPRING_LOSS};
use crate::{Column, Energy, ExactSum, Mode, Network, Selection, Spans, State};

/// A sum to which each block gives the share of what it owns.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Total {
    Kinetic,
    Potential,
    Input,
    Dissipated,
    ModeDisplacement(usize),
    ModeVelocity(usize),
}

impl Total {
    fn behind(column: Column) -> Vec<Total> {
        match column {
            Column::Energy(Energy::Kinetic) => vec![Total::Kinetic],
            Column::Energy(Energy::Potential) => vec![Total::Potential],
            Column::Energy(Energy::Total) => vec![Total::Kinetic, Total::Potential],
            Column::Energy(Energy::Input) => vec![Total::Input],
            Column::Energy(Energy::Dissipated) => vec![Total::Dissipated],
            Column::ModeEnergy { mode } => vec![Total::ModeDisplacement(mode), Total::ModeVelocity(mode)],
            _ => Vec::new(),
        }
    }
}

/// The sums that a run's columns need.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Totals {
    totals: Vec<Total>,
    modes: Vec<Mode>,
}

impl Totals {
    pub fn for_columns(columns: &[Column], modes: Vec<Mode>) -> Self {
        let mut totals = Vec::new();
        for total in columns.iter().flat_map(|&column| Total::behind(column)) {
            if !totals.contains(&total) {
                totals.push(total);
            }
        }
        Totals { totals, modes }
    }

    pub fn len(&self) -> usize {
        self.totals.len()
    }

    pub fn is_empty(&self) -> bool {
        self.totals.is_empty()
    }

    pub fn select(&self, bodies: &Spans) -> Totals {
        let select = |mode: &Mode| Mode {
            weights: mode.weights.iter().map(|weights| weights.select(bodies)).collect(),
            ..*mode
        };
        Totals { totals: self.totals.clone(), modes: self.modes.iter().map(select).collect() }
    }

    /// One block's share of each sum.
    pub(crate) fn shares<'a>(
        &'a self,
        network: &'a Network,
        state: &'a State,
        owned: &'a Selection,
    ) -> impl Iterator<Item = ExactSum> + 'a {
        let axes = move || {
            (0..network.dimensions).flat_map(|axis| owned.bodies.iter().map(move |body| (axis, body)))
        };
        let mass = |body| network.bodies.mass.get(body);
        let of_bodies = |name| {
            let sums = state.sums.get(name);
            owned.bodies.iter().map(|body| sums[body])
        };
        let modal = move |mode: usize, values: &[Vec<f64>]| {
            axes().map(|(axis, body)| self.modes[mode].weights[axis].get(body) * values[axis][body]).collect()
        };
        self.totals.iter().map(move |&total| match total {
            Total::Kinetic => {
                let free = axes().filter(|&(axis, body)| network.held_at(body, axis).is_none());
                free.map(|(axis, body)| 0.5 * mass(body) * state.v[axis][body] * state.v[axis][body])
                    .collect()
            }
            Total::Potential => {
                let weighed = axes().filter(|&(axis, _)| network.gravity[axis] != 0.0);
                let mut sum: ExactSum = weighed
                    .map(|(axis, body)| -mass(body) * network.gravity[axis] * state.u[axis][body])
                    .collect();
                network.stored_energies(owned.springs.ranges(), state, |_, energy| sum.add(energy));
                sum
            }
            Total::Input => of_bodies(INPUT).chain(of_bodies(HEAT)).collect(),
            Total::Dissipated => {
                let losses = state.sums.get(SPRING_LOSS);
                of_bodies(FRICTION_LOSS).chain(owned.springs.iter().map(|spring| losses[spring])).collect()
            }
            Total::ModeDisplacement(mode) => modal(mode, &state.u),
            Total::ModeVelocity(mode) => modal(mode, &state.v),
        })
    }

    /// The value of a column that is not local, from the whole model's `sums`.
    pub fn value(&self, column: Column, sums: &[f64]) -> f64 {
        let sum = |wanted: Total| {
            self.totals.iter().position(|&total| total == wanted).map_or(f64::NAN, |place| sums[place])
        };
        match column {
            Column::ModeEnergy { mode } => {
                let (q, p) = (
                    sum(Total::ModeDisplacement(mode)) - self.modes[mode].centre,
                    sum(Total::ModeVelocity(mode)),
                );
                0.5 * (p * p + self.modes[mode].omega_squared * q * q)
            }
            _ => Total::behind(column).into_iter().map(sum).sum(),
        }
    }
}
