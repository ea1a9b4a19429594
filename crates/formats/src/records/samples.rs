//! Taking a record's samples out of a table, and checking that they are all there.

use bs_diagnostic::{Diagnostic, Result};

use super::file::RecordFile;
use super::preamble::Stated;
use crate::message::shown;
use crate::table::Table;

pub(super) struct Samples<'a> {
    pub(super) file: &'a RecordFile<'a>,
    pub(super) table: &'a Table,
    /// How many the header promises.
    pub(super) count: Option<Stated<usize>>,
}

impl Samples<'_> {
    /// Every cell, for samples that run on from row to row like words in a text.
    pub(super) fn wrapped(&self) -> Result<Vec<f64>> {
        let table = self.table;
        let last = table.row_count() - 1;
        let usual = self.usual_row_width();
        // A count that adds up shows that short rows lack nothing.
        let is_counted = self.count.is_some_and(|count| count.value == table.cell_count());
        let mut values = Vec::new();
        for row in 0..=last {
            let width = table.row_width(row);
            for column in 0..width {
                values.push(self.sample(row, column)?);
            }
            if !is_counted && (width > usual || width < usual && row < last) {
                let cause = format!("this row has {width} samples, where others have {usual}");
                let cure = "mend the row, or every later sample would shift in time";
                return Err(table.refuse(row, cause, cure));
            }
        }
        self.check_last_number(values.iter().rev().skip(1).copied())?;
        Ok(values)
    }

    pub(super) fn column(&self, column: usize, has_header: bool) -> Result<Vec<f64>> {
        let table = self.table;
        let usual = self.usual_row_width();
        let mut values = Vec::with_capacity(table.row_count());
        for row in 0..table.row_count() {
            let width = table.row_width(row);
            if width > usual && !has_header {
                let cause = format!("this row has {width} cells, where others have {usual}");
                return Err(table.refuse(row, cause, "mend the row, or start it with # if it is a remark"));
            }
            // Between spaces a missing value leaves no gap, and its neighbour would be read in its place.
            if width < usual && table.is_spaced() {
                self.sample(row, usual - 1)?;
            }
            values.push(self.sample(row, column)?);
        }
        let last_column = self.last_column();
        self.check_last_number((0..values.len() - 1).filter_map(|row| table.get(row, last_column)))?;
        Ok(values)
    }

    /// Holds the samples to the header's count, and drops the zeros that some programs pad the last row with.
    pub(super) fn counted(&self, mut values: Vec<f64>, has_times: bool) -> Result<Vec<f64>> {
        let found = values.len();
        if let Some(Stated { value: count, line }) = self.count {
            let is_padding =
                |extra: &[f64]| extra.len() < self.table.width() && extra.iter().all(|&value| value == 0.0);
            if found != count && (has_times || !values.get(count..).is_some_and(is_padding)) {
                let cause = format!("the header promises {count} samples, but the file has {found}");
                let cure = match found < count {
                    true => "the file was cut: fetch it again, or correct the count",
                    false => "correct the count, or take out the extra samples",
                };
                return Err(self.file.refuse(Some(line), cause, cure));
            }
            values.truncate(count);
        } else if !has_times && starts_with_its_count(&values) {
            let rest = found - 1;
            let cause = format!("{rest} could be a sample, or the count of those that follow");
            let cure = format!("write a count as NPTS={rest}; for a sample, add a first line NPTS={found}");
            return Err(self.table.refuse(0, cause, cure));
        }
        if values.len() < 2 {
            let cause = "a record needs at least two samples";
            return Err(self.table.refuse(0, cause, "check that the file is whole"));
        }
        Ok(values)
    }

    fn usual_row_width(&self) -> usize {
        let mut widths = Vec::from_iter((0..self.table.row_count()).map(|row| self.table.row_width(row)));
        let middle = widths.len() / 2;
        *widths.select_nth_unstable(middle).1
    }

    /// Where the last row ends.
    fn last_column(&self) -> usize {
        self.table.row_width(self.table.row_count() - 1).saturating_sub(1)
    }

    /// A number that was cut may still parse, as `1.5E-0` does, but it stands out from the `earlier` ones.
    fn check_last_number(&self, earlier: impl Iterator<Item = f64>) -> Result<()> {
        const COMPARED_ROWS: usize = 8;
        let table = self.table;
        let last = table.row_count() - 1;
        let column = self.last_column();
        let may_be_cut = table.ends_in_mid_line() && last >= COMPARED_ROWS;
        let Some(value) = table.get(last, column).filter(|_| may_be_cut) else { return Ok(()) };
        let text = |row| table.text(row, column);
        let tail = |row| text(row).split_once(['.', ',']).map_or(0, |(_, tail)| tail.len());
        let usual = tail(last - 1);
        let is_uniform = usual >= 4 && (last - COMPARED_ROWS..last).all(|row| tail(row) == usual);
        // People end a record with a zero by hand.
        let is_short = is_uniform && tail(last) < usual && !["0", "0.0"].contains(&&*text(last));
        // A number grows by losing its exponent, so less is suspicious where the others have one.
        let peak = earlier.fold(0.0, |peak, value| value.abs().max(peak));
        let has_exponents = || (0..last).any(|row| text(row).contains(['e', 'E', 'd', 'D']));
        let is_large =
            peak > 0.0 && (value.abs() > 10.0 * peak || value.abs() > 2.0 * peak && has_exponents());
        let oddity = match (is_short, is_large) {
            (true, _) => "shorter",
            (_, true) => "far larger",
            _ => return Ok(()),
        };
        let cause =
            format!("the file ends in {}, which is {oddity} than the numbers above it", shown(&text(last)));
        let cure = "if the file was cut, fetch it again; if not, end its last line";
        Err(self.with_promise(table.refuse(last, cause, cure)))
    }

    fn sample(&self, row: usize, column: usize) -> Result<f64> {
        let is_last = row + 1 == self.table.row_count();
        self.table.number(row, column).map_err(|error| if is_last { self.with_promise(error) } else { error })
    }

    /// Trouble in the last row usually means a cut file, which the header's count shows best.
    fn with_promise(&self, error: Diagnostic) -> Diagnostic {
        let Some(Stated { value: count, line }) = self.count else { return error };
        error.detail(format!("line {line} promises {count} samples: the file may have been cut"))
    }
}

fn starts_with_its_count(values: &[f64]) -> bool {
    let [first, rest @ ..] = values else { return false };
    rest.len() >= 10 && *first == rest.len() as f64 && rest.iter().any(|value| value.fract() != 0.0)
}
