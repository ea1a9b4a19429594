//! A spring's share of a stiffness or a damping matrix.

use super::bend::{Arms, Bend, change};
use super::pair::Pair;
use super::vector::{Vector, Vectors, dot};
use crate::GROUND;

/// `along` times the outer product of the stretch's gradient, and `across` for movements that only turn the spring.
/// For an angle, `across` is the factor of all that its tension adds: see `Bend::stiffness`.
#[derive(Clone, Copy, Debug)]
pub struct Tangent<'a> {
    pub(super) pair: Pair<'a>,
    /// A unit vector, or the first arm of an angle.
    pub(crate) direction: Vector,
    pub(super) second_arm: Vector,
    pub along: f64,
    pub across: f64,
}

impl Tangent<'_> {
    /// The same spring in the same position, with other values.
    #[inline]
    pub fn with(self, along: f64, across: f64) -> Self {
        Tangent { along, across, ..self }
    }

    /// A stiffness between the same two ends that is `value` in every direction.
    pub fn isotropic(self, value: f64) -> Self {
        Tangent {
            pair: Pair { angle: None, ..self.pair },
            direction: [1.0, 0.0, 0.0],
            ..self.with(value, value)
        }
    }

    /// With a number of its own for each end, even where they are images of one body. `bodies` gives the numbers.
    pub fn apart(self) -> Self {
        let ends = [0, 1].map(|end| if self.pair.ends[end] == GROUND { GROUND } else { end as u32 });
        let angle = self.pair.angle.map(|(_, law)| (2, law));
        Tangent { pair: Pair { ends, angle, ..self.pair }, ..self }
    }

    /// In the order of `Element::bodies`.
    pub fn bodies(&self) -> impl Iterator<Item = usize> {
        self.pair.weighted_bodies().map(|(body, _)| body)
    }

    /// All that it knows of the spring's position.
    #[inline(always)]
    pub(crate) fn lie(&self) -> [Vector; 2] {
        [self.direction, self.second_arm]
    }

    #[inline(always)]
    fn angle_gradient(&self) -> Option<Arms> {
        self.pair.angle.map(|(_, law)| Bend::new(self.lie()).sided_gradient(law))
    }

    #[inline(always)]
    fn angle_terms(&self) -> Option<impl Iterator<Item = (f64, Arms)>> {
        let (_, law) = self.pair.angle?;
        let terms = Bend::new(self.lie()).stiffness(law, self.along, self.across);
        Some(terms.into_iter().filter(|&(factor, _)| factor != 0.0))
    }

    /// How much a small `movement` stretches the spring: the gradient times the movement.
    #[inline]
    pub fn stretch(&self, movement: impl Vectors) -> f64 {
        match self.angle_gradient() {
            Some(gradient) => change(gradient, self.pair.arms(movement)),
            None => dot(&self.direction, &self.pair.relative(movement)),
        }
    }

    /// Gives `add` each body and axis, with `factor` times the gradient of the stretch there.
    pub fn gradient(&self, factor: f64, add: impl FnMut(usize, usize, f64)) {
        match self.angle_gradient() {
            Some(gradient) => self.pair.spread_arms(gradient, factor, add),
            None => self.pair.spread(self.direction.map(|part| part * factor), add),
        }
    }

    /// Gives `add` the matrix's product with `movement`.
    #[inline]
    pub fn product(&self, movement: impl Vectors, mut add: impl FnMut(usize, usize, f64)) {
        if let Some(terms) = self.angle_terms() {
            let arms = self.pair.arms(movement);
            return terms
                .for_each(|(factor, it)| self.pair.spread_arms(it, factor * change(it, arms), &mut add));
        }
        let apart = self.pair.relative(movement);
        let pull = (self.along - self.across) * dot(&self.direction, &apart);
        self.pair
            .spread(std::array::from_fn(|axis| pull * self.direction[axis] + self.across * apart[axis]), add);
    }

    /// Twice the energy that a small `movement` stores.
    pub fn square(&self, movement: impl Vectors) -> f64 {
        self.sum_of_squares(movement, |factor| factor)
    }

    /// The same with every term taken as positive.
    pub fn gross_square(&self, movement: impl Vectors) -> f64 {
        self.sum_of_squares(movement, f64::abs)
    }

    fn sum_of_squares(&self, movement: impl Vectors, weight: impl Fn(f64) -> f64) -> f64 {
        if let Some(terms) = self.angle_terms() {
            let arms = self.pair.arms(movement);
            return terms.map(|(factor, it)| weight(factor) * change(it, arms) * change(it, arms)).sum();
        }
        let apart = self.pair.relative(movement);
        let stretch = dot(&self.direction, &apart);
        let sideways: Vector = std::array::from_fn(|axis| apart[axis] - stretch * self.direction[axis]);
        weight(self.along) * stretch * stretch + weight(self.across) * dot(&sideways, &sideways)
    }

    /// Gives `add` the outer products in the matrix: each one's factor, and its vector by body and axis.
    /// Returns the rest of the matrix.
    pub fn outer_products(&self, mut add: impl FnMut(f64, &[([usize; 2], f64)])) -> Self {
        let mut vector = Vec::with_capacity(9);
        let Some(terms) = self.angle_terms() else {
            self.gradient(1.0, |body, axis, part| vector.push(([body, axis], part)));
            add(self.along - self.across, &vector);
            return self.isotropic(self.across);
        };
        for (factor, gradient) in terms {
            vector.clear();
            self.pair.spread_arms(gradient, 1.0, |body, axis, part| vector.push(([body, axis], part)));
            add(factor, &vector);
        }
        self.with(0.0, 0.0)
    }

    /// Gives `add` each entry of the matrix, with its row and its column as a body and an axis.
    pub fn entries(&self, mut add: impl FnMut([usize; 2], [usize; 2], f64)) {
        if self.pair.angle.is_some() {
            self.outer_products(|factor, vector| {
                for &(row, a) in vector {
                    vector.iter().for_each(|&(column, b)| add(row, column, factor * a * b));
                }
            });
            return;
        }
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
