//! The channel in a table of no named format: one column, or rows that run on like lines of text.

use bs_diagnostic::Result;

use super::channel::Channel;
use super::columns::RecordTable;
use super::preamble::{Preamble, Stated};
use super::unit::{Quantity, Unit};
use super::{clock, interval};
use crate::table::Table;

pub(super) fn channel(record: &RecordTable) -> Result<Channel> {
    let &RecordTable { file, table, header, ref preamble } = record;
    check_not_in_rows(record)?;
    let time = record.time_column()?;
    let (times, values, heading) = if is_wrapped(record, time)? {
        if file.options.column.as_ref().is_some_and(|column| column != "1") {
            let cause = "the samples run on from row to row, so there are no columns";
            return Err(table.refuse(0, cause, "leave column out"));
        }
        (None, record.wrapped()?, None)
    } else if holds_wrapped_pairs(record) {
        let (times, values) = record.wrapped()?.chunks_exact(2).map(|pair| (pair[0], pair[1])).unzip();
        (Some(times), values, None)
    } else {
        let column = record.value_column(time)?;
        let values = record.column(column)?;
        let times = time.map(|time| clock::times(record, time)).transpose()?.flatten();
        (times, values, header.get(column).map(String::as_str))
    };
    let values = record.counted(values, times.is_some())?;
    if let Some(times) = &times {
        interval::check_steps(record, times)?;
    }
    let titled = preamble.quantities.iter().find(|titled| titled.value == file.options.wanted);
    let titled = titled.or(preamble.quantities.first()).copied();
    let quantities = Vec::from_iter(in_header(record, heading.and_then(Quantity::headed)).or(titled));
    let header = Preamble { units: stated_units(record, heading), quantities, ..preamble.clone() };
    Ok(Channel { name: heading.map(String::from), header, times, values: Ok(values) })
}

/// Whether the samples surely run on from row to row.
pub(super) fn runs_on(record: &RecordTable) -> bool {
    record.time_column().and_then(|time| is_wrapped(record, time)) == Ok(true) || holds_wrapped_pairs(record)
}

/// A few long rows, of which the first holds the times.
fn check_not_in_rows(RecordTable { table, header, preamble, .. }: &RecordTable) -> Result<()> {
    let rows = table.row_count();
    let first_row = (0..table.width()).filter_map(|column| table.get(0, column));
    let is_turned = header.is_empty()
        && preamble.count.is_none()
        && rows > 1
        && first_row.clone().count() > 2 * rows
        && table.row_width(rows - 1) == table.width()
        && first_row.is_sorted_by(|earlier, later| earlier < later)
        && !table.numbers_in_reading_order().is_sorted();
    let cure = "turn the rows into columns; if it does not, add a header row";
    if is_turned { Err(table.refuse(0, "the time seems to run along this row", cure)) } else { Ok(()) }
}

fn is_wrapped(record: &RecordTable, time: Option<usize>) -> Result<bool> {
    // In fewer rows than this, samples may rise by chance.
    const SURE_OF_TIME: usize = 12;
    let RecordTable { file, table, header, preamble } = record;
    let (rows, width, cells) = (table.row_count(), table.width(), table.cell_count());
    let count = preamble.count.map(|count| count.value);
    let has_columns = match count {
        _ if (1..width).all(|column| !record.is_numeric(column)) => true,
        Some(count) if count == cells => time.is_some() && rows >= SURE_OF_TIME,
        Some(count) => time.is_some() || count == rows || !header.is_empty(),
        None => time.is_some() || file.options.column.is_some() || !header.is_empty(),
    };
    // Two columns with a short last row are far more often a cut file than wrapped samples.
    let looks_wrapped = count.is_some() || rows == 1 || width > 2 && table.row_width(rows - 1) < width;
    if has_columns || looks_wrapped {
        return Ok(!has_columns);
    }
    let cause =
        format!("these {width} columns could be one series that runs on from row to row, or one series each");
    let as_one = format!("add a first line NPTS={cells}");
    let as_several = "set column, or add a header row";
    let cure = match seems_to_run_on(table) {
        Some(true) => format!("each row seems to go on from the one above: if so, {as_one}"),
        Some(false) => format!("each column seems to be a series of its own: {as_several}"),
        None => format!("if each column is a channel, {as_several}; only if all are one series, {as_one}"),
    };
    let detail = "no header names them, and the first does not rise as time would";
    Err(table.refuse(0, cause, cure).detail(detail))
}

/// Neighbours in time are close in value. So which is closer to a row's first sample: the last or the first
/// of the row above? `None` where that is not clear.
fn seems_to_run_on(table: &Table) -> Option<bool> {
    const LEAST_ROWS: usize = 20;
    let distance_from = |column| -> f64 {
        let steps =
            (1..table.row_count()).filter_map(|row| Some(table.get(row, 0)? - table.get(row - 1, column)?));
        steps.map(f64::abs).sum()
    };
    let (from_last, from_first) = (distance_from(table.width() - 1), distance_from(0));
    let is_clear =
        table.row_count() >= LEAST_ROWS && from_last.min(from_first) < 0.7 * from_last.max(from_first);
    is_clear.then_some(from_last < from_first)
}

/// Several pairs of time and value on each line.
fn holds_wrapped_pairs(RecordTable { file, table, header, .. }: &RecordTable) -> bool {
    header.is_empty()
        && file.options.column.is_none()
        && table.width() >= 4
        && table.width().is_multiple_of(2)
        && table.cell_count().is_multiple_of(2)
        && table.numbers_in_reading_order().step_by(2).is_sorted_by(|earlier, later| earlier < later)
}

/// The column's own unit outranks those of the titles, which may speak of other columns too.
fn stated_units(record: &RecordTable, heading: Option<&str>) -> Vec<Stated<Unit>> {
    if let Some(unit) = in_header(record, heading.and_then(Unit::headed)) {
        return vec![unit];
    }
    let has_other_units = record.header.iter().any(|other| Unit::headed(other).is_some());
    let is_title = |line| !has_other_units || record.table.header_line.is_none_or(|header| line < header);
    let mut units = Vec::from_iter(record.preamble.units.iter().filter(|unit| is_title(unit.line)).cloned());
    let headed = heading.and_then(Quantity::headed);
    let is_held = |unit: &Stated<Unit>| unit.value.quantity == headed.unwrap_or(record.file.options.wanted);
    if units.iter().any(is_held) || headed.is_some() {
        units.retain(is_held);
    }
    units
}

fn in_header<T>(record: &RecordTable, value: Option<T>) -> Option<Stated<T>> {
    Some(Stated { value: value?, line: record.table.header_line? })
}
