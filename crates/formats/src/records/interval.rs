//! The times of a record's samples, from its time column, its header or the user.

use bs_diagnostic::number_text;

use super::Reader;
use bs_diagnostic::Result;

impl Reader<'_> {
    /// The interval is `None` where the times are uneven.
    pub(super) fn times_and_interval(
        &self,
        times: Option<Vec<f64>>,
        count: usize,
    ) -> Result<(Vec<f64>, Option<f64>)> {
        if let Some(dt) = self.options.dt.filter(|dt| !(dt.is_normal() && *dt > 0.0)) {
            let cure = "give the seconds between samples, above zero";
            return Err(self.refuse_file(format!("dt is {}", number_text(dt)), cure));
        }
        match (times, self.reconcile("dt", self.options.dt, &self.preamble.intervals, agree)?) {
            (None, Some(dt)) => Ok((even_times(dt, count), Some(dt))),
            (None, None) => Err(self.refuse_file(
                "it has no time column, and states no interval",
                "give dt, the seconds between samples (dt = 0.02, or --dt 0.02)",
            )),
            (Some(times), stated) => {
                let mean = rounded((times[count - 1] - times[0]) / (count - 1) as f64);
                stated.map_or(Ok(()), |dt| self.check_steps(&times, mean, dt))?;
                let dt = first_stray(&times, mean, 0.01).is_none().then_some(mean);
                Ok((times, dt))
            }
        }
    }

    fn check_steps(&self, times: &[f64], mean: f64, dt: f64) -> Result<()> {
        // Times that were printed with few digits stray a little from any interval.
        let Some(row) = first_stray(times, dt, 0.3).or((!agree(&dt, &mean)).then_some(1)) else {
            return Ok(());
        };
        let (step, dt) = (number_text(rounded(times[row] - times[row - 1])), number_text(dt));
        let cure = match self.options.dt {
            Some(_) => {
                "leave dt out; or, if that column only counts the samples, name it sample in a header row"
            }
            None => "look for a missing row, or correct the header",
        };
        let row = row * self.table.row_count() / times.len();
        Err(self.table.refuse(row, format!("time steps by {step} here, but dt is {dt}"), cure))
    }
}

/// The first sample whose step differs from `dt` by more than that share of it.
fn first_stray(times: &[f64], dt: f64, share: f64) -> Option<usize> {
    (1..times.len()).find(|&at| (times[at] - times[at - 1] - dt).abs() > share * dt)
}

/// Whether two intervals are the same but for rounding, as 0.0078 is 1/128.
fn agree(a: &f64, b: &f64) -> bool {
    (a - b).abs() <= 0.005 * a
}

/// Without the noise that subtraction leaves in the last digits.
fn rounded(value: f64) -> f64 {
    bs_model::rounded(value, 10)
}

/// Dividing by a whole rate gives the very times that a column of decimals would.
fn even_times(dt: f64, count: usize) -> Vec<f64> {
    let rate = (1.0 / dt).round();
    (0..count).map(|n| if 1.0 / rate == dt { n as f64 / rate } else { n as f64 * dt }).collect()
}
