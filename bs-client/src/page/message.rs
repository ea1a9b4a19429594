//! An error or a note, as the page shows it.

use std::path::Path;

use bs_diagnostic::{Diagnostic, Kind, Place};
use serde::Serialize;

const LONGEST_EXCERPT: usize = 300;

#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Message {
    place: Option<String>,
    excerpt: Option<String>,
    cause: String,
    cure: String,
    is_warning: bool,
}

impl Message {
    /// With the line at fault, if that is in `text`, the model at `path`.
    pub(super) fn quoting(error: Diagnostic, path: &Path, text: &str) -> Message {
        let line = match &error.place {
            Some(Place::File { file, line }) if Path::new(file) == path => *line,
            _ => None,
        };
        let excerpt = line.and_then(|line| text.lines().nth(line.checked_sub(1)?)).map(str::trim);
        let excerpt =
            excerpt.filter(|line| !line.is_empty()).map(|line| line.chars().take(LONGEST_EXCERPT).collect());
        Message { excerpt, ..error.into() }
    }
}

impl From<Diagnostic> for Message {
    fn from(Diagnostic { kind, place, cause, cure }: Diagnostic) -> Message {
        let place = match place {
            Some(Place::File { file, line: Some(line) }) => Some(format!("{file}, line {line}")),
            place => place.map(|place| place.to_string()).filter(|place| !place.is_empty()),
        };
        Message { place, excerpt: None, cause, cure, is_warning: kind == Kind::Warning }
    }
}
