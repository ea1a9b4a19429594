//! One step of any network: its integrator, its running sums and its checks.

use fearless_simd::Level;

use super::spring_loops::SpringLoops;
use crate::forces::Forces;
use crate::guard::Guard;
use crate::integrators::{Integrator, integrator};
use crate::state::FLUSH_INTERVAL;
use crate::timetable::Timetable;
use crate::work::Work;
use crate::{Block, Cause, Fault, Flaw, Network, Scheme, Selection, Spans, State};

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
        // An implicit step goes through the springs itself, for their slopes.
        let springs = SpringLoops::start(
            &network,
            &owned.springs,
            level.filter(|_| !scheme.method.properties().is_implicit),
        );
        Stepper {
            integrator: integrator(&network, ids, &scheme, level),
            work: (scheme.tallies.input || scheme.tallies.dissipated)
                .then(|| Work::new(&network, scheme.tallies, level.is_some())),
            timetable: Timetable::new(&mut network.forces),
            guard: Guard::new(&network, &scheme, &owned.springs),
            forces: Forces::new(network, scheme, &owned.springs, springs),
            owned_bodies: owned.bodies,
        }
    }

    pub(super) fn of_block(Block { network, ids, owned, scheme, .. }: &Block, level: Option<Level>) -> Self {
        Stepper::new(network.clone(), ids, owned.clone(), *scheme, level)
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
        self.timetable.update(&mut self.forces.network.forces, &scheme.clock, count..step);
        self.guard.open_step(&self.forces.network, &scheme, state, count);
        if let Some(work) = &mut self.work {
            work.open_step(&self.forces.network, &scheme, state, count);
        }
        let surely_finite =
            self.integrator.step(&mut self.forces, state, count).map_err(|cause| Fault { step, cause })?;
        if let Some(work) = &mut self.work {
            work.close_step(&self.forces.network, &scheme, state, count);
        }
        if !surely_finite && let Some(fault) = Fault::not_finite(state, &self.owned_bodies, step) {
            return Err(fault);
        }
        let t = scheme.clock.time(step);
        let too_stiff = (self.forces.too_long(state, t).map(|spring| (Flaw::ReachedMaxLength, spring)))
            .or_else(|| self.forces.too_stiff(state, t).map(|spring| (Flaw::TooStiff, spring)));
        let Forces { network, springs, .. } = &self.forces;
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
