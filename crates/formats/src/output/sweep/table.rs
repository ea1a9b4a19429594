//! Takes a sweep's rows in order, and writes them in batches.

use std::mem::take;
use std::path::Path;

use bs_diagnostic::{Diagnostic, Result};

use super::average::{Averager, SweepLayout};
use super::columns::{CaseRow, SweepColumns};
use super::journal::{Entry, Fingerprint};
use super::printed::Printed;
use super::saved::{KeptRow, Saved};
use super::spelling::{Format, Line};
use crate::output::report::{Cell, text_is_lost};
use crate::output::target::is_stream;

const FULL_BATCH: usize = 4 << 20;

/// Nothing is touched until the first row is flushed. Call `finish`, also when the sweep is cut short.
pub struct SweepTable {
    pub columns: SweepColumns,
    /// Set it if every case has the same columns. Only then can rows be printed before the last case.
    pub has_fixed_columns: bool,
    target: Target,
    format: Format,
    averager: Averager,
    /// With `--average`, how many cases it has had.
    averaged_cases: usize,
    lines: Vec<Line>,
    entries: Vec<Entry>,
    waiting_bytes: usize,
    has_rows: bool,
    has_text: bool,
}

enum Target {
    Saved(Saved),
    Printed(Printed),
}

impl SweepTable {
    /// Prints where there is no path.
    pub fn new(path: Option<&Path>, layout: SweepLayout, fingerprint: Fingerprint) -> Result<SweepTable> {
        let target = match path {
            Some(path) if !is_stream(path) => Target::Saved(Saved::open(path, fingerprint)?),
            _ => Target::Printed(Printed::new(path)),
        };
        Ok(SweepTable {
            columns: SweepColumns::new(layout),
            has_fixed_columns: false,
            target,
            format: Format::of(path),
            averager: Averager::default(),
            averaged_cases: 0,
            lines: Vec::new(),
            entries: Vec::new(),
            waiting_bytes: 0,
            has_rows: false,
            has_text: false,
        })
    }

    /// Whether it goes to a real file, with a journal beside it.
    pub fn is_saved(&self) -> bool {
        matches!(self.target, Target::Saved(_))
    }

    /// Goes on after the cases that the file has. `keep` gives the cells of each, or refuses it with a cause.
    /// Changes nothing.
    pub fn resume(&mut self, mut keep: impl FnMut(KeptRow) -> Result<Vec<Cell>, String>) -> Result<()> {
        let Target::Saved(saved) = &mut self.target else {
            return Err(Diagnostic::new("only a table in a real file can be resumed", "name one with --out"));
        };
        // Even with no row to add, the file may have a cut row to lose, or an .npy header that lags.
        if self.columns.layout.average.is_none() {
            self.has_rows = saved.resume(&mut self.columns, |row| keep(row).map(drop))? > 0;
            return Ok(());
        }
        let layout = self.columns.layout.clone();
        (self.averaged_cases, self.lines) = saved.resume_averages(&mut self.columns, |row| {
            let case = row.case;
            Ok(self.averager.add(&layout, case, &keep(row)?).map(|cells| self.format.line(&cells)))
        })?;
        self.has_rows = self.averaged_cases > 0;
        Ok(())
    }

    /// `files` is a digest of the case's tables and records. Returns the cells, as `SweepColumns::cells` does.
    pub fn add(&mut self, row: CaseRow, files: String) -> Vec<Cell> {
        let (case, error, known) =
            (row.case, row.outcome.as_ref().err().cloned(), self.columns.results.len());
        let cells = self.columns.cells(row);
        let columns = self.columns.results[known..].to_vec();
        let (row, figures) = match self.columns.layout.average {
            None => (self.add_line(&cells).digest(), None),
            // A case that Ctrl-C finds ahead of its turn will run again.
            Some(_) if case != self.averaged_cases => return cells,
            Some(_) => {
                self.averaged_cases += 1;
                if let Some(averages) = self.averager.add(&self.columns.layout, case, &cells) {
                    self.add_line(&averages);
                }
                let figures = &cells[self.columns.layout.inputs.len()..cells.len() - 1];
                let figures = Vec::from_iter(figures.iter().map(Cell::text)).join(",");
                (Line::of_text(&figures).digest(), Some(figures))
            }
        };
        self.waiting_bytes += size_of::<Entry>() + figures.as_ref().map_or(0, String::len);
        self.entries.push(Entry { case, row, figures, files, columns, error });
        self.has_rows = true;
        cells
    }

    fn add_line(&mut self, cells: &[Cell]) -> &Line {
        let line = self.format.line(cells);
        self.waiting_bytes += line.len() + size_of::<Line>();
        self.has_text |= cells.iter().any(|cell| matches!(cell, Cell::Text(_)));
        self.lines.push(line);
        &self.lines[self.lines.len() - 1]
    }

    pub fn has_waiting_rows(&self) -> bool {
        !self.entries.is_empty()
    }

    /// Whether so many rows wait that they should be flushed at once.
    pub fn is_full(&self) -> bool {
        self.waiting_bytes >= FULL_BATCH
    }

    /// After an error, neither flush nor finish it.
    pub fn flush(&mut self) -> Result<()> {
        // An .npy header counts the rows.
        self.write(self.has_fixed_columns && !self.columns.results.is_empty() && self.format == Format::Csv)
    }

    pub fn finish(&mut self, notes: &mut Vec<Diagnostic>) -> Result<()> {
        notes.extend((self.has_text && self.format == Format::Npy).then(text_is_lost));
        notes.extend(self.averager.note());
        if self.has_rows { self.write(true) } else { Ok(()) }
    }

    fn write(&mut self, header_is_known: bool) -> Result<()> {
        let (lines, entries) = (take(&mut self.lines), take(&mut self.entries));
        self.waiting_bytes = 0;
        match &mut self.target {
            Target::Saved(saved) => saved.write(&self.columns, &lines, &entries),
            Target::Printed(printed) => printed.write(&self.columns, &lines, header_is_known),
        }
    }
}
