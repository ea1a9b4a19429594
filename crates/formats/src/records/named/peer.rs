//! PEER's `.AT2`, `.VT2` and `.DT2`: four lines of header, then samples that run on from row to row.
//!
//! ```text
//! PEER NGA STRONG MOTION DATABASE RECORD
//! Earthquake, date, station, component
//! ACCELERATION TIME SERIES IN UNITS OF G
//! NPTS= 2000, DT= .0200 SEC                 (in older files: 2000 .0200 NPTS, DT)
//! ```

use bs_diagnostic::Result;

use super::{fields, lines};
use crate::records::channel::Channel;
use crate::records::file::RecordFile;
use crate::records::preamble::Preamble;
use crate::table::Separator;

pub(super) const NAME: &str = "PEER";

pub(super) fn read(file: &RecordFile, text: &str) -> Option<Result<Vec<Channel>>> {
    // The first two lines are free text, and say nothing about the samples.
    let [_, _, unit, figures, rows] = Vec::from_iter(text.splitn(5, '\n'))[..] else { return None };
    let header = Preamble::of_lines([(unit, 3), (figures, 4)].into_iter());
    let is_peer = figures.contains("NPTS") && !header.units.is_empty() && !header.intervals.is_empty();
    let count = header.count.filter(|_| is_peer)?.value;
    // People keep this header above columns of their own, with a row for each sample. That is a table.
    let width = Separator::Space.leading_numbers(rows.lines().next()?);
    let runs_on = width > 2 && rows.lines().count() < count;
    runs_on.then(|| Ok(vec![fields::wrapped(file, header, &lines::numbered(text)[4..], None)]))
}
