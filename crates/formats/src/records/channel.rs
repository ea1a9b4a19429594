//! What every reader of records yields.

use bs_diagnostic::Result;

use super::preamble::Preamble;

/// One series of samples, in the file's own unit.
pub(super) struct Channel {
    /// What `column` may call it.
    pub(super) name: Option<String>,
    /// What the file states about this channel.
    pub(super) header: Preamble,
    /// In seconds and increasing, where the file has a time for each sample.
    pub(super) times: Option<Vec<f64>>,
    /// At least two. A damaged channel does not spoil the others of its file.
    pub(super) values: Result<Vec<f64>>,
}
