//! The accelerations with which a step opens, when the loads have just jumped.

use super::joints::{INSTANT, Joints};
use super::newton::{Newton, Stage};
use crate::loads::Interval;
use crate::state::{ACCELERATION, Axes, MIXED_ACCELERATION};
use crate::{Network, Scheme, State};

/// How a model stood before the jump.
pub(crate) enum Jump {
    /// The forces, where each acts on its own body's mass alone.
    Direct(Axes),
    /// Joints and inerters pass a load on at once. The velocities and accelerations an instant later show how.
    Solved { newton: Box<Newton>, count: u64, before: [Axes; 2] },
    /// There was no balance, which the step will report.
    Unsolved,
}

impl Jump {
    pub(crate) fn before(network: &Network, scheme: &Scheme, state: &mut State, count: u64) -> Jump {
        if network.joints().is_empty() && network.inerters().is_empty() {
            return Jump::Direct(state.f.clone());
        }
        let Some(mut newton) = Newton::new(network, scheme).map(Box::new) else { return Jump::Unsolved };
        instant_later(&mut newton, network, scheme, state, count)
            .map_or(Jump::Unsolved, |before| Jump::Solved { newton, count, before })
    }

    /// Once the loads and `state.f` are the new ones.
    pub(crate) fn take(&mut self, network: &Network, scheme: &Scheme, state: &mut State) {
        let gains = match self {
            Jump::Direct(old) => {
                let mut gains = difference(&state.f, old);
                for gains in &mut gains {
                    gains.iter_mut().zip(network.bodies.mass.iter()).for_each(|(gain, mass)| *gain /= mass);
                }
                network.held.iter().for_each(|held| gains[held.axis][held.body] = 0.0);
                gains
            }
            Jump::Solved { newton, count, before: [old_v, old_a] } => {
                let Some([v, a]) = instant_later(newton, network, scheme, state, *count) else { return };
                let (joints, mut gains) = (Joints::new(network), difference(&a, old_a));
                joints.all().for_each(|(body, axis)| gains[axis][body] = 0.0);
                for &(body, axis) in &joints.damped {
                    state.v[axis][body] += v[axis][body] - old_v[axis][body];
                }
                gains
            }
            Jump::Unsolved => return,
        };
        for (axis, gains) in gains.iter().enumerate().take(network.dimensions) {
            for name in [ACCELERATION[axis], MIXED_ACCELERATION[axis]] {
                state.history.get_mut(name).iter_mut().zip(gains).for_each(|(a, gain)| *a += gain);
            }
        }
    }
}

fn difference(new: &Axes, old: &Axes) -> Axes {
    [0, 1, 2].map(|axis| new[axis].iter().zip(&old[axis]).map(|(new, old)| new - old).collect())
}

/// The velocities and accelerations after a very short step of backward Euler, which changes nothing.
fn instant_later(
    newton: &mut Newton,
    network: &Network,
    scheme: &Scheme,
    state: &mut State,
    count: u64,
) -> Option<[Axes; 2]> {
    let (t, instant) = (scheme.clock.time(count), INSTANT * scheme.clock.step());
    let mut a = state.u.each_ref().map(|u| vec![0.0; u.len()]);
    network.hold_accelerations(scheme, t, &mut a);
    newton.guess = [state.u.clone(), state.v.clone(), a];
    let loads = Interval::opening(scheme, count);
    let stage = Stage { t, loads, velocity: 1.0 / instant, acceleration: 1.0 / (instant * instant) };
    newton.solve(network, &mut state.history, stage).ok()?;
    Some([newton.trial.v.clone(), newton.a.clone()])
}
