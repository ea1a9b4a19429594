//! A vector loop for the springs up to the first that it cannot take, and the scalar reference from there on.
//!
//! Single entries come last in a model, so a lever or a controller leaves a long chain its speed.

use std::ops::Range;

use crate::forces::SpringLoop;
use crate::reference::Trial;
use crate::{Network, Spans};

pub(super) struct Partly {
    /// All the bodies, with the first springs.
    head: Network,
    in_vectors: Box<dyn SpringLoop>,
    tail: Range<usize>,
    tail_stiffens: bool,
    /// Those of the tail that have a length, and then the squeezed ones of the head.
    squeezed: Vec<usize>,
    with_length: usize,
}

impl Partly {
    pub(super) fn new(network: &Network, head: Network, in_vectors: Box<dyn SpringLoop>) -> Partly {
        let tail = head.spring_count()..network.spring_count();
        let in_tail = |springs: Spans| springs.intersection(&tail.clone().into());
        let squeezed = Vec::from_iter(in_tail(network.springs.length.find(|length| length > 0.0)).iter());
        let tail_stiffens = !in_tail(network.springs.laws.find(|law| law.stiffens())).is_empty();
        Partly { head, in_vectors, tail, tail_stiffens, with_length: squeezed.len(), squeezed }
    }
}

impl SpringLoop for Partly {
    fn add_forces(&mut self, network: &Network, trial: &mut Trial) -> bool {
        let may_be_too_stiff = self.in_vectors.add_forces(&self.head, trial);
        self.squeezed.truncate(self.with_length);
        self.squeezed.extend(self.in_vectors.squeezed());
        network.add_forces_of(self.tail.clone(), trial);
        may_be_too_stiff || self.tail_stiffens
    }

    fn squeezed(&self) -> &[usize] {
        &self.squeezed
    }

    fn paths(&self) -> Vec<&'static str> {
        [self.in_vectors.paths(), vec!["scalar"]].concat()
    }
}
