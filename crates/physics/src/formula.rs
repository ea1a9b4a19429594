//! The laws that vectorise, as small types. Every path takes their arithmetic from here.

use crate::Law;
use crate::real::{Real, exp_minus_one};

pub(crate) trait Formula {
    /// How many of the three coefficients it reads.
    const COEFFICIENTS: usize;
    const STIFFENS: bool = true;

    /// From the numbers that follow the kind in `Law::to_numbers`. Zeros give a spring that never pulls.
    #[inline(always)]
    fn coefficients<V: Real>(numbers: [V; 3]) -> [V; 3] {
        numbers
    }

    /// The tension at stretch `d`, and a gauge that rises with the slope and costs next to nothing.
    fn pull<V: Real>(d: V, coefficients: [V; 3]) -> (V, V);

    /// The gauge at which the slope reaches `stiffest`.
    fn safe_gauge(coefficients: [f64; 3], stiffest: f64) -> f64;
}

pub(crate) struct Linear;

impl Formula for Linear {
    const COEFFICIENTS: usize = 1;
    const STIFFENS: bool = false;

    #[inline(always)]
    fn pull<V: Real>(d: V, [k, ..]: [V; 3]) -> (V, V) {
        (k * d, k)
    }

    fn safe_gauge(_: [f64; 3], _: f64) -> f64 {
        f64::INFINITY
    }
}

pub(crate) struct Cubic;

impl Formula for Cubic {
    const COEFFICIENTS: usize = 2;

    #[inline(always)]
    fn coefficients<V: Real>([k, zero, k3]: [V; 3]) -> [V; 3] {
        [k, k3, zero]
    }

    #[inline(always)]
    fn pull<V: Real>(d: V, [k, k3, _]: [V; 3]) -> (V, V) {
        let extra = d * (d * k3);
        (d * (k + extra), extra)
    }

    fn safe_gauge([k, ..]: [f64; 3], stiffest: f64) -> f64 {
        (stiffest - k) / 3.0
    }
}

pub(crate) struct Polynomial;

impl Formula for Polynomial {
    const COEFFICIENTS: usize = 3;

    #[inline(always)]
    fn pull<V: Real>(d: V, [k, k2, k3]: [V; 3]) -> (V, V) {
        let cubic = d * k3;
        let extra = d * (k2 + cubic);
        (d * (k + extra), extra + extra + d * cubic)
    }

    fn safe_gauge([k, ..]: [f64; 3], stiffest: f64) -> f64 {
        stiffest - k
    }
}

pub(crate) struct Toda;

impl Formula for Toda {
    const COEFFICIENTS: usize = 2;

    #[inline(always)]
    fn coefficients<V: Real>([k, b, zero]: [V; 3]) -> [V; 3] {
        [zero - k.over(b), zero - b, zero]
    }

    #[inline(always)]
    fn pull<V: Real>(d: V, [minus_k_over_b, minus_b, _]: [V; 3]) -> (V, V) {
        let growth = exp_minus_one(minus_b * d);
        (minus_k_over_b * growth, growth)
    }

    fn safe_gauge([minus_k_over_b, minus_b, _]: [f64; 3], stiffest: f64) -> f64 {
        let k = minus_k_over_b * minus_b;
        if k > 0.0 { stiffest / k - 1.0 } else { f64::INFINITY }
    }
}

/// A contact with the exponent 1.5.
pub(crate) struct Hertz;

impl Formula for Hertz {
    const COEFFICIENTS: usize = 2;

    #[inline(always)]
    fn coefficients<V: Real>([k, gap, _]: [V; 3]) -> [V; 3] {
        let zero = k.like(0.0);
        [zero - k, zero - gap, zero]
    }

    #[inline(always)]
    fn pull<V: Real>(d: V, [minus_k, minus_gap, _]: [V; 3]) -> (V, V) {
        let (overlap, zero) = (minus_gap - d, d.like(0.0));
        let overlap = overlap.if_below(zero, zero, overlap);
        let root = overlap.root();
        (minus_k * overlap * root, zero - minus_k * root)
    }

    fn safe_gauge(_: [f64; 3], stiffest: f64) -> f64 {
        stiffest / 1.5
    }
}

/// Names a `Formula` at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Linear,
    Cubic,
    Polynomial,
    Toda,
    Hertz,
}

/// Evaluates `$body` with `$formula` as the type that `$kind` names.
macro_rules! with_formula {
    ($kind:expr, $formula:ident => $body:expr) => {
        $crate::formula::with_formula!($kind, $formula, $body, Linear Cubic Polynomial Toda Hertz)
    };
    ($kind:expr, $formula:ident, $body:expr, $($name:ident)*) => {
        match $kind {$(
            $crate::formula::Kind::$name => {
                type $formula = $crate::formula::$name;
                $body
            }
        )*}
    };
}
pub(crate) use with_formula;

/// The formula and its coefficients, for a spring whose dashpot simply adds to one.
#[inline]
pub(crate) fn formula_of(law: Law, dashpot: f64) -> Option<(Kind, [f64; 3])> {
    let kind = match law {
        Law::Linear { gap: 0.0, .. } => Kind::Linear,
        Law::Polynomial { k2: 0.0, .. } => Kind::Cubic,
        Law::Polynomial { .. } => Kind::Polynomial,
        Law::Toda { .. } => Kind::Toda,
        Law::Contact { exponent: 1.5, .. } if dashpot == 0.0 => Kind::Hertz,
        _ => return None,
    };
    let [_, numbers @ ..] = law.to_numbers();
    Some((kind, with_formula!(kind, F => F::coefficients(numbers))))
}
