//! Assembly and solves on a network: modes, equilibrium, response and stability. No I/O.
//!
//! Internal to bodyspring: these items may change in any release.
#![doc(hidden)]

mod freedoms;
mod link;
mod modes;
mod response;
mod settle;
mod spectrum;
#[cfg(test)]
mod tests;

use bs_diagnostic::Diagnostic;
pub use modes::{NormalMode, mode_count, modes, rayleigh};
pub use response::{Drive, Response};
pub use settle::{settle, stretches_and_tensions};
pub use spectrum::peak_displacement;

/// Gives the name of the body that has an index.
pub type Name<'a> = &'a dyn Fn(usize) -> String;

/// One entry an axis; those past the model's dimensions are zero.
type Vector = [f64; 3];

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(x, y)| x * y).sum()
}

fn largest(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |most, value| most.max(value.abs()))
}

/// The place of the first of the entries that are largest in size, but for rounding.
fn place_of_largest(values: &[f64]) -> usize {
    let most = (1.0 - 1e-6) * largest(values);
    values.iter().position(|value| value.abs() >= most).unwrap_or(0)
}
