//! A note on bodies that may stand for angles, in a model whose ground or gravity treats every body as a mass.

use bs_physics::{Gauge, Shape};

use crate::model::Model;
use crate::words::quoted;

impl Model {
    pub(crate) fn note_shaken_angle(&mut self) {
        let network = &self.network;
        let load = match (network.ground.is_empty(), network.gravity == [0.0; 3]) {
            (false, _) => "the ground shakes",
            (true, false) => "gravity pulls",
            (true, true) => return,
        };
        // Weights that add up to zero, as a beam's do, are those of displacements that can all move as one.
        let with_arm = |shape: &Shape| {
            let Gauge::Sum(terms) = &shape.gauge else { return None };
            let sum = |size: fn(f64) -> f64| terms.iter().map(|&(_, weight)| size(weight)).sum::<f64>();
            let mut bodies =
                terms.iter().filter(|(_, weight)| weight.abs() != 1.0).map(|&(body, _)| body as usize);
            let is_moved_as_one = sum(|weight| weight).abs() <= 1e-12 * sum(f64::abs);
            bodies
                .find(|&body| network.bodies.mass.get(body) > 0.0)
                .filter(|_| terms.len() > 1 && !is_moved_as_one)
        };
        let shapes = &network.springs.shapes;
        let Some(body) = shapes.springs().iter().find_map(|spring| with_arm(shapes.get(spring)?)) else {
            return;
        };
        self.note(
            format!(
                "{load} every body of a weighted sum, {} too, which is wrong if it stands for an angle",
                quoted(&self.names.body(body))
            ),
            "in that case load only the other bodies, by [[force]] entries",
        );
    }
}
