//! The classical Runge-Kutta method of fourth order.
//!
//! ```text
//! k1 = y'(t, y)   k2 = y'(t + h/2, y + h/2 k1)   k3 = y'(t + h/2, y + h/2 k2)   k4 = y'(t + h, y + h k3)
//! next y = y + h/6 (k1 + 2 k2 + 2 k3 + k4), where y = (u, v)
//! ```

use fearless_simd::{Level, Simd, dispatch};

use super::integrator::Integrator;
use crate::aligned::Aligned;
use crate::elements::inverse;
use crate::forces::Forces;
use crate::lanes::{Lanes, across};
use crate::loads::Interval;
use crate::real::Plain;
use crate::reference::Trial;
use crate::{Cause, Network, State};

pub(super) struct RungeKutta {
    level: Level,
    inverse_mass: Aligned,
    friction: Aligned,
    stage: State,
    /// The sums of the stages' slopes so far.
    u_slope: [Aligned; 3],
    v_slope: [Aligned; 3],
}

/// The first stage reads the step's start, and the last writes its end.
const FIRST: u8 = 0;
const MIDDLE: u8 = 1;
const LAST: u8 = 2;

impl RungeKutta {
    pub(super) fn new(network: &Network, level: Level) -> Self {
        let (axes, count) = (network.dimensions, network.body_count());
        let [mut inverse_mass, mut friction] = [(); 2].map(|_| Aligned::zeros(count));
        for body in 0..count {
            (inverse_mass[body], friction[body]) =
                (inverse(network.bodies.mass.get(body)), network.bodies.friction.get(body));
        }
        let zeros = || [0, 1, 2].map(|axis| vec![0.0; if axis < axes { count } else { 0 }]);
        let stage = State { u: zeros(), v: zeros(), f: zeros(), ..State::default() };
        let [u_slope, v_slope] = [(); 2].map(|_| Aligned::for_axes(axes, count));
        RungeKutta { level, inverse_mass, friction, stage, u_slope, v_slope }
    }

    /// Adds this stage's slopes to the sums, and follows them from the step's start for the time `reach`.
    /// The last stage follows the sums instead.
    fn next_stage<const STAGE: u8>(&mut self, start: &mut State, reach: f64) {
        for axis in 0..self.stage.u.iter().filter(|u| !u.is_empty()).count() {
            let State { u, v, f, .. } = &mut self.stage;
            let (own, slopes) = (
                [&mut u[axis][..], &mut v[axis], &mut f[axis]],
                [&mut self.u_slope[axis][..], &mut self.v_slope[axis]],
            );
            let start = [&mut start.u[axis][..], &mut start.v[axis], &mut start.f[axis]];
            let bodies = [&self.friction[..], &self.inverse_mass];
            dispatch!(self.level, simd => stage::<_, STAGE>(simd, start, own, slopes, bodies, reach));
        }
    }
}

#[inline(always)]
fn stage<S: Simd, const STAGE: u8>(
    simd: S,
    [u0, v0, f0]: [&mut [f64]; 3],
    [u, v, f]: [&mut [f64]; 3],
    [u_slope, v_slope]: [&mut [f64]; 2],
    [friction, inverse_mass]: [&[f64]; 2],
    reach: f64,
) {
    let len = u0.len();
    let (v0, f0, u, v, f) = (&mut v0[..len], &f0[..len], &mut u[..len], &mut v[..len], &mut f[..len]);
    let (u_slope, v_slope, friction, inverse_mass) =
        (&mut u_slope[..len], &mut v_slope[..len], &friction[..len], &inverse_mass[..len]);
    across!(simd, len, |n, zero| {
        let (speed, force) = if STAGE == FIRST {
            (zero.load(v0, n), zero.load(f0, n))
        } else {
            (zero.load(v, n), zero.load(f, n))
        };
        let a = (force - zero.load(friction, n) * speed) * zero.load(inverse_mass, n);
        let sums = match STAGE {
            FIRST => [speed, a],
            MIDDLE => [zero.load(u_slope, n) + speed * 2.0, zero.load(v_slope, n) + a * 2.0],
            _ => [zero.load(u_slope, n) + speed, zero.load(v_slope, n) + a],
        };
        let (from_u, from_v) = (zero.load(u0, n), zero.load(v0, n));
        if STAGE == LAST {
            (from_u + sums[0] * reach).store(u0, n);
            (from_v + sums[1] * reach).store(v0, n);
        } else {
            sums[0].store(u_slope, n);
            sums[1].store(v_slope, n);
            (from_u + speed * reach).store(u, n);
            (from_v + a * reach).store(v, n);
            zero.store(f, n);
        }
    });
}

impl Integrator for RungeKutta {
    fn step(&mut self, forces: &mut Forces, state: &mut State, count: u64) -> Result<bool, Cause> {
        let clock = forces.scheme.clock;
        let (t, h) = (clock.time(count), clock.step());
        for (n, (reach, t)) in [(0.5 * h, t + 0.5 * h), (0.5 * h, t + 0.5 * h), (h, clock.time(count + 1))]
            .into_iter()
            .enumerate()
        {
            if n == 0 {
                self.next_stage::<FIRST>(state, reach)
            } else {
                self.next_stage::<MIDDLE>(state, reach)
            }
            let State { u, v, f, .. } = &mut self.stage;
            forces.network.hold(&forces.scheme, t, u, v);
            forces.evaluate(
                Trial { t, u, v, f, history: &mut state.history, commits: false },
                Interval::after(&clock, count),
            );
        }
        self.next_stage::<LAST>(state, h / 6.0);
        forces.finish(state, count + 1);
        Ok(dispatch!(self.level, _simd => state.is_finite()))
    }
}
