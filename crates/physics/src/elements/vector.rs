//! Vectors of up to three axes, and vectors at bodies.

/// One entry an axis. Those past the model's dimensions are zero.
pub type Vector = [f64; 3];

/// A displacement or a velocity at each body, as a function of the body and the axis.
pub trait Vectors: Fn(usize, usize) -> f64 + Copy {}

impl<F: Fn(usize, usize) -> f64 + Copy> Vectors for F {}

#[inline]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(x, y)| x * y).sum()
}

#[inline(always)]
pub fn norm(vector: &[f64]) -> f64 {
    vector[1..].iter().fold(vector[0] * vector[0], |sum, x| sum + x * x).sqrt()
}

/// Zero for zero: ends that coincide give a spring no direction, and a held body has no mass.
#[inline(always)]
pub(crate) fn inverse(value: f64) -> f64 {
    if value == 0.0 { 0.0 } else { 1.0 / value }
}
