//! The classical Runge-Kutta method of fourth order.
//!
//! ```text
//! k1 = y'(t, y)   k2 = y'(t + h/2, y + h/2 k1)   k3 = y'(t + h/2, y + h/2 k2)   k4 = y'(t + h, y + h k3)
//! next y = y + h/6 (k1 + 2 k2 + 2 k3 + k4), where y = (u, v)
//! ```

use fearless_simd::{Level, dispatch};

use super::integrator::Integrator;
use crate::elements::inverse;
use crate::forces::Forces;
use crate::loads::Interval;
use crate::reference::Trial;
use crate::state::Axes;
use crate::{Network, State};

pub(super) struct RungeKutta {
    level: Level,
    inverse_mass: Vec<f64>,
    friction: Vec<f64>,
    stage: State,
    u_slope: Axes,
    v_slope: Axes,
}

impl RungeKutta {
    pub(super) fn new(network: &Network, level: Level) -> Self {
        RungeKutta {
            level,
            inverse_mass: network.bodies.mass.iter().map(inverse).collect(),
            friction: network.bodies.friction.iter().collect(),
            stage: State::default(),
            u_slope: Axes::default(),
            v_slope: Axes::default(),
        }
    }

    /// Adds this stage's slopes to the sums, and follows them from the step's start for the time `reach`.
    fn next_stage(&mut self, start: &State, weight: f64, reach: f64) {
        dispatch!(self.level, _simd => self.next_stage_inline(start, weight, reach));
    }

    #[inline(always)]
    fn next_stage_inline(&mut self, start: &State, weight: f64, reach: f64) {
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
            let friction = &self.friction[..len];
            for n in 0..len {
                let a = (std::mem::take(&mut f[n]) - friction[n] * v[n]) * inverse_mass[n];
                u_slope[n] += weight * v[n];
                v_slope[n] += weight * a;
                (u[n], v[n]) = (u0[n] + reach * v[n], v0[n] + reach * a);
            }
        }
    }
}

impl Integrator for RungeKutta {
    fn step(&mut self, forces: &mut Forces, state: &mut State, count: u64) -> bool {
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
            forces.network.hold(&forces.scheme, t, u, v);
            forces.evaluate(
                Trial { t, u, v, f, history: &mut state.history, commits: false },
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
        false
    }
}
