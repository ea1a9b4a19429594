//! `k d + k2 d² + k3 d³`, as in Duffing's oscillator and the chains of Fermi, Pasta, Ulam and Tsingou.

use crate::key::{Key, Rule};
use crate::law::{Deformation, Law, Numbers};
use crate::real::Real;

pub(crate) struct Powers<const HAS_SQUARE: bool>;
pub(crate) type Cubic = Powers<false>;
pub(crate) type Polynomial = Powers<true>;

impl<const HAS_SQUARE: bool> Powers<HAS_SQUARE> {
    /// What the higher powers add to `tension / d`.
    #[inline(always)]
    fn added_stiffness<V: Real>([_, k3, k2, ..]: Numbers<V>, d: V) -> V {
        d * if HAS_SQUARE { k2 + d * k3 } else { d * k3 }
    }
}

impl<const HAS_SQUARE: bool> Law for Powers<HAS_SQUARE> {
    const NAME: &str = "polynomial";
    const KEYS: &[Key] = &[
        Key::K.or_zero_beside(&["k2", "k3"]),
        Key::number("k2", Rule::Any, "the factor of d^2").or(0.0),
        Key::number("k3", Rule::Any, "the factor of d^3").or(0.0),
    ];
    const IS_CHEAP: bool = true;
    const COEFFICIENTS: usize = if HAS_SQUARE { 3 } else { 2 };

    /// `k2` goes last, so that the cubic form need not read it.
    #[inline(always)]
    fn coefficients<V: Real>(mut values: Numbers<V>) -> Numbers<V> {
        values.swap(1, 2);
        values
    }

    #[inline(always)]
    fn tension<V: Real>(coefficients @ [k, ..]: Numbers<V>, at: Deformation<V>) -> V {
        at.stretch * (k + Self::added_stiffness(coefficients, at.stretch))
    }

    #[inline(always)]
    fn energy<V: Real>([k, k2, k3, ..]: Numbers<V>, Deformation { stretch: d, .. }: Deformation<V>) -> V {
        d * d * (k * 0.5 + d * (k2 / d.like(3.0) + d * (k3 * 0.25)))
    }

    #[inline(always)]
    fn suits([_, k2, ..]: Numbers<f64>) -> bool {
        (k2 != 0.0) == HAS_SQUARE
    }

    #[inline(always)]
    fn stiffens([_, k2, k3, ..]: Numbers<f64>) -> bool {
        k2 != 0.0 || k3 != 0.0
    }

    fn mirrored(mut values: Numbers<f64>) -> Numbers<f64> {
        values[1] = -values[1];
        values
    }

    fn restores([k, k2, k3, ..]: Numbers<f64>) -> bool {
        k >= 0.0 && k2 == 0.0 && k3 >= 0.0
    }

    /// The slope less `k`; in the cubic form, a third of that.
    #[inline(always)]
    fn steepness<V: Real>(coefficients @ [_, k3, ..]: Numbers<V>, at: Deformation<V>) -> V {
        let added = Self::added_stiffness(coefficients, at.stretch);
        if HAS_SQUARE { added + added + at.stretch * (at.stretch * k3) } else { added }
    }

    fn steepness_at([k, ..]: Numbers<f64>, slope: f64) -> f64 {
        (slope - k) / if HAS_SQUARE { 1.0 } else { 3.0 }
    }
}
