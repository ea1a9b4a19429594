//! Morse's bond, which softens and lets go when pulled (P. M. Morse, Physical Review 34, 57, 1929).
//!
//! ```text
//! energy  = depth (1 - exp(-b d))^2
//! tension = 2 depth b exp(-b d) (1 - exp(-b d))
//! ```

use crate::key::{Key, Rule};
use crate::law::{Deformation, Law, Numbers};
use crate::real::Real;

pub(crate) struct Morse;

impl Law for Morse {
    const NAME: &str = "morse";
    const KEYS: &[Key] = &[
        Key::number("depth", Rule::NotNegative, "the energy that it takes to pull the ends apart"),
        Key::number("b", Rule::Any, "the energy is depth (1 - exp(-b d))^2"),
    ];

    #[inline(always)]
    fn tension<V: Real>([depth, b, ..]: Numbers<V>, at: Deformation<V>) -> V {
        let exp = (-b * at.stretch).exponentials();
        depth * b * -2.0 * exp.whole * exp.minus_one
    }

    #[inline(always)]
    fn energy<V: Real>([depth, b, ..]: Numbers<V>, at: Deformation<V>) -> V {
        let rise = (-b * at.stretch).exp_minus_one();
        depth * rise * rise
    }
}
