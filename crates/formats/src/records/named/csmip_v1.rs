//! CSMIP V1: for each channel 13 lines of text, 7 of integers and 7 of reals, then its uncorrected acceleration.
//!
//! A digital record's samples follow a line that describes them. Digitised film has no such line, and holds
//! pairs of time and value as `10F7.3`. The format is described in the California Geological Survey's OSMS 85-03.

use bs_diagnostic::Result;

use super::fields::{self, Opening};
use super::lines::{self, Line};
use crate::records::channel::Channel;
use crate::records::file::RecordFile;
use crate::records::preamble::{Preamble, Stated};
use crate::records::tokens::{Tokens, decimal};
use crate::records::unit::{Quantity, Unit};

pub(super) const NAME: &str = "CSMIP V1";

const HEADER_LINES: usize = 27;

/// A series opens with `13200 Accelerogram points at 200 pts/sec in units of g.  Format: (8f9.6)`.
const OPENING: Opening = Opening(|words| matches!(words, ["accelerogram", "points", "at", ..]));

pub(super) fn read(file: &RecordFile, text: &str) -> Option<Result<Vec<Channel>>> {
    OPENING.read(file, text, complete_digital).or_else(|| {
        let is_title = |line: &str| lines::starts_with(line, "Uncorrected accelerogram data");
        let lines = lines::signed(text, is_title)?;
        lines::find(&lines, "No. of points")?;
        Some(lines::parts(&lines, is_title).into_iter().map(|part| film(file, part)).collect())
    })
}

fn complete_digital(channel: &mut Channel, header: &[Line], (opening, line): Line) {
    let rate = opening.split_whitespace().nth(4).and_then(decimal).filter(|&rate| rate > 0.0);
    let repeated = Preamble::of_lines(lines::find(header, "No. of points").into_iter()).intervals;
    channel.header.intervals =
        rate.map(|rate| Stated { value: 1.0 / rate, line }).into_iter().chain(repeated).collect();
    channel.header.quantities = vec![Stated { value: Quantity::Acceleration, line }];
    channel.name = lines::find(header, "Chan ").and_then(|line| lines::direction(line.0));
}

fn film(file: &RecordFile, part: &[Line]) -> Result<Channel> {
    let (header, rows) = lines::split_header(file, NAME, part, HEADER_LINES)?;
    let count = lines::find(header, "No. of points").and_then(|(text, line)| {
        let points: u32 = Tokens::of(text).words.get(3)?.parse().ok()?;
        Some(Stated { value: 2 * points as usize, line })
    });
    // `UNITS OF UNCOR ACCEL ARE SEC AND G/10.`
    let unit = lines::find(header, "Units of").and_then(|(text, line)| {
        let unit = text.to_lowercase().split_once(" and ")?.1.split_whitespace().next().and_then(Unit::parse);
        Some(Stated { value: unit?, line })
    });
    let (count, unit) =
        count.zip(unit).ok_or_else(|| lines::lacks(file, NAME, part[0], "the count or the unit"))?;
    let end = rows.iter().position(fields::is_end);
    let preamble = Preamble { count: Some(count), ..Preamble::of_unit(unit) };
    let mut channel = fields::pairs(file, preamble, &rows[..end.unwrap_or(rows.len())], 7);
    channel.name = lines::find(header, "Chan ").and_then(|line| lines::direction(line.0));
    match channel.values {
        Err(cut) if end.is_none() => Err(cut),
        _ => Ok(channel),
    }
}
