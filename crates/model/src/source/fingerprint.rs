//! What makes two models the same for a resumed run. Checkpoints store hashes of these texts, so they are final.

use std::collections::BTreeMap;

use bs_physics::Record;
use serde_json::Value;

use super::{Attachment, Cell, Sheet, Source};
use crate::geometry::Mesh;
use crate::words::digest;

/// Keys that change no number. A file counts by what it holds, wherever it lies.
const IGNORED: [&str; 4] = ["$schema", "title", "body_table", "spring_table"];

/// A section of a model, or a file that it names.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// The same for any way of writing the part.
    pub text: String,
    /// The name of the file, for messages.
    pub file: Option<String>,
}

impl Source {
    /// Each section by its name, and each file by the place that names it. The time to stop is left out.
    pub fn fingerprint(&self) -> BTreeMap<String, Part> {
        let mut parts = self.sections();
        parts.extend(self.files());
        parts
    }

    /// As checkpoint format 1 has it: each file by its name, which misses two files that change places.
    pub fn fingerprint_by_file_name(&self) -> BTreeMap<String, Part> {
        let mut parts = self.sections();
        for (_, Part { text, file }) in self.files() {
            let name = file.as_deref().and_then(|path| path.rsplit(['/', '\\']).next()).unwrap_or_default();
            parts
                .entry(name.to_owned())
                .and_modify(|part| part.text += &format!(" {text}"))
                .or_insert(Part { text, file: None });
        }
        parts
    }

    fn sections(&self) -> BTreeMap<String, Part> {
        let section = |(name, value): (&String, &Value)| {
            let left_out = match name.as_str() {
                "time" => "stop",
                "parameters" | "output" => "",
                _ => "file",
            };
            let text = canonical(value, left_out);
            let counts = !IGNORED.contains(&name.as_str()) && text != "{}" && text != "[]";
            counts.then(|| (name.clone(), Part { text, file: None }))
        };
        self.document.as_object().into_iter().flatten().filter_map(section).collect()
    }

    /// Each with the key of its place.
    fn files(&self) -> Vec<(String, Part)> {
        let (tables, records) = self.wanted_files().unwrap_or_default();
        let tables = tables.into_iter().filter_map(|table| {
            let key = table.place.key();
            Some((Attachment::Table(self.tables.get(&key)?.clone()), key, table.file))
        });
        let records = records.into_iter().filter_map(|record| {
            let key = record.place.key();
            Some((Attachment::Record(self.records.get(&key)?.clone()), key, record.file))
        });
        let meshes = self.wanted_meshes().unwrap_or_default().into_iter().filter_map(|mesh| {
            let key = mesh.place.key();
            Some((Attachment::Mesh(self.meshes.get(&key)?.clone()), key, mesh.file))
        });
        let part = |(held, key, file): (Attachment, _, _)| {
            (key, Part { text: held.fingerprint(), file: Some(file) })
        };
        tables.chain(records).chain(meshes).map(part).collect()
    }
}

impl Attachment {
    /// The text of its part.
    pub fn fingerprint(&self) -> String {
        let digest = match self {
            Attachment::Table(sheet) => sheet_digest(sheet),
            Attachment::Record(record) => record_digest(record),
            Attachment::Mesh(mesh) => mesh_digest(mesh),
        };
        format!("{digest:016x}")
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

/// The faces only change pictures.
fn mesh_digest(mesh: &Mesh) -> u64 {
    let places = mesh.vertices.as_flattened().iter().flat_map(|value| value.to_le_bytes());
    let edges = mesh.edges.as_flattened().iter().flat_map(|vertex| vertex.to_le_bytes());
    digest(digest(places).to_le_bytes().into_iter().chain(edges))
}

fn record_digest(record: &Record) -> u64 {
    digest(record.times.iter().chain(&record.values).flat_map(|value| value.to_le_bytes()))
}
