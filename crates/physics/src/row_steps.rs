//! The steps at which a run gives a row, or a frame.

use std::ops::{Range, RangeInclusive};

use serde::{Deserialize, Serialize};

/// How far apart the rows are.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Every {
    Steps(u64),
    /// At t = 0, and on the step nearest to each time `10^(k/count)`, where a step lasts `step`.
    PerDecade {
        count: u32,
        step: f64,
    },
}

impl Every {
    /// The fewest steps between two rows, from step `from` on.
    pub fn shortest(self, from: u64) -> u64 {
        match self {
            Every::Steps(steps) => steps,
            // Each time exceeds the last by more than the share ln(10)/count.
            Every::PerDecade { count, .. } => (2 * from / u64::from(count)).max(1),
        }
    }

    /// Roughly the mean of the steps between two rows, in a run of so many `steps`.
    pub fn usual(self, steps: u64) -> u64 {
        match self {
            Every::Steps(steps) => steps,
            Every::PerDecade { count, .. } => {
                (steps / (u64::from(count) * u64::from(steps.max(10).ilog10()))).max(1)
            }
        }
    }
}

/// The steps that give a row: those of `every` from `first` on, and `last` wherever it falls.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RowSteps {
    pub first: u64,
    pub every: Every,
    pub last: u64,
}

impl RowSteps {
    pub fn evenly(first: u64, steps: u64, last: u64) -> RowSteps {
        RowSteps { first, every: Every::Steps(steps), last }
    }

    pub fn is_on_interval(&self, step: u64) -> bool {
        self.next_on_interval(step) == step
    }

    /// The rows of a round that takes `steps` steps from step `start`.
    pub fn of_round(self, start: u64, steps: u64) -> impl Iterator<Item = u64> {
        self.within(start + steps.min(1)..(start + steps).saturating_add(1))
    }

    pub(crate) fn within(self, steps: Range<u64>) -> impl Iterator<Item = u64> {
        std::iter::successors(Some(self.from(steps.start)), move |row| Some(self.from(row.saturating_add(1))))
            .take_while(move |&row| row < steps.end)
    }

    /// How many rows of the interval fall on these steps.
    pub fn count(self, steps: RangeInclusive<u64>) -> u64 {
        let (first, last) = (self.next_on_interval(*steps.start()), *steps.end());
        match self.every {
            Every::Steps(every) => last.checked_sub(first).map_or(0, |span| span / every + 1),
            Every::PerDecade { .. } => {
                RowSteps { last: u64::MAX, ..self }.within(first..last + 1).count() as u64
            }
        }
    }

    /// The first row at or after `step`.
    pub fn from(&self, step: u64) -> u64 {
        if step > self.last { u64::MAX } else { self.next_on_interval(step).min(self.last) }
    }

    /// The row that follows one on the interval. Of even rows it takes no division.
    #[inline]
    pub(crate) fn after(&self, row: u64) -> u64 {
        match self.every {
            Every::Steps(steps) => row.saturating_add(steps).min(self.last),
            Every::PerDecade { .. } => self.from(row + 1),
        }
    }

    /// The first row at or after `step`, if there were no `last`.
    pub fn next_on_interval(&self, step: u64) -> u64 {
        match self.every {
            Every::Steps(steps) => {
                self.first.saturating_add(step.saturating_sub(self.first).next_multiple_of(steps))
            }
            Every::PerDecade { count, step: duration } => {
                next_by_decade(step.max(self.first), count.into(), duration)
            }
        }
    }
}

fn next_by_decade(from: u64, count: f64, duration: f64) -> u64 {
    if from == 0 {
        return 0;
    }
    let too_early = (count * (libm::log10(from as f64 - 0.5) + libm::log10(duration))).floor() as i64;
    let nearest = |k: i64| (libm::exp10(k as f64 / count) / duration).round() as u64;
    (too_early - 1..).map(nearest).find(|&row| row >= from).unwrap_or(u64::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_by_decade_are_found_alike_from_any_step() {
        for (count, step) in [(1, 0.3), (10, 0.01), (7, 1e-15), (1000, 25.0)] {
            let every = Every::PerDecade { count, step };
            let rows = RowSteps { first: 0, every, last: u64::MAX };
            let times = (-20_000..20_000).map(|k| libm::pow(10.0, f64::from(k) / f64::from(count)));
            let mut expected = Vec::from_iter(times.map(|time| (time / step).round() as u64));
            expected.dedup();
            for from in 0..20_000 {
                let place = expected.partition_point(|&row| row < from);
                assert_eq!(rows.from(from), expected[place], "{every:?} from {from}");
                assert!(expected[place + 1] - expected[place] >= every.shortest(from), "{every:?} at {from}");
            }
        }
    }
}
