//! A record's time column: its unit, its order, and timestamps.

use bs_diagnostic::{Result, number_text};

use super::columns::RecordTable;
use super::tokens::decimal;
use super::unit::per_second;
use crate::message::shown;
use crate::table::Table;
use crate::table::heading::{is_no_unit, name_and_unit};

/// In seconds, and increasing. None for timestamps, for which an interval stands in.
pub(super) fn times(record: &RecordTable, column: usize) -> Result<Option<Vec<f64>>> {
    if record.holds_timestamps(column) {
        return pass_over_timestamps(record, column).map(|()| None);
    }
    let mut times = record.table.numbers(column)?;
    if let Some(ticks) = headed_ticks(record, column)?.or(record.preamble.ticks_per_second) {
        times.iter_mut().for_each(|time| *time /= ticks);
    }
    check_order(record.table, &times)?;
    Ok(Some(times))
}

fn check_order(table: &Table, times: &[f64]) -> Result<()> {
    let Some(row) = (1..times.len()).find(|&row| times[row] <= times[row - 1]) else { return Ok(()) };
    let [earlier, later] = [times[row - 1], times[row]].map(number_text);
    if earlier != later {
        // T may also head a transverse component, which sorting would destroy.
        let falls = times.windows(2).filter(|step| step[1] < step[0]).count();
        let cure = match falls > 2 && (times.len() / 5..times.len() * 4 / 5).contains(&falls) {
            true => "this column swings like a signal: if it is one, head it otherwise, such as acc_T",
            false => "sort the rows by time, or split the file into its records",
        };
        return Err(table.refuse(row, format!("time goes backwards, from {earlier} to {later}"), cure));
    }
    let is_copy = (0..table.width()).all(|column| table.get(row, column) == table.get(row - 1, column));
    let cure = match is_copy {
        true => "take out the repeated row, or give the times more digits",
        false => "for a sudden step, make this time slightly later; give rounded times more digits",
    };
    Err(table.refuse(row, format!("time stands still at {later}"), cure))
}

fn pass_over_timestamps(record: &RecordTable, column: usize) -> Result<()> {
    let name = record.table.column_name(column);
    if record.file.options.dt.is_none() && record.preamble.intervals.is_empty() {
        let cure = "if the samples are evenly spaced, give dt (dt = 0.02, or --dt 0.02); else write the times as seconds";
        return Err(record.table.refuse(0, format!("{name} holds timestamps, which are not read"), cure));
    }
    let cause = format!("the timestamps in {name} are not read: the samples are taken as dt apart");
    record.file.note(cause, "check that none is missing");
    Ok(())
}

/// How many of the unit in the column's heading make a second.
fn headed_ticks(record: &RecordTable, column: usize) -> Result<Option<f64>> {
    let Some(heading) = record.header.get(column) else { return Ok(None) };
    let (name, bracketed) = name_and_unit(heading);
    let Some(unit) = bracketed.filter(|unit| !is_no_unit(unit)) else {
        return Ok(name.trim_start_matches("time").rsplit([' ', '_', '/']).next().and_then(per_second));
    };
    let unknown = format!("the unit of time in {} is not known here", shown(heading));
    if unit.contains(char::is_numeric) && !unit.contains("since") {
        let cure = "write it as in \"time (ms)\" or \"time (0.01 s)\"";
        return scaled_ticks(&unit)
            .map(Some)
            .ok_or_else(|| record.file.refuse(record.table.header_line, unknown, cure));
    }
    let ticks = unit.split([' ', '_', '/', ',', '.']).find_map(per_second);
    if ticks.is_none() && record.preamble.ticks_per_second.is_none() {
        record.file.note(
            format!("{unknown}, so it is taken as seconds"),
            "head it as in \"time (ms)\" if it is another",
        );
    }
    Ok(ticks)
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
