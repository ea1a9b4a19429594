//! Choosing one decimal mark for a whole table, from the cells that leave no doubt.

use bs_diagnostic::number_text;

use super::Source;
use super::cells::Separator;
use super::number::Reading;
use bs_diagnostic::Result;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum DecimalMark {
    Point,
    Comma,
}

impl DecimalMark {
    pub(super) fn value(self, reading: Reading) -> f64 {
        match (reading, self) {
            (Reading::Whole(value) | Reading::Point(value) | Reading::Comma(value), _) => value,
            (Reading::Either { point, .. }, DecimalMark::Point) => point,
            (Reading::Either { comma, .. }, DecimalMark::Comma) => comma,
        }
    }
}

/// The first cell of a kind, and how many there are.
struct Witness {
    line: u32,
    cell: String,
    reading: Reading,
    count: usize,
}

#[derive(Default)]
pub(super) struct Evidence {
    point: Option<Witness>,
    comma: Option<Witness>,
    /// Like `1.234`.
    doubtful_point: Option<Witness>,
    /// Like `1,234`.
    doubtful_comma: Option<Witness>,
}

impl Evidence {
    pub(super) fn add(&mut self, line: u32, cell: &str, reading: Reading) {
        let kind = match reading {
            Reading::Whole(_) => return,
            Reading::Point(_) => &mut self.point,
            Reading::Comma(_) => &mut self.comma,
            Reading::Either { point, comma } if point.abs() < comma.abs() => &mut self.doubtful_point,
            Reading::Either { .. } => &mut self.doubtful_comma,
        };
        kind.get_or_insert_with(|| Witness { line, cell: cell.to_owned(), reading, count: 0 }).count += 1;
    }

    /// Whether the choice of mark changes any value.
    pub(super) fn has_doubt(&self) -> bool {
        self.doubtful_point.is_some() || self.doubtful_comma.is_some()
    }

    pub(super) fn verdict(&self, source: &Source, separator: Separator) -> Result<DecimalMark> {
        // Spreadsheets use semicolons where the comma is the decimal mark.
        let expects_comma = separator == Separator::Sign(';');
        let doubtful = match (&self.point, &self.comma, &self.doubtful_point, &self.doubtful_comma) {
            // A spreadsheet leaves the points in cells that it took for text.
            (Some(_), Some(_), None, None) if expects_comma => return Ok(DecimalMark::Comma),
            (Some(point), Some(comma), ..) => {
                let (odd, usual) = if point.count < comma.count { (point, comma) } else { (comma, point) };
                let cause = format!(
                    "{:?} has another decimal mark than {:?} on line {}",
                    odd.cell, usual.cell, usual.line
                );
                return Err(source.refuse(odd.line, cause, "use either points or commas throughout"));
            }
            (Some(_), ..) | (None, None, None, None) => return Ok(DecimalMark::Point),
            (_, Some(_), ..) => return Ok(DecimalMark::Comma),
            (.., None, Some(_)) if expects_comma => return Ok(DecimalMark::Comma),
            (.., Some(_), None) if !expects_comma => return Ok(DecimalMark::Point),
            (.., Some(doubtful), _) | (.., Some(doubtful)) => doubtful,
        };
        let values = [DecimalMark::Point, DecimalMark::Comma].map(|mark| mark.value(doubtful.reading));
        let [small, large] = if values[0].abs() < values[1].abs() { values } else { [values[1], values[0]] };
        let (cell, small, large) = (&doubtful.cell, number_text(small), number_text(large));
        Err(source.refuse(
            doubtful.line,
            format!("{cell:?} could be {small} or {large}, and no other cell shows the decimal mark"),
            format!("write it as {cell}0 for the first, or take out the thousands separators for the second"),
        ))
    }
}
