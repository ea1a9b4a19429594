//! What makes two models the same for a resumed run.

use bs_physics::Record;
use serde_json::Value;

use super::{Cell, Sheet, Source};
use crate::words::digest;

/// Keys that change no number. A file counts by what it holds, wherever it lies.
const IGNORED: [&str; 4] = ["$schema", "title", "body_table", "spring_table"];

impl Source {
    /// Each section and file, with a text that is the same for any way of writing it.
    /// The time to stop is left out.
    pub fn fingerprint_parts(&self) -> Vec<(String, String)> {
        let mut parts = Vec::new();
        for (name, value) in self.document.as_object().into_iter().flatten() {
            let text = canonical(
                value,
                if name == "time" {
                    "stop"
                } else if name == "parameters" {
                    ""
                } else {
                    "file"
                },
            );
            if !IGNORED.contains(&name.as_str()) && text != "{}" && text != "[]" {
                parts.push((name.clone(), text));
            }
        }
        let (tables, records) = self.wanted_files().unwrap_or_default();
        let tables = tables
            .iter()
            .filter_map(|table| Some((&table.file, sheet_digest(self.tables.get(&table.place.key())?))));
        let records = records
            .iter()
            .filter_map(|record| Some((&record.file, record_digest(self.records.get(&record.place.key())?))));
        for (path, digest) in tables.chain(records) {
            let file = path.rsplit(['/', '\\']).next().unwrap_or(path);
            match parts.iter_mut().find(|(name, _)| name == file) {
                Some((_, text)) => *text += &format!(" {digest:016x}"),
                None => parts.push((file.into(), format!("{digest:016x}"))),
            }
        }
        parts.sort();
        parts
    }
}

fn canonical(value: &Value, without: &str) -> String {
    match value {
        Value::Array(items) => {
            format!("[{}]", Vec::from_iter(items.iter().map(|item| canonical(item, without))).join(","))
        }
        Value::Object(map) => {
            let kept = map.iter().filter(|(key, _)| *key != without);
            let mut pairs =
                Vec::from_iter(kept.map(|(key, value)| format!("{key}={}", canonical(value, without))));
            pairs.sort();
            format!("{{{}}}", pairs.join(","))
        }
        // Unlike JSON, `Display` writes 1.0 as 1.
        Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
        other => other.to_string(),
    }
}

fn sheet_digest(sheet: &Sheet) -> u64 {
    let cell = |cell: &Cell| match cell {
        Cell::Empty => 0,
        Cell::Number(value) => digest(value.to_le_bytes()),
        Cell::Text(text) => digest(text.bytes()),
    };
    let column = |(heading, cells): &(String, Vec<Cell>)| {
        digest(heading.to_lowercase().bytes().chain(cells.iter().flat_map(|each| cell(each).to_le_bytes())))
    };
    sheet.columns.iter().map(column).fold(0, u64::wrapping_add)
}

fn record_digest(record: &Record) -> u64 {
    digest(record.times.iter().chain(&record.values).flat_map(|value| value.to_le_bytes()))
}
