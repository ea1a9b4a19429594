//! Why a connection ended, or never began.

use std::fmt::Display;
use std::io;
use std::time::Duration;

use bs_diagnostic::Diagnostic;

/// The cure for a message between a server and its worker that the other cannot read.
pub const GARBLED_CURE: &str =
    "run the same build on every host, and keep serde's `untagged` out of what is sent";

#[derive(Debug, thiserror::Error)]
pub enum LinkError {
    #[error("the connection was closed")]
    Closed,
    #[error("the connection was cut in mid-message")]
    Cut,
    #[error("nothing was heard for {} s", .0.as_secs_f64())]
    Silent(Duration),
    #[error("the peer sent {0}")]
    Garbled(String),
    #[error("a message is too large for this machine's memory")]
    TooLarge,
    #[error("a value cannot be sent ({0})")]
    Unsendable(postcard::Error),
    /// In the server's own words.
    #[error("{0}")]
    Refused(String),
    #[error("the key does not match, or the server has none")]
    WrongKey,
    #[error("{0}")]
    Io(io::Error),
}

impl LinkError {
    /// A failure whose cause is `context: error`. `cure` serves unless the error has a better one.
    pub fn explain(&self, context: impl Display, cure: &str) -> Diagnostic {
        Diagnostic::failure(format_args!("{context}: {self}"), self.cure().unwrap_or(cure))
    }

    fn cure(&self) -> Option<&'static str> {
        match self {
            LinkError::Unsendable(_) => {
                Some("keep its type plain: no serde `flatten`, and no sequence of unknown length")
            }
            LinkError::WrongKey => {
                Some("pass --key-file with a copy of the server's key file, and only if it has one")
            }
            _ => None,
        }
    }
}

impl From<LinkError> for Diagnostic {
    fn from(error: LinkError) -> Self {
        Diagnostic::failure(&error, error.cure().unwrap_or_default())
    }
}

impl From<io::Error> for LinkError {
    fn from(error: io::Error) -> Self {
        let is_closed = error.kind() == io::ErrorKind::UnexpectedEof || bs_os::is_hang_up(&error);
        if is_closed { LinkError::Closed } else { LinkError::Io(error) }
    }
}
