//! Notes on runs that are stable, and would still give a wrong or a misleading answer.

use std::f64::consts::TAU;

use bs_analysis::stability::{has_cusp, lacks_slope};
use bs_analysis::stretches_and_tensions;
use bs_diagnostic::Diagnostic;
use bs_physics::{Method, Program, Sides, SpringLaw};

use super::round;
use crate::model::Model;
use crate::words::{number, quoted, rounded};

/// With fewer rows in a period than this, a plot no longer shows the oscillation.
const FEWEST_ROWS_IN_A_PERIOD: f64 = 4.0;
const AMPLE_ROWS_IN_A_PERIOD: f64 = 10.0;

/// A tension is probed at rest, and at a stretch that hides none of its terms.
const STRETCHES: [f64; 2] = [0.0, 0.37];

impl Model {
    pub(super) fn note_pitfalls(&mut self, method: Method, step: f64) {
        let notes = [
            self.short_impact(step).filter(|_| method != Method::Euler),
            (method == Method::Verlet).then(|| self.flipping_friction(step)).flatten(),
            (method == Method::Yoshida4).then(|| self.lost_order()).flatten(),
            self.chatter(),
            self.rattle(),
        ];
        notes.into_iter().flatten().for_each(|note| self.note(note.cause, note.cure));
    }

    /// For a report that linearises the model.
    pub fn note_missing_slope(&mut self) {
        if let Some(spring) = self.spring_whose_tension(|tension| lacks_slope(tension)) {
            let cause = format!(
                "spring {spring} cannot be linearised, as its tension has no finite slope at rate 0, \
                 so its damping here means nothing"
            );
            self.note(cause, "put an equivalent dashpot c in its place");
        }
        if let Some(spring) = self.upright_at_equilibrium() {
            let cause = format!(
                "spring {spring} cannot be linearised, as its tension has no finite slope in d where it rests, \
                 so its stiffness here means nothing"
            );
            self.note(cause, "put an equivalent linear spring in its place");
        }
    }

    /// `omega` bounds the model's frequencies.
    pub(super) fn note_sparse_rows(&mut self, every: f64, omega: f64) {
        let period = TAU / omega;
        let interval = self.record_intervals().first().copied().unwrap_or(f64::INFINITY);
        let missed = if every * FEWEST_ROWS_IN_A_PERIOD > period {
            format!("the fastest motion, whose period may be as short as {}", number(rounded(period, 2)))
        } else if every > interval * (1.0 + 1e-6) {
            format!("a record whose interval is {}", number(interval))
        } else {
            return;
        };
        let enough = round::below(period / AMPLE_ROWS_IN_A_PERIOD).min(interval);
        let cause = format!("rows are {} apart, too sparse to show {missed}", number(every));
        self.note(cause, format!("--every {} would show it", number(enough)));
    }

    fn short_impact(&self, step: f64) -> Option<Diagnostic> {
        // Contacts that stiffen are watched during the run.
        let goes_slack =
            |law: SpringLaw| !law.stiffens() && (law.sides() != Sides::Both || law.slack(0.0).is_some());
        let (laws, mass) = (&self.network.springs.laws, &self.network.bodies.mass);
        let slack = Some(laws.find(goes_slack)).filter(|slack| !slack.is_empty())?;
        let stiffness = laws.stiffness();
        if 2.0 * stiffness.largest() * step * step <= mass.least_positive() {
            return None;
        }
        let mut impacts =
            slack.ranges().flat_map(|springs| self.network.elements_within(springs)).map(|element| {
                let masses = element.bodies().map(|body| mass.get(body)).filter(|&mass| mass > 0.0);
                (element.spring, (stiffness.get(element.spring) * masses.map(f64::recip).sum::<f64>()).sqrt())
            });
        let (spring, omega) = impacts.find(|&(_, omega)| omega * step > 1.0)?;
        let cause = format!(
            "an impact on spring {} lasts about three steps or fewer, so it gains or loses energy at random",
            self.spring_name(spring)
        );
        Some(Diagnostic::note(
            cause,
            format!("a step of {} would resolve it", number(round::below(0.1 / omega))),
        ))
    }

    fn flipping_friction(&self, step: f64) -> Option<Diagnostic> {
        let (mass, friction) = (&self.network.bodies.mass, &self.network.bodies.friction);
        if friction.largest() * step <= 2.0 * mass.least_positive() {
            return None;
        }
        let body = (0..mass.len()).find(|&body| friction.get(body) * step > 2.0 * mass.get(body))?;
        let cause = format!(
            "friction*step/mass is above 2 for body {}, so its velocity changes sign at every step \
             instead of dying away",
            quoted(&self.names.body(body))
        );
        let following = round::below(0.1 * (mass.get(body) / friction.get(body)));
        Some(Diagnostic::note(cause, format!("a step of {} would follow it", number(following))))
    }

    fn lost_order(&self) -> Option<Diagnostic> {
        let (spring, order) = match self.network.springs.laws.first(|law| law.has_history()) {
            Some(spring) => (self.spring_name(spring), "first order while it yields"),
            None => (
                self.spring_whose_program(|program| program.uses(Program::RATE))?,
                "second order, as its tension uses rate",
            ),
        };
        Some(Diagnostic::note(
            format!("with spring {spring}, yoshida4 is only of {order}"),
            "use verlet or rk4",
        ))
    }

    fn chatter(&self) -> Option<Diagnostic> {
        let spring = self.spring_whose_tension(|tension| lacks_slope(tension))?;
        let cure = match self.spring_whose_tension(|tension| has_cusp(tension)) {
            Some(other) if other == spring => {
                "it is better smoothed, as in rate*(rate^2 + v^2)^((a - 1)/2) for the power a, with a small speed v"
            }
            _ => {
                "for dry friction that sticks, use law = \"bilinear\" with the friction force as yield, a stiff k and rayleigh = false"
            }
        };
        let cause = format!(
            "the tension of spring {spring} has no finite slope at rate 0, so it chatters and creeps near rest \
             at any step"
        );
        Some(Diagnostic::note(cause, cure))
    }

    fn rattle(&self) -> Option<Diagnostic> {
        let spring = self.spring_whose_program(|program| program.jumps_at([0.0; 3], Program::STRETCH))?;
        Some(Diagnostic::note(
            format!(
                "the tension of spring {spring} jumps at d = 0, where a body rattles and gains energy at any step"
            ),
            "it is better smoothed, as in tanh(d/w) for sign(d), with a small length w",
        ))
    }

    fn upright_at_equilibrium(&self) -> Option<String> {
        let laws = Some(&self.network.springs.laws).filter(|laws| !laws.programs.is_empty())?;
        let mut at_rest = laws.all().zip(stretches_and_tensions(&self.network, &self.equilibrium()));
        let upright = at_rest.position(|(law, [d, _])| {
            law.program().is_some_and(|program| !program.has_slope([0.0, d, 0.0], Program::STRETCH))
        });
        upright.map(|spring| self.spring_name(spring))
    }

    /// The name of the first whose tension, as a function of `rate`, passes `test`.
    fn spring_whose_tension(&self, test: impl Fn(&dyn Fn(f64) -> f64) -> bool) -> Option<String> {
        self.spring_whose_program(|program| {
            program.uses(Program::RATE)
                && STRETCHES.iter().any(|&d| test(&|rate| program.evaluate(&[0.0, d, rate])))
        })
    }
}
