//! A spring in one position: its stretch, and how that changes as its bodies move.

use super::bend::{AngleLaw, Bend, change};
use super::pair::Pair;
use super::tangent::Tangent;
use super::vector::{Vector, Vectors, dot, inverse, norm};

#[derive(Clone, Copy, Debug)]
pub struct Strain<'a> {
    pub(super) pair: Pair<'a>,
    pub stretch: f64,
    /// From one end to the other. An angle has none, nor has a spring that cannot turn: in 1D, or along a direction.
    pub distance: Option<f64>,
    /// The gradient of the stretch, times the distance. For an angle, its first arm.
    pub(super) span: Vector,
    /// Only an angle uses these. Its arms are in units of the scale.
    pub(super) second_arm: Vector,
    pub(super) scale: f64,
}

impl<'a> Strain<'a> {
    /// Of a spring that is no angle.
    #[inline(always)]
    pub(super) fn new(pair: Pair<'a>, stretch: f64, distance: Option<f64>, span: Vector) -> Self {
        Strain { pair, stretch, distance, span, second_arm: [0.0; 3], scale: 1.0 }
    }

    #[inline(always)]
    fn bend(&self) -> Option<(Bend, AngleLaw)> {
        self.pair.angle.map(|(_, law)| (Bend::new([self.span, self.second_arm]), law))
    }

    /// Whether it is an angle whose arms are in line.
    pub fn is_straight(&self) -> bool {
        self.bend().is_some_and(|(bend, _)| bend.is_straight())
    }

    /// How fast the stretch grows at the velocities `v`. Every kernel keeps this order of operations.
    #[inline(always)]
    pub fn rate(&self, v: impl Vectors) -> f64 {
        if let Some((bend, law)) = self.bend() {
            return change(bend.gradient(law), self.pair.arms(v));
        }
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
        if let Some((bend, law)) = self.bend() {
            return self.pair.spread_arms(bend.gradient(law), -tension, add);
        }
        let factor = -self.distance.map_or(tension, |distance| tension * inverse(distance));
        self.pair.spread([factor * self.span[0], factor * self.span[1], factor * self.span[2]], add);
    }

    /// The force of `tension` on the end `from`. For an angle it is only the tension, on the first axis.
    pub(crate) fn force(&self, tension: f64) -> Vector {
        if self.pair.angle.is_some() {
            return [tension, 0.0, 0.0];
        }
        self.direction().map(|part| tension * part)
    }

    /// The stiffness against small movements, of a spring that has this `slope` and `tension` here.
    /// With no tension and a dashpot for the slope, it is the damping.
    #[inline]
    pub fn tangent(&self, slope: f64, tension: f64) -> Tangent<'a> {
        let across = match self.distance {
            // A spring of no length pulls alike in every direction.
            Some(0.0) if tension == 0.0 => slope,
            Some(0.0) => 0.0,
            None => self.bend().map_or(0.0, |(bend, law)| bend.across(law, slope, tension / self.scale)),
            Some(distance) => tension / distance,
        };
        Tangent {
            pair: self.pair,
            direction: self.direction(),
            second_arm: self.second_arm,
            along: slope,
            across,
        }
    }

    /// How much the stretch grows with a further `movement` of any size.
    pub fn lengthening(&self, movement: impl Vectors) -> f64 {
        if let Some((bend, law)) = self.bend() {
            let movement = self.pair.arms(movement).map(|arm| arm.map(|part| part / self.scale));
            return self.scale * bend.lengthening(law, movement);
        }
        self.lengthening_along(self.direction().map(|part| part * self.distance.unwrap_or(1.0)), movement)
    }

    /// How near its ends come to each other during a straight `movement`.
    pub fn least_distance(&self, movement: impl Vectors) -> f64 {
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
