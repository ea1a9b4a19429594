//! The times of a record's samples, from its time column, its header or the user.

use bs_diagnostic::{Result, number_text};

use super::channel::Channel;
use super::columns::RecordTable;
use super::file::RecordFile;
use super::preamble::Stated;

/// The interval is `None` where the times are uneven.
pub(super) fn times_and_interval(
    file: &RecordFile,
    stated: &[Stated<f64>],
    times: Option<Vec<f64>>,
    count: usize,
) -> Result<(Vec<f64>, Option<f64>)> {
    match (times, agreed_interval(file, stated)?) {
        (None, Some(dt)) => Ok((even_times(dt, count), Some(dt))),
        (None, None) => {
            let cure = "give dt, the seconds between samples (dt = 0.02, or --dt 0.02)";
            Err(file.refuse(None, "it has no time column, and states no interval", cure))
        }
        (Some(times), given) => {
            let mean = mean_step(&times);
            if let Some(given) = given.filter(|given| !agree(given, &mean)) {
                let [given, mean] = [given, mean].map(number_text);
                let cause = format!("dt is given as {given}, but its times step by {mean} on average");
                return Err(file.refuse(None, cause, "leave dt out"));
            }
            let dt = first_stray(&times, mean, 0.01).is_none().then_some(mean);
            Ok((times, dt))
        }
    }
}

/// Agencies print the times of digitised film with so few digits that neighbours may share one.
pub(super) fn drop_repeated_times(file: &RecordFile, channel: &mut Channel) {
    let (Some(times), Ok(values)) = (&mut channel.times, &mut channel.values) else { return };
    let mut is_new = [true].into_iter().chain(times.windows(2).map(|step| step[1] > step[0]));
    values.retain(|_| is_new.next() == Some(true));
    if let repeated @ 1.. = times.len() - values.len() {
        let cause =
            format!("samples that repeat the time of the one before are left out ({repeated} in all)");
        file.note(cause, "the agency's corrected record has even times");
        times.dedup();
    }
}

/// A table's times must fit any interval that its header or the user gives.
pub(super) fn check_steps(
    RecordTable { file, table, preamble, .. }: &RecordTable,
    times: &[f64],
) -> Result<()> {
    let Some(dt) = agreed_interval(file, &preamble.intervals)? else { return Ok(()) };
    // Times that were printed with few digits stray a little from any interval.
    let Some(sample) = first_stray(times, dt, 0.3).or((!agree(&dt, &mean_step(times))).then_some(1)) else {
        return Ok(());
    };
    let [step, dt] = [rounded(times[sample] - times[sample - 1]), dt].map(number_text);
    let cure = match file.options.dt {
        Some(_) => "leave dt out; or, if that column only counts the samples, name it sample in a header row",
        None => "look for a missing row, or correct the header",
    };
    let row = sample * table.row_count() / times.len();
    Err(table.refuse(row, format!("time steps by {step} here, but dt is {dt}"), cure))
}

fn agreed_interval(file: &RecordFile, stated: &[Stated<f64>]) -> Result<Option<f64>> {
    if let Some(dt) = file.options.dt.filter(|dt| !(dt.is_normal() && *dt > 0.0)) {
        let cure = "give the seconds between samples, above zero";
        return Err(file.refuse(None, format!("dt is {}", number_text(dt)), cure));
    }
    file.reconcile("dt", file.options.dt, stated, agree)
}

fn mean_step(times: &[f64]) -> f64 {
    rounded((times[times.len() - 1] - times[0]) / (times.len() - 1) as f64)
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
