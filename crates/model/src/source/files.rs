//! The files that a model names. The client reads them, and attaches what they hold.

use std::sync::Arc;

use bs_physics::Record;
use serde::{Deserialize, Serialize};

use super::Source;
use crate::document::Node;
use crate::schema::keys::LENGTH_UNITS;
use crate::scope::{Rule, Scope};
use bs_diagnostic::{Diagnostic, Place, Result};

/// A table of bodies or springs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sheet {
    pub file: String,
    pub header_line: usize,
    /// The line of each row.
    pub lines: Vec<usize>,
    /// Each column's heading, and its cell in each row.
    pub columns: Vec<(String, Vec<Cell>)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Cell {
    Empty,
    Number(f64),
    Text(String),
}

impl Sheet {
    /// Whether a column's cells must stay as written, so that `007` is not `7`.
    pub fn holds_names(heading: &str) -> bool {
        ["name", "from", "to"].iter().any(|key| heading.trim().eq_ignore_ascii_case(key))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct TableRequest {
    pub place: Place,
    pub file: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Acceleration,
    Displacement,
    Force,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RecordRequest {
    pub place: Place,
    pub file: String,
    /// A heading, or a number from 1.
    pub column: Option<String>,
    pub dt: Option<f64>,
    pub unit: Option<String>,
    /// Where it is one number for all who use the record. The model applies it.
    pub scale: Option<f64>,
    pub measure: Measure,
    pub length_unit: &'static str,
}

impl Source {
    pub fn wanted_files(&self) -> Result<(Vec<TableRequest>, Vec<RecordRequest>)> {
        let root = self.root();
        let scope = Scope::new(&root, None)?;
        let length_unit =
            LENGTH_UNITS[root.get("length_unit").map_or(Ok(0), |unit| unit.choice(LENGTH_UNITS))?];
        let tables = table_nodes(&root)
            .map(|node| Ok(TableRequest { place: node.place(), file: scope.file_name(&node)? }));
        let records = record_nodes(&root).map(|(node, measure)| {
            let text = |key| {
                node.get(key)
                    .map(|node| node.value.as_u64().map_or_else(|| scope.file_name(&node), |_| node.label()))
            };
            Ok(RecordRequest {
                place: node.place(),
                file: scope.file_name(&node.require("file", "\"record.csv\"")?)?,
                column: text("column").transpose()?,
                dt: scope.optional(&node, "dt", Rule::Positive)?,
                unit: text("unit").transpose()?,
                scale: scope.optional(&node, "scale", Rule::Any).ok().flatten(),
                measure,
                length_unit,
            })
        });
        Ok((tables.collect::<Result<_>>()?, records.collect::<Result<_>>()?))
    }

    pub fn attach_table(&mut self, request: &TableRequest, sheet: Arc<Sheet>) {
        self.tables.insert(request.place.to_string(), sheet);
    }

    /// `record` is in the model's units.
    pub fn attach_record(&mut self, request: &RecordRequest, record: Arc<Record>) {
        self.records.insert(request.place.to_string(), record);
    }

    pub(crate) fn table(&self, key: &str) -> Result<Option<&Sheet>> {
        let Some(node) = self.root().get(key) else { return Ok(None) };
        let whole =
            |sheet: &&Arc<Sheet>| sheet.columns.iter().all(|(_, cells)| cells.len() == sheet.lines.len());
        Ok(Some(self.tables.get(key).filter(whole).ok_or_else(|| not_attached(&node))?))
    }

    pub(crate) fn record(&self, node: &Node) -> Result<&Arc<Record>> {
        let whole = |record: &&Arc<Record>| record.times.len() == record.values.len();
        self.records.get(&node.place().to_string()).filter(whole).ok_or_else(|| not_attached(node))
    }
}

pub(super) fn not_attached(node: &Node) -> Diagnostic {
    node.error(
        format!("{} names a file, and the server opens no files", node.key()),
        "write the values into the model, or use bs-client run",
    )
}

pub(super) fn table_nodes<'a>(root: &Node<'a>) -> impl Iterator<Item = Node<'a>> + use<'a> {
    ["body_table", "spring_table"].map(|key| root.get(key)).into_iter().flatten()
}

pub(super) fn record_nodes<'a>(root: &Node<'a>) -> impl Iterator<Item = (Node<'a>, Measure)> + use<'a> {
    let shaking = root.get("ground").and_then(|ground| ground.get("acceleration"));
    let forces = root.entries("force").filter_map(|force| force.get("value"));
    let bodies = ["chain", "grid", "body"].map(|section| root.entries(section)).into_iter().flatten();
    let motions = bodies.filter_map(|body| body.get("motion")).flat_map(|motion| motion.one_or_many());
    (shaking.into_iter().map(|node| (node, Measure::Acceleration)))
        .chain(forces.map(|node| (node, Measure::Force)))
        .chain(motions.map(|node| (node, Measure::Displacement)))
        .filter(|(node, _)| node.value.is_object())
}
