//! One formula for a number and for a vector of numbers, so that both round alike.

use std::ops::{Add, Div, Mul, Sub};

use fearless_simd::prelude::*;

pub(crate) trait Real:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    /// `value`, in the shape of `self`.
    fn like(self, value: f64) -> Self;
    /// `then` where `self < limit`, and `otherwise` elsewhere.
    fn if_below(self, limit: Self, then: Self, otherwise: Self) -> Self;
    /// Whether any of its numbers is above `limit`.
    fn passes(self, limit: f64) -> bool;
    fn root(self) -> Self;
    /// The numbers from `values[n]` on, in the shape of `self`.
    fn load(self, values: &[f64], n: usize) -> Self;
    fn store(self, values: &mut [f64], n: usize);
    /// Two to the power of the whole number in its lowest bits.
    fn low_bits_as_exponent(self) -> Self;

    /// `self / divisor`, or zero where that is zero.
    #[inline(always)]
    fn over(self, divisor: Self) -> Self {
        let (zero, quotient) = (self.like(0.0), self / divisor);
        divisor.if_below(zero, quotient, zero.if_below(divisor, quotient, zero))
    }
}

impl Real for f64 {
    #[inline(always)]
    fn load(self, values: &[f64], n: usize) -> f64 {
        values[n]
    }

    #[inline(always)]
    fn store(self, values: &mut [f64], n: usize) {
        values[n] = self;
    }

    #[inline(always)]
    fn like(self, value: f64) -> f64 {
        value
    }

    #[inline(always)]
    fn if_below(self, limit: f64, then: f64, otherwise: f64) -> f64 {
        if self < limit { then } else { otherwise }
    }

    #[inline(always)]
    fn passes(self, limit: f64) -> bool {
        self > limit
    }

    #[inline(always)]
    fn root(self) -> f64 {
        self.sqrt()
    }

    #[inline(always)]
    fn low_bits_as_exponent(self) -> f64 {
        f64::from_bits(self.to_bits().wrapping_add(1023) << 52)
    }
}

/// As many numbers as the processor's widest vector holds.
#[derive(Clone, Copy)]
pub(crate) struct Lanes<S: Simd>(pub(crate) S::f64s);

impl<S: Simd> Lanes<S> {
    pub(crate) const COUNT: usize = S::f64s::LEN;

    #[inline(always)]
    pub(crate) fn splat(simd: S, value: f64) -> Self {
        Lanes(S::f64s::splat(simd, value))
    }

    #[inline(always)]
    pub(crate) fn lane(&self, lane: usize) -> f64 {
        self.0.as_slice()[lane]
    }

    #[inline(always)]
    pub(crate) fn lane_mut(&mut self, lane: usize) -> &mut f64 {
        &mut self.0.as_mut_slice()[lane]
    }
}

impl<S: Simd> Real for Lanes<S> {
    #[inline(always)]
    fn load(self, values: &[f64], n: usize) -> Self {
        Lanes(S::f64s::from_slice(self.0.token(), &values[n..n + Self::COUNT]))
    }

    #[inline(always)]
    fn store(self, values: &mut [f64], n: usize) {
        self.0.store_slice(&mut values[n..n + Self::COUNT]);
    }

    #[inline(always)]
    fn like(self, value: f64) -> Self {
        Lanes::splat(self.0.token(), value)
    }

    #[inline(always)]
    fn if_below(self, limit: Self, then: Self, otherwise: Self) -> Self {
        Lanes(self.0.simd_lt(limit.0).select(then.0, otherwise.0))
    }

    #[inline(always)]
    fn passes(self, limit: f64) -> bool {
        self.0.simd_gt(self.like(limit).0).any_true()
    }

    #[inline(always)]
    fn root(self) -> Self {
        Lanes(self.0.sqrt())
    }

    #[inline(always)]
    fn low_bits_as_exponent(self) -> Self {
        Lanes(S::f64s::from_bits((self.0.to_bits() + 1023) << 52))
    }
}

macro_rules! lanewise {
    ($($operation:ident $method:ident),*) => {$(
        impl<S: Simd> $operation for Lanes<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Lanes(self.0.$method(other.0))
            }
        }
    )*};
}
lanewise!(Add add, Sub sub, Mul mul, Div div);

/// `exp(x) - 1` to a few units in the last place. It has no branch or division, so it vectorises.
#[inline(always)]
pub(crate) fn exp_minus_one<V: Real>(x: V) -> V {
    /// Adding this rounds to a whole number and leaves it in the lowest bits.
    const ROUNDER: f64 = (3u64 << 51) as f64;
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
    power * (rest + square * (even + rest * odd)) + (power - x.like(1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_minus_one_agrees_with_libm() {
        let sizes = (-3000..=280).map(|n| libm::pow(10.0, f64::from(n) / 100.0));
        for x in sizes.flat_map(|size| [size, -size]) {
            let expected = libm::expm1(x);
            assert!((exp_minus_one(x) - expected).abs() <= 3.0 * f64::EPSILON * expected.abs(), "at {x}");
        }
        assert_eq!((exp_minus_one(0.0), exp_minus_one(-1e9)), (0.0, -1.0));
        assert!(!exp_minus_one(1e9).is_finite() && exp_minus_one(f64::NAN).is_nan());
    }
}
