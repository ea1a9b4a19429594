//! The user's own tension, in `d`, `rate` and `t`.

use crate::key::Key;
use crate::law::{Deformation, Law, Numbers};
use crate::program::Program;
use crate::real::Real;

pub(crate) struct Expression;

impl Law for Expression {
    const NAME: &str = "expression";
    const KEYS: &[Key] = &[Key::expression("tension", "the tension, in d, rate and t")];
    const USES_RATE: bool = true;
    const STORES_ENERGY: bool = false;
    const VECTORISES: bool = false;

    #[inline(always)]
    fn tension<V: Real>([program, ..]: Numbers<V>, at: Deformation<V>) -> V {
        V::one_by_one(
            [at.stretch, at.rate, program],
            |[d, rate, program]| at.programs[program as usize].tension([at.t, d, rate]),
            |[d, rate, program]| at.programs[program as usize].slope_at([at.t, d, rate], Program::STRETCH),
        )
    }

    #[inline(always)]
    fn energy<V: Real>(_: Numbers<V>, at: Deformation<V>) -> V {
        at.stretch.like(0.0)
    }

    /// A fall counts four times, which makes it too steep once a disturbance grows by about a factor e in each step.
    fn steepness<V: Real>([program, ..]: Numbers<V>, at: Deformation<V>) -> V {
        let steepness = |[d, rate, program]: [f64; 3]| {
            let slope = at.programs[program as usize].slope_above([at.t, d, rate], Program::STRETCH);
            slope.max(-4.0 * slope)
        };
        V::one_by_one([at.stretch, at.rate, program], steepness, |_| f64::NAN)
    }
}
