//! The methods that are not built from kicks and drifts: explicit Euler and classical Runge-Kutta.

use super::forces::{Forces, hold};
use crate::loads::Interval;
use crate::spring::Trial;
use crate::state::Axes;
use crate::{Network, State};

/// One body's `[u, v]` a step later, in the original program's order of operations, which its clients
/// rely on to the last bit.
#[inline]
pub fn euler_body([u, v]: [f64; 2], force: f64, mass: f64, friction: f64, h: f64) -> [f64; 2] {
    [u + h * v, v + h * (force - v * friction) / mass]
}

pub(super) fn euler_step(forces: &mut Forces, state: &mut State, count: u64) {
    let (bodies, h) = (&forces.network.bodies, forces.scheme.clock.step());
    for ((u, v), f) in state.u.iter_mut().zip(&mut state.v).zip(&state.f) {
        for (body, ((u, v), f)) in u.iter_mut().zip(v).zip(f).enumerate() {
            [*u, *v] = euler_body([*u, *v], *f, bodies.mass.get(body), bodies.friction.get(body), h);
        }
    }
    forces.finish(state, count + 1);
}

pub(super) struct RungeKutta {
    inverse_mass: Vec<f64>,
    friction: Vec<f64>,
    stage: State,
    u_slope: Axes,
    v_slope: Axes,
}

impl RungeKutta {
    pub(super) fn new(network: &Network) -> Self {
        RungeKutta {
            inverse_mass: network.bodies.mass.iter().map(crate::spring::inverse).collect(),
            friction: network.bodies.friction.iter().collect(),
            stage: State::default(),
            u_slope: Axes::default(),
            v_slope: Axes::default(),
        }
    }

    pub(super) fn step(&mut self, forces: &mut Forces, state: &mut State, count: u64) {
        let clock = forces.scheme.clock;
        let (t, h) = (clock.time(count), clock.step());
        for axis in 0..forces.network.dimensions {
            self.stage.u[axis].clone_from(&state.u[axis]);
            self.stage.v[axis].clone_from(&state.v[axis]);
            self.stage.f[axis].clone_from(&state.f[axis]);
            for slope in [&mut self.u_slope[axis], &mut self.v_slope[axis]] {
                slope.clear();
                slope.resize(self.friction.len(), 0.0);
            }
        }
        for (weight, reach, t) in
            [(1.0, 0.5 * h, t + 0.5 * h), (2.0, 0.5 * h, t + 0.5 * h), (2.0, h, clock.time(count + 1))]
        {
            self.next_stage(state, weight, reach);
            let State { u, v, f, .. } = &mut self.stage;
            hold(&forces.network, &forces.scheme, t, u, v);
            forces.evaluate(
                Trial { t, u, v, f, plastic: &mut state.plastic, commits: false },
                Interval::after(&clock, count),
            );
        }
        self.next_stage(state, 1.0, 0.0);
        for (values, slopes) in
            state.u.iter_mut().zip(&self.u_slope).chain(state.v.iter_mut().zip(&self.v_slope))
        {
            values.iter_mut().zip(slopes).for_each(|(value, slope)| *value += h / 6.0 * slope);
        }
        forces.finish(state, count + 1);
    }

    /// Adds this stage's slopes to the sums, and follows them from the step's start for the time `reach`.
    fn next_stage(&mut self, start: &State, weight: f64, reach: f64) {
        let len = self.friction.len();
        for axis in (0..3).filter(|&axis| !start.u[axis].is_empty()) {
            let (u, v, f) = (
                &mut self.stage.u[axis][..len],
                &mut self.stage.v[axis][..len],
                &mut self.stage.f[axis][..len],
            );
            let (u_slope, v_slope) = (&mut self.u_slope[axis][..len], &mut self.v_slope[axis][..len]);
            let (u0, v0, inverse_mass) =
                (&start.u[axis][..len], &start.v[axis][..len], &self.inverse_mass[..len]);
            for n in 0..len {
                let a = (std::mem::take(&mut f[n]) - self.friction[n] * v[n]) * inverse_mass[n];
                u_slope[n] += weight * v[n];
                v_slope[n] += weight * a;
                (u[n], v[n]) = (u0[n] + reach * v[n], v0[n] + reach * a);
            }
        }
    }
}
