//! As many numbers as the processor's widest vector holds.

use std::ops::{Add, Div, Mul, Neg, Sub};

use fearless_simd::prelude::*;

use crate::real::{Exponentials, Plain, Real, exponentials};

#[derive(Clone, Copy)]
pub(crate) struct Lanes<S: Simd>(pub(crate) S::f64s);

impl<S: Simd> Lanes<S> {
    pub(crate) const COUNT: usize = S::f64s::LEN;

    #[inline(always)]
    pub(crate) fn splat(simd: S, value: f64) -> Self {
        Lanes(S::f64s::splat(simd, value))
    }

    /// `self * sign + sum`. A product with a sign is exact, so it does not matter whether the processor fuses the two.
    #[inline(always)]
    pub(crate) fn times_sign_plus(self, sign: Self, sum: Self) -> Self {
        Lanes(self.0.mul_add(sign.0, sum.0))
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
    fn like(self, value: f64) -> Self {
        Lanes::splat(self.0.token(), value)
    }

    #[inline(always)]
    fn if_below(self, limit: Self, then: Self, otherwise: Self) -> Self {
        Lanes(self.0.simd_lt(limit.0).select(then.0, otherwise.0))
    }

    #[inline(always)]
    fn root(self) -> Self {
        Lanes(self.0.sqrt())
    }

    #[inline(always)]
    fn exponentials(self) -> Exponentials<Self> {
        exponentials(self)
    }

    #[inline(always)]
    fn power(self, exponent: Self) -> Self {
        // `libm` too takes these powers as products.
        let is = |whole: f64| exponent.0.simd_eq(self.like(whole).0);
        if (is(0.0) | is(1.0) | is(2.0) | is(-1.0)).all_true() {
            let (one, square) = (self.like(1.0), self * self);
            let small = if is(-1.0).any_true() { is(0.0).select(one.0, (one / self).0) } else { one.0 };
            return Lanes(is(2.0).select(square.0, is(1.0).select(self.0, small)));
        }
        Self::one_by_one([self, exponent], |[x, n]| libm::pow(x, n), |_| f64::NAN)
    }

    fn one_by_one<const N: usize>(
        arguments: [Self; N],
        function: impl Fn([f64; N]) -> f64,
        _: impl Fn([f64; N]) -> f64,
    ) -> Self {
        let [results] = Self::looked_up(arguments, |numbers| [function(numbers)]);
        results
    }

    fn looked_up<const N: usize, const M: usize>(
        arguments: [Self; N],
        look_up: impl Fn([f64; N]) -> [f64; M],
    ) -> [Self; M] {
        let mut results = [arguments[0]; M];
        for lane in 0..Self::COUNT {
            let found = look_up(arguments.map(|argument| argument.lane(lane)));
            results.iter_mut().zip(found).for_each(|(result, number)| *result.lane_mut(lane) = number);
        }
        results
    }
}

impl<S: Simd> Plain for Lanes<S> {
    #[inline(always)]
    fn passes(self, limit: f64) -> bool {
        self.0.simd_gt(self.like(limit).0).any_true()
    }

    #[inline(always)]
    fn load(self, values: &[f64], n: usize) -> Self {
        Lanes(S::f64s::from_slice(self.0.token(), &values[n..n + Self::COUNT]))
    }

    #[inline(always)]
    fn store(self, values: &mut [f64], n: usize) {
        self.0.store_slice(&mut values[n..n + Self::COUNT]);
    }

    #[inline(always)]
    fn low_bits_as_exponent(self) -> Self {
        Lanes(S::f64s::from_bits((self.0.to_bits() + 1023) << 52))
    }
}

macro_rules! operators {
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
operators!(Add add, Sub sub, Mul mul, Div div);

impl<S: Simd> Neg for Lanes<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Lanes(-self.0)
    }
}

impl<S: Simd> Mul<f64> for Lanes<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f64) -> Self {
        self * self.like(factor)
    }
}

/// Calls `body` with a vector for each whole vector of `len` places, and then with a number for each that is left.
macro_rules! across {
    ($simd:expr, $len:expr, |$n:ident, $shape:ident| $body:expr) => {
        let mut $n = 0;
        while $n + Lanes::<S>::COUNT <= $len {
            let $shape = Lanes::splat($simd, 0.0);
            $body;
            $n += Lanes::<S>::COUNT;
        }
        for $n in $n..$len {
            let $shape = 0.0;
            $body;
        }
    };
}
pub(crate) use across;
