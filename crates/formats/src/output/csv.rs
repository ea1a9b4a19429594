//! The spelling of CSV cells.

use bs_diagnostic::push_number;

/// Quotes the text where CSV needs it, and keeps a spreadsheet from running it as a formula.
pub(super) fn push_text(line: &mut Vec<u8>, text: &str) {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err();
    let guard = if is_formula { "'" } else { "" };
    let needs_quotes = text.contains([',', ';', '"', '\t', '\n', '\r']) || text.trim() != text;
    let quote = if needs_quotes { "\"" } else { "" };
    line.extend([quote, guard, &text.replace('"', "\"\""), quote].concat().bytes());
}

pub(super) fn push_row<T>(
    line: &mut Vec<u8>,
    cells: impl IntoIterator<Item = T>,
    mut push_cell: impl FnMut(&mut Vec<u8>, T),
) {
    for (index, cell) in cells.into_iter().enumerate() {
        if index > 0 {
            line.push(b',');
        }
        push_cell(line, cell);
    }
    line.push(b'\n');
}

pub fn push_header(line: &mut Vec<u8>, names: &[String]) {
    push_row(line, names.iter().map(String::as_str), push_text);
}

pub fn push_numbers(line: &mut Vec<u8>, numbers: impl IntoIterator<Item = f64>) {
    push_row(line, numbers, push_number);
}
