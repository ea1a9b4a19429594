//! The rows of a run, streamed as CSV or `.npy`, with marks from which a resumed run goes on.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use bs_diagnostic::{Diagnostic, Result};

use super::csv;
use super::growing::{BUFFER_LENGTH, GrowingFile, Hash, Mark, cannot_continue, open_alone};
use super::stream::{STANDARD_OUTPUT, Stream};
use super::target::{has_extension, is_stream};
use crate::npy;

const RESUME_CURE: &str =
    "give --out the file that this run was writing, or leave --out out to print the later rows";

/// Rows wait in a buffer: call `finish`, also when the run fails.
pub struct RowWriter {
    path: PathBuf,
    sink: Sink,
    is_npy: bool,
    width: usize,
    /// Whole rows only.
    waiting: Vec<u8>,
}

enum Sink {
    File(Box<GrowingFile>),
    Stream(Stream),
}

impl RowWriter {
    /// Checks that rows can go there, and changes nothing.
    pub fn check(path: &Path) -> Result<()> {
        match is_stream(path) {
            true if has_extension(path, "npy") => {
                let cause = format!("{} is a pipe or device, but .npy rows need a real file", path.display());
                Err(Diagnostic::new(cause, "write to a file, or use .csv"))
            }
            false if path.exists() => open_alone(path).map(drop),
            _ => Ok(()),
        }
    }

    /// Replaces the file, or prints where there is no path. `header` names every column, `t` included.
    pub fn create(path: Option<&Path>, header: &[String]) -> Result<RowWriter> {
        let name = path.unwrap_or(STANDARD_OUTPUT.as_ref());
        let failed = |error| Diagnostic::writing(name, &error);
        let sink = match path {
            Some(path) if !is_stream(path) => Sink::File(Box::new(GrowingFile::create(path)?)),
            _ => Sink::Stream(Stream::open(path).map_err(failed)?),
        };
        let mut writer = RowWriter::new(name, sink, header);
        if !(writer.is_npy && matches!(writer.sink, Sink::File(_))) {
            csv::push_header(&mut writer.waiting, header);
        }
        writer.cut().map_err(failed)?;
        Ok(writer)
    }

    /// Checks that the file still starts with what it held at the mark, and changes nothing.
    pub fn verify(path: &Path, mark: &Mark) -> Result<()> {
        reopen(path, mark).map(drop)
    }

    /// Verifies the file, cuts it back to the mark and goes on from there.
    pub fn resume(path: &Path, header: &[String], mark: &Mark) -> Result<RowWriter> {
        let file = reopen(path, mark)?;
        let writer = RowWriter::new(path, Sink::File(Box::new(file)), header);
        writer.cut().map_err(|error| Diagnostic::writing(path, &error))?;
        Ok(writer)
    }

    fn new(path: &Path, sink: Sink, header: &[String]) -> RowWriter {
        let is_npy = has_extension(path, "npy");
        RowWriter { path: path.into(), sink, is_npy, width: header.len(), waiting: Vec::new() }
    }

    /// Takes any number of whole rows, one after another.
    pub fn write_rows(&mut self, values: &[f64]) -> Result<()> {
        for row in values.chunks_exact(self.width) {
            match self.is_npy {
                true => self.waiting.extend(row.iter().copied().flat_map(npy::bytes)),
                false => csv::push_numbers(&mut self.waiting, row.iter().copied()),
            }
            if self.waiting.len() >= BUFFER_LENGTH {
                self.flush()?;
            }
        }
        Ok(())
    }

    /// Lets other programs see the rows so far.
    pub fn flush(&mut self) -> Result<()> {
        let written = self.write_waiting();
        self.waiting.clear();
        written.map_err(|error| Diagnostic::writing(&self.path, &error))
    }

    fn write_waiting(&mut self) -> io::Result<()> {
        let file = match &mut self.sink {
            Sink::File(file) => file,
            Sink::Stream(stream) => return stream.write_all(&self.waiting).and_then(|()| stream.flush()),
        };
        file.append(|out| out.write_all(&self.waiting))?;
        if self.is_npy { self.cut() } else { Ok(()) }
    }

    /// Ends the file after the rows that count, and says so in an `.npy` header.
    fn cut(&self) -> io::Result<()> {
        let Sink::File(file) = &self.sink else { return Ok(()) };
        if self.is_npy {
            let width = self.width as u64;
            file.set_shape(&[file.length().saturating_sub(npy::HEADER_LENGTH as u64) / (8 * width), width])?;
        }
        file.cut()
    }

    /// Puts the rows so far safely on the disk. A pipe or standard output has the mark of an empty file.
    pub fn sync(&mut self) -> Result<Mark> {
        self.flush()?;
        match &self.sink {
            Sink::File(file) => file.sync().map_err(|error| Diagnostic::writing(&self.path, &error)),
            Sink::Stream(_) => Ok(Mark { length: 0, hash: Hash::new().value() }),
        }
    }

    pub fn finish(mut self) -> Result<()> {
        self.flush()
    }
}

fn reopen(path: &Path, mark: &Mark) -> Result<GrowingFile> {
    if is_stream(path) || mark.length == 0 {
        return Err(cannot_continue(
            path,
            "only rows that went to a real file can be continued",
            RESUME_CURE,
        ));
    }
    GrowingFile::resume(path, mark, RESUME_CURE)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn header() -> Vec<String> {
        vec!["t".into(), "b.u".into()]
    }

    #[test]
    fn a_resumed_file_equals_one_written_in_one_go() {
        let folder = tempfile::tempdir().unwrap();
        let values: Vec<f64> = (0..40_000).map(|n| f64::from(n) / 7.0).collect();
        for extension in ["csv", "npy"] {
            let [whole, resumed] =
                ["whole", "resumed"].map(|name| folder.path().join(name).with_extension(extension));
            let mut writer = RowWriter::create(Some(&whole), &header()).unwrap();
            writer.write_rows(&values).unwrap();
            let last_mark = writer.sync().unwrap();

            let mut writer = RowWriter::create(Some(&resumed), &header()).unwrap();
            writer.write_rows(&values[..10_002]).unwrap();
            let mark = writer.sync().unwrap();
            writer.write_rows(&[9.0; 100_000]).unwrap();
            writer.finish().unwrap();
            let mut writer = RowWriter::resume(&resumed, &header(), &mark).unwrap();
            writer.write_rows(&values[10_002..]).unwrap();
            assert_eq!(writer.sync().unwrap(), last_mark);
            assert!(fs::read(&resumed).unwrap() == fs::read(&whole).unwrap(), "{extension}");
        }
    }

    #[test]
    fn a_changed_or_cut_file_is_refused_and_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.csv");
        let mut writer = RowWriter::create(Some(&path), &header()).unwrap();
        writer.write_rows(&[0.0, -0.0, 0.5, 1e-7]).unwrap();
        let mark = writer.sync().unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "t,b.u\n0,0\n0.5,1e-7\n");
        drop(writer);
        for (text, cause) in [("t,b.u\n0,1\n0.5,1e-7\n1,2\n", "has changed"), ("t,b.u\n", "has 6 bytes")] {
            fs::write(&path, text).unwrap();
            let message = RowWriter::resume(&path, &header(), &mark).err().unwrap().to_string();
            assert!(message.contains(cause), "{message}");
            assert_eq!(fs::read_to_string(&path).unwrap(), text);
        }
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_full_disk_is_named() {
        let writer = RowWriter::create(Some(Path::new("/dev/full")), &header()).unwrap();
        assert!(writer.finish().unwrap_err().to_string().contains("free some space"));
    }
}
