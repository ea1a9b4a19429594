//! The scalar reference, as a loop over springs.

use crate::Network;
use crate::forces::SpringLoop;
use crate::reference::Trial;

pub(super) struct Scalar;

impl SpringLoop for Scalar {
    fn add_forces(&mut self, network: &Network, trial: &mut Trial) -> bool {
        network.add_spring_forces(trial);
        true
    }

    fn paths(&self) -> Vec<&'static str> {
        vec!["scalar"]
    }
}
