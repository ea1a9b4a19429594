//! Velocity Verlet with friction and noise, in the form of Grønbech-Jensen and Farago (2013).
//!
//! ```text
//! kick = h/2m     brake = 1/(1 + friction*kick)     keep = 1 - friction*kick
//!
//! drift:   w = (v + kick*f + noise) * brake     u' = u + h*w     p = keep*w + noise
//! forces:  f' = F(u', p + kick*f), whose second argument is the predicted velocity
//! kick:    v' = p + kick*f'
//! ```

use fearless_simd::{Level, dispatch};

use super::integrator::Integrator;
use crate::forces::Forces;
use crate::loads::Interval;
use crate::noise::Noise;
use crate::pool::{CHUNK, Pool, Slot};
use crate::real::Real;
use crate::reference::Trial;
use crate::state::{Axes, HEAT};
use crate::{Bodies, Cause, Clock, Held, Network, Spans, State};

/// `[kick, brake, keep]` of a body, for the step `h`.
#[inline(always)]
pub(crate) fn coefficients<V: Real>(mass: V, friction: V, h: V) -> [V; 3] {
    let (kick, one) = (h.over(mass + mass), h.like(1.0));
    let drag = friction * kick;
    [kick, one / (one + drag), one - drag]
}

/// The spread of the `noise` on a body in a bath, for the step `h`.
pub(crate) fn noise_amplitude(bodies: &Bodies, body: usize, h: f64) -> f64 {
    (2.0 * bodies.friction.get(body) * bodies.temperature.get(body) * h).sqrt()
        / (2.0 * bodies.mass.get(body))
}

/// What a bath gives a body whose velocity it takes from `before`, which is `v + kick*f`, to `after`, which is `p`.
#[inline(always)]
pub(crate) fn heat_gained(mass: f64, before: f64, after: f64) -> f64 {
    0.5 * mass * (after - before) * (after + before)
}

/// A Verlet step of `share` times the whole step, which ends at `end` times the whole step.
#[derive(Clone, Copy)]
pub(crate) struct Substep {
    pub(crate) share: f64,
    pub(super) end: f64,
}

impl Substep {
    pub(crate) const WHOLE: Substep = Substep { share: 1.0, end: 1.0 };

    pub(crate) fn is_last(self) -> bool {
        self.end == 1.0
    }

    /// At which it ends, in the step that follows step `count`.
    pub(crate) fn time(self, clock: &Clock, count: u64) -> f64 {
        if self.is_last() { clock.time(count + 1) } else { clock.time(count) + self.end * clock.step() }
    }
}

struct Bath {
    body: usize,
    mass: f64,
    kick: f64,
    /// The velocity just before the bath acts.
    before: [f64; 3],
}

pub(super) struct Verlet {
    level: Level,
    pool: Pool,
    chunks: Vec<[Slot; 3]>,
    baths: Vec<Bath>,
    heated: Spans,
    amplitudes: Vec<f64>,
    /// For each bath, axis after axis.
    normals: Noise,
    /// False where friction, noise and the predicted velocity can all be skipped.
    damped: bool,
    noise: Axes,
    /// The velocity that dashpots see.
    predicted: Axes,
}

impl Integrator for Verlet {
    fn step(&mut self, forces: &mut Forces, state: &mut State, count: u64) -> Result<bool, Cause> {
        let interval = Interval::stored_at(&forces.scheme, count + 1);
        Ok(self.substep(forces, state, count, Substep::WHOLE, interval))
    }
}

impl Verlet {
    /// Without a vector level it skips nothing.
    pub(super) fn new(network: &Network, ids: &Spans, h: f64, level: Option<Level>) -> Self {
        let (bodies, count) = (&network.bodies, network.body_count());
        let of = |body| coefficients(bodies.mass.get(body), bodies.friction.get(body), h);
        let mut pool = Pool::default();
        let ranges = (0..count).step_by(CHUNK).map(|first| first..count.min(first + CHUNK));
        let chunks =
            ranges.map(|range| [0, 1, 2].map(|n| pool.add(range.clone().map(|body| of(body)[n])))).collect();
        let bath = |body| Bath { body, mass: bodies.mass.get(body), kick: of(body)[0], before: [0.0; 3] };
        let damped = level.is_none()
            || !bodies.friction.is_zero()
            || !network.springs.dashpot.is_zero()
            || network.springs.laws.any_uses_rate()
            || network.modal_damping.is_some();
        let zeros = |needed: bool| {
            [0, 1, 2].map(|axis| vec![0.0; if needed && axis < network.dimensions { count } else { 0 }])
        };
        let heated = network.baths();
        let baths: Vec<Bath> = heated.iter().map(bath).collect();
        let amplitudes = heated.iter().map(|body| noise_amplitude(bodies, body, h)).collect();
        let (noise, predicted) = (zeros(!baths.is_empty()), zeros(damped));
        let sources = |axis| baths.iter().map(move |bath| (network.seed, ids.nth(bath.body), axis));
        let normals = Noise::new(level, (0..network.dimensions).flat_map(sources));
        Verlet {
            level: level.unwrap_or(Level::baseline()),
            pool,
            chunks,
            baths,
            heated,
            amplitudes,
            normals,
            damped,
            noise,
            predicted,
        }
    }

    /// Returns whether every value is finite.
    pub(super) fn substep(
        &mut self,
        forces: &mut Forces,
        state: &mut State,
        count: u64,
        substep: Substep,
        interval: Interval,
    ) -> bool {
        let (scheme, commits, share) = (forces.scheme, substep.is_last(), substep.share);
        let (clock, t) = (&scheme.clock, substep.time(&scheme.clock, count));
        let drifted = self.drift(&forces.network, state, count, clock.step(), share);
        let v = if self.damped { &mut self.predicted } else { &mut state.v };
        forces.network.hold(&scheme, t, &mut state.u, v);
        forces.evaluate(
            Trial { t, u: &state.u, v, f: &mut state.f, history: &mut state.history, commits },
            interval,
        );
        let kicked = self.kick(state, share);
        forces.network.hold(&scheme, t, &mut state.u, &mut state.v);
        let is_finite = |&Held { body, axis, .. }| (state.u[axis][body] + state.v[axis][body]).is_finite();
        drifted && kicked && forces.network.held.iter().all(is_finite)
    }

    /// Moves the bodies by `share` times the step `h`, leaves `p` in place of `v`, and clears `f`.
    /// Returns whether every displacement is finite.
    fn drift(&mut self, network: &Network, state: &mut State, count: u64, h: f64, share: f64) -> bool {
        if !self.baths.is_empty() {
            self.draw_noise(count);
        }
        let tallied = if state.sums.get(HEAT).is_empty() { 0 } else { self.baths.len() };
        for bath in &mut self.baths[..tallied] {
            for axis in 0..network.dimensions {
                bath.before[axis] = state.v[axis][bath.body] + bath.kick * state.f[axis][bath.body];
            }
        }
        let finite = dispatch!(self.level, _simd => self.drift_inline(state, h * share, share));
        let heat = state.sums.get_mut(HEAT);
        for bath in &self.baths[..tallied] {
            for axis in (0..network.dimensions).filter(|&axis| network.held_at(bath.body, axis).is_none()) {
                heat[bath.body] += heat_gained(bath.mass, bath.before[axis], state.v[axis][bath.body]);
            }
        }
        finite
    }

    fn draw_noise(&mut self, count: u64) {
        for (noise, normals) in self.noise.iter_mut().zip(self.normals.at(count).chunks(self.baths.len())) {
            let mut first = 0;
            for bodies in self.heated.ranges() {
                let drawn = self.amplitudes[first..].iter().zip(&normals[first..]);
                first += bodies.len();
                noise[bodies]
                    .iter_mut()
                    .zip(drawn)
                    .for_each(|(noise, (amplitude, normal))| *noise = amplitude * normal);
            }
        }
    }

    #[inline(always)]
    fn drift_inline(&mut self, state: &mut State, h: f64, share: f64) -> bool {
        let mut finite = true;
        for axis in 0..3 {
            let motion = state.u[axis]
                .chunks_mut(CHUNK)
                .zip(state.v[axis].chunks_mut(CHUNK))
                .zip(state.f[axis].chunks_mut(CHUNK));
            for (index, ((u, v), f)) in motion.enumerate() {
                let (len, [kick, brake, keep]) = (u.len(), self.chunks[index]);
                let (v, f, kick) = (&mut v[..len], &mut f[..len], self.pool.get(kick, len));
                if !self.damped {
                    for n in 0..len {
                        v[n] += kick[n] * share * std::mem::take(&mut f[n]);
                        u[n] += h * v[n];
                        finite &= u[n].abs() < f64::INFINITY;
                    }
                    continue;
                }
                let (brake, keep) = (self.pool.get(brake, len), self.pool.get(keep, len));
                let noise = &self.noise[axis]
                    .get(index * CHUNK..)
                    .filter(|rest| !rest.is_empty())
                    .unwrap_or(&[0.0; CHUNK])[..len];
                let predicted = &mut self.predicted[axis][index * CHUNK..][..len];
                for n in 0..len {
                    let push = kick[n] * share * std::mem::take(&mut f[n]);
                    let w = (v[n] + push + noise[n]) * brake[n];
                    u[n] += h * w;
                    v[n] = keep[n] * w + noise[n];
                    predicted[n] = v[n] + push;
                    finite &= u[n].abs() < f64::INFINITY;
                }
            }
        }
        finite
    }

    /// Completes the velocities, and returns whether all are finite.
    fn kick(&self, state: &mut State, share: f64) -> bool {
        dispatch!(self.level, _simd => self.kick_inline(state, share))
    }

    #[inline(always)]
    fn kick_inline(&self, state: &mut State, share: f64) -> bool {
        let mut finite = true;
        for (v, f) in state.v.iter_mut().zip(&state.f) {
            for ((v, f), [kick, ..]) in v.chunks_mut(CHUNK).zip(f.chunks(CHUNK)).zip(&self.chunks) {
                for ((v, f), kick) in v.iter_mut().zip(f).zip(self.pool.get(*kick, f.len())) {
                    *v += kick * share * f;
                    finite &= v.abs() < f64::INFINITY;
                }
            }
        }
        finite
    }
}
