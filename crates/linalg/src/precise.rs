//! Sparse symmetric matrices with 32 digits, in which a stiff spring does not round a soft one away.

use faer::fx128;

use crate::{Mass, Symmetric};

/// Each entry is a double-double number: the sum of two doubles.
pub struct Precise {
    /// Only its pattern is used.
    pattern: Symmetric,
    values: Vec<fx128>,
}

impl Precise {
    /// A bound on the rounding of a factorisation, as a share of the diagonal.
    pub const ROUNDING: f64 = 1e-30;

    /// Zeros, with room wherever `pattern` has it.
    pub fn new(pattern: Symmetric) -> Self {
        Precise { values: vec![0.0.into(); pattern.values().len()], pattern }
    }

    /// Adds the product of `factors` to one place, but not to its mirror image.
    pub fn add(&mut self, row: usize, column: usize, factors: &[f64]) {
        let product = factors.iter().fold(fx128::from(1.0), |product, &factor| product * fx128::from(factor));
        let value = &mut self.values[self.pattern.slot(row, column)];
        *value = value.add_accurate(product);
    }

    pub(crate) fn scale(&mut self, factor: f64) {
        self.values.iter_mut().for_each(|value| *value *= fx128::from(factor));
    }

    pub(crate) fn rounded(&self) -> Symmetric {
        self.pattern.with_values(self.values.iter().map(|value| value.0).collect())
    }

    /// The entries less `shift` on the diagonal, which grows by `ROUNDING` so that rounding leaves no pivot zero.
    pub(crate) fn shifted(&self, shift: f64) -> Vec<fx128> {
        let mut values = self.values.clone();
        for index in 0..self.pattern.size() {
            let value = &mut values[self.pattern.slot(index, index)];
            *value = value.add_accurate((Self::ROUNDING * value.0.abs() - shift).into());
        }
        values
    }

    /// The same, less `shift` times `mass`.
    pub(crate) fn shifted_by_mass(&self, shift: f64, mass: &Mass) -> Vec<fx128> {
        let mut values = self.shifted(0.0);
        for entries in mass.columns() {
            for (&(row, a), &(column, b)) in entries.iter().flat_map(|a| entries.iter().map(move |b| (a, b)))
            {
                let value = &mut values[self.pattern.slot(row, column)];
                *value = value.add_accurate(fx128::from(a) * fx128::from(b) * fx128::from(-shift));
            }
        }
        values
    }
}
