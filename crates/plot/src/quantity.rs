//! What colours stand for in a picture of a run.

use bs_diagnostic::{Diagnostic, Result};
use bs_model::Model;
use bs_physics::{Field, Motion, Spans};

use crate::figure::{Axis, Extent};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quantity {
    Displacement,
    Velocity,
    /// A body's kinetic energy, and an equal share of what each of its springs, angles and contacts stores.
    Energy,
}

/// A run at one time.
pub struct Sight {
    pub t: f64,
    /// Of the bodies that the picture asked for.
    pub motion: Motion,
    pub broken: Spans,
}

impl Quantity {
    pub const ALL: [Quantity; 3] = [Quantity::Displacement, Quantity::Velocity, Quantity::Energy];

    pub fn name(self) -> &'static str {
        match self {
            Quantity::Displacement => "displacement",
            Quantity::Velocity => "velocity",
            Quantity::Energy => "energy",
        }
    }

    /// Refuses an energy that the motion alone does not give.
    pub(crate) fn check(self, model: &Model) -> Result<()> {
        let springs = &model.network.springs;
        let is_unknown = |&spring: &usize| {
            let law = springs.laws.get(spring);
            law.has_history() || law.system().is_some() || springs.inertance_of(spring) != 0.0
        };
        let Some(spring) =
            (0..model.stated_springs()).take_while(|_| self == Quantity::Energy).find(is_unknown)
        else {
            return Ok(());
        };
        let name = model.names.spring(spring, &springs.ends);
        let cause =
            format!("--colour energy cannot draw spring {name:?}, which has a history or an inertance");
        Err(Diagnostic::new(cause, "use --colour velocity, or plot the columns \"*.energy\""))
    }

    /// One for each body of the `sight`, which for an energy must have them all. In two and three dimensions, a vector's length.
    pub(crate) fn of(self, model: &Model, sight: &Sight) -> Vec<f64> {
        match self {
            Quantity::Displacement => sizes(&sight.motion.u),
            Quantity::Velocity => sizes(&sight.motion.v),
            Quantity::Energy => energies(model, sight),
        }
    }

    /// The colour bar for `values`.
    pub(crate) fn bar(self, dimensions: usize, values: Extent, log: bool) -> Axis {
        let label = match (self, dimensions) {
            (Quantity::Energy, _) => "energy of a body",
            (_, 1) => self.name(),
            (Quantity::Displacement, _) => "distance from rest",
            (Quantity::Velocity, _) => "speed",
        };
        let mut bar = Axis { least: values, log, ..Axis::new(label) };
        if log && values.low < 0.0 {
            bar.use_logarithms();
        }
        bar
    }
}

/// In one dimension they keep their signs.
pub(crate) fn sizes(vectors: &[Field]) -> Vec<f64> {
    let size = |body| vectors.iter().map(|axis| axis.get(body)).reduce(libm::hypot).unwrap_or_default();
    (0..vectors[0].len()).map(size).collect()
}

fn energies(model: &Model, sight: &Sight) -> Vec<f64> {
    let network = &model.network;
    let speeds = sizes(&sight.motion.v).into_iter().zip(network.bodies.mass.iter());
    let mut energies = Vec::from_iter(speeds.map(|(speed, mass)| 0.5 * mass * speed * speed));
    for springs in Spans::all(network.spring_count()).without(&sight.broken).ranges() {
        for element in network.elements_within(springs) {
            let stretch = element.strain(sight.motion.displacements()).stretch;
            let stored = network.springs.laws.get(element.spring).static_energy(stretch);
            let share = stored / element.bodies().count() as f64;
            element.bodies().for_each(|body| energies[body] += share);
        }
    }
    energies
}

#[cfg(test)]
mod tests {
    use bs_model::{Overrides, Source};

    use super::*;

    #[test]
    fn a_body_has_its_kinetic_energy_and_its_share_of_each_whole_spring() {
        let json =
            r#"{ "chain": [{ "name": "b", "count": 2, "mass": 2, "k": 4, "u0": [1, 3], "v0": [5, 0] }] }"#;
        let model = Model::build(&Source::from_json(json).unwrap(), &Overrides::default(), None).unwrap();
        let with =
            |broken| Quantity::Energy.of(&model, &Sight { t: 0.0, motion: model.initial.clone(), broken });
        // The springs store 2, 8 and 18.
        assert_eq!(with(Spans::default()), [25.0 + 2.0 + 4.0, 4.0 + 18.0]);
        assert_eq!(with((1..2).into()), [25.0 + 2.0, 18.0]);
    }
}
