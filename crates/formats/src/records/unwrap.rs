//! Any table or record, as columns that can be drawn.

use std::path::Path;

use bs_diagnostic::Result;

use super::channel::Channel;
use super::columns::RecordTable;
use super::file::{RecordFile, RecordOptions};
use super::{foreign, interval, named, series};
use crate::table::Table;
use crate::{npy, text};

/// A record becomes its time and its channels, in the file's own unit. Any other table stays as it is.
pub fn unwrapped(path: &Path) -> Result<Table> {
    let file = RecordFile { path, options: &RecordOptions::acceleration(), notes: Default::default() };
    let mut bytes = text::read_bytes(path)?;
    if bytes.starts_with(npy::SIGNATURE) {
        return Table::from_npy(path, &bytes);
    }
    foreign::check_signature(&file, &bytes)?;
    named::blank_nul_in_titles(&mut bytes);
    let text = text::decode(path, bytes)?;
    // What fails as a format without channels may still be a table that only starts like one.
    let is_doubtful = |channel: &Channel| channel.values.is_err() && channel.name.is_none();
    if let Some(channels) = named::read(&file, &text).transpose()?.filter(|all| !all.iter().all(is_doubtful))
    {
        return side_by_side(&file, channels);
    }
    let table = Table::from_text(path, text)?;
    let record = RecordTable::new(&file, &table);
    let is_described = record.preamble.count.is_some() || !record.preamble.intervals.is_empty();
    if is_described && series::runs_on(&record) {
        return side_by_side(&file, vec![series::channel(&record)?]);
    }
    Ok(table)
}

/// The first channel, and the others that have its quantity and its times.
fn side_by_side(file: &RecordFile, mut channels: Vec<Channel>) -> Result<Table> {
    let quantity = channels.first().and_then(Channel::quantity);
    channels.retain(|channel| channel.quantity() == quantity);
    let has_several = channels.len() > 1;
    let (mut header, mut columns) = (Vec::new(), Vec::new());
    for (Channel { name, header: preamble, times, values }, number) in channels.into_iter().zip(1..) {
        let values = values?;
        let (across, places) = match times.is_none() && preamble.intervals.is_empty() {
            true => ("sample", (1..=values.len()).map(|sample| sample as f64).collect()),
            false => ("t", interval::times_and_interval(file, &preamble.intervals, times, values.len())?.0),
        };
        match columns.first() {
            None => (header, columns) = (vec![across.to_owned()], vec![places]),
            Some(first) if *first != places => continue,
            Some(_) => {}
        }
        let unit = preamble.units.first().map(|unit| &unit.value);
        let name = match unit {
            _ if has_several => name.unwrap_or(format!("channel {number}")),
            Some(unit) => unit.quantity.to_string(),
            None => "value".into(),
        };
        header.push(unit.map_or(name.clone(), |unit| format!("{name} ({unit})")));
        columns.push(values);
    }
    let rows = (0..columns[0].len()).flat_map(|row| columns.iter().map(move |column| column[row])).collect();
    Ok(Table::from_numbers(file.path, header, columns.len(), rows))
}
