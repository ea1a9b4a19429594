//! Vectors of up to three axes, and vectors at bodies.

use crate::GROUND;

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

/// The bodies of a spring, in a space of so many axes: two ends, or else the terms of a weighted sum.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pair<'a> {
    pub(super) ends: [u32; 2],
    pub(super) terms: &'a [(u32, f64)],
    pub(super) axes: usize,
}

impl Pair<'_> {
    /// Each body, with the weight that it has in `relative`. The ground is no body.
    #[inline(always)]
    pub(super) fn weighted_bodies(self) -> impl Iterator<Item = (usize, f64)> + Clone {
        let ends = self.ends.into_iter().zip([-1.0, 1.0]).filter(|&(end, _)| end != GROUND);
        ends.chain(self.terms.iter().copied()).map(|(body, weight)| (body as usize, weight))
    }

    /// The vector at `to` less that at `from`, or the weighted sum. The ground's is zero.
    #[inline(always)]
    pub(super) fn relative(self, vectors: impl Vectors) -> Vector {
        if !self.terms.is_empty() {
            return [
                self.terms.iter().map(|&(body, weight)| weight * vectors(body as usize, 0)).sum(),
                0.0,
                0.0,
            ];
        }
        let at = |end: u32, axis| if end == GROUND { 0.0 } else { vectors(end as usize, axis) };
        let along =
            |axis| if axis < self.axes { at(self.ends[1], axis) - at(self.ends[0], axis) } else { 0.0 };
        [along(0), along(1), along(2)]
    }

    /// Gives `add` each body and axis, with the part of `vector` times the body's weight.
    #[inline(always)]
    pub(super) fn spread(self, vector: Vector, mut add: impl FnMut(usize, usize, f64)) {
        let [from, to] = self.ends;
        for (axis, &part) in vector.iter().enumerate().take(self.axes) {
            if from != GROUND {
                add(from as usize, axis, -part);
            }
            if to != GROUND {
                add(to as usize, axis, part);
            }
        }
        self.terms.iter().for_each(|&(body, weight)| add(body as usize, 0, weight * vector[0]));
    }
}
