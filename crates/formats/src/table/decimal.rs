//! Choosing one decimal mark for a whole table, from the cells that leave no doubt.

use bs_diagnostic::{Result, number_text};

use super::cells::Separator;
use super::number::Reading;
use super::source::Source;

/// The first cell of a kind, and how many there are.
struct Example {
    line: u32,
    cell: String,
    reading: Reading,
    count: usize,
}

#[derive(Default)]
pub(super) struct Evidence {
    point: Option<Example>,
    comma: Option<Example>,
    /// Like `1.234`.
    doubtful_point: Option<Example>,
    /// Like `1,234`.
    doubtful_comma: Option<Example>,
}

impl Evidence {
    pub(super) fn add(&mut self, line: u32, cell: &str, reading: Reading) {
        let kind = match (reading.point, reading.comma) {
            (_, None) => &mut self.point,
            (None, _) => &mut self.comma,
            (point, comma) if point == comma => return,
            (point, comma) if point.map(f64::abs) < comma.map(f64::abs) => &mut self.doubtful_point,
            _ => &mut self.doubtful_comma,
        };
        kind.get_or_insert_with(|| Example { line, cell: cell.to_owned(), reading, count: 0 }).count += 1;
    }

    /// Whether there are cells like `1,234`, and their decimal mark is a comma.
    pub(super) fn needs_comma(&self, source: &Source) -> Result<bool> {
        // Spreadsheets use semicolons where the comma is the decimal mark.
        let expects_comma = source.separator == Separator::Sign(';');
        let doubtful = match (&self.point, &self.comma, &self.doubtful_point, &self.doubtful_comma) {
            // A spreadsheet leaves the points in cells that it took for text.
            (Some(_), Some(_), None, None) if expects_comma => return Ok(false),
            (Some(point), Some(comma), ..) => {
                let (odd, usual) = if point.count < comma.count { (point, comma) } else { (comma, point) };
                let Example { cell, line, .. } = usual;
                let cause = format!("{:?} has another decimal mark than {cell:?} on line {line}", odd.cell);
                return Err(source.refuse(odd.line, cause, "use either points or commas throughout"));
            }
            (Some(_), ..) | (.., None, None) => return Ok(false),
            (_, Some(_), ..) => return Ok(true),
            (.., None, Some(_)) if expects_comma => return Ok(true),
            (.., Some(_), None) if !expects_comma => return Ok(false),
            (.., Some(doubtful), _) | (.., Some(doubtful)) => doubtful,
        };
        let mut values = doubtful.reading.values();
        values.sort_by(|a, b| a.abs().total_cmp(&b.abs()));
        let [small, large] = values.map(number_text);
        let cell = &doubtful.cell;
        let cause = format!("{cell:?} could be {small} or {large}, and no other cell shows the decimal mark");
        let cure =
            format!("write it as {cell}0 for the first, or take out the thousands separators for the second");
        Err(source.refuse(doubtful.line, cause, &cure))
    }
}
