//! Notes on runs that are stable, and would still give a wrong or a misleading answer.

use std::f64::consts::TAU;

use bs_physics::{GROUND, Law, Method, Program};

use super::tangent::{largest, lightest};
use super::{cusp, round};
use crate::Model;
use crate::words::{number, quoted, rounded};
use bs_analysis::stretches_and_tensions;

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
        notes.into_iter().flatten().for_each(|note| self.note(note));
    }

    /// For a report that linearises the model.
    pub fn note_missing_slope(&mut self) {
        if let Some(spring) = self.spring_whose_tension(|tension| cusp::lacks_slope(tension)) {
            self.note(format!(
                "spring {spring} cannot be linearised, as its tension has no finite slope at rate 0, \
                 so its damping here means nothing; put an equivalent dashpot c in its place"
            ));
        }
        if let Some(spring) = self.upright_at_equilibrium() {
            self.note(format!(
                "spring {spring} cannot be linearised, as its tension has no finite slope in d where it rests, \
                 so its stiffness here means nothing; put an equivalent linear spring in its place"
            ));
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
        self.note(format!(
            "rows are {} apart, too sparse to show {missed}; --every {} would show it",
            number(every),
            number(enough)
        ));
    }

    fn short_impact(&self, step: f64) -> Option<String> {
        let (springs, mass) = (&self.network.springs, &self.network.bodies.mass);
        self.first_spring(goes_slack)?;
        if 2.0 * largest(springs.laws.k()) * step * step <= lightest(mass) {
            return None;
        }
        let inverse_mass = |end: u32| match end {
            GROUND => 0.0,
            body => Some(mass.get(body as usize)).filter(|&mass| mass > 0.0).map_or(0.0, f64::recip),
        };
        let slack =
            springs.ends.iter().enumerate().filter(|&(spring, _)| goes_slack(springs.laws.get(spring)));
        let (spring, omega) = slack
            .map(|(spring, [from, to])| {
                (spring, (springs.laws.k().get(spring) * (inverse_mass(from) + inverse_mass(to))).sqrt())
            })
            .find(|&(_, omega)| omega * step > 1.0)?;
        Some(format!(
            "an impact on spring {} lasts about three steps or fewer, so it gains or loses energy at random; \
             a step of {} would resolve it",
            self.spring_name(spring),
            number(round::below(0.1 / omega))
        ))
    }

    fn flipping_friction(&self, step: f64) -> Option<String> {
        let bodies = &self.network.bodies;
        if largest(&bodies.friction) * step <= 2.0 * lightest(&bodies.mass) {
            return None;
        }
        let decay_time = |body: usize| bodies.mass.get(body) / bodies.friction.get(body);
        let body = (0..bodies.mass.len())
            .find(|&body| bodies.friction.get(body) * step > 2.0 * bodies.mass.get(body))?;
        Some(format!(
            "friction*step/mass is above 2 for body {}, so its velocity changes sign at every step \
             instead of dying away; a step of {} would follow it",
            quoted(&self.names.body(body)),
            number(round::below(0.1 * decay_time(body)))
        ))
    }

    fn lost_order(&self) -> Option<String> {
        let programs = &self.network.programs;
        let uses_rate =
            |law| matches!(law, Law::Expression { program } if programs[program].uses(Program::RATE));
        let (spring, loss) = match self.first_spring(|law| matches!(law, Law::Bilinear { .. })) {
            Some(spring) => (spring, "first order while it yields"),
            None => (self.first_spring(uses_rate)?, "second order, as its tension uses rate"),
        };
        Some(format!(
            "with spring {}, yoshida4 is only of {loss}; use verlet or rk4",
            self.spring_name(spring)
        ))
    }

    fn chatter(&self) -> Option<String> {
        let spring = self.spring_whose_tension(|tension| cusp::lacks_slope(tension))?;
        let smoothed = match self.spring_whose_tension(|tension| cusp::has_cusp(tension)) {
            Some(other) if other == spring => "rate*(rate^2 + v^2)^((a - 1)/2) for the power a",
            _ => "tanh(rate/v) for sign(rate)",
        };
        Some(format!(
            "the tension of spring {spring} has no finite slope at rate 0, so it chatters and creeps near rest \
             at any step; it is better smoothed, as in {smoothed}, with a small speed v"
        ))
    }

    fn rattle(&self) -> Option<String> {
        let spring = self.spring_whose_program(|program| program.jumps_at([0.0; 3], Program::STRETCH))?;
        Some(format!(
            "the tension of spring {spring} jumps at d = 0, where a body rattles and gains energy at any step; \
             it is better smoothed, as in tanh(d/w) for sign(d), with a small length w"
        ))
    }

    fn upright_at_equilibrium(&self) -> Option<String> {
        let network = Some(&self.network).filter(|network| !network.programs.is_empty())?;
        let rest = stretches_and_tensions(network, &self.equilibrium());
        let is_upright = |&spring: &usize| {
            matches!(network.springs.laws.get(spring), Law::Expression { program }
                if !network.programs[program].has_slope([0.0, rest[spring][0], 0.0], Program::STRETCH))
        };
        (0..rest.len()).find(is_upright).map(|spring| self.spring_name(spring))
    }

    /// The name of the first whose tension, as a function of `rate`, passes `test`.
    fn spring_whose_tension(&self, test: impl Fn(&dyn Fn(f64) -> f64) -> bool) -> Option<String> {
        self.spring_whose_program(|program| {
            program.uses(Program::RATE)
                && STRETCHES.iter().any(|&d| test(&|rate| program.evaluate(&[0.0, d, rate])))
        })
    }

    /// The name of the first whose tension is a program that `passes`.
    fn spring_whose_program(&self, passes: impl Fn(&Program) -> bool) -> Option<String> {
        let programs = &self.network.programs;
        let passed =
            Some(Vec::from_iter(programs.iter().map(passes))).filter(|passed| passed.contains(&true))?;
        let spring =
            self.first_spring(|law| matches!(law, Law::Expression { program } if passed[program]))?;
        Some(self.spring_name(spring))
    }

    /// `test` must not look at `k`. Then one spring stands for all that differ in nothing else.
    fn first_spring(&self, test: impl Fn(Law) -> bool) -> Option<usize> {
        let laws = &self.network.springs.laws;
        (0..laws.k().len().min(if laws.are_alike() { 1 } else { usize::MAX }))
            .find(|&spring| test(laws.get(spring)))
    }

    fn spring_name(&self, spring: usize) -> String {
        quoted(&self.names.spring(spring, &self.network.springs.ends))
    }
}

/// Other contacts stiffen, and the run watches them.
fn goes_slack(law: Law) -> bool {
    match law {
        Law::Linear { gap, .. } => gap > 0.0,
        Law::Contact { exponent, .. } => exponent == 1.0,
        Law::Cable { .. } => true,
        _ => false,
    }
}
