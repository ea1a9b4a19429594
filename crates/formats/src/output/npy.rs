//! NumPy's `.npy` format, version 1.0, for a matrix of doubles.

use std::io::{self, Write};

/// Long enough for any shape, so that a growing file can have its header rewritten in place.
pub(super) const HEADER_LENGTH: usize = 128;

pub(super) fn header(rows: u64, columns: usize) -> Vec<u8> {
    let mut header = b"\x93NUMPY\x01\x00".to_vec();
    header.extend((HEADER_LENGTH as u16 - 10).to_le_bytes());
    header.extend(
        format!("{{'descr': '<f8', 'fortran_order': False, 'shape': ({rows}, {columns}), }}").bytes(),
    );
    header.resize(HEADER_LENGTH - 1, b' ');
    header.push(b'\n');
    header
}

/// Zero has no sign, as in our text.
pub(super) fn bytes(value: f64) -> [u8; 8] {
    (value + 0.0).to_le_bytes()
}

/// The values come row by row.
pub(super) fn write(
    out: &mut dyn Write,
    (rows, columns): (usize, usize),
    mut values: impl Iterator<Item = f64>,
) -> io::Result<()> {
    out.write_all(&header(rows as u64, columns))?;
    values.try_for_each(|value| out.write_all(&bytes(value)))
}
