//! Three Verlet substeps that together are of fourth order (Yoshida, 1990). The middle one goes backwards.

use super::integrator::Integrator;
use super::verlet::{Substep, Verlet};
use crate::forces::Forces;
use crate::loads::Interval;
use crate::{Cause, State};

/// `1 / (2 - 2^(1/3))`
const OUTER: f64 = 1.351_207_191_959_657_8;
pub(super) const SUBSTEPS: [Substep; 3] = [
    Substep { share: OUTER, end: OUTER },
    Substep { share: 1.0 - 2.0 * OUTER, end: 1.0 - OUTER },
    Substep { share: OUTER, end: 1.0 },
];

pub(super) struct Yoshida(pub(super) Verlet);

impl Integrator for Yoshida {
    fn step(&mut self, forces: &mut Forces, state: &mut State, count: u64) -> Result<bool, Cause> {
        let clock = forces.scheme.clock;
        let mut finite = true;
        for substep in SUBSTEPS {
            finite &= self.0.substep(forces, state, count, substep, Interval::after(&clock, count));
        }
        for force in &forces.network.forces {
            force.change_after(&clock, count).inspect(|&change| force.add_to(&mut state.f, change));
        }
        Ok(finite)
    }
}
