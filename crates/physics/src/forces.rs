//! One evaluation of all forces on a network, and the watch on its stiffening springs.

use crate::loads::Interval;
use crate::reference::Trial;
use crate::{Network, Scheme, Spans, State};

/// A way to add up the forces of a network's springs.
pub(crate) trait SpringLoop: Send {
    /// Adds to `trial.f`. Returns false if no spring of a plain law can be too stiff.
    fn add_forces(&mut self, network: &Network, trial: &mut Trial) -> bool;

    /// The springs that the last evaluation found under half their length, and perhaps others.
    fn squeezed(&self) -> &[usize];

    /// The names of the code paths that it takes.
    fn paths(&self) -> Vec<&'static str>;
}

pub(crate) struct Forces {
    pub(crate) network: Network,
    pub(crate) scheme: Scheme,
    pub(crate) springs: Box<dyn SpringLoop>,
    watched: Spans,
    /// The watched springs whose law is not plain, and which are therefore looked at after every step.
    always_checked: Spans,
    may_be_too_stiff: bool,
}

impl Forces {
    pub(crate) fn new(
        network: Network,
        scheme: Scheme,
        owned_springs: &Spans,
        springs: Box<dyn SpringLoop>,
    ) -> Self {
        let laws = &network.springs.laws;
        let limited = network.springs.stiffest.find(f64::is_finite).intersection(owned_springs);
        let watched = laws.find(|law| law.stiffens()).intersection(&limited);
        let always_checked = laws.find(|law| !law.form.is_plain()).intersection(&watched);
        Forces { network, scheme, springs, watched, always_checked, may_be_too_stiff: false }
    }

    /// Adds to `trial.f`, which the caller has cleared.
    pub(crate) fn evaluate(&mut self, mut trial: Trial, interval: Interval) {
        self.may_be_too_stiff = self.springs.add_forces(&self.network, &mut trial);
        self.network.add_loads(trial.f, trial.t, interval);
    }

    /// Finds the forces of the state that step `count` has reached.
    pub(crate) fn finish(&mut self, state: &mut State, count: u64) {
        let t = self.scheme.clock.time(count);
        self.network.hold(&self.scheme, t, &mut state.u, &mut state.v);
        state.f.iter_mut().for_each(|forces| forces.fill(0.0));
        self.evaluate(Trial::last(state, t), Interval::stored_at(&self.scheme, count));
    }

    /// The first spring that the last evaluation found too stiff for the step.
    pub(crate) fn too_stiff(&self, state: &State, t: f64) -> Option<usize> {
        let candidates = if self.may_be_too_stiff { &self.watched } else { &self.always_checked };
        if candidates.is_empty() { None } else { self.network.first_too_stiff(candidates.ranges(), state, t) }
    }
}
