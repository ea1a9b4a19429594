//! How a program ends.

use bs_diagnostic::{Kind, Result};

/// Prints the error, if there is one, and gives the exit status.
pub fn report(outcome: Result<()>) -> u8 {
    let Some(error) = outcome.err().filter(|error| error.kind != Kind::ClosedPipe) else { return 0 };
    bs_protocol::tell(error.labelled());
    if error.kind == Kind::BadInput { 2 } else { 1 }
}
