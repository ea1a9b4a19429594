//! A table's text, its lines, and messages that point at them.

use std::fmt::Display;
use std::path::PathBuf;

use super::cells::Separator;
use super::number::is_spreadsheet_error;
use bs_diagnostic::Diagnostic;

pub(super) struct Source {
    pub(super) path: PathBuf,
    pub(super) text: String,
}

/// Kept small, since there may be millions.
#[derive(Clone, Copy)]
pub(super) struct Line {
    pub(super) number: u32,
    pub(super) start: u32,
    end: u32,
}

impl Source {
    pub(super) fn text_of(&self, line: &Line) -> &str {
        &self.text[line.start as usize..line.end as usize]
    }

    pub(super) fn refuse(&self, line: u32, cause: impl Display, cure: impl Display) -> Diagnostic {
        Diagnostic::new(format!("{}:{line}: {cause}", self.path.display()), cure)
    }

    /// The lines that hold more than white space: the comments, then the others.
    pub(super) fn lines(&self) -> (Vec<Line>, Vec<Line>) {
        let mut start = 0;
        let lines = self.text.split('\n').zip(1..).map(|(text, number)| {
            let line = Line { number, start, end: start + text.len() as u32 };
            start = line.end + 1;
            line
        });
        lines
            .filter(|line| !is_void(self.text_of(line).trim_start()))
            .partition(|line| without_comment_sign(self.text_of(line)).is_some())
    }

    /// Makes one line of those that a quoted cell spans. A quote that stays open is only a character.
    pub(super) fn join_quoted(&self, lines: &mut Vec<Line>, separator: Separator) {
        const MOST_LINES_IN_A_CELL: usize = 20;
        if !self.text.contains('"') {
            return;
        }
        let (mut next, mut kept) = (0, 0);
        while let Some(&first) = lines.get(next) {
            let joined = |more: usize| Some(Line { end: lines.get(next + more)?.end, ..first });
            let whole = (0..MOST_LINES_IN_A_CELL)
                .map_while(|more| Some((more, joined(more)?)))
                .find(|(_, line)| !separator.leaves_quote_open(self.text_of(line)));
            let (more, line) = whole.unwrap_or((0, first));
            lines[kept] = line;
            (next, kept) = (next + more + 1, kept + 1);
        }
        lines.truncate(kept);
    }
}

/// The fence of a table that was pasted from Markdown says nothing either.
fn is_void(line: &str) -> bool {
    line.is_empty() || line.starts_with("```")
}

/// What a comment says, or `None` for any other line.
pub(super) fn without_comment_sign(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let is_comment =
        line.starts_with(['#', '%', '!']) && !is_spreadsheet_error(line) || line.starts_with("//");
    is_comment.then(|| line.trim_start_matches(['#', '%', '!', '/']))
}

/// A cell as messages show it: quoted, with control characters spelt out, and cut if long.
pub fn shown(cell: &str) -> String {
    match cell.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}...", &cell[..end]),
        None => format!("{cell:?}"),
    }
}
