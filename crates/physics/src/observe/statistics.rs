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

    /// `add` for several columns at once, step after step, in a loop that vectorises.
    #[inline(always)]
    pub(crate) fn add_side_by_side<'a, const N: usize>(
        all: &mut [Statistics; N],
        mut rows: impl Iterator<Item = (u64, &'a [f64; N])>,
    ) {
        let Some((step, mut last)) = rows.next() else { return };
        all.iter_mut().zip(last).for_each(|(statistics, &value)| statistics.add(step, value));
        let (mut peaks, mut steps, mut sums) =
            (all.map(|it| it.peak), all.map(|it| it.peak_step), all.map(|it| it.sum_of_squares));
        let mut count = 0;
        for (step, values) in rows {
            for n in 0..N {
                let is_peak = values[n].abs() > peaks[n].abs();
                (peaks[n], steps[n]) =
                    (if is_peak { values[n] } else { peaks[n] }, if is_peak { step } else { steps[n] });
                sums[n] += values[n] * values[n];
            }
            (last, count) = (values, count + 1);
        }
        for (n, it) in all.iter_mut().enumerate() {
            *it = Statistics {
                peak: peaks[n],
                peak_step: steps[n],
                last: last[n] + 0.0,
                sum_of_squares: sums[n],
                count: it.count + count,
            };
        }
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
