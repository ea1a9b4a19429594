//! Reading back the rows that a run wrote, one at a time, since they may not fit in memory.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use super::{Mark, has_extension, npy};
use bs_diagnostic::{Diagnostic, Result};

/// Hands each row before the mark to `take`. The file has been verified, so it is in our own spelling.
pub fn reread_rows(path: &Path, mark: &Mark, width: usize, take: impl FnMut(&[f64])) -> Result<()> {
    let rows = File::open(path).map(|file| BufReader::new(file.take(mark.length)));
    rows.and_then(|rows| match has_extension(path, "npy") {
        true => npy_rows(rows, width, take),
        false => csv_rows(rows, take),
    })
    .map_err(|error| {
        let cause = format!("cannot read the earlier rows of {}: {error}", path.display());
        Diagnostic::new(cause, "resume without --plot")
    })
}

fn npy_rows(mut rows: impl BufRead, width: usize, mut take: impl FnMut(&[f64])) -> io::Result<()> {
    rows.read_exact(&mut [0; npy::HEADER_LENGTH])?;
    let (mut row, mut bytes) = (vec![0.0; width], [0; 8]);
    while !rows.fill_buf()?.is_empty() {
        for value in &mut row {
            rows.read_exact(&mut bytes)?;
            *value = f64::from_le_bytes(bytes);
        }
        take(&row);
    }
    Ok(())
}

fn csv_rows(rows: impl BufRead, mut take: impl FnMut(&[f64])) -> io::Result<()> {
    for line in rows.lines().skip(1) {
        take(&Vec::from_iter(line?.split(',').map(|cell| cell.parse().unwrap_or(f64::NAN))));
    }
    Ok(())
}
