//! Finding the header and the data among titles, units and trailers.
//!
//! A doubtful line at the edge of the data counts as data, since it then gets a message and is not dropped.

use std::cmp::Reverse;
use std::ops::Range;

use super::cells::Separator;
use super::header::filled_cells;
use super::number::{self, Reading};
use super::shape::{Shape, sample};
use super::{Line, Source, heading};

const SUMS: [&str; 5] = ["total", "totals", "sum", "summe", "grand total"];
const CLOSINGS: [&str; 16] = [
    "mean", "average", "median", "max", "min", "maximum", "minimum", "peak", "pga", "rms", "std", "count",
    "end", "eof", "ende", "fin",
];

pub(super) struct Layout {
    /// Empty where there is none.
    pub(super) header: Vec<String>,
    pub(super) header_line: Option<usize>,
    pub(super) totals_line: Option<usize>,
    /// Which of the lines hold data.
    pub(super) data: Range<usize>,
}

/// The lines of a file, less the blank ones and the comments.
pub(super) struct Sheet<'a> {
    pub(super) source: &'a Source,
    pub(super) separator: Separator,
    pub(super) lines: &'a [Line],
    pub(super) comments: &'a [Line],
}

impl Sheet<'_> {
    pub(super) fn layout(&self) -> Layout {
        const MOST_TITLE_LINES: usize = 100;
        let keys = (0..self.lines.len().min(MOST_TITLE_LINES))
            .find(|&row| heading::are_model_keys(&self.cells(row)));
        let mut layout = match (keys, self.usual_shape()) {
            (None, Some(usual)) => self.around_numbers(usual),
            (Some(row), _) => self.under_header(row),
            (None, None) => self.under_header(self.widest_row()),
        };
        if self.ends_with_sums(layout.data.clone()) {
            layout.data.end -= 1;
            layout.totals_line = Some(self.lines[layout.data.end].number as usize);
        }
        layout
    }

    /// The line of a row of data that passes for a comment, since its first cell is `########`.
    pub(super) fn overflowed_row(&self, layout: &Layout) -> Option<u32> {
        let first = layout.data.start;
        let (width, header_line) = (self.cells(first).len(), layout.header_line.unwrap_or(0));
        let cells = |line: &Line| filled_cells(self.source.text_of(line), self.separator);
        let starts_with_hashes =
            |line: &Line| cells(line).first().is_some_and(|cell| number::is_hashes(cell));
        // A banner stands next to the remark that it frames.
        let is_banner = |at: usize| {
            let near = &self.comments[at.saturating_sub(1)..self.comments.len().min(at + 2)];
            near.iter().any(|other| {
                other.number.abs_diff(self.comments[at].number) == 1 && !starts_with_hashes(other)
            })
        };
        let is_row = |&(at, line): &(usize, &Line)| {
            let cells = cells(line);
            let is_among_data = line.number > self.lines[first].number
                || line.number as usize > header_line
                    && (first == 0 || self.lines[first - 1].number as usize <= header_line + 1);
            is_among_data
                && starts_with_hashes(line)
                && cells.len() == width
                && (cells.iter().any(|cell| number::read(cell).is_some())
                    || cells.iter().all(|cell| number::is_hashes(cell)) && !is_banner(at))
        };
        self.comments.iter().enumerate().find(is_row).map(|(_, line)| line.number)
    }

    fn text(&self, row: usize) -> &str {
        self.source.text_of(&self.lines[row])
    }

    fn shape(&self, row: usize) -> Shape {
        Shape::of(self.text(row), self.separator)
    }

    fn cells(&self, row: usize) -> Vec<String> {
        filled_cells(self.text(row), self.separator)
    }

    fn widest_row(&self) -> usize {
        (0..self.lines.len()).min_by_key(|&row| Reverse(self.shape(row).filled())).unwrap_or_default()
    }

    /// The shape of a middling row of data. The later lines decide, since titles hold numbers too.
    fn usual_shape(&self) -> Option<Shape> {
        let shapes = sample(self.lines).map(|line| Shape::of(self.source.text_of(line), self.separator));
        let mut shapes: Vec<Shape> = shapes.filter(|shape| shape.numbers > 0).collect();
        let third = shapes.len() / 3;
        let later = &mut shapes[third..];
        later.sort_by_key(|shape| (shape.others(), Reverse(shape.numbers)));
        later.get(later.len().saturating_sub(1) / 2).copied()
    }

    fn under_header(&self, row: usize) -> Layout {
        let mut header = self.cells(row);
        let mut data = row + 1..self.lines.len();
        if !data.is_empty() {
            let units = self.cells(data.start);
            // Bodies may well be named m and g.
            let names_a_body = |(name, cell): (&String, &String)| {
                ["name", "from"].contains(&name.to_lowercase().as_str()) && !heading::is_no_unit(cell)
            };
            if units.iter().all(|cell| heading::is_unit(cell)) && !header.iter().zip(&units).any(names_a_body)
            {
                heading::add_units(&mut header, &units);
                data.start += 1;
            }
        }
        Layout { header, header_line: Some(self.lines[row].number as usize), totals_line: None, data }
    }

    fn around_numbers(&self, usual: Shape) -> Layout {
        let first = (0..self.lines.len()).find(|&row| self.is_surely_data(row, usual)).unwrap_or_default();
        let start = (0..first).rfind(|&row| !self.opens_data(row, usual)).map_or(0, |row| row + 1);
        let end = (first..self.lines.len()).rfind(|&row| !self.is_trailer(row, usual)).unwrap_or(first) + 1;
        let (header, line) = self.header_above(start, usual.width).unzip();
        Layout {
            header: header.unwrap_or_default(),
            header_line: line.map(|line| line.number as usize),
            totals_line: None,
            data: start..end,
        }
    }

    /// A line like the usual one, or the first of three that hold only numbers: no title does that.
    fn is_surely_data(&self, row: usize, usual: Shape) -> bool {
        let shape = self.shape(row);
        shape.numbers >= usual.numbers && shape.others() <= usual.others()
            || (row..row + 3).all(|row| row < self.lines.len() && self.shape(row).is_numeric())
    }

    /// Whether a line just above the data is data too, though short, damaged or remarked on.
    fn opens_data(&self, row: usize, usual: Shape) -> bool {
        let (shape, text) = (self.shape(row), self.text(row));
        if shape.numbers == 0 {
            return shape.words == 0 && shape.damaged <= 1 && !is_rule(text);
        }
        // PEER's older header ends with two numbers and their names.
        if text.to_lowercase().contains("npts") {
            return false;
        }
        let leading_numbers =
            self.separator.split(text).take_while(|cell| number::read(cell).is_some()).count();
        let has_spoilt_cell = shape.words == usual.words + 1 && shape.width >= usual.width;
        let is_under_header = || row > 0 && self.cells(row - 1).iter().any(|cell| heading::is_time(cell));
        shape.words <= usual.words
            || leading_numbers >= usual.width
            || has_spoilt_cell && (!shape.starts_with_word || is_under_header())
    }

    fn is_trailer(&self, row: usize, usual: Shape) -> bool {
        let (shape, text) = (self.shape(row), self.text(row).trim());
        let label = text.split(|letter: char| !letter.is_alphabetic()).find(|word| !word.is_empty());
        let label = label.unwrap_or_default().to_lowercase();
        let is_closing = SUMS.iter().chain(&CLOSINGS).any(|word| *word == label);
        // A row with just one word too many is more likely a spoilt row than a remark.
        let is_remark = shape.width != usual.width
            || shape.words > usual.words + 1
            || usual.width == 1 && text.contains(' ');
        is_rule(text)
            || shape.starts_with_word
                && (is_closing || is_remark)
                && (shape.words > usual.words || shape.numbers == 0)
    }

    /// A spreadsheet's last row of totals, told by its sums from a body that is named "total".
    fn ends_with_sums(&self, data: Range<usize>) -> bool {
        if data.len() < 2
            || !self.cells(data.end - 1).iter().any(|cell| SUMS.contains(&cell.to_lowercase().as_str()))
        {
            return false;
        }
        let rough = |cell: &str| match number::read(cell)? {
            Reading::Whole(value) | Reading::Point(value) | Reading::Comma(value) => Some([value; 2]),
            Reading::Either { point, comma } => Some([point, comma]),
        };
        let totals: Vec<_> = self.cells(data.end - 1).iter().map(|cell| rough(cell)).collect();
        let mut sums = vec![[0.0; 2]; totals.len()];
        for row in data.start..data.end - 1 {
            for (sum, cell) in sums.iter_mut().zip(self.separator.split(self.text(row))) {
                let [point, comma] = rough(&cell).unwrap_or_default();
                *sum = [sum[0] + point, sum[1] + comma];
            }
        }
        let mut stated =
            totals.iter().zip(&sums).filter_map(|(total, sum)| Some((total.as_ref()?, sum))).peekable();
        let agree = |total: f64, sum: f64| (total - sum).abs() <= 1e-3 * total.abs() + 1e-9;
        stated.peek().is_some()
            && stated.all(|(total, sum)| agree(total[0], sum[0]) || agree(total[1], sum[1]))
    }
}

/// A line drawn with dashes or the like. A short run of stars is Fortran's number that did not fit.
pub(super) fn is_rule(line: &str) -> bool {
    let signs = line.chars().filter(|letter| "-=_".contains(*letter)).count();
    line.chars().all(|letter| "-=_*+|,; \t".contains(letter)) && (signs >= 4 || line.len() > 16)
}
