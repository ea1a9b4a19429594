//! The files that a model names. The client reads them, and attaches what they hold.

use std::sync::Arc;

use bs_diagnostic::{Diagnostic, Place, Result};
use bs_physics::{Key, Record, Rule};

use super::document::Source;
use super::sheet::Sheet;
use crate::document::{Node, parse_json};
use crate::geometry::Mesh;
use crate::schema::keys::{GENERATORS, INPUT, LENGTH_UNITS};

#[derive(Clone, Debug, PartialEq)]
pub struct TableRequest {
    pub place: Place,
    pub file: String,
    /// A table of points does not.
    pub needs_header: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MeshRequest {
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
    /// Where it is one number for all who use the record, and there is no `scale_to`. The model applies it.
    pub scale: Option<f64>,
    pub has_scale: bool,
    pub measure: Measure,
    pub length_unit: &'static str,
}

impl Source {
    /// A model that names no files.
    pub fn from_json(text: &str) -> Result<Source> {
        let source = Source::new(parse_json(text)?)?;
        let root = source.root();
        let file = table_nodes(&root)
            .chain(mesh_nodes(&root))
            .chain(record_nodes(&root).map(|(node, _)| node))
            .next();
        file.map(|node| not_attached(&node)).map_or(Ok(source), Err)
    }

    pub fn wanted_files(&self) -> Result<(Vec<TableRequest>, Vec<RecordRequest>)> {
        let root = self.root();
        let scope = self.scope(None)?;
        let length_unit =
            LENGTH_UNITS[root.get("length_unit").map_or(Ok(0), |unit| unit.choice(LENGTH_UNITS))?];
        let tables = table_nodes(&root).map(|node| {
            Ok(TableRequest {
                place: node.place(),
                file: scope.file_name(&node)?,
                needs_header: node.key() != Key::POINTS,
            })
        });
        let records = record_nodes(&root).map(|(node, measure)| {
            let text = |key| {
                node.get(key)
                    .map(|node| node.value.as_u64().map_or_else(|| scope.file_name(&node), |_| node.label()))
            };
            let has_target = node.get("scale_to").is_some();
            Ok(RecordRequest {
                place: node.place(),
                file: scope.file_name(&node.require("file", "\"record.csv\"")?)?,
                column: text("column").transpose()?,
                dt: scope.optional(&node, "dt", Rule::Positive)?,
                unit: text("unit").transpose()?,
                scale: scope.optional(&node, "scale", Rule::Any).ok().flatten().filter(|_| !has_target),
                has_scale: has_target || node.get("scale").is_some(),
                measure,
                length_unit,
            })
        });
        Ok((tables.collect::<Result<_>>()?, records.collect::<Result<_>>()?))
    }

    /// The places in a `document` that name tables, and those of its records. It need not be a sound model.
    pub fn places_of_files(document: &serde_json::Value) -> [Vec<Place>; 2] {
        let root = Node::root(document);
        [
            table_nodes(&root).map(|node| node.place()).collect(),
            record_nodes(&root).map(|(node, _)| node.place()).collect(),
        ]
    }

    pub fn wanted_meshes(&self) -> Result<Vec<MeshRequest>> {
        let scope = self.scope(None)?;
        let request = |node: Node| Ok(MeshRequest { place: node.place(), file: scope.file_name(&node)? });
        mesh_nodes(&self.root()).map(request).collect()
    }

    /// Whether any of the values that decide which files are read, and how, passes `test`.
    pub(super) fn any_file_key(&self, test: impl Fn(&Node) -> bool) -> bool {
        let root = self.root();
        let keys = |(node, _): (Node<'_>, _)| {
            node.value.as_object().is_some_and(|keys| {
                keys.keys()
                    .filter(|key| !["scale", "scale_to"].contains(&key.as_str()))
                    .filter_map(|key| node.get(key))
                    .any(|node| test(&node))
            })
        };
        table_nodes(&root).chain(mesh_nodes(&root)).any(|node| test(&node)) || record_nodes(&root).any(keys)
    }

    pub fn attach_table(&mut self, request: &TableRequest, sheet: Arc<Sheet>) {
        self.tables.insert(request.place.key(), sheet);
    }

    /// `record` is in the model's units.
    pub fn attach_record(&mut self, request: &RecordRequest, record: Arc<Record>) {
        self.records.insert(request.place.key(), record);
    }

    pub fn attach_mesh(&mut self, request: &MeshRequest, mesh: Arc<Mesh>) {
        self.meshes.insert(request.place.key(), mesh);
    }

    /// The file of a `[[mesh]]`.
    pub(crate) fn mesh(&self, entry: &Node) -> Result<&Arc<Mesh>> {
        let node = entry.require("file", "\"cloth.obj\"")?;
        self.meshes.get(&node.place().key()).filter(|mesh| mesh.is_whole()).ok_or_else(|| not_attached(&node))
    }

    pub(crate) fn table(&self, key: &str) -> Result<Option<&Sheet>> {
        self.root().get(key).map(|node| self.attached_table(&node)).transpose()
    }

    /// The table whose file `node` names.
    pub(crate) fn attached_table(&self, node: &Node) -> Result<&Sheet> {
        let whole =
            |sheet: &&Arc<Sheet>| sheet.columns.iter().all(|(_, cells)| cells.len() == sheet.lines.len());
        Ok(self.tables.get(&node.place().key()).filter(whole).ok_or_else(|| not_attached(node))?)
    }

    pub(crate) fn record(&self, node: &Node) -> Result<&Arc<Record>> {
        let whole = |record: &&Arc<Record>| record.times.len() == record.values.len();
        self.records.get(&node.place().key()).filter(whole).ok_or_else(|| not_attached(node))
    }
}

fn not_attached(node: &Node) -> Diagnostic {
    node.error(
        format!("{} names a file, and the server opens no files", node.key()),
        "write the values into the model, or use bs-client run",
    )
}

pub(super) fn mesh_nodes<'a>(root: &Node<'a>) -> impl Iterator<Item = Node<'a>> + use<'a> {
    root.entries("mesh").filter_map(|mesh| mesh.get("file"))
}

fn generators_and<'a>(root: &Node<'a>, section: &'static str) -> impl Iterator<Item = Node<'a>> + use<'a> {
    GENERATORS.map(|section| root.entries(section)).into_iter().flatten().chain(root.entries(section))
}

fn table_nodes<'a>(root: &Node<'a>) -> impl Iterator<Item = Node<'a>> + use<'a> {
    let entries = generators_and(root, "spring");
    let springs = entries.flat_map(|entry| entry.get("diagonals").into_iter().chain([entry]));
    let points = springs
        .filter_map(|entry| entry.get(Key::POINTS))
        .filter(|points| points.value.is_string() || points.value.is_object());
    ["body_table", "spring_table"].map(|key| root.get(key)).into_iter().flatten().chain(points)
}

fn record_nodes<'a>(root: &Node<'a>) -> impl Iterator<Item = (Node<'a>, Measure)> + use<'a> {
    let forces = root.entries("force").filter_map(|force| force.get("value"));
    let bodies = Vec::from_iter(generators_and(root, "body"));
    let shaking =
        root.get("ground").into_iter().chain(bodies.clone()).filter_map(|shaken| shaken.get("acceleration"));
    let motions =
        bodies.into_iter().filter_map(|body| body.get("motion")).flat_map(|motion| motion.one_or_many());
    (shaking.flat_map(|shaking| shaking.one_or_many()).map(|node| (node, Measure::Acceleration)))
        .chain(forces.map(|node| (node, Measure::Force)))
        .chain(motions.map(|node| (node, Measure::Displacement)))
        .filter(|(node, _)| node.value.is_object() && node.get(INPUT).is_none())
}
