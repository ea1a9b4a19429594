//! The columns that add up over the whole model.

use fearless_simd::Level;
use serde::{Deserialize, Serialize};

use super::probes::kinetic_energy;
use super::terms::Terms;
use crate::state::{BROKEN, FRICTION_LOSS, HEAT, INPUT, SPRING_LOSS, vectors};
use crate::{Column, Energy, ExactSum, Field, Mode, Network, Selection, Spans, State};

/// A sum to which each block gives the share of what it owns.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Total {
    Kinetic,
    Potential,
    Input,
    Dissipated,
    ModeDisplacement(usize),
    ModeVelocity(usize),
    Broken,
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
            Column::BrokenCount => vec![Total::Broken],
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
        level: Option<Level>,
    ) -> impl Iterator<Item = ExactSum> + 'a {
        let (axes, mass, bodies) = (0..network.dimensions, &network.bodies.mass, &owned.bodies);
        self.totals.iter().map(move |&total| {
            let mut terms = Terms::new(level);
            let mut add_up = |members, name| {
                let sums = state.sums.get(name);
                terms.add(members, &Field::same(0.0, sums.len()), sums, |_, sum| sum);
            };
            match total {
                Total::Input => [INPUT, HEAT].into_iter().for_each(|name| add_up(bodies, name)),
                Total::Dissipated => {
                    add_up(bodies, FRICTION_LOSS);
                    add_up(&owned.springs, SPRING_LOSS);
                }
                Total::Broken => {
                    let flags = state.history.get(BROKEN);
                    terms.add(&owned.springs, &Field::same(0.0, flags.len()), flags, |_, flag| flag);
                }
                Total::Kinetic => {
                    for axis in axes.clone() {
                        let held = network.held.iter().filter(|held| held.axis == axis).map(|held| held.body);
                        terms.add(&bodies.without(&held.collect()), mass, &state.v[axis], kinetic_energy);
                    }
                    let is_whole = |&spring: &usize| !network.is_broken(spring, &state.history);
                    for spring in network.inerters().intersection(&owned.springs).iter().filter(is_whole) {
                        let rate = network.element(spring).strain(vectors(&state.u)).rate(vectors(&state.v));
                        terms.sum.add(0.5 * network.springs.inertance.get(spring) * rate * rate);
                    }
                }
                Total::Potential => {
                    for (u, gravity) in
                        state.u[axes.clone()].iter().zip(network.gravity).filter(|&(_, it)| it != 0.0)
                    {
                        terms.add(bodies, mass, u, |mass, u| -mass * gravity * u);
                    }
                    terms.add_stored(network, &owned.springs, state);
                }
                Total::ModeDisplacement(mode) | Total::ModeVelocity(mode) => {
                    let values = if total == Total::ModeVelocity(mode) { &state.v } else { &state.u };
                    for (weights, values) in self.modes[mode].weights.iter().zip(&values[axes.clone()]) {
                        terms.add(bodies, weights, values, |weight, value| weight * value);
                    }
                }
            }
            terms.sum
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
