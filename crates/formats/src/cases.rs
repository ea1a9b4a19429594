//! The table of `sweep --cases`: a column for each parameter, and a row for each case.

use std::path::Path;

use bs_diagnostic::{Diagnostic, Result, number_text};

use crate::message::{note, refusal, shown};
use crate::sheet::note_what_is_dropped;
use crate::table::heading::name_and_unit;
use crate::table::{Cell, Table};

pub struct CaseTable {
    table: Table,
    /// The table's column for each of `names`, and whether that parameter is a number.
    columns: Vec<(usize, bool)>,
    /// As the model spells them.
    pub names: Vec<String>,
}

impl CaseTable {
    /// `known` has the name of each parameter, and whether it is a number. A table that is `given` needs no file.
    pub fn read(
        path: &Path,
        given: Option<Table>,
        known: &[(&str, bool)],
        notes: &mut Vec<Diagnostic>,
    ) -> Result<CaseTable> {
        let listed = Vec::from_iter(known.iter().map(|(name, _)| *name)).join(", ");
        let cure = format!("head each column with one of {listed}");
        let table = match given {
            Some(table) if table.header.iter().any(|heading| parameter(heading, known).is_some()) => {
                Some(table)
            }
            Some(_) => return Err(refusal(path, None, "no column is a parameter of the model", &cure)),
            None => Table::read_under_keys(path, |heading| parameter(heading, known).is_some())?,
        };
        let table =
            table.ok_or_else(|| refusal(path, None, "no row names a parameter of the model", &cure))?;
        let (mut columns, mut names) = (Vec::new(), Vec::<String>::new());
        for (column, heading) in table.header.iter().enumerate() {
            let refuse = |cause, cure: &str| Err(refusal(path, table.header_line, cause, cure));
            // pandas and R save the rows' numbers under no name.
            let is_index = names.is_empty() && (heading.is_empty() || heading.starts_with("Unnamed: 0"));
            match parameter(heading, known) {
                Some((name, _)) if names.iter().any(|earlier| earlier == name) => {
                    return refuse(format!("two columns give {name} a value"), "take one of them out");
                }
                Some((name, is_number)) => {
                    columns.push((column, is_number));
                    names.push(name.to_owned());
                }
                None if is_index && table.numbers(column).is_ok() => {}
                None if is_remark(&table, column, known) => {
                    let cause = format!(
                        "{} is no parameter of the model, and is left out",
                        table.column_name(column)
                    );
                    notes.push(note(path, table.header_line, cause, "to keep it, add it under [parameters]"));
                }
                None => {
                    let cause = format!("the model has no parameter {}", shown(heading));
                    return refuse(cause, &format!("{cure}; to keep a label, add it under [parameters]"));
                }
            }
        }
        note_what_is_dropped(path, &table, notes);
        Ok(CaseTable { table, columns, names })
    }

    pub fn row_count(&self) -> usize {
        self.table.row_count()
    }

    /// One for each of `names`, as `--set` would take it.
    pub fn values(&self, row: usize) -> Vec<String> {
        let cells = self.table.cells(row);
        let value = |Cell { text, number }: &Cell| match *number {
            // As written if that means the same, so that `007` can be part of a file's name.
            Some(number) if text.parse() != Ok(number) => number_text(number),
            _ => text.to_string(),
        };
        self.columns.iter().map(|&(column, _)| value(&cells[column])).collect()
    }

    /// Refuses a row with an empty cell, or with a date that would pass for arithmetic.
    pub fn check(&self, row: usize) -> Result<()> {
        let cells = self.table.cells(row);
        for (name, &(column, is_number)) in self.names.iter().zip(&self.columns) {
            let Cell { text, number } = &cells[column];
            if text.is_empty() {
                return Err(self.table.refuse(row, format!("{name} has no value"), "fill it in"));
            } else if is_number && number.is_none() && bs_model::Cell::is_date(text) {
                let cause = format!("{} is a date, where {name} needs a number", shown(text));
                return Err(self.table.refuse(
                    row,
                    cause,
                    "type it again, in a cell that is not formatted as a date",
                ));
            }
        }
        Ok(())
    }
}

/// The one with that very name, or else the only one that has it in another case or without its unit.
fn parameter<'a>(heading: &str, known: &[(&'a str, bool)]) -> Option<(&'a str, bool)> {
    let bare = heading.split(['(', '[']).next().unwrap_or_default().trim();
    let (lower, _) = name_and_unit(heading);
    let mut alike = known.iter().filter(|(name, _)| name.to_lowercase() == lower);
    let only = alike.next().filter(|_| alike.next().is_none());
    known.iter().find(|(name, _)| *name == bare && name.to_lowercase() == lower).or(only).copied()
}

/// A column without numbers, whose heading is no misspelt parameter.
fn is_remark(table: &Table, column: usize, known: &[(&str, bool)]) -> bool {
    let (heading, _) = name_and_unit(&table.header[column]);
    let is_near =
        |name: &str| strsim::damerau_levenshtein(&heading, &name.to_lowercase()) <= 1 + name.len() / 5;
    !known.iter().any(|(name, _)| is_near(name))
        && (0..table.row_count()).all(|row| table.get(row, column).is_none())
}
