//! What `--summary` keeps of each column.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Statistics {
    /// The first of the values that are largest in size, with its sign.
    pub peak: f64,
    pub peak_step: u64,
    pub last: f64,
    pub sum_of_squares: f64,
    pub count: u64,
}

impl Statistics {
    #[inline]
    pub fn add(&mut self, step: u64, value: f64) {
        if value.abs() > self.peak.abs() || self.count == 0 {
            self.peak = value + 0.0;
            self.peak_step = step;
        }
        self.last = value + 0.0;
        self.sum_of_squares += value * value;
        self.count += 1;
    }

    pub fn rms(&self) -> f64 {
        (self.sum_of_squares / self.count.max(1) as f64).sqrt()
    }
}

/// The statistics of a block's columns, taken at every step from `first_step` on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Watch {
    pub first_step: u64,
    pub statistics: Vec<Statistics>,
}
