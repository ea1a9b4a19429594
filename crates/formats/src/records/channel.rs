//! What every reader of records yields.

use bs_diagnostic::Result;

use super::preamble::{Preamble, Stated};
use super::unit::{Quantity, Unit};

/// One series of samples, in the file's own unit. A header may state a fact twice, and not always agree.
pub(super) struct Channel {
    /// What `column` may call it.
    pub(super) name: Option<String>,
    pub(super) quantity: Option<Stated<Quantity>>,
    pub(super) units: Vec<Stated<Unit>>,
    /// The seconds between samples.
    pub(super) intervals: Vec<Stated<f64>>,
    /// In seconds and increasing, where the file has a time for each sample.
    pub(super) times: Option<Vec<f64>>,
    /// At least two. A damaged channel does not spoil the others of its file.
    pub(super) values: Result<Vec<f64>>,
}

impl Channel {
    /// Evenly spaced samples, with what their header says of them.
    pub(super) fn described_by(header: Preamble, values: Result<Vec<f64>>) -> Channel {
        let Preamble { units, intervals, mut quantities, .. } = header;
        Channel { name: None, quantity: quantities.pop(), units, intervals, times: None, values }
    }
}
