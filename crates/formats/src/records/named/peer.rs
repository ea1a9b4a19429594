//! PEER's `.AT2`, `.VT2` and `.DT2`: four lines of header, then samples that run on from row to row.
//!
//! ```text
//! PEER NGA STRONG MOTION DATABASE RECORD
//! Earthquake, date, station, component
//! ACCELERATION TIME SERIES IN UNITS OF G
//! NPTS= 2000, DT= .0200 SEC                 (in older files: 2000 .0200 NPTS, DT)
//! ```

use super::fields;
use crate::records::channel::Channel;
use crate::records::file::RecordFile;
use crate::records::preamble::Preamble;
use crate::table::Separator;

pub(super) fn read(file: &RecordFile, text: &str) -> Option<Vec<Channel>> {
    // The first two lines are free text, and say nothing about the samples.
    let [_, _, unit, figures, first_row] = Vec::from_iter(text.lines().take(5))[..] else { return None };
    let header = Preamble::of_lines([(unit, 3), (figures, 4)].into_iter());
    let count = header.count?;
    let is_peer = figures.contains("NPTS") && !header.units.is_empty() && !header.intervals.is_empty();
    // People keep this header above columns of their own, with a row for each sample. That is a table.
    let runs_on =
        || Separator::Space.leading_numbers(first_row) > 2 && text.lines().count() - 4 < count.value;
    let values =
        (is_peer && runs_on()).then(|| fields::samples(file, text, 4..usize::MAX, None, Some(count)))?;
    Some(vec![Channel::described_by(header, values)])
}
