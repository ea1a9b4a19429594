//! The rows of a run, streamed as CSV or `.npy`, with marks from which a resumed run goes on.

use std::fs::{File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use bs_diagnostic::{Diagnostic, Result};
use ring::digest::{Context, SHA256};
use serde::{Deserialize, Serialize};

use super::csv;
use super::stream::{STANDARD_OUTPUT, Stream};
use super::target::{has_extension, is_stream};
use crate::npy;

const BUFFER_LENGTH: usize = 1 << 16;

/// How far a file had got, and what it held.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    pub length: u64,
    /// SHA-256. It leaves out an `.npy` header, which changes as rows are added.
    pub hash: [u8; 32],
}

/// Rows wait in a buffer: call `finish`, also when the run fails.
pub struct RowWriter {
    path: PathBuf,
    sink: Sink,
    is_npy: bool,
    width: usize,
    /// Whole rows only.
    waiting: Vec<u8>,
    length: u64,
    hash: Context,
}

enum Sink {
    File(File),
    Stream(Stream),
}

/// Two runs that wrote one file would spoil it. Where the file system has no locks, that goes unchecked.
pub(super) fn open_alone(path: &Path) -> Result<File> {
    let file = File::options().write(true).create(true).truncate(false).open(path);
    let file = file.map_err(|error| Diagnostic::writing(path, &error))?;
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        let cause = format!("another run is writing {}", path.display());
        return Err(Diagnostic::new(cause, "stop that run first, or name another file"));
    }
    Ok(file)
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
            Some(path) if !is_stream(path) => Sink::File(open_alone(path)?),
            _ => Sink::Stream(Stream::open(path).map_err(failed)?),
        };
        let mut writer = RowWriter::new(name, sink, header);
        match writer.sink {
            Sink::File(_) if writer.is_npy => writer.length = npy::HEADER_LENGTH as u64,
            _ => csv::push_header(&mut writer.waiting, header),
        }
        writer.cut_to_length().map_err(failed)?;
        Ok(writer)
    }

    /// Checks that the file still starts with what it held at the mark, and changes nothing.
    pub fn verify(path: &Path, mark: &Mark) -> Result<()> {
        hash_up_to(path, mark).map(drop)
    }

    /// Verifies the file, cuts it back to the mark and goes on from there.
    pub fn resume(path: &Path, header: &[String], mark: &Mark) -> Result<RowWriter> {
        let sink = Sink::File(open_alone(path)?);
        let hash = hash_up_to(path, mark)?;
        let mut writer = RowWriter { length: mark.length, hash, ..RowWriter::new(path, sink, header) };
        writer.cut_to_length().map_err(|error| Diagnostic::writing(path, &error))?;
        Ok(writer)
    }

    fn new(path: &Path, sink: Sink, header: &[String]) -> RowWriter {
        let is_npy = has_extension(path, "npy");
        let hash = Context::new(&SHA256);
        RowWriter {
            path: path.into(),
            sink,
            is_npy,
            width: header.len(),
            waiting: Vec::new(),
            length: 0,
            hash,
        }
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
        if let Err(error) = file.write_all(&self.waiting) {
            // A full disk must not leave half a number that reads as a whole one.
            self.cut_to_length().ok();
            return Err(error);
        }
        self.hash.update(&self.waiting);
        self.length += self.waiting.len() as u64;
        if self.is_npy { self.cut_to_length() } else { Ok(()) }
    }

    /// Ends the file after the rows that count, says so in an `.npy` header, and leaves the cursor there.
    fn cut_to_length(&mut self) -> io::Result<()> {
        let Sink::File(file) = &mut self.sink else { return Ok(()) };
        if self.is_npy {
            let rows = self.length.saturating_sub(npy::HEADER_LENGTH as u64) / (8 * self.width as u64);
            file.rewind()?;
            file.write_all(&npy::header(rows, self.width))?;
        }
        file.set_len(self.length)?;
        file.seek(SeekFrom::End(0)).map(drop)
    }

    /// Puts the rows so far safely on the disk. A pipe or standard output has the mark of an empty file.
    pub fn sync(&mut self) -> Result<Mark> {
        self.flush()?;
        if let Sink::File(file) = &self.sink {
            file.sync_data().map_err(|error| Diagnostic::writing(&self.path, &error))?;
        }
        Ok(Mark { length: self.length, hash: digest(&self.hash) })
    }

    pub fn finish(mut self) -> Result<()> {
        self.flush()
    }
}

fn digest(hash: &Context) -> [u8; 32] {
    hash.clone().finish().as_ref().try_into().expect("SHA-256 has 32 bytes")
}

fn hash_up_to(path: &Path, mark: &Mark) -> Result<Context> {
    let refuse = |cause: &str| {
        let cure =
            "give --out the file that this run was writing, or leave --out out to print the later rows";
        Diagnostic::new(format!("cannot continue {}: {cause}", path.display()), cure)
    };
    if is_stream(path) || mark.length == 0 {
        return Err(refuse("only rows that went to a real file can be continued"));
    }
    let unreadable = |error: io::Error| refuse(&error.to_string());
    let mut file = File::open(path).map_err(unreadable)?;
    let length = file.metadata().map_err(unreadable)?.len();
    if length < mark.length {
        return Err(refuse(&format!("it has {length} bytes, but had {} at the checkpoint", mark.length)));
    }
    let start = if has_extension(path, "npy") { npy::HEADER_LENGTH as u64 } else { 0 };
    file.seek(SeekFrom::Start(start)).map_err(unreadable)?;
    let mut rows = file.take(mark.length.saturating_sub(start));
    let (mut hash, mut buffer) = (Context::new(&SHA256), vec![0; BUFFER_LENGTH]);
    while let count @ 1.. = rows.read(&mut buffer).map_err(unreadable)? {
        hash.update(&buffer[..count]);
    }
    if digest(&hash) == mark.hash { Ok(hash) } else { Err(refuse("it has changed since the checkpoint")) }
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
