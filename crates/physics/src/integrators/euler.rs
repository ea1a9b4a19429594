//! Explicit Euler, as the original program has it.

use super::integrator::Integrator;
use crate::forces::Forces;
use crate::{Cause, State};

/// One body's `[u, v]` a step later, in the original program's order of operations, which its clients
/// rely on to the last bit.
#[inline]
pub fn euler_body([u, v]: [f64; 2], force: f64, mass: f64, friction: f64, h: f64) -> [f64; 2] {
    [u + h * v, v + h * (force - v * friction) / mass]
}

pub(super) struct Euler;

impl Integrator for Euler {
    fn step(&mut self, forces: &mut Forces, state: &mut State, count: u64) -> Result<bool, Cause> {
        let (bodies, h) = (&forces.network.bodies, forces.scheme.clock.step());
        for ((u, v), f) in state.u.iter_mut().zip(&mut state.v).zip(&state.f) {
            for (body, ((u, v), f)) in u.iter_mut().zip(v).zip(f).enumerate() {
                [*u, *v] = euler_body([*u, *v], *f, bodies.mass.get(body), bodies.friction.get(body), h);
            }
        }
        forces.finish(state, count + 1);
        Ok(false)
    }
}
