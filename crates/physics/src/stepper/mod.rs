//! Advances any network one step at a time. Without a vector level, it is the scalar reference.

mod batch;
mod explicit;
mod forces;
mod fused;
mod locality;
mod pool;
mod reach;
mod rest;
mod verlet;
mod work;

use fearless_simd::Level;
use serde::{Deserialize, Serialize};

pub use self::explicit::euler_body;
use self::explicit::{RungeKutta, euler_step};
use self::forces::Forces;
pub(crate) use self::forces::hold;
use self::verlet::Verlet;
pub(crate) use self::verlet::coefficients;
pub(crate) use self::work::Work;
use crate::loads::Interval;
use crate::spring::Trial;
use crate::state::FLUSH_INTERVAL;
use crate::{Clock, Method, Network, Selection, Spans, State, Tallies};

/// Yoshida (1990): the share of the step that each Verlet substep takes, and where it ends.
const YOSHIDA: [(f64, f64); 3] = {
    let outer = 1.351_207_191_959_657_8;
    [(outer, outer), (1.0 - 2.0 * outer, 1.0 - outer), (outer, 1.0)]
};

/// How a run steps.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scheme {
    pub method: Method,
    pub clock: Clock,
    pub tallies: Tallies,
}

impl Scheme {
    pub(crate) fn stored_interval(&self, count: u64) -> Interval {
        Interval::stored_at(self.method, &self.clock, count)
    }
}

/// Why a run cannot go on. The least of several is the one to report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Fault {
    pub step: u64,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Cause {
    NotFinite { body: usize },
    TooStiff { spring: usize },
}

impl Fault {
    /// The same fault, numbered as in the network from which `part` was selected.
    pub fn outside(self, part: &Selection) -> Fault {
        let cause = match self.cause {
            Cause::NotFinite { body } => Cause::NotFinite { body: part.bodies.nth(body) },
            Cause::TooStiff { spring } => Cause::TooStiff { spring: part.springs.nth(spring) },
        };
        Fault { cause, ..self }
    }

    pub(crate) fn not_finite(state: &State, bodies: &Spans, step: u64) -> Option<Fault> {
        let arrays = state.u.iter().chain(&state.v).chain(&state.f).filter(|array| !array.is_empty());
        let firsts = arrays.filter_map(|array| bodies.iter().find(|&body| !array[body].is_finite()));
        firsts.min().map(|body| Fault { step, cause: Cause::NotFinite { body } })
    }
}

enum Integrator {
    Verlet(Box<Verlet>),
    RungeKutta(Box<RungeKutta>),
    Euler,
}

pub(crate) struct Stepper {
    forces: Forces,
    integrator: Integrator,
    work: Option<Work>,
    owned_bodies: Spans,
}

impl Stepper {
    /// `ids` are the bodies' numbers in the whole model. Faults count only within `owned`.
    pub(crate) fn new(
        network: Network,
        ids: &Spans,
        owned: Selection,
        scheme: Scheme,
        level: Option<Level>,
    ) -> Self {
        let integrator = match scheme.method {
            Method::Verlet | Method::Yoshida4 => {
                Integrator::Verlet(Box::new(Verlet::new(&network, ids, scheme.clock.step(), level)))
            }
            Method::Rk4 => Integrator::RungeKutta(Box::new(RungeKutta::new(&network))),
            Method::Euler => Integrator::Euler,
        };
        let work =
            (scheme.tallies.input || scheme.tallies.dissipated).then(|| Work::new(&network, scheme.tallies));
        Stepper {
            forces: Forces::new(network, scheme, &owned.springs, level),
            integrator,
            work,
            owned_bodies: owned.bodies,
        }
    }

    pub(crate) fn network(&self) -> &Network {
        &self.forces.network
    }

    /// Takes `state` from step `count` to the next.
    pub(crate) fn step(&mut self, state: &mut State, count: u64) -> Result<(), Fault> {
        let (Scheme { method, clock, .. }, step) = (self.forces.scheme, count + 1);
        let interval = |at| match method {
            Method::Verlet => Interval::stored_at(method, &clock, at),
            _ => Interval::after(&clock, count),
        };
        if let Some(work) = &mut self.work {
            work.remember(&self.forces.network, state);
            work.add_power(
                &self.forces.network,
                state,
                clock.time(count),
                interval(count),
                0.5 * clock.step(),
            );
        }
        let surely_finite = self.integrate(state, count);
        if let Some(work) = &self.work {
            work.add_power(&self.forces.network, state, clock.time(step), interval(step), 0.5 * clock.step());
            work.add_moving(&self.forces.network, state);
            work.add_yielding(&self.forces.network, state);
        }
        if !surely_finite && let Some(fault) = Fault::not_finite(state, &self.owned_bodies, step) {
            return Err(fault);
        }
        if let Some(spring) = self.forces.too_stiff(state, clock.time(step)) {
            return Err(Fault { step, cause: Cause::TooStiff { spring } });
        }
        if step % FLUSH_INTERVAL == 0 && method != Method::Euler {
            state.flush();
        }
        Ok(())
    }

    fn integrate(&mut self, state: &mut State, count: u64) -> bool {
        let forces = &mut self.forces;
        match &mut self.integrator {
            Integrator::Verlet(verlet) if forces.scheme.method == Method::Verlet => {
                let interval = forces.scheme.stored_interval(count + 1);
                return substep(verlet, forces, state, count, (1.0, 1.0), interval);
            }
            Integrator::Verlet(verlet) => return yoshida_step(verlet, forces, state, count),
            Integrator::RungeKutta(runge_kutta) => runge_kutta.step(forces, state, count),
            Integrator::Euler => euler_step(forces, state, count),
        }
        false
    }
}

/// Returns whether the state is surely finite.
fn substep(
    verlet: &mut Verlet,
    forces: &mut Forces,
    state: &mut State,
    count: u64,
    (scale, end): (f64, f64),
    interval: Interval,
) -> bool {
    let (scheme, commits) = (forces.scheme, end == 1.0);
    let clock = &scheme.clock;
    let t = if commits { clock.time(count + 1) } else { clock.time(count) + end * clock.step() };
    let drifted = verlet.drift(&forces.network, state, count, clock.step(), scale);
    let v = if verlet.predicted[0].is_empty() { &mut state.v } else { &mut verlet.predicted };
    hold(&forces.network, &scheme, t, &mut state.u, v);
    forces.evaluate(
        Trial { t, u: &state.u, v, f: &mut state.f, plastic: &mut state.plastic, commits },
        interval,
    );
    let kicked = verlet.kick(state, scale);
    hold(&forces.network, &scheme, t, &mut state.u, &mut state.v);
    let held_finite = forces
        .network
        .held
        .iter()
        .all(|held| (state.u[held.axis][held.body] + state.v[held.axis][held.body]).is_finite());
    drifted && kicked && held_finite
}

fn yoshida_step(verlet: &mut Verlet, forces: &mut Forces, state: &mut State, count: u64) -> bool {
    let clock = forces.scheme.clock;
    let (this, next) = (Interval::after(&clock, count), Interval::after(&clock, count + 1));
    let mut finite = true;
    for stage in YOSHIDA {
        finite &= substep(verlet, forces, state, count, stage, this);
    }
    // The stored force opens the next step, in which a force may have another share.
    let t = clock.time(count + 1);
    for force in forces.network.forces.iter().filter(|force| force.start > 0.0 || force.end.is_finite()) {
        force.add_to(&mut state.f, force.at(t, next) - force.at(t, this));
    }
    finite
}
