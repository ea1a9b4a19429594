//! A spring that only pulls: `k max(d - gap, 0)`.

use crate::key::Key;
use crate::law::{Deformation, Law, Numbers, Sides};
use crate::real::Real;

pub(crate) struct Cable;

impl Law for Cable {
    const NAME: &str = "cable";
    const KEYS: &[Key] = &[Key::K, Key::GAP];
    const SIDES: Sides = Sides::Pulls;
    const STIFFENS: bool = false;

    #[inline(always)]
    fn tension<V: Real>([k, gap, ..]: Numbers<V>, at: Deformation<V>) -> V {
        k * (at.stretch - gap).positive_part()
    }

    #[inline(always)]
    fn energy<V: Real>([k, gap, ..]: Numbers<V>, at: Deformation<V>) -> V {
        let taut = (at.stretch - gap).positive_part();
        k * 0.5 * (taut * taut)
    }

    #[inline(always)]
    fn slack<V: Real>([_, gap, ..]: Numbers<V>, d: V) -> V {
        gap - d
    }

    fn corner([_, gap, ..]: Numbers<f64>) -> f64 {
        gap
    }
}
