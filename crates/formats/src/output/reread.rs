//! Reading back the rows that a run wrote, one at a time, since they may not fit in memory.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use bs_diagnostic::{Diagnostic, Result};

use super::growing::Mark;
use super::target::has_extension;
use crate::npy;

/// Hands each row before the mark to `take`. The file has been verified, so it is in our own spelling.
pub fn reread_rows(path: &Path, mark: &Mark, width: usize, take: impl FnMut(&[f64])) -> Result<()> {
    read_rows(path, mark, width, take).map_err(|error| {
        let cause = format!("cannot read the earlier rows of {}: {error}", path.display());
        Diagnostic::new(cause, "resume without --plot")
    })
}

fn read_rows(path: &Path, mark: &Mark, width: usize, mut take: impl FnMut(&[f64])) -> io::Result<()> {
    let mut rows = BufReader::new(File::open(path)?.take(mark.length));
    if has_extension(path, "npy") {
        rows.read_exact(&mut [0; npy::HEADER_LENGTH])?;
        let mut row = vec![[0; 8]; width];
        while !rows.fill_buf()?.is_empty() {
            rows.read_exact(row.as_flattened_mut())?;
            take(&Vec::from_iter(row.iter().copied().map(f64::from_le_bytes)));
        }
    } else {
        for row in csv::Reader::from_reader(rows).records() {
            take(&Vec::from_iter(row?.iter().map(|cell| cell.parse().unwrap_or(f64::NAN))));
        }
    }
    Ok(())
}
