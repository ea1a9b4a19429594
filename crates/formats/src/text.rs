//! Text files as people save them: any usual encoding, any line ends.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use bs_diagnostic::{Diagnostic, Result};

/// Decoding at most triples a file, so that every place in the text still fits in 32 bits.
const LARGEST_FILE: u64 = 1 << 30;

/// The signatures of files that get mistaken for text, what they are, and the cure.
const NOT_TEXT: [(&[u8], &str, &str); 5] = [
    (b"PK\x03\x04", "a workbook or a zip archive", "save the sheet as CSV, or unpack the archive"),
    (b"\xd0\xcf\x11\xe0", "an Excel or Word file", "save it as CSV or plain text"),
    (b"\x1f\x8b", "compressed", "unpack it with gunzip"),
    (b"%PDF-", "a PDF file", "give a plain text file"),
    (b"{\\rtf", "rich text", "save it as plain text"),
];

/// What Windows-1252 puts at 0x80 to 0x9f. Its other bytes are Latin-1.
const WINDOWS_1252: &str = "€\u{fffd}‚ƒ„…†‡ˆ‰Š‹Œ\u{fffd}Ž\u{fffd}\u{fffd}‘’“”•–—˜™š›œ\u{fffd}žŸ";

/// The file's text, with `\n` for every line end and no byte-order mark.
pub fn read(path: &Path) -> Result<String> {
    decode(path, read_bytes(path)?)
}

pub(super) fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let unreadable = |error: io::Error| {
        let cure = match error.kind() {
            io::ErrorKind::NotFound => "check its name and its folder",
            io::ErrorKind::IsADirectory => "name a file in that folder",
            io::ErrorKind::OutOfMemory => "give a smaller file",
            _ => "check that you may read it",
        };
        Diagnostic::new(format!("cannot read {}: {error}", path.display()), cure)
    };
    let too_large =
        || Diagnostic::new(format!("{} is larger than 1 GiB", path.display()), "give a smaller file");
    let mut file = File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len();
    if size > LARGEST_FILE {
        return Err(too_large());
    }
    // A device has no size and may have no end, so look at its start before reading on.
    let mut bytes = Vec::new();
    file.by_ref().take(4096).read_to_end(&mut bytes).map_err(unreadable)?;
    if size == 0
        && bytes.contains(&0)
        && wide_encoding(&bytes).is_none()
        && !bytes.starts_with(super::table::NPY)
    {
        return Err(binary(path, &bytes));
    }
    bytes.try_reserve_exact(size as usize).map_err(|error| unreadable(error.into()))?;
    file.take(LARGEST_FILE).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 > LARGEST_FILE { Err(too_large()) } else { Ok(bytes) }
}

pub(super) fn decode(path: &Path, bytes: Vec<u8>) -> Result<String> {
    if let Some((_, kind, cure)) = NOT_TEXT.iter().find(|(signature, ..)| bytes.starts_with(signature)) {
        return Err(Diagnostic::new(format!("{} is {kind}, not plain text", path.display()), cure));
    }
    let mut text = match wide_encoding(&bytes) {
        Some(encoding) => encoding.decode(&bytes).ok_or_else(|| {
            let cause = format!("{} is cut or damaged: it is not whole UTF-16 or UTF-32", path.display());
            Diagnostic::new(cause, "save it again, as UTF-8")
        })?,
        None if bytes.contains(&0) => return Err(binary(path, &bytes)),
        None => String::from_utf8(bytes).unwrap_or_else(|error| western(error.as_bytes())),
    };
    if text.contains('\0') {
        return Err(binary(path, text.as_bytes()));
    }
    // Joined files hold a mark for each part, and DOS ended a file with Ctrl-Z.
    if text.contains('\u{feff}') {
        text.retain(|letter| letter != '\u{feff}');
    }
    text.truncate(text.trim_end_matches('\x1a').len());
    Ok(with_plain_line_ends(text))
}

fn binary(path: &Path, bytes: &[u8]) -> Diagnostic {
    let line = 1 + bytes.iter().take_while(|&&byte| byte != 0).filter(|&&byte| byte == b'\n').count();
    Diagnostic::new(
        format!("{}:{line}: a NUL byte, so this is a binary or damaged file", path.display()),
        "give a plain text file",
    )
}

#[derive(Clone, Copy)]
struct WideEncoding {
    unit_bytes: usize,
    big_endian: bool,
}

fn wide_encoding(bytes: &[u8]) -> Option<WideEncoding> {
    let (unit_bytes, big_endian) = match bytes {
        [0xff, 0xfe, 0, 0, ..] => (4, false),
        [0, 0, 0xfe, 0xff, ..] => (4, true),
        [0xff, 0xfe, ..] | [1..0x80, 0, 1..0x80, 0, ..] => (2, false),
        [0xfe, 0xff, ..] | [0, 1..0x80, 0, 1..0x80, ..] => (2, true),
        _ => return None,
    };
    Some(WideEncoding { unit_bytes, big_endian })
}

impl WideEncoding {
    fn decode(self, bytes: &[u8]) -> Option<String> {
        if !bytes.len().is_multiple_of(self.unit_bytes) {
            return None;
        }
        let append = |unit: u32, &byte: &u8| unit << 8 | u32::from(byte);
        let units = bytes.chunks_exact(self.unit_bytes).map(|unit| {
            if self.big_endian { unit.iter().fold(0, append) } else { unit.iter().rev().fold(0, append) }
        });
        match self.unit_bytes {
            2 => char::decode_utf16(units.map(|unit| unit as u16)).map(|letter| letter.ok()).collect(),
            _ => units.map(char::from_u32).collect(),
        }
    }
}

/// Reads as Windows-1252 whatever is not UTF-8.
fn western(bytes: &[u8]) -> String {
    let letter = |&byte: &u8| match byte {
        0x80..0xa0 => WINDOWS_1252.chars().nth(usize::from(byte - 0x80)).unwrap_or('\u{fffd}'),
        _ => char::from(byte),
    };
    bytes
        .utf8_chunks()
        .flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().map(letter)))
        .collect()
}

/// Any number of CRs before an LF belong to it, and a CR alone ends a line.
fn with_plain_line_ends(text: String) -> String {
    if !text.contains('\r') {
        return text;
    }
    let mut plain = String::with_capacity(text.len());
    for piece in text.split_inclusive('\n') {
        let line = piece.strip_suffix('\n').map(|line| line.trim_end_matches('\r'));
        match line.unwrap_or(piece) {
            old_mac if old_mac.contains('\r') => plain.push_str(&old_mac.replace('\r', "\n")),
            whole => plain.push_str(whole),
        }
        plain.extend(line.map(|_| '\n'));
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decoded(bytes: &[u8]) -> Result<String, String> {
        decode(Path::new("f.csv"), bytes.to_vec()).map_err(|error| error.to_string())
    }

    #[test]
    fn every_encoding_gives_the_same_text() {
        let text = "t;Höhe €\n1;2\n";
        let marked = format!("\u{feff}{text}");
        let files: [Vec<u8>; 8] = [
            marked.clone().into(),
            b"t;H\xf6he \x80\n1;2\n\x1a".into(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            marked.chars().flat_map(|letter| u32::from(letter).to_le_bytes()).collect(),
            marked.chars().flat_map(|letter| u32::from(letter).to_be_bytes()).collect(),
        ];
        for bytes in files {
            assert_eq!(decoded(&bytes).unwrap(), text, "{bytes:?}");
        }
    }

    #[test]
    fn line_ends_keep_the_line_count() {
        assert_eq!(decoded(b"a\r\nb\r\r\nc\rd\r\re\n\r\nf").unwrap(), "a\nb\nc\nd\n\ne\n\nf");
    }

    #[test]
    fn what_is_not_text_is_named() {
        assert!(decoded(b"PK\x03\x04\x14\0").unwrap_err().contains("workbook"));
        assert!(decoded(b"t,u\n0,1\n\0\0\0").unwrap_err().starts_with("f.csv:3: a NUL byte"));
        assert!(decoded(b"\xff\xfet\0,").unwrap_err().contains("cut or damaged"));
    }

    #[test]
    fn an_endless_device_is_refused_at_its_start() {
        assert!(read(Path::new("/dev/zero")).unwrap_err().to_string().contains("NUL"));
    }
}
