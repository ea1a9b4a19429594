//! A sum without rounding, so that neither its order nor its split changes it.

use fearless_simd::prelude::*;
use serde::{Deserialize, Serialize};

use crate::lanes::Lanes;
use crate::pool::CHUNK;
use crate::real::{Plain, Real};

const LIMB_BITS: usize = 32;
/// Covers every exponent of a double, with room for carries.
const LIMBS: usize = 70;

/// A fixed-point number in units of the least subnormal. Each limb has room for 2^31 terms.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Trimmed", into = "Trimmed")]
pub struct ExactSum {
    limbs: [i64; LIMBS],
    finite: bool,
}

/// The limbs between the first and the last that are not zero.
#[derive(Serialize, Deserialize)]
struct Trimmed {
    skipped: usize,
    limbs: Vec<i64>,
    finite: bool,
}

impl From<ExactSum> for Trimmed {
    fn from(ExactSum { limbs, finite }: ExactSum) -> Self {
        let end = limbs.iter().rposition(|&limb| limb != 0).map_or(0, |last| last + 1);
        let skipped = limbs.iter().position(|&limb| limb != 0).unwrap_or(0);
        Trimmed { skipped, limbs: limbs[skipped..end].to_vec(), finite }
    }
}

impl From<Trimmed> for ExactSum {
    fn from(trimmed: Trimmed) -> Self {
        let mut sum = ExactSum { finite: trimmed.finite, ..ExactSum::default() };
        sum.limbs.iter_mut().skip(trimmed.skipped).zip(trimmed.limbs).for_each(|(limb, value)| *limb = value);
        sum
    }
}

impl Default for ExactSum {
    fn default() -> Self {
        ExactSum { limbs: [0; LIMBS], finite: true }
    }
}

impl FromIterator<f64> for ExactSum {
    fn from_iter<I: IntoIterator<Item = f64>>(terms: I) -> Self {
        let mut sum = ExactSum::default();
        terms.into_iter().for_each(|term| sum.add(term));
        sum
    }
}

impl ExactSum {
    #[inline]
    pub(crate) fn add(&mut self, term: f64) {
        self.finite &= term.is_finite();
        let (exponent, fraction) =
            ((term.to_bits() >> 52 & 0x7ff) as usize, term.to_bits() & ((1 << 52) - 1));
        let (place, mantissa) =
            if exponent == 0 { (0, fraction) } else { (exponent - 1, fraction | 1 << 52) };
        let (shifted, sign) = (u128::from(mantissa) << (place % LIMB_BITS), if term < 0.0 { -1 } else { 1 });
        for (n, limb) in self.limbs[place / LIMB_BITS..][..3].iter_mut().enumerate() {
            *limb += sign * i64::from((shifted >> (n * LIMB_BITS)) as u32);
        }
    }

    /// Adds up to `CHUNK` terms in vector loops, and leaves nothing of use in them.
    ///
    /// Each round cuts every term at one binary place. The parts above it are so short that plain additions sum them
    /// exactly, in any order, and the parts below stay for the next round (Rump, Ogita and Oishi, 2008).
    #[inline(always)]
    pub(crate) fn add_all<S: Simd>(&mut self, simd: S, terms: &mut [f64]) {
        const ROUNDS: usize = 4;
        /// A power of two that is over twice the number of terms.
        const ROOM: f64 = (2 * CHUNK).next_power_of_two() as f64;
        let (zero, whole) = (Lanes::splat(simd, 0.0), terms.len() / Lanes::<S>::COUNT * Lanes::<S>::COUNT);
        let (terms, odd) = terms.split_at_mut(whole);
        let mut largest = terms.iter().fold(0, |largest, term| largest.max(term.abs().to_bits() as i64));
        for _ in 0..ROUNDS {
            let ceiling = 2.0 * f64::from_bits(largest as u64 >> 52 << 52);
            if !(1e-280..1e280).contains(&ceiling) {
                break;
            }
            let (cut, mut sum, mut rest) = (zero.like(ROOM * ceiling), zero, zero.0);
            for terms in terms.chunks_exact_mut(Lanes::<S>::COUNT) {
                let term = zero.load(terms, 0);
                let above = (cut + term) - cut;
                (term - above).store(terms, 0);
                (sum, rest) = (sum + above, rest.max((term - above).0.abs()));
            }
            self.add(sum.0.reduce_sum());
            largest = rest.reduce_max().to_bits() as i64;
        }
        let left = if largest == 0 { &[] } else { &*terms };
        left.iter().chain(&*odd).filter(|&&term| term != 0.0).for_each(|&term| self.add(term));
    }

    pub fn absorb(&mut self, other: &ExactSum) {
        self.finite &= other.finite;
        self.limbs.iter_mut().zip(other.limbs).for_each(|(limb, more)| *limb = limb.wrapping_add(more));
    }

    /// The nearest double; NaN if a term was not finite.
    pub fn value(&self) -> f64 {
        if !self.finite {
            return f64::NAN;
        }
        let (digits, sign) = match self.digits(1) {
            (digits, false) => (digits, 1.0),
            (_, true) => (self.digits(-1).0, -1.0),
        };
        let top = digits.iter().rposition(|&digit| digit != 0).unwrap_or(0).max(3);
        let leading =
            digits[top - 3..=top].iter().rev().fold(0, |sum, &digit| sum << LIMB_BITS | u128::from(digit));
        // One low bit stands for all the rest, which is enough to break a tie.
        let sticky = u128::from(digits[..top - 3].iter().any(|&digit| digit != 0));
        sign * libm::scalbn((leading | sticky) as f64, ((top - 3) * LIMB_BITS) as i32 - 1074)
    }

    /// The digits of `sign` times the sum, and whether that is negative.
    fn digits(&self, sign: i128) -> ([u32; LIMBS], bool) {
        let mut carry = 0;
        let digits = self.limbs.map(|limb| {
            let total = sign * i128::from(limb) + carry;
            carry = total >> LIMB_BITS;
            total as u32
        });
        (digits, carry < 0)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn sum(terms: &[f64]) -> f64 {
        ExactSum::from_iter(terms.iter().copied()).value()
    }

    #[test]
    fn nothing_is_lost_to_rounding() {
        assert_eq!(sum(&[1e300, 1.5, -1e300, -4.0]), -2.5);
        assert_eq!(sum(&[5e-324, 5e-324]), 1e-323);
        assert_eq!(sum(&[1.0, f64::EPSILON / 2.0, 1e-300]), 1.0 + f64::EPSILON);
        assert!(sum(&[1.0, f64::INFINITY]).is_nan());
    }

    #[test]
    fn vector_loops_give_the_same_sum() {
        for (case, level) in (0..400).zip(crate::tests::levels().into_iter().cycle()) {
            let (spread, centre) =
                ([1.0, 60.0, 400.0][case % 3], [0.0, -1000.0, 800.0, 30.0, -30.0][case % 5]);
            let random = |n: usize, which| crate::uniform(which, [case as u64, n as u64]);
            let term = |n| libm::scalbn(random(n, 0) - 0.1, (centre + spread * random(n, 1)) as i32);
            let mut terms = Vec::from_iter((0..CHUNK - case).map(term));
            let (mut expected, mut got) = (ExactSum::from_iter(terms.iter().copied()), ExactSum::default());
            fearless_simd::dispatch!(level, simd => got.add_all(simd, &mut terms));
            assert_eq!(got.finite, expected.finite);
            expected.limbs = expected.limbs.map(|limb| -limb);
            got.absorb(&expected);
            assert!(!expected.finite || got.value() == 0.0, "case {case}");
        }
    }

    proptest! {
        #![proptest_config(crate::tests::seeded(256))]

        #[test]
        fn two_terms_round_as_the_processor_does(a in prop::num::f64::NORMAL, ratio in -3.0..3.0f64) {
            prop_assume!((a * ratio).is_finite());
            prop_assert_eq!(sum(&[a, a * ratio]), a + a * ratio);
        }
    }
}
