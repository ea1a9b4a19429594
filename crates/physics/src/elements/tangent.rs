//! A spring's share of a stiffness or a damping matrix.

use super::vector::{Pair, Vector, Vectors, dot};

/// `along` times the outer product of the stretch's gradient, and `across` for movements that only turn the spring.
#[derive(Clone, Copy, Debug)]
pub struct Tangent<'a> {
    pub(super) pair: Pair<'a>,
    /// A unit vector.
    pub(crate) direction: Vector,
    pub along: f64,
    pub across: f64,
}

impl Tangent<'_> {
    /// The same spring in the same position, with other values.
    #[inline]
    pub fn with(self, along: f64, across: f64) -> Self {
        Tangent { along, across, ..self }
    }

    /// A stiffness between the same bodies that is `value` in every direction.
    pub fn isotropic(self, value: f64) -> Self {
        Tangent { direction: [1.0, 0.0, 0.0], ..self.with(value, value) }
    }

    /// How much a small `movement` stretches the spring: the gradient times the movement.
    #[inline]
    pub fn stretch(&self, movement: impl Vectors) -> f64 {
        dot(&self.direction, &self.pair.relative(movement))
    }

    /// Gives `add` each body and axis, with `factor` times the gradient of the stretch there.
    pub fn gradient(&self, factor: f64, add: impl FnMut(usize, usize, f64)) {
        self.pair.spread(self.direction.map(|part| part * factor), add);
    }

    /// Gives `add` the matrix's product with `movement`.
    #[inline]
    pub fn product(&self, movement: impl Vectors, add: impl FnMut(usize, usize, f64)) {
        let apart = self.pair.relative(movement);
        let pull = (self.along - self.across) * dot(&self.direction, &apart);
        self.pair
            .spread(std::array::from_fn(|axis| pull * self.direction[axis] + self.across * apart[axis]), add);
    }

    /// Twice the energy that a small `movement` stores.
    pub fn square(&self, movement: impl Vectors) -> f64 {
        let apart = self.pair.relative(movement);
        let stretch = dot(&self.direction, &apart);
        let sideways: Vector = std::array::from_fn(|axis| apart[axis] - stretch * self.direction[axis]);
        self.along * stretch * stretch + self.across * dot(&sideways, &sideways)
    }

    /// Gives `add` each entry of the matrix, with its row and its column as a body and an axis.
    pub fn entries(&self, mut add: impl FnMut([usize; 2], [usize; 2], f64)) {
        let axes = 0..self.pair.axes;
        for (row, column) in axes.clone().flat_map(|row| axes.clone().map(move |column| (row, column))) {
            let share = self.direction[row] * self.direction[column];
            let entry = self.along * share + self.across * (f64::from(row == column) - share);
            for (a, weight_a) in self.pair.weighted_bodies() {
                for (b, weight_b) in self.pair.weighted_bodies() {
                    add([a, row], [b, column], weight_a * weight_b * entry);
                }
            }
        }
    }
}
