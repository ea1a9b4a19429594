//! The Turkish network's own format: lines of `key : value`, then a named column for each channel.
//!
//! AFAD's newer files have the headers of ESM, and are read as tables.

use bs_diagnostic::Result;

use super::fields;
use super::lines::{self, Line};
use crate::records::channel::Channel;
use crate::records::file::RecordFile;
use crate::records::preamble::{Preamble, Stated};
use crate::records::unit::Unit;
use crate::table::heading::is_time;
use crate::table::number;

pub(super) const NAME: &str = "AFAD";

pub(super) fn read(file: &RecordFile, text: &str) -> Option<Result<Vec<Channel>>> {
    let is_signature = |line: &str| {
        ["STRONG GROUND MOTION RECORDS OF T", "RAW PGA VALUES"]
            .iter()
            .any(|start| lines::starts_with(line, start))
    };
    let lines = lines::signed(text, is_signature)?;
    let signature = lines.iter().position(|line| is_signature(line.0))?;
    let is_row = |&at: &usize| cells(lines[at].0).next().and_then(number::read).is_some();
    let Some(first_row) = (signature..lines.len()).find(is_row) else {
        return Some(Err(lines::lacks(file, NAME, lines[signature], "the samples below it")));
    };
    let (header, rows) = lines.split_at(first_row);
    let names = Vec::from_iter(cells(header.iter().rfind(|line| !line.0.trim().is_empty())?.0));
    // People keep this header above a time column of their own. That is a table.
    (!is_time(names.first()?)).then(|| channels(file, header, &names, rows))
}

fn cells(line: &str) -> impl Iterator<Item = &str> {
    line.split(|letter: char| letter.is_whitespace() || ",;".contains(letter)).filter(|cell| !cell.is_empty())
}

fn channels(file: &RecordFile, header: &[Line], names: &[&str], rows: &[Line]) -> Result<Vec<Channel>> {
    let lacks = |fact| lines::lacks(file, NAME, header[0], fact);
    let figures = ["NUMBER OF DATA", "SAMPLING INTERVAL"].map(|key| lines::find(header, key));
    let Preamble { count, intervals, .. } = Preamble::of_lines(figures.into_iter().flatten());
    count.ok_or_else(|| lacks("the count of samples"))?;
    // The unit appears only in `RAW PGA VALUES (gal) : (N-S) 13.2 ...`.
    let unit = lines::find(header, "RAW PGA").and_then(|(text, line)| {
        Some(Stated { value: Unit::parse(text.split_once('(')?.1.split_once(')')?.0)?, line })
    });
    let unit = unit.ok_or_else(|| lacks("the unit beside RAW PGA VALUES"))?;
    let preamble = Preamble { count, intervals, ..Preamble::of_unit(unit) };
    let headers = names.iter().map(|&name| (name, preamble.clone())).collect();
    fields::columns(file, headers, rows, None, 0)
}
