//! The numbers of `rand()` and `randn()`.

use crate::words::digest;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Distribution {
    Uniform,
    Normal,
}

/// The random numbers of one key of one entry.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RandomStream {
    seed: u64,
    stream: u64,
}

impl RandomStream {
    /// `key` names the value, as `Place::key` does.
    pub(crate) fn new(seed: u64, key: &str) -> RandomStream {
        RandomStream { seed, stream: digest(key.bytes()) }
    }

    /// Uniform from 0 to 1, and apart from the numbers of the key's own expression.
    pub(crate) fn chance(self, row: usize) -> f64 {
        self.draw(Distribution::Uniform, 0, row)
    }

    pub(super) fn draw(self, distribution: Distribution, call: usize, row: usize) -> f64 {
        // The top bit keeps these counters apart from the baths'.
        let counter = [self.stream.wrapping_add(call as u64) | 1 << 63, row as u64];
        match distribution {
            Distribution::Uniform => bs_physics::uniform(self.seed, counter),
            Distribution::Normal => bs_physics::normal(self.seed, counter),
        }
    }
}
