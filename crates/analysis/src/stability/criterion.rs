//! Whether a step is stable. Three tests, each sharper and dearer than the last, run only as far as needed:
//! a bound from the extremes of the whole model, a bound at each body, and the highest mode itself.

use std::cell::OnceCell;

use bs_physics::{Field, StableRegion};

use super::lanczos::{Estimate, Operator, Weights};
use super::tangents::{
    Tangents, bound_at_bodies, modal_bound, modal_bounds, most_springs_at_a_body, sum_at_bodies,
};

const MOST_TRIALS: usize = 40;

/// The step at which a model turns unstable, and the body that is most to blame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limit {
    pub step: f64,
    pub body: usize,
    /// The sums over its springs.
    pub stiffness: f64,
    pub damping: f64,
}

/// Bounds on the square of a frequency and on the rate of damping.
#[derive(Clone, Copy, Default)]
pub(super) struct Rates {
    pub(super) omega_squared: f64,
    pub(super) damping: f64,
}

pub struct Stability<'a> {
    pub tangents: Tangents<'a>,
    region: StableRegion,
    /// Bounds what `overall` multiplies the largest slope by.
    pub(super) compliance: f64,
    pub(super) overall: Rates,
    at_bodies: OnceCell<Vec<Rates>>,
}

impl<'a> Stability<'a> {
    pub fn new(tangents: Tangents<'a>, region: StableRegion) -> Self {
        let bodies = &tangents.network.bodies;
        let lightest = bodies.mass.least_positive();
        let compliance = match tangents.network.springs.shapes.is_empty() {
            true => 2.0 * most_springs_at_a_body(tangents.network) / lightest,
            false => bound_at_bodies(tangents.network, |_| 1.0).into_iter().fold(0.0, f64::max),
        };
        let friction = region.damped.map_or(0.0, |_| bodies.friction.largest() / lightest);
        let overall = Rates {
            omega_squared: compliance * tangents.slope.largest().max(0.0),
            damping: compliance * tangents.dashpot.largest().max(0.0)
                + friction
                + modal_bound(tangents.network),
        };
        Stability { tangents, region, compliance, overall, at_bodies: OnceCell::new() }
    }

    fn at_bodies(&self) -> &[Rates] {
        self.at_bodies.get_or_init(|| {
            let bodies = &self.tangents.network.bodies;
            let stiffness =
                bound_at_bodies(self.tangents.network, |spring| self.tangents.slope.get(spring).max(0.0));
            let mut damping =
                bound_at_bodies(self.tangents.network, |spring| self.tangents.dashpot.get(spring).max(0.0));
            modal_bounds(self.tangents.network).for_each(|(body, rate)| damping[body] += rate);
            let friction = |body| match bodies.mass.get(body) {
                mass if mass > 0.0 && self.region.damped.is_some() => bodies.friction.get(body) / mass,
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
    pub(super) fn most_omega_step(&self) -> f64 {
        let is_heavily_damped = self.overall.damping > 0.5 * self.overall.omega_squared.sqrt();
        self.region
            .damped
            .filter(|_| is_heavily_damped)
            .map_or(self.region.oscillation, |damped| damped.oscillation)
    }

    /// The step is stable while each of these operators has its eigenvalues below 1.
    fn operators(&self, step: f64) -> Vec<Weights> {
        let square = |x: f64| x * x;
        let stiffness = square(step / self.most_omega_step());
        let Some(damped) = self.region.damped else {
            return vec![Weights { stiffness, dashpot: step, friction: 0.0 }];
        };
        let decay = step / damped.decay;
        let overdamped = Weights { stiffness: -square(decay), dashpot: decay, friction: decay };
        let oscillating = Weights { stiffness, dashpot: 0.0, friction: 0.0 };
        [oscillating].into_iter().chain((self.overall.damping > 0.0).then_some(overdamped)).collect()
    }

    fn longest_safe_step(&self, Rates { omega_squared, damping }: Rates) -> f64 {
        match self.region.damped {
            Some(damped) => (self.most_omega_step() / omega_squared.sqrt()).min(damped.decay / damping),
            None => {
                2.0 / (damping + libm::hypot(damping, 2.0 * omega_squared.sqrt() / self.most_omega_step()))
            }
        }
    }

    /// How much of the room for stiffness the step takes up: below 1, or none if the step is unstable.
    pub fn load(&self, step: f64) -> Option<f64> {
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
            let operator = operator.get_or_init(|| Operator::new(&self.tangents));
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

    pub fn limit(&self) -> Limit {
        let safe = self.at_bodies().iter().map(|&rates| self.longest_safe_step(rates));
        let (body, safe) = safe.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((0, f64::INFINITY));
        let sum = |field: &Field| sum_at_bodies(self.tangents.network, |spring| field.get(spring))[body];
        let friction =
            if self.region.damped.is_some() { self.tangents.network.bodies.friction.get(body) } else { 0.0 };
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
        let operator = Operator::new(&self.tangents);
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
