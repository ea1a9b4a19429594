//! Pictures of a sweep.

mod ida;
mod results;
mod storeys;
mod trends;

use std::path::Path;

use bs_diagnostic::Result;
use bs_formats::output::{Report, SweepReports};

pub use self::ida::check_ida;
use self::results::Results;
pub(crate) use self::results::inputs;
use crate::figure::Figure;
use crate::style::{ChartKind, Style};

pub fn sweep(
    path: &Path,
    reports: &SweepReports,
    chart: Option<ChartKind>,
    title: &str,
    style: &Style,
) -> Result<()> {
    let table = reports.averaged.as_ref().unwrap_or(&reports.cases);
    let cases = reports.averaged.as_ref().filter(|_| chart.is_some()).map(|_| &reports.cases);
    figure(table, cases, None, chart)?.with_log_axes(style).save(path, title, style)
}

/// `cases` are those that the `table` has averages of. `along` chooses the parameter that the curves follow.
pub(crate) fn figure(
    table: &Report,
    cases: Option<&Report>,
    along: Option<&str>,
    chart: Option<ChartKind>,
) -> Result<Figure> {
    let (results, cases) = (Results::new(table), cases.map(Results::new));
    let mut figure = match chart {
        None => trends::figure(&results, along),
        Some(ChartKind::Ida) => ida::figure(&results, cases.as_ref(), along)?,
        Some(ChartKind::Profile) if along.is_none() => storeys::figure(&results, cases.as_ref())?,
        Some(ChartKind::Profile) => return Err(ChartKind::Profile.refuse("--x", "leave one of them out")),
        Some(chart) => return Err(chart.refuse("a sweep's table", "give the table of a run")),
    };
    figure.notes.extend(results.notes());
    Ok(figure)
}
