//! Three Verlet substeps that together are of fourth order (Yoshida, 1990). The middle one goes backwards.

use super::integrator::Integrator;
use super::verlet::{Substep, Verlet};
use crate::State;
use crate::forces::Forces;
use crate::loads::Interval;

/// `1 / (2 - 2^(1/3))`
const OUTER: f64 = 1.351_207_191_959_657_8;
const SUBSTEPS: [Substep; 3] = [
    Substep { share: OUTER, end: OUTER },
    Substep { share: 1.0 - 2.0 * OUTER, end: 1.0 - OUTER },
    Substep { share: OUTER, end: 1.0 },
];

pub(super) struct Yoshida(pub(super) Verlet);

impl Integrator for Yoshida {
    fn step(&mut self, forces: &mut Forces, state: &mut State, count: u64) -> bool {
        let clock = forces.scheme.clock;
        let (this, next) = (Interval::after(&clock, count), Interval::after(&clock, count + 1));
        let mut finite = true;
        for substep in SUBSTEPS {
            finite &= self.0.substep(forces, state, count, substep, this);
        }
        // The stored force opens the next step, in which a force may have another share.
        let t = clock.time(count + 1);
        for force in forces.network.forces.iter().filter(|force| force.start > 0.0 || force.end.is_finite()) {
            force.add_to(&mut state.f, force.at(t, next) - force.at(t, this));
        }
        finite
    }
}
