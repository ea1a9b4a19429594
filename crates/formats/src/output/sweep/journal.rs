//! The file beside a sweep's table that says which sweep wrote it: a line of JSON for the sweep, and one for each case.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use bs_diagnostic::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::output::growing::open_alone;

/// A digest of each thing that decides a sweep's rows, by the name that a user knows it by.
pub type Fingerprint = BTreeMap<String, String>;

#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    pub(super) case: usize,
    /// A digest of the row.
    pub(super) row: String,
    /// With `--average` the table has no such row, so its cells after the varied values are here, as CSV.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) figures: Option<String>,
    /// A digest of what the case's tables and records held.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(super) files: String,
    /// Those that no earlier case had.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) columns: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) error: Option<String>,
}

pub fn journal_path(table: &Path) -> PathBuf {
    let mut name = table.as_os_str().to_owned();
    name.push(".resume");
    name.into()
}

/// Its lock keeps a second sweep from the table, which is itself replaced when it gains columns.
pub(super) struct Journal(File);

impl Journal {
    pub(super) fn open(table: &Path) -> Result<Journal> {
        open_alone(&journal_path(table)).map(Journal)
    }

    pub(super) fn cut_to(&mut self, length: u64) -> io::Result<()> {
        self.0.set_len(length)?;
        self.0.seek(SeekFrom::End(0)).map(drop)
    }

    /// They are on the disk when this returns.
    pub(super) fn append(&mut self, lines: &[impl Serialize]) -> io::Result<()> {
        let mut text = Vec::new();
        for line in lines {
            serde_json::to_writer(&mut text, line)?;
            text.push(b'\n');
        }
        self.0.write_all(&text)?;
        self.0.sync_data()
    }
}

pub(super) struct JournalReader {
    input: BufReader<File>,
    /// Of the lines read so far.
    pub(super) length: u64,
}

impl JournalReader {
    pub(super) fn open(table: &Path) -> io::Result<JournalReader> {
        Ok(JournalReader { input: BufReader::new(File::open(journal_path(table))?), length: 0 })
    }

    /// None at the end, and for a line that is cut or damaged.
    pub(super) fn read<T: DeserializeOwned>(&mut self) -> Option<T> {
        let mut line = Vec::new();
        self.length += self.input.read_until(b'\n', &mut line).ok()? as u64;
        serde_json::from_slice(line.strip_suffix(b"\n")?).ok()
    }
}
