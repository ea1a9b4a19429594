//! Takes the tables and records out of a call's arguments, and leaves their names in their place.

use std::sync::LazyLock;

use bs_diagnostic::{Diagnostic, Place, Result, Segment};
use bs_formats::output::{Cell, Report};
use bs_formats::records::Samples;
use bs_model::{Source, json_schema, suggest};
use bs_physics::Key;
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
        check_sections(&model)?;
        let [tables, records] = Source::places_of_files(&model);
        for (name, pointer) in tables.iter().filter_map(name_and_pointer) {
            if let Some(value) = model.pointer_mut(&pointer).filter(|value| is_table(value)) {
                *value = self.add_table(name, value)?.into();
            }
        }
        for (name, pointer) in records.iter().filter_map(name_and_pointer) {
            let Some(Value::Object(record)) = model.pointer_mut(&pointer) else { continue };
            if !record.keys().any(|key| resembles(key, "file") || resembles(key, "input")) {
                self.records.insert(name.clone(), take_samples(&name, record)?);
                record.insert("file".into(), name.into());
            }
        }
        self.model = Some(model);
        Ok(Given::MODEL.into())
    }

    /// `given` passes `is_table`.
    pub(super) fn add_table(&mut self, name: String, given: &Value) -> Result<String> {
        let (mut table, of_rows) = (Report::default(), given.as_array().map(|rows| columns_of(rows)));
        for (heading, column) in of_rows.as_ref().or(given.as_object()).into_iter().flatten() {
            // A cell of points holds a list, as text.
            let cell = |value: &Value| match value {
                Value::Array(_) if heading == Key::POINTS => Some(Cell::Text(value.to_string())),
                _ => cell(value),
            };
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
            // Rows of numbers are one record with its times, and must not pass for many short ones.
            Value::Array(several) if several.iter().all(|it| it.is_string() || it.is_object()) => {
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
        if record.contains_key("file") {
            let cure = "give the path itself, with dt, unit and column as keywords";
            return Err(refusal(&name, &[], "a record's file needs no dict here", cure));
        }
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

/// A list for each column, or a dict for each row.
pub(super) fn is_table(value: &Value) -> bool {
    value.is_object()
        || value.as_array().is_some_and(|rows| !rows.is_empty() && rows.iter().all(Value::is_object))
}

fn columns_of(rows: &[Value]) -> Map<String, Value> {
    let mut columns = Map::new();
    for heading in rows.iter().filter_map(Value::as_object).flat_map(Map::keys) {
        columns.entry(heading).or_insert_with(|| rows.iter().map(|row| row[heading].clone()).collect());
    }
    columns
}

/// The model's own refusal would tell how to write such a section in TOML.
fn check_sections(model: &Value) -> Result<()> {
    static SCHEMA: LazyLock<Value> = LazyLock::new(json_schema);
    let is_list = |key: &str| SCHEMA["properties"][key]["type"] == "array";
    let mut sections = model.as_object().into_iter().flatten();
    let Some((key, _)) = sections.find(|(key, value)| value.is_object() && is_list(key)) else {
        return Ok(());
    };
    let table = format!("{key}_table");
    let or_table =
        SCHEMA["properties"].get(&table).map(|_| format!("; a table of columns goes under {table:?}"));
    let cure = format!("write {key:?}: [{{...}}], with a dict for each{}", or_table.unwrap_or_default());
    Err(refusal(Given::MODEL, &[Segment::Key(key.clone())], format!("{key} must be a list of dicts"), &cure))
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
    const FORMS: &str =
        r#"write {"values": array, "dt": 0.01, "unit": "g"}, or give "times" in place of "dt""#;
    let mut take = |key: &str| record.shift_remove(key).map(|list| numbers(name, key, &list)).transpose();
    let (values, times) = (take(VALUES)?, take(TIMES)?);
    let values = values.ok_or_else(|| refusal(name, &[], "the record has no key \"values\"", FORMS))?;
    if let Some(key) = record.keys().find(|key| *key == "t" || resembles(key, TIMES)) {
        return Err(refusal(name, &[Segment::Key(key.clone())], format!("unknown key {key:?}"), FORMS));
    }
    Ok(Samples { values, times, dt: None, unit: None })
}

/// `list` stands under `key`, in the record called `name`.
fn numbers(name: &str, key: &str, list: &Value) -> Result<Vec<f64>> {
    let key = Segment::Key(key.into());
    let items = list.as_array().filter(|items| !items.iter().any(Value::is_array)).ok_or_else(|| {
        let cure = r#"take an array of two columns apart, as in {"times": a[:, 0], "values": a[:, 1]}; several records are a list of such dicts"#;
        refusal(name, std::slice::from_ref(&key), "this is no flat list of numbers", cure)
    })?;
    let number = |(index, item): (usize, &Value)| {
        let refuse = || {
            refusal(name, &[key.clone(), Segment::Index(index)], "this is no number", "fill in every sample")
        };
        item.as_f64().ok_or_else(refuse)
    };
    items.iter().enumerate().map(number).collect()
}
