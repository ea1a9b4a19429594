//! Errors and notes.

use std::fmt;

use bs_diagnostic::Place;

pub(crate) type Result<T> = std::result::Result<T, Diagnostic>;

/// An error or a note: where, why, and what to do about it. It displays as the command line prints it, less the
/// label. Its wording may change in any release.
///
/// ```
/// use bodyspring::{Kind, Model};
///
/// let error = Model::parse("[[body]]\nname = 'a'\nmas = 1").unwrap_err();
/// assert_eq!((error.kind(), error.line()), (Kind::BadInput, Some(3)));
/// assert!(error.cure().is_some_and(|cure| cure.contains("mass")));
/// ```
#[derive(Clone, PartialEq)]
pub struct Diagnostic(pub(crate) bs_diagnostic::Diagnostic);

/// What a [`Diagnostic`] means for the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// The work went on.
    Note,
    /// The work went on, but part of its result is doubtful or missing.
    Warning,
    /// What was asked for cannot be done.
    BadInput,
    /// The work began, and could not be finished.
    Failure,
}

impl Diagnostic {
    pub(crate) fn bad_input(cause: impl fmt::Display, cure: impl fmt::Display) -> Diagnostic {
        Diagnostic(bs_diagnostic::Diagnostic::new(cause, cure))
    }

    /// Whether it is an error, and whose.
    pub fn kind(&self) -> Kind {
        match self.0.kind {
            bs_diagnostic::Kind::Note => Kind::Note,
            bs_diagnostic::Kind::Warning => Kind::Warning,
            bs_diagnostic::Kind::BadInput => Kind::BadInput,
            _ => Kind::Failure,
        }
    }

    /// The model, table or record in which the cause lies.
    pub fn file(&self) -> Option<&str> {
        let Some(Place::File { file, .. }) = &self.0.place else { return None };
        Some(file)
    }

    /// The line of that file, from 1.
    pub fn line(&self) -> Option<usize> {
        let Some(Place::File { line, .. }) = self.0.place else { return None };
        line
    }

    /// What is wrong: one line, and then any indented details.
    pub fn cause(&self) -> &str {
        &self.0.cause
    }

    /// What to do about it.
    pub fn cure(&self) -> Option<&str> {
        Some(self.0.cure.as_str()).filter(|cure| !cure.is_empty())
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// As it displays, since this is what a `main` that returns it prints.
impl fmt::Debug for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for Diagnostic {}
