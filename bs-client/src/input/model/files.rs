//! The tables and records that a model names, each read once.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bs_diagnostic::number_text;
use bs_model::{Measure, RecordRequest, Sheet, TableRequest};
use bs_physics::Record;

use bs_diagnostic::Result;
use bs_formats::read_sheet;
use bs_formats::records::{self, Quantity, RecordInfo, RecordOptions};

pub(super) struct Files {
    folder: PathBuf,
    cache: Mutex<Cache>,
}

#[derive(Default)]
struct Cache {
    /// Those that could not be read too: no output may take their place either.
    paths: Vec<PathBuf>,
    tables: Vec<(PathBuf, Arc<Sheet>)>,
    records: Vec<KnownRecord>,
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
        Files { folder: model.parent().unwrap_or(model).to_owned(), cache: Mutex::default() }
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn path(&self, file: &str) -> PathBuf {
        let mut path = self.folder.join(file);
        // A model that was written on Windows.
        if file.contains('\\') && !path.exists() {
            path = self.folder.join(file.replace('\\', "/"));
        }
        let mut cache = self.cache();
        if !cache.paths.contains(&path) {
            cache.paths.push(path.clone());
        }
        path
    }

    pub(super) fn paths(&self) -> Vec<PathBuf> {
        self.cache().paths.clone()
    }

    pub(super) fn records(&self) -> Vec<KnownRecord> {
        self.cache().records.clone()
    }

    pub(super) fn table(&self, request: &TableRequest) -> Result<Arc<Sheet>> {
        let path = self.path(&request.file);
        if let Some((_, sheet)) = self.cache().tables.iter().find(|(known, _)| *known == path) {
            return Ok(Arc::clone(sheet));
        }
        let sheet = Arc::new(crate::with_notes(|notes| read_sheet(&path, notes))?);
        self.cache().tables.push((path, Arc::clone(&sheet)));
        Ok(sheet)
    }

    pub(super) fn record(&self, request: &RecordRequest) -> Result<Arc<Record>> {
        let RecordRequest { file, column, dt, unit, measure, length_unit, .. } = request.clone();
        let wanted = match measure {
            Measure::Acceleration => Quantity::Acceleration,
            Measure::Displacement => Quantity::Displacement,
            Measure::Force => Quantity::Force,
        };
        let options = RecordOptions { column, dt, unit, wanted, length_unit: length_unit.into() };
        if let Some(known) =
            self.cache().records.iter().find(|known| known.file == file && known.options == options)
        {
            return Ok(Arc::clone(&known.record));
        }
        let loaded = crate::with_notes(|notes| records::read(&self.path(&file), &options, notes))?;
        note_double_conversion(request, &loaded.info);
        let record = Arc::new(loaded.record);
        self.cache().records.push(KnownRecord {
            file,
            options,
            record: Arc::clone(&record),
            info: loaded.info,
        });
        Ok(record)
    }
}

/// Other programs need a record in g multiplied by gravity, so users do that here too.
fn note_double_conversion(request: &RecordRequest, info: &RecordInfo) {
    const GRAVITY_IN_USUAL_UNITS: [f64; 5] = [9.81, 981.0, 9810.0, 386.1, 32.2];
    let is_gravity =
        |scale: &f64| GRAVITY_IN_USUAL_UNITS.iter().any(|g| (scale.abs() / g - 1.0).abs() < 0.005);
    if let Some(scale) = request.scale.filter(is_gravity).filter(|_| info.unit.as_deref() == Some("g")) {
        crate::tell(format_args!(
            "note: {} is already converted from g to {}/s2, and scale = {} multiplies it again; \
             leave scale out unless that is meant",
            request.file.escape_debug(),
            request.length_unit,
            number_text(scale)
        ));
    }
}
