//! One step of any network: its integrator, its running sums and its checks.

use fearless_simd::Level;

use super::batches::Batches;
use super::scalar::Scalar;
use crate::forces::{Forces, SpringLoop};
use crate::guard::Guard;
use crate::integrators::{Integrator, integrator};
use crate::state::FLUSH_INTERVAL;
use crate::timetable::Timetable;
use crate::work::Work;
use crate::{Cause, Fault, Flaw, Network, Scheme, Selection, Spans, State};

/// Up to this many springs, setting up vector loops costs more than it saves.
const FEW_SPRINGS: usize = 4;

pub(super) struct Stepper {
    forces: Forces,
    integrator: Box<dyn Integrator>,
    work: Option<Work>,
    timetable: Timetable,
    guard: Guard,
    owned_bodies: Spans,
}

impl Stepper {
    /// `ids` are the bodies' numbers in the whole model. Faults count only within `owned`.
    /// Without a vector level, it is the scalar reference.
    pub(super) fn new(
        mut network: Network,
        ids: &Spans,
        owned: Selection,
        scheme: Scheme,
        level: Option<Level>,
    ) -> Self {
        let springs: Box<dyn SpringLoop> = match level {
            Some(level) if network.spring_count() > FEW_SPRINGS => Box::new(Batches::new(&network, level)),
            _ => Box::new(Scalar::new(&network)),
        };
        Stepper {
            integrator: integrator(&network, ids, &scheme, level),
            work: (scheme.tallies.input || scheme.tallies.dissipated)
                .then(|| Work::new(&network, scheme.tallies)),
            timetable: Timetable::new(&mut network.forces),
            guard: Guard::new(&network, &scheme, &owned.springs),
            forces: Forces::new(network, scheme, &owned.springs, springs),
            owned_bodies: owned.bodies,
        }
    }

    pub(super) fn network(&self) -> &Network {
        &self.forces.network
    }

    pub(super) fn spring_paths(&self) -> Vec<&'static str> {
        self.forces.springs.paths()
    }

    /// Takes `state` from step `count` to the next.
    pub(super) fn step(&mut self, state: &mut State, count: u64) -> Result<(), Fault> {
        let (scheme, step) = (self.forces.scheme, count + 1);
        self.timetable.update(&mut self.forces.network.forces, &scheme.clock, count);
        self.guard.open_step(&self.forces.network, &scheme, state, count);
        if let Some(work) = &mut self.work {
            work.open_step(&self.forces.network, &scheme, state, count);
        }
        let surely_finite = self.integrator.step(&mut self.forces, state, count);
        if let Some(work) = &self.work {
            work.close_step(&self.forces.network, &scheme, state, count);
        }
        if !surely_finite && let Some(fault) = Fault::not_finite(state, &self.owned_bodies, step) {
            return Err(fault);
        }
        let Forces { network, springs, .. } = &self.forces;
        let too_stiff =
            self.forces.too_stiff(state, scheme.clock.time(step)).map(|spring| (Flaw::TooStiff, spring));
        if let Some((flaw, spring)) =
            too_stiff.or_else(|| self.guard.close_step(network, &scheme, state, step, springs.squeezed()))
        {
            return Err(Fault { step, cause: Cause::Spring { flaw, spring } });
        }
        if step % FLUSH_INTERVAL == 0 && scheme.method.properties().flushes {
            state.flush();
        }
        Ok(())
    }
}
