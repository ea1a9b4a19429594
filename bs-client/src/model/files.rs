//! The tables, records and meshes that a model names, each read once.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bs_diagnostic::{Diagnostic, Result, number_text};
use bs_formats::records::{LoadedRecord, Quantity, RecordInfo, RecordOptions};
use bs_formats::table::Table;
use bs_formats::{read_mesh, sheet_of};
use bs_model::{Attachment, Measure, Mesh, MeshRequest, RecordRequest, Sheet, TableRequest};
use bs_physics::Record;

use super::given::Given;
use crate::sink::Sink;

#[derive(Clone, Default)]
pub(crate) struct Files {
    folder: PathBuf,
    pub(crate) given: Arc<Given>,
    /// Those that could not be read too: no output may take their place either.
    pub(super) paths: BTreeSet<PathBuf>,
    tables: Vec<(PathBuf, Arc<Sheet>)>,
    meshes: Vec<(PathBuf, Arc<Mesh>)>,
    pub(crate) records: Vec<KnownRecord>,
    /// Of some of those, by address.
    fingerprints: HashMap<usize, String>,
}

#[derive(Clone)]
pub(crate) struct KnownRecord {
    /// As the model spells it.
    pub(crate) file: String,
    options: RecordOptions,
    pub(crate) record: Arc<Record>,
    pub(crate) info: RecordInfo,
}

impl Files {
    pub(super) fn beside(model: &Path) -> Files {
        Files { folder: model.parent().unwrap_or(model).to_owned(), ..Files::default() }
    }

    /// Keeps a sweep over many files from holding them all. One that is needed again is read again.
    pub(crate) fn forget_unused(&mut self) {
        const MOST_NUMBERS: usize = 1 << 22;
        let cells = self.tables.iter().map(|(_, sheet)| sheet.lines.len() * sheet.columns.len());
        let samples = self.records.iter().map(|known| 2 * known.record.values.len());
        let vertices = self.meshes.iter().map(|(_, mesh)| 3 * mesh.vertices.len() + 2 * mesh.edges.len());
        if cells.chain(samples).chain(vertices).sum::<usize>() > MOST_NUMBERS {
            let count = self.tables.len() + self.records.len() + self.meshes.len();
            self.meshes.retain(|(_, mesh)| Arc::strong_count(mesh) > 1);
            self.tables.retain(|(_, sheet)| Arc::strong_count(sheet) > 1);
            self.records.retain(|known| Arc::strong_count(&known.record) > 1);
            if self.tables.len() + self.records.len() + self.meshes.len() < count {
                self.fingerprints.clear();
            }
        }
    }

    /// `file` is one that was read here, and has not been forgotten.
    pub(crate) fn fingerprint(&mut self, file: &Attachment) -> String {
        self.fingerprints.entry(file.address()).or_insert_with(|| file.fingerprint()).clone()
    }

    pub(super) fn path(&mut self, file: &str) -> PathBuf {
        let mut path = self.folder.join(file);
        // A model that was written on Windows.
        if file.contains('\\') && !path.exists() {
            path = self.folder.join(file.replace('\\', "/"));
        }
        self.paths.insert(path.clone());
        path
    }

    pub(super) fn table(&mut self, request: &TableRequest, sink: &mut dyn Sink) -> Result<Arc<Sheet>> {
        let path = self.path(&request.file);
        if let Some((_, sheet)) = self.tables.iter().find(|(known, _)| *known == path) {
            return Ok(sheet.clone());
        }
        let mut notes = Vec::new();
        let table = self.given.table(request.file.as_ref()).unwrap_or_else(|| Table::read(&path))?;
        let read = sheet_of(&path, &table, request.needs_header, &mut notes);
        sink.notes(notes);
        let sheet = Arc::new(read?);
        self.tables.push((path, sheet.clone()));
        Ok(sheet)
    }

    pub(super) fn mesh(&mut self, request: &MeshRequest, sink: &mut dyn Sink) -> Result<Arc<Mesh>> {
        let path = self.path(&request.file);
        if let Some((_, mesh)) = self.meshes.iter().find(|(known, _)| *known == path) {
            return Ok(mesh.clone());
        }
        let mut notes = Vec::new();
        let mesh = Arc::new(read_mesh(&path, &mut notes)?);
        sink.notes(notes);
        self.meshes.push((path, mesh.clone()));
        Ok(mesh)
    }

    pub(super) fn record(&mut self, request: &RecordRequest, sink: &mut dyn Sink) -> Result<Arc<Record>> {
        let RecordRequest { file, column, dt, unit, measure, length_unit, has_scale, .. } = request.clone();
        let wanted = match measure {
            Measure::Acceleration => Quantity::Acceleration,
            Measure::Displacement => Quantity::Displacement,
            Measure::Force => Quantity::Force,
        };
        let has_scale = has_scale && measure == Measure::Force;
        let options = RecordOptions { column, dt, unit, wanted, length_unit: length_unit.into(), has_scale };
        if let Some(known) = self.records.iter().find(|known| known.file == file && known.options == options)
        {
            return Ok(known.record.clone());
        }
        let mut notes = Vec::new();
        let path = self.path(&file);
        let read = self.given.record(file.as_ref(), &path, &options, &mut notes);
        notes.extend(read.iter().filter_map(|loaded| double_conversion(request, loaded)));
        sink.notes(notes);
        let LoadedRecord { record, info } = read?;
        let record = Arc::new(record);
        self.records.push(KnownRecord { file, options, record: record.clone(), info });
        Ok(record)
    }
}

/// Other programs need a record in g multiplied by gravity, and one in gal by 0.01, so users do that here too.
fn double_conversion(
    request: &RecordRequest,
    LoadedRecord { record, info }: &LoadedRecord,
) -> Option<Diagnostic> {
    const GRAVITY_IN_USUAL_UNITS: [f64; 5] = [9.81, 981.0, 9810.0, 386.1, 32.2];
    let (scale, unit) = (request.scale?, info.unit.as_deref()?);
    let is_near = |a: f64, b: f64| (a.abs() / b - 1.0).abs() < 0.005;
    let applied = record.values.iter().fold(0.0, |peak, value| value.abs().max(peak)) / info.peak.abs();
    let is_gravity = unit == "g" && GRAVITY_IN_USUAL_UNITS.iter().any(|&g| is_near(scale, g));
    let repeats = is_near(scale, applied) && !is_near(applied, 1.0);
    if !is_gravity && !repeats {
        return None;
    }
    let cause = format!(
        "{} is already converted from {unit} to the model's units, and scale = {} multiplies it again",
        request.file.escape_debug(),
        number_text(scale)
    );
    Some(Diagnostic::note(cause, "leave scale out unless that is meant"))
}
