//! The fault of a worker that has not done what it was asked.

use bs_diagnostic::Diagnostic;

pub(super) fn misfit() -> Diagnostic {
    Diagnostic::failure("a worker's answer does not fit its work", "run the same build on every host")
}
