//! Splitting a line into its cells.
//!
//! The csv crate's parser is asked for one cell at a time. Given a whole file it would miss a quote after a
//! space, as in `1, "2,5"`, and let a stray quote in a title swallow the rows below.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeMap;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder, Terminator};

use super::number;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Separator {
    /// One ASCII character between each two cells.
    Sign(char),
    /// Any run of white space, or none before the sign of a number that fills its field.
    Space,
}

impl Separator {
    /// The cells, trimmed and without their quotes.
    pub(super) fn split(self, line: &str) -> impl Iterator<Item = Cow<'_, str>> {
        let mut rest = Some(line);
        std::iter::from_fn(move || {
            let cell;
            (cell, rest) = self.first_cell(rest?)?;
            Some(cell)
        })
    }

    /// The cells up to the last that is not empty.
    pub(super) fn filled_cells(self, line: &str) -> Vec<String> {
        let mut cells: Vec<String> = self.split(line).map(String::from).collect();
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        cells
    }

    pub(crate) fn leading_numbers(self, line: &str) -> usize {
        self.split(line).take_while(|cell| number::read(cell).is_some()).count()
    }

    /// Whether a quoted cell goes on past the end of this text.
    pub(super) fn leaves_quote_open(self, line: &str) -> bool {
        line.contains('"')
            && self.split(line).any(|cell| matches!(cell, Cow::Borrowed(raw) if raw.starts_with('"')))
    }

    pub(super) fn is_blank(self, line: &str) -> bool {
        let is_filler = |letter: char| letter.is_whitespace() || self == Separator::Sign(letter);
        // A lone pair of quotes is how a table of one column spells a missing value.
        line.chars().all(|letter| is_filler(letter) || letter == '"') && line.trim() != "\"\""
    }

    /// The cell, and the rest of the line if a separator follows it.
    fn first_cell(self, line: &str) -> Option<(Cow<'_, str>, Option<&str>)> {
        let line =
            line.trim_start_matches(|letter: char| letter.is_whitespace() && self != Separator::Sign(letter));
        match self {
            Separator::Space if line.is_empty() || line.starts_with("# ") => None,
            Separator::Space if !line.starts_with('"') => {
                let (word, rest) = line.split_at(word_length(line));
                Some((word.trim_end().into(), Some(rest)))
            }
            _ => Some(self.csv_cell(line)),
        }
    }

    /// A cell keeps its quotes unless they enclose all of it.
    fn csv_cell(self, line: &str) -> (Cow<'_, str>, Option<&str>) {
        thread_local! {
            /// A parser takes far longer to build than to read a cell. Each comes with its output buffer.
            static PARSERS: RefCell<BTreeMap<Separator, (Reader, Vec<u8>)>> = RefCell::default();
        }
        PARSERS.with_borrow_mut(|parsers| {
            let (parser, unquoted) = parsers.entry(self).or_insert_with(|| (self.parser(), Vec::new()));
            unquoted.resize(unquoted.len().max(line.len()), 0);
            parser.reset();
            let (result, read, written) = parser.read_field(line.as_bytes(), unquoted);
            let (raw, rest) = match result {
                ReadFieldResult::Field { .. } => (line[..read - 1].trim_end(), Some(&line[read..])),
                _ => (line.trim_end(), None),
            };
            if raw.starts_with('"') && raw.ends_with('"') && raw.matches('"').count().is_multiple_of(2) {
                return (String::from_utf8_lossy(&unquoted[..written]).trim().to_owned().into(), rest);
            }
            (raw.into(), rest)
        })
    }

    fn parser(self) -> Reader {
        let (delimiter, terminator) = match self {
            Separator::Sign(sign) => (sign as u8, b'\n'),
            Separator::Space => (b' ', b'\t'),
        };
        ReaderBuilder::new().delimiter(delimiter).terminator(Terminator::Any(terminator)).build()
    }
}

/// Up to the next space, or to the start of a number that is stuck to this one, as in `1.5E-06-2.5E-06`.
fn word_length(line: &str) -> usize {
    let bytes = line.as_bytes();
    let mut may_split = true;
    for (at, &byte) in bytes.iter().enumerate().skip(1) {
        if byte.is_ascii_whitespace() || byte == 0xc2 && is_no_break_gap(line, at) {
            return at;
        }
        if may_split && matches!(byte, b'-' | b'+') && bytes[at - 1].is_ascii_digit() {
            // Both need a point, or dates and Fortran's 1.0-100 would fall apart.
            let next_has_point = bytes[at + 1..].iter().find(|byte| !byte.is_ascii_digit()) == Some(&b'.');
            let has_point = bytes[..at].contains(&b'.');
            if next_has_point && has_point && number::read(&line[..at]).is_some() {
                return at;
            }
            may_split = has_point && !next_has_point && at < 32;
        }
    }
    line.len()
}

/// Text from a web page has no-break spaces between its numbers, but they also group thousands.
fn is_no_break_gap(line: &str, at: usize) -> bool {
    let Some(after) = line[at..].strip_prefix('\u{a0}') else { return false };
    let digits = after.bytes().take(4).take_while(u8::is_ascii_digit).count();
    digits != 3 || at > 32 || line[..at].contains(['.', ','])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_hold_separators_and_stuck_numbers_come_apart() {
        let cells = |separator: Separator, line| Vec::from_iter(separator.split(line)).join("|");
        assert_eq!(
            cells(Separator::Sign(','), r#" a , "b,""c""" ,,5" pipe,"d"e,"#),
            r#"a|b,"c"||5" pipe|"d"e|"#
        );
        assert_eq!(cells(Separator::Space, " 1.5E-06-2.5E-06-.5\t\"a b\"\t1"), "1.5E-06|-2.5E-06|-.5|a b|1");
        assert_eq!(cells(Separator::Space, "1.0-100-2.0-101 2009-04-06 "), "1.0-100|-2.0-101|2009-04-06");
    }
}
