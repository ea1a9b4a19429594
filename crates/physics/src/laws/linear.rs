//! Hooke's law, `k d`, after a slack of `gap` either way.

use crate::key::Key;
use crate::law::{Deformation, Law, Numbers};
use crate::real::Real;

pub(crate) struct Hooke<const HAS_GAP: bool>;
pub(crate) type Linear = Hooke<false>;
pub(crate) type Gapped = Hooke<true>;

impl<const HAS_GAP: bool> Hooke<HAS_GAP> {
    #[inline(always)]
    fn beyond_gap<V: Real>(d: V, gap: V) -> V {
        if HAS_GAP { d.if_below(gap, (-gap).if_below(d, d.like(0.0), d + gap), d - gap) } else { d }
    }
}

impl<const HAS_GAP: bool> Law for Hooke<HAS_GAP> {
    const NAME: &str = "linear";
    // A dashpot or an inerter may stand alone.
    const KEYS: &[Key] = &[Key::K.or_zero_beside(&["c", "inertance"]), Key::GAP];
    const SHEAR_HISTORY: Option<&[&str]> = Some(&[]);
    const STIFFENS: bool = false;
    const IS_CHEAP: bool = !HAS_GAP;
    const COEFFICIENTS: usize = if HAS_GAP { 2 } else { 1 };

    #[inline(always)]
    fn tension<V: Real>([k, gap, ..]: Numbers<V>, at: Deformation<V>) -> V {
        k * Self::beyond_gap(at.stretch, gap)
    }

    #[inline(always)]
    fn energy<V: Real>([k, gap, ..]: Numbers<V>, at: Deformation<V>) -> V {
        let d = Self::beyond_gap(at.stretch, gap);
        k * 0.5 * (d * d)
    }

    #[inline(always)]
    fn suits([_, gap, ..]: Numbers<f64>) -> bool {
        (gap != 0.0) == HAS_GAP
    }

    fn slack<V: Real>([_, gap, ..]: Numbers<V>, d: V) -> V {
        gap - d.if_below(d.like(0.0), -d, d)
    }

    fn corner([_, gap, ..]: Numbers<f64>) -> f64 {
        gap
    }
}
