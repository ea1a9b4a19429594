//! What went wrong or deserves a look: where, why, and what to do about it.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::place::Place;

pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// The work goes on.
    Note,
    /// The work goes on, but part of its result is doubtful or missing.
    Warning,
    /// What was asked for cannot be done.
    BadInput,
    /// The work began, and could not be finished.
    Failure,
    Interrupted,
    /// The reader of the output has seen enough, as `head` does.
    ClosedPipe,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diagnostic {
    pub kind: Kind,
    pub place: Option<Place>,
    /// One line, and then any indented details.
    pub cause: String,
    /// Empty if there is nothing to do.
    pub cure: String,
}

impl Diagnostic {
    /// A refusal of bad input, which is by far the commonest kind.
    pub fn new(cause: impl Display, cure: impl Display) -> Diagnostic {
        Diagnostic { kind: Kind::BadInput, place: None, cause: cause.to_string(), cure: cure.to_string() }
    }

    pub fn failure(cause: impl Display, cure: impl Display) -> Diagnostic {
        Diagnostic { kind: Kind::Failure, ..Diagnostic::new(cause, cure) }
    }

    pub fn note(cause: impl Display, cure: impl Display) -> Diagnostic {
        Diagnostic { kind: Kind::Note, ..Diagnostic::new(cause, cure) }
    }

    pub fn warning(cause: impl Display, cure: impl Display) -> Diagnostic {
        Diagnostic { kind: Kind::Warning, ..Diagnostic::new(cause, cure) }
    }

    pub fn interrupted() -> Diagnostic {
        Diagnostic { kind: Kind::Interrupted, ..Diagnostic::new("interrupted", "") }
    }

    /// For a write that fails once the work has begun.
    pub fn writing(path: &Path, error: &io::Error) -> Diagnostic {
        use io::ErrorKind::{BrokenPipe, FileTooLarge, QuotaExceeded, StorageFull};
        let (kind, cure) = match error.kind() {
            BrokenPipe => (Kind::ClosedPipe, ""),
            StorageFull | QuotaExceeded | FileTooLarge => {
                (Kind::Failure, "free some space, or write to another disk")
            }
            _ => (Kind::Failure, "check that its folder exists and that you may write there"),
        };
        Diagnostic { kind, ..Diagnostic::new(format_args!("cannot write {}: {error}", path.display()), cure) }
    }

    /// Gives it a place, unless it has one already.
    pub fn at(mut self, place: impl Into<Option<Place>>) -> Diagnostic {
        self.place = self.place.or(place.into());
        self
    }

    pub fn detail(mut self, line: impl Display) -> Diagnostic {
        self.cause = format!("{}\n  {line}", self.cause);
        self
    }

    /// As a terminal shows it, after `error:`, `warning:` or `note:`.
    pub fn labelled(&self) -> String {
        match self.kind {
            Kind::Note => format!("note: {self}"),
            Kind::Warning => format!("warning: {self}"),
            _ => format!("error: {self}"),
        }
    }
}

impl Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.place {
            Some(Place::Key(path)) if path.is_empty() => {}
            Some(place) => write!(f, "{place}: ")?,
            None => {}
        }
        match (self.kind, self.cure.as_str()) {
            (_, "") => f.write_str(&self.cause),
            (Kind::Note, cure) => write!(f, "{}; {cure}", self.cause),
            (_, cure) => write!(f, "{}\n  help: {cure}", self.cause),
        }
    }
}

impl std::error::Error for Diagnostic {}
