//! How a tension is computed: in forms that vectorise, and that the scalar reference therefore uses too.
//! They may differ from `Program::evaluate` in their last digits.

use super::postfix::{Binary, Program, Unary};
use crate::elementary::{logarithm, sine};
use crate::real::Real;

impl Program {
    /// At `[t, d, rate]`.
    pub(crate) fn tension(&self, point: [f64; 3]) -> f64 {
        let variable = |number| point[usize::from(number)];
        self.fold(variable, |x, unary| unary.in_tension(x), |a, binary, b| binary.in_tension(a, b))
    }
}

impl Unary {
    #[inline]
    pub(super) fn in_tension(self, x: f64) -> f64 {
        Some(self.without_branches(x)).filter(|value| !value.is_nan()).unwrap_or_else(|| self.apply(x))
    }

    /// `in_tension`, or NaN for a rare argument.
    #[inline(always)]
    pub(super) fn without_branches(self, x: f64) -> f64 {
        match self {
            Unary::Sin => sine(x, 0),
            Unary::Cos => sine(x, 1),
            Unary::Ln => logarithm(x),
            Unary::Exp => x.abs().if_below(700.0, x.exponentials().whole, x.if_below(-746.0, 0.0, f64::NAN)),
            Unary::Tanh => {
                let rise = (2.0 * 20f64.if_below(x.abs(), 20.0, x.abs())).exp_minus_one();
                (rise / (rise + 2.0)).copysign(x)
            }
            _ => self.apply(x),
        }
    }
}

impl Binary {
    #[inline(always)]
    pub(super) fn in_tension(self, a: f64, b: f64) -> f64 {
        let product = || by_products(a, b, f64::sqrt, |a, b| a * b, |x| Binary::Divide.apply(1.0, x));
        (self == Binary::Power).then(product).flatten().unwrap_or_else(|| self.apply(a, b))
    }
}

/// A small whole power, or one that is a half more, by repeated squaring. None for any other `exponent`.
#[inline]
pub(super) fn by_products<T: Copy>(
    mut base: T,
    exponent: f64,
    root: impl Fn(T) -> T,
    times: impl Fn(T, T) -> T,
    inverse: impl Fn(T) -> T,
) -> Option<T> {
    let halves = (2.0 * exponent.abs()) as u32;
    if halves > 64 || f64::from(halves) != 2.0 * exponent.abs() {
        return None;
    }
    let (mut product, mut whole) = ((halves % 2 == 1).then(|| root(base)), halves / 2);
    while whole > 0 {
        if whole % 2 == 1 {
            product = Some(product.map_or(base, |product| times(product, base)));
        }
        whole /= 2;
        base = if whole > 0 { times(base, base) } else { base };
    }
    if exponent < 0.0 { product.map(inverse) } else { product }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tension_differs_from_any_other_expression_only_in_its_last_digits() {
        let is_near = |a: f64, b: f64| a == b || (a.is_nan() && b.is_nan()) || (a / b - 1.0).abs() < 1e-14;
        let sizes = [0.0, 1e-9, 0.3, 1.0, 2.7, 25.0, 703.0, 720.0, 1e7, f64::INFINITY, f64::NAN];
        for x in sizes.into_iter().flat_map(|size| [size, -size]) {
            for unary in [Unary::Sin, Unary::Cos, Unary::Ln, Unary::Exp, Unary::Tanh] {
                assert!(is_near(unary.in_tension(x), unary.apply(x)), "{unary:?} of {x}");
            }
            for n in [0.0, 0.5, 1.0, 1.5, 3.0, 7.0, -1.0, -2.5, -13.0, 0.3, 40.0] {
                let (got, expected) = (Binary::Power.in_tension(x, n), Binary::Power.apply(x, n));
                assert!(x == f64::NEG_INFINITY || is_near(got, expected), "{x}^{n}");
            }
        }
    }
}
