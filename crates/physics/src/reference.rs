//! The scalar reference for springs: one at a time, in the model's order. Every kernel gives these bits.

use std::ops::Range;

use crate::law::{Deformation, Law, Numbers, numbers, with_dashpot};
use crate::laws::with_law;
use crate::state::{Arrays, Axes};
use crate::{Element, Network, State, Strain, Vectors};

/// Evaluates `$body` for each spring in `$ranges`, in order, with its law as a type and the values of its keys.
/// The law is looked up once for each run of springs that share it.
macro_rules! each_spring {
    ($network:expr, $ranges:expr, |$law:ident, $element:ident, $values:ident| $body:expr) => {
        for run in $ranges.flat_map(|range| $network.springs.laws.runs_within(range)) {
            let (group, shift) = ($network.springs.laws.group(&run), run.springs().start - run.rows().start);
            with_law!(group.form, $law => for ends in $network.springs.ends.runs_within(run.springs()) {
                for $element in $network.elements_of(ends) {
                    let $values = group.row::<$law>($element.spring - shift);
                    $body;
                }
            })
        }
    };
}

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
}

#[inline(always)]
pub(crate) fn vectors(axes: &Axes) -> impl Vectors {
    |body, axis| axes[axis][body]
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
    fn deformation<L: Law>(
        &self,
        element: &Element,
        strain: &Strain,
        v: &Axes,
        history: &Arrays,
        t: f64,
    ) -> Deformation<'_, f64> {
        Deformation {
            stretch: strain.stretch,
            rate: strain.rate(vectors(v)),
            t,
            history: history_of::<L>(history, element.spring),
            programs: &self.springs.laws.programs,
        }
    }

    #[inline(always)]
    fn deformation_in<L: Law>(&self, element: &Element, state: &State, t: f64) -> Deformation<'_, f64> {
        self.deformation::<L>(element, &element.strain(vectors(&state.u)), &state.v, &state.history, t)
    }

    /// The spring's own tension, and that of the spring and its dashpot together.
    #[inline(always)]
    fn tensions<L: Law>(&self, spring: usize, values: Numbers<f64>, at: Deformation<f64>) -> [f64; 2] {
        let (coefficients, dashpot) = (L::coefficients(values), self.springs.dashpot.get(spring));
        let own = L::tension(coefficients, at);
        if dashpot == 0.0 {
            return [own, own];
        }
        [own, with_dashpot::<L, f64>(own, dashpot, coefficients, at.stretch, at.rate)]
    }

    /// Adds every spring's force to `trial.f`.
    pub(crate) fn add_spring_forces(&self, trial: &mut Trial) {
        each_spring!(self, std::iter::once(0..self.spring_count()), |L, element, values| {
            let strain = element.strain(vectors(trial.u));
            let at = self.deformation::<L>(&element, &strain, trial.v, trial.history, trial.t);
            let [_, tension] = self.tensions::<L>(element.spring, values, at);
            strain.pull(tension, |body, axis, force| trial.f[axis][body] += force);
            if trial.commits {
                for (name, next) in L::HISTORY.iter().zip(L::next_history(L::coefficients(values), at)) {
                    trial.history.get_mut(name)[element.spring] = next;
                }
            }
        });
    }

    /// With the dashpot.
    pub(crate) fn tension(&self, element: &Element, state: &State, t: f64) -> f64 {
        let law = self.springs.laws.get(element.spring);
        with_law!(law.form, L => self.tensions::<L>(element.spring, law.values, self.deformation_in::<L>(element, state, t))[1])
    }

    /// Gives `add` each spring, and the energy that it stores.
    pub(crate) fn stored_energies(
        &self,
        springs: impl Ranges,
        state: &State,
        mut add: impl FnMut(&Element, f64),
    ) {
        each_spring!(self, springs, |L, element, values| {
            add(&element, L::energy(values, self.deformation_in::<L>(&element, state, 0.0)))
        });
    }

    /// Gives `add` each spring, the part of its tension whose work is lost, and its rate. Hysteresis is counted apart.
    pub(crate) fn drags(
        &self,
        springs: impl Ranges,
        state: &State,
        t: f64,
        mut add: impl FnMut(usize, f64, f64),
    ) {
        each_spring!(self, springs, |L, element, values| {
            let at = self.deformation_in::<L>(&element, state, t);
            let [own, total] = self.tensions::<L>(element.spring, values, at);
            add(element.spring, if L::STORES_ENERGY { total - own } else { total }, at.rate)
        });
    }

    /// Adds to `losses` what each spring has lost between two states of its history.
    pub(crate) fn add_hysteresis(&self, springs: impl Ranges, histories: [&Arrays; 2], losses: &mut [f64]) {
        each_spring!(self, springs, |L, element, values| {
            let [before, after] = histories.map(|history| history_of::<L>(history, element.spring));
            losses[element.spring] += L::hysteretic_loss(values, before, after)
        });
    }

    /// The first of `springs` that has grown steeper than the step can follow.
    pub(crate) fn first_too_stiff(&self, springs: impl Ranges, state: &State, t: f64) -> Option<usize> {
        each_spring!(self, springs, |L, element, values| {
            let (coefficients, stiffest) =
                (L::coefficients(values), self.springs.stiffest.get(element.spring));
            let steepness = L::steepness(coefficients, self.deformation_in::<L>(&element, state, t));
            if steepness > L::steepness_at(coefficients, stiffest) {
                return Some(element.spring);
            }
        });
        None
    }
}
