//! A record whose samples run on from row to row, as a table that can be drawn.

use std::path::Path;

use bs_diagnostic::Result;

use super::columns::RecordTable;
use super::file::{RecordFile, RecordOptions};
use super::preamble::Preamble;
use super::unit::Quantity;
use super::{interval, named, series};
use crate::table::Table;

/// Time and the samples, in the file's own unit. None for a table whose columns are what they seem.
pub fn unwrapped(path: &Path, table: &Table) -> Result<Option<Table>> {
    let wanted = Quantity::Acceleration;
    let options = RecordOptions { column: None, dt: None, unit: None, wanted, length_unit: "m".into() };
    let file = RecordFile { path, options: &options, notes: Default::default() };
    let record = RecordTable::new(&file, table);
    let is_described = record.preamble.count.is_some() || !record.preamble.intervals.is_empty();
    // What fails as a named format may still be a table that only starts like one.
    let channel = match named::read(&file, table.whole_text()) {
        Some(mut channels) if channels.len() == 1 && channels[0].values.is_ok() => channels.remove(0),
        _ if is_described && series::runs_on(&record) => series::channel(&record)?,
        _ => return Ok(None),
    };
    let Preamble { units, intervals, .. } = channel.header;
    let values = channel.values?;
    let (across, places) = match channel.times.is_none() && intervals.is_empty() {
        true => ("sample", (1..=values.len()).map(|sample| sample as f64).collect()),
        false => ("t", interval::times_and_interval(&file, &intervals, channel.times, values.len())?.0),
    };
    let heading =
        units.first().map_or("value".into(), |unit| format!("{} ({})", unit.value.quantity, unit.value));
    let rows = places.into_iter().zip(values).flat_map(<[f64; 2]>::from).collect();
    Ok(Some(Table::from_numbers(path, vec![across.into(), heading], 2, rows)))
}
