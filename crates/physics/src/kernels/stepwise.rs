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

pub(super) fn offer(&Job { network, method, level, .. }: &Job) -> Result<Offer, Refusal> {
    let springs = SpringLoops::cheapest(network);
    let evaluation = springs.cost + BODY * (network.body_count() * network.dimensions) as f64;
    Ok(Offer {
        name: springs.name(),
        cost: OVERHEAD + evaluation * method.properties().reach.rings().max(1) as f64,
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
