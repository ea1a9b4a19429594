//! What a file of a model holds, apart from the model, so that many cases of a sweep can share it.

use std::sync::Arc;

use bs_physics::Record;
use serde::{Deserialize, Serialize};

use super::document::Source;
use super::sheet::{Cell, Sheet};
use crate::geometry::Mesh;

#[derive(Clone, Serialize, Deserialize)]
pub enum Attachment {
    Table(Arc<Sheet>),
    Record(Arc<Record>),
    Mesh(Arc<Mesh>),
}

/// Each with the key of the place that names it, in the order of those keys.
pub type Attachments = Vec<(String, Attachment)>;

impl Attachment {
    /// Clones have the same one, and nothing else has it while they live.
    pub fn address(&self) -> usize {
        match self {
            Attachment::Table(sheet) => Arc::as_ptr(sheet).addr(),
            Attachment::Record(record) => Arc::as_ptr(record).addr(),
            Attachment::Mesh(mesh) => Arc::as_ptr(mesh).addr(),
        }
    }

    /// About its size in memory.
    pub fn bytes(&self) -> usize {
        const LEAST: usize = 256;
        LEAST
            + match self {
                Attachment::Table(sheet) => sheet.lines.len() * sheet.columns.len() * size_of::<Cell>(),
                Attachment::Record(record) => 2 * record.values.len() * size_of::<f64>(),
                Attachment::Mesh(mesh) => {
                    size_of_val(&*mesh.vertices) + size_of_val(&*mesh.edges) + size_of_val(&*mesh.triangles)
                }
            }
    }
}

impl Source {
    pub fn attachments(&self) -> Attachments {
        let tables = self.tables.iter().map(|(key, sheet)| (key.clone(), Attachment::Table(sheet.clone())));
        let records =
            self.records.iter().map(|(key, record)| (key.clone(), Attachment::Record(record.clone())));
        let meshes = self.meshes.iter().map(|(key, mesh)| (key.clone(), Attachment::Mesh(mesh.clone())));
        let mut all = Vec::from_iter(tables.chain(records).chain(meshes));
        all.sort_by(|a, b| a.0.cmp(&b.0));
        all
    }

    pub fn attach(&mut self, attachments: &Attachments) {
        for (key, attachment) in attachments {
            match attachment {
                Attachment::Table(sheet) => drop(self.tables.insert(key.clone(), sheet.clone())),
                Attachment::Record(record) => drop(self.records.insert(key.clone(), record.clone())),
                Attachment::Mesh(mesh) => drop(self.meshes.insert(key.clone(), mesh.clone())),
            }
        }
    }
}
