//! A note on a run that ends before the strong part of its record.

use std::collections::BTreeSet;
use std::sync::Arc;

use bs_analysis::once_for_record;
use bs_physics::{Record, Signal};

use crate::model::Model;
use crate::words::{number, rounded, rounded_down};

/// A run that meets this share of the peak has missed little, as with a steady wave.
const ENOUGH: f64 = 0.9;

impl Model {
    pub(crate) fn note_missed_peak(&mut self, stop: f64) {
        let mut seen = BTreeSet::new();
        // A force that ends within the run is cut short on purpose.
        let missed =
            self.signals().filter(|(_, [_, end])| *end > stop).find_map(|(signal, _)| match signal {
                Signal::Record { record, scale } if *scale != 0.0 && seen.insert(Arc::as_ptr(record)) => {
                    let missed =
                        once_for_record(record, [0.0, stop], |record, [_, stop]| missed_peak(record, stop));
                    Some((missed?, *record.times.last()?))
                }
                _ => None,
            });
        let Some(([time, share], end)) = missed else { return };
        let met = if share < 0.01 {
            "less than 1".into()
        } else {
            format!("only {}", number(rounded_down(100.0 * share, 2)))
        };
        let cause = format!(
            "the run stops at {}, before a record's peak at {}, and meets {met}% of that peak",
            number(stop),
            number(rounded(time, 6))
        );
        self.note(cause, format!("stop = {} would cover the whole record", number(rounded(end, 6))));
    }
}

/// The time of the peak, and the share of it that is reached by `stop`.
fn missed_peak(record: &Record, stop: f64) -> Option<[f64; 2]> {
    let within = record.times.partition_point(|&time| time <= stop);
    let later =
        record.times.iter().zip(&record.values).skip(within).map(|(&time, value)| (time, value.abs()));
    let (time, peak) = later.reduce(|highest, next| if next.1 > highest.1 { next } else { highest })?;
    let met =
        record.values.iter().take(within).fold(record.at(stop).abs(), |met, value| met.max(value.abs()));
    (met < ENOUGH * peak).then_some([time, met / peak])
}
