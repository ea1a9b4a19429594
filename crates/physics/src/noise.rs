//! Random numbers as a pure function of a seed and a counter, so that no split or restart changes them.

use rand_philox::philox4x32_10;

fn uniform_pair(seed: u64, counter: [u64; 2]) -> [f64; 2] {
    let halves = |word: u64| [word as u32, (word >> 32) as u32];
    let ([a, b], [c, d]) = (halves(counter[0]), halves(counter[1]));
    let bits = philox4x32_10([a, b, c, d], halves(seed));
    // 52 bits and a half keep the result strictly between 0 and 1.
    let unit = |high: u32, low: u32| {
        (((u64::from(high) << 32 | u64::from(low)) >> 12) as f64 + 0.5) / (1u64 << 52) as f64
    };
    [unit(bits[0], bits[1]), unit(bits[2], bits[3])]
}

/// Uniform between 0 and 1. Baths use counters whose first word is below 2^63; expressions take the rest.
pub fn uniform(seed: u64, counter: [u64; 2]) -> f64 {
    uniform_pair(seed, counter)[0]
}

/// Standard normal, by the Box-Muller transform.
pub fn normal(seed: u64, counter: [u64; 2]) -> f64 {
    let [radius, turn] = uniform_pair(seed, counter);
    (-2.0 * libm::log(radius)).sqrt() * libm::cos(std::f64::consts::TAU * turn)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn philox_gives_the_known_answer_of_random123() {
        assert_eq!(philox4x32_10([0; 4], [0; 2]), [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8]);
    }

    #[test]
    fn normal_has_the_moments_of_a_gaussian() {
        let samples: Vec<f64> = (0..200_000).map(|n| normal(7, [3, n])).collect();
        let moment = |power| samples.iter().map(|&x| libm::pow(x, power)).sum::<f64>() / samples.len() as f64;
        assert!(moment(1.0).abs() < 0.01);
        assert!((moment(2.0) - 1.0).abs() < 0.02);
        assert!((moment(4.0) - 3.0).abs() < 0.1);
    }
}
