//! Files, their names and their locks.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

/// Opens or creates a file that others may read, and that nobody else can open in this way until it is closed.
/// Where the file system has no locks, that goes unchecked.
pub fn open_alone(path: &Path) -> io::Result<File> {
    let file = File::options().write(true).create(true).truncate(false).open(path)?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(io::ErrorKind::WouldBlock.into()),
        _ => Ok(file),
    }
}

/// Whether a file could not be opened because another program holds it.
pub fn is_in_use(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::WouldBlock
}

/// It fails unless both exist.
pub fn is_same_file(a: &Path, b: &Path) -> io::Result<bool> {
    let (a, b) = (fs::metadata(a)?, fs::metadata(b)?);
    Ok((a.dev(), a.ino()) == (b.dev(), b.ino()))
}

/// For whole paths to files that do not exist yet. The usual file system of macOS ignores case.
pub fn is_same_name(a: &Path, b: &Path) -> bool {
    if cfg!(target_os = "macos") { a.as_os_str().eq_ignore_ascii_case(b) } else { a == b }
}

/// A pipe, a device or an open descriptor: it can be written to, but not replaced, cut or synced.
pub fn is_stream(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|start| path.starts_with(start))
        || fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

pub fn open_stream(path: &Path) -> io::Result<Box<dyn Write + Send>> {
    Ok(Box::new(File::options().append(true).open(path)?))
}
