//! A table of bodies, springs or points, as the model takes it.

use std::iter::zip;
use std::path::Path;

use bs_diagnostic::{Diagnostic, Result};
use bs_model::{Cell, Sheet};

use crate::message::{note, shown};
use crate::table::Table;
use crate::table::heading::has_unit;

/// `table` was read from `path`.
pub fn sheet_of(
    path: &Path,
    table: &Table,
    needs_header: bool,
    notes: &mut Vec<Diagnostic>,
) -> Result<Sheet> {
    let Some(header_line) = table.header_line.or_else(|| (!needs_header).then(|| table.line(0))) else {
        let cure = "name the columns in the first row, as in name,mass or from,to,k";
        return Err(table.refuse(0, "the table has no header", cure));
    };
    let rows = table.row_count();
    let keys = if table.header_line.is_some() {
        table.keys()
    } else {
        (1..=table.width()).map(|n| n.to_string()).collect()
    };
    let holds_names = Vec::from_iter(keys.iter().map(|key| Sheet::holds_names(key)));
    let mut columns = Vec::from_iter(keys.into_iter().map(|key| (key, Vec::with_capacity(rows))));
    for row in 0..rows {
        for (cell, ((_, cells), &is_name)) in zip(table.cells(row), zip(&mut columns, &holds_names)) {
            cells.push(match cell.number {
                Some(number) if !is_name => Cell::Number(number),
                _ if cell.text.is_empty() => Cell::Empty,
                _ => Cell::Text(cell.text.into_owned()),
            });
        }
    }
    note_what_is_dropped(path, table, notes);
    let indices = columns.iter().take_while(|(heading, cells)| is_index(heading, cells)).count();
    columns.drain(..indices);
    let lines = (0..rows).map(|row| table.line(row)).collect();
    Ok(Sheet { file: path.display().to_string(), header_line, lines, columns })
}

/// The row numbers that pandas and R save under no name, and that pandas reads back as `Unnamed: 0`.
fn is_index(heading: &str, cells: &[Cell]) -> bool {
    let counts = |cell: &Cell| matches!(cell, Cell::Number(number) if number.fract() == 0.0);
    (heading.is_empty() || heading.starts_with("unnamed: 0")) && cells.iter().all(counts)
}

pub(crate) fn note_what_is_dropped(path: &Path, table: &Table, notes: &mut Vec<Diagnostic>) {
    let with_units =
        Vec::from_iter(table.header.iter().filter(|name| has_unit(name)).map(|name| shown(name)));
    if !with_units.is_empty() {
        let cure = format!("check that the whole model agrees with {}", with_units.join(", "));
        notes.push(note(path, table.header_line, "units are not converted", &cure));
    }
    if table.totals_line.is_some() {
        let cause = "this row holds the sums of those above, and is left out";
        notes.push(note(path, table.totals_line, cause, "rename it if it is part of the model"));
    }
}
