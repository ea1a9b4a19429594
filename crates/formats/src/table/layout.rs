//! Finding the header and the data among titles, units and trailers.
//!
//! A doubtful line at the edge of the data counts as data, since it then gets a message and is not dropped.

use std::cmp::Reverse;
use std::ops::Range;

use bs_diagnostic::Result;

use super::header::header_above;
use super::heading;
use super::number::{self, Reading};
use super::shape::{Shape, is_rule, sample};
use super::source::{Line, Source};

const SUMS: [&str; 5] = ["total", "totals", "sum", "summe", "grand total"];
const CLOSINGS: [&str; 16] = [
    "mean", "average", "median", "max", "min", "maximum", "minimum", "peak", "pga", "rms", "std", "count",
    "end", "eof", "ende", "fin",
];

#[derive(Default)]
pub(super) struct Layout {
    /// Empty where there is none.
    pub(super) header: Vec<String>,
    pub(super) header_line: Option<usize>,
    pub(super) totals_line: Option<usize>,
    /// Which of the rows hold data.
    pub(super) data: Range<usize>,
}

pub(super) fn find(source: &Source) -> Layout {
    const MOST_TITLE_LINES: usize = 100;
    let keys =
        (0..source.rows.len().min(MOST_TITLE_LINES)).find(|&row| heading::are_model_keys(&source.cells(row)));
    let widest_row = || (0..source.rows.len()).min_by_key(|&row| Reverse(source.shape(row).filled()));
    let layout = match (keys, usual_shape(source)) {
        (None, Some(usual)) => around_numbers(source, usual),
        (Some(row), _) => under_header(source, row),
        (None, None) => widest_row().map(|row| under_header(source, row)).unwrap_or_default(),
    };
    without_sums(source, layout)
}

pub(super) fn without_sums(source: &Source, mut layout: Layout) -> Layout {
    if ends_with_sums(source, layout.data.clone()) {
        layout.data.end -= 1;
        layout.totals_line = Some(source.rows[layout.data.end].number as usize);
    }
    layout
}

/// For text that is known to hold nothing but rows of numbers, and perhaps closing remarks.
pub(super) fn without_header(source: &Source) -> Layout {
    let is_data = |&row: &usize| !source.shape(row).starts_with_word && !is_rule(source.row(row));
    Layout { data: 0..(0..source.rows.len()).rfind(is_data).map_or(0, |last| last + 1), ..Layout::default() }
}

/// Refuses a row of data that passes for a comment, since its first cell is `########`.
pub(super) fn check_overflow(source: &Source, layout: &Layout) -> Result<()> {
    let first = layout.data.start;
    let width = source.cells(first).len();
    let header_line = layout.header_line.unwrap_or(0);
    let cells = |line: &Line| source.separator.filled_cells(source.text_of(line));
    let starts_with_hashes = |line: &Line| cells(line).first().is_some_and(|cell| number::is_hashes(cell));
    // A banner stands next to the remark that it frames.
    let is_banner = |at: usize| {
        let near = &source.comments[at.saturating_sub(1)..source.comments.len().min(at + 2)];
        near.iter()
            .any(|other| other.number.abs_diff(source.comments[at].number) == 1 && !starts_with_hashes(other))
    };
    let is_row = |&(at, line): &(usize, &Line)| {
        let cells = cells(line);
        let is_among_data = line.number > source.rows[first].number
            || line.number as usize > header_line
                && (first == 0 || source.rows[first - 1].number as usize <= header_line + 1);
        is_among_data
            && starts_with_hashes(line)
            && cells.len() == width
            && (cells.iter().any(|cell| number::read(cell).is_some())
                || cells.iter().all(|cell| number::is_hashes(cell)) && !is_banner(at))
    };
    let Some((_, line)) = source.comments.iter().enumerate().find(is_row) else { return Ok(()) };
    let cause = "this row starts with ###, as a spreadsheet shows a number that is wider than its column";
    let cure = "widen the column and save it again; if the line is only a decoration, take it out";
    Err(source.refuse(line.number, cause, cure))
}

/// The shape of a middling row of data. The later lines decide, since titles hold numbers too.
fn usual_shape(source: &Source) -> Option<Shape> {
    let shapes = sample(&source.rows).map(|line| Shape::of(source.text_of(line), source.separator));
    let mut shapes: Vec<Shape> = shapes.filter(|shape| shape.numbers > 0).collect();
    let third = shapes.len() / 3;
    let later = &mut shapes[third..];
    later.sort_by_key(|shape| (shape.others(), Reverse(shape.numbers)));
    later.get(later.len().saturating_sub(1) / 2).copied()
}

pub(super) fn under_header(source: &Source, row: usize) -> Layout {
    let mut header = source.cells(row);
    let mut data = row + 1..source.rows.len();
    if !data.is_empty() {
        let units = source.cells(data.start);
        // Bodies may well be named m and g.
        let names_a_body = |(name, cell): (&String, &String)| {
            ["name", "from"].contains(&name.to_lowercase().as_str()) && !heading::is_no_unit(cell)
        };
        if units.iter().all(|cell| heading::is_unit(cell)) && !header.iter().zip(&units).any(names_a_body) {
            heading::add_units(&mut header, &units);
            data.start += 1;
        }
    }
    Layout { header, header_line: Some(source.rows[row].number as usize), totals_line: None, data }
}

fn around_numbers(source: &Source, usual: Shape) -> Layout {
    let first = (0..source.rows.len()).find(|&row| is_surely_data(source, row, usual)).unwrap_or_default();
    let start = (0..first).rfind(|&row| !opens_data(source, row, usual)).map_or(0, |row| row + 1);
    let end = (first..source.rows.len()).rfind(|&row| !is_trailer(source, row, usual)).unwrap_or(first) + 1;
    let (header, header_line) = header_above(source, start, usual.width).unzip();
    Layout { header: header.unwrap_or_default(), header_line, totals_line: None, data: start..end }
}

/// A line like the usual one, or the first of three that hold only numbers: no title does that.
fn is_surely_data(source: &Source, row: usize, usual: Shape) -> bool {
    let shape = source.shape(row);
    shape.numbers >= usual.numbers && shape.others() <= usual.others()
        || (row..row + 3).all(|row| row < source.rows.len() && source.shape(row).is_numeric())
}

/// Whether a line just above the data is data too, though short, damaged or remarked on.
fn opens_data(source: &Source, row: usize, usual: Shape) -> bool {
    let shape = source.shape(row);
    let text = source.row(row);
    if shape.numbers == 0 {
        return shape.words == 0 && shape.damaged <= 1 && !is_rule(text);
    }
    // PEER's older header ends with two numbers and their names.
    if text.to_lowercase().contains("npts") {
        return false;
    }
    let has_spoilt_cell = shape.words == usual.words + 1 && shape.width >= usual.width;
    let is_under_header = || row > 0 && source.cells(row - 1).iter().any(|cell| heading::is_time(cell));
    shape.words <= usual.words
        || source.separator.leading_numbers(text) >= usual.width
        || has_spoilt_cell && (!shape.starts_with_word || is_under_header())
}

fn is_trailer(source: &Source, row: usize, usual: Shape) -> bool {
    let shape = source.shape(row);
    let text = source.row(row).trim();
    let label = text.split(|letter: char| !letter.is_alphabetic()).find(|word| !word.is_empty());
    let label = label.unwrap_or_default().to_lowercase();
    let is_closing = SUMS.iter().chain(&CLOSINGS).any(|word| *word == label);
    // A row with just one word too many is more likely a spoilt row than a remark.
    let is_remark =
        shape.width != usual.width || shape.words > usual.words + 1 || usual.width == 1 && text.contains(' ');
    is_rule(text)
        || shape.starts_with_word
            && (is_closing || is_remark)
            && (shape.words > usual.words || shape.numbers == 0)
}

/// A spreadsheet's last row of totals, told by its sums from a body that is named "total".
fn ends_with_sums(source: &Source, data: Range<usize>) -> bool {
    let is_named_sum = |cell: &String| SUMS.contains(&cell.to_lowercase().as_str());
    if data.len() < 2 || !source.cells(data.end - 1).iter().any(is_named_sum) {
        return false;
    }
    let rough = |cell: &str| number::read(cell).map(Reading::values);
    let totals: Vec<_> = source.cells(data.end - 1).iter().map(|cell| rough(cell)).collect();
    let mut sums = vec![[0.0; 2]; totals.len()];
    for row in data.start..data.end - 1 {
        for (sum, cell) in sums.iter_mut().zip(source.separator.split(source.row(row))) {
            let [point, comma] = rough(&cell).unwrap_or_default();
            *sum = [sum[0] + point, sum[1] + comma];
        }
    }
    let mut stated =
        totals.iter().zip(&sums).filter_map(|(total, sum)| Some((total.as_ref()?, sum))).peekable();
    let agree = |total: f64, sum: f64| (total - sum).abs() <= 1e-3 * total.abs() + 1e-9;
    stated.peek().is_some() && stated.all(|(total, sum)| agree(total[0], sum[0]) || agree(total[1], sum[1]))
}
