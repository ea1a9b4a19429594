//! `bs-client spectrum`

use std::path::PathBuf;

use bs_diagnostic::{Diagnostic, Result, number_text};
use bs_formats::records::RecordOptions;
use bs_model::rounded;

use super::caller::Caller;
use super::list;
use super::targets::{TABLES, Targets};
use crate::reports::{SpectrumOptions, spectra};

/// Compute the response spectrum of a ground acceleration, or of several
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bs-client spectrum quake.at2 --damping 0.05 --periods 0:4:0.02 --plot spectrum.png
  bs-client spectrum *.at2 --damping 0.05 --periods 0:4:0.02 --statistics p16,p50,p84 --plot suite.png")]
pub(crate) struct Args {
    /// The record of the ground's acceleration, or several
    #[arg(value_name = "RECORD", required = true)]
    records: Vec<PathBuf>,
    /// The damping ratio, or several: 0.05 is 5%
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    damping: String,
    /// In seconds: a,b,c or FROM:TO:STEP
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    periods: String,
    /// Add the true peaks: sv, of the relative velocity, and sa, of the absolute acceleration
    #[arg(long)]
    absolute: bool,
    /// Add yield, the highest strength for a unit mass at which an elastoplastic oscillator reaches this ductility
    #[arg(long, value_name = "MU", allow_negative_numbers = true)]
    ductility: Option<f64>,
    /// List these over the records, in place of each one's rows: mean, std, sem, min, max, median, or a percentile such as p84
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    statistics: Option<Vec<String>>,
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

pub(crate) fn run(args: Args, mut caller: &dyn Caller) -> Result<()> {
    let Args { records, absolute, ductility, statistics, column, dt, unit, length_unit, targets, .. } = args;
    let options = SpectrumOptions {
        ratios: list::values(&args.damping)?.iter().map(|text| parse_ratio(text)).collect::<Result<_>>()?,
        periods: list::numbers(&args.periods)?,
        record: RecordOptions { column, dt, unit, length_unit, ..RecordOptions::acceleration() },
        absolute,
        ductility,
        statistics,
    };
    targets.check(TABLES, None, &records)?;
    let spectra = spectra(&records, &caller.given(), &options, &mut caller)?;
    if let Some(path) = &targets.plot {
        let (unit, title) = (Some(options.record.length_unit.as_str()), title(&records, &options));
        bs_plot::spectrum(
            path,
            &spectra.each,
            spectra.statistics.as_ref(),
            unit,
            &title,
            &targets.style.style(),
        )?;
    }
    targets.write(caller, &spectra.into_table())
}

fn title(records: &[PathBuf], options: &SpectrumOptions) -> String {
    let mut title = match (records, &options.ratios[..]) {
        ([only], [_]) => format!("{}: response spectrum", only.file_stem().unwrap_or_default().display()),
        ([only], _) => format!("{}: response spectra", only.file_stem().unwrap_or_default().display()),
        _ => format!("Response spectra of {} records", records.len()),
    };
    if let [ratio] = options.ratios[..] {
        title += &format!(", {}% damping", number_text(rounded(100.0 * ratio, 6)));
    }
    title.extend(
        options
            .ductility
            .map(|ductility| format!("; strength for a ductility of {}", number_text(ductility))),
    );
    title
}

fn parse_ratio(text: &str) -> Result<f64> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |percent| (percent, 100.0));
    number.trim().parse().map(|number: f64| number / whole).map_err(|_| {
        let cure = "give ratios such as 0.05 or 5%, with commas between them";
        Diagnostic::new(format!("--damping holds {text:?}"), cure)
    })
}
