//! One formula for a number, a vector of numbers and a number with its slope, so that all round alike.

use std::ops::{Add, Div, Mul, Neg, Sub};

/// Adding this rounds to a whole number and leaves it in the lowest bits.
pub(crate) const ROUNDER: f64 = (3u64 << 51) as f64;

/// What a law may compute with. It has no branches, so that it vectorises, and no fused multiply-add.
pub(crate) trait Real:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + Mul<f64, Output = Self>
{
    /// `value`, in the shape of `self`.
    fn like(self, value: f64) -> Self;
    /// `then` where `self < limit`, and `otherwise` elsewhere.
    fn if_below(self, limit: Self, then: Self, otherwise: Self) -> Self;
    fn root(self) -> Self;
    fn exponentials(self) -> Exponentials<Self>;
    /// A function that has no vector form, one number at a time. `slope` is its slope in the first argument.
    fn one_by_one<const N: usize>(
        arguments: [Self; N],
        function: impl Fn([f64; N]) -> f64,
        slope: impl Fn([f64; N]) -> f64,
    ) -> Self;

    /// Numbers from a table, one spring at a time. They count as constants.
    fn looked_up<const N: usize, const M: usize>(
        arguments: [Self; N],
        look_up: impl Fn([f64; N]) -> [f64; M],
    ) -> [Self; M];

    #[inline(always)]
    fn exp_minus_one(self) -> Self {
        self.exponentials().minus_one
    }

    /// `self` to a power that does not depend on the stretch. Only the smallest whole powers vectorise.
    #[inline(always)]
    fn power(self, exponent: Self) -> Self {
        Self::one_by_one([self, exponent], |[x, n]| libm::pow(x, n), |_| f64::NAN)
    }

    /// `self`, or zero where that is negative.
    #[inline(always)]
    fn positive_part(self) -> Self {
        self.if_below(self.like(0.0), self.like(0.0), self)
    }

    /// `then` where `self` is above or below zero, and `otherwise` elsewhere.
    #[inline(always)]
    fn if_nonzero(self, then: Self, otherwise: Self) -> Self {
        let zero = self.like(0.0);
        self.if_below(zero, then, zero.if_below(self, then, otherwise))
    }

    /// `self / divisor`, or zero where the divisor is zero.
    #[inline(always)]
    fn over(self, divisor: Self) -> Self {
        divisor.if_nonzero(self / divisor, self.like(0.0))
    }
}

/// `exp(x)` and `exp(x) - 1`, each to a few units in its last place.
pub(crate) struct Exponentials<V> {
    pub(crate) whole: V,
    pub(crate) minus_one: V,
}

/// A `Real` that is only its numbers: one, or a vector of them.
pub(crate) trait Plain: Real {
    /// Whether any of its numbers is above `limit`.
    fn passes(self, limit: f64) -> bool;
    /// The numbers from `values[n]` on, in the shape of `self`.
    fn load(self, values: &[f64], n: usize) -> Self;
    fn store(self, values: &mut [f64], n: usize);
    /// Two to the power of the whole number in its lowest bits.
    fn low_bits_as_exponent(self) -> Self;
}

impl Real for f64 {
    #[inline(always)]
    fn like(self, value: f64) -> f64 {
        value
    }

    #[inline(always)]
    fn if_below(self, limit: f64, then: f64, otherwise: f64) -> f64 {
        if self < limit { then } else { otherwise }
    }

    #[inline(always)]
    fn root(self) -> f64 {
        self.sqrt()
    }

    #[inline(always)]
    fn exponentials(self) -> Exponentials<f64> {
        exponentials(self)
    }

    #[inline(always)]
    fn one_by_one<const N: usize>(
        arguments: [f64; N],
        function: impl Fn([f64; N]) -> f64,
        _: impl Fn([f64; N]) -> f64,
    ) -> f64 {
        function(arguments)
    }

    #[inline(always)]
    fn looked_up<const N: usize, const M: usize>(
        arguments: [f64; N],
        look_up: impl Fn([f64; N]) -> [f64; M],
    ) -> [f64; M] {
        look_up(arguments)
    }
}

impl Plain for f64 {
    #[inline(always)]
    fn passes(self, limit: f64) -> bool {
        self > limit
    }

    #[inline(always)]
    fn load(self, values: &[f64], n: usize) -> f64 {
        values[n]
    }

    #[inline(always)]
    fn store(self, values: &mut [f64], n: usize) {
        values[n] = self;
    }

    #[inline(always)]
    fn low_bits_as_exponent(self) -> f64 {
        f64::from_bits(self.to_bits().wrapping_add(1023) << 52)
    }
}

/// `exp(x) = 2^n exp(rest)`, with `rest` so small that Taylor's series gives `exp(rest) - 1`. It has no division.
#[inline(always)]
pub(crate) fn exponentials<V: Plain>(x: V) -> Exponentials<V> {
    /// ln 2 in two parts, the first so short that its multiples are exact.
    const LN_2: [f64; 2] = [0.693_145_751_953_125, 1.428_606_820_309_417_3e-6];
    /// 1/2!, 1/3!, ... 1/13!
    const TAYLOR: [f64; 12] = {
        let (mut terms, mut n) = ([0.5; 12], 1);
        while n < terms.len() {
            terms[n] = terms[n - 1] / (n + 2) as f64;
            n += 1;
        }
        terms
    };

    let (least, most) = (x.like(-700.0), x.like(709.9));
    let x = x.if_below(least, least, most.if_below(x, most, x));
    let rounded = x * x.like(std::f64::consts::LOG2_E) + x.like(ROUNDER);
    let doublings = rounded - x.like(ROUNDER);
    let rest = (x - doublings * x.like(LN_2[0])) - doublings * x.like(LN_2[1]);
    // Even and odd terms apart, to halve the chain of dependent operations.
    let square = rest * rest;
    let (mut even, mut odd) = (x.like(TAYLOR[10]), x.like(TAYLOR[11]));
    for pair in (0..5).rev() {
        (even, odd) = (even * square + x.like(TAYLOR[2 * pair]), odd * square + x.like(TAYLOR[2 * pair + 1]));
    }
    let power = rounded.low_bits_as_exponent();
    let above_power = power * (rest + square * (even + rest * odd));
    Exponentials { whole: above_power + power, minus_one: above_power + (power - x.like(1.0)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_exponentials_agree_with_libm() {
        let sizes = (-3000..=280).map(|n| libm::pow(10.0, f64::from(n) / 100.0));
        for x in sizes.flat_map(|size| [size, -size]) {
            let expected = libm::expm1(x);
            assert!((x.exponentials().whole / libm::exp(x) - 1.0).abs() <= 3.0 * f64::EPSILON, "at {x}");
            assert!((x.exp_minus_one() - expected).abs() <= 3.0 * f64::EPSILON * expected.abs(), "at {x}");
        }
        assert_eq!((0.0.exp_minus_one(), (-1e9).exp_minus_one()), (0.0, -1.0));
        assert!(!1e9.exp_minus_one().is_finite() && f64::NAN.exp_minus_one().is_nan());
    }
}
