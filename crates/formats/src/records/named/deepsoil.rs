//! DEEPSOIL: the count and the interval alone, as in `4096 0.01`, above a table of time and acceleration.
//!
//! Other programs put titles above that line, or only the samples below it.

use bs_diagnostic::Result;

use super::lines::MOST_HEADER_LINES;
use crate::records::channel::Channel;
use crate::records::columns::RecordTable;
use crate::records::file::RecordFile;
use crate::records::preamble::{Preamble, Stated};
use crate::records::series;
use crate::table::{Separator, Table};

pub(super) const NAME: &str = "DEEPSOIL";

pub(super) fn read(file: &RecordFile, text: &str) -> Option<Result<Vec<Channel>>> {
    let is_title = |line: &&str| {
        let mut cells = line.split([' ', '\t', ',', ';', '\n']).filter(|cell| !cell.is_empty()).take(2);
        line.trim().is_empty() || cells.any(|cell| Separator::Space.leading_numbers(cell) == 0)
    };
    let titles = Vec::from_iter(text.split_inclusive('\n').take(MOST_HEADER_LINES).take_while(is_title));
    let (first, rows) = text[titles.iter().map(|title| title.len()).sum()..].split_once('\n')?;
    let [count, dt] = Vec::from_iter(first.split_whitespace().take(3))[..] else { return None };
    // A time column would go on rising from its first number.
    let next: f64 = rows.split_whitespace().next()?.parse().ok()?;
    let count = count.parse::<usize>().ok().filter(|&count| count >= 10 && next < count as f64)?;
    let dt = dt.parse::<f64>().ok().filter(|&dt| dt > 0.0 && dt < 1.0)?;
    // Under a header, the line may be the first row of a table of two columns, unless times follow it.
    let mut filled = rows.lines().filter(|row| !row.trim().is_empty());
    let has_two_columns = Separator::Space.leading_numbers(filled.next()?) == 2;
    let second = filled.next().and_then(|row| row.split_whitespace().next()?.parse::<f64>().ok());
    if !titles.is_empty() && has_two_columns && second.is_none_or(|time| (time - next - dt).abs() > 0.3 * dt)
    {
        return None;
    }

    let line = titles.len() + 1;
    let mut header = Preamble::of_lines(titles.into_iter().map(str::trim_end).zip(1..));
    header.count = Some(Stated { value: count, line });
    header.intervals.push(Stated { value: dt, line });
    let channel = Table::from_rows(file.path, rows.into(), line + 1).and_then(|table| {
        series::channel(&RecordTable { file, table: &table, header: &[], preamble: header.clone() })
    });
    let channel =
        channel.unwrap_or_else(|error| Channel { name: None, header, times: None, values: Err(error) });
    // As in any table, `column` counts the time too. It has chosen this channel already.
    Some(Ok(vec![Channel { name: file.options.column.clone(), ..channel }]))
}
