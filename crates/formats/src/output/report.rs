//! Small tables that are written all at once.

use std::path::Path;

use bs_diagnostic::{Diagnostic, Result, number_text, push_number};

use super::atomic::write_to;
use super::csv;
use super::target::has_extension;
use crate::npy;

#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Number(f64),
    Text(String),
    Empty,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    pub header: Vec<String>,
    /// Each is as long as the header.
    pub rows: Vec<Vec<Cell>>,
}

impl Cell {
    pub fn number(&self) -> Option<f64> {
        match self {
            Cell::Number(value) => Some(*value),
            Cell::Text(_) | Cell::Empty => None,
        }
    }

    pub fn text(&self) -> String {
        match self {
            Cell::Number(value) => number_text(*value),
            Cell::Text(text) => text.clone(),
            Cell::Empty => String::new(),
        }
    }
}

pub(super) fn text_is_lost() -> Diagnostic {
    Diagnostic::note(".npy holds only numbers, so text is written as NaN", ".csv would keep it")
}

pub(super) fn push_cell(text: &mut Vec<u8>, cell: &Cell) {
    match cell {
        Cell::Number(value) => push_number(text, *value),
        Cell::Text(words) => csv::push_text(text, words),
        Cell::Empty => {}
    }
}

impl Report {
    /// As `.npy` if the path says so, else as CSV; to standard output where there is no path.
    pub fn write(&self, path: Option<&Path>, notes: &mut Vec<Diagnostic>) -> Result<()> {
        if path.is_some_and(|path| has_extension(path, "npy")) {
            let cells = self.rows.iter().flatten();
            if cells.clone().any(|cell| matches!(cell, Cell::Text(_))) {
                notes.push(text_is_lost());
            }
            let values = cells.map(|cell| cell.number().unwrap_or(f64::NAN));
            return write_to(path, |out| npy::write(out, (self.rows.len(), self.header.len()), values));
        }
        write_to(path, |out| out.write_all(&self.csv()))
    }

    fn csv(&self) -> Vec<u8> {
        let mut text = Vec::new();
        csv::push_header(&mut text, &self.header);
        for row in &self.rows {
            csv::push_row(&mut text, row, push_cell);
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text() {
        let text = |text: &str| Cell::Text(text.into());
        let report = Report {
            header: ["a,b", "c", "d"].map(String::from).into(),
            rows: vec![
                vec![Cell::Number(-0.0), Cell::Empty, text("say \"no\"\ntwice")],
                vec![text("=1+1"), text("-2.5"), text("@sum(1,2)")],
            ],
        };
        let expected = "\"a,b\",c,d\n0,,\"say \"\"no\"\"\ntwice\"\n'=1+1,-2.5,\"'@sum(1,2)\"\n";
        assert_eq!(String::from_utf8(report.csv()).unwrap(), expected);
    }
}
