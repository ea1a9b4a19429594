//! Formats of record that are not read. A table's cures, such as "mend the row", would make nonsense of them.

use bs_diagnostic::{Diagnostic, Result};

use super::file::RecordFile;
use super::named;
use crate::table::Separator;

/// A format, and whether a file starts like it.
type Signature = (&'static str, fn(&[u8]) -> bool);

const SIGNATURES: [Signature; 5] = [
    ("BHRC", |bytes| bytes.starts_with(b"* VOL")),
    ("SAC", |bytes| is_binary_sac(bytes) || is_text_sac(bytes)),
    ("miniSEED", is_miniseed),
    ("HDF5", |bytes| bytes.starts_with(b"\x89HDF")),
    ("MATLAB", |bytes| bytes.starts_with(b"MATLAB ") && bytes.iter().take(256).any(|&byte| byte == 0)),
];

/// Word 77 of the header is its version, in either byte order.
fn is_binary_sac(bytes: &[u8]) -> bool {
    matches!(bytes.get(304..308), Some([6 | 7, 0, 0, 0] | [0, 0, 0, 6 | 7]))
        && bytes
            .chunks_exact(4)
            .take(70)
            .any(|word| matches!(word, [0, 0xe4, 0x40, 0xc6] | [0xc6, 0x40, 0xe4, 0]))
}

/// The same header as 14 lines of reals and 8 of integers. In both forms, -12345 stands for an unknown value.
fn is_text_sac(bytes: &[u8]) -> bool {
    let top = String::from_utf8_lossy(&bytes[..bytes.len().min(2000)]);
    let version = top.lines().nth(15).and_then(|line| line.split_whitespace().nth(1));
    matches!(version, Some("6" | "7")) && top.contains("-12345")
}

fn is_miniseed(bytes: &[u8]) -> bool {
    let is_version_2 = matches!(bytes.get(6..8), Some([b'D' | b'R' | b'Q' | b'M', b' ' | 0]))
        && bytes[..6].iter().all(u8::is_ascii_digit)
        && bytes.iter().take(64).any(|&byte| byte == 0);
    is_version_2 || bytes.starts_with(b"MS\x03")
}

pub(super) fn check_signature(file: &RecordFile, bytes: &[u8]) -> Result<()> {
    let found = SIGNATURES.iter().find(|(_, fits)| fits(bytes));
    found.map_or(Ok(()), |(name, _)| Err(unknown(file, &format!("it looks like {name}"))))
}

pub(super) fn unknown(file: &RecordFile, evidence: &str) -> Diagnostic {
    let cure = format!(
        "have its own software write one channel as columns of time and value, or fetch a known format: {}",
        named::NAMES.join(", ")
    );
    file.refuse(None, format!("its format is unknown: {evidence}"), &cure)
}

/// Whether the rows of numbers come in blocks: a header has numbers of its own, or each channel has a header.
/// An odd line, or a stretch of missing values, is a slip in a table and does not count.
pub(super) fn has_blocks(text: &str) -> bool {
    const LEAST_LINES: usize = 3;
    const MOST_HEADER_LINES: usize = 30;
    const MOST_LINES: usize = 10_000;
    const TEXT: usize = 0;
    let width = |line: &str| {
        let (has_signs, has_word) = (line.contains([',', ';']), line.starts_with(char::is_alphabetic));
        // Most lines of a CSV file need not be read.
        match (has_word || !has_signs).then(|| Separator::Space.leading_numbers(line))? {
            0 if has_word && !line.to_lowercase().starts_with("nan") => Some(TEXT),
            numbers => (numbers > 2 && !has_signs).then_some(numbers),
        }
    };
    let widths = Vec::from_iter(text.lines().take(MOST_LINES).map(str::trim).filter_map(width));
    let blocks = widths.chunk_by(|a, b| a == b).filter(|block| block.len() >= LEAST_LINES);
    let mut blocks = Vec::from_iter(blocks.skip_while(|block| block[0] == TEXT));
    blocks.pop_if(|block| block[0] == TEXT);
    let [first, .., last] = blocks[..] else { return false };
    first.len() <= MOST_HEADER_LINES && first[0] != last[0] || blocks.iter().any(|block| block[0] == TEXT)
}
