//! The scalar reference, as a loop over springs.

use crate::Network;
use crate::forces::SpringLoop;
use crate::reference::Trial;

pub(super) struct Scalar {
    /// It does not measure them: they are all that can be.
    squeezed: Vec<usize>,
}

impl Scalar {
    pub(super) fn new(network: &Network) -> Scalar {
        Scalar { squeezed: network.springs.length.find(|length| length > 0.0).iter().collect() }
    }
}

impl SpringLoop for Scalar {
    fn add_forces(&mut self, network: &Network, trial: &mut Trial) -> bool {
        network.add_spring_forces(trial);
        true
    }

    fn squeezed(&self) -> &[usize] {
        &self.squeezed
    }

    fn paths(&self) -> Vec<&'static str> {
        vec!["scalar"]
    }
}
