//! The finitely extensible (FENE) bond of bead-spring polymers, with the repulsive part of Lennard-Jones
//! (K. Kremer and G. S. Grest, Journal of Chemical Physics 92, 5057, 1990). In the distance `r = length + d`:
//!
//! ```text
//! energy  = -k/2 max_length^2 ln(room) + epsilon max(2 s - 1, 0)^2     room = 1 - (r/max_length)^2
//! tension = k r/room - 24 epsilon s max(2 s - 1, 0)/r                  s = (sigma/r)^6
//! ```

use crate::key::{Key, Rule};
use crate::law::{Deformation, Law, Numbers};
use crate::real::Real;

/// Past its limit a bond still pulls, and very hard, so that a solve which has overshot comes back.
const LEAST_ROOM: f64 = 1e-12;
/// Ends that are nearer than the root of this coincide, and do not repel.
const LEAST_SQUARE: f64 = 1e-100;

pub(crate) struct Fene;

#[inline(always)]
fn room<V: Real>(square: V, inverse_limit: V) -> V {
    let (room, least) = (square.like(1.0) - square * inverse_limit, square.like(LEAST_ROOM));
    room.if_below(least, least, room)
}

/// `s`, and `max(2 s - 1, 0)`, which ends the repulsion at `2^(1/6) sigma`.
#[inline(always)]
fn core<V: Real>(sigma_over_r_squared: V) -> [V; 2] {
    let s = sigma_over_r_squared * sigma_over_r_squared * sigma_over_r_squared;
    [s, (s + s - s.like(1.0)).positive_part()]
}

impl Law for Fene {
    const NAME: &str = "fene";
    const KEYS: &[Key] = &[
        Key { rule: Some(Rule::NotNegative), ..Key::K },
        Key::number("max_length", Rule::Positive, "the distance that the ends can never reach"),
        Key::number("epsilon", Rule::NotNegative, "the energy of the Lennard-Jones repulsion").or(0.0),
        Key::number("sigma", Rule::Positive, "the ends repel within 2^(1/6) sigma").or(1.0),
        Key::LENGTH,
    ];
    const IS_TETHER: bool = true;

    #[inline(always)]
    fn coefficients<V: Real>([k, max_length, epsilon, sigma, length]: Numbers<V>) -> Numbers<V> {
        let sigma_squared = epsilon.if_nonzero(sigma * sigma, k.like(0.0));
        [k, k.like(1.0).over(max_length * max_length), epsilon * 24.0, sigma_squared, length]
    }

    #[inline(always)]
    fn tension<V: Real>(coefficients: Numbers<V>, at: Deformation<V>) -> V {
        let [k, inverse_limit, strength, sigma_squared, length] = coefficients;
        let (r, one) = (length + at.stretch, k.like(1.0));
        let room = room(r * r, inverse_limit);
        let square = (r * r).if_below(r.like(LEAST_SQUARE), one, r * r);
        // One division gives both inverses.
        let inverse = one / (square * room);
        let inverse_square = inverse * room;
        let [s, excess] = core(sigma_squared * inverse_square);
        r * (k * (inverse * square) - strength * inverse_square * (s * excess))
    }

    #[inline(always)]
    fn energy<V: Real>(values @ [k, max_length, epsilon, ..]: Numbers<V>, at: Deformation<V>) -> V {
        let [_, inverse_limit, _, sigma_squared, length] = Self::coefficients(values);
        let square = (length + at.stretch) * (length + at.stretch);
        let logarithm = |[share]: [f64; 1]| libm::log1p(-share.min(1.0 - LEAST_ROOM));
        let log_of_room = V::one_by_one([square * inverse_limit], logarithm, |_| f64::NAN);
        let [_, excess] = core(sigma_squared.over(square));
        k * max_length * max_length * -0.5 * log_of_room + epsilon * excess * excess
    }

    /// `(r/max_length)^2`. The slope is not watched: in a bath it often passes what a step could follow for long, and
    /// a step that is truly too long soon throws the ends past their limit.
    #[inline(always)]
    fn steepness<V: Real>([_, inverse_limit, _, _, length]: Numbers<V>, at: Deformation<V>) -> V {
        let r = length + at.stretch;
        r * r * inverse_limit
    }

    fn steepness_at(_: Numbers<f64>, _: f64) -> f64 {
        1.0 - LEAST_ROOM
    }
}
