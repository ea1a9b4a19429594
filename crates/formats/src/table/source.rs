//! A table's text, its lines, and messages that point at them.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use bs_diagnostic::Diagnostic;

use super::cells::Separator;
use super::number::is_spreadsheet_error;
use super::shape::Shape;
use crate::message::refusal;

pub(super) struct Source {
    pub(super) path: PathBuf,
    pub(super) text: String,
    pub(super) separator: Separator,
    /// The lines that are neither blank nor comments.
    pub(super) rows: Vec<Line>,
    pub(super) comments: Vec<Line>,
}

/// Kept small, since there may be millions.
#[derive(Clone, Copy)]
pub(super) struct Line {
    pub(super) number: u32,
    pub(super) start: u32,
    pub(super) end: u32,
}

impl Source {
    /// The text starts at `first_line` of its file. Spaces separate its cells until `separate_by` is called.
    pub(super) fn new(path: &Path, text: String, first_line: u32) -> Source {
        let mut start = 0;
        let lines = text.split('\n').zip(first_line..).filter_map(|(text, number)| {
            let line = Line { number, start, end: start + text.len() as u32 };
            start = line.end + 1;
            // The fence of a table that was pasted from Markdown counts as blank.
            (!text.trim_start().is_empty() && !text.trim_start().starts_with("```")).then_some(line)
        });
        let (comments, rows) = lines.partition(|line| without_comment_sign(line.within(&text)).is_some());
        Source { path: path.to_owned(), text, separator: Separator::Space, rows, comments }
    }

    /// Makes one row of the lines that a quoted cell spans, and drops the rows whose cells are all empty.
    pub(super) fn separate_by(&mut self, separator: Separator) {
        const MOST_LINES_IN_A_CELL: usize = 20;
        self.separator = separator;
        let has_quotes = self.text.contains('"');
        let (mut next, mut kept) = (0, 0);
        while let Some(&first) = self.rows.get(next) {
            let joined = |more: usize| Some((more, Line { end: self.rows.get(next + more)?.end, ..first }));
            let is_whole =
                |(_, line): &(usize, Line)| !has_quotes || !separator.leaves_quote_open(self.text_of(line));
            let (more, line) =
                (0..MOST_LINES_IN_A_CELL).map_while(joined).find(is_whole).unwrap_or((0, first));
            self.rows[kept] = line;
            kept += usize::from(!separator.is_blank(self.text_of(&line)));
            next += more + 1;
        }
        self.rows.truncate(kept);
    }

    pub(super) fn text_of(&self, line: &Line) -> &str {
        line.within(&self.text)
    }

    pub(super) fn row(&self, row: usize) -> &str {
        self.text_of(&self.rows[row])
    }

    pub(super) fn shape(&self, row: usize) -> Shape {
        Shape::of(self.row(row), self.separator)
    }

    pub(super) fn cells(&self, row: usize) -> Vec<String> {
        self.separator.filled_cells(self.row(row))
    }

    pub(super) fn refuse(&self, line: u32, cause: impl Display, cure: &str) -> Diagnostic {
        refusal(&self.path, Some(line as usize), cause, cure)
    }
}

impl Line {
    fn within<'a>(&self, text: &'a str) -> &'a str {
        &text[self.start as usize..self.end as usize]
    }
}

/// What a comment says, or `None` for any other line.
pub(super) fn without_comment_sign(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let is_comment =
        line.starts_with(['#', '%', '!']) && !is_spreadsheet_error(line) || line.starts_with("//");
    is_comment.then(|| line.trim_start_matches(['#', '%', '!', '/']))
}
