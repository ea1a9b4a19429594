//! Springs in batches, for vector loops that give the reference's bits on any network.
//!
//! A batch measures its springs, finds their tensions law by law, and adds them to the bodies in the model's order.

mod batch;
mod breaks;
mod fused;
mod locality;
mod members;
mod rest;
mod tensions;

use fearless_simd::{Level, Simd, dispatch};

use self::batch::{Batch, Scratch};
use self::locality::Renumbered;
use self::members::Members;
use crate::Network;
use crate::forces::SpringLoop;
use crate::pool::Pool;
use crate::program::shapes;
use crate::reference::Trial;

pub(super) struct Batches {
    level: Level,
    batches: Vec<Batch>,
    pool: Pool,
    scratch: Box<Scratch>,
    renumbered: Option<Box<Renumbered>>,
}

impl Batches {
    pub(super) fn new(network: &Network, level: Level) -> Self {
        let mut pool = Pool::default();
        let (renumbered, members) = match Renumbered::new(network) {
            Some((renumbered, springs)) => (Some(Box::new(renumbered)), Members::scattered(&springs)),
            None => (None, Members::cut(network)),
        };
        let shapes = shapes(&network.springs.laws.tables.programs);
        let batches =
            members.into_iter().map(|members| Batch::new(network, members, &shapes, &mut pool)).collect();
        Batches { level, batches, pool, scratch: Box::new(Scratch::ZERO), renumbered }
    }

    fn dispatch(&mut self, network: &Network, trial: &mut Trial) -> bool {
        dispatch!(self.level, simd => self.add_forces_inline(simd, network, trial))
    }

    #[inline(always)]
    fn add_forces_inline<S: Simd>(&mut self, simd: S, network: &Network, trial: &mut Trial) -> bool {
        let (pool, scratch) = (&self.pool, &mut *self.scratch);
        scratch.squeezed.clear();
        let mut may_be_too_stiff = false;
        for batch in &self.batches {
            may_be_too_stiff |= batch.add_forces(simd, network, trial, pool, scratch);
        }
        may_be_too_stiff
    }
}

impl SpringLoop for Batches {
    fn add_forces(&mut self, network: &Network, trial: &mut Trial) -> bool {
        let Some(mut renumbered) = self.renumbered.take() else { return self.dispatch(network, trial) };
        let needs_rate = self.batches.iter().any(|batch| batch.needs_rate);
        let may_be_too_stiff = renumbered.around(trial, needs_rate, |trial| self.dispatch(network, trial));
        self.renumbered = Some(renumbered);
        may_be_too_stiff
    }

    fn squeezed(&self) -> &[usize] {
        &self.scratch.squeezed
    }

    fn paths(&self) -> Vec<&'static str> {
        self.batches
            .iter()
            .flat_map(Batch::paths)
            .chain(self.renumbered.as_ref().map(|_| "renumbered"))
            .collect()
    }
}
