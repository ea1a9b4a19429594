//! Samples in Fortran's fields of fixed width, as the strong-motion formats hold them.

use std::ops::Range;

use bs_diagnostic::Result;

use crate::records::channel::Channel;
use crate::records::file::RecordFile;
use crate::records::preamble::{Preamble, Stated};
use crate::records::samples::Samples;
use crate::table::{Table, number};

/// How far a signature is looked for.
pub(super) const MOST_HEADER_LINES: usize = 500;

/// Whether a line that starts with a count, and goes on with these words in lower case, opens a series.
type Opening = fn(&[&str]) -> bool;

/// The samples on these lines, which count from 0. They must be as many as the header says.
pub(super) fn samples(
    file: &RecordFile,
    text: &str,
    lines: Range<usize>,
    field_width: Option<usize>,
    count: Option<Stated<usize>>,
) -> Result<Vec<f64>> {
    let rows = text.split_inclusive('\n').take(lines.end).skip(lines.start);
    let rows = rows.map(|row| with_fields_apart(row, field_width)).collect();
    let table = Table::from_spaced_numbers(file.path, rows, lines.start + 1)?;
    let samples = Samples { file, table: &table, count };
    samples.counted(samples.wrapped()?, false)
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

/// For a file of series that each start with a line which describes them, and end at the next or at `closing`.
pub(super) fn read_series(
    file: &RecordFile,
    text: &str,
    closing: &str,
    opening: Opening,
) -> Option<Vec<Channel>> {
    let opens = |line: &str| {
        let (count, rest) = line.trim_start().split_once(' ').unwrap_or_default();
        count.parse::<usize>().is_ok()
            && rest.trim_start().starts_with(char::is_alphabetic)
            && opening(&Vec::from_iter(rest.to_lowercase().split_whitespace()))
    };
    text.lines().take(MOST_HEADER_LINES).find(|line| opens(line))?;
    let read = |(line, number): (&str, usize)| {
        let length =
            text.lines().skip(number).take_while(|row| !opens(row) && !row.starts_with(closing)).count();
        let header = Preamble::of_lines([(line, number)].into_iter());
        let values = samples(file, text, number..number + length, field_width(line), header.count);
        Channel::described_by(header, values)
    };
    Some(text.lines().zip(1..).filter(|(line, _)| opens(line)).map(read).collect())
}

/// The 10 of Fortran's `(8f10.6)`.
fn field_width(opening: &str) -> Option<usize> {
    let format = opening.rsplit_once('(')?.1.split_once('.')?.0;
    format.split_once(['f', 'F', 'e', 'E'])?.1.parse().ok().filter(|&width| width > 0)
}
