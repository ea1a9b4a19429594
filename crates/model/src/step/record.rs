//! The step that resolves a record.

use std::sync::Arc;

use bs_analysis::once_for_record;
use bs_physics::Record;

use crate::words::rounded;

/// Samples closer than this share of the mean interval only draw a jump.
const JUMP_WIDTH: f64 = 1e-6;

/// Steps in the time that the record's peak, and its highest jump, would take to give its whole impulse.
/// A step that holds a jump is wrong by up to the jump times the step.
const STEPS_FOR_THE_PEAK: f64 = 50.0;
const STEPS_FOR_A_JUMP: f64 = 200.0;

/// The time between each two samples, and their values.
fn pieces(record: &Record) -> impl Iterator<Item = (f64, [f64; 2])> {
    let pairs = record.times.windows(2).zip(record.values.windows(2));
    pairs.map(|(times, values)| (times[1] - times[0], [values[0], values[1]]))
}

fn jump_width(record: &Record) -> f64 {
    JUMP_WIDTH * pieces(record).map(|(gap, _)| gap).sum::<f64>() / pieces(record).count() as f64
}

/// The shortest time between samples, jumps aside.
pub(super) fn interval(record: &Arc<Record>) -> Option<f64> {
    once_for_record(record, [0.0; 2], |record, _| Some([find_interval(record)?; 2]))
        .map(|[interval, _]| interval)
}

fn find_interval(record: &Record) -> Option<f64> {
    let narrow = jump_width(record);
    let shortest = pieces(record).map(|(gap, _)| gap).filter(|&gap| gap > narrow).min_by(f64::total_cmp)?;
    Some(rounded(shortest, 9))
}

/// The longest step that gets the impulse of a short or sudden record right, in a run that ends at `stop`.
pub(super) fn pulse_step(record: &Arc<Record>, stop: f64) -> f64 {
    let step =
        once_for_record(record, [0.0, stop], |record, [_, stop]| Some([find_pulse_step(record, stop); 2]));
    step.map_or(f64::INFINITY, |[step, _]| step)
}

fn find_pulse_step(record: &Record, stop: f64) -> f64 {
    let impulse: f64 = pieces(record).map(|(gap, [a, b])| 0.5 * gap * (a.abs() + b.abs())).sum();
    let narrow = jump_width(record);
    let inner = pieces(record).filter(|&(gap, _)| gap <= narrow).map(|(_, [a, b])| b - a);
    let mut samples = record.times.iter().zip(&record.values);
    let ends = [samples.next(), samples.next_back()].into_iter().flatten();
    let ends = ends.filter(|&(&time, _)| 0.0 < time && time < stop).map(|(_, &value)| value);
    let jump = inner.chain(ends).map(f64::abs).fold(0.0, f64::max);
    let peak = record.values.iter().map(|value| value.abs()).fold(0.0, f64::max);
    let step = impulse / (STEPS_FOR_THE_PEAK * peak).max(STEPS_FOR_A_JUMP * jump);
    if step > 0.0 { step } else { f64::INFINITY }
}
