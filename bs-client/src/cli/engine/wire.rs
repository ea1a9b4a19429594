//! The frames between the engine and Python, whose other end is `python/bodyspring/_wire.py`.
//!
//! A frame is two lengths, a header in JSON, and bytes. Lengths and numbers take 8 bytes each, least first.

use std::io::{self, Read, Write};
use std::ops::Range;

use serde::{Deserialize, Serialize};

pub(super) struct Frame {
    pub(super) header: Vec<u8>,
    pub(super) bytes: Vec<u8>,
}

pub(super) fn read(input: &mut impl Read) -> io::Result<Frame> {
    let mut lengths = [[0; 8]; 2];
    input.read_exact(lengths.as_flattened_mut())?;
    let [header, bytes] = lengths.map(u64::from_le_bytes).map(|length| {
        let mut part = Vec::new();
        let count = input.take(length).read_to_end(&mut part)?;
        if count as u64 == length { Ok(part) } else { Err(io::Error::from(io::ErrorKind::UnexpectedEof)) }
    });
    Ok(Frame { header: header?, bytes: bytes? })
}

pub(super) fn write(output: &mut impl Write, header: &impl Serialize, bytes: &[u8]) -> io::Result<()> {
    let header = serde_json::to_vec(header)?;
    let lengths = [header.len(), bytes.len()].map(|length| (length as u64).to_le_bytes());
    [lengths.as_flattened(), &header, bytes].into_iter().try_for_each(|part| output.write_all(part))
}

/// Zero has no sign, as in our files.
pub(super) fn bytes_of(numbers: impl IntoIterator<Item = f64>) -> impl Iterator<Item = u8> {
    numbers.into_iter().flat_map(|number| (number + 0.0).to_le_bytes())
}

/// One column of a table, at this `place` in the frame's bytes. Text is a list in JSON, and a blank number is NaN.
#[derive(Serialize, Deserialize)]
pub(super) struct Column {
    pub(super) name: String,
    pub(super) is_text: bool,
    pub(super) place: Range<usize>,
}

/// A table on its way into a frame.
#[derive(Default)]
pub(super) struct Columns {
    pub(super) listed: Vec<Column>,
    pub(super) bytes: Vec<u8>,
}

impl Columns {
    pub(super) fn add_numbers(&mut self, name: &str, numbers: impl IntoIterator<Item = f64>) {
        self.add(name, false, bytes_of(numbers));
    }

    pub(super) fn add_text(&mut self, name: &str, texts: impl IntoIterator<Item = String>) {
        self.add(name, true, serde_json::to_vec(&Vec::from_iter(texts)).unwrap_or_default());
    }

    fn add(&mut self, name: &str, is_text: bool, bytes: impl IntoIterator<Item = u8>) {
        let start = self.bytes.len();
        self.bytes.extend(bytes);
        self.listed.push(Column { name: name.into(), is_text, place: start..self.bytes.len() });
    }
}
