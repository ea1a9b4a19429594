//! Samples in Fortran's fields of fixed width, as the strong-motion formats hold them.

use crate::records::channel::Channel;
use crate::records::columns::RecordTable;
use crate::records::file::RecordFile;
use crate::records::preamble::Preamble;
use crate::table::{Table, number};

/// How far a signature is looked for.
pub(super) const MOST_HEADER_LINES: usize = 500;

/// Whether a line that starts with a count, and goes on with these words in lower case, opens a series.
type Opening = fn(&[&str]) -> bool;

/// The samples in these rows, which start at `first_line`. They must be as many as the header says.
pub(super) fn channel(file: &RecordFile, header: Preamble, rows: String, first_line: usize) -> Channel {
    let values = Table::from_rows(file.path, rows, first_line).and_then(|table| {
        let record = RecordTable { file, table: &table, header: &[], preamble: header.clone() };
        record.counted(record.wrapped()?, false)
    });
    Channel { name: None, header, times: None, values }
}

/// Numbers that fill their fields touch, even without a sign between them.
fn with_fields_apart(row: &str, width: Option<usize>) -> String {
    let filled = row.trim_end();
    let Some(width) = width.filter(|&width| filled.len().is_multiple_of(width)) else {
        return row.to_owned();
    };
    let fields: Vec<_> = filled.as_bytes().chunks(width).map(String::from_utf8_lossy).collect();
    let is_aligned =
        fields.iter().all(|field| number::read(field.trim_start()).is_some() && field.contains('.'));
    if is_aligned { fields.join(" ") + &row[filled.len()..] } else { row.to_owned() }
}

/// For a file of series that each start with a line which describes them, and stop at the next or at `end`.
pub(super) fn series(file: &RecordFile, text: &str, end: &str, opening: Opening) -> Option<Vec<Channel>> {
    let opens = |line: &str| {
        let (count, rest) = line.trim_start().split_once(' ').unwrap_or_default();
        count.parse::<usize>().is_ok()
            && rest.trim_start().starts_with(char::is_alphabetic)
            && opening(&Vec::from_iter(rest.to_lowercase().split_whitespace()))
    };
    text.lines().take(MOST_HEADER_LINES).find(|line| opens(line))?;
    let read = |(line, number): (&str, usize)| {
        let rows =
            text.split_inclusive('\n').skip(number).take_while(|row| !opens(row) && !row.starts_with(end));
        let rows = rows.map(|row| with_fields_apart(row, field_width(line))).collect();
        channel(file, Preamble::of_lines([(line, number)].into_iter()), rows, number + 1)
    };
    Some(text.lines().zip(1..).filter(|(line, _)| opens(line)).map(read).collect())
}

/// The 10 of Fortran's `(8f10.6)`.
fn field_width(opening: &str) -> Option<usize> {
    let format = opening.rsplit_once('(')?.1.split_once('.')?.0;
    format.split_once(['f', 'F', 'e', 'E'])?.1.parse().ok().filter(|&width| width > 0)
}
