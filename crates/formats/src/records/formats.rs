//! Formats that need a rewrite to read as a table. Every line keeps its number.

use std::ops::Range;
use std::path::Path;

use super::{Quantity, RecordOptions};
use crate::table::number;
use bs_diagnostic::{Diagnostic, Result};

/// The V2 files of CSMIP and COSMOS hold one series after another: this keeps the wanted one.
/// Among several channels `column` chooses, and is then used up.
pub(super) fn as_table(path: &Path, text: String, options: &mut RecordOptions) -> Result<String> {
    let sections = sections(&text);
    let wanted: Vec<_> = sections.iter().filter(|(quantity, _)| *quantity == options.wanted).collect();
    let lines = match (&wanted[..], sections.first()) {
        (_, None) => return Ok(with_count_named(text)),
        // With the wrong quantity, the first series gets the usual refusal.
        ([], Some((_, lines))) | (&[(_, lines)], _) => lines,
        (channels, _) => {
            let number = options.column.take().and_then(|column| column.parse::<usize>().ok());
            let channel =
                number.and_then(|number| channels.get(number.checked_sub(1)?)).ok_or_else(|| {
                    let cause =
                        format!("{} holds {} channels of {}", path.display(), channels.len(), options.wanted);
                    Diagnostic::new(cause, format!("choose one with column, from 1 to {}", channels.len()))
                })?;
            &channel.1
        }
    };
    let mut kept = text.split_inclusive('\n').take(lines.end).skip(lines.start);
    let opening = kept.next().unwrap_or_default();
    let width = field_width(opening);
    Ok("\n".repeat(lines.start)
        + opening
        + &kept.map(|row| with_fields_apart(row, width)).collect::<String>())
}

/// The 10 of Fortran's `(8f10.6)`.
fn field_width(opening: &str) -> Option<usize> {
    let format = opening.rsplit_once('(')?.1.split_once('.')?.0;
    format.split_once(['f', 'F', 'e', 'E'])?.1.parse().ok().filter(|&width| width > 0)
}

/// Numbers that fill their fields touch, even without a sign between them.
fn with_fields_apart(row: &str, width: Option<usize>) -> String {
    let filled = row.trim_end();
    let Some(width) = width.filter(|&width| filled.len().is_multiple_of(width)) else {
        return row.to_owned();
    };
    let fields: Vec<_> = filled.as_bytes().chunks(width).map(String::from_utf8_lossy).collect();
    let is_aligned =
        fields.iter().all(|field| number::read(field.trim_start()).is_some() && field.contains('.'));
    if is_aligned { fields.join(" ") + &row[filled.len()..] } else { row.to_owned() }
}

/// DEEPSOIL's files start with the count and the interval alone, as in `4096 0.01`.
fn with_count_named(text: String) -> String {
    let named = || {
        let (first, rest) = text.split_once('\n')?;
        let [count, dt] = first.split_whitespace().take(3).collect::<Vec<_>>()[..] else { return None };
        let next: f64 = rest.split_whitespace().next()?.parse().ok()?;
        let is_count = count.parse::<u32>().is_ok_and(|count| count >= 10 && next < f64::from(count));
        (is_count && dt.parse::<f64>().is_ok_and(|dt| dt > 0.0 && dt < 1.0))
            .then(|| format!("NPTS={count} DT={dt}\n{rest}"))
    };
    named().unwrap_or(text)
}

/// Each runs from its opening line to the next one, or to the end of its channel.
fn sections(text: &str) -> Vec<(Quantity, Range<usize>)> {
    let mut sections: Vec<(Quantity, Range<usize>)> = Vec::new();
    for (index, line) in text.lines().enumerate() {
        let opened = opening(line);
        let closes = opened.is_some() || line.starts_with("/&") || line.starts_with("End-of-data");
        if let Some((_, lines)) = sections.last_mut().filter(|_| closes) {
            lines.end = lines.end.min(index);
        }
        sections.extend(opened.map(|quantity| (quantity, index..usize::MAX)));
    }
    sections
}

/// `3000 points of accel data equally spaced at ...`, or `12000 acceleration pts, approx ...`
fn opening(line: &str) -> Option<Quantity> {
    let rest = line.trim_start().strip_prefix(|digit: char| digit.is_ascii_digit())?;
    let rest = rest.trim_start_matches(|digit: char| digit.is_ascii_digit()).strip_prefix(' ')?.trim_start();
    let rest = rest.starts_with(char::is_alphabetic).then(|| rest.to_lowercase())?;
    match rest.split_whitespace().take(5).collect::<Vec<_>>()[..] {
        ["points", "of", quantity, "data", "equally"] | [quantity, "pts,", ..] => Quantity::named(quantity),
        _ => None,
    }
}
