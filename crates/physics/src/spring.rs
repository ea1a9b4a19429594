//! The scalar reference for springs: one at a time, in the model's order.

use crate::formula::{Formula, formula_of, with_formula};
use crate::real::exp_minus_one;
use crate::state::Axes;
use crate::{Law, Network, Program, Spans, Springs};

/// How a spring lies, and how fast it stretches.
#[derive(Clone, Copy)]
pub(crate) struct Strain {
    pub(crate) stretch: f64,
    pub(crate) rate: f64,
    /// The force on `from` is `tension * inverse_length * span`.
    span: [f64; 3],
    inverse_length: f64,
}

/// The ground's index is out of range, and the ground never moves.
#[inline(always)]
pub(crate) fn difference(values: &[f64], [from, to]: [u32; 2]) -> f64 {
    let at = |end: u32| values.get(end as usize).copied().unwrap_or(0.0);
    at(to) - at(from)
}

#[inline(always)]
pub(crate) fn add_pull(forces: &mut [f64], [from, to]: [u32; 2], pull: f64) {
    if let Some(force) = forces.get_mut(from as usize) {
        *force += pull;
    }
    if let Some(force) = forces.get_mut(to as usize) {
        *force -= pull;
    }
}

/// Ends that coincide give a spring no direction, and so no force.
#[inline(always)]
pub(crate) fn inverse(length: f64) -> f64 {
    if length == 0.0 { 0.0 } else { 1.0 / length }
}

/// The part of a bilinear spring's stretch that has yielded, once it reaches `d`.
fn yielded(k: f64, strength: f64, d: f64, plastic: f64) -> f64 {
    let trial = k * (d - plastic);
    if trial.abs() > strength { d - strength.copysign(trial) / k } else { plastic }
}

impl Network {
    pub(crate) fn springs_in<'a>(
        &'a self,
        springs: &'a Spans,
    ) -> impl Iterator<Item = (usize, [u32; 2])> + 'a {
        let runs = springs.ranges().flat_map(|range| self.springs.ends.runs_within(range));
        runs.flat_map(|run| (0..run.len as usize).map(move |n| (run.first as usize + n, run.nth(n))))
    }

    #[inline]
    pub(crate) fn strain(&self, spring: usize, ends: [u32; 2], u: &Axes, v: &Axes) -> Strain {
        if self.dimensions == 1 {
            let (stretch, rate) = (difference(&u[0], ends), difference(&v[0], ends));
            return Strain { stretch, rate, span: [1.0, 0.0, 0.0], inverse_length: 1.0 };
        }
        let (mut span, mut along) = ([0.0; 3], 0.0);
        for axis in 0..self.dimensions {
            span[axis] = self.springs.span[axis].get(spring) + difference(&u[axis], ends);
            along += span[axis] * difference(&v[axis], ends);
        }
        let length = Springs::distance(&span);
        let inverse_length = inverse(length);
        Strain {
            stretch: length - self.springs.length.get(spring),
            rate: along * inverse_length,
            span,
            inverse_length,
        }
    }

    /// With the dashpot. `plastic` is the spring's history as of the last whole step.
    #[inline]
    pub(crate) fn tension(&self, spring: usize, [t, d, rate]: [f64; 3], plastic: f64) -> f64 {
        let law = self.springs.laws.get(spring);
        let elastic = self.elastic_tension(law, [t, d, rate], plastic);
        let dashpot = self.springs.dashpot.get(spring);
        if dashpot == 0.0 {
            return elastic;
        }
        let total = elastic + dashpot * rate;
        match law {
            Law::Contact { gap, .. } if -d <= gap || total > 0.0 => 0.0,
            Law::Cable { gap, .. } if d <= gap || total < 0.0 => 0.0,
            _ => total,
        }
    }

    #[inline]
    fn elastic_tension(&self, law: Law, [t, d, rate]: [f64; 3], plastic: f64) -> f64 {
        match (formula_of(law, 0.0), law) {
            (Some((kind, coefficients)), _) => with_formula!(kind, F => F::pull(d, coefficients).0),
            (_, Law::Bilinear { k, strength, hardening }) => {
                hardening * k * d + (1.0 - hardening) * (k * (d - plastic)).clamp(-strength, strength)
            }
            (_, Law::Expression { program }) => self.programs[program].evaluate(&[t, d, rate]),
            _ => law.static_tension(d, &self.programs),
        }
    }

    /// The history that a step which ends at stretch `d` leaves.
    #[inline]
    pub(crate) fn commit(&self, spring: usize, d: f64, plastic: &mut [f64]) {
        if let Law::Bilinear { k, strength, .. } = self.springs.laws.get(spring) {
            plastic[spring] = yielded(k, strength, d, plastic[spring]);
        }
    }

    /// Adds every spring's force to `f`.
    pub(crate) fn add_spring_forces(&self, trial: &mut Trial) {
        for (spring, ends) in self.springs.ends.iter().enumerate() {
            let strain = self.strain(spring, ends, trial.u, trial.v);
            let tension = trial.tension(self, spring, strain.stretch, strain.rate);
            for axis in 0..self.dimensions {
                add_pull(&mut trial.f[axis], ends, tension * strain.inverse_length * strain.span[axis]);
            }
        }
    }

    /// The part of the tension whose work is lost. Yielding is counted apart.
    pub(crate) fn lossy_tension(&self, spring: usize, at: [f64; 3], plastic: f64) -> f64 {
        match self.springs.laws.get(spring) {
            Law::Expression { .. } => self.tension(spring, at, plastic),
            law => self.tension(spring, at, plastic) - self.elastic_tension(law, at, plastic),
        }
    }

    pub(crate) fn stored_energy(&self, spring: usize, d: f64, plastic: f64) -> f64 {
        let square = |x: f64| x * x;
        match self.springs.laws.get(spring) {
            Law::Linear { k, gap } => 0.5 * k * square(d - d.clamp(-gap, gap)),
            Law::Polynomial { k, k2, k3 } => d * d * (0.5 * k + d * (k2 / 3.0 + d * (0.25 * k3))),
            // The series avoids the cancellation in the closed form.
            Law::Toda { k, b } if (b * d).abs() < 1e-3 => {
                let x = -b * d;
                k * d * d * (0.5 + x * (1.0 / 6.0 + x * (1.0 / 24.0 + x / 120.0)))
            }
            Law::Toda { k, b } => k / (b * b) * (exp_minus_one(-b * d) + b * d),
            Law::Contact { k, gap, exponent } => {
                k * libm::pow((-d - gap).max(0.0), exponent + 1.0) / (exponent + 1.0)
            }
            Law::Cable { k, gap } => 0.5 * k * square((d - gap).max(0.0)),
            Law::Bilinear { k, hardening, .. } => {
                0.5 * k * (hardening * d * d + (1.0 - hardening) * square(d - plastic))
            }
            Law::Expression { .. } => 0.0,
        }
    }

    /// Whether the spring has grown steeper than the step can follow.
    pub(crate) fn is_too_stiff(&self, spring: usize, [t, d, rate]: [f64; 3]) -> bool {
        let (law, stiffest) = (self.springs.laws.get(spring), self.springs.stiffest.get(spring));
        match (formula_of(law, 0.0), law) {
            (Some((kind, coefficients)), _) => {
                with_formula!(kind, F => F::pull(d, coefficients).1 > F::safe_gauge(coefficients, stiffest))
            }
            // A fall is too steep once a disturbance grows by about a factor e in each step.
            (_, Law::Expression { program }) => {
                let slope = self.programs[program].slope_above([t, d, rate], Program::STRETCH);
                slope > stiffest || -slope > 0.25 * stiffest
            }
            _ => law.static_slope(d, &self.programs) > stiffest,
        }
    }
}

/// One evaluation of the forces: where it takes place, and where its results go.
pub(crate) struct Trial<'a> {
    pub(crate) t: f64,
    pub(crate) u: &'a Axes,
    pub(crate) v: &'a Axes,
    pub(crate) f: &'a mut Axes,
    pub(crate) plastic: &'a mut [f64],
    /// Only a step's last evaluation commits history.
    pub(crate) commits: bool,
}

impl Trial<'_> {
    #[inline]
    pub(crate) fn tension(&mut self, network: &Network, spring: usize, d: f64, rate: f64) -> f64 {
        let plastic = self.plastic.get(spring).copied();
        if self.commits && plastic.is_some() {
            network.commit(spring, d, self.plastic);
        }
        network.tension(spring, [self.t, d, rate], plastic.unwrap_or(0.0))
    }
}
