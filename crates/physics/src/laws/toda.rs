//! Toda's exponential spring, `(k/b)(1 - exp(-b d))`, whose chains carry solitons.

use crate::key::{Key, Rule};
use crate::law::{Deformation, Law, Numbers};
use crate::real::Real;

pub(crate) struct Toda;

impl Law for Toda {
    const NAME: &str = "toda";
    const KEYS: &[Key] = &[Key::K, Key::number("b", Rule::Any, "the tension is (k/b)(1 - exp(-b d))")];

    #[inline(always)]
    fn coefficients<V: Real>(mut values @ [k, b, ..]: Numbers<V>) -> Numbers<V> {
        [values[0], values[1]] = [-k.over(b), -b];
        values
    }

    #[inline(always)]
    fn tension<V: Real>([minus_k_over_b, minus_b, ..]: Numbers<V>, at: Deformation<V>) -> V {
        minus_k_over_b * (minus_b * at.stretch).exp_minus_one()
    }

    #[inline(always)]
    fn energy<V: Real>([k, b, ..]: Numbers<V>, Deformation { stretch: d, .. }: Deformation<V>) -> V {
        let (x, number) = (-b * d, |value| d.like(value));
        let closed_form = k / (b * b) * (x.exp_minus_one() - x);
        // Near rest, the terms of the closed form cancel.
        let series = number(0.5) + x * (number(1.0 / 6.0) + x * (number(1.0 / 24.0) + x / number(120.0)));
        x.if_below(number(0.0), -x, x).if_below(number(1e-3), k * d * d * series, closed_form)
    }

    #[inline(always)]
    fn as_linear([k, b, ..]: Numbers<f64>) -> Option<f64> {
        (b == 0.0).then_some(k)
    }

    /// `slope / k - 1`
    #[inline(always)]
    fn steepness<V: Real>([_, minus_b, ..]: Numbers<V>, at: Deformation<V>) -> V {
        (minus_b * at.stretch).exp_minus_one()
    }

    fn steepness_at([minus_k_over_b, minus_b, ..]: Numbers<f64>, slope: f64) -> f64 {
        let k = minus_k_over_b * minus_b;
        if k > 0.0 { slope / k - 1.0 } else { f64::INFINITY }
    }
}
