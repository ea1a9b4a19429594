//! Records of ground motion, displacement or force.
//!
//! A file of a `named` format is read by its own rules, and any other as a table. Either way one `Channel`
//! comes out, whose unit and interval are then settled with the user's options.

mod channel;
mod choice;
mod clock;
mod columns;
mod conversion;
mod doubts;
mod file;
mod foreign;
mod given;
mod interval;
mod loaded;
mod memo;
mod named;
mod preamble;
mod samples;
mod series;
#[cfg(test)]
mod tests;
mod tokens;
mod unit;
mod unwrap;

use std::path::Path;

use bs_diagnostic::{Diagnostic, Result};
use bs_physics::Record;
pub use file::RecordOptions;
pub use given::Samples;
pub use loaded::{LoadedRecord, RecordInfo};
pub use memo::RecordMemo;
pub use unit::Quantity;
pub use unwrap::unwrapped;

use self::channel::Channel;
use self::columns::RecordTable;
use self::file::RecordFile;
use self::memo::Reading;
use self::unit::Unit;
use crate::message::refusal;
use crate::table::Table;
use crate::{npy, text};

pub fn read(
    path: &Path,
    options: &RecordOptions,
    memo: &mut RecordMemo,
    notes: &mut Vec<Diagnostic>,
) -> Result<LoadedRecord> {
    let reading = Reading { path: path.to_owned(), options: options.clone(), bytes: text::read_bytes(path)? };
    let (loaded, its_notes) = memo.recall_or(reading, |bytes| {
        let file = RecordFile { path, options, notes: Default::default() };
        load(&file, bytes).map(|loaded| (loaded, file.notes.into_inner()))
    })?;
    notes.extend(its_notes);
    Ok(loaded)
}

/// `name` stands for a file's in messages.
pub fn of_samples(
    name: &Path,
    samples: &Samples,
    options: &RecordOptions,
    notes: &mut Vec<Diagnostic>,
) -> Result<LoadedRecord> {
    let twice = [
        ("dt", samples.dt.zip(options.dt).is_some_and(|(a, b)| a != b)),
        ("unit", samples.unit.as_ref().zip(options.unit.as_ref()).is_some_and(|(a, b)| a != b)),
    ];
    if let Some((key, _)) = twice.into_iter().find(|&(_, differs)| differs) {
        return Err(refusal(
            name,
            None,
            format!("the record and the keyword {key} disagree"),
            "leave one of them out",
        ));
    }
    let (dt, unit) = (samples.dt.or(options.dt), samples.unit.clone().or(options.unit.clone()));
    let options = &RecordOptions { dt, unit, ..options.clone() };
    let file = RecordFile { path: name, options, notes: Default::default() };
    let loaded = convert(&file, given::channel(&file, samples)?)?;
    notes.extend(file.notes.into_inner());
    Ok(loaded)
}

fn wanted_channel(file: &RecordFile, mut bytes: Vec<u8>) -> Result<Channel> {
    if bytes.starts_with(npy::SIGNATURE) {
        return table_channel(file, &Table::from_npy(file.path, &bytes)?);
    }
    foreign::check_signature(file, &bytes)?;
    named::blank_nul_in_titles(&mut bytes);
    let text = text::decode(file.path, bytes)?;
    if let Some(channels) = named::read(file, &text) {
        return choice::choose(file, channels?);
    }
    let has_blocks = foreign::has_blocks(&text);
    Table::from_text(file.path, text).and_then(|table| table_channel(file, &table)).map_err(|error| {
        if !has_blocks {
            return error;
        }
        let unknown = foreign::unknown(file, "its numbers come in several blocks");
        Diagnostic {
            place: error.place,
            ..unknown.detail(format!("as a table, it fails here: {}", error.cause))
        }
    })
}

fn table_channel(file: &RecordFile, table: &Table) -> Result<Channel> {
    doubts::check_not_a_spectrum(file, table)?;
    series::channel(&RecordTable::new(file, table))
}

fn load(file: &RecordFile, bytes: Vec<u8>) -> Result<LoadedRecord> {
    convert(file, wanted_channel(file, bytes)?)
}

fn convert(file: &RecordFile, mut channel: Channel) -> Result<LoadedRecord> {
    interval::drop_repeated_times(file, &mut channel);
    let unit = conversion::unit(file, &channel);
    let mut values = channel.values?;
    let timing = interval::times_and_interval(file, &channel.header.intervals, channel.times, values.len());
    let (unit, (times, dt)) = match (unit, timing) {
        // A bare column lacks both, and the user should learn that in one try.
        (Err(first), Err(second)) if first.place == second.place => {
            let cure = format!("{}; and {}", first.cure, second.cure);
            return Err(Diagnostic { cure, ..first.detail(second.cause) });
        }
        (unit, timing) => (unit?, timing?),
    };
    let samples = values.len();
    let at = (0..samples).fold(0, |peak, at| if values[at].abs() > values[peak].abs() { at } else { peak });
    let (peak, peak_time) = (values[at], times[at]);
    let info = RecordInfo { samples, dt, unit: unit.as_ref().map(Unit::to_string), peak, peak_time };
    let factor = conversion::factor(file, unit)?;
    values.iter_mut().for_each(|value| *value *= factor);
    let duration = times[times.len() - 1] - times[0];
    if !values.iter().chain([&duration]).all(|value| value.is_finite()) {
        let cause = "its numbers are too large to compute with";
        return Err(file.refuse(None, cause, "check its unit and its dt"));
    }
    let record = Record { times, values };
    doubts::note_doubts(file, &record, (peak * factor).abs());
    Ok(LoadedRecord { record, info })
}
