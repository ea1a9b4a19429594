//! The kernel that serves every block: the whole of it takes one step at a time.

use std::ops::Range;

use super::kernel::{Job, Kernel, Offer, Refusal};
use super::spring_loops::SpringLoops;
use super::stepper::Stepper;
use crate::observe::Observer;
use crate::{Block, Fault, State};

/// In nanoseconds: a step however small, and the integrator's work on one axis of a body.
pub(super) const OVERHEAD: f64 = 80.0;
pub(super) const BODY: f64 = 0.5;
/// In nanoseconds: an implicit step of one axis of a body or a spring, in a model whose factors stay sparse.
const IMPLICIT: f64 = 60.0;

pub(super) fn offer(&Job { network, method, level, .. }: &Job) -> Result<Offer, Refusal> {
    let values = (network.body_count() * network.dimensions) as f64;
    let modal = network.modal_damping.as_ref().map_or(0.0, |damping| damping.entries.len() as f64);
    let (name, cost) = if method.properties().is_implicit {
        ("implicit", IMPLICIT * (values + (network.spring_count() * network.dimensions) as f64) + 4.0 * modal)
    } else {
        let springs = SpringLoops::cheapest(network);
        (springs.name(), (springs.cost + BODY * values + modal) * method.properties().reach.rings() as f64)
    };
    Ok(Offer {
        name,
        cost: OVERHEAD + cost,
        extra_bytes: 0,
        drawback: "",
        start: Box::new(move |block| Box::new(Stepper::of_block(block, level))),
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
