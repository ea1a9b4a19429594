//! Time from an integer count of steps.

use serde::{Deserialize, Serialize};

const EXACT_INTEGERS: f64 = 9_007_199_254_740_992.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clock {
    step: f64,
    /// The step as a fraction, so that step 3 of 0.02 falls on 0.06 and not beside it.
    numerator: f64,
    denominator: f64,
    /// The count and the time at which this step came into use.
    origin: (u64, f64),
}

impl Clock {
    pub fn new(step: f64) -> Self {
        let (numerator, denominator) = as_decimal(step).or_else(|| as_fraction(step)).unwrap_or((step, 1.0));
        Clock { step, numerator, denominator, origin: (0, 0.0) }
    }

    /// The clock that takes steps of `step` from `count` on.
    pub fn changed(&self, count: u64, step: f64) -> Self {
        Clock { origin: (count, self.time(count)), ..Clock::new(step) }
    }

    #[inline]
    pub fn step(&self) -> f64 {
        self.step
    }

    #[inline]
    pub fn time(&self, count: u64) -> f64 {
        self.origin.1 + count.saturating_sub(self.origin.0) as f64 * self.numerator / self.denominator
    }
}

fn as_decimal(step: f64) -> Option<(f64, f64)> {
    let powers = std::iter::successors(Some(1.0), |power| Some(power * 10.0)).take(23);
    powers
        .map(|power| ((step * power).round(), power))
        .find(|&(digits, power)| digits < 1e9 && digits / power == step)
}

/// Finds small fractions such as 1/30 among the convergents of the continued fraction.
fn as_fraction(step: f64) -> Option<(f64, f64)> {
    let (mut older, mut newer, mut rest) = ((0.0, 1.0), (1.0, 0.0), step);
    while newer.0 < 1e6 && newer.1 < EXACT_INTEGERS && rest.is_finite() {
        let whole = rest.floor();
        (older, newer) = (newer, (whole * newer.0 + older.0, whole * newer.1 + older.1));
        if newer.0 / newer.1 == step {
            return Some(newer);
        }
        rest = 1.0 / (rest - whole);
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_the_numbers_that_people_would_write() {
        assert_eq!(Clock::new(0.02).time(3), 0.06);
        assert_eq!(Clock::new(0.1).time(3), 0.3);
        assert_eq!(Clock::new(1e-12).time(11), 1.1e-11);
        assert_eq!(Clock::new(1.0 / 30.0).time(111), 3.7);
        assert_eq!(Clock::new(0.1).changed(10, 0.25).time(12), 1.5);
    }
}
