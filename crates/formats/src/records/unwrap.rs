//! A record whose samples run on from row to row, as a table that can be drawn.

use std::cell::RefCell;
use std::path::Path;

use bs_diagnostic::number_text;

use super::preamble::Preamble;
use super::series::Series;
use super::{Quantity, Reader, RecordOptions, columns};
use crate::table::Table;
use bs_diagnostic::Result;

/// Time and the samples, in the file's own unit. None for a table whose columns are what they seem.
pub fn unwrapped(path: &Path, table: &Table) -> Result<Option<Table>> {
    let preamble = Preamble::read(table.preamble());
    if preamble.count.is_none() && preamble.intervals.is_empty() {
        return Ok(None);
    }
    let unit = preamble.units.first().map(|unit| &unit.value).filter(|_| preamble.gal_per_count.is_none());
    let heading = unit.map_or("value".into(), |unit| format!("{} ({unit})", unit.quantity));
    let wanted = unit.map_or(Quantity::Acceleration, |unit| unit.quantity);
    let options = RecordOptions { column: None, dt: None, unit: None, wanted, length_unit: "m".into() };
    let header = columns::trusted_header(table, false);
    let reader = Reader { path, table, header, preamble, options: &options, notes: RefCell::default() };
    if !reader.runs_on() {
        return Ok(None);
    }
    let Series { times, values, .. } = reader.series()?;
    let (across, places) = match times.is_none() && reader.preamble.intervals.is_empty() {
        true => ("sample", (1..=values.len()).map(|sample| sample as f64).collect()),
        false => ("t", reader.times_and_interval(times, values.len())?.0),
    };
    let row = |(&place, &value)| format!("{},{}\n", number_text(place), number_text(value));
    let rows: String = places.iter().zip(&values).map(row).collect();
    Table::from_text(path, format!("{across},{heading}\n{rows}")).map(Some)
}
