//! A sweep's table on standard output or a pipe, where the header cannot be taken back.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

use bs_diagnostic::{Diagnostic, Result};
use tempfile::SpooledTempFile;

use super::columns::SweepColumns;
use super::spelling::{Format, Line};
use crate::output::stream::{STANDARD_OUTPUT, Stream};

/// Past this many bytes, rows wait for the header in a temporary file.
const MOST_IN_MEMORY: usize = 4 << 20;

pub(super) struct Printed {
    path: Option<PathBuf>,
    format: Format,
    /// Batches of lines, each after its length.
    spool: SpooledTempFile,
    spooled_rows: usize,
    /// Once the header has gone out, with its number of cells before `error`.
    stream: Option<(BufWriter<Stream>, usize)>,
}

impl Printed {
    pub(super) fn new(path: Option<&Path>) -> Printed {
        let spool = SpooledTempFile::new(MOST_IN_MEMORY);
        Printed {
            path: path.map(Path::to_owned),
            format: Format::of(path),
            spool,
            spooled_rows: 0,
            stream: None,
        }
    }

    /// The rows are held back until `header_is_known`.
    pub(super) fn write(
        &mut self,
        columns: &SweepColumns,
        lines: &[Line],
        header_is_known: bool,
    ) -> Result<()> {
        if self.stream.as_ref().is_some_and(|(_, width)| *width != columns.width()) {
            let cause = "a case has columns that the printed header lacks";
            return Err(Diagnostic::failure(cause, "send the table to a file with --out"));
        } else if !header_is_known {
            return self.hold(lines).map_err(|error| Diagnostic::writing(&std::env::temp_dir(), &error));
        }
        let printed = self.print(columns, lines);
        printed.map_err(|error| {
            Diagnostic::writing(self.path.as_deref().unwrap_or(STANDARD_OUTPUT.as_ref()), &error)
        })
    }

    fn hold(&mut self, lines: &[Line]) -> io::Result<()> {
        let batch = postcard::to_allocvec(lines).map_err(io::Error::other)?;
        self.spooled_rows += lines.len();
        self.spool.write_all(&batch.len().to_le_bytes())?;
        self.spool.write_all(&batch)
    }

    fn print(&mut self, columns: &SweepColumns, lines: &[Line]) -> io::Result<()> {
        let stream = match self.stream.take() {
            Some((stream, _)) => stream,
            None => self.begin(columns, self.spooled_rows + lines.len())?,
        };
        let (out, width) = self.stream.insert((stream, columns.width()));
        lines.iter().try_for_each(|line| self.format.write_line(out, line, *width))?;
        out.flush()
    }

    /// Prints the header, and the rows that were held back.
    fn begin(&mut self, columns: &SweepColumns, rows: usize) -> io::Result<BufWriter<Stream>> {
        let mut out = BufWriter::with_capacity(1 << 16, Stream::open(self.path.as_deref())?);
        self.format.write_header(&mut out, &columns.header(), rows)?;
        self.spool.rewind()?;
        let mut held = BufReader::new(&mut self.spool);
        while !held.fill_buf()?.is_empty() {
            let mut length = [0; size_of::<usize>()];
            held.read_exact(&mut length)?;
            let mut batch = vec![0; usize::from_le_bytes(length)];
            held.read_exact(&mut batch)?;
            let lines: Vec<Line> = postcard::from_bytes(&batch).map_err(io::Error::other)?;
            lines.iter().try_for_each(|line| self.format.write_line(&mut out, line, columns.width()))?;
        }
        Ok(out)
    }
}
