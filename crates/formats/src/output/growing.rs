//! A file that a run adds to, and that a resumed run checks, cuts back to a mark, and continues.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;

use bs_diagnostic::{Diagnostic, Result};
use ring::digest::{Context, SHA256};
use serde::{Deserialize, Serialize};

use super::target::has_extension;
use crate::npy;

pub(super) const BUFFER_LENGTH: usize = 1 << 16;

/// How far a file had got, and what it held.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    pub length: u64,
    /// It leaves out an `.npy` header, which changes as the file grows.
    #[serde(rename = "sha256", with = "hex")]
    pub hash: [u8; 32],
}

/// The SHA-256 of the bytes so far.
#[derive(Clone)]
pub(super) struct Hash(Context);

impl Hash {
    pub(super) fn new() -> Hash {
        Hash(Context::new(&SHA256))
    }

    pub(super) fn starting_with(bytes: &[u8]) -> Hash {
        let mut hash = Hash::new();
        hash.0.update(bytes);
        hash
    }

    pub(super) fn value(&self) -> [u8; 32] {
        self.0.clone().finish().as_ref().try_into().expect("SHA-256 has 32 bytes")
    }

    pub(super) fn read(&mut self, source: impl Read) -> io::Result<()> {
        let mut source = BufReader::with_capacity(BUFFER_LENGTH, source);
        io::copy(&mut source, &mut Hashing { hash: self, out: io::sink(), length: 0 }).map(drop)
    }

    /// Adds whatever `write` sends to `out`, and returns its length.
    pub(super) fn write(
        &mut self,
        out: impl Write,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<u64> {
        let mut buffer = BufWriter::with_capacity(BUFFER_LENGTH, Hashing { hash: self, out, length: 0 });
        write(&mut buffer)?;
        Ok(buffer.into_inner()?.length)
    }
}

struct Hashing<'a, W> {
    hash: &'a mut Hash,
    out: W,
    length: u64,
}

impl<W: Write> Write for Hashing<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write_all(bytes)?;
        self.hash.0.update(bytes);
        self.length += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// Two runs that wrote one file would spoil it.
pub(super) fn open_alone(path: &Path) -> Result<File> {
    bs_os::open_alone(path).map_err(|error| {
        if !bs_os::is_in_use(&error) {
            return Diagnostic::writing(path, &error);
        }
        let cause = format!("another run is writing {}", path.display());
        Diagnostic::new(cause, "stop that run first, or name another file")
    })
}

/// It changes nothing on the disk until `cut` or `append`.
pub(super) struct GrowingFile {
    file: File,
    /// Without the tail.
    length: u64,
    hash: Hash,
    /// What closes the file, and makes way for each addition.
    pub(super) tail: &'static [u8],
}

impl GrowingFile {
    pub(super) fn create(path: &Path) -> Result<GrowingFile> {
        Ok(GrowingFile { file: open_alone(path)?, length: header_length(path), hash: Hash::new(), tail: b"" })
    }

    /// If the file still starts with what it held at the mark. `cure` is for one that does not.
    pub(super) fn resume(path: &Path, mark: &Mark, cure: &str) -> Result<GrowingFile> {
        let refuse = |cause: &str| cannot_continue(path, cause, cure);
        let unreadable = |error: io::Error| refuse(&error.to_string());
        let mut old = File::open(path).map_err(unreadable)?;
        let mut growing = GrowingFile { length: mark.length, ..GrowingFile::create(path)? };
        let length = old.metadata().map_err(unreadable)?.len();
        if length < mark.length {
            return Err(refuse(&format!("it has {length} bytes, but had {} at the checkpoint", mark.length)));
        }
        let start = old.seek(SeekFrom::Start(header_length(path))).map_err(unreadable)?;
        growing.hash.read(old.take(mark.length.saturating_sub(start))).map_err(unreadable)?;
        let is_same = growing.hash.value() == mark.hash;
        if is_same { Ok(growing) } else { Err(refuse("it has changed since the checkpoint")) }
    }

    pub(super) fn length(&self) -> u64 {
        self.length
    }

    /// All or nothing: a full disk must not leave half a number that reads as a whole one.
    pub(super) fn append(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        let mut hash = self.hash.clone();
        self.file.seek(SeekFrom::Start(self.length))?;
        // A short addition and the tail go in one write, so that a kill cannot come between them.
        let mut out = BufWriter::new(&self.file);
        let written = hash.write(&mut out, write);
        let written = written.and_then(|added| out.write_all(self.tail).and(out.flush()).and(Ok(added)));
        drop(out);
        self.length += written.inspect_err(|_| drop(self.cut()))?;
        self.hash = hash;
        Ok(())
    }

    /// Of an `.npy` file.
    pub(super) fn set_shape(&self, shape: &[u64]) -> io::Result<()> {
        self.write_at(0, &npy::header(shape))
    }

    /// Drops whatever follows the bytes that count.
    pub(super) fn cut(&self) -> io::Result<()> {
        self.file.set_len(self.length)?;
        self.write_at(self.length, self.tail)
    }

    fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        let mut file = &self.file;
        file.seek(SeekFrom::Start(offset))?;
        file.write_all(bytes)
    }

    /// Puts it safely on the disk.
    pub(super) fn sync(&self) -> io::Result<Mark> {
        self.file.sync_data()?;
        Ok(Mark { length: self.length, hash: self.hash.value() })
    }
}

fn header_length(path: &Path) -> u64 {
    if has_extension(path, "npy") { npy::HEADER_LENGTH as u64 } else { 0 }
}

pub(super) fn cannot_continue(path: &Path, cause: &str, cure: &str) -> Diagnostic {
    Diagnostic::new(format!("cannot continue {}: {cause}", path.display()), cure)
}
