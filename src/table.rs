//! The one type of result.

use std::path::Path;

use bs_formats::output::{Cell, Report};

use crate::diagnostic::{Diagnostic, Result};

/// Named columns of numbers or text, with the notes that came with them. Later releases may add columns.
#[derive(Clone, Debug)]
pub struct Table {
    report: Report,
    notes: Vec<Diagnostic>,
}

impl Table {
    pub(crate) fn new(report: Report, notes: Vec<bs_diagnostic::Diagnostic>) -> Table {
        Table { report, notes: notes.into_iter().map(Diagnostic).collect() }
    }

    /// The table that `work` makes, with the notes that it leaves.
    pub(crate) fn of(
        work: impl FnOnce(&mut Vec<bs_diagnostic::Diagnostic>) -> bs_diagnostic::Result<Report>,
    ) -> Result<Table> {
        let mut notes = Vec::new();
        Ok(Table::new(work(&mut notes).map_err(Diagnostic)?, notes))
    }

    /// The columns' names, in order.
    pub fn columns(&self) -> &[String] {
        &self.report.header
    }

    /// The length of each column.
    pub fn row_count(&self) -> usize {
        self.report.rows.len()
    }

    /// A column's numbers, with NaN for a cell that is empty or holds text.
    pub fn numbers(&self, column: &str) -> Result<Vec<f64>> {
        Ok(self.cells(column)?.map(|cell| cell.number().unwrap_or(f64::NAN)).collect())
    }

    /// A column as text. A number has the shortest form that reads back exactly.
    pub fn texts(&self, column: &str) -> Result<Vec<String>> {
        Ok(self.cells(column)?.map(Cell::text).collect())
    }

    /// What the command line would print as notes and warnings.
    pub fn notes(&self) -> &[Diagnostic] {
        &self.notes
    }

    /// Writes it as `--out` does: as NumPy's format, with NaN for text, if the name ends in `.npy`, and else as CSV.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.report.write(Some(path.as_ref()), &mut Vec::new()).map_err(Diagnostic)
    }

    fn cells(&self, column: &str) -> Result<impl Iterator<Item = &Cell>> {
        let place = self.columns().iter().position(|name| name == column).ok_or_else(|| {
            Diagnostic::bad_input(
                format!("the table has no column {column:?}"),
                "`columns` lists those it has",
            )
        })?;
        Ok(self.report.rows.iter().map(move |row| &row[place]))
    }
}
