//! The angle θ between two arms `a` and `b` that leave one corner, with its first and second derivatives.
//!
//! ```text
//! w = a × b     turn = π - θ = atan2(|w|, -a·b)     dθ/da = a × w / (|w| |a|²)     dθ/db = w × b / (|w| |b|²)
//! ```
//!
//! The turn keeps its digits when the arms are nearly in line, as θ itself would not.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, FRAC_PI_8, PI, SQRT_2};

use serde::{Deserialize, Serialize};

use super::vector::{Vector, inverse, norm};
use crate::real::Real;

/// Below this tangent of half the turn, the arms are in line but for rounding.
const STRAIGHT: f64 = 1e-8;

/// What an angle's linear spring acts on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum AngleLaw {
    /// θ less its value at rest.
    Harmonic,
    /// The chord `-2 cos(θ/2)`, half of whose square is `1 + cos θ`.
    Cosine,
}

/// A vector for each arm: the arms themselves, their movements, or a gradient with respect to them.
pub(crate) type Arms<V = f64> = [[V; 3]; 2];

#[inline(always)]
fn cross<V: Real>(a: [V; 3], b: [V; 3]) -> [V; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

#[inline(always)]
fn inner<V: Real>(a: [V; 3], b: [V; 3]) -> V {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
fn times<V: Real>(vector: [V; 3], factor: V) -> [V; 3] {
    [vector[0] * factor, vector[1] * factor, vector[2] * factor]
}

#[inline(always)]
fn plus<V: Real>(a: [V; 3], b: [V; 3]) -> [V; 3] {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

/// What a movement of the arms changes, by this gradient.
#[inline(always)]
pub(crate) fn change<V: Real>(gradient: Arms<V>, movement: Arms<V>) -> V {
    inner(gradient[0], movement[0]) + inner(gradient[1], movement[1])
}

/// `atan2(y, x)` for a `y` that is not negative, without branches. It turns the point back by a whole number of
/// sixteenths of a circle, which leaves so little that Taylor's series gives the rest.
#[inline(always)]
fn arctangent<V: Real>(y: V, x: V) -> V {
    const TAN_OF_ODD_32NDS: [f64; 2] = [0.198_912_367_379_658, 0.668_178_637_919_298_9];
    /// -1/3, 1/5, -1/7, ...
    const TAYLOR: [f64; 10] = {
        let (mut terms, mut n) = ([0.0; 10], 0);
        while n < terms.len() {
            terms[n] = if n % 2 == 0 { -1.0 } else { 1.0 } / (2 * n + 3) as f64;
            n += 1;
        }
        terms
    };

    let zero = x.like(0.0);
    let width = x.if_below(zero, -x, x);
    let (low, high) = (width.if_below(y, width, y), width.if_below(y, y, width));
    let (first, second) = (high * TAN_OF_ODD_32NDS[0], high * TAN_OF_ODD_32NDS[1]);
    let slope = low.if_below(first, zero, low.if_below(second, x.like(SQRT_2 - 1.0), x.like(1.0)));
    let turned = low.if_below(first, zero, low.if_below(second, x.like(FRAC_PI_8), x.like(FRAC_PI_4)));
    let rest = (low - slope * high).over(high + slope * low);
    let square = rest * rest;
    let fourth = square * square;
    let (mut even, mut odd) = (x.like(TAYLOR[8]), x.like(TAYLOR[9]));
    for pair in (0..4).rev() {
        even = even * fourth + x.like(TAYLOR[2 * pair]);
        odd = odd * fourth + x.like(TAYLOR[2 * pair + 1]);
    }
    let in_octant = turned + (rest + rest * square * (even + square * odd));
    let in_quadrant = width.if_below(y, x.like(FRAC_PI_2) - in_octant, in_octant);
    x.if_below(zero, x.like(PI) - in_quadrant, in_quadrant)
}

/// Two arms in one position.
#[derive(Clone, Copy)]
pub(crate) struct Bend<V = f64> {
    pub(super) arms: Arms<V>,
    /// `w`
    normal: [V; 3],
    /// Of the arms' lengths.
    squares: [V; 2],
    /// The cosine of the turn, times both lengths.
    ahead: V,
}

impl<V: Real> Bend<V> {
    #[inline(always)]
    pub(crate) fn new(arms @ [a, b]: Arms<V>) -> Self {
        Bend { arms, normal: cross(a, b), squares: [inner(a, a), inner(b, b)], ahead: -inner(a, b) }
    }

    /// With `factor` times a movement added to the arms.
    #[inline(always)]
    pub(crate) fn displaced([a, b]: Arms<V>, [da, db]: Arms<V>, factor: V) -> Self {
        Bend::new([plus(a, times(da, factor)), plus(b, times(db, factor))])
    }

    /// The sine of the turn, times both lengths.
    #[inline(always)]
    fn aside(&self) -> V {
        inner(self.normal, self.normal).root()
    }

    /// Both lengths, multiplied.
    #[inline(always)]
    fn lengths(&self) -> V {
        (self.squares[0] * self.squares[1]).root()
    }

    #[inline(always)]
    pub(crate) fn turn(&self) -> V {
        arctangent(self.aside(), self.ahead)
    }

    /// `2 sin(turn/2)`, by whichever formula has no cancellation.
    #[inline(always)]
    fn chord(&self) -> V {
        let (lengths, ahead, zero) = (self.lengths(), self.ahead, self.ahead.like(0.0));
        let above = ahead.if_below(zero, lengths - ahead, inner(self.normal, self.normal));
        (above * 2.0).over(ahead.if_below(zero, lengths, lengths * (lengths + ahead))).root()
    }

    #[inline(always)]
    pub(crate) fn stretch(&self, law: AngleLaw, turn_at_rest: V) -> V {
        match law {
            AngleLaw::Harmonic => turn_at_rest - self.turn(),
            AngleLaw::Cosine => -self.chord(),
        }
    }

    /// Of the stretch. Arms that are exactly in line have none.
    #[inline(always)]
    pub(crate) fn gradient(&self, law: AngleLaw) -> Arms<V> {
        let ([a, b], [aa, bb]) = (self.arms, self.squares);
        let aside = match law {
            AngleLaw::Harmonic => self.aside(),
            AngleLaw::Cosine => self.chord() * self.lengths(),
        };
        let factor = aa.like(1.0).over(aside * (aa * bb));
        [times(cross(a, self.normal), factor * bb), times(cross(self.normal, b), factor * aa)]
    }
}

/// The directions in which each arm can move, divided by its length, so that each measures an angle or a strain.
struct Frame {
    lengthways: Arms,
    /// In the plane of the arms, the way that leads from `a` to `b`.
    round: Arms,
    out_of_plane: Arms,
}

impl Bend {
    fn tangent_of_half_turn(&self) -> f64 {
        let (aside, lengths) = (self.aside(), self.lengths());
        match self.ahead > 0.0 {
            true => aside / (lengths + self.ahead),
            false => ((lengths - self.ahead) / aside).min(1.0 / STRAIGHT),
        }
    }

    pub(super) fn is_straight(&self) -> bool {
        self.tangent_of_half_turn() < STRAIGHT
    }

    /// The slope of the stretch in θ.
    fn gain(&self, law: AngleLaw) -> f64 {
        match law {
            AngleLaw::Harmonic => 1.0,
            AngleLaw::Cosine => libm::hypot(1.0, self.tangent_of_half_turn()).recip(),
        }
    }

    /// Arms in line get any plane that holds them: in two dimensions, the model's own.
    fn frame(&self) -> Frame {
        let inverse_lengths = self.squares.map(|square| inverse(square.sqrt()));
        let units = [0, 1].map(|arm| times(self.arms[arm], inverse_lengths[arm]));
        let unit_across = |vector: Vector| {
            let across = plus(vector, times(units[0], -inner(units[0], vector)));
            let size = norm(&across);
            (size > (0.5 * norm(&vector)).max(1e-150)).then(|| times(across, size.recip()))
        };
        let (z, x) = ([0.0, 0.0, 1.0], [1.0, 0.0, 0.0]);
        let normal = [self.normal, z, x].into_iter().find_map(unit_across).unwrap_or(z);
        let scaled = |vectors: Arms| [0, 1].map(|arm| times(vectors[arm], inverse_lengths[arm]));
        Frame {
            lengthways: scaled(units),
            round: scaled(units.map(|unit| cross(normal, unit))),
            out_of_plane: scaled([normal; 2]),
        }
    }

    /// `gradient`, which for arms in line is that of bending to one side.
    pub(super) fn sided_gradient(&self, law: AngleLaw) -> Arms {
        let (round, gain) = (self.frame().round, self.gain(law));
        [times(round[0], -gain), times(round[1], gain)]
    }

    /// The stiffness against bending out of the arms' plane, of a spring with this `slope` and `tension`.
    pub(super) fn across(&self, law: AngleLaw, slope: f64, tension: f64) -> f64 {
        // A straight angle that is at ease bends alike in every direction.
        if self.is_straight() && tension.abs() <= 10.0 * STRAIGHT * slope.abs() {
            return slope;
        }
        -tension * self.gain(law) / (2.0 * self.tangent_of_half_turn().max(STRAIGHT))
    }

    /// The stiffness matrix, as factors with the gradients whose outer products they multiply.
    /// All but the first make up the tension times the second derivative of the stretch.
    pub(super) fn stiffness(&self, law: AngleLaw, along: f64, across: f64) -> [(f64, Arms); 8] {
        let Frame { lengthways, round, out_of_plane: [p, q] } = self.frame();
        let tangent = self.tangent_of_half_turn();
        let (once, twice) = (across * tangent, across * tangent * tangent);
        let slanted = |arm: usize, sign: f64| {
            let mut gradient = [[0.0; 3]; 2];
            gradient[arm] = plus(lengthways[arm], times(round[arm], sign));
            gradient
        };
        [
            (along, self.sided_gradient(law)),
            (across, [p, q]),
            (-twice, [p, times(q, -1.0)]),
            (if law == AngleLaw::Cosine { -twice } else { 0.0 }, [times(round[0], -1.0), round[1]]),
            (-once, slanted(0, 1.0)),
            (once, slanted(0, -1.0)),
            (once, slanted(1, 1.0)),
            (-once, slanted(1, -1.0)),
        ]
    }

    /// How much the stretch grows with a `movement` of any size, without the cancellation of two stretches.
    pub(super) fn lengthening(&self, law: AngleLaw, [da, db]: Arms) -> f64 {
        let ([a, b], aside, ahead) = (self.arms, self.aside(), self.ahead);
        let more_normal = plus(cross(a, db), cross(da, plus(b, db)));
        let normal = plus(self.normal, more_normal);
        let more_ahead = -(inner(a, db) + inner(da, plus(b, db)));
        let more_aside = inner(more_normal, plus(normal, self.normal)) * inverse(aside + norm(&normal));
        let more_turn = libm::atan2(
            more_aside * ahead - more_ahead * aside,
            ahead * (ahead + more_ahead) + aside * (aside + more_aside),
        );
        match law {
            AngleLaw::Harmonic => -more_turn,
            AngleLaw::Cosine => {
                -4.0 * libm::cos(0.5 * self.turn() + 0.25 * more_turn) * libm::sin(0.25 * more_turn)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::uniform;

    fn random_arms(seed: u64, case: u64, size: f64) -> Arms {
        [0, 1].map(|arm| [0, 1, 2].map(|axis| size * (uniform(seed, [case, 3 * arm + axis]) - 0.5)))
    }

    #[test]
    fn the_arctangent_agrees_with_libm() {
        for n in 0..100_000 {
            let y = uniform(1, [0, n]) * libm::scalbn(1.0, 8 - n as i32 % 40);
            let x = uniform(1, [1, n]) - 0.5;
            let expected = libm::atan2(y, x);
            assert!((arctangent(y, x) - expected).abs() <= 5.0 * f64::EPSILON * expected, "at {x}, {y}");
        }
        assert_eq!([arctangent(0.0, 1.0), arctangent(0.0, -1.0)], [0.0, PI]);
    }

    #[test]
    fn the_derivatives_are_those_of_the_energy_in_the_angle() {
        for (case, law) in (0..400).zip([AngleLaw::Harmonic, AngleLaw::Cosine].into_iter().cycle()) {
            let (mut arms, movement) = (random_arms(1, case, 2.0), random_arms(2, case, 1e-4));
            let is_straight = case % 8 < 2;
            arms[1] = if is_straight { times(arms[0], -1.3) } else { arms[1] };
            let turn_at_rest = if is_straight { 0.0 } else { 1.0 };
            let moved = |share: f64| [0, 1].map(|arm| plus(arms[arm], times(movement[arm], share)));
            let energy = |share: f64| {
                let [a, b] = moved(share);
                let turn = libm::atan2(norm(&cross(a, b)), -inner(a, b));
                match law {
                    AngleLaw::Harmonic => 0.5 * (turn - turn_at_rest) * (turn - turn_at_rest),
                    AngleLaw::Cosine => 2.0 * libm::pow(libm::sin(0.5 * turn), 2.0),
                }
            };
            let bend = Bend::new(arms);
            let tension = bend.stretch(law, turn_at_rest);
            assert!((0.5 * tension * tension - energy(0.0)).abs() < 1e-14, "case {case}");
            for gradient in [bend.gradient(law), bend.sided_gradient(law)] {
                let work = tension * change(gradient, movement);
                assert!((work - 0.5 * (energy(1.0) - energy(-1.0))).abs() < 1e-9, "case {case}");
            }
            let terms = bend.stiffness(law, 1.0, bend.across(law, 1.0, tension));
            let terms = terms.map(|(factor, gradient)| factor * libm::pow(change(gradient, movement), 2.0));
            let miss = terms.iter().sum::<f64>() - (energy(1.0) + energy(-1.0) - 2.0 * energy(0.0));
            assert!(miss.abs() < 1e-4 * norm(&terms) + 1e-14, "case {case}");
            let far = Bend::new(moved(3e3)).stretch(law, turn_at_rest) - tension;
            assert!((bend.lengthening(law, movement.map(|it| times(it, 3e3))) - far).abs() < 1e-13);
        }
    }
}
