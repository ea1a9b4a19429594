//! `bs-client plot`: the picture of a saved table.

use std::collections::HashSet;
use std::path::PathBuf;

use bs_diagnostic::{Diagnostic, Result};
use bs_formats::output::check_targets;
use bs_formats::records;
use bs_formats::table::Table;
use bs_plot::{ChartKind, SavedReport, Style};

use super::caller::Caller;
use super::style::{StyleArgs, chart_among};

/// Draw a saved table
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bs-client plot run.csv --out run.png
  bs-client plot run.csv --x b1.u --columns b1.v --out portrait.svg
  bs-client plot run.csv --fourier --out spectrum.png
  bs-client plot once-a-period.csv --x b1.u --columns b1.v --points --out section.png")]
pub(crate) struct Args {
    /// CSV, as bs-client or a spreadsheet saves it, .npy, or an earthquake record
    table: PathBuf,
    /// The picture: .png or .svg
    #[arg(long, visible_alias = "plot", value_name = "PICTURE")]
    out: PathBuf,
    /// The columns to draw, by name or by number from 1; * matches any part of a name [default: all]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    columns: Vec<String>,
    /// The column on the horizontal axis, as for a phase portrait or a hysteresis loop [default: time, else the first]
    #[arg(long, value_name = "COLUMN")]
    x: Option<String>,
    /// Mark each row with a dot, and draw no lines, as for a Poincaré section
    #[arg(long)]
    points: bool,
    /// Draw this kind of chart
    #[arg(long, value_name = "KIND", conflicts_with = "points", value_parser = chart_among(&[ChartKind::Hysteresis, ChartKind::Profile, ChartKind::Ida]))]
    chart: Option<ChartKind>,
    /// Draw each column's amplitude against frequency. The rows must be evenly spaced
    #[arg(long, conflicts_with_all = ["points", "chart"])]
    fourier: bool,
    #[command(flatten)]
    style: StyleArgs,
}

pub(crate) fn run(args: Args, caller: &dyn Caller) -> Result<()> {
    check_targets(&[("--out", &args.out, bs_plot::EXTENSIONS)], std::slice::from_ref(&args.table))?;
    let table = caller.given().table(&args.table).unwrap_or_else(|| records::unwrapped(&args.table))?;
    let x = match &args.x {
        Some(name) => Some(table.find_column(name)?),
        None if args.chart.is_some() => time_column(&table),
        None => (table.width() > 1).then(|| time_column(&table).unwrap_or(0)),
    };
    let columns = if args.columns.is_empty() {
        unasked_columns(&table, x)
    } else {
        asked_columns(&table, &args.columns, x)?
    };
    let columns: Vec<usize> = columns.into_iter().filter(|&column| has_numbers(&table, column)).collect();
    if columns.is_empty() {
        let cause = format!("{} has no column of numbers to draw", args.table.display());
        return Err(Diagnostic::new(
            cause,
            "check that it is the right file, and the choice of --x and --columns",
        ));
    }
    if args.fourier {
        let is_time = x.is_some() && x == time_column(&table);
        return bs_plot::fourier(&args.out, &table, (x, is_time), &columns, &args.style.style());
    }
    note_first_gap(caller, &table, x.filter(|&x| has_numbers(&table, x)).iter().chain(&columns).copied());
    // The file's name stays out of the picture, so that equal tables give equal pictures.
    let (out, style) = (&args.out, &args.style.style());
    let report = SavedReport::recognise(&table, x.filter(|_| args.x.is_some()), &columns);
    let report = report.filter(|report| !args.points && (args.chart.is_none() || !report.has_states()));
    match (report, args.chart) {
        (Some(report), chart) => report.draw(out, chart, style),
        (None, None) => {
            let style =
                Style { log_x: style.log_x || x.is_some_and(|x| is_by_decade(&table, x)), ..style.clone() };
            bs_plot::table(out, &table, x, &columns, args.points, &style)
        }
        (None, Some(chart @ (ChartKind::State | ChartKind::SpaceTime))) => {
            Err(chart.refuse("a table", "give it to run"))
        }
        (None, Some(chart @ ChartKind::Ida)) => Err(chart.refuse(
            "these columns",
            "give the CSV file of a sweep, with figures as --columns and a parameter as --x",
        )),
        (None, Some(chart)) if args.x.is_some() => Err(chart.refuse("--x", "leave one of them out")),
        (None, Some(ChartKind::Hysteresis)) => bs_plot::table_hysteresis(out, &table, &columns, style),
        (None, Some(ChartKind::Profile)) => bs_plot::table_profile(out, &table, &columns, style),
    }
}

/// A capital T may be a temperature or a period.
fn time_column(table: &Table) -> Option<usize> {
    table
        .keys()
        .iter()
        .zip(&table.header)
        .position(|(key, name)| key == "time" || (key == "t" && name.starts_with('t')))
}

/// An `.npy` file has no names, and its first column is the time.
fn is_by_decade(table: &Table, x: usize) -> bool {
    let is_time = time_column(table) == Some(x) || table.header.is_empty() && x == 0;
    is_time && bs_plot::is_by_decade((0..table.row_count()).map(|row| table.get(row, x).unwrap_or(f64::NAN)))
}

/// All but the horizontal axis, and but time, which nobody wants against a displacement.
fn unasked_columns(table: &Table, x: Option<usize>) -> Vec<usize> {
    let left_out = [x, x.and(time_column(table))];
    (0..table.width()).filter(|&column| !left_out.contains(&Some(column))).collect()
}

fn asked_columns(table: &Table, patterns: &[String], x: Option<usize>) -> Result<Vec<usize>> {
    let mut columns = Vec::new();
    for pattern in patterns.iter().map(|pattern| pattern.trim()) {
        let fits =
            |&column: &usize| bs_model::matches(pattern, table.header.get(column).map_or("", String::as_str));
        let matching: Vec<usize> = unasked_columns(table, x).into_iter().filter(fits).collect();
        if pattern.contains('*') && !matching.is_empty() {
            columns.extend(matching);
            continue;
        }
        let column = table.find_column(pattern)?;
        if !has_numbers(table, column) {
            return Err(table.refuse(
                0,
                format!("column {pattern:?} holds no numbers"),
                "choose another with --columns",
            ));
        }
        columns.push(column);
    }
    let mut seen = HashSet::new();
    columns.retain(|&column| seen.insert(column));
    Ok(columns)
}

fn has_numbers(table: &Table, column: usize) -> bool {
    (0..table.row_count()).any(|row| table.get(row, column).is_some())
}

/// A gap in a line is easily missed, so say that there is one.
fn note_first_gap(caller: &dyn Caller, table: &Table, columns: impl Iterator<Item = usize> + Clone) {
    let mut rows =
        (0..table.row_count()).filter(|&row| columns.clone().any(|column| table.get(row, column).is_none()));
    if let Some(first) = rows.next() {
        let (line, count) = (table.line(first), rows.count() + 1);
        let cause =
            format!("cells without a number are left as gaps (rows: {count}, the first on line {line})");
        caller.note(Diagnostic::note(cause, ""));
    }
}
