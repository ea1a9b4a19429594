//! Records of ground motion, displacement or force: a table, and what its header says about it.

mod clock;
mod columns;
mod conversion;
mod doubts;
mod formats;
mod interval;
mod preamble;
mod series;
#[cfg(test)]
mod tests;
mod tokens;
mod unit;
mod unwrap;
mod whole;

use std::cell::RefCell;
use std::fmt::{self, Display};
use std::path::Path;

use bs_diagnostic::number_text;
use bs_physics::Record;
pub use unit::Quantity;
pub use unwrap::unwrapped;

use self::preamble::{Preamble, Stated};
use self::series::Series;
use self::unit::Unit;
use super::table::{NPY, Table};
use super::text;
use bs_diagnostic::{Diagnostic, Result};

#[derive(Clone, Debug, PartialEq)]
pub struct RecordOptions {
    /// A name, or a number from 1.
    pub column: Option<String>,
    pub dt: Option<f64>,
    pub unit: Option<String>,
    pub wanted: Quantity,
    /// The unit to convert lengths to, such as `m` or `in`.
    pub length_unit: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LoadedRecord {
    /// In the model's units.
    pub record: Record,
    pub info: RecordInfo,
}

/// The record as its file has it. It prints as one line.
#[derive(Clone, Debug, PartialEq)]
pub struct RecordInfo {
    pub samples: usize,
    /// `None` where the times are uneven.
    pub dt: Option<f64>,
    pub unit: Option<String>,
    /// Signed, and in `unit`.
    pub peak: f64,
    pub peak_time: f64,
}

impl Display for RecordInfo {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let dt = self.dt.map_or("uneven times".into(), |dt| format!("dt {}", number_text(dt)));
        let unit = self.unit.as_ref().map_or("no unit".into(), |unit| format!("unit {unit}"));
        let (peak, time) = (number_text(self.peak), number_text(self.peak_time));
        write!(formatter, "{} samples, {dt}, {unit}, peak {peak} at t = {time}", self.samples)
    }
}

pub fn read(path: &Path, options: &RecordOptions, notes: &mut Vec<Diagnostic>) -> Result<LoadedRecord> {
    let (loaded, found) = from_bytes(path, text::read_bytes(path)?, options)?;
    notes.extend(
        found.iter().map(|note| Diagnostic::note(note, "").at(bs_diagnostic::Place::in_file(path, None))),
    );
    Ok(loaded)
}

/// The record, and what the user should know about it.
fn from_bytes(path: &Path, bytes: Vec<u8>, options: &RecordOptions) -> Result<(LoadedRecord, Vec<String>)> {
    let mut options = options.clone();
    let table = match bytes.starts_with(NPY) {
        true => Table::from_npy(path, &bytes)?,
        false => Table::from_text(path, formats::as_table(path, text::decode(path, bytes)?, &mut options)?)?,
    };
    let reader = Reader {
        path,
        table: &table,
        header: columns::trusted_header(&table, options.column.is_some()),
        preamble: Preamble::read(table.preamble()),
        options: &options,
        notes: RefCell::default(),
    };
    Ok((reader.load()?, reader.notes.into_inner()))
}

struct Reader<'a> {
    path: &'a Path,
    table: &'a Table,
    /// Empty where there is none to trust.
    header: &'a [String],
    preamble: Preamble,
    options: &'a RecordOptions,
    notes: RefCell<Vec<String>>,
}

impl Reader<'_> {
    fn load(&self) -> Result<LoadedRecord> {
        self.check_not_a_spectrum()?;
        let Series { times, mut values, heading } = self.series()?;
        let (unit, (times, dt)) =
            match (self.unit(heading.as_deref()), self.times_and_interval(times, values.len())) {
                // A bare column lacks both, and the user should learn that in one try.
                (Err(first), Err(second)) => {
                    return Err(Diagnostic::new(format!("{first}\nerror: {second}"), ""));
                }
                (unit, timing) => (unit?, timing?),
            };
        if let Some(gal) = self.preamble.gal_per_count {
            let offset = values.iter().sum::<f64>() / values.len() as f64;
            values.iter_mut().for_each(|count| *count = (*count - offset) * gal);
        }
        let peak = (0..values.len())
            .fold(0, |peak, at| if values[at].abs() > values[peak].abs() { at } else { peak });
        let name = unit.as_ref().map(Unit::to_string);
        let info =
            RecordInfo { samples: values.len(), dt, unit: name, peak: values[peak], peak_time: times[peak] };
        let factor = self.conversion(unit)?;
        values.iter_mut().for_each(|value| *value *= factor);
        let duration = times[times.len() - 1] - times[0];
        if !values.iter().chain([&duration]).all(|value| value.is_finite()) {
            return Err(
                self.refuse_file("its numbers are too large to compute with", "check its unit and its dt")
            );
        }
        let record = Record { times, values };
        self.note_doubts(&record);
        Ok(LoadedRecord { record, info })
    }

    /// The value that the user and the header agree on. The user may settle a header that contradicts itself.
    fn reconcile<T: Clone + Display>(
        &self,
        key: &str,
        given: Option<T>,
        stated: &[Stated<T>],
        same: impl Fn(&T, &T) -> bool,
    ) -> Result<Option<T>> {
        let Some(first) = stated.first() else { return Ok(given) };
        match (given, stated.iter().find(|other| !same(&first.value, &other.value))) {
            (Some(given), _) if stated.iter().any(|stated| same(&stated.value, &given)) => Ok(Some(given)),
            (Some(given), _) => Err(self.refuse(
                first.line,
                format!("{key} is given as {given}, but the header says {}", first.value),
                format!("leave {key} out, or correct the header if it is wrong"),
            )),
            (None, None) => Ok(Some(first.value.clone())),
            (None, Some(other)) => Err(self.refuse(
                other.line,
                format!(
                    "the header gives the {key} as {} here, but as {} on line {}",
                    other.value, first.value, first.line
                ),
                format!("give {key}, to say which is right"),
            )),
        }
    }

    fn refuse(&self, line: usize, cause: impl Display, cure: impl Display) -> Diagnostic {
        Diagnostic::new(format!("{}:{line}: {cause}", self.path.display()), cure)
    }

    fn refuse_file(&self, cause: impl Display, cure: impl Display) -> Diagnostic {
        Diagnostic::new(format!("{}: {cause}", self.path.display()), cure)
    }

    fn note(&self, text: String) {
        self.notes.borrow_mut().push(text);
    }
}
