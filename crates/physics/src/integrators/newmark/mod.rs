//! Newmark's implicit method, in the generalised-alpha form of Chung and Hulbert (1993) as Arnold and Brüls (2007)
//! write it. The forces balance at the end of each step, and a mixture A of recent accelerations moves the bodies:
//!
//! ```text
//! u' = u + h v + h² ((1/2 - beta) A + beta A')     v' = v + h ((1 - gamma) A + gamma A')
//! (1 - alpha_m) A' + alpha_m A = (1 - alpha_f) a' + alpha_f a     M a' = F(u', v')
//! ```
//!
//! With a spectral radius of 1, A is a, and the method is that of average acceleration.

mod joints;
mod jump;
mod matrix;
mod newton;

use self::joints::Joints;
pub use self::joints::loose_joint;
pub(crate) use self::joints::open;
pub(crate) use self::jump::Jump;
pub(crate) use self::matrix::bytes_needed;
use self::newton::{Newton, Stage};
use super::integrator::Integrator;
use crate::forces::Forces;
use crate::loads::Interval;
use crate::state::{ACCELERATION, Axes, MIXED_ACCELERATION, flushed};
use crate::{Cause, Network, Scheme, Spans, State};

/// A step that finds no balance is halved, and so are its halves, up to so many times.
const MOST_HALVINGS: u32 = 10;

#[derive(Clone, Copy)]
struct Weights {
    alpha_m: f64,
    alpha_f: f64,
    beta: f64,
    gamma: f64,
}

impl Weights {
    /// Those of second order that damp the slow modes least.
    fn new(spectral_radius: f64) -> Weights {
        let alpha_m = (2.0 * spectral_radius - 1.0) / (spectral_radius + 1.0);
        let alpha_f = spectral_radius / (spectral_radius + 1.0);
        let gamma = 0.5 + alpha_f - alpha_m;
        Weights { alpha_m, alpha_f, beta: 0.25 * (gamma + 0.5) * (gamma + 0.5), gamma }
    }
}

pub(super) struct Newmark {
    weights: Weights,
    /// None for want of memory.
    newton: Option<Newton>,
    joints: Joints,
    with_history: Spans,
    a: Axes,
    mixed: Axes,
}

impl Newmark {
    pub(super) fn new(network: &Network, scheme: &Scheme) -> Newmark {
        Newmark {
            weights: Weights::new(scheme.spectral_radius),
            newton: Newton::new(network, scheme),
            joints: Joints::new(network),
            with_history: network.springs.laws.find(|law| law.has_history() || law.system().is_some()),
            a: Axes::default(),
            mixed: Axes::default(),
        }
    }

    /// Takes `state` through the time `h`, up to `t`.
    fn advance(
        &mut self,
        forces: &Forces,
        state: &mut State,
        span: Span,
        halvings: u32,
    ) -> Result<(), Cause> {
        match self.attempt(forces, state, span) {
            Err(Cause::Unbalanced { .. }) if halvings > 0 => {
                let (h, middle) = (0.5 * span.h, span.t - 0.5 * span.h);
                let first = Span { h, t: middle, loads: Interval::around(middle, h) };
                self.advance(forces, state, first, halvings - 1)?;
                self.advance(forces, state, Span { h, ..span }, halvings - 1)
            }
            outcome => outcome,
        }
    }

    /// It changes nothing unless it succeeds.
    fn attempt(
        &mut self,
        forces: &Forces,
        state: &mut State,
        Span { h, t, loads }: Span,
    ) -> Result<(), Cause> {
        let (Forces { network, scheme, .. }, Weights { alpha_m, alpha_f, beta, gamma }) =
            (forces, self.weights);
        let newton = self.newton.as_mut().ok_or(Cause::NoMemory)?;
        // The unknown is the displacement beyond `u + h v`. Without it, the next A would be so many times the last.
        let (carried, to_mixed) = (1.0 - 0.5 / beta, 1.0 / (beta * h * h));
        let to_v = h * (1.0 - gamma + gamma * carried);
        let to_a = [(1.0 - alpha_m) * carried + alpha_m, -alpha_f].map(|weight| weight / (1.0 - alpha_f));
        for axis in 0..network.dimensions {
            let [u, v, a] = newton.guess.each_mut().map(|guess| &mut guess[axis]);
            for (body, (&mixed, &last_a)) in self.mixed[axis].iter().zip(&self.a[axis]).enumerate() {
                u[body] = state.u[axis][body] + h * state.v[axis][body];
                v[body] = state.v[axis][body] + to_v * mixed;
                a[body] = to_a[0] * mixed + to_a[1] * last_a;
            }
        }
        let [u, v, a] = &mut newton.guess;
        network.hold(scheme, t, u, v);
        network.hold_accelerations(scheme, t, a);
        let acceleration = to_mixed * (1.0 - alpha_m) / (1.0 - alpha_f);
        newton.solve_and_break(
            network,
            &mut state.history,
            Stage { t, loads, velocity: gamma / (beta * h), acceleration },
        )?;

        for (axis, mixed) in self.mixed.iter_mut().enumerate() {
            for (body, mixed) in mixed.iter_mut().enumerate() {
                *mixed = flushed(carried * *mixed + to_mixed * newton.movement(body, axis));
            }
        }
        self.joints.smooth(h, [&state.u, &state.v, &self.a], newton);
        newton.swap_result(state, &mut self.a);
        network.commit_history(self.with_history.ranges(), state, t);
        Ok(())
    }
}

/// A step or a part of one, which ends at `t`.
#[derive(Clone, Copy)]
struct Span {
    h: f64,
    t: f64,
    loads: Interval,
}

impl Integrator for Newmark {
    fn step(&mut self, forces: &mut Forces, state: &mut State, count: u64) -> Result<bool, Cause> {
        let (scheme, axes) = (&forces.scheme, forces.network.dimensions);
        let swap = |this: &mut Newmark, state: &mut State| {
            for axis in 0..axes {
                state.history.swap(ACCELERATION[axis], &mut this.a[axis]);
                state.history.swap(MIXED_ACCELERATION[axis], &mut this.mixed[axis]);
            }
        };
        let (h, t) = (scheme.clock.step(), scheme.clock.time(count + 1));
        swap(self, state);
        let span = Span { h, t, loads: Interval::stored_at(scheme, count + 1) };
        let outcome = self.advance(forces, state, span, MOST_HALVINGS);
        swap(self, state);
        outcome.map(|()| false)
    }
}
