//! A spring in series with a damper, as a fluid damper is with its brace. It starts with no force.
//!
//! ```text
//! dF/dt = k (rate - sign(F) (|F|/viscosity)^(1/exponent))
//! ```
//!
//! The rate is taken as constant since the last step. F then takes a step of Alexander's (1977) implicit method of
//! second order, which is stable however fast the damper gives way (L-stable). A rate that is extrapolated from earlier
//! steps would lag less behind a rigid brace, but would overshoot wherever the motion has a corner.

use crate::key::{Key, Rule};
use crate::law::{Deformation, Law, Numbers};
use crate::real::Real;

pub(crate) struct InSeries<const IS_LINEAR: bool>;
pub(crate) type Maxwell = InSeries<true>;
pub(crate) type PowerMaxwell = InSeries<false>;

/// The share of the step that each of the two stages treats implicitly: `1 - sqrt(1/2)`.
const STAGE: f64 = 1.0 - std::f64::consts::FRAC_1_SQRT_2;

/// The y for which `y + weight y^(1/exponent) = total`, and its slope in the total.
fn relaxed_size(total: f64, weight: f64, exponent: f64) -> [f64; 2] {
    if total == 0.0 || weight == 0.0 {
        return [total, 1.0];
    }
    // In the form x + b x^n = sum with n above 1, Newton's iteration falls steadily to the root.
    let (b, n, sum) = if exponent < 1.0 {
        (weight, exponent.recip(), total)
    } else {
        (weight.recip(), exponent, total / weight)
    };
    let (mut x, mut steepness) = (sum, b * libm::pow(sum, n - 1.0));
    if steepness > 1.0 {
        x = libm::pow(sum / b, n.recip());
        steepness = sum / x;
    }
    for _ in 0..60 {
        let fall = (x + steepness * x - sum) / (1.0 + n * steepness);
        x -= fall;
        if n * fall <= 1e-8 * x || fall.is_nan() {
            steepness *= 1.0 - (n - 1.0) * fall / x;
            break;
        }
        steepness = b * libm::pow(x, n - 1.0);
    }
    let slope = 1.0 / (1.0 + n * steepness);
    if exponent < 1.0 { [x, slope] } else { [weight * steepness * x, 1.0 - slope] }
}

impl<const IS_LINEAR: bool> InSeries<IS_LINEAR> {
    /// The damper's force at the rate at which the spring alone would gain `rise` in this `time`.
    #[inline(always)]
    fn steady<V: Real>([_, decay, viscosity, exponent, ..]: Numbers<V>, rise: V, time: V) -> V {
        if IS_LINEAR {
            return rise.over(decay * time);
        }
        let force = |[rise, weight, viscosity, exponent]: [f64; 4]| {
            (viscosity * libm::pow(rise.abs().over(weight * viscosity), exponent)).copysign(rise)
        };
        // Where the power law stands upright, the spring limits the slope.
        let slope = |numbers @ [rise, .., exponent]: [f64; 4]| (exponent * force(numbers) / rise).min(1.0);
        V::one_by_one([rise, decay * time, viscosity, exponent], force, slope)
    }

    /// What is left of `force` after a step of backward Euler, `time` long.
    #[inline(always)]
    fn relaxed<V: Real>([_, decay, viscosity, exponent, ..]: Numbers<V>, force: V, time: V) -> V {
        if IS_LINEAR {
            return force / (force.like(1.0) + decay * time);
        }
        let solve = |[force, weight, viscosity, exponent]: [f64; 4]| {
            relaxed_size(force.abs().over(viscosity), weight, exponent)
        };
        V::one_by_one(
            [force, decay * time, viscosity, exponent],
            |numbers @ [force, _, viscosity, _]| (viscosity * solve(numbers)[0]).copysign(force),
            |numbers| solve(numbers)[1],
        )
    }
}

impl<const IS_LINEAR: bool> Law for InSeries<IS_LINEAR> {
    const NAME: &str = "maxwell";
    const KEYS: &[Key] = &[
        Key::K_NOT_NEGATIVE,
        Key::number("viscosity", Rule::NotNegative, "the force of the damper at unit speed"),
        Key::number("exponent", Rule::Positive, "the power of the damper's speed").or(1.0),
    ];
    const HISTORY: &[&str] = &["maxwell.force", "maxwell.stretch", "maxwell.time"];
    const RELAXES: bool = true;
    const STIFFENS: bool = false;
    const VECTORISES: bool = IS_LINEAR;
    const COEFFICIENTS: usize = if IS_LINEAR { 2 } else { 4 };

    #[inline(always)]
    fn coefficients<V: Real>([k, viscosity, exponent, ..]: Numbers<V>) -> Numbers<V> {
        [k, k / viscosity, viscosity, exponent, k.like(0.0)]
    }

    #[inline(always)]
    fn tension<V: Real>(coefficients @ [k, ..]: Numbers<V>, at: Deformation<V>) -> V {
        let [force, before, then, ..] = at.history;
        let elapsed = (k.like(at.t) - then).positive_part();
        let (rise, time) = (k * (at.stretch - before), elapsed * STAGE);
        let first = Self::relaxed(coefficients, force + rise * STAGE, time);
        let second = force + (first - force) * (1.0 / STAGE - 1.0) + rise * STAGE;
        let next = Self::relaxed(coefficients, second, time);
        // The force approaches that of the damper alone, and never passes it.
        let steady = Self::steady(coefficients, rise, elapsed);
        let limited =
            force.if_below(steady, steady.if_below(next, steady, next), next.if_below(steady, steady, next));
        elapsed.if_nonzero(limited, force)
    }

    #[inline(always)]
    fn energy<V: Real>([k, ..]: Numbers<V>, Deformation { history: [force, ..], .. }: Deformation<V>) -> V {
        force * force / (k * 2.0)
    }

    #[inline(always)]
    fn next_history<V: Real>(coefficients: Numbers<V>, at: Deformation<V>) -> Numbers<V> {
        let mut history = at.history;
        [history[0], history[1], history[2]] =
            [Self::tension(coefficients, at), at.stretch, at.stretch.like(at.t)];
        history
    }

    #[inline(always)]
    fn suits([_, _, exponent, ..]: Numbers<f64>) -> bool {
        (exponent == 1.0) == IS_LINEAR
    }

    #[inline(always)]
    fn as_linear([k, viscosity, ..]: Numbers<f64>) -> Option<f64> {
        (k == 0.0 || viscosity == 0.0).then_some(0.0)
    }
}
