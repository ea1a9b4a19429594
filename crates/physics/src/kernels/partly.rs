//! A vector loop for the springs up to the first that it cannot take, and the scalar reference from there on.
//! Angles and the contacts with obstacles come last, in that order, and have loops of their own.
//!
//! Single entries come late in a model, so a lever or a controller leaves a long chain its speed.

use std::ops::Range;

use fearless_simd::Level;

use super::angles::AngleLoop;
use super::contacts::Contacts;
use crate::forces::SpringLoop;
use crate::reference::Trial;
use crate::{Network, Shape, Spans};

pub(super) struct Partly {
    /// All the bodies, with the first springs.
    head: Network,
    in_vectors: Box<dyn SpringLoop>,
    tail: Range<usize>,
    tail_stiffens: bool,
    /// Those of the tail that have a length, and then the squeezed ones of the head.
    squeezed: Vec<usize>,
    with_length: usize,
    angles: Option<AngleLoop>,
    contacts: Contacts,
}

/// How many springs are angles, and how many are contacts with obstacles.
pub(super) fn angles_and_contacts(network: &Network) -> [usize; 2] {
    let shapes = &network.springs.shapes;
    [shapes.angles.springs().len(), shapes.find(Shape::is_obstacle).len()]
}

impl Partly {
    pub(super) fn new(
        network: &Network,
        head: Network,
        in_vectors: Box<dyn SpringLoop>,
        level: Level,
    ) -> Partly {
        let [angles, contacts] = angles_and_contacts(network);
        let tail = head.spring_count()..network.spring_count() - angles - contacts;
        let in_tail = |springs: Spans| springs.intersection(&tail.clone().into());
        let squeezed = Vec::from_iter(in_tail(network.springs.length.find(|length| length > 0.0)).iter());
        let tail_stiffens = !in_tail(network.springs.laws.find(|law| law.stiffens())).is_empty();
        Partly {
            head,
            in_vectors,
            tail,
            tail_stiffens,
            with_length: squeezed.len(),
            squeezed,
            angles: (angles > 0).then(|| AngleLoop::new(network, level)),
            contacts: Contacts::new(network),
        }
    }
}

impl SpringLoop for Partly {
    fn add_forces(&mut self, network: &Network, trial: &mut Trial) -> bool {
        let may_be_too_stiff = self.in_vectors.add_forces(&self.head, trial);
        self.squeezed.truncate(self.with_length);
        self.squeezed.extend(self.in_vectors.squeezed());
        network.add_forces_of(self.tail.clone(), trial);
        if let Some(angles) = &mut self.angles {
            angles.add_forces(network.dimensions, trial);
        }
        let any_touches = self.contacts.add_forces(network, trial);
        may_be_too_stiff || self.tail_stiffens || (any_touches && self.contacts.stiffen)
    }

    fn squeezed(&self) -> &[usize] {
        &self.squeezed
    }

    fn paths(&self) -> Vec<&'static str> {
        let own = [(!self.tail.is_empty()).then_some("scalar"), self.angles.as_ref().map(|_| "angles")];
        self.in_vectors.paths().into_iter().chain(own.into_iter().flatten()).collect()
    }
}
