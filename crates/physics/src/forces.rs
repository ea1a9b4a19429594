//! One evaluation of all forces on a network, and the watch on its stiffening springs.

use crate::loads::Interval;
use crate::reference::Trial;
use crate::state::Axes;
use crate::{Network, Program, Scheme, Spans, State};

/// A way to add up the forces of a network's springs.
pub(crate) trait SpringLoop: Send {
    /// Puts their sum in `trial.f`, which the caller has cleared. Returns false if no spring can be too stiff.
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
    tethers: Spans,
    /// Room for a second evaluation, where a slope may depend on the rate and the first saw only a predicted one.
    second_look: Option<Axes>,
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
        let tethers = laws.tethers().intersection(owned_springs);
        let watched = laws.find(|law| law.stiffens()).intersection(&limited).without(&tethers);
        let needs_rate = |program: &Program| program.uses(Program::RATE) && program.slope_reads_rate();
        let second_look =
            (!laws.find_by_program(needs_rate).intersection(&watched).is_empty()).then(Axes::default);
        Forces { network, scheme, springs, watched, tethers, second_look, may_be_too_stiff: false }
    }

    /// Adds to `trial.f`, which the caller has cleared.
    pub(crate) fn evaluate(&mut self, mut trial: Trial, interval: Interval) {
        self.may_be_too_stiff = self.springs.add_forces(&self.network, &mut trial);
        self.network.add_modal_damping(trial.f, trial.v);
        self.network.add_loads(trial.f, trial.t, interval);
    }

    /// Finds the forces of the state that step `count` has reached.
    pub(crate) fn finish(&mut self, state: &mut State, count: u64) {
        let t = self.scheme.clock.time(count);
        self.network.hold(&self.scheme, t, &mut state.u, &mut state.v);
        state.f.iter_mut().for_each(|forces| forces.fill(0.0));
        self.evaluate(Trial::last(state, t), Interval::stored_at(&self.scheme, count));
    }

    /// The first spring that has reached its `max_length`.
    pub(crate) fn too_long(&self, state: &State, t: f64) -> Option<usize> {
        // An implicit step finds its forces itself.
        let is_suspect = self.may_be_too_stiff || self.scheme.method.properties().is_implicit;
        let is_suspect = is_suspect && !self.tethers.is_empty();
        is_suspect.then(|| self.network.first_too_stiff(self.tethers.ranges(), state, t)).flatten()
    }

    /// The first spring that the last evaluation found too stiff for the step.
    pub(crate) fn too_stiff(&mut self, state: &mut State, t: f64) -> Option<usize> {
        if let Some(f) = self.second_look.as_mut().filter(|_| !self.may_be_too_stiff) {
            f.clone_from(&state.f);
            self.may_be_too_stiff = self
                .springs
                .add_forces(&self.network, &mut Trial { f, commits: false, ..Trial::last(state, t) });
        }
        let is_suspect = self.may_be_too_stiff && !self.watched.is_empty();
        is_suspect.then(|| self.network.first_too_stiff(self.watched.ranges(), state, t)).flatten()
    }
}
