//! Finding the names of the columns among the lines above the data.

use std::cmp::Reverse;

use super::cells::Separator;
use super::shape::is_rule;
use super::source::{Line, Source, without_comment_sign};
use super::{heading, number};

/// A line above the data, read as a row of headings.
struct Candidate {
    line: u32,
    cells: Vec<String>,
    is_comment: bool,
}

/// For data that begins at `start` and is `width` cells wide. A row of units goes into the names.
pub(super) fn header_above(source: &Source, start: usize, width: usize) -> Option<(Vec<String>, usize)> {
    let above = candidates(source, start, width);
    let is_units = |index: usize| above[index].cells.iter().all(|cell| heading::is_unit(cell));
    let fitting = || (0..above.len()).filter(|&index| fits(source.separator, &above[index], width));
    let named = || fitting().filter(|&index| !is_units(index));
    // Any title may have the right number of parts, so without a time only the nearest line will do.
    let has_gaps = |index: usize| above[index].cells.iter().skip(1).any(String::is_empty);
    let is_nearest = |&index: &usize| {
        (0..index).all(|nearer| {
            is_units(nearer) || has_gaps(nearer) || above[nearer].is_comment && !above[index].is_comment
        })
    };
    let index = named()
        .find(|&index| has_time(&above[index].cells))
        .or_else(|| named().filter(is_nearest).min_by_key(|&index| above[index].is_comment))
        .or_else(|| fitting().find(is_nearest))?;
    let mut header = above[index].cells.clone();
    if index > 0 && is_units(index - 1) {
        heading::add_units(&mut header, &above[index - 1].cells);
    }
    Some((header, above[index].line as usize))
}

/// The nearest comes first. NumPy and gnuplot keep the header in a comment.
fn candidates(source: &Source, start: usize, width: usize) -> Vec<Candidate> {
    const FURTHEST: usize = 4;
    let comments =
        &source.comments[..source.comments.partition_point(|line| line.number < source.rows[start].number)];
    let read = |line: &Line| {
        let comment = without_comment_sign(source.text_of(line));
        let text = comment.unwrap_or(source.text_of(line));
        (!is_rule(text) && !text.trim().is_empty()).then(|| Candidate {
            line: line.number,
            cells: headings(source.separator, text, width),
            is_comment: comment.is_some(),
        })
    };
    let nearest = |lines: &[Line]| lines.iter().rev().filter_map(read).take(FURTHEST).collect::<Vec<_>>();
    let mut candidates: Vec<Candidate> =
        [comments, &source.rows[..start]].into_iter().flat_map(nearest).collect();
    candidates.sort_by_key(|candidate| Reverse(candidate.line));
    candidates
}

fn fits(separator: Separator, Candidate { cells, is_comment, .. }: &Candidate, width: usize) -> bool {
    if *is_comment || separator == Separator::Space {
        let is_name = |cell: &String| number::read(cell).is_none() && !cell.contains('=');
        let is_spaced_alone = width == 1 && separator == Separator::Space;
        return cells.len() == width && !is_spaced_alone && cells.iter().all(is_name);
    }
    cells.len() == width || cells.iter().filter(|cell| !cell.is_empty()).count() >= width || has_time(cells)
}

/// The line's cells. A header that was typed by hand may be separated otherwise than its data.
fn headings(separator: Separator, text: &str, width: usize) -> Vec<String> {
    let own = separator.filled_cells(text);
    if separator != Separator::Space && (own.len() > 1 || width == 1) {
        return own;
    }
    let by_sign = ['\t', ';', ','].map(|sign| Separator::Sign(sign).filled_cells(text));
    let mut readings = by_sign.into_iter().chain(spaced_readings(text)).filter(|cells| cells.len() == width);
    let is_likely = |cells: &Vec<String>| {
        separator == Separator::Space || has_time(cells) || cells.iter().all(|cell| heading::is_unit(cell))
    };
    readings.find(is_likely).unwrap_or(own)
}

fn has_time(cells: &[String]) -> bool {
    cells.len() > 1 && cells.iter().any(|cell| heading::is_time(cell))
}

/// Names may hold spaces themselves. Then their units, or wider gaps, show where they end.
fn spaced_readings(text: &str) -> [Vec<String>; 3] {
    let mut with_units: Vec<String> = Vec::new();
    for word in Separator::Space.split(text) {
        match with_units.last_mut() {
            Some(name) if word.starts_with(['(', '[']) && !name.ends_with([')', ']']) => {
                name.extend([" ", &word])
            }
            _ => with_units.push(word.into()),
        }
    }
    let names = |parts: &mut dyn Iterator<Item = &str>| {
        parts.map(str::trim).filter(|name| !name.is_empty()).map(String::from).collect()
    };
    [with_units, names(&mut text.split("  ")), names(&mut text.split_inclusive([')', ']']))]
}
