//! Telling what separates the cells of a file.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use bs_diagnostic::Result;

use super::cells::Separator;
use super::shape::{Shape, sample};
use super::source::{Line, Source};

const TAB: Separator = Separator::Sign('\t');
const COMMA: Separator = Separator::Sign(',');

/// In a tie the earlier wins. A file of one column gets the first, which leaves its heading whole.
pub(super) const CANDIDATES: [Separator; 5] =
    [TAB, Separator::Sign(';'), Separator::Sign('|'), COMMA, Separator::Space];

/// What a first line such as Excel's `sep=;` says. That line is then no row.
pub(super) fn take_stated(source: &mut Source) -> Option<Separator> {
    let separator = stated(source.text_of(source.rows.first()?))?;
    source.rows.remove(0);
    Some(separator)
}

fn stated(line: &str) -> Option<Separator> {
    let (key, sign) = line.trim_matches(['"', ' ']).split_once('=')?;
    let sign = sign.chars().next().filter(|sign| sign.is_ascii() && !sign.is_alphanumeric())?;
    key.eq_ignore_ascii_case("sep").then_some(Separator::Sign(sign))
}

pub(super) fn detect(source: &Source) -> Result<Separator> {
    let texts: Vec<&str> = sample(&source.rows).map(|line| source.text_of(line)).collect();
    let fits = CANDIDATES.map(|separator| (separator, Fit::of(&texts, separator)));
    let [.., (_, comma), (_, space)] = fits;
    let best = fits.into_iter().min_by_key(|&(_, fit)| Reverse(fit)).map_or(TAB, |(separator, _)| separator);
    if best == COMMA && comma.numeric_lines > 0 && space.numeric_lines >= comma.numeric_lines {
        return one_column_or_two(source);
    }
    Ok(best)
}

/// How well a separator suits the lines, the weightiest count first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    numeric_lines: usize,
    finds_numbers: bool,
    lines_of_one_width: usize,
}

impl Fit {
    fn of(lines: &[&str], separator: Separator) -> Fit {
        let shapes: Vec<Shape> = lines.iter().map(|line| Shape::of(line, separator)).collect();
        let mut widths = BTreeMap::new();
        for line in lines {
            *widths.entry(separator.split(line).count()).or_insert(0) += 1;
        }
        let (lines_of_one_width, width) =
            widths.into_iter().map(|(width, lines)| (lines, width)).max().unwrap_or_default();
        let numeric_lines = shapes.iter().filter(|shape| shape.is_numeric()).count();
        let with_a_number = shapes.iter().filter(|shape| shape.numbers > 0).count();
        // A year alone on a line must not decide for a table that has text in every row.
        let are_enough = 8 * numeric_lines >= with_a_number.max(lines.len() / 2);
        Fit {
            numeric_lines: if are_enough { numeric_lines } else { 0 },
            // Spaces find numbers in any title, so only most lines having one counts.
            finds_numbers: 2 * with_a_number >= lines.len() || numeric_lines > 0 && width > 1,
            lines_of_one_width: if width > 1 { lines_of_one_width } else { 0 },
        }
    }
}

/// Lines like `1,5` are pairs of whole numbers, or single numbers with a decimal comma.
fn one_column_or_two(source: &Source) -> Result<Separator> {
    let lines = &source.rows;
    let is_numeric = |line: &Line| Shape::of(source.text_of(line), COMMA).is_numeric();
    let start = lines.iter().position(is_numeric).unwrap_or_default();
    let headings = lines[..start].last().map(|line| COMMA.split(source.text_of(line)).count());
    let rows = || {
        lines[start..].iter().filter(|line| is_numeric(line)).map(|line| (line, source.text_of(line).trim()))
    };
    let Some((line, pair)) = rows().find(|(_, row)| row.contains(',')) else { return Ok(TAB) };
    let is_decimal = |row: &str| {
        let fraction = row.split_once(',').map_or("", |(_, fraction)| fraction);
        row.starts_with("-0,") || matches!(fraction.as_bytes(), [b'0', b'0'..=b'9', ..])
    };
    let has_decimals = rows().any(|(_, row)| is_decimal(row));
    let has_columns = rows().any(|(_, row)| row.contains('.') || row.matches(',').count() > 1);
    let cause = format!("{pair:?} could be two numbers, or one with a decimal comma");
    let cure = "add a first line that says sep=, for two, or sep=; for one";
    match headings.unwrap_or(1) {
        1 if has_decimals => Ok(TAB),
        headings if !has_decimals && (has_columns || headings > 1) => Ok(COMMA),
        _ => Err(source.refuse(line.number, cause, cure)),
    }
}
