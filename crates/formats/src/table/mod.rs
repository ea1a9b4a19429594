//! The one reader of tables: CSV and its kin as people save them, and `.npy`.

mod cells;
mod column;
mod decimal;
mod header;
pub(super) mod heading;
mod layout;
mod npy;
pub(super) mod number;
mod separator;
mod shape;
mod source;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::fmt::Display;
use std::path::Path;

use bs_diagnostic::number_text;
pub(super) use npy::SIGNATURE as NPY;
pub(super) use source::shown;

use self::cells::Separator;
use self::decimal::{DecimalMark, Evidence};
use self::layout::{Layout, Sheet};
use self::source::{Line, Source};
use super::text;
use bs_diagnostic::{Diagnostic, Result};

/// At least one row of data. Rows and columns count from 0, and leave out those that are wholly empty.
pub struct Table {
    /// One name a column, with its unit as in `mass (kg)`; or empty, where the file has no header.
    pub header: Vec<String>,
    pub header_line: Option<usize>,
    /// A last row of sums, which is left out.
    pub totals_line: Option<usize>,
    source: Source,
    separator: Separator,
    /// Empty for `.npy`.
    lines: Vec<Line>,
    /// Each row's cells up to its last filled one; not finite where a cell is no number.
    values: Vec<f64>,
    /// Where each row starts in `values`, and where the last ends.
    row_starts: Vec<u32>,
    /// Each column's place in the file.
    places: Vec<usize>,
}

pub struct Cell<'a> {
    /// Trimmed and unquoted; empty for an empty cell.
    pub text: Cow<'a, str>,
    pub number: Option<f64>,
}

impl Table {
    pub fn read(path: &Path) -> Result<Table> {
        match text::read_bytes(path)? {
            bytes if bytes.starts_with(NPY) => Table::from_npy(path, &bytes),
            bytes => Table::from_text(path, text::decode(path, bytes)?),
        }
    }

    pub(super) fn from_npy(path: &Path, bytes: &[u8]) -> Result<Table> {
        let matrix = npy::read(bytes).map_err(|cause| {
            Diagnostic::new(
                format!("cannot read {}: {cause}", path.display()),
                "save a matrix of floats with numpy.save",
            )
        })?;
        if matrix.values.is_empty() {
            return Err(no_rows(path));
        }
        Ok(Table {
            header: Vec::new(),
            header_line: None,
            totals_line: None,
            source: Source { path: path.to_owned(), text: String::new() },
            separator: Separator::Sign(','),
            lines: Vec::new(),
            row_starts: (0..=matrix.values.len() as u32).step_by(matrix.width).collect(),
            values: matrix.values,
            places: (0..matrix.width).collect(),
        })
    }

    pub(super) fn from_text(path: &Path, text: String) -> Result<Table> {
        let source = Source { path: path.to_owned(), text };
        let (comments, mut lines) = source.lines();
        let stated = lines.first().and_then(|line| separator::stated(source.text_of(line)));
        lines.drain(..usize::from(stated.is_some()));
        let separator = stated.map_or_else(|| separator::detect(&source, &lines), Ok)?;
        source.join_quoted(&mut lines, separator);
        lines.retain(|line| !separator.is_blank(source.text_of(line)));
        if lines.is_empty() {
            return Err(no_rows(path));
        }
        let sheet = Sheet { source: &source, separator, lines: &lines, comments: &comments };
        let layout = sheet.layout();
        if layout.data.is_empty() {
            return Err(no_rows(path));
        }
        if let Some(line) = sheet.overflowed_row(&layout) {
            return Err(source.refuse(
                line,
                "this row starts with ###, as a spreadsheet shows a number that is wider than its column",
                "widen the column and save it again; if the line is only a decoration, take it out",
            ));
        }
        lines.truncate(layout.data.end);
        lines.drain(..layout.data.start);
        let Layout { header, header_line, totals_line, .. } = layout;
        let (values, row_starts, places) = Default::default();
        let mut table =
            Table { header, header_line, totals_line, source, separator, lines, values, row_starts, places };
        let evidence = table.read_cells(DecimalMark::Point)?;
        if evidence.verdict(&table.source, separator)? == DecimalMark::Comma && evidence.has_doubt() {
            table.read_cells(DecimalMark::Comma)?;
        }
        table.fit_header()?;
        Ok(table)
    }

    fn read_cells(&mut self, mark: DecimalMark) -> Result<Evidence> {
        let mut evidence = Evidence::default();
        let mut is_used: Vec<bool> = self.header.iter().map(|name| !name.is_empty()).collect();
        self.values.clear();
        self.row_starts = vec![0];
        for line in &self.lines {
            let start = self.values.len();
            let cells = self.separator.split(self.source.text_of(line)).enumerate();
            for (place, cell) in cells.filter(|(_, cell)| !cell.is_empty()) {
                let reading =
                    number::read(&cell).inspect(|&reading| evidence.add(line.number, &cell, reading));
                if reading.is_none() && is_bracketed_number(&cell) {
                    let cause = format!("{} could be negative, as in accounts, or positive", shown(&cell));
                    return Err(self.source.refuse(
                        line.number,
                        cause,
                        "write it with a minus sign, or without brackets",
                    ));
                }
                self.values.resize(start + place, f64::NAN);
                self.values.push(reading.map_or(f64::NAN, |reading| mark.value(reading)));
                is_used.resize(is_used.len().max(place + 1), false);
                is_used[place] = true;
            }
            self.row_starts.push(self.values.len() as u32);
        }
        // Whatever stands beyond an empty column at the header's end is a note beside the table.
        if !self.header.is_empty() && is_used.get(self.header.len()) == Some(&false) {
            is_used.truncate(self.header.len());
        }
        self.places = (0..is_used.len()).filter(|&place| is_used[place]).collect();
        Ok(evidence)
    }

    /// A row that is wider than the header has slipped, so none of its cells can be trusted.
    fn fit_header(&mut self) -> Result<()> {
        let names = self.header.len();
        if names == 0 {
            return Ok(());
        }
        let named = self.places.partition_point(|&place| place < names);
        if let Some(row) = (0..self.row_count()).find(|&row| self.row_width(row) > named) {
            let cause =
                format!("this row has {} cells, but the header has {names}", self.row_values(row).len());
            let cure = match self.separator {
                Separator::Sign(',') => {
                    "name every column, write decimals with a point, and quote text that holds a comma"
                }
                _ => "name every column, or take out the extra cells",
            };
            return Err(self.refuse(row, cause, cure));
        }
        self.header = self.places.iter().map(|&place| std::mem::take(&mut self.header[place])).collect();
        Ok(())
    }

    pub fn row_count(&self) -> usize {
        self.row_starts.len() - 1
    }

    pub fn width(&self) -> usize {
        self.places.len()
    }

    /// The row's line in the file, from 1.
    pub fn line(&self, row: usize) -> usize {
        self.lines.get(row).map_or(row + 1, |line| line.number as usize)
    }

    /// One cell for each column.
    pub fn cells(&self, row: usize) -> Vec<Cell<'_>> {
        let mut texts: Vec<Cow<str>> = match self.lines.get(row) {
            Some(line) => self.separator.split(self.source.text_of(line)).collect(),
            None => self.row_values(row).iter().map(|&value| number_text(value).into()).collect(),
        };
        let cell = |(column, &place): (usize, &usize)| Cell {
            text: with_plain_spaces(texts.get_mut(place).map(std::mem::take).unwrap_or_default()),
            number: self.get(row, column),
        };
        self.places.iter().enumerate().map(cell).collect()
    }

    /// The cell's number, which is finite, if it holds one.
    pub fn get(&self, row: usize, column: usize) -> Option<f64> {
        self.row_values(row).get(self.places[column]).copied().filter(|value| value.is_finite())
    }

    /// The same, with a message for a cell that holds none.
    pub fn number(&self, row: usize, column: usize) -> Result<f64> {
        self.get(row, column).ok_or_else(|| {
            let (name, cells) = (self.column_name(column), self.cells(row));
            match &*cells[column].text {
                "" => self.refuse(
                    row,
                    format!("{name} has no value"),
                    "fill it in, or take out the row if the file was cut here",
                ),
                text => self.refuse(
                    row,
                    format!("{} in {name} is not a number", shown(text)),
                    "mend the value, or start the line with # if it is a remark",
                ),
            }
        })
    }

    /// A whole column, every cell of which must be a number.
    pub fn numbers(&self, column: usize) -> Result<Vec<f64>> {
        (0..self.row_count()).map(|row| self.number(row, column)).collect()
    }

    /// A message that points at the row.
    pub fn refuse(&self, row: usize, cause: impl Display, cure: impl Display) -> Diagnostic {
        self.source.refuse(self.line(row) as u32, cause, cure)
    }

    /// How many columns the row reaches.
    pub(super) fn row_width(&self, row: usize) -> usize {
        let cells = self.row_values(row).len();
        self.places.partition_point(|&place| place < cells)
    }

    /// All the text above the first row of data.
    pub(super) fn preamble(&self) -> &str {
        &self.source.text[..self.lines.first().map_or(0, |line| line.start as usize)]
    }

    /// Whether the last row stops without a line end, as it would in a cut file.
    pub(super) fn ends_in_mid_line(&self) -> bool {
        self.lines.last().is_some_and(|line| {
            line.start as usize + self.source.text_of(line).len() == self.source.text.len()
        })
    }

    /// Where only spaces separate cells, a title of the right number of words passes for a header.
    pub(super) fn is_spaced(&self) -> bool {
        self.separator == Separator::Space
    }

    fn row_values(&self, row: usize) -> &[f64] {
        &self.values[self.row_starts[row] as usize..self.row_starts[row + 1] as usize]
    }
}

fn no_rows(path: &Path) -> Diagnostic {
    Diagnostic::new(
        format!("{} has no rows of data", path.display()),
        "check that it is the right file, and whole",
    )
}

/// Nobody can see that two names differ by a no-break space.
fn with_plain_spaces(text: Cow<str>) -> Cow<str> {
    if text.contains('\u{a0}') { text.replace('\u{a0}', " ").into() } else { text }
}

fn is_bracketed_number(cell: &str) -> bool {
    cell.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).and_then(number::read).is_some()
}
