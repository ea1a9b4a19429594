//! Samples in Fortran's fields of fixed width, as the strong-motion formats hold them.

use bs_diagnostic::{Result, number_text};

use super::lines::{self, FETCH_AGAIN, Line};
use crate::records::channel::Channel;
use crate::records::columns::RecordTable;
use crate::records::file::RecordFile;
use crate::records::preamble::{Preamble, Stated};
use crate::table::{Table, number};

/// `width` is that of a field, where the format has one.
fn table(file: &RecordFile, rows: &[Line], width: Option<usize>) -> Result<Table> {
    if let (Some(width), [.., (above, _), (last, line)]) = (width, rows)
        && !last.ends_with('\n')
        && lines::aligned(above, width).is_some()
        && !last.trim_end().len().is_multiple_of(width)
        && last.trim_start().starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first))
    {
        return Err(file.refuse(Some(*line), "the file was cut in the middle of a number", FETCH_AGAIN));
    }
    let text = rows.iter().map(|(row, _)| with_fields_apart(row, width)).collect();
    Table::from_rows(file.path, text, rows.first().map_or(1, |row| row.1))
}

/// Numbers that fill their fields touch, even without a sign between them.
fn with_fields_apart(row: &str, width: Option<usize>) -> String {
    let is_number = |field: &&str| number::read(field).is_some() && field.contains('.') == row.contains('.');
    match width.and_then(|width| lines::aligned(row, width)).filter(|fields| fields.iter().all(is_number)) {
        Some(fields) => fields.join(" ") + &row[row.trim_end().len()..],
        None => row.to_owned(),
    }
}

/// Samples that run on from row to row. They must be as many as the header says.
pub(super) fn wrapped(file: &RecordFile, header: Preamble, rows: &[Line], width: Option<usize>) -> Channel {
    let values = table(file, rows, width).and_then(|table| {
        let record = RecordTable { file, table: &table, header: &[], preamble: header.clone() };
        record.counted(record.wrapped()?, false)
    });
    Channel { name: None, header, times: None, values }
}

/// Pairs of time and value that run on, as digitised film has them. The header counts both.
pub(super) fn pairs(file: &RecordFile, header: Preamble, rows: &[Line], width: usize) -> Channel {
    let mut channel = wrapped(file, header, rows, Some(width));
    let Ok(numbers) = &channel.values else { return channel };
    let (times, values): (Vec<f64>, _) = numbers.chunks_exact(2).map(|pair| (pair[0], pair[1])).unzip();
    let fault = match times.windows(2).find(|step| step[1] < step[0]) {
        Some(step) => Some(format!("time goes backwards after {}", number_text(step[0]))),
        None => {
            (numbers.len() % 2 == 1 || times.first() == times.last()).then(|| "they do not pair up".into())
        }
    };
    channel.values = fault.map_or(Ok(values), |fault| {
        let cause = format!("without an interval in the header, these must be times and values, but {fault}");
        Err(file.refuse(rows.first().map(|row| row.1), cause, FETCH_AGAIN))
    });
    channel.times = Some(times);
    channel
}

/// A column for each of the named channels. Up to `spare` rows beyond a header's count are samples too.
/// Below a channel that is shorter than the others, its column holds blanks or zeros.
pub(super) fn columns(
    file: &RecordFile,
    headers: Vec<(&str, Preamble)>,
    rows: &[Line],
    width: Option<usize>,
    spare: usize,
) -> Result<Vec<Channel>> {
    let counts = Vec::from_iter(
        headers.iter().map(|(_, header)| header.count.as_ref().map_or(usize::MAX, |count| count.value)),
    );
    let longest = counts.iter().copied().max().unwrap_or(0);
    let fill = |(row, &(text, _)): (usize, &Line)| {
        let has_ended = |column: usize| counts[column] <= row && counts[column] < longest;
        with_zeros_for_blanks(text, width?, counts.len(), has_ended)
    };
    let filled = Vec::from_iter(rows.iter().enumerate().map(fill));
    let rows = Vec::from_iter(
        rows.iter().zip(&filled).map(|(&(text, line), filled)| (filled.as_deref().unwrap_or(text), line)),
    );
    let table = table(file, &rows, width)?;
    let (named, found) = (headers.len(), table.usual_row_width());
    if named != found {
        let cause = format!("the header names {named} channels, but the rows hold {found}");
        return Err(table.refuse(0, cause, FETCH_AGAIN));
    }
    let read = |(column, (name, mut header)): (usize, (&str, Preamble))| {
        let is_padding = |&row: &usize| counts[column] < longest && table.get(row, column) == Some(0.0);
        let length =
            table.row_count() - (counts[column]..table.row_count()).rev().take_while(is_padding).count();
        if let Some(count) = &mut header.count {
            count.value = length.clamp(count.value, count.value.saturating_add(spare));
        }
        let record = RecordTable { file, table: &table, header: &[], preamble: header.clone() };
        let values = record.column(column).and_then(|mut values| {
            values.truncate(length);
            record.counted(values, true)
        });
        Channel { name: Some(name.into()), header, times: None, values }
    };
    Ok(headers.into_iter().enumerate().map(read).collect())
}

/// The row with a zero in each blank field of a channel that has ended. None if it needs none, or is not in fields.
fn with_zeros_for_blanks(
    row: &str,
    width: usize,
    columns: usize,
    has_ended: impl Fn(usize) -> bool,
) -> Option<String> {
    let (text, end) = row.split_at(row.trim_end().len());
    let is_in_fields =
        text.is_ascii() && text.len().is_multiple_of(width) && (1..=columns).contains(&(text.len() / width));
    if !is_in_fields || !(0..columns).any(&has_ended) {
        return None;
    }
    let zero = format!("{}0.", " ".repeat(width.saturating_sub(2)));
    let field = |column: usize| match text.get(column * width..(column + 1) * width).unwrap_or_default() {
        blank if blank.trim().is_empty() && has_ended(column) => zero.as_str(),
        field => field,
    };
    Some((0..columns).map(field).chain([end]).collect())
}

/// Whether the line closes a channel. Files of either format are found with either mark.
pub(super) fn is_end(line: &Line) -> bool {
    ["/&", "End-of-data"].iter().any(|mark| lines::starts_with(line.0, mark))
}

/// Tells the line that counts and describes a series, by the words after the count, in lower case.
pub(super) struct Opening(pub(super) fn(&[&str]) -> bool);

impl Opening {
    fn count(&self, line: &str) -> Option<usize> {
        let (count, rest) = line.trim_start().split_once(char::is_whitespace)?;
        let opens = rest.trim_start().starts_with(char::is_alphabetic)
            && self.0(&Vec::from_iter(rest.to_lowercase().split_whitespace()));
        count.parse().ok().filter(|_| opens)
    }

    /// `complete` adds what the channel's header and the opening line say in the format's own way.
    pub(super) fn read(
        &self,
        file: &RecordFile,
        text: &str,
        complete: impl Fn(&mut Channel, &[Line], Line),
    ) -> Option<Result<Vec<Channel>>> {
        let opens = |line: &str| self.count(line).is_some();
        let lines = lines::signed(text, opens)?;
        let mut channels = Vec::new();
        for part in lines.split_inclusive(is_end) {
            let (above, rest) = part.split_at(part.iter().take_while(|line| !opens(line.0)).count());
            let is_ended = part.last().is_some_and(is_end);
            for series in lines::parts(&rest[..rest.len().saturating_sub(is_ended.into())], opens) {
                let opening @ (text, line) = series[0];
                let count = self.count(text).map(|value| Stated { value, line });
                let header = Preamble { count, ..Preamble::of_lines([opening].into_iter()) };
                let width = lines::fortran_format(text).map(|(_, width)| width);
                let mut channel = wrapped(file, header, &series[1..], width);
                complete(&mut channel, above, opening);
                channels.push(channel);
            }
            // A cut file is refused, whichever channel is wanted.
            if let Some(Channel { values: Err(error), .. }) =
                channels.last().filter(|_| !is_ended && !rest.is_empty())
            {
                return Some(Err(error.clone()));
            }
        }
        Some(Ok(channels))
    }
}
