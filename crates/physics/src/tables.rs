//! What a law's key refers to, where its value is not a number.

use serde::{Deserialize, Serialize};

use crate::{Curve, Program, System};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tables {
    /// Tensions in `t`, `d` and `rate` alone.
    pub programs: Vec<Program>,
    /// Those of the programs that are the slope of a potential, with that. It may end early.
    pub potentials: Vec<Option<Program>>,
    pub systems: Vec<System>,
    pub curves: Vec<Curve>,
}

impl Tables {
    pub(crate) const EMPTY: &Tables =
        &Tables { programs: Vec::new(), potentials: Vec::new(), systems: Vec::new(), curves: Vec::new() };

    /// That of `programs[number]`.
    #[inline]
    pub fn potential(&self, number: usize) -> Option<&Program> {
        self.potentials.get(number)?.as_ref()
    }

    /// The value of `tension` that stands for `systems[number]`. Those of programs count up from zero.
    pub fn system_value(number: usize) -> f64 {
        -1.0 - number as f64
    }

    /// The inverse of `system_value`.
    pub(crate) fn system_number(value: f64) -> usize {
        (-1.0 - value) as usize
    }
}
