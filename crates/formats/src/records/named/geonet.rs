//! GeoNet V1A and V2A, after "GNS Accelerogram Data Files". Each component has:
//!
//! ```text
//! 16 lines of text
//!  4 lines of integers (10I8)
//!  6 lines of reals (10F8)
//!    accelerations and, in V2A, velocities and displacements (10F8), in mm and seconds
//! ```

use bs_diagnostic::Result;

use super::fields;
use super::lines::{self, FETCH_AGAIN, Line, Numbers};
use crate::records::channel::Channel;
use crate::records::file::RecordFile;
use crate::records::preamble::{Preamble, Stated};
use crate::records::tokens::{Tokens, decimal};
use crate::records::unit::Unit;

pub(super) const NAME: &str = "GeoNet V1A and V2A";

const TEXT_LINES: usize = 16;
const FIRST_REAL_LINE: usize = 20;
const HEADER_LINES: usize = 26;
const ACROSS: usize = 10;
const WIDTH: usize = 8;
/// What turns the raw readings of a V1A file into mm/s2.
const RAW_FACTOR: usize = 8;
/// Real 25 is the interval before resampling.
const INTERVAL: usize = 26;
/// The integer that counts each series, and the unit of that series.
const SERIES: [(usize, &str); 3] = [(34, "mm/s2"), (35, "mm/s"), (36, "mm")];

fn is_title(line: &str) -> bool {
    ["Corrected accelerogram", "Uncorrected accelerogram"].iter().any(|title| lines::starts_with(line, title))
}

pub(super) fn read(file: &RecordFile, text: &str) -> Option<Result<Vec<Channel>>> {
    let lines = lines::signed(text, is_title)?;
    let parts = lines::parts(&lines, is_title);
    // CSMIP's files have the same titles.
    let first = &parts.first()?[..TEXT_LINES.min(parts[0].len())];
    lines::find(first, "Site ").and(lines::find(first, "Epicentre"))?;
    let components: Result<Vec<_>> = parts.into_iter().map(|part| component(file, part)).collect();
    Some(components.map(|series| series.into_iter().flatten().collect()))
}

fn component(file: &RecordFile, part: &[Line]) -> Result<Vec<Channel>> {
    let (header, rest) = lines::split_header(file, "GeoNet", part, HEADER_LINES)?;
    let integers = Numbers { lines: &header[TEXT_LINES..FIRST_REAL_LINE], across: ACROSS, width: WIDTH };
    let reals = Numbers { lines: &header[FIRST_REAL_LINE..], across: ACROSS, width: WIDTH };
    let lacks = |fact| lines::lacks(file, "GeoNet", part[0], fact);
    let series = SERIES.iter().map(|&(place, unit)| integers.count(place).zip(Unit::parse(unit)));
    let mut series: Vec<_> = series.collect::<Option<_>>().ok_or_else(|| lacks("the counts of samples"))?;
    series.retain(|(count, _)| count.value > 0);
    let count_line = series.first().ok_or_else(|| lacks("the counts of samples"))?.0.line;
    let dt = reals.get(INTERVAL).filter(|dt| dt.value > 0.0).ok_or_else(|| lacks("the interval"))?;
    // The text gives only three decimals.
    let other_dt = interval_in_text(header).filter(|other| (other.value - dt.value).abs() > 0.0006);
    let is_raw = lines::starts_with(part[0].0, "Uncorrected");
    let factor = reals.get(RAW_FACTOR).map(|factor| factor.value).filter(|&factor| is_raw && factor > 0.0);
    let name = lines::find(header, "Component").and_then(|line| line.0.split_whitespace().nth(1));

    // Nothing but the counts shows where a series ends, so one lost row would shift all that follow.
    let rows = Vec::from_iter(rest.iter().copied().filter(|row| !row.0.trim().is_empty()));
    let row_count = |count: &Stated<usize>| count.value.div_ceil(ACROSS);
    let promised: usize = series.iter().map(|(count, _)| row_count(count)).sum();
    if rows.len() != promised {
        let cause = format!("the header promises {promised} rows of samples, but {} follow it", rows.len());
        return Err(file.refuse(Some(count_line), cause, FETCH_AGAIN));
    }
    let mut rows = &rows[..];
    let mut channels = Vec::new();
    for (count, unit) in series {
        let own;
        (own, rows) = rows.split_at(row_count(&count));
        let intervals = [dt].into_iter().chain(other_dt).collect();
        let unit = Stated { value: unit, line: part[0].1 };
        let preamble = Preamble { count: Some(count), intervals, ..Preamble::of_unit(unit) };
        let mut channel = fields::wrapped(file, preamble, own, Some(WIDTH));
        channel.values.iter_mut().flatten().for_each(|value| *value *= factor.unwrap_or(1.0));
        match channel.values {
            Err(cut) if own.last().is_some_and(|row| !row.0.ends_with('\n')) => return Err(cut),
            _ => channels.push(Channel { name: name.map(String::from), ..channel }),
        }
    }
    Ok(channels)
}

/// `... data at 0.020 sec intervals`, or `... at intervals of 0.005 s`.
fn interval_in_text(header: &[Line]) -> Option<Stated<f64>> {
    let &(text, line) = header.iter().find(|line| line.0.contains("intervals"))?;
    Some(Stated { value: Tokens::of(text.rsplit_once(" at ")?.1).words.into_iter().find_map(decimal)?, line })
}
