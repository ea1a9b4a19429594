//! Which column of a record's table holds the time, and which the samples.

use bs_diagnostic::Result;

use super::file::RecordFile;
use super::preamble::Preamble;
use super::unit::{Quantity, Unit, is_absolute_acceleration};
use crate::table::heading::{is_time, name_and_unit};
use crate::table::{Table, number};

/// A table that is read as a record.
pub(super) struct RecordTable<'a> {
    pub(super) file: &'a RecordFile<'a>,
    pub(super) table: &'a Table,
    /// Empty where there is none to trust.
    pub(super) header: &'a [String],
    pub(super) preamble: Preamble,
}

/// The table's header, unless it is more likely a title that happens to have one part for each column.
fn trusted_header(table: &Table, is_column_given: bool) -> &[String] {
    const PROSE: [&str; 4] = ["in", "of", "series", "history"];
    let header = &table.header[..];
    let has_time = header.iter().any(|name| is_time(name));
    let is_trusted = match header {
        [only] => {
            !only.contains(['=', ':']) && (only.split(' ').count() <= 2 || Unit::headed(only).is_some())
        }
        _ if is_column_given => true,
        _ if table.is_spaced() => {
            let is_prose = header.iter().any(|word| PROSE.contains(&word.to_lowercase().as_str()));
            !is_prose && (has_time || header.iter().all(|name| Quantity::headed(name).is_some()))
        }
        _ => has_time || header.iter().all(|name| number::read(name).is_none()),
    };
    if is_trusted { header } else { &[] }
}

/// A direction of ground motion, such as `NS` or `E-W`.
fn is_component(heading: &str) -> bool {
    ["ns", "ew", "ud"].contains(&name_and_unit(heading).0.replace('-', "").as_str())
}

/// Whether these look like times. A few out of order do not count against them: those get their own message.
fn rise(values: impl Iterator<Item = f64> + Clone) -> bool {
    let steps = values.clone().zip(values.skip(1));
    let (falls, all) = steps.fold((0, 0), |(falls, all), (a, b)| (falls + usize::from(b <= a), all + 1));
    all > 0 && falls <= (all + 15) / 20
}

impl<'a> RecordTable<'a> {
    pub(super) fn new(file: &'a RecordFile, table: &'a Table) -> RecordTable<'a> {
        let header = trusted_header(table, file.options.column.is_some());
        RecordTable { file, table, header, preamble: Preamble::of_lines(table.preamble().lines().zip(1..)) }
    }

    pub(super) fn time_column(&self) -> Result<Option<usize>> {
        let headed = || (0..self.header.len()).filter(|&column| is_time(&self.header[column]));
        match headed().find(|&column| self.is_numeric(column)).or(headed().next()) {
            Some(column) => Ok(Some(column)),
            None => self.unheaded_time_column(),
        }
    }

    fn unheaded_time_column(&self) -> Result<Option<usize>> {
        let table = self.table;
        let rises = |column| rise((0..table.row_count()).filter_map(|row| table.get(row, column)));
        let first = usize::from(self.is_named_counter(0));
        let mut leading_columns = (0..table.width().saturating_sub(1)).take(2);
        if let Some(stamps) = leading_columns.find(|&column| self.holds_timestamps(column)) {
            return Ok(Some(stamps));
        }
        let holds_samples =
            self.header.get(first).is_some_and(|name| Quantity::headed(name).is_some() || is_component(name));
        // A ramp that runs on from row to row has a rising first column too.
        let is_ramp = || self.header.is_empty() && rise(table.numbers_in_reading_order());
        if first + 1 >= table.width() || holds_samples || !rises(first) || is_ramp() {
            return Ok(None);
        }
        let may_be_counter = self.header.is_empty() && table.row_count() > 9 && self.counts_rows(0);
        if may_be_counter && table.width() > 2 && rises(1) {
            let cause = "the time could be in column 1 or in column 2";
            return Err(table.refuse(0, cause, "add a header row that names one of them time"));
        }
        Ok(Some(first))
    }

    /// The user's choice, else the first that is headed as the wanted quantity, else the first after time.
    pub(super) fn value_column(&self, time: Option<usize>) -> Result<usize> {
        let table = self.table;
        let wanted = self.file.options.wanted;
        if let Some(name) = &self.file.options.column {
            let column = table.find_column(name)?;
            if Some(column) == time {
                let cause = format!("{} holds the time", table.column_name(column));
                return Err(table.refuse(0, cause, "columns count from 1, time included: choose another"));
            }
            return Ok(column);
        }
        let is_wanted = |name: &String| match Quantity::headed(name) {
            Some(held) => held == wanted,
            None => wanted.has_symbol(&name_and_unit(name).0),
        };
        // What shakes something that stands on a body is the body's absolute acceleration.
        let is_absolute = |name: &String| {
            let key = name_and_unit(name).0;
            wanted == Quantity::Acceleration
                && is_absolute_acceleration(key.rsplit('.').next().unwrap_or(&key))
        };
        let rank = |&column: &usize| {
            let name = self.header.get(column);
            (name.is_some_and(is_wanted), self.is_numeric(column), name.is_some_and(is_absolute))
        };
        let is_clock = |column: usize| {
            Some(column) == time
                || self.is_named_counter(column)
                || self.header.get(column).is_some_and(|name| is_time(name))
        };
        let after_time = time.map_or(0, |time| time + 1);
        let mut choices: Vec<usize> =
            (after_time..table.width()).chain(0..after_time).filter(|&column| !is_clock(column)).collect();
        let best = choices.iter().map(rank).max();
        choices.retain(|column| Some(rank(column)) == best);
        let Some(&column) = choices.first() else {
            return Err(table.refuse(0, format!("no column holds {wanted}"), "add one beside the time"));
        };
        if let count @ 2.. = choices.len() {
            let cause =
                format!("reading {}, the first of {count} that could be meant", table.column_name(column));
            self.file.note(cause, "set column to choose");
        }
        Ok(column)
    }

    pub(super) fn is_numeric(&self, column: usize) -> bool {
        (0..self.table.row_count().min(100)).any(|row| self.table.get(row, column).is_some())
    }

    /// Such as `2024-01-02T10:00:00.02Z` or `00:01.25`.
    pub(super) fn holds_timestamps(&self, column: usize) -> bool {
        let texts = [0, self.table.row_count() - 1].map(|row| self.table.text(row, column));
        texts.iter().all(|text| text.starts_with(|first: char| first.is_ascii_digit()) && text.contains(':'))
    }

    /// A column that numbers the rows, as pandas writes one.
    fn is_named_counter(&self, column: usize) -> bool {
        const NAMES: [&str; 10] = ["", "#", "n", "no", "no.", "nr", "i", "index", "sample", "step"];
        self.header.get(column).is_some_and(|name| NAMES.contains(&name.to_lowercase().as_str()))
            && self.counts_rows(column)
    }

    fn counts_rows(&self, column: usize) -> bool {
        let counts_from = |first| {
            (0..self.table.row_count()).all(|row| self.table.get(row, column) == Some(first + row as f64))
        };
        self.table.get(0, column).is_some_and(counts_from)
    }
}
