//! Reading text however it was saved, and writing a file only once its content is complete.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

use bs_server::Error;

const MOST_BYTES: u64 = 1 << 30;

/// What is wrong on a line of an input file.
#[derive(Debug)]
pub(crate) struct ParseError {
    line: usize,
    cause: String,
    cure: &'static str,
}

impl ParseError {
    pub(crate) fn new(line: usize, cause: impl Display, cure: &'static str) -> Self {
        Self { line, cause: cause.to_string(), cure }
    }
}

impl Display for ParseError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}: {}\n  help: {}", self.line, self.cause, self.cure)
    }
}

/// Gives the file's text to `parse`, with `\n` for every line end.
pub(crate) fn read<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T, ParseError>) -> Result<T, Error> {
    let name = path.display();
    let mut bytes = Vec::new();
    let length = File::open(path)
        .and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes))
        .map_err(|error| Error::bad_input(format!("cannot read {name}: {error}")))?;
    if length as u64 == MOST_BYTES {
        return Err(Error::bad_input(format!("{name} is too large: the limit is 1 GiB")));
    }
    let text = decode(&bytes);
    if text.contains('\0') {
        let cure = "unpack it, or save it as plain text in UTF-8";
        return Err(Error::bad_input(format!("{name} is not text\n  help: {cure}")));
    }
    parse(&text).map_err(|error| Error::bad_input(format!("{name}:{error}")))
}

/// Both formats are ASCII outside their comments, so an accent that is lost does no harm.
fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n")
}

/// A file being written. The bytes go to an unnamed temporary file, so an interrupted run leaves nothing
/// behind. `finish` replaces any older file atomically.
pub(crate) struct Output {
    path: PathBuf,
    pub(crate) draft: BufWriter<File>,
}

impl Output {
    /// Refuses a path that is of another format, is the input or cannot be written, before any work is done.
    pub(crate) fn create(path: &Path, extension: &str, input: Option<&Path>) -> Result<Self, Error> {
        let refusal =
            |cause: &dyn Display| Error::bad_input(format!("cannot write {}: {cause}", path.display()));
        if !path.extension().is_some_and(|given| given.eq_ignore_ascii_case(extension)) {
            return Err(refusal(&format!(
                "it does not end in .{extension}\n  help: name a .{extension} file"
            )));
        }
        let existing = path.canonicalize().ok();
        if existing.is_some() && existing == input.and_then(|input| input.canonicalize().ok()) {
            return Err(refusal(&"it is the input\n  help: choose another name"));
        }
        if path.is_file() || path.is_dir() {
            File::options().append(true).open(path).map_err(|error| refusal(&error))?;
        }
        let draft =
            if is_stream(path) { tempfile::tempfile() } else { tempfile::tempfile_in(locate(path).0) };
        Ok(Self { path: path.to_owned(), draft: BufWriter::new(draft.map_err(|error| refusal(&error))?) })
    }

    pub(crate) fn finish(mut self) -> Result<(), Error> {
        self.publish()
            .map_err(|error| Error::failed(format!("cannot write {}: {error}", self.path.display())))
    }

    fn publish(&mut self) -> io::Result<()> {
        self.draft.flush()?;
        self.draft.rewind()?;
        if is_stream(&self.path) {
            return io::copy(self.draft.get_mut(), &mut File::create(&self.path)?).map(drop);
        }
        let (folder, target) = locate(&self.path);
        let mut whole = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        if let Ok(older) = target.metadata() {
            whole.as_file().set_permissions(older.permissions())?;
        }
        io::copy(self.draft.get_mut(), whole.as_file_mut())?;
        whole.as_file().sync_all()?;
        whole.persist(target)?;
        Ok(())
    }
}

/// A pipe or a device, which must be written and not replaced.
fn is_stream(path: &Path) -> bool {
    path.exists() && !path.is_file()
}

/// The folder and the file that `path` stands for, through any symbolic link.
fn locate(path: &Path) -> (PathBuf, PathBuf) {
    let file = path.canonicalize().unwrap_or_else(|_| Path::new(".").join(path));
    (file.parent().unwrap_or(&file).to_owned(), file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn encodings_and_line_ends_give_the_same_text() {
        let utf16 =
            |text: &str, unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect::<Vec<_>>();
        for bytes in [
            b"\xef\xbb\xbfab\r\nc\r\n".to_vec(),
            b"ab\rc\r".to_vec(),
            utf16("\u{feff}ab\r\nc\r\n", u16::to_le_bytes),
            utf16("\u{feff}ab\nc\n", u16::to_be_bytes),
        ] {
            assert_eq!(decode(&bytes), "ab\nc\n", "{bytes:?}");
        }
    }
}
