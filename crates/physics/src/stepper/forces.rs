//! One evaluation of all forces on a network, and the watch on its stiffening springs.

use fearless_simd::Level;

use super::batch::Batches;
use crate::loads::Interval;
use crate::spring::Trial;
use crate::state::Axes;
use crate::{Law, Network, Scheme, Signal, Spans, State};

/// Up to this many springs, setting up vector loops costs more than it saves.
const FEW_SPRINGS: usize = 4;

pub(crate) struct Forces {
    pub(crate) network: Network,
    pub(crate) scheme: Scheme,
    batches: Option<Batches>,
    watched: Spans,
    /// The watched springs that no vector loop gauges.
    ungauged: Spans,
    suspect: bool,
}

impl Forces {
    pub(super) fn new(network: Network, scheme: Scheme, owned_springs: &Spans, level: Option<Level>) -> Self {
        let batches =
            level.filter(|_| network.spring_count() > FEW_SPRINGS).map(|level| Batches::new(&network, level));
        let limited = network.springs.stiffest.find(f64::is_finite);
        let watched =
            network.springs.laws.find(Law::stiffens).intersection(&limited).intersection(owned_springs);
        let ungauged = batches
            .as_ref()
            .map_or_else(|| watched.clone(), |batches| batches.ungauged().intersection(&watched));
        Forces { network, scheme, batches, watched, ungauged, suspect: false }
    }

    /// Adds to `trial.f`, which the caller has cleared.
    pub(super) fn evaluate(&mut self, mut trial: Trial, interval: Interval) {
        match &mut self.batches {
            Some(batches) => self.suspect = batches.add_forces(&self.network, &mut trial),
            None => self.network.add_spring_forces(&mut trial),
        }
        self.network.add_loads(trial.f, trial.t, interval);
    }

    /// Finds the forces of the state that step `count` has reached.
    pub(super) fn finish(&mut self, state: &mut State, count: u64) {
        let t = self.scheme.clock.time(count);
        hold(&self.network, &self.scheme, t, &mut state.u, &mut state.v);
        state.f.iter_mut().for_each(|forces| forces.fill(0.0));
        self.evaluate(state.trial(t), self.scheme.stored_interval(count));
    }

    /// The first spring that the last evaluation found too stiff for the step.
    pub(super) fn too_stiff(&self, state: &State, t: f64) -> Option<usize> {
        let candidates = if self.suspect { &self.watched } else { &self.ungauged };
        self.network.springs_in(candidates).find_map(|(spring, ends)| {
            let strain = self.network.strain(spring, ends, &state.u, &state.v);
            self.network.is_too_stiff(spring, [t, strain.stretch, strain.rate]).then_some(spring)
        })
    }
}

impl State {
    pub(crate) fn trial(&mut self, t: f64) -> Trial<'_> {
        Trial { t, u: &self.u, v: &self.v, f: &mut self.f, plastic: &mut self.plastic, commits: true }
    }
}

/// Puts every held axis where its signal has it at time `t`.
pub(crate) fn hold(network: &Network, scheme: &Scheme, t: f64, u: &mut Axes, v: &mut Axes) {
    for held in &network.held {
        (u[held.axis][held.body], v[held.axis][held.body]) = match held.displacement {
            Signal::Constant(place) => (place, 0.0),
            ref signal => (signal.at(t), held.velocity(t, scheme.method, &scheme.clock)),
        };
    }
}
