//! `bs-client spectrum`

use std::f64::consts::TAU;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use bs_analysis::peak_displacement;
use bs_diagnostic::number_text;
use bs_model::rounded;
use bs_physics::Record;

use super::report::{TABLES, Targets, stem};
use crate::input::list;
use crate::tell;
use bs_diagnostic::{Diagnostic, Result};
use bs_formats::output::{Cell, Report};
use bs_formats::records::{self, Quantity, RecordOptions};

const PERIODS: RangeInclusive<f64> = 1e-9..=1e9;
const MOST_ROWS: usize = 1_000_000;

/// Compute the elastic response spectrum of a ground acceleration
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  bs-client spectrum quake.at2 --damping 0.05 --periods 0:4:0.02 --plot spectrum.png"
)]
pub(crate) struct Args {
    /// The record of the ground's acceleration
    record: PathBuf,
    /// The damping ratio, or several: 0.05 is 5%
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    damping: String,
    /// In seconds: a,b,c or FROM:TO:STEP
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    periods: String,
    /// The record's unit, such as g, m/s2 or gal, if its header has none
    #[arg(long, value_name = "U")]
    unit: Option<String>,
    /// The seconds between samples, if the record does not say
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    dt: Option<f64>,
    /// The column that holds the acceleration: a name, or a number from 1
    #[arg(long, value_name = "C")]
    column: Option<String>,
    /// The unit of length of the results: m, cm, mm, in or ft
    #[arg(long, value_name = "L", default_value = "m")]
    length_unit: String,
    #[command(flatten)]
    targets: Targets,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let (ratios, periods) = (ratios(&args.damping)?, periods(&args.periods)?);
    if ratios.len() * periods.len() > MOST_ROWS {
        let cause = format!("the table would have more than {MOST_ROWS} rows");
        return Err(Diagnostic::new(cause, "give fewer --periods, or fewer ratios of --damping"));
    }
    args.targets.check(TABLES, None, std::slice::from_ref(&args.record))?;
    let options = RecordOptions {
        column: args.column,
        dt: args.dt,
        unit: args.unit,
        wanted: Quantity::Acceleration,
        length_unit: args.length_unit,
    };
    let loaded = crate::with_notes(|notes| records::read(&args.record, &options, notes))?;
    tell(format_args!("note: {}: {}", args.record.display(), loaded.info));
    let cases = ratios.iter().flat_map(|&ratio| periods.iter().map(move |&period| (ratio, period)));
    let rows: Vec<[f64; 5]> = cases.map(|(ratio, period)| row(&loaded.record, period, ratio)).collect();
    if !rows.iter().flatten().all(|value| value.is_finite()) {
        let cause = format!("{}: the response to it is too large to compute", args.record.display());
        return Err(Diagnostic::new(cause, "check its unit and its times"));
    }
    // A lone damping ratio gets no column.
    let first = usize::from(ratios.len() == 1);
    let report = Report {
        header: ["damping", "period", "sd", "psv", "psa"].map(String::from)[first..].into(),
        rows: rows.into_iter().map(|row| row.map(Cell::Number)[first..].into()).collect(),
    };
    if let Some(path) = &args.targets.plot {
        let subject = match ratios[..] {
            [ratio] => format!("spectrum, {}% damping", number_text(rounded(100.0 * ratio, 6))),
            _ => "spectra".into(),
        };
        let title = format!("{}: response {subject}", stem(&args.record));
        bs_plot::spectrum(path, &report, Some(&options.length_unit), &title, &args.targets.style.style())?;
    }
    crate::with_notes(|notes| report.write(args.targets.out.as_deref(), notes))
}

fn ratios(list: &str) -> Result<Vec<f64>> {
    let read = |text: &String| {
        let (number, whole) = text.strip_suffix('%').map_or((&text[..], 1.0), |percent| (percent, 100.0));
        let ratio = number.trim().parse::<f64>().ok().map(|number| number / whole);
        ratio.filter(|ratio| (0.0..1.0).contains(ratio)).ok_or_else(|| {
            let cure = "give ratios of at least 0 and below 1, such as 0.05 or 5%, with commas between them";
            Diagnostic::new(format!("--damping holds {text:?}"), cure)
        })
    };
    list::values(list)?.iter().map(read).collect()
}

fn periods(text: &str) -> Result<Vec<f64>> {
    let periods = list::numbers(text)?;
    match periods.iter().find(|&&period| period != 0.0 && !PERIODS.contains(&period)) {
        Some(&bad) => Err(Diagnostic::new(
            format!("--periods holds {}", number_text(bad)),
            format!("give periods in seconds: 0, or from {:e} to {:e}", PERIODS.start(), PERIODS.end()),
        )),
        None => Ok(periods),
    }
}

fn row(record: &Record, period: f64, damping: f64) -> [f64; 5] {
    if period == 0.0 {
        // A rigid oscillator moves with the ground.
        return [damping, 0.0, 0.0, 0.0, record.values.iter().fold(0.0, |peak, value| value.abs().max(peak))];
    }
    let (sd, omega) = (peak_displacement(record, period, damping), TAU / period);
    [damping, period, sd, omega * sd, omega * omega * sd]
}
