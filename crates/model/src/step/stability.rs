//! Whether a step is stable. Three tests, each sharper and dearer than the last, run only as far as needed:
//! a bound from the extremes of the whole model, a bound at each body, and the highest mode itself.

use std::cell::OnceCell;

use bs_physics::Method;

use super::lanczos::{Estimate, Operator, Weights};
use super::tangent::{Tangents, bound_at_bodies, largest, lightest, most_springs_at_a_body, sum_at_bodies};
use crate::Model;
use bs_diagnostic::Result;

/// The largest stable `omega*step` of `yoshida4`, and how far the region of `rk4` reaches along the real axis.
const YOSHIDA_REACH: f64 = 1.5734;
const RK4_REAL_REACH: f64 = 2.785;

const MOST_TRIALS: usize = 40;

/// The step at which a model turns unstable, and the body that is most to blame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Limit {
    pub(super) step: f64,
    pub(super) body: usize,
    /// The sums over its springs.
    pub(super) stiffness: f64,
    pub(super) damping: f64,
}

/// Bounds on the square of a frequency and on the rate of damping.
#[derive(Clone, Copy, Default)]
pub(super) struct Rates {
    pub(super) omega_squared: f64,
    pub(super) damping: f64,
}

pub(super) struct Stability<'a> {
    pub(super) model: &'a Model,
    pub(super) tangents: Tangents<'a>,
    method: Method,
    /// Bounds what `overall` multiplies the largest slope by.
    pub(super) compliance: f64,
    pub(super) overall: Rates,
    at_bodies: OnceCell<Vec<Rates>>,
}

impl<'a> Stability<'a> {
    pub(super) fn new(model: &'a Model, method: Method) -> Result<Self> {
        let (tangents, network) = (Tangents::new(model)?, &model.network);
        let lightest = lightest(&network.bodies.mass);
        let compliance = 2.0 * most_springs_at_a_body(&network.springs) / lightest;
        let friction = if method == Method::Rk4 { largest(&network.bodies.friction) / lightest } else { 0.0 };
        let overall = Rates {
            omega_squared: compliance * largest(&tangents.slope).max(0.0),
            damping: compliance * largest(&tangents.dashpot).max(0.0) + friction,
        };
        Ok(Stability { model, tangents, method, compliance, overall, at_bodies: OnceCell::new() })
    }

    fn at_bodies(&self) -> &[Rates] {
        self.at_bodies.get_or_init(|| {
            let bodies = &self.model.network.bodies;
            let stiffness = bound_at_bodies(self.model, |spring| self.tangents.slope.get(spring).max(0.0));
            let damping = bound_at_bodies(self.model, |spring| self.tangents.dashpot.get(spring).max(0.0));
            let friction = |body| match bodies.mass.get(body) {
                mass if mass > 0.0 && self.method == Method::Rk4 => bodies.friction.get(body) / mass,
                _ => 0.0,
            };
            let rates = stiffness.into_iter().zip(damping).enumerate();
            rates
                .map(|(body, (omega_squared, damping))| Rates {
                    omega_squared,
                    damping: damping + friction(body),
                })
                .collect()
        })
    }

    /// The largest `omega*step` at which an oscillation does not grow.
    pub(super) fn reach(&self) -> f64 {
        match self.method {
            Method::Verlet | Method::Euler => 2.0,
            Method::Yoshida4 => YOSHIDA_REACH,
            // The region narrows from 2.828 to 2.615 for damping ratios past a quarter.
            Method::Rk4 if self.overall.damping <= 0.5 * self.overall.omega_squared.sqrt() => 8f64.sqrt(),
            Method::Rk4 => 2.615,
        }
    }

    /// The step is stable while each of these operators has its eigenvalues below 1.
    fn operators(&self, step: f64) -> Vec<Weights> {
        let square = |x: f64| x * x;
        let stiffness = square(step / self.reach());
        if self.method != Method::Rk4 {
            return vec![Weights { stiffness, dashpot: step, friction: 0.0 }];
        }
        let decay = step / RK4_REAL_REACH;
        let overdamped = Weights { stiffness: -square(decay), dashpot: decay, friction: decay };
        let oscillating = Weights { stiffness, dashpot: 0.0, friction: 0.0 };
        [oscillating].into_iter().chain((self.overall.damping > 0.0).then_some(overdamped)).collect()
    }

    fn longest_safe_step(&self, Rates { omega_squared, damping }: Rates) -> f64 {
        match self.method {
            Method::Rk4 => (self.reach() / omega_squared.sqrt()).min(RK4_REAL_REACH / damping),
            _ => 2.0 / (damping + libm::hypot(damping, 2.0 * omega_squared.sqrt() / self.reach())),
        }
    }

    /// How much of the room for stiffness the step takes up: below 1, or none if the step is unstable.
    pub(super) fn load(&self, step: f64) -> Option<f64> {
        let operator = OnceCell::new();
        let load = |weights: Weights| {
            let overall = bound(weights, self.overall);
            if self.is_enough(overall) {
                return Some(overall);
            }
            let upper = self.bound_at_bodies(weights);
            if self.is_enough(upper) {
                return Some(upper);
            }
            let operator = operator.get_or_init(|| Operator::new(self.model, &self.tangents));
            let estimate = self.estimate(operator, weights, upper);
            // A long uniform chain comes within rounding of the bound, and never reaches it.
            let stable = estimate.low < 1.0 - 1e-12 && (estimate.high < 1.0 || upper <= 1.0 + 1e-15);
            stable.then_some(estimate.high.min(upper))
        };
        self.operators(step).into_iter().map(load).collect::<Option<Vec<f64>>>().map(|loads| loads[0])
    }

    /// Whether a bound on the load settles the matter. Springs that stiffen need to know how much room is left.
    fn is_enough(&self, load: f64) -> bool {
        load < if self.tangents.stiffens { 0.5 } else { 1.0 - 1e-9 }
    }

    fn bound_at_bodies(&self, weights: Weights) -> f64 {
        self.at_bodies().iter().map(|&rates| bound(weights, rates)).fold(0.0, f64::max)
    }

    fn estimate(&self, operator: &Operator, weights: Weights, upper: f64) -> Estimate {
        let share = |body: usize| bound(weights, self.at_bodies()[body]) / upper;
        operator.largest(weights, |body| 1e-4 + (0..3).fold(share(body), |x, _| x * x))
    }

    pub(super) fn limit(&self) -> Limit {
        let safe = self.at_bodies().iter().map(|&rates| self.longest_safe_step(rates));
        let (body, safe) = safe.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((0, f64::INFINITY));
        let sum =
            |field: &bs_physics::Field| sum_at_bodies(self.model, |spring| field.get(spring), |_| 1.0)[body];
        let friction =
            if self.method == Method::Rk4 { self.model.network.bodies.friction.get(body) } else { 0.0 };
        let step = if safe.is_normal() { self.sharpen(safe) } else { safe };
        Limit {
            step,
            body,
            stiffness: sum(&self.tangents.slope),
            damping: sum(&self.tangents.dashpot) + friction,
        }
    }

    /// Lengthens a step that is known to be stable. No load grows faster than the square of the step,
    /// so every step on the way is stable too, and without damping the first one is the limit.
    fn sharpen(&self, mut step: f64) -> f64 {
        let operator = Operator::new(self.model, &self.tangents);
        let load = |weights| match self.bound_at_bodies(weights) {
            0.0 => 0.0,
            upper => self.estimate(&operator, weights, upper).high.min(upper),
        };
        for _ in 0..operator.affordable_estimates().min(MOST_TRIALS) {
            let load = self.operators(step).into_iter().map(load).fold(0.0, f64::max);
            if load > 1.0 - 1e-10 || !step.is_finite() {
                break;
            }
            step /= load.sqrt();
        }
        step
    }
}

fn bound(weights: Weights, rates: Rates) -> f64 {
    let term = |weight: f64, rate: f64| if rate == 0.0 { 0.0 } else { weight.max(0.0) * rate };
    term(weights.stiffness, rates.omega_squared) + term(weights.dashpot, rates.damping)
}
