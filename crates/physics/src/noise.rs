//! Random numbers as a pure function of a seed and a counter, so that no split or restart changes them.

use std::f64::consts::TAU;
use std::ops::Range;

use fearless_simd::{Level, dispatch};
use rand_philox::philox4x32_10;

use crate::elementary::{cosine_within_a_turn, logarithm};

/// Few sources draw for several steps at once, to have about this many numbers for the vector loops.
const DRAWN_AT_ONCE: usize = 128;
/// The numbers in one turn of those loops.
const GROUP: usize = 32;

fn uniform_pair(seed: u64, counter: [u64; 2]) -> [f64; 2] {
    let halves = |word: u64| [word as u32, (word >> 32) as u32];
    let ([a, b], [c, d]) = (halves(counter[0]), halves(counter[1]));
    let [a, b, c, d] = philox4x32_10([a, b, c, d], halves(seed)).map(u64::from);
    [unit(a, b), unit(c, d)]
}

/// `uniform_pair`, with each 32-bit word in a lane of 64, where it vectorises (Salmon, Moraes, Dror and Shaw, 2011).
#[inline(always)]
fn uniform_pair_in_lanes(seed: u64, [first, second]: [u64; 2]) -> [f64; 2] {
    const LOW: u64 = u32::MAX as u64;
    // Only the low half of each of these counts.
    let (mut words, mut key) = ([first, first >> 32, second, second >> 32], [seed, seed >> 32]);
    for _ in 0..10 {
        let (even, odd) = ((words[0] & LOW) * 0xd251_1f53, (words[2] & LOW) * 0xcd9e_8d57);
        words = [odd >> 32 ^ words[1] ^ key[0], odd, even >> 32 ^ words[3] ^ key[1], even];
        key = [key[0].wrapping_add(0x9e37_79b9), key[1].wrapping_add(0xbb67_ae85)];
    }
    [unit(words[0], words[1] & LOW), unit(words[2], words[3] & LOW)]
}

/// 52 bits and a half, which keep the result strictly between 0 and 1.
#[inline(always)]
fn unit(high: u64, low: u64) -> f64 {
    f64::from_bits(1f64.to_bits() | (high << 32 | low) >> 12) - (1.0 - f64::EPSILON / 2.0)
}

/// Uniform between 0 and 1. Baths use counters whose first word is below 2^63; expressions take the rest.
pub fn uniform(seed: u64, counter: [u64; 2]) -> f64 {
    uniform_pair(seed, counter)[0]
}

/// Standard normal, by the Box-Muller transform.
pub fn normal(seed: u64, counter: [u64; 2]) -> f64 {
    let [radius, turn] = uniform_pair(seed, counter);
    (-2.0 * libm::log(radius)).sqrt() * libm::cos(TAU * turn)
}

/// The `normal` numbers of some sources, step after step.
pub(crate) struct Noise {
    /// None for the scalar reference.
    level: Option<Level>,
    sources: usize,
    /// For each number that is drawn at once: its seed, the first word of its counter, and how many steps it lies ahead.
    seeds: Vec<u64>,
    words: Vec<u64>,
    ahead: Vec<u8>,
    /// Step after step from `first_step`, if any have been drawn.
    drawn: Vec<f64>,
    first_step: Option<u64>,
}

impl Noise {
    /// Each source is a seed, the number of a body in the whole model, and an axis.
    pub(crate) fn new(level: Option<Level>, sources: impl Iterator<Item = (u64, usize, usize)>) -> Noise {
        let keys = Vec::from_iter(sources.map(|(seed, id, axis)| (seed, (3 * id + axis) as u64)));
        let len = (keys.len() * (DRAWN_AT_ONCE / keys.len().max(1)).max(1)).next_multiple_of(GROUP);
        let (seeds, words) = keys.iter().copied().cycle().take(len).unzip();
        let ahead = (0..len).map(|n| (n / keys.len()) as u8).collect();
        Noise { level, sources: keys.len(), seeds, words, ahead, drawn: vec![0.0; len], first_step: None }
    }

    /// One number for each source, for the step that follows step `count`.
    #[inline]
    pub(crate) fn at(&mut self, count: u64) -> &[f64] {
        let later = self.first_step.and_then(|first| count.checked_sub(first));
        let start = later.map(|later| (later as usize).saturating_mul(self.sources));
        let start = start.filter(|&start| start <= self.drawn.len() - self.sources).unwrap_or_else(|| {
            self.draw(count);
            0
        });
        &self.drawn[start..][..self.sources]
    }

    #[inline(never)]
    fn draw(&mut self, first_step: u64) {
        self.first_step = Some(first_step);
        let mut groups = 0..self.drawn.len() / GROUP;
        while !groups.is_empty() {
            let group = match self.level {
                Some(level) => dispatch!(level, _simd => self.draw_most(&mut groups, first_step)),
                None => groups.next(),
            };
            for n in group.map_or(0..0, |group| group * GROUP..(group + 1) * GROUP) {
                if self.drawn[n].is_nan() || self.level.is_none() {
                    self.drawn[n] =
                        normal(self.seeds[n], [self.words[n], first_step + u64::from(self.ahead[n])]);
                }
            }
        }
    }

    /// `normal` in vector loops, which now and then give NaN. It stops after such a group, and returns that.
    #[inline(always)]
    fn draw_most(&mut self, groups: &mut Range<usize>, first_step: u64) -> Option<usize> {
        for group in groups {
            let (seeds, words) =
                (&self.seeds.as_chunks::<GROUP>().0[group], &self.words.as_chunks::<GROUP>().0[group]);
            let ahead = &self.ahead.as_chunks::<GROUP>().0[group];
            let drawn = &mut self.drawn.as_chunks_mut::<GROUP>().0[group];
            let [mut radii, mut turns] = [[0.0; GROUP]; 2];
            for n in 0..GROUP {
                [radii[n], turns[n]] =
                    uniform_pair_in_lanes(seeds[n], [words[n], first_step + u64::from(ahead[n])]);
            }
            for radius in &mut radii {
                *radius = (-2.0 * logarithm(*radius)).sqrt();
            }
            let mut any_left = false;
            for n in 0..GROUP {
                drawn[n] = radii[n] * cosine_within_a_turn(TAU * turns[n]);
                any_left |= drawn[n].is_nan();
            }
            if any_left {
                return Some(group);
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn philox_gives_the_known_answer_of_random123() {
        assert_eq!(philox4x32_10([0; 4], [0; 2]), [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8]);
    }

    #[test]
    fn noise_in_vectors_has_the_bits_of_normal() {
        for (level, sources) in
            crate::tests::levels().into_iter().flat_map(|level| [1, 5, 700].map(|n| (level, n)))
        {
            let mut noise = Noise::new(Some(level), (0..sources).map(|id| (id as u64 % 2, id, 1)));
            for count in (0..100).chain([3, 1 << 40]) {
                let expected = (0..sources as u64).map(|id| normal(id % 2, [3 * id + 1, count]));
                assert_eq!(noise.at(count), Vec::from_iter(expected));
            }
        }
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
