//! Finding one's way among the lines of a header, and the numbers in their fields.

use bs_diagnostic::{Diagnostic, Result};

use crate::records::file::RecordFile;
use crate::records::preamble::{LONGEST_LINE, Stated};
use crate::records::tokens::decimal;

/// How far a signature is looked for.
pub(super) const MOST_HEADER_LINES: usize = 500;

pub(super) const FETCH_AGAIN: &str = "fetch the file again, and leave it as the agency wrote it";

/// The text, with its line end, and its number from 1.
pub(super) type Line<'a> = (&'a str, usize);

pub(super) fn numbered(text: &str) -> Vec<Line<'_>> {
    text.split_inclusive('\n').zip(1..).collect()
}

/// All the lines, if one near the top is the signature.
pub(super) fn signed(text: &str, is_signature: impl Fn(&str) -> bool) -> Option<Vec<Line<'_>>> {
    let mut top = text.lines().take(MOST_HEADER_LINES).filter(|line| line.len() < LONGEST_LINE);
    top.any(is_signature).then(|| numbered(text))
}

/// The parts of a file that each begin with a title.
pub(super) fn parts<'a>(lines: &'a [Line<'a>], is_title: impl Fn(&str) -> bool) -> Vec<&'a [Line<'a>]> {
    lines.chunk_by(|_, next| !is_title(next.0)).filter(|part| is_title(part[0].0)).collect()
}

/// In any case, and with any kind of space.
pub(super) fn starts_with(line: &str, start: &str) -> bool {
    let plain = |letter: char| if letter.is_whitespace() { ' ' } else { letter.to_ascii_lowercase() };
    line.trim_start().chars().take(start.len()).map(plain).eq(start.chars().map(plain))
}

pub(super) fn find<'a>(lines: &[Line<'a>], start: &str) -> Option<Line<'a>> {
    lines.iter().find(|line| starts_with(line.0, start)).copied()
}

/// The `360 Deg` of `Chan  1: 360 Deg  (Sta Chn: 4)`.
pub(super) fn direction(line: &str) -> Option<String> {
    let words = line.split_once(':')?.1.split('(').next()?.split_whitespace();
    Some(Vec::from_iter(words.take(2)).join(" ")).filter(|name| !name.is_empty())
}

/// Fortran's fields, if each holds one word that ends where the field does.
pub(super) fn aligned(row: &str, width: usize) -> Option<Vec<&str>> {
    let row = Some(row.trim_end()).filter(|row| row.is_ascii() && row.len().is_multiple_of(width))?;
    let fields = Vec::from_iter((0..row.len()).step_by(width).map(|at| row[at..at + width].trim_start()));
    fields.iter().all(|field| !field.is_empty() && !field.contains(char::is_whitespace)).then_some(fields)
}

/// The fields of that width, or the words of a row that has been spaced anew.
pub(super) fn cells(row: &str, width: usize) -> Vec<&str> {
    aligned(row, width).unwrap_or_else(|| row.split_whitespace().collect())
}

/// The 8 and the 10 of Fortran's `(8f10.6)`, `(8I10)` or `8E10.4`, at the end of a line.
pub(super) fn fortran_format(line: &str) -> Option<(usize, usize)> {
    let format = line.rsplit(['(', ':']).next()?.split(['.', ')']).next()?.trim();
    let (across, width) = format.split_once(['f', 'F', 'e', 'E', 'i', 'I'])?;
    let positive = |text: &str| text.parse().ok().filter(|&number| number > 0);
    Some((positive(across).unwrap_or(1), positive(width)?))
}

/// A header's block of numbers, with `across` fields of `width` letters in each line.
pub(super) struct Numbers<'a> {
    pub(super) lines: &'a [Line<'a>],
    pub(super) across: usize,
    pub(super) width: usize,
}

impl Numbers<'_> {
    /// Counted from 1, as the formats' descriptions do. `None` if its line is not whole.
    pub(super) fn get(&self, place: usize) -> Option<Stated<f64>> {
        let &(text, line) = self.lines.get((place - 1) / self.across)?;
        let cells = Some(cells(text, self.width)).filter(|cells| cells.len() == self.across)?;
        Some(Stated { value: decimal(cells[(place - 1) % self.across])?, line })
    }

    pub(super) fn count(&self, place: usize) -> Option<Stated<usize>> {
        let Stated { value, line } = self.get(place)?;
        (value >= 0.0 && value.fract() == 0.0).then_some(Stated { value: value as usize, line })
    }
}

/// For a header that starts at `title`, and lacks a fact that its format demands.
pub(super) fn lacks(file: &RecordFile, format: &str, title: Line, fact: &str) -> Diagnostic {
    file.refuse(
        Some(title.1),
        format!("this {format} header is cut or damaged: it lacks {fact}"),
        FETCH_AGAIN,
    )
}

/// A part's header of `length` lines, and the rest.
pub(super) fn split_header<'a>(
    file: &RecordFile,
    format: &str,
    part: &'a [Line<'a>],
    length: usize,
) -> Result<(&'a [Line<'a>], &'a [Line<'a>])> {
    part.split_at_checked(length).ok_or_else(|| lacks(file, format, part[0], "its last lines"))
}
