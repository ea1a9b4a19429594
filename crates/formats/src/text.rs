//! Text files as people save them: any usual encoding, any line ends.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use bs_diagnostic::{Diagnostic, Result};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

use crate::message::refusal;
use crate::npy;

/// Decoding at most triples a file, so that every place in the text still fits in 32 bits.
pub(crate) const LARGEST_FILE: u64 = 1 << 30;

/// The signatures of files that get mistaken for text, what they are, and the cure.
const NOT_TEXT: [(&[u8], &str, &str); 5] = [
    (b"PK\x03\x04", "a workbook or a zip archive", "save the sheet as CSV, or unpack the archive"),
    (b"\xd0\xcf\x11\xe0", "an Excel or Word file", "save it as CSV or plain text"),
    (b"\x1f\x8b", "compressed", "unpack it with gunzip"),
    (b"%PDF-", "a PDF file", "give a plain text file"),
    (b"{\\rtf", "rich text", "save it as plain text"),
];

/// The file's text, with `\n` for every line end and no byte-order mark.
pub fn read(path: &Path) -> Result<String> {
    decode(path, read_bytes(path)?)
}

pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let unreadable = |error: io::Error| {
        let cure = match error.kind() {
            io::ErrorKind::NotFound => "check its name and its folder",
            _ if path.is_dir() => "name a file in that folder",
            io::ErrorKind::OutOfMemory => "give a smaller file",
            _ => "check that you may read it",
        };
        Diagnostic::new(format!("cannot read {}: {error}", path.display()), cure)
    };
    let too_large = || refusal(path, None, "it is larger than 1 GiB", "give a smaller file");
    let mut file = File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len();
    if size > LARGEST_FILE {
        return Err(too_large());
    }
    // A device has no size and may have no end, so look at its start before reading on.
    let mut bytes = Vec::new();
    file.by_ref().take(4096).read_to_end(&mut bytes).map_err(unreadable)?;
    let may_hold_nul = Encoding::for_bom(&bytes).is_some() || bytes.starts_with(npy::SIGNATURE);
    if size == 0 && bytes.contains(&0) && !may_hold_nul {
        return Err(not_text(path, 1));
    }
    bytes.try_reserve_exact(size as usize).map_err(|error| unreadable(error.into()))?;
    file.take(LARGEST_FILE).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 > LARGEST_FILE { Err(too_large()) } else { Ok(bytes) }
}

pub(crate) fn decode(path: &Path, bytes: Vec<u8>) -> Result<String> {
    if let Some((_, kind, cure)) = NOT_TEXT.iter().find(|(signature, ..)| bytes.starts_with(signature)) {
        return Err(refusal(path, None, format!("it is {kind}, not plain text"), cure));
    }
    let (decoded, encoding, is_damaged) = encoding_of(&bytes).decode(&bytes);
    let decoded = without_padding(&decoded);
    let line_of = |letter: char| decoded.find(letter).map(|at| 1 + decoded[..at].matches('\n').count());
    if let Some(line) = line_of('\0') {
        return Err(not_text(path, line));
    }
    // Only Unicode is known for sure. Under a guessed code page, a garbled title must not stop the numbers.
    if is_damaged && encoding.output_encoding() == UTF_8 {
        let cause = format!("the file is cut or damaged: this line is not {}", encoding.name());
        return Err(refusal(path, line_of(char::REPLACEMENT_CHARACTER), cause, "save it again, as UTF-8"));
    }
    // Joined files hold a mark for each part, and DOS ended a file with Ctrl-Z.
    let text = decoded.trim_end_matches('\x1a').replace('\u{feff}', "");
    drop(bytes);
    Ok(with_plain_line_ends(text))
}

/// Tapes and data loggers fill a file's last block with NUL bytes.
fn without_padding(text: &str) -> &str {
    let is_padding = |rest: &str| rest.chars().all(|letter| "\0\x1a\r\n ".contains(letter));
    text.split_once('\0')
        .filter(|(kept, rest)| !kept.is_empty() && is_padding(rest))
        .map_or(text, |(kept, _)| kept)
}

/// chardetng is shown only the first word beyond ASCII. Shown a whole table, it takes a header that holds
/// `µm` twice for Chinese, and needs a second for every 10 MB.
fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    /// Any domain of Western Europe makes Windows-1252 the favourite.
    const WESTERN_DOMAIN: &[u8] = b"de";
    let (ascii, rest) = bytes.split_at(Encoding::ascii_valid_up_to(bytes));
    let ends_word = |byte: &u8| *byte < b'@';
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(ascii.rsplit(ends_word).next().unwrap_or_default(), false);
    detector.feed(rest.split_inclusive(ends_word).next().unwrap_or_default(), true);
    detector.guess(Some(WESTERN_DOMAIN), Utf8Detection::Allow)
}

fn not_text(path: &Path, line: usize) -> Diagnostic {
    let cause =
        "a NUL byte, so this is not text: it is binary, damaged, UTF-32, or UTF-16 without a byte-order mark";
    refusal(path, Some(line), cause, "give a plain text file, saved as UTF-8")
}

/// Any number of CRs before an LF belong to it, and a CR alone ends a line.
fn with_plain_line_ends(text: String) -> String {
    if !text.contains('\r') {
        return text;
    }
    let mut plain = String::with_capacity(text.len());
    for piece in text.split_inclusive('\n') {
        let line = piece.strip_suffix('\n');
        plain.extend(line.map_or([piece, ""], |line| [line.trim_end_matches('\r'), "\n"]));
    }
    plain.replace('\r', "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decoded(bytes: &[u8]) -> Result<String, String> {
        decode(Path::new("f.csv"), bytes.to_vec()).map_err(|error| error.to_string())
    }

    #[test]
    fn every_encoding_and_line_end_gives_the_same_text() {
        for text in
            ["t;Höhe €\n1;2\n", "t (µs),x (µm),y (µm)", "a (m/s²)", "20°C", "maître", "Ø20", "1\u{a0}500"]
        {
            let marked = format!("\u{feff}{text}");
            let utf16 = |unit: fn(u16) -> [u8; 2]| Vec::from_iter(marked.encode_utf16().flat_map(unit));
            let dos = [&encoding_rs::WINDOWS_1252.encode(text).0[..], b"\x1a"].concat();
            for bytes in [text.into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), marked.into(), dos] {
                assert_eq!(decoded(&bytes).unwrap(), text, "{bytes:?}");
            }
        }
        assert_eq!(decoded(b"0,1\r\n\x1a\0\0\0\r\n").unwrap(), "0,1\n");
        assert_eq!(decoded(b"a\r\nb\r\r\nc\rd\r\re\n\r\nf").unwrap(), "a\nb\nc\nd\n\ne\n\nf");
    }

    #[test]
    fn what_is_not_text_is_named() {
        let wide =
            "f.csv:1: a NUL byte, so this is not text: it is binary, damaged, UTF-32, or UTF-16 without";
        for (bytes, message) in [
            (&b"PK\x03\x04\x14\0"[..], "f.csv: it is a workbook"),
            (b"t,u\n0,1\n\0\0\0\n2,3\n", "f.csv:3: a NUL byte"),
            (b"\0\0\0", wide),
            (b"\xff\xfet\0,", "f.csv:1: the file is cut or damaged"),
            (b"H\xc3\xb6he\nH\xf6he", "f.csv:2: the file is cut or damaged"),
            (b"t\0,\0u\0", wide),
            (b"\0t\0,\0u", wide),
            (b"\xff\xfe\0\0t\0\0\0", wide),
            (b"\0\0\xfe\xff\0\0\0t", wide),
        ] {
            assert!(decoded(bytes).unwrap_err().starts_with(message), "{:?}", decoded(bytes));
        }
        assert!(read(Path::new("/dev/zero")).unwrap_err().to_string().contains("NUL"));
    }
}
