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

/// An option's list of one or more different things, which `named` knows.
pub(crate) fn choices<T: PartialEq>(
    option: &str,
    names: &[String],
    named: impl Fn(&str) -> Option<T>,
    cure: &str,
) -> Result<Vec<T>, Diagnostic> {
    let mut list = Vec::new();
    for name in names.iter().map(|name| name.trim()) {
        let choice = named(name).ok_or_else(|| Diagnostic::new(format!("{option} holds {name:?}"), cure))?;
        if list.contains(&choice) {
            return Err(Diagnostic::new(format!("{option} holds {name} twice"), "give it once"));
        }
        list.push(choice);
    }
    if list.is_empty() { Err(Diagnostic::new(format!("{option} is empty"), cure)) } else { Ok(list) }
}
