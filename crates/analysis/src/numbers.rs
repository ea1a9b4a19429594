//! The extremes of lists of numbers.

/// The least and the greatest.
pub fn extremes(values: impl Iterator<Item = f64>) -> [f64; 2] {
    values.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], value| [low.min(value), high.max(value)])
}

/// In size.
pub(crate) fn largest(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |most, value| most.max(value.abs()))
}

/// The place of the first of the entries that are largest in size, but for rounding.
pub(crate) fn place_of_largest(values: &[f64]) -> usize {
    let most = (1.0 - 1e-6) * largest(values);
    values.iter().position(|value| value.abs() >= most).unwrap_or(0)
}
