//! Tables that our own commands saved, which are drawn as their `--plot` would have been.

use std::path::Path;

use bs_diagnostic::Result;
use bs_formats::output::{Cell, Report, Statistic};
use bs_formats::table::Table;

use crate::names::grouped;
use crate::style::{ChartKind, Style};
use crate::{bands, reports, spectrum, sweep};

pub struct SavedReport {
    kind: Kind,
    report: Report,
}

enum Kind {
    Bands,
    Pushover,
    Response,
    Spectrum,
    Sweep { varied: usize, along: Option<String> },
}

impl SavedReport {
    /// With the results among `columns`. None for another table, or for an `x` that its picture cannot have.
    pub fn recognise(table: &Table, x: Option<usize>, columns: &[usize]) -> Option<SavedReport> {
        let names = Vec::from_iter(table.header.iter().map(String::as_str));
        let ends_in =
            |name: &str, ends: &[&str]| name.rsplit_once('.').is_some_and(|(_, end)| ends.contains(&end));
        // The inputs are the columns that come before the results.
        let (kind, inputs) = match names[..] {
            ["frequency", ref rest @ ..]
                if rest.iter().all(|name| ends_in(name, &["amplitude", "phase"])) =>
            {
                (Kind::Response, 1)
            }
            // Other columns that were picked out are drawn as they stand.
            ["u", "factor", ..] if columns == [1] || columns.len() + 1 == names.len() && columns[0] == 1 => {
                (Kind::Pushover, 1)
            }
            _ if bands::inputs(&names).is_some() => (Kind::Bands, bands::inputs(&names)?),
            _ if spectrum::inputs(&names).is_some() => (Kind::Spectrum, spectrum::inputs(&names)?),
            [ref rest @ .., "error"] => {
                let [varied, inputs] = sweep::inputs(&table.header[..rest.len()])?;
                (Kind::Sweep { varied, along: x.map(|x| table.header[x].clone()) }, inputs)
            }
            _ => return None,
        };
        let fits = |x: usize| match kind {
            Kind::Sweep { varied, .. } => x < varied,
            Kind::Bands => x == 0,
            _ => x + 1 == inputs,
        };
        let kept =
            Vec::from_iter((0..inputs).chain(columns.iter().copied().filter(|&column| column >= inputs)));
        if kept.len() == inputs || !x.is_none_or(fits) {
            return None;
        }
        // One style of line and band must suit every column.
        let statistics = grouped(kept[inputs..].iter().filter_map(|&column| Statistic::split(names[column])));
        let is_averaged = names[..inputs].iter().any(|name| name.ends_with(".count"));
        if is_averaged && statistics.iter().any(|(_, own)| *own != statistics[0].1) {
            return None;
        }
        let row = |row| {
            let cells = table.cells(row);
            let cell = |&column: &usize| {
                cells[column].number.map_or_else(|| Cell::Text(cells[column].text.to_string()), Cell::Number)
            };
            kept.iter().map(cell).collect()
        };
        let header = kept.iter().map(|&column| table.header[column].clone()).collect();
        Some(SavedReport { kind, report: Report { header, rows: (0..table.row_count()).map(row).collect() } })
    }

    /// Whether it is a run's kind of table too, with a row for each state of the model.
    pub fn has_states(&self) -> bool {
        matches!(self.kind, Kind::Pushover)
    }

    pub fn draw(&self, path: &Path, chart: Option<ChartKind>, style: &Style) -> Result<()> {
        match (&self.kind, chart) {
            (Kind::Sweep { along, .. }, _) => sweep::figure(&self.report, None, along.as_deref(), chart)?
                .with_log_axes(style)
                .save(path, "", style),
            (_, Some(chart)) => Err(chart.refuse("this table", "give the table of a run or a sweep")),
            (Kind::Bands, None) => bands::saved(path, &self.report, style),
            (Kind::Pushover, None) => reports::pushover(path, &self.report, None, "", style),
            (Kind::Response, None) => reports::response(path, &self.report, "", style),
            (Kind::Spectrum, None) => spectrum::saved(path, &self.report, style),
        }
    }
}
