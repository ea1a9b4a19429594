//! The kernel that serves every block: the whole of it takes one step at a time.

use std::ops::Range;

use super::kernel::{Job, Kernel, Offer};
use super::stepper::Stepper;
use crate::observe::Observer;
use crate::{Block, Fault, State};

/// In nanoseconds: a step however small, and one axis of a body or a spring in one evaluation of the forces.
pub(super) const OVERHEAD: f64 = 80.0;
pub(super) const IN_ROWS: f64 = 0.5;
const GATHERED: f64 = 1.2;

pub(super) fn offer(&Job { network, method, level, .. }: &Job) -> Option<Offer> {
    let (bodies, springs) = (network.body_count(), network.spring_count());
    let each = if 16 * network.springs.ends.runs().len() < springs { IN_ROWS } else { GATHERED };
    let evaluations = method.properties().reach.rings().max(1);
    Some(Offer {
        cost: OVERHEAD + each * ((bodies + springs) * network.dimensions * evaluations) as f64,
        start: Box::new(move |Block { network, ids, owned, scheme, .. }| {
            Box::new(Stepper::new(network.clone(), ids, owned.clone(), *scheme, level))
        }),
    })
}

impl Kernel for Stepper {
    fn advance(
        &mut self,
        block: &Block,
        state: &mut State,
        steps: Range<u64>,
        observer: &mut Observer,
    ) -> Result<(), Fault> {
        for count in steps {
            self.step(state, count)?;
            observer.observe(block, state, count + 1);
        }
        Ok(())
    }

    fn paths(&self) -> Vec<&'static str> {
        self.spring_paths()
    }
}
