//! Whether a step is coarse even for the slowest mode. A stiff mode near the limit of stability does little harm.

use std::f64::consts::TAU;

use bs_diagnostic::Diagnostic;

use super::round;
use crate::model::Model;
use crate::words::{number, rounded, rounded_down};

/// With this many, `verlet` shortens a period by 1.7%.
const FEWEST_STEPS_IN_A_PERIOD: f64 = 10.0;

/// A larger model is not solved. Its slowest mode is seldom near its fastest, which a stable step follows.
const MOST_BODIES: usize = 32;
const MOST_SPRINGS: usize = 256;

impl Model {
    pub(super) fn coarse_for_every_mode(&self, step: f64) -> Option<Diagnostic> {
        let is_coarse = |omega: f64| omega * step * FEWEST_STEPS_IN_A_PERIOD > TAU;
        let network = &self.network;
        if network.body_count() > MOST_BODIES || network.spring_count() > MOST_SPRINGS {
            return None;
        }
        // The stiff spring that stands for dry friction sets no period of the motion.
        if !is_coarse(self.translation_frequency())
            || network.springs.laws.first(|law| law.has_history()).is_some()
        {
            return None;
        }
        let omega = Some(self.lowest_modes(1).ok()?.first()?.omega).filter(|&omega| is_coarse(omega))?;
        let cause = format!(
            "the step {} gives only {} steps in the model's longest period, {}, so the response may be far out",
            number(step),
            number(rounded_down(TAU / (omega * step), 2)),
            number(rounded(TAU / omega, 3))
        );
        Some(Diagnostic::note(
            cause,
            format!("a step of {} would follow it", number(round::below(0.1 / omega))),
        ))
    }

    /// Rayleigh's quotient for all bodies moving as one. The slowest mode is no faster, which spares most solves.
    fn translation_frequency(&self) -> f64 {
        let (network, mass) = (&self.network, &self.network.bodies.mass);
        let anchors = network
            .elements()
            .filter(|element| element.bodies().filter(|&body| mass.get(body) > 0.0).count() == 1);
        let stiffness: f64 =
            anchors.map(|element| network.springs.laws.get(element.spring).stiffness()).sum();
        (stiffness / mass.iter().sum::<f64>()).sqrt()
    }
}
