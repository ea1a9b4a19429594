//! A spring in one position: its stretch, and how that changes as its bodies move.

use super::tangent::Tangent;
use super::vector::{Pair, Vector, Vectors, dot, inverse, norm};

#[derive(Clone, Copy, Debug)]
pub struct Strain<'a> {
    pub(super) pair: Pair<'a>,
    pub stretch: f64,
    /// From one end to the other. A spring that cannot turn has none: one in one dimension, or along a direction.
    pub distance: Option<f64>,
    /// The gradient of the stretch, times the distance.
    pub(super) span: Vector,
}

impl<'a> Strain<'a> {
    /// How fast the stretch grows at the velocities `v`. Every kernel keeps this order of operations.
    #[inline(always)]
    pub fn rate(&self, v: impl Vectors) -> f64 {
        let (apart, span) = (self.pair.relative(v), self.span);
        match self.distance {
            None if self.pair.axes == 1 => apart[0],
            None => dot(&span, &apart),
            Some(distance) => {
                (span[0] * apart[0] + span[1] * apart[1] + span[2] * apart[2]) * inverse(distance)
            }
        }
    }

    /// Gives `add` each body and axis, with the force of `tension` there. Every kernel keeps this order of operations.
    #[inline(always)]
    pub(crate) fn pull(&self, tension: f64, add: impl FnMut(usize, usize, f64)) {
        let factor = -self.distance.map_or(tension, |distance| tension * inverse(distance));
        self.pair.spread([factor * self.span[0], factor * self.span[1], factor * self.span[2]], add);
    }

    /// The force of `tension` on the end `from`.
    pub(crate) fn force(&self, tension: f64) -> Vector {
        self.direction().map(|part| tension * part)
    }

    /// The stiffness against small movements, of a spring that has this `slope` and `tension` here.
    /// With no tension and a dashpot for the slope, it is the damping.
    #[inline]
    pub fn tangent(&self, slope: f64, tension: f64) -> Tangent<'a> {
        let across = match self.distance {
            // A spring of no length pulls alike in every direction.
            Some(0.0) if tension == 0.0 => slope,
            Some(0.0) | None => 0.0,
            Some(distance) => tension / distance,
        };
        Tangent { pair: self.pair, direction: self.direction(), along: slope, across }
    }

    /// How much the stretch grows with a further `movement` of any size.
    pub fn lengthening(&self, movement: impl Vectors) -> f64 {
        self.lengthening_along(self.direction().map(|part| part * self.distance.unwrap_or(1.0)), movement)
    }

    /// How near its ends come to each other during a straight `movement`.
    pub(crate) fn least_distance(&self, movement: impl Vectors) -> f64 {
        let movement = self.pair.relative(movement);
        let share = (-dot(&self.span, &movement) * inverse(dot(&movement, &movement))).clamp(0.0, 1.0);
        norm(&[0, 1, 2].map(|axis| self.span[axis] + share * movement[axis]))
    }

    /// `|span + movement| - |span|`, without the cancellation.
    pub(super) fn lengthening_along(&self, span: Vector, movement: impl Vectors) -> f64 {
        let movement = self.pair.relative(movement);
        if self.distance.is_none() {
            return dot(&self.span, &movement);
        }
        let moved: Vector = std::array::from_fn(|axis| span[axis] + movement[axis]);
        let sum = norm(&moved) + norm(&span);
        if sum == 0.0 { 0.0 } else { (dot(&span, &movement) + dot(&moved, &movement)) / sum }
    }

    #[inline]
    fn direction(&self) -> Vector {
        match self.distance {
            Some(distance) if distance > 0.0 => self.span.map(|part| part / distance),
            Some(_) => [1.0, 0.0, 0.0],
            None => self.span,
        }
    }
}
