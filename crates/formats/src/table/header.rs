//! Finding the names of the columns among the lines above the data.

use std::cmp::Reverse;

use super::cells::Separator;
use super::layout::{Sheet, is_rule};
use super::source::{Line, without_comment_sign};
use super::{heading, number};

/// A line above the data, read as a row of headings.
struct Candidate {
    line: Line,
    cells: Vec<String>,
    is_comment: bool,
}

impl Sheet<'_> {
    /// For data that begins at `start` and is `width` cells wide. A row of units goes into the names.
    pub(super) fn header_above(&self, start: usize, width: usize) -> Option<(Vec<String>, Line)> {
        let above = self.candidates(start, width);
        let is_units = |index: usize| above[index].cells.iter().all(|cell| heading::is_unit(cell));
        let fitting = || (0..above.len()).filter(|&index| self.fits(&above[index], width));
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
        Some((header, above[index].line))
    }

    /// The nearest comes first. NumPy and gnuplot keep the header in a comment.
    fn candidates(&self, start: usize, width: usize) -> Vec<Candidate> {
        const FURTHEST: usize = 4;
        let comments =
            &self.comments[..self.comments.partition_point(|line| line.number < self.lines[start].number)];
        let read = |line: &Line| {
            let comment = without_comment_sign(self.source.text_of(line));
            let text = comment.unwrap_or(self.source.text_of(line));
            (!is_rule(text) && !text.trim().is_empty()).then(|| Candidate {
                line: *line,
                cells: self.headings(text, width),
                is_comment: comment.is_some(),
            })
        };
        let nearest = |lines: &[Line]| lines.iter().rev().filter_map(read).take(FURTHEST).collect::<Vec<_>>();
        let mut candidates: Vec<Candidate> =
            [comments, &self.lines[..start]].into_iter().flat_map(nearest).collect();
        candidates.sort_by_key(|candidate| Reverse(candidate.line.number));
        candidates
    }

    fn fits(&self, Candidate { cells, is_comment, .. }: &Candidate, width: usize) -> bool {
        if *is_comment || self.separator == Separator::Space {
            let is_name = |cell: &String| number::read(cell).is_none() && !cell.contains('=');
            let is_spaced_alone = width == 1 && self.separator == Separator::Space;
            return cells.len() == width && !is_spaced_alone && cells.iter().all(is_name);
        }
        cells.len() == width
            || cells.iter().filter(|cell| !cell.is_empty()).count() >= width
            || has_time(cells)
    }

    /// The line's cells. A header that was typed by hand may be separated otherwise than its data.
    fn headings(&self, text: &str, width: usize) -> Vec<String> {
        let own = filled_cells(text, self.separator);
        if self.separator != Separator::Space && (own.len() > 1 || width == 1) {
            return own;
        }
        let by_sign = ['\t', ';', ','].map(|sign| filled_cells(text, Separator::Sign(sign)));
        let mut readings =
            by_sign.into_iter().chain(spaced_readings(text)).filter(|cells| cells.len() == width);
        let is_likely = |cells: &Vec<String>| {
            self.separator == Separator::Space
                || has_time(cells)
                || cells.iter().all(|cell| heading::is_unit(cell))
        };
        readings.find(is_likely).unwrap_or(own)
    }
}

/// Up to the last cell that is not empty.
pub(super) fn filled_cells(text: &str, separator: Separator) -> Vec<String> {
    let mut cells: Vec<String> = separator.split(text).map(String::from).collect();
    cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
    cells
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
