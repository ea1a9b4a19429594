//! What kinds of cell a line holds, which tells data from the text around it.

use super::cells::Separator;
use super::number;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Shape {
    pub(super) numbers: usize,
    /// Cells that look like a spoilt or missing number.
    pub(super) damaged: usize,
    pub(super) words: usize,
    /// Up to the last cell that is not empty.
    pub(super) width: usize,
    pub(super) starts_with_word: bool,
}

impl Shape {
    pub(super) fn of(line: &str, separator: Separator) -> Shape {
        let mut shape = Shape::default();
        for (index, cell) in separator.split(line).enumerate().filter(|(_, cell)| !cell.is_empty()) {
            if number::read(&cell).is_some() {
                shape.numbers += 1;
            } else if number::is_damaged(&cell) {
                shape.damaged += 1;
            } else {
                shape.starts_with_word |= shape.width == 0;
                shape.words += 1;
            }
            shape.width = index + 1;
        }
        shape
    }

    pub(super) fn filled(&self) -> usize {
        self.numbers + self.others()
    }

    pub(super) fn others(&self) -> usize {
        self.damaged + self.words
    }

    pub(super) fn is_numeric(&self) -> bool {
        self.numbers > 0 && self.others() == 0
    }
}

/// Lines spread evenly through the file: enough to tell its form, and few enough to try many forms on.
pub(super) fn sample<T>(lines: &[T]) -> impl Iterator<Item = &T> {
    const SIZE: usize = 200;
    lines.iter().step_by(lines.len().div_ceil(SIZE).max(1))
}

/// A line drawn with dashes or the like. A short run of stars is Fortran's number that did not fit.
pub(super) fn is_rule(line: &str) -> bool {
    let signs = line.chars().filter(|letter| "-=_".contains(*letter)).count();
    line.chars().all(|letter| "-=_*+|,; \t".contains(letter)) && (signs >= 4 || line.len() > 16)
}
