//! The one reader of tables: CSV and its kin as people save them, and `.npy`.

mod cells;
mod decimal;
mod header;
pub(crate) mod heading;
mod keyed;
mod layout;
pub(crate) mod number;
mod separator;
mod shape;
mod source;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::fmt::Display;
use std::path::Path;

use bs_diagnostic::{Diagnostic, Result, number_text};
use bs_model::Sheet;
pub(crate) use cells::Separator;

use self::decimal::Evidence;
use self::layout::Layout;
use self::number::Reading;
use self::source::Source;
use crate::message::{refusal, shown};
use crate::output::{self, Report};
use crate::{npy, text};

/// At least one row of data. Rows and columns count from 0, and leave out those that are wholly empty.
pub struct Table {
    /// One name a column, with its unit as in `mass (kg)`; or empty, where the file has no header.
    pub header: Vec<String>,
    pub header_line: Option<usize>,
    /// A last row of sums, which is left out.
    pub totals_line: Option<usize>,
    /// Its rows are those of the data. A `.npy` has none.
    source: Source,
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
            bytes if bytes.starts_with(npy::SIGNATURE) => Table::from_npy(path, &bytes),
            bytes => Table::from_text(path, text::decode(path, bytes)?),
        }
    }

    pub(crate) fn from_npy(path: &Path, bytes: &[u8]) -> Result<Table> {
        let (width, values) = npy::read(bytes).map_err(|(cause, cure)| refusal(path, None, cause, cure))?;
        Ok(Table::from_numbers(path, Vec::new(), width, values))
    }

    /// The values come row by row.
    pub(crate) fn from_numbers(path: &Path, header: Vec<String>, width: usize, values: Vec<f64>) -> Table {
        let source = Source::new(path, String::new(), 1);
        let row_starts = (0..=values.len() as u32).step_by(width).collect();
        let places = (0..width).collect();
        Table { header, header_line: None, totals_line: None, source, values, row_starts, places }
    }

    /// A table that a program has made, which needs no guessing. Its header is on line 0, and every row counts.
    pub fn from_report(name: &Path, report: &Report) -> Result<Table> {
        let Report { header, rows } = report;
        let too_large = || refusal(name, None, "it is larger than 1 GiB", "give a smaller table");
        let numbers = rows.iter().flatten().map(output::Cell::number).collect::<Option<Vec<f64>>>();
        if let Some(numbers) = numbers.filter(|numbers| !numbers.is_empty()) {
            u32::try_from(numbers.len()).map_err(|_| too_large())?;
            return Ok(Table {
                header_line: Some(0),
                ..Table::from_numbers(name, header.clone(), header.len(), numbers)
            });
        }
        let spell = |cell: &output::Cell| match cell {
            output::Cell::Text(text) => {
                format!("\"{}\"", text.replace('"', "\"\"").replace(['\r', '\n'], " "))
            }
            output::Cell::Empty => "\"\"".into(),
            number => number.text(),
        };
        let text: String =
            rows.iter().map(|row| Vec::from_iter(row.iter().map(spell)).join(",") + "\n").collect();
        if text.len() as u64 > text::LARGEST_FILE {
            return Err(too_large());
        }
        let mut source = Source::new(name, text, 1);
        source.separator = Separator::Sign(',');
        let layout = Layout {
            header: header.clone(),
            header_line: Some(0),
            totals_line: None,
            data: 0..source.rows.len(),
        };
        Table::from_layout(layout, source)
    }

    /// Finds the separator, the header and the data by itself.
    pub(crate) fn from_text(path: &Path, text: String) -> Result<Table> {
        let mut source = Source::new(path, text, 1);
        if keyed::is_sweep(&source) {
            source.separate_by(Separator::Sign(','));
            let (header, header_line) = (source.cells(0), Some(source.rows[0].number as usize));
            let layout = Layout { header, header_line, totals_line: None, data: 1..source.rows.len() };
            return Table::from_layout(layout, source);
        }
        let stated = separator::take_stated(&mut source);
        source.separate_by(stated.map_or_else(|| separator::detect(&source), Ok)?);
        Table::from_layout(layout::find(&source), source)
    }

    /// For a header whose names are known. None if no line has one of them.
    pub(crate) fn read_under_keys(path: &Path, is_key: impl Fn(&str) -> bool) -> Result<Option<Table>> {
        let mut source = Source::new(path, text::decode(path, text::read_bytes(path)?)?, 1);
        let stated = separator::take_stated(&mut source);
        source.separate_by(stated.unwrap_or_else(|| keyed::separator(&source, &is_key)));
        let layout = keyed::header_row(&source, &is_key).map(|row| layout::under_header(&source, row));
        layout.map(|layout| Table::from_layout(layout::without_sums(&source, layout), source)).transpose()
    }

    /// Nothing but numbers, from `first_line` of a file whose format says where they are.
    pub(crate) fn from_rows(path: &Path, text: String, first_line: usize) -> Result<Table> {
        let mut source = Source::new(path, text, first_line as u32);
        source.separate_by(separator::detect(&source)?);
        Table::from_layout(layout::without_header(&source), source)
    }

    fn from_layout(layout: Layout, mut source: Source) -> Result<Table> {
        if layout.data.is_empty() {
            let cure = "check that it is the right file, and whole";
            return Err(refusal(&source.path, None, "it has no rows of data", cure));
        }
        layout::check_overflow(&source, &layout)?;
        let Layout { header, header_line, totals_line, data } = layout;
        source.rows.truncate(data.end);
        source.rows.drain(..data.start);
        let (values, row_starts, places) = Default::default();
        let mut table = Table { header, header_line, totals_line, source, values, row_starts, places };
        if table.read_cells(false)?.needs_comma(&table.source)? {
            table.read_cells(true)?;
        }
        if !table.header.is_empty() {
            table.fit_header()?;
        }
        Ok(table)
    }

    fn read_cells(&mut self, has_decimal_comma: bool) -> Result<Evidence> {
        let mut evidence = Evidence::default();
        let mut is_used: Vec<bool> = self.header.iter().map(|name| !name.is_empty()).collect();
        // Notes are written freely, and say nothing about how the numbers are.
        let holds_notes = Vec::from_iter(self.header.iter().map(|name| Sheet::heads_notes(name)));
        self.values.clear();
        self.row_starts = vec![0];
        for line in &self.source.rows {
            let start = self.values.len();
            let cells = self.source.separator.split(self.source.text_of(line)).enumerate();
            for (place, cell) in cells.filter(|(_, cell)| !cell.is_empty()) {
                let is_note = holds_notes.get(place) == Some(&true);
                let reading = number::read(&cell);
                if let Some(reading) = reading.filter(|_| !is_note) {
                    evidence.add(line.number, &cell, reading);
                }
                if reading.is_none() && !is_note && is_bracketed_number(&cell) {
                    let cause = format!("{} could be negative, as in accounts, or positive", shown(&cell));
                    let cure = "write it with a minus sign, or without brackets";
                    return Err(self.source.refuse(line.number, cause, cure));
                }
                self.values.resize(start + place, f64::NAN);
                let [with_point, with_comma] = reading.map_or([f64::NAN; 2], Reading::values);
                self.values.push(if has_decimal_comma { with_comma } else { with_point });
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
        let named = self.places.partition_point(|&place| place < names);
        if let Some(row) = (0..self.row_count()).find(|&row| self.row_width(row) > named) {
            let cause =
                format!("this row has {} cells, but the header has {names}", self.row_values(row).len());
            let cure = match self.source.separator {
                Separator::Sign(',') => "name every column, write decimals with a point, and quote commas",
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
        self.source.rows.get(row).map_or(row + 1, |line| line.number as usize)
    }

    /// One cell for each column.
    pub fn cells(&self, row: usize) -> Vec<Cell<'_>> {
        let mut texts: Vec<Cow<str>> = match self.source.rows.get(row) {
            Some(line) => self.source.separator.split(self.source.text_of(line)).collect(),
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
            let (name, text) = (self.column_name(column), self.text(row, column));
            if text.is_empty() {
                let cure = "fill it in, or take out the row if the file was cut here";
                return self.refuse(row, format!("{name} has no value"), cure);
            }
            let cure = match self.source.text.is_empty() {
                true => "replace the value, or leave its row out of the array",
                false => "mend the value, or start the line with # if it is a remark",
            };
            self.refuse(row, format!("{} in {name} is not a number", shown(&text)), cure)
        })
    }

    pub(crate) fn text(&self, row: usize, column: usize) -> Cow<'_, str> {
        self.cells(row).swap_remove(column).text
    }

    /// A whole column, every cell of which must be a number.
    pub fn numbers(&self, column: usize) -> Result<Vec<f64>> {
        (0..self.row_count()).map(|row| self.number(row, column)).collect()
    }

    /// The header in lower case and without units, to match against keys.
    pub fn keys(&self) -> Vec<String> {
        self.header.iter().map(|name| heading::name_and_unit(name).0).collect()
    }

    /// Finds a column by its name, in any case and with or without its unit, or by its number from 1.
    pub fn find_column(&self, wanted: &str) -> Result<usize> {
        let wanted = wanted.trim();
        let keys = self.keys();
        let lower = wanted.to_lowercase();
        let is_named = |&column: &usize| keys[column] == lower || self.header[column].to_lowercase() == lower;
        let mut matches = Vec::from_iter((0..keys.len()).filter(is_named));
        if matches.iter().any(|&column| self.header[column] == wanted) {
            matches.retain(|&column| self.header[column] == wanted);
        }
        let number = wanted.parse::<usize>().ok().filter(|number| (1..=self.width()).contains(number));
        let problem = match (&matches[..], number) {
            (&[column], _) => return Ok(column),
            (_, Some(number)) => return Ok(number - 1),
            ([], None) => "no column",
            (_, None) => "several columns",
        };
        let names: String = self.header.iter().take(12).map(|name| shown(name) + ", ").collect();
        let or = if names.is_empty() { "" } else { "or " };
        let cure = format!("give {names}{or}a number from 1 to {}", self.width());
        Err(refusal(&self.source.path, None, format!("it has {problem} {}", shown(wanted)), &cure))
    }

    pub fn column_name(&self, column: usize) -> String {
        match self.header.get(column).filter(|name| !name.is_empty()) {
            Some(name) => format!("column {}", shown(name)),
            None => format!("column {}", column + 1),
        }
    }

    /// A message that points at the row.
    pub fn refuse(&self, row: usize, cause: impl Display, cure: impl Display) -> Diagnostic {
        refusal(&self.source.path, Some(self.line(row)), cause, &cure.to_string())
    }

    /// How many columns the row reaches.
    pub(crate) fn row_width(&self, row: usize) -> usize {
        let cells = self.row_values(row).len();
        self.places.partition_point(|&place| place < cells)
    }

    /// How many columns a middling row reaches.
    pub(crate) fn usual_row_width(&self) -> usize {
        let mut widths = Vec::from_iter((0..self.row_count()).map(|row| self.row_width(row)));
        *widths.select_nth_unstable(self.row_count() / 2).1
    }

    /// How many cells there are up to the last filled one of each row.
    pub(crate) fn cell_count(&self) -> usize {
        (0..self.row_count()).map(|row| self.row_width(row)).sum()
    }

    pub(crate) fn numbers_in_reading_order(&self) -> impl Iterator<Item = f64> + Clone {
        let numbers_of = move |row| (0..self.row_width(row)).filter_map(move |column| self.get(row, column));
        (0..self.row_count()).flat_map(numbers_of)
    }

    /// All the text above the first row of data.
    pub(crate) fn preamble(&self) -> &str {
        &self.source.text[..self.source.rows.first().map_or(0, |line| line.start as usize)]
    }

    /// Whether the last row stops without a line end, as it would in a cut file.
    pub(crate) fn ends_in_mid_line(&self) -> bool {
        self.source.rows.last().is_some_and(|line| line.end as usize == self.source.text.len())
    }

    /// Where only spaces separate cells, a title of the right number of words passes for a header.
    pub(crate) fn is_spaced(&self) -> bool {
        self.source.separator == Separator::Space
    }

    fn row_values(&self, row: usize) -> &[f64] {
        &self.values[self.row_starts[row] as usize..self.row_starts[row + 1] as usize]
    }
}

/// Nobody can see that two names differ by a no-break space.
fn with_plain_spaces(text: Cow<str>) -> Cow<str> {
    if text.contains('\u{a0}') { text.replace('\u{a0}', " ").into() } else { text }
}

fn is_bracketed_number(cell: &str) -> bool {
    cell.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).and_then(number::read).is_some()
}
