//! The user's own tension, in `d`, `rate` and `t`; or the slope of their own potential.

use crate::key::Key;
use crate::law::{Deformation, Law, Numbers};
use crate::program::Program;
use crate::real::Real;
use crate::{System, Tables};

pub(crate) struct Expression;

impl Law for Expression {
    const NAME: &str = "expression";
    const KEYS: &[Key] = &[
        Key::expression("tension", "the tension, in d, rate and t"),
        // A model turns it into a tension, and keeps it in `Tables::potentials`.
        Key::expression("potential", "in place of tension, the energy in d, whose slope is the tension")
            .or_zero_beside(&["tension"]),
    ];
    const USES_RATE: bool = true;
    const STORES_ENERGY: bool = false;
    const VECTORISES: bool = false;

    #[inline(always)]
    fn tension<V: Real>([program, ..]: Numbers<V>, at: Deformation<V>) -> V {
        V::one_by_one(
            [at.stretch, at.rate, program],
            |[d, rate, program]| at.tables.programs[program as usize].tension([at.t, d, rate]),
            |[d, rate, program]| {
                at.tables.programs[program as usize].slope_at([at.t, d, rate], Program::STRETCH)
            },
        )
    }

    #[inline(always)]
    fn energy<V: Real>([program, ..]: Numbers<V>, at: Deformation<V>) -> V {
        let energy = |[d, program]: [f64; 2]| {
            at.tables.potential(program as usize).map_or(0.0, |potential| potential.tension([0.0, d, 0.0]))
        };
        V::one_by_one([at.stretch, program], energy, |_| f64::NAN)
    }

    fn suits([tension, ..]: Numbers<f64>) -> bool {
        tension >= 0.0
    }

    /// A fall counts four times, which makes it too steep once a disturbance grows by about a factor e in each step.
    fn steepness<V: Real>([program, ..]: Numbers<V>, at: Deformation<V>) -> V {
        let steepness = |[d, rate, program]: [f64; 3]| {
            let slope = at.tables.programs[program as usize].slope_above([at.t, d, rate], Program::STRETCH);
            slope.max(-4.0 * slope)
        };
        V::one_by_one([at.stretch, at.rate, program], steepness, |_| f64::NAN)
    }
}

/// One that is a `System`. These items give it with its states and sensors at zero; a run asks the system itself.
pub(crate) struct Stateful;

impl Law for Stateful {
    const NAME: &str = Expression::NAME;
    const KEYS: &[Key] = Expression::KEYS;
    const USES_RATE: bool = true;
    const STORES_ENERGY: bool = false;
    const VECTORISES: bool = false;

    fn tension<V: Real>([system, ..]: Numbers<V>, at: Deformation<V>) -> V {
        let tension = |system| &at.tables.systems[Tables::system_number(system)].tension;
        V::one_by_one(
            [at.stretch, at.rate, system],
            |[d, rate, system]| tension(system).evaluate(&System::at([at.t, d, rate])),
            |[d, rate, system]| tension(system).slope_in(&System::at([at.t, d, rate]), Program::STRETCH),
        )
    }

    fn energy<V: Real>(_: Numbers<V>, at: Deformation<V>) -> V {
        at.stretch.like(0.0)
    }

    fn suits(values: Numbers<f64>) -> bool {
        !Expression::suits(values)
    }

    fn restores(_: Numbers<f64>) -> bool {
        false
    }
}
