//! Springs whose law is one of the whole distance between their ends, which must stay under a `max_length`.

use crate::law::{Deformation, Law};
use crate::laws::{Form, with_law};
use crate::{Key, SpringLaw};

/// Such a spring, apart from its `length`.
#[derive(Clone, Copy, PartialEq)]
pub struct Tether<'a> {
    /// Its stretch is the distance.
    pub law: SpringLaw<'a>,
    pub max_length: f64,
}

impl Form {
    #[inline]
    pub(crate) fn is_tether(self) -> bool {
        with_law!(self, L => L::IS_TETHER)
    }

    /// The place of a key among its values.
    pub(crate) fn place_of(self, name: &str) -> Option<usize> {
        with_law!(self, L => L::KEYS).iter().position(|key| key.name == name)
    }
}

impl<'a> SpringLaw<'a> {
    #[inline]
    pub fn is_tether(self) -> bool {
        self.form.is_tether()
    }

    /// It comes with the `length` that a stretch lacks to be the distance.
    pub fn tether(mut self) -> Option<(Tether<'a>, f64)> {
        let form = Some(self.form).filter(|form| form.is_tether())?;
        let length = std::mem::take(&mut self.values[form.place_of(Key::LENGTH.name)?]);
        Some((Tether { law: self, max_length: self.values[form.place_of("max_length")?] }, length))
    }
}

impl Tether<'_> {
    /// Whether a run would fail at this `distance`.
    pub fn is_overstretched(&self, distance: f64) -> bool {
        with_law!(self.law.form, L => {
            let coefficients = L::coefficients(self.law.values);
            L::steepness(coefficients, Deformation::at_rest(distance)) > L::steepness_at(coefficients, f64::INFINITY)
        })
    }

    /// Whether it takes endless energy to bring its ends together.
    pub fn has_core(&self) -> bool {
        self.law.static_tension(1e-9 * self.max_length) < 0.0
    }
}
