//! What every reader of records yields.

use bs_diagnostic::Result;

use super::preamble::Preamble;
use super::unit::Quantity;

/// One series of samples, in the file's own unit.
pub(super) struct Channel {
    /// What `column` may call it: a heading, or a direction.
    pub(super) name: Option<String>,
    /// What the file states about this channel.
    pub(super) header: Preamble,
    /// In seconds and in order, where the file has a time for each sample.
    pub(super) times: Option<Vec<f64>>,
    /// At least two. A damaged channel does not spoil the others of its file.
    pub(super) values: Result<Vec<f64>>,
}

impl Channel {
    pub(super) fn quantity(&self) -> Option<Quantity> {
        self.header.claims().next().map(|claim| claim.value)
    }
}
