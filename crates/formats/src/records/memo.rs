//! Spares a program that calls again and again the parsing of the same records.

use std::collections::VecDeque;
use std::path::PathBuf;

use bs_diagnostic::Diagnostic;

use super::file::RecordOptions;
use super::loaded::LoadedRecord;

const MOST_RECORDS: usize = 16;
const LARGEST_FILE: usize = 4 << 20;

/// A file counts by its bytes, so one that has changed is never taken for its old self.
#[derive(PartialEq)]
pub(super) struct Reading {
    pub(super) path: PathBuf,
    pub(super) options: RecordOptions,
    pub(super) bytes: Vec<u8>,
}

pub(super) type Outcome = (LoadedRecord, Vec<Diagnostic>);

#[derive(Default)]
pub struct RecordMemo(VecDeque<(Reading, Outcome)>);

impl RecordMemo {
    pub(super) fn recall_or<E>(
        &mut self,
        reading: Reading,
        parse: impl FnOnce(Vec<u8>) -> Result<Outcome, E>,
    ) -> Result<Outcome, E> {
        if reading.bytes.len() > LARGEST_FILE {
            return parse(reading.bytes);
        } else if let Some((_, outcome)) = self.0.iter().find(|(known, _)| *known == reading) {
            return Ok(outcome.clone());
        }
        let outcome = parse(reading.bytes.clone())?;
        self.0.push_front((reading, outcome.clone()));
        self.0.truncate(MOST_RECORDS);
        Ok(outcome)
    }
}
