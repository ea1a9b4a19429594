//! Bodies that push on each other while they overlap: `-k overlap^exponent`, where `overlap = -d - gap`.

use crate::key::{Key, Rule};
use crate::law::{Deformation, Law, Numbers, Sides, slope};
use crate::real::Real;

/// Between spheres the exponent is 1.5 (Hertz), and a square root serves for the power.
pub(crate) struct Overlap<const IS_HERTZ: bool>;
pub(crate) type Hertz = Overlap<true>;
pub(crate) type Contact = Overlap<false>;

#[inline(always)]
fn overlap<V: Real>(d: V, gap: V) -> V {
    (-gap - d).positive_part()
}

impl<const IS_HERTZ: bool> Law for Overlap<IS_HERTZ> {
    const NAME: &str = "contact";
    const KEYS: &[Key] =
        &[Key::K, Key::GAP, Key::number("exponent", Rule::AtLeastOne, "the power of the overlap").or(1.5)];
    const SIDES: Sides = Sides::Pushes;
    const VECTORISES: bool = IS_HERTZ;
    const COEFFICIENTS: usize = if IS_HERTZ { 2 } else { 3 };

    #[inline(always)]
    fn tension<V: Real>([k, gap, exponent, ..]: Numbers<V>, at: Deformation<V>) -> V {
        let overlap = overlap(at.stretch, gap);
        if IS_HERTZ { -k * overlap * overlap.root() } else { -k * overlap.power(exponent) }
    }

    #[inline(always)]
    fn energy<V: Real>([k, gap, exponent, ..]: Numbers<V>, at: Deformation<V>) -> V {
        let higher = exponent + k.like(1.0);
        k * overlap(at.stretch, gap).power(higher) / higher
    }

    #[inline(always)]
    fn suits([_, _, exponent, ..]: Numbers<f64>) -> bool {
        (exponent == 1.5) == IS_HERTZ
    }

    #[inline(always)]
    fn stiffens([_, _, exponent, ..]: Numbers<f64>) -> bool {
        exponent != 1.0
    }

    #[inline(always)]
    fn slack<V: Real>([_, gap, ..]: Numbers<V>, d: V) -> V {
        gap + d
    }

    fn give([k, _, exponent, ..]: Numbers<f64>, force: f64) -> f64 {
        libm::pow(force / k.abs(), exponent.recip())
    }

    fn corner([_, gap, ..]: Numbers<f64>) -> f64 {
        gap
    }

    #[inline(always)]
    fn steepness<V: Real>(coefficients @ [k, gap, ..]: Numbers<V>, at: Deformation<V>) -> V {
        if IS_HERTZ { k * overlap(at.stretch, gap).root() } else { slope::<Self, V>(coefficients, at) }
    }

    fn steepness_at(_: Numbers<f64>, slope: f64) -> f64 {
        if IS_HERTZ { slope / 1.5 } else { slope }
    }
}
