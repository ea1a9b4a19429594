//! What a program hands over in place of files. Each thing has a name, which stands where the file's would.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use bs_diagnostic::{Diagnostic, Place, Result, Segment};
use bs_formats::output::Report;
use bs_formats::records::{self, LoadedRecord, RecordMemo, RecordOptions, Samples};
use bs_formats::table::Table;
use serde_json::Value;

#[derive(Default)]
pub struct Given {
    pub(crate) model: Option<Value>,
    pub(crate) tables: BTreeMap<String, Report>,
    pub(crate) records: BTreeMap<String, Samples>,
    /// Of the files that it has named, in this call and earlier ones.
    memo: Arc<Mutex<RecordMemo>>,
}

impl Given {
    /// The name of a model that is given.
    pub(crate) const MODEL: &str = "model";

    /// Empty, for the same program's next call.
    pub(crate) fn next(&self) -> Given {
        Given { memo: self.memo.clone(), ..Given::default() }
    }

    /// A place within the thing called `name`, as Python spells it: `model['chain'][0]['mass']`.
    pub(crate) fn key(name: &str, path: &[Segment]) -> String {
        let spell = |segment: &Segment| match segment {
            Segment::Key(key) => format!("['{}']", key.escape_debug()),
            Segment::Index(index) => format!("[{index}]"),
        };
        [name.to_owned()].into_iter().chain(path.iter().map(spell)).collect()
    }

    pub(crate) fn table(&self, name: &Path) -> Option<Result<Table>> {
        Some(Table::from_report(name, self.tables.get(name.to_str()?)?))
    }

    /// The record called `name`, or else the one in the file at `path`.
    pub(crate) fn record(
        &self,
        name: &Path,
        path: &Path,
        options: &RecordOptions,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<LoadedRecord> {
        match name.to_str().and_then(|name| self.records.get(name)) {
            Some(samples) => records::of_samples(name, samples, options, notes),
            None => records::read(
                path,
                options,
                &mut self.memo.lock().unwrap_or_else(PoisonError::into_inner),
                notes,
            ),
        }
    }

    /// A table that was given has rows that count from 0, and no lines.
    pub(crate) fn with_row(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        if let Some(Place::File { file, line }) = &mut diagnostic.place
            && self.tables.contains_key(file)
        {
            file.extend(line.take().and_then(|line| line.checked_sub(1)).map(|row| format!(", row {row}")));
        }
        diagnostic
    }
}
