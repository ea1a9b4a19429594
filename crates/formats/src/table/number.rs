//! One cell as a number, in the spellings of spreadsheets, word processors and Fortran.

/// A number's value if the decimal mark is a point, and if it is a comma. At least one is there.
///
/// `1.5` has only the first and `1,5` only the second. `12` has the same under both, but `1,234` has not.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Reading {
    pub(super) point: Option<f64>,
    pub(super) comma: Option<f64>,
}

impl Reading {
    /// Where the spelling shows its own mark, both are the same.
    pub(crate) fn values(self) -> [f64; 2] {
        [self.point.or(self.comma), self.comma.or(self.point)].map(Option::unwrap_or_default)
    }
}

/// Only finite numbers count.
pub(crate) fn read(cell: &str) -> Option<Reading> {
    match cell.parse::<f64>() {
        Ok(value) if !value.is_finite() => None,
        Ok(value) => {
            let comma = match cell.bytes().position(|byte| byte == b'.') {
                None => Some(value),
                Some(point) if cell.len() - point == 4 => with_mark(cell, ','),
                Some(_) => None,
            };
            Some(Reading { point: Some(value), comma })
        }
        Err(_) if cell.starts_with(char::is_alphabetic) => None,
        Err(_) => read_unusual(cell),
    }
}

fn read_unusual(cell: &str) -> Option<Reading> {
    let mut plain: String = cell.chars().map(plain_letter).collect();
    if let Some(sign) = plain.len().checked_sub(4).filter(|&sign| has_bare_exponent(plain.as_bytes(), sign)) {
        plain.insert(sign, 'e');
    }
    let [point, comma] = ['.', ','].map(|mark| with_mark(&plain, mark));
    point.or(comma).map(|_| Reading { point, comma })
}

fn plain_letter(letter: char) -> char {
    match letter {
        'D' | 'd' | 'E' => 'e',
        '\u{2212}' | '\u{2010}'..='\u{2014}' => '-',
        '\u{a0}' | '\u{2009}' | '\u{202f}' | '\'' | '\u{2019}' => ' ',
        _ => half_width(letter),
    }
}

/// East Asian keyboards type ASCII's signs at full width.
pub(crate) fn half_width(letter: char) -> char {
    match letter {
        '\u{ff01}'..='\u{ff5e}' => char::from((u32::from(letter) - 0xfee0) as u8),
        _ => letter,
    }
}

/// Fortran drops the E to make room for a third digit, as in `1.0-100`.
fn has_bare_exponent(number: &[u8], sign: usize) -> bool {
    let (mantissa, exponent) = number.split_at(sign);
    matches!(exponent, [b'+' | b'-', b'1'..=b'3', b'0'..=b'9', b'0'..=b'9'])
        && mantissa.contains(&b'.')
        && !mantissa.contains(&b'e')
}

/// The value if `mark` is the decimal mark, and the other mark or a space groups thousands.
fn with_mark(number: &str, mark: char) -> Option<f64> {
    let unsigned = number.strip_prefix(['+', '-']).unwrap_or(number);
    let (mantissa, exponent) = unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
    let (whole, fraction) = mantissa.split_once(mark).unwrap_or((mantissa, "0"));
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let is_grouped = |separator| {
        let mut groups = whole.split(separator);
        groups.next().is_some_and(|lead| {
            matches!(lead.as_bytes(), [b'1'..=b'9', ..]) && lead.len() <= 3 && is_digits(lead)
        }) && groups.all(|group| group.len() == 3 && is_digits(group))
            && exponent.is_empty()
    };
    let has_digits =
        if fraction.is_empty() { mark == '.' && !whole.is_empty() } else { !mantissa.is_empty() };
    let is_whole = is_digits(whole) || [' ', '.', ','].into_iter().any(is_grouped);
    if !(has_digits && is_whole && is_digits(fraction)) {
        return None;
    }
    let mut plain = String::with_capacity(number.len() + 2);
    plain.extend(number.starts_with('-').then_some('-'));
    plain.extend(whole.chars().filter(char::is_ascii_digit));
    plain.extend([".", fraction, exponent]);
    plain.parse().ok().filter(|value: &f64| value.is_finite())
}

/// What people and programs write where they have no value.
pub(super) fn is_missing_value(cell: &str) -> bool {
    const WORDS: [&str; 9] = ["nan", "na", "n/a", "null", "none", "inf", "infinity", "?", ""];
    let bare = cell.trim_start_matches(['+', '-', '\u{2212}', '\u{2013}', '\u{2014}']);
    WORDS.iter().any(|word| bare.eq_ignore_ascii_case(word)) || is_spreadsheet_error(cell)
}

/// Like `#N/A` or `#DIV/0!` at the start of the text, which is then no comment.
pub(super) fn is_spreadsheet_error(text: &str) -> bool {
    let Some(rest) = text.strip_prefix('#') else { return false };
    let name = rest.split([',', ';', '\t', ' ', '|']).next().unwrap_or_default();
    ["N/A", "NV"].contains(&name)
        || name.ends_with(['!', '?']) && !name.contains(char::is_lowercase) && name.len() > 3
}

/// What a spreadsheet shows for a number that is wider than its column.
pub(super) fn is_hashes(cell: &str) -> bool {
    cell.len() >= 3 && cell.bytes().all(|byte| byte == b'#')
}

/// Whether a cell that is no number was probably meant as one, and so must not pass for a title.
pub(super) fn is_damaged(cell: &str) -> bool {
    const HEDGES: [&str; 5] = ["about", "approx", "approx.", "ca.", "circa"];
    let letters = cell.chars().filter(|letter| letter.is_alphabetic()).count();
    let starts_with_digit =
        cell.trim_start_matches(|letter: char| !letter.is_alphanumeric()).starts_with(char::is_numeric);
    let has_decimals = cell.as_bytes().windows(2).any(|pair| pair[0] == b'.' && pair[1].is_ascii_digit());
    let overflowed = cell.len() >= 5 && cell.bytes().all(|byte| byte == b'*');
    is_missing_value(cell)
        || is_hashes(cell)
        || starts_with_digit && letters <= 3
        || has_decimals && letters <= 1
        || overflowed && cell.len() <= 16
        || cell.split(' ').next().is_some_and(|word| HEDGES.contains(&word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings() {
        let point = |value| Reading { point: Some(value), comma: None };
        let comma = |value| Reading { point: None, comma: Some(value) };
        let either = |point, comma| Reading { point: Some(point), comma: Some(comma) };
        for (cell, reading) in [
            ("+12", either(12.0, 12.0)),
            ("1 234 567", either(1_234_567.0, 1_234_567.0)),
            ("-.68E-04", point(-0.68e-4)),
            ("1.0D-3", point(1e-3)),
            ("-1.5-100", point(-1.5e-100)),
            ("\u{2212}2.5e\u{2212}3", point(-2.5e-3)),
            ("１２．５", point(12.5)),
            ("1,234.5", point(1234.5)),
            ("1'234.5", point(1234.5)),
            ("0.125", point(0.125)),
            ("0,125", comma(0.125)),
            ("1,234E-02", comma(1.234e-2)),
            ("1.234.567", comma(1_234_567.0)),
            ("1\u{a0}234,5", comma(1234.5)),
            ("1.234", either(1.234, 1234.0)),
            ("-12,345", either(-12345.0, -12.345)),
        ] {
            assert_eq!(read(cell), Some(reading), "{cell}");
        }
    }

    #[test]
    fn near_misses_are_no_numbers() {
        for cell in "|-|.|,|-e5|1,|1.0E|1.5-20|2-100|1.2.3|1,23,4|1 2|0.5-|nan|1e999".split('|') {
            assert_eq!(read(cell), None, "{cell}");
        }
    }
}
