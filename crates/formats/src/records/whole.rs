//! Whether a record is all there.

use super::Reader;
use super::preamble::Stated;
use super::series::Series;
use crate::table::shown;
use bs_diagnostic::{Diagnostic, Result};

impl Reader<'_> {
    /// Holds the samples to the header's count, and drops the zeros that some programs pad the last row with.
    pub(super) fn check_count(&self, series: &mut Series) -> Result<()> {
        let found = series.values.len();
        let Some(Stated { value: count, line }) = self.preamble.count else {
            return self.check_for_bare_count(series);
        };
        let extra = series.values.get(count..).filter(|extra| extra.len() < self.table.width());
        if found == count
            || series.times.is_none() && extra.is_some_and(|extra| extra.iter().all(|&value| value == 0.0))
        {
            series.values.truncate(count);
            return Ok(());
        }
        let cure = match found < count {
            true => "the file was cut: fetch it again, or correct the count",
            false => "correct the count, or take out the extra samples",
        };
        Err(self.refuse(line, format!("the header promises {count} samples, but the file has {found}"), cure))
    }

    fn check_for_bare_count(&self, series: &Series) -> Result<()> {
        let (found, rest) = (series.values.len(), series.values.len() - 1);
        let stands_out =
            |first: f64| series.values[1..].iter().any(|value| value.fract() != 0.0) && first == rest as f64;
        if series.times.is_some() || rest < 10 || !stands_out(series.values[0]) {
            return Ok(());
        }
        let cure = format!("write a count as NPTS={rest}; for a sample, add a first line NPTS={found}");
        Err(self.table.refuse(
            0,
            format!("{rest} could be a sample, or the count of those that follow"),
            cure,
        ))
    }

    /// A number that was cut may still parse, as `1.5E-0` does, but it stands out from the `earlier` ones.
    pub(super) fn check_last_number(&self, column: usize, earlier: impl Iterator<Item = f64>) -> Result<()> {
        const WITNESSES: usize = 8;
        let (table, last) = (self.table, self.table.row_count() - 1);
        let Some(value) = table.get(last, column).filter(|_| table.ends_in_mid_line() && last >= WITNESSES)
        else {
            return Ok(());
        };
        let text = |row| table.cells(row).swap_remove(column).text;
        let tail = |row| text(row).split_once(['.', ',']).map_or(0, |(_, tail)| tail.len());
        let usual = tail(last - 1);
        let is_uniform = usual >= 4 && (last - WITNESSES..last).all(|row| tail(row) == usual);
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

    pub(super) fn sample(&self, row: usize, column: usize) -> Result<f64> {
        let is_last = row + 1 == self.table.row_count();
        self.table.number(row, column).map_err(|error| if is_last { self.with_promise(error) } else { error })
    }

    /// Trouble in the last row usually means a cut file, which the header's count shows best.
    fn with_promise(&self, error: Diagnostic) -> Diagnostic {
        let Some(Stated { value: count, line }) = self.preamble.count else { return error };
        let detail = format!("\n  line {line} promises {count} samples: the file may have been cut\n  help:");
        Diagnostic::new(error.to_string().replacen("\n  help:", &detail, 1), "")
    }
}
