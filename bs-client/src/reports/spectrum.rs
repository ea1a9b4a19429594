//! The elastic response spectrum of a ground acceleration.

use std::f64::consts::TAU;
use std::ops::RangeInclusive;
use std::path::Path;

use bs_analysis::peak_displacement;
use bs_diagnostic::{Diagnostic, Place, Result, number_text};
use bs_formats::output::{Cell, Report};
use bs_formats::records::{self, RecordOptions};
use bs_physics::Record;

use crate::sink::Sink;

const PERIODS: RangeInclusive<f64> = 1e-9..=1e9;
const MOST_ROWS: usize = 1_000_000;

#[derive(Clone, Debug)]
pub struct SpectrumOptions {
    /// Damping ratios. A lone one gets no column.
    pub ratios: Vec<f64>,
    pub periods: Vec<f64>,
    /// Must want an acceleration.
    pub record: RecordOptions,
}

pub fn spectrum(path: &Path, options: &SpectrumOptions, sink: &mut dyn Sink) -> Result<Report> {
    let SpectrumOptions { ratios, periods, record } = options;
    check(ratios, periods)?;
    let mut notes = Vec::new();
    let loaded = records::read(path, record, &mut notes);
    sink.notes(notes);
    let loaded = loaded?;
    sink.note(Diagnostic::note(&loaded.info, "").at(Place::in_file(path, None)));
    let cases = ratios.iter().flat_map(|&ratio| periods.iter().map(move |&period| (ratio, period)));
    let rows: Vec<[f64; 5]> = cases.map(|(ratio, period)| row(&loaded.record, period, ratio)).collect();
    if !rows.iter().flatten().all(|value| value.is_finite()) {
        let error =
            Diagnostic::new("the response to it is too large to compute", "check its unit and its times");
        return Err(error.at(Place::in_file(path, None)));
    }
    let first = usize::from(ratios.len() == 1);
    Ok(Report {
        header: ["damping", "period", "sd", "psv", "psa"].map(String::from)[first..].into(),
        rows: rows.into_iter().map(|row| row.map(Cell::Number)[first..].into()).collect(),
    })
}

fn check(ratios: &[f64], periods: &[f64]) -> Result<()> {
    if let Some(&bad) = ratios.iter().find(|ratio| !(0.0..1.0).contains(*ratio)) {
        let cure = "give ratios of at least 0 and below 1, such as 0.05 or 5%, with commas between them";
        return Err(Diagnostic::new(format!("--damping holds {}", number_text(bad)), cure));
    }
    if let Some(&bad) = periods.iter().find(|&&period| period != 0.0 && !PERIODS.contains(&period)) {
        return Err(Diagnostic::new(
            format!("--periods holds {}", number_text(bad)),
            format!("give periods in seconds: 0, or from {:e} to {:e}", PERIODS.start(), PERIODS.end()),
        ));
    }
    if ratios.len() * periods.len() > MOST_ROWS {
        let cause = format!("the table would have more than {MOST_ROWS} rows");
        return Err(Diagnostic::new(cause, "give fewer --periods, or fewer ratios of --damping"));
    }
    Ok(())
}

fn row(record: &Record, period: f64, damping: f64) -> [f64; 5] {
    if period == 0.0 {
        // A rigid oscillator moves with the ground.
        return [damping, 0.0, 0.0, 0.0, record.values.iter().fold(0.0, |peak, value| value.abs().max(peak))];
    }
    let (sd, omega) = (peak_displacement(record, period, damping), TAU / period);
    [damping, period, sd, omega * sd, omega * omega * sd]
}
