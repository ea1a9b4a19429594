//! Splitting a line into its cells.

use std::borrow::Cow;

use super::number;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Separator {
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

    fn first_cell(self, line: &str) -> Option<(Cow<'_, str>, Option<&str>)> {
        let line =
            line.trim_start_matches(|letter: char| letter.is_whitespace() && self != Separator::Sign(letter));
        if let Some(quoted) = line.strip_prefix('"').and_then(|inside| self.quoted_cell(inside)) {
            return Some(quoted);
        }
        let (cell, rest) = match self {
            Separator::Sign(sign) => match line.bytes().position(|byte| char::from(byte) == sign) {
                Some(end) => (&line[..end], Some(&line[end + 1..])),
                None => (line, None),
            },
            Separator::Space if line.is_empty() || line.starts_with("# ") => return None,
            Separator::Space => {
                let (cell, rest) = line.split_at(word_length(line));
                (cell, Some(rest))
            }
        };
        Some((cell.trim_end().into(), rest))
    }

    /// `None` where the quote does not close at the end of a cell, and so is only a character.
    fn quoted_cell(self, inside: &str) -> Option<(Cow<'_, str>, Option<&str>)> {
        let mut end = inside.find('"')?;
        while inside[end + 1..].starts_with('"') {
            end += 2 + inside[end + 2..].find('"')?;
        }
        let (cell, after) = (inside[..end].trim(), &inside[end + 1..]);
        let rest = match self {
            _ if after.trim_start_matches(' ').is_empty() => None,
            Separator::Sign(sign) => Some(after.trim_start_matches(' ').strip_prefix(sign)?),
            Separator::Space => Some(after.strip_prefix(char::is_whitespace)?),
        };
        Some((if cell.contains('"') { cell.replace("\"\"", "\"").into() } else { cell.into() }, rest))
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
    fn quotes_hold_separators_and_quotes() {
        let cells: Vec<_> = Separator::Sign(',').split(r#" a , "b,""c""" ,,5" pipe,"d"e,"#).collect();
        assert_eq!(cells, ["a", "b,\"c\"", "", "5\" pipe", "\"d\"e", ""]);
    }

    #[test]
    fn stuck_numbers_come_apart_and_dates_do_not() {
        let cells: Vec<_> =
            Separator::Space.split(" 1.5E-06-2.5E-06-.5 1.0-100-2.0-101\t2009-04-06 ").collect();
        assert_eq!(cells, ["1.5E-06", "-2.5E-06", "-.5", "1.0-100", "-2.0-101", "2009-04-06"]);
    }
}
