//! DEEPSOIL: the count and the interval alone, as in `4096 0.01`, above a table of time and acceleration.

use crate::records::channel::Channel;
use crate::records::columns::RecordTable;
use crate::records::file::RecordFile;
use crate::records::preamble::{Preamble, Stated};
use crate::records::series;
use crate::table::Table;

pub(super) fn read(file: &RecordFile, text: &str) -> Option<Vec<Channel>> {
    let (first, rows) = text.split_once('\n')?;
    let [count, dt] = Vec::from_iter(first.split_whitespace().take(3))[..] else { return None };
    // A time column would go on rising from its first number.
    let next: f64 = rows.split_whitespace().next()?.parse().ok()?;
    let count = count.parse().ok().filter(|&count| count >= 10 && next < count as f64)?;
    let dt = dt.parse().ok().filter(|&dt| dt > 0.0 && dt < 1.0)?;

    let count = Some(Stated { value: count, line: 1 });
    let header = Preamble { count, intervals: vec![Stated { value: dt, line: 1 }], ..Preamble::default() };
    let channel = Table::from_rows(file.path, rows.into(), 2).and_then(|table| {
        series::channel(&RecordTable { file, table: &table, header: &[], preamble: header.clone() })
    });
    let (times, values) = channel.map_or_else(|error| (None, Err(error)), |read| (read.times, read.values));
    // As in any table, `column` counts the time too. It has chosen this channel already.
    Some(vec![Channel { name: file.options.column.clone(), header, times, values }])
}
