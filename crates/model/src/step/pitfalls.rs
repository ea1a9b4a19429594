//! Notes on runs that are stable, and would still give a wrong or a misleading answer.

use std::f64::consts::TAU;

use bs_analysis::stability::{has_cusp, lacks_slope};
use bs_analysis::stretches_and_tensions;
use bs_diagnostic::Diagnostic;
use bs_physics::{Method, Program, Sides, Spans, SpringLaw};

use super::corners::{Corner, corners};
use super::round;
use crate::model::Model;
use crate::words::{number, quoted, rounded};

/// With fewer rows in a period than this, a plot no longer shows the oscillation.
const FEWEST_ROWS_IN_A_PERIOD: f64 = 4.0;
const AMPLE_ROWS_IN_A_PERIOD: f64 = 10.0;

/// A tension is probed at rest, and at a stretch that hides none of its terms.
const STRETCHES: [f64; 2] = [0.0, 0.37];

/// Past this many tensions, an even sample of them is searched for corners.
const MOST_SEARCHED: usize = 64;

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

    /// The automatic step needs none of these: it follows the fastest mode, and each corner within reach.
    pub(super) fn note_given_step(&mut self, method: Method, step: f64) {
        if method == Method::Euler {
            return;
        }
        if let Some(note) = self.short_expression_impact(step).or_else(|| self.coarse_for_every_mode(step)) {
            self.note(note.cause, note.cure);
        }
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
    pub(super) fn note_sparse_rows(&mut self, every: f64, omega: f64, writes_rows: bool) {
        let read_at_rows = match (self.setting("time", "stop_when"), self.setting("output", "define")) {
            (Some(_), _) => ", and stop_when is tested only at rows",
            (None, Some(_)) => ", and defined columns have their peaks taken only at rows",
            (None, None) if writes_rows => "",
            (None, None) => return,
        };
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
        let cause = format!("rows are {} apart, too sparse to show {missed}{read_at_rows}", number(every));
        self.note(cause, format!("--every {} would show it", number(enough)));
    }

    fn short_impact(&self, step: f64) -> Option<Diagnostic> {
        // Contacts that stiffen are watched during the run.
        let goes_slack =
            |law: SpringLaw| !law.stiffens() && (law.sides() != Sides::Both || law.slack(0.0).is_some());
        let (laws, mass) = (&self.network.springs.laws, &self.network.bodies.mass);
        let slack = Some(laws.find(goes_slack)).filter(|slack| !slack.is_empty())?;
        let stiffness = laws.stiffness();
        if self.network.springs.shapes.is_empty()
            && 2.0 * stiffness.largest() * step * step <= mass.least_positive()
        {
            return None;
        }
        self.short_impact_among(&slack, |spring| stiffness.get(spring), step)
    }

    fn short_expression_impact(&self, step: f64) -> Option<Diagnostic> {
        let lightest = self.network.bodies.mass.least_positive();
        self.searched_tensions().find_map(|tension| {
            let corners = corners(tension, [0.0; 3], Program::STRETCH);
            let slope = corners.iter().filter_map(Corner::impact_slope).reduce(f64::max);
            let slope = slope.filter(|slope| 2.0 * slope * step * step > lightest)?;
            self.short_impact_among(&self.springs_with(tension), |_| slope, step)
        })
    }

    fn short_impact_among(
        &self,
        springs: &Spans,
        slope: impl Fn(usize) -> f64,
        step: f64,
    ) -> Option<Diagnostic> {
        let mass = &self.network.bodies.mass;
        let mut impacts = springs
            .ranges()
            .flat_map(|springs| self.network.elements_within(springs))
            .map(|element| (element.spring, (slope(element.spring) * element.mobility(mass)).sqrt()));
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
            None => match self.network.springs.laws.first(|law| law.system().is_some()) {
                Some(spring) => (
                    self.spring_name(spring),
                    "second order, as its tension has states or reads other bodies",
                ),
                None => (
                    self.spring_whose_program(|program| program.uses(Program::RATE))?,
                    "second order, as its tension uses rate",
                ),
            },
        };
        Some(Diagnostic::note(
            format!("with spring {spring}, yoshida4 is only of {order}"),
            "use verlet or rk4",
        ))
    }

    fn chatter(&self) -> Option<Diagnostic> {
        let (spring, rate, is_cusp) = match self.spring_whose_tension(|tension| lacks_slope(tension)) {
            Some(spring) => {
                let is_cusp =
                    self.spring_whose_tension(|tension| has_cusp(tension)).as_ref() == Some(&spring);
                (spring, 0.0, is_cusp)
            }
            None => {
                let (spring, corner) =
                    STRETCHES.iter().find_map(|&d| self.find_corner(d, Program::RATE, Corner::is_upright))?;
                (spring, corner.place, !corner.jumps())
            }
        };
        let cure = if is_cusp {
            "it is better smoothed, as in rate*(rate^2 + v^2)^((a - 1)/2) for the power a, with a small speed v"
        } else if rate == 0.0 {
            "for dry friction that sticks, use law = \"bilinear\" with the friction force as yield, a stiff k and rayleigh = false"
        } else {
            "for dry friction on a belt, give the belt a body with a motion, and join it by law = \"bilinear\" \
             with the friction force as yield, a stiff k and rayleigh = false"
        };
        let cause = format!(
            "the tension of spring {spring} has no finite slope at rate {}, so it chatters and creeps near {} \
             at any step",
            number(rounded(rate, 6)),
            if rate == 0.0 { "rest" } else { "that rate" }
        );
        Some(Diagnostic::note(cause, cure))
    }

    fn rattle(&self) -> Option<Diagnostic> {
        let at_zero = self.spring_whose_program(|program| program.jumps_at([0.0; 3], Program::STRETCH));
        let (spring, d) = at_zero.map(|spring| (spring, 0.0)).or_else(|| {
            let (spring, corner) = self.find_corner(0.0, Program::STRETCH, Corner::jumps)?;
            Some((spring, rounded(corner.place, 6)))
        })?;
        let cause = format!(
            "the tension of spring {spring} jumps at d = {}, where a body rattles and gains energy at any step",
            number(d)
        );
        Some(Diagnostic::note(
            cause,
            "it is better smoothed, as in tanh(d/w) for sign(d), with a small length w",
        ))
    }

    /// The first corner in `variable` that passes `test`, at rest at the stretch `d`, and the name of its spring.
    fn find_corner<'a>(
        &'a self,
        d: f64,
        variable: u8,
        test: impl Fn(&Corner<'a>) -> bool,
    ) -> Option<(String, Corner<'a>)> {
        self.searched_tensions().find_map(|tension| {
            let corner = corners(tension, [0.0, d, 0.0], variable).into_iter().find(&test)?;
            Some((self.spring_name(self.springs_with(tension).iter().next()?), corner))
        })
    }

    fn searched_tensions(&self) -> impl Iterator<Item = &Program> {
        let programs = &self.network.springs.laws.tables.programs;
        programs.iter().step_by(programs.len().div_ceil(MOST_SEARCHED).max(1))
    }

    fn springs_with(&self, tension: &Program) -> Spans {
        self.network.springs.laws.find_by_program(|program| std::ptr::eq(program, tension))
    }

    fn upright_at_equilibrium(&self) -> Option<String> {
        let laws = Some(&self.network.springs.laws).filter(|laws| !laws.tables.programs.is_empty())?;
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
