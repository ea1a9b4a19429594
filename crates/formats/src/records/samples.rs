//! Taking a record's samples out of a table, and checking that they are all there.

use bs_diagnostic::{Diagnostic, Result};

use super::columns::RecordTable;
use super::preamble::Stated;
use crate::message::shown;

impl RecordTable<'_> {
    /// Every cell, for samples that run on from row to row like words in a text.
    pub(super) fn wrapped(&self) -> Result<Vec<f64>> {
        let table = self.table;
        let last = table.row_count() - 1;
        let usual = table.usual_row_width();
        // A count that adds up shows that short rows lack nothing.
        let is_counted = self.preamble.count.is_some_and(|count| count.value == table.cell_count());
        let mut values = Vec::new();
        for row in 0..=last {
            let width = table.row_width(row);
            for column in 0..width {
                values.push(self.sample(row, column)?);
            }
            if !is_counted && (width > usual || width < usual && row < last) {
                let cause = format!("this row has {width} samples, where others have {usual}");
                let cure = match row {
                    0 => "start it with # if it is a header; if it holds samples, mend it",
                    _ => "mend the row, or every later sample would shift in time",
                };
                return Err(table.refuse(row, cause, cure));
            }
        }
        self.check_last_number(true)?;
        Ok(values)
    }

    pub(super) fn column(&self, column: usize) -> Result<Vec<f64>> {
        let table = self.table;
        let usual = table.usual_row_width();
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
        self.check_last_number(false)?;
        Ok(values)
    }

    /// Holds the samples to the header's count, and drops the zeros that some programs pad the last row with.
    pub(super) fn counted(&self, mut values: Vec<f64>, has_times: bool) -> Result<Vec<f64>> {
        let found = values.len();
        if let Some(Stated { value: count, line }) = self.preamble.count {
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

    /// A number that was cut may still parse, as `1.5E-0` does, but it stands out from the earlier ones.
    fn check_last_number(&self, is_wrapped: bool) -> Result<()> {
        const COMPARED_ROWS: usize = 8;
        let table = self.table;
        let last = table.row_count() - 1;
        let column = table.row_width(last).saturating_sub(1);
        let may_be_cut = table.ends_in_mid_line() && last >= COMPARED_ROWS;
        let Some(value) = table.get(last, column).filter(|_| may_be_cut) else { return Ok(()) };
        let text = |row| table.text(row, column);
        let tail = |row| text(row).split_once(['.', ',']).map_or(0, |(_, tail)| tail.len());
        let usual = tail(last - 1);
        let is_uniform = usual >= 4 && (last - COMPARED_ROWS..last).all(|row| tail(row) == usual);
        // People end a record with a zero by hand.
        let is_short = is_uniform && tail(last) < usual && !["0", "0.0"].contains(&&*text(last));
        // A number grows by losing its exponent, so less is suspicious where the others have one.
        let larger = |peak: f64, value: f64| value.abs().max(peak);
        let peak = match is_wrapped {
            true => table.numbers_in_reading_order().take(table.cell_count() - 1).fold(0.0, larger),
            false => (0..last).filter_map(|row| table.get(row, column)).fold(0.0, larger),
        };
        let has_exponents = || (0..last).any(|row| text(row).contains(['e', 'E', 'd', 'D']));
        let is_large =
            peak > 0.0 && (value.abs() > 10.0 * peak || value.abs() > 2.0 * peak && has_exponents());
        if !is_short && !is_large {
            return Ok(());
        }
        let oddity = if is_short { "shorter" } else { "far larger" };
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
        let Some(Stated { value: count, line }) = self.preamble.count else { return error };
        error.detail(format!("line {line} promises {count} samples: the file may have been cut"))
    }
}

fn starts_with_its_count(values: &[f64]) -> bool {
    let [first, rest @ ..] = values else { return false };
    rest.len() >= 10 && *first == rest.len() as f64 && rest.iter().any(|value| value.fract() != 0.0)
}
