//! Response spectra: of one record, or of a set with its spread.

use std::path::Path;

use bs_diagnostic::{Diagnostic, Result};
use bs_formats::output::{Cell, Report, Statistic};

use crate::figure::numbers::rounded;
use crate::figure::{Axis, FEW_POINTS, Figure, Panel, Series};
use crate::names::grouped;
use crate::spread::{Curve, Members, Spread};
use crate::style::Style;

/// Each column, with its label and what follows the unit of length.
const ORDINATES: [(&str, &str, &str); 6] = [
    ("sd", "Sd", ""),
    ("psv", "PSV", "/s"),
    ("psa", "PSA", "/s²"),
    ("sv", "Sv", "/s"),
    ("sa", "Sa", "/s²"),
    ("yield", "yield / mass", "/s²"),
];
const USUAL_STATISTICS: [Statistic; 3] =
    [Statistic::Percentile(16.0), Statistic::Median, Statistic::Percentile(84.0)];

/// How many columns come before the results, if the header is one that `spectrum` writes.
pub(crate) fn inputs(header: &[&str]) -> Option<usize> {
    let period = header.iter().position(|name| *name == "period")?;
    let is_ordinate = |name: &&str| ORDINATES.iter().any(|known| known.0 == ordinate(name));
    let (before, after) = (&header[..period], &header[period + 1..]);
    let is_alike = |name: &&str| name.contains('.') == after[0].contains('.');
    let has_records = matches!(before, ["record"] | ["record", "damping"]);
    let fits = after.len() >= 3 && after.iter().all(is_ordinate) && after.iter().all(is_alike);
    (fits && (matches!(before, [] | ["damping"]) || has_records && !after[0].contains('.')))
        .then_some(period + 1)
}

fn ordinate(heading: &str) -> &str {
    Statistic::split(heading).map_or(heading, |(name, _)| name)
}

/// A panel for each result, with a curve for each damping ratio. `each` has the rows of every record. A set of records
/// is drawn with its `statistics`, or else with its median and its 16th and 84th percentiles.
pub fn spectrum(
    path: &Path,
    each: &Report,
    statistics: Option<&Report>,
    length_unit: Option<&str>,
    title: &str,
    style: &Style,
) -> Result<()> {
    let each = Table::new(each);
    let figure = if each.report.header[0] == "record" {
        let usual = || Statistic::over_records(each.report, each.period + 1, &USUAL_STATISTICS);
        Table::new(&statistics.cloned().unwrap_or_else(usual)).with_spread(Some(&each), length_unit)
    } else {
        let panel = |column: usize| {
            let lines = each.by_damping().into_iter().map(|(name, rows)| each.line(&name, &rows, column));
            each.panel(&each.report.header[column], length_unit, lines.collect())
        };
        arrange((each.period + 1..each.report.header.len()).map(panel).collect())
    };
    figure.with_log_axes(style).save(path, title, style)
}

/// A table for which `inputs` has an answer.
pub(crate) fn saved(path: &Path, report: &Report, style: &Style) -> Result<()> {
    let table = Table::new(report);
    if Statistic::split(&report.header[table.period + 1]).is_some() {
        table.with_spread(None, None).with_log_axes(style).save(path, "", style)
    } else if report.header[0] == "record" && !table.has_alike_records() {
        let cure = "keep the same rows for each record, or draw the columns as they stand with --points";
        Err(Diagnostic::new("the records do not all have the same periods, so they have no median", cure))
    } else {
        spectrum(path, report, None, None, "", style)
    }
}

fn arrange(panels: Vec<Panel>) -> Figure {
    if panels.len() <= 3 {
        return Figure::grid(panels, 1);
    }
    let mut figure = Figure::grid(panels, 2).with_one_legend_a_row();
    figure.page[0] = 1100.0;
    figure
}

type Rows<'a> = Vec<&'a Vec<Cell>>;

struct Table<'a> {
    report: &'a Report,
    /// Its column, which is the last before the results.
    period: usize,
}

impl<'a> Table<'a> {
    fn new(report: &'a Report) -> Table<'a> {
        Table { report, period: report.header.iter().position(|name| name == "period").unwrap_or(0) }
    }

    /// In the order of their periods.
    fn by_damping(&self) -> Vec<(String, Rows<'a>)> {
        let column = self.report.header.iter().position(|name| name == "damping");
        let name = |row: &[Cell]| Some(format!("{}% damping", rounded(100.0 * row[column?].number()?, 6)));
        let mut families = grouped(self.report.rows.iter().map(|row| (name(row).unwrap_or_default(), row)));
        for (_, rows) in &mut families {
            rows.sort_by(|a, b| number(&a[self.period]).total_cmp(&number(&b[self.period])));
        }
        families
    }

    fn by_record(&self) -> impl Iterator<Item = &'a [Vec<Cell>]> + use<'a> {
        self.report.rows.chunk_by(|a, b| a[0] == b[0])
    }

    fn has_alike_records(&self) -> bool {
        let inputs = |rows: &'a [Vec<Cell>]| Vec::from_iter(rows.iter().map(|row| &row[1..=self.period]));
        let first = self.by_record().next().map(inputs);
        self.by_record().all(|rows| Some(inputs(rows)) == first)
    }

    fn line(&self, name: &str, rows: &[&Vec<Cell>], column: usize) -> Series {
        Series::sorted(
            name,
            rows.iter().map(|row| [number(&row[self.period]), number(&row[column])]).collect(),
        )
    }

    fn members(&self, ordinate: &str) -> Option<Members> {
        let column = self.report.header.iter().position(|name| name == ordinate)?;
        let lines = self.by_record().map(|rows| self.line("", &Vec::from_iter(rows), column).points);
        Some(Members { noun: "record".into(), lines: lines.collect() })
    }

    /// For a table of statistics.
    fn with_spread(&self, each: Option<&Table>, length_unit: Option<&str>) -> Figure {
        let split = |(column, heading): (usize, &'a String)| {
            Statistic::split(heading).map(|(ordinate, statistic)| (ordinate, (statistic, column)))
        };
        let (families, mut note) = (self.by_damping(), None);
        let panel = |(ordinate, columns): (&str, Vec<(Statistic, usize)>)| {
            let spread = Spread::of(&Vec::from_iter(columns.iter().map(|column| column.0)));
            let curve = |(name, rows): &(String, Rows)| {
                let levels = rows.iter().map(|row| (number(&row[self.period]), spread.level(row, &columns)));
                Curve { name: name.clone(), levels: levels.collect(), is_joined: true }
            };
            note = spread.note(families.len());
            let members = each.and_then(|each| each.members(ordinate));
            self.panel(ordinate, length_unit, spread.series(families.iter().map(curve).collect(), members))
        };
        let ordinates = grouped(self.report.header.iter().enumerate().filter_map(split));
        let mut figure = arrange(ordinates.into_iter().map(panel).collect());
        figure.notes.extend(note);
        figure
    }

    fn panel(&self, ordinate: &str, length_unit: Option<&str>, series: Vec<Series>) -> Panel {
        let (_, name, per_time) = ORDINATES.into_iter().find(|known| known.0 == ordinate).unwrap_or_default();
        let label = length_unit.map_or(name.into(), |length| format!("{name} ({length}{per_time})"));
        let tight = self.report.rows.len() > FEW_POINTS * self.by_damping().len();
        Panel::new(Axis { tight, ..Axis::new("period (s)") }, Axis::from_zero(label), series)
    }
}

fn number(cell: &Cell) -> f64 {
    cell.number().unwrap_or(f64::NAN)
}
