//! What a method must do.

use crate::forces::Forces;
use crate::{Cause, State};

pub(crate) trait Integrator: Send {
    /// Takes `state` from step `count` to the next, and leaves the forces of that step in it.
    /// Returns true if it has seen every value to be finite, which spares the caller the look.
    fn step(&mut self, forces: &mut Forces, state: &mut State, count: u64) -> Result<bool, Cause>;
}
