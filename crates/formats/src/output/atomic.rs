//! Whole files, which a reader sees either old or new and never half written.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use bs_diagnostic::{Diagnostic, Result};

use super::stream::{STANDARD_OUTPUT, Stream};
use super::target::{final_path, folder_of, is_stream};

/// If anything fails, the old file stays as it was.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    write_to(Some(path), write)
}

/// The same, or to standard output where there is no path.
pub fn write_to(path: Option<&Path>, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let written = match path {
        Some(path) if !is_stream(path) => replace(&final_path(path), write),
        _ => Stream::open(path).and_then(|stream| buffered(stream, write)),
    };
    written.map_err(|error| Diagnostic::writing(path.unwrap_or(STANDARD_OUTPUT.as_ref()), &error))
}

fn buffered(sink: impl Write, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut sink = BufWriter::with_capacity(1 << 16, sink);
    write(&mut sink)?;
    sink.flush()
}

fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let folder = folder_of(path);
    // Opened as any new file is, because tempfile's own would be private to its owner.
    let create = |draft: &Path| File::create_new(draft);
    let draft = tempfile::Builder::new().prefix(".bodyspring-").make_in(folder, create)?;
    if let Ok(old) = fs::metadata(path) {
        draft.as_file().set_permissions(old.permissions()).ok();
    }
    buffered(draft.as_file(), write)?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    // This makes the new name outlast a power cut, on the file systems that allow it.
    File::open(folder).and_then(|folder| folder.sync_all()).ok();
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.csv");
        fs::write(&path, "old").unwrap();
        let error = write_atomically(&path, |out| {
            out.write_all(&[b'x'; 100_000])?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert!(error.unwrap_err().to_string().contains("free some space"));
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn links_and_permissions_survive() {
        let folder = tempfile::tempdir().unwrap();
        let [file, link, plain] = ["file", "link", "plain"].map(|name| folder.path().join(name));
        let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
        symlink("file", &link).unwrap();
        fs::write(&plain, "").unwrap();
        write_atomically(&link, |out| out.write_all(b"first")).unwrap();
        assert_eq!(mode(&file), mode(&plain));
        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        write_atomically(&link, |out| out.write_all(b"second")).unwrap();
        assert!(link.is_symlink());
        assert_eq!((fs::read_to_string(&file).unwrap().as_str(), mode(&file)), ("second", 0o640));
    }
}
