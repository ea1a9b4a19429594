//! The bodies of one spring, and the vectors between them.

use super::bend::{AngleLaw, Arms};
use super::vector::{Vector, Vectors};
use crate::GROUND;

/// The bodies of a spring, in a space of so many axes: two ends, or else the terms of a weighted sum.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pair<'a> {
    pub(super) ends: [u32; 2],
    pub(super) terms: &'a [(u32, f64)],
    pub(super) axes: usize,
    /// An angle's third body, and its law. Its ends are then the corner and the first.
    pub(super) angle: Option<(u32, AngleLaw)>,
}

impl Pair<'_> {
    /// Each body, with the weight that it has in `relative`. The ground is no body.
    #[inline(always)]
    pub(super) fn weighted_bodies(self) -> impl Iterator<Item = (usize, f64)> + Clone {
        self.bodies_with([-1.0, 1.0, 0.0])
    }

    /// The same with other `weights` for the ends and the third body.
    #[inline(always)]
    pub(super) fn bodies_with(self, weights: [f64; 3]) -> impl Iterator<Item = (usize, f64)> + Clone {
        let ends = [self.ends[0], self.ends[1], self.third()].into_iter().zip(weights);
        let ends = ends.filter(|&(end, _)| end != GROUND);
        ends.chain(self.terms.iter().copied()).map(|(body, weight)| (body as usize, weight))
    }

    #[inline(always)]
    fn third(self) -> u32 {
        self.angle.map_or(GROUND, |(third, _)| third)
    }

    /// For an angle, the vector at each end less that at the corner.
    pub(super) fn arms(self, vectors: impl Vectors) -> Arms {
        [self.ends[1], self.third()].map(|end| Pair { ends: [self.ends[0], end], ..self }.relative(vectors))
    }

    /// For an angle, gives `add` each body and axis, with what a `gradient` in the arms comes to there, times `factor`.
    /// Every kernel keeps this order of operations.
    pub(super) fn spread_arms(self, gradient: Arms, factor: f64, mut add: impl FnMut(usize, usize, f64)) {
        for axis in 0..self.axes {
            let [on_first, on_third] = gradient.map(|arm| factor * arm[axis]);
            add(self.ends[1] as usize, axis, on_first);
            add(self.third() as usize, axis, on_third);
            add(self.ends[0] as usize, axis, -(on_first + on_third));
        }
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
