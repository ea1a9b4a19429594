//! The scalar reference for springs: one at a time, in the model's order. Every kernel gives these bits.

use std::ops::Range;

use crate::arrays::Arrays;
use crate::elements::Vector;
use crate::intricate::Moment;
use crate::law::{Deformation, Law, Numbers, numbers, with_dashpot};
use crate::laws::{Form, with_law};
use crate::state::{Axes, vectors};
use crate::{Element, Network, SpringLaw, State, Strain};

/// Evaluates `$body` for each spring in `$ranges`, in order, with its law as a type and the values of its keys.
/// The law is looked up once for each run of springs that share it. An `Intricate` spring gets `$otherwise`.
macro_rules! each_spring {
    (
        $network:expr, $ranges:expr, $moment:expr,
        |$law:ident, $element:ident, $values:ident| $body:expr,
        |$intricate:pat_param| $otherwise:expr
    ) => {
        for run in $ranges.flat_map(|range| $network.springs.laws.runs_within(range)) {
            let (group, shift) = ($network.springs.laws.group(&run), run.springs().start - run.rows().start);
            let is_plain = group.form != Form::Stateful && !$network.springs.shapes.has_bearings;
            with_law!(group.form, $law => for ends in $network.springs.ends.runs_within(run.springs()) {
                for $element in $network.elements_of(ends) {
                    let $values = group.row::<$law>($element.spring - shift);
                    let law = SpringLaw { form: group.form, values: $values, tables: &$network.springs.laws.tables };
                    if !is_plain && let Some($intricate) = $network.intricate($element, law, $moment) {
                        $otherwise;
                    } else {
                        $body;
                    }
                }
            })
        }
    };
}
pub(crate) use each_spring;

/// One evaluation of the forces: where it takes place, and where its results go.
pub(crate) struct Trial<'a> {
    pub(crate) t: f64,
    pub(crate) u: &'a Axes,
    pub(crate) v: &'a Axes,
    pub(crate) f: &'a mut Axes,
    pub(crate) history: &'a mut Arrays,
    /// Only a step's last evaluation commits history.
    pub(crate) commits: bool,
}

impl<'a> Trial<'a> {
    /// The evaluation that ends a step.
    pub(crate) fn last(state: &'a mut State, t: f64) -> Self {
        Trial { t, u: &state.u, v: &state.v, f: &mut state.f, history: &mut state.history, commits: true }
    }

    #[inline(always)]
    pub(crate) fn moment(&self) -> Moment<'_> {
        Moment { t: self.t, u: self.u, v: self.v, history: self.history }
    }
}

impl State {
    #[inline(always)]
    pub(crate) fn moment(&self, t: f64) -> Moment<'_> {
        Moment { t, u: &self.u, v: &self.v, history: &self.history }
    }
}

#[inline(always)]
fn history_of<L: Law>(history: &Arrays, spring: usize) -> Numbers<f64> {
    numbers!(L::HISTORY.len(), 0.0, |n| history.get(L::HISTORY[n])[spring])
}

/// The springs that a function is asked about.
pub(crate) trait Ranges: Iterator<Item = Range<usize>> {}

impl<I: Iterator<Item = Range<usize>>> Ranges for I {}

impl Network {
    #[inline(always)]
    pub(crate) fn deformation<L: Law>(
        &self,
        element: &Element,
        strain: &Strain,
        at: Moment,
    ) -> Deformation<'_, f64> {
        Deformation {
            stretch: strain.stretch,
            rate: strain.rate(vectors(at.v)),
            t: at.t,
            history: history_of::<L>(at.history, element.spring),
            tables: &self.springs.laws.tables,
        }
    }

    #[inline(always)]
    fn deformation_in<L: Law>(&self, element: &Element, at: Moment) -> Deformation<'_, f64> {
        self.deformation::<L>(element, &element.strain(vectors(at.u)), at)
    }

    /// The spring's own tension, and that of the spring and its dashpot together.
    #[inline(always)]
    pub(crate) fn tensions<L: Law>(
        &self,
        spring: usize,
        values: Numbers<f64>,
        at: Deformation<f64>,
    ) -> [f64; 2] {
        let (coefficients, dashpot) = (L::coefficients(values), self.springs.dashpot.get(spring));
        let own = L::tension(coefficients, at);
        if dashpot == 0.0 {
            return [own, own];
        }
        [own, with_dashpot::<L, f64>(own, dashpot, coefficients, at.stretch, at.rate)]
    }

    /// Adds every spring's force to `trial.f`.
    pub(crate) fn add_spring_forces(&self, trial: &mut Trial) {
        self.add_forces_of(0..self.spring_count(), trial);
    }

    pub(crate) fn add_forces_of(&self, springs: Range<usize>, trial: &mut Trial) {
        each_spring!(
            self,
            std::iter::once(springs),
            trial.moment(),
            |L, element, values| {
                let strain = element.strain(vectors(trial.u));
                let mut at = self.deformation::<L>(&element, &strain, trial.moment());
                let [_, mut tension] = self.tensions::<L>(element.spring, values, at);
                if self.has_broken(&element, trial.u, trial.history, trial.commits) {
                    [at.stretch, tension] = [0.0; 2];
                }
                strain.pull(tension, |body, axis, force| trial.f[axis][body] += force);
                if trial.commits {
                    commit::<L>(values, at, trial.history, element.spring);
                }
            },
            |spring| if !self.has_broken(&element, trial.u, trial.history, trial.commits) {
                element.pull(spring.force(), |body, axis, force| trial.f[axis][body] += force);
                if trial.commits {
                    spring.commit(trial.history);
                }
            }
        );
    }

    /// Ends a step of `springs` in `state`, whose forces are already known.
    pub(crate) fn commit_history(&self, springs: impl Ranges, state: &mut State, t: f64) {
        each_spring!(
            self,
            springs,
            state.moment(t),
            |L, element, values| {
                let at = self.deformation_in::<L>(&element, state.moment(t));
                commit::<L>(values, at, &mut state.history, element.spring)
            },
            |spring| if !self.is_broken(element.spring, &state.history) {
                spring.commit(&mut state.history)
            }
        );
    }

    /// With the dashpot. It comes with the force on its `from`.
    pub(crate) fn tension(&self, element: Element, at: Moment) -> (f64, Vector) {
        if self.is_broken(element.spring, at.history) {
            return (0.0, [0.0; 3]);
        }
        let law = self.springs.laws.get(element.spring);
        if let Some(spring) = self.intricate(element, law, at) {
            return (spring.tension(), spring.force());
        }
        let strain = element.strain(vectors(at.u));
        let [_, tension] = with_law!(law.form, L => {
            self.tensions::<L>(element.spring, law.values, self.deformation::<L>(&element, &strain, at))
        });
        (tension, strain.force(tension))
    }

    /// Gives `add` each spring, and the energy that it stores.
    pub(crate) fn stored_energies(
        &self,
        springs: impl Ranges,
        state: &State,
        mut add: impl FnMut(&Element, f64),
    ) {
        let mut add = |element: &Element, energy| {
            add(element, if self.is_broken(element.spring, &state.history) { 0.0 } else { energy })
        };
        each_spring!(
            self,
            springs,
            state.moment(0.0),
            |L, element, values| add(
                &element,
                L::energy(values, self.deformation_in::<L>(&element, state.moment(0.0)))
            ),
            |spring| add(&element, spring.energy())
        );
    }

    /// Adds to `losses` the work that each spring would lose in a `duration` like this. Hysteresis is counted apart.
    pub(crate) fn add_drags(&self, springs: impl Ranges, moment: Moment, duration: f64, losses: &mut [f64]) {
        each_spring!(
            self,
            springs,
            moment,
            |L, element, values| {
                let at = self.deformation_in::<L>(&element, moment);
                let [own, total] = self.tensions::<L>(element.spring, values, at);
                let stores =
                    L::STORES_ENERGY || (L::USES_RATE && at.tables.potential(values[0] as usize).is_some());
                losses[element.spring] += duration * if stores { total - own } else { total } * at.rate
            },
            |spring| losses[element.spring] += duration * spring.lost_power()
        );
    }

    /// Adds to `losses` what each spring has lost between two states of its history. Their laws must know that.
    pub(crate) fn add_hysteresis(&self, springs: impl Ranges, histories: [&Arrays; 2], losses: &mut [f64]) {
        for (spring, law) in springs.flat_map(|range| range.clone().zip(self.springs.laws.within(range))) {
            losses[spring] += with_law!(law.form, L => {
                let [before, after] = histories.map(|history| history_of::<L>(history, spring));
                L::hysteretic_loss(law.values, before, after)
            });
        }
    }

    /// Gives `add` each spring with its place on its loop of hysteresis.
    pub(crate) fn loop_points(
        &self,
        springs: impl Ranges,
        moment: Moment,
        mut add: impl FnMut(usize, LoopPoint),
    ) {
        each_spring!(
            self,
            springs,
            moment,
            |L, element, values| {
                let at = self.deformation_in::<L>(&element, moment);
                let force = [L::tension(L::coefficients(values), at), 0.0, 0.0];
                add(
                    element.spring,
                    LoopPoint { stretch: [at.stretch, 0.0, 0.0], force, stored: L::energy(values, at) },
                )
            },
            |spring| {
                let stretch = element.relative(vectors(moment.u));
                add(element.spring, LoopPoint { stretch, force: spring.own_force(), stored: spring.energy() })
            }
        );
    }

    /// The first of `springs` that has grown steeper than the step can follow.
    pub(crate) fn first_too_stiff(&self, springs: impl Ranges, state: &State, t: f64) -> Option<usize> {
        let is_whole = |element: Element| !self.is_broken(element.spring, &state.history);
        each_spring!(
            self,
            springs,
            state.moment(t),
            |L, element, values| {
                let (coefficients, stiffest) =
                    (L::coefficients(values), self.springs.stiffest.get(element.spring));
                let steepness =
                    L::steepness(coefficients, self.deformation_in::<L>(&element, state.moment(t)));
                if steepness > L::steepness_at(coefficients, stiffest) && is_whole(element) {
                    return Some(element.spring);
                }
            },
            |spring| if spring.steepness() > self.springs.stiffest.get(element.spring) && is_whole(element) {
                return Some(element.spring);
            }
        );
        None
    }
}

/// A spring without its dashpot. Only a bearing uses more than the first axis.
#[derive(Clone, Copy)]
pub(crate) struct LoopPoint {
    pub(crate) stretch: Vector,
    pub(crate) force: Vector,
    pub(crate) stored: f64,
}

#[inline(always)]
fn commit<L: Law>(values: Numbers<f64>, at: Deformation<f64>, history: &mut Arrays, spring: usize) {
    for (name, next) in L::HISTORY.iter().zip(L::next_history(L::coefficients(values), at)) {
        history.get_mut(name)[spring] = next;
    }
}
