//! Picking a record's samples out of its table: one column, or rows that run on like lines of text.

use super::Reader;
use bs_diagnostic::Result;

pub(super) struct Series {
    /// In seconds, and increasing.
    pub(super) times: Option<Vec<f64>>,
    pub(super) values: Vec<f64>,
    pub(super) heading: Option<String>,
}

impl Reader<'_> {
    pub(super) fn series(&self) -> Result<Series> {
        self.check_not_in_rows()?;
        let time = self.time_column()?;
        let mut series = if self.is_wrapped(time)? {
            Series { times: None, values: self.wrapped_values()?, heading: None }
        } else if self.holds_wrapped_pairs() {
            let (times, values) =
                self.wrapped_values()?.chunks_exact(2).map(|pair| (pair[0], pair[1])).unzip();
            Series { times: Some(times), values, heading: None }
        } else {
            self.column_series(time)?
        };
        self.check_count(&mut series)?;
        if series.values.len() < 2 {
            let cause = "a record needs at least two samples";
            return Err(self.table.refuse(0, cause, "check that the file is whole"));
        }
        Ok(series)
    }

    /// Whether the samples surely run on from row to row.
    pub(super) fn runs_on(&self) -> bool {
        matches!(self.time_column().and_then(|time| self.is_wrapped(time)), Ok(true))
            || self.holds_wrapped_pairs()
    }

    pub(super) fn numbers_in_reading_order(&self) -> impl Iterator<Item = f64> + Clone {
        let table = self.table;
        let numbers_of =
            move |row| (0..table.row_width(row)).filter_map(move |column| table.get(row, column));
        (0..table.row_count()).flat_map(numbers_of)
    }

    fn cell_count(&self) -> usize {
        (0..self.table.row_count()).map(|row| self.table.row_width(row)).sum()
    }

    fn usual_row_width(&self) -> usize {
        let mut widths: Vec<usize> =
            (0..self.table.row_count()).map(|row| self.table.row_width(row)).collect();
        let middle = widths.len() / 2;
        *widths.select_nth_unstable(middle).1
    }

    /// A few long rows, of which the first holds the times.
    fn check_not_in_rows(&self) -> Result<()> {
        let (table, rows, width) = (self.table, self.table.row_count(), self.table.width());
        let first_row = (0..width).filter_map(|column| table.get(0, column));
        let is_turned = self.header.is_empty()
            && self.preamble.count.is_none()
            && rows > 1
            && first_row.clone().count() > 2 * rows
            && table.row_width(rows - 1) == width
            && first_row.is_sorted_by(|earlier, later| earlier < later)
            && !self.numbers_in_reading_order().is_sorted();
        let cure = "turn the rows into columns; if it does not, add a header row";
        if is_turned { Err(table.refuse(0, "the time seems to run along this row", cure)) } else { Ok(()) }
    }

    fn is_wrapped(&self, time: Option<usize>) -> Result<bool> {
        // In fewer rows than this, samples may rise by chance.
        const SURE_OF_TIME: usize = 12;
        let (rows, width, cells) = (self.table.row_count(), self.table.width(), self.cell_count());
        let count = self.preamble.count.as_ref().map(|count| count.value);
        let has_columns = match count {
            _ if (1..width).all(|column| !self.is_numeric(column)) => true,
            Some(count) if count == cells => time.is_some() && rows >= SURE_OF_TIME,
            Some(count) => time.is_some() || count == rows || !self.header.is_empty(),
            None => time.is_some() || self.options.column.is_some() || !self.header.is_empty(),
        };
        // Two columns with a short last row are far more often a cut file than wrapped samples.
        let looks_wrapped =
            count.is_some() || rows == 1 || width > 2 && self.table.row_width(rows - 1) < width;
        if has_columns || looks_wrapped {
            return Ok(!has_columns);
        }
        let cause = format!(
            "these {width} columns could be one series that runs on from row to row, or one series each\n  \
             no header names them, and the first does not rise as time would"
        );
        let cure =
            format!("for one series, add a first line NPTS={cells}; else set column, or add a header row");
        Err(self.table.refuse(0, cause, cure))
    }

    /// Several pairs of time and value on each line.
    fn holds_wrapped_pairs(&self) -> bool {
        let (times, width) = (self.numbers_in_reading_order().step_by(2), self.table.width());
        self.header.is_empty()
            && self.options.column.is_none()
            && width >= 4
            && width.is_multiple_of(2)
            && self.cell_count().is_multiple_of(2)
            && times.is_sorted_by(|earlier, later| earlier < later)
    }

    fn wrapped_values(&self) -> Result<Vec<f64>> {
        let (table, rows, usual) = (self.table, self.table.row_count(), self.usual_row_width());
        if self.options.column.as_ref().is_some_and(|column| column != "1") {
            let cause = "the samples run on from row to row, so there are no columns";
            return Err(table.refuse(0, cause, "leave column out"));
        }
        // A count that adds up shows that short rows lack nothing.
        let is_counted = self.preamble.count.as_ref().is_some_and(|count| count.value == self.cell_count());
        let mut values = Vec::new();
        for row in 0..rows {
            let width = table.row_width(row);
            for column in 0..width {
                values.push(self.sample(row, column)?);
            }
            if !is_counted && (width > usual || width < usual && row + 1 < rows) {
                let cause = format!("this row has {width} samples, where others have {usual}");
                return Err(table.refuse(
                    row,
                    cause,
                    "mend the row, or every later sample would shift in time",
                ));
            }
        }
        self.check_last_number(table.row_width(rows - 1) - 1, values.iter().rev().skip(1).copied())?;
        Ok(values)
    }

    fn column_series(&self, time: Option<usize>) -> Result<Series> {
        let (table, usual) = (self.table, self.usual_row_width());
        let column = self.value_column(time)?;
        let mut values = Vec::with_capacity(table.row_count());
        for row in 0..table.row_count() {
            let width = table.row_width(row);
            if width > usual && self.header.is_empty() {
                let cause = format!("this row has {width} cells, where others have {usual}");
                return Err(table.refuse(row, cause, "mend the row, or start it with # if it is a remark"));
            }
            // Between spaces a missing value leaves no gap, and its neighbour would be read in its place.
            if width < usual && table.is_spaced() {
                self.sample(row, usual - 1)?;
            }
            values.push(self.sample(row, column)?);
        }
        let last = table.row_width(values.len() - 1) - 1;
        self.check_last_number(last, (0..values.len() - 1).filter_map(|row| table.get(row, last)))?;
        let times = time.map(|time| self.times(time)).transpose()?.flatten();
        Ok(Series { times, values, heading: self.header.get(column).cloned() })
    }
}
