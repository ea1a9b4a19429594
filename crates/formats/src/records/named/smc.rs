//! USGS SMC, after the National Strong-Motion Project's `smcfmt.txt`. A file holds one series:
//!
//! ```text
//! 11 lines of text, the first of which gives the kind of series
//!  6 lines of integers (8I10)
//! 10 lines of reals (5E15.7); 1.7E+38 stands for an unknown one
//!    comments, each starting with |
//!    samples (8E10.4), in cm and seconds; without a rate, pairs of time and value
//! ```

use bs_diagnostic::Result;

use super::fields;
use super::lines::{self, Line, Numbers};
use crate::records::channel::Channel;
use crate::records::file::RecordFile;
use crate::records::preamble::{Preamble, Stated};
use crate::records::unit::Unit;

pub(super) const NAME: &str = "USGS SMC";

const TEXT_LINES: usize = 11;
const FIRST_REAL_LINE: usize = 17;
const HEADER_LINES: usize = 27;
const COMMENT_COUNT: usize = 16;
const SAMPLE_COUNT: usize = 17;
const SAMPLES_PER_SECOND: usize = 2;

/// Each first line, and the unit that it implies.
const KINDS: [(&str, &str); 4] = [
    ("1 UNCORRECTED ACCELEROGRAM", "cm/s2"),
    ("2 CORRECTED ACCELEROGRAM", "cm/s2"),
    ("3 VELOCITY", "cm/s"),
    ("4 DISPLACEMENT", "cm"),
];

fn unit(title: &str) -> Option<Unit> {
    KINDS.iter().find(|(kind, _)| title.trim() == *kind).and_then(|(_, unit)| Unit::parse(unit))
}

/// Some published files fill the station's code with NUL bytes, which no other text may hold.
pub(crate) fn blank_nul_in_titles(bytes: &mut [u8]) {
    if KINDS.iter().any(|(kind, _)| bytes.starts_with(kind.as_bytes())) {
        let titles = bytes.split_mut(|&byte| byte == b'\n').take(TEXT_LINES);
        titles.flatten().filter(|byte| **byte == 0).for_each(|byte| *byte = b' ');
    }
}

pub(super) fn read(file: &RecordFile, text: &str) -> Option<Result<Vec<Channel>>> {
    let is_title = |line: &str| unit(line).is_some();
    if let Some(lines) = lines::signed(text, is_title) {
        return Some(lines::parts(&lines, is_title).into_iter().map(|part| series(file, part)).collect());
    }
    // The first line may also be `*` or `0 UNKNOWN`, or announce spectra.
    let top = Vec::from_iter(text.lines().zip(1..).take(HEADER_LINES));
    let (integers, reals) = numbers(top.get(..HEADER_LINES)?);
    let is_smc = (1..=48).all(|place| integers.get(place).is_some()) && reals.get(1)?.value > 1e38;
    is_smc.then(|| match top[0].0.contains("SPECTR") {
        true => {
            Err(file.refuse(Some(1), "it holds spectra", "fetch the corrected accelerogram of this record"))
        }
        false => Ok(vec![series(file, &lines::numbered(text))?]),
    })
}

fn numbers<'a>(header: &'a [Line<'a>]) -> (Numbers<'a>, Numbers<'a>) {
    let integers = Numbers { lines: &header[TEXT_LINES..FIRST_REAL_LINE], across: 8, width: 10 };
    (integers, Numbers { lines: &header[FIRST_REAL_LINE..], across: 5, width: 15 })
}

fn series(file: &RecordFile, part: &[Line]) -> Result<Channel> {
    let (header, rest) = lines::split_header(file, NAME, part, HEADER_LINES)?;
    let (integers, reals) = numbers(header);
    let lacks = |fact| lines::lacks(file, NAME, part[0], fact);
    let count = integers.count(SAMPLE_COUNT).ok_or_else(|| lacks("the count of samples"))?;
    let rate = reals.get(SAMPLES_PER_SECOND).ok_or_else(|| lacks("the sampling rate"))?;
    let marked = rest.iter().take_while(|line| line.0.starts_with('|')).count();
    let comments = integers.count(COMMENT_COUNT).map_or(marked, |count| count.value.max(marked));
    let rows = rest.get(comments..).unwrap_or_default();

    let unit = unit(part[0].0).map(|value| Stated { value, line: part[0].1 });
    let mut preamble = Preamble { count: Some(count), ..unit.map(Preamble::of_unit).unwrap_or_default() };
    // No accelerograph is faster, but some headers say so.
    let mut channel = if rate.value > 0.0 && rate.value < 1e5 {
        preamble.intervals.push(Stated { value: 1.0 / rate.value, line: rate.line });
        fields::wrapped(file, preamble, rows, Some(10))
    } else {
        fields::pairs(file, preamble, rows, 10)
    };
    let component = header.iter().find_map(|line| line.0.split_once("component="));
    channel.name = component.and_then(|(_, name)| name.split_whitespace().next()).map(String::from);
    Ok(channel)
}
