//! Messages that point into a user's file.

use std::fmt::Display;
use std::path::Path;

use bs_diagnostic::{Diagnostic, Place};

pub(crate) fn refusal(path: &Path, line: Option<usize>, cause: impl Display, cure: &str) -> Diagnostic {
    Diagnostic::new(cause, cure).at(Place::in_file(path, line))
}

pub(crate) fn note(path: &Path, line: Option<usize>, cause: impl Display, cure: &str) -> Diagnostic {
    Diagnostic::note(cause, cure).at(Place::in_file(path, line))
}

/// A cell as messages show it: quoted, with control characters spelt out, and cut if long.
pub(crate) fn shown(cell: &str) -> String {
    match cell.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}...", &cell[..end]),
        None => format!("{cell:?}"),
    }
}
