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
    /// These three are NaN, and stay so, in a run that goes on from a checkpoint without them.
    pub min: f64,
    pub max: f64,
    pub sum: f64,
}

impl Statistics {
    #[inline]
    pub fn add(&mut self, step: u64, value: f64) {
        let value = value + 0.0;
        if self.count == 0 {
            *self =
                Statistics { peak: value, peak_step: step, min: value, max: value, ..Statistics::default() };
        } else if value.abs() > self.peak.abs() {
            self.peak = value;
            self.peak_step = step;
        }
        self.min = lower(self.min, value);
        self.max = higher(self.max, value);
        self.last = value;
        self.sum += value;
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
        let (mut peaks, mut steps) = (all.map(|it| it.peak), all.map(|it| it.peak_step));
        let (mut mins, mut maxes) = (all.map(|it| it.min), all.map(|it| it.max));
        let (mut sums, mut squares) = (all.map(|it| it.sum), all.map(|it| it.sum_of_squares));
        let mut count = 0;
        for (step, values) in rows {
            for n in 0..N {
                let is_peak = values[n].abs() > peaks[n].abs();
                (peaks[n], steps[n]) =
                    (if is_peak { values[n] } else { peaks[n] }, if is_peak { step } else { steps[n] });
                mins[n] = lower(mins[n], values[n]);
                maxes[n] = higher(maxes[n], values[n]);
                sums[n] += values[n];
                squares[n] += values[n] * values[n];
            }
            (last, count) = (values, count + 1);
        }
        for (n, it) in all.iter_mut().enumerate() {
            *it = Statistics {
                peak: peaks[n],
                peak_step: steps[n],
                last: last[n] + 0.0,
                sum_of_squares: squares[n],
                count: it.count + count,
                min: mins[n] + 0.0,
                max: maxes[n] + 0.0,
                sum: sums[n],
            };
        }
    }

    pub fn rms(&self) -> f64 {
        (self.sum_of_squares / self.count.max(1) as f64).sqrt()
    }

    pub fn mean(&self) -> f64 {
        self.sum / self.count.max(1) as f64
    }
}

/// Unlike `f64::min`, it keeps a NaN that is `so_far`, and is one vector instruction.
#[inline(always)]
fn lower(so_far: f64, value: f64) -> f64 {
    if value < so_far { value } else { so_far }
}

#[inline(always)]
fn higher(so_far: f64, value: f64) -> f64 {
    if value > so_far { value } else { so_far }
}

/// The statistics of a block's columns, or of its first few, taken at every step from `first_step` on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Watch {
    pub first_step: u64,
    pub statistics: Vec<Statistics>,
}
