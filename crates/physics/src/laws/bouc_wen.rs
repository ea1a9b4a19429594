//! Smooth yielding (Bouc, 1967; Wen, 1976), which unloads along a straight line of slope `k`.
//!
//! ```text
//! tension = hardening k d + (1 - hardening) yield z
//! dz = de (1 - |z|^exponent) while it loads, and de while it unloads, where de = dd k/yield
//! ```
//!
//! As a bearing, z and e are vectors, and `dz = de - |z|^(exponent - 2) z max(z·de, 0)` (Park, Wen and Ang, 1986).
//! Time plays no part, so z follows the straight path from the last step's stretch to this one's, however long.

use crate::key::{Key, Rule};
use crate::law::{Deformation, Law, Numbers, Sheared, size_and_direction};
use crate::real::Real;

/// With the exponent 2, loading has the closed form `z = tanh(e)`.
pub(crate) struct Smooth<const IS_SQUARE: bool>;
pub(crate) type BoucWen = Smooth<true>;
pub(crate) type AnyBoucWen = Smooth<false>;

/// After so long a path in e, z has reached its end to the last digit, wherever it began.
const LONGEST_PATH: f64 = 40.0;

fn power(size: f64, exponent: f64) -> f64 {
    if exponent == 2.0 { size * size } else { libm::pow(size, exponent) }
}

/// Where a straight `path` in e takes `z`, by the Runge-Kutta method in pieces that are short enough for it.
fn follow(mut z: [f64; 2], path: [f64; 2], exponent: f64) -> [f64; 2] {
    let (length, way) = size_and_direction(path);
    let slope = |z: [f64; 2]| {
        let (size, outward) = size_and_direction(z);
        let loading = outward[0] * way[0] + outward[1] * way[1];
        let lost = if loading > 0.0 { power(size, exponent) * loading } else { 0.0 };
        [0, 1].map(|axis| way[axis] - lost * outward[axis])
    };
    let mut left = length.min(LONGEST_PATH);
    while left > 0.0 {
        let (start, piece) = (z, left.min(0.25 / exponent));
        let further =
            |slope: [f64; 2], share: f64| [0, 1].map(|axis| start[axis] + share * piece * slope[axis]);
        let first = slope(start);
        let second = slope(further(first, 0.5));
        let third = slope(further(second, 0.5));
        let last = slope(further(third, 1.0));
        z = further(
            [0, 1].map(|axis| first[axis] + 2.0 * (second[axis] + third[axis]) + last[axis]),
            1.0 / 6.0,
        );
        left = if z == start { 0.0 } else { left - piece };
    }
    z
}

impl<const IS_SQUARE: bool> Smooth<IS_SQUARE> {
    #[inline(always)]
    fn z<V: Real>([_, _, scale, exponent, ..]: Numbers<V>, at: Deformation<V>) -> V {
        let ([z, before, ..], zero, one) = (at.history, scale.like(0.0), scale.like(1.0));
        let change = (at.stretch - before) * scale;
        // With these signs the stretch grows. It unloads until z is zero, and loads for the rest of the way.
        let sense = change.if_below(zero, -one, one);
        let (z, change) = (sense * z, sense * change);
        let (start, unloaded) = (z.positive_part(), z + change);
        let rest = z.if_below(zero, unloaded, change).positive_part();
        let loaded = if IS_SQUARE {
            let decay = (rest * -2.0).exp_minus_one();
            let whole = decay + scale.like(2.0);
            start - decay * (one - start * start) / (whole - start * decay)
        } else {
            let end =
                |[rest, start, exponent]: [f64; 3]| follow([start, 0.0], [rest, 0.0], exponent.max(1.0))[0];
            V::one_by_one([rest, start, exponent], end, |numbers| 1.0 - power(end(numbers), numbers[2]))
        };
        sense * unloaded.if_below(zero, unloaded, loaded)
    }
}

impl<const IS_SQUARE: bool> Law for Smooth<IS_SQUARE> {
    const NAME: &str = "bouc-wen";
    const KEYS: &[Key] = &[
        Key::K_NOT_NEGATIVE,
        Key::YIELD,
        Key::HARDENING,
        Key::number("exponent", Rule::OneToHundred, "how sharply it yields").or(2.0),
    ];
    const HISTORY: &[&str] = &["bouc-wen.z", "bouc-wen.stretch"];
    const SHEAR_HISTORY: Option<&[&str]> = Some(&["bouc-wen.z.y", "bouc-wen.stretch.y"]);
    const STIFFENS: bool = false;
    const VECTORISES: bool = IS_SQUARE;

    /// The stiffness that remains, the strength of the part that yields, and `de/dd`.
    #[inline(always)]
    fn coefficients<V: Real>(mut values @ [k, strength, hardening, ..]: Numbers<V>) -> Numbers<V> {
        [values[0], values[1], values[2]] =
            [hardening * k, (k.like(1.0) - hardening) * strength, k / strength];
        values
    }

    #[inline(always)]
    fn tension<V: Real>(coefficients @ [remaining, strength, ..]: Numbers<V>, at: Deformation<V>) -> V {
        remaining * at.stretch + strength * Self::z(coefficients, at)
    }

    #[inline(always)]
    fn energy<V: Real>(values: Numbers<V>, at: Deformation<V>) -> V {
        let coefficients @ [remaining, strength, scale, ..] = Self::coefficients(values);
        let z = Self::z(coefficients, at);
        (remaining * at.stretch * at.stretch + strength * z * z / scale) * 0.5
    }

    #[inline(always)]
    fn next_history<V: Real>(coefficients: Numbers<V>, at: Deformation<V>) -> Numbers<V> {
        let mut history = at.history;
        history[0] = Self::z(coefficients, at);
        history[1] = at.stretch;
        history
    }

    fn sheared(
        values: Numbers<f64>,
        d: [f64; 2],
        [z_x, before_x, z_y, before_y, ..]: Numbers<f64>,
    ) -> Sheared {
        let [remaining, strength, scale, exponent, ..] = Self::coefficients(values);
        let path = [(d[0] - before_x) * scale, (d[1] - before_y) * scale];
        let z = follow([z_x, z_y], path, exponent);
        let (size, direction) = size_and_direction(z);
        let loading = (direction[0] * path[0] + direction[1] * path[1]).max(0.0);
        let yielded = if loading > 0.0 { power(size, exponent) } else { 0.0 };
        // A push across z turns it less, the longer the path is on which it turns back.
        let turning = (yielded * loading).over(size);
        Sheared {
            force: [0, 1].map(|axis| remaining * d[axis] + strength * z[axis]),
            energy: 0.5 * (remaining * (d[0] * d[0] + d[1] * d[1]) + strength * size * size / scale),
            history: [z[0], d[0], z[1], d[1], 0.0],
            direction,
            along: remaining + strength * scale * (1.0 - yielded),
            across: remaining
                + strength * scale * if turning > 0.0 { -libm::expm1(-turning) / turning } else { 1.0 },
        }
    }

    #[inline(always)]
    fn suits([_, _, _, exponent, ..]: Numbers<f64>) -> bool {
        (exponent == 2.0) == IS_SQUARE
    }

    #[inline(always)]
    fn as_linear([k, strength, hardening, ..]: Numbers<f64>) -> Option<f64> {
        (k == 0.0 || strength == 0.0 || hardening == 1.0).then_some(hardening * k)
    }

    fn corner([k, strength, ..]: Numbers<f64>) -> f64 {
        strength / k
    }
}
