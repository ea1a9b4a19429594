//! Takes the tables and records out of a call's arguments, and leaves their names in their place.

use bs_diagnostic::{Diagnostic, Place, Result, Segment};
use bs_formats::output::{Cell, Report};
use bs_formats::records::Samples;
use bs_model::{Source, suggest};
use serde_json::{Map, Value};

use super::arrays::refusal;
use super::wire::Column;
use crate::model::Given;

const VALUES: &str = "values";
const TIMES: &str = "times";
/// Beside those two, in a record that is no part of a model.
const DT: &str = "dt";
const UNIT: &str = "unit";

impl Given {
    pub(super) fn add_model(&mut self, mut model: Value) -> Result<String> {
        let [tables, records] = Source::places_of_files(&model);
        for (name, pointer) in tables.iter().filter_map(name_and_pointer) {
            if let Some(value) = model.pointer_mut(&pointer).filter(|value| value.is_object()) {
                *value = self.add_table(name, value)?.into();
            }
        }
        for (name, pointer) in records.iter().filter_map(name_and_pointer) {
            let Some(Value::Object(record)) = model.pointer_mut(&pointer) else { continue };
            if !record.contains_key("file") && record.keys().any(|key| resembles(key, VALUES)) {
                self.records.insert(name.clone(), take_samples(&name, record)?);
                record.insert("file".into(), name.into());
            }
        }
        self.model = Some(model);
        Ok(Given::MODEL.into())
    }

    /// `columns` has a list for each.
    pub(super) fn add_table(&mut self, name: String, columns: &Value) -> Result<String> {
        let mut table = Report::default();
        for (heading, column) in columns.as_object().into_iter().flatten() {
            let refuse = |cause: String, cure| refusal(&name, &[Segment::Key(heading.clone())], cause, cure);
            let cells =
                column.as_array().and_then(|cells| cells.iter().map(cell).collect::<Option<Vec<_>>>());
            let cells = cells.ok_or_else(|| {
                refuse("this column is no flat list".into(), "give one number or text for each row")
            })?;
            if let Some(first) = table.header.first().filter(|_| cells.len() != table.rows.len()) {
                let cause = format!("it has {} rows, and {first:?} has {}", cells.len(), table.rows.len());
                return Err(refuse(cause, "give every column the same length, with None for a blank"));
            }
            add_column(&mut table, heading.clone(), cells);
        }
        self.tables.insert(name.clone(), table);
        Ok(name)
    }

    /// A result that comes back to be drawn, as `Python::table` sent it.
    pub(super) fn add_result(&mut self, columns: Vec<Column>, bytes: &[u8]) -> Result<String> {
        const NAME: &str = "the result";
        let mut table = Report::default();
        for Column { name, is_text, place } in columns {
            let bytes = bytes.get(place).unwrap_or_default();
            let cells: Vec<Cell> = if is_text {
                let texts: Vec<String> = serde_json::from_slice(bytes).unwrap_or_default();
                texts.into_iter().map(Cell::Text).collect()
            } else {
                let cell = |number: f64| if number.is_finite() { Cell::Number(number) } else { Cell::Empty };
                bytes.as_chunks().0.iter().map(|&number| cell(f64::from_le_bytes(number))).collect()
            };
            if !table.header.is_empty() && cells.len() != table.rows.len() {
                return Err(Diagnostic::new("the result's columns differ in length", "compute it again"));
            }
            add_column(&mut table, name, cells);
        }
        self.tables.insert(NAME.into(), table);
        Ok(NAME.into())
    }

    /// The names of one record or of a list of them, each a file, its samples, or a table of those with `dt` and `unit`.
    pub(super) fn add_records(&mut self, name: &str, records: Value) -> Result<Vec<String>> {
        match records {
            Value::Array(several) if !several.iter().any(Value::is_number) => {
                let named = several.into_iter().enumerate();
                named.map(|(index, record)| self.add_record(format!("{name}[{index}]"), record)).collect()
            }
            one => Ok(vec![self.add_record(name.into(), one)?]),
        }
    }

    fn add_record(&mut self, name: String, record: Value) -> Result<String> {
        let mut record = match record {
            Value::String(file) => return Ok(file),
            Value::Object(record) => record,
            values => Map::from_iter([(VALUES.to_owned(), values)]),
        };
        let mut samples = take_samples(&name, &mut record)?;
        for (key, value) in record {
            let refuse =
                |cause: &str, cure: &str| Err(refusal(&name, &[Segment::Key(key.clone())], cause, cure));
            match (key.as_str(), value) {
                (DT, Value::Number(dt)) => samples.dt = dt.as_f64(),
                (UNIT, Value::String(unit)) => samples.unit = Some(unit),
                (DT, _) => return refuse("dt must be a number", "give the seconds between samples"),
                (UNIT, _) => return refuse("unit must be text", "give one such as \"g\" or \"m/s2\""),
                _ => {
                    let keys = [VALUES, TIMES, DT, UNIT];
                    let cure = suggest(&key, keys, || format!("the keys here are {}", keys.join(", ")));
                    return refuse(&format!("unknown key {key:?}"), &cure);
                }
            }
        }
        self.records.insert(name.clone(), samples);
        Ok(name)
    }
}

/// The name of a place in the model, and its JSON pointer. The keys on the way are ours, and need no escapes.
fn name_and_pointer(place: &Place) -> Option<(String, String)> {
    let Place::Key(path) = place else { return None };
    let part = |segment: &Segment| match segment {
        Segment::Key(key) => format!("/{key}"),
        Segment::Index(index) => format!("/{index}"),
    };
    Some((Given::key(Given::MODEL, path), path.iter().map(part).collect()))
}

fn add_column(table: &mut Report, heading: String, cells: Vec<Cell>) {
    table.rows.resize(cells.len(), Vec::new());
    table.rows.iter_mut().zip(cells).for_each(|(row, cell)| row.push(cell));
    table.header.push(heading);
}

fn resembles(key: &str, known: &str) -> bool {
    !suggest(key, [known], String::new).is_empty()
}

fn cell(value: &Value) -> Option<Cell> {
    match value {
        Value::Null => Some(Cell::Empty),
        Value::Bool(flag) => Some(Cell::Text(flag.to_string())),
        // A float could not hold every digit of a seed.
        Value::Number(whole) if whole.as_u64() > Some(1 << 53) => Some(Cell::Text(whole.to_string())),
        Value::Number(number) => number.as_f64().map(Cell::Number),
        Value::String(text) => Some(Cell::Text(text.clone())),
        Value::Array(_) | Value::Object(_) => None,
    }
}

fn take_samples(name: &str, record: &mut Map<String, Value>) -> Result<Samples> {
    let mut take = |key: &str| {
        let flat = |list: Value| list.as_array()?.iter().map(Value::as_f64).collect::<Option<Vec<f64>>>();
        let cure =
            "give one number for each sample; an array with several columns needs an index, as in [:, 1]";
        let refuse = || refusal(name, &[Segment::Key(key.into())], "this is no flat list of numbers", cure);
        record.shift_remove(key).map(|list| flat(list).ok_or_else(refuse)).transpose()
    };
    let (values, times) = (take(VALUES)?, take(TIMES)?);
    let cure = "write {\"values\": array, \"dt\": 0.01, \"unit\": \"g\"}";
    let values = values.ok_or_else(|| refusal(name, &[], "the record has no key \"values\"", cure))?;
    Ok(Samples { values, times, dt: None, unit: None })
}
