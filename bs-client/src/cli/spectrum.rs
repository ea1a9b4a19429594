//! `bs-client spectrum`

use std::path::PathBuf;

use bs_diagnostic::{Diagnostic, Result, number_text};
use bs_formats::records::RecordOptions;
use bs_model::rounded;

use super::console::Console;
use super::list;
use super::targets::{TABLES, Targets};
use crate::reports::{SpectrumOptions, spectrum};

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
    let Args { record: file, column, dt, unit, length_unit, targets, .. } = args;
    let options = SpectrumOptions {
        ratios: list::values(&args.damping)?.iter().map(|text| parse_ratio(text)).collect::<Result<_>>()?,
        periods: list::numbers(&args.periods)?,
        record: RecordOptions { column, dt, unit, length_unit, ..RecordOptions::acceleration() },
    };
    targets.check(TABLES, None, std::slice::from_ref(&file))?;
    let table = spectrum(&file, &options, &mut Console)?;
    if let Some(path) = &targets.plot {
        let subject = match options.ratios[..] {
            [ratio] => format!("spectrum, {}% damping", number_text(rounded(100.0 * ratio, 6))),
            _ => "spectra".into(),
        };
        let title = format!("{}: response {subject}", file.file_stem().unwrap_or_default().display());
        bs_plot::spectrum(path, &table, Some(&options.record.length_unit), &title, &targets.style.style())?;
    }
    targets.write(&table)
}

fn parse_ratio(text: &str) -> Result<f64> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |percent| (percent, 100.0));
    number.trim().parse().map(|number: f64| number / whole).map_err(|_| {
        let cure = "give ratios such as 0.05 or 5%, with commas between them";
        Diagnostic::new(format!("--damping holds {text:?}"), cure)
    })
}
