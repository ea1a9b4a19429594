//! How a computation fails.

use std::process::ExitCode;
use std::{fmt, io};

use bs_diagnostic::{Diagnostic, Kind};

/// A message for the user, and the exit status that goes with it.
#[derive(Clone, Debug, PartialEq)]
pub struct Error(Diagnostic);

impl Error {
    /// The user asked for something that cannot be done: exit status 2.
    pub fn bad_input(message: impl fmt::Display) -> Self {
        Error(Diagnostic::new(message, ""))
    }

    /// The work began and could not be finished: exit status 1.
    pub fn failed(message: impl fmt::Display) -> Self {
        Error(Diagnostic::failure(message, ""))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Error {}

/// A closed pipe, as `head` leaves, ends the program quietly.
impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        let kind = if error.kind() == io::ErrorKind::BrokenPipe { Kind::ClosedPipe } else { Kind::Failure };
        Error(Diagnostic { kind, ..Diagnostic::new(error, "") })
    }
}

#[doc(hidden)]
impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Error(diagnostic)
    }
}

#[doc(hidden)]
impl From<Error> for Diagnostic {
    fn from(error: Error) -> Self {
        error.0
    }
}

/// Prints the error, if there is one, and gives the exit status.
pub fn report(outcome: Result<(), Error>) -> ExitCode {
    ExitCode::from(bs_worker::os::report(outcome.map_err(Diagnostic::from)))
}
