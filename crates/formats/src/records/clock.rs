//! A record's time column: its unit, its order, and timestamps.

use bs_diagnostic::number_text;

use super::Reader;
use super::tokens::decimal;
use super::unit::per_second;
use crate::table::heading::{is_no_unit, name_and_unit};
use crate::table::shown;
use bs_diagnostic::Result;

impl Reader<'_> {
    /// In seconds, and increasing. None for timestamps, for which an interval stands in.
    pub(super) fn times(&self, column: usize) -> Result<Option<Vec<f64>>> {
        if self.holds_timestamps(column) {
            return self.pass_over_timestamps(column).map(|()| None);
        }
        let mut times = self.table.numbers(column)?;
        if let Some(ticks) = self.headed_ticks(column)?.or(self.preamble.ticks_per_second) {
            times.iter_mut().for_each(|time| *time /= ticks);
        }
        let Some(row) = (1..times.len()).find(|&row| times[row] <= times[row - 1]) else {
            return Ok(Some(times));
        };
        let (earlier, later) = (number_text(times[row - 1]), number_text(times[row]));
        if earlier != later {
            let cure = "sort the rows by time, or split the file into its records";
            return Err(self.table.refuse(
                row,
                format!("time goes backwards, from {earlier} to {later}"),
                cure,
            ));
        }
        let is_copy =
            (0..self.table.width()).all(|at| self.table.get(row, at) == self.table.get(row - 1, at));
        let cure = match is_copy {
            true => "take out the repeated row, or give the times more digits",
            false => {
                "for a sudden step, make this time slightly later; if the times were rounded, give them more digits"
            }
        };
        Err(self.table.refuse(row, format!("time stands still at {later}"), cure))
    }

    /// Such as `2024-01-02T10:00:00.02Z` or `00:01.25`.
    pub(super) fn holds_timestamps(&self, column: usize) -> bool {
        let is_stamp = |row| {
            let text = self.table.cells(row).swap_remove(column).text;
            text.starts_with(|first: char| first.is_ascii_digit()) && text.contains(':')
        };
        [0, self.table.row_count() - 1].into_iter().all(is_stamp)
    }

    fn pass_over_timestamps(&self, column: usize) -> Result<()> {
        let name = self.table.column_name(column);
        if self.options.dt.is_none() && self.preamble.intervals.is_empty() {
            let cure = "if the samples are evenly spaced, give dt (dt = 0.02, or --dt 0.02); else write the times as seconds";
            return Err(self.table.refuse(0, format!("{name} holds timestamps, which are not read"), cure));
        }
        self.note(format!(
            "the timestamps in {name} are not read: the samples are taken as dt apart, with none missing"
        ));
        Ok(())
    }

    /// How many of the unit in the column's heading make a second.
    fn headed_ticks(&self, column: usize) -> Result<Option<f64>> {
        let (Some(heading), Some(line)) = (self.header.get(column), self.table.header_line) else {
            return Ok(None);
        };
        let (name, bracketed) = name_and_unit(heading);
        let Some(unit) = bracketed.filter(|unit| !is_no_unit(unit)) else {
            return Ok(name.trim_start_matches("time").rsplit([' ', '_', '/']).next().and_then(per_second));
        };
        if unit.contains(char::is_numeric) && !unit.contains("since") {
            let cause = format!("the unit of time in {} is not known here", shown(heading));
            let cure = "write it as in \"time (ms)\" or \"time (0.01 s)\"";
            return scaled_ticks(&unit).map(Some).ok_or_else(|| self.refuse(line, cause, cure));
        }
        let ticks = unit.split([' ', '_', '/', ',', '.']).find_map(per_second);
        if ticks.is_none() && self.preamble.ticks_per_second.is_none() {
            self.note(format!(
                "the unit of time in {} is not known here, so it is taken as seconds",
                shown(heading)
            ));
        }
        Ok(ticks)
    }
}

/// The ticks in a second, for a unit with a factor: `1/100 s`, `0.01 s` or `x10 ms`.
fn scaled_ticks(unit: &str) -> Option<f64> {
    let factor = unit.trim_end_matches(char::is_alphabetic);
    let ticks = per_second(&unit[factor.len()..])?;
    let factor = factor.trim_start_matches("in ").trim_matches([' ', 'x', '×', '*']);
    let (above, below) = factor.split_once('/').unwrap_or((factor, "1"));
    Some(ticks * decimal(below.trim())? / decimal(above.trim())?)
        .filter(|ticks| ticks.is_normal() && *ticks > 0.0)
}
