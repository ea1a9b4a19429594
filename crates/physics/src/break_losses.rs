//! The energy that springs lose as they break: what they stored, and the work done on them in their last step.

use crate::arrays::Arrays;
use crate::integrators::substeps;
use crate::intricate::Moment;
use crate::state::{ACCELERATION, Axes, BROKEN, SPRING_LOSS, vectors};
use crate::{Method, Network, Scheme, State, dot};

/// The motion and the springs' losses at the start of the step.
#[derive(Default)]
pub(crate) struct BreakLosses {
    u: Axes,
    v: Axes,
    losses: Vec<f64>,
}

impl BreakLosses {
    pub(crate) fn open_step(&mut self, state: &State) {
        self.u.clone_from(&state.u);
        self.v.clone_from(&state.v);
        self.losses.clear();
        self.losses.extend(state.sums.get(SPRING_LOSS));
    }

    /// After the step that follows step `count`, which began with `history`. It replaces whatever else that step has
    /// added to the loss of a broken spring.
    pub(crate) fn close_step(
        &self,
        network: &Network,
        scheme: &Scheme,
        state: &mut State,
        history: &Arrays,
        count: u64,
    ) {
        let before = Moment { t: scheme.clock.time(count), u: &self.u, v: &self.v, history };
        let (were_broken, are_broken) = (history.get(BROKEN), state.history.get(BROKEN));
        let losses = state.sums.get_mut(SPRING_LOSS);
        for spring in (0..are_broken.len()).filter(|&spring| are_broken[spring] != 0.0) {
            losses[spring] = self.losses[spring];
            if were_broken[spring] == 0.0 {
                losses[spring] += last_loss(network, spring, before, &state.u, acting_share(scheme.method));
            }
        }
    }
}

/// Of a spring that was whole `before` the step to `u`, and acted for this `share` of it.
fn last_loss(network: &Network, spring: usize, before: Moment, u: &Axes, share: f64) -> f64 {
    let (element, mut loss) = (network.element(spring), 0.0);
    network.loop_points(std::iter::once(spring..spring + 1), before, |_, point| loss = point.stored);
    let moved = |body: usize, axis: usize| u[axis][body] - before.u[axis][body];
    loss += share * dot(&network.tension(element, before).1, &element.relative(moved));
    let inertance = network.springs.inertance_of(spring);
    if inertance != 0.0 {
        let strain = element.strain(vectors(before.u));
        let rate = strain.rate(vectors(before.v));
        let acceleration =
            strain.rate(|body: usize, axis: usize| before.history.get(ACCELERATION[axis])[body]);
        loss += inertance * (0.5 * rate * rate + share * acceleration * strain.rate(moved));
    }
    loss
}

/// The share of a step's impulse that does not come from the forces at its end.
fn acting_share(method: Method) -> f64 {
    match substeps(method).and_then(<[_]>::last) {
        Some(last) => 1.0 - 0.5 * last.share,
        None if method.properties().is_implicit => 0.5,
        None => 1.0,
    }
}
