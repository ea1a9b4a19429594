//! The logarithm and the sine without branches, so that loops over them vectorise.
//!
//! The methods and coefficients are those of Sun's fdlibm, in the order of operations that `libm` has, since the noise
//! of baths must keep its bits. Each gives NaN where that takes a rarer path, and the caller then asks `libm`.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_4};

use crate::real::ROUNDER;

/// With x = 2^n (1 + f) and s = f/(2 + f), it is n ln 2 + 2 atanh(s).
#[inline(always)]
pub(crate) fn logarithm(x: f64) -> f64 {
    const LN_2: [f64; 2] = [0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10];
    const SERIES: [f64; 7] = [
        0.666_666_666_666_673_5,
        0.399_999_999_994_094_2,
        0.285_714_287_436_623_9,
        0.222_221_984_321_497_84,
        0.181_835_721_616_180_5,
        0.153_138_376_992_093_73,
        0.147_981_986_051_165_86,
    ];
    /// The leading bits of the root of a half, at which 1 + f starts.
    const LEAST: u64 = 0x3fe6_a09e << 32;

    let shifted = x.to_bits().wrapping_add(1f64.to_bits() - LEAST);
    let doublings = f64::from_bits(ROUNDER.to_bits() | shifted >> 52) - (ROUNDER + 1023.0);
    let f = f64::from_bits((shifted & ((1 << 52) - 1)) + LEAST) - 1.0;
    let (s, half_square) = (f / (2.0 + f), 0.5 * f * f);
    let (s2, [c1, c2, c3, c4, c5, c6, c7]) = (s * s, SERIES);
    let s4 = s2 * s2;
    let series = s2 * (c1 + s4 * (c3 + s4 * (c5 + s4 * c7))) + s4 * (c2 + s4 * (c4 + s4 * c6));
    let value = s * (half_square + series) + doublings * LN_2[1] - half_square + f + doublings * LN_2[0];
    if (f64::MIN_POSITIVE..f64::INFINITY).contains(&x) { value } else { f64::NAN }
}

/// An angle as whole quarter turns and a rest, which has a second part for its lost digits.
struct Reduced {
    quarters: u64,
    rest: [f64; 2],
}

impl Reduced {
    #[inline(always)]
    fn new(x: f64) -> Reduced {
        const QUARTER: [f64; 2] = [1.570_796_326_734_125_6, 6.077_100_506_506_192e-11];
        let rounded = x * FRAC_2_PI + ROUNDER;
        let whole = rounded - ROUNDER;
        let (coarse, fine) = (x - whole * QUARTER[0], whole * QUARTER[1]);
        let rest = coarse - fine;
        Reduced { quarters: rounded.to_bits(), rest: [rest, (coarse - rest) - fine] }
    }

    #[inline(always)]
    fn sine(&self, more_quarters: u64) -> f64 {
        const SINE: [f64; 6] = [
            -0.166_666_666_666_666_32,
            0.008_333_333_333_322_49,
            -1.984_126_982_985_795e-4,
            2.755_731_370_707_006_8e-6,
            -2.505_076_025_340_686_3e-8,
            1.589_690_995_211_55e-10,
        ];
        const COSINE: [f64; 6] = [
            0.041_666_666_666_666_6,
            -0.001_388_888_888_887_411,
            2.480_158_728_947_673e-5,
            -2.755_731_435_139_066_3e-7,
            2.087_572_321_298_175e-9,
            -1.135_964_755_778_819_5e-11,
        ];
        let ([x, lost], quarters) = (self.rest, self.quarters.wrapping_add(more_quarters));
        let x2 = x * x;
        let (x3, x4) = (x2 * x, x2 * x2);

        let [s1, s2, s3, s4, s5, s6] = SINE;
        let series = s2 + x2 * (s3 + x2 * s4) + x2 * x4 * (s5 + x2 * s6);
        let sine = x - ((x2 * (0.5 * lost - x3 * series) - lost) - x3 * s1);

        let [c1, c2, c3, c4, c5, c6] = COSINE;
        let series = x2 * (c1 + x2 * (c2 + x2 * c3)) + x4 * x4 * (c4 + x2 * (c5 + x2 * c6));
        let leading = 1.0 - 0.5 * x2;
        let cosine = leading + (((1.0 - leading) - 0.5 * x2) + (x2 * series - x * lost));

        let value = if quarters & 1 == 0 { sine } else { cosine };
        f64::from_bits(value.to_bits() ^ (quarters & 2) << 62)
    }
}

/// The sine of `x` plus so many quarter turns. Its last digit may differ from that of `libm`.
#[inline(always)]
pub(crate) fn sine(x: f64, quarters: u64) -> f64 {
    let value = Reduced::new(x).sine(quarters);
    if x.abs() < 1e6 { value } else { f64::NAN }
}

/// The bits of `libm::cos`, for up to one turn.
#[inline(always)]
pub(crate) fn cosine_within_a_turn(x: f64) -> f64 {
    let reduced = Reduced::new(x);
    let (value, rest) = (reduced.sine(1), reduced.rest[0].abs());
    // Near a quarter turn `libm` takes more digits of pi, and halfway between two it may choose the other.
    if (rest > x / 32768.0) & (rest < FRAC_PI_4 - 1e-5) { value } else { f64::NAN }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use super::*;
    use crate::uniform;

    #[test]
    fn they_have_the_bits_of_libm_wherever_they_answer() {
        let mut unanswered = 0;
        for n in 0..400_000 {
            let share = uniform(1, [0, n]);
            let x = libm::scalbn(share, n as i32 % 1200 - 600);
            assert_eq!((logarithm(share), logarithm(x)), (libm::log(share), libm::log(x)));
            // Every other angle is close to an eighth of a turn, where the rarer paths are.
            let eighth = (n / 2 % 9) as f64 / 8.0 + (share - 0.5) * libm::scalbn(1.0, -(n as i32 % 37) - 8);
            let angle = TAU * if n % 2 == 0 { share } else { eighth.clamp(0.0, 1.0) };
            let cosine = cosine_within_a_turn(angle);
            assert!(cosine.is_nan() || cosine == libm::cos(angle), "at {angle}");
            unanswered += usize::from(n % 2 == 0 && cosine.is_nan());
        }
        assert!(unanswered < 100);
        assert!([0.0, -1.0, 1e-320, f64::INFINITY].map(logarithm).iter().all(|value| value.is_nan()));
    }

    #[test]
    fn the_sine_is_good_to_its_last_digits() {
        for n in 0..100_000 {
            let x = (uniform(1, [0, n]) - 0.5) * libm::scalbn(1.0, 20 - n as i32 % 60);
            for (got, expected) in [(sine(x, 0), libm::sin(x)), (sine(x, 1), libm::cos(x))] {
                assert!((got - expected).abs() <= 2.0 * f64::EPSILON * expected.abs(), "at {x}");
            }
        }
    }
}
