//! The rows of the run so far, as the CSV that `run` would write. They wait in a file that has no name.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bs_diagnostic::{Diagnostic, Result};
use bs_formats::output::{push_header, push_numbers};

/// A run with no end must not fill the disk.
const MOST_IF_ENDLESS: u64 = 256 << 20;
const CHUNK: u64 = 1 << 18;

pub(super) struct Table {
    /// The numbers of a row that belong to it. Any more are only plotted.
    width: usize,
    /// The time of its first row.
    start: f64,
    contents: Mutex<Contents>,
}

struct Contents {
    file: File,
    length: u64,
    /// The time of the last row.
    last: f64,
    is_closed: bool,
}

impl Table {
    /// `columns` leaves out `t`.
    pub(super) fn new(columns: &[String], start: f64) -> Result<Table> {
        let mut header = Vec::new();
        push_header(&mut header, &[&["t".to_owned()], columns].concat());
        let file = tempfile::tempfile().map_err(unwritable)?;
        let mut contents = Contents { file, length: 0, last: f64::NEG_INFINITY, is_closed: false };
        contents.append(&header).map_err(unwritable)?;
        Ok(Table { width: 1 + columns.len(), start, contents: Mutex::new(contents) })
    }

    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Each of `rows` is `width` long. Those that it already has are ignored. After an error it takes no more.
    pub(super) fn add(&self, rows: &[f64], width: usize, is_endless: bool) -> Result<()> {
        let (mut contents, mut text) = (self.contents(), Vec::new());
        if contents.is_closed {
            return Ok(());
        }
        for row in rows.chunks_exact(width).filter(|row| row[0] >= self.start) {
            if row[0] > contents.last {
                push_numbers(&mut text, row[..self.width].iter().copied());
                contents.last = row[0];
            }
        }
        let added = match is_endless && contents.length > MOST_IF_ENDLESS {
            true => Err(Diagnostic::warning(
                "the table has reached 256 MiB, and takes no more rows",
                "restart the run",
            )),
            false => contents.append(&text).map_err(unwritable),
        };
        contents.is_closed = added.is_err();
        added
    }

    /// Its present length and bytes. The run may go on meanwhile.
    pub(super) fn read(self: Arc<Self>) -> (u64, impl Iterator<Item = io::Result<Vec<u8>>>) {
        let length = self.contents().length;
        let read = move |offset: u64| {
            let (mut contents, mut chunk) = (self.contents(), vec![0; CHUNK.min(length - offset) as usize]);
            contents.file.seek(SeekFrom::Start(offset))?;
            contents.file.read_exact(&mut chunk).map(|()| chunk)
        };
        (length, (0..length).step_by(CHUNK as usize).map(read))
    }
}

impl Contents {
    fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(self.length))?;
        self.file.write_all(bytes).map(|()| self.length += bytes.len() as u64)
    }
}

fn unwritable(error: io::Error) -> Diagnostic {
    let cause = format!("cannot keep the table's rows in {}: {error}", std::env::temp_dir().display());
    Diagnostic::warning(cause, "free some space there, and restart the run")
}
