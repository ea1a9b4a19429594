//! A sweep's table in a file. A row reaches the journal first, so each whole row in the table has its entry.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use bs_diagnostic::{Diagnostic, Result};

use super::columns::SweepColumns;
use super::journal::{Entry, Fingerprint, Journal, JournalReader, journal_path};
use super::spelling::{Format, Line};
use crate::output::atomic::write_atomically;
use crate::output::report::Cell;
use crate::output::rows::RowWriter;

/// A case that a resumed sweep finds already done.
pub struct KeptRow {
    pub case: usize,
    /// The digest of the case's files, as it was given to `SweepTable::add`.
    pub files: String,
    /// The cells between the varied values and the error.
    pub figures: Vec<Cell>,
    pub error: Option<String>,
}

impl KeptRow {
    /// Gives `columns` those that the case brought.
    fn new(entry: Entry, figures: Vec<Cell>, columns: &mut SweepColumns) -> KeptRow {
        for name in entry.columns {
            columns.place(name);
        }
        KeptRow { case: entry.case, files: entry.files, figures, error: entry.error }
    }
}

pub(super) struct Saved {
    path: PathBuf,
    format: Format,
    fingerprint: Fingerprint,
    /// None until there is one, so that a sweep that never starts leaves no file.
    journal: Option<Journal>,
    /// How much of an earlier journal still counts.
    kept_length: u64,
    rows: usize,
    /// The cells before `error` in the file; None until this sweep has written to it.
    width: Option<usize>,
}

impl Saved {
    /// Changes nothing.
    pub(super) fn open(path: &Path, fingerprint: Fingerprint) -> Result<Saved> {
        RowWriter::check(path)?;
        let journal = journal_path(path).exists().then(|| Journal::open(path)).transpose()?;
        let format = Format::of(Some(path));
        Ok(Saved { path: path.into(), format, fingerprint, journal, kept_length: 0, rows: 0, width: None })
    }

    /// Checks the file against its journal, and hands `keep` the rows up to the first gap. Returns how many
    /// those are, and changes nothing.
    pub(super) fn resume(
        &mut self,
        columns: &mut SweepColumns,
        mut keep: impl FnMut(KeptRow) -> Result<(), String>,
    ) -> Result<usize> {
        let Some(mut journal) = self.checked_journal()? else { return Ok(0) };
        for (index, line) in self.stored_lines().map_err(|error| self.refuse(error))?.enumerate() {
            let line = line.map_err(|error| self.refuse(error))?;
            let Some(entry) = journal.read().filter(|entry: &Entry| entry.row == line.digest()) else {
                return Err(self.refuse_row(index));
            };
            // Ctrl-C also saves the cases that finished ahead of their turn. Those run again.
            if entry.case == index && index == self.rows {
                let figures = self.format.figures(&line, columns.layout.inputs.len());
                keep(KeptRow::new(entry, figures, columns)).map_err(|cause| self.refuse(cause))?;
                self.kept_length = journal.length;
                self.rows += 1;
            }
        }
        Ok(self.rows)
    }

    /// The same for a table of averages, whose cases are in the journal. `keep` gives the row that a case completes,
    /// if any. Returns how many cases there are, and the rows that the file lacks.
    pub(super) fn resume_averages(
        &mut self,
        columns: &mut SweepColumns,
        mut keep: impl FnMut(KeptRow) -> Result<Option<Line>, String>,
    ) -> Result<(usize, Vec<Line>)> {
        let (mut cases, mut lacking) = (0, Vec::new());
        let Some(mut journal) = self.checked_journal()? else { return Ok((cases, lacking)) };
        let mut stored = self.stored_lines().map_err(|error| self.refuse(error))?.fuse();
        while let Some(entry) = journal.read::<Entry>().filter(|entry| entry.case == cases) {
            let figures = entry.figures.as_deref().map(Line::of_text);
            let Some(figures) = figures.filter(|figures| figures.digest() == entry.row) else { break };
            let row = KeptRow::new(entry, Format::Csv.figures(&figures, 0), columns);
            if let Some(line) = keep(row).map_err(|cause| self.refuse(cause))? {
                match stored.next().transpose().map_err(|error| self.refuse(error))? {
                    Some(found) if found.digest() == line.digest() => self.rows += 1,
                    Some(_) => return Err(self.refuse_row(self.rows)),
                    None => lacking.push(line),
                }
            }
            self.kept_length = journal.length;
            cases += 1;
        }
        if stored.next().is_some() { Err(self.refuse_row(self.rows)) } else { Ok((cases, lacking)) }
    }

    /// Past its first line, which must be this sweep's. None if there is no table yet.
    fn checked_journal(&mut self) -> Result<Option<JournalReader>> {
        if self.path.metadata().map_or(true, |found| found.len() == 0) {
            return Ok(None);
        }
        let no_journal = || {
            let (table, journal) = (self.path.display(), journal_path(&self.path));
            let cause = format!("cannot resume {table}: {} is missing or damaged", journal.display());
            Diagnostic::new(
                cause,
                "put it back, or give --out another name; it says which sweep wrote the table",
            )
        };
        let mut journal = JournalReader::open(&self.path).map_err(|_| no_journal())?;
        let changed = differences(&journal.read().ok_or_else(no_journal)?, &self.fingerprint);
        if !changed.is_empty() {
            return Err(self.refuse(format!("these have changed: {}", changed.join(", "))));
        }
        self.kept_length = journal.length;
        Ok(Some(journal))
    }

    fn refuse(&self, cause: impl Display) -> Diagnostic {
        let cure = "repeat the model and the options of the sweep that wrote it, or give --out another name";
        Diagnostic::new(format!("cannot resume {}: {cause}", self.path.display()), cure)
    }

    fn refuse_row(&self, index: usize) -> Diagnostic {
        self.refuse(format!("its row {} is not one that this sweep wrote", index + 1))
    }

    fn stored_lines(&self) -> io::Result<impl Iterator<Item = io::Result<Line>> + use<>> {
        self.format.lines(BufReader::new(File::open(&self.path)?))
    }

    pub(super) fn write(&mut self, columns: &SweepColumns, lines: &[Line], entries: &[Entry]) -> Result<()> {
        let mut journal = self.journal.take().map_or_else(|| Journal::open(&self.path), Ok)?;
        let journal_path = journal_path(&self.path);
        let in_journal = |error| Diagnostic::writing(&journal_path, &error);
        if self.width.is_none() {
            // The table drops its old rows before the journal does.
            match self.rows {
                0 => write_atomically(&self.path, |_| Ok(()))?,
                _ => self.rewrite(columns)?,
            }
            journal.cut_to(self.kept_length).map_err(in_journal)?;
            if self.kept_length == 0 {
                journal.append(&[&self.fingerprint]).map_err(in_journal)?;
            }
        }
        self.journal.insert(journal).append(entries).map_err(in_journal)?;
        if self.width != Some(columns.width()) {
            self.rewrite(columns)?;
        }
        self.append(columns, lines).map_err(|error| Diagnostic::writing(&self.path, &error))
    }

    /// Replaces the file by its rows that count, under the present columns.
    fn rewrite(&mut self, columns: &SweepColumns) -> Result<()> {
        write_atomically(&self.path, |out| {
            self.format.write_header(out, &columns.header(), self.rows)?;
            let stored = (self.rows > 0).then(|| self.stored_lines()).transpose()?;
            let mut lines = stored.into_iter().flatten().take(self.rows);
            lines.try_for_each(|line| self.format.write_line(out, &line?, columns.width()))
        })?;
        self.width = Some(columns.width());
        Ok(())
    }

    fn append(&mut self, columns: &SweepColumns, lines: &[Line]) -> io::Result<()> {
        let mut file = File::options().write(true).open(&self.path)?;
        let length = file.seek(SeekFrom::End(0))?;
        let mut out = BufWriter::with_capacity(1 << 16, &file);
        let written =
            lines.iter().try_for_each(|line| self.format.write_line(&mut out, line, columns.width()));
        let written = written.and_then(|()| out.flush());
        drop(out);
        // A full disk must not leave half a number that reads as a whole one.
        written.inspect_err(|_| drop(file.set_len(length)))?;
        self.rows += lines.len();
        if self.format == Format::Npy {
            file.rewind()?;
            self.format.write_header(&mut file, &columns.header(), self.rows)?;
        }
        file.sync_data()
    }
}

fn differences(then: &Fingerprint, now: &Fingerprint) -> Vec<String> {
    let gone = then.keys().filter(|&key| !now.contains_key(key));
    now.keys().filter(|&key| then.get(key) != now.get(key)).chain(gone).cloned().collect()
}
