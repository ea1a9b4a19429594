//! Dual numbers (forward-mode automatic differentiation): a formula run on them gives its slope too.

use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::real::{Exponentials, Real};

#[derive(Clone, Copy)]
pub(crate) struct Dual<V> {
    pub(crate) value: V,
    pub(crate) slope: V,
}

impl<V: Real> Dual<V> {
    #[inline(always)]
    pub(crate) fn constant(value: V) -> Self {
        Dual { value, slope: value.like(0.0) }
    }

    /// What slopes are taken with respect to.
    #[inline(always)]
    pub(crate) fn variable(value: V) -> Self {
        Dual { value, slope: value.like(1.0) }
    }
}

impl<V: Real> Real for Dual<V> {
    #[inline(always)]
    fn like(self, value: f64) -> Self {
        Dual::constant(self.value.like(value))
    }

    /// At a corner, where the two are equal, the slope is that of `otherwise`.
    #[inline(always)]
    fn if_below(self, limit: Self, then: Self, otherwise: Self) -> Self {
        Dual {
            value: self.value.if_below(limit.value, then.value, otherwise.value),
            slope: self.value.if_below(limit.value, then.slope, otherwise.slope),
        }
    }

    /// The slope at zero is given as zero, which is right for `x * x.root()`.
    #[inline(always)]
    fn root(self) -> Self {
        let value = self.value.root();
        Dual { value, slope: self.slope.over(value * 2.0) }
    }

    #[inline(always)]
    fn exponentials(self) -> Exponentials<Self> {
        let Exponentials { whole, minus_one } = self.value.exponentials();
        let slope = whole * self.slope;
        Exponentials { whole: Dual { value: whole, slope }, minus_one: Dual { value: minus_one, slope } }
    }

    #[inline(always)]
    fn power(self, Dual { value: exponent, .. }: Self) -> Self {
        let lower = self.value.power(exponent - exponent.like(1.0));
        Dual { value: self.value.power(exponent), slope: exponent * lower * self.slope }
    }

    fn one_by_one<const N: usize>(
        arguments: [Self; N],
        function: impl Fn([f64; N]) -> f64,
        slope: impl Fn([f64; N]) -> f64,
    ) -> Self {
        let values = arguments.map(|argument| argument.value);
        let unknown = |_| f64::NAN;
        Dual {
            value: V::one_by_one(values, function, unknown),
            slope: V::one_by_one(values, slope, unknown) * arguments[0].slope,
        }
    }

    fn looked_up<const N: usize, const M: usize>(
        arguments: [Self; N],
        look_up: impl Fn([f64; N]) -> [f64; M],
    ) -> [Self; M] {
        V::looked_up(arguments.map(|argument| argument.value), look_up).map(Dual::constant)
    }
}

macro_rules! operator {
    ($operation:ident $method:ident, |$a:ident, $b:ident| $slope:expr) => {
        impl<V: Real> $operation for Dual<V> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                let ($a, $b) = (self, other);
                Dual { value: $a.value.$method($b.value), slope: $slope }
            }
        }
    };
}
operator!(Add add, |a, b| a.slope + b.slope);
operator!(Sub sub, |a, b| a.slope - b.slope);
operator!(Mul mul, |a, b| a.slope * b.value + a.value * b.slope);
operator!(Div div, |a, b| (a.slope - a.value / b.value * b.slope) / b.value);

impl<V: Real> Neg for Dual<V> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Dual { value: -self.value, slope: -self.slope }
    }
}

impl<V: Real> Mul<f64> for Dual<V> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f64) -> Self {
        Dual { value: self.value * factor, slope: self.slope * factor }
    }
}
